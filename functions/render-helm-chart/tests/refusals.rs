//! What the built-in function refuses. Each refusal comes before helm would start.

#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use krm_sdk::{Context, Need};
use tempfile::TempDir;

/// The package `top` with the chart `web`, beside a chart and a values file that are not its own.
struct Folders(TempDir);

impl Folders {
    fn new() -> Self {
        let folders = Self(tempfile::tempdir().unwrap());
        for folder in ["top/charts/web/templates", "outside/web"] {
            std::fs::create_dir_all(folders.path(folder)).unwrap();
        }
        std::fs::write(folders.path("outside/values.yaml"), "level: low").unwrap();
        folders
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn assert_refuses(&self, data: &str, reason: &str) {
        let context = Context::new()
            .with_folder(self.path("top"))
            .with_grants([Need::Files, Need::Program("helm")]);
        let input = format!(
            "{{kind: ResourceList, functionConfig: {{apiVersion: v1, kind: ConfigMap, data: {{{data}}}}}}}"
        );
        let errors = krm_sdk::run(&render_helm_chart::FUNCTION, &context, input)
            .errors
            .concat();
        assert!(errors.contains(reason), "{data}: {errors}");
    }
}

const WEB: &str = "chartHome: charts, name: web";
const OUTSIDE: &str = "leads outside the package";

#[test]
fn a_path_out_of_the_package() {
    let folders = Folders::new();
    let absolute = folders.path("outside").display().to_string();
    for home in [
        "../outside",
        "missing/../../outside",
        "../missing",
        &absolute,
    ] {
        folders.assert_refuses(&format!("chartHome: {home}, name: web"), OUTSIDE);
        folders.assert_refuses(&format!("{WEB}, valuesFile: {home}/values.yaml"), OUTSIDE);
    }
    folders.assert_refuses("chartHome: charts, name: ../../outside/web", OUTSIDE);
    folders.assert_refuses(
        &format!("{WEB}, configHome: helm"),
        "`configHome` is refused",
    );
}

#[test]
fn a_link_out_of_the_package() {
    let folders = Folders::new();
    symlink(folders.path("outside"), folders.path("top/link")).unwrap();
    for link in ["link", "missing/../link"] {
        folders.assert_refuses(&format!("chartHome: {link}, name: web"), OUTSIDE);
        folders.assert_refuses(&format!("{WEB}, valuesFile: {link}/values.yaml"), OUTSIDE);
    }
    let in_chart = folders.path("top/charts/web/templates/more.yaml");
    symlink(folders.path("outside/values.yaml"), in_chart).unwrap();
    folders.assert_refuses(WEB, "`charts/web/templates/more.yaml` leads outside");
}

#[test]
fn an_argument_that_helm_would_take_for_a_flag() {
    let folders = Folders::new();
    folders.assert_refuses("name: --debug", "`name` must not start with `-`");
    for key in [
        "version",
        "repo",
        "releaseName",
        "nameTemplate",
        "namespace",
        "kubeVersion",
    ] {
        let reason = format!("`{key}` must not start with `-`");
        folders.assert_refuses(&format!("{WEB}, {key}: --debug"), &reason);
    }
}

#[test]
fn the_network_without_the_flag() {
    let folders = Folders::new();
    // The test's own port, so that a broken guard reaches nothing else.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    let reason = "run with `--allow-network`";
    folders.assert_refuses(&format!("name: db, repo: 'http://{host}'"), reason);
    folders.assert_refuses(&format!("name: db, repo: 'oci://{host}'"), reason);
    folders.assert_refuses(
        &format!("{WEB}, valuesFile: 'http://{host}/a.yaml'"),
        reason,
    );
    folders.assert_refuses(
        &format!("name: db, repo: 'http://a:b@{host}'"),
        "credentials in its URL",
    );
    let schema = format!(r#"{{"allOf": [{{"$ref": "http://{host}/a.json"}}]}}"#);
    std::fs::write(folders.path("top/charts/web/values.schema.json"), schema).unwrap();
    folders.assert_refuses(WEB, reason);
}
