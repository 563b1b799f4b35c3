//! What a server in the place of Porch's function-runner writes to a FunctionConfig.
//!
//! Replicas need no leader. Each write names the version that it read, so only one of several
//! succeeds, and no replica then finds anything to write. Replicas can disagree during a rollout, and
//! Porch's other programs write errors too. So a replica sets or clears the error only once for each
//! verdict that it comes to.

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
    Status(Json),
}

/// The next thing to write, if the object does not show its verdict yet.
///
/// `is_told` is whether the status has shown this verdict before.
pub(super) fn next_write(object: &Json, verdict: &Verdict, is_told: bool) -> Option<Write> {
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

    let error = status["error"].as_str().unwrap_or_default();
    let (is_ours, is_behind) = (
        error.starts_with(OUR_ERROR),
        status[OBSERVED] != *generation,
    );
    let status = match verdict {
        Verdict::Applied if is_ours && !is_told => json!({OBSERVED: generation, "error": null}),
        Verdict::Applied if is_behind => json!({OBSERVED: generation}),
        Verdict::LacksBinary(fault) | Verdict::Invalid(fault) if !is_told => {
            let message = format!("{OUR_ERROR} {generation}: {fault}");
            (error != message).then(|| json!({"error": message}))?
        }
        _ => return None,
    };
    Some(Write::Status(
        json!({"metadata": {"resourceVersion": version}, "status": status}),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lets replicas with these verdicts write in turn until none has anything to write.
    fn settle(object: &mut Json, verdicts: &[Verdict]) {
        for verdict in verdicts {
            while let Some(Write::Finalizers(patch) | Write::Status(patch)) =
                next_write(object, verdict, false)
            {
                assert_eq!(patch["metadata"]["resourceVersion"], "7");
                let before = object.clone();
                for (part, fields) in patch.as_object().unwrap() {
                    for (key, value) in fields.as_object().unwrap() {
                        object[part][key] = value.clone();
                    }
                }
                assert_ne!(*object, before);
            }
        }
        for verdict in verdicts {
            assert_eq!(
                next_write(object, verdict, true),
                None,
                "the replicas fight"
            );
        }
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
            json!({OBSERVED: 1, "error": "krm serve cannot apply generation 2: b"})
        );

        settle(&mut object, &[first.clone(), Verdict::Applied]);
        assert_eq!(object["status"], json!({OBSERVED: 2, "error": null}));

        // Its binary has gone.
        settle(&mut object, &[first]);
        assert_eq!(
            object["status"]["error"],
            "krm serve cannot apply generation 2: a"
        );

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
