//! Items as the types of [`k8s_openapi`], with their kind checked.
//!
//! An edit writes back only what it changed, so comments, layout and the fields that the type does
//! not know all stay. Your crate chooses the Kubernetes version, by a feature of `k8s-openapi`.
//!
//! ```
//! use k8s_openapi::api::apps::v1::Deployment;
//! use krm_sdk::KubeObject;
//! use krm_sdk::typed::TypedItems;
//!
//! let mut items = KubeObject::parse_all(
//!     "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 1 # for now\n",
//! )?;
//! items.edit_each(|deployment: &mut Deployment| {
//!     deployment.spec.replicas = Some(3);
//!     Ok(())
//! })?;
//! assert!(items[0].to_yaml()?.ends_with("spec:\n  replicas: 3 # for now\n"));
//! # Ok::<(), krm_sdk::Error>(())
//! ```

use k8s_openapi::Resource;
use krm_yaml::Node;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, KubeObject, Result};

impl KubeObject {
    /// Whether the object has the `apiVersion` and the kind of `T`.
    pub fn is_a<T: Resource>(&self) -> bool {
        self.kind() == T::KIND && self.api_version() == T::API_VERSION
    }

    /// The object as a `T`, without the annotations that the host added. Another kind is an error.
    pub fn to_typed<T: Resource + DeserializeOwned>(&self) -> Result<T> {
        if !self.is_a::<T>() {
            let message = format!("expected `{} {}`", T::API_VERSION, T::KIND);
            return Err(Error::new(message).at(self, "kind"));
        }
        self.without_host_annotations().decode()
    }

    /// Edits the object as a `T`, as [`edit`](Self::edit) does. Another kind is an error. If
    /// `change` fails, the object stays as it was and the error names it.
    pub fn edit_typed<T: Resource + DeserializeOwned + Serialize, R>(
        &mut self,
        change: impl FnOnce(&mut T) -> Result<R>,
    ) -> Result<R> {
        let mut value: T = self.to_typed()?;
        let before = Node::encode(&value)?;
        let outcome = change(&mut value).map_err(|error| match error.finding().resource_ref {
            Some(_) => error,
            None => error.about(self),
        })?;
        let old = self.clone();
        self.root_mut()
            .patch(before.view(), Node::encode(&value)?.view());
        // The edit may have replaced all annotations, and the host needs its own back.
        for (key, value) in old.host_annotations() {
            if self.written_annotation(key).is_none() {
                self.set_annotation(key, value)?;
            }
        }
        Ok(outcome)
    }
}

/// Reads and edits the items of one Kubernetes type, and passes over all other items.
pub trait TypedItems {
    /// Each item of type `T`, together with the object itself, at which a result can point.
    fn of_type<T: Resource + DeserializeOwned>(
        &self,
    ) -> impl Iterator<Item = Result<(&KubeObject, T)>>;

    /// [Edits](KubeObject::edit_typed) each item of type `T`, and stops at the first error.
    fn edit_each<T: Resource + DeserializeOwned + Serialize>(
        &mut self,
        change: impl FnMut(&mut T) -> Result<()>,
    ) -> Result<()>;
}

impl TypedItems for [KubeObject] {
    fn of_type<T: Resource + DeserializeOwned>(
        &self,
    ) -> impl Iterator<Item = Result<(&KubeObject, T)>> {
        self.iter()
            .filter(|item| item.is_a::<T>())
            .map(|item| Ok((item, item.to_typed()?)))
    }

    fn edit_each<T: Resource + DeserializeOwned + Serialize>(
        &mut self,
        mut change: impl FnMut(&mut T) -> Result<()>,
    ) -> Result<()> {
        self.iter_mut()
            .filter(|item| item.is_a::<T>())
            .try_for_each(|item| item.edit_typed(&mut change))
    }
}
