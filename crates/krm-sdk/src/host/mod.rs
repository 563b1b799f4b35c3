//! Plumbing for programs that run functions. A function's author needs none of it.

mod budget;
mod file_names;
mod impostors;
mod lock;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(not(unix), path = "platform/windows.rs")]
mod platform;
mod rewrite;

pub use self::budget::Budget;
pub use self::file_names::{FileNames, with_slashes};
pub use self::impostors::{Impostor, explain_syntax_error, find_impostors};
pub use self::lock::Lock;
pub use self::platform::{check_replaceable, ordinary_path};
pub use self::rewrite::{create_like, rewrite};

/// The text with a space for each control character but line breaks and tabs, so that text from a
/// package or a function cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}
