//! `fmt`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hcl_lang::Sources;

use crate::{files, print, report};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files, or folders of .hcl files. `-` alone filters stdin to stdout
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing, and fail if a file is not formatted
    #[arg(short, long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
    check: Option<bool>,
    /// Go into subfolders
    #[arg(short, long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true")]
    recursive: Option<bool>,
    /// Write `key : value` in objects as `key = value`
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true")]
    normalize_literals: Option<bool>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let normalises = arguments.normalize_literals == Some(true);
    if arguments.paths.iter().any(|path| path == "-") {
        ensure!(
            arguments.paths.len() == 1,
            "cannot mix stdin with other files"
        );
        let mut bytes = Vec::new();
        std::io::stdin()
            .read_to_end(&mut bytes)
            .context("cannot read stdin")?;
        return print(&formatted(
            "stdin",
            &files::text_of(&bytes).context("stdin")?,
            normalises,
        ));
    }
    let mut paths = Vec::new();
    for path in &arguments.paths {
        collect(path, arguments.recursive == Some(true), &mut paths)?;
    }
    // All are read first, so that one that cannot be leaves every file as it was.
    let mut changes = Vec::new();
    for path in paths {
        let old = files::read_text(&path)?;
        let new = formatted(&path.display().to_string(), &old, normalises);
        changes.extend((new != old).then_some((path, new)));
    }
    if arguments.check != Some(true) {
        return changes
            .iter()
            .try_for_each(|(path, text)| files::replace(path, text));
    }
    for (path, _) in &changes {
        report::tell(&format!("{}\n", path.display()));
    }
    ensure!(
        changes.is_empty(),
        "{} unformatted files found",
        changes.len()
    );
    Ok(())
}

/// A text with a syntax error stays as it is.
fn formatted(name: &str, text: &str, normalises: bool) -> String {
    hcl_lang::format(text, normalises).unwrap_or_else(|_| {
        let mut sources = Sources::default();
        if let Err(fault) = sources.parse(name, text) {
            report::tell(&format!(
                "Warning: not formatted: {}\n",
                sources.describe(&fault)
            ));
        }
        text.to_owned()
    })
}

fn collect(path: &Path, is_recursive: bool, found: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        found.push(path.to_owned());
        return Ok(());
    }
    for entry in files::list(path)? {
        // A link to a folder can lead in a circle.
        if files::has_extension(&entry, &["hcl"])
            || is_recursive && entry.is_dir() && !entry.is_symlink()
        {
            collect(&entry, is_recursive, found)?;
        }
    }
    Ok(())
}
