//! The lines of comment in which generators and hosts keep what they must know at the next run.

use krm_yaml::Path;

use crate::{KubeObject, Result};

/// How the note of a resource starts that is a copy from a base, and has the base's comments.
pub const COPY_START: &str = "# krm-copied:";

/// The line that begins with `start`.
pub fn note(object: &KubeObject, start: &str) -> Option<String> {
    let (_, comment) = find_comment(object, start)?;
    comment
        .lines()
        .find(|line| line.starts_with(start))
        .map(str::to_owned)
}

/// Replaces, adds or removes the line that begins with `start`.
pub fn set_note(object: &mut KubeObject, start: &str, line: Option<&str>) -> Result<()> {
    let (path, comment) = match find_comment(object, start) {
        Some(found) => found,
        None if line.is_none() => return Ok(()),
        None => {
            // Above `metadata` it is apart from a file's header, which tools treat in their own ways.
            let position = object
                .root()
                .fields()
                .position(|(key, _)| key == "metadata");
            let path = match position {
                Some(1..) if !object.root().is_flow() => Path::from(["metadata"]),
                _ => Path::new(),
            };
            let comment = object.head_comment(&path).unwrap_or_default();
            (path, comment)
        }
    };
    let others = comment.lines().filter(|it| !it.starts_with(start));
    let comment = Vec::from_iter(others.chain(line)).join("\n");
    object.set_head_comment(path, Some(comment.as_str()).filter(|it| !it.is_empty()))
}

/// The comment lines that hold a note, and the field that they are above.
fn find_comment(object: &KubeObject, start: &str) -> Option<(Path, String)> {
    [Path::from(["metadata"]), Path::new()]
        .into_iter()
        .find_map(|path| {
            let comment = object.head_comment(&path)?;
            comment.contains(start).then_some((path, comment))
        })
}
