//! Integer intrinsics.

use spivot_common::Result;
use spivot_common::spirv::ClOp;
use spivot_llvm::ir::IntOp::*;
use spivot_llvm::ir::IntPredicate::*;
use spivot_llvm::ir::{IntOp, TypeId, Value};

use crate::code::Id;
use crate::function::FunctionLowerer;

/// Each `bool` without a name tells whether the operation is signed.
#[derive(Clone, Copy)]
pub enum IntegerIntrinsic {
    Absolute,
    Extreme(ClOp),
    Compare(bool),
    Population,
    LeadingZeros,
    TrailingZeros,
    Reverse {
        group_bits: u32,
    },
    FunnelShift {
        left: bool,
    },
    CarrylessMultiply,
    /// `pdep` or `pext`.
    MoveBits {
        deposits: bool,
    },
    /// A division or remainder that only some lanes take part in.
    Masked(IntOp),
    WithOverflow(IntOp, bool),
    Saturating(IntOp, bool),
    FixedPoint {
        op: IntOp,
        signed: bool,
        saturates: bool,
    },
}

impl FunctionLowerer<'_, '_> {
    pub(super) fn lower_integer_intrinsic(
        &mut self,
        intrinsic: IntegerIntrinsic,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Id> {
        use IntegerIntrinsic::*;
        let operand_type = self.type_of(arguments[0]);
        let is_standard = self.int_of(operand_type, 1).is_standard();
        if let WithOverflow(op, signed) = intrinsic {
            return self.lanewise_pair(ty, arguments, is_standard, |this, ids, lanes| {
                this.builder.with_overflow(op, signed, this.int_of(operand_type, lanes), ids[0], ids[1])
            });
        }
        let whole_vectors = !matches!(intrinsic, FixedPoint { .. });
        let [result] = self.lanewise_many([ty], arguments, whole_vectors, |this, ids, lanes| {
            let int = this.int_of(operand_type, lanes);
            Ok([match intrinsic {
                Absolute if is_standard => this.builder.opencl(ClOp::s_abs, this.builder.ty(ids[0]), &ids[..1]),
                Absolute => this.builder.sign_and_magnitude(int, ids[0]).1,
                Extreme(op) => this.builder.int_extreme(op, int, ids[0], ids[1]),
                Compare(signed) => {
                    let result = this.int_of(ty, lanes);
                    let [above, below] = (if signed { [Sgt, Slt] } else { [Ugt, Ult] }).map(|predicate| {
                        let holds = this.builder.int_compare(predicate, int, ids[0], ids[1]);
                        this.builder.int_resize(int.with_bits(1), result.bits, false, holds)
                    });
                    this.builder.int_op(Sub, result, above, below)
                }
                Population => this.builder.count_ones(int, ids[0]),
                LeadingZeros => this.builder.count_leading_zeros(int, ids[0]),
                TrailingZeros => this.builder.count_trailing_zeros(int, ids[0]),
                Reverse { group_bits } => this.builder.reverse_groups(int, group_bits, ids[0]),
                FunnelShift { left } => this.builder.funnel_shift(left, int, ids[0], ids[1], ids[2]),
                CarrylessMultiply => this.builder.carryless_multiply(int, ids[0], ids[1]),
                MoveBits { deposits } => this.builder.move_bits(deposits, int, ids[0], ids[1]),
                Masked(op) => {
                    let one = this.builder.int_constant(int, 1);
                    let divisor = this.builder.choose(ids[2], ids[1], one);
                    this.builder.int_op(op, int, ids[0], divisor)
                }
                Saturating(op, signed) | WithOverflow(op, signed) => {
                    this.builder.saturating(op, signed, int, ids[0], ids[1])?
                }
                FixedPoint { op, signed, saturates } => {
                    let scale = this.module.integer(arguments[2]).unwrap_or(0) as i64;
                    let (wide, exact) = this.builder.fixed_point(op, signed, int, [ids[0], ids[1]], scale)?;
                    let fitting = if saturates { this.builder.clamp_to(int, signed, wide, exact) } else { exact };
                    this.builder.int_resize(wide, int.bits, false, fitting)
                }
            }])
        })?;
        Ok(result)
    }
}
