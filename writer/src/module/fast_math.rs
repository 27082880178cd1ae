//! How fast-math flags are written, which depends on the extensions that are on.

use spivot_common::consumer::{Extension, Target};
use spivot_common::conventions::attributes::{EXTENDED_FAST_MATH, FAST_MATH};
use spivot_common::spirv::{Capability, Decoration, ExecutionMode, FPFastMathMode as Mode, Op, OperandKind, Version};
use spivot_llvm::ir::{Flags, Module};
use spivot_passes::{Arithmetic, Survey, has_default_flags};

use super::ModuleLowerer;
use crate::code::{Decorate, Id, Need, Operand, Type, pseudo};

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Core,
    Intel,
    /// This is SPV_KHR_float_controls2.
    Khronos,
}

#[derive(Clone, Copy)]
pub struct FastMath {
    dialect: Dialect,
    /// Whether kernels have default flags, so that an instruction must also say that it has none.
    pub states_all: bool,
    /// Whether a sum could be fused with a product that forbids it. SPIR-V asks only the sum.
    pub guards_products: bool,
}

impl FastMath {
    pub fn of(module: &Module, survey: &Survey, target: &Target) -> Self {
        let extension = Extension::SPV_KHR_float_controls2;
        let is_possible = target.allows(extension) && target.max_version >= Version::V1_2;
        let states_all = is_possible && has_default_flags(module);
        let dialect = if states_all || is_possible && target.asks_for(extension) {
            Dialect::Khronos
        } else if target.allows(Extension::SPV_INTEL_fp_fast_math_mode) {
            Dialect::Intel
        } else {
            Dialect::Core
        };
        let is_strict = |arithmetic: &Arithmetic| arithmetic.contains(Arithmetic::STRICT_PRODUCT);
        let guards_products = dialect == Dialect::Khronos && survey.arithmetic.items().iter().any(is_strict);
        Self { dialect, states_all, guards_products }
    }
}

fn bits(table: &[(Flags, Mode)], flags: Flags) -> u32 {
    table.iter().filter(|row| flags.contains(row.0)).map(|row| row.1.0).sum()
}

impl ModuleLowerer<'_, '_> {
    /// Gives the decoration that says as many of the flags as can be said of this instruction.
    pub fn fast_math(&mut self, target: Id, flags: Flags) -> Option<Decorate> {
        let (FastMath { dialect, states_all, .. }, code) = (self.state.fast_math, &mut self.builder.code);
        // Without the extension, all but arithmetic can have flags only from SPIR-V 1.6 on.
        let is_hint = match code[target].op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => false,
            Op::FNegate | Op::Ordered | Op::Unordered => dialect != Dialect::Khronos,
            op if (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&op) => dialect != Dialect::Khronos,
            pseudo::OPENCL if code.types.is_float(code.ty(target)) => dialect != Dialect::Khronos,
            _ => return None,
        };
        let (mut mode, finer) = (bits(FAST_MATH, flags), bits(EXTENDED_FAST_MATH, flags));
        let is_fast = flags.contains(Flags::FAST);
        match dialect {
            Dialect::Khronos => mode = mode & !Mode::Fast.0 | finer | if is_fast { Mode::AllowTransform.0 } else { 0 },
            Dialect::Intel if finer != 0 && !is_fast && !is_hint => {
                code.need(Need::Capability(Capability::FPFastMathModeINTEL));
                mode |= finer;
            }
            _ => {}
        }
        if mode == 0 && !states_all || code[target].is_global {
            return None;
        }
        if dialect == Dialect::Khronos {
            code.need(Need::Capability(Capability::FloatControls2));
            code.need(Need::Version(Version::V1_2));
        }
        let operands = [Operand::Enum(OperandKind::FPFastMathMode, mode)][..].into();
        Some(Decorate { target, decoration: Decoration::FPFastMathMode, operands, is_hint })
    }

    /// A kernel with default flags may not have the modes that they replace, so those go into its flags.
    pub(super) fn merge_modes_into_defaults(&mut self) {
        if !self.state.fast_math.states_all {
            return;
        }
        let code = &mut self.builder.code;
        let mut modes = std::mem::take(&mut code.modes);
        let kernels: rustc_hash::FxHashSet<_> =
            modes.iter().filter(|it| it.mode == ExecutionMode::FPFastMathDefault).map(|it| it.entry_point).collect();
        let mut replaced = rustc_hash::FxHashSet::default();
        modes.retain(|it| {
            let goes = [ExecutionMode::ContractionOff, ExecutionMode::SignedZeroInfNanPreserve].contains(&it.mode)
                && kernels.contains(&it.entry_point);
            if goes {
                replaced.insert((it.entry_point, it.operands.first().copied()));
            }
            !goes
        });
        for default in modes.iter_mut().filter(|it| it.mode == ExecutionMode::FPFastMathDefault) {
            let [Operand::Type(ty), Operand::Id(stated)] = default.operands[..] else { continue };
            let mut word = code.known_bits(stated).unwrap_or(0) as u32;
            if replaced.contains(&(default.entry_point, None)) {
                word &= !(Mode::AllowContract | Mode::AllowTransform).0;
            }
            if matches!(code.types[ty], Type::Float(width, _) if replaced.contains(&(default.entry_point, Some(Operand::Literal(width)))))
            {
                word &= !(Mode::NotNaN | Mode::NotInf | Mode::NSZ).0;
            }
            default.operands[1] = code.u32(word).into();
        }
        code.modes = modes;
    }
}
