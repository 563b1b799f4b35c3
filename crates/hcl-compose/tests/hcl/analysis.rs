//! Faults that show without a request.

use hcl_compose::Program;

use crate::support::{rows, unfold};

fn faults(source: &str) -> Vec<String> {
    let fatal = Program::analyze(&[("f".to_owned(), unfold(source))]).err();
    fatal
        .iter()
        .flat_map(|fatal| &fatal.errors)
        .map(|error| format!("{}; {}", error.summary, error.detail))
        .collect()
}

#[test]
fn each_fault_is_found_whatever_the_conditions() {
    let table = r#"resource r {}  ->  Missing required argument
        resource r { body = {} }; group {; resource r { body = {} }; }  ->  resource defined more than once
        resources c { for_each = [] }  ->  no template block
        composite spec { body = {} }  ->  invalid composite label
        requirement q {}  ->  no select block
        locals { p = p }  ->  cycle found
        locals { p = req.desired }  ->  no such attribute "desired"
        resource r { body = self["basename"] }  ->  no such attribute "basename"
        locals { p = req[0] }  ->  invalid index expression
        locals { p = req.resource["db"].id }  ->  invalid resource name reference; db
        locals { p = req.resource.bäse }  ->  invalid resource name reference; bäse
        resource db { body = req.resources.db }  ->  invalid resource collection name reference; db
        resources c {; for_each = []; name = each.index; template { body = {} }; }  ->  invalid each reference
        resources c {; for_each = each.value; template { body = {} }; }  ->  invalid local variable reference; each
        resources c {; for_each = []; template { body = {} }; composite status { body = each }; }  ->  invalid local variable
        composite status { body = self.resource }  ->  invalid local variable reference; self
        locals { p = invoke(lower("G"), {}) }  ->  user function invocation is not via a static string
        resources c {; for_each = []; name = invoke("g", {}); template { body = {} }; }  ->  invoke called on unknown"#;
    for (block, start) in rows(table) {
        let found = faults(&format!("group {{; condition = false; {block}; }}"));
        assert!(
            found.len() == 1 && found[0].starts_with(start),
            "{block}: {found:?}"
        );
    }
}

#[test]
fn what_depends_on_the_request_passes() {
    let source = r#"locals {; p = [req.composite.any.thing, req.connection.any, req.extra_resources.any, {}.p, nobody()]; }
        resource r { body = {v = [req.resources.c, req.resource["c.0"], req[p[0]], self.connection]} }
        resources c {; for_each = p; name = each.key; template {; body = {v = [each.value, self.name, self.resources]}; }; }"#;
    assert_eq!(faults(source), [""; 0]);
}

#[test]
fn a_stage_reports_all_its_faults_and_is_the_last() {
    let references = "resource r { body = [p, q] };";
    assert_eq!(faults(references).len(), 2);
    assert_eq!(
        faults(&format!("{references} function g {{ body = z }}")).len(),
        1
    );
}
