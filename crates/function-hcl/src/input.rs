//! The `input` of a pipeline step.

use hcl_lang::Value;

pub(crate) struct Input {
    pub(crate) hcl: String,
    pub(crate) debug: bool,
    pub(crate) debug_new: bool,
}

impl Input {
    pub(crate) fn read(input: &Value) -> Result<Self, String> {
        for (key, value) in input.entries().into_iter().flatten() {
            let (fits, expected) = match &**key {
                "apiVersion" | "kind" | "source" | "hcl" => (value.as_str().is_some(), "a string"),
                "debug" | "debugNew" => (matches!(value, Value::Bool(_)), "a bool"),
                "metadata" => (value.entries().is_some(), "an object"),
                _ => {
                    return Err(format!(
                        "unable to get input: unknown field \"{key}\"; the fields are hcl, source, debug and debugNew"
                    ));
                }
            };
            if !fits && !value.is_null() {
                return Err(format!(
                    "unable to get input: the field \"{key}\" must be {expected}"
                ));
            }
        }
        let is_on = |key| input.get(key) == Some(&Value::Bool(true));
        let hcl = input
            .get("hcl")
            .and_then(Value::as_str)
            .filter(|hcl| !hcl.is_empty())
            .ok_or("input HCL was not specified")?;
        Ok(Self {
            hcl: hcl.to_owned(),
            debug: is_on("debug"),
            debug_new: is_on("debugNew"),
        })
    }
}
