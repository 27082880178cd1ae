//! Constants. For constant expressions, build instructions after [`Builder::move_outside`].

// SAFETY, for the whole file: handles are alive for `'c`, and the shim checks their kinds.

use llvm_sys::core::{LLVMConstInt, LLVMConstStringInContext2, LLVMIsConstant};

use super::ffi::{self, Slice};
use super::{Builder, Built, Type, Value, value_or};

impl<'c> Builder<'c> {
    pub fn const_bool(&self, value: bool) -> Value<'c> {
        unsafe { Value::of(LLVMConstInt(self.bool_type().raw(), value.into(), 0)) }
    }

    pub fn const_i32(&self, value: u32) -> Value<'c> {
        unsafe { Value::of(LLVMConstInt(self.i32_type().raw(), value.into(), 0)) }
    }

    /// The integer or float with these bits, truncated or zero-extended; a splat for a vector type.
    pub fn const_bits(&self, ty: Type<'c>, bits: u64) -> Built<Value<'c>> {
        self.const_limbs(ty, &[bits])
    }

    /// Like [`Self::const_bits`] for any width. The least significant limb comes first.
    pub fn const_limbs(&self, ty: Type<'c>, limbs: &[u64]) -> Built<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_number(ty.raw(), Slice::of(limbs)), "the type is not a number") }
    }

    pub fn const_null(&self, ty: Type<'c>) -> Built<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_null(ty.raw()), "the type has no null value") }
    }

    pub fn const_all_ones(&self, ty: Type<'c>) -> Built<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_all_ones(ty.raw()), "the type must be an integer or a boolean") }
    }

    pub fn undef(&self, ty: Type<'c>) -> Built<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_undefined(ty.raw(), false), "the type has no values") }
    }

    pub fn poison(&self, ty: Type<'c>) -> Built<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_undefined(ty.raw(), true), "the type has no values") }
    }

    /// A constant struct, array or vector.
    pub fn const_aggregate(&self, ty: Type<'c>, members: &[Value<'c>]) -> Built<Value<'c>> {
        let rule = "the constituents must be constants that match the members of the type";
        unsafe { value_or(ffi::spivot_build_aggregate(ty.raw(), Slice::of(members)), rule) }
    }

    /// An array of the bytes and a closing NUL.
    pub fn const_c_string(&self, bytes: &[u8]) -> Value<'c> {
        unsafe { Value::of(LLVMConstStringInContext2(self.context, bytes.as_ptr().cast(), bytes.len(), 0)) }
    }

    /// Inline assembly, which can only be called.
    pub fn inline_assembly(
        &self,
        signature: Type<'c>,
        code: &[u8],
        constraints: &[u8],
        side_effects: bool,
    ) -> Built<Value<'c>> {
        let (code, constraints) = (Slice::of(code), Slice::of(constraints));
        let rule = "the constraints do not match the type of the assembly";
        unsafe { value_or(ffi::spivot_build_inline_assembly(signature.raw(), code, constraints, side_effects), rule) }
    }

    pub fn is_constant(&self, value: Value<'c>) -> bool {
        unsafe { LLVMIsConstant(value.raw()) != 0 }
    }

    /// The zero-extended value of an integer or boolean constant that fits.
    pub fn integer_of(&self, value: Value<'c>) -> Option<u64> {
        let mut number = 0;
        unsafe { ffi::spivot_build_integer_of(value.raw(), &mut number) }.then_some(number)
    }
}
