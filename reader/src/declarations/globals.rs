//! Declarations outside functions: their order, their linkage, and variables.

use spivot_common::conventions::SpecialVariable;
use spivot_common::spirv::binary::{Id, Instruction, Operand};
use spivot_common::spirv::{Decoration, LinkageType, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Linkage, Value};

use crate::builtins;
use crate::module::{ExtendedSet, ModuleReader, Slot, TypeKind, Variable, decorate};

impl<'a> ModuleReader<'_, 'a> {
    pub fn import_sets(&mut self) -> Result<()> {
        for inst in self.layout.globals.iter().filter(|inst| inst.op == Op::ExtInstImport) {
            self.set_global_slot(inst.id, Slot::Set(extended_set(inst.string(0)?.0)));
        }
        Ok(())
    }

    pub fn translate_globals(&mut self) -> Result<()> {
        let globals = &self.layout.globals;
        for inst in globals {
            if inst.id == 0 || matches!(self.global_slot(inst.id), Slot::Empty) {
                self.declare(inst)?;
            }
        }
        for inst in globals.iter().filter(|inst| matches!(inst.op, Op::Variable | Op::UntypedVariableKHR)) {
            if let Slot::Value(global) = self.global_slot(inst.id) {
                self.initialize(inst, global).map_err(|error| inst.locate(error))?;
            }
        }
        Ok(())
    }

    /// Declares a module-level id ahead of its turn, as forward pointers and function pointers need.
    pub fn require(&mut self, id: Id) -> Result<()> {
        match self.global_slot(id) {
            Slot::Empty if self.layout.entry(id).block == 0 => {
                let inst = self.definition(id)?;
                self.outside().in_chain(|reader| reader.module.declare(&inst))
            }
            Slot::Waiting => Err(Error::invalid(format!("%{id} is defined in terms of itself"))),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if inst.id != 0 {
            self.set_global_slot(inst.id, Slot::Waiting);
        }
        self.declare_waiting(inst).map_err(|error| inst.locate(error))?;
        if matches!(self.global_slot(inst.id), Slot::Waiting) {
            self.set_global_slot(inst.id, Slot::Nothing);
        }
        Ok(())
    }

    fn declare_waiting(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let info = inst.op.info().ok_or_else(|| Error::unsupported("unknown instruction"))?;
        if info.has_type {
            self.require(inst.ty)?;
            if let TypeKind::Pointer { pointee: Some(pointee), .. } = self.ty(inst.ty)?.kind {
                self.require(pointee)?;
            }
        }
        if let Some(constant) = self.simple_constant(inst)? {
            if self.open_spec_id(inst.id).is_some() {
                self.outside().define_lazy(inst);
                return Ok(());
            }
            return self.outside().define(inst, constant);
        }
        match inst.op {
            Op::TypePointer => self.declare_type(inst)?,
            Op::Variable | Op::UntypedVariableKHR => self.declare_variable(inst)?,
            Op::Function => self.declare_function_at(self.layout.function_index(inst.id)?)?,
            Op::ConstantSampler | Op::ConstantPipeStorage => self.outside().define_lazy(inst),
            Op::ConstantFunctionPointerINTEL => {
                self.require_operands(inst)?;
                self.function_pointer(inst)?;
            }
            Op::ConstantComposite
            | Op::SpecConstantComposite
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT
            | Op::SpecConstantOp => {
                let operands = self.require_operands(inst)?;
                self.declare_compound(inst, &operands)?;
            }
            Op::SizeOf => {
                self.require_operands(inst)?;
                self.outside().translate_operation(inst)?;
            }
            // These are read where they are used.
            Op::TypeStructContinuedINTEL | Op::ConstantCompositeContinuedINTEL => {}
            Op::SpecConstantCompositeContinuedINTEL | Op::AsmTargetINTEL | Op::AsmINTEL => {}
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            Op::String | Op::DecorationGroup | Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
            _ if info.has_result && info.name().starts_with("Type") => {
                self.require_operands(inst)?;
                self.declare_type(inst)?;
            }
            _ => return Err(Error::unsupported("an OpenCL module cannot have this instruction outside a function")),
        }
        Ok(())
    }

    fn require_operands(&mut self, inst: &Instruction<'a>) -> Result<Vec<Id>> {
        let ids = match inst.op {
            Op::TypeStruct | Op::ConstantComposite | Op::SpecConstantComposite => self.layout.continued_operands(inst),
            _ => inst.decode(1)?.iter().filter(|operand| operand.is_id()).map(Operand::word).collect(),
        };
        ids.iter().try_for_each(|&id| self.require(id))?;
        Ok(ids)
    }

    /// Notes a name that the linker will see. Any number of imports may share a name with one definition.
    pub fn claim_symbol(&mut self, name: &'a [u8], defined: bool) -> Result<()> {
        let taken = self.state.symbols.entry(name).or_default();
        if *taken && defined && !name.is_empty() {
            return Err(Error::invalid(format!("`{}` is defined twice", String::from_utf8_lossy(name))));
        }
        *taken |= defined;
        self.state.defines_mangled_symbol |= defined && name.starts_with(b"_Z");
        Ok(())
    }

    /// The name of an internal global. It must not pass for one of LLVM's own.
    pub fn internal_name(&self, id: Id) -> &'a [u8] {
        self.name(id).filter(|name| !name.starts_with(b"llvm.")).unwrap_or_default()
    }

    fn declare_variable(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let data_type = inst.operands.get(1).filter(|_| inst.op == Op::UntypedVariableKHR);
        let alignment = self.decoration(inst.id, Decoration::AlignmentId).and_then(|it| it.operands.first());
        data_type.into_iter().chain(alignment).try_for_each(|&id| self.require(id))?;
        let variable = self.variable(inst)?;
        if builtins::claims_variable(self, inst)? || self.constant_handle(inst).is_some() {
            self.outside().define_lazy(inst);
            return Ok(());
        }
        let defined = self.is_defined(inst, &variable)?;
        let (name, mut linkage) = match self.link(inst.id)? {
            Some(link) => (link.name, link.linkage(defined)),
            None => {
                (self.name(inst.id).unwrap_or_default(), if defined { Linkage::Internal } else { Linkage::External })
            }
        };
        if name.starts_with(b"llvm.") {
            self.request_verifier();
            if defined && SpecialVariable::named(name).is_some() {
                linkage = Linkage::Appending;
            }
        }
        if linkage != Linkage::Internal {
            self.claim_symbol(name, defined)?;
            if let Some(earlier) = self.builder.find_global(name) {
                if defined {
                    let name = String::from_utf8_lossy(name);
                    return Err(Error::unsupported(format!("`{name}` is both imported and defined")));
                }
                return self.outside().define_alias(inst, earlier);
            }
        }
        let is_externally_initialized = self.is_set_by_host(inst.id);
        let global = ir::Variable {
            linkage,
            is_externally_initialized,
            is_constant: self.decoration(inst.id, Decoration::Constant).is_some() && !is_externally_initialized,
            alignment: self.alignment(inst.id)?.into(),
            ..ir::Variable::new(name, variable.ty.llvm, self.address_space(variable.storage)?)
        };
        let address = self.builder.add_variable(global)?;
        self.outside().define(inst, address)
    }

    fn is_defined(&self, inst: &Instruction<'a>, variable: &Variable<'a>) -> Result<bool> {
        let imported = self.link(inst.id)?.is_some_and(|link| link.kind == LinkageType::Import);
        Ok(variable.initializer.is_some() || !(imported || variable.storage == StorageClass::Input))
    }

    /// Initializers come after all declarations, because variables may point to each other.
    fn initialize(&mut self, inst: &Instruction<'a>, global: Value) -> Result<()> {
        let variable = self.variable(inst)?;
        if self.is_defined(inst, &variable)? {
            let (b, ty) = (self.builder, variable.ty.llvm);
            let value = match variable.initializer {
                Some(id) => self.require(id).and_then(|()| self.outside().value(id))?,
                None if variable.storage == StorageClass::Workgroup => b.undef(ty)?,
                None => b.const_null(ty).or_else(|_| b.undef(ty))?,
            };
            b.set_initializer(global, value)?;
        }
        decorate(self, inst.id, global, None)
    }
}

fn extended_set(name: &[u8]) -> ExtendedSet {
    match name {
        b"OpenCL.std" => ExtendedSet::OpenCl,
        b"OpenCL.DebugInfo.100" | b"SPIRV.debug" | b"DebugInfo" => ExtendedSet::NonSemantic,
        _ if name.starts_with(b"NonSemantic.") => ExtendedSet::NonSemantic,
        _ => ExtendedSet::Unknown,
    }
}
