//! Finding the maps of one item that get the labels, before any is changed.

use krm_fields::labels::{KindLabels, LabelSite, OWN, Write};
use krm_fields::{FieldSpec, Walk};
use krm_sdk::yaml::{Kind, NodeRef, Path};
use krm_sdk::{Error, KubeObject, Result};

use crate::services::ManualServices;

pub(crate) struct Rules<'a> {
    /// The v0.1 images wrap kustomize.
    pub(crate) is_kustomize: bool,
    pub(crate) sets_selectors: bool,
    pub(crate) specs: &'a [FieldSpec],
    pub(crate) manual_services: ManualServices,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) maps: Vec<(Path, Write)>,
    pub(crate) weight: usize,
}

impl Plan {
    pub(crate) fn of(item: &KubeObject, rules: &Rules<'_>) -> Result<Self> {
        let mut planner = Planner {
            item,
            rules,
            plan: Self::default(),
        };
        let (kind, top) = (planner.kind_labels(), Path::new());
        planner.add_rows(&top, &[OWN])?;
        if rules.is_kustomize || !rules.manual_services.must_stay_without_selector(item) {
            planner.add_rows(&top, kind.sites)?;
        }
        if let Some(template) = kind.template {
            for template in
                planner.maps_at(&top, template, Walk::LENIENT.creating(rules.is_kustomize))?
            {
                planner.add_rows(&template, &[OWN])?;
                planner.add_rows(&template, kind.pod_selectors)?;
            }
        }
        for spec in rules.specs {
            for site in spec.sites(item)? {
                planner.plan.weight += 1;
                planner.add_map(site, Write::Create)?;
            }
        }
        Ok(planner.plan)
    }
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
                .at(site)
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
        for &row in rows.iter().filter(|row| sets_selectors || !row.is_selector) {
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
                    .try_for_each(|site| self.add_map(site, row.write))?;
            }
        }
        Ok(())
    }

    fn add_map(&mut self, site: Path, write: Write) -> Result<()> {
        match self.item.at(&site).map_or(Kind::Null, NodeRef::kind) {
            Kind::Null | Kind::Mapping => self.plan.maps.push((site, write)),
            found => {
                return Err(
                    Error::new(format!("expected a map, found {found}")).at(self.item, site)
                );
            }
        }
        Ok(())
    }
}
