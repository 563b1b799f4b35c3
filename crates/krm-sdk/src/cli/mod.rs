//! A function as a binary.

mod call;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use krm_core::host::Allowed;
use krm_core::{Context, Docs, Error, Function, KubeObject, Processor, Result, Tag};
use krm_package::{input, loose};

use self::call::{Call, Stderr, print};

const TAG_VARIABLE: &str = "KRM_FN_AS_TAG";
const ALLOW_VARIABLE: &str = "KRM_ALLOW";

const OUTPUT: &str = "output-flag";
const SCHEMA: &str = "schema-flag";
const ALLOW: &str = "allow-flag";
const IN_PLACE: &str = "in-place-flag";

/// The exit code for a wrong command line, as clap's.
const USAGE: u8 = 2;

/// Runs a function as the whole program. Prefer [`Cli`] to add a flag.
///
/// With no arguments it reads a `ResourceList` on stdin and writes one on stdout, as hosts expect. Files of resources,
/// `--fn-config FILE` and `key=value` arguments are for people. After a failure it exits with 1, and repeats each error
/// on stderr, since kustomize and Porch show nothing else.
#[expect(
    clippy::needless_pass_by_value,
    reason = "callers pass a temporary, and should need no `&`"
)]
pub fn main(function: impl Processor, docs: Docs) -> ExitCode {
    Cli::new(docs).run(&function)
}

/// As [`main`], for a [`Function`], which has its docs.
pub fn main_of(function: Function) -> ExitCode {
    main(function, function.docs())
}

type MakeConfig =
    fn(path: &str, content: &str, arguments: &[(String, String)]) -> Result<KubeObject>;

/// The command line of [`main`], with more ways to give the config.
#[derive(Debug)]
#[must_use]
pub struct Cli {
    docs: Docs,
    config_flags: Vec<(&'static str, &'static str, MakeConfig)>,
    schema: Option<fn() -> String>,
}

impl Cli {
    /// The standard command line.
    pub fn new(docs: Docs) -> Self {
        Self {
            docs,
            config_flags: Vec::new(),
            schema: None,
        }
    }

    /// Adds `--schema`, which prints the JSON Schema of the config. With the feature `schema`,
    /// `schema::of_runner::<R>` derives that text from the config's type.
    pub fn schema(mut self, schema: fn() -> String) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Adds `--NAME FILE`, for which `make_config` turns the file's path, its text and the `key=value` arguments into
    /// the config.
    pub fn config_flag(
        mut self,
        name: &'static str,
        help: &'static str,
        make_config: MakeConfig,
    ) -> Self {
        self.config_flags.push((name, help, make_config));
        self
    }

    /// Runs a function as the whole program.
    pub fn run(self, function: &impl Processor) -> ExitCode {
        let stderr = Stderr::default();
        let outcome = match self.command().try_get_matches() {
            Ok(matches) => self.dispatch(function, &matches, &stderr),
            Err(error) => {
                drop(error.print());
                return if error.use_stderr() {
                    USAGE.into()
                } else {
                    ExitCode::SUCCESS
                };
            }
        };
        outcome.unwrap_or_else(|error| {
            stderr.tell(error.finding());
            ExitCode::FAILURE
        })
    }

    fn command(&self) -> Command {
        let file_flag = |name: &'static str| {
            Arg::new(name)
                .long(name)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
        };
        let own_flags = self
            .config_flags
            .iter()
            .map(|&(name, help, _)| file_flag(name).help(help).conflicts_with("fn-config"));
        Command::new(self.docs.name())
            .version(self.docs.version())
            .before_help(self.docs.help())
            .arg(
                Arg::new("inputs")
                    .value_name("FILE|KEY=VALUE")
                    .num_args(0..)
                    .action(ArgAction::Append)
                    .value_parser(value_parser!(OsString))
                    .help(
                        "Files or folders of resources (- is stdin), and the config's data. With \
                         no file, stdin is a ResourceList",
                    ),
            )
            .arg(file_flag("fn-config").help("Take the config from a file"))
            .args(own_flags)
            .args(self.output_flags())
            .arg(
                Arg::new("as-tag")
                    .long("as-tag")
                    .value_name("TAG")
                    .help(format!(
                        "Follow the rules of an older image tag [env: {TAG_VARIABLE}]"
                    )),
            )
            .arg(
                Arg::new("doc")
                    .long("doc")
                    .action(ArgAction::SetTrue)
                    .help("Print the documentation as JSON"),
            )
    }

    /// A config flag of the same name is older than these, and keeps its name.
    fn output_flags(&self) -> impl Iterator<Item = Arg> {
        let output = Arg::new(OUTPUT)
            .short('o')
            .long("output")
            .value_name("FORM")
            .value_parser(["stdout", "unwrap"])
            .help("Print a ResourceList (stdout), or plain documents (unwrap)");
        let in_place = Arg::new(IN_PLACE)
            .long("in-place")
            .action(ArgAction::SetTrue)
            .help("Write the changes back into the files");
        let allow = Arg::new(ALLOW)
            .long("allow")
            .value_name("CODE[,CODE]")
            .action(ArgAction::Append)
            .value_parser(str::parse::<Allowed>)
            .help(format!(
                "Lower the errors with these codes to warnings [env: {ALLOW_VARIABLE}]"
            ));
        let is_free = |flag: &Arg| {
            self.config_flags
                .iter()
                .all(|(name, ..)| flag.get_long() != Some(name))
        };
        let schema = (self.schema.is_some() || self.docs.schema().is_some()).then(|| {
            Arg::new(SCHEMA)
                .long("schema")
                .action(ArgAction::SetTrue)
                .help("Print the JSON Schema of the config")
        });
        [output, in_place, allow]
            .into_iter()
            .chain(schema)
            .filter(is_free)
    }

    fn dispatch(
        &self,
        function: &dyn Processor,
        matches: &ArgMatches,
        stderr: &Stderr,
    ) -> Result<ExitCode> {
        let is_set = |flag| matches!(matches.try_get_one(flag), Ok(Some(true)));
        if is_set("doc") {
            let metadata = self
                .docs
                .metadata()
                .inspect_err(|error| stderr.say(&format!("warning: {error}")));
            return print(&(self.docs.to_json(&metadata.unwrap_or_default())? + "\n"));
        } else if is_set(SCHEMA) {
            let derived = self.schema.map(|schema| schema());
            return print(
                derived
                    .as_deref()
                    .or(self.docs.schema())
                    .unwrap_or_default(),
            );
        }
        let lossy = |text: OsString| text.to_string_lossy().into_owned();
        let environment = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
        let context = self
            .context(matches)?
            .with_environment(environment)
            .with_allowed(allowed_by(matches)?)
            .as_own_program();
        let (paths, arguments) = split_inputs(matches.get_many("inputs").into_iter().flatten());
        if paths.is_empty() && io::stdin().is_terminal() {
            context.log(self.command().render_help());
            return Ok(USAGE.into());
        }
        let call = Call {
            function,
            context: in_folder_of(&paths, context),
            config: self.config(matches, &arguments)?,
            config_file: matches
                .get_one::<PathBuf>("fn-config")
                .map(PathBuf::as_path),
            paths,
            stderr,
        };
        match matches.try_get_one::<String>(OUTPUT).ok().flatten() {
            None if is_set(IN_PLACE) => call.in_place(),
            Some(_) if is_set(IN_PLACE) => {
                stderr.say("error: --in-place prints nothing, so it cannot be used with -o");
                Ok(USAGE.into())
            }
            Some(form) if form == "unwrap" => call.print_documents(),
            _ => call.print_list(self.docs.name()),
        }
    }

    fn context(&self, matches: &ArgMatches) -> Result<Context> {
        let from_environment =
            || std::env::var_os(TAG_VARIABLE).map(|tag| tag.to_string_lossy().into_owned());
        let tag = matches
            .get_one::<String>("as-tag")
            .cloned()
            .or_else(from_environment)
            .filter(|tag| !tag.is_empty());
        let Some(tag) = tag.map(Tag::new) else {
            return Ok(Context::new());
        };
        let metadata = self.docs.metadata()?;
        if metadata.stands_in_for(&tag) {
            return Ok(Context::new().with_tag(tag));
        }
        let known = if metadata.stands_in_for.is_empty() {
            "none".to_owned()
        } else {
            metadata.stands_in_for.join(", ")
        };
        Err(Error::new(format!(
            "{} does not know the rules of the tag `{tag}`, from --as-tag or {TAG_VARIABLE}; it knows: {known}",
            self.docs.name()
        )))
    }

    fn config(
        &self,
        matches: &ArgMatches,
        arguments: &[(String, String)],
    ) -> Result<Option<KubeObject>> {
        for &(name, _, make_config) in &self.config_flags {
            if let Some(path) = matches.get_one::<PathBuf>(name) {
                let bytes = input::read_argument(path)?;
                let text = input::text(&bytes).map_err(|error| error.context(path.display()))?;
                return make_config(&path.display().to_string(), &text, arguments).map(Some);
            }
        }
        match (matches.get_one::<PathBuf>("fn-config"), arguments) {
            (None, []) => Ok(None),
            (None, _) => {
                KubeObject::from_arguments(arguments.iter().map(|(key, value)| (key, value)))
                    .map(Some)
            }
            (Some(path), []) => loose::read_config(path).map(Some),
            (Some(_), _) => Err(Error::new(
                "give the config by --fn-config or by key=value arguments, not both",
            )),
        }
    }
}

fn allowed_by(matches: &ArgMatches) -> Result<Allowed> {
    if let Ok(Some(given)) = matches.try_get_many::<Allowed>(ALLOW) {
        return Ok(given.copied().collect());
    }
    let text = std::env::var(ALLOW_VARIABLE).unwrap_or_default();
    text.parse()
        .map_err(|advice| Error::new(format!("{ALLOW_VARIABLE}: {advice}")))
}

/// An argument with `=` is data, unless a file or a folder has that name.
fn split_inputs<'a>(
    inputs: impl Iterator<Item = &'a OsString>,
) -> (Vec<PathBuf>, Vec<(String, String)>) {
    let (mut paths, mut arguments) = (Vec::new(), Vec::new());
    for input in inputs {
        match input.to_str().and_then(|text| text.split_once('=')) {
            Some((key, value)) if !key.is_empty() && !Path::new(input).exists() => {
                arguments.push((key.into(), value.into()))
            }
            _ => paths.push(input.into()),
        }
    }
    (paths, arguments)
}

/// The paths of a config start from the folder of the first input, as they would from a package's.
fn in_folder_of(inputs: &[PathBuf], context: Context) -> Context {
    let first = inputs.first().filter(|path| *path != "-");
    match first.and_then(|path| krm_package::paths::folder_of(path).canonicalize().ok()) {
        Some(folder) => context
            .with_root_folder(crate::Reach::default_root(&folder).to_owned())
            .with_folder(folder),
        None => context,
    }
}
