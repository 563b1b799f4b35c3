//! Scripts, and what they print.

mod bounds;
mod dialect;
mod errors;
mod marks;
mod modules;

use std::sync::{Arc, Mutex};

use krm_sdk::{Context, ResourceList};

/// The log of a script, and then its error.
fn run(source: &str) -> String {
    run_in(Context::new(), source)
}

fn run_in(context: Context, source: &str) -> String {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&log);
    let context = context.with_log(move |line| sink.lock().unwrap().push(line.to_owned()));
    let mut list = ResourceList::new(Vec::new());
    list.function_config = Some(krm_starlark::script_config("s", source, &[]).unwrap());
    krm_sdk::execute(&krm_starlark::FUNCTION, &context, &mut list);
    let mut lines = log.lock().unwrap().clone();
    lines.extend(list.results.iter().map(ToString::to_string));
    lines.join("\n")
}

/// Each line is `EXPRESSION => its repr`, or `EXPRESSION !! part of its error`.
#[track_caller]
fn check(prelude: &str, table: &str) {
    let faults = table
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .filter_map(|line| {
            let (expression, expected) =
                line.split_once(" => ").or(line.split_once(" !! ")).unwrap();
            let output = run(&format!("{prelude}\nprint(repr({expression}))"));
            let error = output.split_once("error: ").map(|(_, error)| error);
            let holds = if line.contains(" => ") {
                output == expected
            } else {
                error.is_some_and(|error| error.contains(expected))
            };
            (!holds).then(|| format!("{line}\n  gave {output}\n"))
        });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}
