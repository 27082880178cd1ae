//! Debug information.
//!
//! `plan` says what is written. While the code is numbered, `body` adds scopes, lines and records to it. It asks
//! `entities` for the instructions that those name, which `section` orders and encodes.
//!
//! Whatever loses detail does so once: a module that is read back is written the same again.

mod body;
mod cycles;
mod entities;
mod entry;
mod expression;
mod parts;
mod plan;
mod record;
mod section;
mod types;

use spivot_common::debug::layout::Set;
use spivot_common::spirv::StorageClass;

pub use self::body::DebugWriter;
pub use self::plan::Plan;
pub use self::record::principal_value;

/// What debug instructions need from the rest of the module.
trait Ids {
    fn fresh(&mut self) -> u32;
    fn import(&mut self, set: Set) -> u32;
    fn string(&mut self, text: &str) -> u32;
    fn boolean(&mut self, value: bool) -> u32;
    fn constant32(&mut self, value: u32) -> u32;
    /// `None` on a 32-bit target, whose devices may lack 64-bit integers.
    fn constant64(&mut self, value: u64) -> Option<u32>;
    /// Declares the capability of a storage class that is written as a literal.
    fn name_storage_class(&mut self, class: StorageClass);
}
