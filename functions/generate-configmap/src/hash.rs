//! kustomize's suffix for a ConfigMap's name.

use krm_gocompat::json_string;
use sha2::{Digest, Sha256};

use crate::configmap::{Data, Strings};

const LENGTH: usize = 10;

/// The hexadecimal digits, less those that could spell a word.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

pub(crate) fn of(data: &Data) -> String {
    let object = |strings: &Strings| {
        let entries = strings
            .iter()
            .map(|(key, value)| format!("{}:{}", json_string(key), json_string(value)));
        format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
    };
    let binary = if data.binary.is_empty() {
        String::new()
    } else {
        format!("\"binaryData\":{},", object(&data.binary))
    };
    let text = if data.text.is_empty() {
        json_string("")
    } else {
        object(&data.text)
    };
    let digest = Sha256::digest(format!(
        r#"{{{binary}"data":{text},"kind":"ConfigMap","name":""}}"#
    ));
    let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .take(LENGTH)
        .map(|digit| char::from(DIGITS[usize::from(digit)]))
        .collect()
}

/// The name before its hash, if it ends in one.
pub(crate) fn strip(name: &str) -> Option<&str> {
    let (base, suffix) = name.rsplit_once('-')?;
    (suffix.len() == LENGTH && suffix.bytes().all(|byte| DIGITS.contains(&byte))).then_some(base)
}
