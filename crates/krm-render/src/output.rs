//! The ways to give out resources other than in place.

use std::io::Write;
use std::path::Path;

use krm_engine::interrupt::{self, Shield};
use krm_sdk::yaml::{Document, Stream};
use krm_sdk::{Error, KubeObject, ResourceList, Result};

use crate::Tree;
use crate::commit::create_like;

/// A `ResourceList`, with the annotations by which kpt writes the files again. With a tree, paths start at its root.
pub fn resource_list(tree: Option<&Tree>, items: &[KubeObject]) -> Result<String> {
    let mut list = ResourceList::new(items.to_vec());
    if let Some(tree) = tree {
        list.items.clear();
        for (path, items) in tree.by_file(items)? {
            for (index, item) in items.into_iter().enumerate() {
                let mut sent = item.copy_as_new();
                sent.set_file(&path, index);
                sent.set_annotation(
                    "internal.config.kubernetes.io/seqindent",
                    sequence_indent(&item.to_yaml()?),
                )?;
                list.items.push(sent);
            }
        }
    }
    list.to_yaml()
}

/// How the first block sequence under a key is indented, in kpt's words.
fn sequence_indent(text: &str) -> &'static str {
    let column = |line: &str, skipped: &[char]| line.len() - line.trim_start_matches(skipped).len();
    let lines = || {
        text.lines()
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    };
    let starts = lines().zip(lines().skip(1)).filter(|(key, first)| {
        key.split(" #")
            .next()
            .is_some_and(|key| key.trim_end().ends_with(':'))
            && first.trim_start().starts_with("- ")
    });
    let mut offsets = starts
        .filter_map(|(key, first)| column(first, &[' ']).checked_sub(column(key, &[' ', '-'])));
    if offsets.find(|offset| matches!(offset, 0 | 2)) == Some(2) {
        "wide"
    } else {
        "compact"
    }
}

/// The resources as documents, with no host annotations.
pub fn documents(items: &[KubeObject]) -> Result<String> {
    Ok(items
        .iter()
        .map(|item| Document::from(item.entry().clone()))
        .collect::<Stream>()
        .to_yaml()?)
}

/// Writes the resource files to a folder, which must not exist. Each file keeps its mode. After a
/// failure or Ctrl-C there is no folder.
pub fn to_folder(tree: &Tree, items: &[KubeObject], folder: &Path) -> Result<()> {
    let mut files = Vec::new();
    for (path, items) in tree.by_file(items)? {
        let text = tree.text_of(&path, &items)?;
        let text = text.or_else(|| tree.files.get(&path).map(|file| file.text()));
        let model = tree
            .model_of(&path, &items)
            .map(|(model, _)| tree.root.join(model));
        files.push((folder.join(path), text.unwrap_or_default(), model));
    }
    let cannot_write =
        |error: Error| error.context(format_args!("cannot write {}", folder.display()));

    let _shield = Shield::raise();
    check_new_folder(folder)?;
    // If two runs want the folder, only one creates it, and the other must not remove it.
    std::fs::create_dir_all(folder.parent().unwrap_or(folder))
        .and_then(|()| std::fs::create_dir(folder))
        .map_err(|error| cannot_write(error.into()))?;
    let written = files.iter().try_for_each(|(path, text, model)| {
        interrupt::check()?;
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        Ok(create_like(path, model.as_deref())?.write_all(text.as_bytes())?)
    });
    written.map_err(|error| {
        drop(std::fs::remove_dir_all(folder));
        cannot_write(error)
    })
}

/// Fails if the folder exists.
pub fn check_new_folder(folder: &Path) -> Result<()> {
    folder.symlink_metadata().map_or(Ok(()), |_| {
        Err(Error::new(format!(
            "directory \"{}\" already exists",
            folder.display()
        )))
    })
}
