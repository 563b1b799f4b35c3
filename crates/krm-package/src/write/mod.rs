//! From resources back to files.

mod changes;
mod commit;
mod new_folder;
mod placement;
mod text;

pub use self::changes::{Change, Changes};
pub use self::new_folder::NewFolder;
pub(crate) use self::placement::missing_identity;
pub use self::placement::{check_output, check_something_is_left};
pub(crate) use self::text::is_resource;
