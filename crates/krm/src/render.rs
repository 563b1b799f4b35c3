//! `krm render`, and the writing that `krm eval` shares.

use std::fmt::Write;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use krm_render::{Plan, Rendered, Runner, Tree, output, status};
use krm_sdk::{Error, KubeObject, Result};

use crate::DIFFERS;
use crate::arguments::{Destination, Render};
use crate::progress::Progress;
use crate::terminal::{self, Painter, printable, say};

pub(crate) fn run(arguments: &Render) -> Result<ExitCode> {
    let destination = &arguments.destination;
    if arguments.allow_alpha_wasm {
        return Err(Error::new(
            "WebAssembly steps are not supported; render without --allow-alpha-wasm",
        ));
    }
    destination.check_folder()?;
    let options = arguments.execution.options(arguments.allow_exec)?;
    // The process ends with the render, and freeing large trees takes time.
    let tree = ManuallyDrop::new(Tree::of_package(&arguments.folder));
    let plan = tree
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|tree| Ok((tree, Plan::of(tree, &options)?)));
    let mut progress = Progress::new(
        plan.iter()
            .flat_map(|(_, plan)| plan.packages())
            .map(|(_, steps)| steps.len())
            .sum(),
    );
    let mut rendered = match &plan {
        Ok((_, plan)) if arguments.plan => return print_plan(plan),
        Ok((tree, plan)) => {
            (progress.traced, progress.compares) =
                (destination.trace.then_some(*tree), arguments.compare);
            plan.run(tree.items(), &mut progress)
        }
        Err(error) => error.clone().into(),
    };

    let plan = plan.as_ref().ok().map(|(_, plan)| plan);
    let outcome = tree
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|tree| conclude(arguments, tree, plan, &rendered));
    rendered.failure = outcome.as_ref().err().cloned();
    if let Some(path) = &arguments.render_status {
        write_file(path, &status::porch_status(&rendered)?)?;
    }
    destination.write_results(&rendered)?;
    let code = outcome.map(|code| {
        if progress.differing > 0 {
            DIFFERS.into()
        } else {
            code
        }
    });
    std::mem::forget(rendered);
    code
}

fn conclude(
    arguments: &Render,
    tree: &Tree,
    plan: Option<&Plan<'_>>,
    rendered: &Rendered,
) -> Result<ExitCode> {
    let destination = &arguments.destination;
    let is_in_place = destination.is_in_place() && !arguments.compare;
    let with_status = |mut items: Vec<KubeObject>| {
        if is_in_place && (arguments.write_status || status::is_in_kptfile(tree)) {
            status::set_in_kptfile(tree, rendered, &mut items)?;
        }
        Ok::<_, Error>(items)
    };
    let passed = rendered
        .records
        .iter()
        .filter(|record| record.exit_code == 0)
        .count();
    let count = format!(
        "{passed} function(s) in {} package(s).\n",
        rendered.packages
    );

    if let Some(failure) = &rendered.failure {
        let saves = is_in_place && plan.is_some_and(Plan::saves_on_failure);
        let items = with_status(if saves {
            rendered.items.clone()
        } else {
            tree.items()
        });
        let saved = items.and_then(|items| tree.changes(&items)?.without_deletions().commit());
        match saved {
            Err(error) => terminal::report(&error),
            Ok(()) if saves && passed > 0 => say(&format!("Partially executed {count}")),
            Ok(()) if saves => say(&format!(
                "Failed to execute any functions in {} package(s).\n",
                rendered.packages
            )),
            Ok(()) => {}
        }
        return Err(failure.clone());
    }
    if arguments.compare && !destination.diff {
        return Ok(ExitCode::SUCCESS);
    }
    let code = destination.deliver(tree, &with_status(rendered.items.clone())?)?;
    if is_in_place {
        say(&format!("Successfully executed {count}"));
    }
    for step in plan
        .filter(|_| code == DIFFERS.into())
        .map(|plan| plan.restless_steps(rendered.items.clone()))
        .unwrap_or_default()
    {
        let name = step
            .written
            .name
            .as_ref()
            .map(|name| format!("{name}, "))
            .unwrap_or_default();
        say(&printable(&format!(
            "The step {name}\"{}\" never settles: each render changes its output again.\n",
            step.function()
        )));
    }
    Ok(code)
}

fn print_plan(plan: &Plan<'_>) -> Result<ExitCode> {
    let (mut text, mut can_run) = (String::new(), true);
    for (package, steps) in plan.packages().filter(|(_, steps)| !steps.is_empty()) {
        _ = writeln!(text, "Package \"{package}\":");
        for step in steps {
            _ = writeln!(
                text,
                "  {} \"{}\": {}",
                step.stage.key().trim_end_matches('s'),
                step.function(),
                step.runner
            );
            if let Runner::Unavailable(error) = &step.runner {
                _ = writeln!(text, "    {error}");
                can_run = false;
            }
        }
    }
    terminal::print(&printable(&text)).map(|code| if can_run { code } else { ExitCode::FAILURE })
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(path, text));
    written.map_err(|error| {
        Error::from(error).context(format_args!("cannot write {}", path.display()))
    })
}

impl Destination {
    fn is_in_place(&self) -> bool {
        self.output.is_none() && !self.check && !self.diff
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|output| *output != "stdout" && *output != "unwrap")
    }

    /// Before anything runs.
    pub(crate) fn check_folder(&self) -> Result<()> {
        self.folder().map_or(Ok(()), output::check_new_folder)
    }

    pub(crate) fn print(&self, tree: Option<&Tree>, items: &[KubeObject]) -> Result<ExitCode> {
        let unwraps = self
            .output
            .as_deref()
            .is_some_and(|output| output == "unwrap");
        terminal::print(&if unwraps {
            output::documents(items)?
        } else {
            output::resource_list(tree, items)?
        })
    }

    pub(crate) fn deliver(&self, tree: &Tree, items: &[KubeObject]) -> Result<ExitCode> {
        match (self.folder(), &self.output) {
            (Some(folder), _) => {
                return output::to_folder(tree, items, folder).map(|()| ExitCode::SUCCESS);
            }
            (None, Some(_)) => return self.print(Some(tree), items),
            (None, None) => {}
        }
        let changes = tree.changes(items)?;
        if self.is_in_place() {
            return changes.commit().map(|()| ExitCode::SUCCESS);
        }
        let code = terminal::print(&if self.diff {
            Painter::of(&std::io::stdout()).diff(&changes.diff())
        } else {
            String::new()
        })?;
        if !self.check || changes.is_empty() {
            return Ok(code);
        }
        say(&changes
            .paths()
            .map(|path| format!("Would change {}\n", printable(&path)))
            .collect::<String>());
        Ok(DIFFERS.into())
    }

    pub(crate) fn write_results(&self, rendered: &Rendered) -> Result<()> {
        let Some(path) = self
            .results_dir
            .as_ref()
            .map(|folder| folder.join("results.yaml"))
        else {
            return Ok(());
        };
        write_file(&path, &status::results_file(rendered)?)?;
        say(&format!("For complete results, see {}\n", path.display()));
        Ok(())
    }
}
