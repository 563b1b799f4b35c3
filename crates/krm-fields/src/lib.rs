//! Facts about Kubernetes that functions share, as tables, and the one walker that reads them.
//!
//! ```
//! use krm_fields::FieldSpec;
//! use krm_sdk::KubeObject;
//!
//! let mut kiln = KubeObject::parse("kind: Kiln\nspec:\n  shelves:\n  - zone: a # top\n  - {}\n")?;
//! for site in FieldSpec::new("spec/shelves/zone").sites(&kiln)? {
//!     kiln.set_string(site, "b")?;
//! }
//! assert_eq!(kiln.to_yaml()?, "kind: Kiln\nspec:\n  shelves:\n  - zone: b # top\n  - {}\n");
//! # Ok::<(), krm_sdk::Error>(())
//! ```
//!
//! - A [`Walk`] turns a path such as `spec/shelves[]/zone` into the *sites* that it reaches in one resource. It only
//!   reads, so a function knows every site and every fault before its first edit.
//! - A [`FieldSpec`] is such a path as users write it, with the kinds that it applies to.
//! - [`types`] says which fields hold strings.
//! - [`links`] knows which field points at which resource, and keeps that true after a rename or a move.
//! - [`labels`], [`namespaces`] and [`pods`] are the other tables, and [`depends_on`] reads kpt's references.
//! - [`audit`] finds what a run has got wrong, and [`duplicates`] the resources that share an identity.
//! - [`scalars`] visits every value with its comments.

pub mod audit;
pub mod depends_on;
pub mod duplicates;
pub mod kptfiles;
pub mod labels;
pub mod links;
pub mod namespaces;
pub mod pods;
pub mod scalars;
mod spec;
pub mod trail;
pub mod types;
pub mod typos;
mod walk;

pub use crate::spec::FieldSpec;
pub use crate::walk::{Site, Walk};
