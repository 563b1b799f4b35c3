//! Guessing from a name or a shape that a value is secret, though it is in no Secret.
//!
//! kpt can store results in a Kptfile, which is then committed.

use super::REDACTED;
use crate::KubeObject;

const MAX_CHARACTERS: usize = 128;

const KEYWORDS: [&str; 13] = [
    "apikey",
    "api_key",
    "api-key",
    "auth",
    "bearer",
    "cert",
    "credential",
    "passwd",
    "password",
    "private_key",
    "privatekey",
    "secret",
    "token",
];

/// Whether the values of a field are secret, going by its resource and its names: its path, and any setters of it.
pub fn is_sensitive<'a>(item: &KubeObject, names: impl IntoIterator<Item = &'a str>) -> bool {
    item.is_secret() || names.into_iter().any(is_sensitive_name)
}

/// Whether a field or a setter is named as secrets are.
pub fn is_sensitive_name(name: &str) -> bool {
    let name = name.as_bytes();
    (0..name.len()).any(|at| {
        let starts_here = |word: &&str| {
            name[at..]
                .get(..word.len())
                .is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()))
        };
        // These are the first two letters of the keywords.
        let start = name[at..]
            .first_chunk()
            .map(|start: &[u8; 2]| start.map(|byte| byte | 0x20));
        matches!(
            start.as_ref(),
            Some(b"ap" | b"au" | b"be" | b"ce" | b"cr" | b"pa" | b"pr" | b"se" | b"to")
        ) && KEYWORDS.iter().any(starts_here)
    })
}

/// The value, cut short if it is long, or [`REDACTED`] if it is sensitive or looks like a credential.
pub fn shown(value: &str, is_sensitive: bool) -> String {
    if is_sensitive || looks_like_credential(value) {
        return REDACTED.to_owned();
    }
    match value.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!(
            "{}... (truncated {} chars)",
            &value[..end],
            value[end..].chars().count()
        ),
        None => value.to_owned(),
    }
}

/// Whether it holds a key, a certificate or a token of a well-known shape, or is a long run of base64.
pub fn looks_like_credential(value: &str) -> bool {
    let is_token = |word: &str| {
        let is_prefixed = ["AKIA", "ASIA", "github_pat_", "sk-"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
            || matches!(
                word.as_bytes(),
                [b'g', b'h', _, b'_', ..] | [b'x', b'o', b'x', _, b'-', ..]
            );
        is_prefixed && word.len() >= 12 || word.starts_with("eyJ") && word.contains('.')
    };
    let is_base64 = |word: &str| {
        let classes = [
            u8::is_ascii_uppercase,
            u8::is_ascii_lowercase,
            u8::is_ascii_digit,
            |byte: &u8| b"+/=".contains(byte),
        ];
        word.len() >= 40
            && word
                .bytes()
                .all(|byte| classes.iter().any(|class| class(&byte)))
            && classes
                .iter()
                .filter(|class| word.bytes().any(|byte| class(&byte)))
                .count()
                >= 2
    };
    value.len() >= 12
        && (value.contains("-----BEGIN")
            || value
                .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'))
                .any(is_token)
            || value.len() >= 40
                && value
                    .split(|c: char| c.is_whitespace() || "\"',[]".contains(c))
                    .any(is_base64))
}

#[test]
fn credentials_are_known_by_their_shape() {
    let long = "aB3".repeat(14);
    for secret in [
        "-----BEGIN X-----",
        "Bearer eyJhbGc.eyJzdWI.c2ln",
        "id=AKIAAAAAAAAAAAAAAAAA",
        "xoxb-1234-5678",
        &long,
    ] {
        assert_eq!(shown(secret, false), REDACTED, "{secret}");
    }
    for plain in [
        "disk-ssd-premium-large",
        "sk-1",
        &format!("app@sha256:{long}"),
        &"a".repeat(128),
    ] {
        assert_eq!(shown(plain, false), plain);
    }
    assert_eq!(
        shown(&"é".repeat(130), false),
        "é".repeat(128) + "... (truncated 2 chars)"
    );
}

#[test]
fn every_keyword_is_found_in_any_case() {
    assert!(
        KEYWORDS
            .iter()
            .all(|word| is_sensitive_name(&format!("my.{}", word.to_uppercase())))
    );
    assert!(!is_sensitive_name("spec.replicas"));
}
