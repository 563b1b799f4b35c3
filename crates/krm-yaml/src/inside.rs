//! Positions inside a scalar that holds a script or a whole file.

use crate::{NodeRef, Position};

impl NodeRef<'_> {
    /// Where the input has a line and a column of this scalar's text. Both count from 1. It is `None`
    /// if that line is written with escapes, or folded.
    pub fn position_inside(self, line: usize, column: usize) -> Option<Position> {
        let (source, id) = self.origin()?;
        let mut lines = self.text()?.lines();
        let above: Vec<_> = lines.by_ref().take(line.checked_sub(1)?).collect();
        let whole = lines.next()?;
        // The input has the line with another indentation, after every earlier place that has its text.
        let text = Some(whole.trim()).filter(|text| !text.is_empty())?;
        let earlier = above.iter().flat_map(|line| line.matches(text)).count();
        let (found, _) = source.raw(id).match_indices(text).nth(earlier)?;
        let indentation = whole.len() - whole.trim_start().len();
        let offset = whole
            .char_indices()
            .nth(column.saturating_sub(1))
            .map_or(whole.len(), |(at, _)| at);
        let within = offset.saturating_sub(indentation).min(text.len());
        Some(source.position(source.slot(id).start() + found + within))
    }
}

#[test]
fn a_line_of_a_block_scalar_is_found() {
    let root = crate::Node::parse("a: 1\nb:\n  c: |\n    x = 1\n    if x:\n      x = 1\n").unwrap();
    let script = root.view().at("b.c").unwrap();
    let found = |line, column| {
        script
            .position_inside(line, column)
            .map(|at| (at.line, at.column))
    };
    assert_eq!(
        [found(1, 1), found(3, 7), found(4, 1)],
        [Some((4, 5)), Some((6, 11)), None]
    );
}
