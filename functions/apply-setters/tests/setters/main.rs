//! Setters that settle, their types and their warnings.

mod settling;
mod types;
mod warnings;

use krm_sdk::{Context, Finding, KubeObject, ResourceList, Severity};

struct Outcome {
    /// The items, as a stream of documents.
    text: String,
    notes: Vec<String>,
    warnings: Vec<String>,
    errors: Vec<String>,
}

fn run_with_config(items: &str, config: &str) -> Outcome {
    let mut list = ResourceList::new(KubeObject::parse_all(items).unwrap());
    list.function_config = Some(KubeObject::parse(config).unwrap());
    krm_sdk::execute(&apply_setters::FUNCTION, &Context::new(), &mut list);
    let messages = |severity| {
        let findings = list
            .results
            .iter()
            .filter(|finding| finding.severity == severity);
        findings.map(Finding::to_string).collect()
    };
    let documents = list.items.iter().map(|item| item.to_yaml().unwrap());
    Outcome {
        text: Vec::from_iter(documents).join("---\n"),
        notes: messages(Severity::Info),
        warnings: messages(Severity::Warning),
        errors: messages(Severity::Error),
    }
}

fn run(items: &str, data: &str) -> Outcome {
    run_with_config(items, &format!("data: {data}"))
}

/// Up to `most` of the pieces, joined.
fn joined(rng: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most))
        .map(|_| pieces[rng.usize(..pieces.len())])
        .collect()
}
