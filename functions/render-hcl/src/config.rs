//! The config, and the program and request that it stands for.

use std::collections::BTreeMap;

use hcl_compose::manifests::from_yaml;
use hcl_compose::{Fatal, Program, Request, txtar};
use hcl_lang::Value;
use krm_sdk::generated::OwnPackage;
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, KubeObject, Result, Results, Selector,
    UnknownFields,
};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RenderHcl {
    /// The HCL program.
    source: String,
    // It and the context are read from the config's tree, where their nulls and quotes still are.
    /// The composite resource that the program sees.
    #[cfg_attr(
        test,
        schemars(with = "Option<BTreeMap<String, krm_sdk::schema::Any>>")
    )]
    composite: Option<BTreeMap<String, IgnoredAny>>,
    /// Chooses the item that is the composite, in place of `composite`.
    composite_selector: Option<Selector>,
    /// The context that the program sees.
    #[cfg_attr(
        test,
        schemars(with = "Option<BTreeMap<String, krm_sdk::schema::Any>>")
    )]
    context: Option<BTreeMap<String, IgnoredAny>>,
}

/// A misspelt field could make the program desire nothing, and so remove every output.
fn rules() -> ConfigRules {
    ConfigRules::new()
        .config_map(ConfigMapData::Refused)
        .unknown_fields(UnknownFields::Deny)
}

impl RenderHcl {
    pub(crate) fn read<'a>(
        context: &'a Context,
        results: &mut Results,
    ) -> Result<(Self, &'a KubeObject)> {
        const MISSING: &str = "`FunctionConfig` is not given; give `fn.kpt.dev/v1alpha1 RenderHcl`";
        let config = context.config().ok_or_else(|| Error::new(MISSING))?;
        let own: Self = rules().bind(context, results)?;
        if config.name().is_empty() {
            return Err(
                Error::new("the config needs a `metadata.name`").at(config, "metadata.name")
            );
        } else if own.composite.is_some() && own.composite_selector.is_some() {
            return Err(
                Error::new("give `composite` or `compositeSelector`, not both")
                    .at(config, "composite"),
            );
        }
        Ok((own, config))
    }

    pub(crate) fn program(&self) -> Result<Program, Fatal> {
        match txtar::split(&self.source) {
            files if files.is_empty() => {
                Program::from_files(&[("source".to_owned(), self.source.clone())])
            }
            files => Program::from_files(&files),
        }
    }

    /// Text before the first marker would be ignored, and its resources removed.
    pub(crate) fn has_stray_text(&self) -> bool {
        let first_marker = self
            .source
            .lines()
            .position(|line| txtar::marker(line).is_some());
        let mut before = self
            .source
            .lines()
            .take(first_marker.unwrap_or(0))
            .map(str::trim);
        before.any(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
    }

    pub(crate) fn request(
        &self,
        config: &KubeObject,
        inputs: &[&KubeObject],
        package: &OwnPackage,
    ) -> Result<Request> {
        let mut request = Request::default();
        if let Some(selector) = &self.composite_selector {
            let composite = select(selector, inputs, package)
                .map_err(|error| error.at(config, "compositeSelector"))?;
            request.composite = value_of(composite).into();
        } else if let Some(inline) = self.composite.as_ref().and(config.at("composite")) {
            request.composite = from_yaml(inline).into();
        }
        let context = self
            .context
            .as_ref()
            .and(config.at("context"))
            .into_iter()
            .flat_map(|own| own.pairs());
        request.context = context
            .filter_map(|(key, value)| Some((key.text()?.to_owned(), from_yaml(value))))
            .collect();
        Ok(request)
    }
}

/// Without what the host adds, so that every host gives the same output.
pub(crate) fn value_of(item: &KubeObject) -> Value {
    from_yaml(item.without_host_annotations().root())
}

fn select<'a>(
    selector: &Selector,
    inputs: &[&'a KubeObject],
    package: &OwnPackage,
) -> Result<&'a KubeObject> {
    let mut found: Vec<&KubeObject> = inputs
        .iter()
        .copied()
        .filter(|item| selector.matches(item))
        .collect();
    if found.iter().any(|item| package.has(item)) {
        found.retain(|item| package.has(item));
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(Error::new("`compositeSelector` matches no item")),
        [first, second, ..] => Err(Error::new(format!(
            "`compositeSelector` must match one item, but matches {}, such as {} and {}; add a `name`",
            found.len(),
            first.reference(),
            second.reference()
        ))),
    }
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of::<RenderHcl>(&rules());
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
