//! kustomize's ways to choose resources and fields, for configs that users write in them.
//!
//! ```
//! use krm_sdk::KubeObject;
//! use krm_sdk::query::{Editing, FieldPath, LabelSelector};
//!
//! let mut pod = KubeObject::parse("{metadata: {labels: {tier: web}}, env: [{name: ZONE, value: a}]}")?;
//! assert!("tier in (web, db), !canary".parse::<LabelSelector>()?.matches_labels(&pod));
//! FieldPath::new("env.[name=ZONE].value").edit(pod.root_mut(), Editing::new(), |field, _| Ok(field.set("b")))?;
//! assert_eq!(pod.get("env[0].value")?, Some("b"));
//! # Ok::<(), krm_sdk::Error>(())
//! ```

mod edit;
mod embedded;
mod identities;
mod label_syntax;
mod labels;
mod path;

pub use self::edit::{Editing, Place, typed_by_text};
pub use self::identities::{Identities, IdentityPattern, IdentitySelector};
pub use self::labels::{LabelSelector, Operator, Requirement};
pub use self::path::{FieldPath, PathError};
