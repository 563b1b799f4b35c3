//! Whole reconciles, with the calls that Crossplane makes.

use hcl_lang::Value;
use hcl_lang::functions::from_json;

use crate::cache::Programs;
use crate::memory::Budget;
use crate::proto::{self, RunFunctionRequest, RunFunctionResponse, Severity, resource_selector};
use crate::{function, wire};

const MAX_CALLS: usize = 6;

fn resource(json: &str) -> proto::Resource {
    proto::Resource {
        resource: Some(wire::encode(&from_json(json).unwrap())),
        ..Default::default()
    }
}

/// `;` stands for a line break in the source. The resource `db` exists.
fn request(source: &str, settings: &[(&str, Value)]) -> RunFunctionRequest {
    let hcl = format!("-- f --\n{}", source.replace(';', "\n"));
    let input = [&[("hcl", hcl.into())], settings].concat();
    let composite = r#"{"apiVersion": "v1", "kind": "X", "metadata": {"name": "x"}}"#;
    RunFunctionRequest {
        input: Some(wire::encode(&Value::object(input))),
        observed: Some(proto::State {
            composite: Some(resource(composite)),
            resources: [("db".to_owned(), resource("{}"))].into(),
        }),
        ..Default::default()
    }
}

fn call(request: RunFunctionRequest) -> RunFunctionResponse {
    let budget = Budget::new(512).unwrap();
    function::run(request, &Programs::default(), &budget, &|| false)
}

fn fatal(response: &RunFunctionResponse) -> Option<String> {
    let mut results = response.results.iter();
    let fatal = results.find(|result| result.severity() == Severity::Fatal);
    fatal.map(|result| result.message.clone())
}

/// Crossplane after v2.3.4, which starts with the answers to the requirements that last succeeded.
#[derive(Default)]
struct Host {
    /// Each has a `tier`, and may name the `next`.
    settings: Vec<&'static str>,
    remembered: Option<proto::Requirements>,
    drops_context: bool,
}

impl Host {
    /// As in Crossplane v1, a selector's namespace has no effect.
    fn fetch(&self, selector: &proto::ResourceSelector) -> proto::Resources {
        let matches = |json: &&&str| match &selector.r#match {
            Some(resource_selector::Match::MatchName(name)) => {
                from_json(json).unwrap().text_at(&["metadata", "name"]) == Some(name)
            }
            _ => true,
        };
        let items = self.settings.iter().filter(matches);
        proto::Resources {
            items: items.map(|json| resource(json)).collect(),
        }
    }

    /// The tier of `db`, or the fatal message. It panics if `db` would be deleted.
    fn reconcile(&mut self, source: &str) -> Result<String, String> {
        let (mut asked, mut context) = (self.remembered.clone(), None);
        for _ in 0..MAX_CALLS {
            let mut request = request(source, &[]);
            for (name, selector) in asked.iter().flat_map(|own| &own.extra_resources) {
                let found = self.fetch(selector);
                request.extra_resources.insert(name.clone(), found);
            }
            request.context = context.filter(|_| !self.drops_context);
            let response = call(request);
            if let Some(message) = fatal(&response) {
                return Err(message);
            }
            if response.requirements == asked {
                assert!(response.context.unwrap_or_default().is_empty());
                self.remembered = asked;
                let db = &response.desired.unwrap().resources["db"];
                let db = wire::decode(db.resource()).unwrap();
                return Ok(db.text_at(&["tier"]).unwrap().to_owned());
            }
            (asked, context) = (response.requirements, response.context);
        }
        panic!("the requirements never repeat");
    }
}

const OLD: &str = r#"{"metadata": {"name": "old", "namespace": "a"}, "tier": "tin"}"#;
const NEW: &str =
    r#"{"metadata": {"name": "new", "namespace": "b"}, "tier": "gold", "next": "old"}"#;
const READS: &str = "resource db { body = { tier = req.extra_resources.env[0].tier } }";

fn asks(label: &str, matcher: &str) -> String {
    format!(
        r#"requirement {label} {{; select {{; apiVersion = "v1"; kind = "K"; {matcher}; }}; }};"#
    )
}

fn reading(name: &str) -> String {
    asks("env", &format!("matchName = {name:?}")) + READS
}

fn host_that_has_read_old() -> Host {
    let mut host = Host {
        settings: vec![OLD, NEW],
        ..Host::default()
    };
    assert_eq!(host.reconcile(&reading("old")).unwrap(), "tin");
    host
}

#[test]
fn a_changed_selector_is_fetched_whatever_the_old_one_finds() {
    for settings in [vec![OLD, NEW], vec![NEW]] {
        for drops_context in [false, true] {
            let mut host = host_that_has_read_old();
            (host.settings, host.drops_context) = (settings.clone(), drops_context);
            assert_eq!(host.reconcile(&reading("new")).unwrap(), "gold");
            assert_eq!(host.reconcile(&reading("new")).unwrap(), "gold");
        }
    }
}

#[test]
fn an_unchanged_selector_that_finds_nothing_is_fatal_and_deletes_nothing() {
    for drops_context in [false, true] {
        let mut host = host_that_has_read_old();
        (host.settings, host.drops_context) = (vec![NEW], drops_context);
        let message = host.reconcile(&reading("old")).unwrap_err();
        assert!(message.contains("existing resource db"), "{message}");
        host.settings = vec![OLD];
        assert_eq!(host.reconcile(&reading("old")).unwrap(), "tin");
    }
}

#[test]
fn the_answer_to_a_requirement_that_is_switched_off_is_not_fatal() {
    let mut host = host_that_has_read_old();
    host.settings.clear();
    let source = asks("env", r#"matchName = "old""#).replacen(';', "; condition = false;", 1)
        + r#"resource db { body = lookup(req.extra_resources, "env", [{ tier = "none" }])[0] }"#;
    assert_eq!(host.reconcile(&source).unwrap(), "none");
}

#[test]
fn the_answer_to_a_selectors_default_is_not_that_of_its_real_value() {
    let source = asks("first", r#"matchName = "new""#)
        + &asks(
            "env",
            r#"matchName = try(req.extra_resources.first[0].next, "absent")"#,
        )
        + READS;
    let mut host = Host {
        settings: vec![OLD, NEW],
        ..Host::default()
    };
    assert_eq!(host.reconcile(&source).unwrap(), "tin");
}

#[test]
fn a_program_sees_neither_the_record_nor_the_extra_requirement() {
    let mut host = host_that_has_read_old();
    host.settings = vec![NEW];
    let source = reading("new")
        + ";resources guard {; for_each = length(req.context) + length(req.extra_resources) == 1 ? [] : null;
           template { body = {} }; }";
    assert_eq!(host.reconcile(&source).unwrap(), "gold");
}

#[test]
fn labels_match_only_in_the_selectors_namespace() {
    let mut host = Host {
        settings: vec![OLD, NEW],
        ..Host::default()
    };
    let source = asks("env", r#"matchLabels = {}; namespace = "b""#) + READS;
    assert_eq!(host.reconcile(&source).unwrap(), "gold");
}

#[test]
fn readiness_is_held_unless_that_is_turned_off() {
    let is_held = |source: &str, settings: &[(&str, Value)]| {
        let composite = call(request(source, settings)).desired.unwrap().composite;
        composite.is_some_and(|own| own.ready() == proto::Ready::False)
    };
    for unfinished in [
        "resource new { body = req.absent }",
        "group {; condition = req.absent; resource new { body = {} }; }",
        r#"composite connection { body = { url = "db://x" } }"#,
    ] {
        assert!(is_held(unfinished, &[]));
        assert!(is_held(unfinished, &[("holdReadiness", Value::NULL)]));
        assert!(!is_held(unfinished, &[("holdReadiness", false.into())]));
    }
    assert!(!is_held(
        "resource new {; condition = false; body = req.absent; }",
        &[]
    ));
    assert!(!is_held("composite status { body = req.absent }", &[]));
}

#[test]
fn an_incomplete_condition_is_not_fatal_for_what_an_earlier_step_desires() {
    let mut request = request("resource db {; condition = req.absent; body = {}; }", &[]);
    assert!(fatal(&call(request.clone())).is_some());
    request.desired = request.observed.clone();
    assert_eq!(fatal(&call(request)), None);
}

#[test]
fn connection_details_of_a_v2_composite_get_a_warning() {
    let mut request = request(r#"composite connection { body = { a = "YQ==" } }"#, &[]);
    let is_warned = |request| {
        let results = call(request).results;
        results
            .iter()
            .any(|own| own.reason() == "unused-connection")
    };
    assert!(!is_warned(request.clone()));
    request.observed.as_mut().unwrap().composite =
        Some(resource(r#"{"spec": {"crossplane": {}}}"#));
    assert!(is_warned(request));
}
