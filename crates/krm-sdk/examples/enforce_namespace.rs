//! A validator: `cargo run --example enforce_namespace -- app.yaml namespace=shop`.

use krm_sdk::{Context, Docs, KubeObject, Result, Results, Runner};

/// Refuses resources outside one namespace.
#[derive(serde::Deserialize)]
struct EnforceNamespace {
    namespace: String,
}

impl Runner for EnforceNamespace {
    fn run(&self, _: &Context, items: &mut [KubeObject], results: &mut Results) -> Result<()> {
        let checked = items
            .iter()
            .filter(|item| item.is_namespaced() && !item.is_local_config());
        for item in checked.filter(|item| item.namespace() != Some(&self.namespace)) {
            results
                .error(format!("expected namespace {}", self.namespace))
                .at(item, "metadata.namespace");
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(krm_sdk::runner::<EnforceNamespace>(), Docs::none())
}

#[test]
fn names_the_resource_that_is_elsewhere() {
    let input = "
kind: ResourceList
items:
- {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}
- {apiVersion: v1, kind: Service, metadata: {name: db, namespace: lab}}
functionConfig: {apiVersion: fn.kpt.dev/v1alpha1, kind: EnforceNamespace, namespace: shop}
";
    let output = krm_sdk::run(
        &krm_sdk::runner::<EnforceNamespace>(),
        &Context::new(),
        input,
    );
    assert_eq!(
        output.errors,
        ["error: v1/Service/lab/db metadata.namespace: expected namespace shop"]
    );
}
