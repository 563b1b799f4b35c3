//! What each block may hold, and the checked tree. A fault stays in its block until evaluation reaches that.

use std::collections::{BTreeMap, BTreeSet};

use hcl_lang::syntax::{Attribute, Block, Body};
use hcl_lang::{Diagnostic, Span, Text};

use crate::constants::Constants;
use crate::{locals, requirements};

struct Shape {
    has_label: bool,
    required: &'static [&'static str],
    optional: &'static [&'static str],
    blocks: &'static [&'static str],
    /// The variables that it adds.
    binds: &'static [&'static str],
}

impl Shape {
    fn arguments(&self) -> impl Iterator<Item = &'static str> {
        self.required.iter().chain(self.optional).copied()
    }
}

/// The kind of the whole program.
pub(crate) const TOP: &str = "";

/// Whether a line looks like the start of a top-level block.
pub(crate) fn starts_block(line: &str) -> bool {
    let Some((header, _)) = line.split_once('{') else {
        return false;
    };
    match header.split_whitespace().collect::<Vec<_>>()[..] {
        [kind] | [kind, _] => shape(TOP).blocks.contains(&kind),
        _ => false,
    }
}

fn shape(kind: &str) -> Shape {
    const IN_TOP: &[&str] = &[
        "function",
        "locals",
        "group",
        "resource",
        "resources",
        "composite",
        "context",
        "requirement",
    ];
    const IN_RESOURCE: &[&str] = &["locals", "ready", "composite", "context"];
    let plain = Shape {
        has_label: false,
        required: &[],
        optional: &[],
        blocks: &["locals"],
        binds: &[],
    };
    let labelled = Shape {
        has_label: true,
        optional: &["condition"],
        ..plain
    };
    match kind {
        TOP => Shape {
            blocks: IN_TOP,
            binds: &["req"],
            ..plain
        },
        "group" => Shape {
            optional: &["condition"],
            blocks: &IN_TOP[1..],
            ..plain
        },
        "resource" => Shape {
            required: &["body"],
            blocks: IN_RESOURCE,
            binds: &["self"],
            ..labelled
        },
        "resources" => Shape {
            required: &["for_each"],
            optional: &["name", "condition"],
            blocks: &["template", "locals", "composite", "context"],
            binds: &["self"],
            ..labelled
        },
        "template" => Shape {
            required: &["body"],
            blocks: IN_RESOURCE,
            binds: &["each"],
            ..plain
        },
        "composite" => Shape {
            required: &["body"],
            optional: &[],
            ..labelled
        },
        "context" => Shape {
            required: &["key", "value"],
            ..plain
        },
        "ready" => Shape {
            required: &["value"],
            ..plain
        },
        "requirement" => Shape {
            blocks: &["select", "locals"],
            ..labelled
        },
        "select" => Shape {
            required: &["apiVersion", "kind"],
            optional: &["matchName", "matchLabels", "namespace"],
            blocks: &[],
            ..plain
        },
        "function" => Shape {
            required: &["body"],
            optional: &["description"],
            blocks: &["arg", "locals"],
            ..labelled
        },
        "arg" => Shape {
            optional: &["default", "description"],
            blocks: &[],
            ..labelled
        },
        _ => Shape {
            blocks: &[],
            ..plain
        },
    }
}

/// The variables that a block sees.
#[derive(Clone, Copy)]
pub(crate) struct Visible<'a> {
    pub(crate) own: &'a BTreeSet<Text>,
    pub(crate) outer: Option<&'a Visible<'a>>,
}

impl Visible<'_> {
    fn chain(&self) -> impl Iterator<Item = &BTreeSet<Text>> {
        std::iter::successors(Some(self), |visible| visible.outer).map(|visible| visible.own)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.chain().any(|names| names.contains(name))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.chain().flatten().map(|name| &**name)
    }
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) kind: Text,
    pub(crate) label: Text,
    /// Its first word.
    pub(crate) span: Option<Span>,
    pub(crate) attributes: BTreeMap<Text, Attribute>,
    /// Each after those that it reads.
    pub(crate) locals: Vec<Attribute>,
    /// Its locals, and the variables that it binds.
    pub(crate) names: BTreeSet<Text>,
    pub(crate) children: Vec<Node>,
    pub(crate) schema_faults: Vec<Diagnostic>,
    /// Those of its locals, and of a requirement's selector.
    pub(crate) scope_faults: Vec<Diagnostic>,
}

impl Node {
    pub(crate) fn top(body: Body, constants: &Constants) -> Self {
        Self::new(TOP.into(), Text::default(), None, body, None, constants)
    }

    fn new(
        kind: Text,
        label: Text,
        span: Option<Span>,
        body: Body,
        outer: Option<&Visible<'_>>,
        constants: &Constants,
    ) -> Self {
        let own = shape(&kind);
        let mut faults = check_attributes(&own, &body.attributes, span);
        let blocks = body.blocks.into_iter().filter(|block| {
            check_header(&own, block)
                .map_err(|fault| faults.push(fault))
                .is_ok()
        });
        let (of_locals, blocks): (Vec<_>, Vec<_>) =
            blocks.partition(|block| &*block.kind == "locals");
        let strays = of_locals.iter().flat_map(|locals| &locals.body.blocks);
        faults.extend(strays.filter_map(|block| check_header(&shape("locals"), block).err()));

        // A function sees its arguments and nothing else.
        let outer = outer.filter(|_| &*kind != "function");
        let arguments = blocks
            .iter()
            .filter(|block| &*block.kind == "arg")
            .map(|block| block.labels[0].clone());
        let mut names: BTreeSet<Text> = own
            .binds
            .iter()
            .copied()
            .map(Text::from)
            .chain(arguments)
            .collect();
        let written = of_locals
            .into_iter()
            .flat_map(|block| block.body.attributes)
            .collect();
        let (locals, scope_faults) = locals::in_order(written, &Visible { own: &names, outer });
        names.extend(locals.iter().map(|local| local.name.clone()));

        let visible = Visible { own: &names, outer };
        let child = |block: Block| {
            let label = block.labels.into_iter().next().unwrap_or_default();
            let span = Some(block.kind_span);
            Self::new(
                block.kind,
                label,
                span,
                block.body,
                Some(&visible),
                constants,
            )
        };
        let children = blocks.into_iter().map(child).collect();
        let attributes = body
            .attributes
            .into_iter()
            .map(|attribute| (attribute.name.clone(), attribute))
            .collect();
        let mut node = Self {
            kind,
            label,
            span,
            attributes,
            locals,
            names,
            children,
            schema_faults: faults,
            scope_faults,
        };
        node.check_structure(constants);
        node
    }

    pub(crate) fn children_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children
            .iter()
            .filter(move |child| &*child.kind == kind)
    }

    /// The labels of the blocks of this kind that lie anywhere below it.
    pub(crate) fn labels_below(&self, kind: &str) -> Vec<&Text> {
        let mut labels = Vec::new();
        for child in &self.children {
            if &*child.kind == kind {
                labels.push(&child.label);
            }
            labels.extend(child.labels_below(kind));
        }
        labels
    }

    /// Whether a block of this kind lies anywhere below it.
    pub(crate) fn contains(&self, kind: &str) -> bool {
        self.children
            .iter()
            .any(|child| &*child.kind == kind || child.contains(kind))
    }

    fn check_structure(&mut self, constants: &Constants) {
        let fault = |summary: String, detail: &str| Diagnostic::new(self.span, summary, detail);
        let (label, templates) = (&self.label, self.children_of("template").count());
        match &*self.kind {
            "resources" if templates != 1 => {
                let count = if templates == 0 {
                    "no template block"
                } else {
                    "multiple template blocks"
                };
                self.schema_faults.push(fault(
                    format!("{count} for resource collection {label}"),
                    "It needs exactly one.",
                ));
            }
            "composite" if !matches!(&**label, "status" | "connection") => {
                let fault = fault(
                    format!("invalid composite label: {label}"),
                    "It must be status or connection.",
                );
                self.schema_faults
                    .push(fault.near(label, ["status", "connection"]));
            }
            "requirement" => self
                .scope_faults
                .extend(requirements::check(self, constants)),
            _ => {}
        }
    }
}

fn check_attributes(shape: &Shape, written: &[Attribute], span: Option<Span>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for attribute in written {
        let name = &*attribute.name;
        if shape.arguments().all(|known| known != name) {
            let mut detail = format!("An argument named \"{name}\" is not expected here.");
            if shape.blocks.contains(&name) {
                detail += " It is a block, so drop the `=`.";
            }
            let fault = Diagnostic::new(attribute.name_span, "Unsupported argument", detail);
            faults.push(fault.near(name, shape.arguments()));
        }
    }
    for &name in shape.required {
        if written.iter().all(|attribute| &*attribute.name != name) {
            let detail = format!("The argument \"{name}\" is required.");
            faults.push(Diagnostic::new(span, "Missing required argument", detail));
        }
    }
    faults
}

fn check_header(parent: &Shape, block: &Block) -> Result<(), Diagnostic> {
    let (kind, span) = (&*block.kind, block.kind_span);
    if !parent.blocks.contains(&kind) {
        let mut detail = format!("Blocks of type \"{kind}\" are not expected here.");
        if parent.arguments().any(|name| name == kind) {
            detail += " It is an argument, so add `=`.";
        }
        let fault = Diagnostic::new(span, "Unsupported block type", detail);
        return Err(fault.near(kind, parent.blocks.iter().copied()));
    }
    let (summary, count) = match (shape(kind).has_label, block.labels.len()) {
        (true, 1) | (false, 0) => return Ok(()),
        (true, 0) => (format!("Missing name for {kind}"), "one label"),
        (true, _) => (format!("Extraneous label for {kind}"), "one label"),
        (false, _) => (format!("Extraneous label for {kind}"), "no label"),
    };
    let detail = format!("A {kind} block has {count}.");
    Err(Diagnostic::new(span, summary, detail))
}
