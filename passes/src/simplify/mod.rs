//! Steps that passes of either direction take where they could not do their work without.

mod default_flags;
mod inline;
mod promote;

pub use self::default_flags::{apply_default_flags, has_default_flags};
pub use self::inline::inline;
pub use self::promote::{promote, promote_pointers};
