//! Checks resources against the schemas of Kubernetes, of the package's CustomResourceDefinitions, and of local files.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: v1, kind: ConfigMap, data: {port: 80}}]
//! ";
//! let output = krm_sdk::run(&kubeconform::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.errors[0].ends_with("data.port: got number, want null or string"));
//! ```

mod budget;
mod builtin;
mod catalog;
mod check;
mod config;
mod fault;
mod file;
mod file_url;
mod json;
mod kubectl;
mod location;
mod number;
mod pattern;
mod resource;
mod schema;
mod secret;
mod types;

use krm_sdk::{
    Code, Context, Function, KubeObject, Need, Processor, ResourceList, Result, Results, Severity,
};

use crate::budget::Budget;
use crate::catalog::{Catalog, Found};
use crate::config::Config;
use crate::fault::Fault;
use crate::pattern::Patterns;
use crate::resource::Resource;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.needing(&[Need::Files]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    check_with(context, list, |_, is_ignored| match is_ignored {
        None => Some(Severity::Warning),
        Some(true) => None,
        Some(false) => Some(Severity::Error),
    })
}

/// Runs the function with your own rule for the resources that have no schema.
///
/// `on_missing_schema` gets each such resource and the config's `ignore_missing_schemas`, if that
/// is set. It returns the severity of the result about the resource, or `None` for no result.
pub fn check_with(
    context: &Context,
    list: &mut ResourceList,
    mut on_missing_schema: impl FnMut(&KubeObject, Option<bool>) -> Option<Severity>,
) -> Result<()> {
    let config = Config::read(context)?;
    if let Some(written) = context.config() {
        Config::report_typos(written, &mut list.results);
    }
    let resources = resource::unpack(&list.items, &config, &mut list.results);
    let mut run = Run {
        config: &config,
        catalog: Catalog::new(&config, &resources),
        patterns: Patterns::default(),
        budget: Budget::new(context),
    };
    for resource in resources.iter().filter(|resource| !resource.is_skipped) {
        context.check_deadline()?;
        run.check(resource, &mut on_missing_schema, &mut list.results)
            .map_err(|error| error.about(&resource.object))?;
    }
    Ok(())
}

type OnMissingSchema<'a> = dyn FnMut(&KubeObject, Option<bool>) -> Option<Severity> + 'a;

/// The function for a server, whose files are not its callers': any file location is a config error.
pub fn function_without_files() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        FUNCTION.process(&context.clone().with_grants([]), list)
    }
}

/// The state of one call.
struct Run<'a> {
    config: &'a Config,
    catalog: Catalog<'a>,
    patterns: Patterns,
    budget: Budget<'a>,
}

impl<'a> Run<'a> {
    fn check(
        &mut self,
        resource: &'a Resource<'_>,
        on_missing_schema: &mut OnMissingSchema<'_>,
        results: &mut Results,
    ) -> Result<()> {
        let (object, root) = (&resource.object, resource.object.root());
        let identity = [
            ("apiVersion", object.api_version()),
            ("kind", object.kind()),
        ];
        let absent: Vec<_> = identity
            .iter()
            .filter(|(_, value)| value.is_empty())
            .map(|&(key, _)| key)
            .collect();
        if !absent.is_empty() {
            resource.report(&[Fault::here(fault::missing(&absent))], results);
            return Ok(());
        }
        self.budget.grant(root);
        // SOPS adds a field and encrypts the values, and the deployer undoes both.
        let is_encrypted = root.get("sops").is_some();
        let mut check = |schema, is_strict| {
            check::faults(
                schema,
                root,
                is_strict,
                &mut self.patterns,
                &mut self.budget,
            )
        };
        let found = self.catalog.find(resource);
        let mut faults = match found {
            Some(Found::BuiltIn(ref schema)) => check(
                schema,
                self.config.is_strict || !self.config.is_lenient && !is_encrypted,
            )?,
            Some(Found::Custom(ref schema)) => check(schema, self.config.is_strict)?,
            Some(Found::File(file)) => file.faults(root, &mut self.budget)?,
            Some(Found::Broken(message)) => vec![Fault::here(message)],
            None => {
                if let Some(reason) =
                    builtin::why_unserved(object).filter(|_| !self.config.is_lenient)
                {
                    resource.add_allowable(Code::UnknownKind, &Fault::here(reason), results);
                } else if !object.is_kptfile()
                    && let Some(severity) =
                        on_missing_schema(object, self.config.ignores_missing_schemas)
                {
                    let fault = Fault::here(format!("could not find schema for {}", object.kind()));
                    resource.add(severity, &fault, results);
                }
                Vec::new()
            }
        };
        if self.config.is_strict {
            faults.extend(kubectl::duplicate_keys(root));
        }
        resource.report(&faults, results);
        for fault in secret::undecodable_data(object)
            .iter()
            .filter(|_| !is_encrypted)
        {
            resource.add_allowable(Code::BadValue, fault, results);
        }
        Ok(())
    }
}
