//! An edit by path leaves the collections on its way closed. The text must not show that.

use fastrand::Rng;
use krm_yaml::{Document, Node, NodeRef, Path, Step};

use crate::generate;
use crate::model::hard_string;
use crate::random::{open_everything, seeds};

/// A path to a value, or to one or two new keys in a mapping.
fn any_path(rng: &mut Rng, mut node: NodeRef<'_>) -> Path {
    let mut path = Path::new();
    loop {
        let fields = node
            .pairs()
            .filter_map(|(key, value)| Some((key.as_str()?.into(), value)));
        let elements = node
            .items()
            .enumerate()
            .map(|(at, each)| (Step::Index(at), each));
        let children: Vec<(Step, NodeRef<'_>)> = fields.chain(elements).collect();
        if node.is_mapping() && rng.usize(..4) == 0 {
            path.push("new");
            return if rng.bool() {
                path
            } else {
                path.with("deeper")
            };
        }
        let Some((step, child)) = rng.choice(children) else {
            return path;
        };
        path.push(step);
        node = child;
    }
}

#[test]
fn an_edit_prints_the_same_whether_or_not_its_collections_were_opened() {
    let mut without_anchors = 0;
    for (seed, mut rng) in seeds() {
        let text = generate::document(&mut rng).text;
        // Opening an alias copies it, and only texts without anchors get overlays.
        if text.contains(['&', '*']) {
            continue;
        }
        without_anchors += 1;
        let mut closed = Document::parse(text.as_str()).unwrap();
        let mut opened = closed.clone();
        for _ in 0..rng.usize(1..12) {
            let (path, value) = (any_path(&mut rng, closed.root()), hard_string(&mut rng));
            open_everything(opened.root_mut());
            let edit = |root: &mut Node| root.make_at(&path).map(|node| node.set_string(&value));
            assert_eq!(
                edit(closed.root_mut()).is_ok(),
                edit(opened.root_mut()).is_ok()
            );
            assert_eq!(closed.root(), opened.root(), "seed {seed}\n{text}");
            let expected = opened.to_yaml().unwrap();
            assert_eq!(closed.to_yaml().unwrap(), expected, "seed {seed}\n{text}");

            let mut compacted = opened.clone();
            compacted.root_mut().compact();
            assert_eq!(
                compacted.to_yaml().unwrap(),
                expected,
                "seed {seed}\n{text}"
            );
        }
    }
    assert!(without_anchors > 100, "{without_anchors}");
}

#[test]
fn of_duplicate_keys_only_the_last_is_compared() {
    let parse = |text: &str| Node::parse(text).unwrap();
    assert_eq!(parse("a: 1\nb: 2\na: 3"), parse("a: 9\nb: 2\na: 3"));
    assert_ne!(parse("a: 1\nb: 2\na: 3"), parse("a: 1\nb: 2\na: 9"));
}
