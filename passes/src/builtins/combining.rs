//! How a reduction or a scan joins two values.

use spivot_common::spirv::Op;
use spivot_llvm::ir::{FloatOp, IntOp, Opcode, TypeId, Value};

use super::Library;
use crate::edit::Emitter;

#[derive(Clone, Copy)]
enum Combine {
    Instruction(Opcode),
    Intrinsic(&'static str),
}

#[derive(Clone, Copy)]
enum Identity {
    Zero,
    One,
    AllOnes,
    Largest,
    Smallest,
}

/// The instruction for a whole group, the one for the active part of a sub-group, and what both do.
const OPERATIONS: [(Op, Op, Combine, Identity); 16] = {
    use Combine::{Instruction, Intrinsic};
    use Identity::*;
    use Opcode::{Float, Int};
    [
        (Op::GroupIAdd, Op::GroupNonUniformIAdd, Instruction(Int(IntOp::Add)), Zero),
        (Op::GroupFAdd, Op::GroupNonUniformFAdd, Instruction(Float(FloatOp::Add)), Zero),
        (Op::GroupIMulKHR, Op::GroupNonUniformIMul, Instruction(Int(IntOp::Mul)), One),
        (Op::GroupFMulKHR, Op::GroupNonUniformFMul, Instruction(Float(FloatOp::Mul)), One),
        (Op::GroupSMin, Op::GroupNonUniformSMin, Intrinsic("smin"), Largest),
        (Op::GroupUMin, Op::GroupNonUniformUMin, Intrinsic("umin"), AllOnes),
        (Op::GroupFMin, Op::GroupNonUniformFMin, Intrinsic("minnum"), Largest),
        (Op::GroupSMax, Op::GroupNonUniformSMax, Intrinsic("smax"), Smallest),
        (Op::GroupUMax, Op::GroupNonUniformUMax, Intrinsic("umax"), Zero),
        (Op::GroupFMax, Op::GroupNonUniformFMax, Intrinsic("maxnum"), Smallest),
        (Op::GroupBitwiseAndKHR, Op::GroupNonUniformBitwiseAnd, Instruction(Int(IntOp::And)), AllOnes),
        (Op::GroupBitwiseOrKHR, Op::GroupNonUniformBitwiseOr, Instruction(Int(IntOp::Or)), Zero),
        (Op::GroupBitwiseXorKHR, Op::GroupNonUniformBitwiseXor, Instruction(Int(IntOp::Xor)), Zero),
        (Op::GroupLogicalAndKHR, Op::GroupNonUniformLogicalAnd, Instruction(Int(IntOp::And)), AllOnes),
        (Op::GroupLogicalOrKHR, Op::GroupNonUniformLogicalOr, Instruction(Int(IntOp::Or)), Zero),
        (Op::GroupLogicalXorKHR, Op::GroupNonUniformLogicalXor, Instruction(Int(IntOp::Xor)), Zero),
    ]
};

#[derive(Clone, Copy)]
pub struct Combining {
    /// The instruction that does this for the active part of a sub-group.
    pub non_uniform: Op,
    combine: Combine,
    identity: Identity,
}

impl Combining {
    pub fn of(op: Op) -> Option<Self> {
        let &(_, non_uniform, combine, identity) = OPERATIONS.iter().find(|row| row.0 == op || row.1 == op)?;
        Some(Self { non_uniform, combine, identity })
    }

    pub fn apply(self, e: &Emitter<impl Library>, earlier: Value, later: Value) -> Value {
        match self.combine {
            Combine::Instruction(opcode) => e.op(opcode, earlier, later),
            Combine::Intrinsic(name) => e.apply(name, &[earlier, later]),
        }
    }

    pub fn identity(self, e: &Emitter<impl Library>, ty: TypeId) -> Value {
        match (self.identity, e.float(ty).is_some()) {
            (Identity::Zero, _) => e.constant(ty, 0),
            (Identity::AllOnes, _) => e.ones(ty),
            (Identity::One, false) => e.constant(ty, 1),
            (Identity::One, true) => e.power_of_two(ty, Some(0)),
            (Identity::Largest, false) => e.op_with(IntOp::LShr, e.ones(ty), 1),
            (Identity::Smallest, false) => e.not(e.op_with(IntOp::LShr, e.ones(ty), 1)),
            (Identity::Largest, true) => e.power_of_two(ty, None),
            (Identity::Smallest, true) => e.built(e.b.fneg(e.power_of_two(ty, None))),
        }
    }
}
