//! Types.

// SAFETY, for the whole file: handles are alive for `'c`, and the shim checks their kinds.

use llvm_sys::core::*;

use super::ffi::{self, Slice};
use super::{Builder, Built, Type, Value, require, type_or};

/// The widest integer that LLVM has.
const MAX_INTEGER_BITS: u32 = 1 << 23;

/// A floating-point format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    Quad,
}

impl<'c> Builder<'c> {
    pub fn void_type(&self) -> Type<'c> {
        unsafe { Type::of(LLVMVoidTypeInContext(self.context)) }
    }

    pub fn bool_type(&self) -> Type<'c> {
        unsafe { Type::of(LLVMInt1TypeInContext(self.context)) }
    }

    pub fn i8_type(&self) -> Type<'c> {
        unsafe { Type::of(LLVMInt8TypeInContext(self.context)) }
    }

    pub fn i32_type(&self) -> Type<'c> {
        unsafe { Type::of(LLVMInt32TypeInContext(self.context)) }
    }

    pub fn i64_type(&self) -> Type<'c> {
        unsafe { Type::of(LLVMInt64TypeInContext(self.context)) }
    }

    pub fn int_type(&self, bits: u32) -> Built<Type<'c>> {
        require((1..=MAX_INTEGER_BITS).contains(&bits), "no integer has this width")?;
        Ok(unsafe { Type::of(LLVMIntTypeInContext(self.context, bits)) })
    }

    pub fn float_type(&self, kind: FloatKind) -> Type<'c> {
        let make = match kind {
            FloatKind::Half => LLVMHalfTypeInContext,
            FloatKind::BFloat => LLVMBFloatTypeInContext,
            FloatKind::Float => LLVMFloatTypeInContext,
            FloatKind::Double => LLVMDoubleTypeInContext,
            FloatKind::Quad => LLVMFP128TypeInContext,
        };
        unsafe { Type::of(make(self.context)) }
    }

    pub fn pointer_type(&self, address_space: u32) -> Type<'c> {
        unsafe { Type::of(LLVMPointerTypeInContext(self.context, address_space)) }
    }

    pub fn vector_type(&self, element: Type<'c>, count: u32) -> Built<Type<'c>> {
        let rule = "a vector holds one or more numbers, booleans or pointers";
        unsafe { type_or(ffi::spivot_build_vector_type(element.raw(), count), rule) }
    }

    pub fn array_type(&self, element: Type<'c>, count: u64) -> Built<Type<'c>> {
        unsafe { type_or(ffi::spivot_build_array_type(element.raw(), count), "an array cannot hold this type") }
    }

    /// A literal struct without a name; else one that differs from every other. The name may be empty.
    pub fn struct_type(&self, name: Option<&[u8]>, members: &[Type<'c>], packed: bool) -> Built<Type<'c>> {
        let (members, text) = (Slice::of(members), Slice::of(name.unwrap_or_default()));
        let rule = "a struct cannot hold void or a function";
        unsafe { type_or(ffi::spivot_build_struct_type(self.context, members, packed, name.is_none(), text), rule) }
    }

    pub fn opaque_struct_type(&self, name: &[u8]) -> Type<'c> {
        unsafe { Type::of(ffi::spivot_build_opaque_struct_type(self.context, Slice::of(name))) }
    }

    pub fn function_type(&self, result: Type<'c>, parameters: &[Type<'c>], variadic: bool) -> Built<Type<'c>> {
        let rule = "a function cannot take or return this type";
        unsafe { type_or(ffi::spivot_build_function_type(result.raw(), Slice::of(parameters), variadic), rule) }
    }

    /// `target("name", types..., numbers...)`.
    pub fn target_type(&self, name: &str, types: &[Type<'c>], numbers: &[u32]) -> Built<Type<'c>> {
        let (name, types, numbers) = (Slice::of(name.as_bytes()), Slice::of(types), Slice::of(numbers));
        let rule = "the parameters do not suit the target type";
        unsafe { type_or(ffi::spivot_build_target_type(self.context, name, types, numbers), rule) }
    }

    /// The bytes that the type takes in an array, if it has a size.
    pub fn size_of(&self, ty: Type<'c>) -> Option<u64> {
        Some(unsafe { ffi::spivot_build_size_of(self.module, ty.raw()) }).filter(|&size| size != u64::MAX)
    }

    #[inline]
    pub fn type_of(&self, value: Value<'c>) -> Type<'c> {
        unsafe { Type::of(LLVMTypeOf(value.raw())) }
    }
}
