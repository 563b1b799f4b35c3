//! Finding the maps of one item that get the labels, before any is changed.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use krm_fields::labels::{KindLabels, LabelSite, OWN, Write};
use krm_fields::{FieldSpec, Site, Walk};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Error, KubeObject, Result};

use crate::services::ManualServices;

pub(crate) struct Rules<'a> {
    /// The v0.1 images wrap kustomize.
    pub(crate) is_kustomize: bool,
    pub(crate) sets_selectors: bool,
    pub(crate) sets_templates: bool,
    pub(crate) specs: &'a [FieldSpec],
    pub(crate) manual_services: ManualServices,
    pub(crate) common_paths: CommonPaths,
}

/// The first paths that were met. Most items have the same few, and their plans share them.
#[derive(Default)]
pub(crate) struct CommonPaths(RefCell<Vec<Rc<Path>>>);

impl CommonPaths {
    fn of(&self, site: Site<'_>) -> Rc<Path> {
        const MOST: usize = 16;
        let mut known = self.0.borrow_mut();
        if let Some(same) = known.iter().find(|path| site.is_at(path)) {
            return Rc::clone(same);
        }
        let path = Rc::new(site.path());
        if known.len() < MOST {
            known.push(Rc::clone(&path));
        }
        path
    }
}

impl Rules<'_> {
    pub(crate) fn sees(&self, item: &KubeObject) -> bool {
        !item.is_bare_kustomization() && (self.is_kustomize || !item.is_local_config())
    }
}

/// A map that gets the labels.
pub(crate) struct PlannedMap {
    pub(crate) path: Rc<Path>,
    pub(crate) write: Write,
    /// Whether a field spec names it. Then it is written whatever it selects.
    pub(crate) is_requested: bool,
    /// The labels that it does not get, because a selector that may not change depends on them.
    pub(crate) spared_keys: BTreeSet<String>,
    is_dropped: bool,
}

#[derive(Default)]
pub(crate) struct Plan {
    maps: Vec<PlannedMap>,
    /// Where each path is in `maps`, once those are too many to search.
    positions: HashMap<Rc<Path>, usize>,
    /// The `values` of selectors' expressions, each with a value to add.
    pub(crate) further_values: Vec<(Path, String)>,
    pub(crate) weight: usize,
}

/// Up to this many maps are quicker to search than to hash.
const FEW: usize = 8;

impl Plan {
    pub(crate) fn maps(&self) -> impl Iterator<Item = &PlannedMap> {
        self.maps.iter().filter(|map| !map.is_dropped)
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let mut first = self.maps.iter().take(FEW);
        (first.position(|map| *map.path == *path)).or_else(|| self.positions.get(path).copied())
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&PlannedMap> {
        Some(&self.maps[self.position(path)?]).filter(|map| !map.is_dropped)
    }

    /// Adds a map, unless the plan has it.
    pub(crate) fn add(&mut self, path: impl Into<Rc<Path>>, write: Write) -> &mut PlannedMap {
        let path = path.into();
        if let Some(position) = self.position(&path) {
            return &mut self.maps[position];
        }
        if self.maps.len() >= FEW {
            self.positions.insert(path.clone(), self.maps.len());
        } else {
            self.maps.reserve_exact(1);
        }
        self.maps.push_mut(PlannedMap {
            path,
            write,
            is_requested: false,
            spared_keys: BTreeSet::new(),
            is_dropped: false,
        })
    }

    pub(crate) fn drop_map(&mut self, path: &Path) {
        if let Some(position) = self.position(path) {
            self.maps[position].is_dropped = true;
        }
    }

    pub(crate) fn of(item: &KubeObject, rules: &Rules<'_>) -> Result<Self> {
        if !rules.sees(item) {
            return Ok(Self::default());
        }
        let mut planner = Planner {
            item,
            rules,
            plan: Self::default(),
        };
        let (kind, top) = (planner.kind_labels(), Path::new());
        planner.add_rows(&top, &[OWN])?;
        if rules.sets_templates
            && !kind.sites.is_empty()
            && (rules.is_kustomize || !rules.manual_services.must_stay_without_selector(item))
        {
            planner.add_rows(&top, kind.sites)?;
        }
        // A cluster refuses any change to the pod template of a Job.
        let spares_template =
            !rules.sets_templates || !rules.sets_selectors && item.is("batch", "Job");
        if let Some(template) = kind.template.filter(|_| !spares_template) {
            let walk = Walk::LENIENT.creating(rules.is_kustomize);
            for_each_map(walk, item, &top, template, |site| {
                let template = rules.common_paths.of(site);
                planner.add_rows(&template, &[OWN])?;
                if has_placement_rules(site.value) {
                    planner.add_rows(&template, kind.pod_selectors)?;
                }
                Ok(())
            })?;
        }
        for spec in rules.specs {
            for site in spec.sites(item)? {
                planner.plan.weight += 1;
                let map = planner.add_map(item.follow(&site), site.into(), Write::Create)?;
                (map.write, map.is_requested) = (Write::Create, true);
            }
        }
        Ok(planner.plan)
    }
}

/// Whether a pod template may have selectors. Few do, and this spares the others five searches.
fn has_placement_rules(template: Option<NodeRef<'_>>) -> bool {
    let spec = template.and_then(|template| template.get("spec"));
    let has = |key| spec.is_some_and(|spec| spec.get(key).is_some());
    has("affinity") || has("topologySpreadConstraints")
}

struct Planner<'a> {
    item: &'a KubeObject,
    rules: &'a Rules<'a>,
    plan: Plan,
}

impl Planner<'_> {
    fn kind_labels(&self) -> KindLabels {
        let (group, kind) = (self.item.group(), self.item.kind());
        if self.rules.is_kustomize {
            KindLabels::in_kustomize(group, self.item.version(), kind)
        } else {
            KindLabels::of(group, kind)
        }
    }

    fn add_rows(&mut self, base: &Path, rows: &[LabelSite]) -> Result<()> {
        let Rules {
            is_kustomize,
            sets_selectors,
            ..
        } = *self.rules;
        for &row in rows.iter().filter(|row| sets_selectors || !row.is_fixed) {
            let row = if is_kustomize {
                row.in_kustomize()
            } else {
                row
            };
            let (item, paths, creates) = (
                self.item,
                &self.rules.common_paths,
                row.write == Write::Create,
            );
            match row.within {
                "" => self.add_row(base, row)?,
                list if creates && list.ends_with("[]") => {
                    Walk::EXISTING.for_each_site(item, base, list, &mut |site| {
                        self.add_row(&paths.of(site), row)
                    })?;
                }
                map => {
                    let walk = Walk::LENIENT.creating(creates && is_kustomize);
                    for_each_map(walk, item, base, map, |site| {
                        self.add_row(&paths.of(site), row)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// `place` is one of the maps that the row applies in.
    fn add_row(&mut self, place: &Path, row: LabelSite) -> Result<()> {
        self.plan.weight += row.weight;
        let (item, paths) = (self.item, &self.rules.common_paths);
        let mut add = |site: Site<'_>| {
            self.add_map(site.value, paths.of(site), row.write)
                .map(drop)
        };
        match row.write {
            Write::Create => Walk::EXISTING
                .creating(true)
                .for_each_site(item, place, row.path, &mut add),
            _ => for_each_map(Walk::LENIENT, item, place, row.path, add),
        }
    }

    fn add_map(
        &mut self,
        value: Option<NodeRef<'_>>,
        path: Rc<Path>,
        write: Write,
    ) -> Result<&mut PlannedMap> {
        match value {
            Some(other) if !other.is_mapping() && !other.is_null() => Err(Error::new(format!(
                "expected a map, found {}",
                other.kind()
            ))
            .at(self.item, &*path)),
            _ => Ok(self.plan.add(path, write)),
        }
    }
}

/// Passes over each field that has a value other than a map.
fn for_each_map(
    walk: Walk,
    item: &KubeObject,
    base: &Path,
    path: &str,
    mut found: impl FnMut(Site<'_>) -> Result<()>,
) -> Result<()> {
    walk.for_each_site(item, base, path, &mut |site| match site.value {
        Some(other) if !other.is_mapping() => Ok(()),
        _ => found(site),
    })
}
