//! The codes that a user has lowered to warnings.

use std::ops::BitOr;
use std::str::FromStr;

use krm_yaml::nearest_name;

use crate::annotations::ALLOW;
use crate::code::Class;
use crate::{Code, KubeObject};

/// A set of codes that [can be allowed](Code::can_be_allowed).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allowed(u64);

impl Allowed {
    /// What the annotation of a resource allows. A name that is no code allows nothing, since a
    /// later release may know it.
    pub fn by(object: &KubeObject) -> Self {
        let names = names_in(object.annotation(ALLOW).unwrap_or_default());
        names.filter_map(Code::named).collect()
    }

    /// What the Kptfile of the top package among the items allows.
    pub fn by_top_kptfile(items: &[KubeObject]) -> Self {
        let at_top = |item: &&KubeObject| item.file().is_none_or(|file| file == "Kptfile");
        let kptfiles = items.iter().filter(at_top).filter(|item| item.is_kptfile());
        let top = kptfiles.min_by_key(|kptfile| kptfile.package().map_or(0, str::len));
        top.map(Self::by).unwrap_or_default()
    }

    /// Whether the set has a code.
    pub fn has(self, code: Code) -> bool {
        self.0 & (1 << code as u64) != 0
    }

    /// Tells a user how to allow these codes, if there are any.
    pub fn advice(self) -> Option<String> {
        let codes = Code::ALL.iter().filter(|code| self.has(**code));
        let names = codes.map(|code| code.name()).collect::<Vec<_>>().join(",");
        (!names.is_empty()).then(|| {
            format!("If this is what you mean, pass `--allow {names}`, or add the annotation `{ALLOW}: {names}`.")
        })
    }
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '\n']).filter(|name| !name.is_empty())
}

impl FromIterator<Code> for Allowed {
    fn from_iter<I: IntoIterator<Item = Code>>(codes: I) -> Self {
        let allowable = codes.into_iter().filter(|code| code.can_be_allowed());
        Self(allowable.fold(0, |bits, code| bits | 1 << code as u64))
    }
}

impl FromIterator<Self> for Allowed {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

impl BitOr for Allowed {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Reads the value of `--allow` or `KRM_ALLOW`.
impl FromStr for Allowed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |name| match Code::named(name) {
            Some(code) if code.class() != Class::Fatal => Ok(code),
            Some(_) => Err(format!(
                "`{name}` cannot be allowed, since the run cannot go on or would damage files"
            )),
            None => {
                let allowable = Code::ALL.iter().filter(|code| code.can_be_allowed());
                let names: Vec<_> = allowable.map(|code| code.name()).collect();
                Err(match nearest_name(name, names.iter().copied()) {
                    Some(nearest) => format!("`{name}` is no code; did you mean `{nearest}`?"),
                    None => format!("`{name}` is no code; give one of {}", names.join(", ")),
                })
            }
        };
        names_in(text).map(read).collect()
    }
}

#[test]
fn only_a_fault_can_be_allowed() {
    assert!(Code::ALL.len() <= 64);
    let allowed: Allowed = "near-miss, broken-link".parse().unwrap();
    assert!(
        allowed.has(Code::NearMiss)
            && allowed.has(Code::BrokenLink)
            && !allowed.has(Code::BadValue)
    );
    assert!(
        "bad-output"
            .parse::<Allowed>()
            .unwrap_err()
            .contains("cannot be allowed")
    );
    assert!(
        "broken-links"
            .parse::<Allowed>()
            .unwrap_err()
            .contains("`broken-link`?")
    );

    let mut kptfile = KubeObject::new("kpt.dev/v1", "Kptfile", "p");
    kptfile
        .set_annotation(ALLOW, "bad-output,bad-value,later")
        .unwrap();
    assert_eq!(Allowed::by(&kptfile), Allowed::from_iter([Code::BadValue]));
}
