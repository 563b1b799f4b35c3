//! Putting the locals of one block in an order in which they can be evaluated.

use std::collections::BTreeMap;

use hcl_lang::Diagnostic;
use hcl_lang::syntax::Attribute;

use crate::schema::Visible;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    New,
    Open,
    Done,
}

/// The locals, each after those that it names, and their faults. The order does not depend on how they were written.
pub(crate) fn in_order(
    mut locals: Vec<Attribute>,
    visible: &Visible<'_>,
) -> (Vec<Attribute>, Vec<Diagnostic>) {
    locals.sort_by(|a, b| a.name.cmp(&b.name));
    let (mut faults, mut positions) = (Vec::new(), BTreeMap::new());
    for (position, local) in locals.iter().enumerate() {
        let (name, span) = (&*local.name, local.name_span);
        if positions.insert(name, position).is_some() {
            faults.push(Diagnostic::new(
                span,
                format!("local \"{name}\": duplicate local declaration"),
                "This scope has it already.",
            ));
        } else if visible.has(name) {
            faults.push(Diagnostic::new(span, "attempt to shadow variable", name));
        }
    }
    let mut needs = vec![Vec::new(); locals.len()];
    for (local, needs) in locals.iter().zip(&mut needs) {
        for reference in local.value.references() {
            match positions.get(&**reference.root) {
                Some(&position) => needs.push(position),
                None if visible.has(reference.root) => {}
                None => {
                    let fault = Diagnostic::new(
                        reference.root_span,
                        "reference to non-existent variable",
                        &**reference.root,
                    );
                    faults.push(fault.near(
                        reference.root,
                        visible.names().chain(positions.keys().copied()),
                    ));
                }
            }
        }
    }
    match sort(&needs) {
        Ok(ranks) => {
            let mut ranked: Vec<_> = ranks.into_iter().zip(locals).collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            (ranked.into_iter().map(|(_, local)| local).collect(), faults)
        }
        Err(cycle) => {
            let names: Vec<&str> = cycle
                .iter()
                .map(|&position| &*locals[position].name)
                .collect();
            faults.push(Diagnostic::new(
                locals[cycle[0]].name_span,
                format!("cycle found: {}", names.join(" → ")),
                "A local cannot need itself.",
            ));
            (locals, faults)
        }
    }
}

/// The rank of each, or else a cycle. It keeps its own stack, since a chain can be as long as the file.
fn sort(needs: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let (mut marks, mut ranks, mut done) =
        (vec![Mark::New; needs.len()], vec![0; needs.len()], 0..);
    for start in 0..needs.len() {
        let mut trail =
            Vec::from_iter((marks[start] == Mark::New).then(|| (start, needs[start].iter())));
        while let Some((current, left)) = trail.last_mut() {
            marks[*current] = Mark::Open;
            match left.next().map(|&next| (next, marks[next])) {
                Some((_, Mark::Done)) => {}
                Some((next, Mark::New)) => trail.push((next, needs[next].iter())),
                Some((next, Mark::Open)) => {
                    return Err(trail
                        .iter()
                        .map(|(own, _)| *own)
                        .skip_while(|own| *own != next)
                        .chain([next])
                        .collect());
                }
                None => {
                    (marks[*current], ranks[*current]) = (Mark::Done, done.next().unwrap_or(0));
                    trail.pop();
                }
            }
        }
    }
    Ok(ranks)
}
