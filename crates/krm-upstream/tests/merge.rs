//! The merge, on files in memory.

use fastrand::Rng;
use krm_core::Severity;
use krm_core::yaml::Node;
use krm_package::snapshot::Snapshot;
use krm_upstream::merge::{Merged, OnConflict, Versions};
use serde_json::{Value, json};

const HEAD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n";

fn file(text: &str) -> Snapshot {
    Snapshot::from([("a.yaml".to_owned(), text.to_owned().into())])
}

fn merge_texts([base, rendered, local, upstream]: [&str; 4], on_conflict: OnConflict) -> Merged {
    let [base, rendered, local, upstream] = &[base, rendered, local, upstream].map(file);
    Versions {
        base,
        rendered,
        local,
        upstream,
        folder: "p",
    }
    .merge(on_conflict)
    .unwrap()
}

fn text_of(merged: &Merged) -> &str {
    merged.files["a.yaml"].text().unwrap()
}

fn has_conflicts(merged: &Merged) -> bool {
    merged
        .findings
        .iter()
        .any(|it| it.severity == Severity::Error)
}

/// Each version is the `spec` of a Pod. `None` is a conflict.
#[track_caller]
fn check(versions: [&str; 4], wanted: Option<&str>) {
    let texts = versions.map(|spec| format!("{HEAD}{spec}"));
    let merged = merge_texts(texts.each_ref().map(String::as_str), OnConflict::Stop);
    let outcome = (!has_conflicts(&merged)).then(|| text_of(&merged).strip_prefix(HEAD).unwrap());
    assert_eq!(outcome, wanted, "{:?}", merged.findings);
}

#[test]
fn values_comments_and_lists_merge() {
    for (base, local, upstream, wanted) in [
        (
            "  a: 1\n  b: 1\n",
            "  a:   2 # mine\n  b: 1\n",
            "  a: 1\n  b: '1'\n",
            Some("  a:   2 # mine\n  b: '1'\n"),
        ),
        ("  a: 1\n", "  a: 2\n", "  a: 3\n", None),
        (
            "  a: yes\n  b: 1\n",
            "  a: yes\n  b: 2\n",
            "  a: \"yes\"\n  b: 1\n",
            Some("  a: \"yes\"\n  b: 2\n"),
        ),
        (
            "  a: 1\n  b: 1\n",
            "  a: 1 # keep\n  b: 1\n",
            "  b: 1\n",
            None,
        ),
        (
            "  a: 1\n",
            "  a: 1 # mine\n",
            "  a: 1 # kpt-set: ${a}\n",
            Some("  # mine\n  a: 1 # kpt-set: ${a}\n"),
        ),
        (
            "  a: 1\n",
            "  a: 1 # kpt-set: ${x}\n",
            "  a: 1 # kpt-set: ${a}\n",
            None,
        ),
        (
            "  args: [a, b]\n",
            "  args: [a, b, c]\n",
            "  args: [z, b]\n",
            Some("  args: [z, b, c]\n"),
        ),
        (
            "  args: [a]\n",
            "  args: [a, l]\n",
            "  args: [a, u]\n",
            Some("  args: [a, u, l]\n"),
        ),
        (
            "  args: [a, b]\n",
            "  args: [a, l]\n",
            "  args: [a, u]\n",
            None,
        ),
        (
            "  args: [a, b]\n",
            "  args: [b]\n",
            "  args: [a, b, u]\n",
            Some("  args: [b, u]\n"),
        ),
        (
            "  x:\n  - name: a\n  - name: b\n",
            "  x:\n  - name: a\n    v: 1\n  - name: b\n",
            "  x:\n  # First.\n  - name: b\n  - name: a\n",
            Some("  x:\n  # First.\n  - name: b\n  - name: a\n    v: 1\n"),
        ),
        (
            "  x: [{name: a}, {name: b}, {name: c}]\n",
            "  x: [{name: b}, {name: a}, {name: c}]\n",
            "  x: [{name: a}, {name: c}, {name: b}]\n",
            None,
        ),
        (
            "  t: |\n    1\n    2\n    3\n",
            "  t: |\n    L\n    2\n    3\n",
            "  t: |\n    1\n    2\n    U\n",
            Some("  t: |\n    L\n    2\n    U\n"),
        ),
    ] {
        check([base, base, local, upstream], wanted);
    }
}

#[test]
fn what_the_pipeline_wrote_is_no_edit() {
    check(
        ["  a: 1\n", "  a: 2\n", "  a: 2\n", "  a: 3\n"],
        Some("  a: 3\n"),
    );
    check(["  a: 1\n", "  a: 2\n", "  a: 4\n", "  a: 3\n"], None);
    let [base, rendered] = ["v", "prod-v"]
        .map(|name| format!("  volumes:\n  - name: {name}\n    size: 1\n  - name: w\n"));
    check(
        [&base, &rendered, &rendered, &base.replace('1', "2")],
        Some(&rendered.replace('1', "2")),
    );
    check(
        [&base, &rendered, &rendered, "  volumes:\n  - name: w\n"],
        Some("  volumes:\n  - name: w\n"),
    );
}

#[test]
fn a_conflict_in_a_secret_shows_no_value() {
    let secret = |value| {
        format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  a: {value}\n")
    };
    let merged = merge_texts(
        [
            &secret("pin1"),
            &secret("pin1"),
            &secret("pin2"),
            &secret("pin3"),
        ],
        OnConflict::Stop,
    );
    assert!(has_conflicts(&merged) && !merged.findings[0].message.contains("pin"));
}

fn tree(rng: &mut Rng, depth: u8) -> Value {
    let count = rng.usize(1..4);
    match if depth == 0 { 3 } else { rng.u8(0..5) } {
        0 | 1 => (0..count)
            .map(|at| (format!("k{at}"), tree(rng, depth - 1)))
            .collect(),
        2 => (0..count)
            .map(|at| json!({"name": format!("n{at}"), "value": tree(rng, depth - 1)}))
            .collect(),
        3 => json!(rng.u8(0..9)),
        _ => (0..count).map(|_| json!(rng.u8(0..3))).collect(),
    }
}

/// Changes, adds or removes something at or below a value.
fn edit(rng: &mut Rng, value: &mut Value) {
    let new = tree(rng, 1);
    match (value, rng.u8(0..5)) {
        (Value::Object(map), 0) => _ = map.insert(format!("new{}", rng.u32(..)), new),
        (Value::Object(map), 1) => map.retain(|key, _| key == "name" || rng.bool()),
        (Value::Object(map), _) if !map.is_empty() => {
            let at = rng.usize(..map.len());
            edit(rng, map.values_mut().nth(at).unwrap());
        }
        (Value::Array(list), 0) => list.insert(
            rng.usize(..=list.len()),
            json!({"name": format!("new{}", rng.u32(..))}),
        ),
        (Value::Array(list), 1) => rng.shuffle(list),
        (Value::Array(list), 2) => list.retain(|_| rng.bool()),
        (Value::Array(list), _) if !list.is_empty() => {
            let at = rng.usize(..list.len());
            edit(rng, &mut list[at]);
        }
        (other, _) => *other = new,
    }
}

/// Edits some of the fields `f0` to `f5`: the even ones or the odd ones.
fn edited(rng: &mut Rng, base: &Value, parity: usize) -> Value {
    let mut spec = base.clone();
    for _ in 0..4 {
        let field = format!("f{}", 2 * rng.usize(..3) + parity);
        edit(rng, &mut spec[field]);
    }
    spec
}

fn pod(spec: &Value) -> String {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    Node::encode(&pod).unwrap().to_yaml().unwrap()
}

fn spec_of(merged: &Merged) -> Value {
    assert!(!has_conflicts(merged), "{:?}", merged.findings);
    Node::parse(text_of(merged))
        .unwrap()
        .get("spec")
        .unwrap()
        .decode()
        .unwrap()
}

#[test]
fn generated_edits_all_survive() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let old: Value = (0..6).map(|at| (format!("f{at}"), tree(rng, 3))).collect();
        let (own, new) = (edited(rng, &old, 0), edited(rng, &old, 1));
        // The comment keeps the merge from taking upstream's file as it is.
        let (base, untouched, local, upstream) = (
            pod(&old),
            format!("# Mine.\n{}", pod(&old)),
            pod(&own),
            pod(&new),
        );
        let merge = |local: &str, upstream: &str| {
            merge_texts([&base, &base, local, upstream], OnConflict::Stop)
        };
        assert_eq!(spec_of(&merge(&untouched, &upstream)), new, "{seed}");
        assert_eq!(text_of(&merge(&local, &base)), local, "{seed}");

        let merged = merge(&local, &upstream);
        let both: Value = (0..6)
            .map(|at| {
                (
                    format!("f{at}"),
                    [&own, &new][at % 2][format!("f{at}")].clone(),
                )
            })
            .collect();
        assert_eq!(spec_of(&merged), both, "{seed}");
        let again = merge_texts(
            [&upstream, &upstream, text_of(&merged), &upstream],
            OnConflict::Stop,
        );
        assert_eq!(again.files, merged.files, "{seed}");
        assert_eq!(spec_of(&merge(text_of(&merged), &upstream)), both, "{seed}");
    }
}

#[test]
fn a_field_whose_key_is_a_list_is_merged_too() {
    let spec = |first, last| format!("  [a]: {first}\n  b: 1\n  c: {last}\n");
    let base = spec(1, 1);
    check([&base, &base, &spec(1, 2), &spec(2, 1)], Some(&spec(2, 2)));
}

#[test]
fn a_merge_by_lines_that_breaks_yaml_is_a_conflict() {
    let base = "a: &x 1\nb: 1\nc: 1\n";
    for (local, upstream, is_a_conflict) in [
        ("a: 2\nb: 1\nc: 1\n", "a: &x 1\nb: 1\nc: *x\n", true),
        (
            "d: 1\na: &x 1\nb: 1\nc: 1\n",
            "a: &x 1\nb: 1\nc: 1\nd: 2\n",
            true,
        ),
        ("a: 2\nb: 1\nc: 1\n", "a: &x 1\nb: 1\nc: 2\n", false),
    ] {
        let merge = |on_conflict| merge_texts([base, base, local, upstream], on_conflict);
        assert_eq!(
            has_conflicts(&merge(OnConflict::Stop)),
            is_a_conflict,
            "{local}"
        );
        assert_eq!(
            text_of(&merge(OnConflict::Upstream)) == upstream,
            is_a_conflict
        );
    }
}

#[test]
fn a_removed_subpackage_leaves_nothing_to_its_parent() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: sub}\n";
    let base = Snapshot::from([("sub/Kptfile".to_owned(), kptfile.to_owned().into())]);
    let (mut grown, none) = (base.clone(), Snapshot::new());
    grown.insert("sub/a.yaml".to_owned(), HEAD.to_owned().into());
    for (rendered, local, upstream, is_a_conflict) in [
        (&base, &none, &grown, false),
        (&grown, &grown, &none, false),
        (&base, &grown, &none, true),
    ] {
        let versions = Versions {
            base: &base,
            rendered,
            local,
            upstream,
            folder: "p",
        };
        let merged = versions.merge(OnConflict::Stop).unwrap();
        assert_eq!(
            (has_conflicts(&merged), merged.files.len()),
            (is_a_conflict, is_a_conflict.into())
        );
    }
}

#[test]
fn lists_are_not_joined_where_that_would_be_wrong() {
    for (base, local, upstream, wanted) in [
        (
            "  a: [a]\n",
            "  a: [a, x]\n",
            "  a: [a, x, y]\n",
            Some("  a: [a, x, y]\n"),
        ),
        (
            "  b: 1\n",
            "  b: 1\n  a: [mine]\n",
            "  b: 1\n  a: [theirs]\n",
            None,
        ),
        (
            "  a: [a, b, c]\n",
            "  a: [b, c, a]\n",
            "  a: [b, a, c]\n",
            None,
        ),
    ] {
        check([base, base, local, upstream], wanted);
    }
    let [base, local, upstream] = [80, 8080, 81].map(|port| format!("  containers:\n  - name: a\n    ports:\n    - name: http\n      containerPort: {port}\n"));
    check([&base, &base, &local, &upstream], None);
}

#[test]
fn a_header_is_not_lost_with_its_file() {
    let (base, local) = (file(HEAD), file(&format!("# Mine.\n---\n{HEAD}")));
    let versions = Versions {
        base: &base,
        rendered: &base,
        local: &local,
        upstream: &Snapshot::new(),
        folder: "p",
    };
    assert!(has_conflicts(&versions.merge(OnConflict::Stop).unwrap()));
    assert_eq!(versions.edited_files().unwrap(), ["a.yaml"]);
}

#[test]
fn a_written_resource_takes_the_place_of_a_generated_one() {
    let generated = file(&HEAD.replace(
        "spec:\n",
        "  annotations: {fn.kpt.dev/generated-by: gen//web}\n",
    ));
    let upstream = Snapshot::from([("b.yaml".to_owned(), HEAD.to_owned().into())]);
    let versions = Versions {
        base: &Snapshot::new(),
        rendered: &generated,
        local: &generated,
        upstream: &upstream,
        folder: "p",
    };
    assert_eq!(versions.merge(OnConflict::Stop).unwrap().files, upstream);
}

#[test]
fn aliases_and_loose_comments_merge_where_the_lines_do() {
    let base = "  s: &s v1\n  u: *s\n  k: 1\n  z: 0\n  # opt: old\n";
    let (local, upstream) = (
        base.replace("k: 1", "k: 2"),
        base.replace("v1", "v2").replace("old", "new"),
    );
    check(
        [base, base, &local, &upstream],
        Some(&upstream.replace("k: 1", "k: 2")),
    );
    let base = "  a: 1\n  b: 1\n";
    check(
        [
            base,
            base,
            "  x: 1\n  a: 1\n  b: 1\n",
            "  a: 1\n  b: 1\n  x: 1\n",
        ],
        Some("  x: 1\n  a: 1\n  b: 1\n"),
    );
}
