//! Keeps what a chart draws at random as it was first written.

mod text;

use krm_sdk::yaml::{Node, NodeRef, Path};
use krm_sdk::{KubeObject, Result};

use self::text::Draws;
pub(crate) use self::text::fixed_start;
use crate::resource::Resource;

/// `previous` gives the item that has the key of a resource.
pub(crate) fn keep_first_draws<'a>(
    resources: &mut [Resource],
    previous: impl Fn(&str) -> Option<&'a KubeObject>,
) -> Result<()> {
    let mut draws = Draws::default();
    // A chart can use one draw twice. So all are learned first, for the sake of a field that is new.
    for resource in resources.iter() {
        kept_values(resource, previous(&resource.key), &mut draws);
    }
    for resource in resources {
        for (path, value) in kept_values(resource, previous(&resource.key), &mut draws) {
            resource.object.edit_tree(|root| root.set_at(path, value))?;
        }
    }
    Ok(())
}

fn kept_values(
    resource: &Resource,
    old: Option<&KubeObject>,
    draws: &mut Draws,
) -> Vec<(Path, Node)> {
    let mut walk = Walk {
        draws,
        path: Path::new(),
        kept: Vec::new(),
    };
    walk.compare(
        resource.object.root(),
        resource.twin.root(),
        old.map(KubeObject::root),
    );
    walk.kept
}

struct Walk<'a> {
    draws: &'a mut Draws,
    path: Path,
    kept: Vec<(Path, Node)>,
}

impl Walk<'_> {
    fn compare(&mut self, new: NodeRef<'_>, twin: NodeRef<'_>, old: Option<NodeRef<'_>>) {
        if new == twin {
            return;
        }
        for (key, value) in new.fields() {
            if let Some(other) = twin.get(key) {
                self.path.push(key);
                self.compare(value, other, old.and_then(|old| old.get(key)));
                self.path.pop();
            }
        }
        for (index, (value, other)) in new.items().zip(twin.items()).enumerate() {
            self.path.push(index);
            self.compare(
                value,
                other,
                old.and_then(|old| old_element(old, new, index, other)),
            );
            self.path.pop();
        }
        if let (Some(new_text), Some(twin_text)) = (new.text(), twin.text()) {
            let old = old.filter(|old| old.text().is_some() && !old.is_null());
            let text = self
                .draws
                .restore(new_text, twin_text, old.and_then(NodeRef::text));
            match old {
                Some(old) if old.text() == Some(&text) => self.keep(old.to_node()),
                _ if text == new_text => {}
                _ if new.as_str().is_some() => self.keep(Node::from(text.as_str())),
                _ => self.keep(Node::plain(&text)),
            }
        }
    }

    fn keep(&mut self, value: Node) {
        self.kept.push((self.path.clone(), value));
    }
}

/// The element of the list `old` that the one at `index` of `new` continues. Others may have come or gone.
fn old_element<'a>(
    old: NodeRef<'a>,
    new: NodeRef<'_>,
    index: usize,
    twin: NodeRef<'_>,
) -> Option<NodeRef<'a>> {
    let element = new.item(index)?;
    if let Some(name) = element
        .get("name")
        .filter(|name| twin.get("name") == Some(*name))
    {
        return old.items().find(|other| other.get("name") == Some(name));
    }
    let start = element
        .text()
        .zip(twin.text())
        .map_or("", |(a, b)| fixed_start(a, b));
    let may_be_it = |other: &NodeRef<'_>| new.items().all(|fixed| fixed != *other);
    let starts_alike = |other: &NodeRef<'_>| other.text().unwrap_or_default().starts_with(start);
    let in_place = old.item(index).filter(may_be_it);
    let candidates = in_place.into_iter().chain(old.items().filter(may_be_it));
    candidates.into_iter().find(starts_alike).or(in_place)
}
