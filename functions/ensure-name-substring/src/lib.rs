//! Adds a prefix or suffix to names, and to the references to them.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {apiVersion: v1, kind: Service, metadata: {name: web}}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {prepend: qa-}}
//! ";
//! let output = krm_sdk::run(&ensure_name_substring::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: qa-web"));
//! ```

mod config;
mod renames;

use std::collections::HashMap;

use krm_sdk::{Context, Docs, KubeObject, Processor, ResourceList, Result, Results};

use crate::config::Config;
use crate::renames::Renames;

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let (config, mut renames) = (Config::read(context, list)?, Renames::default());
        let before = list.items.clone();
        for item in list.items.iter_mut().filter(|item| !is_exempt(item)) {
            rename(item, &config, &mut renames)?;
        }
        warn_of_duplicates(&before, &list.items, &mut list.results);
        list.items
            .iter_mut()
            .try_for_each(|item| renames.follow(item))
    }
}

/// Their names mean something to Kubernetes or to kpt.
fn is_exempt(item: &KubeObject) -> bool {
    matches!(item.kind(), "CustomResourceDefinition" | "Namespace")
        || item.is("apiregistration.k8s.io", "APIService")
        || item.is_kptfile()
        || item.is_package_context()
}

fn rename(item: &mut KubeObject, config: &Config, renames: &mut Renames) -> Result<()> {
    if let Some(name) = config
        .with_substring(item.name())
        .filter(|_| !item.name().is_empty())
    {
        renames.add(item, &name);
        item.set_name(&name)?;
    }
    for spec in &config.specs {
        for site in spec.sites(item)? {
            if let Some(text) = config.with_substring(item.get(&site)?.unwrap_or_default()) {
                item.set_string(site, &text)?;
            }
        }
    }
    Ok(())
}

fn warn_of_duplicates(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    let mut old_names = HashMap::new();
    for (old, new) in before.iter().zip(after) {
        if let Some(other) = old_names
            .insert(new.id(), old.name())
            .filter(|other| *other != old.name())
        {
            let message = format!(
                "duplicate resource: `{other}` and `{}` are both named `{}` now",
                old.name(),
                new.name()
            );
            results.warning(message).at(new, "metadata.name");
        }
    }
}
