//! `!alias.scope` and `!noalias`, with SPV_INTEL_memory_access_aliasing.

use spivot_common::conventions::attributes::ALIAS_LISTS;
use spivot_common::spirv::{InstructionClass, MemoryAccess, Op, OperandKind, Version};
use spivot_llvm::metadata::NodeId;

use crate::code::{Decorate, Id, Operand, Operands, Ty};
use crate::function::FunctionLowerer;

impl FunctionLowerer<'_, '_> {
    /// Marks the accesses that the present instruction has become, from this place in the body on.
    pub(super) fn mark_alias_scopes(&mut self, start: usize) {
        for (kind, bit, decoration) in ALIAS_LISTS {
            let Some(list) = self.current_attachment(kind).filter(|&list| !self.module.tuple(list).is_empty()) else {
                continue;
            };
            for index in start..self.builder.body.len() {
                let access = self.builder.body[index];
                match self.builder.code[access].op {
                    Op::Load | Op::Store => self.add_memory_operand(access, bit, list),
                    // A decoration with an id needs SPIR-V 1.2.
                    op if op == Op::FunctionCall
                        || op.info().is_some_and(|info| info.class == InstructionClass::Atomic && info.has_result) =>
                    {
                        if self.builder.target.max_version < Version::V1_2 {
                            continue;
                        }
                        let operands = [self.alias_list(list).into()][..].into();
                        self.builder.code.stated_decorations.push(Decorate {
                            target: access,
                            decoration,
                            operands,
                            is_hint: false,
                        });
                    }
                    _ => {}
                }
            }
        }
    }

    fn add_memory_operand(&mut self, access: Id, bit: MemoryAccess, list: NodeId) {
        let mut operands = Operands::from_slice(self.builder.code.operands(access));
        let mask = operands.iter_mut().find_map(|operand| match operand {
            Operand::Enum(OperandKind::MemoryAccess, mask) => Some(mask),
            _ => None,
        });
        match mask {
            Some(mask) => *mask |= bit.0,
            None => operands.push(Operand::Enum(OperandKind::MemoryAccess, bit.0)),
        }
        operands.push(self.alias_list(list).into());
        self.builder.code.set_operands(access, &operands);
    }

    fn alias_list(&mut self, list: NodeId) -> Id {
        let module = self.module;
        self.alias_declaration(list, Op::AliasScopeListDeclINTEL, |this| {
            let declare = |&scope: &NodeId| {
                Operand::Id(this.alias_declaration(scope, Op::AliasScopeDeclINTEL, |this| {
                    let domain = module.tuple(scope).get(1).copied().unwrap_or(scope);
                    [this.alias_declaration(domain, Op::AliasDomainDeclINTEL, |_| Operands::new()).into()][..].into()
                }))
            };
            module.tuple(list).iter().map(declare).collect()
        })
    }

    fn alias_declaration(&mut self, node: NodeId, op: Op, operands: impl FnOnce(&mut Self) -> Operands) -> Id {
        if let Some(&known) = self.function.alias_declarations.get(&(node, op)) {
            return known;
        }
        let operands = operands(self);
        let id = self.builder.code.create_global(op, Ty::VOID, &operands);
        self.function.alias_declarations.insert((node, op), id);
        id
    }
}
