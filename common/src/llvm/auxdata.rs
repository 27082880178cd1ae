//! The attributes of functions and global variables, spelt as in IR text.

use std::ffi::{c_char, c_void};

use llvm_sys::prelude::LLVMValueRef;

use super::{Value, bytes};

#[repr(C)]
struct Text(*const c_char, usize);

type Spelt = Vec<(Box<[u8]>, Box<[u8]>)>;

unsafe extern "C" {
    fn spivot_auxdata_visit_attributes(
        object: LLVMValueRef,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, Text, Text),
    );
    fn spivot_auxdata_add_attribute(object: LLVMValueRef, name: Text, value: Text);
}

impl Value<'_> {
    /// For a function or a global variable: each name and value. LLVM's own, such as `memory(read)`, are all name.
    pub fn spelt_attributes(self) -> Spelt {
        unsafe extern "C" fn visit(state: *mut c_void, name: Text, value: Text) {
            unsafe { (*state.cast::<Spelt>()).push((bytes(name.0, name.1).into(), bytes(value.0, value.1).into())) }
        }
        let mut attributes = Spelt::new();
        unsafe { spivot_auxdata_visit_attributes(self.raw(), (&raw mut attributes).cast(), visit) };
        attributes
    }

    /// Does nothing to a value that is no function or global variable. The module must be verified afterwards.
    pub fn add_spelt_attribute(self, name: &[u8], value: &[u8]) {
        let text = |text: &[u8]| Text(text.as_ptr().cast(), text.len());
        unsafe { spivot_auxdata_add_attribute(self.raw(), text(name), text(value)) }
    }
}
