//! A call as the files that `crossplane render` reads and writes, on stderr.

use std::io::Write;

use hcl_compose::manifests::{self, without_server_fields};
use hcl_compose::{Matcher, Outcome, Request, Secrets, Selector};
use hcl_lang::Value;

use crate::proto::{Ready, RunFunctionResponse};
use crate::wire;

fn print(what: &str, files: &[(String, String)]) {
    let files: String = files
        .iter()
        .map(|(name, text)| format!("\n-- {name} --\n{text}"))
        .collect();
    let text = format!("## start {what} ##\n{files}\n## end {what} ##\n");
    drop(std::io::stderr().write_all(text.as_bytes()));
}

fn yaml(name: &str, documents: impl IntoIterator<Item = (String, Value)>) -> (String, String) {
    let text = manifests::documents(documents).unwrap_or_else(|error| format!("# {error}\n"));
    (name.to_owned(), text)
}

pub(crate) fn request(request: &Request, secrets: &Secrets<'_>) {
    let shown = |resource| secrets.scrub(&without_server_fields(resource));
    let observed = request.resources.iter().map(|(name, own)| {
        (
            format!("crossplane name: {}", secrets.hide(name)),
            shown(&own.resource),
        )
    });
    let mut files = vec![
        yaml(
            "xr.yaml",
            [(String::new(), shown(&request.composite.resource))],
        ),
        yaml("observed.yaml", observed),
    ];
    for (key, value) in &request.context {
        let json = serde_json::to_string_pretty(&manifests::to_yaml(&secrets.scrub(value)))
            .unwrap_or_default();
        files.push((
            format!("context-{}.json", file_name(&secrets.hide(key))),
            json + "\n",
        ));
    }
    if !request.extra_resources.is_empty() {
        let mut extra = Vec::new();
        for (key, items) in &request.extra_resources {
            // Only the first item of a key gets the heading.
            let mut heading = format!("key: {key}");
            for item in items {
                extra.push((std::mem::take(&mut heading), shown(item)));
            }
        }
        files.push(yaml("extra-resources.yaml", extra));
    }
    print("request", &files);
}

fn file_name(key: &str) -> String {
    let mut name: Vec<char> = key
        .chars()
        .map(|c| {
            if c.is_ascii_alphanumeric() || "./-".contains(c) {
                c
            } else {
                '_'
            }
        })
        .collect();
    name.dedup_by(|a, b| (*a, *b) == ('_', '_'));
    String::from_iter(name).replace('/', "--")
}

pub(crate) fn response(
    observed: &Value,
    outcome: &Outcome,
    response: &RunFunctionResponse,
    secrets: &Secrets<'_>,
) {
    let (desired, observed) = (
        response.desired.clone().unwrap_or_default(),
        &secrets.scrub(observed),
    );
    let decode = |bytes: &[u8]| secrets.scrub(&wire::decode(bytes).unwrap_or(Value::NULL));
    let is_held = desired
        .composite
        .as_ref()
        .is_some_and(|own| own.ready() == Ready::False);
    let available = (!is_held).then_some(manifests::AVAILABLE);
    let conditions: Vec<_> = available.into_iter().chain(outcome.conditions()).collect();
    let composite = manifests::composite(
        observed,
        &decode(desired.composite.unwrap_or_default().resource()),
        &conditions,
    );
    let mut documents = vec![("returned composite status".to_owned(), composite)];
    for (name, own) in &desired.resources {
        let name = &secrets.hide(name);
        documents.push((
            format!("desired object: {name}"),
            manifests::composed(observed, name, &decode(own.resource())),
        ));
    }
    if let Some(context) = &response.context {
        documents.push(("context".to_owned(), manifests::context(decode(context))));
    }
    for (number, result) in response.results.iter().enumerate() {
        let fields = [
            ("message", result.message.as_str()),
            ("severity", result.severity().as_str_name()),
            ("step", "run hcl composition"),
        ];
        let fields = fields.map(|(key, text)| (key, text.into()));
        documents.push((
            "result".to_owned(),
            manifests::of_render("Result", &format!("result-{number}"), fields),
        ));
    }
    let selectors = Value::object(
        outcome
            .requirements
            .iter()
            .map(|(name, own)| (name.clone(), selector(own))),
    );
    let field = match &response.requirements {
        Some(asked) if !asked.resources.is_empty() => "resources",
        _ => "extraResources",
    };
    let mut files = vec![yaml("rendered.yaml", documents)];
    if !outcome.requirements.is_empty() {
        let asked = Value::object([(field, secrets.scrub(&selectors))]);
        files.push(yaml("requirements.yaml", [(String::new(), asked)]));
    }
    print("response", &files);
}

fn selector(own: &Selector) -> Value {
    let matcher = match &own.matcher {
        Matcher::Name(name) => ("matchName", name.as_str().into()),
        Matcher::Labels(labels) => (
            "matchLabels",
            Value::object([(
                "labels",
                Value::object(
                    labels
                        .iter()
                        .map(|(key, value)| (key.as_str(), value.as_str().into())),
                ),
            )]),
        ),
    };
    let namespace = own
        .namespace
        .as_deref()
        .map(|name| ("namespace", name.into()));
    let fields = [
        ("apiVersion", own.api_version.as_str().into()),
        ("kind", own.kind.as_str().into()),
        matcher,
    ];
    Value::object(fields.into_iter().chain(namespace))
}
