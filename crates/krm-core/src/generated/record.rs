//! The comment in which a generated resource records what was written, and by which step.
//!
//! ```yaml
//! kind: ConfigMap
//! # krm-generated: data=3q2-7wAAESIzRFVmd4iZqrvM3e7_ABEiM0RV from=1f00c2-9a41b7 by=generate-configmap@5c01e7
//! metadata: {name: tides}
//! ```

use krm_yaml::NodeRef;

use super::OwnPackage;
use super::fields::{for_each_field, hash};
use super::fingerprint::Fingerprint;
use super::notes::{note, set_note};
use crate::{KubeObject, Result};

/// How the comment starts.
pub const RECORD_START: &str = "# krm-generated:";

/// What the comment says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The data as it was written.
    pub data: Fingerprint,
    /// What the data was made from.
    pub origin: Origin,
    /// The [step](step_key) that makes it. There is none outside a pipeline, or once the step is gone.
    pub step: Option<String>,
    /// Whether `data` is from before any later steps. Under another host, a generator knows no more.
    pub is_draft: bool,
}

/// Two hashes, by which a generator under another host sees whether a record will still be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Of the resource as the generator made it.
    pub output: u64,
    /// Of the package's steps and their configs.
    pub pipeline: u64,
}

impl Origin {
    /// `pipeline` is the [`pipeline_hash`].
    pub fn of(output: &KubeObject, pipeline: u64) -> Self {
        Self {
            output: Fingerprint::of(output).digest(),
            pipeline,
        }
    }
}

impl Record {
    /// The record of a resource. A comment that cannot be read is none.
    pub fn of(object: &KubeObject) -> Option<Self> {
        let line = note(object, RECORD_START)?;
        // Words that a later release adds are passed over.
        let word = |start| {
            line.split_whitespace()
                .find_map(|it| it.strip_prefix(start))
        };
        let (output, pipeline) = word("from=")?.split_once('-')?;
        Some(Self {
            data: Fingerprint::parse(word("data=")?)?,
            origin: Origin {
                output: u64::from_str_radix(output, 16).ok()?,
                pipeline: u64::from_str_radix(pipeline, 16).ok()?,
            },
            step: word("by=").map(str::to_owned),
            is_draft: word("draft").is_some(),
        })
    }

    /// Whether nothing says that another function, or a step of another package, made the resource.
    pub fn may_be_from(&self, function: &str) -> bool {
        let step = self.step.as_deref();
        step.is_none_or(|step| function_in(step) == function)
    }

    /// Puts it into a resource, in the place of any earlier record. A JSON file cannot hold one.
    pub fn write(&self, object: &mut KubeObject) -> Result<()> {
        let is_json = object.file().is_some_and(|file| file.ends_with(".json"));
        if is_json || Self::of(object).as_ref() == Some(self) {
            return Ok(());
        }
        let (data, Origin { output, pipeline }) = (self.data.to_text(), self.origin);
        let mut line = format!("{RECORD_START} data={data} from={output:06x}-{pipeline:06x}");
        if let Some(step) = &self.step {
            line += &format!(" by={step}");
        }
        if self.is_draft {
            line += " draft";
        }
        set_note(object, RECORD_START, Some(&line))
    }

    /// Takes the record out of a resource.
    pub fn erase(object: &mut KubeObject) -> Result<()> {
        set_note(object, RECORD_START, None)
    }
}

/// How a record names a step: by its function, and a hash that tells it from that function's other steps.
pub fn step_key(function: &str, step: NodeRef<'_>) -> String {
    let function = function.replace(|c: char| !c.is_ascii_graphic() || c == '@', "_");
    let settings = hash_without(step, &["image", "exec", "tag", "when"]);
    // Only the arguments tell `sh one.sh` from `sh other.sh`.
    let command = step.get("exec").and_then(NodeRef::text).unwrap_or_default();
    let settings = command.split_whitespace().skip(1).fold(settings, hash);
    format!("{function}@{:06x}", settings % 0x100_0000)
}

/// The function that a [`step_key`] names.
pub fn function_in(step_key: &str) -> &str {
    step_key.split('@').next().unwrap_or_default()
}

/// A hash of the running package's mutators and their configs, apart from the generator's own config.
/// It is written into resources that are not secret, so it leaves out a config that is a Secret.
pub fn pipeline_hash(config: Option<&KubeObject>, items: &[KubeObject]) -> u64 {
    let none = KubeObject::new("", "", "");
    let config = config.unwrap_or(&none);
    let package = OwnPackage::of(config, items);
    let own_items = || items.iter().filter(|item| package.has(item));
    let kptfile = own_items().find(|item| item.is_kptfile());
    let steps = kptfile.and_then(|kptfile| kptfile.at("pipeline.mutators"));
    let mut total = 0;
    for step in steps.into_iter().flat_map(NodeRef::items) {
        total = hash(
            total ^ hash_without(step, &["image", "exec", "tag"]),
            "step",
        );
        let path = step.get("configPath").and_then(NodeRef::text);
        let path = path.map(|path| path.trim_start_matches("./"));
        if let Some(other) = path.and_then(|path| own_items().find(|it| it.file() == Some(path)))
            && (other.kind(), other.name()) != (config.kind(), config.name())
            && !other.is_secret()
        {
            total ^= hash_without(other.root(), &["metadata"]);
        }
    }
    total % 0x100_0000
}

/// A hash of a map without some keys. Types play no part, since kpt quotes the numbers in a Kptfile.
fn hash_without(map: NodeRef<'_>, left_out: &[&str]) -> u64 {
    let mut total = 0_u64;
    for (key, value) in map.fields().filter(|(key, _)| !left_out.contains(key)) {
        for_each_field(value, &mut |field| {
            let text = field.value.text().unwrap_or_default();
            total = total.wrapping_add(hash(hash(field.place, key), text));
        });
    }
    total
}
