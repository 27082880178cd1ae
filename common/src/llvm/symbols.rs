//! Renaming, merging and aliasing the functions of a module.

use llvm_sys::LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
use llvm_sys::core::*;

use super::{Module, Value};

/// A function, or an alias of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol<'c>(Value<'c>);

impl<'c> Module<'c> {
    /// The functions that other modules can see, in order.
    pub fn external_functions(&self) -> Vec<Symbol<'c>> {
        let first = Value::new(unsafe { LLVMGetFirstFunction(self.raw()) });
        std::iter::successors(first, |function| Value::new(unsafe { LLVMGetNextFunction(function.raw()) }))
            .filter(|function| {
                !matches!(unsafe { LLVMGetLinkage(function.raw()) }, LLVMInternalLinkage | LLVMPrivateLinkage)
            })
            .map(Symbol)
            .collect()
    }

    /// The function, alias or variable of this name.
    pub fn symbol(&self, name: &str) -> Option<Symbol<'c>> {
        let (module, text, length) = (self.raw(), name.as_ptr().cast(), name.len());
        let found = unsafe {
            [
                LLVMGetNamedFunctionWithLength(module, text, length),
                LLVMGetNamedGlobalAlias(module, text, length),
                LLVMGetNamedGlobalWithLength(module, text, length),
            ]
        };
        found.into_iter().find_map(Value::new).map(Symbol)
    }

    /// A nameless alias of a defined function, with its linkage and visibility.
    pub fn alias_of(&self, function: Symbol<'c>) -> Symbol<'c> {
        let function = function.0.raw();
        unsafe {
            let space = LLVMGetPointerAddressSpace(LLVMTypeOf(function));
            let alias = LLVMAddAlias2(self.raw(), LLVMGlobalGetValueType(function), space, function, c"".as_ptr());
            LLVMSetLinkage(alias, LLVMGetLinkage(function));
            LLVMSetVisibility(alias, LLVMGetVisibility(function));
            Symbol(Value::of(alias))
        }
    }
}

impl Symbol<'_> {
    pub fn name(self) -> String {
        String::from_utf8_lossy(self.0.name()).into_owned()
    }

    /// LLVM adds a suffix to a name that is taken.
    pub fn rename(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// Whether the linker takes the definition from another module.
    pub fn is_imported(self) -> bool {
        let raw = self.0.raw();
        unsafe {
            LLVMIsDeclaration(raw) != 0 || LLVMGetLinkage(raw) == llvm_sys::LLVMLinkage::LLVMAvailableExternallyLinkage
        }
    }

    pub fn has_type_of(self, other: Self) -> bool {
        let types = |symbol: Self| unsafe { (LLVMTypeOf(symbol.0.raw()), LLVMGlobalGetValueType(symbol.0.raw())) };
        types(self) == types(other)
    }

    /// Sends every use of this function to another symbol of its type, and deletes it. The handle is dead afterwards.
    pub fn merge_into(self, other: Self) {
        assert!(self != other && self.has_type_of(other));
        unsafe {
            LLVMReplaceAllUsesWith(self.0.raw(), other.0.raw());
            LLVMDeleteFunction(self.0.raw());
        }
    }
}
