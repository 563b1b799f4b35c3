//! Makes a Folder of each branch of a hierarchy's tree.

use std::collections::HashMap;

use krm_sdk::annotations::{DEPENDS_ON, LOCAL_CONFIG, UPSTREAM_IDENTIFIER};
use krm_sdk::{Context, KubeObject, Result};

use crate::hierarchy::{Hierarchy, Parent, Version};
use crate::tree::{self, Branch, MAX_DEPTH};

pub(crate) const GROUP: &str = "resourcemanager.cnrm.cloud.google.com";

/// Subtrees multiply, so a few lines can describe more folders than memory holds.
const MAX_FOLDERS: usize = 100_000;

/// The annotations that describe the hierarchy itself, beside the host's.
const NOT_INHERITED: [&str; 3] = [LOCAL_CONFIG, UPSTREAM_IDENTIFIER, "config.k8s.io/function"];

/// The Folders of a hierarchy, each before its children.
pub(crate) fn generate(context: &Context, hierarchy: Hierarchy<'_>) -> Result<Vec<KubeObject>> {
    let root = hierarchy.root()?;
    let inherited = hierarchy
        .object
        .user_annotations()
        .filter(|(key, _)| hierarchy.version != Version::V1alpha1 && !NOT_INHERITED.contains(key));
    let mut generator = Generator {
        context,
        hierarchy,
        inherited: inherited.collect(),
        display_names: HashMap::new(),
        folders: Vec::new(),
    };
    generator.add_all(&tree::read(hierarchy)?, root, 1)?;
    Ok(generator.folders)
}

struct Generator<'a> {
    context: &'a Context,
    hierarchy: Hierarchy<'a>,
    inherited: Vec<(&'a str, &'a str)>,
    /// The name as written of each Folder so far, by its `metadata.name`.
    display_names: HashMap<String, &'a str>,
    folders: Vec<KubeObject>,
}

impl<'a> Generator<'a> {
    fn add_all(&mut self, branches: &[Branch<'a>], parent: Parent<'_>, level: usize) -> Result<()> {
        for branch in branches {
            self.context.check_deadline()?;
            if level > MAX_DEPTH {
                return Err(tree::too_deep(self.hierarchy, &branch.path));
            }
            if self.folders.len() == MAX_FOLDERS {
                let problem = format!("has more than {MAX_FOLDERS} folders");
                return Err(self.hierarchy.error("spec.config", problem));
            }
            let name = self.claim_name(branch, parent)?;
            self.folders.push(self.folder(&name, branch.name, parent)?);
            self.add_all(&branch.children, Parent::Generated(&name), level + 1)?;
        }
        Ok(())
    }

    /// The `metadata.name` for a branch, which no other branch may have.
    fn claim_name(&mut self, branch: &Branch<'a>, parent: Parent<'_>) -> Result<String> {
        let own_part = clean(branch.name);
        if own_part.is_empty() {
            let problem = format!(
                "has the folder \"{}\", which gives no resource name; add a letter from a to z, \
                 or a digit",
                branch.name
            );
            return Err(self.hierarchy.error(&branch.path, problem));
        }
        let name = match parent {
            Parent::Generated(parent) => format!("{parent}.{own_part}"),
            _ => own_part,
        };
        if let Some(earlier) = self.display_names.insert(name.clone(), branch.name) {
            let problem = format!(
                "has the folders \"{earlier}\" and \"{}\", which would both be named `{name}`; \
                 rename one of them",
                branch.name
            );
            return Err(self.hierarchy.error(&branch.path, problem));
        }
        Ok(name)
    }

    fn folder(&self, name: &str, display_name: &str, parent: Parent<'_>) -> Result<KubeObject> {
        let source = self.hierarchy.object;
        let mut folder = KubeObject::new(&format!("{GROUP}/v1beta1"), "Folder", name);
        if let Some(namespace) = source.namespace().filter(|namespace| !namespace.is_empty()) {
            folder.set_namespace(namespace)?;
        }
        if !self.inherited.is_empty() {
            folder.set_strings("metadata.annotations", self.inherited.iter().copied())?;
        }
        folder.set_string("spec.displayName", display_name)?;
        if self.hierarchy.version == Version::V1alpha3 {
            self.name_parent_in_spec(&mut folder, parent)?;
        } else {
            name_parent_in_annotation(&mut folder, parent)?;
        }
        if let Some(package) = source.package() {
            folder.set_package(package);
        }
        Ok(folder)
    }

    fn name_parent_in_spec(&self, folder: &mut KubeObject, parent: Parent<'_>) -> Result<()> {
        match parent {
            Parent::Organization(id) => folder.set_string("spec.organizationRef.external", id),
            Parent::ExternalFolder(id) => folder.set_string("spec.folderRef.external", id),
            Parent::Generated(name) => {
                // No release of the Go function writes this annotation.
                if self.context.tag_is_in("unstable")
                    && let Some(namespace) = folder.namespace()
                {
                    let reference = format!("{GROUP}/namespaces/{namespace}/Folder/{name}");
                    folder.set_annotation(DEPENDS_ON, &reference)?;
                }
                folder.set_string("spec.folderRef.name", name)
            }
        }
    }
}

fn name_parent_in_annotation(folder: &mut KubeObject, parent: Parent<'_>) -> Result<()> {
    let (key, parent) = match parent {
        Parent::Organization(id) => ("cnrm.cloud.google.com/organization-id", id),
        Parent::ExternalFolder(parent) | Parent::Generated(parent) => {
            ("cnrm.cloud.google.com/folder-ref", parent)
        }
    };
    folder.set_annotation(key, &clean(parent))
}

/// Keeps only the characters that a resource's name may have: `Team "One"` becomes `team-one`.
pub(crate) fn clean(name: &str) -> String {
    let mut name = name.to_lowercase().replace(['_', ' '], "-");
    name.retain(|character| matches!(character, 'a'..='z' | '0'..='9' | '.' | '-'));
    name
}
