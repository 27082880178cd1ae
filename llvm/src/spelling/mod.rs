//! The words of LLVM's assembly language that stand for numbers, for the parser and the printer alike.

pub mod attributes;
pub mod debug;

/// Lists names for sets of bits. A name for several bits stands before the names of those bits.
pub type BitNames = &'static [(u32, &'static str)];

/// Gives the names of a number's bits, and the bits that have none.
pub fn names_of_bits(names: BitNames, mut bits: u64) -> (Vec<&'static str>, u64) {
    let mut found = Vec::new();
    for &(mask, name) in names {
        if mask != 0 && bits & u64::from(mask) == u64::from(mask) {
            found.push(name);
            bits &= !u64::from(mask);
        }
    }
    (found, bits)
}

pub fn bits_of_name(names: BitNames, name: &str) -> Option<u64> {
    names.iter().find(|row| row.1 == name).map(|row| row.0.into())
}
