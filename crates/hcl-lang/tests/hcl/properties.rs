//! Generated expressions, whole and damaged.

use fastrand::Rng;
use hcl_lang::functions::names;

use crate::support::show;

/// Each `@` is an expression.
const FORMS: [&str; 22] = [
    "(@ + @)",
    "(@ / @)",
    "(@ % @)",
    "(@ < @)",
    "(@ == @)",
    "(@ && @)",
    "(@ ? @ : @)",
    "-@",
    "[@, @]",
    "[@]",
    "{p = @, q = @}",
    "{(@) = @}",
    "(@)[@]",
    "(@).p",
    "(@)[*].p",
    "[for v in @ : @ if @]",
    "{for v in @ : @ => @...}",
    "\"é${@}\"",
    "\"%{ if @ ~} ${@}%{ endif }\"",
    "(<<-E\n  ${@}\n E\n)",
    "toset(@)",
    "tolist([@, @])",
];
const LEAVES: [&str; 14] = [
    "0", "2", "-1.5", "1e40", "(1 / 0)", "\"\"", "\"p\"", "\"%5v\"", "\"1\"", "true", "null", "[]",
    "{}", "v",
];

fn generate(random: &mut Rng, depth: usize) -> String {
    let form = match random.u8(..8) {
        _ if depth == 0 => return random.choice(LEAVES).unwrap().to_owned(),
        0 | 1 => return generate(random, 0),
        2 | 3 => {
            let name = random
                .choice(
                    names()
                        .filter(|name| *name != "timestamp")
                        .collect::<Vec<_>>(),
                )
                .unwrap();
            format!("{name}({})", vec!["@"; random.usize(1..4)].join(", "))
        }
        _ => random.choice(FORMS).unwrap().to_owned(),
    };
    form.chars()
        .map(|c| {
            if c == '@' {
                generate(random, depth - 1)
            } else {
                c.to_string()
            }
        })
        .collect()
}

#[test]
fn generated_expressions_parse_and_without_an_error_are_known() {
    let mut random = Rng::with_seed(1);
    for _ in 0..4000 {
        let expression = generate(&mut random, 3);
        let shown = show(&expression);
        assert!(
            ["syntax", "unknown", "partly"]
                .iter()
                .all(|start| !shown.starts_with(start)),
            "{expression}: {shown}"
        );
    }
}

/// Otherwise a resource could be rendered with a value that changes as soon as the rest is known.
#[test]
fn a_result_that_is_known_early_stands() {
    let (mut random, mut compared) = (Rng::with_seed(2), 0);
    for _ in 0..6000 {
        // A conditional converts by the type of its other branch, which an unknown does not have yet. So does coalesce.
        let expression = generate(&mut random, 2);
        if expression.contains('?') || expression.contains("coalesce") {
            continue;
        }
        let with = |value: &str| show(&format!("[for v in [{value}] : {expression}][0]"));
        let early = with("u");
        if ["error", "unknown", "partly"]
            .iter()
            .all(|start| !early.starts_with(start))
        {
            let late = with(random.choice(&LEAVES[..13]).unwrap());
            assert!(
                late == early || late.starts_with("error"),
                "{expression}: {early}, then {late}"
            );
            compared += 1;
        }
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn damaged_expressions_get_an_answer() {
    let marks: Vec<char> = "\"\\${}%~<-[]().*,:?=#/\n\r\0 eu1é\u{301}😀"
        .chars()
        .collect();
    let (mut random, mut refused) = (Rng::with_seed(3), 0);
    for _ in 0..6000 {
        let mut text: Vec<char> = generate(&mut random, 2).chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=text.len());
            let end = text.len().min(at + random.usize(..3));
            text.splice(
                at..end,
                random.choice(&marks).copied().filter(|_| random.bool()),
            );
        }
        refused += usize::from(show(&String::from_iter(text)).starts_with("syntax"));
    }
    assert!((1000..5900).contains(&refused), "{refused}");
}
