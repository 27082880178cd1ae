//! Debug information and other non-semantic instructions.
//!
//! `section` decodes what precedes the functions, `nodes` and `types` make a graph of it, and `body` follows the
//! scopes, lines and records inside functions. Damage in any of them costs debug information, never the module.

mod auxdata;
mod body;
mod expression;
mod nodes;
mod section;
mod types;

pub use self::auxdata::restore_auxdata;
pub use self::body::DebugReader;
