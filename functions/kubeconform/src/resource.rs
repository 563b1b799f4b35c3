//! The resources to check, with Lists unpacked, and the results about them.

use std::borrow::Cow;

use krm_sdk::yaml::{Entry, Path};
use krm_sdk::{Code, FileRef, Finding, KubeObject, Results, Severity};

use crate::config::Config;
use crate::fault::{Fault, Problem};
use crate::types::Types;

/// Placing a result takes a search of the resource, so their number needs a limit.
const MAX_FAULTS: usize = 1000;

pub(crate) struct Resource<'a> {
    pub(crate) object: Cow<'a, KubeObject>,
    /// It never reaches a cluster, or the config leaves it out. That holds for a List's items too.
    pub(crate) is_skipped: bool,
    /// The file of the List that it is in, since the host marks only that.
    list_file: Option<FileRef>,
}

/// The items in order, each List replaced by its own.
pub(crate) fn unpack<'a>(
    items: &'a [KubeObject],
    config: &Config,
    results: &mut Results,
) -> Vec<Resource<'a>> {
    let mut resources = Vec::with_capacity(items.len());
    for item in items {
        Resource::new(Cow::Borrowed(item), None, config).unpack(config, &mut resources, results);
    }
    resources
}

impl<'a> Resource<'a> {
    fn new(object: Cow<'a, KubeObject>, list: Option<&Self>, config: &Config) -> Self {
        Self {
            is_skipped: object.is_local_config()
                || object.is_kustomization()
                || config.skips(&object)
                || list.is_some_and(|list| list.is_skipped),
            list_file: list.and_then(Self::file),
            object,
        }
    }

    fn file(&self) -> Option<FileRef> {
        let own = |path: &str| FileRef {
            path: path.to_owned(),
            index: self.object.index().unwrap_or(0),
        };
        self.list_file
            .clone()
            .or_else(|| self.object.file().map(own))
    }

    /// A custom kind may be called List too, and must not pass as an empty one.
    fn is_list(&self) -> bool {
        let version = self.object.api_version();
        self.object.kind() == "List"
            && (version == "v1" || !version.is_empty() && self.object.root().get("items").is_some())
    }

    fn unpack(self, config: &Config, resources: &mut Vec<Self>, results: &mut Results) {
        if !self.is_list() {
            return resources.push(self);
        }
        let Some(items) = self
            .object
            .root()
            .get("items")
            .filter(|items| !items.is_null())
        else {
            return;
        };
        let mut faults = Vec::new();
        let mut wrong = |path, value, want| {
            let (got, want) = (Types::of(value), Types::NULL | want);
            faults.push(Fault::at(path, Problem::Type { got, want }));
        };
        if !items.is_sequence() {
            wrong(Path::from("items"), items, Types::ARRAY);
        }
        for (index, item) in items
            .items()
            .enumerate()
            .filter(|(_, item)| !item.is_null())
        {
            match item
                .is_mapping()
                .then(|| KubeObject::from_entry(Entry::new(item)))
            {
                Some(Ok(object)) => Self::new(Cow::Owned(object), Some(&self), config)
                    .unpack(config, resources, results),
                _ => wrong(Path::from("items").with(index), item, Types::OBJECT),
            }
        }
        if !self.is_skipped {
            self.report(&faults, results);
        }
    }

    pub(crate) fn report(&self, faults: &[Fault], results: &mut Results) {
        for fault in faults.iter().take(MAX_FAULTS) {
            match fault.problem {
                Problem::Unknown(_) => self.add_allowable(Code::UnknownField, fault, results),
                _ => self.add(Severity::Error, fault, results),
            }
        }
        if faults.len() > MAX_FAULTS {
            let rest = Fault::here(format!(
                "further faults that are not shown: {}",
                faults.len() - MAX_FAULTS
            ));
            self.add(Severity::Error, &rest, results);
        }
    }

    pub(crate) fn add(&self, severity: Severity, fault: &Fault, results: &mut Results) {
        self.place(
            results.push(Finding::new(severity, fault.problem.to_string())),
            fault,
        );
    }

    pub(crate) fn add_allowable(&self, code: Code, fault: &Fault, results: &mut Results) {
        self.place(results.fault(code, fault.problem.to_string()), fault);
    }

    fn place(&self, finding: &mut Finding, fault: &Fault) {
        finding.at(&self.object, &fault.path);
        if let Some(field) = &mut finding.field {
            field.path = fault.dotted_path();
        }
        if self.list_file.is_some() {
            finding.file.clone_from(&self.list_file);
        }
    }
}
