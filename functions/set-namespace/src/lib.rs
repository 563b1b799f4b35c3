//! Moves a package to one namespace.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: v1, kind: Service, metadata: {name: web}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {namespace: shop}}
//! ";
//! let output = krm_sdk::run(&set_namespace::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: web, namespace: shop}"));
//! ```

mod bindings;
mod config;
mod moves;
mod sites;

use std::collections::BTreeSet;

use krm_fields::duplicates;
use krm_fields::links::Links;
use krm_fields::typos::report_misspelt_kinds;
use krm_sdk::{Context, Function, KubeObject, Result, Results};

use crate::bindings::Bindings;
use crate::config::{Config, SetNamespace};
use crate::moves::Moves;
use crate::sites::{Role, Rules, Site};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_runner::<SetNamespace>(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
)
.with_list_members();

fn move_all(
    written: &SetNamespace,
    context: &Context,
    items: &mut [KubeObject],
    results: &mut Results,
) -> Result<()> {
    let rules = Rules::for_tag(context, items);
    let config = Config::of(written, context, &rules, results)?;
    report_misspelt_kinds(&config.specs, items, results);
    let before = items.to_vec();
    let links = Links::of(&before);
    let bindings = Bindings::among(&links, &before);

    let mut moves = Moves::new(&config.namespace);
    let (mut subjects, mut unknown_kinds) = (Vec::new(), BTreeSet::new());
    for (position, item) in items.iter_mut().enumerate() {
        context.check_deadline()?;
        if !rules.sees(item) {
            continue;
        }
        let scope = links.scope(position);
        let moved = rules
            .sites(item, scope, &config.specs)
            .and_then(|mut sites| {
                if bindings.must_stay(position) {
                    sites.retain(|site| site.role != Role::Home);
                }
                let own_subjects = sites.extract_if(.., |site| site.role == Role::Subject);
                subjects.extend(own_subjects.map(|site| (position, site)));
                move_item(&before[position], item, sites, &config, &mut moves, results)
            });
        if let Err(error) = moved {
            results.push(error.context("cannot set the namespace"));
        } else if scope.is_none() && item.namespace().is_none() && is_custom_resource(item) {
            unknown_kinds.insert(before[position].kind());
        }
    }
    // Only now is it known which namespaces the package is leaving.
    let foreign = bindings.foreign_accounts();
    for (position, site) in subjects {
        let home = foreign.get(&(position, site.path.clone().into_owned()));
        // Another account of the same name would get the role.
        if home
            .is_some_and(|&home| !moves.is_leaving(home) && config.matcher.as_deref() != Some(home))
        {
            continue;
        }
        if let Err(error) = move_item(
            &before[position],
            &mut items[position],
            vec![site],
            &config,
            &mut moves,
            results,
        ) {
            results.push(error.context("cannot set the namespace"));
        }
    }
    if results.has_errors() {
        return Ok(());
    }

    let mut warnings = Results::new();
    let followed = links.follow(context, items, "additionalNamespaceFields", &mut warnings)?;
    bindings.warn_of_what_is_left_behind(items, &mut warnings);
    moves.report(results);
    if let Some(matcher) = &config.matcher {
        moves.report_misspelt_matcher(matcher, &before, results);
    }
    moves.report_followed(&followed, results);
    if !unknown_kinds.is_empty() {
        results.info(format!(
            "no CRD in the list says whether these kinds have a namespace, so they were left without one: {}",
            Vec::from_iter(unknown_kinds).join(", ")
        ));
    }
    duplicates::report(&before, items, results);
    results.extend(warnings);
    Ok(())
}

/// The files of kpt and kustomize never reach a cluster.
fn is_custom_resource(item: &KubeObject) -> bool {
    !item.kind().is_empty()
        && !matches!(
            item.group(),
            "kpt.dev" | "fn.kpt.dev" | "kustomize.config.k8s.io"
        )
}

fn move_item<'a>(
    before: &'a KubeObject,
    item: &mut KubeObject,
    sites: Vec<Site>,
    config: &Config,
    moves: &mut Moves<'a>,
    results: &mut Results,
) -> Result<()> {
    for site in sites {
        let current = site.current(before)?;
        if current != config.namespace {
            if let Some(matcher) = &config.matcher {
                if site
                    .origin(before, current)
                    .is_some_and(|origin| origin == *matcher)
                {
                    results.info(format!(
                        "[Resource(apiVersion={}, kind={}, namespace={}, name={})] has matching origin {matcher}",
                        before.api_version(),
                        before.kind(),
                        before.namespace().unwrap_or_default(),
                        before.name(),
                    ));
                } else if current != matcher {
                    continue;
                }
            }
            moves.count(
                current,
                matches!(site.role, Role::Home | Role::Name).then_some(before),
            );
        }
        item.edit_tree(|root| {
            root.make_along(site.path.steps())
                .map(|node| node.set_string(&config.namespace))
        })?;
    }
    Ok(())
}
