//! What a base gives to the packages that include it.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, PoisonError};

use krm_core::host::{Base, flatten_lists};
use krm_core::{Error, KubeObject, Result, Severity};
use krm_fields::links::unhashed_name;
use krm_package::paths::from_working_folder;
use krm_package::{Access, File, KPTFILE, Package, Reach};

use super::Includer;
use crate::job::Run;
use crate::pipeline::plan::Plan;
use crate::{Destination, Event, Job};

/// Reads a file or a folder, and renders it if it is a package.
pub(super) fn read(real: &Path, includer: Includer) -> Result<Base> {
    let (folder, is_package) = (from_working_folder(real), real.join(KPTFILE).exists());
    if real.is_dir() {
        Reach::new(real, includer.options.root_for(real))?.check_folder(real)?;
    }
    let package = {
        let _alone = includer
            .shelf
            .disk
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        match is_package {
            true => Package::read(&folder, Access::Read),
            false => Package::read_paths(std::slice::from_ref(&folder), None, Access::Read),
        }
    };
    let package = package?;
    if !package.faults().is_empty() {
        return Err(Error::new(
            Vec::from_iter(package.faults().iter().map(ToString::to_string)).join(". "),
        ));
    }
    if is_package {
        return render(&folder, &package, includer);
    }
    let items = package.items();
    if let Some(kptfile) = items.iter().find(|item| item.is_kptfile()) {
        return Err(Error::new(format!(
            "{} makes a package of a folder inside the base, and that would not be rendered; include that folder itself",
            package.shown(&package.path_of(kptfile))
        )));
    }
    base_of(&package, &Plan::default(), &items, Vec::new())
}

fn render(folder: &Path, package: &Package, includer: Includer) -> Result<Base> {
    let mut job = Job::new(includer.options.clone());
    job.destination = Destination::Resources;
    let mut errors = Vec::new();
    let mut listener = |event: Event| {
        let failures = event
            .diagnostics()
            .filter(|it| it.severity == Severity::Error);
        errors.extend(failures.map(ToString::to_string));
    };
    let mut run = Run::new(&job, Some(folder), &mut listener);
    run.includer = Arc::new(includer);
    let base = run.render_as_base(package);
    drop(run);
    base.unwrap_or_else(|| {
        Err(Error::new(format!(
            "the base {} does not render: {}",
            folder.display(),
            errors.join(". ")
        )))
    })
}

/// The rendered resources, without those that only serve the base's own package.
pub(crate) fn base_of(
    package: &Package,
    plan: &Plan,
    items: &[KubeObject],
    warnings: Vec<String>,
) -> Result<Base> {
    let configs = plan
        .steps()
        .filter_map(|step| step.config_among(items).ok().flatten());
    let configs: Vec<_> = configs.filter(KubeObject::is_placed).collect();
    let configs: HashSet<_> = configs.iter().map(KubeObject::place).collect();
    let mut kept = Vec::new();
    for item in items {
        if item.is_kustomization() || item.is_bare_kustomization() {
            return Err(Error::new(format!(
                "{} is a kustomization, whose patches and generators a copy would lack; include the \
                 output of `kustomize build`, or list the file in the base's .krmignore",
                package.shown(&package.path_of(item))
            )));
        }
        // Two packages with one inventory would prune each other's resources.
        let serves_the_package =
            item.is_kptfile() || item.is_package_context() || item.is("kpt.dev", "ResourceGroup");
        let is_deployed_anyway =
            item.annotation(krm_core::annotations::LOCAL_CONFIG) == Some("false");
        if !serves_the_package && (is_deployed_anyway || !configs.contains(&item.place())) {
            kept.push((package.path_of(item), item));
        }
    }
    kept.sort_by(|(a, one), (b, other)| (a, one.index()).cmp(&(b, other.index())));

    let (mut base, mut counts) = (
        Base {
            warnings,
            ..Base::default()
        },
        HashMap::new(),
    );
    for (file, item) in kept {
        for member in flatten_lists(vec![item.clone()], |_| true)? {
            let mut copy = member.copy_as_new();
            if base
                .items
                .last()
                .is_none_or(|last| last.file() != Some(&file))
            {
                add_header(
                    &mut copy,
                    &package.file(&file).map(File::text).unwrap_or_default(),
                )?;
            }
            copy.set_file(&file, base.items.len());
            base.keys.push(key_of(&copy, &mut counts));
            base.items.push(copy);
        }
    }
    Ok(base)
}

/// Comments above a file's first `---`, such as a licence, belong to no resource. The first copy gets them.
fn add_header(first: &mut KubeObject, text: &str) -> Result<()> {
    let is_comment = |line: &str| line.starts_with('#') || line.trim().is_empty();
    let (header, _) = text.split_once("\n---").unwrap_or_default();
    let own = first.head_comment("").unwrap_or_default();
    if !header.contains('#') || !header.lines().all(is_comment) || own.contains(header.trim()) {
        return Ok(());
    }
    let lines = header.trim().lines().chain(own.lines());
    first.set_head_comment("", Some(&Vec::from_iter(lines).join("\n")))
}

/// It ends in the namespace and the name, as the key of a generated ConfigMap does.
fn key_of(item: &KubeObject, counts: &mut HashMap<String, usize>) -> String {
    let kind = format!("{}.{}", item.kind(), item.group());
    let kind = kind.trim_end_matches('.');
    let name = unhashed_name(item)
        .filter(|_| item.is("", "ConfigMap"))
        .unwrap_or(item.name());
    let identity = format!("{}/{name}", item.namespace().unwrap_or_default());
    let count = counts.entry(format!("{kind}/{identity}")).or_default();
    *count += 1;
    match count {
        1 => format!("{kind}/{identity}"),
        _ => format!("{kind}#{count}/{identity}"),
    }
}
