//! A short fingerprint of a resource's data, which can tell *which* fields were edited since.
//!
//! One hash would only tell that something was. A render could then not go on when a person has moved
//! an edit into the source, and that also changes another field, such as the hash in a name.
//!
//! So the fingerprint is nine sums, as in a Reed-Solomon code. Each field adds `value * place^n` to
//! sum number `n`, where both are hashes. When two fingerprints are subtracted, the fields that are
//! equal cancel out, and what is left tells the places of up to four others.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::fields::{Difference, for_each_field};
use crate::KubeObject;

/// The largest prime that fits in three bytes. All arithmetic here is modulo this number.
const PRIME: u64 = 16_777_213;
const BYTES_PER_SUM: usize = 3;
/// Two sums locate one edit, and the last shows when there are too many to locate.
const SUMS: usize = 2 * MOST_EDITS + 1;
const MOST_EDITS: usize = 4;

/// The fingerprint of a resource's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint([u64; SUMS]);

impl Fingerprint {
    /// Comments, layout, the order of keys and the annotations of hosts play no part.
    pub fn of(object: &KubeObject) -> Self {
        let mut sums = [0; SUMS];
        for_each_field(object.root(), &mut |field| {
            let mut term = non_zero(field.hash());
            for sum in &mut sums {
                *sum = (*sum + term) % PRIME;
                term = term * non_zero(field.place) % PRIME;
            }
        });
        Self(sums)
    }

    /// Those of `changes` that would undo an edit, where `now` is the resource with any edits.
    /// If there are too many edits to locate, every change may undo one.
    pub fn undone_edits(self, now: &KubeObject, mut changes: Vec<Difference>) -> Vec<Difference> {
        if let Some(locator) = locator(Self::of(now).minus(self).0) {
            changes.retain(|change| {
                let place = non_zero(change.place);
                let add = |total, coefficient: &u64| (total * place + coefficient) % PRIME;
                locator.iter().fold(0, add) == 0
            });
        }
        changes
    }

    /// Whether `now` has few enough edits to tell where they are.
    pub fn locates_edits(self, now: &KubeObject) -> bool {
        locator(Self::of(now).minus(self).0).is_some()
    }

    /// The fingerprint once a step has turned `old` into `new`. An edit in `old` still shows as one.
    #[must_use]
    pub fn following(self, old: &KubeObject, new: &KubeObject) -> Self {
        self.minus(Self::of(old).minus(Self::of(new)))
    }

    fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|n| subtract(self.0[n], other.0[n])))
    }

    /// The first sum, which is a hash of all the data.
    pub(super) fn digest(self) -> u64 {
        self.0[0]
    }

    pub(super) fn to_text(self) -> String {
        let bytes_of = |sum: &u64| sum.to_le_bytes().into_iter().take(BYTES_PER_SUM);
        URL_SAFE_NO_PAD.encode(Vec::from_iter(self.0.iter().flat_map(bytes_of)))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok()?;
        let sums = bytes.chunks(BYTES_PER_SUM).map(|bytes| {
            let add = |sum, byte: &u8| sum * 256 + u64::from(*byte);
            bytes.iter().rev().fold(0, add) % PRIME
        });
        Vec::from_iter(sums).try_into().ok().map(Self)
    }
}

/// The coefficients of a polynomial that is zero at the place of each edit, highest power first.
/// This is the Berlekamp-Massey algorithm, in the form that needs no division.
fn locator(sums: [u64; SUMS]) -> Option<Vec<u64>> {
    let mut current = [0; SUMS + 1];
    current[0] = 1;
    let (mut earlier, mut earlier_error) = (current, 1);
    let (mut edits, mut shift) = (0, 1);
    for n in 0..SUMS {
        let terms = (0..=edits).map(|at| current[at] * sums[n - at] % PRIME);
        let error = terms.sum::<u64>() % PRIME;
        let corrected = std::array::from_fn(|at| {
            let shifted = at.checked_sub(shift).map_or(0, |from| earlier[from]);
            subtract(earlier_error * current[at] % PRIME, error * shifted % PRIME)
        });
        if error != 0 && 2 * edits <= n {
            (earlier, earlier_error) = (current, error);
            (edits, shift) = (n + 1 - edits, 0);
        }
        current = corrected;
        shift += 1;
    }
    (edits <= MOST_EDITS).then(|| current[..=edits].to_vec())
}

fn non_zero(hash: u64) -> u64 {
    1 + hash % (PRIME - 1)
}

fn subtract(from: u64, amount: u64) -> u64 {
    (from + PRIME - amount) % PRIME
}

#[cfg(test)]
mod tests {
    use super::super::fields::differences;
    use super::*;

    /// Twenty fields, of which the first few have another value.
    fn with_changed(count: usize, value: &str) -> KubeObject {
        let field = |n| format!("k{n}: {}\n", if n < count { value } else { "old" });
        KubeObject::parse((0..20).map(field).collect::<String>()).unwrap()
    }

    #[test]
    fn up_to_four_edits_are_located_and_more_make_every_change_suspect() {
        let written = Fingerprint::of(&with_changed(0, ""));
        for edits in 0..10 {
            let on_disk = with_changed(edits, "mine");
            let changes = differences(&on_disk, Some(&with_changed(15, "new")));
            let expected = if edits <= MOST_EDITS { edits } else { 15 };
            let undone = written.undone_edits(&on_disk, changes);
            let paths = Vec::from_iter(undone.iter().map(|field| field.path.to_string()));
            assert_eq!(
                paths,
                Vec::from_iter((0..expected).map(|n| format!("k{n}")))
            );
        }
    }

    #[test]
    fn only_the_data_counts() {
        let of = |text: &str| Fingerprint::of(&KubeObject::parse(text).unwrap());
        let plain = of("{a: 16, b: [x, true], c: null}");
        assert_eq!(plain, of("c: ~ # none\nb:\n- 'x'\n- True\na: 0x10\n"));
        assert_ne!(plain, of("{a: '16', b: [x, true], c: null}"));
        assert_ne!(plain, of("{a: 16, b: [true, x], c: null}"));
        assert_eq!(Fingerprint::parse(&plain.to_text()), Some(plain));
        assert_eq!(Fingerprint::parse("short"), None);
    }
}
