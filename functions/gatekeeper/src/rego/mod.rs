//! Templates in Rego: what Gatekeeper asks of their modules, and what it gives them as input.

mod inventory;
mod references;

use std::time::Duration;

pub(crate) use krm_rego::Value;
use krm_rego::{ErrorKind, Module, Place, Program, Query, Version};
use krm_sdk::yaml::Path;
use krm_sdk::{Context, Error, KubeObject, Result};
use serde_json::Value as Json;

pub(crate) use self::inventory::Inventory;
use crate::constraint::Constraint;
use crate::review::Review;
use crate::template::Fault;

/// For one resource against one constraint. Gatekeeper's webhook allows three seconds for all.
const MAX_TIME: Duration = Duration::from_secs(10);
/// The number of the module in `rego`. Those in `libs` follow it.
const MAIN: usize = 0;

pub(crate) struct Policy {
    program: Program,
    /// The path of the rule `violation` under `data`.
    rule: Vec<String>,
    data: Value,
}

impl Policy {
    /// Compiles the `rego` and `libs` at `path` of a template.
    pub(crate) fn compile(
        template: &KubeObject,
        path: &Path,
        inventory: &Inventory<'_>,
    ) -> Result<Self> {
        let at = |key: &str| path.clone().with(key);
        let version = match template.get(at("version"))? {
            None | Some("" | "v0") => Version::V0,
            Some("v1") => Version::V1,
            Some(_) => {
                return Err(Error::new("the version must be v0 or v1").at(template, at("version")));
            }
        };
        let refuse = |module: usize, fault: &str| {
            let field = if module == MAIN {
                at("rego")
            } else {
                at("libs").with(module - 1)
            };
            Error::new(format!("the Rego does not compile: {fault}")).at(template, field)
        };
        let refuse_error = |error: krm_rego::Error| {
            refuse(
                error.place().map_or(MAIN, |place| place.module),
                &describe(&error),
            )
        };

        let main: &str = template.get(at("rego"))?.unwrap_or("");
        let libraries: Option<Vec<&str>> = template.get(at("libs"))?;
        let mut modules = Vec::new();
        for (number, text) in [main]
            .into_iter()
            .chain(libraries.into_iter().flatten())
            .enumerate()
        {
            let module = Module::parse(number, text, version).map_err(refuse_error)?;
            if number != MAIN && module.package()[0] != "lib" {
                return Err(refuse(
                    number,
                    "the package of a library must lie under `lib`",
                ));
            }
            if let Some((place, message)) = references::first_refused(&module) {
                return Err(refuse(number, &format!("{}: {message}", name_of(place))));
            }
            modules.push(module);
        }
        if !modules[MAIN].has_rule("violation") {
            return Err(refuse(MAIN, "it has no rule named `violation`"));
        }
        let uses_inventory = modules.iter().any(references::uses_inventory);
        Ok(Self {
            program: Program::compile(&modules).map_err(refuse_error)?,
            rule: [modules[MAIN].package(), &["violation".to_owned()]].concat(),
            data: if uses_inventory {
                inventory.data()
            } else {
                Value::Null
            },
        })
    }

    /// The message of each violation.
    pub(crate) fn evaluate(
        &self,
        context: &Context,
        constraint: &Constraint<'_>,
        review: &Review<'_>,
    ) -> Result<Vec<String>, Fault> {
        let query = Query {
            input: input(constraint, review),
            data: self.data.clone(),
            time_limit: MAX_TIME,
            // The watcher says so at the context's deadline, and when the memory runs out.
            is_stopped: krm_watch::is_stopped,
            print: &|line| context.log(line),
        };
        let outcome =
            self.program
                .evaluate(&self.rule, &query)
                .map_err(|error| match error.kind() {
                    ErrorKind::Limit => Fault::Limit(Error::new(describe(&error))),
                    _ => Fault::Evaluation(describe(&error)),
                });
        match outcome? {
            None => Ok(Vec::new()),
            Some(Value::Set(violations)) => violations.iter().map(message).collect(),
            // Gatekeeper reads the keys, so `violation[x] if` works there.
            Some(Value::Object(violations)) => {
                violations.iter().map(|(key, _)| message(key)).collect()
            }
            Some(Value::Array(violations)) => violations.iter().map(message).collect(),
            Some(_) => Err(Fault::Evaluation(
                "`violation` must be a set; with `if`, write `violation contains x if`".to_owned(),
            )),
        }
    }
}

fn input(constraint: &Constraint<'_>, review: &Review<'_>) -> Value {
    let request = review.request().for_rego();
    let mut fields = request
        .as_object()
        .map(|fields| fields.to_vec())
        .unwrap_or_default();
    fields.push(("object".into(), review.object().for_rego()));
    if let Some(namespace) = review.namespace {
        fields.push(("namespaceObject".into(), namespace.input.for_rego()));
    }
    Value::object([
        ("parameters", constraint.parameters.for_rego()),
        ("review", Value::object(fields)),
    ])
}

fn message(violation: &Value) -> Result<String, Fault> {
    match violation.field("msg").and_then(Value::as_str) {
        Some(message) => Ok(message.to_owned()),
        None => Err(Fault::Evaluation(
            "a violation must be an object with a string `msg`".to_owned(),
        )),
    }
}

pub(crate) fn from_json(json: &Json) -> Value {
    json.into()
}

/// As in `line 3 of libs[0]`.
fn name_of(Place { module, line }: Place) -> String {
    match module {
        MAIN => format!("line {line} of rego"),
        _ => format!("line {line} of libs[{}]", module - 1),
    }
}

fn describe(error: &krm_rego::Error) -> String {
    match error.place() {
        Some(place) => format!("{}: {error}", name_of(place)),
        None => error.to_string(),
    }
}
