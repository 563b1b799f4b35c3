//! Marks that also name a setter which is not given.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::{joined, run};

const NAME: &str = "name: proj-redis-bucket # kpt-set: ${project}-${name}\n";

/// The new value of the first field, and whether a warning came with it.
fn first_field(items: &str, data: &str) -> (String, bool) {
    let outcome = run(items, data);
    assert_eq!(outcome.errors, [""; 0]);
    let value = outcome.text.split(' ').nth(1).unwrap();
    (value.to_owned(), !outcome.warnings.is_empty())
}

#[test]
fn a_field_that_has_the_given_value_stays() {
    assert_eq!(
        first_field(NAME, "{name: redis-bucket}"),
        ("proj-redis-bucket".into(), false)
    );
}

#[test]
fn what_another_field_shows_comes_before_the_given_value() {
    for other in [
        "a: proj # kpt-set: ${project}",
        "a: redis-bucket # kpt-set: ${name}",
        "---\na: proj/x-y-z # kpt-set: ${project}/${b}-${c}",
    ] {
        let items = format!("{NAME}{other}\n");
        assert_eq!(
            first_field(&items, "{name: bucket}"),
            ("proj-bucket".into(), false),
            "{other}"
        );
    }
}

#[test]
fn fields_that_disagree_or_do_not_fit_show_nothing() {
    for others in [
        "a: proj # kpt-set: ${project}\nb: proj-redis # kpt-set: ${project}",
        "a: elsewhere # kpt-set: ${project}",
        "",
    ] {
        let outcome = run(&format!("{NAME}{others}\n"), "{name: cache}");
        assert!(
            outcome.text.starts_with("name: proj-redis-cache "),
            "{others}"
        );
        let [warning] = &outcome.warnings[..] else {
            panic!("{:?}", outcome.warnings);
        };
        assert!(
            warning.contains("ambiguous") && warning.contains("`project`"),
            "{warning}"
        );
    }
}

#[test]
fn a_doubt_that_does_not_change_the_result_gets_no_warning() {
    let items = "a: x-y-z.old # kpt-set: ${a}-${b}.${c}\n";
    assert_eq!(first_field(items, "{c: new}"), ("x-y-z.new".into(), false));
}

#[test]
fn a_setter_that_occurs_twice_has_one_value() {
    let items = "a: x-y-old-x-y # kpt-set: ${a}-${b}-${a}\n";
    assert_eq!(
        first_field(items, "{b: new}"),
        ("x-y-new-x-y".into(), false)
    );
}

#[test]
fn a_mark_with_countless_splits_ends() {
    let mark: String = (0..60)
        .map(|number| format!("${{s{}}}-", number % 30))
        .collect();
    let items = format!("a: {}x # kpt-set: {mark}${{last}}\n", "a-b-c-".repeat(200));
    assert_eq!(run(&items, "{last: y}").errors, [""; 0]);
}

const SETTERS: [&str; 4] = ["a", "b", "c", "d"];

/// A few marked fields, most of which agree on the present values of their setters.
fn marked_fields(rng: &mut Rng) -> String {
    let value = |rng: &mut Rng| joined(rng, &["x", "y", "-", ".", "1", "é"], 3) + "x";
    let present = SETTERS.map(|_| value(rng));
    let mut fields = String::new();
    for field in 0..rng.usize(1..5) {
        let (mut text, mut mark) = (joined(rng, &["", "", "", "", "", "old"], 1), String::new());
        for _ in 0..rng.usize(1..5) {
            let setter = rng.usize(..SETTERS.len());
            let literal = ["-", "-", "-", ".", "x", ""][rng.usize(..6)];
            let own = if rng.usize(..8) == 0 {
                value(rng)
            } else {
                present[setter].clone()
            };
            let literal = if mark.is_empty() && rng.bool() {
                ""
            } else {
                literal
            };
            text += &format!("{literal}{own}");
            mark += &format!("{literal}${{{}}}", SETTERS[setter]);
        }
        fields += &match rng.usize(..4) {
            0 => format!("f{field}: | # kpt-set: {mark}\n  {text}\n"),
            1 => format!("f{field}: '{text}' # kpt-set: {mark}\n"),
            _ => format!("f{field}: {text} # kpt-set: {mark}\n"),
        };
    }
    fields
}

#[test]
fn a_second_run_changes_nothing() {
    let rounds = std::env::var("KRM_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let mut changed = 0;
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let items = marked_fields(&mut rng);
        let mut data = BTreeMap::new();
        for name in SETTERS {
            if rng.bool() {
                let pieces = ["x", "y", "-", "-", ".", "x-y", "1", "é", "\n", " "];
                data.insert(name, joined(&mut rng, &pieces, 4));
            }
        }
        let data = serde_json::to_string(&data).unwrap();
        let first = run(&items, &data);
        if let Some(error) = first.errors.first() {
            assert!(
                error.contains("must be provided"),
                "seed {seed}: {error}\n{items}{data}"
            );
            continue;
        }
        let second = run(&first.text, &data);
        assert_eq!(second.errors, [""; 0], "seed {seed}\n{items}{data}");
        assert_eq!(second.text, first.text, "seed {seed}\n{items}{data}");
        changed += u64::from(first.text != items);
    }
    assert!(
        changed > rounds / 2,
        "only {changed} first runs changed a field"
    );
}
