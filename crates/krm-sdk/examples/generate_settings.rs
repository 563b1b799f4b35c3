//! A generator: `cargo run --example generate_settings -- app.yaml level=debug`.

use std::collections::BTreeMap;

use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Docs, ItemsMut, KubeObject, Processor, ResourceList,
    Result,
};

#[derive(serde::Deserialize)]
struct Settings {
    values: BTreeMap<String, String>,
}

/// Keeps the ConfigMap `settings` equal to the config.
struct GenerateSettings;

impl Processor for GenerateSettings {
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()> {
        let rules = ConfigRules::new().config_map(ConfigMapData::Into("values"));
        let settings: Settings = rules.bind(context, &mut list.results)?;
        let mut config_map = KubeObject::new("v1", "ConfigMap", "settings");
        config_map.set("data", &settings.values)?;
        // A package is rendered in place, so the output of the last run is among the items.
        list.items.upsert(config_map)?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(GenerateSettings, Docs::none())
}

#[test]
fn a_second_run_changes_nothing() {
    let input = "kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {level: debug}}\n";
    let first = krm_sdk::run(&GenerateSettings, &Context::new(), input).text;
    assert!(
        first.ends_with("    name: settings\n  data:\n    level: debug\n"),
        "{first}"
    );
    assert_eq!(
        krm_sdk::run(&GenerateSettings, &Context::new(), first.as_str()).text,
        first
    );
}
