//! Whole modules: parsing, verifying and writing.

use std::ffi::{c_char, c_int, c_void};

use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

use super::{Value, bytes};
use crate::spirv::MAGIC_NUMBER;
use crate::{Error, Result};

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const UTF16_MARKS: [&[u8]; 2] = [b"\xFF\xFE", b"\xFE\xFF"];
const LLVM_MAJOR: u32 = 22;
const REPORT_LINES: usize = 4;

/// Lets the shim append to a `Vec<u8>`.
#[repr(C)]
pub(super) struct Sink {
    bytes: *mut c_void,
    append: unsafe extern "C" fn(*mut c_void, *const c_char, usize),
}

impl Sink {
    /// The sink must not be used after `output` is touched again.
    pub(super) fn to(output: &mut Vec<u8>) -> Self {
        unsafe extern "C" fn append(output: *mut c_void, data: *const c_char, length: usize) {
            unsafe { (*output.cast::<Vec<u8>>()).extend_from_slice(bytes(data, length)) }
        }
        Self { bytes: std::ptr::from_mut(output).cast(), append }
    }
}

unsafe extern "C" {
    fn spivot_silence_context(context: LLVMContextRef);
    fn spivot_parse_bitcode(context: LLVMContextRef, data: *const u8, length: usize, error: Sink) -> LLVMModuleRef;
    fn spivot_open_bitcode(context: LLVMContextRef, data: *const u8, length: usize) -> LLVMModuleRef;
    fn spivot_load_valid_body(function: LLVMValueRef) -> bool;
    fn spivot_free_body(function: LLVMValueRef);
    fn spivot_parse_text(
        context: LLVMContextRef,
        data: *const u8,
        length: usize,
        error: Sink,
        line: &mut c_int,
        column: &mut c_int,
    ) -> LLVMModuleRef;
    fn spivot_verify(module: LLVMModuleRef, report: Sink, broken_debug_info: &mut bool) -> bool;
    fn spivot_first_invalid_function(module: LLVMModuleRef) -> LLVMValueRef;
    fn spivot_write_bitcode(module: LLVMModuleRef, output: Sink);
    fn spivot_write_text(module: LLVMModuleRef, output: Sink);
}

/// The two forms of LLVM IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Bitcode,
    Text,
}

#[derive(Debug)]
pub struct Context(inkwell::context::Context);

pub struct Module<'c>(inkwell::module::Module<'c>);

/// The verdict on a module whose code is valid.
pub enum Verified {
    Whole,
    /// With the verifier's report.
    BrokenDebugInfo(String),
}

impl Default for Context {
    fn default() -> Self {
        let context = inkwell::context::Context::create();
        unsafe { spivot_silence_context(context.raw()) };
        Self(context)
    }
}

impl Context {
    pub(super) fn raw(&self) -> LLVMContextRef {
        self.0.raw()
    }

    pub fn create_module(&self) -> Module<'_> {
        Module(self.0.create_module(""))
    }

    /// Makes instructions, arguments and blocks nameless, which saves time.
    pub fn discard_value_names(&self) {
        unsafe { llvm_sys::core::LLVMContextSetDiscardValueNames(self.raw(), 1) }
    }

    /// Parses text or bitcode, told by content. The module is not verified yet.
    pub fn parse(&self, input: &[u8]) -> Result<Module<'_>> {
        let starts_with_any = |marks: &[&[u8]]| marks.iter().any(|mark| input.starts_with(mark));
        if is_bitcode(input) {
            self.parse_bitcode(input)
        } else if starts_with_any(&[&MAGIC_NUMBER.to_le_bytes(), &MAGIC_NUMBER.to_be_bytes()]) {
            Err(Error::invalid("the input is a SPIR-V module, not LLVM IR")
                .with_help("`spivot read` (or `llvm-spirv -r`) translates SPIR-V to LLVM IR"))
        } else if starts_with_any(&UTF16_MARKS) {
            Err(Error::invalid("the input is UTF-16 text").with_help("save it as UTF-8"))
        } else {
            self.parse_text(input.strip_prefix(BYTE_ORDER_MARK).unwrap_or(input))
        }
    }

    /// Parses all but the bodies of functions, which `Value::with_valid_body` parses. `None` if it is damaged.
    pub fn open_bitcode<'c>(&'c self, input: &'c [u8]) -> Option<Module<'c>> {
        self.own(unsafe { spivot_open_bitcode(self.raw(), input.as_ptr(), input.len()) })
    }

    fn parse_bitcode(&self, input: &[u8]) -> Result<Module<'_>> {
        let mut message = Vec::new();
        let raw = unsafe { spivot_parse_bitcode(self.raw(), input.as_ptr(), input.len(), Sink::to(&mut message)) };
        self.own(raw).ok_or_else(|| {
            let message = String::from_utf8_lossy(&message);
            match producer_major(&message).filter(|&major| major > LLVM_MAJOR) {
                Some(major) => {
                    Error::invalid(format!("the bitcode comes from LLVM {major}, newer than {LLVM_MAJOR}: {message}"))
                        .with_help(format!("produce it with LLVM {LLVM_MAJOR} or older"))
                }
                None => Error::invalid(format!("the bitcode is damaged: {message}")),
            }
        })
    }

    fn parse_text(&self, input: &[u8]) -> Result<Module<'_>> {
        if input.trim_ascii().is_empty() {
            return Err(Error::invalid("the input is empty"));
        }
        let terminated = [input, b"\0"].concat();
        let (mut message, mut line, mut column) = (Vec::new(), 0, 0);
        let raw = unsafe {
            let error = Sink::to(&mut message);
            spivot_parse_text(self.raw(), terminated.as_ptr(), input.len(), error, &mut line, &mut column)
        };
        self.own(raw).ok_or_else(|| {
            Error::invalid(format!("the input is not valid LLVM IR: {}", String::from_utf8_lossy(&message)))
                .at_line(line.max(0) as u32, column.max(0) as u32)
        })
    }

    fn own(&self, raw: LLVMModuleRef) -> Option<Module<'_>> {
        (!raw.is_null()).then(|| Module(unsafe { inkwell::module::Module::new(raw) }))
    }
}

pub fn is_bitcode(input: &[u8]) -> bool {
    BITCODE_MAGICS.iter().any(|magic| input.starts_with(magic))
}

/// LLVM's bitcode errors end in `(Producer: 'LLVM23.1.0' Reader: 'LLVM 22.1.8')`.
fn producer_major(message: &str) -> Option<u32> {
    message.split_once("Producer: 'LLVM")?.1.trim_start().split('.').next()?.parse().ok()
}

impl<'c> Module<'c> {
    pub(super) fn raw(&self) -> LLVMModuleRef {
        self.0.as_mut_ptr()
    }

    pub fn verify(&self) -> Result<Verified> {
        let (mut report, mut broken_debug_info) = (Vec::new(), false);
        let valid = unsafe { spivot_verify(self.raw(), Sink::to(&mut report), &mut broken_debug_info) };
        let report = String::from_utf8_lossy(&report);
        let report = report.lines().take(REPORT_LINES).map(str::trim).collect::<Vec<_>>().join("\n    ");
        if valid {
            return Ok(if broken_debug_info { Verified::BrokenDebugInfo(report) } else { Verified::Whole });
        }
        let error = Error::invalid(format!("the LLVM IR is invalid: {report}"));
        Err(match Value::new(unsafe { spivot_first_invalid_function(self.raw()) }) {
            Some(function) => error.in_function(String::from_utf8_lossy(function.name())),
            None => error,
        })
    }

    pub fn strip_debug_info(&self) {
        self.0.strip_debug_info();
    }

    pub fn serialize(&self, format: Format) -> Vec<u8> {
        let mut output = Vec::new();
        match format {
            Format::Bitcode => unsafe { spivot_write_bitcode(self.raw(), Sink::to(&mut output)) },
            Format::Text => unsafe { spivot_write_text(self.raw(), Sink::to(&mut output)) },
        }
        output
    }
}

impl<'c> Value<'c> {
    /// Parses and verifies the body of a function from `open_bitcode`, and frees it after `visit`, which must keep no
    /// handle to an instruction or a block for later use. `None` if the body is damaged or invalid.
    pub fn with_valid_body<T>(self, visit: impl FnOnce() -> T) -> Option<T> {
        unsafe { spivot_load_valid_body(self.raw()) }.then(|| {
            let result = visit();
            unsafe { spivot_free_body(self.raw()) };
            result
        })
    }

    pub fn name(self) -> &'c [u8] {
        let mut length = 0;
        unsafe { bytes(llvm_sys::core::LLVMGetValueName2(self.raw(), &mut length), length) }
    }
}
