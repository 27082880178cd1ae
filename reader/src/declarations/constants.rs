//! Constants that are made of others: as LLVM's constants where it has them.

use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Op, limits};
use spivot_common::{ErrorKind, Result};
use spivot_llvm::ir::Cast;

use crate::instructions::{is_replication, operation_of};
use crate::module::{ModuleReader, Slot, TypeKind};

impl<'a> ModuleReader<'_, 'a> {
    /// Declares a constant that is made of others: as an LLVM constant where there is one, and else lazily.
    pub fn declare_compound(&mut self, inst: &Instruction<'a>, operands: &[Id]) -> Result<()> {
        let is_matrix = matches!(self.ty(inst.ty)?.kind, TypeKind::CooperativeMatrix { .. });
        if is_matrix || operands.iter().any(|&id| matches!(self.global_slot(id), Slot::Lazy)) {
            self.outside().define_lazy(inst);
            return Ok(());
        }
        let (mut elements, mut depth) = (1u64, 1u64);
        for &id in operands {
            let (its_elements, its_depth) = match self.global_slot(id) {
                Slot::Compound { elements, depth, .. } => (elements.into(), depth.into()),
                _ => (1u64, 0u64),
            };
            (elements, depth) = (elements + its_elements, depth.max(its_depth + 1));
        }
        let made = self.elements_made(inst)?;
        self.state.budget.spend(made)?;
        elements = if is_replication(inst.op) { elements.saturating_mul(made) } else { elements + made };
        limits::CONSTANT_ELEMENTS.check(elements)?;
        limits::NESTING.check(depth)?;

        match self.outside().compute_constant(inst) {
            // An operation on addresses, say. If it is ill-typed instead, its first use will tell.
            Err(error) if inst.op == Op::SpecConstantOp && error.kind() != ErrorKind::Limit => {
                self.outside().define_lazy(inst)
            }
            Err(error) => return Err(error),
            Ok(()) => match self.global_slot(inst.id) {
                Slot::Value(value) if self.builder.integer_of(value).is_none() => {
                    self.set_global_slot(
                        inst.id,
                        Slot::Compound { value, elements: elements as u32, depth: depth as u16 },
                    );
                }
                _ => {}
            },
        }
        Ok(())
    }

    /// How many elements LLVM spells out to evaluate the constant, beyond those that the instruction lists.
    fn elements_made(&self, inst: &Instruction<'a>) -> Result<u64> {
        let mut ty = self.ty(inst.ty)?;
        if is_replication(inst.op) {
            return self.length(ty);
        }
        if inst.op != Op::SpecConstantOp {
            return Ok(0);
        }
        let operation = operation_of(inst)?;
        if operation.op != Op::CompositeInsert {
            // A wide integer counts once for each of its limbs.
            let lanes = if let TypeKind::Vector { count, .. } = ty.kind { count } else { 1 };
            let limbs = if let TypeKind::Int { bits } = self.scalar(ty)?.kind { bits.div_ceil(64) } else { 1 };
            return Ok(u64::from(lanes) * u64::from(limbs));
        }
        let mut made = 0u64;
        for &index in operation.split::<2>()?.1 {
            made = made.saturating_add(self.length(ty)?);
            ty = self.constituent(ty, index.into())?;
        }
        Ok(made)
    }

    pub fn function_pointer(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let [id] = inst.exactly()?;
        self.layout.function_index(id)?;
        let (function, ty) = (self.outside().value(id)?, self.llvm_type(inst.ty)?);
        if self.builder.type_of(function) == ty {
            return self.outside().define_alias(inst, function);
        }
        let cast = self.builder.cast(Cast::AddrSpaceCast, function, ty)?;
        self.outside().define(inst, cast)
    }
}
