//! One run of a script, from items to items.

use std::sync::atomic::{AtomicBool, Ordering};

use krm_sdk::{Context, Error, KubeObject, Result};
use starlark::environment::Module;
use starlark::eval::Evaluator;
use starlark::values::dict::AllocDict;
use starlark::values::structs::AllocStruct;
use starlark::values::{Heap, Value};

use crate::bounds::{MAX_CALL_DEPTH, MAX_MEMORY, MAX_STEPS};
use crate::config::Script;
use crate::dialect::{self, Log, Program};
use crate::modules::{Loader, OpenApi};
use crate::report::Reporter;
use crate::values::{self, Originals};

pub(crate) fn run(
    script: &Script,
    context: &Context,
    items: &[KubeObject],
    stop: &AtomicBool,
) -> Result<Vec<KubeObject>> {
    let reporter = Reporter { script, context };
    let program =
        Program::rewrite(&script.source).map_err(|(at, message)| reporter.at(at, &message))?;
    let report = |error: starlark::Error| reporter.of(&error, &program);
    let ast = program.parse().map_err(report)?;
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
        program.seed(&module);

        let log = Log(context.clone());
        let mut evaluator = Evaluator::new(&module);
        // The collector would move values, and their addresses say where they came from. It never runs inside a
        // function or a loop anyway.
        evaluator.disable_gc();
        evaluator.set_loader(&Loader);
        evaluator.extra = Some(&log);
        evaluator.set_check_cancelled(Box::new(|| stop.load(Ordering::Relaxed)));
        let limited = (evaluator.set_max_callstack_size(MAX_CALL_DEPTH))
            .and_then(|()| evaluator.set_max_tick_count(MAX_STEPS))
            .and_then(|()| evaluator.set_max_heap_size(MAX_MEMORY));
        limited.map_err(|error| Error::new(error.to_string()))?;
        match evaluator.eval_module(ast, &dialect::GLOBALS) {
            Err(_) if stop.load(Ordering::Relaxed) => Err(Error::new("the script was stopped")),
            Err(error) => Err(report(error)),
            Ok(_) => values::items_of(resource_list, &originals, items, &sent),
        }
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
