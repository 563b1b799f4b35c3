"""`krm pkg` with the real git, on local repositories."""

import http.server
import socket
import threading

import pytest
from support import BIN, load, read_files, run, write_files

GIT = {f"GIT_{role}_{part}": "tides@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  level: low\n"


def commit(repository, tag, files):
    write_files(repository, files)
    script = f"git init -qb main && git add -A && git commit -q --allow-empty -m {tag} && git tag {tag}"
    run("sh", "-c", script, cwd=repository, env=GIT)


def reference(repository, directory, ref="v1"):
    git = f"{{repo: '{repository}', directory: '{directory}', ref: '{ref}'}}"
    return f"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: lib\nupstream:\n  type: git\n  git: {git}\n"


@pytest.fixture
def fetched(tmp_path):
    commit(tmp_path / "up", "v1", {"app/a.yaml": MAP})
    run("krm", "get", f"{tmp_path}/up.git/app", cwd=tmp_path)
    return tmp_path


def refuses(folder, said, *arguments, env=None):
    before = read_files(folder)
    done = run(str(BIN / "krm"), "pkg", *arguments, cwd=folder, check=False, env=env)
    assert done.returncode == 1 and said in done.stderr, done.stderr
    assert read_files(folder) == before
    return done.stderr


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("repo: ", "repo: -x", "starts with `-`"),
        ("ref: main", "ref: --all", "starts with `-`"),
        ("ref: main", 'ref: "a\\nb"', "control character"),
        ("commit: ", "commit: HEAD~", "hexadecimal"),
        ("directory: /app", "directory: /app/../..", "`..`"),
        ("ref: main", "ref: v9", "no branch, tag or commit `v9`"),
    ],
)
def test_a_kptfile_cannot_steer_git(fetched, old, new, said):
    kptfile = fetched / "app/Kptfile"
    kptfile.write_text(kptfile.read_text().replace(old, new))
    refuses(fetched, said, "update", "app")


def test_a_fetched_kptfile_reaches_no_local_path_unless_that_is_allowed(tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_ALLOW_PROTOCOL", raising=False)
    commit(tmp_path / "private", "v1", {"a.yaml": MAP})
    commit(tmp_path / "up", "v1", {"app/lib/Kptfile": reference(tmp_path / "private", "/")})
    refuses(tmp_path, "not allowed", "get", f"{tmp_path}/up.git/app")
    run("krm", "get", f"{tmp_path}/up.git/app", cwd=tmp_path, env={"GIT_ALLOW_PROTOCOL": "file"})
    assert (tmp_path / "app/lib/a.yaml").exists()


def test_a_cycle_of_upstreams_ends(tmp_path):
    commit(tmp_path / "up", "v1", {"app/lib/Kptfile": reference(tmp_path / "up", "/app")})
    refuses(tmp_path, "never end", "get", f"{tmp_path}/up.git/app")


def test_a_path_that_could_leave_is_refused(tmp_path):
    commit(tmp_path / "up", "v1", {"app/..\\a.yaml": MAP})
    refuses(tmp_path, "could leave the package", "get", f"{tmp_path}/up.git/app")


def test_nothing_is_written_through_a_link(fetched):
    (fetched / "elsewhere").mkdir()
    (fetched / "app/more").symlink_to("../elsewhere")
    commit(fetched / "up", "v2", {"app/more/notes.txt": "a\n"})
    refuses(fetched, "app/more is a link", "update", "app")


def test_the_variables_of_a_hook_are_cleared(fetched):
    commit(fetched / "up", "v2", {"app/a.yaml": MAP.replace("low", "high")})
    hook = {name: str(fetched / "hook") for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE")}
    run("krm", "update", "app", cwd=fetched, env=hook)
    assert "high" in (fetched / "app/a.yaml").read_text() and not (fetched / "hook").exists()


def test_without_git(fetched):
    refuses(fetched, "needs git", "update", "app", env={"PATH": str(BIN)})


class Refusing(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="tides"')
        self.end_headers()


def test_a_refused_login_and_a_stalled_server(tmp_path):
    env = {"GIT_ALLOW_PROTOCOL": "http", "no_proxy": "127.0.0.1", "GIT_CONFIG_GLOBAL": "/dev/null"}
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}/r"
        refuses(tmp_path, "terminal prompts disabled", "get", f"http://{address}.git", env=env)
        said = refuses(tmp_path, "has a password", "get", f"http://me:otter@{address}.git", env=env)
        write_files(tmp_path, {"app/Kptfile": reference(f"http://me:otter@{address}", "/")})
        said += refuses(tmp_path, "Authentication failed", "update", "app", env=env)
        assert "otter" not in said
        server.shutdown()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/r.git"
        refuses(tmp_path, "did not finish in 1 s", "get", address, "--timeout", "1", env=env)


def test_check_diff_and_many_packages(fetched):
    run("krm", "get", f"{fetched}/up.git/app", "other", cwd=fetched)
    run("krm", "update", "-r", "--check", cwd=fetched)
    commit(fetched / "up", "v2", {"app/a.yaml": MAP.replace("low", "high"), "app/run": ""})
    (fetched / "up/app/run").chmod(0o755)
    commit(fetched / "up", "v3", {})
    before = read_files(fetched)
    assert run("krm", "update", "-r", "--check", cwd=fetched, check=False).returncode == 3
    assert "+  level: high" in run("krm", "update", "app", "--diff", cwd=fetched).stdout
    assert "+  level: high" in run("krm", "diff", "app@v2", cwd=fetched).stdout
    assert run("krm", "diff", "app", cwd=fetched).stdout == ""
    assert read_files(fetched) == before

    write_files(fetched, {"other/a.yaml": before["other/a.yaml"].replace("low", "mine")})
    assert "+  level: mine" in run("krm", "diff", "other", cwd=fetched).stdout
    refuses(fetched, 'the base has "low", local has "mine", and upstream has "high"', "update", "-r")
    traced = run(
        "krm", "update", "-r", "--on-conflict=upstream", cwd=fetched, env={"GIT_TRACE": str(fetched / "trace")}
    )
    assert (fetched / "trace").read_text().count("built-in: git fetch") == 1, traced.stderr
    assert load((fetched / "other/a.yaml").read_text())["data"] == {"level": "high"}
    assert (fetched / "app/run").stat().st_mode & 0o100


def test_init_writes_what_is_missing(tmp_path):
    write_files(tmp_path, {"shop/README.md": "Mine.\n"})
    run("krm", "pkg", "init", "shop", cwd=tmp_path)
    files = read_files(tmp_path / "shop")
    assert (sorted(files), files["README.md"]) == (["Kptfile", "README.md", "package-context.yaml"], "Mine.\n")
    run("krm", "render", "--check", "shop", cwd=tmp_path)


def test_a_locked_subpackage_is_fetched_as_it_is_and_keeps_its_edits(tmp_path):
    commit(tmp_path / "lib", "v1", {"a.yaml": MAP})
    write_files(tmp_path, {"up/app/notes.txt": "one\n"})
    run("krm", "get", f"{tmp_path}/lib.git", tmp_path / "up/app/lib")
    commit(tmp_path / "up", "v1", {})
    commit(tmp_path / "lib", "v2", {"later.txt": ""})
    run("krm", "get", f"{tmp_path}/up.git/app", "--strategy=fast-forward", cwd=tmp_path)
    assert not (tmp_path / "app/lib/later.txt").exists()
    edited = tmp_path / "app/lib/a.yaml"
    edited.write_text(edited.read_text().replace("low", "mine"))
    commit(tmp_path / "up", "v2", {"app/notes.txt": "two\n"})
    run("krm", "update", "app", cwd=tmp_path, env={"GIT_ALLOW_PROTOCOL": "file"})
    assert "mine" in edited.read_text() and (tmp_path / "app/notes.txt").read_text() == "two\n"


def test_what_a_parent_wrote_into_a_subpackage_is_no_edit(tmp_path):
    steps = "pipeline:\n  mutators:\n  - {image: set-labels, configMap: {team: tides}}\n"
    kptfile = f"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n{steps}"
    files = {"lib/a.yaml": MAP, "lib/b.txt": "", "app/Kptfile": kptfile}
    commit(tmp_path / "up", "v1", files | {"app/lib/Kptfile": reference(tmp_path / "up", "/lib", "main")})
    run("krm", "get", f"{tmp_path}/up.git/app", cwd=tmp_path)
    run("krm", "render", "app", cwd=tmp_path)
    assert "tides" in (tmp_path / "app/lib/a.yaml").read_text()
    (tmp_path / "up/lib/a.yaml").unlink()
    commit(tmp_path / "up", "v2", {})
    run("krm", "update", "app", cwd=tmp_path)
    assert not (tmp_path / "app/lib/a.yaml").exists()


def test_a_package_for_deployment_can_fast_forward(tmp_path):
    commit(tmp_path / "up", "v1", {"app/a.yaml": MAP})
    run("krm", "get", f"{tmp_path}/up.git/app", "--for-deployment", "--strategy=fast-forward", cwd=tmp_path)
    commit(tmp_path / "up", "v2", {"app/a.yaml": MAP.replace("low", "high")})
    run("krm", "update", "app", cwd=tmp_path)
    files = read_files(tmp_path / "app")
    assert "high" in files["a.yaml"] and load(files["package-context.yaml"])["data"] == {"name": "app"}
