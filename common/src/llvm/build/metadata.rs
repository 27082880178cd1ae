//! Plain metadata: strings, constants and tuples.

// SAFETY, for the whole file: handles are alive for `'c`, and the shim checks their kinds.

use llvm_sys::core::{LLVMMDNodeInContext2, LLVMMDStringInContext2, LLVMValueAsMetadata};

use super::ffi::{self, Slice};
use super::{Builder, Built, Metadata, Value, require};

impl<'c> Builder<'c> {
    pub fn md_string(&self, text: &[u8]) -> Metadata<'c> {
        unsafe { Metadata::of(LLVMMDStringInContext2(self.context, text.as_ptr().cast(), text.len())) }
    }

    pub fn md_i32(&self, value: u32) -> Metadata<'c> {
        unsafe { Metadata::of(LLVMValueAsMetadata(self.const_i32(value).raw())) }
    }

    /// A constant, function or global variable as an operand of a node.
    pub fn md_constant(&self, value: Value<'c>) -> Built<Metadata<'c>> {
        let raw = unsafe { ffi::spivot_build_constant_metadata(value.raw()) };
        require(!raw.is_null(), "the operand must be a constant")?;
        Ok(Metadata::of(raw))
    }

    pub fn md_node(&self, operands: &[Metadata<'c>]) -> Metadata<'c> {
        let first = operands.as_ptr().cast_mut().cast();
        unsafe { Metadata::of(LLVMMDNodeInContext2(self.context, first, operands.len())) }
    }

    /// A node of `i32` constants.
    pub fn md_numbers(&self, numbers: &[u32]) -> Metadata<'c> {
        self.md_node(&numbers.iter().map(|&number| self.md_i32(number)).collect::<Vec<_>>())
    }

    /// A distinct node whose first operand is itself, as loops and alias scopes have.
    pub fn md_self_node(&self, rest: &[Metadata<'c>]) -> Metadata<'c> {
        unsafe { Metadata::of(ffi::spivot_build_self_node(self.context, Slice::of(rest))) }
    }

    /// Sets `!kind` on an instruction, function or global variable. Says whether the holder is one of those.
    ///
    /// The node is not checked against what LLVM expects of that kind.
    pub fn attach(&self, holder: Value<'c>, kind: &str, node: Metadata<'c>) -> bool {
        unsafe { ffi::spivot_build_attach(holder.raw(), Slice::of(kind.as_bytes()), node.raw()) }
    }

    /// Appends to the module's `!name`, which is created even for no nodes.
    pub fn add_named_metadata(&self, name: &str, nodes: &[Metadata<'c>]) {
        unsafe { ffi::spivot_build_named_metadata(self.module, Slice::of(name.as_bytes()), Slice::of(nodes)) }
    }
}
