//! Read-only access to a module. A method that names a kind of value, such as a function, needs one of that kind.

mod records;

use std::ffi::CStr;
use std::iter::successors;
use std::mem::MaybeUninit;

use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMModuleRef, LLVMNamedMDNodeRef, LLVMValueRef};
pub use records::*;

use super::{Metadata, Module, Type, Value, bytes};

unsafe extern "C" {
    fn spivot_describe_type<'c>(module: LLVMModuleRef, ty: Type<'c>, with_layout: bool, out: *mut TypeRecord<'c>);
    fn spivot_describe_constant<'c>(value: Value<'c>, out: *mut ConstantRecord<'c>);
    fn spivot_describe_global<'c>(value: Value<'c>, out: *mut GlobalRecord<'c>);
    fn spivot_describe_metadata<'c>(metadata: Metadata<'c>, out: *mut MetadataRecord<'c>);
    fn spivot_describe_operation<'c>(
        value: Value<'c>,
        out: *mut OperationRecord<'c>,
        operands: *mut Value<'c>,
        capacity: usize,
    ) -> usize;
    fn spivot_constant_bits(value: Value<'_>, words: *mut u64, capacity: usize) -> usize;
    fn spivot_list_body<'c>(function: Value<'c>, out: *mut Option<Value<'c>>, capacity: usize) -> usize;
    fn spivot_attribute_places(list: AttributeList<'_>) -> usize;
    fn spivot_list_attributes<'c>(
        list: AttributeList<'c>,
        place: u32,
        out: *mut AttributeRecord<'c>,
        capacity: usize,
    ) -> usize;
    fn spivot_list_attachments<'c>(value: Value<'c>, out: *mut AttachmentRecord<'c>, capacity: usize) -> usize;
    fn spivot_list_names(module: LLVMModuleRef, scopes: bool, out: *mut Span<'_, u8>, capacity: usize) -> usize;
    fn spivot_list_named_metadata(named: LLVMNamedMDNodeRef, out: *mut Metadata<'_>, capacity: usize) -> usize;
}

/// # Safety
/// `describe` initializes the record.
#[inline]
unsafe fn record<T>(describe: impl FnOnce(*mut T)) -> T {
    let mut record = MaybeUninit::uninit();
    describe(record.as_mut_ptr());
    unsafe { record.assume_init() }
}

/// Replaces the content of `items`.
///
/// # Safety
/// `list` returns the number of items that there are, and initializes as many of them as the capacity holds.
#[inline]
unsafe fn refill<T>(items: &mut Vec<T>, mut list: impl FnMut(*mut T, usize) -> usize) {
    items.clear();
    loop {
        let count = list(items.as_mut_ptr(), items.capacity());
        if count <= items.capacity() {
            return unsafe { items.set_len(count) };
        }
        items.reserve(count);
    }
}

/// # Safety
/// As for `refill`.
unsafe fn collect<T>(list: impl FnMut(*mut T, usize) -> usize) -> Vec<T> {
    let mut items = Vec::new();
    unsafe { refill(&mut items, list) };
    items
}

fn chain<'c>(
    first: LLVMValueRef,
    next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
) -> impl Iterator<Item = Value<'c>> {
    successors(Value::new(first), move |value| Value::new(unsafe { next(value.raw()) }))
}

impl<'c> Module<'c> {
    pub fn target_triple(&self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw())) }.to_string_lossy().into_owned()
    }

    pub fn has_data_layout(&self) -> bool {
        !unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.raw())) }.is_empty()
    }

    pub fn is_big_endian(&self) -> bool {
        use llvm_sys::target::{LLVMByteOrder, LLVMByteOrdering, LLVMGetModuleDataLayout};
        unsafe { LLVMByteOrder(LLVMGetModuleDataLayout(self.raw())) == LLVMByteOrdering::LLVMBigEndian }
    }

    pub fn assume_data_layout(&self, layout: &CStr) {
        unsafe { LLVMSetDataLayout(self.raw(), layout.as_ptr()) }
    }

    pub fn pointer_bits(&self) -> u32 {
        8 * unsafe { llvm_sys::target::LLVMPointerSize(llvm_sys::target::LLVMGetModuleDataLayout(self.raw())) }
    }

    pub fn module_assembly(&self) -> &[u8] {
        let mut length = 0;
        unsafe { bytes(LLVMGetModuleInlineAsm(self.raw(), &mut length), length) }
    }

    pub fn all_functions(&self) -> impl Iterator<Item = Value<'c>> {
        chain(unsafe { LLVMGetFirstFunction(self.raw()) }, LLVMGetNextFunction)
    }

    pub fn all_variables(&self) -> impl Iterator<Item = Value<'c>> {
        chain(unsafe { LLVMGetFirstGlobal(self.raw()) }, LLVMGetNextGlobal)
    }

    pub fn all_aliases(&self) -> impl Iterator<Item = Value<'c>> {
        chain(unsafe { LLVMGetFirstGlobalAlias(self.raw()) }, LLVMGetNextGlobalAlias)
    }

    pub fn all_named_metadata(&self) -> impl Iterator<Item = (&'c [u8], Vec<Metadata<'c>>)> {
        let present = |named: LLVMNamedMDNodeRef| (!named.is_null()).then_some(named);
        let first = present(unsafe { LLVMGetFirstNamedMetadata(self.raw()) });
        successors(first, move |&named| present(unsafe { LLVMGetNextNamedMetadata(named) })).map(|named| unsafe {
            let mut length = 0;
            let name = bytes(LLVMGetNamedMetadataName(named, &mut length), length);
            (name, collect(|out, capacity| spivot_list_named_metadata(named, out, capacity)))
        })
    }

    pub fn metadata_kind_names(&self) -> Vec<Span<'c, u8>> {
        unsafe { collect(|out, capacity| spivot_list_names(self.raw(), false, out, capacity)) }
    }

    pub fn sync_scope_names(&self) -> Vec<Span<'c, u8>> {
        unsafe { collect(|out, capacity| spivot_list_names(self.raw(), true, out, capacity)) }
    }

    /// LLVM computes a layout by recursion: ask for it only once the type is known to be shallow.
    pub fn describe_type(&self, ty: Type<'c>, with_layout: bool) -> TypeRecord<'c> {
        unsafe { record(|out| spivot_describe_type(self.raw(), ty, with_layout, out)) }
    }

    pub fn member_offset(&self, structure: Type<'c>, member: u32) -> u64 {
        use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
        unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw()), structure.raw(), member) }
    }
}

impl Type<'_> {
    /// As LLVM's assembly language writes it.
    pub fn spelling(self) -> String {
        unsafe {
            let message = LLVMPrintTypeToString(self.raw());
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeMessage(message);
            text
        }
    }
}

impl<'c> Value<'c> {
    pub fn describe_constant(self) -> ConstantRecord<'c> {
        unsafe { record(|out| spivot_describe_constant(self, out)) }
    }

    pub fn describe_global(self) -> GlobalRecord<'c> {
        unsafe { record(|out| spivot_describe_global(self, out)) }
    }

    /// Of an instruction or a constant expression. The operands of a call start with the callee, those of a branch
    /// are its condition and its successors, and those of a phi or a switch pair each value with a block.
    #[inline]
    pub fn describe_operation(self, operands: &mut Vec<Value<'c>>) -> OperationRecord<'c> {
        unsafe { record(|out| refill(operands, |items, room| spivot_describe_operation(self, out, items, room))) }
    }

    /// Of an integer or floating-point constant, from the least significant.
    pub fn constant_bits(self, words: &mut Vec<u64>) {
        unsafe { refill(words, |out, capacity| spivot_constant_bits(self, out, capacity)) }
    }

    pub fn aggregate_elements(self) -> impl Iterator<Item = Value<'c>> {
        (0..).map_while(move |index| Value::new(unsafe { LLVMGetAggregateElement(self.raw(), index) }))
    }

    pub fn aliasee(self) -> Value<'c> {
        Value::of(unsafe { LLVMGetOperand(self.raw(), 0) })
    }

    pub fn wrapped_metadata(self) -> Metadata<'c> {
        Metadata::of(unsafe { LLVMValueAsMetadata(self.raw()) })
    }

    pub fn is_intrinsic(self) -> bool {
        unsafe { LLVMGetIntrinsicID(self.raw()) != 0 }
    }

    pub fn is_thread_local(self) -> bool {
        unsafe { LLVMIsThreadLocal(self.raw()) != 0 }
    }

    pub fn function_parameters(self) -> impl Iterator<Item = Value<'c>> {
        chain(unsafe { LLVMGetFirstParam(self.raw()) }, LLVMGetNextParam)
    }

    /// A function's blocks in order, each followed by its instructions and a `None`.
    pub fn list_body(self, values: &mut Vec<Option<Value<'c>>>) {
        unsafe { refill(values, |out, capacity| spivot_list_body(self, out, capacity)) }
    }

    /// Of an instruction, function or variable, less debug information and what only LLVM's own analyses use.
    pub fn list_attachments(self, attachments: &mut Vec<AttachmentRecord<'c>>) {
        unsafe { refill(attachments, |out, capacity| spivot_list_attachments(self, out, capacity)) }
    }

    /// The file, line and column of an instruction, where debug information gives them.
    pub fn source_position(self) -> (&'c [u8], u32, u32) {
        let mut length = 0;
        unsafe {
            let file = bytes(LLVMGetDebugLocFilename(self.raw(), &mut length), length as usize);
            (file, LLVMGetDebugLocLine(self.raw()), LLVMGetDebugLocColumn(self.raw()))
        }
    }
}

impl<'c> AttributeList<'c> {
    /// The attributes of the function itself, then of its result, then of each parameter up to the last that has any.
    pub fn places(self) -> impl Iterator<Item = Vec<AttributeRecord<'c>>> {
        (0..unsafe { spivot_attribute_places(self) } as u32)
            .map(move |place| unsafe { collect(|out, capacity| spivot_list_attributes(self, place, out, capacity)) })
    }
}

impl<'c> Metadata<'c> {
    pub fn describe_generic(self) -> MetadataRecord<'c> {
        unsafe { record(|out| spivot_describe_metadata(self, out)) }
    }
}
