//! Functions over the whole list, and running them.

use krm_yaml::Input;

use crate::host::Allowed;
use crate::{Context, ResourceList, Result};

/// A function with the whole list, which can add, remove and reorder items. Any closure of this shape is one.
///
/// Prefer [`Runner`](crate::Runner) for a function that only edits or checks items.
pub trait Processor {
    /// Runs the function. It fails by returning an error, or by leaving one in the list's results.
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()>;

    /// Whether a host should accept an output with no resources, and delete every file.
    #[doc(hidden)]
    fn may_remove_everything(&self) -> bool {
        false
    }

    /// This function, then another on the same list. A returned error stops the chain; an error result does not.
    fn then(self, next: impl Processor) -> impl Processor
    where
        Self: Sized,
    {
        move |context: &Context, list: &mut ResourceList| {
            step(&self, context, list)?;
            step(&next, context, list)
        }
    }
}

impl<F: Fn(&Context, &mut ResourceList) -> Result<()>> Processor for F {
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()> {
        self(context, list)
    }
}

/// Several functions in order. Prefer [`Processor::then`] when they are known at compile time.
pub fn chain(functions: Vec<Box<dyn Processor + Send + Sync>>) -> impl Processor {
    move |context: &Context, list: &mut ResourceList| {
        functions
            .iter()
            .try_for_each(|next| step(&**next, context, list))
    }
}

fn step(
    function: &(impl Processor + ?Sized),
    context: &Context,
    list: &mut ResourceList,
) -> Result<()> {
    context.check_deadline()?;
    function.process(
        &context.clone().with_config(list.function_config.clone()),
        list,
    )
}

/// Runs a function on a list, and returns whether it succeeded. An error that it returns joins the list's results,
/// and each [fault](crate::Results::fault) that is not allowed becomes an error.
pub fn execute(
    function: &(impl Processor + ?Sized),
    context: &Context,
    list: &mut ResourceList,
) -> bool {
    if let Err(error) = step(function, context, list) {
        list.results.push(error);
    }
    judge_faults(context, list);
    !list.results.has_errors()
}

/// Makes each fault among the results an error, unless it is allowed.
pub(crate) fn judge_faults(context: &Context, list: &mut ResourceList) {
    if list
        .results
        .iter()
        .any(|result| result.fault_code().is_some())
    {
        list.results.judge(allowed_in(context, list));
    }
}

/// All that is allowed for a function's run on a list.
pub fn allowed_in(context: &Context, list: &ResourceList) -> Allowed {
    let by_config: Allowed = list.function_config.iter().map(Allowed::by).collect();
    // A host that reads the folder knows the top Kptfile, even if the function is not sent it.
    let by_kptfile = match context.folder() {
        Some(_) if !context.is_own_program() => Allowed::default(),
        _ => Allowed::by_top_kptfile(&list.items),
    };
    context.allowed() | by_config | by_kptfile
}

/// What a function's process would have given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The list with its results; empty if the input could not be read.
    pub text: String,
    /// A line for each error, as a binary repeats them on stderr. There are none after a success.
    pub errors: Vec<String>,
}

impl Output {
    /// Whether a binary would exit with 0.
    pub fn is_success(&self) -> bool {
        self.errors.is_empty()
    }
}

/// Runs a function from text to text. Prefer [`execute`] when the list is parsed already.
pub fn run(
    function: &(impl Processor + ?Sized),
    context: &Context,
    input: impl Into<Input>,
) -> Output {
    let output = ResourceList::parse(input).and_then(|mut list| {
        execute(function, context, &mut list);
        Ok(Output {
            text: list.to_yaml()?,
            errors: list.results.errors().map(ToString::to_string).collect(),
        })
    });
    output.unwrap_or_else(|error| Output {
        text: String::new(),
        errors: vec![error.finding().to_string()],
    })
}
