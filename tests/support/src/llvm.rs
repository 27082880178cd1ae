//! Real releases of LLVM, as the judges of what spivot gives them.
//!
//! Two releases cannot share a process, so each lives in a child. That is the current program started again: call
//! [`serve_if_child`] first thing in `main`.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::{env, fs};

use libloading::Library;

use crate::{Failure, tools};

const CHILD_VARIABLE: &str = "SPIVOT_LLVM_CHILD";
pub const RELEASES: RangeInclusive<u32> = 15..=23;

type Pointer = *mut c_void;

/// A module as a release has understood it.
pub struct Loaded {
    pub text: String,
    pub bitcode: Vec<u8>,
}

/// Calls a function of LLVM's C API, with the C type of each argument and of the result.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($ty),*) $(-> $result)?>(stringify!($name).as_bytes()).expect("LLVM's C API")($($argument),*)
    };
}

/// Has a release load a file of text or bitcode. Any warning, fault or unknown intrinsic is a failure.
pub fn load(release: u32, file: &Path) -> Result<Loaded, Failure> {
    static IDLE: Mutex<Vec<(u32, Child)>> = Mutex::new(Vec::new());
    let ask = || -> io::Result<Result<Loaded, Failure>> {
        let idle = IDLE.lock().expect("no holder panics").extract_if(.., |idle| idle.0 == release).next();
        let mut command = Command::new(env::current_exe()?);
        command.env(CHILD_VARIABLE, release.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = idle.map_or_else(|| command.spawn(), |(_, child)| Ok(child))?;
        writeln!(child.stdin.as_mut().expect("a pipe"), "{}", file.display())?;
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().expect("a pipe")).read_line(&mut line)?;
        let verdict: Result<String, Failure> =
            serde_json::from_str(&line).map_err(|_| io::Error::other("it crashed"))?;
        IDLE.lock().expect("no holder panics").push((release, child));
        let bitcode = || fs::read(file.with_extension("loaded")).map_err(|error| error.to_string());
        Ok(verdict.and_then(|text| Ok(Loaded { text, bitcode: bitcode()? })))
    };
    ask()
        .map_err(|error| error.to_string())
        .flatten()
        .map_err(|complaint| format!("LLVM {release}, on {}: {complaint}", file.display()))
}

/// Serves requests and exits in a process that [`load`] started. Returns at once in any other.
pub fn serve_if_child() {
    let Ok(release) = env::var(CHILD_VARIABLE) else { return };
    // SAFETY: LLVM's constructors touch only its own state.
    let llvm = unsafe { Library::new(tools::folder().join(format!("llvm-{release}/lib/libLLVM-{release}.so"))) };
    for file in io::stdin().lines().map_while(Result::ok) {
        let llvm = llvm.as_ref().map_err(|error| format!("{error}; run scripts/setup.sh test"));
        let loaded = llvm.and_then(|llvm| load_here(llvm, &fs::read(&file).map_err(|error| error.to_string())?));
        let verdict = loaded.and_then(|Loaded { text, bitcode }| {
            fs::write(Path::new(&file).with_extension("loaded"), bitcode)
                .map(|()| text)
                .map_err(|error| error.to_string())
        });
        println!("{}", serde_json::json!(verdict));
    }
    process::exit(0);
}

fn load_here(llvm: &Library, ir: &[u8]) -> Result<Loaded, Failure> {
    extern "C" fn count(_: Pointer, warnings: Pointer) {
        // SAFETY: it is the counter below, which outlives the context.
        unsafe { *warnings.cast::<u32>() += 1 };
    }
    const RETURN_STATUS: c_int = 2;
    let mut warnings = 0u32;
    // SAFETY: each call has the types of LLVM's headers. The context owns the module, and the parser takes the buffer.
    unsafe {
        let text_of = |message: *mut c_char| {
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            call!(llvm, LLVMDisposeMessage(message => *mut c_char));
            text
        };
        let context = call!(llvm, LLVMContextCreate() -> Pointer);
        let counter = (&raw mut warnings).cast();
        call!(llvm, LLVMContextSetDiagnosticHandler(context => Pointer, count => extern "C" fn(Pointer, Pointer), counter => Pointer));
        let buffer = call!(llvm, LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr() => *const u8, ir.len() => usize, c"".as_ptr() => *const c_char) -> Pointer);
        let (mut module, mut message) = (null_mut(), null_mut());
        let is_refused = call!(llvm, LLVMParseIRInContext(context => Pointer, buffer => Pointer, &mut module => &mut Pointer, &mut message => &mut *mut c_char) -> c_int)
            != 0
            || call!(llvm, LLVMVerifyModule(module => Pointer, RETURN_STATUS => c_int, &mut message => &mut *mut c_char) -> c_int)
                != 0;
        let outcome = if is_refused {
            Err(text_of(message))
        } else if warnings != 0 {
            Err("it warns while loading".to_owned())
        } else if let Some(name) = unknown_intrinsic(llvm, module) {
            Err(format!("it does not know `{name}`"))
        } else {
            let buffer = call!(llvm, LLVMWriteBitcodeToMemoryBuffer(module => Pointer) -> Pointer);
            let start = call!(llvm, LLVMGetBufferStart(buffer => Pointer) -> *const u8);
            let bitcode =
                std::slice::from_raw_parts(start, call!(llvm, LLVMGetBufferSize(buffer => Pointer) -> usize)).to_vec();
            call!(llvm, LLVMDisposeMemoryBuffer(buffer => Pointer));
            Ok(Loaded {
                text: text_of(call!(llvm, LLVMPrintModuleToString(module => Pointer) -> *mut c_char)),
                bitcode,
            })
        };
        call!(llvm, LLVMContextDispose(context => Pointer));
        outcome
    }
}

unsafe fn unknown_intrinsic(llvm: &Library, module: Pointer) -> Option<String> {
    // SAFETY: the caller gives a live module, whose names end in a NUL.
    unsafe {
        let existing = |function: Pointer| Some(function).filter(|function| !function.is_null());
        let first = existing(call!(llvm, LLVMGetFirstFunction(module => Pointer) -> Pointer));
        std::iter::successors(first, |&function| {
            existing(call!(llvm, LLVMGetNextFunction(function => Pointer) -> Pointer))
        })
        .filter(|&function| call!(llvm, LLVMGetIntrinsicID(function => Pointer) -> c_uint) == 0)
        .map(|function| {
            CStr::from_ptr(call!(llvm, LLVMGetValueName(function => Pointer) -> *const c_char)).to_string_lossy()
        })
        .find(|name| name.starts_with("llvm."))
        .map(String::from)
    }
}
