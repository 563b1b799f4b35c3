//! Finding the selectors of a step that miss what they were meant for.

use krm_core::host::Mismatch;
use krm_core::yaml::{NodeRef, Path};
use krm_core::{Code, Finding, KubeObject, Selector, Severity};

use crate::job::Run;
use crate::pipeline::step::Step;

impl Run<'_> {
    /// A slip in `selectors` or `exclude` is a fault. Selectors that match nothing get a warning.
    pub(crate) fn check_selectors(&mut self, step: &Step, items: &[KubeObject]) {
        let (selectors, exclude) = (&step.written.selectors, &step.written.exclude);
        if selectors.is_empty() && exclude.is_empty() {
            return;
        }
        let config = step.config_among(items).ok().flatten();
        let mut values = Vec::new();
        config
            .iter()
            .for_each(|config| values_of("", config.root(), &mut values));
        let mut findings = Vec::new();
        let mut selects_nothing = !selectors.is_empty();
        for (key, list) in [("selectors", selectors), ("exclude", exclude)] {
            for (position, selector) in list.iter().enumerate() {
                let outcome = outcome_of(selector, items, &values);
                selects_nothing &= key == "exclude" || matches!(outcome, Outcome::Nothing);
                if let Outcome::Slip(advice, meant) = outcome {
                    let mut fault = Finding::fault(Code::NearMiss, format!("in `{key}`, {advice}"));
                    fault.unless_allowed_by(meant);
                    findings.push((fault, Path::new().with(key).with(position)));
                }
            }
        }
        if selects_nothing {
            let mut warning =
                Finding::new(Severity::Warning, "the step's selectors match no resource");
            warning.coded(Code::EmptySelection);
            findings.push((warning, "selectors".into()));
        }
        for (mut finding, field) in findings {
            if let Some((kptfile, path)) = &step.place {
                finding.at(kptfile, path.clone().join(field));
            }
            self.judge_and_report(
                finding,
                self.allowed | step.allowed_with(config.as_ref()),
                Some(step),
            );
        }
    }
}

enum Outcome<'a> {
    /// It matches something, or did so until the step itself changed that at an earlier render.
    Matches,
    /// The advice, and the resource that was meant.
    Slip(String, &'a KubeObject),
    Nothing,
}

/// `values` are those of the step's config, each with its key.
fn outcome_of<'a>(
    selector: &Selector,
    items: &'a [KubeObject],
    values: &[(&str, &str)],
) -> Outcome<'a> {
    if items.iter().any(|item| selector.matches(item)) {
        return Outcome::Matches;
    }
    let is_own_edit = |mismatch: &Mismatch<'_>| {
        let Mismatch {
            what,
            wanted,
            found,
            ..
        } = *mismatch;
        let gained = found
            .strip_prefix(wanted)
            .or_else(|| found.strip_suffix(wanted));
        values.iter().any(|&(key, value)| match what {
            "name" => Some(value) == gained || (key, value) == ("put-value", found),
            // The package context has the namespace as its `name`.
            "namespace" => matches!(key, "namespace" | "name" | "put-value") && value == found,
            "label" | "annotation" => value == found,
            _ => false,
        })
    };
    let mut outcome = Outcome::Nothing;
    for item in items {
        let mismatches = selector.mismatches(item);
        if mismatches.iter().all(is_own_edit) {
            outcome = Outcome::Matches;
        } else if let Some(advice) = Mismatch::advice(&mismatches) {
            return Outcome::Slip(advice, item);
        }
    }
    outcome
}

/// The texts that a config could write, each with its key.
fn values_of<'a>(key: &'a str, node: NodeRef<'a>, values: &mut Vec<(&'a str, &'a str)>) {
    values.extend(
        node.text()
            .filter(|text| !text.is_empty())
            .map(|text| (key, text)),
    );
    let fields = node
        .fields()
        .filter(|(key, _)| !matches!(*key, "apiVersion" | "kind" | "metadata"));
    for (key, child) in fields.chain(node.items().map(|element| (key, element))) {
        values_of(key, child, values);
    }
}
