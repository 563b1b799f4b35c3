//! Each line is one argument of `docker run`. A call gets no more than its arguments ask for.
#![no_main]

// The crate would bring in every function.
#[path = "../../crates/krm/src/arguments/pairs.rs"]
mod arguments;
#[path = "../../crates/krm/src/engine_link/run_call.rs"]
mod run_call;

use run_call::RunCall;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let words: Vec<String> = input.split('\n').map(str::to_owned).collect();
    let with_first = |first: &[&str]| {
        let first = first.iter().map(|word| word.to_string());
        RunCall::parse(&first.chain(words.clone()).collect::<Vec<_>>()).ok()
    };
    let call = with_first(&[]);
    assert_eq!(with_first(&["--rm"]), call, "a switch took a value");
    assert_eq!(with_first(&["--name", "-v"]), call, "a value was a flag");
    assert_eq!(with_first(&["--net=none"]), call, "the default network");
    let Some(call) = call else {
        return;
    };

    let (flags, rest) = words.split_at(words.len() - 1 - usize::from(call.wants_help));
    assert_eq!(call.image, rest[0], "the image");
    assert!(!call.image.starts_with('-'), "a flag was the image");
    assert!(
        !call.allows_network || flags.iter().any(|flag| flag.starts_with("--net")),
        "a network that nothing asked for"
    );
    for (name, value) in &call.environment {
        let is_given = |flag: &String| {
            flag.ends_with(&format!("{name}={value}"))
                || flag.ends_with(name) && std::env::var(name).as_ref() == Ok(value)
        };
        assert!(flags.iter().any(is_given), "a variable from nowhere");
    }

    let with_last = |last: &str| RunCall::parse(&[flags, &[last.to_owned()], rest].concat());
    assert!(!with_last("--network=none").unwrap().allows_network);
    for refused in ["--mount=type=bind", "--volume=a:b", "--privileged"] {
        assert!(with_last(refused).is_err(), "{refused} was accepted");
    }

    let network = if call.allows_network { "host" } else { "none" };
    let mut plain = vec!["--network".to_owned(), network.to_owned()];
    for (name, value) in &call.environment {
        plain.extend(["-e".to_owned(), format!("{name}={value}")]);
    }
    plain.extend_from_slice(rest);
    assert_eq!(RunCall::parse(&plain).unwrap(), call, "written plainly");
});
