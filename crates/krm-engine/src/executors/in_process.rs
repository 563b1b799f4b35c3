//! Running a built-in function in the host's own process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use derive_more::Display;
use krm_core::{Context, Error, Function, ResourceList, Tag};
use krm_package::interrupt::Shield;

use crate::permissions::starts_a_program;
use crate::{Cause, Executor, Failure, Permissions, Reply, Request};

/// Trees are walked by recursion, and a debug build has large frames.
const STACK_BYTES: usize = 16 << 20;

/// How long a function has after its deadline to stop by itself, and to end what it started.
const GRACE: Duration = Duration::from_millis(500);

/// Runs a built-in function in this process, with the needs that the host's permissions allow.
///
/// A function that ignores its deadline is left behind on its thread, and its output is dropped.
#[derive(Clone, Debug, Display)]
#[display("built in")]
pub struct InProcess {
    function: Function,
    tag: Option<Tag>,
    permissions: Permissions,
}

impl InProcess {
    /// Runs `function` by the rules of `tag`, or by today's rules if there is no tag.
    pub fn new(function: Function, tag: Option<Tag>, permissions: Permissions) -> Self {
        Self {
            function,
            tag,
            permissions,
        }
    }
}

impl Executor for InProcess {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let function = self.function;
        if !self.permissions.can_run(&function) {
            let message = "the function starts a program, and this host does not allow that";
            return Err(Error::new(message).into());
        }
        let mut context = context
            .clone()
            .with_grants(self.permissions.grants(&function));
        if let Some(tag) = &self.tag {
            context = context.with_tag(tag.clone());
        }
        // On Ctrl-C the function is cancelled, and gets the time to end its program.
        let _shield = starts_a_program(&function).then(Shield::raise);

        let list = request.to_list()?;
        match context.deadline() {
            Some(deadline) => run_until(deadline + GRACE, function, context, list),
            None => run(function, &context, list),
        }
    }
}

fn run(function: Function, context: &Context, mut list: ResourceList) -> Result<Reply, Failure> {
    catch_unwind(AssertUnwindSafe(|| {
        krm_core::execute(&function, context, &mut list)
    }))
    .map_err(|_| panicked())?;
    Ok(Reply::Edited(Box::new(list)))
}

fn run_until(
    deadline: Instant,
    function: Function,
    context: Context,
    list: ResourceList,
) -> Result<Reply, Failure> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(run(function, &context, list))))
        .map_err(|error| Error::from(error).context("cannot start a thread for the function"))?;
    match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(reply) => reply,
        Err(RecvTimeoutError::Disconnected) => Err(panicked()),
        Err(RecvTimeoutError::Timeout) => Err(Failure::new(
            Cause::TimedOut,
            Error::new("the function did not stop"),
        )),
    }
}

fn panicked() -> Failure {
    let message = "the function panicked; this is a bug in it";
    Failure::new(Cause::Crashed, Error::new(message))
}
