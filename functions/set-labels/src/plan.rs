//! Finding the maps of one item that get the labels, before any is changed.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use krm_fields::labels::{KindLabels, LabelSite, OWN, Write};
use krm_fields::{FieldSpec, Walk};
use krm_sdk::yaml::{Kind, NodeRef, Path};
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

/// The first paths that were planned. Most items have the same few, and their plans share them.
#[derive(Default)]
pub(crate) struct CommonPaths(RefCell<Vec<Rc<Path>>>);

impl CommonPaths {
    fn share(&self, path: Path) -> Rc<Path> {
        let mut known = self.0.borrow_mut();
        if let Some(same) = known.iter().find(|each| ***each == path) {
            return same.clone();
        }
        let path = Rc::new(path);
        if known.len() < FEW {
            known.push(path.clone());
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
            && (rules.is_kustomize || !rules.manual_services.must_stay_without_selector(item))
        {
            planner.add_rows(&top, kind.sites)?;
        }
        // A cluster refuses any change to the pod template of a Job.
        let spares_template =
            !rules.sets_templates || !rules.sets_selectors && item.is("batch", "Job");
        if let Some(template) = kind.template.filter(|_| !spares_template) {
            for template in
                planner.maps_at(&top, template, Walk::LENIENT.creating(rules.is_kustomize))?
            {
                planner.add_rows(&template, &[OWN])?;
                if has_placement_rules(item.follow(&template)) {
                    planner.add_rows(&template, kind.pod_selectors)?;
                }
            }
        }
        for spec in rules.specs {
            for site in spec.sites(item)? {
                planner.plan.weight += 1;
                let map = planner.add_map(site, Write::Create)?;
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

    fn maps_at(&self, base: &Path, path: &str, walk: Walk) -> Result<Vec<Path>> {
        let mut sites = walk.sites_under(self.item, base, path)?;
        sites.retain(|site| {
            self.item
                .follow(site)
                .is_none_or(|node: NodeRef<'_>| node.is_mapping() || node.is_null())
        });
        Ok(sites)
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
            let creates = row.write == Write::Create;
            let places = match row.within {
                "" => vec![base.clone()],
                list if creates && list.ends_with("[]") => {
                    Walk::EXISTING.sites_under(self.item, base, list)?
                }
                map => self.maps_at(base, map, Walk::LENIENT.creating(creates && is_kustomize))?,
            };
            for place in places {
                self.plan.weight += row.weight;
                let sites = if creates {
                    Walk::EXISTING
                        .creating(true)
                        .sites_under(self.item, &place, row.path)?
                } else {
                    self.maps_at(&place, row.path, Walk::LENIENT)?
                };
                sites
                    .into_iter()
                    .try_for_each(|site| self.add_map(site, row.write).map(drop))?;
            }
        }
        Ok(())
    }

    fn add_map(&mut self, site: Path, write: Write) -> Result<&mut PlannedMap> {
        match self.item.follow(&site).map_or(Kind::Null, NodeRef::kind) {
            Kind::Null | Kind::Mapping => {
                Ok(self.plan.add(self.rules.common_paths.share(site), write))
            }
            found => Err(Error::new(format!("expected a map, found {found}")).at(self.item, site)),
        }
    }
}
