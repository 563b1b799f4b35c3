//! `krm` in the place of a container engine.
//!
//! kpt and kustomize run a function's image with `docker run`. Started through a link named
//! `docker` or `podman`, `krm` answers that call with the built-in, and refuses all else.

mod run_call;

use std::path::Path;
use std::process::ExitCode;

use krm_core::host::printable;
use krm_core::{Context, Error, ResourceList, Result};
use krm_engine::{Call, Image, InProcess, Outcome, Permissions, Registry, Target};
use krm_package::input;

use self::run_call::RunCall;
use crate::streams;

/// The exit code of an engine that could not start the container.
const CANNOT_RUN: u8 = 125;

/// The oldest docker that kpt accepts.
const VERSION: &str = "20.10.0";

/// The engine's name, if the program was started under one.
pub(crate) fn name() -> Option<&'static str> {
    let started_as = std::env::args_os().next()?;
    let stem = Path::new(&started_as).file_stem()?;
    ["docker", "podman", "nerdctl"]
        .into_iter()
        .find(|engine| stem == *engine)
}

pub(crate) fn run(engine: &str, registry: &Registry) -> ExitCode {
    let words = std::env::args_os().skip(1);
    let words: Vec<String> = words
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let outcome = match words.split_first() {
        Some((command, _)) if command == "version" => streams::print(&format!("{VERSION}\n")),
        Some((command, rest)) if command == "run" => {
            RunCall::parse(rest).and_then(|call| call.answer(registry))
        }
        _ => Err(Error::new("it answers only `run` and `version`")),
    };
    outcome.unwrap_or_else(|error| {
        let error = error.context(format_args!("this `{engine}` is a link to krm"));
        streams::say(&format!("error: {}\n", printable(&error.to_string())));
        CANNOT_RUN.into()
    })
}

impl RunCall {
    fn answer(self, registry: &Registry) -> Result<ExitCode> {
        let image = Image::parse(&self.image)?;
        let Some((Target::Builtin(function, tag), _)) = registry.resolve(&image, None) else {
            let hint = registry.near_miss(&image);
            let hint = hint.unwrap_or_else(|| "`krm list` shows what is".to_owned());
            return Err(Error::new(format!("{image} is not built in; {hint}")));
        };
        if self.wants_help {
            return streams::print(&(function.docs().help() + "\n"));
        }
        // The caller expects a container, which sees none of this machine's files or programs.
        let mut permissions = Permissions::none();
        permissions.network = self.allows_network;
        let input = input::read_stdin()?;
        let report = Call::new(&InProcess::new(function, tag, permissions))
            .with_context(Context::new().with_environment(self.environment))
            .on_text(&input);
        streams::say(&printable(&report.log));
        if let Outcome::Passed(output) = &report.outcome {
            return streams::print(&String::from_utf8_lossy(output));
        }

        // kustomize shows only stderr, and kpt takes the results from the list.
        for error in report.results.errors() {
            streams::say(&format!("{}\n", printable(&error.to_string())));
        }
        if let Outcome::Failed(failure) = report.outcome
            && let Some(error) = failure.error
        {
            return Err(error);
        }
        let mut list = ResourceList::parse(input)?;
        list.results = report.results;
        streams::print(&list.to_yaml()?).map(|_| ExitCode::FAILURE)
    }
}
