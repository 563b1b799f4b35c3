//! A call as the files that `crossplane render` reads and writes, on stderr.

use std::io::Write;

use hcl_compose::manifests::{self, without_server_fields};
use hcl_compose::{Outcome, Request, Secrets};
use hcl_lang::functions::decode_base64;
use hcl_lang::{Sources, Value};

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

/// The values of the Secrets that a program can read or has composed.
fn values_of_secrets(request: &Request, outcome: &Outcome) -> Vec<Vec<u8>> {
    let observed = request.resources.values().map(|own| &own.resource);
    let required = request.extra_resources.values().flatten();
    let desired = outcome.resources.values().map(|own| &own.body);
    let mut values = Vec::new();
    for resource in observed.chain(required).chain(desired) {
        values.extend(texts_of_secret(resource, "data").filter_map(decode_base64));
        values.extend(texts_of_secret(resource, "stringData").map(Vec::from));
    }
    values
}

fn texts_of_secret<'a>(
    resource: &'a Value,
    field: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_secret = resource.text_at(&["kind"]) == Some("Secret");
    let entries = resource
        .get(field)
        .filter(|_| is_secret)
        .and_then(Value::entries);
    entries
        .into_iter()
        .flatten()
        .filter_map(|(_, value)| value.as_str())
}

pub(crate) fn request(request: &Request) {
    let (more, no_sources) = (
        values_of_secrets(request, &Outcome::default()),
        Sources::default(),
    );
    let secrets = Secrets::of(request, &more, &no_sources);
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

pub(crate) fn response(request: &Request, outcome: &Outcome, response: &RunFunctionResponse) {
    let (more, no_sources) = (values_of_secrets(request, outcome), Sources::default());
    let secrets = Secrets::of(
        request,
        more.iter().chain(outcome.connection.values()),
        &no_sources,
    );
    let (desired, observed) = (
        response.desired.clone().unwrap_or_default(),
        &secrets.scrub(&request.composite.resource),
    );
    let decode = |bytes: &[u8]| secrets.scrub(&wire::decode(bytes).unwrap_or(Value::NULL));
    let is_held = desired
        .composite
        .as_ref()
        .is_some_and(|own| own.ready() == Ready::False);
    let ready = if is_held {
        manifests::CREATING
    } else {
        manifests::AVAILABLE
    };
    let conditions: Vec<_> = [ready].into_iter().chain(outcome.conditions()).collect();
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
    let field = match &response.requirements {
        Some(asked) if !asked.resources.is_empty() => "resources",
        _ => "extraResources",
    };
    let mut files = vec![yaml("rendered.yaml", documents)];
    if !outcome.requirements.is_empty() {
        let asked = Value::object([(field, secrets.scrub(&outcome.selectors()))]);
        files.push(yaml("requirements.yaml", [(String::new(), asked)]));
    }
    print("response", &files);
}

#[test]
fn the_values_of_a_required_secret_count_as_secrets() {
    let items = r#"[{"kind": "Secret", "data": {"a": "dGlkZQ=="}, "stringData": {"b": "water"}},
                    {"kind": "ConfigMap", "data": {"c": "b3Blbg=="}}]"#;
    let items = hcl_lang::functions::from_json(items).unwrap();
    let mut request = Request::default();
    request.extra_resources = [("login".to_owned(), items.items().unwrap().to_vec())].into();
    let values = values_of_secrets(&request, &Outcome::default());
    assert_eq!(values, [&b"tide"[..], b"water"]);
}
