//! What a link knows of code for the host's processor.

use spivot_llvm::ir::{Attr, Function, Module, display};

/// The starts of the triples whose address spaces and intrinsics have meanings of their own.
const DEVICES: [&str; 6] = ["spir", "nvptx", "amdgcn", "amdgpu", "r600", "dxil"];

/// A program that has allocated an exception is about to throw it.
const DECLARED: &str = "abort exit _exit _Exit quick_exit __assert_fail __assert_rtn _wassert __stack_chk_fail
    __cxa_allocate_exception __cxa_throw __cxa_rethrow __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length
    _CxxThrowException _Unwind_Resume _ZSt9terminatev";

/// A function that never returns is the runtime's if its name has one of these parts. They are from Rust, from C++'s
/// two libraries, and from Zig. A function of the user's may do something first, and stays.
const MARKS: [&str; 12] = [
    "4core9panicking",
    "3std9panicking",
    "rust_begin_unwind",
    "5alloc5alloc18handle_alloc_error",
    "3std7process5abort",
    "__throw_",
    "__glibcxx_assert_fail",
    "__libcpp_verbose_abort",
    "builtin.default_panic",
    "debug.defaultPanic",
    "debug.panicExtra",
    "debug.FullPanic",
];

/// Rust's `core` and `alloc` have many more such functions, which only format a message.
const RUST_LIBRARIES: [&str; 4] = ["_ZN4core", "_ZN5alloc", "_4core", "_5alloc"];

/// Tells whether a function is one of a language's runtime that throws, aborts or panics. Its body is never needed.
pub fn only_ends(module: &Module, function: &Function) -> bool {
    let (name, attributes) = (display(&function.name), &module.attributes[function.attributes].own);
    let is_rusts = (name.starts_with("_R") || name.starts_with("_ZN"))
        && RUST_LIBRARIES.iter().any(|part| name.contains(part))
        && (function.is_declaration() || attributes.has(Attr::Cold) && attributes.has(Attr::NoInline));
    function.is_declaration() && DECLARED.split_whitespace().any(|known| known == name)
        || attributes.has(Attr::NoReturn) && (is_rusts || MARKS.iter().any(|part| name.contains(part)))
}

/// Tells whether a module is for a processor whose code can become a kernel.
pub fn is_for_host(module: &Module) -> bool {
    let is_device = module.triple.is_empty() || DEVICES.iter().any(|start| module.triple.starts_with(start));
    !is_device && module.types.layout().pointer(0).bits == 64 && !module.types.layout().is_big_endian
}
