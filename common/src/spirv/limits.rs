//! What is refused in a SPIR-V module, so that no module can exhaust the stack, the memory or the user's patience.

use std::cell::Cell;

use crate::{Error, Result};

/// A bound on some quantity of a module.
pub struct Limit {
    pub most: u64,
    what: &'static str,
}

/// The specification's own limit. A module with more words than this may have as many ids as words.
pub const ID: Limit = Limit { most: 0x3F_FFFF, what: "an id" };
/// LLVM recurses through types and constants.
pub const NESTING: Limit = Limit { most: 4096, what: "the nesting of a type or constant" };
/// Declarations that use later ones, and constants that must be computed in a function.
pub const CHAIN: Limit = Limit { most: 128, what: "a chain of declarations that wait for each other" };
pub const INTEGER_BITS: Limit = Limit { most: 1 << 16, what: "the width of an integer" };
pub const VECTOR_LENGTH: Limit = Limit { most: 1 << 13, what: "the length of a vector" };
/// They are searched at each use of the id. Those of a struct's members do not count.
pub const DECORATIONS: Limit = Limit { most: 1 << 10, what: "the number of decorations on one id" };
pub const TYPE_BYTES: Limit = Limit { most: 1 << 56, what: "the size of a type in bytes" };
/// Constants share their parts, but text spells each use out.
pub const CONSTANT_ELEMENTS: Limit = Limit { most: 1 << 26, what: "the number of elements in a constant" };

impl Limit {
    pub fn check(&self, amount: u64) -> Result<()> {
        if amount <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(&self) -> Error {
        Error::limit(format!("{} exceeds the limit of {}", self.what, self.most))
    }
}

/// Pays for work that a few words can demand much of, such as replicating a constant or applying a decoration group.
#[derive(Clone, Default)]
pub struct Budget(Cell<u64>);

impl Budget {
    const BASE: u64 = 1 << 20;
    const PER_WORD: u64 = 16;

    pub fn for_words(words: usize) -> Self {
        Self(Cell::new(Self::BASE + Self::PER_WORD * words as u64))
    }

    pub fn left(&self) -> u64 {
        self.0.get()
    }

    pub fn spend(&self, amount: u64) -> Result<()> {
        let left = self.left().checked_sub(amount).ok_or_else(|| {
            Error::limit(format!(
                "expanding the module exceeds the limit of {} elements and {} more for each of its words",
                Self::BASE,
                Self::PER_WORD
            ))
        })?;
        self.0.set(left);
        Ok(())
    }
}
