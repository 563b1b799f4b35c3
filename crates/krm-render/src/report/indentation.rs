//! kpt's `seqindent` annotation, which says how the lists of a resource's file are indented.
//!
//! kpt prints every list of a `ResourceList` compactly. Our trees have their own layout, so the
//! annotation is worked out on the way to kpt, and applied on the way back.

use std::collections::HashSet;

use krm_core::yaml::NodeRef;
use krm_core::{KubeObject, Result};

pub(crate) const ANNOTATION: &str = "internal.config.kubernetes.io/seqindent";

/// How the first block sequence under a key is indented, in kpt's words.
pub(crate) fn of_text(text: &str) -> &'static str {
    let column = |line: &str, skipped: &[char]| line.len() - line.trim_start_matches(skipped).len();
    let lines = || {
        text.lines()
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    };
    let starts = lines().zip(lines().skip(1)).filter(|(key, first)| {
        key.split(" #")
            .next()
            .is_some_and(|key| key.trim_end().ends_with(':'))
            && first.trim_start().starts_with("- ")
    });
    let mut offsets = starts
        .filter_map(|(key, first)| column(first, &[' ']).checked_sub(column(key, &[' ', '-'])));
    if offsets.find(|offset| matches!(offset, 0 | 2)) == Some(2) {
        "wide"
    } else {
        "compact"
    }
}

/// Makes a resource of a list as it would be in its file: the host's annotations become its place,
/// and its lists are indented as they say.
pub fn unpack(item: &mut KubeObject) -> Result<()> {
    let is_wide = item.annotation(ANNOTATION) == Some("wide");
    item.absorb_host_annotations(None)?;
    if !is_wide {
        return Ok(());
    }
    let text = item.to_yaml()?;
    let mut first_lines = HashSet::new();
    find_compact_lists(KubeObject::parse(text.as_str())?.root(), &mut first_lines);
    // The layout is not worth a risk to the data.
    if let Ok(widened) = KubeObject::parse(widen(&text, &first_lines))
        && !first_lines.is_empty()
        && widened == *item
    {
        *item.entry_mut() = widened.entry().clone();
    }
    Ok(())
}

/// Notes the first line of each block list whose dashes are in the column of its key.
fn find_compact_lists(node: NodeRef<'_>, first_lines: &mut HashSet<usize>) {
    for entry in node.entries().filter(|entry| !entry.value().is_alias()) {
        let value = entry.value();
        if value.is_sequence()
            && !value.is_flow()
            && let Some((key, list)) = entry
                .key()
                .and_then(NodeRef::position)
                .zip(value.position())
            && key.column == list.column
        {
            first_lines.insert(list.line);
        }
        find_compact_lists(value, first_lines);
    }
}

/// Moves each line right by two spaces for every compact list that the line is in.
fn widen(text: &str, first_lines: &HashSet<usize>) -> String {
    let (mut widened, mut open_lists, mut comments) = (String::new(), Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let content = line.trim_start_matches(' ');
        let column = line.len() - content.len();
        let is_inside_an_element = open_lists.last().is_some_and(|&dashes| column > dashes);
        // Any other comment belongs to the line that follows it.
        if content.trim().is_empty() || content.starts_with('#') && !is_inside_an_element {
            comments.push(line);
            continue;
        }
        let is_element = content.starts_with("- ") || content.trim_end() == "-";
        while open_lists
            .pop_if(|dashes| column < *dashes || column == *dashes && !is_element)
            .is_some()
        {}
        if first_lines.contains(&number) {
            open_lists.push(column);
        }
        for line in comments.drain(..).chain([line]) {
            let shift = if line.trim().is_empty() {
                0
            } else {
                2 * open_lists.len()
            };
            widened += &format!("{:shift$}{line}", "");
        }
    }
    widened + &comments.concat()
}

#[test]
fn compact_lists_are_widened_and_text_inside_scalars_is_not() {
    let compact = "a:\n# first\n- b:\n  - 1\n  c: |\n    d:\n    - 2\n- 3\n# last\nmetadata:\n  annotations:\n";
    let mut item = KubeObject::parse(format!("{compact}    {ANNOTATION}: wide\n")).unwrap();
    unpack(&mut item).unwrap();
    let wide = "a:\n  # first\n  - b:\n      - 1\n    c: |\n      d:\n      - 2\n  - 3\n";
    assert!(
        item.to_yaml().unwrap().starts_with(wide),
        "{}",
        item.to_yaml().unwrap()
    );
    assert_eq!(of_text(wide), "wide");
}
