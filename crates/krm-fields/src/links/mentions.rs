//! Warning of text that still names what a move, a rename or a new hash took away. We never rewrite text.

use foldhash::HashSet;
use krm_core::yaml::{NodeRef, Path, Stream};
use krm_core::{Code, Context, KubeObject, Result, Results, Scope, annotations};
use memchr::memmem::Finder;

use super::gone::{EVERYWHERE, Gone};
use super::index::Resource;
use super::rewrite::field_spec;
use super::text;
use super::value_mentions::holds_namespaces;
use crate::trail::{self, Turn};

/// At most this many resources get a warning each. One more warning counts the rest.
const MAX_RESOURCES: usize = 50;
/// At most this many places are listed in one warning.
const MAX_PLACES: usize = 10;

impl Gone<'_> {
    /// A field is passed over if one of the results from `first_result` on names it.
    pub(super) fn warn_of_mentions(
        &self,
        context: &Context,
        items: &[KubeObject],
        first_result: usize,
        option: &str,
        results: &mut Results,
    ) -> Result<()> {
        let reported: HashSet<_> = results[first_result..]
            .iter()
            .filter_map(|result| {
                Some((
                    result.resource_ref.as_ref()?.to_string(),
                    result.field.as_ref()?.path.clone(),
                ))
            })
            .collect();
        let words = self
            .telltale_words()
            .map(|words| Vec::from_iter(words.into_iter().map(Finder::new)));
        let mut count = 0;
        for (item, resource) in items.iter().zip(self.after) {
            context.check_deadline()?;
            if resource.is_local
                || resource.kind.is_empty()
                || (resource.group, resource.kind) == ("kpt.dev", "Kptfile")
            {
                continue;
            }
            let home = match resource.scope {
                Some(Scope::Cluster) => EVERYWHERE,
                _ => resource.namespace,
            };
            let mut search = Search::new(self, words.as_deref(), resource, home, false);
            search.visit(item.root(), item.root());
            let mut found = search.found;
            found.retain(|mention| {
                !reported.contains(&(item.reference().to_string(), mention.path.to_string()))
            });
            count += usize::from(!found.is_empty());
            if let Some(first) = found.first().filter(|_| count <= MAX_RESOURCES) {
                let warning = results.warning(message(item, &found, option));
                warning.coded(Code::StaleName).at(item, &first.path);
                if let Some(line) = first.line {
                    warning.inside_text(line, 1);
                }
            }
        }
        if count > MAX_RESOURCES {
            let rest = count - MAX_RESOURCES;
            let message =
                format!("{rest} more resources have text that names what was moved or renamed");
            results.warning(message).coded(Code::StaleName);
        }
        Ok(())
    }
}

struct Mention {
    path: Path,
    /// The line of the field's text, if that has several.
    line: Option<usize>,
    /// It names resources and never quotes the text, which may be a secret.
    what: String,
    is_whole_value: bool,
}

impl Mention {
    fn place(&self) -> String {
        match self.line {
            Some(line) => format!("line {line} of {}", self.path),
            None => self.path.to_string(),
        }
    }
}

fn message(item: &KubeObject, mentions: &[Mention], option: &str) -> String {
    let mut parts = vec![match mentions[0].line {
        Some(line) => format!("line {line} of this text {}", mentions[0].what),
        None => format!("this text {}", mentions[0].what),
    }];
    for pair in mentions.windows(2).take(MAX_PLACES - 1) {
        parts.push(if pair[0].what == pair[1].what {
            format!("so does {}", pair[1].place())
        } else {
            format!("{} {}", pair[1].place(), pair[1].what)
        });
    }
    if mentions.len() > MAX_PLACES {
        parts.push(format!("{} more places", mentions.len() - MAX_PLACES));
    }
    if option.is_empty() {
        return format!("{}. Text is not rewritten: edit it", parts.join("; "));
    }
    let whole_value = mentions.iter().find(|mention| mention.is_whole_value);
    let advice = match whole_value.map(|mention| field_spec(item, &mention.path)) {
        Some(Some(spec)) => format!("add a field spec such as {spec} to `{option}`"),
        Some(None) => {
            format!("use a setter; a field spec in `{option}` would change the whole list")
        }
        None => format!(
            "use a setter; a field spec in `{option}` suits only a field that holds nothing else"
        ),
    };
    format!(
        "{}. Text is not rewritten: edit it, or {advice}",
        parts.join("; ")
    )
}

struct Search<'a, 'g> {
    gone: &'a Gone<'g>,
    /// A value that has none of these is passed over.
    words: Option<&'a [Finder<'a>]>,
    /// The resource that is searched, and its namespace.
    resource: &'a Resource<'g>,
    namespace: &'a str,
    /// Whether this is the search of a file inside one of its fields.
    is_embedded: bool,
    trail: Vec<Turn<'a>>,
    found: Vec<Mention>,
}

impl<'a, 'g> Search<'a, 'g> {
    fn new(
        gone: &'a Gone<'g>,
        words: Option<&'a [Finder<'a>]>,
        resource: &'a Resource<'g>,
        namespace: &'a str,
        is_embedded: bool,
    ) -> Self {
        Self {
            gone,
            words,
            resource,
            namespace,
            is_embedded,
            trail: Vec::with_capacity(trail::USUAL_DEPTH),
            found: Vec::new(),
        }
    }

    /// `map` is the nearest map around `node`.
    fn visit(&mut self, node: NodeRef<'a>, map: NodeRef<'a>) {
        if let Some(value) = node.text() {
            return self.read(node, value, map, None);
        }
        if !node.is_sequence() {
            // A line of a script can pass for a key.
            for key in self
                .is_embedded
                .then(|| node.pairs())
                .into_iter()
                .flatten()
                .map(|(key, _)| key)
            {
                self.read_lines(key, key.text().unwrap_or_default());
            }
            for (key, value) in node.fields() {
                if !self.skips(key) && self.may_mention(value) {
                    self.trail.push(Turn::Key(key));
                    self.visit(value, node);
                    self.trail.pop();
                }
            }
            return;
        }
        let mut previous = None;
        for (index, element) in node.items().enumerate() {
            self.trail.push(Turn::Index(index));
            match element.text() {
                Some(value) => self.read(element, value, map, previous),
                None => self.visit(element, map),
            }
            previous = element.text();
            self.trail.pop();
        }
    }

    fn may_mention(&self, node: NodeRef<'_>) -> bool {
        self.words.is_none_or(|words| {
            node.may_have_word(&|text| {
                words
                    .iter()
                    .any(|word| word.find(text.as_bytes()).is_some())
            })
        })
    }

    /// Whether the value of this key only describes or records something.
    fn skips(&self, key: &str) -> bool {
        match (self.trail.last(), key) {
            (Some(Turn::Key("metadata")), "namespace") if self.is_embedded => false,
            (None, "apiVersion" | "kind" | "status" | "binaryData") => true,
            (Some(Turn::Key("metadata")), "name" | "namespace" | "labels") => true,
            (Some(Turn::Key("annotations")), _) => {
                annotations::is_host(key)
                    || key.starts_with("internal.kpt.dev/")
                    || key == annotations::GENERATED_BY
                    || key == "kubectl.kubernetes.io/last-applied-configuration"
            }
            (_, "openAPIV3Schema" | "image" | "repository") => true,
            _ => false,
        }
    }

    /// Whether no schema of Kubernetes says what the present field means.
    fn is_free(&self) -> bool {
        let Resource {
            kind,
            group,
            is_built_in,
            ..
        } = *self.resource;
        match self.trail.first() {
            _ if self.is_embedded => true,
            Some(Turn::Key("data")) => kind == "ConfigMap",
            Some(Turn::Key("stringData" | "parameters")) => true,
            Some(Turn::Key("metadata")) => false,
            _ => !is_built_in && !matches!(group, "" | "fn.kpt.dev"),
        }
    }

    /// `previous` is the element before this one in a list, which may be its flag.
    fn read(&mut self, node: NodeRef<'_>, value: &str, map: NodeRef<'_>, previous: Option<&str>) {
        let key = trail::keys(&self.trail).next_back().unwrap_or_default();
        let parent = trail::keys(&self.trail).nth_back(1);
        let variable = match (parent, key) {
            (Some("env"), "value") => text(map.get("name")),
            _ => None,
        };
        let (gone, home, is_free) = (self.gone, self.namespace, self.is_free());
        let whole = match variable {
            _ if gone.has_moves() && holds_namespaces(variable.unwrap_or(key), parent, map) => {
                gone.stale_namespace(value, false)
            }
            Some(name) => gone.in_variable(name, value, home),
            None if is_free => {
                let keys: Vec<_> = trail::keys(&self.trail).collect();
                gone.in_free_field(&keys, value, home, self.resource.name)
            }
            None => None,
        };
        let in_part = || match key {
            "args" | "command" => gone.in_argument(value, previous, home).or_else(|| {
                gone.has_moves()
                    .then(|| gone.in_client_call(value, previous, map))?
            }),
            // A Sidecar and a Gateway write a host as `namespace/host`.
            "hosts" if self.resource.group == "networking.istio.io" => {
                gone.stale_namespace(value.split_once('/')?.0, false)
            }
            _ => None,
        };
        if let Some(what) = whole {
            self.add(node, None, what, variable.is_none());
        } else if let Some(what) = in_part() {
            self.add(node, None, what, false);
        } else if !(is_free && !self.is_embedded && self.read_as_file(value)) {
            self.read_lines(node, value);
        }
    }

    /// Searches text that is YAML or JSON by its fields, and so passes over its comments. Returns
    /// whether it is.
    fn read_as_file(&mut self, value: &str) -> bool {
        let is_one_line = !value.trim_end().contains('\n');
        if is_one_line && !value.starts_with(['{', '[']) && !value.contains(": ") {
            return false;
        }
        let Ok(stream) = Stream::parse(value) else {
            return false;
        };
        let roots: Vec<_> = stream
            .documents()
            .iter()
            .map(|document| document.root())
            .collect();
        if roots
            .iter()
            .any(|root| root.text().is_some() && !root.is_null())
        {
            return false;
        }
        let mut search = Search::new(self.gone, self.words, self.resource, self.namespace, true);
        for root in roots {
            search.visit(root, root);
        }
        search.found.sort_by_key(|mention| mention.line);
        search
            .found
            .dedup_by(|a, b| (a.line, &a.what) == (b.line, &b.what));
        for mention in search.found {
            self.found.push(Mention {
                path: trail::to_path(&self.trail),
                line: mention.line.filter(|_| !is_one_line),
                is_whole_value: false,
                ..mention
            });
        }
        true
    }

    fn read_lines(&mut self, node: NodeRef<'_>, value: &str) {
        // Every pattern needs one of these marks.
        if !value
            .bytes()
            .any(|byte| matches!(byte, b'.' | b'/' | b':' | b'=' | b'@'))
        {
            return;
        }
        let is_one_line = memchr::memchr(b'\n', value.trim_end().as_bytes()).is_none();
        for (number, line) in (1..).zip(value.lines()) {
            if !line.trim_start().starts_with('#')
                && let Some(what) = self.gone.in_text(line, self.namespace)
            {
                self.add(node, (!is_one_line).then_some(number), what, false);
            }
        }
    }

    fn add(
        &mut self,
        node: NodeRef<'_>,
        mut line: Option<usize>,
        what: String,
        is_whole_value: bool,
    ) {
        if self.is_embedded {
            // Only the first few places are shown, and looking inside a text takes a search of it.
            let inside = line
                .filter(|_| self.found.len() < MAX_PLACES)
                .and_then(|line| node.position_inside(line, 1));
            line = inside
                .or_else(|| node.position())
                .map(|position| position.line);
        }
        let path = trail::to_path(&self.trail);
        self.found.push(Mention {
            path,
            line,
            what,
            is_whole_value,
        });
    }
}
