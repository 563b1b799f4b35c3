//! What a server in the place of Porch's function-runner writes to a FunctionConfig.
//!
//! Replicas need no leader. Each write names the version that it read, so only one of several
//! succeeds, and no replica then finds anything to write. Replicas can disagree during a rollout,
//! so for one generation a success may replace an error, but nothing replaces a success.

use serde_json::{Value as Json, json};

use super::selection::Verdict;

const FINALIZER: &str = "config.porch.kpt.dev/functionconfig-function-runner";
const OBSERVED: &str = "functionRunnerObservedGeneration";
/// Porch's other programs write to `status.error` too. Ours start with this.
const OUR_ERROR: &str = "krm serve cannot apply generation";

/// A merge patch.
#[derive(Debug, PartialEq)]
pub(super) enum Write {
    Finalizers(Json),
    Success(Json),
    Error(Json),
}

/// The next thing to write, if the object does not show its verdict yet.
pub(super) fn next_write(object: &Json, verdict: &Verdict) -> Option<Write> {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let (version, generation) = (&metadata["resourceVersion"], &metadata["generation"]);

    let mut finalizers = metadata["finalizers"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let needs_finalizer = *verdict != Verdict::Deleted;
    if finalizers.contains(&FINALIZER.into()) != needs_finalizer {
        finalizers.retain(|name| name != FINALIZER);
        finalizers.extend(needs_finalizer.then(|| FINALIZER.into()));
        let metadata = json!({"resourceVersion": version, "finalizers": finalizers});
        return Some(Write::Finalizers(json!({"metadata": metadata})));
    }

    let patch = |status: Json| json!({"metadata": {"resourceVersion": version}, "status": status});
    let error = status["error"].as_str().unwrap_or_default();
    let start = format!("{OUR_ERROR} {generation}: ");
    match verdict {
        _ if status[OBSERVED] == *generation => None,
        Verdict::Deleted => None,
        Verdict::Applied if error.starts_with(OUR_ERROR) => Some(Write::Success(patch(
            json!({OBSERVED: generation, "error": null}),
        ))),
        Verdict::Applied => Some(Write::Success(patch(json!({OBSERVED: generation})))),
        Verdict::LacksBinary(_) | Verdict::Invalid(_) if error.starts_with(&start) => None,
        Verdict::LacksBinary(fault) | Verdict::Invalid(fault) => {
            Some(Write::Error(patch(json!({"error": start + fault}))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lets replicas with these verdicts write in turn until none has anything to write.
    fn settle(object: &mut Json, verdicts: &[Verdict]) {
        for _ in 0..5 {
            let Some(Write::Finalizers(patch) | Write::Success(patch) | Write::Error(patch)) =
                verdicts
                    .iter()
                    .find_map(|verdict| next_write(object, verdict))
            else {
                return;
            };
            assert_eq!(patch["metadata"]["resourceVersion"], "7");
            for (part, fields) in patch.as_object().unwrap() {
                for (key, value) in fields.as_object().unwrap() {
                    object[part][key] = value.clone();
                }
            }
        }
        panic!("the replicas fight over {object}");
    }

    #[test]
    fn replicas_that_disagree_settle() {
        let metadata = json!({"resourceVersion": "7", "generation": 2, "finalizers": ["theirs"]});
        let mut object = json!({"metadata": metadata, "status": {OBSERVED: 1}});
        let [first, second] = ["a", "b"].map(|fault| Verdict::Invalid(fault.to_owned()));
        settle(&mut object, &[first.clone(), second]);
        assert_eq!(
            object["metadata"]["finalizers"],
            json!(["theirs", FINALIZER])
        );
        assert_eq!(
            object["status"],
            json!({OBSERVED: 1, "error": "krm serve cannot apply generation 2: a"})
        );

        settle(&mut object, &[first, Verdict::Applied]);
        assert_eq!(object["status"], json!({OBSERVED: 2, "error": null}));

        settle(&mut object, &[Verdict::Deleted]);
        assert_eq!(object["metadata"]["finalizers"], json!(["theirs"]));
    }

    #[test]
    fn the_error_of_another_program_stays() {
        let metadata = json!({"resourceVersion": "7", "generation": 1});
        let mut object = json!({"metadata": metadata, "status": {"error": "theirs"}});
        settle(&mut object, &[Verdict::Applied]);
        assert_eq!(object["status"], json!({OBSERVED: 1, "error": "theirs"}));
    }
}
