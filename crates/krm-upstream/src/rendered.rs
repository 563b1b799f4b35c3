//! What the local pipelines make of the base, so that their work is not taken for a person's.

use krm_core::{Code, Error, Result, Severity};
use krm_fields::kptfiles::config_paths;
use krm_package::paths::{clean, has_resource_name, join};
use krm_package::snapshot::{self, Snapshot};
use krm_package::{KPTFILE, NewFolder};
use krm_render::{Event, Job, Options, Verdict};

use crate::kptfile;

/// Renders a copy of the base with the local Kptfiles and configs. Those keep the base's version in
/// the outcome, since a difference in them is a person's.
pub(crate) fn base(base: &Snapshot, local: &Snapshot, options: &Options) -> Result<Snapshot> {
    let (mut copy, mut settings, mut has_mutators) = (base.clone(), Vec::new(), false);
    for folder in base.keys().filter_map(|path| folder_of_kptfile(path)) {
        let Some(own) = kptfile::read(local, folder, "")? else {
            continue;
        };
        has_mutators |= own
            .at("pipeline.mutators")
            .is_some_and(|steps| !steps.is_empty());
        let configs = config_paths(&own)
            .into_iter()
            .filter_map(|(_, path)| clean(&join(folder, path)));
        for path in configs.chain([join(folder, KPTFILE), join(folder, kptfile::CONTEXT_FILE)]) {
            copy.extend(local.get(&path).map(|blob| (path.clone(), blob.clone())));
            settings.push(path);
        }
        // A validator changes nothing, and may well refuse a base.
        kptfile::edit(&mut copy, &join(folder, KPTFILE), &own, |own| {
            own.remove("pipeline.validators");
            Ok(())
        })?;
    }
    if !has_mutators {
        return Ok(base.clone());
    }
    // A step may read a script or another file that only the local package has.
    for (path, blob) in local.iter().filter(|(path, _)| !has_resource_name(path)) {
        copy.insert(path.clone(), blob.clone());
        settings.push(path.clone());
    }
    let mut rendered = render(copy, options)?;
    for path in settings {
        match base.get(&path) {
            Some(blob) => rendered.insert(path, blob.clone()),
            None => rendered.remove(&path),
        };
    }
    Ok(rendered)
}

pub(crate) fn folder_of_kptfile(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    (name == KPTFILE).then_some(folder)
}

fn render(files: Snapshot, options: &Options) -> Result<Snapshot> {
    let scratch = tempfile::Builder::new().prefix("krm-base-").tempdir()?;
    let (folder, mut copy) = (scratch.path().join("base"), NewFolder::default());
    files
        .into_iter()
        .for_each(|(path, blob)| copy.add(&path, blob));
    copy.write(&folder)?;
    let mut job = Job::new(options.clone());
    job.options.allowed = Code::ALL
        .iter()
        .copied()
        .filter(|code| code.can_be_allowed())
        .collect();
    let mut first_error = None;
    let verdict = job.render(&folder, &mut |event: Event| {
        if let Some(error) = event
            .diagnostics()
            .find(|it| it.severity == Severity::Error)
        {
            first_error.get_or_insert_with(|| error.message.clone());
        }
    });
    match verdict {
        Verdict::Failed => Err(Error::new(first_error.unwrap_or_default())),
        _ => snapshot::read(&folder),
    }
}
