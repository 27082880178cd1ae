//! What must hold for any input of spivot's own parsers. Each check panics on a fault, and says whether the input
//! was accepted.

mod choices;
mod damage;
mod damage_bitcode;
mod damage_ir;

use std::ffi::OsString;

pub use damage::{damage_module, damage_text, damage_tokens};
use spivot::flags::{self, ReadFlags, WriteFlags};
use spivot::{ErrorKind, Input, Language, ReadOptions, RemangleOptions, WriteOptions};
use spivot_common::mangle::Symbol;
use spivot_llvm::intrinsics::Intrinsic;
use spivot_testing::llvm;

pub use self::damage_bitcode::damage_bitcode;
pub use self::damage_ir::damage_ir;

/// A module is refused, or becomes IR that LLVM parses and verifies.
pub fn check_module(module: &[u8]) -> bool {
    let options = choices::read_options(module).expect("the options exist");
    let Some(translation) = accepted(spivot::read(module, &options)) else { return false };
    match llvm::Module::parse(translation.bytes()).and_then(|ir| ir.verify()) {
        Ok(()) => true,
        // Only LLVM knows the types of the intrinsics that belong to one target.
        Err(error) if is_about_foreign_intrinsic(&error) => true,
        Err(error) => panic!("the output is invalid: {error}"),
    }
}

fn is_about_foreign_intrinsic(complaint: &str) -> bool {
    let name = complaint.split_once('@').and_then(|(_, rest)| rest.split(['(', '\n']).next());
    name.is_some_and(|name| name.starts_with("llvm.") && Intrinsic::named(name.as_bytes()).is_none())
}

/// Files of LLVM IR are refused, or are linked to a module whose every instruction fits the grammar. If the last of
/// several has an odd number of words, it is a library.
pub fn check_program(files: &[&[u8]]) -> Option<Vec<u8>> {
    let mut inputs = Vec::new();
    for &file in files {
        let is_library = !inputs.is_empty() && file.len() / 4 % 2 == 1;
        inputs.push(if is_library { Input::library("library", file) } else { Input::new("input", file) });
    }
    let options = choices::write_options(files).expect("the options exist");
    let module = accepted(spivot::write_program(&inputs, &options))?.into_bytes();
    spivot::disassemble(&module).unwrap_or_else(|error| panic!("the output is malformed: {error}"));
    Some(module)
}

/// LLVM IR is refused, or is remangled to text and to bitcode.
pub fn check_remangling(ir: &[u8]) -> bool {
    let remangled = |text| accepted(spivot::remangle(ir, &RemangleOptions::new(Language::Sycl).text(text))).is_some();
    remangled(true) & remangled(false)
}

/// A name is refused, or its tree prints as a name that parses to a tree that prints the same. Either way it remangles.
pub fn check_name(name: &str) -> bool {
    for language in [Language::OpenCl, Language::Sycl] {
        accepted(spivot::remangle_symbol(name, &RemangleOptions::new(language)));
    }
    if let Some(symbol) = Symbol::parse_opencl(name) {
        assert!(symbol.to_string().starts_with("_Z"), "from {name}");
    }
    let Some(symbol) = Symbol::parse(name) else { return false };
    let printed = symbol.to_string();
    assert_eq!(Symbol::parse(&printed).map(|again| again.to_string()), Some(printed), "from {name}");
    true
}

/// Text is refused or accepted in good order as each kind of option list, and as a line of flags.
pub fn check_options(text: &str) -> bool {
    let words = || text.split(' ').map(OsString::from);
    [
        accepted(WriteOptions::new().extensions(text)).is_some(),
        accepted(WriteOptions::new().max_version(text)).is_some(),
        accepted(ReadOptions::new().spec_constants(text)).is_some(),
        accepted(flags::parse::<WriteFlags>(words()).and_then(|flags| flags.options())).is_some(),
        accepted(flags::parse::<ReadFlags>(words()).and_then(|flags| flags.options())).is_some(),
    ]
    .contains(&true)
}

/// A refusal must blame the input, and say something.
fn accepted<T>(result: spivot::Result<T>) -> Option<T> {
    let check =
        |error: &spivot::Error| assert!(error.kind() != ErrorKind::Internal && !error.message().is_empty(), "{error}");
    result.inspect_err(check).ok()
}
