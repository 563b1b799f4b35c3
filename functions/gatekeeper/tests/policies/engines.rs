//! Templates that have both Rego and CEL.

use serde_json::{Value as Json, json};

use crate::{constraint, pod, results, template};

fn rego() -> Json {
    let rego = r#"package rule
        violation[{"msg": sprintf("%v lacks %v", [input.review.name, input.parameters.label])}] {
            label := input.parameters.label
            not input.review.object.metadata.labels[label]
        }"#;
    json!({"engine": "Rego", "source": {"rego": rego}})
}

fn cel() -> Json {
    json!({"engine": "K8sNativeValidation", "source": {
        "matchCondition": [{"name": "configured", "expression": "has(variables.params.label)"}],
        "validations": [{
            "expression": "variables.params.label in variables.anyObject.metadata.?labels.orValue({})",
            "messageExpression": "request.name + ' lacks ' + variables.params.label",
        }],
    }})
}

fn run(code: &[Json], parameters: &Json, labels: &Json) -> Vec<String> {
    let spec = json!({"match": {"scope": "Namespaced"}, "parameters": parameters});
    let mut pod = pod();
    pod["metadata"]["labels"] = labels.clone();
    results(&[template(json!({"code": code})), constraint(&spec), pod])
}

#[test]
fn both_engines_give_the_same_verdicts() {
    for (parameters, labels, expected) in [
        (json!({"label": "app"}), json!({"app": "web"}), ""),
        (
            json!({"label": "app"}),
            json!({"tier": "web"}),
            "error: web lacks app",
        ),
        (json!(null), json!({}), ""),
    ] {
        assert_eq!(run(&[rego()], &parameters, &labels).join(" "), expected);
        assert_eq!(run(&[cel()], &parameters, &labels).join(" "), expected);
    }
}

#[test]
fn cel_wins_and_its_errors_follow_the_failure_policy() {
    let mut failing = cel();
    failing["source"]["validations"][0]["expression"] = json!("object.absent == 1");
    let (parameters, labels) = (json!({"label": "app"}), json!({}));
    let expected = "error: expression 'object.absent == 1' resulted in error: no such key: absent";
    assert_eq!(
        run(&[rego(), failing.clone()], &parameters, &labels),
        [expected]
    );
    failing["source"]["failurePolicy"] = json!("Ignore");
    assert_eq!(run(&[rego(), failing], &parameters, &labels), [""; 0]);
}
