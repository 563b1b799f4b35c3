//! An object's identity, labels and annotations.

use krm_yaml::NodeRef;

use crate::annotations::{LOCAL_CONFIG, UPSTREAM_IDENTIFIER, is_host};
use crate::{Error, KubeObject, ResourceId, ResourceRef, Result, Scope};

/// A number or boolean counts as its text, and null as absent.
#[inline(always)]
fn text(node: Option<NodeRef<'_>>) -> Option<&str> {
    let node = node?;
    node.text()
        .filter(|text| text.len() > "null".len() || !node.is_null())
}

impl KubeObject {
    #[inline(always)]
    fn metadata(&self, key: &str) -> Option<NodeRef<'_>> {
        self.root().get_constant("metadata")?.get_constant(key)
    }

    /// The `apiVersion`, such as `apps/v1`. It is empty if the resource has none.
    pub fn api_version(&self) -> &str {
        text(self.root().get_constant("apiVersion")).unwrap_or_default()
    }

    /// The group of its `apiVersion`. The core group is empty.
    pub fn group(&self) -> &str {
        let api_version = self.api_version();
        let slash = api_version.bytes().position(|byte| byte == b'/');
        &api_version[..slash.unwrap_or(0)]
    }

    /// The version of its `apiVersion`.
    pub fn version(&self) -> &str {
        let api_version = self.api_version();
        api_version
            .split_once('/')
            .map_or(api_version, |(_, version)| version)
    }

    /// The `kind`. It is empty if the resource has none.
    pub fn kind(&self) -> &str {
        text(self.root().get_constant("kind")).unwrap_or_default()
    }

    /// The `metadata.name`. It is empty if the resource has none.
    pub fn name(&self) -> &str {
        text(self.metadata("name")).unwrap_or_default()
    }

    /// Its `metadata.generateName`, from which a cluster makes a name if it has none.
    pub fn generate_name(&self) -> Option<&str> {
        text(self.metadata("generateName")).filter(|prefix| !prefix.is_empty())
    }

    /// Its `metadata.namespace`, if that is there and not null.
    pub fn namespace(&self) -> Option<&str> {
        text(self.metadata("namespace"))
    }

    /// Whether it has exactly this group and kind, in any version. The core group is `""`.
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    /// Whether it is a package's Kptfile.
    pub fn is_kptfile(&self) -> bool {
        self.is("kpt.dev", "Kptfile")
    }

    /// Whether it is one of kustomize's own files, which need no `apiVersion`, kind or name.
    pub fn is_kustomization(&self) -> bool {
        let has_the_name = |file: &str| {
            let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
            ["kustomization.yaml", "kustomization.yml", "Kustomization"].contains(&name)
        };
        match (self.group(), self.kind()) {
            ("kustomize.config.k8s.io", _) | ("", "Kustomization") => true,
            (_, "") | ("", "Component") => self.file().is_some_and(has_the_name),
            _ => false,
        }
    }

    /// Whether it is a [kustomization](Self::is_kustomization) that has no `kind`, and so is no resource.
    pub fn is_bare_kustomization(&self) -> bool {
        self.kind().is_empty() && self.is_kustomization()
    }

    /// Whether it is a Secret, whose values no message may show.
    pub fn is_secret(&self) -> bool {
        self.kind() == "Secret"
    }

    /// Whether it is the ConfigMap in which kpt and Porch tell functions the package's name.
    pub fn is_package_context(&self) -> bool {
        self.is("", "ConfigMap") && self.name() == "kptfile.kpt.dev"
    }

    /// Whether it is marked as not meant for a cluster.
    pub fn is_local_config(&self) -> bool {
        let written = self
            .metadata("annotations")
            .and_then(|all| all.get_constant(LOCAL_CONFIG));
        written
            .and_then(entry_text)
            .is_some_and(|value| !matches!(value, "" | "false"))
    }

    /// Whether it lives in a namespace. A kind that Kubernetes does not define does so if it names one.
    pub fn is_namespaced(&self) -> bool {
        match Scope::of(self.group(), self.kind()) {
            Some(scope) => scope == Scope::Namespaced,
            None => self.namespace().is_some(),
        }
    }

    /// What identifies it in a cluster.
    pub fn id(&self) -> ResourceId {
        let written = self.namespace().filter(|namespace| !namespace.is_empty());
        let namespace = self.is_namespaced().then_some(written.unwrap_or("default"));
        ResourceId::new(self.group(), self.kind(), namespace, self.name())
    }

    /// What identified it in the upstream package, if `kpt pkg get` recorded that.
    pub fn upstream_id(&self) -> Option<ResourceId> {
        ResourceId::parse(self.annotation(UPSTREAM_IDENTIFIER)?)
    }

    /// Its [`upstream_id`](Self::upstream_id), or else its [`id`](Self::id).
    pub fn origin_id(&self) -> ResourceId {
        self.upstream_id().unwrap_or_else(|| self.id())
    }

    /// The identity by which a result names this resource.
    pub fn reference(&self) -> ResourceRef {
        ResourceRef {
            api_version: self.api_version().to_owned(),
            kind: self.kind().to_owned(),
            name: self.name().to_owned(),
            namespace: self.namespace().unwrap_or_default().to_owned(),
        }
    }

    /// Sets its `apiVersion`.
    pub fn set_api_version(&mut self, api_version: &str) -> Result<()> {
        self.set_string(["apiVersion"], api_version)
    }

    /// Sets its `kind`.
    pub fn set_kind(&mut self, kind: &str) -> Result<()> {
        self.set_string(["kind"], kind)
    }

    /// Sets `metadata.name`. References in other resources do not follow.
    pub fn set_name(&mut self, name: &str) -> Result<()> {
        self.set_string(["metadata", "name"], name)
    }

    /// Sets `metadata.namespace`. References in other resources do not follow.
    pub fn set_namespace(&mut self, namespace: &str) -> Result<()> {
        self.set_string(["metadata", "namespace"], namespace)
    }

    /// The value of a label. Null is empty, and a number or boolean is its text.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata("labels")?.get(key).and_then(entry_text)
    }

    /// Its labels, in their order.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.string_map("labels")
    }

    /// Sets a label. A new one goes last.
    pub fn set_label(&mut self, key: &str, value: &str) -> Result<()> {
        self.set_string(["metadata", "labels", key], value)
    }

    /// Removes a label, and `labels` if it was the last. Returns whether it was there.
    pub fn remove_label(&mut self, key: &str) -> bool {
        self.remove_from("labels", key)
    }

    /// The value of an annotation. Null is empty, and a number or boolean is its text.
    ///
    /// The annotations for the file, the index and the package have a value under every host, even
    /// one that keeps them beside the tree. [`file`](Self::file) is the plainer way to ask.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.written_annotation(key)
            .or_else(|| self.placement_annotation(key))
    }

    /// An annotation that is in the tree itself. This is for hosts.
    #[doc(hidden)]
    pub fn written_annotation(&self, key: &str) -> Option<&str> {
        self.first_annotation([key])
    }

    pub(super) fn first_annotation<const N: usize>(&self, keys: [&str; N]) -> Option<&str> {
        let annotations = self.metadata("annotations")?;
        keys.into_iter()
            .find_map(|key| annotations.get(key).and_then(entry_text))
    }

    /// Every annotation in order, including those that the host added for this call. Hosts add
    /// different ones, so prefer [`user_annotations`](Self::user_annotations) to count or copy them.
    pub fn annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.written_annotations()
            .chain(self.unwritten_annotations())
    }

    /// The annotations that the resource has in its file, which are the same under every host.
    pub fn user_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.written_annotations().filter(|(key, _)| !is_host(key))
    }

    /// The annotations in its tree that only belong on the wire.
    pub(crate) fn host_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.written_annotations().filter(|(key, _)| is_host(key))
    }

    /// The annotations that are in the tree itself. This is for hosts.
    #[doc(hidden)]
    pub fn written_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.string_map("annotations")
    }

    /// Sets an annotation. A new one goes last. The upstream identifier is refused.
    pub fn set_annotation(&mut self, key: &str, value: &str) -> Result<()> {
        let path = ["metadata", "annotations", key];
        if key == UPSTREAM_IDENTIFIER && self.annotation(key) != Some(value) {
            let message = "only kpt may set this annotation, since it merges updates by it";
            return Err(Error::new(message).at(self, path));
        }
        self.set_string(path, value)
    }

    /// Removes an annotation, and `annotations` if it was the last. Returns whether it was there.
    pub fn remove_annotation(&mut self, key: &str) -> bool {
        if self.placement_annotation(key).is_some() {
            self.move_placement_into_tree();
        }
        self.remove_from("annotations", key)
    }

    fn string_map(&self, name: &str) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.metadata(name).into_iter().flat_map(NodeRef::fields);
        pairs.filter_map(|(key, value)| Some((key, entry_text(value)?)))
    }

    pub(super) fn remove_from(&mut self, map: &str, key: &str) -> bool {
        let was_there = self.metadata(map).and_then(|map| map.get(key)).is_some();
        if was_there {
            self.remove(["metadata", map, key]);
            if self.metadata(map).is_some_and(NodeRef::is_empty) {
                self.remove(["metadata", map]);
            }
        }
        was_there
    }
}

fn entry_text(value: NodeRef<'_>) -> Option<&str> {
    if value.is_null() {
        Some("")
    } else {
        value.text()
    }
}
