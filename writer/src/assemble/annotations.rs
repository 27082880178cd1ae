//! Decorations, execution modes, names and the source language.

use rustc_hash::FxHashSet;
use spivot_common::Result;
use spivot_common::spirv::grammar::{Category, Enumerant};
use spivot_common::spirv::{Capability, Decoration, ExecutionMode, Op, Version};

use crate::code::{Mode, Need, Operand};
use crate::emitter::{Emitter, Section, Words, with_text};

fn takes_ids(info: Option<&Enumerant>) -> bool {
    info.is_some_and(|info| info.parameters().iter().any(|parameter| parameter.kind.category() == Category::Id))
}

impl Emitter<'_> {
    /// Those whose target is in the module. Hints come last, when the version is known.
    pub(super) fn emit_decorations(&mut self, hints: bool) -> Result<()> {
        let all = std::mem::take(&mut self.code.decorations);
        let mut order: Vec<_> = all
            .iter()
            .filter(|one| one.is_hint == hints)
            .filter_map(|one| Some((self.number(one.target)?, one)))
            .collect();
        order.sort_by_key(|&(target, _)| target);
        let mut verdicts: Vec<(Decoration, bool)> = Vec::new();
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            for (position, &(target, one)) in group.iter().enumerate() {
                let is_same = |(_, earlier): &(u32, &crate::code::Decorate)| {
                    earlier.decoration == one.decoration && earlier.operands == one.operands
                };
                if hints && !self.is_free_decoration(one.decoration, &mut verdicts)
                    || group[..position].iter().any(is_same)
                {
                    continue;
                }
                if hints && one.decoration == Decoration::FPFastMathMode {
                    self.needs.add(Need::Version(Version::V1_6))?;
                }
                let op = if takes_ids(one.decoration.info()) { Op::DecorateId } else { Op::Decorate };
                let mut words =
                    Words::from_slice(&[target, self.operand(Operand::Enum(Decoration::KIND, one.decoration.0))?]);
                self.push_operands(&mut words, &one.operands)?;
                self.needs.instruction(op)?;
                self.write(Section::Decorations, op, &words)?;
            }
        }
        self.code.decorations = all;
        self.needs.settle()
    }

    fn is_free_decoration(&self, decoration: Decoration, verdicts: &mut Vec<(Decoration, bool)>) -> bool {
        if let Some(&(_, verdict)) = verdicts.iter().find(|&&(known, _)| known == decoration) {
            return verdict;
        }
        let version = self.assumed_version.max(self.needs.version());
        // Fast-math flags are a hint only on the instructions that SPIR-V 1.6 has allowed them on.
        let verdict = decoration.info().is_some_and(|info| self.needs.is_free(&info.needs, version))
            && (decoration != Decoration::FPFastMathMode || version >= Version::V1_6);
        verdicts.push((decoration, verdict));
        verdict
    }

    /// A mode is stated once for an entry point, or once for each width if its first operand is one.
    pub(super) fn emit_modes(&mut self) -> Result<()> {
        let modes = std::mem::take(&mut self.code.modes);
        // A module that has poison must state this of every entry point.
        let has_poison = self.needs.capabilities().any(|one| one == Capability::PoisonFreezeKHR)
            || modes.iter().any(|one| one.mode == ExecutionMode::ArithmeticPoisonKHR);
        let implied = self.code.entry_points.iter().filter(|_| has_poison).map(|&(entry_point, _)| Mode {
            entry_point,
            mode: ExecutionMode::ArithmeticPoisonKHR,
            operands: Default::default(),
        });
        let (implied, mut seen): (Vec<_>, _) = (implied.collect(), FxHashSet::default());
        for mode in implied.iter().chain(&modes) {
            let info = mode.mode.info();
            let is_per_width =
                info.and_then(|info| info.parameters().first()).is_some_and(|first| first.name().starts_with("Target"));
            if seen.insert((mode.entry_point, mode.mode, mode.operands.first().filter(|_| is_per_width))) {
                let op = if takes_ids(info) { Op::ExecutionModeId } else { Op::ExecutionMode };
                let mut words = Words::new();
                self.push_operands(
                    &mut words,
                    &[mode.entry_point.into(), Operand::Enum(ExecutionMode::KIND, mode.mode.0)],
                )?;
                self.push_operands(&mut words, &mode.operands)?;
                self.needs.instruction(op)?;
                self.write(Section::Modes, op, &words)?;
            }
        }
        self.code.modes = modes;
        Ok(())
    }

    pub(super) fn emit_source(&mut self) -> Result<()> {
        for text in self.code.strings.clone() {
            self.string(&text)?;
        }
        for name in self.code.source_extensions.clone() {
            self.write(Section::Strings, Op::SourceExtension, &with_text(&[], &name))?;
        }
        let (language, version) = self.code.source;
        self.write(Section::Strings, Op::Source, &[language.0, version])
    }

    /// The last name that was given counts.
    pub(super) fn emit_names(&mut self) -> Result<()> {
        let names = std::mem::take(&mut self.code.names);
        let mut order: Vec<_> = names.iter().rev().filter_map(|(id, name)| Some((self.number(*id)?, name))).collect();
        order.sort_by_key(|&(number, _)| number);
        order.dedup_by_key(|&mut (number, _)| number);
        order.into_iter().try_for_each(|(number, name)| self.emit_name(number, name))?;
        self.code.names = names;
        Ok(())
    }
}
