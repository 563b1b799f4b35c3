//! The patterns of `by-path`.

/// Steps joined by dots. A key with dots spans several steps, in the pattern and in the path alike.
pub(crate) struct PathPattern<'a>(pub(crate) Vec<&'a str>);

impl<'a> PathPattern<'a> {
    pub(crate) fn new(pattern: &'a str) -> Self {
        Self(pattern.split('.').collect())
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let steps: Vec<&str> = path.split('.').collect();
        // How many steps of the path the pattern so far can have covered.
        let mut covered: Vec<bool> = (0..=steps.len()).map(|count| count == 0).collect();
        for &wanted in &self.0 {
            if wanted == "**" {
                (1..covered.len()).for_each(|count| covered[count] |= covered[count - 1]);
            } else {
                (0..steps.len()).rev().for_each(|at| {
                    covered[at + 1] = covered[at] && step_matches(wanted, steps[at])
                });
                covered[0] = false;
            }
        }
        covered[steps.len()]
    }
}

fn step_matches(wanted: &str, step: &str) -> bool {
    let fits = |wanted, own| wanted == "*" || wanted == own;
    match (name_and_index(wanted), name_and_index(step)) {
        (Some((wanted_name, wanted_index)), Some((name, index))) => {
            fits(wanted_name, name) && fits(wanted_index, index)
        }
        _ => fits(wanted, step),
    }
}

fn name_and_index(step: &str) -> Option<(&str, &str)> {
    let (name, rest) = step.split_once('[')?;
    Some((name, rest.split_once(']')?.0))
}

#[test]
fn patterns_match_whole_paths() {
    let matches = |pattern| PathPattern::new(pattern).matches("a.b[2][0].c");
    assert_eq!(
        [
            "a.b[2].c",
            "a.*.c",
            "a.*[*].c",
            "**",
            "**.a.**.c.**",
            "a.b[*].*"
        ]
        .map(matches),
        [true; 6]
    );
    assert_eq!(
        ["a.b.c", "a.b[0].c", "a.*", "*.c", "a.b*.c", "**.b"].map(matches),
        [false; 6]
    );
}
