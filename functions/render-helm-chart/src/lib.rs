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
mod helm;
mod output;
mod owned;
mod pull;
mod values;

use krm_sdk::{Context, Function, Need, ResourceList, Result};

use crate::access::Access;
use crate::config::Config;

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
    let mut resources = Vec::new();
    for chart in &config.charts {
        context.check_deadline()?;
        let rendered = chart::render(context, access, config, chart, list)
            .map_err(|error| error.context(format_args!("chart `{}`", chart.args.name)))?;
        resources.extend(rendered);
    }
    if config.owns_output {
        list.items = owned::replace(&config.object, &config.owner(), &list.items, resources)?;
    } else {
        output::add_missing(list, resources);
    }
    Ok(())
}
