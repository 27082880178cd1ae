//! The C API. `include/spivot.h` documents each function, and what its caller must guarantee.

#![allow(clippy::missing_safety_doc)]

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::{ptr, slice};

use spivot::flags::{self, ReadFlags, RemangleFlags, WriteFlags};
use spivot::{Error, ErrorKind, Input, Result, Translation, Warning};

const OK: c_int = 0;

pub struct Outcome {
    status: c_int,
    /// Words for their alignment, with at least one zero byte after the output.
    data: Vec<u32>,
    size: usize,
    messages: CString,
}

impl Outcome {
    fn success(output: &[u8], warnings: &[Warning]) -> Self {
        let (words, rest) = output.as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        let data = words.iter().chain([&last]).map(|word| u32::from_ne_bytes(*word)).collect();
        Self { status: OK, data, size: output.len(), messages: lines(warnings) }
    }

    fn text(output: &str) -> Self {
        Self::success(output.as_bytes(), &[])
    }

    fn failure(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidOption => 1,
            ErrorKind::InvalidInput => 2,
            ErrorKind::Unsupported => 3,
            ErrorKind::NotEnabled => 4,
            ErrorKind::UnknownIntrinsic => 5,
            ErrorKind::Limit => 6,
            _ => 7,
        };
        Self { status, data: Vec::new(), size: 0, messages: lines(&[error]) }
    }
}

impl From<Translation> for Outcome {
    fn from(translation: Translation) -> Self {
        Self::success(translation.bytes(), translation.warnings())
    }
}

fn lines(messages: &[impl ToString]) -> CString {
    let text: String = messages.iter().map(|message| message.to_string() + "\n").collect();
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

unsafe fn bytes<'a>(data: *const c_void, size: usize) -> &'a [u8] {
    if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data.cast(), size) } }
}

unsafe fn call(data: *const c_void, size: usize, work: impl FnOnce(&[u8]) -> Result<Outcome>) -> *mut Outcome {
    let input = unsafe { bytes(data, size) };
    finish(|| work(input))
}

fn finish(work: impl FnOnce() -> Result<Outcome>) -> *mut Outcome {
    Box::into_raw(Box::new(spivot::guarded(work).unwrap_or_else(Outcome::failure)))
}

/// `spivot_input`.
#[repr(C)]
pub struct File {
    name: *const c_char,
    data: *const c_void,
    size: usize,
    is_library: c_int,
}

unsafe fn inputs<'a>(files: *const File, count: usize) -> Vec<Input<'a>> {
    let files = if files.is_null() { &[] } else { unsafe { slice::from_raw_parts(files, count) } };
    let mut inputs = Vec::new();
    for (number, file) in (1..).zip(files) {
        let name = match file.name.is_null() {
            true => format!("input {number}"),
            false => unsafe { CStr::from_ptr(file.name) }.to_string_lossy().into_owned(),
        };
        let content = unsafe { bytes(file.data, file.size) };
        inputs.push(if file.is_library == 0 { Input::new(name, content) } else { Input::library(name, content) });
    }
    inputs
}

unsafe fn strings(list: *const *const c_char) -> Vec<OsString> {
    if list.is_null() {
        return Vec::new();
    }
    let pointers = (0..).map(|index| unsafe { *list.add(index) }).take_while(|pointer| !pointer.is_null());
    pointers.map(|pointer| os_string(unsafe { CStr::from_ptr(pointer) })).collect()
}

#[cfg(unix)]
fn os_string(text: &CStr) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(text.to_bytes().to_vec())
}

/// On Windows the strings are UTF-8.
#[cfg(not(unix))]
fn os_string(text: &CStr) -> OsString {
    text.to_string_lossy().into_owned().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_write(ir: *const c_void, size: usize, list: *const *const c_char) -> *mut Outcome {
    let input = File { name: c"".as_ptr(), data: ir, size, is_library: 0 };
    unsafe { spivot_write_program(&input, 1, list) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_write_program(
    files: *const File,
    count: usize,
    list: *const *const c_char,
) -> *mut Outcome {
    let (inputs, list) = unsafe { (inputs(files, count), strings(list)) };
    finish(|| {
        let flags = flags::parse::<WriteFlags>(list)?;
        Ok(flags.write(&inputs, &flags.options()?)?.into())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_read(module: *const c_void, size: usize, list: *const *const c_char) -> *mut Outcome {
    unsafe {
        call(module, size, |module| {
            let flags = flags::parse::<ReadFlags>(strings(list))?;
            Ok(flags.read(module, &flags.options()?)?.into())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_info(module: *const c_void, size: usize) -> *mut Outcome {
    unsafe { call(module, size, |module| Ok(Outcome::text(&spivot::info(module)?.to_json()))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_disassemble(module: *const c_void, size: usize) -> *mut Outcome {
    unsafe { call(module, size, |module| Ok(Outcome::text(&spivot::disassemble(module)?))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_diff(
    first: *const c_void,
    first_size: usize,
    second: *const c_void,
    second_size: usize,
) -> *mut Outcome {
    unsafe {
        call(first, first_size, |first| {
            Ok(Outcome::text(&spivot::diff(first, bytes(second, second_size))?.unwrap_or_default()))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_roundtrip(
    input: *const c_void,
    size: usize,
    list: *const *const c_char,
) -> *mut Outcome {
    unsafe {
        call(input, size, |input| {
            let flags = flags::parse::<WriteFlags>(strings(list))?;
            Ok(Outcome::text(&flags.roundtrip(input, &flags.options()?)?.unwrap_or_default()))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_remangle(ir: *const c_void, size: usize, list: *const *const c_char) -> *mut Outcome {
    unsafe {
        call(ir, size, |ir| Ok(spivot::remangle(ir, &flags::parse::<RemangleFlags>(strings(list))?.options())?.into()))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn spivot_remangle_symbol(
    name: *const c_void,
    size: usize,
    list: *const *const c_char,
) -> *mut Outcome {
    unsafe {
        call(name, size, |name| {
            let options = flags::parse::<RemangleFlags>(strings(list))?.options();
            let name = str::from_utf8(name).map_err(|_| Error::invalid("the name is not UTF-8"))?;
            Ok(Outcome::text(&(spivot::remangle_symbol(name, &options)?.join("\n") + "\n")))
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_result_status(result: &Outcome) -> c_int {
    result.status
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_result_data(result: &Outcome) -> *const c_void {
    if result.status == OK { result.data.as_ptr().cast() } else { ptr::null() }
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_result_size(result: &Outcome) -> usize {
    result.size
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_result_messages(result: &Outcome) -> *const c_char {
    result.messages.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_result_free(result: Option<Box<Outcome>>) {
    drop(result);
}

#[unsafe(no_mangle)]
pub extern "C" fn spivot_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
