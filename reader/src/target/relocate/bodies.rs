//! The counterpart of each instruction.

use spivot_llvm::ir::{Body, Cast, ConstantKind, FunctionId, Instruction, Opcode, TypeId, TypeKind, Value};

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
        body.instructions = old.iter().map(|instruction| self.retyped(instruction)).collect();
        let old_type = |this: &Self, value| match value {
            Value::Instruction(position) => Some(old[position as usize].ty),
            Value::Parameter(index) => Some(old_parameters[index as usize]),
            Value::Constant(constant) => Some(this.old_constants[constant].ty),
            _ => None,
        };
        let is_needless = |this: &Self, it: &Instruction| {
            it.opcode == Opcode::Cast(Cast::AddrSpaceCast)
                && old_type(this, it.operands[0]).is_some_and(|from| this.types[from].value == this.types[it.ty].value)
        };
        // The cast that follows each instruction whose result is not in the space of its kind.
        let casts = (0..).zip(&old).map(|(position, instruction)| {
            let (own, ty) = (body.instructions[position as usize].ty, self.types[instruction.ty].value);
            (own != ty).then(|| append_cast(&mut body, Value::Instruction(position), ty, instruction.location))
        });
        let casts: Vec<_> = casts.collect();

        let mut blocks = vec![Vec::new(); body.blocks.len()];
        for (order, positions) in blocks.iter_mut().zip(body.blocks.clone()) {
            for position in positions {
                let instruction = &old[position as usize];
                if is_needless(self, instruction) {
                    continue;
                }
                for (index, mut operand) in instruction.operands.iter().copied().enumerate() {
                    let Some(given) = old_type(self, operand) else { continue };
                    while let Value::Instruction(at) = operand
                        && is_needless(self, &old[at as usize])
                    {
                        operand = old[at as usize].operands[0];
                    }
                    let (wanted, usual) = (self.operand_type(instruction, index, given), self.types[given].value);
                    let new = match (operand, wanted) {
                        (Value::Constant(constant), None) => Value::Constant(self.constants[constant]),
                        (Value::Constant(constant), Some(ty)) => {
                            Value::Constant(self.constant_as(self.constants[constant], ty))
                        }
                        (_, None) => operand,
                        (Value::Instruction(at), Some(ty)) if body.instructions[at as usize].ty == ty => operand,
                        (Value::Instruction(at), Some(ty)) if ty == usual => {
                            casts[at as usize].map_or(operand, Value::Instruction)
                        }
                        (_, Some(ty)) if ty == usual => operand,
                        (_, Some(ty)) => {
                            let position = append_cast(&mut body, operand, ty, instruction.location);
                            order.push(position);
                            Value::Instruction(position)
                        }
                    };
                    body.instructions[position as usize].operands[index] = new;
                }
                order.extend([position].into_iter().chain(casts[position as usize]));
            }
        }
        body.rearrange(blocks);
        self.module.functions[function].body = body;
    }
}

/// Gives its position. It is in no block yet.
fn append_cast(body: &mut Body, pointer: Value, to: TypeId, location: u32) -> u32 {
    body.instructions.push(Instruction { location, ..cast(pointer, to) });
    body.instructions.len() as u32 - 1
}
