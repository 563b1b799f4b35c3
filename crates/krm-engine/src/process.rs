//! Running a program on an input, until it ends or its context does.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use krm_core::{Context, Error, Result};

use crate::{Cause, Failure, platform};

/// How much of stderr is kept.
pub const MAX_STDERR: usize = 1 << 20;

/// What a program wrote, and how it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// Its stdout.
    pub stdout: Vec<u8>,
    /// The start of its stderr.
    pub stderr: Vec<u8>,
}

impl Finished {
    /// The answer of a program that passed somewhere else, such as on another server.
    pub fn passed(stdout: Vec<u8>, stderr: Vec<u8>) -> Self {
        Self {
            status: ExitStatus::default(),
            stdout,
            stderr,
        }
    }
}

/// The most that a step of a render may write: twice the [limit on input](krm_package::input::limit),
/// since a list has annotations and indentation that the files do not have.
pub fn max_output() -> Result<usize> {
    Ok(krm_package::input::limit()?.saturating_mul(2))
}

/// Why a program did not run to its end.
#[derive(Debug)]
#[non_exhaustive]
pub enum Stopped {
    /// It wrote more than this many bytes.
    TooMuchOutput(usize),
    /// It could not start, or its context ended.
    Failed(Error),
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        match stopped {
            Stopped::TooMuchOutput(most) => {
                Self::new(format!("the function wrote more than {most} bytes"))
            }
            Stopped::Failed(error) => error,
        }
    }
}

impl From<Stopped> for Failure {
    fn from(stopped: Stopped) -> Self {
        let cause = match stopped {
            Stopped::TooMuchOutput(_) => Cause::TooMuchOutput,
            Stopped::Failed(_) => Cause::CouldNotRun,
        };
        Self::new(cause, stopped.into())
    }
}

/// Runs a program. It is killed and reaped if the context ends first or it writes more than `max_stdout` bytes, and then so
/// is its process group, if the command gives it one of its own.
pub fn run(
    command: &mut Command,
    input: Vec<u8>,
    max_stdout: usize,
    context: &Context,
) -> Result<Finished, Stopped> {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let name = command.get_program().display();
    let mut child = spawned.map_err(|error| {
        Stopped::Failed(Error::from(error).context(format_args!("cannot start `{name}`")))
    })?;
    let finished =
        exchange_with_child(&mut child, input, max_stdout, context).map_err(Stopped::Failed);
    let finished = finished.and_then(|finished| finished.ok_or(Stopped::TooMuchOutput(max_stdout)));
    if finished.is_err() {
        platform::kill_group(&child);
        let _ = child.kill().and_then(|()| child.wait());
    }
    finished
}

enum Piece {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// `None` if it writes too much.
fn exchange_with_child(
    child: &mut Child,
    input: Vec<u8>,
    max_stdout: usize,
    context: &Context,
) -> Result<Option<Finished>> {
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
        return Err(Error::new("the process has no pipes"));
    };
    let (sender, receiver) = mpsc::channel();
    // A program need not read its input, so a closed pipe is no error.
    std::thread::Builder::new().spawn(move || drop(stdin.write_all(&input)))?;
    on_thread(sender.clone(), move || {
        read_up_to(stdout, max_stdout.saturating_add(1)).map(Piece::Stdout)
    })?;
    on_thread(sender, move || {
        let kept = read_up_to(&mut stderr, MAX_STDERR)?;
        io::copy(&mut stderr, &mut io::sink()).map(|_| Piece::Stderr(kept))
    })?;

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let has_closed_its_pipes = context.wait_for(|pause| {
        match receiver.recv_timeout(pause) {
            Ok(piece) => match piece? {
                Piece::Stdout(bytes) => stdout = bytes,
                Piece::Stderr(bytes) => stderr = bytes,
            },
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(Some(true)),
        }
        Ok((stdout.len() > max_stdout).then_some(false))
    })?;
    if !has_closed_its_pipes {
        return Ok(None);
    }
    let status = context.wait_for(|pause| {
        std::thread::sleep(pause);
        Ok(child.try_wait()?)
    })?;
    Ok(Some(Finished {
        status,
        stdout,
        stderr,
    }))
}

fn on_thread(
    sender: Sender<io::Result<Piece>>,
    read: impl FnOnce() -> io::Result<Piece> + Send + 'static,
) -> io::Result<()> {
    std::thread::Builder::new()
        .spawn(move || drop(sender.send(read())))
        .map(drop)
}

fn read_up_to(pipe: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(most as u64)
        .read_to_end(&mut bytes)
        .map(|_| bytes)
}

#[cfg(unix)]
#[test]
fn endless_output_ends_at_the_limit() {
    let error = run(&mut Command::new("yes"), Vec::new(), 9, &Context::new()).unwrap_err();
    assert_eq!(
        Error::from(error).to_string(),
        "the function wrote more than 9 bytes"
    );
}
