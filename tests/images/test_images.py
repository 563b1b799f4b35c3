"""The output of scripts/build-static and scripts/build-images, under podman."""

import json
import re
import shutil

import pytest
from support import BIN, ROOT, load, load_all, run, write_files

PREFIX = "localhost/krm-functions"
BINARIES = [line.split()[1] for line in (BIN / "SHA256SUMS").read_text().splitlines()]


def render_shop_with_images(folder, image):
    shutil.copytree(ROOT / "examples/shop", folder)
    kptfile, web = (folder / "Kptfile").read_text(), (folder / "web.yaml").read_text()
    kptfile = re.sub(r"image: (?:\S*/)?([\w-]+):\S+", rf"image: {PREFIX}/\1:dev", kptfile)
    write_files(folder, {"Kptfile": kptfile, "web.yaml": web.replace("nginx:1.27", image)})
    return run("kpt", "fn", "render", "--image-pull-policy", "never", folder, check=False)


def test_kpt_renders_with_the_five_core_functions(tmp_path):
    done = render_shop_with_images(tmp_path / "shop", "nginx:1.27")
    assert done.stderr.count("[PASS]") == 5, done.stderr
    deployment, service = load_all((tmp_path / "shop/web.yaml").read_text())
    settings = load((tmp_path / "shop/configmap_web-settings.yaml").read_text())["metadata"]
    assert (settings["namespace"], settings["labels"]) == ("shop", {"team": "tides"})
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert container["envFrom"][0]["configMapRef"]["name"] == settings["name"] != "web-settings"
    assert service["spec"]["ports"][0]["targetPort"] == 8080


def test_kpt_shows_the_results_of_a_failing_image(tmp_path):
    done = render_shop_with_images(tmp_path / "shop", "nginx:latest")
    assert done.returncode == 1
    assert "[error]: fail: pin the image of web" in done.stderr


@pytest.mark.parametrize("name", BINARIES)
def test_a_binary_runs_in_an_empty_root(tmp_path, name):
    shutil.copy(BIN / name, tmp_path)
    assert name in run("unshare", "--map-root-user", "--root", tmp_path, f"/{name}", "--version").stdout


def test_the_checksums_hold():
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=BIN).stdout.count(": OK") == len(BINARIES)


def test_an_image_of_an_older_tag_follows_its_rules():
    run(ROOT / "scripts/build-images", "set-namespace", "--tag", "v0.2.0", "--bin", BIN)
    for tag, is_older in [("v0.2.0", True), ("dev", False)]:
        image = f"{PREFIX}/set-namespace:{tag}"
        done = run("podman", "run", "--rm", "-i", "--network=none", image, "-", "namespace=a", stdin="kind: Kiln")
        assert ("metadata" in load(done.stdout)["items"][0]) == is_older
        [config] = (found["Config"] for found in json.loads(run("podman", "image", "inspect", image).stdout))
        assert config["User"] == "65534:65534"
        assert config["Labels"]["org.opencontainers.image.description"] == "Moves a package to one namespace."


def test_kubectl_kustomize_runs_an_image(tmp_path):
    shutil.copytree(ROOT / "examples/kustomize", tmp_path, dirs_exist_ok=True)
    (tmp_path / "docker").symlink_to(shutil.which("podman"))
    config = (tmp_path / "move.yaml").read_text().replace("exec:", "container:")
    write_files(tmp_path, {"move.yaml": config.replace("path: ./set-namespace", f"image: {PREFIX}/set-namespace:dev")})
    built = run("sh", "-c", "PATH=$PWD:$PATH kubectl kustomize --enable-alpha-plugins", cwd=tmp_path)
    assert load(built.stdout)["metadata"]["namespace"] == "shop"


def test_the_runners_dockerfile_adds_every_configured_binary():
    # Any image will do for the base.
    image, base = f"{PREFIX}/runner-test:dev", f"RUNNER={PREFIX}/set-labels:dev"
    run("podman", "build", "-f", "deploy/function-runner/Dockerfile", "--build-arg", base, "-t", image, ".", cwd=ROOT)
    name = load((ROOT / "deploy/function-runner/config.yaml").read_text())["functions"][-1]["function"]
    entrypoint = f"--entrypoint=/home/nonroot/functions/{name}"
    assert run("podman", "run", "--rm", "--network=none", entrypoint, image, "--version").stdout.startswith(name)
