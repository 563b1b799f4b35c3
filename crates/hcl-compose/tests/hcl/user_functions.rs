//! `function` and `invoke`.

use crate::support::{assert_all_fatal, assert_gives, on_large_stack, rows, run, unfold};

const FUNCTIONS: &str = r#"
    function pair {; arg p {}; arg q { default = 2 }; locals { both = [p, q] }; body = both; }
    function first {; arg of {}; locals { unused = {}.p }; body = of[0]; }
    function down {; arg n {}; body = n == 1 ? "end" : invoke("down", {n = n - 1}); }
    function fib {; arg n {}; body = n < 2 ? n : invoke("fib", {n = n - 1}) + invoke("fib", {n = n - 2}); }
    function even {; arg n {}; body = n == 0 || invoke("odd", {n = n - 1}); }
    function odd {; arg n {}; body = n != 0 && invoke("even", {n = n - 1}); }
    locals { late = req.context.p }
"#;

#[test]
fn calls_give_values() {
    on_large_stack(|| {
        let table = r#"invoke("pair", {p = 1})  ->  [1,2]
            invoke("pair", {p = 1, q = null})  ->  [1,null]
            invoke(lower("FIRST"), {of = [3, late]})  ->  3
            try(invoke("first", {of = []}), 4)  ->  4
            invoke("fib", {n = 10})  ->  55
            invoke("even", {n = 7})  ->  false
            distinct([for i in range(5) : invoke("down", {n = 99})])  ->  ["end"]"#;
        for (call, value) in rows(table) {
            let source = format!("{FUNCTIONS}resource r {{ body = {{v = {call}}} }}");
            assert_gives(&source, "{}", &[&format!(r#"resource r: {{"v":{value}}}"#)]);
        }
    });
}

#[test]
fn failed_calls_defer() {
    on_large_stack(|| {
        let table = r#"invoke("nobody", {})  ->  user function 'nobody' not found
            invoke("pair", {p = 1, z = 1})  ->  function: pair, invalid argument "z"
            invoke("pair", {})  ->  function: pair, argument "p" expected but not supplied
            invoke("pair", tomap({p = 1}))  ->  must be an object
            invoke("pair", late)  ->  unknown values: late
            invoke("down", {n = late})  ->  unknown values: late
            invok("pair", {p = {}.p})  ->  Call to unknown function
            invoke("down", {n = 100})  ->  user function calls: max depth 100 exceeded"#;
        for (call, part) in rows(table) {
            let outcome = run(
                &unfold(&format!(
                    "{FUNCTIONS}resource r {{ body = {{v = {call}}} }}"
                )),
                "{}",
            )
            .unwrap();
            assert!(
                outcome.deferred[0].message.contains(part),
                "{}",
                outcome.deferred[0].message
            );
        }
    });
}

#[test]
fn faults_show_without_a_call() {
    assert_all_fatal(
        r#"function "1g" { body = 1 }  ->  name must be an identifier
        function g {; arg "p q" {}; body = 1; }  ->  name must be an identifier
        function g { body = 1 }; function g { body = 1 }  ->  duplicate function declaration
        function g {; arg p {}; arg p {}; body = 1; }  ->  duplicate definition of argument
        function g {; description = 1; body = 1; }  ->  description is not a constant string
        function g {; arg p { default = abs(1) }; body = 1; }  ->  default is not a constant
        function g {; arg p {}; locals { p = 1 }; body = 1; }  ->  attempt to shadow variable; p
        function g { body = req }  ->  function g: reference to non-existent variable; req
        locals { p = 1 }; function g {; locals { q = p }; body = 1; }  ->  reference to non-existent variable; p
        function g { body = invoke("g") }  ->  incorrect number of arguments
        function g {; arg p {}; body = invoke(p, {}); }  ->  not via a static string
        function g { body = invoke("h", {}) }  ->  invoke called on unknown function: "h""#,
    );
}
