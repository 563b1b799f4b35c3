//! Finding the schema of a kind, once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use krm_sdk::KubeObject;
use krm_sdk::yaml::NodeRef;

use crate::builtin;
use crate::config::{Config, full_kind};
use crate::file::SchemaFile;
use crate::location::Location;
use crate::resource::Resource;
use crate::schema::Schema;

#[derive(Clone)]
pub(crate) enum Found {
    BuiltIn(Arc<Schema>),
    Custom(Arc<Schema>),
    File(Rc<SchemaFile>),
    /// A file that is there and cannot be used, and why.
    Broken(String),
}

/// A version of a CustomResourceDefinition.
struct Custom<'a> {
    source: NodeRef<'a>,
    compiled: Option<Arc<Schema>>,
}

pub(crate) struct Catalog<'a> {
    config: &'a Config,
    /// By `apiVersion` and kind.
    located: HashMap<(String, String), Option<Found>>,
    /// A template without variables gives many kinds one file.
    files: HashMap<PathBuf, Option<Found>>,
    /// By group and kind, then by version.
    custom: HashMap<(&'a str, &'a str), HashMap<&'a str, Custom<'a>>>,
}

impl<'a> Catalog<'a> {
    pub(crate) fn new(config: &'a Config, resources: &'a [Resource<'_>]) -> Self {
        let mut catalog = Self {
            config,
            located: HashMap::new(),
            files: HashMap::new(),
            custom: HashMap::new(),
        };
        for Resource { object, .. } in resources {
            if object.kind() == "CustomResourceDefinition"
                && object.api_version() == "apiextensions.k8s.io/v1"
            {
                catalog.add_definition(object);
            }
        }
        catalog
    }

    /// What is malformed is left out here, and reported when the definition itself is checked.
    fn add_definition(&mut self, definition: &'a KubeObject) {
        let text = |path| definition.at(path).and_then(NodeRef::as_str);
        let Some(name) = text("spec.group").zip(text("spec.names.kind")) else {
            return;
        };
        let versions = self.custom.entry(name).or_default();
        for version in definition
            .at("spec.versions")
            .into_iter()
            .flat_map(NodeRef::items)
        {
            if let Some(name) = version.get("name").and_then(NodeRef::as_str)
                && let Some(source) = version
                    .at("schema.openAPIV3Schema")
                    .filter(|schema| schema.is_mapping())
            {
                versions.entry(name).or_insert(Custom {
                    source,
                    compiled: None,
                });
            }
        }
    }

    pub(crate) fn find(&mut self, resource: &'a Resource<'_>) -> Option<Found> {
        let object: &KubeObject = &resource.object;
        let key = (object.api_version().to_owned(), object.kind().to_owned());
        let found = self.located.get(&key).cloned().unwrap_or_else(|| {
            let found = self.search_locations(object);
            self.located.insert(key, found.clone());
            found
        });
        found.or_else(|| {
            let versions = self.custom.get_mut(&(object.group(), object.kind()))?;
            let Custom { source, compiled } = versions.get_mut(object.version())?;
            let schema = compiled.get_or_insert_with(|| Schema::of_custom_resource(*source).into());
            Some(Found::Custom(schema.clone()))
        })
    }

    fn search_locations(&mut self, object: &KubeObject) -> Option<Found> {
        let (api_version, kind) = (object.api_version(), object.kind());
        for location in &self.config.locations {
            let found = match location {
                Location::BuiltIn if kind.contains('/') => None,
                Location::BuiltIn => builtin::find(&full_kind(object))
                    .map(|definition| Found::BuiltIn(definition.schema().clone())),
                Location::Files(template) => {
                    let path = template.path(api_version, kind, self.config.is_strict);
                    path.and_then(|path| {
                        self.files
                            .entry(path)
                            .or_insert_with_key(|path| load(path))
                            .clone()
                    })
                }
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }
}

fn load(path: &Path) -> Option<Found> {
    match SchemaFile::load(path) {
        Ok(file) => Some(Found::File(file?.into())),
        Err(reason) => {
            let message = format!("cannot use the schema {}: {reason}", path.display());
            Some(Found::Broken(message))
        }
    }
}
