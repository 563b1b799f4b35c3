//! Measures the link check beside the whole render that it is part of, at several sizes.
//!
//! `cargo run --release -p krm-render --no-default-features --example link_check_cost`

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use krm_engine::{DEFAULT_PREFIX, Registry};
use krm_fields::links::Dangling;
use krm_render::{Job, Observer, Options, Plan, Record, Tree, Verdict};
use krm_sdk::{KubeObject, Result};

const ROUNDS: usize = 15;

const KPTFILE: &str = "\
apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: apps, annotations: {config.kubernetes.io/local-config: 'true'}}
pipeline:
  mutators:
  - {image: set-namespace, configMap: {namespace: shop}}
  - {image: set-labels, configMap: {team: tides}}
  - {image: set-annotations, configMap: {owner: tides}}
";

/// Four resources with four links, and one reference that points outside the package.
const APP: &str = "\
apiVersion: v1
kind: ServiceAccount
metadata: {name: APP, namespace: dock}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: APP, namespace: dock}
data: {level: low}
---
apiVersion: v1
kind: Service
metadata: {name: APP, namespace: dock}
spec:
  selector: {app: APP}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: APP, namespace: dock}
spec:
  selector:
    matchLabels: {app: APP}
  template:
    metadata:
      labels: {app: APP}
    spec:
      serviceAccountName: APP
      imagePullSecrets: [{name: registry}]
      containers:
      - name: main
        image: APP:1
        envFrom: [{configMapRef: {name: APP}}]
";

fn write_package(folder: &Path, resources: usize) -> Result<()> {
    fs::write(folder.join("Kptfile"), KPTFILE)?;
    for number in 0..resources / 4 {
        let name = format!("app-{number}");
        fs::write(
            folder.join(format!("{name}.yaml")),
            APP.replace("APP", &name),
        )?;
    }
    Ok(())
}

/// Keeps the list around each step, as a render does, and counts the time that this takes.
#[derive(Default)]
struct Lists(Vec<Vec<KubeObject>>, Duration);

impl Observer for Lists {
    fn finished(&mut self, _: &Record, before: &[KubeObject], after: &[KubeObject]) {
        let start = Instant::now();
        if self.0.is_empty() {
            self.0.push(before.to_vec());
        }
        self.0.push(after.to_vec());
        self.1 += start.elapsed();
    }
}

fn time_check(folder: &Path, options: &Options) -> Result<Duration> {
    let (tree, mut lists) = (Tree::of_package(folder)?, Lists::default());
    let plan = Plan::of(&tree, options)?;
    // Any other step would start a container, and the time would mean nothing.
    let mut steps = plan.packages().flat_map(|(_, steps)| steps);
    assert!(steps.all(|step| step.runner.to_string() == "built in"));
    let rendered = plan.run(tree.items(), &mut lists);
    let start = Instant::now();
    let dangling = Dangling::of(&rendered.items);
    for pair in lists.0.windows(2) {
        black_box(dangling.broken_by(&pair[0], &pair[1]));
    }
    drop(dangling);
    Ok(lists.1 + start.elapsed())
}

fn time_render(folder: &Path, options: &Options) -> Duration {
    let start = Instant::now();
    let verdict = Job::new(options.clone()).render(folder, &mut drop);
    assert_eq!(verdict, Verdict::Passed);
    start.elapsed()
}

fn main() -> Result<()> {
    let mut registry = Registry::new();
    for function in [
        set_namespace::FUNCTION,
        set_labels::FUNCTION,
        set_annotations::FUNCTION,
    ] {
        registry = registry.with_under(&[DEFAULT_PREFIX], function);
    }
    let options = Options::new(registry);
    println!("resources  render ms  check ms  added");
    for resources in [1_000, 4_000, 16_000] {
        let (mut render, mut check) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            let folder = tempfile::tempdir()?;
            write_package(folder.path(), resources)?;
            check = check.min(time_check(folder.path(), &options)?);
            render = render.min(time_render(folder.path(), &options));
        }
        let [render, check] = [render, check].map(|time| time.as_secs_f64() * 1000.0);
        let added = 100.0 * check / (render - check);
        println!("{resources:9}  {render:9.1}  {check:8.2}  {added:4.1}%");
    }
    Ok(())
}
