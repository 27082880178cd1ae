//! Metadata on instructions that becomes decorations.

use spivot_common::consumer::Extension;
use spivot_common::conventions::Metadata;
use spivot_common::spirv::Decoration;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Opcode, Value};
use spivot_llvm::metadata::NodeId;

use crate::code::Id;
use crate::function::FunctionLowerer;
use crate::module::Argument;

impl FunctionLowerer<'_, '_> {
    /// Runs after an instruction that has metadata. Its code starts at this place in the body.
    pub fn extend_instruction(&mut self, start: usize) -> Result<()> {
        if self.allows(Extension::SPV_INTEL_memory_access_aliasing) {
            self.mark_alias_scopes(start);
        }
        if let Some(list) = self.current_attachment("spirv.DecorationCacheControlINTEL") {
            self.control_caches(start, list)?;
        }
        let Some(result) = self.lowered_already(Value::Instruction(self.function.position)) else { return Ok(()) };
        if let Some(bound) =
            self.current_attachment(Metadata::MaxError).filter(|_| self.builder.body[start..].contains(&result))
        {
            let bound = Argument::of(self.module, bound);
            self.globals().add_decoration(result, Decoration::FPMaxErrorDecorationINTEL, &[bound])?;
        }
        self.current_attachment(Metadata::Decorations)
            .map_or(Ok(()), |list| self.globals().add_decorations(result, list))
    }

    /// Each node is a decoration, and then the number of the operand that it is for.
    fn control_caches(&mut self, start: usize, list: NodeId) -> Result<()> {
        if !self.allows(Extension::SPV_INTEL_cache_controls) {
            return Ok(());
        }
        let (module, instruction) = (self.module, self.current());
        let operands = &instruction.operands[usize::from(matches!(instruction.opcode, Opcode::Call { .. }))..];
        let mut copies: Vec<(Id, Id)> = Vec::new();
        for &node in module.tuple(list) {
            let arguments = Argument::all(module, module.tuple(node));
            let wrong =
                || Error::invalid("a cache control is not a decoration followed by the number of a pointer operand");
            let [number, parameters @ .., operand] = &arguments[..] else { return Err(wrong()) };
            let operand = operand.word().and_then(|index| operands.get(index as usize)).ok_or_else(wrong)?;
            let Some(pointer) = self.lowered_already(*operand) else { continue };
            self.builder.code.types.storage(self.builder.ty(pointer)).ok_or_else(wrong)?;
            let copy = copies.iter().find(|copy| copy.0 == pointer).map(|copy| copy.1);
            let copy = copy.unwrap_or_else(|| self.reroute(start, pointer));
            copies.push((pointer, copy));
            self.globals().add_decoration(copy, Decoration(number.word().ok_or_else(wrong)?), parameters)?;
        }
        Ok(())
    }

    /// Makes the code from `start` on use a copy of the pointer.
    fn reroute(&mut self, start: usize, pointer: Id) -> Id {
        let tail = self.builder.body.split_off(start);
        let copy = self.builder.distinct_pointer(pointer);
        for &inst in &tail {
            self.builder
                .code
                .operands_mut(inst)
                .iter_mut()
                .filter(|one| **one == pointer.into())
                .for_each(|one| *one = copy.into());
        }
        self.builder.body.extend(tail);
        copy
    }
}
