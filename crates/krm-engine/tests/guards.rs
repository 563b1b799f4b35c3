//! The guards at the engine's door, with executors and functions made for the test.

use std::fmt;
use std::time::Duration;

use krm_core::secrets::Secrets;
use krm_core::{Context, Docs, Function, KubeObject, Need, ResourceList};
use krm_engine::process::Finished;
use krm_engine::{
    Call, Cause, Executor, Failure, Image, InProcess, Outcome, Permissions, Registry, Reply,
    Request, Target,
};

/// A program that passes and always writes the same.
#[derive(Debug)]
struct Writes(&'static str);

impl fmt::Display for Writes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a fixed answer")
    }
}

impl Executor for Writes {
    fn execute(&self, _: Request<'_>, _: &Context) -> Result<Reply, Failure> {
        Ok(Reply::Written(Finished::passed(self.0.into(), Vec::new())))
    }
}

fn one_pod() -> ResourceList {
    ResourceList::new(vec![KubeObject::new("v1", "Pod", "a")])
}

fn cause<T>(outcome: &Outcome<T>) -> Option<Cause> {
    match outcome {
        Outcome::Failed(failure) => Some(failure.cause),
        _ => None,
    }
}

/// The cause of failure on a list, which must be the same on its text.
fn cause_for(list: &ResourceList, call: &Call<'_>) -> Option<Cause> {
    let on_list = cause(
        &call
            .on_items(&list.items, None, &mut Secrets::new())
            .outcome,
    );
    assert_eq!(
        cause(&call.on_text(list.to_yaml().unwrap().as_bytes()).outcome),
        on_list
    );
    on_list
}

#[test]
fn only_an_empty_list_of_items_removes_every_resource() {
    for output in [
        "",
        "# items: []",
        "{kind: ResourceList, results: [{message: checked 2 items}]}",
        "{kind: ResourceList, items: null}",
        "{kind: ResourceList, items: {}}",
        "{kind: ResourceList, items: none}",
        "{kind: ResourceList, functionConfig: {items: []}}",
    ] {
        assert_eq!(
            cause_for(&one_pod(), &Call::new(&Writes(output))),
            Some(Cause::BadOutput),
            "{output}"
        );
    }
    assert_eq!(
        cause_for(
            &one_pod(),
            &Call::new(&Writes("{kind: ResourceList, items: []}"))
        ),
        None
    );
    let nothing = ResourceList::new(Vec::new());
    assert_eq!(
        cause_for(&nothing, &Call::new(&Writes("kind: ResourceList"))),
        None
    );
}

#[test]
fn a_built_in_that_ignores_its_deadline_or_panics_only_fails_its_call() {
    let stubborn = Function::new(Docs::none(), |_, _| {
        loop {
            std::thread::park();
        }
    });
    let executor = InProcess::new(stubborn, None, Permissions::none());
    let call = Call::new(&executor).with_time_limit(Duration::from_millis(1));
    assert_eq!(cause_for(&one_pod(), &call), Some(Cause::TimedOut));

    let broken = Function::new(Docs::none(), |_, _| panic!("a bug"));
    let executor = InProcess::new(broken, None, Permissions::none());
    assert_eq!(
        cause_for(&one_pod(), &Call::new(&executor)),
        Some(Cause::Crashed)
    );
}

#[test]
fn a_function_is_granted_what_it_asks_for_and_the_host_allows() {
    let tells = Function::new(Docs::none(), |context, _| {
        context.log(format_args!(
            "{:?}",
            [Need::Files, Need::Network].map(|need| context.allows(need))
        ));
        Ok(())
    });
    let mut generous = Permissions::none();
    (generous.files, generous.network, generous.programs) = (true, true, true);
    let run = |function, permissions| {
        let executor = InProcess::new(function, None, permissions);
        Call::new(&executor).on_items(&one_pod().items, None, &mut Secrets::new())
    };
    assert_eq!(run(tells, generous).log, "[false, false]\n");
    assert_eq!(
        run(tells.needing(&[Need::Files]), generous).log,
        "[true, false]\n"
    );
    assert_eq!(
        run(tells.needing(&[Need::Files]), Permissions::none()).log,
        "[false, false]\n"
    );

    let needs_helm = tells.needing(&[Need::Program("helm")]);
    assert_eq!(cause(&run(needs_helm, generous).outcome), None);
    assert_eq!(
        cause(&run(needs_helm, Permissions::none()).outcome),
        Some(Cause::CouldNotRun)
    );
}

#[test]
fn a_programs_results_hide_the_secrets_that_it_was_sent() {
    let sent = "kind: ResourceList\nitems: [{kind: Secret, stringData: {p: plum-orchard}}]";
    let talker = Writes("{kind: ResourceList, items: [], results: [{message: saw plum-orchard}]}");
    let Outcome::Passed(answer) = Call::new(&talker).on_text(sent.as_bytes()).outcome else {
        panic!("the call failed");
    };
    let answer = String::from_utf8(answer).unwrap();
    assert!(
        answer.contains("saw <redacted>") && !answer.contains("plum"),
        "{answer}"
    );
}

#[test]
fn a_registry_runs_a_teams_function_and_executor_for_their_images_only() {
    let docs = Docs::new(
        "tidy",
        "1",
        "",
        "{image: example.org/tidy, standsInFor: [v1.2]}",
    );
    let registry = Registry::new()
        .with(Function::new(docs, |_, _| Ok(())))
        .with(Function::new(Docs::none().named("bare"), |_, _| Ok(())))
        .with_executor("example.org/remote:v1", Writes(""));
    let find = |image| match registry.resolve(&Image::parse(image).unwrap(), None) {
        Some((Target::Builtin(function, _), _)) => function.name().to_owned(),
        Some((Target::Custom(executor), _)) => executor.to_string(),
        _ => "a container".to_owned(),
    };
    assert_eq!(find("example.org/tidy:v1.2.7"), "tidy");
    assert_eq!(find("bare:v9"), "bare");
    assert_eq!(find("example.org/remote:v1"), "a fixed answer");
    for other in [
        "example.org/tidy:v2",
        "tidy:v1.2",
        "example.org/bare",
        "bare@sha256:ab",
    ] {
        assert_eq!(find(other), "a container", "{other}");
    }
}
