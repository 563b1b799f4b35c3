use crate::{check, run};

#[test]
fn while_loops_run_in_every_layout() {
    let source = "
n = 0
while n < 3: n += 1; print(n)
def f():
\ti = 0
\twhile (i <
\t       5) and (lambda: True)():  # a remark: with a colon

\t\ti += 1
\t\tif i == 2: continue
\t\twhile {1: 2}[1:2] if False else True:
\t\t\tbreak
\t\tif i == 4: break
\treturn i
while lambda: 0: print(f()); break
";
    assert_eq!(run(source), "1\n2\n3\n4");
}

#[test]
fn statements_that_the_crate_lacks() {
    assert_eq!(
        run("for x, y in (1, 2), (3, 4):\n  print(x, y, sep='-')"),
        "1-2\n3-4"
    );
    assert_eq!(
        run("print(len('ab'))\nlist = list((1,))\nlen = 5\nprint(list, len)"),
        "2\n[1] 5"
    );
    assert_eq!(
        run("d = {'k': '%s'}\nif d: d['k'] %= 1234567.5 # so\nn = 2; n *= 1 + 2\nprint(d, n)"),
        r#"{"k": "1.2345675e+06"} 6"#
    );
    assert_eq!(
        run("d = {1: 2}\nfor k in d:\n  print(d.setdefault(k, 3))"),
        "2"
    );
    assert_eq!(
        run("def f(n):\n  return 1 + f(n - 1) if n else 0\nprint(f(5000))"),
        "5000"
    );
    assert_eq!(
        run("\u{feff}x = '''a\r\n\tb'''\r\nprint(repr(x))"),
        r#""a\n\tb""#
    );
}

#[test]
fn values_print_as_in_go() {
    check(
        "loop = [1]; loop.append(loop)",
        r#"
        [1234567.5, 0.00001, 100000.0, float(1 << 70), float("inf")] => [1.2345675e+06, 1e-05, 100000.0, 1.1805916207174113e+21, +inf]
        ["é😀\a", (1,), {"k": None}, set([1, 2]), loop] => ["é😀\a", (1,), {"k": None}, set([1, 2]), [1, [...]]]
        r"a\"b" + r'\'' => "a\\\"b\\'"
        "%i %c%c %x %X %o %d%%" % (1, 233, "a", 255, 255, 8, -2.7) => "1 éa ff FF 10 -2%"
        "%e %f %g %G %r" % (1, 1.5, 0.00001, 1e10, "é") => "1.000000e+00 1.500000 1e-05 1E+10 \"é\""
        ["%(a)s" % {"a": 1}, "x" % {}, "%s" % [1], 7 % -4] => ["1", "x", "[1]", -1]
        "%5d" % 1 !! unknown conversion %5
        "%d" % True !! requires an integer, not bool
        "x" % 1 !! too many arguments
        "{:}{}{{{a!r}}}".format(1, 1e6, a="x") => "11e+06{\"x\"}"
        "{}{0}".format(1) !! cannot mix
        "{:d}".format(1) !! not supported
        "#,
    );
}

#[test]
fn methods_behave_as_in_go() {
    check(
        "",
        r#"
        [([1, 2] + [3]).pop(-2), {"a": [1, 2]}["a"].pop(), {"a": 1}.pop("a"), -[4].pop(-1)] => [2, 2, 1, -4]
        [1].pop(-2) !! out of bound
        "aaa".replace("a", "b", -1).replace("b", " ", 1).strip("").upper() => "BB"
        ["a\r\nb\rc\n".splitlines(), "a\n\nb".splitlines(True)] => [["a\r", "b\rc"], ["a\n", "\n", "b"]]
        ["aé".codepoints(), "é".codepoint_ords(), "é".elem_ords(), "ab".elems()[1]] => [["a", "é"], [233], [195, 169], "b"]
        [set([3, 1]).pop(), set([1]).union([2], [3])] => [3, set([1, 2, 3])]
        [sorted(["bb", "a"], len, True), sorted(iterable=[2, 1])] => [["bb", "a"], [1, 2]]
        [hasattr("", "elem_ords"), "elem_ords" in dir(""), getattr([1, 2], "pop")(-2), getattr(1, "pop", 0)] => [True, True, 1, 0]
        [f(" a") for f in ["{}!".format]] => [" a!"]
        None.strip() !! `.strip` not supported on type `NoneType`
        "#,
    );
}

#[test]
fn async_and_await_are_ordinary_names() {
    crate::check(
        "async = 2\nasync *= 2\ndef wait(await = 0): return await + 1\ndef keys(**all): return all",
        r#"
        [async == 4, wait(await = async), [await for await in [1]]] => [True, 5, [1]]
        dict(a = 1, await = dict(async = async), b = 2,) => {"a": 1, "await": {"async": 4}, "b": 2}
        keys(async = 1) => {"async": 1}
        "{async}".format(async = "await") => "await"
        await !! `await`
        "#,
    );
}
