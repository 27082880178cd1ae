//! Adding decorations, by number or from a list of them.

use rustc_hash::FxHashSet;
use spivot_common::consumer::Extension;
use spivot_common::conventions::attributes::fast_math_flags;
use spivot_common::conventions::vendors::{DRAFT_DECORATIONS, HOST_ACCESSES};
use spivot_common::spirv::{Decoration, FPFastMathMode, FPRoundingMode, LinkageType, Op};
use spivot_common::{Error, Result};
use spivot_llvm::metadata::NodeId;

use super::ModuleLowerer;
use super::arguments::Argument;
use crate::code::{Decorate, Id};

/// Those that a program's results, or a host's calls, depend on. All others are hints.
const BINDING: &[Decoration] = &[
    Decoration::ConditionalINTEL,
    Decoration::HostAccessINTEL,
    Decoration::DraftHostAccessINTEL,
    Decoration::IOPipeStorageALTERA,
    Decoration::FunctionRoundingModeINTEL,
    Decoration::FunctionDenormModeINTEL,
    Decoration::FunctionFloatingPointModeINTEL,
];

impl ModuleLowerer<'_, '_> {
    pub fn can_decorate(&self, decoration: Decoration) -> bool {
        decoration.info().is_some_and(|info| self.builder.target.meets(&info.needs))
    }

    /// A decoration without operands may be given one, which says whether it holds.
    pub fn add_decoration(&mut self, target: Id, decoration: Decoration, arguments: &[Argument]) -> Result<()> {
        let Some(info) = decoration.info() else {
            return Err(Error::unsupported(format!("the decoration {} is unknown", decoration.0))
                .with_help("remove it from the IR if the program's results do not depend on it"));
        };
        let stated_flags = match decoration {
            Decoration::FPFastMathMode => arguments.first().and_then(|mode| mode.word()),
            Decoration::NoContraction => Some(0),
            _ => None,
        };
        if let Some(mode) = stated_flags {
            let stated = self.fast_math(target, fast_math_flags(FPFastMathMode(mode)));
            self.builder.code.stated_decorations.extend(stated);
            return Ok(());
        }
        if let Some((twin, arguments)) = self.twin_of(decoration, arguments) {
            return self.add_decoration(target, twin, &arguments);
        }
        if decoration == Decoration::FPRoundingMode && self.builder.is_division_or_root(target) {
            self.builder.need_rounded_division()?;
        }
        let is_denied = info.parameters().is_empty() && arguments.first().is_some_and(|flag| flag.word() == Some(0));
        // Constants are shared, so what is said of one use must not reach the others.
        let is_constant =
            self.builder.code[target].is_global && !matches!(self.builder.code[target].op, Op::Variable | Op::Function);
        // The validator refuses its operands, which SPIR-V's grammar lacks.
        let is_denied = is_denied
            || decoration == Decoration::FuseLoopsInFunctionALTERA
                && ![Extension::SPV_INTEL_loop_fuse, Extension::SPV_ALTERA_loop_fuse]
                    .iter()
                    .any(|&one| self.builder.target.asks_for(one));
        if is_denied || is_constant || matches!(decoration, Decoration::NonWritable | Decoration::NonReadable) {
            return Ok(());
        }
        if !self.may_stand_on(target, decoration, arguments) {
            let error = Error::unsupported(format!("the decoration {} does not apply to what has it", info.name()));
            let rounds = decoration == Decoration::FPRoundingMode
                && self.builder.code.types.is_float(self.builder.ty(target))
                && arguments.first().and_then(|mode| mode.word()) != Some(FPRoundingMode::RTE.0);
            if BINDING.contains(&decoration) || rounds {
                return Err(error);
            }
            self.warn(error.with_help("it is dropped"));
        } else if self.builder.target.meets(&info.needs) {
            if let Some(operands) = self.operands_for(info, arguments)? {
                self.builder.code.stated_decorations.push(Decorate {
                    target,
                    decoration,
                    operands: operands[..].into(),
                    is_hint: false,
                });
            }
        } else if BINDING.contains(&decoration) {
            return Err(self.builder.target.unmet(&format!("the decoration {}", info.name()), &info.needs));
        } else if decoration == Decoration::UserSemantic {
            self.warn(self.builder.target.unmet("an annotation is dropped: it", &info.needs));
        }
        Ok(())
    }

    /// The same decoration of a draft or of its successor, if the target has only that.
    fn twin_of<'t>(
        &self,
        decoration: Decoration,
        arguments: &[Argument<'t>],
    ) -> Option<(Decoration, Vec<Argument<'t>>)> {
        let pair = DRAFT_DECORATIONS.iter().find(|pair| pair.contains(&decoration))?;
        let other = usize::from(pair[0] == decoration);
        if self.can_decorate(decoration) || !self.can_decorate(pair[other]) {
            return None;
        }
        let mut arguments = arguments.to_vec();
        if pair[1] == Decoration::HostAccessINTEL {
            let access = arguments.first()?.word()?;
            arguments[0] = Argument::Number(HOST_ACCESSES.iter().find(|row| row[1 - other] == access)?[other].into());
        }
        Some((pair[other], arguments))
    }

    /// The rules of SPIR-V that the grammar does not hold.
    fn may_stand_on(&self, target: Id, decoration: Decoration, arguments: &[Argument]) -> bool {
        use Decoration as D;
        let (builder, op) = (&self.builder, self.builder.code[target].op);
        match decoration {
            D::SpecId | D::CPacked | D::CounterBuffer | D::ConditionalINTEL => false,
            D::AliasScopeINTEL | D::NoAliasINTEL | D::ArgumentAttributeINTEL => false,
            D::Restrict | D::Aliased | D::Volatile | D::Coherent => {
                matches!(op, Op::Variable | Op::FunctionParameter)
                    && builder.code.types.storage(builder.ty(target)).is_some()
            }
            D::Constant => op == Op::Variable,
            D::FPRoundingMode => {
                (Op::ConvertFToU..=Op::ConvertUToF).contains(&op)
                    || op == Op::FConvert
                    || builder.is_division_or_root(target)
            }
            D::CacheControlLoadINTEL | D::CacheControlStoreINTEL => {
                builder.code.types.storage(builder.ty(target)).is_some() && op != Op::Function
            }
            D::DraftHostAccessINTEL | D::HostAccessINTEL => op == Op::Variable && builder.code[target].is_global,
            D::NoSignedWrap | D::NoUnsignedWrap => matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical),
            D::UniformId | D::AlignmentId | D::MaxByteOffsetId => !builder.code[target].is_global,
            D::LinkageAttributes => {
                let is_defined = match op {
                    Op::Function => builder.code.functions.iter().any(|one| one.id == target && !one.body.is_empty()),
                    _ => builder.code.uses(target).next().is_some(),
                };
                let is_import = arguments.get(1).and_then(|kind| kind.word()) == Some(LinkageType::Import.0);
                builder.code[target].is_global && !(is_defined && is_import)
            }
            _ => true,
        }
    }

    /// Each node of the list holds a decoration's number, and then its operands.
    pub fn add_decorations(&mut self, target: Id, list: NodeId) -> Result<()> {
        for &node in self.module.tuple(list) {
            let arguments = Argument::all(self.module, self.module.tuple(node));
            let number = arguments.first().and_then(|number| number.word());
            let number =
                number.ok_or_else(|| Error::invalid("a decoration in metadata does not start with its number"))?;
            self.add_decoration(target, Decoration(number), &arguments[1..])?;
        }
        Ok(())
    }

    /// The validator allows a pointer one policy for loads and one for stores. The first that is stated stays.
    fn keep_one_cache_level(&mut self, decorations: &mut Vec<Decorate>) {
        if self.builder.target.has_intels_dialect() {
            return;
        }
        let (count, mut seen) = (decorations.len(), FxHashSet::default());
        let is_policy = |kind| matches!(kind, Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL);
        decorations.retain(|one| !is_policy(one.decoration) || seen.insert((one.target, one.decoration)));
        if decorations.len() < count {
            let warning =
                Error::unsupported("a pointer has policies for several cache levels, and keeps only the first");
            self.warn(
                warning.with_help("Intel's drivers read all: pass --ext=+SPV_INTEL_joint_matrix for their dialect"),
            );
        }
    }

    pub(super) fn merge_decorations(&mut self) {
        let key = |one: &Decorate| {
            // How many operands tell apart the decorations of one kind on one target.
            let distinguishing = match one.decoration {
                Decoration::UserSemantic | Decoration::FuncParamAttr => one.operands.len(),
                Decoration::CacheControlLoadINTEL
                | Decoration::CacheControlStoreINTEL
                | Decoration::FunctionRoundingModeINTEL
                | Decoration::FunctionDenormModeINTEL
                | Decoration::FunctionFloatingPointModeINTEL => 1,
                _ => 0,
            };
            (one.target, one.decoration, one.operands[..distinguishing].to_vec())
        };
        let (mut added, mut keys) = (std::mem::take(&mut self.builder.code.stated_decorations), FxHashSet::default());
        if !added.is_empty() {
            // The last word counts.
            added.reverse();
            added.retain(|one| keys.insert(key(one)));
            added.reverse();
            self.keep_one_cache_level(&mut added);
            self.builder.code.decorations.retain(|one| !keys.contains(&key(one)));
            self.builder.code.decorations.append(&mut added);
        }
    }
}
