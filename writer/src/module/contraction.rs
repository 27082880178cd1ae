//! Which kernels forbid a driver to fuse floating-point operations.
//!
//! Front ends mark what may be fused, with `llvm.fmuladd` or the `contract` flag. SPIR-V marks the kernels in which
//! nothing may. A driver that inlines and forwards stores can bring any product to any sum, so it only matters which of
//! them a kernel reaches.

use spivot_common::conventions::Metadata;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Function, FunctionId};

use super::ModuleLowerer;
use crate::Contraction;
use crate::code::Symbol;
use spivot_passes::{Arithmetic, Survey};

/// A row is found by a part of the intrinsic's name, as in `llvm.vector.reduce.fadd.v4f32`.
const INTRINSICS: [(&[u8], Arithmetic); 3] =
    [(b"fmul", Arithmetic::STRICT_PRODUCT), (b"fadd", Arithmetic::STRICT_SUM), (b"fsub", Arithmetic::STRICT_SUM)];

impl ModuleLowerer<'_, '_> {
    /// What each function and its callees compute.
    pub(super) fn arithmetic_of_functions(&self, survey: &Survey) -> Table<FunctionId, Arithmetic> {
        let module = self.module;
        let is_off = self.options.contraction == Contraction::Off;
        let mut found =
            Table::filled(if is_off { Arithmetic::all() } else { Arithmetic::empty() }, module.functions.len());
        if self.options.contraction != Contraction::On || module.named(Metadata::AllowsContraction).is_some() {
            return found;
        }
        for (id, &own) in survey.arithmetic.iter() {
            found[id] = own | self.arithmetic_of_declaration(id, &module.functions[id]);
        }
        let mut pending: Vec<_> = module.functions.handles().filter(|&id| !found[id].is_empty()).collect();
        while let Some(callee) = pending.pop() {
            let passed = found[callee];
            for &caller in &survey.calls.callers[callee] {
                if !found[caller].contains(passed) {
                    found[caller] |= passed;
                    pending.push(caller);
                }
            }
        }
        found
    }

    /// An import may compute anything. An intrinsic is a single operation even if it is imported, as those of ESIMD
    /// are.
    fn arithmetic_of_declaration(&self, id: FunctionId, function: &Function) -> Arithmetic {
        if !function.is_intrinsic() {
            let is_import = function.is_declaration() && self.builder.code.symbol(Symbol::Function(id)).is_some();
            return if is_import { Arithmetic::all() } else { Arithmetic::empty() };
        }
        let has_part = |wanted: &[u8]| function.name.split(|&byte| byte == b'.').any(|part| part == wanted);
        if self.options.split_fmuladd && has_part(b"fmuladd") {
            return Arithmetic::PRODUCT | Arithmetic::SUM;
        }
        INTRINSICS.iter().filter(|(part, _)| has_part(part)).map(|&(_, arithmetic)| arithmetic).collect()
    }
}
