//! `krm list` and `krm doc`.

use std::process::ExitCode;

use krm_core::yaml::nearest_name;
use krm_core::{Error, Result};
use krm_engine::Registry;

use crate::streams;

pub(crate) fn list(registry: &Registry) -> Result<ExitCode> {
    let mut functions: Vec<_> = registry.functions().collect();
    functions.sort_by_key(|function| function.name());
    let width = functions
        .iter()
        .map(|function| function.name().len())
        .max()
        .unwrap_or(0);
    let mut text = String::new();
    for function in functions {
        let metadata = function.docs().metadata()?;
        let tags = match metadata.stands_in_for.join(", ") {
            tags if tags.is_empty() => "any".to_owned(),
            tags => tags,
        };
        text += &format!("{:width$}  {}\n", function.name(), metadata.description);
        text += &format!("{:width$}  Tags: {tags}\n", "");
    }
    streams::print(&text)
}

pub(crate) fn doc(name: &str, registry: &Registry) -> Result<ExitCode> {
    let builtin = registry.named(name).ok_or_else(|| {
        let nearest = nearest_name(name, registry.functions().map(|function| function.name()));
        let advice = nearest.map_or("`krm list` shows those that are".to_owned(), |nearest| {
            format!("did you mean `{nearest}`?")
        });
        Error::new(format!("`{name}` is not built in; {advice}"))
    })?;
    let lines = builtin.docs().readme().split_inclusive('\n');
    streams::print(
        &lines
            .filter(|line| !line.starts_with("<!--mdtogo"))
            .collect::<String>(),
    )
}
