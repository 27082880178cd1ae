//! The fields of an instruction's record, and the operands that are gathered from them.

use crate::ir::{Flags, Opcode, Ordering, TypeId, Value};
use crate::{Error, Result};

/// An operand with its type.
pub type Typed = (Value, TypeId);

/// The fields of a record that are still to be read.
#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

/// The operands of an instruction that has no fixed number of them.
#[derive(Default)]
pub struct Gathered {
    pub values: Vec<Value>,
    pub types: Vec<TypeId>,
}

impl Gathered {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.values.clear();
        self.types.clear();
    }

    /// Gives the operand's type.
    #[inline(always)]
    pub fn push(&mut self, (value, ty): Typed) -> TypeId {
        self.values.push(value);
        self.types.push(ty);
        ty
    }
}

impl Fields<'_> {
    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| Error::malformed("an instruction is cut short"))
    }

    #[inline(always)]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().map_or(0, |&field| field)
    }

    #[inline(always)]
    pub fn flag(&mut self, flag: Flags) -> Result<Flags> {
        Ok(if self.next()? & 1 != 0 { flag } else { Flags::empty() })
    }

    /// Reads the flags of an operation, which a record leaves out if there are none.
    #[inline(always)]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        Flags::from_bitcode(opcode, self.optional())
    }

    pub fn fast_math(&mut self) -> Flags {
        self.flags(Opcode::FloatNegate)
    }

    #[inline(always)]
    pub fn ordering(&mut self) -> Result<Ordering> {
        self.next().and_then(|code| Ordering::from_code(code).ok_or_else(|| Error::unknown("an ordering", code)))
    }
}
