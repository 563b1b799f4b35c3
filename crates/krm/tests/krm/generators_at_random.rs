//! The source, the later steps and the files change in any order, and no render goes wrong.

use std::collections::{BTreeMap, BTreeSet};

use krm_core::KubeObject;

use crate::{Package, mutators};

const SEEDS: [u64; 4] = [1, 2, 3, 4];
const ACTIONS: usize = 30;
const SOURCES: [&str; 3] = ["Kptfile", "shop.yaml", "source.yaml"];
const LOCAL: &str = "annotations: {config.kubernetes.io/local-config: 'true'}";
const LATER_STEPS: [&str; 4] = [
    "",
    "{image: set-labels, configMap: {team: one}}",
    "{image: set-labels, configMap: {crew: two}}",
    "{image: set-namespace, configMap: {namespace: dock}}",
];

struct Generator {
    step: &'static str,
    api_version: &'static str,
    kind: &'static str,
    /// The source below its metadata, for some outputs and a number that ends up in each.
    body: fn(&[&str], usize) -> String,
    /// A key that every output has.
    key: &'static str,
    /// Whether a person must delete what is no longer made.
    never_removes: bool,
}

#[derive(Default)]
struct Source {
    name: usize,
    level: usize,
    dropped: usize,
    later_step: usize,
}

impl Generator {
    fn configure(&self, package: &Package, source: &Source) {
        let (step, later) = (self.step, LATER_STEPS[source.later_step]);
        package.write("Kptfile", &mutators(&format!("{step}, {later}")));
        let shop =
            format!("apiVersion: a.example/v1\nkind: Shop\nmetadata: {{name: s, {LOCAL}}}\n");
        package.write("shop.yaml", &shop);
        let (api_version, kind, name) = (self.api_version, self.kind, source.name);
        let body = (self.body)(&["north", "south", "west"][source.dropped..], source.level);
        let text = format!(
            "apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: g{name}, {LOCAL}}}\n{body}\n"
        );
        package.write("source.yaml", &text);
    }

    fn check(&self) {
        for seed in SEEDS {
            println!("seed {seed}");
            self.check_seed(seed);
        }
    }

    fn check_seed(&self, mut state: u64) {
        let mut below = |limit: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let (package, mut source) = (Package::new(&[]), Source::default());
        let (mut edited, mut commented) = (BTreeSet::new(), BTreeSet::new());
        self.configure(&package, &source);
        package.render("").exits(0, "");
        for _ in 0..ACTIONS {
            let files = Vec::from_iter(outputs(&package).into_keys());
            let file = files[below(files.len())].clone();
            let text = package.read(&file);
            match below(11) {
                0 => source.name = below(2),
                1 | 2 => source.level = below(3),
                3 => source.dropped = below(3),
                4 => source.later_step = below(LATER_STEPS.len()),
                5 | 6 if edited.contains(&file) => {}
                5 => {
                    package.write(&file, &format!("{text}mine: added\n"));
                    edited.insert(file);
                }
                6 => {
                    let key = self.key;
                    package.write(&file, &text.replace(key, &format!("{key}mine #")));
                    edited.insert(file);
                }
                7 => {
                    package.write(&file, &format!("# A note.\n{text}"));
                    commented.insert(file);
                }
                _ => {
                    let deleted = self.render(&package, &source, std::mem::take(&mut edited));
                    for file in std::mem::take(&mut commented).difference(&deleted) {
                        assert!(
                            !package.path(file).exists()
                                || package.read(file).contains("# A note.")
                        );
                    }
                }
            }
            self.configure(&package, &source);
        }
        self.render(&package, &source, edited);
    }

    /// A render must fail exactly if a person has to decide. Returns the files that they then delete.
    fn render(
        &self,
        package: &Package,
        source: &Source,
        edited: BTreeSet<String>,
    ) -> BTreeSet<String> {
        let fresh = Package::new(&[]);
        self.configure(&fresh, source);
        fresh.render("").exits(0, "");
        let (expected, mut in_the_way) = (outputs(&fresh), edited);
        if self.never_removes {
            in_the_way.extend(
                outputs(package)
                    .into_keys()
                    .filter(|it| !expected.contains_key(it)),
            );
        }
        if !in_the_way.is_empty() {
            let said = package.refuses("", "").stderr;
            assert!(in_the_way.iter().any(|file| said.contains(file)), "{said}");
        }
        for file in &in_the_way {
            std::fs::remove_file(package.path(file)).unwrap();
        }
        package.render("--strict").exits(0, "");
        assert_eq!(outputs(package), expected);
        in_the_way
    }
}

fn outputs(package: &Package) -> BTreeMap<String, Vec<KubeObject>> {
    let files = package.files().into_iter();
    files
        .filter(|(name, _)| !SOURCES.contains(&name.as_str()))
        .map(|(name, text)| (name, KubeObject::parse_all(text).unwrap()))
        .collect()
}

#[test]
fn generate_configmap() {
    let generator = Generator {
        step: "{image: generate-configmap, configPath: source.yaml}",
        api_version: "fn.kpt.dev/v1alpha1",
        kind: "GenerateConfigMap",
        body: |names, level| {
            let entry =
                |name| format!("- {{name: {name}, literals: [keep=old, level=l{level}]}}\n");
            format!(
                "configMapGenerator:\n{}",
                String::from_iter(names.iter().map(entry))
            )
        },
        key: "keep: ",
        never_removes: false,
    };
    generator.check();
}

#[test]
fn render_hcl() {
    let generator = Generator {
        step: "{image: render-hcl, configPath: source.yaml}",
        api_version: "fn.kpt.dev/v1alpha1",
        kind: "RenderHcl",
        body: |names, level| {
            let data = format!(r#"data = {{keep = "old", level = "l{level}"}}"#);
            let body = format!(r#"{{apiVersion = "v1", kind = "ConfigMap", {data}}}"#);
            let block = |name| format!("  resource {name} {{\n    body = {body}\n  }}\n");
            let blocks = String::from_iter(names.iter().map(block));
            format!("compositeSelector: {{kind: Shop}}\nsource: |\n{blocks}")
        },
        key: "keep: ",
        never_removes: false,
    };
    generator.check();
}

#[test]
fn enable_gcp_services() {
    let generator = Generator {
        step: "{image: 'enable-gcp-services:v0.1'}",
        api_version: "blueprints.cloud.google.com/v1alpha1",
        kind: "ProjectServiceSet",
        body: |names, level| {
            let services = names.join(".googleapis.com, ");
            format!("spec: {{projectID: harbour-{level}, services: [{services}.googleapis.com]}}")
        },
        key: "external: ",
        never_removes: false,
    };
    generator.check();
}

#[test]
fn generate_folders() {
    let generator = Generator {
        step: "{image: 'generate-folders:v0.1'}",
        api_version: "blueprints.cloud.google.com/v1alpha3",
        kind: "ResourceHierarchy",
        body: |names, level| {
            let folders = names.join(", ");
            format!("spec: {{parentRef: {{external: '12{level}'}}, config: [{folders}]}}")
        },
        key: "external: ",
        never_removes: true,
    };
    generator.check();
}
