//! Changes the name, tag or digest of an image.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {kind: Pod, spec: {containers: [{image: nginx}]}}
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {name: nginx, newTag: 1.27}}
//! ";
//! let output = krm_sdk::run(&set_image::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("nginx:1.27"));
//! ```

mod near_miss;
mod reference;

use std::collections::HashSet;

use krm_fields::typos::report_misspelt_kinds;
use krm_fields::{FieldSpec, pods};
use krm_gocompat::{Regex, whole_regex};
use krm_sdk::yaml::nearest_name;
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, Function, KubeObject, Result, Results, Runner,
};
use serde::Deserialize;

use crate::reference::Reference;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function =
    Function::of_runner::<SetImage>(krm_sdk::docs!().with_schema(include_str!("../schema.json")))
        .with_list_members();

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct SetImage {
    image: Image,
    /// Further fields that hold an image.
    additional_image_fields: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Image {
    /// The image to change, as a regular expression without a tag.
    name: String,
    /// The name that it gets.
    new_name: String,
    /// The tag that it gets.
    new_tag: String,
    /// The digest that it gets, in place of a tag.
    digest: String,
}

impl Runner for SetImage {
    fn config_rules() -> ConfigRules {
        ConfigRules::new().config_map(ConfigMapData::Into("image"))
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        // v0.1 passes over them, which leaves what any unknown field gets.
        if !context.tag_is_in("v0.1") {
            refuse_other_keys(context)?;
        }
        let matcher = self
            .image
            .matcher()
            .map_err(|error| error.context("invalid FunctionConfig"))?;
        report_misspelt_kinds(&self.additional_image_fields, items, results);
        let (mut count, mut others) = (0, Vec::new());
        for (position, item) in items.iter_mut().enumerate() {
            if item.kind() == "CustomResourceDefinition" {
                continue;
            }
            context.check_deadline()?;
            let (mut sites, mut seen) = (pods::images(item), HashSet::new());
            for spec in &self.additional_image_fields {
                context.check_deadline()?;
                sites.extend(spec.sites(item)?);
            }
            for site in sites.into_iter().filter(|site| seen.insert(site.clone())) {
                context.check_deadline()?;
                if let Some(old) = item.get::<&str>(&site)?.filter(|old| matcher.is_match(old)) {
                    let new = self.image.apply_to(old);
                    if old.contains('@') && !new.contains('@') {
                        let message = "the new tag replaces the image's digest, so the image is no \
                                       longer pinned; give `digest` in place of `newTag` to pin it";
                        results.warning(message).at(item, &site);
                    }
                    item.set_string(site, &new)?;
                    count += 1;
                } else {
                    others.push((position, site));
                }
            }
        }
        if count == 0 {
            near_miss::report(&self.image, items, &others, results);
        } else {
            near_miss::warn_of_other_spellings(&self.image, items, &others, results);
        }
        results.info(format!("summary: updated a total of {count} image(s)"));
        Ok(())
    }
}

fn refuse_other_keys(context: &Context) -> Result<()> {
    const KEYS: [&str; 4] = ["name", "newName", "newTag", "digest"];
    let data = if context
        .config()
        .is_some_and(|config| config.is("", "ConfigMap"))
    {
        context.config_data()?
    } else {
        Vec::new()
    };
    let Some((key, _)) = data.into_iter().find(|(key, _)| !KEYS.contains(key)) else {
        return Ok(());
    };
    let advice = nearest_name(key, KEYS)
        .map(|nearest| format!("; did you mean `{nearest}`?"))
        .unwrap_or_default();
    Err(Error::new(format!(
        "ConfigMap has wrong field name {key}{advice}"
    )))
}

impl Image {
    fn matcher(&self) -> Result<Regex> {
        const PART: &str = "[a-zA-Z0-9_.{}-]*";
        match (
            self.name.as_str(),
            self.new_name.as_str(),
            self.new_tag.is_empty(),
            self.digest.is_empty(),
        ) {
            ("", ..) => Err(Error::new("must specify `name`")),
            (_, "", true, true) => Err(Error::new(
                "must specify one of `newName`, `newTag`, or `digest`",
            )),
            (.., false, false) => Err(Error::new(
                "image `newTag` and `digest` both set, set only one",
            )),
            (name, ..) => {
                // Alone first, so that an error quotes what the user wrote.
                krm_gocompat::regex(name)?;
                Ok(whole_regex(&format!(
                    "(?:{name})(:{PART})?(@[a-z0-9]+([+._-][a-z0-9]+)*:{PART})?"
                ))?)
            }
        }
    }

    fn apply_to(&self, old: &str) -> String {
        let old = Reference::of(old);
        let name = if self.new_name.is_empty() {
            old.name
        } else {
            &self.new_name
        };
        match (self.new_tag.as_str(), self.digest.as_str()) {
            ("", digest) if !digest.is_empty() => format!("{name}@{digest}"),
            // The digest still pins the same image.
            (tag, _) if tag.is_empty() || old.tag == Some(tag) => format!("{name}{}", old.version),
            (tag, _) => format!("{name}:{tag}"),
        }
    }
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetImage>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
