//! Generated programs.

use fastrand::Rng;
use hcl_compose::{Program, txtar};

use crate::support::{lines, run, unfold};

const OBSERVED: &str = r#"{"composite": {"size": 3}, "resource": {"r0": {}}}"#;

/// Top-level blocks. A local reads only those with lower numbers.
fn blocks(random: &mut Rng) -> Vec<String> {
    let mut names: Vec<String> = ('a'..='h').map(String::from).collect();
    random.shuffle(&mut names);
    let fill = |random: &mut Rng, form: &str, visible: usize| -> String {
        let leaves = [
            "1",
            "\"text\"",
            "null",
            "req.composite.size",
            "req.composite.size",
            "req.composite.late",
        ];
        let mut part = |c| match c {
            '@' if visible > 0 && random.bool() => names[random.usize(..visible)].clone(),
            '@' => random.choice(leaves).unwrap().to_owned(),
            _ => c.to_string(),
        };
        unfold(&form.chars().map(&mut part).collect::<String>())
    };
    let mut blocks = Vec::new();
    for (position, name) in names.iter().enumerate() {
        let form = random
            .choice(["@", "[@, @]", "{k = @}", "try(@ + 1, @)", "@ == @ ? 1 : 2"])
            .unwrap();
        blocks.push(fill(
            random,
            &format!("locals {{ {name} = {form} }};"),
            position,
        ));
    }
    for n in 0..5 {
        let form = random.choice([
            "resource r# { body = {v = @} };",
            "group {; condition = @ != null; resource r# {; body = {v = invoke(\"g\", {p = @})}; }; };",
            "resources c# {; for_each = [1, 2]; template { body = {v = [each.key, @]} }; };",
            "composite status { body = {shared = {k# = @}} };",
            "context {; key = \"k#\"; value = @; };",
            "requirement q# {; select {; apiVersion = \"v1\"; kind = \"K\"; matchName = jsonencode(@); }; };",
        ]);
        blocks.push(fill(
            random,
            &form.unwrap().replace('#', &n.to_string()),
            names.len(),
        ));
    }
    blocks.push(unfold("function g {; arg p {}; body = [p]; };"));
    blocks
}

#[test]
fn the_order_of_locals_and_files_does_not_change_the_answer() {
    let (mut random, mut answered) = (Rng::with_seed(4), 0);
    for _ in 0..150 {
        let mut blocks = blocks(&mut random);
        let [first, second] = [1, 4].map(|per_file| {
            random.shuffle(&mut blocks);
            let files = blocks
                .chunks(per_file)
                .enumerate()
                .map(|(n, blocks)| (n.to_string(), blocks.concat()));
            let outcome = run(&txtar::join(&files.collect::<Vec<_>>()), OBSERVED).ok()?;
            // Deferrals come in the order of the blocks.
            let mut lines = lines(&outcome);
            lines.sort();
            Some((lines, outcome.warnings.len()))
        });
        assert_eq!(first, second, "{}", blocks.concat());
        answered += usize::from(first.is_some());
    }
    assert!(answered > 100, "{answered}");
}

#[test]
fn damaged_programs_get_an_answer() {
    let mut random = Rng::with_seed(5);
    let mut answered = 0;
    for _ in 0..800 {
        let source = blocks(&mut random).concat().replace('\n', " \n ");
        let mut words: Vec<&str> = source.split(' ').collect();
        let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u8(..3) {
            0 => words[at] = words[other],
            1 => words.swap(at, other),
            _ => _ = words.remove(at),
        }
        let source = words.join(" ");
        let analyzed = Program::analyze(&[("f".to_owned(), source.clone())]).err();
        let ran = run(&source, OBSERVED).err();
        answered += usize::from(ran.is_none());
        assert!(
            analyzed
                .into_iter()
                .chain(ran)
                .all(|fatal| !fatal.to_string().is_empty()),
            "{source}"
        );
    }
    assert!((50..750).contains(&answered), "{answered}");
}
