//! A function as a binary.

pub(crate) mod files;
mod folders;
mod in_place;

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use krm_yaml::{Document, Stream};

use crate::host::{Budget, printable};
use crate::input::read_stdin;
use crate::object::members::process_members;
use crate::{
    Context, Docs, Error, KubeObject, Processor, ResourceList, Result, Severity, Tag, execute,
};

const TAG_VARIABLE: &str = "KRM_FN_AS_TAG";

const OUTPUT: &str = "output-flag";
const SCHEMA: &str = "schema-flag";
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
        let outcome = match self.command().try_get_matches() {
            Ok(matches) => self.dispatch(function, &matches),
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
            Context::new().log(printable(&error.finding().to_string()));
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
        let is_free = |flag: &Arg| {
            self.config_flags
                .iter()
                .all(|(name, ..)| flag.get_long() != Some(name))
        };
        let schema = self.schema.map(|_| {
            Arg::new(SCHEMA)
                .long("schema")
                .action(ArgAction::SetTrue)
                .help("Print the JSON Schema of the config")
        });
        [output, in_place].into_iter().chain(schema).filter(is_free)
    }

    fn dispatch(&self, function: &impl Processor, matches: &ArgMatches) -> Result<ExitCode> {
        if matches.get_flag("doc") {
            let metadata = self
                .docs
                .metadata()
                .inspect_err(|error| Context::new().log(format_args!("warning: {error}")));
            let json = self.docs.to_json(&metadata.unwrap_or_default())?;
            return finish_writing(writeln!(io::stdout(), "{json}"), true);
        }
        if let (Some(schema), Ok(Some(true))) = (self.schema, matches.try_get_one(SCHEMA)) {
            return finish_writing(io::stdout().write_all(schema().as_bytes()), true);
        }
        let lossy = |text: OsString| text.to_string_lossy().into_owned();
        let environment = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
        let context = self.context(matches)?.with_environment(environment);
        let (paths, arguments) =
            files::split_inputs(matches.get_many("inputs").into_iter().flatten());
        if paths.is_empty() && io::stdin().is_terminal() {
            context.log(self.command().render_help());
            return Ok(USAGE.into());
        }
        let config = self.config(matches, &arguments)?;
        let config_file = matches
            .get_one::<PathBuf>("fn-config")
            .map(PathBuf::as_path);
        let output = matches.try_get_one::<String>(OUTPUT).ok().flatten();
        let unwraps = output.is_some_and(|output| output == "unwrap");
        if matches
            .try_get_one(IN_PLACE)
            .is_ok_and(|flag| flag == Some(&true))
        {
            if output.is_some() {
                context.log("error: --in-place prints nothing, so it cannot be used with -o");
                return Ok(USAGE.into());
            }
            let (files, mut list) = in_place::Files::read(&paths, config_file)?;
            let on_members = |context: &Context, list: &mut ResourceList| {
                process_members(function, context, list)
            };
            if !run_on(&on_members, &context, config, &mut list, Severity::Warning) {
                return Ok(ExitCode::FAILURE);
            }
            return files.write(list.items).map(|()| ExitCode::SUCCESS);
        }

        let (mut list, read_files) = match paths[..] {
            [] if unwraps => files::read_list(&["-".into()], None)?,
            [] => (read_list(self.docs.name())?, HashSet::new()),
            _ => files::read_list(&paths, config_file)?,
        };
        if unwraps {
            // What comes next in the pipe may be kubectl, so a failure prints nothing.
            if !run_on(function, &context, config, &mut list, Severity::Warning) {
                return Ok(ExitCode::FAILURE);
            }
            let documents = list
                .items
                .iter()
                .map(|item| Document::from(item.copy_as_new().entry().clone()));
            let text = documents.collect::<Stream>().to_yaml()?;
            return finish_writing(io::stdout().write_all(text.as_bytes()), true);
        }
        let succeeded = run_on(function, &context, config, &mut list, Severity::Error);
        if !paths.is_empty() {
            files::forget_placement(&mut list, |file| read_files.contains(file));
        }
        let written = list.write(io::stdout().lock());
        // The process is about to end, and freeing a large tree takes time.
        std::mem::forget(list);
        finish_writing(written, succeeded)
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
                return make_config(
                    &path.display().to_string(),
                    &files::read_text(path)?,
                    arguments,
                )
                .map(Some);
            }
        }
        match (matches.get_one::<PathBuf>("fn-config"), arguments) {
            (None, []) => Ok(None),
            (None, _) => {
                KubeObject::from_arguments(arguments.iter().map(|(key, value)| (key, value)))
                    .map(Some)
            }
            (Some(path), []) => files::read_config(path).map(Some),
            (Some(_), _) => Err(Error::new(
                "give the config by --fn-config or by key=value arguments, not both",
            )),
        }
    }
}

/// Runs the function, and repeats on stderr each result that is at least as serious as `shown`.
fn run_on(
    function: &impl Processor,
    context: &Context,
    config: Option<KubeObject>,
    list: &mut ResourceList,
    shown: Severity,
) -> bool {
    if config.is_some() {
        list.function_config = config;
    }
    let succeeded = execute(function, context, list);
    for result in list
        .results
        .iter()
        .filter(|result| result.severity <= shown)
    {
        context.log(printable(&result.to_string()));
    }
    succeeded
}

fn read_list(name: &str) -> Result<ResourceList> {
    let refuse = |error: Error| error.context("cannot read the ResourceList on stdin");
    let parsed = Budget::new()?.parse(None, read_stdin()?).map_err(refuse)?;
    let stream = parsed.map_err(|error| refuse(error.into()))?;
    let mut documents = stream
        .documents()
        .iter()
        .filter(|each| !each.root().is_null());
    let (first, second) = (documents.next(), documents.next());
    let kind = first.and_then(|first| first.root().get("kind")?.as_str());
    let may_be_resources = second.is_some() || kind.is_some_and(|kind| kind != "ResourceList");
    let list = stream.into_document().map_err(Error::from);
    list.and_then(ResourceList::from_document).map_err(|error| {
        if !may_be_resources {
            return refuse(error);
        }
        refuse(error).reword(|message| format!("{message}; for plain resources, run `{name} -`"))
    })
}

fn finish_writing(written: io::Result<()>, succeeded: bool) -> Result<ExitCode> {
    match written {
        Ok(()) if succeeded => Ok(ExitCode::SUCCESS),
        // The reader left on purpose, as `head` does, so there is nothing to say.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from(error).context("cannot write stdout"))
        }
        _ => Ok(ExitCode::FAILURE),
    }
}
