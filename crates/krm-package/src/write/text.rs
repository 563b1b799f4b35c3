//! The new text of a file of resources.

use krm_core::host::generated::{COPY_START, note};
use krm_core::host::is_unedited;
use krm_core::yaml::{Document, Stream};
use krm_core::{Error, KubeObject, Result};

use crate::File;
use crate::input::MARK;

/// The text of the file `name` with one document for each of `objects`, in the layout of `old`.
///
/// An object takes the place of the old document with its index. If it is unedited, that document
/// keeps its text. A .json file stays JSON.
pub(super) fn rewrite(name: &str, old: Option<&File>, objects: &[&KubeObject]) -> Result<String> {
    let has_json_name = name.ends_with(".json");
    let stream = fill(old, objects, has_json_name)?;
    let old = old.map(|file| &file.stream);
    let expected: Vec<&Document> = stream.documents().iter().filter(is_resource).collect();
    let mut text = stream
        .to_yaml()
        .map_err(|error| Error::from(error).context(name))?;
    // A copy has the header that its base has now.
    if let Some(old) = old.filter(|_| {
        objects
            .first()
            .is_none_or(|first| note(first, COPY_START).is_none())
    }) {
        restore_header(&mut text, old, objects);
    }
    if has_json_name && old.is_none_or(|old| is_json(old.source_text())) {
        text = as_json(text, &expected)
            .map_err(|error| error.context(format_args!("cannot write {name}")))?;
    }
    // People commit this text, so it is read once more.
    let reads_back = Stream::parse(text.as_str()).is_ok_and(|read| {
        let read = read.documents().iter().filter(is_resource);
        read.map(Document::root)
            .eq(expected.iter().map(|document| document.root()))
    });
    if !reads_back {
        return Err(Error::new(format!(
            "{name} would not read back as it was rendered; this is a bug in krm"
        )));
    }
    Ok(text)
}

pub(crate) fn is_resource(document: &&Document) -> bool {
    !document.root().is_null()
}

/// The file's stream with the objects in its documents. Separators and comment-only parts stay.
fn fill(old: Option<&File>, objects: &[&KubeObject], is_json: bool) -> Result<Stream> {
    let mut stream = old.map(|file| file.stream.clone()).unwrap_or_default();
    let originals = old.map(File::documents).unwrap_or_default();
    let (mut objects, mut old_indexes) = (objects.iter().copied().peekable(), 0..);
    for mut document in std::mem::take(stream.documents_mut()) {
        if is_resource(&&document)
            && let Some(index) = old_indexes.next()
        {
            let Some(object) = objects.next_if(|it| it.index().is_some_and(|own| own <= index))
            else {
                continue;
            };
            if is_json && !object.root().is_flow() {
                document.root_mut().update(object.root());
            } else if !is_unedited(originals[index], object) {
                *document.entry_mut() = object.entry().clone();
            }
        }
        stream.documents_mut().push(document);
    }
    for object in objects {
        let document = if is_json && !object.root().is_flow() {
            Document::parse(krm_core::json::indented(object.root())? + "\n")?
        } else {
            object.entry().clone().into()
        };
        stream.documents_mut().push(document);
    }
    Ok(stream)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches(MARK)).is_ok()
}

/// The text of a .json file. It is printed anew if an edit has a spelling that only YAML has.
fn as_json(text: String, documents: &[&Document]) -> Result<String> {
    match documents {
        _ if is_json(&text) => Ok(text),
        [only] => Ok(krm_core::json::indented(only.root())? + "\n"),
        _ => Err(Error::new(format!(
            "a JSON file holds one resource, but {} have this path; give the others another path",
            documents.len()
        ))),
    }
}

/// A file's header is written above its first resource, but it stays if that resource goes.
fn restore_header(text: &mut String, old: &Stream, objects: &[&KubeObject]) {
    let comments = leading_comments(old.source_text());
    let is_licence = ["Copyright", "copyright", "SPDX-License"]
        .iter()
        .any(|word| comments.contains(word));
    // Any other comment right above a resource is about that resource.
    let lines = comments.split_inclusive('\n');
    let own_lines = lines
        .rev()
        .take_while(|line| !is_licence && line.starts_with('#'));
    let header = &comments[..comments.len() - own_lines.map(str::len).sum::<usize>()];
    let Some(first_line) = header.lines().find(|line| line.starts_with('#')) else {
        return;
    };
    let has_header = |comments: &str| {
        comments
            .lines()
            .any(|line| line.trim_end() == first_line.trim_end())
    };
    let start = text.len() - text.trim_start_matches(MARK).len();
    let new_comments = leading_comments(&text[start..]);
    // The first resource may have taken it further down, or a step may have written a newer licence.
    let mut heads = objects.iter().filter_map(|object| object.head_comment(""));
    let mut is_elsewhere = || heads.any(|head| has_header(&head));
    let is_replaced = is_licence && new_comments.to_lowercase().contains("copyright");
    if !has_header(new_comments) && !is_replaced && !is_elsewhere() {
        text.insert_str(start, header);
    }
}

/// The comments and blank lines that start a text, after its `---` if that is the first line.
fn leading_comments(text: &str) -> &str {
    let text = text
        .strip_prefix("---\n")
        .or(text.strip_prefix("---\r\n"))
        .unwrap_or(text);
    let lines = text.split_inclusive('\n');
    let comments = lines.take_while(|line| line.trim().is_empty() || line.starts_with('#'));
    &text[..comments.map(str::len).sum()]
}
