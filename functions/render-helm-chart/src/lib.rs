//! Renders Helm charts with the helm program.
//!
//! ```no_run
//! let input = "
//! kind: ResourceList
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {chartHome: charts, name: web}}
//! ";
//! let output = krm_sdk::run(&render_helm_chart::function(), &krm_sdk::Context::new(), input);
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

use krm_sdk::{Context, Docs, Function, Need, Processor, ResourceList, Result};

use crate::access::Access;
use crate::config::Config;

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry. It runs on the user's machine
/// because a Kptfile says so, and therefore reads no file outside the top package.
pub const FUNCTION: Function = Function::new(DOCS, |context, list| {
    with_access(Access::confined).process(context, list)
})
.needing(&[Need::Files, Need::Network, Need::Program("helm")]);

/// The function as a program of its own, which reads any path. Prefer [`FUNCTION`] in a host.
pub fn function() -> impl Processor + Send + Sync {
    with_access(Access::unconfined)
}

fn with_access(access: fn(&Context) -> Result<Access>) -> impl Processor + Send + Sync {
    krm_sdk::with_list_members(move |context: &Context, list: &mut ResourceList| {
        let config = Config::read(context, &mut list.results)
            .map_err(|error| error.context("failed to configure function"))?;
        run(context, &access(context)?, &config, list)
            .map_err(|error| error.context("failed to run function"))
    })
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
