//! Running the function on a few lines of YAML.

use krm_sdk::{Context, Processor, ResourceList};

/// Each result as `path: message`.
pub(crate) fn results(function: &impl Processor, config: &str, items: &[&str]) -> Vec<String> {
    let items: String = items.iter().map(|item| format!("- {item}\n")).collect();
    let mut list = ResourceList::parse(format!(
        "kind: ResourceList\nfunctionConfig: {config}\nitems:\n{items}"
    ))
    .unwrap();
    krm_sdk::execute(function, &Context::new(), &mut list);
    let lines = list.results.iter().map(|finding| {
        format!(
            "{}: {}",
            finding.field.as_ref().map_or("", |field| &field.path),
            finding.message
        )
    });
    lines.collect()
}

pub(crate) fn kiln(spec: &str) -> String {
    format!("{{apiVersion: pots.example/v1, kind: Kiln, spec: {spec}}}")
}
