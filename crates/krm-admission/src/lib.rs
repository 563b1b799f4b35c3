//! Resources as a policy in a cluster sees them. gatekeeper and admission-policy share this.
//!
//! Between a file and a policy, kubectl reads the YAML, and the API server decodes it into a Go
//! type, fills in defaults and encodes it again. A [`Resource`] has been through the same steps.
//!
//! ```
//! use krm_admission::{Cluster, Resource};
//!
//! let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostNetwork: yes}}";
//! let items = [krm_core::KubeObject::parse(pod)?];
//! let cluster = Cluster::of(&items);
//! let resource = Resource::new(&items[0], &cluster);
//! assert_eq!(resource.object()["spec"]["hostNetwork"], true);
//! assert_eq!(resource.object()["spec"]["restartPolicy"], "Always");
//! # Ok::<(), krm_core::Error>(())
//! ```

mod cluster;
mod controllers;
mod custom;
mod defaults;
mod edit;
mod go_types;
mod items;
mod kubectl;
mod quantity;
mod resource;
mod round_trip;
mod service_account;
mod versions;

pub use crate::cluster::{Cluster, Placement};
pub use crate::custom::apply_schema;
pub use crate::items::Items;
pub use crate::kubectl::as_sent;
pub use crate::resource::Resource;
