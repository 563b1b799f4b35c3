//! One run of a script, from items to items.

use std::sync::atomic::AtomicBool;

use krm_sdk::{Context, KubeObject, Result};
use starlark::environment::Module;
use starlark::values::dict::AllocDict;
use starlark::values::structs::AllocStruct;
use starlark::values::{Heap, Value};

use crate::config::Script;
use crate::interpreter::Interpreter;
use crate::modules::OpenApi;
use crate::values::{self, Originals};

pub(crate) fn run(
    script: &Script,
    context: &Context,
    items: &[KubeObject],
    stop: &AtomicBool,
) -> Result<Vec<KubeObject>> {
    let sent = items
        .iter()
        .map(KubeObject::with_host_annotations)
        .collect::<Result<Vec<_>>>()?;
    let config = script.config.with_host_annotations()?;

    Module::with_temp_heap(|module| {
        let heap = module.heap();
        let mut originals = Originals::new(heap);
        let resource_list = heap.alloc(AllocDict([
            ("apiVersion", heap.alloc("config.kubernetes.io/v1")),
            ("kind", heap.alloc("ResourceList")),
            ("items", originals.add_items(&sent)?),
            ("functionConfig", originals.add(&config)?),
        ]));
        module.set("ctx", ctx(resource_list, context, heap));
        Interpreter::new(context, stop).run(script.source.clone(), &module)?;
        values::items_of(resource_list, &originals, items, &sent)
    })
}

fn ctx<'v>(resource_list: Value<'v>, context: &Context, heap: Heap<'v>) -> Value<'v> {
    let environment = context
        .environment()
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    heap.alloc(AllocStruct([
        ("resource_list", resource_list),
        ("environment", heap.alloc(AllocDict(environment))),
        ("open_api", heap.alloc(OpenApi)),
    ]))
}
