//! Several files in one text, each after a line `-- NAME --`.

/// The file that a line starts, if it is a marker.
pub fn marker(line: &str) -> Option<&str> {
    let line = line.strip_suffix('\n').unwrap_or(line);
    let name = line
        .strip_suffix('\r')
        .unwrap_or(line)
        .strip_prefix("-- ")?
        .strip_suffix(" --")?;
    Some(name.trim()).filter(|name| !name.is_empty())
}

/// Each file's name and text. What comes before the first marker is ignored.
pub fn split(archive: &str) -> Vec<(String, String)> {
    let mut files: Vec<(String, String)> = Vec::new();
    for line in archive.trim_start_matches('\u{feff}').split_inclusive('\n') {
        match (marker(line), files.last_mut()) {
            (Some(name), _) => files.push((name.to_owned(), String::new())),
            (None, Some((_, text))) => text.push_str(&ended(line)),
            (None, None) => {}
        }
    }
    files
}

/// The archive of some files, none of which may have a line that is a [`marker`].
pub fn join(files: &[(String, String)]) -> String {
    files
        .iter()
        .map(|(name, text)| format!("-- {name} --\n{}", ended(text)))
        .collect()
}

fn ended(text: &str) -> std::borrow::Cow<'_, str> {
    if text.is_empty() || text.ends_with('\n') {
        text.into()
    } else {
        format!("{text}\n").into()
    }
}
