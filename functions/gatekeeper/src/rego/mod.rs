//! The Rego engine: one `regorus` interpreter for each template.

mod builtins;
mod inventory;
mod module;
mod references;
mod repairs;
mod tokens;
mod tree;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use krm_sdk::yaml::Path;
use krm_sdk::{Context, Error, KubeObject, Result};
use regorus::Value;
use regorus::utils::limits::ExecutionTimerConfig;
use serde_json::Value as Json;

pub(crate) use self::inventory::Inventory;
use self::module::{Module, Syntax};
use crate::constraint::Constraint;
use crate::review::Review;
use crate::template::Fault;

/// For one resource against one constraint. Gatekeeper's webhook allows three seconds for all.
const MAX_TIME: Duration = Duration::from_secs(10);
const STEPS_BETWEEN_CLOCK_CHECKS: NonZeroU32 = NonZeroU32::new(1_000).unwrap();

pub(crate) struct Policy {
    engine: regorus::Engine,
    /// The full name of the rule `violation`.
    rule: String,
}

impl Policy {
    /// Compiles the `rego` and `libs` at `path` of a template.
    pub(crate) fn compile(
        template: &KubeObject,
        path: &Path,
        inventory: &Inventory<'_>,
    ) -> Result<Self> {
        let at = |key: &str| path.clone().with(key);
        let syntax = match template.get(at("version"))? {
            None | Some("" | "v0") => Syntax::V0,
            Some("v1") => Syntax::V1,
            Some(_) => {
                return Err(Error::new("the version must be v0 or v1").at(template, at("version")));
            }
        };
        let refuse = |place: &Path, fault: String| {
            Error::new(format!("the Rego does not compile: {fault}")).at(template, place)
        };

        let mut sources = vec![(
            "rego".to_owned(),
            at("rego"),
            template.get(at("rego"))?.unwrap_or(""),
        )];
        let libraries: Option<Vec<&str>> = template.get(at("libs"))?;
        for (index, library) in libraries.into_iter().flatten().enumerate() {
            sources.push((format!("libs[{index}]"), at("libs").with(index), library));
        }
        let mut modules = Vec::new();
        for (name, place, text) in &sources {
            let module = Module::parse(name, text, syntax).map_err(|fault| refuse(place, fault))?;
            let is_library = !modules.is_empty();
            if is_library && !format!("{}.", module.package()).starts_with("data.lib.") {
                return Err(refuse(
                    place,
                    "the package of a library must lie under `lib`".to_owned(),
                ));
            }
            modules.push(module);
        }
        if !modules[0].rule_names().contains("violation") {
            return Err(refuse(
                &at("rego"),
                "it has no rule named `violation`".to_owned(),
            ));
        }

        let mut engine = new_engine(syntax).map_err(Error::new)?;
        let mut uses_inventory = false;
        for (module, (name, place, _)) in modules.iter().zip(&sources) {
            references::check_imports(module).map_err(|fault| refuse(place, fault))?;
            repairs::unknown_names::check(module, &modules, syntax)
                .map_err(|fault| refuse(place, fault))?;
            uses_inventory |=
                references::uses_inventory(module).map_err(|fault| refuse(place, fault))?;
            let added = engine.add_policy(name.clone(), module.text.clone());
            added.map_err(|error| refuse(place, describe(&error)))?;
        }
        if uses_inventory {
            engine
                .add_data(inventory.data())
                .map_err(|error| Error::new(describe(&error)).about(template))?;
        }
        // The interpreter analyses its modules at the first query.
        let analysed = engine.eval_query("true".to_owned(), false);
        analysed.map_err(|error| refuse(&at("rego"), describe(&error)))?;
        let rule = format!("{}.violation", modules[0].package());
        Ok(Self { engine, rule })
    }

    /// The message of each violation.
    pub(crate) fn evaluate(
        &mut self,
        context: &Context,
        constraint: &Constraint<'_>,
        review: &Review<'_>,
    ) -> Result<Vec<String>, Fault> {
        self.engine.set_input(input(constraint, review));
        let start = Instant::now();
        let outcome = self.engine.eval_rule(self.rule.clone());
        for line in self.engine.take_prints().unwrap_or_default() {
            context.log(line);
        }
        if start.elapsed() >= MAX_TIME {
            return Err(Fault::Limit(Error::new(
                "the policy ran past its time limit of 10 seconds for one resource",
            )));
        }
        match outcome.map_err(|error| Fault::Evaluation(describe(&error)))? {
            Value::Undefined => Ok(Vec::new()),
            Value::Set(violations) => violations.iter().map(message).collect(),
            // Gatekeeper reads the keys, so `violation[x] if` works there.
            Value::Object(violations) => violations
                .iter_sorted()
                .map(|(key, _)| message(key))
                .collect(),
            Value::Array(violations) => violations.iter().map(message).collect(),
            _ => Err(Fault::Evaluation(
                "`violation` must be a set; with `if`, write `violation contains x if`".to_owned(),
            )),
        }
    }
}

fn new_engine(syntax: Syntax) -> Result<regorus::Engine, String> {
    let mut engine = regorus::Engine::new();
    engine.set_rego_v0(syntax == Syntax::V0);
    engine.set_strict_builtin_errors(false);
    engine.set_gather_prints(true);
    engine.set_policy_length_config(repairs::long_lines::LIMITS);
    engine.set_execution_timer_config(ExecutionTimerConfig {
        limit: MAX_TIME,
        check_interval: STEPS_BETWEEN_CLOCK_CHECKS,
    });
    for &(name, count, run) in repairs::builtins(syntax) {
        // In OPA a built-in that is given a bad argument is undefined.
        let extension = move |args: Vec<Value>| Ok(run(&args).unwrap_or(Value::Undefined));
        let added = engine.add_extension(name.to_owned(), count, Box::new(extension));
        added.map_err(|error| error.to_string())?;
    }
    for (name, count) in builtins::numbers::RANGES {
        let extension = |args: Vec<Value>| Ok(builtins::numbers::range(&args)?);
        let added = engine.add_extension(name.to_owned(), count, Box::new(extension));
        added.map_err(|error| error.to_string())?;
    }
    Ok(engine)
}

fn input(constraint: &Constraint<'_>, review: &Review<'_>) -> Value {
    let mut request = review.request().for_rego();
    if let Ok(fields) = request.as_object_mut() {
        fields.insert("object".into(), review.object().for_rego());
        if let Some(namespace) = review.namespace {
            fields.insert("namespaceObject".into(), namespace.input.for_rego());
        }
    }
    object([
        ("review", request),
        ("parameters", constraint.parameters.for_rego()),
    ])
}

fn message(violation: &Value) -> Result<String, Fault> {
    match &violation["msg"] {
        Value::String(message) => Ok(message.to_string()),
        _ => Err(Fault::Evaluation(
            "a violation must be an object with a string `msg`".to_owned(),
        )),
    }
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let entries = entries
        .into_iter()
        .map(|(key, value)| (Value::from(key), value));
    Value::from(entries.collect::<BTreeMap<_, _>>())
}

/// The crate's own conversion gives up at 32 levels, which a CRD can pass.
pub(crate) fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::from(*flag),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Value::from(integer),
            None => number.as_f64().map_or(Value::Undefined, Value::from),
        },
        Json::String(text) => Value::from(text.as_str()),
        Json::Array(items) => Value::from(items.iter().map(from_json).collect::<Vec<_>>()),
        Json::Object(entries) => object(
            entries
                .iter()
                .map(|(key, value)| (key.as_str(), from_json(value))),
        ),
    }
}

/// An error of the interpreter on one line: its innermost place and cause. The excerpt is left
/// out, since it shows the source as we rewrote it.
fn describe(error: &impl ToString) -> String {
    let text = error.to_string();
    let last = |prefix| {
        text.lines()
            .rev()
            .find_map(|line| line.trim().strip_prefix(prefix))
    };
    let (Some(place), Some(cause)) = (last("--> "), last("error: ")) else {
        return text.trim().to_owned();
    };
    let mut parts = place.split(':');
    // After this phrase come the values of all variables, which may be secret.
    let cause = cause.split(" (path ").next().unwrap_or(cause);
    format!(
        "line {1} of {0}: {cause}",
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_default()
    )
}
