//! ExpansionTemplates, which say what a controller would make of a resource.

use krm_admission::Resource;
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result, Results, Severity};
use serde::Deserialize;

use crate::actions;

pub(crate) struct Expansion<'a> {
    pub(crate) object: &'a KubeObject,
    applies_to: Vec<Kinds>,
    source: Path,
    generated: Generated<'a>,
    /// Replaces that of every constraint, for what this template generates.
    pub(crate) severity: Option<Severity>,
}

#[derive(Deserialize)]
struct Kinds {
    groups: Vec<String>,
    versions: Vec<String>,
    kinds: Vec<String>,
}

struct Generated<'a> {
    group: &'a str,
    version: &'a str,
    kind: &'a str,
}

/// Each faulty template is reported and left out.
pub(crate) fn load<'a>(items: &'a [KubeObject], results: &mut Results) -> Vec<Expansion<'a>> {
    let mut expansions = Vec::new();
    for object in items {
        if object.is("expansion.gatekeeper.sh", "ExpansionTemplate") {
            match Expansion::read(object, results) {
                Ok(expansion) => expansions.push(expansion),
                Err(error) => drop(results.push(error)),
            }
        }
    }
    expansions
}

impl<'a> Expansion<'a> {
    fn read(object: &'a KubeObject, results: &mut Results) -> Result<Self> {
        let missing =
            |path: &str| Error::new(format!("an ExpansionTemplate needs {path}")).at(object, path);
        let required = |path: &str| {
            let text = object.get::<&str>(path)?.filter(|text| !text.is_empty());
            text.ok_or_else(|| missing(path))
        };
        let mut source = Path::new();
        for key in required("spec.templateSource")?.split('.') {
            source.push(key);
        }
        let action = object.get::<&str>("spec.enforcementAction")?;
        let action = action.filter(|action| !action.is_empty());
        Ok(Self {
            object,
            applies_to: object
                .get("spec.applyTo")?
                .ok_or_else(|| missing("spec.applyTo"))?,
            source,
            generated: Generated {
                group: object.get("spec.generatedGVK.group")?.unwrap_or_default(),
                version: required("spec.generatedGVK.version")?,
                kind: required("spec.generatedGVK.kind")?,
            },
            severity: action.map(|action| {
                actions::severity_of(action, object, "spec.enforcementAction".into(), results)
            }),
        })
    }

    /// What the template makes of a resource, if it applies to it.
    pub(crate) fn expand(&self, resource: &Resource<'a>) -> Result<Option<Resource<'a>>> {
        let has = |list: &[String], name: &str| list.iter().any(|entry| entry == name);
        let applies = self.applies_to.iter().any(|entry| {
            has(&entry.groups, resource.group)
                && has(&entry.versions, resource.version)
                && has(&entry.kinds, resource.kind)
        });
        if !applies {
            return Ok(None);
        }
        let Generated {
            group,
            version,
            kind,
        } = self.generated;
        let generated = resource.generated(self.source.clone(), group, version, kind);
        generated.map(Some).ok_or_else(|| {
            let (name, source) = (self.object.name(), &self.source);
            let message = format!("the ExpansionTemplate {name} finds no template at {source}");
            Error::new(message).at(resource.item, &resource.path)
        })
    }
}
