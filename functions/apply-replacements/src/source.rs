//! Reading the value of a replacement.

use krm_sdk::query::FieldPath;
use krm_sdk::yaml::Node;
use krm_sdk::{Error, KubeObject, Result};

use crate::Run;
use crate::config::{DEFAULT_PATH, Replacement, Source};
use crate::write::{ONLY_SCALARS, Value};

impl Run<'_> {
    pub(crate) fn read_value(&self, replacement: &Replacement) -> Result<Value> {
        const INCOMPLETE: &str = "replacements must specify a source and at least one target";
        Value::new(&match (
            &replacement.source,
            &replacement.source_value,
            &replacement.targets,
        ) {
            (None, None, _) if let Some(file) = &replacement.path => {
                return Err(Error::new(format!(
                    "{INCOMPLETE}; a function reads no files, so copy `{file}` in here"
                )));
            }
            (None, None, _) | (.., None) => return Err(Error::new(INCOMPLETE)),
            (Some(_), Some(_), _) => {
                return Err(Error::new(
                    "value and resource selectors are mutually exclusive",
                ));
            }
            (Some(source), None, _) => read_field(self.source_item(source)?, source)?,
            (None, Some(value), _) if value.view().kind().is_scalar() => value.clone(),
            (None, Some(value), _) => {
                return Err(Error::new(format!(
                    "unable to convert functionConfig to replacements: `sourceValue`: expected a scalar, found {}",
                    value.view().kind()
                )));
            }
        })
    }

    fn source_item(&self, source: &Source) -> Result<&KubeObject> {
        match self.identities.find(&source.identity().literal())[..] {
            [only] => Ok(&self.items[only]),
            [] => Err(Error::new(format!(
                "nothing selected by {}",
                describe(source)
            ))),
            [first, second, ref more @ ..] => {
                let [first, second] = [first, second].map(|at| place_of(&self.items[at]));
                let more = if more.is_empty() {
                    String::new()
                } else {
                    format!(" and {} more", more.len())
                };
                Err(Error::new(format!(
                    "multiple matches for selector {}: {first}, {second}{more}",
                    describe(source)
                )))
            }
        }
    }
}

fn place_of(item: &KubeObject) -> String {
    match item.file() {
        Some(file) => format!("{} in {file}", item.reference()),
        None => item.reference().to_string(),
    }
}

fn describe(source: &Source) -> String {
    let mut text = source.identity().to_string();
    if !source.field_path.is_empty() {
        text += &format!(":{}", source.field_path);
    }
    let options = &source.options;
    let (delimiter, index, create) = (&options.delimiter, options.index, options.create);
    if !delimiter.is_empty() || create {
        text += &format!(":{delimiter}({index}), create={create}");
    }
    text
}

fn read_field(item: &KubeObject, source: &Source) -> Result<Node> {
    let path = FieldPath::new(if source.field_path.is_empty() {
        DEFAULT_PATH
    } else {
        &source.field_path
    });
    let missing = || {
        format!(
            "fieldPath `{path}` is missing for replacement source {}",
            source.identity()
        )
    };
    // Adding the host's annotations copies the item's own, and cannot change a scalar that is there.
    let seen = match path.get(item.root()) {
        Ok(field) if field.text().is_some() => item.clone(),
        _ => item.with_host_annotations()?,
    };
    let field = path.get(seen.root()).map_err(|error| {
        let what = if error.is_missing {
            missing()
        } else {
            format!("error looking up replacement source: `{path}`")
        };
        Error::new(format!("{what}: {error}")).at(item, error.reached)
    })?;
    let fail = |message: String| Err(Error::new(message).about(item));
    let (delimiter, index) = (&source.options.delimiter, source.options.index);
    match field.text() {
        _ if field.is_null() => fail(format!("{}: it is null", missing())),
        _ if delimiter.is_empty() => Ok(field.to_node()),
        None => fail(ONLY_SCALARS.to_owned()),
        Some(text) => match usize::try_from(index)
            .ok()
            .and_then(|index| text.split(delimiter).nth(index))
        {
            Some(part) => Ok(part.into()),
            None => {
                let shown = if item.is_secret() { "<redacted>" } else { text };
                fail(format!(
                    "options.index {index} is out of bounds for value {shown}"
                ))
            }
        },
    }
}
