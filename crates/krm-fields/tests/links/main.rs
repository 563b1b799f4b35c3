//! The rule for links: one that held before a function holds after it, or a result names the field.

mod labels;
mod mentions;
mod model;
mod moves;
mod property;
mod renames;
mod values;

use krm_sdk::yaml::NodeRef;
use krm_sdk::{Code, Context, KubeObject, Processor, ResourceList, Severity, Tag};

/// Parses one resource from each line: `apiVersion kind namespace/name fields`, where the namespace
/// and the fields are optional, and the fields are the inside of a flow map. Lines that start with a
/// space continue the one before.
fn resources(lines: &str) -> Vec<KubeObject> {
    let lines = lines.replace("\n ", " ");
    let resource = |line: &str| {
        let mut parts = line.splitn(4, ' ');
        let [api_version, kind, id, fields] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let text = format!("{{apiVersion: {api_version}, kind: {kind}, {fields}}}");
        let mut item = KubeObject::parse(text).unwrap();
        let (namespace, name) = id.split_once('/').unwrap_or(("", id));
        item.set_name(name).unwrap();
        if !namespace.is_empty() {
            item.set_namespace(namespace).unwrap();
        }
        item
    };
    lines
        .lines()
        .filter(|line| !line.is_empty())
        .map(resource)
        .collect()
}

struct Run(ResourceList);

impl Run {
    fn of(function: &impl Processor, tag: &str, items: Vec<KubeObject>, config: &str) -> Self {
        let mut list = ResourceList::new(items);
        list.function_config = Some(KubeObject::parse(config).unwrap());
        // Every fault is allowed, so that it shows among the warnings.
        let allowed = Code::ALL.iter().copied().collect();
        let context = Context::new().with_tag(Tag::new(tag)).with_allowed(allowed);
        let passed = krm_sdk::execute(function, &context, &mut list);
        assert!(passed, "{:#?}", list.results);
        Self(list)
    }

    /// The text of a field of the resource at a position, or its data if it is a collection.
    fn get(&self, position: usize, path: &str) -> String {
        let describe = |node: NodeRef<'_>| node.text().map_or(format!("{node:?}"), str::to_owned);
        self.0.items[position]
            .at(path)
            .map(describe)
            .unwrap_or_default()
    }

    /// The kind and the field of each warning.
    fn warned(&self) -> Vec<String> {
        let warnings = self
            .0
            .results
            .iter()
            .filter(|each| each.severity == Severity::Warning);
        let place = |finding: &krm_sdk::Finding| {
            let kind = finding.resource_ref.clone().unwrap_or_default().kind;
            format!("{kind} {}", finding.field.clone().unwrap_or_default().path)
        };
        warnings.map(place).collect()
    }

    /// The codes of the results that fail a run which allows nothing.
    fn faults(&self) -> Vec<Code> {
        self.0
            .results
            .iter()
            .filter_map(krm_sdk::Finding::fault_code)
            .collect()
    }

    fn said(&self, words: &str) -> bool {
        self.0
            .results
            .iter()
            .any(|each| each.message.contains(words))
    }
}

fn data(pairs: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{{pairs}}}}}")
}

fn typed(kind: &str, fields: &str) -> String {
    format!("{{apiVersion: fn.kpt.dev/v1alpha1, kind: {kind}, metadata: {{name: c}}, {fields}}}")
}

fn moved(items: Vec<KubeObject>) -> Run {
    Run::of(
        &set_namespace::FUNCTION,
        "latest",
        items,
        &data("namespace: harbour"),
    )
}

fn prefixed(items: Vec<KubeObject>) -> Run {
    Run::of(
        &ensure_name_substring::FUNCTION,
        "latest",
        items,
        &data("prepend: qa-"),
    )
}

fn labelled(items: Vec<KubeObject>, labels: &str) -> Run {
    Run::of(&set_labels::FUNCTION, "latest", items, &data(labels))
}

const NOTHING: [&str; 0] = [];
