//! What differs between operating systems in starting, limiting and stopping a process.
//! docs/releasing.md says what that means for users.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(not(target_os = "linux"))]
mod watchdog;

pub(crate) use self::system::{
    has_aborted, kill_group, limit_this_process, start_own_group, user_and_group,
};
