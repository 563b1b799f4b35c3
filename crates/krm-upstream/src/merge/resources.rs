//! Matching the resources of the versions, and putting the merged ones in their files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use krm_core::annotations::GENERATED_BY;
use krm_core::generated::has_fingerprint;
use krm_core::yaml::{Document, Entry, Path};
use krm_core::{Error, KubeObject, Result};
use krm_fields::types::FieldTypes;
use krm_package::snapshot::Snapshot;

use super::files::{Parsed, Resource};
use super::pairing::{self, Likeness, Member, weave};
use super::soundness::{data_of, repeated_keys, roots_of};
use super::values::{Merger, Outcome, Sides, Slot};
use super::{Referee, Versions, lines};
use crate::records::{align, origin_of};

/// kpt's identity of a resource, apart from its file. A package has one Kptfile, whatever its name.
fn identity(resource: &Resource, has_namespace: bool) -> String {
    let object = &resource.object;
    let (namespace, name) = if object.is_kptfile() {
        ("", "")
    } else {
        origin_of(object)
    };
    [
        resource.package.as_str(),
        object.group(),
        object.kind(),
        if has_namespace { namespace } else { "" },
        name,
    ]
    .join("\0")
}

fn members_of(Parsed([base, rendered, local, upstream]): &Parsed) -> Result<Vec<Member>> {
    let in_file = |it: &Resource| format!("{}{}", it.path, &identity(it, true)[it.package.len()..]);
    let likenesses = [
        // A person who copies a resource copies its records too.
        Likeness::in_order(|it: &Resource| {
            Some(format!("{}\0{}", in_file(it), it.object.reference()))
        }),
        Likeness::unique(|it| Some(in_file(it))),
        Likeness::unique(|it| Some(identity(it, true))),
        Likeness::unique(|it| Some(identity(it, false))),
    ];
    let rendered_of = pairing::pair(
        &pairing::except(&base.resources, []),
        &pairing::except(&rendered.resources, []),
        &likenesses,
    );
    let versions = [base, rendered, local, upstream].map(|it| it.resources.as_slice());
    let members = pairing::members(versions, &rendered_of, &likenesses);

    let mut strays = HashMap::<_, Vec<_>>::new();
    for stray in members
        .iter()
        .filter(|it| it.base.is_none())
        .filter_map(|it| it.local)
    {
        strays
            .entry(identity(&local.resources[stray], true))
            .or_default()
            .push(&local.resources[stray].object);
    }
    for lost in members
        .iter()
        .filter(|it| it.local.is_none())
        .filter_map(|it| it.base)
    {
        if let Some([_, second, ..]) = strays
            .get(&identity(&base.resources[lost], true))
            .map(Vec::as_slice)
        {
            let message = "several resources have the records of one upstream resource; remove the `kpt-merge` comment and the `upstream-identifier` annotation from the copies";
            return Err(Error::new(message).at(second, "metadata"));
        }
    }
    Ok(members)
}

/// One resource in every version that has it, with records that make no difference.
struct Aligned([Option<KubeObject>; 4]);

impl Aligned {
    fn of(parsed: &Parsed, member: Member) -> Result<Self> {
        let mut objects = resources_of(parsed, member).map(|it| it.map(|it| it.object.clone()));
        if let Some(local) = objects[2].clone() {
            let origin = objects[0].clone();
            for other in objects.iter_mut().flatten() {
                let origin = origin.clone().unwrap_or_else(|| other.clone());
                align(other, &origin, &local)?;
            }
        }
        Ok(Self(objects))
    }

    fn sides(&self) -> Sides<'_> {
        let [base, rendered, local, upstream] = self
            .0
            .each_ref()
            .map(|it| it.as_ref().map(|it| Slot::of(it.entry().view())));
        Sides {
            base,
            rendered,
            local,
            upstream,
        }
    }
}

fn resources_of(parsed: &Parsed, member: Member) -> [Option<&Resource>; 4] {
    let positions = [member.base, member.rendered, member.local, member.upstream];
    [0, 1, 2, 3].map(|side| Some(&parsed.0[side].resources[positions[side]?]))
}

fn is_generated(object: &KubeObject) -> bool {
    object.annotation(GENERATED_BY).is_some() || has_fingerprint(object)
}

/// The files with a resource that a person has changed, added or removed.
pub(super) fn edited_files(parsed: &Parsed) -> Result<BTreeSet<String>> {
    let mut edited = BTreeSet::new();
    for member in members_of(parsed)? {
        let [base, _, local, _] = resources_of(parsed, member);
        let is_moved = base
            .zip(local)
            .is_some_and(|(base, local)| base.path != local.path);
        if is_moved || Aligned::of(parsed, member)?.sides().is_edited() {
            edited.extend(base.into_iter().chain(local).map(|it| it.path.clone()));
        }
    }
    Ok(edited)
}

/// The merged files, of those that merge by resources.
pub(super) fn merge(
    versions: Versions<'_>,
    parsed: &Parsed,
    referee: &mut Referee,
) -> Result<Snapshot> {
    let members = members_of(parsed)?;
    let [.., local, upstream] = &parsed.0;
    let all = Vec::from_iter(
        upstream
            .resources
            .iter()
            .chain(&local.resources)
            .map(|it| it.object.clone()),
    );
    let types = FieldTypes::of(&all);
    let mut by_file = BTreeMap::<&str, Vec<(Member, Entry)>>::new();
    // A file that nothing local has touched is upstream's, to the byte.
    let is_touched = |path: &&String| versions.local.get(*path) != versions.base.get(*path);
    let mut touched = BTreeSet::from_iter(
        versions
            .paths()
            .into_iter()
            .filter(is_touched)
            .map(String::as_str),
    );
    for member in members {
        let [base, _, own, new] = resources_of(parsed, member);
        let Some(subject) = own.or(new) else {
            continue;
        };
        let paths = [base, own, new]
            .into_iter()
            .flatten()
            .map(|it| it.path.as_str());
        if base.map(|it| &it.path) != own.map(|it| &it.path)
            || paths.clone().any(|path| touched.contains(path))
        {
            touched.extend(paths);
        }
        let resource_type = types.of_resource(&subject.object);
        let mut merger = Merger {
            referee,
            resource: &subject.object,
            resource_type,
            path: Path::new(),
        };
        let is_now_written = new.is_some_and(|it| !is_generated(&it.object))
            && own.is_some_and(|it| is_generated(&it.object));
        if let Some(new) =
            new.filter(|_| is_now_written && base.is_none_or(|it| is_generated(&it.object)))
        {
            // Upstream now writes what a step used to generate, and that step would remove the local one.
            let aligned = Aligned::of(parsed, member)?;
            if !aligned.sides().is_edited()
                || merger.conflict(
                    "upstream now writes this generated resource, which was edited locally",
                    aligned.sides(),
                )
            {
                by_file
                    .entry(&new.path)
                    .or_default()
                    .push((member, new.object.entry().clone()));
                continue;
            }
        }
        let text_of = |it: Option<&Resource>| it.map(|it| it.object.to_yaml()).transpose();
        let base_text = text_of(base)?;
        let outcome = if base_text == text_of(new)?
            || [own, new]
                .iter()
                .all(|it| it.is_some_and(|it| is_generated(&it.object)))
        {
            // The next render rebuilds what is generated.
            Outcome::Keep
        } else if let Some(new) = new.filter(|_| base.is_some())
            && base_text == text_of(own)?
        {
            Outcome::Put(new.object.entry().clone())
        } else {
            merger.merge(Aligned::of(parsed, member)?.sides())?
        };
        let entry = match (outcome, own) {
            (Outcome::Put(entry), _) => entry,
            (Outcome::Keep, Some(own)) => own.object.entry().clone(),
            _ => continue,
        };
        let follows_upstream = base.is_some_and(|base| base.path == subject.path);
        let path = &new.filter(|_| follows_upstream).unwrap_or(subject).path;
        by_file.entry(path).or_default().push((member, entry));
    }
    let mut files = Snapshot::new();
    for (path, members) in by_file {
        let blob = match versions.upstream.get(path) {
            Some(blob) if !touched.contains(path) => blob.clone(),
            _ => {
                let text = text_of_file(parsed, path, &members)?;
                by_lines(versions, path)
                    .filter(|other| is_as_right(other, &text))
                    .unwrap_or(text)
                    .into()
            }
        };
        files.insert(path.to_owned(), blob);
    }
    Ok(files)
}

/// The file merged by lines, if that has no conflict. Where it gives the right data, it is the better
/// text: it keeps aliases, and merges the comments that belong to no field.
fn by_lines(versions: Versions<'_>, path: &str) -> Option<String> {
    let [base, local, upstream] =
        [versions.base, versions.local, versions.upstream].map(|files| files.get(path)?.text());
    let mut is_clean = true;
    let text = lines::merge([base?, local?, upstream?], |_, _| {
        is_clean = false;
        false
    });
    is_clean.then_some(text)
}

fn is_as_right(other: &str, text: &str) -> bool {
    data_of(other)
        .zip(data_of(text))
        .is_some_and(|(other, right)| {
            other == right && repeated_keys(&other) <= repeated_keys(&right)
        })
}

/// The local file, or else upstream's, with these resources in it.
fn text_of_file(parsed: &Parsed, path: &str, members: &[(Member, Entry)]) -> Result<String> {
    let [base, _, local, upstream] = parsed.0.each_ref().map(|it| it.streams.get(path));
    let (mut stream, frame) = match (local, upstream) {
        (Some(local), _) => (local.clone(), 2),
        (None, upstream) => (upstream.cloned().unwrap_or_default(), 3),
    };
    let document_in = |side: usize, at: usize| {
        resources_of(parsed, members[at].0)[side]
            .filter(|it| it.path == path)
            .map(|it| it.document)
    };
    let [mut order, upstream_order] = [frame, 3].map(|side| {
        let mut order =
            Vec::from_iter((0..members.len()).filter(|&at| document_in(side, at).is_some()));
        order.sort_by_key(|&at| document_in(side, at));
        order
    });
    weave(&mut order, &upstream_order, |_| false);
    weave(&mut order, &Vec::from_iter(0..members.len()), |_| false);

    let mut old = std::mem::take(stream.documents_mut())
        .into_iter()
        .enumerate()
        .peekable();
    for at in order {
        let (position, entry) = (document_in(frame, at), members[at].1.clone());
        let mut document = Document::from(entry.clone());
        while let Some((number, mut passed)) = old.next_if(|(number, _)| Some(*number) <= position)
        {
            if Some(number) == position {
                *passed.entry_mut() = entry.clone();
                document = passed;
            } else if passed.root().is_null() {
                stream.documents_mut().push(passed);
            }
        }
        stream.documents_mut().push(document);
    }
    stream
        .documents_mut()
        .extend(old.map(|(_, it)| it).filter(|it| it.root().is_null()));
    let text = stream.to_yaml()?;
    // People commit this text, so it is read once more.
    if data_of(&text) != Some(roots_of(&stream)) {
        return Err(Error::new(format!(
            "{path} would not read back as it was merged; this is a bug in krm"
        )));
    }
    let [old_header, new_header] =
        [base, upstream].map(|it| it.map(|it| header_of(it.source_text())));
    Ok(match old_header.zip(new_header) {
        Some((old, new)) if old != new && !old.is_empty() && header_of(&text) == old => {
            text.replacen(old, new, 1)
        }
        Some(("", new)) if header_of(&text).is_empty() && !text.starts_with(['-', '\u{feff}']) => {
            format!("{new}{text}")
        }
        _ => text,
    })
}

/// The comments above a file's first `---` with that line. They belong to no resource.
fn header_of(text: &str) -> &str {
    let mut lines = text.split_inclusive('\n');
    let length: usize = lines
        .clone()
        .take_while(|line| line.starts_with('#') || line.trim().is_empty())
        .map(str::len)
        .sum();
    match lines.find(|line| !line.starts_with('#') && !line.trim().is_empty()) {
        Some(separator) if length > 0 && separator.trim_end() == "---" => {
            &text[..length + separator.len()]
        }
        _ => "",
    }
}
