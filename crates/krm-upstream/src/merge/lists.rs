//! Merging a list: by its keys if it has any, and otherwise as git merges lines.

use std::collections::HashSet;
use std::ops::Range;

use krm_core::Result;
use krm_core::yaml::{Entry, Node, NodeRef, Step};
use krm_engine::Image;
use krm_fields::types::ListRule;

use super::lines;
use super::pairing::{self, Likeness, Member, order_by, weave};
use super::values::{Merger, Outcome, Sides, Slot, shown};

/// The elements of the base, rendered, local and upstream versions.
type Elements<'a> = [Vec<Slot<'a>>; 4];

impl Merger<'_> {
    /// Returns whether `merged`, which starts as the local list, has changed.
    pub(super) fn merge_elements(&mut self, sides: Sides<'_>, merged: &mut Node) -> Result<bool> {
        let elements = [sides.base, sides.rendered, sides.local, sides.upstream]
            .map(|it| it.map(Slot::elements).unwrap_or_default());
        let rule = self.resource_type.list_rule(self.path.steps());
        let members = match self.likenesses(&rule, &elements) {
            Some(likenesses) => self.by_keys(&elements, &likenesses),
            None if is_rewritten_twice(sides, &elements) => {
                let takes_upstream = !sides.has_edited_data()
                    || self.conflict("both sides changed this list", sides);
                let Some(upstream) = sides.upstream.filter(|_| takes_upstream) else {
                    return Ok(false);
                };
                *merged = upstream.value.to_node();
                return Ok(true);
            }
            None => self.by_position(&elements),
        };
        let [base, rendered, local, upstream] = &elements;
        let mut has_changed = !members.iter().filter_map(|it| it.local).eq(0..local.len());
        let mut entries = Vec::<Entry>::new();
        for member in members {
            let sides = Sides {
                base: member.base.map(|at| base[at]),
                rendered: member.rendered.map(|at| rendered[at]),
                local: member.local.map(|at| local[at]),
                upstream: member.upstream.map(|at| upstream[at]),
            };
            // What local lacks has no position there, so a finding about it names the list.
            member.local.inspect(|&at| self.path.push(at));
            let outcome = self.merge(sides)?;
            member.local.inspect(|_| _ = self.path.pop());
            has_changed |= !matches!(outcome, Outcome::Keep);
            match outcome {
                Outcome::Keep => entries.extend(sides.local.map(Slot::to_entry)),
                Outcome::Put(entry) => entries.push(entry),
                Outcome::Remove => {}
            }
        }
        if has_changed {
            let list = merged.make_sequence()?;
            if let Some(upstream) = sides.upstream.filter(|_| local.is_empty()) {
                list.set_flow(upstream.value.is_flow());
            }
            *list.entries_mut() = entries;
        }
        Ok(has_changed)
    }

    /// `None` for a list without keys.
    fn likenesses<'r, 's>(
        &self,
        rule: &'r ListRule,
        elements: &Elements<'s>,
    ) -> Option<Vec<Likeness<'r, Slot<'s>>>> {
        let field =
            |key: &'static str| move |it: &Slot<'s>| Some(it.value.get(key)?.text()?.to_owned());
        let data = |it: &Slot<'s>| Some(canonical(it.value));
        if self.resource.is_kptfile()
            && matches!(self.path.steps(), [Step::Key(first), _] if first == "pipeline")
        {
            let function = |it: &Slot<'s>| match it.value.get("image").and_then(NodeRef::text) {
                Some(image) => {
                    Some(Image::parse(image).map_or(image.to_owned(), |image| image.name))
                }
                None => Some(it.value.get("exec")?.text()?.to_owned()),
            };
            return Some(vec![
                Likeness::unique(field("name")),
                Likeness::unique(function).only_with_the_base(),
                Likeness::unique(field("configPath")),
                Likeness::in_order(data),
                Likeness::in_order(function).only_with_the_base(),
            ]);
        }
        let has_unique_names = |version: &Vec<Slot<'s>>| {
            let names: Option<HashSet<_>> = version.iter().map(field("name")).collect();
            names.is_some_and(|names| names.len() == version.len())
        };
        if elements
            .iter()
            .flatten()
            .all(|it| rule.key_of(it.value).is_some())
        {
            let key = move |it: &Slot<'s>| rule.key_of(it.value);
            Some(vec![
                Likeness::unique(key),
                Likeness::in_order(data),
                Likeness::in_order(key),
                // A port whose number changed still has its name.
                Likeness::unique(field("name")),
            ])
        } else {
            elements
                .iter()
                .all(has_unique_names)
                .then(|| vec![Likeness::unique(field("name"))])
        }
    }

    /// The members, in the order of the merged list.
    fn by_keys<'s>(
        &mut self,
        elements: &Elements<'s>,
        likenesses: &[Likeness<'_, Slot<'s>>],
    ) -> Vec<Member> {
        let [base, rendered, local, upstream] = elements;
        let mut rendered_of = pairing::pair(
            &pairing::except(base, []),
            &pairing::except(rendered, []),
            likenesses,
        );
        let unpaired = pairing::except(rendered, rendered_of.iter().copied());
        for (at, partner) in rendered_of.iter_mut().enumerate() {
            // An element whose key the pipeline rewrote has kept its position.
            *partner = partner.or(unpaired.get(at).copied().flatten().map(|_| at));
        }
        let members = pairing::members([base, rendered, local, upstream], &rendered_of, likenesses);
        let orders = [
            order_by(&members, |it| it.base),
            order_by(&members, |it| it.local),
            order_by(&members, |it| it.upstream),
        ];
        let is_everywhere = |at: &usize| {
            matches!(
                members[*at],
                Member {
                    base: Some(_),
                    local: Some(_),
                    upstream: Some(_),
                    ..
                }
            )
        };
        let [old, own, new] = orders
            .each_ref()
            .map(|order| Vec::from_iter(order.iter().copied().filter(is_everywhere)));
        let positions = |order: &Vec<usize>| {
            format!(
                "the order {:?}",
                Vec::from_iter(order.iter().filter_map(|&at| members[at].base))
            )
        };
        let takes_new_order = new != old
            && new != own
            && (own == old
                || self.conflict_of(
                    "both sides reordered this list",
                    [&old, &own, &new].map(positions),
                ));
        let [_, mut local_order, mut upstream_order] = orders;
        let order = if takes_new_order {
            weave(&mut upstream_order, &local_order, |at| {
                members[at].local.is_none()
            });
            upstream_order
        } else {
            weave(&mut local_order, &upstream_order, |_| false);
            local_order
        };
        order.into_iter().map(|at| members[at]).collect()
    }

    /// The members, in the order of the merged list, where each element counts as one line.
    fn by_position(&mut self, elements: &Elements<'_>) -> Vec<Member> {
        let [base, rendered, mut local, upstream] = elements
            .each_ref()
            .map(|all| Vec::from_iter(all.iter().map(|it| canonical(it.value))));
        let is_aligned = rendered.len() == base.len();
        // What the pipeline made of an element stands for that element.
        for own in local
            .iter_mut()
            .filter(|own| is_aligned && !base.contains(own))
        {
            if let Some(at) = rendered.iter().position(|it| it == own) {
                own.clone_from(&base[at]);
            }
        }
        let rendered_at = |at: usize| is_aligned.then_some(at);
        let only_local = |range: Range<usize>| {
            range.map(|at| Member {
                local: Some(at),
                ..Member::default()
            })
        };
        let only_upstream = |range: Range<usize>| {
            range.map(|at| Member {
                upstream: Some(at),
                ..Member::default()
            })
        };
        let mut members = Vec::new();
        for region in lines::regions([&base, &local, &upstream], false) {
            let (old, own, new) = (
                &base[region.base.clone()],
                &local[region.local.clone()],
                &upstream[region.upstream.clone()],
            );
            if own == old && own.len() == new.len() {
                // Each stays or changes in its place, so its comments can merge.
                let triples = region.base.zip(region.local).zip(region.upstream);
                members.extend(triples.map(|((base, local), upstream)| Member {
                    base: Some(base),
                    rendered: rendered_at(base),
                    local: Some(local),
                    upstream: Some(upstream),
                }));
            } else if new == old || new == own {
                members.extend(only_local(region.local));
            } else if own == old {
                members.extend(only_upstream(region.upstream));
                members.extend(region.base.zip(region.local).map(|(base, local)| Member {
                    base: Some(base),
                    rendered: rendered_at(base),
                    local: Some(local),
                    upstream: None,
                }));
            } else if old.is_empty() {
                // What both sides inserted comes once, if all of one insertion is in the other.
                let holds = |all: &[String], part: &[String]| {
                    all.windows(part.len()).any(|window| window == part)
                };
                if !holds(own, new) {
                    members.extend(only_upstream(region.upstream));
                }
                if !holds(new, own) {
                    members.extend(only_local(region.local));
                }
            } else if own.iter().all(|it| rendered.contains(it)) && local == rendered
                || self.conflict_in(elements, &region)
            {
                members.extend(only_upstream(region.upstream));
            } else {
                members.extend(only_local(region.local));
            }
        }
        members
    }

    fn conflict_in(
        &mut self,
        [base, _, local, upstream]: &Elements<'_>,
        region: &lines::Region,
    ) -> bool {
        let stretches = [
            &base[region.base.clone()],
            &local[region.local.clone()],
            &upstream[region.upstream.clone()],
        ];
        let listed = |all: &[Slot<'_>]| {
            format!(
                "[{}]",
                Vec::from_iter(all.iter().map(|it| shown(Some(it.value)))).join(", ")
            )
        };
        self.conflict_of("both sides changed these elements", stretches.map(listed))
    }
}

/// Whether each side has a new list, or a new order, of its own. Without keys those cannot be joined.
fn is_rewritten_twice(sides: Sides<'_>, elements: &Elements<'_>) -> bool {
    let [base, _, local, upstream] = elements
        .each_ref()
        .map(|all| Vec::from_iter(all.iter().map(|it| canonical(it.value))));
    let is_reordered = |list: &Vec<String>| {
        *list != base && list.len() == base.len() && list.iter().all(|it| base.contains(it))
    };
    local != upstream && (sides.base.is_none() || is_reordered(&local) && is_reordered(&upstream))
}

/// A text that is equal for equal data.
fn canonical(value: NodeRef<'_>) -> String {
    if value.is_mapping() {
        let mut fields = Vec::from_iter(
            value
                .fields()
                .map(|(key, value)| format!("{key:?}:{}", canonical(value))),
        );
        fields.sort();
        format!("{{{}}}", fields.join(","))
    } else if value.is_sequence() {
        format!(
            "[{}]",
            Vec::from_iter(value.items().map(canonical)).join(",")
        )
    } else if value.is_null() {
        "null".to_owned()
    } else {
        format!("{}{:?}", value.kind(), value.text())
    }
}
