use fastrand::Rng;

use super::build_tape;
use crate::parse::granit;

const USUAL: &str = r#"# A head.
---
kind: List   # why
"quoted key": 'it''s'
empty:
items:
- name: a b#c
  args: ["--port", -1, {a: b, "c":[]},
    'd']
  text: |
    one

      two
  kept: >+
    folded
    text

  deeper: |2-
      indented
  long: a plain text
    that goes on

    - and on
-   - "tab\t, é
      and more"
    -
      # foot
    - http://example.org:80
---
{"json": [1, 2.5, null], "b": {}}
"#;

/// Whether the scanner took it.
fn agrees(text: &str) -> bool {
    build_tape(text)
        .inspect(|tape| {
            assert_eq!(
                Some(tape),
                granit::build_tape(text, usize::MAX).ok().as_ref(),
                "{text:?}"
            )
        })
        .is_some()
}

#[test]
fn it_takes_what_is_usual() {
    assert!(
        ["", "a: 1", "---\n---\n# only\n", USUAL]
            .into_iter()
            .all(agrees)
    );
}

/// `KRM_ROUNDS` makes it longer.
#[test]
fn it_gives_up_or_agrees_with_the_full_parser() {
    const PIECES: &str = "\n¦\n¦\n ¦\n  ¦\n    ¦ ¦  ¦\t¦- ¦-¦: ¦:¦:\n¦a¦k: ¦é¦ #¦#¦'¦\"¦\\¦|¦>¦|\n¦>-\n¦+¦1¦[¦]¦{¦}¦,¦? ¦---¦...¦%¦&¦*¦!";
    let (pieces, lines): (Vec<_>, Vec<_>) = (
        PIECES.split('¦').collect(),
        USUAL.split_inclusive('\n').collect(),
    );
    let rounds = std::env::var("KRM_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let taken = (0..rounds).filter(|&seed| {
        let mut random = Rng::with_seed(seed);
        let first = random.usize(..lines.len());
        let mut text = lines[first..random.usize(first..=lines.len().min(first + 8))].concat();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.choice([0, 0, 0, 1, 2, 9]).unwrap());
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        agrees(&text)
    });
    assert!(taken.count() as u64 > rounds / 10);
}
