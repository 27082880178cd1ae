//! The boundary to LLVM: safe wrappers over its C API and over the C++ in `shim/`.
//!
//! inkwell owns contexts and modules. Its typed layer panics on target extension types, labels and metadata, so
//! values and types are plain handles here, which the lifetime of their context keeps from dangling.
#![allow(unsafe_code)]

mod auxdata;
pub mod build;
pub mod debug;
pub mod inspect;
mod module;
pub mod symbols;

use std::marker::PhantomData;
use std::ptr::NonNull;

pub use module::{Context, Format, Module, Verified, is_bitcode};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($opaque:ident)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'c>(NonNull<llvm_sys::$opaque>, PhantomData<&'c Context>);

        #[allow(dead_code)]
        impl $name<'_> {
            /// `None` for a null pointer.
            #[inline]
            fn new(raw: *mut llvm_sys::$opaque) -> Option<Self> {
                NonNull::new(raw).map(|raw| Self(raw, PhantomData))
            }

            /// For the result of a call that never returns null.
            #[inline]
            fn of(raw: *mut llvm_sys::$opaque) -> Self {
                Self::new(raw).expect("LLVM returns a handle")
            }

            #[inline]
            fn raw(self) -> *mut llvm_sys::$opaque {
                self.0.as_ptr()
            }
        }
    };
}

handle!(Type(LLVMType));
handle!(
    /// A constant, global, argument or instruction.
    Value(LLVMValue)
);
handle!(Block(LLVMBasicBlock));
handle!(Metadata(LLVMOpaqueMetadata));

/// # Safety
/// Unless `length` is 0, `data` points to as many bytes, which live for `'a`.
unsafe fn bytes<'a>(data: *const std::ffi::c_char, length: usize) -> &'a [u8] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), length) } }
}
