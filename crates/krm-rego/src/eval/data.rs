//! Reads `data`, in which the values of rules lie beside plain data.

use super::Evaluator;
use super::scope::Scope;
use crate::error::Result;
use crate::program::{NodeId, NodeKind, ROOT};
use crate::value::Value;

/// What a path leads to.
enum Found<'a> {
    /// A node that is not evaluated yet, and the plain data at the same path.
    Node(NodeId, Option<&'a Value>),
    Value(Option<Value>),
}

fn descend(start: Option<&Value>, path: &[Value]) -> Option<Value> {
    path.iter().try_fold(start?, Value::get).cloned()
}

impl Evaluator<'_> {
    pub(super) fn read_data(&self, path: &[Value], scope: &Scope) -> Result<Option<Value>> {
        match self.find(path, scope)? {
            Found::Node(id, plain) => self.node_value(id, plain, scope),
            Found::Value(value) => Ok(value),
        }
    }

    pub(super) fn data_keys(&self, path: &[Value], scope: &Scope) -> Result<Value> {
        let mut keys = Vec::new();
        let value = match self.find(path, scope)? {
            Found::Node(id, plain) if self.is_open_parent(id, scope) => {
                keys.extend(
                    self.program
                        .readable_children(&self.program.nodes[id])
                        .map(|(key, _)| key.clone()),
                );
                plain.cloned()
            }
            Found::Node(id, plain) => self.node_value(id, plain, scope)?,
            Found::Value(value) => value,
        };
        keys.extend(value.iter().flat_map(Value::entries).map(|(key, _)| key));
        self.spend(keys.len())?;
        Ok(Value::set(keys))
    }

    /// Whether the children of a node can be evaluated one by one.
    fn is_open_parent(&self, id: NodeId, scope: &Scope) -> bool {
        self.program.nodes[id].kind == NodeKind::Parent && !scope.hidden.contains(&id)
    }

    fn find<'s>(&self, path: &[Value], scope: &'s Scope) -> Result<Found<'s>> {
        let (mut id, mut plain) = (ROOT, Some(&scope.data));
        for (position, key) in path.iter().enumerate() {
            if !self.is_open_parent(id, scope) {
                let value = self.node_value(id, plain, scope)?;
                return Ok(Found::Value(descend(value.as_ref(), &path[position..])));
            }
            let Some(child) = self.program.nodes[id].children.get(key) else {
                return Ok(Found::Value(descend(plain, &path[position..])));
            };
            (id, plain) = (*child, plain.and_then(|plain| plain.get(key)));
        }
        Ok(Found::Node(id, plain))
    }

    fn node_value(
        &self,
        id: NodeId,
        plain: Option<&Value>,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        if scope.hidden.contains(&id) {
            return Ok(plain.cloned());
        }
        let node = &self.program.nodes[id];
        scope.remember(id, || {
            let value = match node.kind {
                NodeKind::Function(_) => return Ok(None),
                NodeKind::Single => return self.single_value(node, &[], scope),
                NodeKind::Set => Value::set(self.members(node, scope)?),
                NodeKind::Object => self.object(node, scope)?,
                NodeKind::Parent => self.deeper(|| self.parent_value(id, plain, scope))?,
            };
            value.within_limits().map(Some)
        })
    }

    fn parent_value(&self, id: NodeId, plain: Option<&Value>, scope: &Scope) -> Result<Value> {
        let mut entries = plain
            .and_then(Value::as_object)
            .map(|object| object.to_vec())
            .unwrap_or_default();
        for (key, child) in self.program.readable_children(&self.program.nodes[id]) {
            let value = self.node_value(child, plain.and_then(|plain| plain.get(key)), scope)?;
            entries.extend(value.map(|value| (key.clone(), value)));
        }
        Ok(Value::object(entries))
    }
}
