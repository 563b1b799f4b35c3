//! Lists the setters of a package.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - replicas: 1 # kpt-set: ${count}
//! ";
//! let output = krm_sdk::run(&list_setters::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("Name: count, Value: 1, Type: int, Count: 1"));
//! ```

use std::collections::BTreeMap;

use krm_fields::redact::{is_sensitive, is_sensitive_name, shown};
use krm_sdk::yaml::{Kind, NodeRef};
use krm_sdk::{Context, Docs, KubeObject, Processor, ResourceList};
use krm_setters::{list_of, text_of, visit_marks};

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let mut setters = declared(&list.items);
        for item in &list.items {
            context.check_deadline()?;
            visit_marks(&mut item.clone(), |trail, entry, pattern| {
                context.check_deadline()?;
                let (value, is_sensitive) = (
                    entry.value().view(),
                    is_sensitive(item, [trail.to_string().as_str()]),
                );
                let Some(text) = value.text() else {
                    let written = pattern.to_string();
                    let name = written
                        .strip_prefix("${")
                        .and_then(|rest| rest.strip_suffix('}'))
                        .unwrap_or(&written);
                    let mut elements = element_texts(value);
                    elements.sort_unstable();
                    let setter = setters
                        .entry((name.to_owned(), Shape::List))
                        .or_insert_with(|| Setter::list(&elements));
                    setter.add_use(None, is_sensitive);
                    return Ok(());
                };
                for (name, own) in pattern.read_back(text) {
                    let setter = setters
                        .entry((name.to_owned(), Shape::Scalar))
                        .or_insert_with(|| Setter::scalar(own));
                    setter.add_use(Some(value.kind()), is_sensitive);
                }
                Ok(())
            })?;
        }
        if setters.is_empty() {
            list.results.warning("no setters found");
        }
        for (
            (name, _),
            Setter {
                value,
                type_name,
                count,
                is_sensitive,
            },
        ) in setters
        {
            let value = shown(&value, is_sensitive || is_sensitive_name(&name));
            list.results.info(format!(
                "Name: {name}, Value: {value}, Type: {type_name}, Count: {count}"
            ));
        }
        Ok(())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    List,
    Scalar,
}

struct Setter {
    value: String,
    type_name: &'static str,
    count: usize,
    is_sensitive: bool,
}

impl Setter {
    fn scalar(value: &str) -> Self {
        Self {
            value: value.to_owned(),
            type_name: "str",
            count: 0,
            is_sensitive: false,
        }
    }

    fn list(elements: &[&str]) -> Self {
        Self {
            type_name: "array",
            ..Self::scalar(&format!("[{}]", elements.join(", ")))
        }
    }

    fn add_use(&mut self, field: Option<Kind>, is_sensitive: bool) {
        self.count += 1;
        self.is_sensitive |= is_sensitive;
        self.type_name = match (self.type_name, field) {
            ("str", Some(Kind::Int)) => "int",
            ("str", Some(Kind::Float)) => "float",
            ("str", Some(Kind::Bool)) => "bool",
            ("str", Some(Kind::Null)) => "null",
            (known, _) => known,
        };
    }
}

fn element_texts(list: NodeRef<'_>) -> Vec<&str> {
    list.items()
        .map(|element| element.text().unwrap_or_default())
        .collect()
}

/// The setters that the Kptfile's apply-setters steps are given.
fn declared(items: &[KubeObject]) -> BTreeMap<(String, Shape), Setter> {
    let in_file = |path: &str| {
        items
            .iter()
            .find(|item| item.file() == Some(path.trim_start_matches("./")))
    };
    let steps = in_file("Kptfile")
        .and_then(|kptfile| kptfile.at("pipeline.mutators"))
        .into_iter()
        .flat_map(NodeRef::items);
    let runs_setters = |step: &NodeRef<'_>| {
        ["image", "exec"]
            .iter()
            .filter_map(|key| step.get(key)?.text())
            .any(|function| function.contains("apply-setters"))
    };
    let configs = steps.filter(runs_setters).filter_map(|step| {
        let inline = step.get("configMap").filter(|data| !data.is_empty());
        inline.or_else(|| in_file(step.get("configPath")?.text()?)?.at("data"))
    });
    let values: BTreeMap<_, _> = configs
        .flat_map(NodeRef::pairs)
        .filter_map(|(name, value)| Some((name.text()?, value)))
        .collect();
    let setter = |(name, value): (&str, NodeRef<'_>)| match list_of(value) {
        Some(list) => (
            (name.to_owned(), Shape::List),
            Setter::list(&element_texts(list.view())),
        ),
        None => (
            (name.to_owned(), Shape::Scalar),
            Setter::scalar(text_of(value).unwrap_or_default()),
        ),
    };
    values.into_iter().map(setter).collect()
}
