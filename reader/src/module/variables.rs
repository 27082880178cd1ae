//! What the module says of a variable or a symbol.

use spivot_common::conventions::attributes::MERGED_LINKAGES;
use spivot_common::spirv::binary::{Id, Instruction, split_string};
use spivot_common::spirv::{Decoration, HostAccessQualifier, LinkageType, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir::Linkage;

use super::{ModuleReader, TypeInfo, TypeKind, not_a};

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
            kind => MERGED_LINKAGES.iter().find(|row| defined && row.1 == kind).map_or(Linkage::External, |row| row.0),
        }
    }
}

impl<'a> ModuleReader<'_, 'a> {
    pub fn link(&self, id: Id) -> Result<Option<Link<'a>>> {
        let Some(decorated) = self.decoration(id, Decoration::LinkageAttributes) else { return Ok(None) };
        match split_string(decorated.operands)? {
            (name, &[kind]) if LinkageType(kind).info().is_some() => Ok(Some(Link { name, kind: LinkageType(kind) })),
            // Khronos's translator gives its own helper functions a private number for internal linkage.
            (_, [0x7FFF_FFFE]) => Ok(None),
            _ => Err(Error::invalid(format!("the linkage of %{id} is malformed"))),
        }
    }

    /// What `Alignment` or `AlignmentId` says, or 0.
    pub fn alignment(&self, id: Id) -> Result<u32> {
        Ok(self.decorated_number(id, Decoration::Alignment, Decoration::AlignmentId)?.unwrap_or(0))
    }

    /// A number that one decoration gives as a literal and another as a constant.
    pub fn decorated_number(&self, id: Id, literal: Decoration, by_id: Decoration) -> Result<Option<u32>> {
        if let Some(decorated) = self.decoration(id, by_id) {
            return self.word(decorated.operand(0)?).map(Some);
        }
        self.decoration(id, literal).map(|decorated| decorated.operand(0)).transpose()
    }

    /// The literal sampler that a module-level variable holds. LLVM has no constant for one, so each load of the
    /// variable makes it anew.
    pub fn constant_handle(&self, inst: &Instruction<'a>) -> Option<Id> {
        let is_variable = matches!(inst.op, Op::Variable | Op::UntypedVariableKHR);
        let initializer = is_variable.then(|| self.variable(inst).ok())??.initializer?;
        (self.definition(initializer).ok()?.op == Op::ConstantSampler).then_some(initializer)
    }

    /// Whether the host may set the variable, so that its initializer says nothing of its content.
    pub fn is_set_by_host(&self, id: Id) -> bool {
        /// The same decoration in SPV_INTEL_global_variable_decorations, which numbers the accesses in another way.
        const DRAFT: Decoration = Decoration(6147);
        let access = |kind| self.decoration(id, kind)?.operands.first().copied();
        access(Decoration::HostAccessINTEL).is_some_and(|access| access >= HostAccessQualifier::WriteINTEL.0)
            || matches!(access(DRAFT), Some(1 | 2))
    }

    pub fn variable(&self, inst: &Instruction<'a>) -> Result<Variable<'a>> {
        let ([storage], rest) = inst.split()?;
        let (storage, pointer) = (StorageClass(storage), self.ty(inst.ty)?);
        if !matches!(pointer.kind, TypeKind::Pointer { .. }) {
            return Err(not_a(inst.ty, "pointer type"));
        }
        Ok(match (inst.op, rest) {
            (Op::Variable, _) => Variable { storage, ty: self.pointee(pointer)?, initializer: rest.first().copied() },
            (_, [ty, rest @ ..]) => Variable { storage, ty: self.ty(*ty)?, initializer: rest.first().copied() },
            _ => return Err(Error::invalid("the variable has no data type")),
        })
    }
}
