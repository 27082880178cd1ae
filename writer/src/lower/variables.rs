//! Variables outside functions, and linkage.

use spivot_common::spirv::{Decoration, LinkageType, Op, OperandKind, StorageClass};
use spivot_common::target::Extension;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, ConstantKind, Linkage, Opcode, Value, VariableId};

use super::Lowerer;
use super::builtin_variables::BuiltinAddress;
use super::functions::without_nul;
use crate::code::{Id, Operand, Operands, string_operands};

impl Lowerer<'_> {
    /// Those that the program can see. The compiler's own data follows only if the program uses it.
    pub(super) fn lower_variables(&mut self) -> Result<()> {
        let mut declared = Vec::new();
        for (id, variable) in self.module.variables.iter() {
            if let Some(builtin) = self.builtin_of(id) {
                let declaration = self.builtin_variable(builtin)?;
                self.code.roots.push(declaration);
            } else if variable.linkage != Linkage::Appending && !variable.is_compiler_data() {
                declared.push((id, self.declare_variable(id).map_err(|error| in_variable(error, variable))?));
            }
        }
        for (id, declaration) in declared {
            self.initialize(id, declaration).map_err(|error| in_variable(error, &self.module.variables[id]))?;
            self.code.roots.push(declaration);
        }
        Ok(())
    }

    /// The `OpVariable`, once there is one.
    pub fn lowered_variable(&self, variable: VariableId) -> Option<Id> {
        self.variables[variable]
    }

    pub(super) fn variable_address(&mut self, variable: VariableId) -> Result<Id> {
        if let Some(known) = self.variables[variable] {
            return Ok(known);
        }
        if self.builtin_of(variable).is_some() {
            return self.pointer_into_builtin_copy(BuiltinAddress { variable, offset: 0 });
        }
        let declaration = self.declare_variable(variable)?;
        self.initialize(variable, declaration)?;
        Ok(declaration)
    }

    fn declare_variable(&mut self, id: VariableId) -> Result<Id> {
        let variable = &self.module.variables[id];
        let storage = match self.declared_storage(variable.space)? {
            // SPIR-V has neither private nor generic variables outside functions.
            StorageClass::Function if variable.is_constant && self.widened.is_empty() => StorageClass::UniformConstant,
            StorageClass::Function | StorageClass::Generic => StorageClass::CrossWorkgroup,
            storage => storage,
        };
        let representation = self.representation(variable.ty)?;
        let ty = self.code.types.pointer(storage);
        let declaration = self.code.create_global(Op::Variable, ty, &[Operand::Type(representation.memory)]);
        self.variables[id] = Some(declaration);

        let natural = self.module.types[variable.ty].alignment;
        if variable.alignment != 0 {
            self.align(declaration, variable.alignment);
        } else if representation.alignment < natural {
            self.align(declaration, natural);
        }
        if variable.is_constant {
            self.code.decorate(declaration, Decoration::Constant, &[]);
        }
        let is_defined = variable.initializer.is_some() && variable.linkage != Linkage::AvailableExternally;
        self.name_and_link(declaration, &variable.name, variable.linkage, is_defined)?;
        Ok(declaration)
    }

    fn initialize(&mut self, id: VariableId, declaration: Id) -> Result<()> {
        let variable = &self.module.variables[id];
        let is_own = |_: &_| variable.linkage != Linkage::AvailableExternally;
        let Some(initializer) = variable.initializer.filter(is_own) else { return Ok(()) };
        let outer = std::mem::replace(&mut self.code.in_initializer, true);
        let content = self.memory_constant(initializer);
        self.code.in_initializer = outer;
        let content = match content? {
            content if self.code[content].op != Op::Undef => content,
            _ if self.storage_of(declaration) == StorageClass::Workgroup => return Ok(()),
            undefined => self.code.null(self.code.ty(undefined)),
        };
        if self.code[content].op != Op::Undef {
            self.code.set_operands(declaration, &[Operand::Type(self.code.ty(content)), content.into()]);
        }
        Ok(())
    }

    pub(super) fn name_and_link(&mut self, id: Id, name: &[u8], linkage: Linkage, is_defined: bool) -> Result<()> {
        self.name(id, name);
        let kind = match linkage {
            _ if !is_defined => LinkageType::Import,
            // Nothing outside can name what has no name.
            _ if name.is_empty() => return Ok(()),
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally | Linkage::Appending => return Ok(()),
            Linkage::LinkOnceOdr | Linkage::WeakOdr if self.allows(Extension::SPV_KHR_linkonce_odr) => {
                LinkageType::LinkOnceODR
            }
            Linkage::Weak | Linkage::LinkOnce | Linkage::Common if self.allows(Extension::SPV_AMD_weak_linkage) => {
                LinkageType::WeakAMD
            }
            _ => LinkageType::Export,
        };
        let mut operands: Operands = string_operands(without_nul(name, "a symbol's name")?).collect();
        operands.push(Operand::Enum(OperandKind::LinkageType, kind.0));
        self.code.decorate(id, Decoration::LinkageAttributes, &operands);
        Ok(())
    }

    pub fn name(&mut self, id: Id, name: &[u8]) {
        if !name.is_empty() {
            self.code.names.push((id, name.into()));
        }
    }

    /// SPIR-V gives a symbol one name: a function's other names become functions that call it.
    pub(super) fn lower_exported_aliases(&mut self) -> Result<()> {
        for &ir::Alias { ref name, target, .. } in self.module.aliases.iter().filter(|alias| !alias.linkage.is_local())
        {
            let is_whole =
                self.definition(Value::Constant(target)).is_none_or(|one| matches!(one.opcode, Opcode::Cast(_)));
            match self.module.underlying_global(Value::Constant(target)) {
                Some(&ConstantKind::Function(function)) if is_whole => {
                    let forwarder = self.forwarder(function)?;
                    self.name_and_link(self.code.functions[forwarder].id, name, Linkage::External, true)?;
                }
                _ => self.warn(
                    Error::unsupported(format!("the alias `{}` is not exported", ir::display(name)))
                        .with_help("SPIR-V gives a variable one name: have other modules use the variable's own"),
                ),
            }
        }
        Ok(())
    }
}

fn in_variable(error: Error, variable: &ir::Variable) -> Error {
    let located =
        Error::new(error.kind(), format!("in the variable `{}`: {}", ir::display(&variable.name), error.message()));
    error.help().into_iter().fold(located, Error::with_help)
}
