//! The setters that the apply-setters steps of the Kptfiles give.

use std::collections::{BTreeMap, HashMap, HashSet};

use krm_sdk::yaml::NodeRef;
use krm_sdk::{Context, KubeObject, Result};

#[derive(Default)]
pub(crate) struct Declared<'a> {
    /// The values that the package's own Kptfile gives. A later step wins.
    pub(crate) own: BTreeMap<&'a str, NodeRef<'a>>,
    /// The names that any Kptfile gives, a subpackage's too.
    pub(crate) names: HashSet<&'a str>,
    pub(crate) has_step: bool,
}

impl<'a> Declared<'a> {
    pub(crate) fn of(context: &Context, items: &'a [KubeObject]) -> Result<Self> {
        // The first item of each file. A render gives each package's paths from its own folder.
        let mut in_file = HashMap::new();
        for item in items.iter().rev() {
            in_file.insert((item.package(), item.file().unwrap_or_default()), item);
        }
        let own_kptfile = items.iter().position(|item| item.file() == Some("Kptfile"));
        let mut declared = Self::default();
        for (position, item) in items.iter().enumerate() {
            let Some(folder) = item.file().and_then(|file| file.strip_suffix("Kptfile")) else {
                continue;
            };
            let steps = item
                .at("pipeline.mutators")
                .into_iter()
                .flat_map(NodeRef::items);
            for step in steps.filter(|step| runs_setters(*step)) {
                context.check_deadline()?;
                declared.has_step = true;
                let inline = step.get("configMap").filter(|data| !data.is_empty());
                let data = inline.or_else(|| {
                    let path = step.get("configPath")?.text()?.trim_start_matches("./");
                    let file = format!("{folder}{path}");
                    let config: &KubeObject = in_file.get(&(item.package(), file.as_str()))?;
                    config.at("data")
                });
                for (name, value) in data.into_iter().flat_map(NodeRef::fields) {
                    declared.names.insert(name);
                    if Some(position) == own_kptfile {
                        declared.own.insert(name, value);
                    }
                }
            }
        }
        Ok(declared)
    }
}

fn runs_setters(step: NodeRef<'_>) -> bool {
    ["image", "exec"]
        .iter()
        .filter_map(|key| step.get(key)?.text())
        .any(|function| function.contains("apply-setters"))
}
