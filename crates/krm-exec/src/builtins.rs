//! The functions that run in process.

use std::fmt;

use krm_sdk::{Context, Docs, Processor, ResourceList, Result};

type Function = fn(&Context, &mut ResourceList) -> Result<()>;

/// A function of the catalog, as a library.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub(crate) docs: Docs,
    pub(crate) function: Function,
}

macro_rules! builtins {
    ($($library:ident),* $(,)?) => {
        &[$(Builtin { docs: $library::DOCS, function: |context, list| $library::function().process(context, list) }),*]
    };
}

/// The catalog, by name.
pub static BUILTINS: &[Builtin] = builtins![
    apply_replacements,
    apply_setters,
    create_setters,
    ensure_name_substring,
    generate_configmap,
    kubeconform,
    list_setters,
    remove_local_config_resources,
    render_hcl,
    search_replace,
    set_annotations,
    set_image,
    set_labels,
    set_namespace,
    krm_starlark,
    upsert_resource,
];

impl Builtin {
    /// The one of this name.
    pub fn named(name: &str) -> Option<Self> {
        BUILTINS
            .iter()
            .copied()
            .find(|builtin| builtin.name() == name)
    }

    /// The same function, unable to read this machine's files, as a server needs it.
    #[must_use]
    pub fn without_files(self) -> Self {
        match self.name() {
            "kubeconform" => Self {
                function: |context, list| {
                    kubeconform::function_without_files().process(context, list)
                },
                ..self
            },
            _ => self,
        }
    }

    /// Whether its config is a program, whose use of time and memory only a process of its own can bound.
    pub fn runs_scripts(&self) -> bool {
        [krm_starlark::DOCS.name(), render_hcl::DOCS.name()].contains(&self.name())
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.docs.name()
    }

    /// Its README and metadata.
    pub fn docs(&self) -> Docs {
        self.docs
    }
}

impl Processor for Builtin {
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()> {
        (self.function)(context, list)
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
