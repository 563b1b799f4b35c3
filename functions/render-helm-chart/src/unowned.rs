//! `ownOutput: false`: the package's resources stay as they are, and only what is missing is added.

use krm_sdk::annotations::GENERATED_BY;
use krm_sdk::generated::{self, Outputs, OwnPackage};
use krm_sdk::{ResourceList, Result};

use crate::config::Config;
use crate::earlier;
use crate::resource::Resource;

pub(crate) fn add_missing(
    config: &Config,
    list: &mut ResourceList,
    resources: Vec<Resource>,
) -> Result<()> {
    let ResourceList { items, results, .. } = list;
    let package = OwnPackage::of(&config.object, items);
    let found = earlier::find(items, &package, &Vec::from_iter(&resources), |_| true);

    // The config may have owned its output until now.
    let owned = Outputs::of(&config.owner(), package.clone(), items, |_| true);
    for &position in owned.stale() {
        generated::release(&mut items[position])?;
    }
    let mut differing = 0;
    for (mut resource, position) in resources.into_iter().zip(found) {
        let Some(item) = position.map(|position| &mut items[position]) else {
            if resource.folder_is_a_chart {
                let file = resource.file(&package);
                resource.object.set_file(&file, items.len());
            }
            items.push(resource.object);
            continue;
        };
        differing += usize::from(!resource.is_equal_to(item));
        // kpt puts back a comment that a function has removed.
        if generated::has_fingerprint(item) && item.annotation(GENERATED_BY).is_none() {
            generated::release(item)?;
        }
    }
    if differing > 0 {
        results.info(format!(
            "kept {differing} existing resource(s) that differ from the chart's output; set \
             `ownOutput: true` to update them"
        ));
    }
    Ok(())
}
