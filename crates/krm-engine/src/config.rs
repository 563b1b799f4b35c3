//! Porch's FunctionConfig objects, and the config.yaml of its older function-runner.

use std::path::{Path, PathBuf};

use krm_core::yaml::{Decoder, Input};
use krm_core::{Error, Function, KubeObject, Result};
use krm_package::input;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Image, Registry};

/// What runs some tags of one image. [`Registry::read_configs`] reads them.
#[derive(Clone, Debug)]
pub struct FunctionConfig {
    pub(crate) name: String,
    /// An empty one stands for the default prefix.
    pub(crate) prefixes: Vec<String>,
    pub(crate) builtin: Option<(Function, Vec<String>)>,
    pub(crate) binary: Option<(PathBuf, Vec<String>)>,
}

#[derive(Deserialize)]
struct Object {
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    image: String,
    #[serde(default)]
    prefixes: Vec<String>,
    go_executor: Option<GoExecutor>,
    binary_executor: Option<BinaryExecutor>,
    pod_executor: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct GoExecutor {
    tags: Vec<String>,
    id: Option<String>,
}

#[derive(Deserialize)]
struct BinaryExecutor {
    tags: Vec<String>,
    path: PathBuf,
}

#[derive(Deserialize)]
struct RunnerConfig {
    functions: Vec<RunnerFunction>,
}

#[derive(Deserialize)]
struct RunnerFunction {
    function: PathBuf,
    images: Vec<String>,
}

impl Registry {
    /// Reads a file or a folder of configs. A binary's relative path starts at `binaries`, or else
    /// beside its config.
    pub fn read_configs(
        &self,
        path: &Path,
        binaries: Option<&Path>,
    ) -> Result<Vec<FunctionConfig>> {
        let mut configs = Vec::new();
        for file in FunctionConfig::files(path)? {
            let text = input::yaml(input::read_argument(&file)?);
            let base = std::path::absolute(binaries.or(file.parent()).unwrap_or(path).join("."))?;
            for object in KubeObject::parse_all(Input::named(file.display().to_string(), text))? {
                if object.kind() == "FunctionConfig" {
                    configs.push(self.read_config(&object, &base)?);
                } else if object.kind().is_empty() && object.at("functions").is_some() {
                    configs.extend(FunctionConfig::from_runner_config(&object, &base)?);
                } else if !path.is_dir() {
                    let message = "expected a FunctionConfig, or a list of `functions`";
                    return Err(Error::new(message).about(&object));
                }
            }
        }
        Ok(configs)
    }

    /// Reads one FunctionConfig object. A binary's relative path starts at `binaries`.
    pub fn read_config(&self, object: &KubeObject, binaries: &Path) -> Result<FunctionConfig> {
        FunctionConfig::from_object(object, binaries, self)
    }
}

impl FunctionConfig {
    /// The program of its `binaryExecutor`.
    pub fn binary(&self) -> Option<&Path> {
        self.binary.as_ref().map(|(path, _)| path.as_path())
    }

    /// Removes its `binaryExecutor`, and gives the images that this would have run.
    pub fn take_binary(&mut self) -> Vec<Image> {
        let (_, tags) = self.binary.take().unwrap_or_default();
        let mut images = Vec::new();
        for prefix in &self.prefixes {
            let name = format!("{prefix}/{}", self.name);
            let written = tags
                .iter()
                .map(|tag| format!("{}:{tag}", name.trim_start_matches('/')));
            images.extend(written.filter_map(|image| Image::parse(&image).ok()));
        }
        images
    }

    /// The files that a path stands for: itself, or the YAML and JSON files of a folder.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let entries =
            std::fs::read_dir(path).map_err(|error| Error::from(error).context(path.display()))?;
        let mut files = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        files.retain(|file| {
            file.extension()
                .is_some_and(|end| end == "yaml" || end == "yml" || end == "json")
                && file.is_file()
        });
        files.sort();
        Ok(files)
    }

    fn from_object(object: &KubeObject, base: &Path, registry: &Registry) -> Result<Self> {
        let Object { spec } = decode(object)?;
        if spec.go_executor.is_none()
            && spec.binary_executor.is_none()
            && spec.pod_executor.is_none()
        {
            let message = "it needs a goExecutor, a binaryExecutor or a podExecutor";
            return Err(Error::new(message).at(object, "spec"));
        }
        let mut builtin = None;
        if let Some(GoExecutor { tags, id }) = spec.go_executor {
            let id = id.filter(|id| !id.is_empty());
            let id = id.as_deref().unwrap_or(object.name());
            let Some(function) = registry.named(id) else {
                let names = Vec::from_iter(registry.functions().map(|each| each.name())).join(", ");
                let message = format!("`{id}` is not built in; set `id` to one of {names}");
                return Err(Error::new(message).at(object, "spec.goExecutor"));
            };
            builtin = Some((function, tags));
        }
        Ok(Self {
            name: spec.image,
            prefixes: if spec.prefixes.is_empty() {
                vec![String::new()]
            } else {
                spec.prefixes
            },
            builtin,
            binary: spec
                .binary_executor
                .map(|executor| (base.join(executor.path), executor.tags)),
        })
    }

    fn from_runner_config(object: &KubeObject, base: &Path) -> Result<Vec<Self>> {
        let RunnerConfig { functions } = decode(object)?;
        let mut configs = Vec::new();
        for RunnerFunction { function, images } in functions {
            for image in images {
                let image = Image::parse(&image).map_err(|error| error.at(object, "functions"))?;
                configs.push(Self {
                    binary: Some((base.join(&function), vec![image.version()])),
                    name: image.name,
                    prefixes: vec![image.prefix],
                    builtin: None,
                });
            }
        }
        Ok(configs)
    }
}

fn decode<T: DeserializeOwned>(object: &KubeObject) -> Result<T> {
    let decoder = Decoder::new().skip_nulls();
    let decoded = decoder.decode(object.root());
    // Porch may add fields, but a near miss of one that matters here is a slip.
    let unknown = decoder.into_unknown_fields();
    match unknown.iter().find(|field| field.nearest.is_some()) {
        Some(slip) => Err(Error::new(slip.to_string()).at(object, &slip.path)),
        None => decoded.map_err(|error| Error::in_object(object, &error)),
    }
}
