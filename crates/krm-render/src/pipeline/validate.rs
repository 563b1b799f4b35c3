//! The rules of a Kptfile that its types do not state.

use krm_core::kptfile::{self, Kptfile, Manifest, Stage};
use krm_core::yaml::Path;
use krm_core::{Error, KubeObject, Result};
use krm_engine::Image;
use krm_fields::kptfiles::leaves_its_folder;
use krm_package::paths::{clean, join};
use krm_package::{File, KPTFILE, Package, Reach, loose};

use crate::Options;

const INVALID: &str = "Kptfile is invalid";

pub(crate) fn kptfile_of(package: &Package, part: usize) -> Result<(&KubeObject, Manifest)> {
    let path = join(&package.parts()[part].folder, KPTFILE);
    let Some([object]) = package.file(&path).map(File::items) else {
        return Err(Error::new(format!(
            "{INVALID}: {} must hold one document",
            package.shown(&path)
        )));
    };
    let manifest = Kptfile::new(object)
        .and_then(|kptfile| kptfile.decode())
        .map_err(|error| error.context(INVALID))?;
    Ok((object, manifest))
}

pub(crate) fn check_step(
    package: &Package,
    part: usize,
    kptfile: &KubeObject,
    (stage, position): (Stage, usize),
    step: &kptfile::Step,
) -> Result<()> {
    let Some((field, reason)) = fault_of(package, part, step) else {
        return Ok(());
    };
    let path = Path::from(["pipeline", stage.key()])
        .with(position)
        .join(field);
    Err(Error::new(format!("{INVALID}: {reason}")).at(kptfile, path))
}

fn fault_of(
    package: &Package,
    part: usize,
    step: &kptfile::Step,
) -> Option<(&'static str, String)> {
    if let Some(rule) = step.broken_rule() {
        return Some(("", rule.to_owned()));
    } else if let Some(Err(error)) = step.image.as_deref().map(Image::parse) {
        return Some(("image", error.to_string()));
    } else if step.when.is_some() && !cfg!(feature = "when") {
        return Some(("when", super::when::NOT_BUILT_IN.to_owned()));
    }
    Some((
        "configPath",
        fault_of_config(package, part, step.config_path.as_deref()?)?,
    ))
}

pub(super) fn fault_of_config(package: &Package, part: usize, written: &str) -> Option<String> {
    let own = &package.parts()[part];
    if leaves_its_folder(written) {
        return None;
    }
    let Some(path) = clean(written)
        .filter(|_| !written.starts_with('/'))
        .map(|path| join(&own.folder, &path))
    else {
        return Some(format!(
            "`{written}` must be the path of a file, from the Kptfile's folder"
        ));
    };
    let reason = match package.file(&path).map(File::items) {
        Some(_) if package.file(&path).is_some_and(File::has_open_lists) => {
            "is a list with no name; give it a `metadata.name`"
        }
        Some([item]) if package.part_of(item) == Some(part) => return None,
        Some([_]) => "is in a subpackage",
        Some(_) => "must hold exactly one resource",
        None if package
            .root()
            .is_some_and(|root| root.join(&path).is_file()) =>
        {
            "is not a resource file of this package; is it in .krmignore?"
        }
        None if written.contains('\\') => {
            "does not exist; write `/` between folders, on Windows too"
        }
        None => "does not exist",
    };
    Some(format!("the config `{written}` {reason}"))
}

/// The config of a step whose `configPath` leads out of its package. No step can change that.
pub(crate) fn shared_config(
    package: &Package,
    part: usize,
    step: &kptfile::Step,
    options: &Options,
) -> Result<Option<KubeObject>> {
    let written = step
        .config_path
        .as_deref()
        .filter(|path| leaves_its_folder(path));
    let (Some(written), Some(root)) = (written, package.root()) else {
        return Ok(None);
    };
    let read = || {
        let reach = Reach::new(
            &root.join(&package.parts()[part].folder),
            options.root_for(root),
        )?;
        let name = Reach::shown(&reach.resolve(written.as_ref())?);
        loose::parse_config(name, reach.read(written.as_ref())?)
    };
    read()
        .map(Some)
        .map_err(|error: Error| error.context(INVALID))
}
