//! Telling a slip of the finger from a name that is merely similar.
//!
//! A slip fails a run, so the test is much stricter than [`nearest_name`](crate::yaml::nearest_name),
//! which only makes a suggestion. `zone-a` and `zone-b` are two names, and `zoen-a` is a slip.

use crate::{Code, Finding, Severity};

/// Whether two names differ only in case and punctuation, or by one mistyped letter.
pub fn is_slip(written: &str, meant: &str) -> bool {
    const MOST_PUNCTUATION: usize = 3;
    if written == meant || written.len().abs_diff(meant.len()) > MOST_PUNCTUATION {
        return false;
    }
    let (written, meant) = (words_of(written), words_of(meant));
    if written.concat() == meant.concat() {
        return !written.concat().is_empty();
    } else if written.len() != meant.len() {
        return is_mistyped(&written.concat(), &meant.concat());
    }
    let differing: Vec<_> = written.iter().zip(&meant).filter(|(a, b)| a != b).collect();
    matches!(differing[..], [(a, b)] if is_mistyped(a, b))
}

/// The first candidate that `written` is a [slip](is_slip) for.
pub fn meant_by<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    candidates.into_iter().find(|meant| is_slip(written, meant))
}

/// The finding for a config's key that nothing reads. `nearest` is the known key that is close to it,
/// if the config lacks that one.
pub fn unknown_key(message: String, key: &str, nearest: Option<&str>) -> Finding {
    /// A function has few keys, so a long key is close to one only by a slip.
    const LONG: usize = 6;
    if nearest.is_some_and(|known| key.len() >= LONG || is_slip(key, known)) {
        return Finding::fault(Code::NearMiss, message);
    }
    let mut finding = Finding::new(Severity::Warning, message);
    finding.coded(Code::UnknownKey);
    finding
}

fn words_of(name: &str) -> Vec<Vec<char>> {
    let words = name.split(|c: char| !c.is_alphanumeric());
    words
        .map(|word| word.chars().flat_map(char::to_lowercase).collect())
        .collect()
}

/// Short words, and words that differ in a digit or at one end, are usually siblings.
fn is_mistyped(a: &[char], b: &[char]) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let start = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    let from_the_end = short[start..].iter().rev().zip(long.iter().rev());
    let end = from_the_end.take_while(|(a, b)| a == b).count();
    let parts = [short, long].map(|word| &word[start..word.len() - end]);
    let is_inside = start > 0 && end > 0;
    match parts {
        _ if parts.concat().iter().any(|c| c.is_numeric()) => false,
        [[], [extra]] => long.len() >= 6 || long.len() >= 4 && (is_inside || *extra == 's'),
        [[_], [_]] => long.len() >= 5 && is_inside,
        [[a, b], [c, d]] => (a, b) == (d, c) && long.len() >= 3,
        _ => false,
    }
}

#[test]
fn slips_are_told_from_siblings() {
    let slips = "Configmap:ConfigMap Deploymnet:Deployment Pods:Pod projet-id:project-id project_id:project-id \
                 projectId:project-id projctId:project-id wbe:web stagimg:staging";
    for (written, meant) in slips
        .split_whitespace()
        .filter_map(|pair| pair.split_once(':'))
    {
        assert!(is_slip(written, meant), "{written}");
    }
    let siblings = "web:web zone-a:zone-b subnet1:subnet2 shop-app:shop-api min-nodes:max-nodes Role:Rule \
                    AMFDeployment:SMFDeployment zone:zoneb web:web2 proj-id:prod-id -:_";
    for (one, other) in siblings
        .split_whitespace()
        .filter_map(|pair| pair.split_once(':'))
    {
        assert!(!is_slip(one, other), "{one}");
    }
}
