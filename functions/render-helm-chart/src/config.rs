//! Reads the three shapes of config into one.

use krm_sdk::yaml::{Node, NodeRef, Path};
use krm_sdk::{ConfigMapData, ConfigRules, Context, Error, KubeObject, Result, Results};
use serde::Deserialize;

const WRONG_KIND: &str = "`functionConfig` must be `ConfigMap` or `RenderHelmChart`";

pub(crate) struct Config {
    pub(crate) object: KubeObject,
    pub(crate) chart_home: String,
    pub(crate) config_home: String,
    pub(crate) ownership: Ownership,
    pub(crate) charts: Vec<Chart>,
}

/// What `ownOutput` says about a resource of the chart that the package has without an owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ownership {
    /// It is not set: own the resource if that changes no data, and otherwise fail.
    Adopt,
    /// `true`: replace it by the chart's.
    Take,
    /// `false`: leave it, and own nothing.
    None,
}

pub(crate) struct Chart {
    pub(crate) args: ChartArgs,
    pub(crate) options: TemplateOptions,
    pub(crate) mode: MergeMode,
    /// Whether the config has chosen the mode.
    pub(crate) names_mode: bool,
    pub(crate) inline_values: Option<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MergeMode {
    Override,
    Merge,
    Replace,
    Helm,
}

/// Where a chart comes from. Here and in `templateOptions`, empty text means "not given".
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct ChartArgs {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) repo: String,
    pub(crate) registry: String,
    pub(crate) auth: Option<Auth>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Auth {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) namespace: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TemplateOptions {
    pub(crate) release_name: String,
    pub(crate) name_template: String,
    pub(crate) namespace: String,
    pub(crate) api_versions: Vec<String>,
    pub(crate) kube_version: String,
    pub(crate) description: String,
    #[serde(rename = "includeCRDs")]
    pub(crate) include_crds: Switch,
    pub(crate) skip_tests: Switch,
    pub(crate) skip_hooks: Switch,
    pub(crate) values: Values,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Values {
    pub(crate) values_files: Vec<String>,
    #[cfg_attr(test, schemars(with = "krm_sdk::schema::Any"))]
    values_inline: Option<Node>,
    values_merge: String,
}

/// A boolean that may be written in quotes.
#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub(crate) struct Switch(pub(crate) bool);

impl TryFrom<String> for Switch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(Self(true)),
            "false" | "no" | "off" | "" => Ok(Self(false)),
            _ => Err(format!("expected `true` or `false`, found `{text}`")),
        }
    }
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct RenderHelmChart {
    helm_globals: Globals,
    helm_charts: Vec<ChartEntry>,
    own_output: Option<Switch>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Globals {
    chart_home: String,
    config_home: String,
}

/// An entry of `helmCharts`. In v0.1 its fields were not nested, and those come last here.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct ChartEntry {
    chart_args: ChartArgs,
    template_options: TemplateOptions,
    name: Option<String>,
    version: Option<String>,
    repo: Option<String>,
    release_name: Option<String>,
    namespace: Option<String>,
    #[serde(rename = "includeCRDs")]
    include_crds: Option<Switch>,
    values_file: Option<String>,
    #[cfg_attr(test, schemars(with = "krm_sdk::schema::Any"))]
    values_inline: Option<Node>,
    values_merge: Option<String>,
}

/// The `data` of a ConfigMap, which describes one chart.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct OneChart {
    chart_home: String,
    config_home: String,
    own_output: Option<Switch>,
    name: Option<String>,
    version: Option<String>,
    repo: Option<String>,
    release_name: Option<String>,
    name_template: String,
    namespace: Option<String>,
    kube_version: String,
    #[serde(rename = "includeCRDs")]
    include_crds: Option<Switch>,
    skip_tests: Switch,
    skip_hooks: Switch,
    values_file: Option<String>,
}

impl From<OneChart> for RenderHelmChart {
    fn from(data: OneChart) -> Self {
        let entry = ChartEntry {
            name: data.name,
            version: data.version,
            repo: data.repo,
            release_name: data.release_name,
            namespace: data.namespace,
            include_crds: data.include_crds,
            values_file: data.values_file,
            template_options: TemplateOptions {
                name_template: data.name_template,
                kube_version: data.kube_version,
                skip_tests: data.skip_tests,
                skip_hooks: data.skip_hooks,
                ..TemplateOptions::default()
            },
            ..ChartEntry::default()
        };
        Self {
            helm_globals: Globals {
                chart_home: data.chart_home,
                config_home: data.config_home,
            },
            helm_charts: vec![entry],
            own_output: data.own_output,
        }
    }
}

fn rules() -> ConfigRules {
    ConfigRules::new()
        .group(None)
        .wrong_kind_message(|_| WRONG_KIND.to_owned())
}

impl Config {
    pub(crate) fn read(context: &Context, results: &mut Results) -> Result<Self> {
        let object = context.config().ok_or_else(|| Error::new(WRONG_KIND))?;
        let written: RenderHelmChart = if object.kind() == "ConfigMap" {
            rules().bind::<OneChart>(context, results)?.into()
        } else {
            rules()
                .config_map(ConfigMapData::Refused)
                .bind(context, results)?
        };
        let mut charts = Vec::new();
        for (index, entry) in written.helm_charts.into_iter().enumerate() {
            let path = match object.kind() {
                "ConfigMap" => Path::from("data"),
                _ => Path::from("helmCharts").with(index),
            };
            charts.push(Chart::new(context, entry).map_err(|error| error.at(object, path))?);
        }
        let globals = written.helm_globals;
        Ok(Self {
            object: object.clone(),
            chart_home: non_empty(&globals.chart_home)
                .unwrap_or("tmp/charts")
                .to_owned(),
            config_home: globals.config_home,
            ownership: match written.own_output {
                None => Ownership::Adopt,
                Some(Switch(true)) => Ownership::Take,
                Some(Switch(false)) => Ownership::None,
            },
            charts,
        })
    }

    /// The name under which this config owns its output. The prefix keeps it apart from another
    /// generator's config of the same name.
    pub(crate) fn owner(&self) -> String {
        match (self.object.name(), self.charts.as_slice()) {
            // Every `configMap` in a Kptfile has this name, so the release tells the steps apart.
            ("function-input", [Chart { args, options, .. }]) => {
                inline_owner(&args.name, &options.namespace, &options.release_name)
            }
            (name, _) => owner_named(name),
        }
    }
}

/// The owner for a config that is written inside a Kptfile.
pub(crate) fn inline_owner(chart: &str, namespace: &str, release: &str) -> String {
    owner_named(&[chart, namespace, release].join(":"))
}

fn owner_named(name: &str) -> String {
    format!("helm:{}", name.replace('/', ":"))
}

impl Chart {
    fn new(context: &Context, entry: ChartEntry) -> Result<Self> {
        let (mut args, mut options) = (entry.chart_args, entry.template_options);
        args.name = entry.name.unwrap_or(args.name);
        args.version = entry.version.unwrap_or(args.version);
        args.repo = entry.repo.unwrap_or(args.repo);
        options.release_name = entry.release_name.unwrap_or(options.release_name);
        options.namespace = entry.namespace.unwrap_or(options.namespace);
        options.include_crds = entry.include_crds.unwrap_or(options.include_crds);
        let values = &mut options.values;
        values
            .values_files
            .extend(entry.values_file.filter(|file| !file.is_empty()));

        let inline_values = entry.values_inline.or(values.values_inline.take());
        let inline = inline_values.as_ref().map(Node::view);
        if let Some(other) = inline.filter(|inline| !inline.is_mapping()) {
            let found = other.kind();
            return Err(Error::new(format!(
                "`valuesInline` must be a map, but is {found}"
            )));
        }
        let merge = entry.values_merge.as_ref().unwrap_or(&values.values_merge);
        let names_mode = !merge.is_empty();
        let mut mode = match merge.as_str() {
            "" | "override" => MergeMode::Override,
            "merge" => MergeMode::Merge,
            "replace" => MergeMode::Replace,
            "helm" => MergeMode::Helm,
            _ => {
                return Err(Error::new(
                    "valuesMerge must be one of [merge override replace helm]",
                ));
            }
        };
        if context.tag_is_in("v0.1")
            && mode != MergeMode::Helm
            && inline.is_none_or(NodeRef::is_empty)
        {
            mode = MergeMode::Override;
        }
        let chart = Self {
            args,
            options,
            mode,
            names_mode,
            inline_values,
        };
        chart.check_arguments()?;
        Ok(chart)
    }

    /// Refuses what must not reach helm's command line.
    fn check_arguments(&self) -> Result<()> {
        let Self { args, options, .. } = self;
        if args.name.is_empty() {
            return Err(Error::new("chart name cannot be empty"));
        }
        let mut arguments = vec![
            ("name", &args.name),
            ("version", &args.version),
            ("repo", &args.repo),
            ("registry", &args.registry),
            ("releaseName", &options.release_name),
            ("nameTemplate", &options.name_template),
            ("namespace", &options.namespace),
            ("kubeVersion", &options.kube_version),
            ("description", &options.description),
        ];
        let (versions, files) = (&options.api_versions, &options.values.values_files);
        arguments.extend(versions.iter().map(|each| ("apiVersions", each)));
        arguments.extend(files.iter().map(|each| ("valuesFiles", each)));
        for (field, value) in arguments {
            refuse_flag(field, value)?;
            if value.contains("://") && host_of(value).contains('@') {
                return Err(Error::new(format!(
                    "`{field}` has credentials in its URL, where other programs could read them; \
                     put a repository's credentials in a Secret, and name that in `auth`"
                )));
            }
        }
        Ok(())
    }
}

pub(crate) fn refuse_flag(field: &str, value: &str) -> Result<()> {
    if value.starts_with('-') {
        return Err(Error::new(format!(
            "`{field}` must not start with `-`, since helm would read it as a flag"
        )));
    }
    Ok(())
}

/// What stands between a URL's scheme, if it has one, and its path.
pub(crate) fn host_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split_once('/').map_or(rest, |(host, _)| host)
}

pub(crate) fn non_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

#[test]
fn the_schema_file_is_current() {
    use krm_sdk::schema;

    let config_map = schema::of::<OneChart>(&rules().kinds(&[]));
    let typed = schema::of::<RenderHelmChart>(&rules().config_map(ConfigMapData::Refused));
    let schema = schema::by_kind("ConfigMap", &config_map, &typed).unwrap();
    schema::assert_file_is_current("schema.json", &schema);
}
