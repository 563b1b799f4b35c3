//! Text that parses as YAML, but does not mean what its author meant. Editing it would damage it.

use krm_yaml::{EntryRef, NodeRef, Stream};

use crate::{Code, Error};

const RENDER_THE_TEMPLATE: &str = "render the template first, or quote the value if it is text";

/// The documents of a file that only seem to be resources. Each error has the line and the fix.
pub fn find_impostors(stream: &Stream) -> impl Iterator<Item = Error> {
    let may_have_placeholder = has_double_brace(stream.source_text());
    stream.documents().iter().filter_map(move |document| {
        if let Some(key) = start_of_second_resource(document.root()) {
            let message = "a second resource starts here; put a line with `---` before it";
            return Some(Error::at_node(message, key).with_code(Code::MissingSeparator));
        }
        if let Some(key) = members_of(document.root()).find_map(start_of_second_resource) {
            let message = "a second member of the list starts here; put `- ` before it";
            return Some(Error::at_node(message, key).with_code(Code::MissingSeparator));
        }
        let placeholder = may_have_placeholder.then(|| find_placeholder(document.root()))??;
        let message = format!("`{{{{ }}}}` is a placeholder of a template; {RENDER_THE_TEMPLATE}");
        Some(Error::at_node(message, placeholder).with_code(Code::Placeholder))
    })
}

/// A syntax error, with a hint if its line in `text` has a placeholder.
pub fn explain_syntax_error(error: &krm_yaml::Error, text: &str) -> Error {
    let line = error
        .position()
        .and_then(|position| text.lines().nth(position.line - 1));
    let explained = Error::in_text(error).with_code(Code::Syntax);
    if line.is_some_and(has_double_brace) {
        return explained.reword(|message| {
            format!("{message}; if `{{{{ }}}}` is a placeholder, {RENDER_THE_TEMPLATE}")
        });
    }
    explained
}

/// Formatters turn `{{ x }}` into `{ { x } }`, so blanks between the braces count too.
fn has_double_brace(text: &str) -> bool {
    let mut after_braces = text.split('{').skip(1).peekable();
    while let Some(between) = after_braces.next() {
        if between.trim_start().is_empty() && after_braces.peek().is_some() {
            return true;
        }
    }
    false
}

/// The first map that has a map as a key. No Kubernetes resource has such a key.
fn find_placeholder(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    if node.is_alias() {
        return None;
    }
    node.entries().find_map(|entry| match entry.key() {
        Some(key) if key.is_mapping() => Some(if node.is_flow() { node } else { key }),
        _ => find_placeholder(entry.value()),
    })
}

fn members_of(root: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    let is_list = root
        .get("kind")
        .and_then(NodeRef::text)
        .is_some_and(|kind| kind.ends_with("List"));
    root.get("items")
        .filter(|_| is_list)
        .into_iter()
        .flat_map(NodeRef::items)
}

/// The first key that repeats, if the map has two kinds, two names, or both keys twice. One
/// repeated key alone is a slip inside one resource, which kpt accepts too.
fn start_of_second_resource(root: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let named = |name: &'static str| {
        let has_name =
            move |entry: &EntryRef<'_>| entry.key().and_then(NodeRef::text) == Some(name);
        root.entries().filter(has_name)
    };
    let first_two = |name| {
        let mut values = named(name).map(EntryRef::value);
        values.next().zip(values.next())
    };
    let (kinds, metadata) = (first_two("kind"), first_two("metadata"));
    let names = metadata.and_then(|(first, second)| first.get("name").zip(second.get("name")));
    let differ = |pair: Option<(NodeRef<'_>, NodeRef<'_>)>| pair.is_some_and(|(a, b)| a != b);
    if !(differ(kinds) || differ(names) || kinds.is_some() && metadata.is_some()) {
        return None;
    }
    let mut seen = std::collections::HashSet::new();
    root.entries()
        .filter_map(EntryRef::key)
        .find(|key| !seen.insert(key.text()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of_impostors(text: &str) -> Vec<usize> {
        let stream = Stream::parse(text).unwrap();
        let errors = find_impostors(&stream);
        errors
            .map(|error| error.finding().position().unwrap().line)
            .collect()
    }

    #[test]
    fn placeholders_and_joined_resources_are_found_by_line() {
        let joined = "kind: A\nmetadata: {name: a}\nkind: A\nmetadata: {name: b}\n";
        assert_eq!(lines_of_impostors(joined), [3]);
        assert_eq!(lines_of_impostors("kind: A\nkind: B\n"), [2]);
        let two_names = "kind: List\nitems:\n- metadata: {name: a}\n  metadata: {name: b}\n";
        assert_eq!(lines_of_impostors(two_names), [4]);
        assert_eq!(lines_of_impostors("a: 1\nb:\n- {{ .Values.x }}\n"), [3]);
        assert_eq!(
            lines_of_impostors("a: { { .x } }\n---\n{{ .k }}: 1\n"),
            [1, 3]
        );
    }

    #[test]
    fn ordinary_resources_are_not() {
        for text in [
            "summary: '{{ $labels.pod }} is down'\nimage: app:{{ tag }}\n",
            "rule: |\n  {{ range .Alerts }}\n",
            "{\"a\": {\"b\": {}}}",
            "kind: A\nmetadata: {name: a}\nkind: A\n",
        ] {
            assert_eq!(lines_of_impostors(text), [0; 0], "{text}");
        }
    }
}
