//! What libyaml, and PyYAML on top of it, must accept. serde_yaml is a port of libyaml.

use fastrand::Rng;
use krm_yaml::Node;

use crate::model::read_all;
use crate::random::{check_edits, load, seeds};
use crate::{generate, node, removed, set};

#[test]
fn a_tab_does_not_stay_beside_a_new_value() {
    assert_eq!(set("- a\t# c\n", "[0]", node("k: v\n")), "- # c\n  k: v\n");
    assert_eq!(set("k: a\t# c\n", "k", "x\ny"), "k: |- # c\n  x\n  y\n");
    assert_eq!(
        set("k: a\t# c\nl: b\t# d\n", "k", "x"),
        "k: x # c\nl: b\t# d\n"
    );
    assert_eq!(
        set("k: a\n \t# c\nl: b\n", "k", "1"),
        "k: \"1\"\n  # c\nl: b\n"
    );
    assert_eq!(removed("j: []\nk: a\n \t\nl: b\n", "k"), "j: []\n\nl: b\n");
}

#[test]
fn plain_text_that_pyyaml_refuses_or_misreads_gets_quotes() {
    for text in [
        "<<",
        "=",
        "2025-02-30",
        "2025-01-01T25:00:00Z",
        "0x_",
        "12:30",
    ] {
        assert_eq!(
            set("k: a\n", "k", Node::plain(text)),
            format!("k: \"{text}\"\n")
        );
        assert_eq!(set("k: []\n", "k", node(text)), format!("k: \"{text}\"\n"));
        assert_eq!(set("k: a\n", text, 1), format!("k: a\n\"{text}\": 1\n"));
    }
    for text in ["2024-02-29", "2025-01-01T23:59:59.25+05:30", "yes", "0755"] {
        assert_eq!(
            set("k: a\n", "k", Node::plain(text)),
            format!("k: {text}\n")
        );
    }
}

/// Puts tabs before comments, at the ends of lines and on lines of their own, wherever libyaml
/// still reads the same data.
fn with_tabs(rng: &mut Rng, mut text: String) -> String {
    let data = read_all(&text).unwrap();
    for _ in 0..8 {
        let Some((at, found)) = rng.choice(Vec::from_iter(text.match_indices(['#', '\n']))) else {
            break;
        };
        let tab = match found {
            "#" => "\t",
            _ => ["\t", "\t# tab", "\n        \t# tab", "\n        \t"][rng.usize(..4)],
        };
        let mut tabbed = text.clone();
        tabbed.insert_str(at - usize::from(text[..at].ends_with('\r')), tab);
        let is_same = read_all(&tabbed).is_ok_and(|read| read == data)
            && Node::parse(tabbed.as_str()).is_ok_and(|read| read == node(&text));
        if is_same {
            text = tabbed;
        }
    }
    text
}

#[test]
fn libyaml_reads_the_edits_of_a_document_with_tabs() {
    for (_, mut rng) in seeds().step_by(3) {
        let tabbed = |rng: &mut Rng| {
            let text = generate::document(rng).text;
            with_tabs(rng, text)
        };
        let text = tabbed(&mut rng);
        let (document, pair) = load(&text);
        assert_eq!(document.to_yaml().unwrap(), text);
        let (_, other) = load(&tabbed(&mut rng));
        let edits = rng.usize(1..5);
        check_edits(&mut rng, document, pair, &other, edits);
    }
}
