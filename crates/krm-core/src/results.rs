//! What a function reports beside its items.

use std::collections::BTreeMap;
use std::fmt;

use krm_yaml::{Node, NodeRef, Path, Position};
use serde::Serialize;

use crate::host::Allowed;
use crate::{Code, KubeObject};

/// The tag in which a result carries its code from program to program.
pub(crate) const CODE_TAG: &str = "code";

/// How serious a result is. An error fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The function failed, and the host discards its items.
    Error,
    /// Something is probably wrong.
    Warning,
    /// What was done.
    Info,
}

impl Severity {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The resource that a result is about. What is unknown is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceRef {
    /// The resource's `apiVersion`, such as `apps/v1`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// The resource's `kind`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// The resource's `metadata.name`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The resource's `metadata.namespace`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
}

/// As kpt shows it: `apps/v1/Deployment/shop/web`.
impl fmt::Display for ResourceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&self.api_version, &self.kind, &self.namespace, &self.name];
        let mut separator = "";
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            f.write_str(std::mem::replace(&mut separator, "/"))?;
            f.write_str(part)?;
        }
        Ok(())
    }
}

/// The field that a result is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldRef {
    /// The path of the field, such as `spec.ports[0].port`. Hosts treat it as free text.
    pub path: String,
    /// The value that the field has now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_value: Option<Node>,
    /// The value that it should have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed_value: Option<Node>,
}

/// The file that a result is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FileRef {
    /// The file's path from its package's folder, with slashes.
    pub path: String,
    /// The position of the resource among the file's documents, from 0.
    #[serde(skip_serializing_if = "is_zero")]
    pub index: usize,
}

fn is_zero(index: &usize) -> bool {
    *index == 0
}

/// One result. [`Results::error`] and its siblings make one, and its methods say what it is about.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// What happened, and what to do about it.
    pub message: String,
    /// Whether the result fails the run, warns or only informs.
    pub severity: Severity,
    /// The resource that the result is about. [`about`](Self::about) sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_ref: Option<ResourceRef>,
    /// The field that the result is about. [`at`](Self::at) sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<FieldRef>,
    /// The file in which a user finds that resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FileRef>,
    /// Anything else, for programs that read results.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
    /// The nearest value that came from a file. Its position is found only when asked for.
    #[serde(skip)]
    subject: Option<Node>,
    /// For text that did not parse, and so has no value.
    #[serde(skip)]
    pub(crate) place: Option<Position>,
    /// The kind of finding. [`coded`](Self::coded) sets it.
    #[serde(skip)]
    pub code: Option<Code>,
    /// Whether it is an error unless its code is allowed.
    #[serde(skip)]
    is_fault: bool,
}

impl Finding {
    /// A result with only a message. [`at`](Self::at) adds the resource and the field.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            message,
            severity,
            resource_ref: None,
            field: None,
            file: None,
            tags: BTreeMap::new(),
            subject: None,
            place: None,
            code: None,
            is_fault: false,
        }
    }

    /// A result that is known to be wrong, as [`Results::fault`] reports it.
    pub fn fault(code: Code, message: impl Into<String>) -> Self {
        let mut finding = Self::new(Severity::Warning, message);
        finding.coded(code).is_fault = true;
        finding
    }

    /// Gives it a code, which other programs find among its tags.
    pub fn coded(&mut self, code: Code) -> &mut Self {
        self.code = Some(code);
        self.tag(CODE_TAG, code.name())
    }

    /// Leaves a fault a warning if the annotation of this resource allows it. [`at`](Self::at) and
    /// [`about`](Self::about) do that for the resource that they name.
    pub fn unless_allowed_by(&mut self, object: &KubeObject) -> &mut Self {
        if self
            .fault_code()
            .is_some_and(|code| Allowed::by(object).has(code))
        {
            self.is_fault = false;
        }
        self
    }

    /// The code of a fault that no annotation of its resources allows.
    #[doc(hidden)]
    pub fn fault_code(&self) -> Option<Code> {
        self.code.filter(|_| self.is_fault)
    }

    /// Makes a fault an error, or a warning if its code is allowed.
    #[doc(hidden)]
    pub fn judge(&mut self, allowed: Allowed) {
        match self.fault_code() {
            Some(code) if allowed.has(code) => self.severity = Severity::Warning,
            Some(_) => self.severity = Severity::Error,
            None => {}
        }
    }

    /// Points at a line and a column inside the text of the field that [`at`](Self::at) has named,
    /// such as a script. Both count from 1.
    pub fn inside_text(&mut self, line: usize, column: usize) -> &mut Self {
        self.place = self
            .subject
            .as_ref()
            .and_then(|field| field.view().position_inside(line, column));
        self
    }

    /// Names the resource and its file. Prefer [`at`](Self::at) when there is a field.
    pub fn about(&mut self, object: &KubeObject) -> &mut Self {
        self.resource_ref =
            Some(object.reference()).filter(|reference| *reference != ResourceRef::default());
        self.file = object.file().map(|path| FileRef {
            path: path.to_owned(),
            index: object.index().unwrap_or(0),
        });
        self.subject = Some(object.root())
            .filter(|root| root.source_name().is_some())
            .map(NodeRef::to_node);
        self.unless_allowed_by(object)
    }

    /// Names the resource, its file and the field, which need not exist.
    pub fn at(&mut self, object: &KubeObject, path: impl Into<Path>) -> &mut Self {
        let mut path = path.into();
        self.about(object);
        if !path.is_empty() {
            self.field.get_or_insert_default().path = path.to_string();
        }
        while !path.is_empty() {
            if let Some(nearest) = object
                .follow(&path)
                .filter(|node| node.source_name().is_some())
            {
                self.subject = Some(nearest.to_node());
                break;
            }
            path.pop();
        }
        self
    }

    /// Words the field's path in your own way. Prefer [`at`](Self::at), which also finds its position.
    pub fn field(&mut self, path: impl Into<String>) -> &mut Self {
        self.field.get_or_insert_default().path = path.into();
        self
    }

    /// Names a file, for a result that is about no one resource.
    pub fn in_file(&mut self, path: impl Into<String>) -> &mut Self {
        self.file = Some(FileRef {
            path: path.into(),
            index: 0,
        });
        self
    }

    /// Gives the field's value. Hosts store results, so never pass a secret.
    pub fn current(&mut self, value: impl Into<Node>) -> &mut Self {
        self.field.get_or_insert_default().current_value = Some(value.into());
        self
    }

    /// Gives the value that the field should have.
    pub fn proposed(&mut self, value: impl Into<Node>) -> &mut Self {
        self.field.get_or_insert_default().proposed_value = Some(value.into());
        self
    }

    /// Adds a key and a value for programs that read results.
    pub fn tag(&mut self, key: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.tags.insert(key.into(), value.into());
        self
    }

    /// Where its field is, or the nearest above it, if the resource was read from a file.
    pub fn position(&self) -> Option<Position> {
        self.place
            .clone()
            .or_else(|| self.subject.as_ref()?.view().position())
    }

    /// Reads a result as leniently as kpt does, older shapes included.
    pub(crate) fn read(result: NodeRef<'_>) -> Self {
        let text = |path: &str| {
            result
                .at(path)
                .filter(|node| !node.is_null())
                .and_then(NodeRef::text)
        };
        let owned = |path: &str| text(path).unwrap_or_default().to_owned();
        let named = |key: &str| {
            text(&format!("resourceRef.{key}")).map_or_else(
                || owned(&format!("resourceRef.metadata.{key}")),
                str::to_owned,
            )
        };
        let severity = match text("severity") {
            Some("error") => Severity::Error,
            Some("warning" | "warn") => Severity::Warning,
            _ => Severity::Info,
        };
        let code = result
            .at(["tags", CODE_TAG])
            .and_then(NodeRef::text)
            .and_then(Code::named);
        let has = |key: &str| result.get(key).is_some_and(|node| !node.is_empty());
        let tags = result.get("tags").into_iter().flat_map(NodeRef::pairs);
        Self {
            resource_ref: has("resourceRef").then(|| ResourceRef {
                api_version: owned("resourceRef.apiVersion"),
                kind: owned("resourceRef.kind"),
                name: named("name"),
                namespace: named("namespace"),
            }),
            field: has("field").then(|| FieldRef {
                path: owned("field.path"),
                current_value: result.at("field.currentValue").map(NodeRef::to_node),
                proposed_value: result
                    .at("field.proposedValue")
                    .or(result.at("field.suggestedValue"))
                    .map(NodeRef::to_node),
            }),
            file: has("file").then(|| FileRef {
                path: owned("file.path"),
                index: owned("file.index").parse().unwrap_or(0),
            }),
            tags: tags
                .filter_map(|(key, value)| Some((key.text()?.to_owned(), value.text()?.to_owned())))
                .collect(),
            code,
            is_fault: severity == Severity::Error && code.is_some_and(Code::can_be_allowed),
            ..Self::new(severity, owned("message"))
        }
    }

    /// The file, the resource, the field and the message.
    pub(crate) fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.position(), &self.file) {
            (Some(position), _) => write!(f, "{position}: ")?,
            (None, Some(file)) => write!(f, "{}: ", file.path.replace(char::is_control, " "))?,
            (None, None) => {}
        }
        match (&self.resource_ref, &self.field) {
            (Some(resource), Some(field)) => write!(f, "{resource} {}: ", field.path)?,
            (Some(resource), None) => write!(f, "{resource}: ")?,
            (None, Some(field)) => write!(f, "{}: ", field.path)?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// One line for a terminal: `error: app.yaml: v1/Service/web spec.ports: no port is open`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.severity)?;
        self.describe(f)?;
        self.code
            .map_or(Ok(()), |code| write!(f, " [{}]", code.name()))
    }
}

/// The results of a run. Any error among them fails it.
///
/// ```
/// let web = krm_sdk::KubeObject::new("v1", "Service", "web");
/// let mut results = krm_sdk::Results::new();
/// results.warning("no port is open").at(&web, "spec.ports");
/// assert!(!results.has_errors());
/// results.error("the type is not allowed").at(&web, "spec.type").proposed("ClusterIP");
/// assert!(results.has_errors());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Results(Vec<Finding>);

impl Results {
    /// An empty collection, for a test or to gather results before reporting them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports an error. The function goes on, and the run fails at its end.
    pub fn error(&mut self, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(Severity::Error, message))
    }

    /// Reports a result that is known to be wrong, with a code that a user [can allow](Code::can_be_allowed).
    ///
    /// Go on as if it were allowed. It counts as a warning while the function runs, and
    /// [`execute`](crate::execute) then makes it an error unless it is.
    pub fn fault(&mut self, code: Code, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::fault(code, message))
    }

    /// [Judges](Finding::judge) every fault.
    #[doc(hidden)]
    pub fn judge(&mut self, allowed: Allowed) {
        self.iter_mut().for_each(|finding| finding.judge(allowed));
    }

    /// Reports something that is probably wrong.
    pub fn warning(&mut self, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(Severity::Warning, message))
    }

    /// Reports what was done.
    pub fn info(&mut self, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(Severity::Info, message))
    }

    /// Adds a result, or an [`Error`](crate::Error) that should not end the run yet.
    pub fn push(&mut self, finding: impl Into<Finding>) -> &mut Finding {
        self.0.push_mut(finding.into())
    }

    /// Whether the run has failed.
    pub fn has_errors(&self) -> bool {
        self.errors().next().is_some()
    }

    /// The results of severity `error`.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.0.iter_mut()
    }

    /// Orders them by file, then errors first, then by message.
    pub fn sort(&mut self) {
        self.0.sort_by(|a, b| {
            (&a.file, a.severity, &a.message).cmp(&(&b.file, b.severity, &b.message))
        });
    }
}

impl std::ops::Deref for Results {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl FromIterator<Finding> for Results {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

impl Extend<Finding> for Results {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        self.0.extend(findings);
    }
}

impl IntoIterator for Results {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
