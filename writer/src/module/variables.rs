//! Variables outside functions, and linkage.

use spivot_common::consumer::{Extension, needs_extension};
use spivot_common::conventions::attributes::MERGED_LINKAGES;
use spivot_common::conventions::space;
use spivot_common::conventions::vendors::{amd, asks_for_registers};
use spivot_common::registry::{Variable, VariableType};
use spivot_common::spirv::{BuiltIn, Decoration, LinkageType, Op, OperandKind, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{ConstantKind, Linkage, Opcode, Value, VariableId};
use spivot_passes::for_spirv::DefaultSpace;

use super::ModuleLowerer;
use super::functions::without_nul;
use crate::code::{Id, Operand, Operands, Symbol, Ty, string_operands};

impl ModuleLowerer<'_, '_> {
    pub fn declare_variable(&mut self, id: VariableId) -> Result<Id> {
        let variable = &self.module.variables[id];
        let storage = match self.declared_storage(variable.space)? {
            StorageClass::Function if self.is_in_registers(variable)? => StorageClass::Function,
            // SPIR-V has neither private nor generic variables outside functions.
            StorageClass::Function if variable.is_constant && self.state.default_space == DefaultSpace::Private => {
                StorageClass::UniformConstant
            }
            StorageClass::Function | StorageClass::Generic => StorageClass::CrossWorkgroup,
            storage => storage,
        };
        let representation = self.representation(variable.ty)?;
        let ty = self.builder.code.types.pointer(storage);
        let content = match *self.module.types.kind(variable.ty) {
            ir::TypeKind::Array(element, 0)
                if variable.space == space::LOCAL && amd::is_target(&self.module.triple) =>
            {
                let element = self.memory_type(element)?;
                self.builder.code.types.array(element, amd::UNSIZED)
            }
            _ => representation.memory,
        };
        let declaration = self.builder.code.create_global(Op::Variable, ty, &[Operand::Type(content)]);
        self.builder.code.add_symbol(Symbol::Variable(id), declaration);

        let natural = self.module.types[variable.ty].alignment;
        if variable.alignment != 0 {
            self.builder.align(declaration, variable.alignment);
        } else if representation.alignment < natural {
            self.builder.align(declaration, natural);
        }
        if variable.is_constant {
            self.builder.code.decorate(declaration, Decoration::Constant, &[]);
        }
        let is_defined = variable.initializer.is_some() && variable.linkage != Linkage::AvailableExternally;
        self.name_and_link(declaration, &variable.name, variable.linkage, is_defined)?;
        Ok(declaration)
    }

    /// Whether each thread of explicit SIMD code has its own copy of a private variable.
    fn is_in_registers(&self, variable: &ir::Variable) -> Result<bool> {
        let is_marked = asks_for_registers(self.module, variable);
        match (is_marked && !variable.is_constant, Extension::SPV_INTEL_vector_compute) {
            (true, extension) if !self.allows(extension) => {
                Err(needs_extension(&format!("`{}`, a variable in registers,", ir::display(&variable.name)), extension))
            }
            (is_in_registers, _) => Ok(is_in_registers),
        }
    }

    pub(super) fn name_and_link(&mut self, id: Id, name: &[u8], linkage: Linkage, is_defined: bool) -> Result<()> {
        self.name(id, name);
        self.link(id, name, linkage, is_defined)
    }

    pub(super) fn link(&mut self, id: Id, name: &[u8], linkage: Linkage, is_defined: bool) -> Result<()> {
        let kind = match linkage {
            _ if !is_defined => LinkageType::Import,
            // Nothing outside can name what has no name.
            _ if name.is_empty() => return Ok(()),
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally | Linkage::Appending => return Ok(()),
            _ => {
                let merged = MERGED_LINKAGES.iter().find(|row| row.0 == linkage && self.allows(row.2));
                merged.map_or(LinkageType::Export, |row| row.1)
            }
        };
        let mut operands: Operands = string_operands(without_nul(name, "a symbol's name")?).collect();
        operands.push(Operand::Enum(OperandKind::LinkageType, kind.0));
        self.builder.code.decorate(id, Decoration::LinkageAttributes, &operands);
        Ok(())
    }

    pub fn name(&mut self, id: Id, name: &[u8]) {
        if !name.is_empty() {
            self.builder.code.names.push((id, name.into()));
        }
    }

    /// SPIR-V gives a symbol one name: a function's other names become functions that call it.
    pub(super) fn lower_exported_aliases(&mut self) -> Result<()> {
        for &ir::Alias { ref name, target, .. } in self.module.aliases.iter().filter(|alias| !alias.linkage.is_local())
        {
            let is_whole = !matches!(&self.module.constants[target].kind, ConstantKind::Expression(offset) if !matches!(offset.opcode, Opcode::Cast(_)));
            match self.module.underlying_global(Value::Constant(target)) {
                Some(&ConstantKind::Function(function)) if is_whole => {
                    let forwarder = self.forwarder(function)?;
                    self.name_and_link(forwarder, name, Linkage::External, true)?;
                }
                _ => self.warn(
                    Error::unsupported(format!("the alias `{}` is not exported", ir::display(name)))
                        .with_help("SPIR-V gives a variable one name: have other modules use the variable's own"),
                ),
            }
        }
        Ok(())
    }

    /// The `OpVariable`.
    pub fn builtin_variable(&mut self, builtin: BuiltIn) -> Result<Id> {
        if let Some(known) = self.builder.code.symbol(Symbol::Builtin(builtin)) {
            return Ok(known);
        }
        let size = self.builder.size_type;
        let content = match Variable::of(builtin).map(|variable| variable.ty) {
            Some(VariableType::Dimensions { .. }) => self.builder.code.types.vector(size, 3),
            Some(VariableType::Size) => size,
            Some(VariableType::Uint4) => self.builder.code.types.vector(Ty::U32, 4),
            None if builtin == BuiltIn::DeviceBarrierValidINTEL => Ty::BOOL,
            Some(VariableType::Uint) | None => Ty::U32,
        };
        let ty = self.builder.code.types.pointer(StorageClass::Input);
        let variable = self.builder.code.create_global(Op::Variable, ty, &[Operand::Type(content)]);
        self.builder.code.decorate(variable, Decoration::BuiltIn, &[Operand::Enum(OperandKind::BuiltIn, builtin.0)]);
        self.builder.code.decorate(variable, Decoration::Constant, &[]);
        self.name_and_link(variable, format!("__spirv_BuiltIn{builtin:?}").as_bytes(), Linkage::External, false)?;
        self.builder.code.add_symbol(Symbol::Builtin(builtin), variable);
        Ok(variable)
    }
}
