//! ConstraintTemplates: reading them, and choosing and calling their engine.

use std::collections::HashMap;

use krm_cel::{PolicyKind, Validator, Value};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, Context, Error, KubeObject, Result, Results};

use crate::constraint::Constraint;
use crate::rego::{self, Inventory};
use crate::review::Review;
use crate::structure;

const KIND: [&str; 5] = ["spec", "crd", "spec", "names", "kind"];
const SCHEMA: [&str; 5] = ["spec", "crd", "spec", "validation", "openAPIV3Schema"];
const TARGET: &str = "admission.k8s.gatekeeper.sh";

/// What Gatekeeper declares for every template in CEL. There, `params` is the whole constraint.
const OWN_VARIABLES: &[(&str, &str)] = &[
    ("anyObject", "object"),
    (
        "params",
        "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null",
    ),
];

pub(crate) struct Template<'a> {
    object: &'a KubeObject,
    engine: Engine,
}

enum Engine {
    Rego(Box<rego::Policy>),
    Cel(Validator),
}

/// Why a policy gave no verdict.
pub(crate) enum Fault {
    /// It failed on this resource.
    Evaluation(String),
    /// It passed a limit.
    Limit(Error),
}

/// The templates by the kind of their constraints. One that does not compile is `None`.
pub(crate) struct Templates<'a>(HashMap<&'a str, Option<Template<'a>>>);

impl<'a> Templates<'a> {
    /// Compiles each template once, and reports each faulty one.
    pub(crate) fn load(
        items: &'a [KubeObject],
        stored: &[KubeObject],
        results: &mut Results,
    ) -> Result<Self> {
        let mut templates = Self(HashMap::new());
        let inventory = Inventory::of(stored);
        for object in items.iter().filter(|item| is_template(item)) {
            krm_watch::begin(format!("cannot compile the template {}", object.name()))?;
            let kind = object
                .at(KIND)
                .and_then(NodeRef::as_str)
                .unwrap_or_default();
            if let Some(earlier) = templates.get(kind) {
                let spec = |template: &KubeObject| template.at("spec").map(krm_cel::to_json);
                if spec(earlier.object) == spec(object) {
                    continue;
                }
                let message =
                    format!("this template replaces an earlier, different one for {kind}");
                results.warning(message).at(object, KIND);
            }
            let engine = compile(object, kind, &inventory, results);
            match &engine {
                Ok(Engine::Rego(_)) => {}
                Ok(Engine::Cel(validator)) => {
                    results.extend(validator.refusals().iter().cloned());
                }
                Err(error) => drop(results.push(error.clone())),
            }
            let template = engine.ok().map(|engine| Template { object, engine });
            if template
                .as_ref()
                .is_some_and(|template| !template.has_legacy_schema())
            {
                structure::report(object, &SCHEMA.into(), results);
            }
            templates.0.insert(kind, template);
        }
        Ok(templates)
    }

    pub(crate) fn is_declared(&self, kind: &str) -> bool {
        self.0.contains_key(kind)
    }

    pub(crate) fn get(&self, kind: &str) -> Option<&Template<'a>> {
        self.0.get(kind)?.as_ref()
    }

    pub(crate) fn has_conditions(&self, constraint: &Constraint<'_>) -> bool {
        let engine = self
            .get(constraint.object.kind())
            .map(|template| &template.engine);
        matches!(engine, Some(Engine::Cel(validator)) if validator.has_conditions())
    }

    /// The message of each violation.
    pub(crate) fn evaluate(
        &mut self,
        context: &Context,
        constraint: &Constraint<'_>,
        review: &Review<'_>,
    ) -> Result<Vec<String>, Fault> {
        let Some(Some(template)) = self.0.get_mut(constraint.object.kind()) else {
            return Err(Fault::Evaluation("its template is not loaded".to_owned()));
        };
        let validator = match &mut template.engine {
            Engine::Rego(policy) => return policy.evaluate(context, constraint, review),
            Engine::Cel(validator) => validator,
        };
        let null = Value::null();
        let namespace = review
            .namespace
            .map_or(&null, |namespace| namespace.input.for_cel());
        let inputs = [
            ("object", review.object().for_cel()),
            ("oldObject", &null),
            ("request", review.request().for_cel()),
            ("params", constraint.whole.for_cel()),
            ("namespaceObject", namespace),
        ];
        let verdict = validator.evaluate(&inputs).map_err(Fault::Limit)?;
        for error in verdict.ignored_errors {
            let (name, resource) = (constraint.object.name(), review.resource.item.reference());
            context.log(format_args!(
                "{name} ignores an error for {resource}: {error}"
            ));
        }
        // Gatekeeper's own engine has no authorizer either.
        if !verdict.undecided.is_empty() {
            let message = "a validation needs the `authorizer`, which only an API server has";
            return Err(Fault::Evaluation(message.to_owned()));
        }
        Ok(verdict
            .failures
            .into_iter()
            .map(|failure| failure.message)
            .collect())
    }
}

impl Template<'_> {
    /// The schema of its constraints' parameters.
    pub(crate) fn schema(&self) -> Option<NodeRef<'_>> {
        self.object.at(SCHEMA)
    }

    /// Whether its constraints may have parameters that the schema does not list.
    pub(crate) fn has_legacy_schema(&self) -> bool {
        let written = self.object.at("spec.crd.spec.validation.legacySchema");
        let written = written.and_then(NodeRef::as_yaml_1_1_bool);
        written.unwrap_or(self.object.version() != "v1")
    }
}

fn is_template(item: &KubeObject) -> bool {
    item.is("templates.gatekeeper.sh", "ConstraintTemplate")
}

/// Rego that reads `data.inventory` must spell out that word.
pub(crate) fn mentions_inventory(item: &KubeObject) -> bool {
    let mentions = |targets| krm_cel::to_json(targets).to_string().contains("inventory");
    is_template(item) && item.at(["spec", "targets"]).is_some_and(mentions)
}

fn compile(
    object: &KubeObject,
    kind: &str,
    inventory: &Inventory<'_>,
    results: &mut Results,
) -> Result<Engine> {
    if kind.is_empty() {
        return Err(Error::new("the template names no kind for its constraints").at(object, KIND));
    }
    if object.name() != kind.to_lowercase() {
        let message = format!(
            "the name of a template for {kind} must be {}",
            kind.to_lowercase()
        );
        if !object.name().eq_ignore_ascii_case(kind) {
            return Err(Error::new(message).at(object, ["metadata", "name"]));
        }
        results
            .fault(Code::RefusedPolicy, message)
            .at(object, ["metadata", "name"]);
    }
    let targets = Path::from(["spec", "targets"]);
    let target = targets.clone().with(0);
    let at = |key: &str| target.clone().with(key);
    if object.at(&targets).map(NodeRef::len) != Some(1) || object.get(at("target"))? != Some(TARGET)
    {
        let message = format!("a template must have exactly one target, which is {TARGET}");
        return Err(Error::new(message).at(object, targets));
    }
    let source_for = |engine| {
        let mut code = object.at(at("code"))?.items();
        let index =
            code.position(|entry| entry.get("engine").and_then(NodeRef::as_str) == Some(engine))?;
        Some(at("code").with(index).with("source"))
    };
    if let Some(source) = source_for("K8sNativeValidation") {
        let validations = source.clone().with("validations");
        if object.at(&validations).is_none_or(NodeRef::is_empty) {
            return Err(Error::new("the template has no validations").at(object, validations));
        }
        let plural = source.clone().with("matchConditions");
        if object.at(&plural).is_some_and(|list| !list.is_empty()) {
            let message = "Gatekeeper ignores `matchConditions`, so these exempt nothing; did you \
                           mean `matchCondition`?";
            results.fault(Code::NearMiss, message).at(object, plural);
        }
        let variables = OWN_VARIABLES;
        return Validator::compile(object, &source, PolicyKind::Template { variables })
            .map(Engine::Cel);
    }
    let source = match (object.get::<&str>(at("rego"))?, source_for("Rego")) {
        (Some(rego), _) if !rego.is_empty() => target,
        (_, Some(source)) => source,
        _ => {
            let message = "the target needs `rego`, or `code` for Rego or K8sNativeValidation";
            return Err(Error::new(message).at(object, target));
        }
    };
    let policy = rego::Policy::compile(object, &source, inventory)?;
    Ok(Engine::Rego(Box::new(policy)))
}
