//! The tree of packages and rules under `data`.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::program::{Node, NodeId, NodeKind, Operand, Program, ROOT};
use crate::syntax::Module;
use crate::syntax::tree::{Rule, Term};
use crate::value::Value;

/// The keys at the start of a rule's head that are constant. They are part of its node's path.
pub(super) fn constant_keys(rule: &Rule) -> Vec<&Value> {
    let constants = rule.keys.iter().map_while(|key| match key {
        Term::Scalar(value) => Some(value),
        _ => None,
    });
    constants.collect()
}

fn kind_of(rule: &Rule) -> NodeKind {
    if !rule.parameters.is_empty() {
        NodeKind::Function(rule.parameters.len())
    } else if constant_keys(rule).len() < rule.keys.len() {
        NodeKind::Object
    } else if rule.adds_member {
        NodeKind::Set
    } else {
        NodeKind::Single
    }
}

fn parent_named(name: String) -> Node {
    let (kind, children) = (NodeKind::Parent, BTreeMap::new());
    Node {
        name,
        kind,
        children,
        definitions: Vec::new(),
        default: None,
        is_constant: false,
    }
}

fn mixed_kinds(node: &Node) -> Error {
    Error::invalid(format!(
        "the rules for {} conflict: all must be sets, objects, single values, or functions with \
         the same number of parameters",
        node.name
    ))
}

impl Program {
    pub(super) fn empty() -> Self {
        Self {
            nodes: vec![parent_named("data".to_owned())],
        }
    }

    /// Makes the node of each rule of a module.
    pub(super) fn declare(&mut self, module: &Module) -> Result<Vec<NodeId>> {
        let mut package = ROOT;
        for part in &module.package {
            package = self
                .make_child(package, &part.as_str().into())
                .map_err(|error| error.at(module.start()))?;
        }
        let nodes = module.rules.iter().map(|rule| {
            self.declare_rule(package, rule)
                .map_err(|error| error.at(rule.place))
        });
        nodes.collect()
    }

    fn declare_rule(&mut self, package: NodeId, rule: &Rule) -> Result<NodeId> {
        let mut id = self.make_child(package, &rule.name.as_str().into())?;
        for key in constant_keys(rule) {
            id = self.make_child(id, key)?;
        }
        let (node, kind) = (&mut self.nodes[id], kind_of(rule));
        let is_free =
            node.kind == NodeKind::Parent && (node.children.is_empty() || kind == NodeKind::Object);
        if node.kind != kind && !is_free {
            return Err(mixed_kinds(node));
        }
        node.kind = kind;
        Ok(id)
    }

    fn make_child(&mut self, parent: NodeId, key: &Value) -> Result<NodeId> {
        let (next_id, parent) = (self.nodes.len(), &mut self.nodes[parent]);
        if !matches!(parent.kind, NodeKind::Parent | NodeKind::Object) {
            return Err(mixed_kinds(parent));
        }
        let id = *parent.children.entry(key.clone()).or_insert(next_id);
        if id == next_id {
            self.nodes.push(parent_named(key.to_text()?));
        }
        Ok(id)
    }

    /// The node at exactly this path.
    pub(super) fn node_at(&self, path: &[Value]) -> Option<NodeId> {
        path.iter()
            .try_fold(ROOT, |id, key| self.nodes[id].children.get(key).copied())
    }

    /// The nodes that reading a path may evaluate. A key that is not constant may be any key.
    pub(super) fn nodes_read_by(&self, path: &[Operand]) -> Vec<NodeId> {
        let (mut found, mut open) = (Vec::new(), vec![(ROOT, path)]);
        while let Some((id, path)) = open.pop() {
            let node = &self.nodes[id];
            let Some((key, rest)) = path.split_first().filter(|_| node.kind == NodeKind::Parent)
            else {
                found.push(id);
                continue;
            };
            match key.as_constant() {
                Some(key) => open.extend(node.children.get(key).map(|child| (*child, rest))),
                None => open.extend(self.readable_children(node).map(|(_, child)| (child, rest))),
            }
        }
        found
    }

    /// A function has no value, so it is no part of its parent's.
    pub(crate) fn readable_children<'a>(
        &'a self,
        node: &'a Node,
    ) -> impl Iterator<Item = (&'a Value, NodeId)> {
        let children = node.children.iter().map(|(key, id)| (key, *id));
        children.filter(|(_, id)| !matches!(self.nodes[*id].kind, NodeKind::Function(_)))
    }
}
