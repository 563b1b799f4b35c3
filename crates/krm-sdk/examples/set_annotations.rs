//! A transformer: `cargo run --example set_annotations -- app.yaml owner=checkout`.

use std::collections::BTreeMap;

use krm_sdk::{ConfigMapData, ConfigRules, Context, Docs, KubeObject, Result, Results, Runner};

/// Annotates every resource.
#[derive(serde::Deserialize)]
struct SetAnnotations {
    annotations: BTreeMap<String, String>,
}

impl Runner for SetAnnotations {
    fn config_rules() -> ConfigRules {
        ConfigRules::new().config_map(ConfigMapData::Into("annotations"))
    }

    fn run(&self, _: &Context, items: &mut [KubeObject], _: &mut Results) -> Result<()> {
        for item in items {
            for (key, value) in &self.annotations {
                item.set_annotation(key, value)?;
            }
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(krm_sdk::runner::<SetAnnotations>(), Docs::none())
}

#[test]
fn adds_lines_and_changes_none() {
    let input = "
kind: ResourceList
functionConfig: {apiVersion: v1, kind: ConfigMap, data: {audited: on}}
items:
- metadata:
    name:   web  # spaced oddly
";
    let output = krm_sdk::run(&krm_sdk::runner::<SetAnnotations>(), &Context::new(), input);
    assert_eq!(
        output.text,
        format!("{input}    annotations:\n      audited: \"on\"\n")
    );
}
