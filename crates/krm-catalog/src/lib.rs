//! The list of this project's functions. It knows nothing of how they are run.
//!
//! ```
//! use krm_engine::{Image, Target};
//!
//! let image = Image::parse("gcr.io/kpt-fn/set-labels:v0.1.5")?;
//! let found = krm_catalog::registry().resolve(&image, None);
//! let Some((Target::Builtin(function, _), tag)) = found else { panic!() };
//! assert_eq!((function.name(), tag.as_str()), ("set-labels", "v0.1.5"));
//! # Ok::<(), krm_sdk::Error>(())
//! ```
//!
//! A function with a large engine is a cargo feature, and all of them are on by default.

mod package_context;

use krm_engine::{DEFAULT_PREFIX, Registry};
use krm_sdk::Function;

/// Every function of the catalog, by name.
pub const FUNCTIONS: &[Function] = &[
    apply_replacements::FUNCTION,
    apply_setters::FUNCTION,
    create_setters::FUNCTION,
    ensure_name_substring::FUNCTION,
    generate_configmap::FUNCTION,
    #[cfg(feature = "kubeconform")]
    kubeconform::FUNCTION,
    list_setters::FUNCTION,
    remove_local_config_resources::FUNCTION,
    #[cfg(feature = "hcl")]
    render_hcl::FUNCTION,
    search_replace::FUNCTION,
    set_annotations::FUNCTION,
    set_image::FUNCTION,
    set_labels::FUNCTION,
    set_namespace::FUNCTION,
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

/// A registry with every function of the catalog, under all the images that it stands in for.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    for &function in FUNCTIONS {
        registry = registry.with_under(&PREFIXES, function);
    }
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
