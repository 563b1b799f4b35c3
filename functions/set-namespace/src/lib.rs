//! Moves a package to one namespace.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: v1, kind: Service, metadata: {name: web}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {namespace: shop}}
//! ";
//! let output = krm_sdk::run(&set_namespace::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{name: web, namespace: shop}"));
//! ```

mod config;
mod moves;
mod sites;

use krm_sdk::{Context, Docs, KubeObject, Processor, ResourceList, Result, Results};

use crate::config::Config;
use crate::moves::Moves;
use crate::sites::{Role, Rules};

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        let rules = Rules::for_tag(context, &list.items);
        let config = Config::read(context, &rules, list)?;
        let mut items: Vec<&mut KubeObject> = list
            .items
            .iter_mut()
            .filter(|item| rules.sees(item))
            .collect();
        let mut moves = Moves::new(&config.namespace);
        for item in &mut items {
            if let Err(error) = move_item(item, &config, &rules, &mut moves, &mut list.results) {
                list.results.push(error.context("cannot set the namespace"));
            }
        }
        if list.results.has_errors() {
            return Ok(());
        }
        moves.report(&mut list.results);
        if rules.is_current() {
            moves.follow_in_depends_on(&mut items, &mut list.results)?;
        }
        moves.warn_of_duplicates(&items, &mut list.results);
        Ok(())
    }
}

fn move_item(
    item: &mut KubeObject,
    config: &Config,
    rules: &Rules,
    moves: &mut Moves<'_>,
    results: &mut Results,
) -> Result<()> {
    let before = item.clone();
    for site in rules.sites(&before, &config.specs)? {
        let current = site.current(&before)?;
        if current != config.namespace {
            if let Some(matcher) = &config.matcher {
                if site
                    .origin(&before, current)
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
            moves.count(current, (site.role != Role::Reference).then_some(&before));
        }
        item.set_string(site.path, &config.namespace)?;
    }
    Ok(())
}
