//! `graph.*`. A graph is an object that gives each node its neighbours.

use std::collections::BTreeSet;

use super::{Args, Outcome, Table};
use crate::error::Error;
use crate::limits::{MAX_VALUE_DEPTH, check_items};
use crate::value::{Object, Value};

pub(super) const TABLE: Table = &[
    ("graph.reachable", "object, list -> set", reachable),
    (
        "graph.reachable_paths",
        "object, list -> set<array>",
        reachable_paths,
    ),
];

/// `None` if the node is not in the graph.
fn neighbours<'a>(graph: &'a Object, node: &Value) -> Option<&'a [Value]> {
    Some(graph.get(node)?.as_list().unwrap_or_default())
}

fn reachable(args: &Args<'_>) -> Outcome {
    let graph = args.object(0)?;
    let (mut reached, mut open) = (BTreeSet::new(), Vec::from_iter(args.list(1)?));
    while let Some(node) = open.pop() {
        if let Some(next) = neighbours(graph, node)
            && reached.insert(node)
        {
            open.extend(next);
        }
    }
    Ok(Value::set(reached))
}

fn reachable_paths(args: &Args<'_>) -> Outcome {
    let mut search = PathSearch {
        args,
        graph: args.object(0)?,
        path: Vec::new(),
        found: BTreeSet::new(),
    };
    for start in args.list(1)? {
        let Some(next) = neighbours(search.graph, start) else {
            continue;
        };
        search.path = vec![start];
        if next.is_empty() {
            search.record()?;
        }
        for node in next {
            search.visit(node)?;
        }
    }
    Ok(Value::set(search.found))
}

struct PathSearch<'a> {
    args: &'a Args<'a>,
    graph: &'a Object,
    path: Vec<&'a Value>,
    found: BTreeSet<Value>,
}

impl<'a> PathSearch<'a> {
    fn record(&mut self) -> Outcome<()> {
        self.found.insert(Value::array(self.path.iter().copied()));
        Ok(check_items(self.found.len())?)
    }

    /// A path ends at a node without neighbours, and before one that is unknown or already in it.
    fn visit(&mut self, node: &'a Value) -> Outcome<()> {
        self.args.spend(self.path.len())?;
        let Some(next) = neighbours(self.graph, node) else {
            return self.record();
        };
        if self.path.len() >= MAX_VALUE_DEPTH {
            return Err(Error::limit("a path in a graph passes the limit of 1,000 nodes").into());
        }
        self.path.push(node);
        if next.is_empty() {
            self.record()?;
        }
        for neighbour in next {
            if self.path.contains(&neighbour) {
                self.record()?
            } else {
                self.visit(neighbour)?
            }
        }
        self.path.pop();
        Ok(())
    }
}
