//! The operations of `atomicrmw` that SPIR-V has an instruction for.

use spivot_llvm::ir::AtomicOp;

use crate::spirv::Op;

/// An increment and a decrement have no operand, and stand for a step of one.
pub const READ_MODIFY_WRITES: &[(AtomicOp, Op)] = &[
    (AtomicOp::Exchange, Op::AtomicExchange),
    (AtomicOp::Add, Op::AtomicIAdd),
    (AtomicOp::Sub, Op::AtomicISub),
    (AtomicOp::Add, Op::AtomicIIncrement),
    (AtomicOp::Sub, Op::AtomicIDecrement),
    (AtomicOp::SMin, Op::AtomicSMin),
    (AtomicOp::UMin, Op::AtomicUMin),
    (AtomicOp::SMax, Op::AtomicSMax),
    (AtomicOp::UMax, Op::AtomicUMax),
    (AtomicOp::And, Op::AtomicAnd),
    (AtomicOp::Or, Op::AtomicOr),
    (AtomicOp::Xor, Op::AtomicXor),
    (AtomicOp::FAdd, Op::AtomicFAddEXT),
    (AtomicOp::FMin, Op::AtomicFMinEXT),
    (AtomicOp::FMax, Op::AtomicFMaxEXT),
];
