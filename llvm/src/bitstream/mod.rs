//! LLVM's bitstream container: nested blocks of records, which abbreviations may shorten.

mod bits;
mod read;
mod record;
mod write;

pub use read::{Abbreviations, Block, Entry};
pub use record::Record;
pub use write::Writer;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
pub const FIRST_ABBREVIATION: u64 = 4;

/// One part of an abbreviation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Literal(u64),
    Fixed(u32),
    /// In chunks of this many bits, whose highest says that another follows.
    Variable(u32),
    /// A length, and as many values in the encoding that follows.
    Array,
    Char6,
    Blob,
}

/// A signed number has its sign in the lowest bit.
pub fn rotate_sign(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

pub fn unrotate_sign(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 0 => field >> 1,
        _ => (field >> 1).wrapping_neg(),
    }
}
