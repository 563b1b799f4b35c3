//! A desired resource as an item of a package.

use hcl_compose::manifests::to_yaml;
use hcl_lang::Value;
use krm_sdk::annotations::{LEGACY_PATH, PATH};
use krm_sdk::generated::OwnPackage;
use krm_sdk::yaml::{Entry, Mapping, Node, NodeRef, Path, Step};
use krm_sdk::{Error, KubeObject, Result};

/// It would change in every later member when one is added.
const COLLECTION_INDEX: &str = "hcl.fn.crossplane.io/collection-index";

/// Without a name it gets one from its composite's and its own, as Crossplane would generate one.
pub(crate) fn item(
    name: &str,
    body: &Value,
    composite: &Value,
    package: &OwnPackage,
) -> Result<KubeObject> {
    let text = |value: &Value, path: &[&str]| {
        let text = value.text_at(path)?;
        (!text.is_empty()).then(|| text.to_owned())
    };
    let required = |field| {
        text(body, &[field]).ok_or_else(|| Error::new(format!("it needs a string in `{field}`")))
    };
    let metadata = body.get("metadata").filter(|metadata| !metadata.is_null());
    if metadata.is_some_and(|metadata| metadata.entries().is_none()) {
        return Err(Error::new("its `metadata` must be an object"));
    }
    let name_path = &["metadata", "name"];
    let item_name = if body.at(name_path).is_none_or(Value::is_null) {
        text(composite, name_path)
            .map_or_else(|| name.to_owned(), |owner| format!("{owner}-{name}"))
    } else {
        text(body, name_path).ok_or_else(|| Error::new("its `metadata.name` must be a string"))?
    };

    // An object's keys are sorted, but people look for these first.
    let namespace = body
        .at(&["metadata", "namespace"])
        .map(|own| ("namespace", to_yaml(own)));
    let metadata = leading(
        [("name", item_name.into())]
            .into_iter()
            .chain(namespace)
            .collect(),
        metadata,
    );
    let header = vec![
        ("apiVersion", required("apiVersion")?.into()),
        ("kind", required("kind")?.into()),
    ];
    let root = leading([header, vec![("metadata", metadata)]].concat(), Some(body));
    let mut item = KubeObject::from_entry(Entry::new(root))?;
    item.remove_annotation(COLLECTION_INDEX);
    // No later run would find it there, to change or remove it.
    match file_of(&item) {
        file if !file.ends_with(".yaml") && !file.ends_with(".yml") => Err(Error::new(format!(
            "its file `{file}` must end in .yaml or .yml"
        ))),
        file if !package.has_file(&file) => {
            Err(Error::new(format!("its file `{file}` is in a subpackage")))
        }
        _ => Ok(item),
    }
}

/// A string such as `on` that has lost its quotes is still equal to us, but is a bool to Kubernetes.
pub(crate) fn quote_bool_words(item: &mut KubeObject) -> Result<()> {
    fn find(node: NodeRef<'_>, path: &mut Path, found: &mut Vec<(Path, String)>) {
        if let Some(text) = node.as_yaml_1_1_bool().and(node.as_str()) {
            found.push((path.clone(), text.to_owned()));
        }
        let fields = node
            .pairs()
            .filter_map(|(key, value)| Some((Step::from(key.text()?), value)));
        let elements = (0_usize..).map(Step::from).zip(node.items());
        for (step, child) in fields.chain(elements) {
            path.push(step);
            find(child, path, found);
            path.pop();
        }
    }
    let mut found = Vec::new();
    find(item.root(), &mut Path::new(), &mut found);
    found
        .into_iter()
        .try_for_each(|(path, text)| item.set_string(path, &text))
}

fn leading(first: Vec<(&str, Node)>, object: Option<&Value>) -> Node {
    let entries = object.and_then(Value::entries).into_iter().flatten();
    let others = entries.filter(|(key, _)| first.iter().all(|(own, _)| own != &&***key));
    let others: Vec<_> = others
        .map(|(key, value)| (&**key, to_yaml(value)))
        .collect();
    first.into_iter().chain(others).collect::<Mapping>().into()
}

/// The file for an item that is new.
pub(crate) fn file_of(item: &KubeObject) -> String {
    if let Some(file) = item.annotation(PATH).or(item.annotation(LEGACY_PATH)) {
        return file.to_owned();
    }
    let stem = format!("{}_{}", item.kind(), item.name()).to_lowercase();
    stem.replace(|c: char| !c.is_alphanumeric() && !"-.".contains(c), "_") + ".yaml"
}
