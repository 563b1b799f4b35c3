//! What the Kptfiles of a list need of the other files in it.

use foldhash::{HashMap, HashMapExt};
use krm_core::kptfile::Kptfile;
use krm_core::yaml::{NodeRef, Path};
use krm_core::{Error, KubeObject};

/// A file, by the directory of its package and its path from there.
pub type FileKey<'a> = (Option<&'a str>, String);

/// The file of a resource.
pub fn file_of(item: &KubeObject) -> FileKey<'_> {
    (item.package(), item.file().unwrap_or_default().to_owned())
}

/// The file that a Kptfile or a kustomization means by a relative path.
pub fn file_beside<'a>(item: &'a KubeObject, path: &str) -> FileKey<'a> {
    let mut parts: Vec<_> = item.file().unwrap_or_default().split('/').collect();
    parts.pop();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop().is_none() {
            parts.push(part);
        }
    }
    (item.package(), parts.join("/"))
}

/// Whether a relative path leads out of the folder that it starts from.
pub fn leaves_its_folder(path: &str) -> bool {
    let mut depth = 0_isize;
    !path.starts_with('/')
        && path.split('/').any(|part| {
            depth += match part {
                "" | "." => 0,
                ".." => -1,
                _ => 1,
            };
            depth < 0
        })
}

/// Each `configPath` of a Kptfile, with its field.
pub fn config_paths(kptfile: &KubeObject) -> Vec<(Path, &str)> {
    let mut found = Vec::new();
    for stage in ["mutators", "validators"] {
        let steps = kptfile
            .at(["pipeline", stage])
            .into_iter()
            .flat_map(NodeRef::items);
        for (position, step) in steps.enumerate() {
            if let Some(path) = step
                .get("configPath")
                .and_then(NodeRef::as_str)
                .filter(|path| !path.is_empty())
            {
                let field = Path::from(["pipeline", stage])
                    .with(position)
                    .with("configPath");
                found.push((field, path));
            }
        }
    }
    found
}

/// The Kptfiles that a render would refuse, each with the reason.
pub fn refused(items: &[KubeObject]) -> Vec<(&KubeObject, Error)> {
    let is_kptfile = |item: &&KubeObject| {
        item.file()
            .is_some_and(|file| file == "Kptfile" || file.ends_with("/Kptfile"))
    };
    let mut counts = HashMap::new();
    let mut found = Vec::new();
    for kptfile in items.iter().filter(is_kptfile) {
        let mut fault = broken_rule(kptfile);
        for (field, path) in config_paths(kptfile) {
            if leaves_its_folder(path) {
                continue;
            }
            let file = file_beside(kptfile, path);
            if counts.is_empty() {
                for item in items {
                    *counts.entry(file_of(item)).or_insert(0) += 1;
                }
            }
            if counts.get(&file) != Some(&1) {
                let message = format!("the config `{}` must hold exactly one resource", file.1);
                fault.get_or_insert(Error::new(message).at(kptfile, field));
            }
        }
        found.extend(fault.map(|fault| (kptfile, fault)));
    }
    found
}

/// Why a render would refuse a Kptfile, whatever the other files are.
pub fn broken_rule(kptfile: &KubeObject) -> Option<Error> {
    let pipeline = match Kptfile::new(kptfile).and_then(|it| it.decode()) {
        Ok(manifest) => manifest.pipeline,
        Err(error) => return Some(error),
    };
    let mut steps = pipeline.mutators.iter().chain(&pipeline.validators);
    let rule = steps.find_map(|step| step.broken_rule())?;
    Some(Error::new(rule).at(kptfile, "pipeline"))
}
