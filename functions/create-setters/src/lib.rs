//! Marks fields with setter comments, by their values.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - image: nginx:1.27
//! functionConfig: {data: {tag: 1.27}}
//! ";
//! let output = krm_sdk::run(&create_setters::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("image: nginx:1.27 # kpt-set: nginx:${tag}"));
//! ```

use std::collections::{BTreeMap, HashMap};

use aho_corasick::{AhoCorasick, MatchKind};
use krm_fields::scalars;
use krm_gocompat::quote;
use krm_sdk::secrets::{REDACTED, is_sensitive, shown};
use krm_sdk::yaml::{Node, NodeRef};
use krm_sdk::{Context, Error, Function, ResourceList, Result};
use krm_setters::{MARK, Pattern, text_of};

const NOT_IN_JSON: &str = "JSON cannot hold a setter's comment; convert the file to YAML";

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    create(context, list).map_err(|error| error.context("failed to create setters"))
}

fn create(context: &Context, list: &mut ResourceList) -> Result<()> {
    let setters = Setters::of(context)?;
    let (mut has_marked, mut has_json_match) = (false, false);
    for item in &mut list.items {
        context.check_deadline()?;
        let before = item.clone();
        scalars::visit(item, None, |trail, entry| {
            context.check_deadline()?;
            let value = entry.value().view();
            let Some((mut pattern, text)) =
                setters.pattern_for(value).filter(|_| !trail.is_hosts())
            else {
                return Ok(());
            };
            if before.file().is_some_and(|file| file.ends_with(".json")) {
                has_json_match = true;
                list.results
                    .warning(format!("not marked, since {NOT_IN_JSON}"))
                    .at(&before, trail.path());
                return Ok(());
            } else if pattern.trim() != pattern {
                let message = "not marked, since a comment cannot keep the white space at the ends of this value";
                list.results.warning(message).at(&before, trail.path());
                return Ok(());
            }
            let comment = entry.view().line_comment().map(str::to_owned);
            match comment
                .as_deref()
                .map(|comment| (comment, comment.strip_prefix(MARK)))
            {
                // The new setters get only the parts that no earlier one has.
                Some((_, Some(earlier))) => {
                    let merged = Pattern::new(earlier.trim())
                        .with_literals(|literal| setters.marked(literal));
                    let has_new_setter =
                        |name| Pattern::new(&merged).names().any(|own| own == name);
                    if !Pattern::new(&pattern).names().any(has_new_setter) {
                        let message = "not marked, since the value belongs to an earlier setter; edit the comment to change that";
                        list.results.warning(message).at(&before, trail.path());
                        return Ok(());
                    }
                    pattern = merged;
                }
                Some((comment, None)) if is_for_a_tool(comment) => {
                    let message = "not marked, since another tool reads the comment on this line";
                    list.results.warning(message).at(&before, trail.path());
                    return Ok(());
                }
                // A mark takes the rest of its line, so a person's words go above it.
                Some((comment, None)) => {
                    let above = entry.view().head_comment().map(|above| above + "\n");
                    entry.set_head_comment(Some(&(above.unwrap_or_default() + comment)));
                }
                None => {}
            }
            entry.set_line_comment(Some(&format!("{MARK}{pattern}")));
            has_marked = true;

            let path = trail.to_string();
            let parsed = Pattern::new(&pattern);
            let names = parsed.names().chain([path.as_str()]);
            let text = shown(&text, is_sensitive(&before, names));
            // The rest of the pattern is part of the value.
            let is_hidden = text == REDACTED && parsed.sole_name().is_none();
            let mark = if is_hidden { REDACTED } else { &pattern };
            let comment = quote(&format!("kpt-set: {mark}"));
            let message = format!(
                "Added line comment {comment} for field with value {}",
                quote(&text)
            );
            list.results.info(message).about(&before).field(path);
            Ok(())
        })?;
    }
    if has_marked {
        Ok(())
    } else if has_json_match {
        Err(Error::new(NOT_IN_JSON))
    } else {
        Err(Error::new("no matches for the input list of setters"))
    }
}

/// Flux, kpt and others act on a comment only while it is on the line of its field.
fn is_for_a_tool(comment: &str) -> bool {
    let text = comment.trim_start_matches(['#', ' ']);
    [
        "{",
        "apply-time-mutation:",
        "renovate:",
        "yamllint ",
        "x-release-please",
    ]
    .iter()
    .any(|start| text.starts_with(start))
}

/// The setters by their present values. Of several with one value, the first by name counts.
struct Setters<'a> {
    /// Finds the longest value at each place in a text, however many setters there are.
    scalar_values: AhoCorasick,
    /// In the order of those values.
    scalar_names: Vec<&'a str>,
    /// By their sorted elements.
    lists: HashMap<Vec<String>, &'a str>,
}

impl<'a> Setters<'a> {
    fn of(context: &'a Context) -> Result<Self> {
        let data = BTreeMap::from_iter(context.config_data()?);
        if data.is_empty() {
            return Err(Error::new("config map cannot be empty"));
        }
        let (mut scalars, mut lists) = (BTreeMap::new(), HashMap::new());
        for (name, value) in data {
            context.check_deadline()?;
            let fail = |reason: &str| {
                Error::new(format!(
                    "parsing error: the value of the setter `{name}` {reason}"
                ))
            };
            let parsed = match text_of(value) {
                Some(text) if text.trim().is_empty() => return Err(fail("is empty")),
                Some(text) => Node::parse(text)
                    .map_err(|error| fail(&format!("is not valid YAML: {}", error.message())))?,
                None => value.to_node(),
            };
            if parsed.view().is_sequence() {
                lists.entry(sorted_elements(parsed.view())).or_insert(name);
            } else if let Some(text) = value.text().filter(|_| !parsed.view().is_mapping()) {
                scalars.entry(text).or_insert(name);
            }
        }
        let scalar_values = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(scalars.keys())
            .map_err(|error| Error::new(format!("the setters' values are too long: {error}")))?;
        Ok(Self {
            scalar_values,
            scalar_names: scalars.into_values().collect(),
            lists,
        })
    }

    /// The pattern that marks a value, and the value as a result shows it.
    fn pattern_for(&self, value: NodeRef<'_>) -> Option<(String, String)> {
        let Some(text) = value.text() else {
            let elements = (!self.lists.is_empty()).then(|| sorted_elements(value))?;
            let name = self.lists.get(&elements)?;
            return Some((format!("${{{name}}}"), format!("[{}]", elements.join(" "))));
        };
        if text.contains('\n') || !self.scalar_values.is_match(text) {
            return None;
        }
        Some((self.marked(text), text.to_owned()))
    }

    /// The text with a reference in the place of each setter's value.
    fn marked(&self, text: &str) -> String {
        let mut pattern = String::new();
        self.scalar_values
            .replace_all_with(text, &mut pattern, |found, _, pattern| {
                pattern.extend(["${", self.scalar_names[found.pattern()], "}"]);
                true
            });
        pattern
    }
}

fn sorted_elements(list: NodeRef<'_>) -> Vec<String> {
    let as_data =
        |element| krm_sdk::json::compact(element).unwrap_or_else(|_| format!("{element:?}"));
    let mut texts: Vec<_> = list
        .items()
        .map(|element| {
            element
                .text()
                .map_or_else(|| as_data(element), str::to_owned)
        })
        .collect();
    texts.sort();
    texts
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_data(&[]);
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
