//! What the module says of a function: its type and its attributes.

use spivot_common::conventions::attributes::{FUNCTION_CONTROLS, INTEGER_PASSING, POINTER_PASSING};
use spivot_common::conventions::llvm_side;
use spivot_common::spirv::binary::Id;
use spivot_common::spirv::{Decoration, FunctionControl, FunctionParameterAttribute as Parameter};
use spivot_common::{Error, Result};
use spivot_llvm::builder::AttributeRequest;
use spivot_llvm::ir::{Attr, Attribute, Linkage, MemoryEffects, TypeId, Value};

use super::{ModuleReader, TypeInfo, TypeKind, not_a};
use crate::layout::FunctionSpan;

/// Khronos's translator and LLVM's back end, some releases of which write `Const` for functions that read memory.
const GENERATORS_WITH_LOOSE_CONST: [u32; 2] = [6, 43];

/// What becomes of a function of the module.
#[derive(Clone)]
pub struct Function<'a> {
    pub name: &'a [u8],
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub address_taken: bool,
    /// The function that stands in for this one, which is then not translated: the body of a kernel for its
    /// wrapper, or the definition of a name for its import.
    pub replaced_by: Option<usize>,
    /// The type of the LLVM function, which imports of one name share.
    pub signature: Option<TypeId>,
}

impl<'a> ModuleReader<'_, 'a> {
    /// The function's type, checked against its parameters.
    pub fn signature(&self, span: &FunctionSpan<'a>) -> Result<TypeInfo<'a>> {
        let ty = self.ty(span.header.operand(1)?)?;
        let TypeKind::Function { parameters, .. } = ty.kind else { return Err(not_a(ty.id, "function type")) };
        let agrees = |(&declared, &id): (&Id, &Id)| {
            self.llvm_type(declared).is_ok_and(|ty| self.llvm_type(self.layout.entry(id).ty) == Ok(ty))
        };
        // Released translators leave out the parameters of some declarations.
        let omitted = span.blocks.is_empty() && span.parameters.is_empty();
        if !omitted
            && (parameters.len() != span.parameters.len() || !parameters.iter().zip(&span.parameters).all(agrees))
        {
            return Err(Error::invalid(format!("the parameters do not match the function type %{}", ty.id)));
        }
        Ok(ty)
    }

    /// Any function may reach a barrier, so all are convergent until an optimiser proves otherwise.
    pub fn attributes(&self, span: &FunctionSpan<'a>) -> Result<AttributeRequest> {
        let loose = GENERATORS_WITH_LOOSE_CONST.contains(&(self.layout.binary.generator() >> 16));
        let effects = [
            (MemoryEffects::READ, FunctionControl::Pure),
            (if loose { MemoryEffects::READ } else { MemoryEffects::NONE }, FunctionControl::Const),
        ];
        let control = FunctionControl(span.header.operand(0)?);
        let mut function = vec![Attribute::Flag(Attr::NoUnwind), Attribute::Flag(Attr::Convergent)];
        function
            .extend(FUNCTION_CONTROLS.iter().filter(|row| control.contains(row.1)).map(|row| Attribute::Flag(row.0)));
        function.extend(effects.iter().filter(|row| control.contains(row.1)).map(|row| Attribute::memory(row.0)));
        let parameters = span.parameters.iter().map(|&id| self.parameter_attributes(id)).collect::<Result<_>>()?;
        let mut result = self.parameter_attributes(span.header.id)?;
        result.retain(|attribute| !matches!(attribute, Attribute::Number(Attr::Align, _)));
        Ok(AttributeRequest { function, result, parameters })
    }

    /// Gives the attributes of a parameter, or of a function's result.
    fn parameter_attributes(&self, id: Id) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        if self.decorations(id).is_empty() {
            return Ok(attributes);
        }
        for decorated in self.decorations(id) {
            match decorated.kind {
                Decoration::FuncParamAttr => attributes.extend(self.parameter_attribute(decorated.operand(0)?, id)?),
                Decoration::Restrict => attributes.push(Attribute::Flag(Attr::NoAlias)),
                _ => {}
            }
        }
        attributes.push(Attribute::Number(Attr::Align, self.alignment(id)?.into()));
        Ok(attributes)
    }

    /// What a `FunctionParameterAttribute` means for the value with this id.
    pub fn parameter_attribute(&self, word: u32, id: Id) -> Result<Option<Attribute>> {
        let pointee = || -> Result<TypeId> {
            let pointee = self.pointee(self.type_of(id)?)?;
            match self.size_of(pointee)? >> 32 {
                0 => Ok(pointee.llvm),
                _ => Err(Error::limit(format!("the size of the argument %{id} exceeds the limit of 4 GiB"))),
            }
        };
        let passing = Parameter(word);
        Ok(match llvm_side(POINTER_PASSING, passing).or(llvm_side(INTEGER_PASSING, passing)) {
            Some(Attr::ByVal) => Some(Attribute::Type(Attr::ByVal, pointee()?)),
            Some(Attr::StructRet) => pointee().ok().map(|ty| Attribute::Type(Attr::StructRet, ty)),
            Some(flag) => Some(Attribute::Flag(flag)),
            None => (passing == Parameter::NoCapture).then_some(Attribute::NO_CAPTURE),
        })
    }

    /// The LLVM function that has the body of the function with this id; `None` for a wrapper that was dropped.
    pub fn function_value(&self, id: Id) -> Option<Value> {
        let index = self.layout.function_index(id).ok()?;
        self.global_value(id).filter(|_| self.state.functions[index].replaced_by.is_none())
    }
}
