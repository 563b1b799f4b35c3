//! Generated resources follow their source, and no hand edit is lost.

use std::path::Path;

use crate::{Package, mutators, read_all};

const OUTPUT: &str = "configmap_c.yaml";

fn configure(package: &Package, name: u64, level: u64, team: u64) {
    let steps = format!(
        "{{image: generate-configmap, configPath: g.yaml}}, {{image: set-labels, configMap: {{t{team}: x}}}}"
    );
    package.write("Kptfile", &mutators(&steps));
    let config = format!(
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: GenerateConfigMap\nmetadata: {{name: g{name}}}\n\
         configMapGenerator: [{{name: c, literals: [keep=old, level=l{level}]}}]\n"
    );
    package.write("g.yaml", &config);
}

fn data(package: &Package) -> krm_core::KubeObject {
    krm_core::KubeObject::parse(package.read(OUTPUT)).unwrap()
}

#[test]
fn a_render_equals_one_from_nothing_or_writes_nothing() {
    let mut state = 7_u64;
    let mut below = |limit: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) % limit
    };
    let package = Package::new(&[]);
    for _ in 0..30 {
        let (name, level, team, fresh) = (below(2), below(3), below(2), Package::new(&[]));
        configure(&package, name, level, team);
        if package.path(OUTPUT).exists() && below(3) == 0 {
            package.write(
                OUTPUT,
                &package.read(OUTPUT).replace("keep: old", "keep: mine"),
            );
            package.refuses("", "hand edit of `data.keep`;");
            package.write(OUTPUT, &package.read(OUTPUT).replace("mine", "old"));
        }
        package.render("").exits(0, "");
        configure(&fresh, name, level, team);
        fresh.render("").exits(0, "");
        assert_eq!(data(&package), data(&fresh));
    }
}

#[test]
fn what_an_older_release_rendered_keeps_its_bytes_and_an_added_field() {
    for entry in Path::new("tests/rendered-by-1d438d0").read_dir().unwrap() {
        let (stored, package) = (entry.unwrap(), Package::new(&[]));
        let files = read_all(&stored.path());
        for (name, text) in &files {
            package.write(name, text);
        }
        package.render("").exits(0, "");
        assert_eq!(package.files(), files);
        let source = read_all(&Path::new("../../examples").join(stored.file_name()));
        let (name, text) = files
            .iter()
            .find(|(name, _)| !source.contains_key(*name))
            .unwrap();
        package.write(name, &format!("{text}added: by hand\n"));
        package.refuses("", "`added`");
    }
}
