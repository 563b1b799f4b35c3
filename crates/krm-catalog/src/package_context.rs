//! kpt's own step, `builtins/gen-pkg-context`.

use std::collections::HashMap;

use krm_core::annotations::LOCAL_CONFIG;
use krm_core::{Context, Docs, Function, KubeObject, ResourceList, Result};

pub(crate) const FUNCTION: Function =
    Function::new(Docs::none().named("gen-pkg-context"), generate);

/// Each Kptfile gets a context beside it, in the place of any that its folder has.
fn generate(_: &Context, list: &mut ResourceList) -> Result<()> {
    let folder_of = |item: &KubeObject| {
        let file = item.file().unwrap_or_default();
        let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
        (item.package().map(str::to_owned), folder.to_owned())
    };
    let old = list.items.extract_if(.., |item| item.is_package_context());
    let mut old: HashMap<_, _> = old.map(|context| (folder_of(&context), context)).collect();
    let mut contexts = Vec::new();
    for kptfile in list.items.iter().filter(|item| item.is_kptfile()) {
        let mut new = KubeObject::new("v1", "ConfigMap", "kptfile.kpt.dev");
        new.set_annotation(LOCAL_CONFIG, "true")?;
        new.set_string("data.name", kptfile.name())?;
        let place = folder_of(kptfile);
        let mut context = old.remove(&place).unwrap_or_else(|| new.clone());
        let (package, folder) = place;
        context.update(&new)?;
        let file = format!("{folder}package-context.yaml");
        if context.file() != Some(&file) {
            context.set_file(&file, 0);
        }
        if let Some(package) = package {
            context.set_package(&package);
        }
        list.results.info("generated package context").in_file(file);
        contexts.push(context);
    }
    list.items.extend(contexts);
    Ok(())
}
