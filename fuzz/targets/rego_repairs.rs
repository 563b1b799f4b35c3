//! The input is the rules of a Rego module. The repairs must keep its line numbers, break no module
//! that parses, and leave nothing to repair. The input is also tried as a format of `sprintf`.
#![no_main]

// The repairs are private, so their files are compiled here, with stand-ins for their neighbours.
#[expect(dead_code)]
#[path = "../../functions/gatekeeper/src/rego"]
mod rego {
    mod builtins;
    mod module;
    mod repairs;
    mod tokens;
    mod tree;

    #[path = "../../../../fuzz/targets/rego_repairs/properties.rs"]
    pub(crate) mod properties;

    fn describe(error: &impl ToString) -> String {
        error.to_string()
    }

    /// Only built-ins convert, and this target calls none of those.
    fn from_json<T>(_: &T) -> regorus::Value {
        regorus::Value::Null
    }
}

// The real krm-cel would bring in the CEL engine.
extern crate self as krm_cel;
#[path = "../../crates/krm-cel/src/patterns.rs"]
mod patterns;
use patterns::cached_regex;
fn to_json(_: krm_yaml::NodeRef<'_>) {}

libfuzzer_sys::fuzz_target!(|input: &str| {
    rego::properties::check_module(input);
    rego::properties::check_format(input);
});
