//! LLVM's intrinsics: those that the reader calls, and those that a module imports.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::Result;
use spivot_common::llvm::build::intrinsic_names;
use spivot_common::llvm::{Type, Value};

use crate::reader::Reader;

/// LLVM's SPIR-V back end imports `llvm.a.b` as `spirv.llvm_a_b`.
const BACK_END_PREFIX: &[u8] = b"spirv.";

/// More bytes than the name of any intrinsic has.
const LONGEST_NAME: usize = 256;

#[derive(Default)]
pub struct State<'a> {
    declared: FxHashMap<(&'static str, Type<'a>), Value<'a>>,
    by_back_end_spelling: OnceCell<FxHashMap<Vec<u8>, &'static [u8]>>,
}

impl<'a> Reader<'a> {
    /// Calls the overload of an intrinsic that fits the arguments. Pass constants where it demands them.
    pub fn call_intrinsic(
        &mut self,
        name: &'static str,
        result: Type<'a>,
        arguments: &[Value<'a>],
    ) -> Result<Value<'a>> {
        let b = self.builder;
        let parameters: SmallVec<[_; 4]> = arguments.iter().map(|&argument| b.type_of(argument)).collect();
        let signature = b.function_type(result, &parameters, false)?;
        let callee = match self.intrinsics.declared.get(&(name, signature)) {
            Some(&callee) => callee,
            None => b.intrinsic(name.as_bytes(), signature)?,
        };
        self.intrinsics.declared.insert((name, signature), callee);
        Ok(b.call(callee, arguments)?)
    }

    /// The intrinsic that the name of an import stands for, if any.
    pub fn intrinsic_name(&self, import: &[u8]) -> Option<Vec<u8>> {
        if import.starts_with(b"llvm.") {
            return Some(import.to_vec());
        }
        let spelling = import.strip_prefix(BACK_END_PREFIX).filter(|rest| rest.starts_with(b"llvm_"))?;
        let known = self
            .intrinsics
            .by_back_end_spelling
            .get_or_init(|| intrinsic_names().map(|name| (replace(name, b'.', b'_'), name)).collect());
        // A known name says which underscores are real.
        let longest = LONGEST_NAME.min(spelling.len());
        let mut ends = (0..=longest).rev().filter(|&end| spelling.get(end).is_none_or(|&byte| byte == b'_'));
        let base = ends.find_map(|end| known.get(&spelling[..end])).copied().unwrap_or_default();
        Some([base, &replace(&spelling[base.len()..], b'_', b'.')].concat())
    }
}

fn replace(name: &[u8], old: u8, new: u8) -> Vec<u8> {
    name.iter().map(|&byte| if byte == old { new } else { byte }).collect()
}
