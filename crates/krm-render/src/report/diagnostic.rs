//! What a run has to say about a place, as data for any printer.

use std::fmt;
use std::sync::Arc;

use krm_core::Code;
use krm_core::secrets::{Secrets, may_hold_a_secret};
use krm_core::yaml::{Path, Position};
use krm_core::{Finding, KubeObject, ResourceRef, Severity};
use krm_package::input;

/// One error, warning or note. The values of Secrets are hidden in its texts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of finding. Branch on this, and never on the message.
    pub code: Code,
    /// How serious it is.
    pub severity: Severity,
    /// What happened, and what to do about it.
    pub message: String,
    /// The folder of the package, from the working folder.
    pub package: Option<Arc<str>>,
    /// The step that it came from, or that caused it.
    pub step: Option<Arc<StepRef>>,
    /// The resource that it is about.
    pub resource: Option<ResourceRef>,
    /// The field of that resource.
    pub field: Option<String>,
    /// Where it is on disk.
    pub location: Option<Location>,
    /// The line at that location. There is none where a Secret's data could show.
    pub excerpt: Option<Excerpt>,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The real file, from the working folder.
    pub file: String,
    /// The line, from 1. A resource that a step made has none yet.
    pub line: Option<usize>,
    /// The column in characters, from 1.
    pub column: Option<usize>,
}

/// A step of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepRef {
    /// The step's image in full, or else its command line.
    pub function: String,
    /// The step's `name`, if it has one.
    pub name: Option<String>,
    /// Where its Kptfile has the step.
    pub location: Option<Location>,
}

/// One line of a file, or a part of a long line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text, without a line break.
    pub text: String,
    /// The line's number, from 1.
    pub line: usize,
    /// How many characters of `text` come before the place that is meant.
    pub offset: usize,
}

impl Diagnostic {
    /// A diagnostic with the message, the resource, the field and the position of a finding. It has
    /// `code` unless the finding has its own.
    pub fn new(code: Code, finding: &Finding) -> Self {
        Self {
            code: finding.code.unwrap_or(code),
            severity: finding.severity,
            message: finding.message.clone(),
            package: None,
            step: None,
            resource: finding.resource_ref.clone(),
            field: finding.field.as_ref().map(|field| field.path.clone()),
            location: finding.position().and_then(Location::of),
            excerpt: None,
        }
    }

    /// Reads the line at the location, unless the line could be part of a Secret.
    pub(crate) fn read_excerpt(&self, secrets: &Secrets) -> Option<Excerpt> {
        const WIDTH: usize = 120;
        /// A value that is folded over this many lines around the line is still recognized.
        const NEARBY_LINES: usize = 100;

        let location = self.location.as_ref()?;
        let (line, column) = (location.line?, location.column?);
        let bytes = input::read_file(&location.file).ok()?;
        let text = &*input::text(&bytes).ok()?;
        let written = text.lines().nth(line - 1)?;
        let may_be_secret = match self
            .resource
            .as_ref()
            .map(|resource| resource.kind.as_str())
        {
            Some("Secret") => true,
            Some(kind) if !kind.is_empty() && !kind.ends_with("List") => may_hold_a_secret(written),
            _ => may_hold_a_secret(text),
        };
        if may_be_secret {
            return None;
        }

        // Values are hidden before the line is cut, so that no piece of one is left.
        let first = (line - 1).saturating_sub(NEARBY_LINES);
        let nearby: String = text
            .split_inclusive('\n')
            .skip(first)
            .take(2 * NEARBY_LINES)
            .collect();
        let hidden = secrets.hide_in_file(&nearby);
        let shown = hidden.lines().nth(line - 1 - first)?;
        let unchanged_start = shown
            .chars()
            .zip(written.chars())
            .take_while(|(a, b)| a == b);
        let offset = unchanged_start.count().min(column - 1);
        let skipped = offset.saturating_sub(WIDTH * 2 / 3);
        Some(Excerpt {
            text: shown.chars().skip(skipped).take(WIDTH).collect(),
            line,
            offset: offset - skipped,
        })
    }
}

impl Location {
    /// A whole file.
    pub fn file(file: String) -> Self {
        Self {
            file,
            line: None,
            column: None,
        }
    }

    /// Where a field of a resource was read, if that was in a file.
    pub(crate) fn in_object(object: &KubeObject, path: &Path) -> Option<Self> {
        Self::of(object.follow(path)?.position()?)
    }

    fn of(position: Position) -> Option<Self> {
        Some(Self {
            file: position.source?,
            line: Some(position.line),
            column: Some(position.column),
        })
    }
}

/// `app.yaml:3:5`
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        for number in self.line.iter().chain(&self.column) {
            write!(f, ":{number}")?;
        }
        Ok(())
    }
}

/// One line, without the severity: `app.yaml:3:5: v1/Service/web spec.ports: no port is open`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        match (&self.resource, &self.field) {
            (Some(resource), Some(field)) => write!(f, "{resource} {field}: ")?,
            (Some(resource), None) => write!(f, "{resource}: ")?,
            (None, Some(field)) => write!(f, "{field}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}
