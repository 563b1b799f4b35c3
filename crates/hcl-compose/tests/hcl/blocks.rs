//! Files, variables, and what each block gives.

use hcl_compose::Program;

use crate::support::{assert_all_fatal, assert_fatal, assert_gives, run};

const BASE: &str = "hcl.fn.crossplane.io/collection-base-name";
const INDEX: &str = "hcl.fn.crossplane.io/collection-index";

#[test]
fn files_are_one_program() {
    let archive = "ignored\n--  one  --\r\nresource r { body = {v = far} }\r\n-- two.txt --\nlocals { far = 1 }";
    let outcome = Program::from_txtar(archive)
        .unwrap()
        .evaluate(&Default::default(), &|_| false)
        .unwrap();
    assert_eq!(outcome.resources["r"].body.get("v"), Some(&1.into()));
    assert!(
        Program::from_txtar("locals {}")
            .unwrap_err()
            .to_string()
            .starts_with("no HCL input files found")
    );
    assert_all_fatal(
        "-- a --;-- a --  ->  duplicate file name
        -- a --;;-- b --;;locals {  ->  b:2,8-9: Unclosed",
    );
}

#[test]
fn a_block_holds_only_what_it_may() {
    assert_all_fatal(
        r#"stray = 1  ->  Unsupported argument; An argument named "stray"
        resorce r {}  ->  (did you mean "resource"?)
        resource r {}  ->  Missing required argument; The argument "body"
        resource { body = {} }  ->  Missing name for resource
        group g {}  ->  Extraneous label for group
        group {; function g { body = 1 }; }  ->  Unsupported block type
        ready { value = "READY_TRUE" }  ->  Unsupported block type
        locals {; inner {}; }  ->  Unsupported block type
        composite spec { body = {} }  ->  invalid composite label: spec
        resources c { for_each = [] }  ->  no template block for resource collection c
        resources c {; for_each = []; template { body = {} }; template { body = {} }; }  ->  multiple template blocks
        resources c {; condition = false; for_each = []; template {}; }  ->  Missing required argument"#,
    );
    assert_gives(
        "group {; condition = false; resource r { stray = 1 }; }",
        "{}",
        &[],
    );
}

#[test]
fn unfit_values_are_fatal_and_never_converted() {
    assert_all_fatal(
        r#"group { condition = "true" }  ->  unable to evaluate condition for group
        resource r {; condition = null; body = {}; }  ->  unable to evaluate condition for resource r
        resource r { body = null }  ->  unable to convert resource body to struct: r
        resource r { body = {v = [1e400]} }  ->  unable to convert resource body to struct: r
        resource r {; body = {}; ready { value = true }; }  ->  READY_FALSE, READY_TRUE, READY_UNSPECIFIED
        resources c {; for_each = 3; template { body = {} }; }  ->  unable to extract iterations
        resources c {; for_each = [1]; name = each.value; template { body = {} }; }  ->  collection c was not a string
        resources c {; for_each = [1]; template { body = {metadata = null} }; }  ->  unable to annotate resource c-0
        composite status { body = [] }  ->  was not an object
        composite connection { body = {port = 1} }  ->  connection key "port" was not a string
        context {; key = 1; value = 1; }  ->  context key was not a string
        context {; key = req.context.k; value = 1; }  ->  unable to evaluate context key
        context {; locals { k = req.context.k }; key = k; value = 1; }  ->  context key is unknown
        context {; key = "k"; value = [1, {}.p][0]; }  ->  unable to evaluate context value"#,
    );
    assert_gives(
        "group { condition = tobool(null) }; composite status { body = null }",
        "{}",
        &[],
    );
}

#[test]
fn only_a_rendered_resource_takes_its_name() {
    let skipped = "resource r {; condition = false; body = {}; };";
    let source =
        format!("{skipped} resource r {{ body = req.context.p }}; resource r {{ body = {{}} }};");
    assert_gives(&source, "{}", &["resource r: {}", "deferred resource r"]);
    assert_fatal(
        &format!("{source}{skipped}"),
        "{}",
        r#"duplicate resource "r""#,
    );
}

#[test]
fn the_last_complete_ready_wins() {
    assert_gives(
        r#"resource r {; body = {}; ready { value = "READY_TRUE" }; ready { value = "READY_FALSE" }; ready { value = self.resource.p }; }"#,
        "{}",
        &[
            "resource r: {}",
            "ready r: False",
            "deferred resource-ready r",
        ],
    );
}

#[test]
fn req_has_the_request() {
    let show = r#"context {; key = "req"; value = req; }"#;
    assert_gives(
        show,
        r#"{"composite": {"metadata": {"managedFields": [], "name": "x"}}, "resource": {"p": {}, "q": {}},
            "connection": {"q": {"k": "v"}}, "context": {"c": 0.1}, "extra_resources": {"none": [], "one": [{}]}}"#,
        &[concat!(
            r#"context req: {"composite":{"metadata":{"name":"x"}},"composite_connection":null,"#,
            r#""connection":{"p":null,"q":{"k":"dg=="}},"connections":{},"context":{"c":0.1},"#,
            r#""extra_resources":{"none":null,"one":[{}]},"resource":{"p":{},"q":{}},"resources":{}}"#
        )],
    );
    assert_fatal(
        show,
        r#"{"resource": {"p": {"metadata": {"annotations": {"n": 1}}}}}"#,
        "not a map of strings",
    );
}

#[test]
fn members_are_named_and_numbered_in_order() {
    for (for_each, names) in [
        (r#"["z", "y"]"#, ["c-0", "c-1"]),
        ("{z = 1, Z = 2}", ["c-Z", "c-z"]),
        ("toset([10, 9, 10])", ["c-9", "c-10"]),
    ] {
        let source =
            format!("resources c {{\nfor_each = {for_each}\ntemplate {{ body = {{}} }}\n}}");
        let resources = run(&source, "{}").unwrap().resources;
        let index = |name| {
            resources[name]
                .body
                .get("metadata")?
                .get("annotations")?
                .get(INDEX)?
                .as_str()
        };
        assert_eq!(
            (resources.len(), names.map(index)),
            (2, [Some("s000000"), Some("s000001")])
        );
    }
}

#[test]
fn a_deferred_member_keeps_its_position_and_annotations_are_overwritten() {
    assert_gives(
        &format!(
            r#"resources c {{; for_each = [{{}}, {{n = "1"}}]; template {{; body = {{metadata = {{annotations = {{n = each.value.n, "{BASE}" = "mine"}}}}}}; }}; }}"#
        ),
        "{}",
        &[
            &format!(
                r#"resource c-1: {{"metadata":{{"annotations":{{"{BASE}":"c","{INDEX}":"s000001","n":"1"}}}}}}"#
            ),
            "deferred resource c-0",
        ],
    );
}

#[test]
fn self_has_the_observed_members_in_the_order_of_their_indexes() {
    let member = |id, index| {
        format!(
            r#"{{"id": {id}, "metadata": {{"annotations": {{"{BASE}": "c", "{INDEX}": "{index}"}}}}}}"#
        )
    };
    let observed = format!(
        r#"{{"resource": {{"c-0": {}, "c-1": {}}}, "connection": {{"c-0": {{"k": "v"}}}}}}"#,
        member(1, "s000007"),
        member(2, "s000003")
    );
    let source = "resources c {\nfor_each = [0]\ntemplate {\nbody = {v = [self.name, self.resource.id, self.connection.k]}\n}\n\
                  composite status { body = {v = [self.basename, self.resources[*].id, self.connections]} }\n}";
    let lines = crate::support::lines(&run(source, &observed).unwrap());
    assert!(lines[0].ends_with(r#""v":["c-0",1,"dg=="]}"#), "{lines:?}");
    assert_eq!(lines[1], r#"status: {"v":["c",[2,1],[null,{"k":"dg=="}]]}"#);
}

#[test]
fn a_collection_runs_its_own_blocks_without_members() {
    assert_gives(
        "resources c {; for_each = []; template { body = {} }; composite status { body = {all = self.resources} }; }",
        "{}",
        &[r#"status: {"all":null}"#],
    );
}

#[test]
fn requirements() {
    let with = |matcher: &str| {
        format!(
            r#"requirement q {{; select {{; apiVersion = "v1"; kind = "Node"; {matcher}; }}; }};"#
        )
    };
    assert_gives(
        &with(r#"matchName = "n""#),
        "{}",
        &["requirement q: v1 Node n"],
    );
    assert_gives(
        &with(r#"matchLabels = tomap({k = "v"})"#),
        "{}",
        &[r#"requirement q: v1 Node {"k": "v"}"#],
    );
    assert_gives(
        &with(r#"matchName = "n${null}""#),
        "{}",
        &["deferred requirement q"],
    );
    for (source, part) in [
        (
            with("matchLabels = {}").repeat(2),
            "multiple requirements with name",
        ),
        (with(""), "neither matchName nor matchLabels"),
        (
            with(r#"matchName = "n"; matchLabels = {}"#),
            "both matchName and matchLabels",
        ),
        (
            with("matchName = 1").replace("q {", "q {; condition = false"),
            "matchName in requirement selector was not a string",
        ),
        (
            with("matchLabels = {size = abs(1)}"),
            r#"match label "size""#,
        ),
        (
            with("matchLabels = []"),
            "matchLabels in requirement selector was not an object",
        ),
        (
            "requirement q {}".to_owned(),
            "no select block in requirement",
        ),
    ] {
        assert_fatal(&source, "{}", part);
    }
}

#[test]
fn a_block_before_the_first_file_is_fatal_but_prose_is_not() {
    let with = |text: &str| hcl_compose::Program::from_txtar(&format!("{text}\n-- f --\n"));
    let fatal = with("# first\nresource db { body = {} }").unwrap_err();
    assert!(fatal.to_string().starts_with("line 2 starts a block"));
    assert!(with("resource names are kept in {braces}").is_ok());
}
