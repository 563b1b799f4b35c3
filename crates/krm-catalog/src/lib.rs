//! The list of this project's functions. It knows nothing of how they are run.
//!
//! ```
//! use krm_engine::{Image, Target};
//!
//! let image = Image::parse("gcr.io/kpt-fn/set-labels:v0.1.5")?;
//! let found = krm_catalog::registry().resolve(&image, None);
//! let Some((Target::Builtin(function, _), tag)) = found else { panic!() };
//! assert_eq!((function.name(), tag.as_str()), ("set-labels", "v0.1.5"));
//! # Ok::<(), krm_core::Error>(())
//! ```
//!
//! A function with a large engine is a cargo feature, and all of them are on by default.

mod include;
mod package_context;

use std::path::Path;

use krm_core::{Function, KubeObject, Result};
use krm_engine::{DEFAULT_PREFIX, Registry};
use krm_package::input;

/// Every function of the catalog, by name.
pub const FUNCTIONS: &[Function] = &[
    #[cfg(feature = "admission-policy")]
    admission_policy::FUNCTION,
    annotate_apply_time_mutations::FUNCTION,
    apply_replacements::FUNCTION,
    apply_setters::FUNCTION,
    create_setters::FUNCTION,
    delete_annotations::FUNCTION,
    enable_gcp_services::FUNCTION,
    ensure_name_substring::FUNCTION,
    #[cfg(feature = "gatekeeper")]
    gatekeeper::FUNCTION,
    generate_configmap::FUNCTION,
    generate_folders::FUNCTION,
    #[cfg(feature = "kubeconform")]
    kubeconform::FUNCTION,
    #[cfg(feature = "kubeconform")]
    kubeval::FUNCTION,
    list_setters::FUNCTION,
    krm_patch::FUNCTION,
    remove_local_config_resources::FUNCTION,
    #[cfg(feature = "hcl")]
    render_hcl::FUNCTION,
    render_helm_chart::FUNCTION,
    search_replace::FUNCTION,
    set_annotations::FUNCTION,
    set_enforcement_action::FUNCTION,
    set_image::FUNCTION,
    set_labels::FUNCTION,
    set_namespace::FUNCTION,
    set_project_id::FUNCTION,
    #[cfg(feature = "starlark")]
    krm_starlark::FUNCTION,
    upsert_resource::FUNCTION,
];

/// The prefixes of kpt's catalog, new and old, and of our own images.
const PREFIXES: [&str; 4] = [
    DEFAULT_PREFIX,
    "gcr.io/kpt-fn",
    "localhost/krm-functions",
    "krm-functions",
];

/// The prefix under which kpt's catalog publishes the functions that others contributed.
const CONTRIBUTED_PREFIX: &str = "gcr.io/kpt-fn-contrib";

/// The functions that also stand in for images under [`CONTRIBUTED_PREFIX`].
const CONTRIBUTED: [Function; 3] = [
    annotate_apply_time_mutations::FUNCTION,
    delete_annotations::FUNCTION,
    set_enforcement_action::FUNCTION,
];

/// A registry with every function of the catalog, under all the images that it stands in for.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    for &function in FUNCTIONS {
        let mut prefixes = PREFIXES.to_vec();
        if CONTRIBUTED
            .iter()
            .any(|each| each.name() == function.name())
        {
            prefixes.push(CONTRIBUTED_PREFIX);
        }
        registry = registry.with_under(&prefixes, function);
    }
    // It has no image, so it stays built in when the others are turned off.
    registry = registry.with_under(&PREFIXES, include::FUNCTION);
    for prefix in PREFIXES {
        registry =
            registry.with_unpublished(&format!("{prefix}/include:latest"), include::FUNCTION);
    }
    // The first release of gatekeeper had another name.
    #[cfg(feature = "gatekeeper")]
    let registry = registry.with_alias(
        "gcr.io/kpt-fn/enforce-gatekeeper:v0.1.0",
        gatekeeper::FUNCTION,
    );
    registry
        .with_alias(
            "docker.io/nephio/gen-configmap-fn:latest",
            generate_configmap::FUNCTION,
        )
        .with_alias(
            "nephio/gen-configmap-fn:latest",
            generate_configmap::FUNCTION,
        )
        .with_any_tag_under(&format!("{DEFAULT_PREFIX}/wasm"))
        .with_unpublished("builtins/gen-pkg-context:latest", package_context::FUNCTION)
}

/// starlark's config for the script in a file that the user has named.
#[doc(hidden)]
pub fn script_config(file: &Path, arguments: &[(String, String)]) -> Result<KubeObject> {
    let (name, bytes) = (file.display().to_string(), input::read_argument(file)?);
    let source = input::text(&bytes).map_err(|error| error.context(&name))?;
    #[cfg(feature = "starlark")]
    return krm_starlark::script_config(&name, &source, arguments);
    #[cfg(not(feature = "starlark"))]
    {
        drop((source, arguments));
        Err(krm_core::Error::new(
            "--script needs a krm that was built with the feature `starlark`",
        ))
    }
}
