//! What the targets share.

mod data;
pub mod known;

use arbitrary::Unstructured;

pub use crate::data::Data;

/// A text, and after a NUL the choices to make on it. A seed file has no NUL, and is its own choices.
pub fn text_and_choices(input: &[u8]) -> Option<(&str, Unstructured<'_>)> {
    let (text, choices) = input
        .iter()
        .position(|&byte| byte == 0)
        .map_or((input, input), |at| input.split_at(at));
    Some((
        str::from_utf8(text).ok()?,
        Unstructured::new(&choices[choices.len().min(1)..]),
    ))
}

/// Up to `most` pieces, joined.
pub fn pieces(
    choices: &mut Unstructured<'_>,
    pieces: &[&str],
    most: usize,
) -> arbitrary::Result<String> {
    (0..choices.int_in_range(0..=most)?)
        .map(|_| choices.choose(pieces).copied())
        .collect()
}

/// A short string of what is hard to write in YAML.
pub fn hard_string(choices: &mut Unstructured<'_>) -> arbitrary::Result<String> {
    const PIECES: [&str; 48] = [
        "word", "x", " ", "\n", "\t", ": ", " #", "#", "-", "- ", "'", "\"", "\\", ",", "[", "]",
        "{", "}", "?", "*", "&", "!", "|", ">", "%", "@", "---", "...", "<<", "1", "0x", ".5",
        "e3", "_", "on", "null", "~", "é", "🚀", "\r", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}",
        "\u{7}", "\0", ":", "=",
    ];
    pieces(choices, &PIECES, 6)
}

/// Runs `work` with a stack of this size. A panic in it ends the process, as any does under libFuzzer.
pub fn with_stack(bytes: usize, work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        _ = std::thread::Builder::new()
            .stack_size(bytes)
            .spawn_scoped(scope, work)
            .unwrap()
    });
}
