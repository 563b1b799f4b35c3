//! Reads helm's output.

use std::collections::{HashMap, VecDeque};

use krm_sdk::yaml::{Path, Stream};
use krm_sdk::{Error, KubeObject, Result};

use crate::resource::Resource;

const SOURCE: &str = "# Source: ";

/// A resource that helm printed, and the template that it came from.
pub(crate) struct Printed {
    template: String,
    object: KubeObject,
}

/// The resources that helm printed, with each `List` replaced by its members.
pub(crate) fn parse(printed: &[u8]) -> Result<Vec<Printed>> {
    let stream = Stream::parse(printed).map_err(|error| {
        let template = unreadable_template(&String::from_utf8_lossy(printed));
        in_template(error.into(), &template.unwrap_or_default())
    })?;
    let (mut resources, mut template) = (Vec::new(), String::new());
    for document in stream.documents() {
        let comment = document.entry().view().head_comment();
        template = comment.as_deref().and_then(template_in).unwrap_or(template);
        if !document.root().is_null() {
            KubeObject::from_entry(document.entry().clone())
                .and_then(|object| unpack(object, &template, &mut resources))
                .map_err(|error| in_template(error, &template))?;
        }
    }
    Ok(resources)
}

fn in_template(error: Error, template: &str) -> Error {
    match template {
        "" => error.context("cannot read the output of `helm template`"),
        _ => error.context(format_args!(
            "cannot read what the template {template} gives"
        )),
    }
}

fn unreadable_template(printed: &str) -> Option<String> {
    let separator = format!("---\n{SOURCE}");
    let mut parts = printed
        .split(&separator)
        .filter_map(|part| part.split_once('\n'));
    let (template, _) = parts.find(|(_, text)| Stream::parse(*text).is_err())?;
    Some(template.to_owned())
}

fn unpack(object: KubeObject, template: &str, resources: &mut Vec<Printed>) -> Result<()> {
    if object.is_list() {
        for member in object.list_members()? {
            unpack(member.copy_as_new(), template, resources)?;
        }
        return Ok(());
    }
    let name = object.generate_name().unwrap_or(object.name());
    let required = [
        ("apiVersion", object.api_version()),
        ("kind", object.kind()),
        ("metadata.name", name),
    ];
    if let Some((field, _)) = required.iter().find(|(_, value)| value.is_empty()) {
        return Err(Error::new(format!("a resource must have `{field}`")));
    }
    let template = template.to_owned();
    resources.push(Printed { template, object });
    Ok(())
}

/// Gives each resource of one run of helm its twin from a second run. Names may be random, so they are
/// paired by their order in a template.
pub(crate) fn pair(release: usize, first: Vec<Printed>, second: Vec<Printed>) -> Vec<Resource> {
    let mut twins = HashMap::<_, VecDeque<_>>::new();
    for Printed { template, object } in second {
        let likeness = (template, object.kind().to_owned());
        twins.entry(likeness).or_default().push_back(object);
    }
    let mut resources = Vec::new();
    for Printed { template, object } in first {
        let alike = twins.get_mut(&(template.clone(), object.kind().to_owned()));
        let twin = alike.and_then(VecDeque::pop_front);
        resources.push(Resource {
            twin: twin.unwrap_or_else(|| object.clone()),
            key: String::new(),
            folder_is_a_chart: false,
            object,
            template,
            release,
        });
    }
    resources
}

/// The template that helm has named in a comment above a resource.
pub(crate) fn template_of(object: &KubeObject) -> Option<String> {
    template_in(&object.head_comment(Path::new())?)
}

fn template_in(comment: &str) -> Option<String> {
    let template = comment
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(SOURCE));
    template.map(str::to_owned)
}
