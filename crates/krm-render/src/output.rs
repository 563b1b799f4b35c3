//! The ways to give out resources other than in place.

use std::path::Path;

use krm_sdk::yaml::{Document, Stream};
use krm_sdk::{Error, KubeObject, ResourceList, Result};

use crate::Tree;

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

/// Writes the resource files to a folder, which must not exist.
pub fn to_folder(tree: &Tree, items: &[KubeObject], folder: &Path) -> Result<()> {
    let texts = tree.by_file(items)?.into_iter().map(|(path, items)| {
        let text = tree
            .text_of(&path, &items)?
            .or_else(|| tree.files.get(&path).map(|file| file.text()));
        Ok((folder.join(path), text.unwrap_or_default()))
    });
    let texts = texts.collect::<Result<Vec<_>>>()?;
    check_new_folder(folder)?;
    let written = std::fs::create_dir_all(folder).and_then(|()| {
        texts.iter().try_for_each(|(path, text)| {
            std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::write(path, text))
        })
    });
    written.map_err(|error| {
        drop(std::fs::remove_dir_all(folder));
        Error::from(error).context(format_args!("cannot write {}", folder.display()))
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
