//! The counterpart of each constant. Its type may not be the one that a user wants.

use spivot_llvm::ir::{Asm, Cast, ConstantId, ConstantKind, Instruction, Opcode, TypeId, Value};

use super::Relocation;

impl Relocation<'_> {
    pub(super) fn constants(&mut self) {
        let old = self.old_constants.clone();
        for (_, constant) in old.iter() {
            let new = self.constant(constant.ty, &constant.kind);
            self.constants.push(new);
        }
    }

    fn constant(&mut self, old_type: TypeId, kind: &ConstantKind) -> ConstantId {
        // Null is stored, so that a narrow one is a cast of the generic one: its bits are not zero.
        let ty = self.types[old_type].stored;
        match kind {
            &ConstantKind::Function(id) => self.module.function_address(self.functions[id].0),
            &ConstantKind::Variable(id) => self.module.variable_address(id),
            ConstantKind::Aggregate(members) => {
                let members = (0..).zip(members).map(|(index, &member)| {
                    self.constant_as(self.constants[member], self.module.types.member(ty, index).0)
                });
                let members: Vec<_> = members.collect();
                let whole = self.module.constants.aggregate(&self.module.types, ty, &members);
                whole.expect("each member has its type")
            }
            ConstantKind::Expression(expression) => self.expression(expression),
            ConstantKind::Asm(assembly) => {
                let assembly = Asm { signature: self.types[assembly.signature].value, ..(**assembly).clone() };
                self.module.constants.intern(old_type, ConstantKind::Asm(Box::new(assembly)))
            }
            other => self.module.constants.intern(ty, other.clone()),
        }
    }

    fn expression(&mut self, old: &Instruction) -> ConstantId {
        let mut new = self.retyped(old);
        for (index, operand) in new.operands.iter_mut().enumerate() {
            let Value::Constant(constant) = operand else { continue };
            if old.opcode == Opcode::Cast(Cast::AddrSpaceCast) {
                return self.constants[*constant];
            }
            let wanted = self.operand_type(old, index, self.old_constants[*constant].ty);
            *constant = wanted.map_or(self.constants[*constant], |ty| self.constant_as(self.constants[*constant], ty));
        }
        self.module.constants.intern(new.ty, ConstantKind::Expression(Box::new(new)))
    }

    pub(super) fn constant_as(&mut self, constant: ConstantId, ty: TypeId) -> ConstantId {
        let constants = &mut self.module.constants;
        let kind = match constants[constant].kind {
            _ if constants[constant].ty == ty => return constant,
            ConstantKind::Undefined { is_poison } => ConstantKind::Undefined { is_poison },
            _ => ConstantKind::Expression(Box::new(cast(Value::Constant(constant), ty))),
        };
        constants.intern(ty, kind)
    }
}

pub fn cast(pointer: Value, to: TypeId) -> Instruction {
    Instruction::new(Opcode::Cast(Cast::AddrSpaceCast), to, &[pointer])
}
