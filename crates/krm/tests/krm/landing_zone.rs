//! Packages in the shape of Google's landing zones: subpackages, setters and several generators.

use crate::{Package, kptfile, mutators};

const SETTERS: &str = "{image: gcr.io/kpt-fn/apply-setters:v0.2, configPath: setters.yaml}";
const FOLDERS: &str = "{image: gcr.io/kpt-fn/generate-folders:v0.1.1}";
const SERVICES: &str = "{image: gcr.io/kpt-fn/enable-gcp-services:v0.1.0}";
const PROJECT_ID: &str =
    "{image: gcr.io/kpt-fn/set-project-id:v0.2.0, configMap: {project-id: harbour}}";

const HIERARCHY: &str = r#"# Every stage has the same teams.
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: root
  namespace: unset # kpt-set: ${namespace}
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  parentRef:
    external: "0" # kpt-set: ${org-id}
  config:
    - Dev: {$subtree: teams}
    - Prod: {$subtree: teams}
  subtrees:
    teams: [Freight]
"#;

const PROJECT: &str = r#"apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Project
metadata:
  name: unset # kpt-set: ${project-id}
  namespace: projects
  annotations:
    config.kubernetes.io/depends-on: resourcemanager.cnrm.cloud.google.com/namespaces/hierarchy/Folder/prod.freight
spec:
  folderRef: {name: prod.freight, namespace: hierarchy}
"#;

const SERVICE_SET: &str = r#"apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata:
  name: unset # kpt-set: ${project-id}
  namespace: projects
  annotations:
    config.kubernetes.io/depends-on: resourcemanager.cnrm.cloud.google.com/namespaces/projects/Project/unset # kpt-set: resourcemanager.cnrm.cloud.google.com/namespaces/projects/Project/${project-id}
spec:
  projectID: unset # kpt-set: ${project-id}
  services:
    - compute.googleapis.com
    - dns.googleapis.com
"#;

fn setters(name: &str, data: &str) -> String {
    let local = "annotations: {config.kubernetes.io/local-config: 'true'}";
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, {local}}}\ndata: {data}\n")
}

/// The top package runs the generators again, on what its subpackages have made.
fn landing_zone() -> Package {
    let kubeval =
        "{image: gcr.io/kpt-fn/kubeval:v0.3.0, configMap: {skip_kinds: 'Folder,Project,Service'}}";
    let top = format!(
        "{{mutators: [{PROJECT_ID}, {SETTERS}, {FOLDERS}, {SERVICES}], validators: [{kubeval}]}}"
    );
    Package::new(&[
        ("Kptfile", &kptfile(&top)),
        ("setters.yaml", &setters("top", "{org-id: '0123'}")),
        (
            "folders/Kptfile",
            &mutators(&format!("{SETTERS}, {FOLDERS}")),
        ),
        (
            "folders/setters.yaml",
            &setters("folders", "{namespace: hierarchy, org-id: '0123'}"),
        ),
        ("folders/hierarchy.yaml", HIERARCHY),
        (
            "projects/Kptfile",
            &mutators(&format!("{SETTERS}, {SERVICES}")),
        ),
        (
            "projects/setters.yaml",
            &setters("projects", "{project-id: harbour}"),
        ),
        ("projects/project.yaml", PROJECT),
        ("projects/apis/services.yaml", SERVICE_SET),
    ])
}

fn generated_files(package: &Package) -> Vec<String> {
    let names = package.files().into_keys();
    names
        .filter(|name| name.contains("folder_") || name.contains("service_"))
        .collect()
}

#[track_caller]
fn assert_settled(package: &Package) {
    let before = package.files();
    let run = package.render("").exits(0, "");
    assert!(!run.stderr.contains("broken-link"), "{}", run.stderr);
    assert_eq!(package.files(), before);
}

#[test]
fn a_landing_zone_renders_once_and_then_stays() {
    let package = landing_zone();
    let run = package.render("").exits(0, "Successfully executed");
    assert!(!run.stderr.contains("broken-link"), "{}", run.stderr);
    assert_eq!(
        generated_files(&package),
        [
            "folders/hierarchy/folder_dev.freight.yaml",
            "folders/hierarchy/folder_dev.yaml",
            "folders/hierarchy/folder_prod.freight.yaml",
            "folders/hierarchy/folder_prod.yaml",
            "projects/apis/projects/service_harbour-compute.yaml",
            "projects/apis/projects/service_harbour-dns.yaml",
        ]
    );
    assert!(
        package
            .read("folders/hierarchy/folder_dev.yaml")
            .contains("external: \"0123\"")
    );
    assert!(
        package
            .read("folders/setters.yaml")
            .contains("project-id: harbour")
    );
    assert_eq!(
        package
            .read("projects/apis/services.yaml")
            .matches("# kpt-set")
            .count(),
        3
    );
    assert_settled(&package);

    for file in generated_files(&package) {
        package.write(&file, &format!("# Reviewed.\n{}", package.read(&file)));
    }
    assert_settled(&package);
}

#[test]
fn a_service_that_leaves_its_set_loses_its_file() {
    let package = landing_zone();
    package.render("").exits(0, "");
    let set = "projects/apis/services.yaml";
    package.write(
        set,
        &package.read(set).replace("    - dns.googleapis.com\n", ""),
    );
    package.render("").exits(0, "pruned service");
    assert!(!generated_files(&package).concat().contains("dns"));
    assert_settled(&package);
}

#[test]
fn later_steps_may_move_rename_and_label_what_was_generated() {
    let without_namespace = |text: &str| {
        let lines = text.split_inclusive('\n');
        lines
            .filter(|line| !line.starts_with("  namespace:"))
            .collect::<String>()
    };
    for later in [
        "{image: set-namespace:v0.4.1, configMap: {namespace: moved}}",
        "{image: set-namespace:v0.1, configMap: {namespace: moved}}",
        "{image: ensure-name-substring:v0.2.0, configMap: {prepend: eu-}, \
          exclude: [{kind: ProjectServiceSet}]}",
        "{image: set-labels:v0.2.0, configMap: {team: tides}}",
    ] {
        let package = Package::new(&[
            (
                "Kptfile",
                &mutators(&format!("{FOLDERS}, {SERVICES}, {later}")),
            ),
            ("hierarchy.yaml", &without_namespace(HIERARCHY)),
            ("services.yaml", &without_namespace(SERVICE_SET)),
        ]);
        package.render("").exits(0, "");
        assert_eq!(generated_files(&package).len(), 6, "{later}");
        assert_settled(&package);
    }
}

#[test]
fn the_folder_of_a_namespace_may_be_a_subpackage() {
    let package = Package::new(&[
        ("Kptfile", &mutators(&format!("{FOLDERS}, {SERVICES}"))),
        (
            "hierarchy.yaml",
            &HIERARCHY.replace("namespace: unset", "namespace: projects"),
        ),
        ("services.yaml", SERVICE_SET),
        ("projects/Kptfile", &kptfile("{}")),
    ]);
    package.render("").exits(0, "");
    assert_eq!(generated_files(&package).len(), 6);
    assert_settled(&package);
}
