//! The resource files in a folder, for a function that is given one.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::host::with_slashes;
use crate::{Error, Result, input};

/// A line of a .krmignore, which is written as a .gitignore.
struct Rule {
    pattern: Pattern,
    brings_back: bool,
    is_for_folders: bool,
}

/// The paths, with the resource files of each folder in the place of that folder. The file of the
/// function's config is not among a folder's files.
pub(super) fn expand(paths: &[PathBuf], config: Option<&Path>) -> Result<Vec<PathBuf>> {
    let config = config.and_then(|config| config.canonicalize().ok());
    let is_config = |file: &PathBuf| config.is_some() && file.canonicalize().ok() == config;
    let mut files = Vec::new();
    for path in paths {
        if path != "-" && path.is_dir() {
            let mut own = Vec::new();
            list(path, path, &rules_of(path)?, &mut own)
                .map_err(|error| error.context(format_args!("cannot read {}", path.display())))?;
            files.extend(own.into_iter().filter(|file| !is_config(file)));
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

/// The name that a function sees for a file. As under kpt, a lone folder is not part of it.
pub(super) fn name_for_function(file: &str, paths: &[PathBuf]) -> String {
    let below = match paths {
        [folder] => Path::new(file)
            .strip_prefix(folder)
            .ok()
            .filter(|below| *below != ""),
        _ => None,
    };
    with_slashes(below.unwrap_or(Path::new(file)))
}

/// `rules` are those of `package`. A subpackage has rules of its own, as in a render.
fn list(folder: &Path, package: &Path, rules: &[Rule], files: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries = folder.read_dir()?.collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (path, is_folder) = (entry.path(), entry.file_type()?.is_dir());
        let name = entry.file_name().to_string_lossy().into_owned();
        // macOS keeps attributes in `._` files, and Emacs locks a file with a `.#` link.
        if name == ".git" || name.starts_with("._") || name.starts_with(".#") {
            continue;
        }
        if is_folder && path.join("Kptfile").is_file() {
            list(&path, &path, &rules_of(&path)?, files)?;
        } else if is_ignored(path.strip_prefix(package)?, is_folder, rules) {
            continue;
        } else if is_folder {
            list(&path, package, rules, files)?;
        } else if name == "Kptfile"
            || [".yaml", ".yml", ".json"]
                .iter()
                .any(|end| name.ends_with(end))
        {
            files.push(path);
        }
    }
    Ok(())
}

/// The crate that a render uses for this would add a megabyte to every function.
fn rules_of(folder: &Path) -> Result<Vec<Rule>> {
    let file = folder.join(".krmignore");
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let bytes = input::read_file(&file)?;
    let lines = input::text(&bytes)
        .map_err(|error| error.context(file.display()))?
        .split(['\r', '\n']);
    let lines = lines
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines
        .map(|line| rule_of(line).map_err(|error| error.context(file.display())))
        .collect()
}

fn rule_of(line: &str) -> Result<Rule> {
    let path = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
    // A name without a slash matches at any depth.
    let mut pattern = if path.contains('/') { "" } else { "**/" }.to_owned();
    let mut characters = path.trim_start_matches('/').chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => pattern += &Pattern::escape(&String::from_iter(characters.next())),
            _ => pattern.push(character),
        }
    }
    Ok(Rule {
        pattern: Pattern::new(&pattern.replace("[^", "[!"))
            .map_err(|error| Error::new(format!("`{line}`: {}", error.msg)))?,
        brings_back: line.starts_with('!'),
        is_for_folders: line.ends_with('/'),
    })
}

/// The last rule that matches decides.
fn is_ignored(path: &Path, is_folder: bool, rules: &[Rule]) -> bool {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let matches = |rule: &&Rule| {
        (is_folder || !rule.is_for_folders) && rule.pattern.matches_path_with(path, options)
    };
    rules
        .iter()
        .rfind(matches)
        .is_some_and(|rule| !rule.brings_back)
}
