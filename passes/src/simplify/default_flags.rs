//! Puts the fast-math flags that kernels state as their defaults on the instructions that have none of their own.
//!
//! ```text
//! !{ptr @k, i32 6028, float poison, i32 1}
//! fadd float %a, %b                          =>   fadd nnan float %a, %b
//! ```
//!
//! A function gets only the flags that all its kernels allow, and none if another module may call it.

use spivot_common::Result;
use spivot_common::conventions::Metadata;
use spivot_common::conventions::attributes::fast_math_flags;
use spivot_common::spirv::{Decoration, ExecutionMode, FPFastMathMode};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Flags, Float, Function, FunctionId, Global, InstId, Module, Opcode, TypeId, TypeKind};

use crate::manager::Unit;

const FLOATS: [Float; 4] = [Float::Half, Float::BFloat, Float::Single, Float::Double];

/// Has the flags for each of [`FLOATS`].
type Defaults = [Flags; 4];

fn position(module: &Module, ty: TypeId) -> Option<usize> {
    FLOATS.iter().position(|&float| *module.types.scalar_kind(ty) == TypeKind::Float(float))
}

/// Gives the kernel, the mode and the first operand of each stated execution mode, with its last operand as a number.
fn modes(module: &Module) -> impl Iterator<Item = (FunctionId, ExecutionMode, Option<TypeId>, u32)> {
    module.named(Metadata::ExecutionModes).unwrap_or_default().iter().filter_map(|&node| {
        let [kernel, mode, operands @ ..] = module.tuple(node) else { return None };
        let kernel = module.direct_callee(module.metadata_constant(*kernel)?.into())?;
        let first = operands.first().and_then(|&it| Some(module.constants[module.metadata_constant(it)?].ty));
        let last = operands.last().and_then(|&it| module.metadata_integer(it)).unwrap_or(0);
        Some((kernel, ExecutionMode(module.metadata_integer(*mode)? as u32), first, last as u32))
    })
}

/// Tells whether any kernel states default flags.
pub fn has_default_flags(module: &Module) -> bool {
    modes(module).any(|(_, mode, ..)| mode == ExecutionMode::FPFastMathDefault)
}

pub fn apply_default_flags<Settings>(unit: &mut Unit, _: &Settings) -> Result<()> {
    if !has_default_flags(unit.module()) {
        return Ok(());
    }
    let defaults = defaults_of_functions(unit);
    let module = unit.module_mut();
    for (id, defaults) in defaults.iter() {
        let function = &module.functions[id];
        let flags: Vec<_> = function.body.iter().map(|(at, _)| implied(module, function, at, defaults)).collect();
        for (instruction, flags) in module.functions[id].body.all_mut().iter_mut().zip(flags) {
            instruction.flags |= flags;
        }
    }
    Ok(())
}

fn defaults_of_functions(unit: &Unit) -> Table<FunctionId, Defaults> {
    let (module, survey) = (unit.module(), unit.survey());
    let mut defaults = Table::filled([Flags::empty(); 4], module.functions.len());
    for (kernel, _, ty, word) in modes(module).filter(|row| row.1 == ExecutionMode::FPFastMathDefault) {
        if let Some(index) = ty.and_then(|ty| position(module, ty)) {
            defaults[kernel][index] = fast_math_flags(FPFastMathMode(word));
        }
    }
    for (kernel, mode, _, width) in modes(module) {
        for (flags, float) in defaults[kernel].iter_mut().zip(FLOATS) {
            if mode == ExecutionMode::ContractionOff {
                *flags -= Flags::ALLOW_CONTRACTION;
            } else if mode == ExecutionMode::SignedZeroInfNanPreserve && width == float.bits() {
                *flags -= Flags::NO_NANS | Flags::NO_INFINITIES | Flags::NO_SIGNED_ZEROS;
            }
        }
    }
    let referenced = survey.referenced_functions(module);
    let mut is_settled = Table::filled(false, module.functions.len());
    for id in survey.calls.components().order.into_iter().rev() {
        let is_open = referenced[id] || module.exports(Global::Function(id)) || survey.calls.callers[id].is_empty();
        if !module.functions[id].is_kernel() && !is_open {
            defaults[id] = [Flags::FAST; 4];
        }
        for &caller in &survey.calls.callers[id] {
            // Only a caller in a recursion is not settled yet.
            let allowed = if is_settled[caller] { defaults[caller] } else { Defaults::default() };
            defaults[id] = std::array::from_fn(|index| defaults[id][index] & allowed[index]);
        }
        is_settled[id] = true;
    }
    defaults
}

fn implied(module: &Module, function: &Function, id: InstId, defaults: &Defaults) -> Flags {
    let instruction = &function.body[id];
    let ty = match instruction.opcode {
        Opcode::Float(_) | Opcode::FloatNegate => instruction.ty,
        Opcode::FloatCompare(_) => module.type_in(function, instruction.operands[0]),
        _ if module.called_by(instruction).is_some_and(|callee| !module.functions[callee].is_defined) => instruction.ty,
        _ => return Flags::empty(),
    };
    let is_about_flags = |&node: &_| {
        let number = module.tuple(node).first().and_then(|&number| module.metadata_integer(number));
        [Decoration::FPFastMathMode, Decoration::NoContraction].iter().any(|it| number == Some(it.0.into()))
    };
    let stated = module.attached(function.body.attachments_of(id), Metadata::Decorations);
    if instruction.flags.intersects(Flags::FAST)
        || stated.is_some_and(|list| module.tuple(list).iter().any(is_about_flags))
    {
        return Flags::empty();
    }
    position(module, ty).map_or(Flags::empty(), |index| defaults[index])
}
