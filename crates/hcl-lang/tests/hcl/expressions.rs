//! What expressions give.

use hcl_lang::{Type, Value};

use crate::support::check;

#[test]
fn operands_convert_but_equality_does_not() {
    check(
        r#"
        "8" < "12"  ->  true
        "p" < "q"  ->  error: Invalid operand
        null + 1  ->  error: Invalid operand
        0 / 0  ->  error: Operation failed
        [-7 % 3, 7 % 0]  ->  [-1,7]
        u * 2  ->  unknown number
        [2 == "2", [2] == tolist([2]), null == tostring(null)]  ->  [false,false,true]
        [u] == [1]  ->  unknown bool
        [u] == [1, 2]  ->  false"#,
    );
}

#[test]
fn a_deciding_side_drops_the_other() {
    check(
        r#"
        [{}.p || true, true || {}.p, u && false, null && true]  ->  [true,true,false,false]
        {}.p || false  ->  error: Unsupported attribute
        null || false  ->  error: Invalid operand
        true || 1  ->  error: Invalid operand
        u && {}.p  ->  unknown bool
        u && [true, {}.p][0]  ->  unknown bool"#,
    );
}

#[test]
fn branches_are_unified() {
    check(
        r#"
        true ? 1 : "p"  ->  "1"
        true ? 1 : false  ->  error: Inconsistent conditional result types
        true ? {n = 1, s = "p"} : {}  ->  {"n":"1","s":"p"}
        true ? {n = 1, s = "p"} : null  ->  {"n":1,"s":"p"}
        false ? {n = 1, l = []} : {}  ->  error: Inconsistent conditional result types
        (true ? [1] : []) == tolist([1])  ->  true
        true ? 1 : {}.p  ->  1
        u ? {}.p : {}.q  ->  unknown
        u ? 1 : "p"  ->  unknown string
        null ? 1 : 2  ->  error: Incorrect condition type"#,
    );
}

#[test]
fn what_has_no_type_leaves_a_mixture_open() {
    check(
        r#"
        false ? {late = {}.p, l = [1], s = "p"} : {}  ->  {}
        coalesce(4, null, false)  ->  4
        tolist([null, 4, false])  ->  error: Invalid function argument
        tomap({p = null, q = [1]})  ->  {"p":null,"q":[1]}
        false ? [null, [1]] : []  ->  error: Inconsistent conditional result types
        false ? [{p = [1]}, {p = null}] : []  ->  []"#,
    );
}

#[test]
fn types_outlive_their_elements() {
    check(
        r#"
        true ? [1] : tolist(true ? null : ["p"])  ->  ["1"]
        true ? [1] : slice(tolist([{k = "p"}]), 0, 0)[*].k  ->  ["1"]
        compact(slice(tolist([[1]]), 0, 0))  ->  error: Invalid function argument"#,
    );
    let list = |element: Type| Type::List(element.into());
    for make in [Value::Null, Value::unknown] {
        assert_eq!(
            make(list(Type::String)).convert(&list(Type::Any)),
            Ok(make(list(Type::String)))
        );
    }
}

#[test]
fn a_collection_that_has_the_type_is_not_rebuilt() {
    let list = Value::list(Type::Bool, [true.into()]);
    let converted = list.convert(&list.ty()).unwrap();
    assert!(std::ptr::eq(
        list.items().unwrap(),
        converted.items().unwrap()
    ));
}

#[test]
fn steps_and_splats() {
    check(
        r#"
        [[5, 6]["1"], {1 = 7}[1], [8].0]  ->  [6,7,8]
        [5][-1]  ->  error: Invalid index
        toset([5])[0]  ->  error: Invalid index
        tomap({p = 1}).q  ->  error: Missing map element
        null.p  ->  error: Attempt to get attribute from null value
        null[0]  ->  error: Attempt to index null value
        u.p[3]  ->  unknown
        [{p = [1, 2]}, {p = [3]}][*].p[0]  ->  [1,3]
        [{p = [1, 2]}, {p = [3]}].*.p[0]  ->  [1,2]
        [null[*], {p = 1}[*]]  ->  [[],[{"p":1}]]
        tolist(null)[*]  ->  error: Splat of null value"#,
    );
}

#[test]
fn objects_and_for() {
    check(
        r#"
        {null = 1, ("p") = 2, p = 3, 1 + 1 = 4}  ->  {"2":4,"null":1,"p":3}
        {p.q = 1}  ->  error: Ambiguous attribute key
        {(u) = 1}  ->  unknown
        {p = u}  ->  partly unknown
        [for k, v in {q = 1, p = 2} : "${k}${v}"]  ->  ["p2","q1"]
        {for n in [1, 2, 3] : n % 2 => n...}  ->  {"0":[2],"1":[1,3]}
        {for n in [1, 3] : n % 2 => n}  ->  error: Duplicate object key
        [for n in [1] : n if u]  ->  unknown
        [for n in [] : n if nobody]  ->  error: Unknown variable
        [for n in null : n]  ->  error: Iteration over null value"#,
    );
}

#[test]
fn sets_are_sorted() {
    check(
        r#"
        toset([30, null, 4, 30])  ->  [4,30,null]
        toset(["a", "Z", 1])  ->  ["1","Z","a"]
        toset([[4], [30]])  ->  [[30],[4]]"#,
    );
}

#[test]
fn calls() {
    check(
        r#"
        min(9, [3, 5]...)  ->  3
        uper({}.p)  ->  error: Call to unknown function
        upper({}.p, 2)  ->  error: Wrong number of function arguments
        try({}.p, null, 1)  ->  null
        try([u], 1)  ->  unknown
        try({}.p, [][0])  ->  error: Error in function call
        [can({}.p), can(null)]  ->  [false,true]
        can([u])  ->  unknown bool
        format("%.0s %.1s", "pq", "pq")  ->  "pq p"
        yamldecode("{k: 1, <<: {k: 2, j: 2}, j: 3}")  ->  {"j":3,"k":2}"#,
    );
}
