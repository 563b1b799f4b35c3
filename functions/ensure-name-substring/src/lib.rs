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

use krm_fields::duplicates;
use krm_fields::links::Links;
use krm_fields::typos::report_misspelt_kinds;
use krm_sdk::{Code, Context, Function, KubeObject, ResourceList, Result, Results};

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
    report_misspelt_kinds(&config.specs, items, results);
    let before = items.clone();
    for item in items.iter_mut().filter(|item| !is_exempt(item)) {
        context.check_deadline()?;
        rename(item, &config)?;
    }
    duplicates::report(&before, items, results);
    warn_of_an_operator(&before, items, results);
    report_harmful_names(&before, items, results);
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

/// An operator looks for its own ConfigMaps, Secrets and Services by names that no manifest holds.
fn warn_of_an_operator(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    if !before
        .iter()
        .any(|item| item.kind() == "CustomResourceDefinition")
    {
        return;
    }
    let is_renamed_workload = |(old, new): &(&KubeObject, &KubeObject)| {
        old.group() == "apps" && old.name() != new.name() && !old.is_local_config()
    };
    if let Some((_, workload)) = before.iter().zip(after).find(is_renamed_workload) {
        let message = "these resources look like an operator, which usually has the names of its own resources \
                       compiled in; check that it finds them, or move it to another namespace instead";
        results
            .warning(message)
            .coded(Code::RenamedOperator)
            .at(workload, "metadata.name");
    }
}

fn report_harmful_names(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    for (old, new) in before.iter().zip(after) {
        if old.name() == new.name() {
            continue;
        }
        let longest = match (new.group(), new.kind()) {
            ("batch", "CronJob") => 52,
            ("", "Service") | ("batch", "Job") | ("apps", "StatefulSet") => 63,
            _ => 253,
        };
        if old.name().len() <= longest && new.name().len() > longest && !new.is_local_config() {
            let message = format!(
                "a cluster refuses this name, since a {} may have {longest} characters at most; use a shorter substring",
                new.kind()
            );
            results
                .fault(Code::BadValue, message)
                .at(new, "metadata.name");
        } else if old.is("", "ServiceAccount") && old.name() == "default" {
            let message = "pods that name no account go on using `default`, and no longer get this one; exclude it from the step";
            results
                .warning(message)
                .coded(Code::DoubtfulLink)
                .at(new, "metadata.name");
        }
    }
}
