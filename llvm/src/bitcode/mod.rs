//! LLVM's bitcode, for every release that [`crate::Release`] names.

mod codes;
pub mod read;
pub mod write;

const MAGIC: &[u8] = b"BC\xC0\xDE";
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}
