//! Writing a new name or namespace into a reference.

use krm_core::yaml::{NodeRef, Path, Step};
use krm_core::{Code, KubeObject, Result, Results};

use super::annotations;
use super::reference::{Form, Policy, Reference, Wanted};

/// What a reference should say from now on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit<'a> {
    /// The reference.
    pub reference: &'a Reference<'a>,
    /// The new name, if that changes.
    pub name: Option<String>,
    /// The new namespace, if that changes.
    pub namespace: Option<String>,
}

impl<'a> Edit<'a> {
    /// Gives a reference another name.
    pub fn rename(reference: &'a Reference<'a>, name: &str) -> Self {
        Self {
            reference,
            name: Some(name.to_owned()),
            namespace: None,
        }
    }

    /// The fields that it writes, each with the part that it writes there.
    fn fields(&self) -> impl Iterator<Item = (Path, &str)> {
        let name = self.name.as_deref().map(|new| (self.reference.path(), new));
        let namespace = self.namespace.as_deref();
        name.into_iter()
            .chain(namespace.and_then(|new| Some((self.reference.namespace_path()?, new))))
    }

    /// The field that we may not write, and a message that says why.
    fn obstacle(&self, item: &KubeObject, has_marks: bool, option: &str) -> Option<(Path, String)> {
        let reference = self.reference;
        let (path, new) = self.fields().find(|(path, _)| match reference.policy {
            Policy::Never => true,
            Policy::Always | Policy::Namesake if self.name.is_some() => false,
            _ => has_marks && !reference.is_depends_on() && has_setter_mark(item, path),
        })?;
        let old = &reference.name;
        let change = match self.name {
            Some(_) => format!("`{old}` is now named `{new}`"),
            None => format!("`{old}` is now in the namespace `{new}`"),
        };
        let advice = match reference.policy {
            Policy::Never if reference.is_to_built_in("CSIDriver") => {
                "a driver reports its own name, so exclude the CSIDriver from this step".to_owned()
            }
            Policy::Never if option.is_empty() => {
                "this field seems to refer to it and was not changed".to_owned()
            }
            Policy::Never => format!(
                "this field seems to refer to it and was not changed; {}",
                match field_spec(item, &path) {
                    Some(spec) => format!("to change it, add {spec} to `{option}`"),
                    None => format!(
                        "edit it, since a field spec in `{option}` would change the whole list"
                    ),
                }
            ),
            _ => "this field belongs to a setter and was not changed; change the setter's value"
                .to_owned(),
        };
        Some((path, format!("{change}, but {advice}")))
    }
}

/// A field spec for one field, as a user would write it. A field spec cannot pick one element of a
/// list, so there is none for a field in a list of several: it would overwrite the others too.
pub(super) fn field_spec(item: &KubeObject, path: &Path) -> Option<String> {
    for (depth, step) in path.steps().iter().enumerate() {
        if matches!(step, Step::Index(_)) && item.at(&path.steps()[..depth])?.len() > 1 {
            return None;
        }
    }
    let keys = path.steps().iter().filter_map(|step| match step {
        Step::Key(key) => Some(key.replace('/', r"\/")),
        Step::Index(_) => None,
    });
    let list = match path.steps().last() {
        Some(Step::Index(_)) => "/*",
        _ => "",
    };
    let keys = keys.collect::<Vec<_>>().join("/");
    Some(format!("`{{kind: {}, path: {keys}{list}}}`", item.kind()))
}

/// What the comment of a field has if the field belongs to a setter.
pub const SETTER_MARK: &str = "kpt-set:";

/// Whether a `# kpt-set:` comment marks a field, or the list that it is an element of.
pub fn has_setter_mark(item: &KubeObject, path: &Path) -> bool {
    let is_marked = |path: &[Step]| {
        item.line_comment(path)
            .is_some_and(|comment| comment.contains(SETTER_MARK))
    };
    match path.steps() {
        whole @ [list @ .., Step::Index(_)] => is_marked(list) || is_marked(whole),
        whole => is_marked(whole),
    }
}

/// Makes the edits, which must be in the order of [`Links::references`](super::Links::references),
/// and returns those that were made. An edit that may not be made is reported. `option` is
/// the field of the function's config that takes field specs.
pub fn apply_edits<'a>(
    edits: &[Edit<'a>],
    items: &mut [KubeObject],
    option: &str,
    results: &mut Results,
) -> Result<Vec<Edit<'a>>> {
    let mut made = Vec::new();
    for of_item in edits.chunk_by(|a, b| a.reference.source == b.reference.source) {
        let item = &mut items[of_item[0].reference.source];
        let has_marks = item.root().may_have_comment(SETTER_MARK);
        for of_field in of_item.chunk_by(|a, b| a.reference.trail == b.reference.trail) {
            let obstacle = |edit: &Edit<'_>| edit.obstacle(item, has_marks, option);
            if let Some((path, message)) = of_field.iter().find_map(obstacle) {
                let reference = of_field[0].reference;
                if reference.is_certain() || reference.wanted == Wanted::BuiltIn("CSIDriver") {
                    results.fault(Code::BrokenLink, message).at(item, path);
                } else {
                    results
                        .warning(message)
                        .coded(Code::DoubtfulLink)
                        .at(item, path);
                }
            } else {
                write_field(item, of_field)?;
                made.extend_from_slice(of_field);
            }
        }
    }
    Ok(made)
}

fn write_field(item: &mut KubeObject, edits: &[Edit<'_>]) -> Result<()> {
    let (edit, reference) = (&edits[0], edits[0].reference);
    let path = reference.path();
    let old = item.at(&path).and_then(NodeRef::text).unwrap_or_default();
    let name = edit.name.as_deref().unwrap_or(&reference.name);
    let namespace = edit.namespace.as_deref().or(reference.namespace.as_deref());
    let new = match (reference.form, namespace) {
        (Form::DependsOn(_), _) => annotations::edited_depends_on(old, edits),
        (Form::Mutation(_), _) => annotations::edited_mutation(old, edits)?,
        (Form::Qualified, Some(namespace)) => format!("{namespace}/{name}"),
        (Form::Host, Some(namespace)) => {
            let domain = old.splitn(3, '.').nth(2).unwrap_or_default();
            format!("{name}.{namespace}.{domain}")
        }
        _ => {
            return edit
                .fields()
                .try_for_each(|(path, new)| item.set_string(path, new));
        }
    };
    item.set_string(path, &new)
}
