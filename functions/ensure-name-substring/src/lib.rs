//! Adds a prefix or suffix to names, and to the references to them.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {apiVersion: v1, kind: Service, metadata: {name: web}}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {prepend: qa-}}
//! ";
//! let output = krm_sdk::run(&ensure_name_substring::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: qa-web"));
//! ```

mod config;

use std::collections::HashMap;

use krm_fields::links::Links;
use krm_sdk::{Context, Function, KubeObject, ResourceList, Result, Results};

use crate::config::Config;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.with_list_members();

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let config = Config::read(context, list)?;
    let ResourceList { items, results, .. } = list;
    let before = items.clone();
    for item in items.iter_mut().filter(|item| !is_exempt(item)) {
        context.check_deadline()?;
        rename(item, &config)?;
    }
    warn_of_duplicates(&before, items, results);
    warn_of_harmful_names(&before, items, results);
    Links::of(&before).follow(context, items, "additionalNameFields", results)?;
    Ok(())
}

/// Their names mean something to Kubernetes, to Gatekeeper or to kpt.
fn is_exempt(item: &KubeObject) -> bool {
    matches!(item.kind(), "CustomResourceDefinition" | "Namespace")
        || item.is("apiregistration.k8s.io", "APIService")
        || item.is("templates.gatekeeper.sh", "ConstraintTemplate")
        || item.is_kptfile()
        || item.is_package_context()
        || item.is_bare_kustomization()
}

fn rename(item: &mut KubeObject, config: &Config) -> Result<()> {
    if let Some(name) = config
        .with_substring(item.name())
        .filter(|_| !item.name().is_empty())
    {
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

fn warn_of_harmful_names(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    for (old, new) in before.iter().zip(after) {
        if old.name() == new.name() {
            continue;
        }
        let longest = match (new.group(), new.kind()) {
            ("batch", "CronJob") => 52,
            ("", "Service") | ("batch", "Job") | ("apps", "StatefulSet") => 63,
            _ => 253,
        };
        let message = if old.name().len() <= longest && new.name().len() > longest {
            format!(
                "a cluster refuses this name, since a {} may have {longest} characters at most; use a shorter substring",
                new.kind()
            )
        } else if old.is("", "ServiceAccount") && old.name() == "default" {
            "pods that name no account go on using `default`, and no longer get this one; exclude it from the step".to_owned()
        } else {
            continue;
        };
        results.warning(message).at(new, "metadata.name");
    }
}
