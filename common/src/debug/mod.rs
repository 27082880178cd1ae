//! What both directions know of debug information.
//!
//! [`layout`] describes the instructions of SPIR-V's debug sets, and [`dwarf`] and [`expression`] pair their numbers
//! with those of LLVM's metadata.

pub mod auxdata;
pub mod dwarf;
pub mod expression;
pub mod layout;
