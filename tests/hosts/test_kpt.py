"""Our functions as the steps of a real kpt's pipeline."""

import re
import shutil

from support import ROOT, load, read_files, run, with_exec_steps, write_documents


def test_the_generator_is_stable_and_follows_a_changed_value(tmp_path):
    package = tmp_path / "top"
    for folder in (package, package / "sub"):
        shutil.copytree(ROOT / "examples/generate-configmap", folder)
        kptfile = with_exec_steps(load((folder / "Kptfile").read_text()))
        kptfile["pipeline"]["mutators"].append({"exec": "set-labels", "configMap": {"team": "tides"}})
        write_documents(folder / "Kptfile", [kptfile])
    edit(package / "sub/generator.yaml", "low", "sub")
    edit(package / "sub/app.yaml", "name: web\nspec", "name: sub\nspec")

    def render():
        run("kpt", "fn", "render", "--allow-exec", package)
        return read_files(package)

    def names(files, folder):
        reference = load(files[f"{folder}app.yaml"])["spec"]["containers"][0]["envFrom"][0]["configMapRef"]
        return load(files[f"{folder}configmap_tides.yaml"])["metadata"]["name"], reference["name"]

    first = render()
    assert names(first, "") == ("tides-6g9d4m7844",) * 2
    assert render() == first
    edit(package / "generator.yaml", "low", "high")
    changed = render()
    assert changed.keys() == first.keys()
    name, reference = names(changed, "")
    assert name == reference != "tides-6g9d4m7844"
    assert "# gains the hash" in changed["app.yaml"]
    assert names(changed, "sub/") == names(first, "sub/") != names(first, "")
    assert render() == changed


def test_selectors_do_not_make_a_subpackages_output_the_generators_own(tmp_path):
    for folder in (tmp_path / "top", tmp_path / "top/sub"):
        shutil.copytree(ROOT / "examples/generate-configmap", folder)
        kptfile = with_exec_steps(load((folder / "Kptfile").read_text()))
        if folder.name == "top":
            kptfile["pipeline"]["mutators"][0]["selectors"] = [{"kind": "ConfigMap"}]
        write_documents(folder / "Kptfile", [kptfile])
    edit(tmp_path / "top/sub/generator.yaml", "low", "sub")
    run("kpt", "fn", "render", "--allow-exec", tmp_path / "top")
    levels = [load((tmp_path / name / "configmap_tides.yaml").read_text())["data"] for name in ("top", "top/sub")]
    assert levels == [{"LEVEL": "low"}, {"LEVEL": "sub"}]


def test_render_hcl_adds_changes_keeps_and_removes_as_under_krm(tmp_path):
    ours, theirs = (shutil.copytree(ROOT / "examples/render-hcl", tmp_path / name / "p") for name in ("krm", "kpt"))
    write_documents(theirs / "Kptfile", [with_exec_steps(load((theirs / "Kptfile").read_text()))])

    def render_after(name="shop.yaml", old="", new=""):
        for package in (ours, theirs):
            edit(package / name, old, new)
        run("krm", "render", ours)
        said = run("kpt", "fn", "render", "--allow-exec", theirs).stderr
        queues = [{path.name: without_record(path) for path in package.glob("queue_*")} for package in (ours, theirs)]
        assert queues[0] == queues[1]
        return queues[0], said

    orders = "queue_shop-queue-orders.yaml"
    added, _ = render_after()
    assert sorted(added) == [orders, "queue_shop-queue-refunds.yaml"] and render_after()[0] == added
    render_after(orders, "mq.internal", "mq.internal # the broker")
    changed, _ = render_after("shop.yaml", "mq.internal", "mq.example.org")
    assert "host: mq.example.org # the broker\n" in changed[orders]
    edit(ours / "shop.yaml", "host:", "hots:")
    assert "[never-evaluated]" in run("krm", "render", ours, check=False).stderr
    render_after("queues.yaml", "  annotations:\n", "  annotations:\n    fn.kpt.dev/allow: never-evaluated\n")
    kept, said = render_after("shop.yaml", "host:", "hots:")
    assert kept == changed and "resource queue-orders cannot be evaluated" in said
    assert list(render_after("shop.yaml", ", refunds", "")[0]) == [orders]


def test_kpt_and_krm_take_turns(tmp_path):
    package = shutil.copytree(ROOT / "examples/generate-configmap", tmp_path / "p")
    source, output = package / "generator.yaml", package / "configmap_tides.yaml"
    kptfile = with_exec_steps(load((package / "Kptfile").read_text()))
    write_documents(package / "Kptfile", [kptfile])
    edit(source, "LEVEL=low", "KEEP=old, LEVEL=l0")
    kpt = ["kpt", "fn", "render", "--allow-exec", "--image-pull-policy", "never", package]
    krm = ["krm", "render", "--allow-exec", "--strict", package]

    def assert_refuses_an_edit(host):
        edit(output, "KEEP: old", "KEEP: mine")
        done = run(*host, check=False)
        assert done.returncode == 1 and "hand edit of `data.KEEP`" in done.stderr
        assert "KEEP: mine" in output.read_text()
        edit(output, "KEEP: mine", "KEEP: old")

    run(*krm)
    assert_refuses_an_edit(kpt)

    kptfile["pipeline"]["mutators"].append({"exec": "set-labels", "configMap": {"team": "tides"}})
    write_documents(package / "Kptfile", [kptfile])
    for level, host in enumerate([kpt, krm, kpt, kpt, krm]):
        edit(source, f"l{level}", f"l{level + 1}")
        if level > 0:
            assert_refuses_an_edit(krm)
        assert "[warning]" not in run(*host).stderr
        assert load(output.read_text())["data"] == {"KEEP": "old", "LEVEL": f"l{level + 1}"}
        written = output.read_text()
        run(*(krm if host is kpt else kpt))
        assert output.read_text() == written


def without_record(path):
    """Only krm knows the step and what later steps wrote, so its comment is not the one written under kpt."""
    text, count = re.subn(r"# krm-generated: .*\n", "", path.read_text())
    assert count == 1
    return text


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))
