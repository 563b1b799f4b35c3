//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(create_setters::function(), "../../testdata/create-setters");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let mut list = krm_sdk::ResourceList::parse(
        "kind: ResourceList\n\
         items:\n\
         - {apiVersion: v1, kind: Pod, spec: {containers: [{image: a}]}}\n\
         functionConfig: {data: {a: b}}",
    )
    .unwrap();
    let context = krm_sdk::Context::new()
        .with_config(list.function_config.clone())
        .with_cancellation(std::sync::Arc::new(true.into()));
    // `execute` would stop before the function starts.
    let outcome = krm_sdk::Processor::process(&create_setters::function(), &context, &mut list);
    assert!(outcome.unwrap_err().to_string().contains("cancelled"));
}
