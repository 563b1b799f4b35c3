"""krm with a real container engine."""

import shutil

from support import BIN, ROOT, load_all, run, write_files

KPTFILE = """
apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: mixed, annotations: {config.kubernetes.io/local-config: "true"}}
pipeline:
  mutators:
  - {image: "gcr.io/kpt-fn/set-namespace:v0.4.1", configMap: {namespace: shop}}
  - {image: "example.org/annotate:v1", configMap: {by: binary}}
  - {image: "localhost/krm-functions/set-labels:dev", configMap: {by: container}}
"""


def test_a_pipeline_mixes_a_built_in_a_binary_and_a_container(tmp_path):
    web = (ROOT / "examples/shop/web.yaml").read_text()
    config = f"functions: [{{function: '{BIN}/set-annotations', images: ['example.org/annotate:v1']}}]"
    write_files(tmp_path, {"p/Kptfile": KPTFILE, "p/web.yaml": web, "config.yaml": config})
    done = run("krm", "render", "p", "--function-config=config.yaml", "--image-pull-policy=never", cwd=tmp_path)
    assert all(executor in done.stderr for executor in ["(built in)", "(binary /", "(container in podman)"])
    text = (tmp_path / "p/web.yaml").read_text()
    expected = {"name": "web", "namespace": "shop", "annotations": {"by": "binary"}, "labels": {"by": "container"}}
    assert [item["metadata"] for item in load_all(text)] == [expected] * 2
    assert text.startswith("# The front of the shop.\n---\n") and "2   # one for each zone\n\n" in text


def test_compare_tells_where_an_image_differs(tmp_path):
    shutil.copytree(ROOT / "examples/set-annotations", tmp_path / "p")
    kptfile, image = tmp_path / "p/Kptfile", "localhost/krm-functions/set-annotations:v0.1.8"
    kptfile.write_text(kptfile.read_text().replace("ghcr.io/kptdev/krm-functions-catalog", "localhost/krm-functions"))

    def compare_with(function):
        run("podman", "tag", f"localhost/krm-functions/{function}:dev", image)
        return run("krm", "render", tmp_path / "p", "--compare", "--image-pull-policy=never", check=False)

    other = compare_with("set-labels")
    assert other.returncode == 3
    assert "v1/Pod/web metadata.labels: is only in the image's output" in other.stderr
    assert compare_with("set-annotations").returncode == 0
    assert "owner" not in (tmp_path / "p/app.yaml").read_text()


def test_a_container_past_its_time_is_stopped(tmp_path):
    image, loop = "localhost/krm-functions/starlark:dev", "source=while True: pass"
    done = run(
        "krm", "eval", tmp_path, "-i", image, "--timeout=2", "--image-pull-policy=never", "--", loop, check=False
    )
    assert "past its deadline" in done.stderr
    assert run("podman", "ps", "--quiet", f"--filter=ancestor={image}").stdout == ""
