//! The rules for the names and labels in a policy.

use krm_core::query::LabelSelector;
use krm_core::yaml::Path;
use krm_core::{Code, KubeObject, Results};

use crate::library::formats::fits;
use crate::types::is_among;

const KEYWORDS: &str = "as break const continue else false for function if import in let loop \
                        namespace null package return true var void while";

/// Whether a text can be the name of a variable.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_among(KEYWORDS, text)
}

/// Whether a text could be the key of a label, as the names in a policy must.
pub fn is_qualified_name(text: &str) -> bool {
    fits("qualifiedName", text) == Some(true)
}

/// Reports each key or value of a selector that no label could have, such as `kube-*`.
pub fn report_invalid_labels(policy: &KubeObject, selector: &Path, results: &mut Results) {
    let requirements = policy
        .at(selector)
        .map(LabelSelector::of)
        .unwrap_or_default()
        .requirements;
    for requirement in &requirements {
        let key = Some(&requirement.key).filter(|key| !is_qualified_name(key));
        let values = requirement
            .values
            .iter()
            .filter(|value| fits("labelValue", value) != Some(true));
        for text in key.into_iter().chain(values) {
            let message = format!(
                "a cluster refuses `{text}` in a selector, since no label can have it; selectors have no patterns"
            );
            results
                .fault(Code::RefusedPolicy, message)
                .at(policy, selector);
        }
    }
}
