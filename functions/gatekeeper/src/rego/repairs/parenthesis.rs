//! `regorus` takes a line that starts with `(` as the arguments of a call on the line above. OPA
//! starts a new statement there. A `;` between the two lines makes that clear.

use crate::rego::tokens::{Token, replace, tokens};

const KEYWORDS: [&str; 9] = [
    "as", "contains", "else", "every", "if", "in", "not", "some", "with",
];

pub(in crate::rego) fn repair(source: &str) -> String {
    let tokens = tokens(source);
    let places = tokens.windows(2).filter_map(|pair| {
        let starts_statement = pair[1].text == "(" && pair[1].starts_line && ends_a_value(&pair[0]);
        starts_statement.then(|| pair[0].end())
    });
    replace(
        source,
        places.map(|place| (place..place, ";".to_owned())).collect(),
    )
}

fn ends_a_value(token: &Token<'_>) -> bool {
    let is_name = token.is_word() && !KEYWORDS.contains(&token.text);
    is_name || token.nesting() < 0 || token.text.starts_with(['"', '`'])
}
