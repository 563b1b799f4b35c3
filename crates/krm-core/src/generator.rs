//! Functions that add or remove items, with their config as a Rust type.

use serde::de::DeserializeOwned;

use crate::{ConfigRules, Context, KubeObject, Processor, ResourceList, Result, Results};

/// A function that adds or removes items. The type is its config, exactly as for a
/// [`Runner`](crate::Runner), and [`generator`] makes a function of it.
///
/// A package is rendered in place, so the output of the last run is among the items.
/// [`upsert`](crate::ItemsMut::upsert) updates that output where `push` would add it twice. `krm`
/// then guards hand edits of it, and a render removes it once it is no longer made. To remove
/// outputs under every host, see [`generated`](crate::generated).
///
/// ```
/// use krm_sdk::{Context, Generator, ItemsMut, KubeObject, Result, Results};
///
/// #[derive(serde::Deserialize)]
/// struct Tenant {
///     name: String,
/// }
///
/// impl Generator for Tenant {
///     fn generate(&self, _: &Context, items: &mut Vec<KubeObject>, _: &mut Results) -> Result<()> {
///         items.upsert(KubeObject::new("v1", "Namespace", &self.name))?;
///         Ok(())
///     }
/// }
///
/// let input = "
/// kind: ResourceList
/// functionConfig: {apiVersion: fn.kpt.dev/v1alpha1, kind: Tenant, name: shop}
/// ";
/// let output = krm_sdk::run(&krm_sdk::generator::<Tenant>(), &Context::new(), input);
/// assert!(output.text.contains("kind: Namespace"));
/// ```
pub trait Generator: DeserializeOwned {
    /// How the config becomes this type. By default it is a ConfigMap whose `data` holds the
    /// fields, or a `fn.kpt.dev` resource whose kind is the name of this type.
    fn config_rules() -> ConfigRules {
        ConfigRules::new()
    }

    /// Runs the function. It fails by returning an error, or by reporting one.
    fn generate(
        &self,
        context: &Context,
        items: &mut Vec<KubeObject>,
        results: &mut Results,
    ) -> Result<()>;
}

/// The function that binds each list's config to `G`, and runs it.
pub fn generator<G: Generator>() -> impl Processor + Copy + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let context = context.clone().with_config(list.function_config.clone());
        let generator: G = G::config_rules().bind(&context, &mut list.results)?;
        generator.generate(&context, &mut list.items, &mut list.results)
    }
}
