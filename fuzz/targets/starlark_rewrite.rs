//! The pre-pass must not break a script that parses, and each offset must lead back into the script.
#![no_main]

use starlark::syntax::{AstModule, Dialect};

// The pre-pass is private, so its files are compiled here, with stand-ins for their neighbours.
#[path = "../../functions/starlark/src/dialect"]
mod dialect {
    mod reserved;
    #[expect(dead_code)]
    pub(crate) mod rewrite;
    mod tokens;

    mod globals {
        pub(super) fn builtin(_: &str) -> Option<starlark::values::FrozenValue> {
            None
        }
    }

    mod methods {
        pub(super) const OVERRIDDEN: [&str; 3] = ["elems", "format", "split"];
    }
}

#[expect(dead_code)]
#[path = "../../functions/starlark/src/bounds.rs"]
mod bounds;

libfuzzer_sys::fuzz_target!(|input: &str| krm_fuzz::with_stack(32 << 20, || check(
    &input.replace('\r', "\n")
)));

fn check(source: &str) {
    let Ok(program) = dialect::rewrite::Program::rewrite(source) else {
        return;
    };
    let offsets: Vec<usize> = (0..source.len() * 2)
        .map(|offset| program.source_offset(offset))
        .collect();
    assert!(
        offsets.is_sorted()
            && offsets
                .iter()
                .all(|&offset| source.is_char_boundary(offset)),
        "offsets"
    );

    let dialect = Dialect {
        enable_top_level_stmt: true,
        enable_keyword_only_arguments: true,
        ..Dialect::Standard
    };
    // The crate's reading of tabs and raw strings is what the pre-pass replaces.
    let is_comparable = !["\t", "r\"", "r'", "rb\"", "rb'"]
        .iter()
        .any(|text| source.contains(text));
    if let Err(error) = program.parse()
        && is_comparable
    {
        assert!(
            AstModule::parse("script", source.to_owned(), &dialect).is_err(),
            "broken: {source:?}\n{error}"
        );
    }
}
