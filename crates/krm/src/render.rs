//! `krm render`.

use std::process::ExitCode;

use krm_core::Result;
use krm_engine::Registry;
use krm_package::{Packages, interrupt};
use krm_render::{Destination, Job, Verdict};

use crate::arguments::{Format, Render, refuse};
use crate::printers::{self, Detail};

pub(crate) fn run(arguments: &Render, verbosity: u8, registry: Registry) -> Result<ExitCode> {
    let paths = &arguments.paths;
    let is_one_package = !arguments.recursive && paths.len() == 1 && !paths[0].is_file();
    let detail = match verbosity {
        _ if arguments.output.quiet => Detail::Problems,
        0 if !is_one_package => Detail::Packages,
        _ => Detail::Steps,
    };
    let format = arguments.output.format(arguments.plan);
    if arguments.plan && format != Format::Text {
        refuse("--format needs stdout for the diagnostics; leave out --plan");
    }
    printers::tell(format, detail, |listener| {
        interrupt::install()?;
        let job = job_of(arguments, registry)?;
        if is_one_package && !arguments.plan {
            return Ok(job.render(&paths[0], listener));
        }
        let packages = Packages::find(paths, arguments.recursive)?;
        if job.check_nothing_is_passed_over(&packages, listener) == Verdict::Failed {
            return Ok(printers::failed(listener));
        }
        Ok(match &packages.folders[..] {
            folders if arguments.plan => {
                let verdicts = folders.iter().map(|folder| job.plan(folder, listener));
                verdicts.max().unwrap_or(Verdict::Passed)
            }
            [only] if needs_one_package(&job) => job.render(only, listener),
            _ if needs_one_package(&job) => refuse(
                "-o stdout, -o DIR, --results-dir and --render-status are for one package; for \
                 many, use -o unwrap, --for-apply or --format",
            ),
            folders => job.render_all(folders, listener),
        })
    })
}

fn job_of(arguments: &Render, registry: Registry) -> Result<Job> {
    let mut options = arguments
        .execution
        .options(registry, arguments.allow_exec)?;
    options.excludes_own_config = arguments.exclude_own_config;
    let mut job = arguments.output.job(options);
    job.writes_status = arguments.write_status;
    job.render_status.clone_from(&arguments.render_status);
    job.compares = arguments.compare;
    if arguments.compare {
        job.destination = Destination::Nowhere {
            checks: false,
            shows_diff: arguments.output.diff,
        };
    }
    Ok(job)
}

/// Whether a second package would overwrite what the first one gives.
fn needs_one_package(job: &Job) -> bool {
    matches!(job.destination, Destination::List | Destination::Folder(_))
        || job.results_folder.is_some()
        || job.render_status.is_some()
}
