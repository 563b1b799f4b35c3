//! The first line is a pattern, and the rest a field's text. Reading back must agree with Go's regular expression.
#![no_main]

use std::collections::BTreeMap;

use krm_setters::Pattern;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (written, text) = input.split_once('\n').unwrap_or((input, ""));
    let pattern = Pattern::new(written);
    let references: BTreeMap<_, _> = pattern
        .names()
        .map(|name| (name, format!("${{{name}}}")))
        .collect();
    assert_eq!(
        pattern
            .fill(|name| references.get(name).map(String::as_str))
            .as_deref(),
        Ok(written)
    );
    assert_eq!(
        pattern.fill(|_| None).err().unwrap_or_default().len(),
        references.len()
    );

    // No pattern has a line break, so it can stand for a reference.
    let literals = pattern.fill(|_| Some("\n")).unwrap();
    let escaped = |c| {
        if c == '\n' {
            "(.*)".to_owned()
        } else {
            format!("\\x{{{:x}}}", u32::from(c))
        }
    };
    let Ok(regex) = krm_gocompat::regex(&literals.chars().map(escaped).collect::<String>()) else {
        return;
    };
    let groups: Vec<&str> = regex
        .captures(text)
        .iter()
        .flat_map(|groups| groups.iter().skip(1).flatten())
        .map(|x| x.as_str())
        .collect();
    let expected: BTreeMap<_, _> = pattern
        .names()
        .zip(groups.clone())
        .filter(|_| !groups.contains(&""))
        .collect();
    assert_eq!(pattern.read_back(text), Vec::from_iter(expected));
});
