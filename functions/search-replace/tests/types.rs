//! A new value has the type that Kubernetes wants.

fn put_80(path: &str) -> String {
    let input = format!(
        "kind: ResourceList\n\
         items: [{{apiVersion: v1, kind: Service, spec: {{selector: {{rev: a}}, ports: [{{port: 1}}]}}}}]\n\
         functionConfig: {{data: {{by-path: '{path}', put-value: 80}}}}"
    );
    krm_sdk::run(&search_replace::FUNCTION, &krm_sdk::Context::new(), input).text
}

#[test]
fn string_fields_stay_strings() {
    for (path, expected) in [
        ("spec.selector.*", "{rev: \"80\"}"),
        ("spec.selector.new", "new: \"80\""),
        ("spec.ports[0].port", "{port: 80}"),
        (
            "spec.selector.tides.example/id",
            "must be a string, but would become a map",
        ),
    ] {
        let output = put_80(path);
        assert!(output.contains(expected), "{output}");
    }
}
