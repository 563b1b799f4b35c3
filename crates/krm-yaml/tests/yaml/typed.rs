//! serde both ways, and merging a changed copy back.

use std::collections::BTreeMap;

use krm_yaml::{Decoder, Node};
use serde::{Deserialize, Serialize};

use crate::{edited, node};

#[derive(Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Port {
    name: String,
    container_port: u16,
    open: bool,
    protocol: Option<Protocol>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
enum Protocol {
    Tcp,
    Other { number: u8 },
}

#[test]
fn a_wrong_type_names_its_field_and_position() {
    let error = node("ports:\n- containerPort: web\n")
        .view()
        .decode::<BTreeMap<String, Vec<Port>>>()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2, column 18: `ports[0].containerPort`: expected an integer, found a string"
    );
}

#[test]
fn types_go_both_ways() {
    let ports = [
        Some(Protocol::Tcp),
        Some(Protocol::Other { number: 4 }),
        None,
    ]
    .map(|protocol| Port {
        protocol,
        ..Port::default()
    });
    let text = Node::encode(&ports).unwrap().to_yaml().unwrap();
    assert_eq!(node(&text).view().decode::<[Port; 3]>().unwrap(), ports);
}

#[test]
fn a_number_is_its_text_where_a_string_is_expected() {
    assert_eq!(
        node("[1.10, true, ~]")
            .view()
            .decode::<Vec<String>>()
            .unwrap(),
        ["1.10", "true", ""]
    );
}

#[test]
fn a_decoder_can_be_lenient_and_reports_unknown_fields() {
    let decoder = Decoder::new().parse_strings().ignore_case().skip_nulls();
    let ports: Vec<Port> = decoder
        .decode(node("- {containerport: '80', open: ~, nmae: x, other: y}").view())
        .unwrap();
    assert_eq!(
        ports,
        [Port {
            container_port: 80,
            ..Port::default()
        }]
    );
    let unknown: Vec<_> = decoder
        .into_unknown_fields()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        unknown,
        [
            "unknown field `[0].nmae`; did you mean `name`?",
            "unknown field `[0].other`"
        ]
    );
}

#[test]
fn a_node_inside_a_type_keeps_its_text() {
    let fields: BTreeMap<String, Node> = node("a: 1.10\nb: [x,  y]\n").view().decode().unwrap();
    assert_eq!(
        Node::encode(&fields).unwrap().to_yaml().unwrap(),
        "a: 1.10\nb: [x,  y]\n"
    );
}

#[test]
fn json_numbers_are_exact() {
    let json = r#"{"big":18446744073709551615,"half":0.5,"low":-9007199254740993,"none":null}"#;
    let value: serde_json::Value = serde_json::from_str(json).unwrap();
    let tree = Node::encode(&value).unwrap();
    assert_eq!(
        tree.to_yaml().unwrap(),
        "big: 18446744073709551615\nhalf: 0.5\nlow: -9007199254740993\nnone: null\n"
    );
    assert_eq!(tree.view().decode::<serde_json::Value>().unwrap(), value);
    assert_eq!(serde_json::to_string(&tree).unwrap(), json);
    assert_eq!(serde_json::from_str::<Node>(json).unwrap(), tree);
}

#[test]
fn update_keeps_the_text_of_all_that_is_equal() {
    let old = "# head\nb: 0x10 # hex\ngone: 1 # gone\nlist:\n# first\n- name: one # 1\n  v: 1\n- name: two # 2\n  v: 2.0\n";
    let new = node("{added: x, list: [{name: zero}, {v: 2, name: two}, {name: one, v: 9}], b: 16}");
    assert_eq!(
        edited(old, |root| root.update(new.view())),
        "# head\nb: 0x10 # hex\nlist:\n- {name: zero}\n- name: two # 2\n  v: 2.0\n# first\n- name: one # 1\n  v: 9\nadded: x\n"
    );
}

#[test]
fn patch_leaves_what_a_partial_type_does_not_know() {
    let text = edited("extra: 1 # stays\ncontainerPort: 80 # http\n", |root| {
        let mut port: Port = root.view().decode().unwrap();
        let before = Node::encode(&port).unwrap();
        port.container_port = 81;
        root.patch(before.view(), Node::encode(&port).unwrap().view());
    });
    assert_eq!(text, "extra: 1 # stays\ncontainerPort: 81 # http\n");
}

#[test]
fn patch_gives_unknown_fields_only_to_the_element_that_had_them() {
    let patched = |old: &str, before: &str, after: &str| {
        edited(old, |root| {
            root.patch(node(before).view(), node(after).view())
        })
    };
    let old = "- {name: a, image: x, extra: 1} # of a\n- {name: b, image: y}\n";
    let known = "[{name: a, image: x}, {name: b, image: y}]";
    for replaced in [
        "- {name: b, image: y}\n- {name: c, image: z}\n",
        "- {name: b, image: y}\n- {name: c, image: x}\n",
        "- {name: c, image: z}\n- {name: b, image: y}\n",
    ] {
        assert_eq!(patched(old, known, replaced), replaced);
    }
    let renamed = "[{name: c, image: x}, {name: b, image: y}]";
    assert_eq!(
        patched(old, known, renamed),
        old.replace("name: a", "name: c")
    );

    let old = "- {port: 1, to: 5, extra: a}\n- {port: 2, to: 5, extra: b}\n";
    let known = "[{port: 1, to: 5}, {port: 2, to: 5}]";
    assert_eq!(
        patched(old, known, "- {port: 2, to: 5}\n- {port: 3, to: 5}\n"),
        "- {port: 2, to: 5, extra: b}\n- {port: 3, to: 5}\n"
    );
    assert_eq!(
        patched(old, known, "[{port: 2, to: 6}]"),
        "- {port: 2, to: 6, extra: b}\n"
    );
    assert_eq!(
        patched(old, known, "[{port: 7, to: 5}, {port: 2, to: 5}]"),
        old.replace("port: 1", "port: 7")
    );
}
