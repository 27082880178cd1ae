//! Declarations outside functions: their order, their linkage, and variables.

use spivot_common::spirv::binary::{Id, Instruction, Operand, split_string};
use spivot_common::spirv::{Decoration, LinkageType, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Linkage, Value};

use crate::reader::{ExtendedSet, Reader, Slot};
use crate::types::{TypeInfo, TypeKind, not_a};
use crate::{builtins, extensions};

/// The arrays that LLVM's linker concatenates.
const APPENDING: [&[u8]; 5] =
    [b"llvm.global_ctors", b"llvm.global_dtors", b"llvm.used", b"llvm.compiler.used", b"llvm.global.annotations"];

/// What a `LinkageAttributes` decoration says.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub name: &'a [u8],
    pub kind: LinkageType,
}

/// The operands of `OpVariable` or `OpUntypedVariableKHR`.
pub struct Variable<'a> {
    pub storage: StorageClass,
    pub ty: TypeInfo<'a>,
    pub initializer: Option<Id>,
}

impl Link<'_> {
    pub fn linkage(self, defined: bool) -> Linkage {
        match self.kind {
            LinkageType::Import if defined => Linkage::AvailableExternally,
            LinkageType::LinkOnceODR if defined => Linkage::LinkOnceOdr,
            LinkageType::WeakAMD if defined => Linkage::Weak,
            _ => Linkage::External,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn import_sets(&mut self) -> Result<()> {
        for inst in self.layout.globals.iter().filter(|inst| inst.op == Op::ExtInstImport) {
            self.set_slot(inst.id, Slot::Set(extended_set(inst.string(0)?.0)));
        }
        Ok(())
    }

    pub fn translate_globals(&mut self) -> Result<()> {
        let globals = &self.layout.globals;
        for inst in globals {
            if inst.id == 0 || matches!(self.slot(inst.id), Slot::Empty) {
                self.declare(inst)?;
            }
        }
        for inst in globals.iter().filter(|inst| matches!(inst.op, Op::Variable | Op::UntypedVariableKHR)) {
            if let Slot::Value(global) = self.slot(inst.id) {
                self.initialize(inst, global).map_err(|error| inst.locate(error))?;
            }
        }
        Ok(())
    }

    /// Declares a module-level id ahead of its turn, as forward pointers and function pointers need.
    pub fn require(&mut self, id: Id) -> Result<()> {
        match self.slot(id) {
            Slot::Empty if self.layout.entry(id).block == 0 => {
                let inst = self.definition(id)?;
                self.in_chain(|reader| reader.declare(&inst))
            }
            Slot::Waiting => Err(Error::invalid(format!("%{id} is defined in terms of itself"))),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if inst.id != 0 {
            self.set_slot(inst.id, Slot::Waiting);
        }
        self.declare_waiting(inst).map_err(|error| inst.locate(error))?;
        if matches!(self.slot(inst.id), Slot::Waiting) {
            self.set_slot(inst.id, Slot::Nothing);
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
            return self.define(inst, constant);
        }
        match inst.op {
            Op::TypePointer => self.declare_type(inst)?,
            Op::Variable | Op::UntypedVariableKHR => self.declare_variable(inst)?,
            Op::Function => self.declare_function_at(self.layout.function_index(inst.id)?)?,
            Op::ConstantSampler | Op::ConstantPipeStorage => self.define_lazy(inst),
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
                self.translate_operation(inst)?;
            }
            // These are read where they are used.
            Op::TypeStructContinuedINTEL | Op::ConstantCompositeContinuedINTEL => {}
            Op::SpecConstantCompositeContinuedINTEL | Op::AsmTargetINTEL | Op::AsmINTEL => {}
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            Op::String | Op::DecorationGroup | Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
            _ if info.has_result && info.name.starts_with("Type") => {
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

    pub fn link(&self, id: Id) -> Result<Option<Link<'a>>> {
        let Some(decorated) = self.decoration(id, Decoration::LinkageAttributes) else { return Ok(None) };
        match split_string(decorated.operands)? {
            (name, &[kind]) if LinkageType(kind).info().is_some() => Ok(Some(Link { name, kind: LinkageType(kind) })),
            // Khronos's translator gives its own helper functions a private number for internal linkage.
            (_, [0x7FFF_FFFE]) => Ok(None),
            _ => Err(Error::invalid(format!("the linkage of %{id} is malformed"))),
        }
    }

    /// Notes a name that the linker will see. Any number of imports may share a name with one definition.
    pub fn claim_symbol(&mut self, name: &'a [u8], defined: bool) -> Result<()> {
        let taken = self.symbols.entry(name).or_default();
        if *taken && defined && !name.is_empty() {
            return Err(Error::invalid(format!("`{}` is defined twice", String::from_utf8_lossy(name))));
        }
        *taken |= defined;
        Ok(())
    }

    /// The name of an internal global. It must not pass for one of LLVM's own.
    pub fn internal_name(&self, id: Id) -> &'a [u8] {
        self.name(id).filter(|name| !name.starts_with(b"llvm.")).unwrap_or_default()
    }

    /// What `Alignment` or `AlignmentId` says, or 0.
    pub fn alignment(&mut self, id: Id) -> Result<u32> {
        Ok(self.decorated_number(id, Decoration::Alignment, Decoration::AlignmentId)?.unwrap_or(0))
    }

    /// A number that one decoration gives as a literal and another as a constant.
    pub fn decorated_number(&mut self, id: Id, literal: Decoration, by_id: Decoration) -> Result<Option<u32>> {
        if let Some(decorated) = self.decoration(id, by_id) {
            self.require(decorated.operand(0)?)?;
            return self.word(decorated.operand(0)?).map(Some);
        }
        self.decoration(id, literal).map(|decorated| decorated.operand(0)).transpose()
    }

    pub fn variable(&mut self, inst: &Instruction<'a>) -> Result<Variable<'a>> {
        let ([storage], rest) = inst.split()?;
        let (storage, pointer) = (StorageClass(storage), self.ty(inst.ty)?);
        if !matches!(pointer.kind, TypeKind::Pointer { .. }) {
            return Err(not_a(inst.ty, "pointer type"));
        }
        Ok(match (inst.op, rest) {
            (Op::Variable, _) => Variable { storage, ty: self.pointee(pointer)?, initializer: rest.first().copied() },
            (_, [ty, rest @ ..]) => {
                self.require(*ty)?;
                Variable { storage, ty: self.ty(*ty)?, initializer: rest.first().copied() }
            }
            _ => return Err(Error::invalid("the variable has no data type")),
        })
    }

    fn declare_variable(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let variable = self.variable(inst)?;
        if builtins::claims_variable(self, inst)? {
            self.define_lazy(inst);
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
            if defined && APPENDING.contains(&name) {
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
                return self.define_alias(inst, earlier);
            }
        }
        let global = ir::Variable {
            linkage,
            is_constant: self.decoration(inst.id, Decoration::Constant).is_some(),
            alignment: self.alignment(inst.id)?.into(),
            ..ir::Variable::new(name, variable.ty.llvm, self.address_space(variable.storage)?)
        };
        self.define(inst, self.builder.add_variable(global)?)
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
                Some(id) => self.require(id).and_then(|()| self.value(id))?,
                None if variable.storage == StorageClass::Workgroup => b.undef(ty)?,
                None => b.const_null(ty).or_else(|_| b.undef(ty))?,
            };
            b.set_initializer(global, value)?;
        }
        extensions::decorate(self, inst.id, global)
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
