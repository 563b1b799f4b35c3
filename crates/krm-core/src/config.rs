//! Binding a function's config to a Rust type.

use krm_yaml::{Decoder, Mapping, Node, Path, Step};
use serde::de::{self, DeserializeOwned};

use crate::{Context, Error, KubeObject, Result, Results, slips};

pub(crate) const GROUP: &str = "fn.kpt.dev";

/// What every resource has, so a config type need not.
const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Where the `data` of a ConfigMap goes in a config type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConfigMapData {
    /// Each key is a field. `"3"` will do for a number, and `"true"` for a boolean.
    Fields,
    /// All of it is the field of this name, usually a map of strings.
    Into(&'static str),
    /// A ConfigMap is not a config for this function.
    Refused,
}

/// What a key means that the config type has no field for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownFields {
    /// The key is passed over in silence.
    Ignore,
    /// A warning. If the key is nearly one that the config lacks, it is a [`NearMiss`](crate::Code::NearMiss).
    Warn,
    /// An error, which suggests the nearest name.
    Deny,
}

/// How a config becomes a Rust type. A [`Runner`](crate::Runner) or a
/// [`Generator`](crate::Generator) returns these; a `Processor` calls [`bind`](Self::bind) itself.
///
/// In any config a number or boolean will do for a string, as its text, and a null field is absent.
///
/// ```
/// use krm_sdk::{ConfigRules, Context, KubeObject, Results, UnknownFields};
///
/// #[derive(Debug, serde::Deserialize)]
/// struct Scale {
///     replicas: Option<u32>,
/// }
///
/// let config = KubeObject::parse("{apiVersion: fn.kpt.dev/v1alpha1, kind: Scale, replica: 3}")?;
/// let context = Context::new().with_config(Some(config));
/// let strict = ConfigRules::new().unknown_fields(UnknownFields::Deny);
/// let error = strict.bind::<Scale>(&context, &mut Results::new()).unwrap_err();
/// assert!(error.to_string().contains("did you mean `replicas`?"));
/// # Ok::<(), krm_sdk::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ConfigRules {
    pub(crate) kinds: Option<&'static [&'static str]>,
    pub(crate) group: Option<&'static str>,
    pub(crate) version: Option<&'static str>,
    pub(crate) config_map: ConfigMapData,
    pub(crate) unknown_fields: UnknownFields,
    ignores_case: bool,
    missing: Option<&'static str>,
    wrong_kind: Option<fn(&KubeObject) -> String>,
    invalid: Option<&'static str>,
}

impl Default for ConfigRules {
    fn default() -> Self {
        Self::new()
    }
}

impl ConfigRules {
    /// The default rules. Each method says which default it changes.
    pub fn new() -> Self {
        Self {
            kinds: None,
            group: Some(GROUP),
            version: None,
            config_map: ConfigMapData::Fields,
            unknown_fields: UnknownFields::Warn,
            ignores_case: false,
            missing: None,
            wrong_kind: None,
            invalid: None,
        }
    }

    /// The kinds of a typed config. By default it is the name of the type, as serde renames it.
    pub fn kinds(self, kinds: &'static [&'static str]) -> Self {
        Self {
            kinds: Some(kinds),
            ..self
        }
    }

    /// The group of a typed config, or `None` for any. By default it is `fn.kpt.dev`.
    pub fn group(self, group: Option<&'static str>) -> Self {
        Self { group, ..self }
    }

    /// The version of a typed config. By default any will do.
    pub fn version(self, version: &'static str) -> Self {
        Self {
            version: Some(version),
            ..self
        }
    }

    /// Where a ConfigMap's `data` goes. By default each key is a field.
    pub fn config_map(self, config_map: ConfigMapData) -> Self {
        Self { config_map, ..self }
    }

    /// What an unknown key means. By default it is [`UnknownFields::Warn`].
    pub fn unknown_fields(self, unknown_fields: UnknownFields) -> Self {
        Self {
            unknown_fields,
            ..self
        }
    }

    /// Matches field names without regard to case, as Go does. By default case counts.
    pub fn ignore_case(self) -> Self {
        Self {
            ignores_case: true,
            ..self
        }
    }

    /// Makes a missing config an error with this message. By default it is an empty config, which is an error only if
    /// the type requires a field.
    pub fn required(self, message: &'static str) -> Self {
        Self {
            missing: Some(message),
            ..self
        }
    }

    /// Words the error for a config of another kind. By default it lists the kinds accepted.
    pub fn wrong_kind_message(self, message: fn(&KubeObject) -> String) -> Self {
        Self {
            wrong_kind: Some(message),
            ..self
        }
    }

    /// Starts the error for a field of the wrong type. By default that is `invalid functionConfig`.
    pub fn invalid_prefix(self, prefix: &'static str) -> Self {
        Self {
            invalid: Some(prefix),
            ..self
        }
    }

    /// Decodes the context's config, and reports its unknown fields.
    pub fn bind<T: DeserializeOwned>(&self, context: &Context, results: &mut Results) -> Result<T> {
        let type_name = [serde_name::<T>()];
        let kinds = self.kinds.unwrap_or(&type_name);
        let decoder = Decoder::new().skip_nulls();
        let decoder = if self.ignores_case {
            decoder.ignore_case()
        } else {
            decoder
        };
        let Some(config) = context.config() else {
            if let Some(message) = self.missing {
                return Err(Error::new(message));
            }
            return decoder
                .decode(Node::from(Mapping::new()).view())
                .map_err(|error| {
                    Error::new(format!(
                        "`FunctionConfig` is not given: {error}; give {}",
                        self.accepted(kinds)
                    ))
                });
        };

        let data = || {
            config
                .root()
                .get("data")
                .map(Node::from)
                .unwrap_or_default()
        };
        let (fields, decoder) = match self.config_map {
            _ if self.is_typed(config, kinds) => (config.root().to_node(), decoder),
            ConfigMapData::Fields if config.is("", "ConfigMap") => {
                (data(), decoder.parse_strings())
            }
            ConfigMapData::Into(field) if config.is("", "ConfigMap") => (
                Mapping::from_iter([(field, data())]).into(),
                decoder.parse_strings(),
            ),
            _ => {
                let found = format!("{} {}", config.api_version(), config.kind());
                let standard = || {
                    format!(
                        "unknown FunctionConfig `{}`; give {}",
                        found.trim(),
                        self.accepted(kinds)
                    )
                };
                return Err(
                    Error::new(self.wrong_kind.map_or_else(standard, |word| word(config)))
                        .about(config),
                );
            }
        };
        let in_config = |path: &Path| match self.config_map {
            _ if self.is_typed(config, kinds) => path.clone(),
            ConfigMapData::Into(_) => {
                Path::from("data").join(path.steps().get(1..).unwrap_or_default())
            }
            _ => Path::from("data").join(path),
        };

        let decoded = decoder.decode(fields.view()).map_err(|error| {
            let path = in_config(error.path());
            let field = if path.is_empty() {
                String::new()
            } else {
                format!("`{path}`: ")
            };
            let prefix = self.invalid.unwrap_or("invalid functionConfig");
            Error::new(format!("{prefix}: {field}{}", error.message())).at(config, path)
        });
        // These come first even after an error, since a misspelt field is often the missing one.
        let mut denied = None;
        for mut unknown in decoder.into_unknown_fields() {
            unknown.path = in_config(&unknown.path);
            match self.unknown_fields {
                _ if matches!(unknown.path.steps(), [Step::Key(key)] if HEADER.contains(&key.as_str())) =>
                    {}
                UnknownFields::Ignore => {}
                // It holds values for every function of the pipeline.
                UnknownFields::Warn if config.is_package_context() => {}
                UnknownFields::Warn => {
                    let mut map = unknown.path.clone();
                    map.pop();
                    let nearest = unknown
                        .nearest
                        .filter(|key| config.at(map.clone().with(*key)).is_none());
                    let key = unknown.key.view().text().unwrap_or_default();
                    let finding = slips::unknown_key(unknown.to_string(), key, nearest);
                    results.push(finding).at(config, &unknown.path);
                }
                UnknownFields::Deny => {
                    let earlier =
                        denied.replace(Error::new(unknown.to_string()).at(config, &unknown.path));
                    earlier
                        .into_iter()
                        .for_each(|error| _ = results.push(error));
                }
            }
        }
        denied.map_or(decoded, Err)
    }

    fn is_typed(&self, config: &KubeObject, kinds: &[&str]) -> bool {
        kinds.contains(&config.kind())
            && self.group.is_none_or(|group| group == config.group())
            && self
                .version
                .is_none_or(|version| version == config.version())
    }

    fn accepted(&self, kinds: &[&str]) -> String {
        let api_version = format!(
            "{}/{}",
            self.group.unwrap_or(GROUP),
            self.version.unwrap_or("v1alpha1")
        );
        let typed = kinds.iter().map(|kind| format!("`{api_version} {kind}`"));
        let config_map =
            (self.config_map != ConfigMapData::Refused).then(|| "`v1 ConfigMap`".to_owned());
        typed.chain(config_map).collect::<Vec<_>>().join(" or ")
    }
}

/// The name that a type gives serde, or else its name in Rust.
pub(crate) fn serde_name<T: DeserializeOwned>() -> &'static str {
    let mut name = None;
    drop(T::deserialize(NameProbe(&mut name)));
    name.unwrap_or_else(|| {
        std::any::type_name::<T>()
            .split('<')
            .next()
            .and_then(|path| path.rsplit("::").next())
            .unwrap_or_default()
    })
}

struct NameProbe<'a>(&'a mut Option<&'static str>);

impl<'de> de::Deserializer<'de> for NameProbe<'_> {
    type Error = krm_yaml::Error;

    fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> krm_yaml::Result<V::Value> {
        Err(krm_yaml::Error::new("only the name is wanted"))
    }

    fn deserialize_struct<V: de::Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> krm_yaml::Result<V::Value> {
        self.deserialize_unit_struct(name, visitor)
    }

    fn deserialize_unit_struct<V: de::Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> krm_yaml::Result<V::Value> {
        *self.0 = Some(name);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
