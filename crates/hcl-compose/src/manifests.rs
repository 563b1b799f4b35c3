//! Values as YAML and back, and resources as `crossplane render` shows them.

use hcl_lang::{Number, Value};
use krm_yaml::{Kind, Mapping, Node, NodeRef, Sequence};

use crate::Condition;
use crate::merge::{nested, overlay};
use crate::request::without;

/// The annotation that gives a composed resource its name in the composition.
pub const RESOURCE_NAME: &str = "crossplane.io/composition-resource-name";

/// YAML as a program sees it through Kubernetes, to which a bare `yes` or `off` is a bool. Keys count as text.
pub fn from_yaml(node: NodeRef<'_>) -> Value {
    let number = || {
        node.as_i128()
            .and_then(|integer| Number::from_integer(integer.into()).ok())
            .or_else(|| Number::from_f64(node.as_f64()?))
    };
    match node.kind() {
        Kind::Bool => (node.as_bool() == Some(true)).into(),
        Kind::Int | Kind::Float => number().map_or(Value::NULL, Value::from),
        Kind::String => node
            .as_yaml_1_1_bool()
            .map_or_else(|| node.text().unwrap_or_default().into(), Value::from),
        Kind::Sequence => Value::tuple(node.items().map(from_yaml)),
        Kind::Mapping => Value::object(
            node.pairs()
                .map(|(key, value)| (key.text().unwrap_or_default(), from_yaml(value))),
        ),
        Kind::Null => Value::NULL,
    }
}

/// A value as YAML, with its keys in order. An unknown is null.
pub fn to_yaml(value: &Value) -> Node {
    match value {
        Value::Null(_) | Value::Unknown(..) => Node::null(),
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => match (number.to_i64(), number.to_f64()) {
            (Some(small), _) => small.into(),
            (_, 1e18..2e19) if number.to_string().parse::<u64>().is_ok() => {
                Node::plain(&number.to_string())
            }
            (_, nearest) => nearest.into(),
        },
        Value::String(text) => (&**text).into(),
        Value::List(own) | Value::Set(own) | Value::Tuple(own) => {
            own.items.iter().map(to_yaml).collect::<Sequence>().into()
        }
        Value::Map(own) | Value::Object(own) => own
            .entries
            .iter()
            .map(|(key, value)| (&**key, to_yaml(value)))
            .collect::<Mapping>()
            .into(),
    }
}

/// Values as one text of YAML documents, each under a comment unless that is empty.
pub fn documents(values: impl IntoIterator<Item = (String, Value)>) -> krm_yaml::Result<String> {
    let documents = values.into_iter().map(|(comment, value)| {
        let mut entry = krm_yaml::Entry::new(to_yaml(&value));
        entry.set_head_comment(Some(&comment));
        krm_yaml::Document::from(entry)
    });
    documents.collect::<krm_yaml::Stream>().to_yaml()
}

/// A resource without what the API server adds.
pub fn without_server_fields(resource: &Value) -> Value {
    let resource = without(
        resource,
        &[
            "metadata",
            "annotations",
            "kubectl.kubernetes.io/last-applied-configuration",
        ],
    );
    let fields = [
        "creationTimestamp",
        "generation",
        "managedFields",
        "resourceVersion",
        "uid",
    ];
    fields.into_iter().fold(resource, |resource, field| {
        without(&resource, &["metadata", field])
    })
}

fn picked<const N: usize>(
    value: Option<&Value>,
    keys: [&'static str; N],
) -> Vec<(&'static str, Value)> {
    keys.into_iter()
        .filter_map(|key| Some((key, value?.get(key)?.clone())))
        .collect()
}

/// The desired composite with the observed one's identity, and with its conditions at a fixed time.
pub fn composite(observed: &Value, desired: &Value, conditions: &[Condition]) -> Value {
    let conditions = conditions.iter().map(|own| {
        let fields = [
            ("type", own.kind),
            ("status", if own.holds { "True" } else { "False" }),
            ("reason", own.reason),
            ("message", &own.message),
            ("lastTransitionTime", "2024-01-01T00:00:00Z"),
        ];
        Value::object(
            fields
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, text)| (key, text.into())),
        )
    });
    let own = desired
        .at(&["status", "conditions"])
        .and_then(Value::items)
        .unwrap_or_default();
    let mut added = picked(Some(observed), ["apiVersion", "kind"]);
    added.push((
        "metadata",
        Value::object(picked(observed.get("metadata"), ["name", "namespace"])),
    ));
    added.push((
        "status",
        nested(
            &["conditions"],
            Value::tuple(own.iter().cloned().chain(conditions)),
        ),
    ));
    overlay(desired, &Value::object(added))
}

/// A desired resource with what Crossplane adds to tie it to its composite.
pub fn composed(composite: &Value, name: &str, body: &Value) -> Value {
    let metadata = composite.get("metadata");
    let owner_name = composite.text_at(&["metadata", "name"]).unwrap_or_default();
    let fixed = [
        ("controller", true.into()),
        ("blockOwnerDeletion", true.into()),
        ("uid", "".into()),
    ];
    let owner = [
        picked(Some(composite), ["apiVersion", "kind"]),
        picked(metadata, ["name", "namespace"]),
        fixed.to_vec(),
    ]
    .concat();
    let added = Value::object([
        ("generateName", format!("{owner_name}-").into()),
        ("ownerReferences", Value::tuple([Value::object(owner)])),
        ("annotations", nested(&[RESOURCE_NAME], name.into())),
        (
            "labels",
            nested(&["crossplane.io/composite"], owner_name.into()),
        ),
    ]);
    overlay(body, &nested(&["metadata"], added))
}

/// The condition that `crossplane render` gives a composite whose resources are ready.
pub const AVAILABLE: Condition = Condition {
    kind: "Ready",
    holds: true,
    reason: "Available",
    message: String::new(),
};

/// The condition of a composite that is held back from being ready.
pub const CREATING: Condition = Condition {
    kind: "Ready",
    holds: false,
    reason: "Creating",
    message: String::new(),
};

/// An object of `crossplane render`'s own API.
pub fn of_render<'a>(
    kind: &str,
    name: &str,
    fields: impl IntoIterator<Item = (&'a str, Value)>,
) -> Value {
    let header = [
        ("apiVersion", "render.crossplane.io/v1beta1".into()),
        ("kind", kind.into()),
        ("metadata", nested(&["name"], name.into())),
    ];
    Value::object(header.into_iter().chain(fields))
}

/// The context of a pipeline, as a document.
pub fn context(fields: Value) -> Value {
    of_render("Context", "context", [("fields", fields)])
}
