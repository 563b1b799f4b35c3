//! Constraints, and which executor an image gets.

use krm_catalog::{FUNCTIONS, registry};
use krm_engine::{Constraint, Image, Registry, Target};

#[test]
fn constraints_are_porchs() {
    let tags = [
        "latest",
        "v0.2.3",
        "v0.2.9",
        "v0.3",
        "v1.2.3",
        "v1.2.9",
        "v1.4.5",
        "v1.10.0",
        "v2.0.0-rc.2",
        "v2.0.0-rc.10",
    ];
    let table = "1.2.3 v1.2.3|=v1.2.3 v1.2.3|1.2 v1.2.9|1.2.x v1.2.9|~1.2.3 v1.2.9|~1 v1.10.0|^1.2.3 v1.10.0|^0.2.3 v0.2.9|\
                 ^0 v0.3|* v1.10.0|<1.2 v0.3|<=1.2 v1.2.9|> 1.2, != 1.10 v1.4.5|1.2 - 1.4.5 v1.4.5|>=2.0.0-0 v2.0.0-rc.10|\
                 1.2.4 none|>1.10 none";
    for (constraint, expected) in table
        .split('|')
        .filter_map(|row| row.rsplit_once(' '))
        .chain([("^3 || ~0.2", "v0.2.9")])
    {
        assert_eq!(
            Constraint::parse(constraint)
                .unwrap()
                .best(tags)
                .unwrap_or("none"),
            expected,
            "{constraint}"
        );
    }
    for invalid in [
        "", "latest", ">", "1.2.3.4", "1 ||", "- 1", "1.2-", "1+", "1+a>2",
    ] {
        assert!(Constraint::parse(invalid).is_none(), "{invalid}");
    }
}

fn find(catalog: &Registry, image: &str, constraint: &str) -> String {
    match catalog.resolve(
        &Image::parse(image).unwrap(),
        Constraint::parse(constraint).as_ref(),
    ) {
        Some((Target::Builtin(builtin, tag), _)) => {
            format!(
                "{} {}",
                builtin.name(),
                tag.map(|tag| tag.to_string()).unwrap_or_default()
            )
        }
        Some((Target::Binary(path), _)) => path.display().to_string(),
        Some(other) => panic!("{other:?}"),
        None => "container".to_owned(),
    }
}

#[test]
fn only_known_tags_under_known_prefixes_are_built_in() {
    let catalog = registry();
    assert_eq!(find(&catalog, "set-labels", ""), "set-labels latest");
    assert_eq!(
        find(&catalog, "gcr.io/kpt-fn/set-namespace@sha256:aa", "<0.4"),
        "set-namespace v0.2.0"
    );
    assert_eq!(
        find(&catalog, "docker.io/nephio/gen-configmap-fn:latest", ""),
        "generate-configmap "
    );
    for other in [
        "set-namespace:v0.3.4",
        "example.org:5000/set-labels:v0.2",
        "set-labels:v0.2@sha256:aa",
        "team/set-labels",
    ] {
        assert_eq!(find(&catalog, other, ""), "container", "{other}");
    }
    assert_eq!(
        find(
            &catalog.clone().with_default_prefix("example.org"),
            "set-labels",
            ""
        ),
        "container"
    );
    assert_eq!(
        find(&catalog.with_builtins(false), "set-labels", ""),
        "container"
    );
    assert!(
        ["--privileged", "a b", "a:", "/a", "a@b", ""]
            .iter()
            .all(|text| Image::parse(text).is_err())
    );
}

fn read(text: &str) -> Result<Registry, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.yaml"), text).unwrap();
    let configs = registry()
        .read_configs(folder.path(), Some("/fns".as_ref()))
        .map_err(|error| error.to_string())?;
    Ok(registry().with_configs(configs))
}

#[test]
fn configs_map_tags_to_built_ins_before_binaries() {
    let catalog = read(
        "
kind: FunctionConfig
metadata: {name: label}
spec:
  image: label
  prefixes: ['', example.org/fns]
  goExecutor: {id: set-labels, tags: [v0.1, v7]}
  binaryExecutor: {path: label, tags: [v7, v8.1]}
---
functions:
- {function: old, images: [example.org/kiln:v1, example.org/kiln:v2]}
- {function: /opt/new, images: [example.org/kiln:v3, example.org/kiln:v2]}
",
    )
    .unwrap();
    assert_eq!(find(&catalog, "label:v0.1", ""), "set-labels v0.1");
    assert_eq!(find(&catalog, "example.org/fns/label", ">1"), "set-labels ");
    assert_eq!(find(&catalog, "label:v1", "8"), "/fns/label");
    assert_eq!(find(&catalog, "label:v0.1.1", ""), "container");
    assert_eq!(
        find(&catalog, "example.org/fns/more/label:v7", ""),
        "container"
    );
    assert_eq!(find(&catalog, "example.org/kiln:v2", ""), "/fns/old");
    assert_eq!(find(&catalog, "example.org/kiln", "*"), "/opt/new");
    let slip = read("kind: FunctionConfig\nspec: {image: a, binaryExecuter: {}}").unwrap_err();
    assert!(
        slip.contains("config.yaml:2:") && slip.contains("did you mean `binaryExecutor`"),
        "{slip}"
    );
}

#[test]
fn every_function_is_built_in_with_its_metadata() {
    let folders = std::fs::read_dir("../../functions")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut folders: Vec<_> = folders.collect();
    folders.sort();
    assert_eq!(
        folders,
        FUNCTIONS
            .iter()
            .map(|builtin| builtin.name())
            .collect::<Vec<_>>()
    );
    for metadata in FUNCTIONS
        .iter()
        .map(|builtin| builtin.docs().metadata().unwrap())
    {
        assert!(
            metadata
                .known_tags()
                .iter()
                .all(|tag| metadata.stands_in_for(tag)),
            "{metadata:?}"
        );
    }
}
