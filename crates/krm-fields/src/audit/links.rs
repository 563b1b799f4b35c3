//! Finding the links that a run has broken, and the step that broke each.

use foldhash::{HashMap, HashSet, HashSetExt};
use krm_core::annotations::LOCAL_CONFIG;
use krm_core::yaml::{Path, Step};
use krm_core::{Code, Context, Finding, KubeObject, ResourceList, Severity};

use super::{Audit, Edit, Found, with_code};
use crate::links::{Broken, Dangling, unhashed_name};

/// Whether links find a resource by this field. A change of any other needs no [`report_broken_links`].
pub fn may_break_links(field: &Path) -> bool {
    match field.steps() {
        [Step::Key(key)] => key == "kind" || key == "apiVersion",
        [Step::Key(map), Step::Key(key)] => {
            map == "metadata" && (key == "name" || key == "namespace")
        }
        [.., Step::Key(map), Step::Key(key)] => map == "labels" || key == LOCAL_CONFIG,
        _ => false,
    }
}

/// Reports the links that a function has certainly broken, for one that can rename a resource and
/// does not follow links. `before` is the items that it was given.
pub fn report_broken_links(context: &Context, before: &[KubeObject], list: &mut ResourceList) {
    // Such a host audits the run itself, and sees the resources that it did not send too.
    if !context.is_own_program() && context.allowed().has(Code::BrokenLink) {
        return;
    }
    let broken = Dangling::of(&list.items).broken_by(before, &list.items);
    for link in broken.into_iter().filter(|link| link.is_certain) {
        list.results.push(finding_for(link, &list.items));
    }
}

/// A field, by the text of its resource's reference and of its path.
type Field = (String, String);

fn field_of(result: &Finding) -> Option<Field> {
    Some((
        result.resource_ref.as_ref()?.to_string(),
        result.field.as_ref()?.path.clone(),
    ))
}

/// The fields that a result about a link can name: the link's own, and the namespace beside it.
fn fields_of(item: &KubeObject, path: &Path) -> [Field; 2] {
    let mut map = path.clone();
    map.pop();
    [path.clone(), map.with("namespace")]
        .map(|path| (item.reference().to_string(), path.to_string()))
}

impl<'a> Audit<'a> {
    pub(super) fn links(&self) -> Vec<Found> {
        let may_be_unhashed = || self.end.iter().any(|item| unhashed_name(item).is_some());
        if self.edits.is_empty() && !may_be_unhashed() {
            return Vec::new();
        }
        let dangling = Dangling::of(self.end);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for (number, edit) in self.edits.iter().enumerate().rev() {
            let broken = dangling.broken_by(edit.before, edit.after);
            let findings = self.findings_of(edit, broken, &mut seen);
            found.extend(findings.into_iter().map(|finding| Found {
                edit: Some(number),
                finding,
            }));
        }
        if self.has_partial_steps {
            let mut broken = dangling.broken_by(self.start, self.end);
            broken.retain(|link| !seen.contains(&(link.source, link.path.clone())));
            let editors = std::cell::LazyCell::new(|| Editors::of(self.edits));
            for link in broken {
                let edit =
                    editors.of_link(&self.start[link.old_target], &self.start[link.old_source]);
                found.push(Found {
                    edit,
                    finding: finding_for(link, self.end),
                });
            }
        }
        let reported: HashSet<_> = found
            .iter()
            .filter_map(|each| field_of(&each.finding))
            .collect();
        for finding in dangling.unhashed_names() {
            if field_of(&finding).is_none_or(|field| !reported.contains(&field)) {
                found.push(Found {
                    edit: None,
                    finding,
                });
            }
        }
        found
    }

    /// What to say of the links that one step broke for good. A step's own words come first, since
    /// it knows why. `seen` has the fields that a later step has been blamed for.
    fn findings_of(
        &self,
        edit: &Edit<'a>,
        mut broken: Vec<Broken>,
        seen: &mut HashSet<(usize, Path)>,
    ) -> Vec<Finding> {
        let fields_in = |links: &[Broken]| -> HashSet<Field> {
            links
                .iter()
                .flat_map(|link| fields_of(&edit.after[link.step_source], &link.step_path))
                .collect()
        };
        let mut findings: Vec<_> = with_code(edit.held_back, Code::BrokenLink)
            .cloned()
            .collect();
        if !findings.is_empty() {
            let at_first = fields_in(&Dangling::of(edit.after).broken_by(edit.before, edit.after));
            let lasting = fields_in(&broken);
            let is_repaired = |field: Field| at_first.contains(&field) && !lasting.contains(&field);
            findings.retain(|finding| !field_of(finding).is_some_and(is_repaired));
        }
        if broken.is_empty() {
            return findings;
        }
        let results = edit.shown.iter().chain(edit.held_back);
        let said: HashMap<_, _> = results
            .filter(|result| result.severity != Severity::Info)
            .filter_map(|result| Some((field_of(result)?, result.code)))
            .collect();
        broken.sort_by_key(|link| link.source);
        for link in broken {
            let fields = fields_of(&edit.after[link.step_source], &link.step_path);
            let mut codes = fields.iter().filter_map(|field| said.get(field));
            let is_said = codes.any(|code| !link.is_certain || *code == Some(Code::BrokenLink));
            if seen.insert((link.source, link.path.clone())) && !is_said {
                findings.push(finding_for(link, self.end));
            }
        }
        findings
    }
}

fn finding_for(link: Broken, end: &[KubeObject]) -> Finding {
    let mut finding = Finding::fault(Code::BrokenLink, link.message);
    if !link.is_certain {
        finding = Finding::new(Severity::Warning, finding.message);
        finding.coded(Code::DoubtfulLink);
    }
    finding
        .unless_allowed_by(&link.target)
        .at(&end[link.source], link.path);
    finding
}

type Place<'a> = (Option<&'a str>, Option<&'a str>, Option<usize>);

/// Which step changed each resource first, by the place of the resource.
#[derive(Default)]
struct Editors<'a> {
    /// The step that removed, renamed or moved it.
    of_identity: HashMap<Place<'a>, usize>,
    of_anything: HashMap<Place<'a>, usize>,
}

impl<'a> Editors<'a> {
    fn of(edits: &[Edit<'a>]) -> Self {
        let mut editors = Self::default();
        for (number, Edit { before, after, .. }) in edits.iter().enumerate().rev() {
            let after: HashMap<_, _> = after.iter().map(|item| (item.place(), item)).collect();
            for old in *before {
                let new = after.get(&old.place());
                if new.is_none_or(|new| new.reference() != old.reference()) {
                    editors.of_identity.insert(old.place(), number);
                } else if new != Some(&old) {
                    editors.of_anything.insert(old.place(), number);
                }
            }
        }
        editors
    }

    fn of_link(&self, target: &'a KubeObject, source: &'a KubeObject) -> Option<usize> {
        [&self.of_identity, &self.of_anything]
            .into_iter()
            .find_map(|steps| steps.get(&target.place()).or(steps.get(&source.place())))
            .copied()
    }
}
