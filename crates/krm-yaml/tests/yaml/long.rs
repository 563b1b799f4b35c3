//! Long collections are read through indexes, which must agree with a plain search.

use crate::{edited, node};

fn keys(numbers: std::ops::Range<usize>) -> String {
    numbers
        .map(|number| format!("k{number}: {number}\n"))
        .collect()
}

#[test]
fn a_long_mapping_follows_duplicates_aliases_and_merges() {
    let text = format!(
        "name: &name alias\n<<: [{{base: 1, k3: 0}}]\n{}k5: 6\n*name : 7\n'<<': 8\n",
        keys(0..200)
    );
    let (parsed, mut opened) = (node(&text), node(&text));
    opened.as_mapping_mut().unwrap();
    for _ in 0..30 {
        for tree in [&parsed, &opened] {
            let found = ["k3", "k199", "k5", "base", "alias", "<<", "absent"]
                .map(|key| tree.get(key).and_then(|value| value.as_i64()));
            assert_eq!(
                found,
                [Some(3), Some(199), Some(6), Some(1), Some(7), Some(8), None]
            );
        }
    }
    let position = parsed.get("k199").unwrap().position().unwrap();
    assert_eq!((position.line, position.column), (202, 7));
}

#[test]
fn many_keys_are_removed_at_once() {
    let text = format!("<<: {{a: 1, b: 2}}\n{}k0: again\n", keys(0..200));
    let names: Vec<_> = (0..199).map(|number| format!("k{number}")).collect();
    let written = edited(&text, |root| {
        let mapping = root.as_mapping_mut().unwrap();
        mapping.remove_keys(names.iter().map(String::as_str).chain(["a", "absent"]));
    });
    assert_eq!(written, "b: 2\nk199: 199\n");
}

#[test]
fn a_comment_after_a_later_value_is_not_searched_for() {
    let list = node("[{a: 1}, {b: 2}] # note");
    let found = Vec::from_iter(
        list.view()
            .items()
            .map(|item| item.may_have_comment("note")),
    );
    assert_eq!(found, [false, true]);
}
