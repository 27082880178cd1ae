//! LLVM's bitcode, for every release that [`crate::Release`] names.

mod codes;
pub mod read;
pub mod write;

const MAGIC: &[u8] = b"BC\xC0\xDE";
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}

/// A signed number has its sign in the lowest bit.
fn rotate_sign(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

fn unrotate_sign(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 0 => field >> 1,
        _ => (field >> 1).wrapping_neg(),
    }
}
