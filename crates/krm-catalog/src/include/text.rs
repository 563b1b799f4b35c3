//! The comments and layout of a copy. They are the base's, but a comment that a person adds to the
//! copy is kept. To tell the two apart, a copy notes what its base's text was:
//!
//! ```yaml
//! # krm-copied: text=5c01f0 comments=9a41b7 from=../base
//! ```

use krm_core::generated::{mark_as_new, update_in_place};
use krm_core::host::generated::{COPY_START, RECORD_START, Record, hash, note, set_note};
use krm_core::yaml::{NodeRef, Path};
use krm_core::{KubeObject, Result};

/// A resource of the base, about to become a copy.
pub(super) struct Copy {
    pub(super) object: KubeObject,
    note: String,
}

impl Copy {
    pub(super) fn of(original: &KubeObject, base: &str) -> Result<Self> {
        let mut object = original.copy_as_new();
        // The base may hold copies and generated resources of its own.
        Record::erase(&mut object)?;
        set_note(&mut object, COPY_START, None)?;
        let text = object.to_yaml()?;
        let base = base.replace(char::is_control, " ");
        let note = format!(
            "{COPY_START} {} {} from={base}",
            word("text", text.lines()),
            comments_word(&text)
        );
        Ok(Self { object, note })
    }

    pub(super) fn into_object(mut self) -> Result<KubeObject> {
        set_note(&mut self.object, COPY_START, Some(&self.note))?;
        Ok(self.object)
    }

    /// Makes `old`, which is the last copy or a person's resource, the new copy.
    pub(super) fn put_over(mut self, old: &mut KubeObject) -> Result<()> {
        let last_note = note(old, COPY_START).unwrap_or_default();
        if last_note == self.note {
            return update_in_place(old, self.object);
        }
        let comments = comments_word(&old.to_yaml()?);
        if !last_note.split(' ').any(|word| word == comments) {
            keep_comments(old, old.root(), &mut Path::new(), &mut self.object)?;
        }
        let mut new = self.into_object()?;
        new.take_place_of(old);
        mark_as_new(&mut new);
        *old = new;
        Ok(())
    }
}

fn word<'a>(name: &str, lines: impl Iterator<Item = &'a str>) -> String {
    format!("{name}={:06x}", lines.fold(0, hash) % 0x100_0000)
}

/// A `#` inside a string counts too, which at worst makes the comments seem edited.
fn comments_word(text: &str) -> String {
    let comments = text
        .lines()
        .filter_map(|line| Some(line[line.find('#')?..].trim_end()));
    word("comments", comments.filter(|comment| !is_ours(comment)))
}

fn is_ours(comment: &str) -> bool {
    comment.starts_with(COPY_START) || comment.starts_with(RECORD_START)
}

/// Adds the comments at and below a field of `old` that `new` lacks. A setter is the base's to give.
fn keep_comments(
    old: &KubeObject,
    value: NodeRef<'_>,
    path: &mut Path,
    new: &mut KubeObject,
) -> Result<()> {
    if new.follow(path).is_none() {
        return Ok(());
    }
    let (head, old_head) = (
        new.head_comment(&*path).unwrap_or_default(),
        old.head_comment(&*path).unwrap_or_default(),
    );
    let mut lacking = Vec::from_iter(old_head.lines().filter(|line| !is_ours(line)));
    match (
        old.line_comment(&*path)
            .filter(|it| !it.contains("kpt-set:")),
        new.line_comment(&*path),
    ) {
        (Some(own), None) => new.set_line_comment(&*path, Some(own))?,
        (Some(own), Some(other)) if own != other => lacking.push(own),
        _ => {}
    }
    lacking.retain(|line| !line.is_empty() && !head.lines().any(|it| it == *line));
    if !lacking.is_empty() {
        new.set_head_comment(
            &*path,
            Some(&Vec::from_iter(head.lines().chain(lacking)).join("\n")),
        )?;
    }
    for (key, child) in value.fields() {
        path.push(key);
        keep_comments(old, child, path, new)?;
        path.pop();
    }
    for (position, child) in value.items().enumerate() {
        path.push(position);
        keep_comments(old, child, path, new)?;
        path.pop();
    }
    Ok(())
}
