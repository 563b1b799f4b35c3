"""What is known of an unknown value, beside OpenTofu, on generated expressions.

A condition that OpenTofu can decide and we cannot would delete a resource that the Go function keeps.
HCL_EXPRESSIONS and HCL_SEED choose a larger or another sample.
"""

import collections
import json
import os
import random
import re

from support import load_all, run, write_files

COUNT = int(os.environ.get("HCL_EXPRESSIONS", "3000"))
SEED = int(os.environ.get("HCL_SEED", "1"))
UNKNOWN, ERROR = "unknown", "error"

# A capital letter in angle brackets stands for an expression: a Bool, Number, String, List of strings, Tuple, sEt, Map
# or Object. `var.u` is an unknown of no type.
LEAVES = {
    "B": ["true", "false", "var.u", "var.u", "tobool(var.u)"],
    "N": ["0", "1", "2", "3", "-1", "2.5", "var.u", "tonumber(var.u)", "(var.u ? 3 : 1)", "(var.u ? 2 : 2)"],
    "S": ['""', '"a"', '"a-"', '"a-b"', '"arn:x"', "var.u", "tostring(var.u)", '"a-${var.u}"', '"arn${var.u}"'],
    "L": ['tolist(["a"])', 'tolist(["a", "b"])', 'split(",", "a,b,c")', 'compact([""])', 'split(",", var.u)', "var.u"],
    "T": ["[]", '["a"]', '["a", "b"]', '(var.u ? ["a"] : ["b"])', '(var.u ? ["a"] : ["a", "b"])'],
    "E": ['toset(["a"])', 'toset(["a", "b"])', "toset(var.u)"],
    "M": ['tomap({a = "x"})', 'tomap({a = "x", b = "y"})', "tomap(var.u)", "var.u"],
    "O": ['{a = "x"}', '{a = "x", b = "y"}', '(var.u ? {a = "x"} : {a = "y"})', "{}"],
}
# matchkeys gets no list with unknowns in it: OpenTofu takes those for misses, which they need not be.
# Maps and objects are compared by one key: with more, OpenTofu's answer depends on the order that Go's maps pick.
FORMS = {
    "B": """
        <N> > <N>; <N> < <N>; <N> >= <N>; <N> <= <N>; <N> == <N>; <S> == <S>; <S> != <S>; <L> == <L>; <T> == <T>
        tomap({a = <S>}) != <M>; {a = <S>} == <O>; <E> == <E>
        <N> == <S>; <B> == <B>; <B> && <B>; <B> || <B>; !<B>; can(<S>); tobool(<B>)
        startswith(<S>, <S>); endswith(<S>, <S>); strcontains(<S>, <S>); contains(<L>, <S>); contains(<T>, <S>)
        contains(<E>, <S>); contains([<N>, <N>], <N>); alltrue([<B>, <B>]); anytrue([<B>, <B>])""",
    "N": """
        <N> + <N>; <N> - <N>; <N> * <N>; <N> % 2; <N> / 2; -<N>; abs(<N>); ceil(<N>); floor(<N>); max(<N>, <N>)
        min(<N>, <N>); pow(<N>, 2); signum(<N>); sum([<N>, <N>]); length(<S>); length(<L>); length(<T>); length(<E>)
        length(<M>); length(<O>); tonumber(<N>); coalesce(<N>, <N>); index(<L>, <S>); index(<T>, <S>); parseint(<S>, 36)
        [<N>, <N>][1]; {a = <N>}.a; lookup({a = <N>}, "a", 0); lookup({a = 1}, "b", <N>); element([<N>, <N>], 1)
        one([<N>]); values({a = <N>})[0]; merge({a = <N>}, {b = 1}).a; concat([1], [<N>])[1]; reverse([<N>, 1])[1]
        flatten([[<N>]])[0]; tolist([<N>, 1])[0]; tomap({a = <N>}).a; zipmap(["a"], [<N>]).a; slice([1, <N>], 1, 2)[0]
        [for n in [<N>] : n][0]; {for k, n in {a = <N>} : k => n}.a; ([{a = <N>}][*].a)[0]; try(<N>, 1)
        max([<N>, 1]...); chunklist([<N>, 1], 1)[0][0]; setproduct([<N>], [1])[0][0]""",
    "S": """
        "a-${<S>}"; "${<S>}-b"; "a${<N>}"; "${<S>}${<S>}"; "${<S>}"; "a-%{if <B>}b%{else}c%{endif}"
        "%{if <B>}b%{endif}"; "%{for s in <L>}${s}%{endfor}"; "a-%{for s in <T>}${s}%{endfor}"; upper(<S>); lower(<S>)
        trimspace(<S>); title(<S>); chomp(<S>); strrev(<S>); trimprefix(<S>, "a"); substr(<S>, 0, 2); indent(2, <S>)
        replace(<S>, "a", "b"); format("a-%s", <S>); format("ab%v-%v", <N>, <S>); format(<S>); join("-", <L>)
        join(<S>, <T>); base64encode(<S>); md5(<S>); sha256(<S>); urlencode(<S>); jsonencode(<S>); jsonencode(<L>)
        jsonencode(<O>); jsonencode(<N>); yamlencode(<S>); tostring(<S>); tostring(<N>); coalesce(<S>, <S>); <L>[0]
        <T>[0]; <L>[<N>]; <M>.a; <M>[<S>]; <O>.a; <O>["a"]; lookup(<M>, "a", <S>); lookup(<O>, <S>, "z")
        element(<L>, <N>); element(<T>, 0); one(<L>); one(<E>); one(<T>); regex(".*", <S>); try(<S>, "z")
        cidrsubnet("10.0.0.0/8", 8, abs(<N>)); try(<O>.b, "z"); try(<O>["b"], "z"); try(<T>[1], "z"); try(<S>.a, "z")
        try(<E>[0], "z"); try(<L>.a, "z"); try(<L>[2], "z")""",
    "L": """
        tolist([<S>, <S>]); tolist(<T>); tolist(<E>); tolist(<L>); split("-", <S>); concat(<L>, <L>); sort(<L>)
        sort(<T>); distinct(<L>); compact(<L>); reverse(<L>); slice(<L>, 0, 1); keys(<M>); values(<M>); <L>[*]; <E>[*]
        formatlist("a-%s", <L>); formatlist("%s", <S>); coalescelist(<L>, <L>); regexall("a", <S>)
        matchkeys(["b"], ["a"], split(",", <S>))""",
    "T": """
        [<S>]; [<S>, <S>]; [for s in <L> : s]; [for s in <T> : "a-${s}"]; [for s in <E> : s]; keys(<O>); values(<O>)
        [for s in <T> : s if <B>]; concat(<T>, <T>); concat(<L>, <T>); flatten([<L>, <T>]); reverse(<T>); <S>[*]; <T>[*]
        <O>[*].a; [<O>, <O>][*].b; slice(<T>, 0, 1); coalescelist(<T>, <T>)""",
    "E": """
        toset(<L>); toset(<T>); toset([<S>, <S>]); setunion(<E>, <E>); setintersection(<E>, <E>)
        setsubtract(<E>, <E>)""",
    "M": "tomap(<O>); tomap({a = <S>}); merge(<M>, <M>); zipmap(<L>, <L>)",
    "O": "{a = <S>}; {a = <S>, b = <S>}; {(<S>) = <S>}; merge(<O>, <O>); merge(<O>, <M>); {for k, s in <M> : k => s}",
}
# Each asks one thing that may be known of an unknown.
QUESTIONS = """
    <B>; <B>; <B> == null; <N> != null; <S> == null; <L> != null; <T> == null; <E> == null; <M> != null; <O> == null
    <N> > 0; <N> >= 0; <N> > -1; <N> < 4; <N> == 7; <N>; <S> != ""; <S> == "zz"; <S> == 1; startswith(<S>, "a")
    length(<S>) > 0; length(<L>) > 0; length(<L>) < 4; length(<L>); length(<T>) > 0; length(<T>); length(<E>) > 0
    length(<E>) < 3; length(<M>) > 0; length(<O>); <L>[0] != null; <T>[0] != null"""


def choices(table):
    return [form.strip() for form in re.split("[;\n]", table.strip())]


def fill(form, depth, chance):
    return re.sub(r"<([A-Z])>", lambda hole: expression(hole[1], depth, chance), form)


def expression(kind, depth, chance):
    if chance.random() < 0.03:
        # An error gives an unknown too. A conditional on an unknown hides the error, and shows what is left.
        return "({}.absent)"
    if depth == 0 or chance.random() < 0.15:
        return f"({chance.choice(LEAVES[kind])})"
    conditionals = [f"<B> ? <{kind}> : <{kind}>"] * 3 + [f"<B> ? <{kind}> : null"]
    forms = conditionals if chance.random() < 0.25 else choices(FORMS[kind])
    return f"({fill(chance.choice(forms), depth - 1, chance)})"


def probe(text):
    return f'try(base64encode(jsonencode({text})), "{ERROR}")'


def answers_of_tofu(folder, expressions):
    """In the console, a variable that has no value is unknown."""
    listed = "".join(f"{probe(text)},\n" for text in expressions)
    write_files(folder, {"main.tf": f'variable "u" {{}}\nlocals {{\nall = [\n{listed}]\n}}\n'})
    printed = run("tofu", "console", stdin="local.all\n", cwd=folder, env={"CHECKPOINT_DISABLE": "1"}).stdout
    lines = [line.strip().rstrip(",") for line in printed.splitlines() if line.startswith("  ")]
    return [UNKNOWN if line == "(known after apply)" else json.loads(line) for line in lines]


def our_answers(folder, expressions):
    """A resource whose body is unknown is deferred."""
    blocks = "".join(f"resource r{n} {{ body = {{ v = {probe(text)} }} }}\n" for n, text in enumerate(expressions))
    write_files(folder, {"main.hcl": "locals { var = { u = req.composite.absent } }\n" + blocks, "xr.yaml": "kind: X"})
    _, *resources = load_all(run("fn-hcl-tools", "render", "xr.yaml", cwd=folder).stdout)
    known = {
        each["metadata"]["annotations"]["crossplane.io/composition-resource-name"]: each["v"] for each in resources
    }
    return [known.get(f"r{n}", UNKNOWN) for n in range(len(expressions))]


def test_we_know_what_tofu_knows(tmp_path):
    chance = random.Random(SEED)
    questions = (fill(chance.choice(choices(QUESTIONS)), chance.randint(1, 3), chance) for _ in range(10 * COUNT))
    expressions = list(dict.fromkeys(text for text in questions if "var.u" in text))[:COUNT]
    theirs, ours = answers_of_tofu(tmp_path / "tofu", expressions), our_answers(tmp_path / "ours", expressions)

    tally, wrong, only_ours = collections.Counter(), [], []
    for text, their, our in zip(expressions, theirs, ours, strict=True):
        kinds = tuple(answer if answer in (UNKNOWN, ERROR) else "value" for answer in (their, our))
        tally[kinds] += 1
        if kinds == (UNKNOWN, "value"):
            only_ours.append((text, our))
        # An error and an unknown both make a block incomplete, so one may stand for the other.
        elif their != our and "value" in kinds:
            wrong.append(f"{text}: OpenTofu {their}, we {our}")

    # What we alone know must hold when the unknown gets a value. These two convert to every primitive type.
    filled = [(text.replace("var.u", value), our) for text, our in only_ours for value in ('"0"', '"1"')]
    later = answers_of_tofu(tmp_path / "later", [text for text, _ in filled])
    for (text, our), their in zip(filled, later, strict=True):
        if their not in (our, ERROR):
            wrong.append(f"{text}: OpenTofu {their}, but we foretold {our}")

    print(f"{len(expressions)} expressions, by OpenTofu's answer and ours: {dict(tally)}")
    assert tally["value", "value"] > COUNT / 5 and tally[UNKNOWN, UNKNOWN] > COUNT / 5
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(sorted(wrong, key=len)[:60])
