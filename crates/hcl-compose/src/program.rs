//! A parsed composition.

use std::collections::HashSet;
use std::sync::Arc;

use hcl_lang::syntax::Body;
use hcl_lang::{Diagnostic, Sources};

use crate::constants::Constants;
use crate::schema::{Node, starts_block};
use crate::user_functions::Functions;
use crate::{Fatal, txtar};

/// A composition, parsed and ready for any number of requests.
#[derive(Debug)]
pub struct Program {
    pub(crate) sources: Arc<Sources>,
    pub(crate) top: Node,
    pub(crate) functions: Functions,
}

impl Program {
    /// Parses a [`txtar`] archive.
    pub fn from_txtar(archive: &str) -> Result<Self, Fatal> {
        let files = txtar::split(archive);
        if files.is_empty() {
            return Err(Fatal::of_input(
                "no HCL input files found, are you using the txtar format?",
            ));
        }
        // That text is a comment, so Crossplane would delete the resources that it declares.
        let lines = archive.trim_start_matches('\u{feff}').lines();
        let mut comment = lines.take_while(|line| txtar::marker(line).is_none());
        if let Some(position) = comment.position(starts_block) {
            return Err(Fatal::of_input(&format!(
                "line {} starts a block before the first file; put a line `-- NAME --` above it",
                position + 1
            )));
        }
        Self::from_files(&files)
    }

    /// Parses files, each a name and a text.
    pub fn from_files(files: &[(String, String)]) -> Result<Self, Fatal> {
        Self::load(files, |top| top.schema_faults.clone())
    }

    /// `check` finds the faults that are to end the loading before the functions are read.
    pub(crate) fn load(
        files: &[(String, String)],
        check: fn(&Node) -> Vec<Diagnostic>,
    ) -> Result<Self, Fatal> {
        let (mut sources, mut whole, mut faults, mut names) = (
            Sources::default(),
            Body::default(),
            Vec::new(),
            HashSet::new(),
        );
        for (name, text) in files {
            match sources.parse(name, text) {
                _ if !names.insert(name) => {
                    faults.push(Diagnostic::new(None, "duplicate file name", name))
                }
                Ok(Body { attributes, blocks }) => {
                    whole.attributes.extend(attributes);
                    whole.blocks.extend(blocks);
                }
                Err(fault) => faults.push(fault),
            }
        }
        let constants = Constants::default();
        let (sources, mut top) = (Arc::new(sources), Node::top(whole, &constants));
        if faults.is_empty() {
            faults = check(&top);
        }
        let functions = top
            .children
            .extract_if(.., |child| &*child.kind == "function")
            .collect();
        match if faults.is_empty() {
            Functions::load(functions, &constants)
        } else {
            Err(faults)
        } {
            Ok(functions) => Ok(Self {
                sources,
                top,
                functions,
            }),
            Err(faults) => Err(Fatal::new(sources, faults)),
        }
    }

    /// Its files.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}
