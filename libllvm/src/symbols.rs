//! Renaming, merging and aliasing the functions of a module. inkwell has no aliases, so this calls the C API.

use std::cell::RefCell;

use llvm_sys::LLVMLinkage::{LLVMAvailableExternallyLinkage, LLVMInternalLinkage, LLVMPrivateLinkage};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::Module;

/// The symbols of a module while they are edited. None is deleted until the last [`Symbol`] is gone.
pub struct Symbols<'m, 'c> {
    module: &'m mut Module<'c>,
    merged: RefCell<Vec<LLVMValueRef>>,
}

/// A function, an alias or a variable.
#[derive(Clone, Copy)]
pub struct Symbol<'s> {
    raw: LLVMValueRef,
    merged: &'s RefCell<Vec<LLVMValueRef>>,
}

// SAFETY, for this whole file: each pointer is a live global of the module, which `Symbols` borrows exclusively.
impl<'m, 'c> Symbols<'m, 'c> {
    pub fn of(module: &'m mut Module<'c>) -> Self {
        Self { module, merged: RefCell::default() }
    }

    fn wrap(&self, raw: LLVMValueRef) -> Option<Symbol<'_>> {
        (!raw.is_null()).then_some(Symbol { raw, merged: &self.merged })
    }

    /// The functions that other modules can see, in order.
    pub fn external_functions(&self) -> Vec<Symbol<'_>> {
        let first = self.wrap(unsafe { LLVMGetFirstFunction(self.module.0.as_mut_ptr()) });
        std::iter::successors(first, |function| self.wrap(unsafe { LLVMGetNextFunction(function.raw) }))
            .filter(|function| {
                !matches!(unsafe { LLVMGetLinkage(function.raw) }, LLVMInternalLinkage | LLVMPrivateLinkage)
            })
            .collect()
    }

    pub fn named(&self, name: &str) -> Option<Symbol<'_>> {
        let (module, text, length) = (self.module.0.as_mut_ptr(), name.as_ptr().cast(), name.len());
        let finders = [LLVMGetNamedFunctionWithLength, LLVMGetNamedGlobalAlias, LLVMGetNamedGlobalWithLength];
        finders.into_iter().find_map(|find| self.wrap(unsafe { find(module, text, length) }))
    }

    /// A nameless alias of a defined function, with its linkage and visibility.
    pub fn alias_of<'s>(&'s self, function: Symbol<'s>) -> Symbol<'s> {
        let (module, raw) = (self.module.0.as_mut_ptr(), function.raw);
        unsafe {
            let space = LLVMGetPointerAddressSpace(LLVMTypeOf(raw));
            let alias = LLVMAddAlias2(module, LLVMGlobalGetValueType(raw), space, raw, c"".as_ptr());
            LLVMSetLinkage(alias, LLVMGetLinkage(raw));
            LLVMSetVisibility(alias, LLVMGetVisibility(raw));
            Symbol { raw: alias, ..function }
        }
    }
}

impl Drop for Symbols<'_, '_> {
    fn drop(&mut self) {
        let merged = self.merged.get_mut();
        merged.sort_unstable();
        merged.dedup();
        for &function in merged.iter().filter(|&&function| unsafe { LLVMGetFirstUse(function) }.is_null()) {
            unsafe { LLVMDeleteFunction(function) };
        }
    }
}

impl Symbol<'_> {
    pub fn name(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetValueName2(self.raw, &mut length) };
        String::from_utf8_lossy(if length == 0 {
            &[]
        } else {
            unsafe { std::slice::from_raw_parts(start.cast(), length) }
        })
        .into_owned()
    }

    /// LLVM adds a suffix to a name that is taken.
    pub fn rename(self, name: &str) {
        unsafe { LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()) }
    }

    /// Whether the linker takes the definition from another module.
    pub fn is_imported(self) -> bool {
        unsafe { LLVMIsDeclaration(self.raw) != 0 || LLVMGetLinkage(self.raw) == LLVMAvailableExternallyLinkage }
    }

    pub fn has_type_of(self, other: Self) -> bool {
        let types = |symbol: Self| unsafe { (LLVMTypeOf(symbol.raw), LLVMGlobalGetValueType(symbol.raw)) };
        types(self) == types(other)
    }

    /// Sends every use of this function to another symbol of its type, and gives up its name.
    pub fn merge_into(self, other: Self) {
        assert!(self.raw != other.raw && self.has_type_of(other) && !unsafe { LLVMIsAFunction(self.raw) }.is_null());
        unsafe { LLVMReplaceAllUsesWith(self.raw, other.raw) };
        self.rename("");
        self.merged.borrow_mut().push(self.raw);
    }
}
