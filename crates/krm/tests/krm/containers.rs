//! Containers and `--compare`, with a shell script in the place of the engine.

use crate::{Package, Run, mutators, pod};

/// Renders with a `podman` that notes its arguments, and runs `function` for `podman run`.
fn render(package: &Package, function: &str, flags: &str) -> Run {
    let engine = format!(
        "#!/bin/sh\necho \"$@\" >>calls\ncase $1 in\nrun) {function} ;;\nimages) echo v1.2; echo v2.0 ;;\nesac\n"
    );
    package.write("../bin/podman", &engine);
    package.shell(&format!(
        "chmod +x bin/podman; KRM_FN_RUNTIME=podman PATH=$PWD/bin:$PATH krm render p {flags}"
    ))
}

fn running(step: &str) -> Package {
    Package::new(&[
        ("Kptfile", &mutators(step)),
        ("a.yaml", &(pod("a") + "size: 1 # litres\n")),
    ])
}

#[test]
fn an_unknown_image_runs_confined_in_the_engine() {
    let package = running("{image: example.org/grow, tag: '<2'}");
    render(&package, "sed 's/size: 1/size: 2/'", "").exits(0, "(container in podman)");
    assert_eq!(package.read("a.yaml"), pod("a") + "size: 2 # litres\n");
    let confined = "--network none --user nobody --security-opt=no-new-privileges --pull missing \
                    example.org/grow:v1.2\n";
    assert!(package.read("../calls").ends_with(confined));
}

#[test]
fn a_container_passes_the_same_guards() {
    let package = running("{image: 'example.org/grow:v1'}");
    let before = package.files();
    render(&package, "echo 'kind: ResourceList'", "").exits(1, "the function wrote nothing");
    render(&package, "exec sleep 60", "--timeout 1").exits(1, "--timeout sets it");
    assert!(package.read("../calls").contains("\nkill krm-"));
    assert_eq!(package.files(), before);
}

#[test]
fn compare_names_the_fields_in_which_the_image_differs() {
    let package =
        running("{image: builtins/gen-pkg-context}, {image: set-labels, configMap: {a: b}}");
    let before = package.files();
    render(&package, "krm eval - -i set-labels -- a=b", "--compare")
        .exits(0, "gives the same data");
    assert_eq!(package.read("../calls").lines().count(), 1);
    render(&package, "cat", "--compare")
        .exits(3, "v1/Pod/a metadata.labels: is not in the image's output");
    render(&package, "echo no such image >&2; exit 125", "--compare").exits(3, "no such image");
    assert_eq!(package.files(), before);
}

#[test]
fn eval_gives_a_container_its_mounts_variables_and_user() {
    let package = running("{image: 'example.org/grow:v1'}");
    render(&package, "cat", "").exits(0, "");
    let flags = "--mount type=bind,src=/in,dst=/a --mount type=bind,source=/out,target=/b,rw=true -e A=1 -e PATH --as-current-user";
    package
        .shell(&format!(
            "KRM_FN_RUNTIME=podman PATH=$PWD/bin:$PATH krm eval p -i example.org/grow:v1 {flags}"
        ))
        .exits(0, "");
    let user = package.shell("printf %s:%s $(id -u) $(id -g)").stdout;
    let expected = format!(
        "--user {user} --security-opt=no-new-privileges --pull missing --mount type=bind,source=/in,target=/a,readonly \
         --mount type=bind,source=/out,target=/b -e A=1 -e PATH example.org/grow:v1\n"
    );
    assert!(
        package.read("../calls").ends_with(&expected),
        "{}",
        package.read("../calls")
    );
}
