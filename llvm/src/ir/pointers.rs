//! What a pointer is derived from.

use super::{Body, Cast, ConstantKind, Instruction, Module, Opcode, Value};

/// Unreachable code may derive a pointer from itself.
const MAX_STEPS: usize = 64;

impl Module {
    /// The instruction or constant expression that gives a value.
    #[inline]
    pub fn definition<'a>(&'a self, body: &'a Body, value: Value) -> Option<&'a Instruction> {
        match (value, self.constant(value)) {
            (Value::Instruction(position), _) => Some(&body.instructions[position as usize]),
            (_, Some(ConstantKind::Expression(expression))) => Some(expression),
            _ => None,
        }
    }

    /// The bytes that a `getelementptr` adds, if all its indices are constant.
    pub fn constant_offset(&self, step: &Instruction) -> Option<u64> {
        let Opcode::ElementPointer { source } = step.opcode else { return None };
        let (mut reached, mut total) = (source, 0u64);
        for (depth, &index) in step.operands[1..].iter().enumerate() {
            let index = self.signed_integer(index)? as u64;
            let (next, offset) = match depth {
                0 => (source, index.wrapping_mul(self.types[source].size)),
                _ => self.types.member(reached, index),
            };
            (reached, total) = (next, total.wrapping_add(offset));
        }
        Some(total)
    }

    /// The pointer behind casts and `getelementptr`s, and the offset from it if that is constant.
    pub fn base_of(&self, body: &Body, mut pointer: Value) -> (Value, Option<u64>) {
        let mut offset = Some(0u64);
        for _ in 0..MAX_STEPS {
            let Some(step) = self.definition(body, pointer) else { break };
            match step.opcode {
                Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) => {}
                Opcode::ElementPointer { .. } => {
                    offset = offset.zip(self.constant_offset(step)).map(|(sum, more)| sum.wrapping_add(more));
                }
                _ => break,
            }
            pointer = step.operands[0];
        }
        (pointer, offset)
    }
}
