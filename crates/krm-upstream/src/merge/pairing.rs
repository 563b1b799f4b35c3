//! Finding which member of one version continues which of another.

use std::collections::HashMap;

/// One thing in all versions, by its position in each that has it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    pub(super) base: Option<usize>,
    pub(super) rendered: Option<usize>,
    pub(super) local: Option<usize>,
    pub(super) upstream: Option<usize>,
}

type KeyOf<'a, T> = Box<dyn Fn(&T) -> Option<String> + 'a>;

/// One way to tell that two are the same thing.
pub(super) struct Likeness<'a, T> {
    key_of: KeyOf<'a, T>,
    /// Whether several with one key are paired in their order. Otherwise none of them is.
    takes_turns: bool,
    /// Whether it is sure enough to pair two that each side has added.
    pairs_additions: bool,
}

impl<'a, T> Likeness<'a, T> {
    pub(super) fn unique(key_of: impl Fn(&T) -> Option<String> + 'a) -> Self {
        Self {
            key_of: Box::new(key_of),
            takes_turns: false,
            pairs_additions: true,
        }
    }

    pub(super) fn only_with_the_base(self) -> Self {
        Self {
            pairs_additions: false,
            ..self
        }
    }

    pub(super) fn in_order(key_of: impl Fn(&T) -> Option<String> + 'a) -> Self {
        Self {
            key_of: Box::new(key_of),
            takes_turns: true,
            pairs_additions: true,
        }
    }
}

/// For each of `old`, its position in `new`. What is `None` on either side takes no part. The surest
/// likeness goes first.
pub(super) fn pair<'a, 'k: 'a, T: 'a>(
    old: &[Option<&T>],
    new: &[Option<&T>],
    likenesses: impl IntoIterator<Item = &'a Likeness<'k, T>>,
) -> Vec<Option<usize>> {
    let (mut partners, mut singles) = (vec![None; old.len()], [old.to_vec(), new.to_vec()]);
    for likeness in likenesses {
        let mut groups = HashMap::<String, [Vec<usize>; 2]>::new();
        for (side, members) in singles.iter().enumerate() {
            for (position, member) in members.iter().enumerate() {
                if let Some(key) = member.and_then(&likeness.key_of) {
                    groups.entry(key).or_default()[side].push(position);
                }
            }
        }
        for [olds, news] in groups.into_values() {
            if likeness.takes_turns || (olds.len(), news.len()) == (1, 1) {
                for (old, new) in olds.into_iter().zip(news) {
                    (partners[old], singles[0][old], singles[1][new]) = (Some(new), None, None);
                }
            }
        }
    }
    partners
}

/// All of a version, apart from the positions that are `taken`.
pub(super) fn except<T>(
    all: &[T],
    taken: impl IntoIterator<Item = Option<usize>>,
) -> Vec<Option<&T>> {
    let mut left = Vec::from_iter(all.iter().map(Some));
    taken
        .into_iter()
        .flatten()
        .for_each(|position| left[position] = None);
    left
}

/// The members of the base, rendered, local and upstream versions. `rendered_of` has the rendered
/// position of each of the base's.
pub(super) fn members<T>(
    [base, rendered, local, upstream]: [&[T]; 4],
    rendered_of: &[Option<usize>],
    likenesses: &[Likeness<'_, T>],
) -> Vec<Member> {
    let all_of_base = except(base, []);
    let upstream_of = pair(&all_of_base, &except(upstream, []), likenesses);
    let mut local_of = pair(&all_of_base, &except(local, []), likenesses);
    // The pipeline may have rewritten a key.
    let as_rendered = rendered_of
        .iter()
        .zip(&local_of)
        .map(|(at, found)| Some(&rendered[at.filter(|_| found.is_none())?]));
    let by_rendered = pair(
        &Vec::from_iter(as_rendered),
        &except(local, local_of.iter().copied()),
        likenesses,
    );
    local_of
        .iter_mut()
        .zip(by_rendered)
        .for_each(|(found, other)| *found = found.or(other));
    let mut members = Vec::from_iter((0..base.len()).map(|at| Member {
        base: Some(at),
        rendered: rendered_of[at],
        local: local_of[at],
        upstream: upstream_of[at],
    }));

    let added = except(local, local_of);
    let upstream_twins = pair(
        &added,
        &except(upstream, upstream_of),
        likenesses.iter().filter(|it| it.pairs_additions),
    );
    let rendered_twins = pair(
        &added,
        &except(rendered, rendered_of.iter().copied()),
        likenesses,
    );
    for at in (0..local.len()).filter(|&at| added[at].is_some()) {
        members.push(Member {
            base: None,
            rendered: rendered_twins[at],
            local: Some(at),
            upstream: upstream_twins[at],
        });
    }
    let new = except(upstream, members.iter().map(|member| member.upstream));
    members.extend(
        (0..upstream.len())
            .filter(|&at| new[at].is_some())
            .map(|at| Member {
                upstream: Some(at),
                ..Member::default()
            }),
    );
    members
}

/// Adds to `order` those of `others` that it lacks, each right after the nearest one before it in
/// `others`, and after any that `yields_to` names there.
pub(super) fn weave(order: &mut Vec<usize>, others: &[usize], yields_to: impl Fn(usize) -> bool) {
    let known: HashMap<usize, usize> = order.iter().copied().zip(1..).collect();
    let (mut gaps, mut gap) = (vec![Vec::new(); order.len() + 1], 0);
    for &member in others {
        if let Some(&after) = known.get(&member) {
            gap = after;
            continue;
        }
        while order.get(gap).is_some_and(|&next| yields_to(next)) {
            gap += 1;
        }
        gaps[gap].push(member);
    }
    let old = std::mem::take(order).into_iter().map(Some).chain([None]);
    *order = gaps
        .into_iter()
        .zip(old)
        .flat_map(|(before, member)| before.into_iter().chain(member))
        .collect();
}

/// The numbers of the members that one version has, in that version's order.
pub(super) fn order_by(
    members: &[Member],
    position_of: impl Fn(&Member) -> Option<usize>,
) -> Vec<usize> {
    let mut order =
        Vec::from_iter((0..members.len()).filter(|&at| position_of(&members[at]).is_some()));
    order.sort_by_key(|&at| position_of(&members[at]));
    order
}
