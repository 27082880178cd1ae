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
                this.code.with_overflow(op, signed, this.int_of(operand_type, lanes), ids[0], ids[1])
            });
        }
        let whole_vectors = !matches!(intrinsic, FixedPoint { .. });
        let [result] = self.lanewise_many([ty], arguments, whole_vectors, |this, ids, lanes| {
            let int = this.int_of(operand_type, lanes);
            Ok([match intrinsic {
                Absolute if is_standard => this.code.opencl(ClOp::s_abs, this.code.ty(ids[0]), &ids[..1]),
                Absolute => this.code.sign_and_magnitude(int, ids[0]).1,
                Extreme(op) => this.code.int_extreme(op, int, ids[0], ids[1]),
                Compare(signed) => {
                    let result = this.int_of(ty, lanes);
                    let [above, below] = (if signed { [Sgt, Slt] } else { [Ugt, Ult] }).map(|predicate| {
                        let holds = this.code.int_compare(predicate, int, ids[0], ids[1]);
                        this.code.int_resize(int.with_bits(1), result.bits, false, holds)
                    });
                    this.code.int_op(Sub, result, above, below)
                }
                Population => this.code.count_ones(int, ids[0]),
                LeadingZeros => this.code.count_leading_zeros(int, ids[0]),
                TrailingZeros => this.code.count_trailing_zeros(int, ids[0]),
                Reverse { group_bits } => this.code.reverse_groups(int, group_bits, ids[0]),
                FunnelShift { left } => this.code.funnel_shift(left, int, ids[0], ids[1], ids[2]),
                CarrylessMultiply => this.code.carryless_multiply(int, ids[0], ids[1]),
                MoveBits { deposits } => this.code.move_bits(deposits, int, ids[0], ids[1]),
                Masked(op) => {
                    let one = this.code.int_constant(int, 1);
                    let divisor = this.code.choose(ids[2], ids[1], one);
                    this.code.int_op(op, int, ids[0], divisor)
                }
                Saturating(op, signed) | WithOverflow(op, signed) => {
                    this.code.saturating(op, signed, int, ids[0], ids[1])?
                }
                FixedPoint { op, signed, saturates } => {
                    let scale = this.module.integer(arguments[2]).unwrap_or(0) as i64;
                    let (wide, exact) = this.code.fixed_point(op, signed, int, [ids[0], ids[1]], scale)?;
                    let fitting = if saturates { this.code.clamp_to(int, signed, wide, exact) } else { exact };
                    this.code.int_resize(wide, int.bits, false, fitting)
                }
            }])
        })?;
        Ok(result)
    }
}
