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
    let is_filter = arguments.paths.iter().any(|path| path == "-");
    let texts = if is_filter {
        ensure!(
            arguments.paths.len() == 1,
            "cannot mix stdin with other files"
        );
        vec![(PathBuf::from("stdin"), read_stdin()?)]
    } else {
        read_files(arguments)?
    };
    // All are read and parsed first, so that one that cannot be leaves every file as it was.
    let (mut changes, mut broken) = (Vec::new(), 0);
    for (path, old) in &texts {
        match formatted(path, old, arguments.normalize_literals == Some(true)) {
            Some(new) if new != *old => changes.push((path, new)),
            Some(_) => {}
            None => broken += 1,
        }
    }
    let is_check = arguments.check == Some(true);
    if is_check {
        for (path, _) in &changes {
            report::tell(&format!("{}\n", path.display()));
        }
    }
    ensure!(broken == 0, "{broken} files with a syntax error found");
    if is_check {
        ensure!(
            changes.is_empty(),
            "{} unformatted files found",
            changes.len()
        );
    } else if is_filter {
        print(changes.first().map_or(&texts[0].1, |(_, new)| new))?;
    } else {
        for (path, text) in &changes {
            files::replace(path, text)?;
        }
    }
    Ok(())
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read stdin")?;
    files::text_of(&bytes).context("stdin")
}

fn read_files(arguments: &Arguments) -> Result<Vec<(PathBuf, String)>> {
    let mut paths = Vec::new();
    for path in &arguments.paths {
        collect(path, arguments.recursive == Some(true), &mut paths)?;
    }
    let mut texts = Vec::new();
    for path in paths {
        let text = files::read_text(&path)?;
        texts.push((path, text));
    }
    Ok(texts)
}

/// `None` for a text with a syntax error, which it tells.
fn formatted(path: &Path, text: &str, normalises: bool) -> Option<String> {
    let formatted = hcl_lang::format(text, normalises).ok();
    if formatted.is_none() {
        let mut sources = Sources::default();
        if let Err(fault) = sources.parse(&path.display().to_string(), text) {
            report::error(&sources, &fault);
        }
    }
    formatted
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
