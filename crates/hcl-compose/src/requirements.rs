//! `requirement` blocks.

use hcl_lang::{Diagnostic, Scope, Value};

use crate::constants::Constants;
use crate::evaluate::{Done, Run};
use crate::schema::Node;
use crate::{Matcher, Selector};

const ATTRIBUTES: [&str; 5] = [
    "apiVersion",
    "kind",
    "matchName",
    "matchLabels",
    "namespace",
];

/// The faults that show without a request.
pub(crate) fn check(requirement: &Node, constants: &Constants) -> Vec<Diagnostic> {
    let fault = |span, summary: &str| vec![Diagnostic::new(span, summary, &*requirement.label)];
    let select = match requirement.children[..] {
        [] => return fault(requirement.span, "no select block in requirement"),
        [ref only] => only,
        [_, ref second, ..] => return fault(second.span, "multiple select blocks in requirement"),
    };
    match ["matchName", "matchLabels"].map(|name| select.attributes.contains_key(name)) {
        [true, true] => fault(
            select.span,
            "requirement selector has both matchName and matchLabels",
        ),
        [false, false] => fault(
            select.span,
            "requirement selector has neither matchName nor matchLabels",
        ),
        _ => {
            let mut faults = Vec::new();
            for name in ATTRIBUTES {
                if let Some(attribute) = select.attributes.get(name)
                    && let Some(value) = constants.value(&attribute.value)
                    && let Some(summary) = unfitness(name, &value, str::to_owned)
                {
                    faults.extend(fault(Some(attribute.value.span), &summary));
                }
            }
            faults
        }
    }
}

/// `show` gives the key of a label as a message may have it.
fn unfitness(attribute: &str, value: &Value, show: impl Fn(&str) -> String) -> Option<String> {
    match (attribute, value.entries()) {
        ("matchLabels", None) => {
            Some("matchLabels in requirement selector was not an object".to_owned())
        }
        ("matchLabels", Some(labels)) => {
            let (key, _) = labels.iter().find(|(_, value)| value.as_str().is_none())?;
            Some(format!(
                "match label \"{}\" in requirement selector was not a string",
                show(key)
            ))
        }
        ("namespace", _) if value.is_null() => None,
        _ => value
            .as_str()
            .is_none()
            .then(|| format!("{attribute} in requirement selector was not a string")),
    }
}

impl Run<'_> {
    pub(crate) fn requirement(&mut self, node: &Node, outer: &Scope<'_>) -> Done {
        if self.outcome.requirements.contains_key(&node.label) {
            return self.refuse(vec![Diagnostic::new(
                node.span,
                "multiple requirements with name",
                &*node.label,
            )]);
        }
        let Some(scope) = self.enter_if(node, "requirement", outer.child())? else {
            return Ok(());
        };
        let (select, mut values) = (&node.children[0], Vec::new());
        for name in ATTRIBUTES
            .into_iter()
            .filter(|name| select.attributes.contains_key(*name))
        {
            let evaluated = self.attribute(select, name, &scope)?;
            if !evaluated.is_complete() {
                let span = select.span.unwrap_or(evaluated.expression.span);
                self.defer("requirement", &node.label, span, &[], &evaluated);
                return Ok(());
            }
            if let Some(summary) = unfitness(name, &evaluated.value, |key| self.secrets.hide(key)) {
                return evaluated.fatal(summary);
            }
            values.push(evaluated.value);
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let matcher = match values[2].entries() {
            Some(labels) => Matcher::Labels(
                labels
                    .iter()
                    .map(|(key, value)| (key.to_string(), text(value)))
                    .collect(),
            ),
            None => Matcher::Name(text(&values[2])),
        };
        self.outcome.requirements.insert(
            node.label.clone(),
            Selector {
                api_version: text(&values[0]),
                kind: text(&values[1]),
                matcher,
                namespace: values.get(3).map(text).filter(|own| !own.is_empty()),
            },
        );
        Ok(())
    }
}
