//! Running a program on a request that is written as JSON.

use hcl_compose::{Fatal, Matcher, Observed, Outcome, Program, Ready, Request};
use hcl_lang::Value;
use hcl_lang::functions::{from_json, to_json};
use hcl_lang::limits::STACK_BYTES;

/// Its keys are those of `req`, but connection details and credentials are plain text.
pub(crate) fn request(json: &str) -> Request {
    let all = from_json(json).unwrap();
    let entries = |value: Option<&Value>| {
        let entries = value.and_then(Value::entries).into_iter().flatten();
        entries
            .map(|(key, value)| (key.to_string(), value.clone()))
            .collect::<Vec<_>>()
    };
    let observed = |resource: Value, details| Observed {
        resource,
        connection: entries(details)
            .into_iter()
            .map(|(key, text)| (key, text.as_str().unwrap().into()))
            .collect(),
    };
    let mut request = Request::default();
    request.composite = observed(
        all.get("composite")
            .cloned()
            .unwrap_or(request.composite.resource),
        all.get("composite_connection"),
    );
    for (name, resource) in entries(all.get("resource")) {
        let details = all.get("connection").and_then(|all| all.get(&name));
        request.resources.insert(name, observed(resource, details));
    }
    for (name, data) in entries(all.get("credentials")) {
        let data = entries(Some(&data)).into_iter();
        let data = data.map(|(key, text)| (key, text.as_str().unwrap().into()));
        request.credentials.insert(name, data.collect());
    }
    request.context.extend(entries(all.get("context")));
    let extra = entries(all.get("extra_resources")).into_iter();
    request
        .extra_resources
        .extend(extra.map(|(name, items)| (name, items.items().unwrap().to_vec())));
    request
}

/// A source without a marker is the file `f`.
pub(crate) fn run(source: &str, json: &str) -> Result<Outcome, Fatal> {
    let marker = if source.starts_with("-- ") {
        ""
    } else {
        "-- f --\n"
    };
    Program::from_txtar(&format!("{marker}{source}"))?.evaluate(&request(json), &|_| false)
}

/// A line for each thing in an outcome, but for its warnings.
pub(crate) fn lines(outcome: &Outcome) -> Vec<String> {
    let json = |value| to_json(value).unwrap();
    let mut lines = Vec::new();
    for (name, desired) in &outcome.resources {
        lines.push(format!("resource {name}: {}", json(&desired.body)));
        lines.extend(
            (desired.ready != Ready::Unspecified)
                .then(|| format!("ready {name}: {:?}", desired.ready)),
        );
    }
    lines.extend(
        outcome
            .status
            .iter()
            .map(|status| format!("status: {}", json(status))),
    );
    for (key, bytes) in &outcome.connection {
        lines.push(format!("connection {key}: {}", bytes.escape_ascii()));
    }
    lines.extend(
        outcome
            .context
            .iter()
            .map(|(key, value)| format!("context {key}: {}", json(value))),
    );
    for (name, selector) in &outcome.requirements {
        let matcher = match &selector.matcher {
            Matcher::Name(name) => name.clone(),
            Matcher::Labels(labels) => format!("{labels:?}"),
        };
        let place = selector
            .namespace
            .as_ref()
            .map_or_else(String::new, |own| format!(" in {own}"));
        lines.push(format!(
            "requirement {name}: {} {} {matcher}{place}",
            selector.api_version, selector.kind
        ));
    }
    let deferred = outcome
        .deferred
        .iter()
        .map(|item| format!("deferred {} {}", item.kind, item.name));
    lines.extend(deferred.map(|line| line.trim_end().to_owned()));
    lines
}

/// `;` stands for a line break in the source, so that a block fits on a line.
pub(crate) fn unfold(source: &str) -> String {
    source.replace(';', "\n")
}

#[track_caller]
pub(crate) fn assert_gives(source: &str, json: &str, expected: &[&str]) {
    let outcome = run(&unfold(source), json).unwrap_or_else(|fatal| panic!("{source}\n{fatal}"));
    assert_eq!(lines(&outcome), expected, "{source}");
}

#[track_caller]
pub(crate) fn assert_fatal(source: &str, json: &str, part: &str) {
    let message = run(&unfold(source), json)
        .map(|outcome| lines(&outcome))
        .expect_err(source)
        .to_string();
    assert!(
        message.contains(part),
        "{source}\ngave {message}\nwithout {part}"
    );
}

/// Each line is `SOURCE  ->  PART OF THE FATAL MESSAGE`, for an empty request.
#[track_caller]
pub(crate) fn assert_all_fatal(table: &str) {
    for (source, part) in rows(table) {
        assert_fatal(source, "{}", part);
    }
}

pub(crate) fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table
        .trim()
        .lines()
        .map(|line| line.trim().split_once("  ->  ").unwrap())
}

pub(crate) fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}
