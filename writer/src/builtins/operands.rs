//! Rules for an instruction's operands that neither the grammar nor a row of the registry states.

use smallvec::SmallVec;
use spivot_common::Result;
use spivot_common::registry::semantics;
use spivot_common::spirv::{Op, Scope};

use super::Site;
use crate::code::{Id, Operand, Ty, Type};

/// Tells whether a group instruction gives one work-item's second operand to another.
pub fn passes_value(op: Op) -> bool {
    matches!(op, Op::GroupBroadcast | Op::GroupNonUniformBroadcast | Op::GroupNonUniformBroadcastFirst)
        || (Op::GroupNonUniformShuffle..=Op::GroupNonUniformShuffleDown).contains(&op)
        || matches!(op, Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap)
}

impl Site<'_, '_, '_> {
    pub(super) fn check_operands(&self, op: Op, result: Ty, values: &[Id]) -> Result<()> {
        let (builder, types) = (&self.lowerer.builder, &self.lowerer.builder.code.types);
        let given: SmallVec<[Ty; 8]> = values.iter().map(|&value| builder.ty(value)).collect();
        let is_number = |ty: Ty| types.is_int(ty) || types.is_float(ty);
        let is_pointer = |ty: Ty| types.storage(ty).is_some();
        let is_arithmetic = (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op);
        let (holds, rule) = match (op, &given[..]) {
            (Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff, &[left, right]) => {
                (is_pointer(left) && left == right, "it takes two pointers into one address space")
            }
            (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, &[_, _, sum, ..]) if sum != result => {
                (false, "its result has the type of the sum that it adds to")
            }
            (_, &[_, value, ..]) if passes_value(op) => {
                (types.scalar_bits(value) != 0, "it passes numbers, booleans, vectors of those, and pointers")
            }
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, &[first, ..]) => (
                types.lanes(first) == 1 || types.scalar_bits(result) >= types.scalar_bits(first),
                "its result must be as wide as the lanes that it multiplies",
            ),
            (Op::PredicatedLoadINTEL, &[pointer, predicate, default, ..]) => (
                is_pointer(pointer) && predicate == Ty::BOOL && default == result && is_number(result),
                "it takes a pointer, a boolean, and a number of its result's type",
            ),
            (Op::PredicatedStoreINTEL, &[pointer, value, predicate, ..]) => (
                is_pointer(pointer) && is_number(value) && predicate == Ty::BOOL,
                "it takes a pointer, a number and a boolean",
            ),
            (Op::GroupNonUniformRotateKHR, [_, ..]) => (
                builder
                    .code
                    .known_bits(values[0])
                    .is_none_or(|scope| [Scope::Workgroup, Scope::Subgroup].contains(&Scope(scope as u32))),
                "its scope must be the work-group or the sub-group",
            ),
            (Op::BitcastExtractEXT, &[base, offset]) => (
                is_number(base)
                    && is_number(result)
                    && types.lanes(base) == types.lanes(result)
                    && types.scalar_bits(base) > types.scalar_bits(result)
                    && matches!(types[offset], Type::Int(_)),
                "it takes numbers and an integer offset, and gives as many narrower numbers",
            ),
            (Op::SampledImage, &[image, _]) => (
                matches!(&types[result], Type::Other(Op::TypeSampledImage, held) if held[..] == [Operand::Type(image)]),
                "its result must be a sampled image of its operand's type",
            ),
            (_, [_, _, _, _]) if is_arithmetic && types.lanes(given[3]) == 1 => {
                (builder.code[values[3]].is_global, "a cluster's size must be a constant power of two")
            }
            _ => (
                values.iter().filter(|&&value| builder.code[value].op == Op::Function).count() <= 1,
                "it takes one function",
            ),
        };
        if holds { Ok(()) } else { Err(self.refused(rule)) }
    }

    /// `printf` formats numbers and pointers only.
    pub(super) fn check_printed(&self, values: &[Id]) -> Result<()> {
        let types = &self.lowerer.builder.code.types;
        let is_bfloat = |ty: Ty| matches!(types[types.scalar(ty)], Type::Float(_, Some(_)));
        let is_printable = |ty: Ty| types.storage(ty).is_some() || types.scalar_bits(ty) != 0 && !is_bfloat(ty);
        if values.iter().all(|&value| is_printable(self.lowerer.builder.ty(value))) {
            return Ok(());
        }
        Err(self.refused("it prints integers, `half`, `float`, `double`, vectors of those, and pointers"))
    }

    /// A compare-exchange that succeeds must order at least as much as one that fails.
    pub(super) fn strengthen_success(&mut self, success: &mut Id, failure: Id) {
        let builder = self.builder();
        let Some((weaker, stronger)) = builder.code.known_bits(*success).zip(builder.code.known_bits(failure)) else {
            return;
        };
        if stronger as u32 & semantics::ORDERS != 0 {
            *success = builder.u32(semantics::for_kernel((weaker | stronger) as u32));
        }
    }
}
