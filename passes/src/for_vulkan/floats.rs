//! Makes divisions and conversions as precise as OpenCL wants them, and fuses what the IR allows to be fused.
//!
//! Vulkan promises a quotient only for a divisor up to 2^126, since a device may multiply by the reciprocal. The writer
//! forbids a driver to fuse anything, because Vulkan cannot allow that without allowing it to reassociate too.
//!
//! ```text
//! fdiv float %x, %y                        =>   (%x / (%y * %s)) * %s     ; %s is 2^-32 if %y is huge, and else 1
//! fadd contract (fmul contract %x, %y), %z   =>   call @llvm.fmuladd(%x, %y, %z)
//! ```

use spivot_common::Result;
use spivot_llvm::analysis::Uses;
use spivot_llvm::ir::{
    Cast, Flags, Float, FloatOp, FloatPredicate, Function, InstId, Instruction, IntOp, Module, Opcode, Operation,
    TypeId, Value,
};

use super::settings::Settings;
use crate::edit::Emitter;
use crate::manager::Unit;

enum Change {
    Divide(Value, Value),
    /// A double becomes a half.
    Narrow(Value),
    /// The operand at this position is a product.
    Fuse(usize, InstId),
}

fn change(module: &Module, function: &Function, uses: &Uses, instruction: &Instruction) -> Option<Change> {
    if let Operation::Cast { cast: Cast::FPTrunc, value } = instruction.operation() {
        let widths = [module.type_in(function, value), instruction.ty].map(|ty| module.types.scalar_bits(ty));
        return (widths == [64, 16]).then_some(Change::Narrow(value));
    }
    let Operation::Float { op, left, right } = instruction.operation() else { return None };
    let may_fuse = |it: &Instruction| it.flags.contains(Flags::ALLOW_CONTRACTION);
    match op {
        FloatOp::Div if !instruction.flags.intersects(Flags::ALLOW_RECIPROCAL | Flags::APPROXIMATE) => {
            let bits = module.types.scalar_bits(instruction.ty);
            let is_small = module.integer(right).is_some_and(|it| f32::from_bits(it as u32).abs() < 1e28);
            (bits == 16 || bits == 32 && !is_small).then_some(Change::Divide(left, right))
        }
        FloatOp::Add | FloatOp::Sub if may_fuse(instruction) => {
            [left, right].iter().enumerate().find_map(|(side, it)| {
                let (id, product) = it.instruction().map(|id| (id, &function.body[id]))?;
                let is_fused =
                    product.opcode == Opcode::Float(FloatOp::Mul) && may_fuse(product) && uses[id].len() == 1;
                is_fused.then_some(Change::Fuse(side, id))
            })
        }
        _ => None,
    }
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let (module, mut work) = (unit.module(), Vec::new());
    for (id, function) in module.functions.iter() {
        let uses = function.body.uses();
        let changes: Vec<_> =
            function.body.iter().filter_map(|(at, it)| Some((at, change(module, function, &uses, it)?))).collect();
        if !changes.is_empty() {
            work.push((id, changes));
        }
    }
    if work.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for (function, changes) in work {
            b.edit(function, |_| {
                let e = Emitter::new(b, (), Vec::new(), TypeId::VOID);
                for (id, change) in changes {
                    b.move_before(id);
                    let result = match change {
                        Change::Divide(left, right) => quotient(&e, left, right),
                        Change::Narrow(value) => narrowed(&e, value, e.ty(id.into())),
                        Change::Fuse(side, product) => {
                            fused(&e, &b.instruction_at(id), side, &b.instruction_at(product))
                        }
                    };
                    b.replace(id, result);
                }
                e.finish()
            })?;
        }
        Ok(())
    })
}

fn quotient(e: &Emitter, left: Value, right: Value) -> Value {
    let ty = e.ty(left);
    if e.bits(ty) == 16 {
        let [left, right] =
            [left, right].map(|it| e.cast(Cast::FPExt, it, e.shaped_like(ty, e.b.float_type(Float::Single))));
        return e.cast(Cast::FPTrunc, e.op(FloatOp::Div, left, right), ty);
    }
    let is_huge = e.op(FloatPredicate::Ogt, e.apply("fabs", &[right]), e.power_of_two(ty, Some(96)));
    let scale = e.select(is_huge, e.power_of_two(ty, Some(-32)), e.power_of_two(ty, Some(0)));
    e.op(FloatOp::Mul, e.op(FloatOp::Div, left, e.op(FloatOp::Mul, right, scale)), scale)
}

/// Devices go through a float, and so round twice. That does no harm if an inexact float gets an odd last bit.
fn narrowed(e: &Emitter, value: Value, to: TypeId) -> Value {
    let single = e.cast(Cast::FPTrunc, value, e.shaped_like(to, e.b.float_type(Float::Single)));
    let ([back, exact], words) = (
        [e.cast(Cast::FPExt, single, e.ty(value)), value].map(|it| e.apply("fabs", &[it])),
        e.integers_like(e.ty(single)),
    );
    let truncated = e.op(IntOp::Sub, e.bitcast(single, words), e.resize(e.op(FloatPredicate::Ogt, back, exact), words));
    let odd = e.op(IntOp::Or, truncated, e.resize(e.op(FloatPredicate::One, back, exact), words));
    e.cast(Cast::FPTrunc, e.bitcast(odd, e.ty(single)), to)
}

fn fused(e: &Emitter, sum: &Instruction, side: usize, product: &Instruction) -> Value {
    let mut operands = [product.operands[0], product.operands[1], sum.operands[1 - side]];
    if sum.opcode == Opcode::Float(FloatOp::Sub) {
        let negated = if side == 0 { 2 } else { 0 };
        operands[negated] = e.built(e.b.fneg(operands[negated]));
    }
    e.apply("fmuladd", &operands)
}
