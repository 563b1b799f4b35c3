//! Renders Helm charts with the helm program.
//!
//! ```no_run
//! let input = "
//! kind: ResourceList
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {chartHome: charts, name: web}}
//! ";
//! let output = krm_sdk::run(&render_helm_chart::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("# Source: web/templates/"));
//! ```

mod access;
mod chart;
mod config;
mod credentials;
mod earlier;
mod helm;
mod hooks;
mod namespaces;
mod output;
mod owned;
mod pull;
mod random;
mod resource;
mod unowned;
mod values;
mod version;

use std::path::Path;

use krm_sdk::{Context, Function, Need, ResourceList, Result};

use crate::access::Access;
use crate::config::{Config, Ownership, non_empty};
use crate::namespaces::Scopes;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.with_list_members()
.needing(&[Need::Files, Need::Network, Need::Program("helm")]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let config = Config::read(context, &mut list.results)
        .map_err(|error| error.context("failed to configure function"))?;
    run(context, &Access::of(context)?, &config, list)
        .map_err(|error| error.context("failed to run function"))
}

fn run(context: &Context, access: &Access, config: &Config, list: &mut ResourceList) -> Result<()> {
    let (mut resources, mut scopes) = (Vec::new(), Scopes::default());
    for (release, chart) in config.charts.iter().enumerate() {
        context.check_deadline()?;
        let [first, second] = chart::render(context, access, config, chart, list, &mut scopes)
            .map_err(|error| error.context(format_args!("chart `{}`", chart.args.name)))?;
        resources.extend(output::pair(release, first, second));
    }
    for object in list
        .items
        .iter()
        .chain(resources.iter().map(|it| &it.object))
    {
        scopes.learn(object);
    }
    namespaces::fill_in(&mut resources, &config.charts, &scopes, &mut list.results)?;
    for resource in &mut resources {
        let folder = resource.object.namespace().and_then(non_empty);
        let manifest = folder.map(|folder| access.resolve(&Path::new(folder).join("Chart.yaml")));
        resource.folder_is_a_chart = manifest.is_some_and(|it| it.is_ok_and(|path| path.is_file()));
    }
    let (resources, left_out) = hooks::split(resources, &config.charts, &mut list.results);
    let resources = resource::with_keys(resources, &mut list.results);
    if config.ownership == Ownership::None {
        unowned::add_missing(config, list, resources)?;
    } else {
        list.items = owned::replace(config, &list.items, resources, &mut list.results)?;
    }
    hooks::clear_earlier(config, list, &left_out);
    Ok(())
}
