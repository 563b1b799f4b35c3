//! The annotations that hosts and functions agree on.

/// The file of a resource, relative to the package that owns it.
pub const PATH: &str = "internal.config.kubernetes.io/path";
/// The older spelling of [`PATH`].
pub const LEGACY_PATH: &str = "config.kubernetes.io/path";
/// The position of a resource in its file, from 0.
pub const INDEX: &str = "internal.config.kubernetes.io/index";
/// The older spelling of [`INDEX`].
pub const LEGACY_INDEX: &str = "config.kubernetes.io/index";
/// The directory of the package that owns a resource.
pub const PACKAGE_PATH: &str = "internal.config.kubernetes.io/package-path";
/// The number by which a host pairs a function's output with its input.
pub const ID: &str = "internal.config.kubernetes.io/id";
/// The older spelling of [`ID`].
pub const LEGACY_ID: &str = "config.k8s.io/id";
/// Marks a resource that is not meant for a cluster.
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
/// The resources that must be applied first, separated by commas.
pub const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";
/// The identity that a resource has in the upstream package. `kpt pkg get` writes it.
pub const UPSTREAM_IDENTIFIER: &str = "internal.kpt.dev/upstream-identifier";
/// Which generator made a resource: see [`generated`](crate::generated).
pub const GENERATED_BY: &str = "fn.kpt.dev/generated-by";

/// The [codes](crate::Code) that are only warnings for this resource, separated by commas. On a
/// function's config they hold for that step, and on a Kptfile for its whole package.
pub const ALLOW: &str = "fn.kpt.dev/allow";

/// Whether the host adds this annotation for one call, and takes it off again.
pub fn is_host(key: &str) -> bool {
    key.starts_with("internal.config.kubernetes.io/")
        || key.starts_with("internal.config.k8s.io/")
        || matches!(
            key,
            LEGACY_PATH | LEGACY_INDEX | LEGACY_ID | "kustomize.config.k8s.io/id"
        )
}
