//! Golden tests: a folder for each case, compared with a snapshot by [insta](https://insta.rs).
//!
//! | In a case's folder | Meaning |
//! |---|---|
//! | `*.yaml`, `*.yml`, `*.json`, `Kptfile` | The items, in name order. Names that start with `_` are left out |
//! | `_fnconfig.yaml` | The config, if there is one |
//! | `_tag` | The image tag to stand in for, if there is one |
//! | `_expected.snap` | Whether the run passes, its log and its output |
//! | `_unsettled` | Turns off the check of a second run. Its text says why |
//!
//! Besides the snapshot, two things are checked for each case:
//!
//! - **Both kinds of host agree.** The case runs as `krm` runs a built-in function, and again as
//!   kpt runs a binary, with the host's annotations in every item. The data, the files and the
//!   results must be the same.
//! - **A second run changes nothing.** Packages are rendered in place, again and again. For a
//!   function that cannot settle by design, write `assert_golden!(function, folder, settles = false)`.
//!
//! A case may fail: that is part of its snapshot. `INSTA_UPDATE=always cargo test` rewrites the snapshots. Otherwise a
//! difference fails the test and, outside CI, leaves `_expected.snap.new` to review.

mod checks;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[doc(hidden)]
pub use insta;

use krm_core::host::forget_placement;
use krm_package::{input, loose};

use crate::{Context, Processor, ResourceList, Result, Tag, execute};

/// Runs a function on every case in a folder, which is relative to the crate's `Cargo.toml`.
/// [The module](crate::golden) describes a case.
#[macro_export]
macro_rules! assert_golden {
    ($function:expr, $folder:expr $(,)?) => {
        $crate::assert_golden!($function, $folder, settles = true)
    };
    ($function:expr, $folder:expr, settles = $settles:expr $(,)?) => {
        $crate::golden::check_cases(
            &$function,
            &::std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join($folder),
            $settles,
            |actual| $crate::golden::insta::assert_snapshot!("_expected", actual),
        )
    };
}

#[doc(hidden)]
pub fn check_cases(
    function: &impl Processor,
    folder: &Path,
    settles: bool,
    compare: impl Fn(&str),
) {
    let mut cases = or_panic(folder, sorted_entries(folder));
    cases.retain(|path| path.is_dir());
    assert!(
        !cases.is_empty(),
        "{} has no folder of a case",
        folder.display()
    );
    let failed = cases.iter().filter(|case| {
        let check = || {
            let actual = or_panic(case, run_case(function, case));
            let mut settings = insta::Settings::clone_current();
            settings.set_snapshot_path(case);
            settings.set_prepend_module_to_snapshot(false);
            settings.set_omit_expression(true);
            settings.bind(|| insta::allow_duplicates!(compare(&actual);));
            or_panic(case, check_behaviour(function, case, settles));
        };
        catch_unwind(AssertUnwindSafe(check)).is_err()
    });
    let failed: Vec<_> = failed.collect();
    assert!(
        failed.is_empty(),
        "these cases failed, for the reasons above: {failed:#?}"
    );
}

fn or_panic<T>(folder: &Path, outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
}

/// Asserts that a function notices a cancelled call by itself, when it has one Pod and this config.
#[doc(hidden)]
#[track_caller]
pub fn assert_stops_when_cancelled(function: &impl Processor, config: &str) {
    let pod = "{apiVersion: v1, kind: Pod, spec: {containers: [{image: a}]}}";
    let mut list = crate::ResourceList::new(crate::KubeObject::parse_all(pod).unwrap());
    list.function_config = Some(crate::KubeObject::parse(config).unwrap());
    let context = Context::new()
        .with_config(list.function_config.clone())
        .with_cancellation(Arc::new(true.into()));
    // `execute` would stop before the function starts.
    let error = function.process(&context, &mut list).unwrap_err();
    assert!(error.to_string().contains("cancelled"), "{error}");
}

/// Checks that both kinds of host agree on a case and, if it `settles`, that a second run changes
/// nothing.
#[doc(hidden)]
pub fn check_behaviour(function: &impl Processor, case: &Path, settles: bool) -> Result<()> {
    let (input, context) = read_case(case)?;
    let context = context.with_log(|_| {});
    let mut output = input.clone();
    let passed = execute(function, &context, &mut output);
    checks::same_under_kpt(function, &context, &input, &output)?;
    if passed && settles && !case.join("_unsettled").exists() {
        checks::second_run_changes_nothing(function, &context, &output)?;
    }
    Ok(())
}

/// The names of the files of a case that hold items.
fn item_files(case: &Path) -> Result<Vec<String>> {
    let paths = sorted_entries(case)?;
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    Ok(names
        .filter(|name| holds_items(name))
        .map(str::to_owned)
        .collect())
}

fn read_case(case: &Path) -> Result<(ResourceList, Context)> {
    let read = |name: String| input::read_argument(&case.join(&name)).map(|text| (name, text));
    let mut list = loose::list_of(item_files(case)?.into_iter().map(read))?;
    if let Ok(config) = std::fs::read(case.join("_fnconfig.yaml")) {
        list.function_config = Some(crate::KubeObject::parse(config)?);
    }
    let mut context = Context::new();
    if let Ok(tag) = std::fs::read_to_string(case.join("_tag")) {
        context = context.with_tag(Tag::new(tag.trim()));
    }
    Ok((list, context))
}

/// The text of a case's snapshot.
pub fn run_case(function: &impl Processor, case: &Path) -> Result<String> {
    let inputs = item_files(case)?;
    let (mut list, context) = read_case(case)?;
    let log = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&log);
    let context = context.with_log(move |text| {
        sink.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(text.lines().map(|line| format!("# log: {line}\n")));
    });

    let passed = execute(function, &context, &mut list);
    let outcome = if passed { "passes" } else { "fails" };
    forget_placement(&mut list, |file| inputs.iter().any(|name| name == file));
    // The config is an input, and would only lengthen the snapshot.
    list.function_config = None;
    Ok(format!(
        "# {outcome}\n{}{}",
        log.lock().unwrap_or_else(PoisonError::into_inner),
        list.to_yaml()?
    ))
}

fn holds_items(name: &str) -> bool {
    let is_data = matches!(name.rsplit_once('.'), Some((_, "yaml" | "yml" | "json")));
    !name.starts_with('_') && (is_data || name == "Kptfile")
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
