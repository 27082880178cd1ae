//! The instruction set that carries the attributes and metadata of functions and global variables.
//!
//! Each instruction names its target and a string, which is the attribute or the kind of metadata. An attribute's
//! value or the metadata's operands follow, as strings and constants.

pub const SET_NAME: &str = "NonSemantic.AuxData";

pub const FUNCTION_METADATA: u32 = 0;
pub const FUNCTION_ATTRIBUTE: u32 = 1;
pub const VARIABLE_METADATA: u32 = 2;
pub const VARIABLE_ATTRIBUTE: u32 = 3;

/// Whether a kind of metadata has SPIR-V instructions of its own, and so never travels as auxiliary data.
pub fn is_translated(kind: &str) -> bool {
    kind == "dbg" || kind.starts_with("kernel_arg_") || kind.starts_with("spirv.")
}
