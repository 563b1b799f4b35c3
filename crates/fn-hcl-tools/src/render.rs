//! `render`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hcl_compose::manifests::{self, RESOURCE_NAME, from_yaml};
use hcl_compose::{Matcher, Observed, Outcome, Program, Request};
use hcl_lang::Value;
use krm_yaml::{Document, Input};

use crate::{files, module, print, report};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A YAML file with the composite resource
    #[arg(value_name = "XR.yaml")]
    composite: PathBuf,
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A file or folder of the composed resources that exist
    #[arg(short, long, value_name = "PATH")]
    observed_resources: Vec<PathBuf>,
    /// A file or folder of the resources that requirements select from
    #[arg(short, long, value_name = "PATH", visible_alias = "required-resources")]
    extra_resources: Vec<PathBuf>,
    /// A key of the context, from a JSON or YAML file
    #[arg(long, value_name = "KEY=FILE", value_delimiter = ';')]
    context_files: Vec<String>,
    /// A key of the context, as JSON or YAML. It wins over a file
    #[arg(long, value_name = "KEY=VALUE")]
    context_values: Vec<String>,
    /// Also print the context that later steps would get
    #[arg(short = 'c', long)]
    include_context: bool,
    /// Show the composite as not ready while a resource is deferred, as the function's holdReadiness does
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true")]
    hold_readiness: Option<bool>,
    /// Fail if a block is deferred
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let request = read_request(arguments)?;
    let (_, candidates): (Vec<_>, Vec<_>) =
        read_all(&arguments.extra_resources)?.into_iter().unzip();
    let failed = |fatal| report::failure(&fatal, "render failed");
    let program = Program::from_files(&module::load(&arguments.dir)?).map_err(failed)?;
    let outcome = program
        .settle(request.clone(), &candidates, &|| false)
        .map_err(failed)?;

    for deferral in &outcome.deferred {
        report::deferral(program.sources(), deferral);
    }
    for warning in outcome.other_warnings() {
        report::warning(program.sources(), warning);
    }
    check_namespaces(&outcome, &candidates)?;
    warn_of_deletions(&outcome, &request);
    let deferred = outcome.deferred.len();
    ensure!(
        !arguments.strict || deferred == 0,
        "--strict allows no deferred block, but the run has {deferred}"
    );

    let observed = &request.composite.resource;
    let status = Value::object(outcome.status.clone().map(|status| ("status", status)));
    let mut conditions = outcome.conditions().to_vec();
    if arguments.hold_readiness == Some(true) && program.is_unfinished(&outcome) {
        conditions.insert(0, manifests::CREATING);
    }
    let mut documents = vec![manifests::composite(observed, &status, &conditions)];
    for (name, own) in &outcome.resources {
        documents.push(manifests::composed(observed, name, &own.body));
    }
    if arguments.include_context {
        let given = request
            .context
            .into_iter()
            .map(|(key, value)| (key.into(), value));
        documents.push(manifests::context(Value::object(
            given.chain(outcome.context),
        )));
    }
    let uncommented = documents.into_iter().map(|own| (String::new(), own));
    print(&manifests::documents(uncommented)?)
}

/// Lists every observed resource that the outcome lacks.
fn warn_of_deletions(outcome: &Outcome, request: &Request) {
    for name in request.resources.keys() {
        if !outcome.resources.contains_key(name.as_str()) {
            report::tell(&format!(
                "Warning: resource {name} exists but is not desired, so Crossplane would delete it\n"
            ));
        }
    }
}

/// Offline, a name alone finds a resource in any namespace. In a cluster it finds only one that
/// has no namespace, so the outcome would not be Crossplane's.
fn check_namespaces(outcome: &Outcome, candidates: &[Value]) -> Result<()> {
    fn namespaced_identity(resource: &Value) -> Option<[&str; 3]> {
        let namespace = resource.text_at(&["metadata", "namespace"])?;
        (!namespace.is_empty()).then_some([
            resource.text_at(&["apiVersion"])?,
            resource.text_at(&["kind"])?,
            resource.text_at(&["metadata", "name"])?,
        ])
    }
    let namespaced: HashSet<_> = candidates.iter().filter_map(namespaced_identity).collect();
    for (label, selector) in &outcome.requirements {
        if let (Matcher::Name(name), None) = (&selector.matcher, &selector.namespace)
            && namespaced.contains(&[&*selector.api_version, &selector.kind, name])
        {
            bail!(
                "requirement {label} has no namespace, so Crossplane would not find the \
                 namespaced {} {name}; add `namespace` to its `select`",
                selector.kind
            );
        }
    }
    Ok(())
}

fn read_request(arguments: &Arguments) -> Result<Request> {
    let mut request = Request::default();
    request.composite = match &read_resources(&arguments.composite)?[..] {
        [(_, only)] => only.clone().into(),
        all => bail!(
            "{} must hold one composite resource, but has {}",
            arguments.composite.display(),
            all.len()
        ),
    };
    request.resources = by_name(read_all(&arguments.observed_resources)?)?;
    let of_files = arguments.context_files.iter().map(|pair| (pair, true));
    for (pair, is_file) in of_files.chain(arguments.context_values.iter().map(|pair| (pair, false)))
    {
        let (key, given) = pair
            .split_once('=')
            .ok_or_else(|| anyhow!("give context as KEY=…, not as `{pair}`"))?;
        let (name, text) = if is_file {
            (given, files::read_text(given.as_ref())?)
        } else {
            (key, given.to_owned())
        };
        request.context.insert(
            key.to_owned(),
            from_yaml(Document::parse(Input::named(name, text))?.root()),
        );
    }
    Ok(request)
}

fn by_name(resources: Vec<(String, Value)>) -> Result<BTreeMap<String, Observed>> {
    let mut named = BTreeMap::new();
    for (place, resource) in resources {
        let name = resource.text_at(&["metadata", "annotations", RESOURCE_NAME]);
        let name = name.with_context(|| {
            format!("{place}: an observed resource needs the annotation {RESOURCE_NAME}, with its name in the module")
        })?;
        let is_new = named
            .insert(name.to_owned(), resource.clone().into())
            .is_none();
        ensure!(
            is_new,
            "{place}: another observed resource is named {name} too"
        );
    }
    Ok(named)
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<(String, Value)>> {
    let mut found = Vec::new();
    for path in paths {
        let mut inside = if path.is_dir() {
            files::list(path)?
        } else {
            vec![path.clone()]
        };
        inside.retain(|file| file == path || files::has_extension(file, &["yaml", "yml", "json"]));
        for file in inside {
            found.extend(read_resources(&file)?);
        }
    }
    Ok(found)
}

/// Each with its place. A `List`, as `kubectl get` prints it, gives its items.
fn read_resources(path: &Path) -> Result<Vec<(String, Value)>> {
    let stream = files::read_yaml(path)?;
    let roots = stream
        .documents()
        .iter()
        .map(Document::root)
        .filter(|root| !root.is_null());
    let resources = roots.flat_map(|root| {
        match (
            root.get("kind").and_then(|kind| kind.text()),
            root.get("items"),
        ) {
            (Some("List"), Some(items)) => items.items().collect(),
            _ => vec![root],
        }
    });
    let placed = resources.map(|resource| {
        ensure!(resource.is_mapping(), resource.mismatch("a resource"));
        let place = resource
            .position()
            .map_or_else(|| path.display().to_string(), |own| own.to_string());
        Ok((place, from_yaml(resource)))
    });
    placed.collect()
}
