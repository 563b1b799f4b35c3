use std::collections::BTreeMap;

use krm_sdk::{ConfigMapData, ConfigRules, Context, Results, UnknownFields};
use serde::Deserialize;

use crate::object;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Scale {
    replicas: u8,
    zone: String,
    extra: BTreeMap<String, String>,
}

fn bind(rules: &ConfigRules, config: Option<&str>) -> String {
    let mut results = Results::new();
    let bound = rules.bind::<Scale>(
        &Context::new().with_config(config.map(object)),
        &mut results,
    );
    let outcome = bound.map_or_else(
        |error| error.finding().message.clone(),
        |scale| format!("{scale:?}"),
    );
    results
        .iter()
        .map(|finding| format!("{}: {}\n", finding.severity, finding.message))
        .chain([outcome])
        .collect()
}

fn typed(fields: &str) -> String {
    format!("{{apiVersion: fn.kpt.dev/v1, kind: Scale, metadata: {{name: s}}, {fields}}}")
}

#[test]
fn both_forms_bind_with_no_code() {
    let expected = r#"Scale { replicas: 3, zone: "1.10", extra: {} }"#;
    assert_eq!(
        bind(
            &ConfigRules::new(),
            Some(&typed("replicas: 3, zone: 1.10, extra: null"))
        ),
        expected
    );
    let config_map = "{apiVersion: v1, kind: ConfigMap, data: {replicas: '3', zone: 1.10}}";
    assert_eq!(bind(&ConfigRules::new(), Some(config_map)), expected);
    assert_eq!(
        bind(
            &ConfigRules::new().config_map(ConfigMapData::Into("extra")),
            Some(config_map)
        ),
        r#"Scale { replicas: 0, zone: "", extra: {"replicas": "3", "zone": "1.10"} }"#
    );
    assert_eq!(
        bind(
            &ConfigRules::new().config_map(ConfigMapData::Refused),
            Some(config_map)
        ),
        "unknown FunctionConfig `v1 ConfigMap`; give `fn.kpt.dev/v1alpha1 Scale`"
    );
}

#[test]
fn a_wrong_type_names_the_field_and_what_is_expected() {
    assert_eq!(
        bind(&ConfigRules::new(), Some(&typed("extra: {a: [b]}"))),
        "invalid functionConfig: `extra.a`: expected a string, found a list"
    );
    let message = bind(
        &ConfigRules::new(),
        Some("{apiVersion: v1, kind: ConfigMap, data: {replicas: many}}"),
    );
    assert!(
        message.starts_with("invalid functionConfig: `data.replicas`: expected"),
        "{message}"
    );
}

#[test]
fn an_unknown_field_suggests_the_nearest() {
    let with = |policy| {
        bind(
            &ConfigRules::new().unknown_fields(policy),
            Some(&typed("replica: 3")),
        )
    };
    let warned = with(UnknownFields::Warn);
    assert!(
        warned.starts_with("warning: unknown field `replica`") && warned.contains("`replicas`"),
        "{warned}"
    );
    assert!(with(UnknownFields::Deny).starts_with("unknown field `replica`"));
    assert!(with(UnknownFields::Ignore).starts_with("Scale {"));
    assert!(
        bind(
            &ConfigRules::new().ignore_case(),
            Some(&typed("Replicas: 3"))
        )
        .starts_with("Scale { replicas: 3")
    );
}

#[test]
fn what_kpt_sends_for_no_arguments_is_no_config() {
    let no_arguments =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: function-input}, data: {}}";
    for config in [None, Some("{}"), Some(no_arguments)] {
        assert_eq!(
            bind(&ConfigRules::new().required("give one"), config),
            "give one"
        );
        assert!(bind(&ConfigRules::new(), config).starts_with("Scale { replicas: 0"));
    }
}
