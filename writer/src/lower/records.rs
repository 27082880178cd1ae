//! Debug records among the lowered instructions. A record uses nothing, and so keeps nothing alive.

use smallvec::smallvec;
use spivot_llvm::ir;
use spivot_llvm::ir::{ConstantKind, TypeId, TypeKind};

use crate::code::{Id, Operand, Operands, Symbol, Ty, pseudo};
use crate::debug::principal_value;
use crate::function::FunctionLowerer;

/// A value of more parts is optimised out, unless it exists as a whole.
const MAX_PARTS: usize = 64;

impl FunctionLowerer<'_, '_> {
    /// Appends the present instruction, which is a debug record. Its operands are its position, then its value if there
    /// is one, then the offset, the size and the value of each of that value's parts.
    pub fn lower_debug_record(&mut self, record: &ir::Instruction) {
        if self.options.debug_info == crate::DebugInfo::None {
            return;
        }
        let mut operands: Operands = smallvec![Operand::Literal(self.function.position.0)];
        if let Some(value) = principal_value(self.module, &record.operands)
            && let Some(id) = self.existing(value)
        {
            operands.push(id.into());
            self.push_parts(id, self.type_of(value), &mut operands);
        }
        self.builder.emit(pseudo::DEBUG_RECORD, Ty::VOID, &operands);
    }

    /// A record may name a value that not every path to it has computed.
    fn existing(&mut self, value: ir::Value) -> Option<Id> {
        match (value, self.module.constant(value)) {
            (_, Some(&ConstantKind::Variable(variable))) if !self.module.variables[variable].is_compiler_data() => {
                self.builder.code.symbol(Symbol::Variable(variable))
            }
            (ir::Value::Parameter(_), _) => self.lowered_already(value),
            (ir::Value::Instruction(position), _) => {
                let body = &self.source().body;
                let [defined, here] = [position, self.function.position].map(|position| body.block_of(position));
                let exists = defined == here || self.dominators().dominates(defined, here);
                if exists { self.lowered_already(value) } else { None }
            }
            _ => None,
        }
    }

    fn push_parts(&self, whole: Id, ty: TypeId, operands: &mut Operands) {
        let Some(members) = self.builder.composed_members(whole).filter(|members| members.len() <= MAX_PARTS) else {
            return;
        };
        for (index, &member) in (0..).zip(members) {
            let (offset, size) = match self.module.types.kind(ty) {
                &TypeKind::Int(bits) => {
                    let limb = u64::from(self.builder.code.types.scalar_bits(self.builder.ty(member)));
                    (index * limb, limb.min(u64::from(bits).saturating_sub(index * limb)))
                }
                TypeKind::Vector(..) => {
                    let lane = u64::from(self.module.types.scalar_bits(ty));
                    (index * lane, lane)
                }
                _ if members.len() as u64 == self.module.types.member_count(ty) => {
                    let (member, offset) = self.module.types.member(ty, index);
                    (offset.saturating_mul(8), self.module.types[member].size.saturating_mul(8))
                }
                _ => return,
            };
            if let (Ok(offset), Ok(size)) = (offset.try_into(), size.try_into()) {
                operands.extend([Operand::Literal(offset), Operand::Literal(size), member.into()]);
            }
        }
    }
}
