//! The examples in `docs/hcl.md`.

use hcl_lang::functions::to_json;

use crate::support::{lines, run};

const GUIDE: &str = include_str!("../../../../docs/hcl.md");

/// An `hcl` block has lines of `EXPRESSION # RESULT`, or else is a program. Each `text` block after a program is its
/// result, for the `json` request between the two if there is one.
#[test]
fn examples_give_what_the_guide_shows() {
    let (mut program, mut observed, mut is_checked, mut count) = ("", "{}", true, 0);
    for (language, text) in GUIDE
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
    {
        match language {
            "hcl" if text.lines().all(|line| line.contains(" # ")) => {
                text.lines().for_each(check_expression)
            }
            "hcl" => {
                assert!(is_checked, "no result is shown for\n{program}");
                (program, observed, is_checked) = (text, "{}", false);
            }
            "json" => observed = text,
            _ => {
                let marker = if program.starts_with("-- ") {
                    ""
                } else {
                    "-- main.hcl --\n"
                };
                let actual = match run(&format!("{marker}{program}"), observed) {
                    Ok(outcome) => lines(&outcome).join("\n"),
                    Err(fatal) => format!("fatal: {}", fatal.errors[0].summary),
                };
                assert_eq!(actual, text.trim_end(), "{program}");
                (is_checked, count) = (true, count + 1);
            }
        }
    }
    assert!(is_checked && count > 5);
}

fn check_expression(line: &str) {
    let (expression, expected) = line.split_once(" # ").unwrap();
    let outcome = run(
        &format!("resource r {{ body = {{v = {expression}}} }}"),
        "{}",
    )
    .unwrap();
    let actual = match outcome.resources.get("r") {
        Some(desired) => to_json(desired.body.get("v").unwrap()).unwrap(),
        None => format!("error: {}", outcome.deferred[0].errors[0].summary),
    };
    assert_eq!(actual, expected, "{expression}");
}
