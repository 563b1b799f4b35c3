//! How much one run may read, so that no input can exhaust the memory.
//!
//! Bytes alone are no measure of memory: `{},` is three bytes, and a whole resource. So values and
//! resources have limits too, in proportion to the [limit on bytes](input::limit). At its default,
//! ordinary files reach the limit on bytes first.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use krm_core::yaml::{Input, Stream};

use krm_core::{Error, Result};

use crate::input;

const BYTES_PER_VALUE: usize = 6;
const BYTES_PER_RESOURCE: usize = 204;

/// What is left for the files of one run. Several threads can parse through one budget.
#[derive(Debug)]
pub(crate) struct Budget {
    max_values: usize,
    max_resources: usize,
    bytes: AtomicUsize,
    values: AtomicUsize,
    resources: AtomicUsize,
}

impl Budget {
    /// The budget of a function that runs as a program of its own.
    pub(crate) fn new() -> Result<Self> {
        Ok(Self::with_share(input::limit()?))
    }

    /// The budget of a render, which holds each file both as it was read and as it is written.
    pub(crate) fn for_a_render() -> Result<Self> {
        Ok(Self::with_share(input::limit()? / 2))
    }

    fn with_share(bytes: usize) -> Self {
        Self {
            max_values: bytes / BYTES_PER_VALUE,
            max_resources: bytes / BYTES_PER_RESOURCE,
            bytes: AtomicUsize::new(0),
            values: AtomicUsize::new(0),
            resources: AtomicUsize::new(0),
        }
    }

    /// Parses one more input. The outer error is a limit that all inputs so far have passed, and the
    /// inner error is a fault in this input's text.
    pub(crate) fn parse(
        &self,
        name: Option<&str>,
        bytes: Vec<u8>,
    ) -> Result<krm_core::yaml::Result<Stream>> {
        self.bytes.fetch_add(bytes.len(), Relaxed);
        self.check()?;
        let input = match name {
            Some(name) => Input::named(name, bytes),
            None => bytes.into(),
        };
        let (size, parsed) = Stream::parse_within(input, self.max_values, self.max_resources);
        self.values.fetch_add(size.values, Relaxed);
        let documents = parsed.iter().flat_map(Stream::documents);
        let lists = documents.filter_map(|document| document.root().get("items"));
        let members: usize = lists.map(|items| items.items().count()).sum();
        self.resources.fetch_add(size.documents + members, Relaxed);
        self.check()?;
        Ok(parsed)
    }

    /// Fails if the inputs so far have passed a limit.
    pub(crate) fn check(&self) -> Result<()> {
        input::check_size(self.bytes.load(Relaxed) as u64)?;
        for (used, most, what) in [
            (&self.resources, self.max_resources, "resources"),
            (&self.values, self.max_values, "keys and values"),
        ] {
            if used.load(Relaxed) > most {
                return Err(Error::new(format!(
                    "it has more than the limit of {most} {what}; that limit grows with {}, which \
                     is {} now",
                    input::LIMIT_VARIABLE,
                    input::limit()? >> 20
                )));
            }
        }
        Ok(())
    }
}

#[test]
fn dense_input_meets_a_limit_long_before_that_on_bytes() {
    let refusal = |texts: &[String]| {
        let budget = Budget::with_share(1600);
        let mut parsed = texts
            .iter()
            .map(|text| budget.parse(None, text.clone().into()));
        parsed
            .find_map(Result::err)
            .map(|error| error.to_string())
            .unwrap_or_default()
    };
    let values = |count| format!("[{}]", "a,".repeat(count));
    assert_eq!(refusal(&[values(265)]), "");
    assert!(refusal(&[values(266)]).contains("limit of 266 keys and values"));
    assert!(refusal(&[format!("? {}", values(266))]).contains("266 keys and values"));
    assert!(refusal(&[values(200), values(200)]).contains("266 keys and values"));
    assert!(refusal(&["---\n".repeat(8)]).contains("limit of 7 resources"));
    assert!(refusal(&[format!("items: {}", values(7))]).contains("limit of 7 resources"));
}
