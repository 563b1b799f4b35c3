//! The list that a function reads and writes.

use std::io;

use krm_yaml::{Document, EntryRef, Input, Kind, Mapping, Node, NodeRef, Path};

use crate::{Code, Error, Finding, KubeObject, Result, Results, results_text};

const KIND: &str = "ResourceList";

/// The items, the config and the results of one call. Cloning it copies no text.
#[derive(Clone, Debug)]
pub struct ResourceList {
    /// The resources, in order.
    pub items: Vec<KubeObject>,
    /// The function's config.
    pub function_config: Option<KubeObject>,
    /// What this run has reported. They are written after any [earlier results](Self::earlier_results).
    pub results: Results,
    /// The list as it was read, for all that surrounds the items.
    envelope: Document,
}

impl ResourceList {
    /// A list with no config.
    pub fn new(items: Vec<KubeObject>) -> Self {
        let envelope =
            Mapping::from_iter([("apiVersion", "config.kubernetes.io/v1"), ("kind", KIND)]);
        Self {
            items,
            function_config: None,
            results: Results::new(),
            envelope: Document::new(envelope),
        }
    }

    /// Parses YAML or JSON of any `apiVersion`. A missing or null `items`, `functionConfig` or `results` is empty.
    pub fn parse(input: impl Into<Input>) -> Result<Self> {
        Self::from_document(Document::parse(input)?)
    }

    /// As [`parse`](Self::parse), for a document that is parsed already.
    #[doc(hidden)]
    pub fn from_document(mut envelope: Document) -> Result<Self> {
        envelope.drop_empty_neighbours();
        check_kind(&envelope)?;
        let root = envelope.root();
        let wrong = |node: NodeRef<'_>, expected: Kind, path: Path| {
            Error::from(node.mismatch(expected).under(path))
        };
        let present = |key: &str| root.get(key).filter(|node| !node.is_null());

        if let Some(items) = present("items").filter(|items| !items.is_sequence()) {
            return Err(wrong(items, Kind::Sequence, "items".into()));
        }
        let entries = present("items")
            .into_iter()
            .flat_map(NodeRef::entries)
            .enumerate();
        let items = entries.map(|(index, entry)| {
            KubeObject::from_entry(entry.to_entry()).map_err(|_| {
                wrong(
                    entry.value(),
                    Kind::Mapping,
                    Path::from("items").with(index),
                )
            })
        });
        let function_config = present("functionConfig").map(|config| {
            KubeObject::from_entry(krm_yaml::Entry::new(config))
                .map_err(|_| wrong(config, Kind::Mapping, "functionConfig".into()))
        });
        if let Some(results) =
            written_results(root).filter(|results| !results.is_sequence() && !results.is_null())
        {
            return Err(wrong(results, Kind::Sequence, "results".into()));
        }
        let (items, function_config) =
            (items.collect::<Result<_>>()?, function_config.transpose()?);
        Ok(Self {
            items,
            function_config,
            results: Results::new(),
            envelope,
        })
    }

    /// The results that were in the input. They are passed on, and do not fail this run.
    pub fn earlier_results(&self) -> Results {
        written_results(self.envelope.root())
            .into_iter()
            .flat_map(NodeRef::items)
            .map(Finding::read)
            .collect()
    }

    /// The fault of using the items, if an earlier function in the pipe has failed on them.
    #[doc(hidden)]
    pub fn earlier_failure(&self) -> Option<Finding> {
        let count = self.earlier_results().errors().count();
        let message = format!(
            "the input has {count} error(s) from an earlier function, so its resources are not fit to use; fix those first"
        );
        (count > 0).then(|| Finding::fault(Code::FailedInput, message))
    }

    /// The list as YAML, as a function writes it on stdout.
    pub fn to_yaml(&self) -> Result<String> {
        let mut document = self.without_new_results()?;
        self.add_new_results(&mut document)?;
        Ok(document.to_yaml()?)
    }

    /// Writes its text in pieces, without holding all of it.
    pub fn write(&self, mut sink: impl io::Write) -> io::Result<()> {
        let as_io = |error: Error| io::Error::other(error.to_string());
        let mut document = self.without_new_results().map_err(as_io)?;
        let has_no_results = document.root().get("results").is_none();
        if has_no_results && !self.results.is_empty() && document.can_be_continued() {
            document.write_whole_lines(&mut sink)?;
            return results_text::write(&self.results, sink);
        }
        self.add_new_results(&mut document).map_err(as_io)?;
        document.write(sink)
    }

    fn without_new_results(&self) -> Result<Document> {
        let mut document = self.envelope.clone();
        let root = document.root_mut().make_mapping()?;

        let items = root.get_or_insert("items").make_sequence()?;
        items.keep_elements_apart();
        items.entries_mut().clear();
        for item in &self.items {
            if !item.root().is_mapping() {
                return Err(Error::new(format!(
                    "the function made an item {}, not a map",
                    item.root().kind()
                )));
            }
            let mut sent = item.with_host_annotations()?;
            sent.confine_host_annotations();
            items.entries_mut().push(sent.into_entry());
        }

        match &self.function_config {
            Some(config) => {
                *root.get_or_insert("functionConfig") =
                    config.with_host_annotations()?.root().to_node()
            }
            // Porch refuses a null.
            None => drop(root.remove("functionConfig")),
        }
        Ok(document)
    }

    fn add_new_results(&self, document: &mut Document) -> Result<()> {
        if !self.results.is_empty() {
            let results = document.root_mut().make_mapping()?.get_or_insert("results");
            if results.view().is_mapping() {
                let earlier = results
                    .get("items")
                    .into_iter()
                    .flat_map(NodeRef::entries)
                    .map(EntryRef::to_entry);
                *results = earlier.collect::<krm_yaml::Sequence>().into();
            }
            let results = results.make_sequence()?;
            for finding in self.results.iter() {
                results.push(Node::encode(finding)?);
            }
        }
        Ok(())
    }
}

fn check_kind(document: &Document) -> Result<()> {
    let root = document.root();
    let found = match root.get("kind").and_then(NodeRef::as_str) {
        Some(KIND) => return Ok(()),
        Some(other) => format!("its `kind` is `{other}`"),
        None if document.is_empty() => "the input is empty".to_owned(),
        None if root.is_mapping() => "it has no `kind`".to_owned(),
        None => format!("found {}", root.kind()),
    };
    Err(Error::new(format!("expected a {KIND}, but {found}")))
}

/// Older functions wrote `results: {items: [...]}`.
fn written_results(root: NodeRef<'_>) -> Option<NodeRef<'_>> {
    root.get("results")
        .map(|results| results.get("items").unwrap_or(results))
}
