//! The rules of a Kptfile that its types do not state.

use krm_core::kptfile::{self, Kptfile, Manifest, Stage};
use krm_core::yaml::Path;
use krm_core::{Error, KubeObject, Result};
use krm_engine::Image;

use krm_package::paths::{clean, join};
use krm_package::{File, KPTFILE, Package};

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
    let configs = [
        !step.config_map.is_empty(),
        step.config_path.is_some(),
        step.config_ref.is_some(),
    ];
    let (field, reason) = match (&step.image, &step.exec) {
        (None, None) => ("", "a step must have an `image` or an `exec`"),
        (Some(_), Some(_)) => ("", "a step must not have both an `image` and an `exec`"),
        (Some(image), None) if let Err(error) = Image::parse(image) => {
            return Some(("image", error.to_string()));
        }
        _ if configs.into_iter().filter(|&is_given| is_given).count() > 1 => (
            "",
            "a step must have only one of `configMap`, `configPath` and `configRef`",
        ),
        _ if step.when.is_some() && !cfg!(feature = "when") => ("when", super::when::NOT_BUILT_IN),
        _ => {
            return Some((
                "configPath",
                fault_of_config(package, part, step.config_path.as_deref()?)?,
            ));
        }
    };
    Some((field, reason.to_owned()))
}

fn fault_of_config(package: &Package, part: usize, written: &str) -> Option<String> {
    let own = &package.parts()[part];
    let Some(path) = clean(written)
        .filter(|_| !written.starts_with('/'))
        .map(|path| join(&own.folder, &path))
    else {
        return Some(format!(
            "`{written}` must be a relative path inside the package"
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
