//! The faults that show without a request. Conditions play no part, so it is stricter than a run.

use std::collections::BTreeSet;
use std::sync::Arc;

use hcl_lang::syntax::Reference;
use hcl_lang::{Diagnostic, Span, Text, Value};

use crate::constants::Constants;
use crate::schema::{Node, Visible};
use crate::user_functions::is_identifier;
use crate::{Fatal, Program, request};

const OF_RESOURCE: &[&str] = &["name", "resource", "connection"];
const OF_COLLECTION: &[&str] = &["basename", "resources", "connections"];
const OF_MEMBER: &[&str] = &[
    "name",
    "resource",
    "connection",
    "basename",
    "resources",
    "connections",
];

impl Program {
    /// Parses files and checks all that can be checked. A stage that finds faults is the last.
    pub fn analyze(files: &[(String, String)]) -> Result<Self, Fatal> {
        let program = Self::load(files, check_schema)?;
        let labels = |kind| {
            descendants(&program.top)
                .into_iter()
                .filter(|node| &*node.kind == kind)
                .map(|node| node.label.clone())
                .collect()
        };
        let mut analysis = Analysis {
            program: &program,
            resources: labels("resource"),
            collections: labels("resources"),
            constants: Constants::default(),
            faults: Vec::new(),
        };
        for local in program.functions.locals() {
            let faults = program
                .functions
                .check_invocations(local, &analysis.constants);
            analysis.faults.extend(faults);
        }
        analysis.scope(&program.top, None, Place::default());
        let mut faults = analysis.constants.limit_or(analysis.faults);
        faults.sort_by_key(|fault| fault.span);
        if faults.is_empty() {
            Ok(program)
        } else {
            Err(Fatal::new(Arc::clone(&program.sources), faults))
        }
    }
}

fn descendants(node: &Node) -> Vec<&Node> {
    [node]
        .into_iter()
        .chain(node.children.iter().flat_map(descendants))
        .collect()
}

fn check_schema(top: &Node) -> Vec<Diagnostic> {
    let (mut faults, mut seen) = (Vec::new(), BTreeSet::new());
    for node in descendants(top) {
        faults.extend(node.schema_faults.iter().cloned());
        let noun = if &*node.kind == "resources" {
            "resource collection"
        } else {
            &node.kind
        };
        if matches!(&*node.kind, "resource" | "resources" | "requirement")
            && !seen.insert((&node.kind, &node.label))
        {
            faults.push(Diagnostic::new(
                node.span,
                format!("{noun} defined more than once"),
                &*node.label,
            ));
        }
    }
    faults
}

/// The built-in variables at a place.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The attributes of `self`, or none where it is not defined.
    of_self: &'static [&'static str],
    has_each: bool,
}

struct Analysis<'a> {
    program: &'a Program,
    resources: BTreeSet<Text>,
    collections: BTreeSet<Text>,
    constants: Constants,
    faults: Vec<Diagnostic>,
}

impl Analysis<'_> {
    fn scope(&mut self, node: &Node, outer: Option<&Visible<'_>>, place: Place) {
        if !node.scope_faults.is_empty() {
            return self.faults.extend(node.scope_faults.iter().cloned());
        }
        let place = match &*node.kind {
            "resource" => Place {
                of_self: OF_RESOURCE,
                ..place
            },
            "resources" => Place {
                of_self: OF_COLLECTION,
                ..place
            },
            "template" => Place {
                of_self: OF_MEMBER,
                has_each: true,
            },
            _ => place,
        };
        let visible = Visible {
            own: &node.names,
            outer,
        };
        let attributes = node
            .attributes
            .values()
            .map(|attribute| (attribute, &*attribute.name == "name"));
        for (attribute, names_member) in
            attributes.chain(node.locals.iter().map(|local| (local, false)))
        {
            let functions = &self.program.functions;
            let faults = functions.check_invocations(&attribute.value, &self.constants);
            self.faults.extend(faults);
            let has_each = place.has_each || names_member;
            for reference in attribute.value.references() {
                let fault = self.reference(&reference, &visible, Place { has_each, ..place });
                self.faults.extend(fault);
            }
        }
        node.children
            .iter()
            .for_each(|child| self.scope(child, Some(&visible), place));
    }

    /// The key of a step that is `.name`, or could be written so.
    fn name_in<'k>(&self, key: &'k Value, step: Span) -> Option<&'k str> {
        key.as_str()
            .filter(|name| is_identifier(name) || self.program.sources.text(step).starts_with('.'))
    }

    fn reference(
        &self,
        reference: &Reference<'_>,
        visible: &Visible<'_>,
        place: Place,
    ) -> Option<Diagnostic> {
        let root = &**reference.root;
        let attributes: &[&str] = match root {
            "req" => &request::ATTRIBUTES,
            "self" if !place.of_self.is_empty() => place.of_self,
            "each" if place.has_each => &["key", "value"],
            _ if visible.has(root) => return None,
            _ => {
                return Some(
                    Diagnostic::new(
                        reference.root_span,
                        "invalid local variable reference",
                        root,
                    )
                    .near(root, visible.names()),
                );
            }
        };
        let (key, span) = reference.step(0)?;
        let labels = match (root, self.name_in(&key, span)) {
            (_, None) => {
                return Some(Diagnostic::new(
                    span,
                    "invalid index expression",
                    format!("{root} has only: {}.", attributes.join(", ")),
                ));
            }
            (_, Some(name)) if !attributes.contains(&name) => {
                let summary = if root == "each" {
                    "invalid each reference, must be one of 'key' or 'value'".to_owned()
                } else {
                    format!("no such attribute \"{name}\"")
                };
                return Some(
                    Diagnostic::new(
                        span,
                        summary,
                        format!("Here {root} has: {}.", attributes.join(", ")),
                    )
                    .near(name, attributes.iter().copied()),
                );
            }
            ("req", Some("resource")) => ("resource", &self.resources),
            ("req", Some("resources")) => ("resource collection", &self.collections),
            _ => return None,
        };
        let (key, span) = reference.step(1)?;
        let name = self
            .name_in(&key, span)
            .filter(|name| !labels.1.contains(*name))?;
        Some(
            Diagnostic::new(span, format!("invalid {} name reference", labels.0), name)
                .near(name, labels.1.iter().map(|label| &**label)),
        )
    }
}
