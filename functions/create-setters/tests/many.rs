//! Many setters, which are all looked for in one pass over a field.

#[test]
fn the_longest_value_wins_among_many_and_then_the_first_name() {
    let setters: String = (0..3000)
        .map(|number| format!("s{number}: v{number}, "))
        .collect();
    let input = format!(
        "kind: ResourceList\nitems:\n- k: év2999v30-v7\n\
         functionConfig: {{data: {{{setters}a: v7}}}}"
    );
    let output = krm_sdk::run(&create_setters::FUNCTION, &krm_sdk::Context::new(), input);
    assert!(
        output
            .text
            .contains("k: év2999v30-v7 # kpt-set: é${s2999}${s30}-${a}\n")
    );
}
