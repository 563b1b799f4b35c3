//! Rego has no recursion, so a rule that needs itself is refused.

use crate::error::{Error, Place, Result};
use crate::program::{NodeId, Program};

/// For each node, the nodes that its value needs, and the place in a rule that says so.
pub(super) struct Dependencies(Vec<Vec<(NodeId, Option<Place>)>>);

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

impl Dependencies {
    /// A node needs its children.
    pub(super) fn of_parents(program: &Program) -> Self {
        let children_of = |node| {
            program
                .readable_children(node)
                .map(|(_, id)| (id, None))
                .collect()
        };
        Self(program.nodes.iter().map(children_of).collect())
    }

    pub(super) fn add(&mut self, node: NodeId, needed: &[(NodeId, Place)]) {
        self.0[node].extend(needed.iter().map(|(id, place)| (*id, Some(*place))));
    }

    /// Each node, after those that it needs. A cycle is an error.
    ///
    /// This is a depth-first search with a stack of its own, since a chain of rules can be very long.
    pub(super) fn in_order(&self, program: &Program) -> Result<Vec<NodeId>> {
        let mut order = Vec::new();
        let mut visits = vec![Visit::NotYet; self.0.len()];
        for start in 0..self.0.len() {
            if visits[start] == Visit::Done {
                continue;
            }
            // Each open node, and how many of its dependencies have been entered.
            let mut path = vec![(start, 0)];
            while let Some((id, entered)) = path.last_mut() {
                let Some(&(next, _)) = self.0[*id].get(*entered) else {
                    visits[*id] = Visit::Done;
                    order.push(*id);
                    path.pop();
                    continue;
                };
                visits[*id] = Visit::Open;
                *entered += 1;
                match visits[next] {
                    Visit::NotYet => path.push((next, 0)),
                    Visit::Open => return Err(self.cycle(program, &path, next)),
                    Visit::Done => {}
                }
            }
        }
        Ok(order)
    }

    fn cycle(&self, program: &Program, path: &[(NodeId, usize)], first: NodeId) -> Error {
        let cycle = path.iter().skip_while(|(id, _)| *id != first);
        let ids = cycle.clone().map(|(id, _)| *id).chain([first]);
        let names: Vec<_> = ids.map(|id| program.nodes[id].name.as_str()).collect();
        let error = Error::invalid(format!(
            "a rule cannot be recursive: {}",
            names.join(" needs ")
        ));
        match cycle
            .clone()
            .find_map(|(id, entered)| self.0[*id][entered - 1].1)
        {
            Some(place) => error.at(place),
            None => error,
        }
    }
}
