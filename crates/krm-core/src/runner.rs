//! Functions that edit or check items, with their config as a Rust type.

use serde::de::DeserializeOwned;

use crate::{ConfigRules, Context, KubeObject, Processor, ResourceList, Result, Results};

/// A transformer or a validator. The type is its config, and [`runner`] makes a function of it.
///
/// The items are a slice, so none can be added or removed: that takes a [`Generator`](crate::Generator).
///
/// ```
/// use krm_sdk::{Context, KubeObject, Result, Results, Runner};
///
/// #[derive(serde::Deserialize)]
/// struct Scale {
///     replicas: u32,
/// }
///
/// impl Runner for Scale {
///     fn run(&self, _: &Context, items: &mut [KubeObject], _: &mut Results) -> Result<()> {
///         for item in items.iter_mut().filter(|item| item.is("apps", "Deployment")) {
///             item.set("spec.replicas", &self.replicas)?;
///         }
///         Ok(())
///     }
/// }
///
/// let input = "
/// kind: ResourceList
/// items: [{apiVersion: apps/v1, kind: Deployment}]
/// functionConfig: {apiVersion: v1, kind: ConfigMap, data: {replicas: '3'}}
/// ";
/// let output = krm_sdk::run(&krm_sdk::runner::<Scale>(), &Context::new(), input);
/// assert!(output.text.contains("spec: {replicas: 3}"));
/// ```
pub trait Runner: DeserializeOwned {
    /// How the config becomes this type. By default it is a ConfigMap whose `data` holds the fields, or a
    /// `fn.kpt.dev` resource whose kind is the name of this type.
    fn config_rules() -> ConfigRules {
        ConfigRules::new()
    }

    /// Runs the function. It fails by returning an error, or by reporting one.
    fn run(&self, context: &Context, items: &mut [KubeObject], results: &mut Results)
    -> Result<()>;
}

/// The function that binds each list's config to `R`, and runs it.
pub fn runner<R: Runner>() -> impl Processor + Copy + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let context = context.clone().with_config(list.function_config.clone());
        let runner: R = R::config_rules().bind(&context, &mut list.results)?;
        runner.run(&context, &mut list.items, &mut list.results)
    }
}
