//! Builds LLVM IR without ever building something ill-typed.
//!
//! Every request is checked by the verifier's rules and refused with an [`IllTyped`]. Inside a function nothing
//! is folded, so one request makes one instruction. What is left to the caller is the shape of a function: that
//! definitions dominate uses, that phis match predecessors, and that every block is terminated.

mod constants;
mod ffi;
mod globals;
mod instructions;
mod metadata;
mod types;

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use llvm_sys::core::{self, LLVMAppendBasicBlockInContext, LLVMGetModuleContext, LLVMIsAFunction};
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef};

pub use self::globals::{Attribute, Attributes, FunctionSpec, Linkage, VariableSpec, intrinsic_names};
pub use self::instructions::{Access, BinaryOp, CastOp, FastMath, Predicate};
pub use self::types::FloatKind;
use super::{Block, Metadata, Module, Type, Value};

/// A request that would have made invalid IR.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IllTyped(&'static str);

impl fmt::Display for IllTyped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl From<IllTyped> for crate::Error {
    fn from(fault: IllTyped) -> Self {
        Self::invalid(fault.0)
    }
}

/// The result of a request.
pub type Built<T> = Result<T, IllTyped>;

/// Where the next instruction goes, and with which debug location.
#[derive(Debug, Clone, Copy)]
pub struct Position<'c>(ffi::Cursor, PhantomData<&'c ()>);

/// Adds to one module. All values and types that it is given must belong to that module's context.
pub struct Builder<'c> {
    context: LLVMContextRef,
    pub(super) module: LLVMModuleRef,
    cursor: Cell<ffi::Cursor>,
    owner: PhantomData<&'c ()>,
}

impl<'c> Builder<'c> {
    /// A builder that is outside any function.
    pub fn new(module: &'c Module<'_>) -> Self {
        // SAFETY: the module is alive.
        let context = unsafe { LLVMGetModuleContext(module.raw()) };
        Self { context, module: module.raw(), cursor: Cell::new(ffi::Cursor::OUTSIDE), owner: PhantomData }
    }

    /// Adds an empty block at the end of a function.
    pub fn append_block(&self, function: Value<'c>) -> Built<Block<'c>> {
        // SAFETY: the value is alive, and is used as a function only if it is one.
        unsafe {
            if LLVMIsAFunction(function.raw()).is_null() {
                return Err(IllTyped("only a function has blocks"));
            }
            Ok(Block::of(LLVMAppendBasicBlockInContext(self.context, function.raw(), c"".as_ptr())))
        }
    }

    /// Continues at the end of a block.
    pub fn move_to_end(&self, block: Block<'c>) {
        self.cursor.set(ffi::Cursor { block: block.raw(), before: ptr::null_mut(), ..self.cursor.get() });
    }

    /// Continues at the start of a block, after its leading allocas, without a debug location.
    pub fn move_after_allocas(&self, block: Block<'c>) {
        // SAFETY: the block is alive.
        let before = unsafe { ffi::spivot_build_after_allocas(block.raw()) };
        self.cursor.set(ffi::Cursor { block: block.raw(), before, location: ptr::null_mut() });
    }

    /// Continues at the end of a block but before its terminator, if it has one, without a debug location.
    pub fn move_before_terminator(&self, block: Block<'c>) {
        // SAFETY: the block is alive.
        let before = unsafe { llvm_sys::core::LLVMGetBasicBlockTerminator(block.raw()) };
        self.cursor.set(ffi::Cursor { block: block.raw(), before, location: ptr::null_mut() });
    }

    /// Leaves the function. From here on an instruction is evaluated to a constant, and refused if there is none.
    pub fn move_outside(&self) {
        self.cursor.set(ffi::Cursor::OUTSIDE);
    }

    /// The block that is being filled.
    pub fn block(&self) -> Option<Block<'c>> {
        Block::new(self.cursor.get().block)
    }

    /// The present position, for [`Self::move_to`].
    pub fn position(&self) -> Position<'c> {
        Position(self.cursor.get(), PhantomData)
    }

    /// Returns to an earlier position.
    pub fn move_to(&self, position: Position<'c>) {
        self.cursor.set(position.0);
    }

    /// Sets the `DILocation` of the instructions to come.
    pub fn set_debug_location(&self, location: Option<Metadata<'c>>) {
        let location = location.map_or(ptr::null_mut(), |node| node.raw());
        self.cursor.set(ffi::Cursor { location, ..self.cursor.get() });
    }

    /// Names an instruction or a parameter, unless it has a name or no result.
    pub fn name(&self, value: Value<'c>, name: &[u8]) {
        // SAFETY: the value is alive.
        unsafe { ffi::spivot_build_name(value.raw(), ffi::Slice::of(name)) }
    }

    /// Gives a function another name. LLVM adds a suffix to one that is taken.
    pub fn rename(&self, function: Value<'c>, name: &[u8]) {
        // SAFETY: the value is alive.
        unsafe { core::LLVMSetValueName2(function.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// The type of a function; `None` for any other value.
    pub fn signature_of(&self, value: Value<'c>) -> Option<Type<'c>> {
        // SAFETY: the value is alive, and is used as a function only if it is one.
        unsafe { Value::new(LLVMIsAFunction(value.raw())).map(|_| Type::of(core::LLVMGlobalGetValueType(value.raw()))) }
    }

    pub fn is_address_arithmetic(&self, value: Value<'c>) -> bool {
        // SAFETY: the value is alive.
        unsafe { !core::LLVMIsAGetElementPtrInst(value.raw()).is_null() }
    }

    /// Deletes an instruction or a function if nothing uses it. The handle must not be used afterwards.
    pub fn erase_if_unused(&self, value: Value<'c>) {
        // SAFETY: the value is alive, its kind is checked, and nothing in the module refers to it.
        unsafe {
            if !core::LLVMGetFirstUse(value.raw()).is_null() {
                return;
            }
            if !LLVMIsAFunction(value.raw()).is_null() {
                core::LLVMDeleteFunction(value.raw());
            } else if !core::LLVMIsAInstruction(value.raw()).is_null() {
                core::LLVMInstructionEraseFromParent(value.raw());
            }
        }
    }

    /// Names a block, unless it has a name.
    pub fn name_block(&self, block: Block<'c>, name: &[u8]) {
        // SAFETY: the block is alive, and a block is a value.
        unsafe { ffi::spivot_build_name(block.raw().cast(), ffi::Slice::of(name)) }
    }
}

#[inline]
fn value_or<'c>(raw: LLVMValueRef, rule: &'static str) -> Built<Value<'c>> {
    Value::new(raw).ok_or(IllTyped(rule))
}

#[inline]
fn type_or<'c>(raw: LLVMTypeRef, rule: &'static str) -> Built<Type<'c>> {
    Type::new(raw).ok_or(IllTyped(rule))
}

fn require(holds: bool, rule: &'static str) -> Built<()> {
    if holds { Ok(()) } else { Err(IllTyped(rule)) }
}
