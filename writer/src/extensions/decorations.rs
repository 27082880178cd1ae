//! Adding decorations, by number or from a list of them.

use rustc_hash::FxHashSet;
use spivot_common::spirv::{Decoration, Op};
use spivot_common::{Error, Result};

use super::arguments::Argument;
use crate::code::{Decorate, Id};
use crate::ir::MetadataId;
use crate::lower::Lowerer;

/// Those that a program's results, or a host's calls, depend on. All others are hints.
const BINDING: &[Decoration] = &[
    Decoration::HostAccessINTEL,
    Decoration::IOPipeStorageALTERA,
    Decoration::FunctionRoundingModeINTEL,
    Decoration::FunctionDenormModeINTEL,
    Decoration::FunctionFloatingPointModeINTEL,
];

impl Lowerer<'_> {
    pub(super) fn can_decorate(&self, decoration: Decoration) -> bool {
        decoration.info().is_some_and(|info| self.target.meets(&info.needs))
    }

    /// A decoration without operands may be given one, which says whether it holds.
    pub(super) fn add_decoration(&mut self, target: Id, decoration: Decoration, arguments: &[Argument]) -> Result<()> {
        let Some(info) = decoration.info() else {
            self.warn(Error::unsupported(format!("the unknown decoration {} is dropped", decoration.0)));
            return Ok(());
        };
        let is_denied = info.parameters.is_empty() && arguments.first().is_some_and(|flag| flag.word() == Some(0));
        // Constants are shared, so what is said of one use must not reach the others.
        let is_constant = self.code[target].is_global && !matches!(self.code[target].op, Op::Variable | Op::Function);
        if is_denied || is_constant {
            return Ok(());
        }
        if self.target.meets(&info.needs) {
            if let Some(operands) = self.operands_for(info, arguments)? {
                self.extensions.decorations.push(Decorate {
                    target,
                    decoration,
                    operands: operands[..].into(),
                    is_hint: false,
                });
            }
        } else if BINDING.contains(&decoration) {
            return Err(self.target.unmet(&format!("the decoration {}", info.name), &info.needs));
        } else if decoration == Decoration::UserSemantic {
            self.warn(self.target.unmet("an annotation is dropped: it", &info.needs));
        }
        Ok(())
    }

    /// Each node of the list holds a decoration's number, and then its operands.
    pub(super) fn add_decorations(&mut self, target: Id, list: MetadataId) -> Result<()> {
        for &node in self.module.tuple(list) {
            let arguments = Argument::all(self.module, self.module.tuple(node));
            let number = arguments.first().and_then(|number| number.word());
            let number =
                number.ok_or_else(|| Error::invalid("a decoration in metadata does not start with its number"))?;
            self.add_decoration(target, Decoration(number), &arguments[1..])?;
        }
        Ok(())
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
        let (mut added, mut keys) = (std::mem::take(&mut self.extensions.decorations), FxHashSet::default());
        if !added.is_empty() {
            // The last word counts.
            added.reverse();
            added.retain(|one| keys.insert(key(one)));
            added.reverse();
            self.code.decorations.retain(|one| !keys.contains(&key(one)));
            self.code.decorations.append(&mut added);
        }
    }
}
