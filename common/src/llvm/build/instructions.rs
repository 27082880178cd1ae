//! Instructions.

// SAFETY, for the whole file: handles and the cursor are alive for `'c`, and the shim checks kinds and types.

use std::ptr;

use llvm_sys::core::{LLVMCanValueUseFastMathFlags, LLVMIsAInstruction, LLVMSetFastMathFlags};

use super::{Block, Builder, Built, Type, Value, ffi, require, value_or};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FPToUI,
    FPToSI,
    UIToFP,
    SIToFP,
    FPTrunc,
    FPExt,
    PtrToInt,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

/// A predicate of `fcmp` or `icmp`, numbered as in LLVM.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Predicate {
    OrderedEq = 1,
    OrderedGt,
    OrderedGe,
    OrderedLt,
    OrderedLe,
    OrderedNe,
    Ordered,
    Unordered,
    UnorderedEq,
    UnorderedGt,
    UnorderedGe,
    UnorderedLt,
    UnorderedLe,
    UnorderedNe,
    Eq = 32,
    Ne,
    UnsignedGt,
    UnsignedGe,
    UnsignedLt,
    UnsignedLe,
    SignedGt,
    SignedGe,
    SignedLt,
    SignedLe,
}

/// How a load or store reaches memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct Access {
    /// 0 for the type's own.
    pub align: u32,
    pub volatile: bool,
}

/// Fast-math flags, numbered as in LLVM.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FastMath(u32);

impl FastMath {
    pub const REASSOCIATE: Self = Self(llvm_sys::LLVMFastMathAllowReassoc);
    pub const NO_NANS: Self = Self(llvm_sys::LLVMFastMathNoNaNs);
    pub const NO_INFINITIES: Self = Self(llvm_sys::LLVMFastMathNoInfs);
    pub const NO_SIGNED_ZEROS: Self = Self(llvm_sys::LLVMFastMathNoSignedZeros);
    pub const RECIPROCAL: Self = Self(llvm_sys::LLVMFastMathAllowReciprocal);
    pub const CONTRACT: Self = Self(llvm_sys::LLVMFastMathAllowContract);
    pub const APPROXIMATE: Self = Self(llvm_sys::LLVMFastMathApproxFunc);
    pub const ALL: Self = Self(llvm_sys::LLVMFastMathAll);

    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

const MEMORY_RULE: &str = "an access needs a pointer, a type with a size, and an alignment that is a power of two";
const CALL_RULE: &str = "the arguments must match the parameters of a function that can be called";
const END_RULE: &str = "only an open block can be terminated";

/// Calls a function of the shim at the cursor.
macro_rules! emit {
    ($builder:ident, $function:ident($($argument:expr),*), $rule:expr) => {
        unsafe { value_or(ffi::$function(&$builder.cursor.get(), $($argument),*), $rule) }
    };
}

impl<'c> Builder<'c> {
    #[inline]
    pub fn binary(&self, op: BinaryOp, left: Value<'c>, right: Value<'c>) -> Built<Value<'c>> {
        let rule = "the operands must have one type, of the kind that the operation takes";
        emit!(self, spivot_build_binary(op as u32, left.raw(), right.raw()), rule)
    }

    pub fn fneg(&self, operand: Value<'c>) -> Built<Value<'c>> {
        emit!(self, spivot_build_fneg(operand.raw()), "the operand must be floating-point")
    }

    pub fn freeze(&self, operand: Value<'c>) -> Built<Value<'c>> {
        emit!(self, spivot_build_freeze(operand.raw()), "the operand must be a value")
    }

    #[inline]
    pub fn cast(&self, op: CastOp, operand: Value<'c>, to: Type<'c>) -> Built<Value<'c>> {
        let rule = "the operand cannot be converted to the result type in this way";
        emit!(self, spivot_build_cast(op as u32, operand.raw(), to.raw()), rule)
    }

    #[inline]
    pub fn compare(&self, predicate: Predicate, left: Value<'c>, right: Value<'c>) -> Built<Value<'c>> {
        let rule = "the operands must have one type, of the kind that the comparison takes";
        emit!(self, spivot_build_compare(predicate as u32, left.raw(), right.raw()), rule)
    }

    pub fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Built<Value<'c>> {
        let rule = "a selection needs a boolean condition and two objects of one type";
        emit!(self, spivot_build_select(condition.raw(), yes.raw(), no.raw()), rule)
    }

    #[inline]
    pub fn gep(&self, source: Type<'c>, base: Value<'c>, indices: &[Value<'c>], in_bounds: bool) -> Built<Value<'c>> {
        let rule = "the base must point to a type with a size, and the indexes must be integers that lead through it";
        emit!(self, spivot_build_gep(source.raw(), base.raw(), indices.as_ptr(), indices.len(), in_bounds), rule)
    }

    /// An alignment of 0 is the type's own.
    pub fn alloca(&self, ty: Type<'c>, count: Option<Value<'c>>, align: u32) -> Built<Value<'c>> {
        let count = count.map_or(ptr::null_mut(), |count| count.raw());
        let rule = "a variable needs a type with a size, an integer count, and an alignment that is a power of two";
        emit!(self, spivot_build_alloca(ty.raw(), count, align), rule)
    }

    #[inline]
    pub fn load(&self, ty: Type<'c>, pointer: Value<'c>, access: Access) -> Built<Value<'c>> {
        emit!(self, spivot_build_load(ty.raw(), pointer.raw(), access.align, access.volatile), MEMORY_RULE)
    }

    #[inline]
    pub fn store(&self, value: Value<'c>, pointer: Value<'c>, access: Access) -> Built<Value<'c>> {
        emit!(self, spivot_build_store(value.raw(), pointer.raw(), access.align, access.volatile), MEMORY_RULE)
    }

    /// Calls a function or inline assembly, with the callee's calling convention and attributes.
    pub fn call(&self, callee: Value<'c>, arguments: &[Value<'c>]) -> Built<Value<'c>> {
        emit!(self, spivot_build_call(ptr::null_mut(), callee.raw(), arguments.as_ptr(), arguments.len()), CALL_RULE)
    }

    /// Calls any pointer as a function with the given signature.
    pub fn call_as(&self, signature: Type<'c>, callee: Value<'c>, arguments: &[Value<'c>]) -> Built<Value<'c>> {
        emit!(self, spivot_build_call(signature.raw(), callee.raw(), arguments.as_ptr(), arguments.len()), CALL_RULE)
    }

    pub fn extract_element(&self, vector: Value<'c>, index: Value<'c>) -> Built<Value<'c>> {
        let rule = "the operands must be a vector and an integer";
        emit!(self, spivot_build_extract_element(vector.raw(), index.raw()), rule)
    }

    pub fn insert_element(&self, vector: Value<'c>, element: Value<'c>, index: Value<'c>) -> Built<Value<'c>> {
        let rule = "the operands must be a vector, one of its components and an integer";
        emit!(self, spivot_build_insert_element(vector.raw(), element.raw(), index.raw()), rule)
    }

    /// A lane of `u32::MAX` is poison.
    pub fn shuffle(&self, left: Value<'c>, right: Value<'c>, mask: &[u32]) -> Built<Value<'c>> {
        let rule = "a shuffle needs two vectors of one component type, and components that they have";
        emit!(self, spivot_build_shuffle(left.raw(), right.raw(), mask.as_ptr(), mask.len()), rule)
    }

    pub fn extract_value(&self, aggregate: Value<'c>, path: &[u32]) -> Built<Value<'c>> {
        let rule = "the indexes must lead through the composite";
        emit!(self, spivot_build_extract_value(aggregate.raw(), path.as_ptr(), path.len()), rule)
    }

    pub fn insert_value(&self, aggregate: Value<'c>, member: Value<'c>, path: &[u32]) -> Built<Value<'c>> {
        let rule = "the indexes must lead through the composite to a member of the object's type";
        emit!(self, spivot_build_insert_value(aggregate.raw(), member.raw(), path.as_ptr(), path.len()), rule)
    }

    /// A phi with room for `edges` incoming values.
    pub fn phi(&self, ty: Type<'c>, edges: u32) -> Built<Value<'c>> {
        emit!(self, spivot_build_phi(ty.raw(), edges), "a phi comes first in its block and has a type with values")
    }

    pub fn add_incoming(&self, phi: Value<'c>, value: Value<'c>, from: Block<'c>) -> Built<()> {
        let done = unsafe { ffi::spivot_build_incoming(phi.raw(), value.raw(), from.raw()) };
        require(done, "every incoming value must have the type of the phi")
    }

    pub fn branch(&self, to: Block<'c>) -> Built<Value<'c>> {
        emit!(self, spivot_build_branch(to.raw()), END_RULE)
    }

    pub fn branch_if(&self, condition: Value<'c>, yes: Block<'c>, no: Block<'c>) -> Built<Value<'c>> {
        emit!(self, spivot_build_branch_if(condition.raw(), yes.raw(), no.raw()), "the condition must be a boolean")
    }

    pub fn switch(
        &self,
        selector: Value<'c>,
        otherwise: Block<'c>,
        labels: &[Value<'c>],
        targets: &[Block<'c>],
    ) -> Built<Value<'c>> {
        let rule = "a switch needs an integer selector, and cases that differ and have one target each";
        require(labels.len() == targets.len(), rule)?;
        emit!(
            self,
            spivot_build_switch(selector.raw(), otherwise.raw(), labels.as_ptr(), targets.as_ptr(), labels.len()),
            rule
        )
    }

    pub fn ret(&self, value: Option<Value<'c>>) -> Built<Value<'c>> {
        let value = value.map_or(ptr::null_mut(), |value| value.raw());
        emit!(self, spivot_build_return(value), "the returned value must have the function's return type")
    }

    pub fn unreachable(&self) -> Built<Value<'c>> {
        emit!(self, spivot_build_unreachable(), END_RULE)
    }

    /// Sets `nsw` and `nuw` where the value is an instruction that can have them.
    pub fn set_wrap_flags(&self, value: Value<'c>, no_signed_wrap: bool, no_unsigned_wrap: bool) {
        unsafe { ffi::spivot_build_wrap_flags(value.raw(), no_signed_wrap, no_unsigned_wrap) }
    }

    /// Adds fast-math flags where the value is an instruction that can have them.
    pub fn set_fast_math(&self, value: Value<'c>, flags: FastMath) {
        unsafe {
            if !LLVMIsAInstruction(value.raw()).is_null() && LLVMCanValueUseFastMathFlags(value.raw()) != 0 {
                LLVMSetFastMathFlags(value.raw(), flags.0);
            }
        }
    }

    /// The alloca that so many bytes at the pointer plainly cover.
    pub fn underlying_alloca(&self, pointer: Value<'c>, bytes: u64) -> Option<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_underlying_alloca(pointer.raw(), bytes), "").ok() }
    }
}
