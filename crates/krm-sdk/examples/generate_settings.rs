//! A generator: `cargo run --example generate_settings -- app.yaml level=debug`.

use std::collections::BTreeMap;

use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Docs, Generator, ItemsMut, KubeObject, Result, Results,
    generator,
};

/// Keeps the ConfigMap `settings` equal to the config.
#[derive(serde::Deserialize)]
struct Settings {
    values: BTreeMap<String, String>,
}

impl Generator for Settings {
    fn config_rules() -> ConfigRules {
        ConfigRules::new().config_map(ConfigMapData::Into("values"))
    }

    fn generate(&self, _: &Context, items: &mut Vec<KubeObject>, _: &mut Results) -> Result<()> {
        let mut config_map = KubeObject::new("v1", "ConfigMap", "settings");
        config_map.set("data", &self.values)?;
        // A package is rendered in place, so the output of the last run is among the items.
        items.upsert(config_map)?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(generator::<Settings>(), Docs::none())
}

#[test]
fn a_second_run_changes_nothing() {
    let input = "kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {level: debug}}\n";
    let first = krm_sdk::run(&generator::<Settings>(), &Context::new(), input).text;
    assert!(
        first.ends_with("    name: settings\n  data:\n    level: debug\n"),
        "{first}"
    );
    assert_eq!(
        krm_sdk::run(&generator::<Settings>(), &Context::new(), first.as_str()).text,
        first
    );
}
