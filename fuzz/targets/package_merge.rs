//! The input is the `spec` of a resource, whose lines the local side and upstream each edit. A merge
//! without a conflict must be readable, and hold every value that either side added.
#![no_main]

use std::collections::BTreeSet;

use arbitrary::{Result, Unstructured};
use krm_fuzz::{Data, known, text_and_choices};
use krm_package::snapshot::Snapshot;
use krm_sdk::KubeObject;
use krm_upstream::merge::{Merged, OnConflict, Versions};

const HEAD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n";
/// Only the edits of each side bring these words.
const OURS: &str = "Qlocal";
const THEIRS: &str = "Qupstream";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((spec, mut choices)) = text_and_choices(input) else {
        return;
    };
    let lines: Vec<String> = spec.lines().map(|line| format!("  {line}\n")).collect();
    let (Ok(local), Ok(upstream)) = (
        edited(&lines, OURS, &mut choices),
        edited(&lines, THEIRS, &mut choices),
    ) else {
        return;
    };
    if !spec.contains('Q') {
        let texts = [lines, local, upstream].map(|lines| format!("{HEAD}{}", lines.concat()));
        let texts = texts.each_ref().map(String::as_str);
        check_lines(texts);
        check_resource(texts);
    }
});

fn edited(lines: &[String], word: &str, choices: &mut Unstructured<'_>) -> Result<Vec<String>> {
    let mut lines = lines.to_vec();
    for number in 0..choices.int_in_range(0..=3)? {
        let (at, other) = (
            choices.choose_index(lines.len())?,
            choices.choose_index(lines.len())?,
        );
        let line = lines[at].trim_end().to_owned();
        let start = &line[..line.len() - line.trim_start().len()];
        match choices.int_in_range(0..=6)? {
            0 => _ = lines.remove(at),
            1 => lines.swap(at, other),
            2 => lines[at] = format!("{line}{word}{number}\n"),
            3 => lines[at] = format!("{line} # {word}\n"),
            4 => lines.insert(at, format!("{start}{word}{number}: x\n")),
            5 => lines.insert(at, format!("{start}- {word}{number}\n")),
            _ => lines.insert(at, format!("{start}- name: {word}{number}\n")),
        }
    }
    Ok(lines)
}

fn merge(path: &str, texts: [&str; 3], on_conflict: OnConflict) -> Option<Merged> {
    let [base, local, upstream] =
        &texts.map(|text| Snapshot::from([(path.to_owned(), text.to_owned().into())]));
    let versions = Versions {
        base,
        rendered: base,
        local,
        upstream,
        folder: "p",
    };
    versions.merge(on_conflict).ok()
}

fn check_lines(texts @ [_, local, upstream]: [&str; 3]) {
    let merged = merge("notes.txt", texts, OnConflict::Stop).expect("lines always merge");
    if merged.findings.is_empty() {
        let text = merged.files["notes.txt"].text().unwrap();
        let added = local.lines().chain(upstream.lines());
        for line in added.filter(|line| line.contains('Q')) {
            assert!(text.contains(line), "lost {line:?}\n{texts:#?}\n{text:?}");
        }
    }
}

fn check_resource(texts @ [base, local, upstream]: [&str; 3]) {
    drop(merge("a.yaml", texts, OnConflict::Markers));
    let [Some(_), Some(own), Some(new)] = texts.map(data_of) else {
        return;
    };
    let outcome = |texts: [&str; 3]| {
        let merged = merge("a.yaml", texts, OnConflict::Stop)?;
        let text = merged.files["a.yaml"].text().unwrap();
        let readable =
            || data_of(text).unwrap_or_else(|| panic!("unreadable\n{texts:#?}\n{text:?}"));
        merged.findings.is_empty().then(readable)
    };
    for (texts, wanted) in [([base, local, base], &own), ([base, base, upstream], &new)] {
        assert_eq!(
            outcome(texts).as_ref(),
            Some(wanted),
            "one side\n{texts:#?}"
        );
    }
    if let Some(merged) = outcome(texts) {
        let added = &added_words(&own) | &added_words(&new);
        let lost = &added - &added_words(&merged);
        assert!(lost.is_empty(), "lost {lost:?}\n{texts:#?}\n{merged:?}");
    }
}

fn data_of(text: &str) -> Option<Data> {
    let [resource] = KubeObject::parse_all(text).ok()?.try_into().ok()?;
    (!known::has_unstable_key(resource.root())).then(|| Data::of(resource.root()))
}

/// The words of the edits that are in the data, each with its number.
fn added_words(data: &Data) -> BTreeSet<String> {
    let shown = format!("{data:?}");
    let words = [OURS, THEIRS].into_iter();
    let words = words.flat_map(|word| (0..3).map(move |number| format!("{word}{number}")));
    words.filter(|word| shown.contains(word)).collect()
}
