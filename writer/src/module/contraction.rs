//! Which functions forbid a driver to fuse floating-point operations.

use spivot_common::conventions::Metadata;
use spivot_llvm::handle::Table;
use spivot_llvm::ir;
use spivot_llvm::ir::{Flags, FloatOp, FunctionId, Opcode, Value};

use super::ModuleLowerer;
use crate::Contraction;
use crate::code::Symbol;

impl ModuleLowerer<'_, '_> {
    /// Front ends mark what may be fused, with `llvm.fmuladd` or the `contract` flag; SPIR-V marks the kernels in which
    /// nothing may. So a kernel is marked if it reaches an unmarked product that is added, or code that we cannot see.
    pub(super) fn functions_that_forbid_contraction(&self) -> Table<FunctionId, bool> {
        let module = self.module;
        let is_off = self.options.contraction == Contraction::Off;
        let mut forbids = Table::filled(is_off, module.functions.len());
        if self.options.contraction != Contraction::On || module.named(Metadata::AllowsContraction).is_some() {
            return forbids;
        }
        let mut callers: Table<FunctionId, Vec<FunctionId>> = Table::filled(Vec::new(), module.functions.len());
        let mut pending = Vec::new();
        for (id, function) in module.functions.iter() {
            let is_strict = |instruction: &ir::Instruction| !instruction.flags.contains(Flags::ALLOW_CONTRACTION);
            // An intrinsic that is imported, such as one of ESIMD, is a single operation.
            let mut is_forbidding = function.is_declaration()
                && !function.is_intrinsic()
                && self.code.symbol(Symbol::Function(id)).is_some();
            for instruction in &function.body.instructions {
                match instruction.opcode {
                    Opcode::Float(FloatOp::Add | FloatOp::Sub) => {
                        is_forbidding |= instruction.operands.iter().any(|&operand| {
                            let Value::Instruction(position) = operand else { return false };
                            let product = &function.body.instructions[position as usize];
                            matches!(product.opcode, Opcode::Float(FloatOp::Mul))
                                && (is_strict(product) || is_strict(instruction))
                        });
                    }
                    Opcode::Call { .. } => match module.direct_callee(instruction.operands[0]) {
                        Some(callee) if callers[callee].last() != Some(&id) => callers[callee].push(id),
                        Some(_) => {}
                        None => is_forbidding = true,
                    },
                    _ => {}
                }
            }
            pending.extend(is_forbidding.then_some(id));
        }
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut forbids[function], true) {
                pending.append(&mut callers[function]);
            }
        }
        forbids
    }
}
