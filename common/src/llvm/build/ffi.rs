//! The functions of `shim/build_*.cpp`. They accept any live value or type, and check its kind themselves.

use std::marker::PhantomData;
use std::ptr;

use llvm_sys::prelude::{
    LLVMBasicBlockRef as B, LLVMContextRef as Context, LLVMMetadataRef as M, LLVMModuleRef as Module, LLVMTypeRef as T,
    LLVMValueRef as V,
};

use super::{Block, Metadata, Type, Value};

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Cursor {
    pub block: B,
    pub before: V,
    pub location: M,
}

impl Cursor {
    pub const OUTSIDE: Self = Self { block: ptr::null_mut(), before: ptr::null_mut(), location: ptr::null_mut() };
}

#[repr(C)]
pub struct Slice<'a, Item> {
    pub first: *const Item,
    pub count: usize,
    borrow: PhantomData<&'a [Item]>,
}

impl<'a, Item> Slice<'a, Item> {
    pub fn of(items: &'a [Item]) -> Self {
        Self { first: items.as_ptr(), count: items.len(), borrow: PhantomData }
    }
}

#[repr(C)]
pub struct AttributeRequest {
    pub kind: u32,
    pub number: u64,
    pub ty: T,
}

type Text<'a> = Slice<'a, u8>;
type Values<'a> = Slice<'a, Value<'a>>;
type Types<'a> = Slice<'a, Type<'a>>;
type Nodes<'a> = Slice<'a, Metadata<'a>>;

unsafe extern "C" {
    pub fn spivot_build_binary(at: &Cursor, op: u32, left: V, right: V) -> V;
    pub fn spivot_build_fneg(at: &Cursor, operand: V) -> V;
    pub fn spivot_build_freeze(at: &Cursor, operand: V) -> V;
    pub fn spivot_build_cast(at: &Cursor, op: u32, operand: V, to: T) -> V;
    pub fn spivot_build_compare(at: &Cursor, predicate: u32, left: V, right: V) -> V;
    pub fn spivot_build_select(at: &Cursor, condition: V, yes: V, no: V) -> V;
    pub fn spivot_build_gep(at: &Cursor, source: T, base: V, first: *const Value, count: usize, in_bounds: bool) -> V;
    pub fn spivot_build_alloca(at: &Cursor, ty: T, count: V, align: u32) -> V;
    pub fn spivot_build_load(at: &Cursor, ty: T, pointer: V, align: u32, volatile: bool) -> V;
    pub fn spivot_build_store(at: &Cursor, value: V, pointer: V, align: u32, volatile: bool) -> V;
    pub fn spivot_build_call(at: &Cursor, signature: T, callee: V, first: *const Value, count: usize) -> V;
    pub fn spivot_build_extract_element(at: &Cursor, vector: V, index: V) -> V;
    pub fn spivot_build_insert_element(at: &Cursor, vector: V, element: V, index: V) -> V;
    pub fn spivot_build_shuffle(at: &Cursor, left: V, right: V, first: *const u32, count: usize) -> V;
    pub fn spivot_build_extract_value(at: &Cursor, aggregate: V, first: *const u32, count: usize) -> V;
    pub fn spivot_build_insert_value(at: &Cursor, aggregate: V, member: V, first: *const u32, count: usize) -> V;
    pub fn spivot_build_phi(at: &Cursor, ty: T, edges: u32) -> V;
    pub fn spivot_build_incoming(phi: V, value: V, from: B) -> bool;
    pub fn spivot_build_branch(at: &Cursor, to: B) -> V;
    pub fn spivot_build_branch_if(at: &Cursor, condition: V, yes: B, no: B) -> V;
    pub fn spivot_build_switch(
        at: &Cursor,
        selector: V,
        otherwise: B,
        labels: *const Value,
        targets: *const Block,
        count: usize,
    ) -> V;
    pub fn spivot_build_return(at: &Cursor, value: V) -> V;
    pub fn spivot_build_unreachable(at: &Cursor) -> V;
    pub fn spivot_build_wrap_flags(value: V, no_signed_wrap: bool, no_unsigned_wrap: bool);
    pub fn spivot_build_after_allocas(block: B) -> V;
    pub fn spivot_build_underlying_alloca(pointer: V, bytes: u64) -> V;

    pub fn spivot_build_vector_type(element: T, count: u32) -> T;
    pub fn spivot_build_array_type(element: T, count: u64) -> T;
    pub fn spivot_build_struct_type(context: Context, members: Types, packed: bool, literal: bool, name: Text) -> T;
    pub fn spivot_build_opaque_struct_type(context: Context, name: Text) -> T;
    pub fn spivot_build_function_type(result: T, parameters: Types, variadic: bool) -> T;
    pub fn spivot_build_target_type(context: Context, name: Text, types: Types, numbers: Slice<u32>) -> T;
    pub fn spivot_build_size_of(module: Module, ty: T) -> u64;

    pub fn spivot_build_number(ty: T, limbs: Slice<u64>) -> V;
    pub fn spivot_build_null(ty: T) -> V;
    pub fn spivot_build_all_ones(ty: T) -> V;
    pub fn spivot_build_undefined(ty: T, poison: bool) -> V;
    pub fn spivot_build_aggregate(ty: T, members: Values) -> V;
    pub fn spivot_build_integer_of(value: V, number: &mut u64) -> bool;
    pub fn spivot_build_inline_assembly(signature: T, code: Text, constraints: Text, side_effects: bool) -> V;

    pub fn spivot_build_find_global(module: Module, name: Text) -> V;
    pub fn spivot_build_function(module: Module, name: Text, ty: T, linkage: u32, space: u32, kernel: bool) -> V;
    pub fn spivot_build_variable(
        module: Module,
        name: Text,
        ty: T,
        linkage: u32,
        space: u32,
        constant: bool,
        align: u32,
    ) -> V;
    pub fn spivot_build_initializer(variable: V, value: V) -> bool;
    pub fn spivot_build_intrinsic(module: Module, name: Text, signature: T) -> V;
    pub fn spivot_build_intrinsic_name(number: u32) -> Text<'static>;
    pub fn spivot_build_attributes(module: Module, holder: V, places: Slice<Slice<AttributeRequest>>);
    pub fn spivot_build_string_attribute(holder: V, key: Text, value: Text);
    pub fn spivot_build_name(value: V, name: Text);

    pub fn spivot_build_constant_metadata(value: V) -> M;
    pub fn spivot_build_self_node(context: Context, rest: Nodes) -> M;
    pub fn spivot_build_attach(holder: V, kind: Text, node: M) -> bool;
    pub fn spivot_build_named_metadata(module: Module, name: Text, nodes: Nodes);
}
