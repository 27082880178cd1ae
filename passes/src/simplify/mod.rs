//! Two of an optimiser's steps. Neither is a pass of its own: a pass calls one where it could not do its work without.

mod inline;
mod promote;

pub use self::inline::inline;
pub use self::promote::promote_pointers;
