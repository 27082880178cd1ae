//! Itanium C++ names, as OpenCL C and SYCL use them for overloads.
//!
//! [`Symbol::parse`] gives a tree with every substitution expanded, and printing a [`Symbol`] computes the
//! substitutions afresh, so a tree can be changed freely in between.

mod parse;
mod print;
#[cfg(test)]
mod tests;
mod tree;

pub use tree::{Argument, Expression, Primitive, Qualifiers, Segment, Space, Symbol, Type};

/// Splits `_Z<length><identifier><rest>` into the identifier and the rest, without reading any type.
///
/// The internal-linkage form `_ZL` and nested names give `None`: no builtin has either.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    let text = symbol.strip_prefix("_Z")?;
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let length: usize = text[..digits].parse().ok()?;
    text[digits..].split_at_checked(length)
}

/// The identifier of a mangled function at global scope, or else the whole symbol.
pub fn identifier(symbol: &str) -> &str {
    split(symbol).map_or(symbol, |(name, _)| name)
}
