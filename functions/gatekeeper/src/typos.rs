//! Warnings of the slips that make a constraint check less than it seems to.

use std::collections::HashSet;

use krm_admission::Items;
use krm_fields::typos::{report_misspelt_keys, report_unknown_keys};
use krm_sdk::yaml::{NodeRef, Path, nearest_name};
use krm_sdk::{Code, KubeObject, Results};

use crate::constraint::{Constraint, GROUP};
use crate::template::Templates;

const SPEC_KEYS: &[&str] = &[
    "enforcementAction",
    "match",
    "parameters",
    "scopedEnforcementActions",
];

const MATCH_KEYS: &[&str] = &[
    "excludedNamespaces",
    "kinds",
    "labelSelector",
    "name",
    "namespaceSelector",
    "namespaces",
    "scope",
    "source",
];

pub(crate) fn warn(
    items: &Items,
    templates: &Templates<'_>,
    constraints: &[Constraint<'_>],
    results: &mut Results,
) {
    for item in items.all() {
        let is_near = item.group() != GROUP && item.group().contains("gatekeeper");
        if is_near && templates.is_declared(item.kind()) {
            let message = format!("this checks nothing, since a constraint's group is {GROUP}");
            results.warning(message).at(item, "apiVersion");
        }
    }
    let mut seen = HashSet::new();
    let one_of_each_kind: Vec<_> = items
        .selected()
        .iter()
        .filter(|item| seen.insert((item.api_version(), item.kind())))
        .collect();
    for constraint in constraints {
        let object = constraint.object;
        warn_of_keys(object, results);
        if let Some(template) = templates.get(object.kind())
            && let Some(schema) = template.schema()
        {
            let (path, is_legacy) = ("spec.parameters".into(), template.has_legacy_schema());
            warn_of_parameters(object, schema, is_legacy, &path, results);
        }
        for item in &one_of_each_kind {
            if constraint.rules.nearly_fits_kind(item) {
                let (group, kind) = (item.group(), item.kind());
                let message = format!(
                    "no {kind} is checked against {}; to match them, write \
                     `{{apiGroups: [\"{group}\"], kinds: [{kind}]}}`",
                    object.name()
                );
                results.warning(message).at(object, "spec.match.kinds");
            }
        }
    }
}

fn warn_of_keys(constraint: &KubeObject, results: &mut Results) {
    report_unknown_keys(constraint, &"spec".into(), SPEC_KEYS, results);
    report_unknown_keys(constraint, &"spec.match".into(), MATCH_KEYS, results);
    let kinds = Path::from("spec.match.kinds");
    for index in 0..constraint.at(&kinds).map_or(0, NodeRef::len) {
        let entry = kinds.clone().with(index);
        report_unknown_keys(constraint, &entry, &["apiGroups", "kinds"], results);
    }
}

/// Older templates list only some of their parameters, so an unlisted one is not always a slip.
fn warn_of_parameters(
    constraint: &KubeObject,
    schema: NodeRef<'_>,
    is_legacy: bool,
    path: &Path,
    results: &mut Results,
) {
    let Some(value) = constraint.at(path) else {
        return;
    };
    if let Some(element_schema) = schema.get("items") {
        for index in 0..value.items().count() {
            let element = path.clone().with(index);
            warn_of_parameters(constraint, element_schema, is_legacy, &element, results);
        }
    }
    let properties = schema.get("properties").into_iter();
    let mut known = Vec::new();
    for (key, field_schema) in properties.flat_map(NodeRef::pairs) {
        let key = key.text().unwrap_or_default();
        warn_of_parameters(
            constraint,
            field_schema,
            is_legacy,
            &path.clone().with(key),
            results,
        );
        known.push(key);
    }
    let keeps_unknown = schema.get("x-kubernetes-preserve-unknown-fields");
    let is_open = is_legacy
        || !schema.is_mapping()
        || keeps_unknown.and_then(NodeRef::as_yaml_1_1_bool) == Some(true)
        || schema
            .get("additionalProperties")
            .is_some_and(|others| others.as_bool() != Some(false));
    if is_open {
        report_misspelt_keys(constraint, path, &known, results);
        return;
    }
    for (key, _) in value.fields().filter(|(key, _)| !known.contains(key)) {
        let place = path.clone().with(key);
        let (code, advice) = match nearest_name(key, known.iter().copied()) {
            Some(meant) => (Code::NearMiss, format!("did you mean `{meant}`?")),
            None => (
                Code::RefusedPolicy,
                "a cluster refuses or drops a parameter that the template's schema lacks"
                    .to_owned(),
            ),
        };
        results
            .fault(code, format!("unknown field `{place}`; {advice}"))
            .at(constraint, place);
    }
}
