//! The new text of a file of resources, and a file to hold that text.

use std::path::Path;
use std::{fs, io};

use krm_yaml::{Document, Stream};

use crate::{Error, KubeObject, Result};

/// The text of the file `name` with one document for each of `objects`, in the layout of `old`.
///
/// An object takes the place of the old document with its index. `is_unedited` is asked about each
/// such index and object, and keeps the old text of that document. A .json file stays JSON.
pub fn rewrite(
    name: &str,
    old: Option<&Stream>,
    objects: &[&KubeObject],
    is_unedited: impl Fn(usize, &KubeObject) -> bool,
) -> Result<String> {
    let has_json_name = name.ends_with(".json");
    let stream = fill(old, objects, has_json_name, is_unedited)?;
    let expected: Vec<Document> = stream
        .documents()
        .iter()
        .filter(is_resource)
        .cloned()
        .collect();
    let mut text = stream
        .to_yaml()
        .map_err(|error| Error::from(error).context(name))?;
    if let Some(header) = old
        .map(header_of)
        .filter(|header| !text.contains(header.trim_end()))
    {
        let after_bom = text.len() - text.trim_start_matches('\u{feff}').len();
        text.insert_str(after_bom, header);
    }
    if has_json_name && old.is_none_or(|old| is_json(old.source_text())) {
        text = as_json(text, &expected)
            .map_err(|error| error.context(format_args!("cannot write {name}")))?;
    }
    // People commit this text, so it is read once more.
    let reads_back = Stream::parse(text.as_str()).is_ok_and(|read| {
        let read = read.documents().iter().filter(is_resource);
        read.map(Document::root)
            .eq(expected.iter().map(Document::root))
    });
    if !reads_back {
        return Err(Error::new(format!(
            "{name} would not read back as it was rendered; this is a bug in krm"
        )));
    }
    Ok(text)
}

fn is_resource(document: &&Document) -> bool {
    !document.root().is_null()
}

/// The file's stream with the objects in its documents. Separators and comment-only parts stay.
fn fill(
    old: Option<&Stream>,
    objects: &[&KubeObject],
    is_json: bool,
    is_unedited: impl Fn(usize, &KubeObject) -> bool,
) -> Result<Stream> {
    let mut stream = old.cloned().unwrap_or_default();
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
            } else if !is_unedited(index, object) {
                *document.entry_mut() = object.entry().clone();
            }
        }
        stream.documents_mut().push(document);
    }
    for object in objects {
        stream
            .documents_mut()
            .push(match is_json && !object.root().is_flow() {
                true => Document::parse(crate::json::indented(object.root())? + "\n")?,
                false => object.entry().clone().into(),
            });
    }
    Ok(stream)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}')).is_ok()
}

/// The text of a .json file. It is printed anew if an edit has a spelling that only YAML has.
fn as_json(text: String, documents: &[Document]) -> Result<String> {
    match documents {
        _ if is_json(&text) => Ok(text),
        [only] => Ok(crate::json::indented(only.root())? + "\n"),
        _ => Err(Error::new(format!(
            "a JSON file holds one resource, but {} have this path; give the others another path",
            documents.len()
        ))),
    }
}

/// The comments that start a file and end in a blank line. They are the file's, even if its first resource goes.
fn header_of(file: &Stream) -> &str {
    let (text, mut end, mut length) = (file.source_text(), 0, 0);
    for line in text
        .split_inclusive('\n')
        .take_while(|line| line.trim().is_empty() || line.starts_with('#'))
    {
        length += line.len();
        end = if line.trim().is_empty() { length } else { end };
    }
    &text[..end]
}

/// Creates an empty file with the mode of `model`, and with its owner and group as far as the
/// system allows. No text is in the file before it is as private as its model.
pub fn create_like(path: &Path, model: Option<&Path>) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    options.write(true).create_new(true);
    let Some(model) = model.and_then(|model| fs::metadata(model).ok()) else {
        return options.open(path);
    };
    super::platform::create_like(&mut options, path, &model)
}
