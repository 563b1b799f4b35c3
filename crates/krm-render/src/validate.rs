//! The rules of a Kptfile that its types do not state.

use krm_engine::Image;
use krm_sdk::kptfile::{self, Kptfile, Manifest, Stage};
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result};

use crate::paths::{clean, join};
use crate::tree::{KPTFILE, Tree};

const INVALID: &str = "Kptfile is invalid";

impl Tree {
    pub(crate) fn kptfile(&self, package: usize) -> Result<(&KubeObject, Manifest)> {
        let path = join(&self.packages[package].folder, KPTFILE);
        let Some([object]) = self.files.get(&path).map(|file| &file.items[..]) else {
            return Err(Error::new(format!(
                "{INVALID}: {} must hold one document",
                self.shown(&path)
            )));
        };
        let manifest = Kptfile::new(object)
            .and_then(|kptfile| kptfile.decode())
            .map_err(|error| error.context(INVALID))?;
        Ok((object, manifest))
    }

    pub(crate) fn check_step(
        &self,
        package: usize,
        kptfile: &KubeObject,
        (stage, position): (Stage, usize),
        step: &kptfile::Step,
    ) -> Result<()> {
        let Some((field, reason)) = self.fault_of(package, step) else {
            return Ok(());
        };
        let path = Path::from(["pipeline", stage.key()])
            .with(position)
            .join(field);
        Err(Error::new(format!("{INVALID}: {reason}")).at(kptfile, path))
    }

    fn fault_of(&self, package: usize, step: &kptfile::Step) -> Option<(&'static str, String)> {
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
            _ if step.when.is_some() && !cfg!(feature = "when") => {
                ("when", crate::when::NOT_BUILT_IN)
            }
            _ => {
                return Some((
                    "configPath",
                    self.fault_of_config(package, step.config_path.as_deref()?)?,
                ));
            }
        };
        Some((field, reason.to_owned()))
    }

    fn fault_of_config(&self, package: usize, written: &str) -> Option<String> {
        let own = &self.packages[package];
        let Some(path) = clean(written)
            .filter(|_| !written.starts_with('/'))
            .map(|path| join(&own.folder, &path))
        else {
            return Some(format!(
                "`{written}` must be a relative path inside the package"
            ));
        };
        let reason = match self.files.get(&path).map(|file| &file.items[..]) {
            Some(_) if self.files[&path].has_open_lists() => {
                "is a list with no name; give it a `metadata.name`"
            }
            Some([item]) if self.package_of(item) == Some(package) => return None,
            Some([_]) => "is in a subpackage",
            Some(_) => "must hold exactly one resource",
            None if self.root.join(&path).is_file() => {
                "is not a resource file of this package; is it in .krmignore?"
            }
            None if written.contains('\\') => {
                "does not exist; write `/` between folders, on Windows too"
            }
            None => "does not exist",
        };
        Some(format!("the config `{written}` {reason}"))
    }
}
