"""What the tests that need other programs share. Anything that is missing fails the test."""

import os
import shutil
import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("KRM_BIN", ROOT / "dist/bin")).resolve()


def given(variable):
    assert variable in os.environ, f"set {variable}: see docs/testing.md"
    return Path(os.environ[variable]).resolve(strict=True)


def run(*command, stdin="", cwd=None, check=True, env=None):
    """Runs a program, with our binaries on the PATH."""
    env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **(env or {})}
    assert shutil.which(command[0], path=env["PATH"]), f"{command[0]} is missing: see docs/testing.md"
    done = subprocess.run(command, input=stdin.encode(), cwd=cwd, env=env, capture_output=True, timeout=600)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert not check or done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stderr}"
    return done


class Loader(yaml.CSafeLoader):
    """Reads dates and a bare `=` as the strings that they are to Kubernetes."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_yaml_str)


def load(text):
    return yaml.load(text, Loader)


def load_all(text):
    return [document for document in yaml.load_all(text, Loader) if document is not None]


def dump_all(documents):
    return yaml.dump_all(documents, Dumper=PlainDumper, sort_keys=False)


class PlainDumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


def resource_list(items, config):
    return dump_all(
        [{"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": items, "functionConfig": config}]
    )


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def kustomize(folder, items, kustomization, files=None):
    """Runs `kubectl kustomize` on the items, and keeps their order."""
    kustomization = {"resources": ["items.yaml"], "sortOptions": {"order": "fifo"}, **kustomization}
    write_files(
        folder, {"items.yaml": dump_all(items), "kustomization.yaml": dump_all([kustomization]), **(files or {})}
    )
    return run("kubectl", "kustomize", folder, check=False)


def write_documents(path, documents):
    path.write_text(dump_all(documents))


def read_files(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().decode(errors="surrogateescape") for path in paths}


def steps_of(kptfile):
    return [step for steps in (kptfile.get("pipeline") or {}).values() for step in steps or []]


def name_and_tag(image):
    return image.rpartition("/")[2].split(":")


def with_exec_steps(kptfile):
    """Makes each step run our binary in the place of its image."""
    for step in steps_of(kptfile):
        step["exec"] = "{} --as-tag {}".format(*name_and_tag(step.pop("image")))
    return kptfile


def corpus_steps(corpus, function):
    """Every package and step that runs a function."""
    return [
        (str(path.parent.relative_to(corpus)), step)
        for path in sorted(corpus.rglob("Kptfile"))
        for step in steps_of(load(path.read_text()))
        if name_and_tag(step["image"])[0] == function
    ]


def render_step(source, folder, step, command, name=None):
    """Runs one step on a copy of a package, perhaps renamed. Returns kpt's exit code and the files' data."""
    shutil.copytree(source, folder, copy_function=shutil.copyfile)
    for kptfile in folder.rglob("Kptfile"):
        manifest = load(kptfile.read_text())
        only = {"exec": command, **{key: value for key, value in step.items() if key != "image"}}
        write_documents(kptfile, [{**manifest, "pipeline": {"mutators": [only]} if kptfile.parent == folder else {}}])
    context = folder / "package-context.yaml"
    if name and context.exists():
        write_documents(context, [{**document, "data": {"name": name}} for document in load_all(context.read_text())])
    done = run("kpt", "fn", "render", "--allow-exec", folder, check=False)
    files = {path: load_all(text) for path, text in read_files(folder).items() if path.endswith((".yaml", ".yml"))}
    return done.returncode, files
