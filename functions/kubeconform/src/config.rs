//! Reading the config.

use std::collections::HashSet;

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Error, KubeObject, Result};

use crate::location::{Files, Location};

pub(crate) struct Config {
    pub(crate) is_strict: bool,
    pub(crate) ignores_missing_schemas: Option<bool>,
    /// In the order of search.
    pub(crate) locations: Vec<Location>,
    skipped: HashSet<String>,
}

impl Config {
    pub(crate) fn read(config: Option<&KubeObject>, files: Files) -> Result<Self> {
        let setting = |key| config.and_then(|config| Setting::find(config, key));
        let flag = |key| setting(key).map(|setting| setting.is_on()).transpose();

        let mut locations = vec![Location::BuiltIn];
        if let Some(first) = setting("schema_location")
            && let text = first.text(first.value)?
            && !text.is_empty()
        {
            locations[0] = first.location(text, files)?;
        }
        if let Some(further) = setting("additional_schema_locations") {
            for text in further.list()? {
                locations.push(further.location(text, files)?);
            }
        }
        locations.dedup_by(|a, b| matches!((a, b), (Location::BuiltIn, Location::BuiltIn)));
        let skipped = setting("skip_kinds")
            .map(|setting| setting.list())
            .transpose()?;
        Ok(Self {
            is_strict: flag("strict")? == Some(true),
            ignores_missing_schemas: flag("ignore_missing_schemas")?,
            locations,
            skipped: skipped.into_iter().flatten().map(str::to_owned).collect(),
        })
    }

    pub(crate) fn skips(&self, object: &KubeObject) -> bool {
        !self.skipped.is_empty()
            && (self.skipped.contains(object.kind()) || self.skipped.contains(&full_kind(object)))
    }
}

/// `apps/v1/Deployment`.
pub(crate) fn full_kind(object: &KubeObject) -> String {
    format!("{}/{}", object.api_version(), object.kind())
}

/// A key that the config has.
struct Setting<'a> {
    config: &'a KubeObject,
    key: &'static str,
    path: Path,
    value: NodeRef<'a>,
}

impl<'a> Setting<'a> {
    fn find(config: &'a KubeObject, key: &'static str) -> Option<Self> {
        [Path::from([key]), Path::from(["data", key])]
            .into_iter()
            .find_map(|path| {
                let value = config.at(&path).filter(|value| !value.is_null())?;
                Some(Self {
                    config,
                    key,
                    path,
                    value,
                })
            })
    }

    fn error(&self, reason: &str) -> Error {
        Error::new(format!("invalid {}: {reason}", self.key)).at(self.config, &self.path)
    }

    fn text(&self, value: NodeRef<'a>) -> Result<&'a str> {
        value
            .text()
            .map(str::trim)
            .ok_or_else(|| self.error(&format!("expected a string, found {}", value.kind())))
    }

    fn is_on(&self) -> Result<bool> {
        self.text(self.value)
            .map(|text| text == "1" || text.eq_ignore_ascii_case("true"))
    }

    fn list(&self) -> Result<Vec<&'a str>> {
        let entries: Vec<_> = if self.value.is_sequence() {
            self.value
                .items()
                .filter(|item| !item.is_null())
                .map(|item| self.text(item))
                .collect::<Result<_>>()?
        } else {
            self.text(self.value)?.split(',').map(str::trim).collect()
        };
        Ok(entries
            .into_iter()
            .filter(|entry| !entry.is_empty())
            .collect())
    }

    fn location(&self, text: &str, files: Files) -> Result<Location> {
        Location::parse(text, files).map_err(|reason| self.error(&format!("{text}: {reason}")))
    }
}
