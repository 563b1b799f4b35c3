//! `krm list` and `krm doc`.

use std::process::ExitCode;

use krm_exec::{BUILTINS, Builtin};
use krm_sdk::yaml::nearest_name;
use krm_sdk::{Error, Result};

use crate::terminal;

pub(crate) fn list() -> Result<ExitCode> {
    let width = BUILTINS
        .iter()
        .map(|builtin| builtin.name().len())
        .max()
        .unwrap_or(0);
    let describe = |builtin: &Builtin| {
        let metadata = builtin.docs().metadata()?;
        Ok(format!(
            "{:width$}  {}\n{:width$}  Tags: {}\n",
            builtin.name(),
            metadata.description,
            "",
            metadata.stands_in_for.join(", ")
        ))
    };
    terminal::print(&BUILTINS.iter().map(describe).collect::<Result<String>>()?)
}

pub(crate) fn doc(name: &str) -> Result<ExitCode> {
    let builtin = Builtin::named(name).ok_or_else(|| {
        let nearest = nearest_name(name, BUILTINS.iter().map(Builtin::name));
        let advice = nearest.map_or("`krm list` shows those that are".to_owned(), |nearest| {
            format!("did you mean `{nearest}`?")
        });
        Error::new(format!("`{name}` is not built in; {advice}"))
    })?;
    let lines = builtin.docs().readme().split_inclusive('\n');
    terminal::print(
        &lines
            .filter(|line| !line.starts_with("<!--mdtogo"))
            .collect::<String>(),
    )
}
