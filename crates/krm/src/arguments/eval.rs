//! The flags of `krm eval`, which are those of `kpt fn eval`.

use std::path::PathBuf;

use clap::Args;
use krm_core::kptfile::{self, Stage};
use krm_core::{KubeObject, Result, Selector};
use krm_engine::Extras;

use super::pairs::{Pair, key_and_value, variable};
use super::{Execution, Output, refuse};

const SCRIPT_IMAGE: &str = "krm-functions/starlark:latest";

#[derive(Args)]
#[command(group = clap::ArgGroup::new("function").required(true).multiple(true))]
pub(crate) struct Eval {
    /// A folder, a file, or - for resources or a ResourceList on stdin
    #[arg(default_value = ".")]
    pub(crate) path: PathBuf,
    /// The function's image
    #[arg(short, long, group = "function")]
    image: Option<String>,
    /// A version or a constraint that replaces the image's tag
    #[arg(long)]
    tag: Option<String>,
    /// The function's command line
    #[arg(long, value_name = "COMMAND", group = "function")]
    #[arg(conflicts_with_all = ["image", "env", "mount", "as_current_user"])]
    pub(crate) exec: Option<String>,
    /// Run the Starlark script in a file, with the KEY=VALUE arguments as its `params`
    #[arg(long, value_name = "FILE", group = "function")]
    #[arg(conflicts_with_all = ["exec", "fn_config", "save"])]
    script: Option<PathBuf>,
    /// The function's config. Inside the folder, it is not among the function's items
    #[arg(long, value_name = "FILE", conflicts_with = "data")]
    pub(crate) fn_config: Option<PathBuf>,
    /// The config, as the data of a ConfigMap. A first word without = is its kind
    #[arg(last = true, value_name = "KEY=VALUE")]
    data: Vec<String>,
    /// Add the function to the Kptfile's pipeline once it has passed
    #[arg(short, long, requires = "stage")]
    save: bool,
    /// The list that --save adds it to
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = ["mutator", "validator"])]
    stage: Option<String>,
    /// Give an image a variable. A bare name passes the value that it has here
    #[arg(short, long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Give a container a mount, which is read-only without rw=true
    #[arg(long, value_name = "type=bind,src=DIR,dst=DIR", value_parser = mount)]
    mount: Vec<String>,
    /// Run a container as this user, and not as nobody
    #[arg(long)]
    as_current_user: bool,
    /// Refused, as by kpt
    #[arg(short = 'm', long, hide = true)]
    pub(crate) include_meta_resources: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    pub(crate) output: Output,
    #[command(flatten)]
    pub(crate) execution: Execution,
}

/// A resource is sent if it has all that the `match` flags say, and not all that the others say.
#[derive(Args)]
#[command(next_help_heading = "Selection", about = None, long_about = None)]
struct Selection {
    /// Send only the resources of this apiVersion
    #[arg(long, value_name = "VERSION")]
    match_api_version: Option<String>,
    /// Send only the resources of this kind
    #[arg(long, value_name = "KIND")]
    match_kind: Option<String>,
    /// Send only the resources of this name
    #[arg(long, value_name = "NAME")]
    match_name: Option<String>,
    /// Send only the resources in this namespace
    #[arg(long, value_name = "NAMESPACE")]
    match_namespace: Option<String>,
    /// Send only the resources with this label
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    match_labels: Vec<Pair>,
    /// Send only the resources with this annotation
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    match_annotations: Vec<Pair>,
    /// Hold back the resources of this apiVersion. All --exclude flags must hold together
    #[arg(long, value_name = "VERSION")]
    exclude_api_version: Option<String>,
    /// Hold back the resources of this kind
    #[arg(long, value_name = "KIND")]
    exclude_kind: Option<String>,
    /// Hold back the resources of this name
    #[arg(long, value_name = "NAME")]
    exclude_name: Option<String>,
    /// Hold back the resources in this namespace
    #[arg(long, value_name = "NAMESPACE")]
    exclude_namespace: Option<String>,
    /// Hold back the resources with this label
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    exclude_labels: Vec<Pair>,
    /// Hold back the resources with this annotation
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    exclude_annotations: Vec<Pair>,
}

impl Eval {
    /// The function, as a step of a Kptfile without its config.
    pub(crate) fn step(&self) -> kptfile::Step {
        let flags = &self.selection;
        let mut step = kptfile::Step::default();
        (step.image, step.exec, step.tag) =
            (self.image.clone(), self.exec.clone(), self.tag.clone());
        if self.script.is_some() {
            step.image.get_or_insert_with(|| SCRIPT_IMAGE.to_owned());
        }
        step.selectors.extend(selector(
            [
                &flags.match_api_version,
                &flags.match_kind,
                &flags.match_name,
                &flags.match_namespace,
            ],
            &flags.match_labels,
            &flags.match_annotations,
        ));
        step.exclude.extend(selector(
            [
                &flags.exclude_api_version,
                &flags.exclude_kind,
                &flags.exclude_name,
                &flags.exclude_namespace,
            ],
            &flags.exclude_labels,
            &flags.exclude_annotations,
        ));
        step
    }

    pub(crate) fn has_config(&self) -> bool {
        self.fn_config.is_some() || self.script.is_some() || !self.data.is_empty()
    }

    /// The config that the words after `--` stand for, with the script if there is one.
    pub(crate) fn config_from_words(&self) -> Result<KubeObject> {
        let (kind, words) = match &self.data[..] {
            [kind, words @ ..] if !kind.contains('=') => (Some(kind), words),
            words => (None, words),
        };
        let pairs = words.iter().map(|word| {
            key_and_value(word).unwrap_or_else(|advice| refuse(&format!("{word:?}: {advice}")))
        });
        if let Some(script) = &self.script {
            if let Some(word) = kind {
                refuse(&format!("{word:?}: a script's arguments are KEY=VALUE"));
            }
            return krm_catalog::script_config(script, &Vec::from_iter(pairs));
        }
        let mut config = KubeObject::from_arguments(pairs)?;
        if let Some(kind) = kind {
            config.set_string("kind", kind)?;
        }
        Ok(config)
    }

    pub(crate) fn saves_in(&self) -> Option<Stage> {
        match self.stage.as_deref().filter(|_| self.save)? {
            "validator" => Some(Stage::Validators),
            _ => Some(Stage::Mutators),
        }
    }

    pub(crate) fn extras(&self) -> Extras {
        let mut extras = Extras::default();
        extras.environment = self.env.iter().filter_map(|text| variable(text)).collect();
        extras.mounts.clone_from(&self.mount);
        extras.runs_as_current_user = self.as_current_user;
        extras
    }
}

/// `None` if no flag is given.
fn selector(
    identity: [&Option<String>; 4],
    labels: &[Pair],
    annotations: &[Pair],
) -> Option<Selector> {
    let [api_version, kind, name, namespace] =
        identity.map(|flag| flag.clone().unwrap_or_default());
    let mut selector = Selector::new()
        .api_version(api_version)
        .kind(kind)
        .name(name)
        .namespace(namespace);
    for (key, value) in labels {
        selector = selector.label(key, value);
    }
    for (key, value) in annotations {
        selector = selector.annotation(key, value);
    }
    (!selector.is_empty()).then_some(selector)
}

/// kpt's way to write a mount, as a container engine takes it.
fn mount(text: &str) -> Result<String, String> {
    let (mut kind, mut source, mut target, mut is_writable) = (None, None, None, false);
    for part in text.split(',') {
        match part.split_once('=') {
            Some(("type", value)) => kind = Some(value),
            Some(("src" | "source", value)) => source = Some(value),
            Some(("dst" | "target", value)) => target = Some(value),
            Some(("rw", value @ ("true" | "false"))) => is_writable = value == "true",
            _ => return Err(format!("`{part}` is none of type=, src=, dst= and rw=true")),
        }
    }
    let (Some(kind), Some(target)) = (kind, target) else {
        return Err("a mount needs type= and dst=".to_owned());
    };
    let mut mount = format!("type={kind}");
    if let Some(source) = source.filter(|_| kind == "bind") {
        let absolute = std::path::absolute(source).map_err(|error| error.to_string())?;
        mount += &format!(",source={}", absolute.display());
    } else if let Some(source) = source {
        mount += &format!(",source={source}");
    }
    Ok(format!(
        "{mount},target={target}{}",
        if is_writable { "" } else { ",readonly" }
    ))
}
