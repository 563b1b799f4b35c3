//! The forms in which a Secret's value is still recognized.

use krm_core::KubeObject;
use krm_core::secrets::{Secrets, mask_versions};

fn secrets_of(yaml: &str) -> Secrets {
    let mut secrets = Secrets::new();
    secrets.learn(&KubeObject::parse_all(yaml).unwrap());
    secrets
}

#[test]
fn a_value_is_hidden_quoted_cut_folded_and_decoded() {
    let secrets = secrets_of(
        "kind: Secret\ndata: {a: cGx1bS1vcmNoYXJk}\n\
         stringData: {b: 'it''s \"four\" o<clock', c: seven swans swim by the old mill}",
    );
    for (text, hidden) in [
        ("got plum-orchard.", "got <redacted>."),
        ("got cGx1bS1vcmNoYXJk", "got <redacted>"),
        (r#"{'b': 'it\'s "four" o<clock'}"#, "{'b': '<redacted>'}"),
        ("?q=it%27s%20%22four%22%20o%3Cclock", "?q=<redacted>"),
        ("'it''s \"four\" o<clock'", "'<redacted>'"),
        (r#"["it's \"four\" o\u003cclock"]"#, r#"["<redacted>"]"#),
        ("seven swans sw... (truncated)", "<redacted>... (truncated)"),
        ("...ns swim by the old mill", "...<redacted>"),
        (
            "a: seven swans\n   swim by the\n   old mill\n",
            "a: <redacted>\n   <redacted>\n   <redacted>\n",
        ),
        ("\"plum-\\\n  orchard\"", "\"<redacted>\n  <redacted>\""),
        ("c2V2ZW4gc3dhbnMgc3dpbSBieSB0aGUgb2xkIG1pbGw=", "<redacted>"),
    ] {
        assert_eq!(secrets.hide(text), hidden);
    }
}

#[test]
fn base64_is_decoded_around_any_white_space() {
    for space in [" ", "\\n", "\\v", "\u{a0}"] {
        let secrets = secrets_of(&format!(
            "kind: Secret\ndata: {{a: \"cGx1bS1v{space}cmNoYXJk\"}}"
        ));
        assert_eq!(secrets.hide("plum-orchard"), "<redacted>", "{space}");
    }
}

#[test]
fn ordinary_words_near_a_value_stay() {
    let secrets = secrets_of(
        "kind: Secret\nstringData:\n  url: https://hooks.example.org/T0\n  user: admin\n  \
         file: |\n    namespace: monitoring\n    other: line\n",
    );
    let text = "see https://example.org, as admin, for the namespace: monitor or monitoring";
    assert_eq!(secrets.hide(text), text);
}

#[test]
fn secrets_are_found_in_lists_and_behind_merge_keys() {
    for yaml in [
        "{kind: List, items: [{kind: List, items: [{kind: Secret, data: {k: VALUE}}]}]}",
        "{kind: SecretList, items: [{stringData: {k: VALUE}}]}",
        "base: &base {k: VALUE}\nkind: Secret\nstringData: {<<: *base}",
        "base: &base {kind: Secret, stringData: {k: VALUE}}\n<<: *base",
        "kind: Secret\nstringData: {<<: {k: VALUE}, k: other}",
        "kind: List\nitems:\n- {kind: ConfigMap, data: {k: &k VALUE}}\n- {kind: Secret, data: {k: *k}}",
    ] {
        let secrets = secrets_of(&yaml.replace("VALUE", "plum-orchard"));
        assert_eq!(secrets.hide("plum-orchard"), "<redacted>", "{yaml}");
        // In the file itself even a value that is too short to search for is masked.
        let [masked, _] = mask_versions(&yaml.replace("VALUE", "pin7"), "");
        assert!(
            !masked.contains("pin7") && masked.contains("kind"),
            "{masked}"
        );
    }
}

#[test]
fn comments_beside_the_data_are_masked() {
    let file = "# Licence\nkind: Secret\ndata:\n  # was abc\n  a: eHl6 # xyz\n  b: eHl6 # kpt-set: ${b}\n\
                type: Opaque # plain\n";
    let masked = "# Licence\nkind: Secret\ndata:\n  # <redacted>\n  a: <redacted> # <redacted>\n  \
                  b: <redacted> # kpt-set: ${b}\ntype: Opaque # plain\n";
    assert_eq!(mask_versions(file, "")[0], masked);
}
