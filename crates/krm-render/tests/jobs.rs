//! Jobs with functions and executors of the test's own, seen through their events.

use std::fmt;
use std::path::Path;

use krm_core::{Context, Docs, Function, ResourceList, Result};
use krm_engine::{Executor, Failure, Registry, Reply, Request};
use krm_render::{Code, Diagnostic, Event, Job, Options, Skip, StepOutcome, Verdict};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  x: 1 # old\n  z: 2\n";

fn write_package(folder: &Path, pipeline: &str) {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline:\n";
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("Kptfile"), format!("{kptfile}{pipeline}")).unwrap();
    std::fs::write(folder.join("a.yaml"), POD).unwrap();
}

fn render(folder: &Path, registry: Registry) -> (Verdict, Vec<Event>) {
    let mut events = Vec::new();
    let mut job = Job::new(Options::new(registry));
    job.writes_status = true;
    (job.render(folder, &mut |event| events.push(event)), events)
}

fn with_function(process: fn(&Context, &mut ResourceList) -> Result<()>) -> Registry {
    Registry::new().with(Function::new(Docs::none().named("own"), process))
}

#[test]
fn a_new_order_of_keys_and_a_removed_comment_are_written() {
    let reorder = with_function(|_, list| {
        list.items[1]
            .root_mut()
            .make_at("spec")?
            .make_mapping()?
            .entries_mut()
            .reverse();
        Ok(())
    });
    let uncomment = with_function(|_, list| {
        list.items[1]
            .root_mut()
            .entry_at_mut("spec.x")
            .unwrap()
            .set_line_comment(None);
        Ok(())
    });
    for (registry, spec) in [
        (reorder, "  z: 2\n  x: 1 # old\n"),
        (uncomment, "  x: 1\n  z: 2\n"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_package(folder.path(), "  mutators: [{image: own}]\n");
        assert_eq!(render(folder.path(), registry).0, Verdict::Passed);
        let written = std::fs::read_to_string(folder.path().join("a.yaml")).unwrap();
        assert_eq!(written.split_once("spec:\n").unwrap().1, spec);
    }
}

#[test]
fn a_diagnostic_has_its_code_package_step_resource_and_real_place() {
    let folder = tempfile::tempdir().unwrap();
    let sub = folder.path().join("sub");
    write_package(folder.path(), "");
    write_package(&sub, "  validators:\n  - {name: picky, image: own}\n");
    let picky = with_function(|_, list| {
        list.results.error("too large").at(&list.items[1], "spec.z");
        Ok(())
    });
    let (verdict, events) = render(folder.path(), picky);
    let found: Vec<&Diagnostic> = events.iter().flat_map(Event::diagnostics).collect();
    let [found] = found[..] else {
        panic!("{found:?}")
    };
    let (step, sub) = (found.step.as_ref().unwrap(), sub.display());

    assert_eq!(
        (verdict, found.code),
        (Verdict::Failed, Code::FunctionResult)
    );
    assert_eq!(
        found.to_string(),
        format!("{sub}/a.yaml:7:6: v1/Pod/a spec.z: too large")
    );
    assert_eq!(found.package, Some(sub.to_string().into()));
    assert_eq!(step.name.as_deref(), Some("picky"));
    assert_eq!(
        step.location.as_ref().unwrap().to_string(),
        format!("{sub}/Kptfile:6:5")
    );
    assert!(matches!(events.last(), Some(Event::Finished(_))));
}

#[derive(Debug)]
struct NeverRuns;

impl fmt::Display for NeverRuns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("switched off")
    }
}

impl Executor for NeverRuns {
    fn execute(&self, _: Request<'_>, _: &Context) -> Result<Reply, Failure> {
        Ok(Reply::Skipped)
    }
}

#[test]
fn a_skipped_step_changes_nothing_and_is_not_counted() {
    let folder = tempfile::tempdir().unwrap();
    write_package(
        folder.path(),
        "  mutators: [{image: 'example.org/off:v1'}]\n",
    );
    let (_, events) = render(
        folder.path(),
        Registry::new().with_executor("example.org/off:v1", NeverRuns),
    );
    let [.., Event::StepFinished(report), Event::Finished(summary)] = &events[..] else {
        panic!("{events:?}");
    };
    assert_eq!(
        (report.outcome, report.executor.as_str()),
        (StepOutcome::Skipped(Skip::Executor), "switched off")
    );
    assert_eq!((summary.verdict, summary.functions), (Verdict::Passed, 0));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("a.yaml"), POD);
    assert!(read("Kptfile").contains("skipped: true"));
}

#[test]
fn the_docs_list_every_code() {
    let page = std::fs::read_to_string("../../docs/codes.md").unwrap();
    for code in Code::ALL {
        let row = format!(
            "| `{}` | {}",
            code.name(),
            code.meaning().trim_end_matches('.')
        );
        assert!(page.contains(&row), "docs/codes.md lacks: {row}");
    }
}
