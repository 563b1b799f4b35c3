//! Closures as functions, in a chain: `cargo run --example closure -- app.yaml`.

use krm_sdk::{Context, Docs, Processor, ResourceList};

fn function() -> impl Processor {
    let drop_secrets = |_: &Context, list: &mut ResourceList| {
        list.items.retain(|item| !item.is("", "Secret"));
        Ok(())
    };
    drop_secrets.then(|_: &Context, list: &mut ResourceList| {
        list.results
            .info(format!("{} resource(s) left", list.items.len()));
        Ok(())
    })
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(function(), Docs::none())
}

#[test]
fn drops_secrets_and_counts_the_rest() {
    let input = "kind: ResourceList\nitems:\n- {apiVersion: v1, kind: Secret}\n";
    assert_eq!(
        krm_sdk::run(&function(), &Context::new(), input).text,
        "kind: ResourceList\nitems: []\nresults:\n- message: 0 resource(s) left\n  severity: info\n"
    );
}
