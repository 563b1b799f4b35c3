//! Running a script, and the files that it loads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use krm_sdk::{Context, Error, Result};
use starlark::environment::{FrozenModule, Module};
use starlark::eval::{Evaluator, FileLoader};

use crate::bounds::{MAX_CALL_DEPTH, MAX_MEMORY, MAX_STEPS};
use crate::dialect::{self, Log, Program};
use crate::report::{self, Parsed};
use crate::source::Source;
use crate::{fault, modules};

pub(crate) struct Interpreter<'a> {
    context: &'a Context,
    stop: &'a AtomicBool,
    scripts: RefCell<Vec<Rc<Parsed>>>,
    /// By name. A file that is still loading has no module yet.
    files: RefCell<HashMap<String, Option<FrozenModule>>>,
    /// The error of a loaded file, which says more than that of the `load`.
    failure: RefCell<Option<Error>>,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(context: &'a Context, stop: &'a AtomicBool) -> Self {
        Self {
            context,
            stop,
            scripts: RefCell::default(),
            files: RefCell::default(),
            failure: RefCell::default(),
        }
    }

    pub(crate) fn run(&self, source: Source, module: &Module<'_>) -> Result<()> {
        let program = Program::rewrite(&source.text)
            .map_err(|(offset, message)| report::at(self.context, &source, offset, &message))?;
        self.files.borrow_mut().insert(source.name.clone(), None);
        let (script, number) = (
            Rc::new(Parsed { source, program }),
            self.scripts.borrow().len(),
        );
        self.scripts.borrow_mut().push(Rc::clone(&script));
        let report = |error| {
            let of_a_file = self.failure.take();
            of_a_file.unwrap_or_else(|| report::of(self.context, &error, &self.scripts.borrow()))
        };
        let ast = script.program.parse(&number.to_string()).map_err(report)?;
        script.program.seed(module);

        let (log, loader) = (
            Log(self.context.clone()),
            Loader {
                interpreter: self,
                from: &script.source,
            },
        );
        let mut evaluator = Evaluator::new(module);
        // The collector would move values, and their addresses say where they came from. It never runs inside a
        // function or a loop anyway.
        evaluator.disable_gc();
        evaluator.set_loader(&loader);
        evaluator.extra = Some(&log);
        evaluator.set_check_cancelled(Box::new(|| self.stop.load(Ordering::Relaxed)));
        let limited = (evaluator.set_max_callstack_size(MAX_CALL_DEPTH))
            .and_then(|()| evaluator.set_max_tick_count(MAX_STEPS))
            .and_then(|()| evaluator.set_max_heap_size(MAX_MEMORY));
        limited.map_err(|error| Error::new(error.to_string()))?;
        match evaluator.eval_module(ast, &dialect::GLOBALS) {
            Err(_) if self.stop.load(Ordering::Relaxed) => {
                Err(Error::new("the script was stopped"))
            }
            Err(error) => Err(report(error)),
            Ok(_) => Ok(()),
        }
    }
}

struct Loader<'a> {
    interpreter: &'a Interpreter<'a>,
    from: &'a Source,
}

impl FileLoader for Loader<'_> {
    fn load(&self, path: &str) -> starlark::Result<FrozenModule> {
        if !path.starts_with("./") && !path.starts_with("../") {
            return modules::load(path);
        }
        let interpreter = self.interpreter;
        let source = Source::read(interpreter.context, &self.from.beside(path))
            .map_err(|error| fault(format!("cannot load {path}: {error}")))?;
        let name = source.name.clone();
        if let Some(known) = interpreter.files.borrow().get(&name) {
            return known.clone().ok_or_else(|| {
                fault(format!("cannot load {path}: the files load each other in a cycle; move what they share into a third"))
            });
        }
        let module = Module::with_temp_heap(|module| match interpreter.run(source, &module) {
            Ok(()) => Ok(module.freeze()?),
            Err(error) => {
                interpreter.failure.replace(Some(error));
                Err(fault(format!("cannot load {path}")))
            }
        })?;
        interpreter
            .files
            .borrow_mut()
            .insert(name, Some(module.clone()));
        Ok(module)
    }
}
