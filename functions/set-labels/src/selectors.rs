//! Adjusting the plans so that each selector goes on matching what it matched.

use krm_fields::labels::Write;
use krm_fields::links::{
    Labelled, LabelledRole, Operator, SETTER_MARK, Selection, SelectorRole, SelectorSite,
    has_setter_mark,
};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, Context, KubeObject, Result, Results};

use crate::plan::{Plan, Rules};
use crate::{Label, new_value};

const OPT_OUT: &str = "to leave selectors alone, set `options.setSelectorLabels: false`";

pub(crate) struct Selectors<'a> {
    pub(crate) context: &'a Context,
    /// The list before any edit.
    pub(crate) items: &'a [KubeObject],
    pub(crate) selection: &'a Selection<'a>,
    pub(crate) labels: &'a [Label<'a>],
    pub(crate) rules: &'a Rules<'a>,
}

/// How many of the things that a selector matched get the labels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Coverage {
    MatchedNothing,
    All,
    NotAll,
}

impl<'a> Selectors<'a> {
    pub(crate) fn adjust(&self, plans: &mut [Plan], warnings: &mut Results) -> Result<()> {
        let sites = self.selection.selectors();
        let groups = self.selection.equal_selectors();
        if !self.rules.sets_selectors {
            for group in &groups {
                self.context.check_deadline()?;
                self.spare_selected_labels(&sites[group[0]], plans, warnings);
            }
            return Ok(());
        }
        self.warn_of_new_selectors(plans, warnings);
        let has_custom_templates = self.selection.has_custom_templates();
        for group in groups.iter().filter(|_| has_custom_templates) {
            self.context.check_deadline()?;
            let mut members = group.iter().map(|&number| &sites[number]);
            if let Some(site) = members.find(|site| self.needs_pods_labelled(site, plans)) {
                self.label_custom_templates(site, plans);
            }
        }
        let mut coverages = vec![Coverage::MatchedNothing; sites.len()];
        for group in &groups {
            self.context.check_deadline()?;
            let coverage = self.coverage(&sites[group[0]], plans);
            for &number in group {
                coverages[number] = coverage;
            }
        }
        for (site, coverage) in sites.iter().zip(coverages) {
            self.context.check_deadline()?;
            self.decide(site, coverage, &mut plans[site.source], warnings);
            self.warn_of_fixed_selector(site, &plans[site.source], warnings);
        }
        Ok(())
    }

    /// Whether the selector requires another value for one of the labels.
    fn conflicts(&self, site: &SelectorSite<'_>, operators: &[Operator]) -> bool {
        site.selector.requirements.iter().any(|requirement| {
            operators.contains(&requirement.operator)
                && new_value(self.labels, &requirement.key)
                    .is_some_and(|value| !requirement.allows(Some(value)))
        })
    }

    /// Whether the plan, as it stands, changes what the selector requires.
    fn changes(&self, site: &SelectorSite<'_>, plan: &Plan) -> bool {
        let path = site.labels_path();
        let Some(planned) = plan.get(&path) else {
            return false;
        };
        let map = self.items[site.source].follow(&path);
        let lacks = |label: &Label<'_>| map.and_then(|map| map.get(label.key)).is_none();
        self.conflicts(site, &[Operator::Equals])
            || planned.write != Write::Overwrite && self.labels.iter().any(lacks)
    }

    /// A new key is what the function is for, and comes with the first render. A new value usually
    /// comes later, when the workload is deployed.
    fn warn_of_fixed_selector(&self, site: &SelectorSite<'_>, plan: &Plan, warnings: &mut Results) {
        let item = &self.items[site.source];
        if site.role == SelectorRole::Own
            && self.conflicts(site, &[Operator::Equals])
            && matches!(item.group(), "apps" | "batch")
            && plan.get(&site.labels_path()).is_some()
        {
            let message = format!(
                "this selector gets a new value, which a cluster refuses if the {} is deployed; {OPT_OUT}",
                item.kind()
            );
            warnings
                .warning(message)
                .coded(Code::ImmutableSelector)
                .at(item, site.path());
        }
    }

    fn needs_pods_labelled(&self, site: &SelectorSite<'_>, plans: &[Plan]) -> bool {
        site.role != SelectorRole::Own && self.changes(site, &plans[site.source])
    }

    fn label_custom_templates(&self, site: &'a SelectorSite<'a>, plans: &mut [Plan]) {
        for pods in self.selection.matches(site) {
            if pods.role == LabelledRole::CustomTemplate {
                plans[pods.source].add(pods.path(), Write::Create);
            }
        }
    }

    fn coverage(&self, site: &'a SelectorSite<'a>, plans: &[Plan]) -> Coverage {
        let mut matched = self.selection.matches(site).peekable();
        if matched.peek().is_none() {
            Coverage::MatchedNothing
        } else if matched.all(|map| plans[map.source].get(&map.path()).is_some()) {
            Coverage::All
        } else {
            Coverage::NotAll
        }
    }

    fn decide(
        &self,
        site: &SelectorSite<'_>,
        coverage: Coverage,
        plan: &mut Plan,
        warnings: &mut Results,
    ) {
        // This is the usual case, and it needs no path.
        if coverage == Coverage::All && !self.conflicts(site, &[Operator::Equals, Operator::In]) {
            return;
        }
        let (item, path) = (&self.items[site.source], site.labels_path());
        if site.role == SelectorRole::Other || plan.get(&path).is_some_and(|map| map.is_requested) {
            return;
        }
        match (coverage, site.role) {
            (Coverage::All, _) => self.follow(site, path, plan),
            (Coverage::MatchedNothing, SelectorRole::Pods) if self.changes(site, plan) => {
                let message = format!(
                    "this selector matched no pod template of the list, so with the new labels it may select other pods, or none; {OPT_OUT}"
                );
                warnings
                    .warning(message)
                    .coded(Code::DoubtfulLink)
                    .at(item, site.path());
            }
            (Coverage::MatchedNothing, SelectorRole::Pods | SelectorRole::Own) => {}
            _ => plan.drop_map(&path),
        }
    }

    /// Makes a selector accept the new values, when all that it matched gets them.
    fn follow(&self, site: &SelectorSite<'_>, labels_path: Path, plan: &mut Plan) {
        let item = &self.items[site.source];
        if self.conflicts(site, &[Operator::Equals]) {
            let mut entries = item.at(&labels_path).into_iter().flat_map(NodeRef::entries);
            let belongs_to_a_setter = entries.any(|entry| {
                let key = entry.key().and_then(NodeRef::text).unwrap_or_default();
                new_value(self.labels, key).is_some()
                    && entry
                        .line_comment()
                        .is_some_and(|comment| comment.contains(SETTER_MARK))
            });
            if !belongs_to_a_setter {
                plan.add(labels_path, Write::Overwrite);
            }
        }
        if !self.conflicts(site, &[Operator::In]) {
            return;
        }
        // The old values stay, since they may also select pods outside the list.
        let list = site.path().with("matchExpressions");
        for (index, expression) in item
            .at(&list)
            .into_iter()
            .flat_map(NodeRef::items)
            .enumerate()
        {
            let field = |key| expression.get(key).and_then(NodeRef::text);
            let mut listed = expression
                .get("values")
                .into_iter()
                .flat_map(NodeRef::items);
            let values = list.clone().with(index).with("values");
            if let Some(value) = field("key").and_then(|key| new_value(self.labels, key))
                && field("operator") == Some("In")
                && !listed.any(|old| old.text() == Some(value))
                && !has_setter_mark(item, &values)
            {
                plan.further_values.push((values, value.to_owned()));
            }
        }
    }

    /// With the opt-out no selector changes, so pods keep each label that a selector depends on.
    fn spare_selected_labels(
        &self,
        site: &'a SelectorSite<'a>,
        plans: &mut [Plan],
        warnings: &mut Results,
    ) {
        let is_requested = plans[site.source].get(&site.labels_path()).is_some();
        if is_requested || site.role == SelectorRole::Other {
            return;
        }
        for requirement in &site.selector.requirements {
            let key = requirement.key.as_str();
            if new_value(self.labels, key).is_none_or(|value| requirement.allows(Some(value))) {
                continue;
            }
            let is_pods = |map: &&Labelled<'_>| map.role != LabelledRole::Resource;
            for pods in self.selection.matches(site).filter(is_pods) {
                let (plan, path) = (&mut plans[pods.source], pods.path());
                if plan.get(&path).is_some()
                    && plan
                        .add(path.clone(), Write::Create)
                        .spared_keys
                        .insert(key.to_owned())
                {
                    let source = &self.items[site.source];
                    let message = format!(
                        "these pods did not get the label `{key}`, because a selector of {} `{}` depends on it and \
                         `setSelectorLabels` is false",
                        source.kind(),
                        source.name()
                    );
                    warnings.warning(message).at(&self.items[pods.source], path);
                }
            }
        }
    }

    fn warn_of_new_selectors(&self, plans: &[Plan], warnings: &mut Results) {
        let path = Path::from(["spec", "selector"]);
        for (item, plan) in self.items.iter().zip(plans) {
            if plan.get(&path).is_some_and(|map| !map.is_requested)
                && item.follow(&path).is_none_or(NodeRef::is_empty)
                && item.is("", "Service")
                && !item.is_local_config()
            {
                let message = format!(
                    "this Service had no selector and now has one, so it may select other pods and lose its endpoints; {OPT_OUT}"
                );
                warnings
                    .warning(message)
                    .coded(Code::DoubtfulLink)
                    .at(item, &path);
            }
        }
    }
}
