//! A short way for most OpenCL.std instructions, which become one call with the same operands.
//!
//! The first instruction of a kind goes the general way. If that gives such a call, later ones of the kind repeat it.

use spivot_common::Result;
use spivot_common::conventions::CallNote;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::Value;

use super::Site;
use crate::function::FunctionReader;
use crate::module::PlanKey;

/// Gives the kind of an OpenCL.std instruction: its number, and the types of its result and of its operands.
pub fn key(reader: &FunctionReader, inst: &Instruction) -> Option<PlanKey> {
    let (Op::ExtInst, &[_, number, ref operands @ ..]) = (inst.op, inst.operands) else { return None };
    let mut key = PlanKey::from_elem(u64::from(number) << 32 | u64::from(inst.ty), 1);
    for &id in operands {
        key.push(reader.layout.entry(id).ty.into());
    }
    Some(key)
}

pub fn call<'a>(reader: &mut FunctionReader<'_, 'a>, inst: &Instruction<'a>, callee: Value) -> Result<()> {
    let arguments = reader.values(&inst.operands[2..])?;
    let call = reader.builder.call(callee, &arguments)?;
    reader.define(inst, call)
}

impl Site<'_, '_, '_> {
    /// Gives the function that `result` calls, if that call is all that the instruction has become.
    pub(super) fn plain_callee(&self, result: Value) -> Option<Value> {
        // Equal operands would hide a change of their order, and a literal may pick the function.
        let is_telling = |index: usize| self.ids[index] != 0 && !self.values[..index].contains(&self.values[index]);
        let is_plain = self.inst.op == Op::ExtInst && self.values.len() <= 4 && self.note == CallNote::default();
        if !is_plain || !(0..self.values.len()).all(is_telling) {
            return None;
        }
        let instruction = self.reader.builder.instruction(result)?;
        let call = instruction.as_call().filter(|call| *call.arguments == *self.values)?;
        Some(call.callee)
    }
}
