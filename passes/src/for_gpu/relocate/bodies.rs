//! The counterpart of each instruction.

use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Body, Cast, ConstantKind, FunctionId, InstId, Instruction, Opcode, Operation, TypeId, TypeKind, Value,
};

use super::Relocation;
use super::constants::cast;

impl Relocation<'_> {
    /// The instruction with its new types, and still with its old operands.
    pub(super) fn retyped(&mut self, old: &Instruction) -> Instruction {
        let mut new = old.clone();
        new.ty = match &mut new.opcode {
            Opcode::Alloca { content, .. } => {
                *content = self.types[*content].stored;
                self.module.types.intern(TypeKind::Pointer(self.spaces.layout.alloca_space))
            }
            Opcode::ElementPointer { source } => {
                *source = self.types[*source].stored;
                self.types[old.ty].value
            }
            Opcode::Call { signature, .. } => {
                *signature = self.call_signature(old.operands[0], *signature);
                self.module.types.signature(*signature).map_or(TypeId::VOID, |(result, ..)| result)
            }
            Opcode::Load(_)
            | Opcode::ReadModifyWrite(..)
            | Opcode::ExtractValue
            | Opcode::VariadicArgument
            | Opcode::Cast(Cast::IntToPtr) => self.types[old.ty].stored,
            _ => self.types[old.ty].value,
        };
        new
    }

    fn call_signature(&self, callee: Value, old: TypeId) -> TypeId {
        match callee.constant().map(|callee| &self.old_constants[callee].kind) {
            Some(&ConstantKind::Function(id)) if self.functions[id].1 == old => self.module.functions[id].signature,
            _ => self.types[old].value,
        }
    }

    /// The type that an instruction wants for an operand which had the type `given`. `None` if any will do.
    pub(super) fn operand_type(&self, old: &Instruction, index: usize, given: TypeId) -> Option<TypeId> {
        let given = self.types[given];
        match (old.opcode, index) {
            (Opcode::Call { .. }, 0) | (Opcode::DebugRecord { .. }, _) => None,
            (Opcode::Call { signature, .. }, _) => {
                let (_, parameters, _) =
                    self.module.types.signature(self.call_signature(old.operands[0], signature))?;
                Some(parameters.get(index - 1).copied().unwrap_or(given.stored))
            }
            (Opcode::Store(_) | Opcode::Cast(Cast::PtrToInt), 0)
            | (Opcode::InsertValue | Opcode::ReadModifyWrite(..) | Opcode::CompareExchange { .. }, 1..) => {
                Some(given.stored)
            }
            _ => Some(given.value),
        }
    }

    pub(super) fn body(&mut self, function: FunctionId, old_parameters: &[TypeId]) {
        let mut body = std::mem::take(&mut self.module.functions[function].body);
        let old = std::mem::take(&mut body.instructions);
        body.instructions = old.items().iter().map(|instruction| self.retyped(instruction)).collect();
        let old_type = |this: &Self, value| match value {
            Value::Instruction(id) => Some(old[id].ty),
            Value::Parameter(index) => Some(old_parameters[index as usize]),
            Value::Constant(constant) => Some(this.old_constants[constant].ty),
            _ => None,
        };
        // A cast between two spaces that have become one stands for its operand.
        let mut sources = Table::default();
        for instruction in old.items() {
            sources.push(match instruction.operation() {
                Operation::Cast { cast: Cast::AddrSpaceCast, value } => old_type(self, value)
                    .filter(|&from| self.types[from].value == self.types[instruction.ty].value)
                    .map(|_| value),
                _ => None,
            });
        }
        // A cast follows each instruction whose result is not in the space of its kind.
        let mut casts = Table::default();
        for (id, instruction) in old.iter() {
            let (own, ty) = (body[id].ty, self.types[instruction.ty].value);
            casts.push((own != ty).then(|| append_cast(&mut body, id.into(), ty, instruction.location)));
        }

        let mut blocks = vec![Vec::new(); body.blocks.len()];
        for (order, span) in blocks.iter_mut().zip(body.blocks.items().to_vec()) {
            for id in span.iter() {
                if sources[id].is_some() {
                    continue;
                }
                let instruction = &old[id];
                for (index, &operand) in instruction.operands.iter().enumerate() {
                    let Some(given) = old_type(self, operand) else { continue };
                    let operand = behind_casts(&mut sources, operand);
                    let (wanted, usual) = (self.operand_type(instruction, index, given), self.types[given].value);
                    body[id].operands[index] = match (operand, wanted) {
                        (Value::Constant(constant), None) => self.constants[constant].into(),
                        (Value::Constant(constant), Some(ty)) => self.constant_as(self.constants[constant], ty).into(),
                        (_, None) => operand,
                        (Value::Instruction(at), Some(ty)) if body[at].ty == ty => operand,
                        (Value::Instruction(at), Some(ty)) if ty == usual => {
                            casts[at].map_or(operand, Value::Instruction)
                        }
                        (_, Some(ty)) if ty == usual => operand,
                        (_, Some(ty)) => {
                            let cast = append_cast(&mut body, operand, ty, instruction.location);
                            order.push(cast);
                            cast.into()
                        }
                    };
                }
                order.push(id);
                order.extend(casts[id]);
            }
        }
        body.rearrange(blocks);
        self.module.functions[function].body = body;
    }
}

/// Follows a chain of needless casts to its start, and shortens the chain for the next use.
fn behind_casts(sources: &mut Table<InstId, Option<Value>>, mut value: Value) -> Value {
    let mut chain = smallvec::SmallVec::<[InstId; 4]>::new();
    while let Value::Instruction(id) = value
        && let Some(source) = sources[id].take()
    {
        chain.push(id);
        value = source;
    }
    for id in chain {
        sources[id] = Some(value);
    }
    value
}

/// The cast is in no block yet.
fn append_cast(body: &mut Body, pointer: Value, to: TypeId, location: u32) -> InstId {
    body.instructions.push(Instruction { location, ..cast(pointer, to) })
}
