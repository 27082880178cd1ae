//! Turns the intrinsics of LLVM's SPIR-V back end, which clang emits too, into calls of builtins or into plain code.
//!
//! ```text
//! call i32 @llvm.spv.sclamp.i32(i32 %x, i32 2, i32 9)   =>   call i32 @__spirv_ocl_s_clamp(i32 %x, i32 2, i32 9)
//! ```

use indexmap::IndexSet;
use spivot_common::conventions::vendors::amd;
use spivot_common::conventions::{space, spirv_side};
use spivot_common::registry::backend::{Formula, PREFIX, Recipe, recipe_of};
use spivot_common::registry::semantics;
use spivot_common::spirv::{Op, Scope};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{
    self, Cast, Float, FloatOp, FloatPredicate, IntOp, IntPredicate, Module, TypeId, Value, Variable,
};

use super::settings::Settings;
use crate::edit::{Emitter, expand_calls};
use crate::manager::Unit;

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    if !unit.module().functions.items().iter().any(|function| function.name.starts_with(PREFIX.as_bytes())) {
        return Ok(());
    }
    let mut questions = Questions { first: first_free_id(unit.module()), asked: IndexSet::new() };
    let choose = |_: &Module, function: &ir::Function| {
        let name = str::from_utf8(&function.name).ok()?.strip_prefix(PREFIX)?;
        Some(recipe_of(name))
    };
    expand_calls(unit, choose, |e, recipe| match *recipe {
        Some(recipe) => expand(e, recipe, &mut questions),
        None => e.fail(
            Error::unsupported("it belongs to shaders, or to the inside of LLVM's back end")
                .with_help("compile for OpenCL, and pass the IR that the front end gives"),
        ),
    })?;
    questions.publish(unit)
}

fn expand(e: &Emitter, recipe: Recipe, questions: &mut Questions) -> Value {
    let is_float = || e.float(e.ty(e.argument(0))).is_some();
    let in_sub_group = |op: Op, leading: &[Value], result, operands: &[Value]| {
        let operands = [&[e.i32(Scope::Subgroup.0)], leading, operands].concat();
        e.builtin(&format!("__spirv_{}", op.info().map_or("", |info| info.name())), result, &operands)
    };
    match recipe {
        Recipe::Builtin(name) => e.builtin(name, e.result, &e.arguments),
        Recipe::Intrinsic(name) => e.intrinsic(name, e.result, &e.arguments),
        Recipe::SubGroup(op) => in_sub_group(op, &[], e.result, &e.arguments),
        Recipe::Scan { operation, on_integers, on_floats } => {
            let op = if is_float() { on_floats } else { on_integers };
            in_sub_group(op, &[e.i32(operation.0)], e.result, &e.arguments)
        }
        Recipe::CountVotes(operation) => {
            let votes = in_sub_group(Op::GroupNonUniformBallot, &[], e.vector_type(TypeId::I32, 4), &e.arguments);
            in_sub_group(Op::GroupNonUniformBallotBitCount, &[e.i32(operation.0)], e.result, &[votes])
        }
        Recipe::Neighbour(mask) => {
            in_sub_group(Op::GroupNonUniformShuffleXor, &[], e.result, &[e.argument(0), e.i32(mask)])
        }
        Recipe::Barrier { memory, waits } => {
            let order = e.i32(semantics::of_atomic(semantics::ACQUIRE_RELEASE));
            let operands = [e.i32(Scope::Workgroup.0), e.i32(memory.0), order];
            if waits {
                e.builtin("__spirv_ControlBarrier", e.result, &operands)
            } else {
                e.builtin("__spirv_MemoryBarrier", e.result, &operands[1..])
            }
        }
        Recipe::CastFromGeneric => {
            let to = e.b.module().types.space(e.result).and_then(|it| spirv_side(space::STORAGE_CLASSES, it));
            let to = e.i32(to.map_or(u32::MAX, |storage| storage.0));
            e.builtin("__spirv_GenericCastToPtrExplicit", e.result, &[e.argument(0), to])
        }
        Recipe::Question => {
            let stated = e.known(0).filter(|&id| id != u32::MAX);
            let id = stated.unwrap_or_else(|| questions.id_of(e.text(2)));
            e.builtin("__spirv_SpecConstant", e.result, &[e.i32(id), e.argument(1)])
        }
        Recipe::Formula(formula) => compute(e, formula),
    }
}

fn compute(e: &Emitter, formula: Formula) -> Value {
    let (x, ty) = (e.argument(0), e.ty(e.argument(0)));
    let is_float = e.float(ty).is_some();
    let (zero, one) = (|ty| e.constant(ty, 0), |ty| e.power_of_two(ty, Some(0)));
    let dot = |left, right| e.reduce(FloatOp::Add, e.op(FloatOp::Mul, left, right));
    let scaled = |vector, factor| e.op(FloatOp::Mul, vector, e.gather(ty, |_| factor));
    let is_set = || if is_float { e.op(FloatPredicate::Une, x, zero(ty)) } else { e.is_set(x) };
    let highest_bit = |bits| {
        let zeros = e.resize(e.apply("ctlz", &[bits, e.b.const_bool(false)]), e.result);
        e.op(IntOp::Sub, e.constant(e.result, u64::from(e.bits(ty)).wrapping_sub(1)), zeros)
    };
    match formula {
        Formula::All => e.reduce(IntOp::And, is_set()),
        Formula::Any => e.reduce(IntOp::Or, is_set()),
        Formula::Dot if is_float => dot(x, e.argument(1)),
        Formula::Dot => e.reduce(IntOp::Add, e.op(IntOp::Mul, x, e.argument(1))),
        Formula::PackedDot { is_signed } => {
            let (bytes, words) = (e.vector_type(TypeId::I8, 4), e.vector_type(TypeId::I32, 4));
            let [left, right] = [1, 2].map(|index| e.resize_as(is_signed, e.bitcast(e.argument(index), bytes), words));
            e.op(IntOp::Add, x, e.reduce(IntOp::Add, e.op(IntOp::Mul, left, right)))
        }
        Formula::Fraction => e.op(FloatOp::Sub, x, e.apply("floor", &[x])),
        Formula::Saturate => e.math("fclamp", &[x, zero(ty), one(ty)]),
        Formula::Sign => {
            let [above, below] = match is_float {
                true => [FloatPredicate::Ogt, FloatPredicate::Olt].map(|test| e.op(test, x, zero(ty))),
                false => [IntPredicate::Sgt, IntPredicate::Slt].map(|test| e.op(test, x, zero(ty))),
            };
            e.op(IntOp::Sub, e.resize(above, e.result), e.resize(below, e.result))
        }
        Formula::LowestBit => {
            let zeros = e.resize(e.apply("cttz", &[x, e.b.const_bool(false)]), e.result);
            e.select(e.is_set(x), zeros, e.ones(e.result))
        }
        Formula::HighestBit { is_signed: false } => highest_bit(x),
        Formula::HighestBit { is_signed: true } => {
            highest_bit(e.select(e.op_with(IntPredicate::Slt, x, 0), e.not(x), x))
        }
        Formula::Reflect => {
            let projection = dot(e.argument(1), x);
            e.op(FloatOp::Sub, x, scaled(e.argument(1), e.op(FloatOp::Add, projection, projection)))
        }
        Formula::Refract => {
            let (normal, ratio, scalar) = (e.argument(1), e.argument(2), e.scalar(ty));
            let (cosine, square) = (dot(normal, x), |value| e.op(FloatOp::Mul, value, value));
            let sine_squared = e.op(FloatOp::Mul, square(ratio), e.op(FloatOp::Sub, one(scalar), square(cosine)));
            let rest = e.op(FloatOp::Sub, one(scalar), sine_squared);
            let bend = e.op(FloatOp::Add, e.op(FloatOp::Mul, ratio, cosine), e.apply("sqrt", &[rest]));
            let ray = e.op(FloatOp::Sub, scaled(x, ratio), scaled(normal, bend));
            e.select(e.op(FloatPredicate::Olt, rest, zero(scalar)), zero(ty), ray)
        }
        Formula::FaceForward => {
            let faces = e.op(FloatPredicate::Olt, dot(e.argument(2), e.argument(1)), zero(e.scalar(ty)));
            e.select(faces, x, e.built(e.b.fneg(x)))
        }
        Formula::PackHalves => e.bitcast(e.cast(Cast::FPTrunc, x, two_halves(e)), e.result),
        Formula::UnpackHalves => e.cast(Cast::FPExt, e.bitcast(x, two_halves(e)), e.result),
    }
}

fn two_halves(e: &Emitter) -> TypeId {
    e.vector_type(e.b.float_type(Float::Half), 2)
}

/// HIP's questions about the processor, each of which becomes a specialization constant.
struct Questions {
    first: u32,
    asked: IndexSet<String>,
}

impl Questions {
    fn id_of(&mut self, question: String) -> u32 {
        self.first.wrapping_add(self.asked.insert_full(question).0 as u32)
    }

    /// Adds the list from which a reader learns what each constant asks.
    fn publish(self, unit: &mut Unit) -> Result<()> {
        if self.asked.is_empty() {
            return Ok(());
        }
        let entries = self
            .asked
            .iter()
            .enumerate()
            .map(|(index, text)| format!("{text} {}", self.first.wrapping_add(index as u32)));
        let list = entries.collect::<Vec<_>>().join("\0");
        unit.edit(|b| {
            let content = b.const_c_string(list.as_bytes());
            let variable = Variable::new(amd::PREDICATES, b.type_of(content), space::GLOBAL);
            b.add_variable(Variable { initializer: content.constant(), is_constant: true, ..variable })?;
            Ok(())
        })
    }
}

/// Gives a number above that of every specialization constant which the module numbers itself.
fn first_free_id(module: &Module) -> u32 {
    let mut free = 0;
    for instruction in module.functions.items().iter().flat_map(|function| function.body.all()) {
        let Some(callee) = module.called_by(instruction) else { continue };
        let name = ir::display(&module.functions[callee].name);
        if name.contains("__spirv_SpecConstant") || name.contains("spec.constant") {
            let id = instruction.operands.get(1).and_then(|&id| module.integer(id));
            free = free.max(id.map_or(0, |id| (id as u32).wrapping_add(1)));
        }
    }
    free
}
