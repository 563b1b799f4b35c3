"""fn-hcl-tools fmt beside OpenTofu's, on generated programs with random spacing."""

import random

from support import load_all, read_files, run, write_files

SEEDS = range(400)


class Writer:
    """Leaves out what only tofu rewrites: bare labels, and a string that is one interpolation."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def join(self, *tokens):
        return "".join(token + self.random.choice(["", "", " ", "   ", "\t"]) for token in tokens)

    def end(self):
        return self.random.choice(["\n", "\n", "\n  ", "\n\n", " # why\n", "// so\n", " /* a */\n", "\n# alone\n"])

    def maybe_end(self):
        return self.random.choice(["", "", self.end()])

    def some(self, make):
        return [make(position) for position in range(self.random.randrange(4))]

    def number(self, depth):
        def inner():
            return self.number(depth - 1)

        forms = [lambda: self.random.choice(["1", "2.50", "30"]), lambda: self.join("req", ".", "context", ".", "n ")]
        forms += (depth > 0) * [
            lambda: self.join(inner(), self.random.choice("+-*"), inner()),
            lambda: self.join("-", inner()),
            lambda: self.join("(", self.maybe_end(), inner(), self.maybe_end(), ")"),
            lambda: self.join("max", "(", self.maybe_end(), inner(), ",", self.maybe_end(), inner(), ")"),
            lambda: self.join("min", "(", "[", inner(), "]", "...", ")"),
            lambda: self.join("[", inner(), "]", "[", "0", "]"),
            lambda: self.join("(", self.truth(depth - 1), "?", self.maybe_end(), inner(), ":", inner(), ")"),
        ]
        return self.random.choice(forms)()

    def truth(self, depth):
        compared = self.join(self.number(depth), self.random.choice(["<", ">=", "==", "!="]), self.number(depth))
        return self.random.choice([compared, self.join("!", "(", compared, ")"), self.join("true", "&&", compared)])

    def value(self, depth):
        def inner(_=0):
            return self.value(depth - 1)

        def entry(position):
            key = self.random.choice(["k{}", "long_key{}", '"é{}"']).format(position)
            return self.join(key, self.random.choice("=:"), inner(), self.random.choice([",", self.end()]))

        forms = [
            lambda: self.number(2),
            lambda: self.truth(1),
            lambda: '"a  : ${' + self.join("", self.number(1)) + '} $${ b }"',
            lambda: '"%{' + self.join("", "if ", self.truth(0)) + '} x %{~ endif  }"',
            lambda: "(<<-E\n    a  =  ${" + self.join("", self.number(0)) + "}\n      b\n  E\n)",
        ]
        forms += (depth > 0) * [
            lambda: self.join("[", *self.some(lambda _: self.maybe_end() + inner() + ","), self.maybe_end(), "]"),
            lambda: self.join("{", self.maybe_end(), *self.some(entry), "}"),
            lambda: self.join("{", self.end(), *self.some(entry), self.end(), "}"),
            lambda: self.join("[", "for i", ",", "x in", "[", inner(), "]", ":", self.maybe_end(), "x if i>=0", "]"),
            lambda: self.join("{", self.maybe_end(), "for x in", "[1]", ":", "x", "=>", "(", inner(), ")", "...", "}"),
            lambda: self.join("[", "{", "a", "=", inner(), "}", "]", "[", "*", "]", ".", "a"),
        ]
        return self.random.choice(forms)()

    def program(self, name):
        names = [f"{'v' * self.random.randint(1, 6)}{position}" for position in range(4)]
        lines = [self.join("", local, "=", self.value(3), self.end()) for local in names]
        body = self.join("body", "=", "{", "all", "=", f"[{','.join(names)}]", "}", self.end())
        return self.join(f'resource  "{name}"', "{", self.end(), "locals", "{\n", *lines, "}\n", body) + "}\n"


def programs(extension):
    return {f"{seed}.{extension}": Writer(seed).program(f"r{seed}") for seed in SEEDS}


def test_the_layout_is_tofus(tmp_path):
    write_files(tmp_path / "ours", programs("tf"))
    write_files(tmp_path / "tofu", programs("tf"))
    assert run("fn-hcl-tools", "fmt", "--normalize-literals=false", *(tmp_path / "ours").iterdir()).stderr == ""
    run("tofu", "fmt", cwd=tmp_path / "tofu", env={"CHECKPOINT_DISABLE": "1"})
    ours, theirs = read_files(tmp_path / "ours"), read_files(tmp_path / "tofu")
    for name, text in programs("tf").items():
        assert text != ours[name] == theirs[name], name


def test_it_is_stable_and_keeps_the_meaning(tmp_path):
    def render():
        return load_all(
            run("fn-hcl-tools", "render", "xr.yaml", "--strict", "--context-values=n=7", cwd=tmp_path).stdout
        )

    write_files(tmp_path, {"xr.yaml": "kind: X", **programs("hcl")})
    before = render()
    assert len(before) == 1 + len(SEEDS)
    assert run("fn-hcl-tools", "fmt", tmp_path).stderr == ""
    run("fn-hcl-tools", "fmt", "--check", tmp_path)
    assert render() == before
