//! Functions, global variables and attributes.

// SAFETY, for the whole file: handles are alive for `'c`, and their kinds are checked here or in the shim.

use std::ffi::CStr;

use llvm_sys::LLVMUnnamedAddr;
use llvm_sys::core::*;

use super::ffi::{self, AttributeRequest, Slice};
use super::{Builder, Built, Type, Value, require, value_or};

/// A global with any linkage but `External` must get a body or an initializer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    LinkOnceOdr,
    AvailableExternally,
    Appending,
    Weak,
}

#[derive(Debug, Clone, Copy)]
pub struct FunctionSpec<'a, 'c> {
    pub name: &'a [u8],
    pub signature: Type<'c>,
    pub linkage: Linkage,
    pub address_space: u32,
    /// `spir_kernel` rather than `spir_func`.
    pub kernel: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct VariableSpec<'a, 'c> {
    pub name: &'a [u8],
    pub ty: Type<'c>,
    pub linkage: Linkage,
    pub address_space: u32,
    pub constant: bool,
    /// 0 for none.
    pub align: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attribute<'c> {
    ZeroExtend,
    SignExtend,
    NoAlias,
    NoCapture,
    ReadOnly,
    ReadNone,
    WriteOnly,
    ByValue(Type<'c>),
    StructReturn(Type<'c>),
    Align(u64),
    Dereferenceable(u64),
    NoUnwind,
    Convergent,
    WillReturn,
    AlwaysInline,
    NoInline,
    OptimizeNone,
    /// `memory(none)`.
    NoMemory,
    /// `memory(read)`.
    ReadsMemory,
    ElementType(Type<'c>),
}

impl<'c> Attribute<'c> {
    /// The kind is an index into the shim's table.
    fn request(self) -> AttributeRequest {
        let (kind, number, ty) = match self {
            Self::ZeroExtend => (0, 0, None),
            Self::SignExtend => (1, 0, None),
            Self::NoAlias => (2, 0, None),
            Self::NoCapture => (3, 0, None),
            Self::ReadOnly => (4, 0, None),
            Self::ReadNone => (5, 0, None),
            Self::WriteOnly => (6, 0, None),
            Self::ByValue(ty) => (7, 0, Some(ty)),
            Self::StructReturn(ty) => (8, 0, Some(ty)),
            Self::Align(bytes) => (9, bytes, None),
            Self::Dereferenceable(bytes) => (10, bytes, None),
            Self::NoUnwind => (11, 0, None),
            Self::Convergent => (12, 0, None),
            Self::WillReturn => (13, 0, None),
            Self::AlwaysInline => (14, 0, None),
            Self::NoInline => (15, 0, None),
            Self::OptimizeNone => (16, 0, None),
            Self::NoMemory => (17, 0, None),
            Self::ReadsMemory => (17, 1, None),
            Self::ElementType(ty) => (18, 0, Some(ty)),
        };
        AttributeRequest { kind, number, ty: ty.map_or(std::ptr::null_mut(), |ty| ty.raw()) }
    }
}

/// The attributes of a function or call.
#[derive(Debug, Clone, Default)]
pub struct Attributes<'c> {
    pub function: Vec<Attribute<'c>>,
    pub result: Vec<Attribute<'c>>,
    /// May be shorter than the list of parameters.
    pub parameters: Vec<Vec<Attribute<'c>>>,
}

/// The names of all intrinsics that LLVM knows, without the suffixes of their overloads.
pub fn intrinsic_names() -> impl Iterator<Item = &'static [u8]> {
    (1..).map_while(|number| {
        let name = unsafe { ffi::spivot_build_intrinsic_name(number) };
        (name.count > 0).then(|| unsafe { std::slice::from_raw_parts(name.first, name.count) })
    })
}

impl<'c> Builder<'c> {
    /// Sets the triple and the data layout, which must be a valid one.
    pub fn set_target(&self, triple: &'static CStr, data_layout: &'static CStr) {
        unsafe {
            LLVMSetTarget(self.module, triple.as_ptr());
            LLVMSetDataLayout(self.module, data_layout.as_ptr());
        }
    }

    /// The function or variable that the linker knows by this name.
    pub fn find_global(&self, name: &[u8]) -> Option<Value<'c>> {
        unsafe { value_or(ffi::spivot_build_find_global(self.module, Slice::of(name)), "").ok() }
    }

    /// Adds a function. If the name is taken, an internal global gives way, and else the new one is renamed.
    pub fn add_function(&self, spec: &FunctionSpec<'_, 'c>) -> Built<Value<'c>> {
        let (name, ty, linkage) = (Slice::of(spec.name), spec.signature.raw(), spec.linkage as u32);
        let raw =
            unsafe { ffi::spivot_build_function(self.module, name, ty, linkage, spec.address_space, spec.kernel) };
        value_or(raw, "a function needs a function type, and a kernel's returns void")
    }

    /// Adds a variable. Names are given as by [`Self::add_function`].
    pub fn add_variable(&self, spec: &VariableSpec<'_, 'c>) -> Built<Value<'c>> {
        let VariableSpec { name, ty, linkage, address_space, constant, align } = *spec;
        let rule = "a variable needs a type that fits in memory and an alignment that is a power of two";
        unsafe {
            let (name, linkage) = (Slice::of(name), linkage as u32);
            value_or(
                ffi::spivot_build_variable(self.module, name, ty.raw(), linkage, address_space, constant, align),
                rule,
            )
        }
    }

    pub fn set_initializer(&self, variable: Value<'c>, value: Value<'c>) -> Built<()> {
        let done = unsafe { ffi::spivot_build_initializer(variable.raw(), value.raw()) };
        require(done, "the initializer must be a constant of the variable's type, and that type must have a size")
    }

    /// Marks a global as one whose address does not matter.
    pub fn set_unnamed_address(&self, global: Value<'c>) {
        if unsafe { !LLVMIsAGlobalValue(global.raw()).is_null() } {
            unsafe { LLVMSetUnnamedAddress(global.raw(), LLVMUnnamedAddr::LLVMGlobalUnnamedAddr) }
        }
    }

    /// Puts a function or variable into a section.
    pub fn set_section(&self, global: Value<'c>, section: &CStr) {
        if unsafe { !LLVMIsAGlobalObject(global.raw()).is_null() } {
            unsafe { LLVMSetSection(global.raw(), section.as_ptr()) }
        }
    }

    /// Declares the overload of a known intrinsic that has this signature. A suffix of the name is ignored.
    pub fn intrinsic(&self, name: &[u8], signature: Type<'c>) -> Built<Value<'c>> {
        let rule = "the operation is not defined for these types";
        unsafe { value_or(ffi::spivot_build_intrinsic(self.module, Slice::of(name), signature.raw()), rule) }
    }

    /// The parameters of a function; none for any other value.
    pub fn parameters(&self, function: Value<'c>) -> Vec<Value<'c>> {
        unsafe {
            let count = if LLVMIsAFunction(function.raw()).is_null() { 0 } else { LLVMCountParams(function.raw()) };
            (0..count).map(|index| Value::of(LLVMGetParam(function.raw(), index))).collect()
        }
    }

    /// Adds attributes to a function or call, leaving out those that do not suit their place or clash with others.
    ///
    /// A direct call starts with the attributes that its callee has at that time.
    pub fn add_attributes(&self, holder: Value<'c>, attributes: &Attributes<'c>) {
        let places = [&attributes.function, &attributes.result].into_iter().chain(&attributes.parameters);
        let requests: Vec<Vec<_>> = places.map(|place| place.iter().map(|item| item.request()).collect()).collect();
        let slices: Vec<_> = requests.iter().map(|place| Slice::of(place)).collect();
        unsafe { ffi::spivot_build_attributes(self.module, holder.raw(), Slice::of(&slices)) }
    }

    /// Adds `"key"="value"` to a function, call, parameter or global variable.
    pub fn add_string_attribute(&self, holder: Value<'c>, key: &[u8], value: &[u8]) {
        unsafe { ffi::spivot_build_string_attribute(holder.raw(), Slice::of(key), Slice::of(value)) }
    }
}
