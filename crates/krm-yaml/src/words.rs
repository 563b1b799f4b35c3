//! Searches that test eight bytes at once. They suit the few bytes of a key or an indentation, where
//! `memchr` takes longer to start than to search.

/// A word with this byte in all eight places.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Marks the first byte of a word that is below `limit`. Later marks may be wrong, and are never read.
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(each(limit)) & !word & each(0x80)
}

fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ each(byte), 1)
}

/// The offset of the first marked byte from `at` on. The text is read as if line breaks followed it,
/// so `mark` must mark a line break.
#[inline(always)]
fn first_marked(text: &str, mut at: usize, mark: impl Fn(u64) -> u64) -> usize {
    loop {
        let rest = text.as_bytes().get(at..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let marks = mark(u64::from_le_bytes(word));
        if marks != 0 {
            return at + marks.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(b'\n'))
}

/// The first byte from `at` on that is not a space.
#[inline]
pub(crate) fn past_spaces(text: &str, at: usize) -> usize {
    first_marked(text, at, |word| word ^ each(b' '))
}

/// The first byte that could end a plain scalar: a colon, a `#`, a tab or a line break.
#[inline]
pub(crate) fn plain_stop(text: &str, at: usize) -> usize {
    first_marked(text, at, |word| {
        below(word, b'\n' + 1) | equal(word, b':') | equal(word, b'#')
    })
}

/// The first `quote`, backslash or line break.
#[inline]
pub(crate) fn quoted_stop(text: &str, at: usize, quote: u8) -> usize {
    first_marked(text, at, |word| {
        equal(word, quote) | equal(word, b'\\') | equal(word, b'\n')
    })
}

#[test]
fn each_search_agrees_with_a_loop_over_the_bytes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = ["a", "é", "   ", "!", "9;", "\"", "\\", ":", "#", "\t", "\n"];
    for _ in 0..2000 {
        let variety = rng.usize(3..=pieces.len());
        let text: String = (0..rng.usize(..20))
            .map(|_| pieces[rng.usize(..variety)])
            .collect();
        let at = rng.usize(..=text.len());
        let first =
            |stops: fn(u8) -> bool| at + text.bytes().skip(at).take_while(|&b| !stops(b)).count();
        assert_eq!(past_spaces(&text, at), first(|b| b != b' '));
        assert_eq!(plain_stop(&text, at), first(|b| b":#\t\n".contains(&b)));
        let quoted = first(|b| b"\"\\\n".contains(&b));
        assert_eq!(quoted_stop(&text, at, b'"'), quoted);
    }
}
