//! Gives resources the namespace of their release, as `helm install` does.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use krm_sdk::{KubeObject, Result, Results, Scope, input};

use crate::config::{Chart, non_empty};
use crate::resource::Resource;

/// The scope of each custom kind whose definition has been seen, by its group and its name.
#[derive(Default)]
pub(crate) struct Scopes(HashMap<(String, String), Scope>);

impl Scopes {
    pub(crate) fn learn(&mut self, object: &KubeObject) {
        if !object.is("apiextensions.k8s.io", "CustomResourceDefinition") {
            return;
        }
        let text = |path| object.at(path).and_then(|it| it.text()).unwrap_or_default();
        let scope = match text("spec.scope") {
            "Cluster" => Scope::Cluster,
            _ => Scope::Namespaced,
        };
        let kind = (
            text("spec.group").to_owned(),
            text("spec.names.kind").to_owned(),
        );
        self.0.insert(kind, scope);
    }

    /// helm prints a chart's `crds` folder only on request. It reports a broken file there by itself.
    pub(crate) fn learn_from_chart(&mut self, chart: &Path) {
        for entry in chart
            .join("crds")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            if entry.path().is_file()
                && let Ok(objects) = input::read_file(entry.path()).map(KubeObject::parse_all)
            {
                for object in objects.iter().flatten() {
                    self.learn(object);
                }
            }
        }
    }

    fn of(&self, object: &KubeObject) -> Option<Scope> {
        let (group, kind) = (object.group(), object.kind());
        Scope::of(group, kind).or_else(|| self.0.get(&(group.to_owned(), kind.to_owned())).copied())
    }
}

/// A release without a `namespace` goes wherever it is applied, so its resources get none.
pub(crate) fn fill_in(
    resources: &mut [Resource],
    charts: &[Chart],
    scopes: &Scopes,
    results: &mut Results,
) -> Result<()> {
    let mut notes = BTreeSet::new();
    for Resource {
        object,
        twin,
        release,
        ..
    } in resources
    {
        let Some(namespace) = non_empty(&charts[*release].options.namespace) else {
            continue;
        };
        if object.namespace().and_then(non_empty).is_some() {
            continue;
        }
        let scope = scopes.of(object).unwrap_or_else(|| {
            let (scope, word) = match seems_cluster_wide(object) {
                true => (Scope::Cluster, "cluster-wide"),
                false => (Scope::Namespaced, "namespaced"),
            };
            let kind = object.kind();
            notes.insert(format!(
                "took the kind {kind} for {word}, since its CRD is not in the package"
            ));
            scope
        });
        if scope == Scope::Namespaced {
            object.set_namespace(namespace)?;
            twin.set_namespace(namespace)?;
        }
    }
    for note in notes {
        results.info(note);
    }
    Ok(())
}

/// A cluster drops a needless namespace, but a missing one sends the resource elsewhere. So only a name
/// such as `ClusterIssuer` counts, and not in Cluster API, whose kinds are about clusters.
fn seems_cluster_wide(object: &KubeObject) -> bool {
    let rest = object.kind().strip_prefix("Cluster");
    rest.is_some_and(|rest| !rest.is_empty()) && !object.group().ends_with("cluster.x-k8s.io")
}
