//! The `input` of a pipeline step.

use std::time::Duration;

use hcl_lang::Value;

/// How long Crossplane may reuse an answer, unless the input says otherwise.
pub(crate) const DEFAULT_TTL: Duration = Duration::from_secs(60);

pub(crate) struct Input {
    pub(crate) hcl: String,
    pub(crate) debug: bool,
    pub(crate) debug_new: bool,
    pub(crate) hold_readiness: bool,
    pub(crate) ttl: Duration,
}

impl Input {
    pub(crate) fn read(input: &Value) -> Result<Self, String> {
        for (key, value) in input.entries().into_iter().flatten() {
            let (fits, expected) = match &**key {
                "apiVersion" | "kind" | "source" | "hcl" => (value.as_str().is_some(), "a string"),
                "debug" | "debugNew" | "holdReadiness" => {
                    (matches!(value, Value::Bool(_)), "a bool")
                }
                "ttl" => (
                    duration(value).is_some(),
                    "a duration such as 30s or 5m, and not negative",
                ),
                "metadata" => (value.entries().is_some(), "an object"),
                _ => {
                    return Err(format!(
                        "unable to get input: unknown field \"{key}\"; the fields are hcl, source, \
                         debug, debugNew, holdReadiness and ttl"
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
            hold_readiness: input.get("holdReadiness") != Some(&Value::Bool(false)),
            ttl: input.get("ttl").and_then(duration).unwrap_or(DEFAULT_TTL),
        })
    }
}

/// Reads a duration as Kubernetes writes them, such as `1h30m`.
fn duration(value: &Value) -> Option<Duration> {
    let nanoseconds = krm_gocompat::parse_duration(value.as_str()?)?;
    u64::try_from(nanoseconds).ok().map(Duration::from_nanos)
}
