//! Lists the setters of a package.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - replicas: 1 # kpt-set: ${count}
//! ";
//! let output = krm_sdk::run(&list_setters::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("Name: count, Value: 1, Type: int, Count: 1"));
//! ```

mod declared;

use std::collections::{BTreeMap, BTreeSet};

use krm_sdk::secrets::{is_sensitive, is_sensitive_name, shown};
use krm_sdk::yaml::{Kind, NodeRef};
use krm_sdk::{Context, Function, ResourceList, Result};
use krm_setters::{list_of, text_of, visit_marks};

use crate::declared::Declared;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let declared = Declared::of(context, &list.items)?;
    let mut setters = BTreeMap::new();
    for (&name, &value) in &declared.own {
        let (shape, setter) = match list_of(value) {
            Some(list) => (Shape::List, Setter::list(&element_texts(list.view()))),
            None => (
                Shape::Scalar,
                Setter::scalar(text_of(value).unwrap_or_default()),
            ),
        };
        setters.insert((name.to_owned(), shape), setter);
    }
    let mut without_value = BTreeSet::new();
    for item in &list.items {
        context.check_deadline()?;
        visit_marks(&mut item.clone(), |trail, entry, pattern| {
            context.check_deadline()?;
            let missing = pattern
                .names()
                .filter(|name| !declared.names.contains(name));
            without_value.extend(missing.map(str::to_owned));
            let value = entry.value().view();
            let is_sensitive = is_sensitive(item, [trail.to_string().as_str()]);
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
    for ((name, _), setter) in setters {
        let value = shown(
            &setter.value,
            setter.is_sensitive || is_sensitive_name(&name),
        );
        list.results.info(format!(
            "Name: {name}, Value: {value}, Type: {}, Count: {}",
            setter.type_name, setter.count
        ));
    }
    if without_value.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(without_value).join(", ");
    let message = format!("marked setters that have no value in an apply-setters step: {names}");
    // A package without such a step gets its values on the command line, which is no fault.
    if declared.has_step {
        list.results.warning(message);
    } else {
        list.results.info(message);
    }
    Ok(())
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
