//! kustomize's suffix for a ConfigMap's name.

use krm_gocompat::json_string;
use krm_sdk::KubeObject;
use sha2::{Digest, Sha256};

use crate::candidates::base_name;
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
    is_hash(suffix).then_some(base)
}

fn is_hash(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| DIGITS.contains(&byte))
}

/// Whether an output's data has the hash in its name, if there is one. A later step may have added to the name.
pub(crate) fn fits(output: &KubeObject) -> Option<bool> {
    let base = base_name(output);
    let (_, rest) = output.name().split_once(&format!("{base}-"))?;
    let written = rest.get(..LENGTH).filter(|text| is_hash(text))?;
    Some(Data::of(output).is_ok_and(|data| of(&data) == written))
}
