//! Nested calls of the built-ins give a known value within the limits, or a fault. JSON reads back as it was written.
#![no_main]

use arbitrary::{Result, Unstructured};
use hcl_lang::{Evaluator, Scope, Sources, functions, limits};

const LITERALS: [&str; 20] = [
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "24",
    "64",
    "255",
    "1e9",
    "-1e19",
    "1e400",
    "1e-400",
    "9223372036854775807",
    "1/0",
    "true",
    "false",
    "null",
    "[]",
    "{}",
    "\"\"",
];

const PIECES: [&str; 44] = [
    "a",
    "B",
    " ",
    "\\n",
    "é",
    "e\\u0301",
    "🚀",
    "%",
    "%s",
    "%v",
    "%d",
    "%5.2f",
    "%[2]",
    "9999999999",
    "0",
    "1",
    "-",
    ".",
    ",",
    ":",
    ": ",
    "/",
    "(",
    ")",
    "(?P<a>",
    "*",
    "$1",
    "[",
    "]",
    "{",
    "}",
    "\\\"",
    "\\\\",
    "'",
    "=",
    "10.0.0.0/8",
    "fd00::/56",
    "2024-02-29T23:59:59Z",
    "1h",
    "YYYY",
    "MMM",
    "YQ==",
    "UTF-16LE",
    "&a ",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(call) = call(&mut Unstructured::new(input), 3) {
        krm_fuzz::with_stack(limits::STACK_BYTES, || check(&call));
    }
});

fn call(choices: &mut Unstructured<'_>, depth: usize) -> Result<String> {
    let name = *choices.choose(&functions::names().collect::<Vec<_>>())?;
    Ok(format!("{name}({})", several(choices, depth)?.join(", ")))
}

fn several(choices: &mut Unstructured<'_>, depth: usize) -> Result<Vec<String>> {
    (0..choices.int_in_range(1..=4)?)
        .map(|_| expression(choices, depth - 1))
        .collect()
}

fn expression(choices: &mut Unstructured<'_>, depth: usize) -> Result<String> {
    Ok(
        match choices.int_in_range(0..=if depth == 0 { 1 } else { 5 })? {
            0 => (*choices.choose(&LITERALS)?).to_owned(),
            1 => format!("\"{}\"", krm_fuzz::pieces(choices, &PIECES, 6)?),
            2 => format!("[{}]", several(choices, depth)?.join(", ")),
            3 => {
                let pairs = several(choices, depth)?
                    .into_iter()
                    .zip('a'..)
                    .map(|(value, key)| format!("{key} = {value},"));
                format!("{{{}}}", pairs.collect::<String>())
            }
            4 => format!(
                "({})",
                several(choices, depth)?
                    .join(choices.choose(&[" + ", " * ", " / ", " % ", " == "])?)
            ),
            _ => call(choices, depth)?,
        },
    )
}

fn check(call: &str) {
    let Ok(body) = Sources::default().parse("", &format!("a = {call}")) else {
        return;
    };
    let mut evaluator = Evaluator::new();
    let (value, errors) = evaluator.evaluate(&body.attributes[0].value, &Scope::new());
    if !errors.is_empty() || evaluator.aborted().is_some() {
        return;
    }
    assert!(value.is_wholly_known(), "unknown without a fault: {call}");
    assert!(
        value.weight() <= limits::MAX_WEIGHT && value.depth() <= limits::MAX_DEPTH,
        "past a limit: {call}"
    );
    if let Ok(json) = functions::call("jsonencode", &[value]) {
        let read = functions::call("jsondecode", std::slice::from_ref(&json));
        assert_eq!(
            read.and_then(|read| functions::call("jsonencode", &[read])),
            Ok(json),
            "JSON: {call}"
        );
    }
}
