//! Renders one chart: finds or pulls it, gathers its values, and runs `helm template`.

use std::path::Path;

use krm_sdk::yaml::{Input, Mapping, Node, Stream};
use krm_sdk::{Context, Error, ResourceList, Result, Results, input};

use crate::access::{Access, is_url};
use crate::config::{Chart, Config, MergeMode, TemplateOptions, non_empty};
use crate::credentials::Credentials;
use crate::helm::Helm;
use crate::namespaces::Scopes;
use crate::output::{self, Printed};
use crate::{pull, values, version};

const MERGED_VALUES: &str = "merged-values.yaml";

/// The resources of two runs of helm, which differ where the chart draws at random.
pub(crate) fn render(
    context: &Context,
    access: &Access,
    config: &Config,
    chart: &Chart,
    list: &mut ResourceList,
    scopes: &mut Scopes,
) -> Result<[Vec<Printed>; 2]> {
    let args = &chart.args;
    let find = |auth| Credentials::find(auth, &list.items);
    let credentials = args.auth.as_ref().map(find).transpose()?;
    let config_home = non_empty(&config.config_home).map(|home| access.config_home(home));
    let helm = Helm::new(context, config_home.transpose()?, credentials)?;

    let written = Path::new(&config.chart_home).join(&args.name);
    let mut folder = access.resolve(&written)?;
    let is_local = folder.is_dir();
    if !is_local {
        if args.repo.is_empty() {
            return Err(Error::new(format!(
                "there is no folder `{}`; put the unpacked chart there, set `chartHome`, or give \
                 a `repo` to pull it from",
                written.display()
            )));
        }
        access.require_network(&format!("pulling it from {}", args.repo))?;
        helm.check_version()?;
        folder = pull::pull(&helm, args)?;
    }
    access.check_chart(context, &folder, is_local)?;
    let files = read_values_files(access, &helm, chart, &folder, &mut list.results)?;
    if is_local {
        helm.check_version()?;
        version::check(&folder, &written, &args.version, &mut list.results);
    }

    scopes.learn_from_chart(&folder);

    let merged = values::merge(chart, &files, &mut list.results);
    std::fs::write(helm.folder().join(MERGED_VALUES), merged.to_yaml()?)?;
    let folder = krm_sdk::ordinary_path(&folder)
        .to_str()
        .ok_or_else(|| Error::new("the chart's path is not UTF-8"))?;
    let arguments = template_arguments(folder, &chart.options);
    let run = || output::parse(&helm.run("template", &arguments)?);
    Ok([run()?, run()?])
}

fn template_arguments<'a>(folder: &'a str, options: &'a TemplateOptions) -> Vec<&'a str> {
    let mut arguments = match non_empty(&options.release_name) {
        Some(release_name) => vec![release_name, folder],
        None => vec![folder, "--generate-name"],
    };
    let namespace = non_empty(&options.namespace).unwrap_or("default");
    let mut flags = vec![
        ("-f", MERGED_VALUES),
        ("--namespace", namespace),
        ("--name-template", &options.name_template),
        ("--kube-version", &options.kube_version),
        ("--description", &options.description),
    ];
    for version in &options.api_versions {
        flags.push(("--api-versions", version));
    }
    for (flag, value) in flags {
        if !value.is_empty() {
            arguments.extend([flag, value]);
        }
    }
    arguments.extend(options.include_crds.0.then_some("--include-crds"));
    arguments.extend(options.skip_tests.0.then_some("--skip-tests"));
    arguments
}

/// The values files that count in the chart's mode, each with its name.
fn read_values_files<'a>(
    access: &Access,
    helm: &Helm<'_>,
    chart: &'a Chart,
    folder: &Path,
    results: &mut Results,
) -> Result<Vec<(&'a str, Node)>> {
    let named = &chart.options.values.values_files;
    let defaults = folder.join("values.yaml");
    match chart.mode {
        MergeMode::Replace if !named.is_empty() => {
            results.warning(format!(
                "under `valuesMerge: replace` the values files of the chart `{}` have no effect",
                chart.args.name
            ));
            return Ok(Vec::new());
        }
        // In the other modes the defaults are the weakest values, and helm adds them by itself.
        MergeMode::Merge if named.is_empty() && defaults.is_file() => {
            return Ok(vec![("values.yaml", read_values(&defaults)?)]);
        }
        _ => {}
    }
    let read = |name: &str| {
        if is_url(name) {
            access.require_network("a URL")?;
            download_values(helm, name)
        } else {
            read_values(&access.resolve(Path::new(name))?)
        }
    };
    let mut files = Vec::new();
    for name in named {
        let values = read(name)
            .map_err(|error| error.context(format_args!("cannot read the values `{name}`")))?;
        files.push((name.as_str(), values));
    }
    Ok(files)
}

/// As in helm, a later document of the file wins over an earlier one.
fn read_values(path: &Path) -> Result<Node> {
    let mut merged = Node::from(Mapping::new());
    for entry in Stream::parse(Input::from(input::yaml(input::read_file(path)?)))?.into_entries() {
        let document = entry.value().view();
        if !document.is_mapping() {
            return Err(document.mismatch("a map of values").into());
        }
        merged = values::overlay(document, merged.view(), MergeMode::Override);
    }
    Ok(merged)
}

/// Has helm fetch a URL, through a chart that only prints its values. That way the function needs
/// no HTTP client, and every download follows helm's rules for proxies and certificates.
fn download_values(helm: &Helm<'_>, url: &str) -> Result<Node> {
    let chart = helm.folder().join("print-values");
    std::fs::create_dir_all(chart.join("templates"))?;
    std::fs::write(
        chart.join("Chart.yaml"),
        "{apiVersion: v2, name: values, version: 0.0.0}",
    )?;
    std::fs::write(
        chart.join("templates/values.yaml"),
        "values: {{ toJson .Values }}",
    )?;
    // helm reads this flag as a line of CSV, and a URL may have a comma.
    let quoted = format!("\"{}\"", url.replace('"', "%22"));
    let printed = helm.run("template", &["values", "./print-values", "-f", &quoted])?;
    Ok(Node::parse(printed)?
        .get("values")
        .map(Node::from)
        .unwrap_or_default())
}
