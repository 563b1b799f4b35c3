//! The step `include`. It has no program of its own, since it needs its host to render the base.

mod text;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use krm_core::annotations::GENERATED_BY;
use krm_core::generated::{Outputs, OwnPackage, mark_as_adopted, mark_as_new};
use krm_core::host::Base;
use krm_core::{
    ConfigMapData, ConfigRules, Context, Docs, Error, Function, Generator, KubeObject, Need,
    Result, Results, UnknownFields,
};
use krm_package::paths::{clean, join};
use serde::Deserialize;

const DOCS: Docs = Docs::new(
    "include",
    env!("CARGO_PKG_VERSION"),
    include_str!("README.md"),
    include_str!("metadata.yaml"),
);

pub(crate) const FUNCTION: Function =
    Function::of_generator::<Include>(DOCS).needing(&[Need::Files, Need::Bases]);

const ADOPTION: &str = "delete the file to take the base's, and put what should differ in a patch";

#[derive(Deserialize)]
struct Include {
    path: String,
    into: Option<String>,
}

impl Generator for Include {
    fn config_rules() -> ConfigRules {
        ConfigRules::new()
            .config_map(ConfigMapData::Fields)
            .unknown_fields(UnknownFields::Deny)
            .required(
                "include needs the folder or file to copy, as in `configMap: {path: ../base}`",
            )
    }

    fn generate(
        &self,
        context: &Context,
        items: &mut Vec<KubeObject>,
        results: &mut Results,
    ) -> Result<()> {
        let (Some(bases), Some(folder), Some(config)) =
            (context.bases(), context.folder(), context.config())
        else {
            return Err(Error::new(
                "include reads another folder, which only `krm render` and `krm eval` on a folder can do",
            ));
        };
        let base = bases.resources_at(context, self.path.as_ref())?;
        if base.items.is_empty() {
            return Err(Error::new(format!(
                "`{}` has no resources to copy; correct the path, or remove the step",
                self.path
            )));
        }
        for warning in &base.warnings {
            results.warning(format!("in the base {}: {warning}", self.path));
        }
        let into = self.folder_for_copies(&folder.join(&self.path).canonicalize()?)?;
        if let Some(other) = bases.reserve(&folder.join(&into), &self.path) {
            return Err(Error::new(format!(
                "the copies of `{other}` go into `{into}` too; give one of the two steps another folder as `into`"
            )));
        }
        // Each step has its own owner, so that two can include one base.
        let owner = format!("include:{}", into.replace('/', ":"));
        let mut outputs = Outputs::of(&owner, OwnPackage::of(config, items), items, |_| true);
        let renamed = self.copy(&base, (&owner, &into), &mut outputs, items)?;
        for removed in outputs.remove_stale(items) {
            results
                .info("removed, since the base no longer has it")
                .about(&removed);
        }
        results.info(format!(
            "copied {} resource(s) from {} into {into}",
            base.items.len(),
            self.path
        ));
        generate_configmap::follow_hashed_names(context, items, &renamed, results)
    }
}

impl Include {
    fn folder_for_copies(&self, base: &Path) -> Result<String> {
        let name = if base.is_dir() {
            base.file_name()
        } else {
            base.file_stem()
        };
        let written = self
            .into
            .as_deref()
            .or(name.and_then(|name| name.to_str()))
            .unwrap_or_default();
        clean(written)
            .filter(|_| !written.starts_with('/'))
            .ok_or_else(|| {
                Error::new(format!(
                    "`into` must name a folder inside the package, but is `{written}`"
                ))
            })
    }

    /// Puts each resource of the base among the items. Returns the copied ConfigMaps that have a hash
    /// in their name, each with the name that its last copy had.
    fn copy(
        &self,
        base: &Base,
        (owner, into): (&str, &str),
        outputs: &mut Outputs,
        items: &mut Vec<KubeObject>,
    ) -> Result<Vec<(Option<String>, KubeObject)>> {
        let is_written_by_hand = |item: &KubeObject| {
            outputs.package().has(item) && item.annotation(GENERATED_BY).is_none()
        };
        let numbered = items
            .iter()
            .enumerate()
            .filter(|(_, item)| is_written_by_hand(item));
        let own: HashMap<_, _> = numbered
            .map(|(position, item)| (item.id(), position))
            .collect();
        let (mut counts, mut hashed, mut adopted) = (HashMap::new(), Vec::new(), HashSet::new());
        for (original, key) in base.items.iter().zip(&base.keys) {
            let file = join(into, &yaml_name(original.file().unwrap_or_default()));
            if !outputs.package().has_file(&file) {
                return Err(Error::new(format!(
                    "the copy {file} would be in a subpackage; give another folder as `into`"
                )));
            }
            let mut copy = text::Copy::of(original, &self.path)?;
            copy.object
                .set_annotation(GENERATED_BY, &format!("{owner}/{key}"))?;
            if copy.object.is("", "ConfigMap") && !key.ends_with(&format!("/{}", original.name())) {
                hashed.push((
                    outputs.previous(key).map(|at| items[at].name().to_owned()),
                    copy.object.clone(),
                ));
            }
            let namesake = own
                .get(&original.id())
                .copied()
                .filter(|_| !original.name().is_empty());
            let position = match (outputs.previous(key), namesake) {
                (Some(previous), _) => copy.put_over(&mut items[previous]).map(|()| previous)?,
                (None, Some(position))
                    if items[position].file() == Some(&file) && adopted.insert(position) =>
                {
                    copy.put_over(&mut items[position])?;
                    mark_as_adopted(&mut items[position], ADOPTION);
                    position
                }
                (None, Some(position)) if !original.is_local_config() => {
                    let message = format!(
                        "{} has this resource too; delete this one, and put what should differ in a patch",
                        self.path
                    );
                    return Err(Error::new(message).at(&items[position], "metadata.name"));
                }
                (None, _) => {
                    mark_as_new(items.push_mut(copy.into_object()?));
                    items.len() - 1
                }
            };
            outputs.keep(key);
            let index: &mut usize = counts.entry(file.clone()).or_default();
            if (items[position].file(), items[position].index()) != (Some(&file), Some(*index)) {
                items[position].set_file(&file, *index);
            }
            *index += 1;
        }
        Ok(hashed)
    }
}

/// JSON cannot hold the comment with a fingerprint, so a hand edit of such a copy would go unseen.
fn yaml_name(file: &str) -> String {
    file.strip_suffix(".json")
        .map_or(file.to_owned(), |stem| format!("{stem}.yaml"))
}
