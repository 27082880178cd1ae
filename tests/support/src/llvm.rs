//! Real releases of LLVM, as the judges of what spivot gives them.
//!
//! Two releases cannot share a process, so each lives in a child. That is the current program started again: call
//! [`serve_if_child`] first thing in `main`.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};
use std::ptr::null_mut;
use std::sync::{LazyLock, Mutex};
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
    let llvm = open(release.parse().expect("the parent passes a number"));
    for file in io::stdin().lines().map_while(Result::ok) {
        let loaded = llvm
            .as_ref()
            .map_err(String::clone)
            .and_then(|llvm| load_here(llvm, &fs::read(&file).map_err(|error| error.to_string())?));
        let verdict = loaded.and_then(|Loaded { text, bitcode }| {
            fs::write(Path::new(&file).with_extension("loaded"), bitcode)
                .map(|()| text)
                .map_err(|error| error.to_string())
        });
        println!("{}", serde_json::json!(verdict));
    }
    process::exit(0);
}

fn open(release: u32) -> Result<Library, Failure> {
    // SAFETY: LLVM's constructors touch only its own state.
    let library = unsafe { Library::new(tools::folder().join(format!("llvm-{release}/lib/libLLVM-{release}.so"))) };
    library.map_err(|error| format!("{error}; run scripts/setup.sh test"))
}

fn load_here(llvm: &Library, ir: &[u8]) -> Result<Loaded, Failure> {
    let module = Module::parse_with(llvm, ir)?;
    module.verify()?;
    if module.warnings.get() != 0 {
        return Err("it warns while loading".to_owned());
    }
    if let Some(name) = module.unknown_intrinsic() {
        return Err(format!("it does not know `{name}`"));
    }
    Ok(Loaded { text: module.text(), bitcode: module.bitcode() })
}

/// A module inside LLVM, in this process.
pub struct Module<'l> {
    llvm: &'l Library,
    context: Pointer,
    raw: Pointer,
    warnings: Box<Cell<u32>>,
}

impl Module<'static> {
    /// Has LLVM 22 parse text or bitcode, without verifying it.
    pub fn parse(ir: &[u8]) -> Result<Self, Failure> {
        static LLVM: LazyLock<Result<Library, Failure>> = LazyLock::new(|| {
            // The upgrade of debug information runs the verifier inside the parser, and aborts on an invalid module.
            let options = [c"test".as_ptr(), c"--disable-auto-upgrade-debug-info".as_ptr()];
            let llvm = open(22)?;
            // SAFETY: the count is that of the strings, which are static.
            unsafe {
                call!(llvm, LLVMParseCommandLineOptions(2 => c_int, options.as_ptr() => *const *const c_char, c"".as_ptr() => *const c_char));
            }
            Ok(llvm)
        });
        Self::parse_with(LLVM.as_ref()?, ir)
    }
}

// SAFETY, for the rest of this file: each call has the types of LLVM's headers. The context owns the module, and lives
// as long as this value does.
impl<'l> Module<'l> {
    fn parse_with(llvm: &'l Library, ir: &[u8]) -> Result<Self, Failure> {
        extern "C" fn count(_: Pointer, warnings: *const Cell<u32>) {
            unsafe { (*warnings).update(|count| count + 1) };
        }
        unsafe {
            let context = call!(llvm, LLVMContextCreate() -> Pointer);
            let (mut module, mut message) =
                (Self { llvm, context, raw: null_mut(), warnings: Box::default() }, null_mut());
            call!(llvm, LLVMContextSetDiagnosticHandler(context => Pointer, count => extern "C" fn(Pointer, *const Cell<u32>), &*module.warnings => *const Cell<u32>));
            // The parser takes the buffer.
            let buffer = call!(llvm, LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr() => *const u8, ir.len() => usize, c"".as_ptr() => *const c_char) -> Pointer);
            let status = call!(llvm, LLVMParseIRInContext(context => Pointer, buffer => Pointer, &mut module.raw => &mut Pointer, &mut message => &mut *mut c_char) -> c_int);
            if status == 0 { Ok(module) } else { Err(module.take(message)) }
        }
    }

    unsafe fn take(&self, message: *mut c_char) -> String {
        unsafe {
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            call!(self.llvm, LLVMDisposeMessage(message => *mut c_char));
            text
        }
    }

    pub fn verify(&self) -> Result<(), Failure> {
        const RETURN_STATUS: c_int = 2;
        unsafe {
            let mut message = null_mut();
            let status = call!(self.llvm, LLVMVerifyModule(self.raw => Pointer, RETURN_STATUS => c_int, &mut message => &mut *mut c_char) -> c_int);
            let complaint = self.take(message);
            if status == 0 { Ok(()) } else { Err(complaint) }
        }
    }

    pub fn text(&self) -> String {
        unsafe { self.take(call!(self.llvm, LLVMPrintModuleToString(self.raw => Pointer) -> *mut c_char)) }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        unsafe {
            let buffer = call!(self.llvm, LLVMWriteBitcodeToMemoryBuffer(self.raw => Pointer) -> Pointer);
            let start = call!(self.llvm, LLVMGetBufferStart(buffer => Pointer) -> *const u8);
            let size = call!(self.llvm, LLVMGetBufferSize(buffer => Pointer) -> usize);
            let bitcode = std::slice::from_raw_parts(start, size).to_vec();
            call!(self.llvm, LLVMDisposeMemoryBuffer(buffer => Pointer));
            bitcode
        }
    }

    fn unknown_intrinsic(&self) -> Option<String> {
        unsafe {
            let mut function = call!(self.llvm, LLVMGetFirstFunction(self.raw => Pointer) -> Pointer);
            while !function.is_null() {
                let name = CStr::from_ptr(call!(self.llvm, LLVMGetValueName(function => Pointer) -> *const c_char));
                let is_unknown = call!(self.llvm, LLVMGetIntrinsicID(function => Pointer) -> c_uint) == 0;
                if is_unknown && name.to_bytes().starts_with(b"llvm.") {
                    return Some(name.to_string_lossy().into_owned());
                }
                function = call!(self.llvm, LLVMGetNextFunction(function => Pointer) -> Pointer);
            }
            None
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        unsafe { call!(self.llvm, LLVMContextDispose(self.context => Pointer)) };
    }
}
