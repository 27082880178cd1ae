//! What a pointer is derived from.

use super::{Body, Cast, ConstantKind, Instruction, Module, Operation, Value};

/// Unreachable code may derive a pointer from itself.
const MAX_STEPS: usize = 64;

impl Module {
    /// The instruction or constant expression that gives a value.
    #[inline]
    pub fn definition<'a>(&'a self, body: &'a Body, value: Value) -> Option<&'a Instruction> {
        match (value, self.constant(value)) {
            (Value::Instruction(id), _) => Some(&body[id]),
            (_, Some(ConstantKind::Expression(expression))) => Some(expression),
            _ => None,
        }
    }

    /// The bytes that a `getelementptr` adds, if all its indices are constant.
    pub fn constant_offset(&self, step: &Instruction) -> Option<u64> {
        let Operation::ElementPointer { source, indices, .. } = step.operation() else { return None };
        let (mut reached, mut total) = (source, 0u64);
        for (depth, &index) in indices.iter().enumerate() {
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
            pointer = match step.operation() {
                Operation::Cast { cast: Cast::AddrSpaceCast | Cast::BitCast, value } => value,
                Operation::ElementPointer { base, .. } => {
                    offset = offset.zip(self.constant_offset(step)).map(|(sum, more)| sum.wrapping_add(more));
                    base
                }
                _ => break,
            };
        }
        (pointer, offset)
    }
}
