//! The flat records that `shim/inspect.cpp` fills.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

pub use llvm_sys::{LLVMLinkage as Linkage, LLVMOpcode as Opcode};

use crate::llvm::{Context, Metadata, Type, Value};

/// Items that LLVM owns.
#[repr(C)]
pub struct Span<'c, T> {
    data: *const T,
    length: usize,
    context: PhantomData<&'c Context>,
}

impl<'c, T> Span<'c, T> {
    #[inline]
    pub fn get(&self) -> &'c [T] {
        if self.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, self.length) } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum TypeKind {
    Void,
    Integer,
    Half,
    BFloat,
    Float,
    Double,
    Pointer,
    Vector,
    Array,
    Struct,
    Opaque,
    Function,
    Target,
    Metadata,
    Other,
}

#[repr(C)]
pub struct TypeRecord<'c> {
    pub kind: TypeKind,
    /// Whether a struct is packed, or a function variadic.
    pub flag: bool,
    /// The width, length or address space.
    pub number: u64,
    pub size: u64,
    /// 0 for a type without a size.
    pub alignment: u64,
    pub name: Span<'c, u8>,
    pub children: Span<'c, Type<'c>>,
    pub integers: Span<'c, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum ConstantKind {
    Bits,
    Null,
    Undefined,
    Aggregate,
    Data,
    Alias,
    Expression,
    Asm,
    Metadata,
    Other,
}

#[repr(C)]
pub struct ConstantRecord<'c> {
    pub kind: ConstantKind,
    pub side_effects: bool,
    pub ty: Type<'c>,
    pub signature: Option<Type<'c>>,
    /// The elements' bytes, or the assembly text.
    pub data: Span<'c, u8>,
    pub constraints: Span<'c, u8>,
}

/// A function's, call's or variable's attributes. Equal lists have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AttributeList<'c>(NonNull<c_void>, PhantomData<&'c Context>);

#[repr(C)]
pub struct OperationRecord<'c> {
    pub ty: Type<'c>,
    /// What is allocated, indexed or called.
    pub second_type: Option<Type<'c>>,
    pub attributes: Option<AttributeList<'c>>,
    pub indices: Span<'c, u32>,
    pub opcode: Opcode,
    /// The shim's `Flag`s.
    pub flags: u32,
    /// A predicate or an `atomicrmw` operation, numbered as in LLVM's C++ interface.
    pub detail: u32,
    pub alignment_log2: u8,
    pub ordering: u8,
    pub failure_ordering: u8,
    pub scope: u8,
}

#[repr(C)]
pub struct GlobalRecord<'c> {
    pub ty: Type<'c>,
    pub initializer: Option<Value<'c>>,
    pub attributes: Option<AttributeList<'c>>,
    pub section: Span<'c, u8>,
    pub alignment: u64,
    pub space: u32,
    pub linkage: Linkage,
    pub calling_convention: u32,
    pub is_declaration: bool,
    pub is_constant: bool,
    pub reads_memory: bool,
    pub writes_memory: bool,
}

#[repr(C)]
pub struct AttributeRecord<'c> {
    pub name: Span<'c, u8>,
    pub text: Span<'c, u8>,
    pub ty: Option<Type<'c>>,
    pub number: u64,
}

#[repr(C)]
pub struct AttachmentRecord<'c> {
    pub kind: u32,
    pub node: Metadata<'c>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum MetadataKind {
    String,
    Constant,
    Tuple,
    Other,
}

#[repr(C)]
pub struct MetadataRecord<'c> {
    pub kind: MetadataKind,
    pub text: Span<'c, u8>,
    pub constant: Option<Value<'c>>,
    pub operands: Span<'c, Option<Metadata<'c>>>,
}
