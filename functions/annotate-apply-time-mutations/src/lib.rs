//! Writes the annotation that makes kpt fill in a field as it applies.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - kind: Kiln
//!   spec:
//!     host: none # apply-time-mutation: ${/v1/namespaces/dock/Service/web:$.spec.clusterIP}
//! ";
//! let function = annotate_apply_time_mutations::FUNCTION;
//! let output = krm_sdk::run(&function, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("targetPath: $.spec.host"));
//! ```

mod comments;
mod objects;
mod substitution;

use krm_sdk::yaml::Node;
use krm_sdk::{Context, Function, ResourceList, Result};

const ANNOTATION: &str = "config.kubernetes.io/apply-time-mutation";

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), run).with_list_members();

fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let results = &mut list.results;
    let mut from_objects = objects::substitutions_by_position(&list.items, results);
    for (position, item) in list.items.iter_mut().enumerate() {
        context.check_deadline()?;
        let from_comments = match comments::apply(item, results) {
            Ok(substitutions) => substitutions,
            Err(error) => {
                results.push(error);
                continue;
            }
        };
        let substitutions = match from_objects.remove(&position) {
            None if from_comments.is_empty() => continue,
            None => from_comments,
            Some(substitutions) if from_comments.is_empty() => substitutions,
            Some(_) => {
                let message = "the resource has apply-time-mutation comments, so the \
                               ApplyTimeMutation that names it has no effect; use one of the two";
                results.warning(message).about(item);
                from_comments
            }
        };
        item.set_annotation(ANNOTATION, &Node::encode(&substitutions)?.to_yaml()?)?;
        let count = substitutions.len();
        results
            .info(format!("wrote {count} substitution(s) to `{ANNOTATION}`"))
            .about(item);
    }
    Ok(())
}
