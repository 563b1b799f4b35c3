//! Reading the config.

use std::collections::HashSet;

use krm_fields::typos::report_misspelt_keys;
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, Context, Error, KubeObject, Result, Results};

use crate::location::Location;

/// Each key of the config, with what it means. A key stands at the top, or in `data`.
const KEYS: [(&str, &str); 5] = [
    (
        "strict",
        "With `true`, duplicate keys and a custom resource's unknown fields are faults too. With `false`, nothing unknown is.",
    ),
    (
        "ignore_missing_schemas",
        "With `true` an item without a schema passes, and with `false` it is an error.",
    ),
    (
        "schema_location",
        "Where to look first, in place of the built-in schemas.",
    ),
    (
        "additional_schema_locations",
        "Where to look next, as a list or with commas.",
    ),
    (
        "skip_kinds",
        "Items to leave out, each `Kind` or `apiVersion/Kind`, as a list or with commas.",
    ),
];

pub(crate) struct Config {
    pub(crate) is_strict: bool,
    /// Whether what Kubernetes does not define passes, as it does only with `strict: false`.
    pub(crate) is_lenient: bool,
    pub(crate) ignores_missing_schemas: Option<bool>,
    /// In the order of search.
    pub(crate) locations: Vec<Location>,
    skipped: HashSet<String>,
}

impl Config {
    pub(crate) fn read(context: &Context) -> Result<Self> {
        let [
            strict,
            ignore_missing,
            first_location,
            further_locations,
            skip_kinds,
        ] = KEYS.map(|(key, _)| Setting::find(context.config()?, key));
        let flag =
            |setting: Option<Setting<'_>>| setting.map(|setting| setting.is_on()).transpose();

        let strict = flag(strict)?;
        let mut locations = vec![Location::BuiltIn];
        if let Some(first) = first_location
            && let text = first.text(first.value)?
            && !text.is_empty()
        {
            locations[0] = first.location(text, context)?;
        }
        if let Some(further) = further_locations {
            for text in further.list()? {
                locations.push(further.location(text, context)?);
            }
        }
        locations.dedup_by(|a, b| matches!((a, b), (Location::BuiltIn, Location::BuiltIn)));
        let skipped = skip_kinds.map(|setting| setting.list()).transpose()?;
        Ok(Self {
            is_strict: strict == Some(true),
            is_lenient: strict == Some(false),
            ignores_missing_schemas: flag(ignore_missing)?,
            locations,
            skipped: skipped.into_iter().flatten().map(str::to_owned).collect(),
        })
    }

    /// A config of any kind will do, so only a key that is close to one of ours is a slip.
    pub(crate) fn report_typos(config: &KubeObject, results: &mut Results) {
        let known = KEYS.map(|(key, _)| key);
        for path in [Path::new(), Path::from("data")] {
            report_misspelt_keys(config, &path, &known, results);
        }
        let switches = known[..2]
            .iter()
            .filter_map(|key| Setting::find(config, key));
        for switch in switches {
            let text = switch
                .value
                .text()
                .unwrap_or_default()
                .trim()
                .to_lowercase();
            if !["", "0", "1", "false", "true"].contains(&text.as_str()) {
                let message = format!("`{}` would be off; write `true` or `false`", switch.key);
                results
                    .fault(Code::BadValue, message)
                    .at(config, switch.path);
            }
        }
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
        let mut entries: Vec<_> = if self.value.is_sequence() {
            self.value
                .items()
                .filter(|item| !item.is_null())
                .map(|item| self.text(item))
                .collect::<Result<_>>()?
        } else {
            self.text(self.value)?.split(',').map(str::trim).collect()
        };
        entries.retain(|entry| !entry.is_empty());
        Ok(entries)
    }

    fn location(&self, text: &str, context: &Context) -> Result<Location> {
        Location::parse(text, context).map_err(|reason| self.error(&format!("{text}: {reason}")))
    }
}

#[test]
fn the_schema_file_is_current() {
    use serde_json::{Value, json};

    let mut schema: Value = serde_json::from_str(&krm_sdk::schema::of_data(&KEYS)).unwrap();
    let mut data = schema["properties"]["data"].take();
    // Other keys are ignored, and the last two also take a list.
    data["additionalProperties"] = json!(true);
    for (key, _) in &KEYS[3..] {
        data["properties"][key]["type"] = json!(["string", "array", "null"]);
    }
    schema["properties"] = data["properties"].clone();
    schema["properties"]["data"] = data;
    schema.sort_all_objects();
    krm_sdk::schema::assert_file_is_current("schema.json", &format!("{schema:#}\n"));
}
