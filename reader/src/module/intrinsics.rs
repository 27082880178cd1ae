//! LLVM's intrinsics: those that the reader calls, and those that a module imports.

use smallvec::SmallVec;
use spivot_common::Result;
use spivot_llvm::ir::{TypeId, Value};

use super::ModuleReader;

/// LLVM's SPIR-V back end imports `llvm.a.b` as `spirv.llvm_a_b`.
const BACK_END_PREFIX: &[u8] = b"spirv.";

/// The parts of intrinsics' names that have an underscore of their own.
const WITH_UNDERSCORES: [&str; 8] = [
    "clear_cache",
    "read_register",
    "read_volatile_register",
    "va_copy",
    "va_end",
    "va_start",
    "write_register",
    "write_volatile_register",
];

impl<'a> ModuleReader<'_, 'a> {
    /// Calls the overload of an intrinsic that fits the arguments. Pass constants where it demands them.
    pub fn call_intrinsic(&mut self, name: &'static str, result: TypeId, arguments: &[Value]) -> Result<Value> {
        let b = self.builder;
        let parameters: SmallVec<[_; 4]> = arguments.iter().map(|&argument| b.type_of(argument)).collect();
        let signature = b.function_type(result, &parameters, false)?;
        let callee = match self.state.intrinsics.get(&(name, signature)) {
            Some(&callee) => callee,
            None => b.intrinsic(name.as_bytes(), signature)?,
        };
        self.state.intrinsics.insert((name, signature), callee);
        Ok(b.call(callee, arguments)?)
    }
}

/// The intrinsic that the name of an import stands for, if any.
pub fn imported_name(import: &[u8]) -> Option<Vec<u8>> {
    if import.starts_with(b"llvm.") {
        return Some(import.to_vec());
    }
    let spelling = str::from_utf8(import.strip_prefix(BACK_END_PREFIX)?.strip_prefix(b"llvm_")?).ok()?;
    let kept = WITH_UNDERSCORES.into_iter().find(|&name| spelling.starts_with(name)).unwrap_or_default();
    Some(format!("llvm.{kept}{}", spelling[kept.len()..].replace('_', ".")).into_bytes())
}
