//! Seeded property tests. `KRM_ROUNDS` raises the number of rounds for a longer search.

use fastrand::Rng;
use krm_yaml::{Document, Node, Path};

use crate::generate;
use crate::model::{Pair, hard_string, read_all};

pub(crate) fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let rounds = std::env::var("KRM_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    (0..rounds).map(|seed| (seed, Rng::with_seed(seed)))
}

pub(crate) fn load(text: &str) -> (Document, Pair) {
    let document = Document::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let data = read_all(text)
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
        .remove(0);
    let tree = document.entry().clone();
    (document, Pair { tree, data })
}

/// Edits a document, and checks that both serde_yaml and we read the expected data back.
pub(crate) fn check_edits(
    rng: &mut Rng,
    mut document: Document,
    mut pair: Pair,
    other: &Pair,
    edits: usize,
) -> (String, Path) {
    let before = document.to_yaml().unwrap();
    let log: Vec<_> = (0..edits).map(|_| pair.edit(rng, other)).collect();
    *document.entry_mut() = pair.tree;
    let after = document.to_yaml().unwrap();
    let report = || {
        format!(
            "\n--- before\n{before}\n--- edits\n{:#?}\n--- after\n{after}",
            log.iter().map(|(did, _)| did).collect::<Vec<_>>()
        )
    };
    let read = read_all(&after).unwrap_or_else(|error| panic!("{error}{}", report()));
    assert!(
        read[0] == pair.data,
        "read {:?}\nwant {:?}{}",
        read[0],
        pair.data,
        report()
    );
    let reparsed =
        Node::parse(after.as_str()).unwrap_or_else(|error| panic!("{error}{}", report()));
    assert!(
        reparsed.view() == document.root(),
        "{reparsed:?}{}",
        report()
    );
    (after, log[0].1.clone())
}

pub(crate) fn open_everything(node: &mut Node) {
    if let Some(mapping) = node.as_mapping_mut() {
        mapping
            .entries_mut()
            .iter_mut()
            .for_each(|entry| open_everything(entry.value_mut()));
    } else if let Some(sequence) = node.as_sequence_mut() {
        sequence.iter_mut().for_each(open_everything);
    }
}

#[test]
fn opening_changes_nothing() {
    for (seed, mut rng) in seeds() {
        let text = generate::document(&mut rng).text;
        let (mut document, pair) = load(&text);
        assert_eq!(
            document.root().decode::<serde_yaml::Value>().unwrap(),
            pair.data,
            "seed {seed}\n{text}"
        );
        open_everything(document.root_mut());
        assert_eq!(document.to_yaml().unwrap(), text, "seed {seed}");
    }
}

#[test]
fn an_independent_reader_sees_the_edits() {
    for (_, mut rng) in seeds() {
        let (document, pair) = load(&generate::document(&mut rng).text);
        let (_, other) = load(&generate::document(&mut rng).text);
        let edits = rng.usize(1..5);
        check_edits(&mut rng, document, pair, &other, edits);
    }
}

#[test]
fn lines_of_untouched_entries_are_unchanged() {
    let mut compared = 0;
    for (seed, mut rng) in seeds() {
        let generated = generate::document(&mut rng);
        if generated.has_bare_pair {
            continue;
        }
        let (document, pair) = load(&generated.text);
        let (_, other) = load(&generate::document(&mut rng).text);
        let (after, changed) = check_edits(&mut rng, document, pair, &other, 1);
        let changed = changed.steps();
        let parent = &changed[..changed.len().saturating_sub(1)];
        let lines: Vec<_> = generated.text.lines().zip(&generated.owners).collect();
        // An edit inside a flow collection, or through an alias, is one of the block entry that holds it.
        let holder = lines
            .iter()
            .map(|(_, owner)| owner.steps())
            .filter(|owner| parent.starts_with(owner));
        let holder = holder.max_by_key(|owner| owner.len());
        let mut rest = after.lines();
        for (index, (line, owner)) in lines.iter().enumerate() {
            let owner = owner.steps();
            let is_trivia = line.trim().is_empty() || line.trim_start().starts_with('#');
            let is_near = owner.starts_with(parent)
                || is_trivia
                    && lines[..index]
                        .iter()
                        .any(|(_, above)| above.steps().starts_with(parent));
            let above_merge =
                is_trivia && owner.starts_with(parent) && generated.text.contains("<<");
            let may_expand = above_merge
                || line.contains('*')
                || line.contains('&') && owner.starts_with(parent);
            // A block scalar that ended the file may need another header, and a blank line may have to go.
            let may_adapt = !generated.text.ends_with('\n') && line.contains(['|', '>'])
                || is_near && line.trim().is_empty();
            if owner.starts_with(changed)
                || Some(owner) == holder
                || may_expand
                || may_adapt
                || is_near && is_trivia && !owner.starts_with(parent)
            {
                continue;
            }
            // A sibling may gain or lose the dash that it shares its line with.
            let same = |other: &str| match is_near {
                true => other.trim_start_matches([' ', '-']) == line.trim_start_matches([' ', '-']),
                false => other == *line,
            };
            // A comment may close the collection that is removed just above it.
            let may_go = is_trivia
                && lines[..index]
                    .iter()
                    .rfind(|(above, _)| {
                        !above.trim().is_empty() && !above.trim_start().starts_with('#')
                    })
                    .is_some_and(|(_, above)| above.steps().starts_with(changed));
            assert!(
                may_go || rest.any(same),
                "seed {seed}: lost {line:?} to {changed:?}\n{}\n--- after\n{after}",
                generated.text
            );
            compared += 1;
        }
    }
    assert!(compared > 5000, "only {compared} lines were compared");
}

#[test]
fn any_string_reads_back_in_any_place() {
    let places = [
        "k: old\nz: 1\n",
        "k: 'old'\n",
        "k: \"old\"\n",
        "k: |\n  old\n\nz: 1\n",
        "k: >\n  old\n",
        "{k: old}",
        "{\"k\": 1}",
    ];
    for (_, mut rng) in seeds() {
        let text = hard_string(&mut rng) + &hard_string(&mut rng);
        for place in places {
            let written = crate::edited(place, |root| {
                root.set_at("k", &text).unwrap();
                root.set_at(["new", &text], "value").unwrap();
            });
            let read = read_all(&written)
                .unwrap_or_else(|error| panic!("{error}: {written:?}"))
                .remove(0);
            assert_eq!(read["k"], text.as_str(), "{written:?}");
            assert_eq!(read["new"][text.as_str()], "value", "{written:?}");
            assert_eq!(
                crate::node(&written).get("k").unwrap().as_str(),
                Some(text.as_str()),
                "{written:?}"
            );
        }
    }
}

#[test]
fn damaged_text_never_panics() {
    for (seed, mut rng) in seeds() {
        let mut text: Vec<char> = generate::document(&mut rng).text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            text.splice(
                at..(at + rng.usize(..4)).min(text.len()),
                hard_string(&mut rng).chars().take(3),
            );
        }
        let text = String::from_iter(text);
        let Ok(mut document) = Document::parse(text.as_str()) else {
            continue;
        };
        assert_eq!(document.to_yaml().unwrap(), text, "seed {seed}");
        let data = document.root().to_node();
        crate::external::touch_everything(document.root_mut());
        let touched = document.to_yaml().unwrap();
        let reread = Node::parse(touched.as_str())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text:?}\n{touched:?}"));
        assert_eq!(reread, data, "seed {seed}\n{text:?}\n{touched:?}");
    }
}
