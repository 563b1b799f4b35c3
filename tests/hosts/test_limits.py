"""Limits that take too long to reach in a debug build."""

from support import run


def test_an_endless_loop_ends():
    done = run("starlark", "-", "source=while True: pass", stdin="kind: Kiln", check=False)
    assert done.returncode == 1
    assert "is a loop endless?" in done.stderr
