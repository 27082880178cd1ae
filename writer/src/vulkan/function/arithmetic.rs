//! Arithmetic, comparisons and conversions, lane by lane.

use spivot_common::conventions::space::LOCAL;
use spivot_common::spirv::{Decoration, Op};
use spivot_llvm::ir::{
    Cast, Flags, FloatOp, FloatPredicate, Instruction, IntOp, IntPredicate, Operation, TypeId, TypeKind, Value,
};
use spivot_passes::for_vulkan::Tag;

use super::Body;
use crate::vulkan::numbers::{Lane, Lanes, Scalar};

/// The instruction of each `fcmp`, by its code, for a result that is false and that is true if an operand is NaN.
const FLOAT_COMPARISONS: [[Op; 2]; 6] = [
    [Op::FOrdEqual, Op::FUnordEqual],
    [Op::FOrdGreaterThan, Op::FUnordGreaterThan],
    [Op::FOrdGreaterThanEqual, Op::FUnordGreaterThanEqual],
    [Op::FOrdLessThan, Op::FUnordLessThan],
    [Op::FOrdLessThanEqual, Op::FUnordLessThanEqual],
    [Op::FOrdNotEqual, Op::FUnordNotEqual],
];

impl Body<'_> {
    pub(super) fn arithmetic(&self, instruction: &Instruction) -> Lanes {
        let (ty, flags) = (instruction.ty, instruction.flags);
        let pairs = |left, right| self.lanes(left).into_iter().zip(self.lanes(right));
        match instruction.operation() {
            Operation::Int { op, left, right } => pairs(left, right).map(|(x, y)| self.integer(op, x, y)).collect(),
            Operation::Float { op, left, right } if op != FloatOp::Rem => {
                let op = match op {
                    FloatOp::Add => Op::FAdd,
                    FloatOp::Sub => Op::FSub,
                    FloatOp::Mul => Op::FMul,
                    _ => Op::FDiv,
                };
                pairs(left, right).map(|(x, y)| self.exact(self.w.compute(op, x.ty, &[x, y]), flags)).collect()
            }
            Operation::FloatNegate(value) => {
                self.lanes(value).iter().map(|&x| self.w.compute(Op::FNegate, x.ty, &[x])).collect()
            }
            Operation::IntCompare { predicate, left, right } => {
                pairs(left, right).map(|(x, y)| self.compare_integers(predicate, x, y)).collect()
            }
            Operation::FloatCompare { predicate, left, right } => {
                pairs(left, right).map(|(x, y)| self.compare_floats(predicate, x, y)).collect()
            }
            Operation::Cast { cast: Cast::BitCast, value } => {
                self.w.regroup(&self.lanes(value), self.scalar(ty), self.module.types.lanes(ty).unwrap_or(1) as usize)
            }
            Operation::Cast { cast, value } => self.lanes(value).iter().map(|&x| self.cast(cast, x, ty)).collect(),
            _ => self.refuse(&format!("`{}`", instruction.opcode.keyword()), ty),
        }
    }

    /// A driver may reassociate whatever it may fuse.
    pub(super) fn exact(&self, result: Lane, flags: Flags) -> Lane {
        if !flags.contains(Flags::ALLOW_REASSOCIATION | Flags::ALLOW_CONTRACTION) {
            self.w.decorate(self.w.id(result), Decoration::NoContraction, &[]);
        }
        result
    }

    fn integer(&self, op: IntOp, x: Lane, y: Lane) -> Lane {
        let (w, ty) = (self.w, x.ty);
        let narrowed = |wide: Lane| w.cut(wide.as_type(ty));
        match op {
            IntOp::And if ty == Scalar::Bool => w.compute(Op::LogicalAnd, ty, &[x, y]),
            IntOp::Or if ty == Scalar::Bool => w.compute(Op::LogicalOr, ty, &[x, y]),
            IntOp::Xor if ty == Scalar::Bool => w.compute(Op::LogicalNotEqual, ty, &[x, y]),
            _ if ty == Scalar::Bool => w.of_bits(self.integer(op, w.bits_of(x), w.bits_of(y)), ty),
            IntOp::Add => narrowed(w.binary(Op::IAdd, x, y)),
            IntOp::Sub => narrowed(w.binary(Op::ISub, x, y)),
            IntOp::Mul => narrowed(w.binary(Op::IMul, x, y)),
            IntOp::Shl => narrowed(w.binary(Op::ShiftLeftLogical, x, y)),
            IntOp::UDiv => w.binary(Op::UDiv, x, y),
            IntOp::URem => w.binary(Op::UMod, x, y),
            IntOp::LShr => w.binary(Op::ShiftRightLogical, x, y),
            IntOp::And => w.binary(Op::BitwiseAnd, x, y),
            IntOp::Or => w.binary(Op::BitwiseOr, x, y),
            IntOp::Xor => w.binary(Op::BitwiseXor, x, y),
            IntOp::AShr => narrowed(w.binary(Op::ShiftRightArithmetic, w.signed(x), y)),
            IntOp::SDiv => narrowed(w.binary(Op::SDiv, w.signed(x), w.signed(y))),
            // Vulkan leaves `OpSRem` undefined for negative numbers.
            IntOp::SRem => narrowed(w.binary(Op::ISub, x, w.binary(Op::IMul, self.integer(IntOp::SDiv, x, y), y))),
        }
    }

    fn compare_integers(&self, predicate: IntPredicate, x: Lane, y: Lane) -> Lane {
        let (op, is_signed) = match predicate {
            IntPredicate::Eq => (Op::IEqual, false),
            IntPredicate::Ne => (Op::INotEqual, false),
            IntPredicate::Ugt => (Op::UGreaterThan, false),
            IntPredicate::Uge => (Op::UGreaterThanEqual, false),
            IntPredicate::Ult => (Op::ULessThan, false),
            IntPredicate::Ule => (Op::ULessThanEqual, false),
            IntPredicate::Sgt => (Op::SGreaterThan, true),
            IntPredicate::Sge => (Op::SGreaterThanEqual, true),
            IntPredicate::Slt => (Op::SLessThan, true),
            IntPredicate::Sle => (Op::SLessThanEqual, true),
        };
        self.w.compute(op, Scalar::Bool, &[x, y].map(|it| self.w.resize(it, it.ty.container().bits(), is_signed)))
    }

    fn compare_floats(&self, predicate: FloatPredicate, x: Lane, y: Lane) -> Lane {
        let truth = |op, operands: &[Lane]| self.w.compute(op, Scalar::Bool, operands);
        let is_unordered = || truth(Op::LogicalOr, &[truth(Op::IsNan, &[x]), truth(Op::IsNan, &[y])]);
        match predicate {
            FloatPredicate::False => Lane::constant(Scalar::Bool, 0),
            FloatPredicate::True => Lane::constant(Scalar::Bool, 1),
            FloatPredicate::Uno => is_unordered(),
            FloatPredicate::Ord => truth(Op::LogicalNot, &[is_unordered()]),
            _ => truth(FLOAT_COMPARISONS[predicate as usize % 8 - 1][predicate as usize / 8], &[x, y]),
        }
    }

    fn cast(&self, cast: Cast, x: Lane, ty: TypeId) -> Lane {
        let (w, to) = (self.w, self.scalar(ty));
        let is_local = self.module.types.space(self.module.types.scalar(ty)) == Some(LOCAL);
        // Without the mark, Mesa takes a conversion and its inverse for nothing.
        let convert = |op, to, x| self.exact(w.compute(op, to, &[x]), Flags::empty());
        match cast {
            Cast::SExt => w.resize(x, to.bits(), true),
            Cast::FPToUI => w.of_bits(convert(Op::ConvertFToU, to.container(), x), to),
            Cast::FPToSI => w.of_bits(convert(Op::ConvertFToS, to.container(), x), to),
            Cast::UIToFP => convert(Op::ConvertUToF, to, w.bits_of(x)),
            Cast::SIToFP => convert(Op::ConvertSToF, to, w.signed(x)),
            Cast::FPTrunc | Cast::FPExt => convert(Op::FConvert, to, x),
            Cast::AddrSpaceCast if x.ty != to && !is_local => {
                let tagged = w.with(Op::BitwiseOr, w.resize(x, 64, false), Tag::Local.bits());
                w.select(w.equals(x, 0), Lane::constant(to, 0), tagged)
            }
            _ => w.of_bits(x, to),
        }
    }

    pub(super) fn element_pointer(&self, ty: TypeId, source: TypeId, base: Value, indices: &[Value]) -> Lanes {
        let (w, types) = (self.w, &self.module.types);
        let count = types.lanes(ty).unwrap_or(1) as usize;
        let mut addresses: Lanes = self.lanes(base).iter().copied().cycle().take(count).collect();
        // The constant steps come last, where a driver can make them the offset of an access.
        let (mut reached, mut constant) = (source, 0u64);
        for (position, &index) in indices.iter().enumerate() {
            let index = self.lanes(index);
            if position > 0 {
                let (is_struct, number) =
                    (matches!(types.kind(reached), TypeKind::Struct(_)), index[0].known().unwrap_or(0));
                let (member, offset) = types.member(reached, if is_struct { number } else { 0 });
                (reached, constant) = (member, constant.wrapping_add(offset));
                if is_struct {
                    continue;
                }
            }
            for (address, &index) in addresses.iter_mut().zip(index.iter().cycle()) {
                let step = w.with(Op::IMul, w.resize(index, address.ty.bits(), true), types[reached].size);
                match step.known().filter(|_| count == 1) {
                    Some(known) => constant = constant.wrapping_add(known),
                    None => *address = w.binary(Op::IAdd, *address, step),
                }
            }
        }
        addresses.iter().map(|&address| w.with(Op::IAdd, address, constant)).collect()
    }
}
