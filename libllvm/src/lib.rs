//! LLVM 22 itself, through inkwell. It parses text and very old bitcode, and edits whole modules for the remangler.
//!
//! LLVM trusts its input: corrupt bitcode, or text that is nested extremely deep, can crash the process.
#![allow(unsafe_code)]

mod symbols;

use std::ffi::{CStr, c_void};
use std::sync::Once;

use inkwell::memory_buffer::MemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::LLVMDiagnosticInfoRef;
use llvm_sys::support::LLVMParseCommandLineOptions;
use spivot_common::{Error, Format, Result, Warning};

pub use self::symbols::{Symbol, Symbols};

/// The release that is linked.
pub const RELEASE: u32 = 22;
const REPORT_LINES: usize = 4;
const SPIR_FUNCTION: u32 = 75;
const SPIR_KERNEL: u32 = 76;

pub struct Context(inkwell::context::Context);

pub struct Module<'c>(inkwell::module::Module<'c>);

impl Default for Context {
    fn default() -> Self {
        extern "C" fn ignore(_: LLVMDiagnosticInfoRef, _: *mut c_void) {}
        // The upgrade of debug information runs the verifier inside the parser, and aborts on an invalid module.
        static OPTIONS: Once = Once::new();
        let options = [c"spivot".as_ptr(), c"--disable-auto-upgrade-debug-info".as_ptr()];
        // SAFETY: the count is that of the strings, which are static.
        OPTIONS.call_once(|| unsafe { LLVMParseCommandLineOptions(2, options.as_ptr(), c"".as_ptr()) });
        let context = inkwell::context::Context::create();
        // SAFETY: the handler reads neither of its arguments. LLVM's own would print, and exit on an error.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(ignore), std::ptr::null_mut()) };
        Self(context)
    }
}

impl Context {
    /// Parses text or bitcode. The module is not verified yet.
    pub fn parse(&self, input: &[u8]) -> Result<Module<'_>> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(input, "input");
        let (mut raw, mut report) = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: the call gives either a module or a message, which the caller owns. inkwell's own wrapper leaks the
        // buffer.
        let module = unsafe {
            if LLVMParseIRInContext2(self.0.raw(), buffer.as_mut_ptr(), &mut raw, &mut report) != 0 {
                let error = parse_error(&CStr::from_ptr(report).to_string_lossy());
                LLVMDisposeMessage(report);
                return Err(error);
            }
            Module(inkwell::module::Module::new(raw))
        };
        module.make_kernels_callable();
        Ok(module)
    }
}

/// LLVM reports `input:LINE:COLUMN: error: MESSAGE`, and for bitcode leaves out the numbers.
fn parse_error(report: &str) -> Error {
    let (place, rest) = report.split_once(" error: ").unwrap_or(("", report));
    let message = rest.lines().next().unwrap_or_default();
    match place.split(':').filter_map(|number| number.parse().ok()).collect::<Vec<u32>>()[..] {
        [line, column] => Error::invalid(format!("the input is not valid LLVM IR: {message}")).at_line(line, column),
        _ => Error::invalid(format!("LLVM {RELEASE} cannot read the bitcode: {message}")),
    }
}

impl Module<'_> {
    /// Before LLVM 21, one kernel called another with the kernels' convention, which the verifier now refuses.
    fn make_kernels_callable(&self) {
        for kernel in self.0.get_functions().filter(|function| function.get_call_conventions() == SPIR_KERNEL) {
            let kernel = inkwell::values::AsValueRef::as_value_ref(&kernel);
            // SAFETY: the uses are those of a live function, and a convention changes none of them.
            unsafe {
                let uses = std::iter::successors(Some(LLVMGetFirstUse(kernel)), |&at| {
                    (!at.is_null()).then(|| LLVMGetNextUse(at))
                });
                for call in uses.filter(|at| !at.is_null()).map(|at| LLVMIsACallInst(LLVMGetUser(at))) {
                    if !call.is_null() && LLVMGetCalledValue(call) == kernel {
                        LLVMSetInstructionCallConv(call, SPIR_FUNCTION);
                    }
                }
            }
        }
    }

    /// Invalid debug information is dropped, with a warning.
    pub fn verify(&self) -> Result<Option<Warning>> {
        let report = || {
            let report = self.0.verify().err()?;
            Some(report.to_string_lossy().lines().take(REPORT_LINES).map(str::trim).collect::<Vec<_>>().join("\n    "))
        };
        let Some(with_debug_info) = report() else { return Ok(None) };
        self.0.strip_debug_info();
        let Some(of_code) = report() else {
            return Ok(Some(Warning::new(format!(
                "the debug information is invalid, and is dropped: {with_debug_info}"
            ))));
        };
        let invalid =
            self.0.get_functions().find(|function| function.count_basic_blocks() != 0 && !function.verify(false));
        let error = Error::invalid(format!("the LLVM IR is invalid: {of_code}"));
        Err(invalid.into_iter().fold(error, |error, function| error.in_function(function.get_name().to_string_lossy())))
    }

    pub fn serialize(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Bitcode => self.0.write_bitcode_to_memory().as_slice().to_vec(),
            Format::Text => self.0.print_to_string().to_bytes().to_vec(),
        }
    }
}
