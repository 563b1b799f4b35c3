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
    version = run("unshare", "--map-root-user", "--root", tmp_path, f"/{name}", "--version").stdout
    assert name.removeprefix("krm-") in version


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


STOCK_CONFIG = """# A licence
functions:
  - function: set-labels
    images:
      - gcr.io/kpt-fn/set-labels:v0.1.5
"""


def test_the_runners_dockerfile_adds_our_binaries_and_keeps_the_stock_ones(tmp_path):
    # Like Porch's image, this base has busybox, a config and a binary of its own.
    base, image = f"{PREFIX}/runner-base:dev", f"{PREFIX}/runner-test:dev"
    dockerfile = """FROM scratch
COPY busybox /bin/
RUN ["/bin/busybox", "--install", "/bin"]
COPY config.yaml /home/nonroot/
COPY config.yaml /home/nonroot/functions/set-labels
COPY passwd /etc/
USER 10001
"""
    write_files(tmp_path, {"Dockerfile": dockerfile, "config.yaml": STOCK_CONFIG, "passwd": "root:x:0:0::/:/bin/sh\n"})
    shutil.copy(shutil.which("busybox"), tmp_path)
    build = ["podman", "build", "--network=none", "--pull=never"]
    run(*build, "-t", base, tmp_path)
    run(*build, "-f", "deploy/function-runner/Dockerfile", f"--build-arg=RUNNER={base}", "-t", image, ".", cwd=ROOT)

    def inside(*command):
        return run("podman", "run", "--rm", "--network=none", "--workdir=/home/nonroot", image, *command).stdout

    ours = load((ROOT / "deploy/function-runner/config.yaml").read_text())["functions"]
    assert load(inside("/bin/cat", "config.yaml"))["functions"] == ours + load(STOCK_CONFIG)["functions"]
    assert inside("/bin/cat", "functions/set-labels") == STOCK_CONFIG
    name = ours[-1]["function"]
    assert inside(f"functions/{name}", "--version").startswith(name.removeprefix("krm/"))


def test_the_image_of_render_helm_chart_has_helm():
    mount = f"--volume={ROOT}/examples/render-helm-chart/charts:/tmp/charts:ro"
    image = f"{PREFIX}/render-helm-chart:dev"
    service = "{apiVersion: v1, kind: Service, metadata: {name: web}}"
    done = run("podman", "run", "--rm", "-i", "--network=none", mount, image, "-", "name=tides", stdin=service)
    assert 'level: "low"' in done.stdout
