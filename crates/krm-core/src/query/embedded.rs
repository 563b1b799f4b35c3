//! A YAML or JSON document inside a string.

use krm_yaml::{Document, Node, Result, Stream};

use crate::json;

pub(super) struct Embedded<'a> {
    text: &'a str,
    stream: Stream,
    first: usize,
}

impl<'a> Embedded<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, String> {
        let stream = Stream::parse(text).map_err(|error| {
            format!("the path goes on, but this string is not YAML or JSON: {error}")
        })?;
        let documents = stream.documents();
        let first = documents.iter().position(|document| !document.is_empty());
        match first.filter(|&first| documents[first].root().text().is_none()) {
            Some(first) => Ok(Self {
                text,
                stream,
                first,
            }),
            None => Err("the path goes on, but this string holds no map or list".to_owned()),
        }
    }

    pub(super) fn root_mut(&mut self) -> &mut Node {
        self.stream.documents_mut()[self.first].root_mut()
    }

    /// The text that kustomize would give it, since a hash or a checksum may depend on that.
    pub(super) fn to_text(&self) -> Result<String> {
        if let [only] = self.stream.documents()
            && self.text.trim_start().starts_with(['{', '['])
        {
            let is_indented = self.text.contains('\n') && self.text.contains("  ");
            return if is_indented {
                json::indented(only.root())
            } else {
                json::compact(only.root())
            };
        }
        let text = self.stream.to_yaml()?;
        let margin = text
            .lines()
            .find(|line| !line.trim().is_empty())
            .map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        let flush: String = text
            .split_inclusive('\n')
            .map(|line| line.strip_prefix(margin).unwrap_or(line))
            .collect();
        // The last line break may belong to a block scalar.
        let trimmed = [flush.trim(), flush.trim_start()]
            .into_iter()
            .find(|trimmed| self.has_the_data_of(trimmed));
        Ok(trimmed.map_or(text, str::to_owned))
    }

    fn has_the_data_of(&self, text: &str) -> bool {
        let own = self.stream.documents().iter().map(Document::root);
        Stream::parse(text).is_ok_and(|other| other.documents().iter().map(Document::root).eq(own))
    }
}
