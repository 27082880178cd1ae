//! A function may state that its operations take a subnormal operand for zero, and the optimiser relies on that. No
//! driver promises it, so each such operand is flushed by code.
//!
//! ```text
//! fcmp oeq float %x, 0.0   =>   %flushed = ...       ; zero with the sign of %x, if %x is subnormal
//!                               fcmp oeq float %flushed, 0.0
//! ```
//!
//! Arithmetic that may be reassociated has no exact result to keep, and stays as it is.

use spivot_common::Result;
use spivot_llvm::builder::Builder;
use spivot_llvm::intrinsics::Intrinsic;
use spivot_llvm::ir::{
    Attribute, Cast, Flags, Float, Function, InstId, Instruction, IntOp, Module, Opcode, TypeId, Value,
};

use super::settings::Settings;
use crate::edit::Emitter;
use crate::manager::Unit;

const FOR_ALL: &str = "denormal-fp-math";
const FOR_SINGLES: &str = "denormal-fp-math-f32";
/// These intrinsics look at the bits of a float, or pass it on.
const ON_BITS: [&str; 5] = ["fabs", "copysign", "is.fpclass", "arithmetic.fence", "ssa.copy"];
const MOVING: [&str; 6] = ["masked.", "matrix.", "vector.", "experimental.", "fake.", "is."];

#[derive(Clone, Copy)]
struct Flush {
    keeps_sign: bool,
}

/// Gives what a function does with operands in single precision, and with all others.
fn flushes(module: &Module, function: &Function) -> [Option<Flush>; 2] {
    let attributes = &module.attributes[function.attributes].own;
    let all = attributes.text(FOR_ALL);
    // The mode for operands comes after that for results.
    [attributes.text(FOR_SINGLES).or(all), all].map(|modes| match modes?.rsplit(|&byte| byte == b',').next()? {
        b"preserve-sign" => Some(Flush { keeps_sign: true }),
        b"positive-zero" => Some(Flush { keeps_sign: false }),
        _ => None,
    })
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let module = unit.module();
    let mut changed = Vec::new();
    for (id, function) in module.functions.iter().filter(|(_, function)| function.is_defined) {
        if let modes @ ([Some(_), _] | [_, Some(_)]) = flushes(module, function) {
            changed.push((id, modes));
        }
    }
    if changed.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for (function, modes) in changed {
            b.edit(function, |all| all.iter().try_for_each(|id| flush_operands(b, id, modes)))?;
            let is_mode =
                |it: &&Attribute| matches!(it, Attribute::Text(key, _) if key.starts_with(FOR_ALL.as_bytes()));
            let old = b.module().functions[function].attributes;
            let new = b.changed_attributes(old, |all| {
                all.own = all.own.all().iter().filter(|it| !is_mode(it)).cloned().collect();
            });
            b.module_mut().functions[function].attributes = new;
        }
        Ok(())
    })
}

fn computes(module: &Module, instruction: &Instruction) -> bool {
    let is_exact = !instruction.flags.contains(Flags::ALLOW_REASSOCIATION);
    match instruction.opcode {
        Opcode::FloatCompare(_) => true,
        Opcode::Float(_) | Opcode::Cast(Cast::FPExt | Cast::FPTrunc) => is_exact,
        _ => {
            let callee = module.called_by(instruction).and_then(|id| Intrinsic::named(&module.functions[id].name));
            callee.is_some_and(|Intrinsic { name, .. }| {
                let only_moves = ON_BITS.contains(&name) || MOVING.iter().any(|start| name.starts_with(start));
                name == "canonicalize" || is_exact && !only_moves
            })
        }
    }
}

fn flush_operands(b: &Builder, id: InstId, [singles, others]: [Option<Flush>; 2]) -> Result<()> {
    let instruction = b.instruction_at(id);
    if !computes(&b.module(), &instruction) {
        return Ok(());
    }
    b.move_before(id);
    let e = Emitter::new(b, (), Vec::new(), TypeId::VOID);
    for (index, &operand) in instruction.operands.iter().enumerate() {
        let Some(float) = e.float(e.ty(operand)).filter(|float| float.bits() <= 64) else { continue };
        let Some(flush) = (if float == Float::Single { singles } else { others }) else { continue };
        let sign = 1 << (float.bits() - 1);
        let exponent = sign - (1 << float.fraction_bits());
        if b.integer_of(operand).is_some_and(|bits| bits & exponent != 0 || bits == 0) {
            continue;
        }
        let bits = e.bitcast(operand, e.integers_like(e.ty(operand)));
        let zero = e.op_with(IntOp::And, bits, if flush.keeps_sign { sign } else { 0 });
        let is_normal = e.op(IntOp::Or, e.is_set(e.op_with(IntOp::And, bits, exponent)), is_zero(&e, bits, sign));
        let flushed = e.bitcast(e.select(is_normal, bits, zero), e.ty(operand));
        b.update(id, |instruction| instruction.operands[index] = flushed);
    }
    e.finish()
}

/// A negative zero is no subnormal number, and keeps its sign in every mode.
fn is_zero(e: &Emitter, bits: Value, sign: u64) -> Value {
    e.op_with(spivot_llvm::ir::IntPredicate::Eq, bits, sign)
}
