//! Calls builtins, with the attributes that clang would give them.

use spivot_common::registry::{Kind, Scheme};
use spivot_common::spirv::{InstructionClass, Op};
use spivot_common::{Result, registry};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{Attr, Attribute, MemoryEffects, TypeId, Value};

use super::Site;
use crate::Mangling;
use crate::function::FunctionReader;
use crate::module::{Callee, PURE, TypeKind, declare};

const READING: &[Attribute] = &[Attribute::Flag(Attr::WillReturn), Attribute::memory(MemoryEffects::READ)];

pub fn scheme(reader: &FunctionReader) -> Scheme {
    if reader.options.mangling == Mangling::Named { Scheme::Named } else { Scheme::Numbered }
}

impl<'a> Site<'_, '_, 'a> {
    /// Calls `cached`, after declaring it if it is `None`. A struct is returned through a hidden first parameter.
    pub(super) fn call(
        &mut self,
        cached: &mut Option<Value>,
        arguments: &[Value],
        describe: impl FnOnce(&mut Self) -> Result<Callee>,
    ) -> Result<Value> {
        let (b, ty) = (self.reader.builder, self.result_type()?);
        let returns_struct =
            self.inst.ty != 0 && matches!(self.reader.module.ty(self.inst.ty)?.kind, TypeKind::Struct { .. });
        let returned = returns_struct.then(|| self.temporary(ty)).transpose()?;
        let with_returned = returned.map(|variable| [&[variable], arguments].concat());
        let arguments = with_returned.as_deref().unwrap_or(arguments);
        let function = match *cached {
            Some(function) => function,
            None => {
                let mut callee = describe(self)?;
                if returns_struct {
                    callee.result = TypeId::VOID;
                    callee.attributes.function.retain(|attribute| attribute.kind() != Some(Attr::Memory));
                    callee.attributes.result.clear();
                    callee.attributes.parameters.insert(0, vec![Attribute::Type(Attr::StructRet, ty)]);
                }
                *cached.insert(declare(&mut self.reader.module, callee, arguments)?)
            }
        };
        let call = b.call(function, arguments)?;
        if let Some(note) = self.note.attribute() {
            b.add_attribute(call, note);
        }
        Ok(returned.map_or(Ok(call), |variable| b.load(ty, variable, MemoryAccess::default()))?)
    }

    /// What an optimiser may assume of the call.
    pub(super) fn effects(&self) -> &'static [Attribute] {
        use InstructionClass::*;
        let takes_pointers = self.infos.iter().any(|info| matches!(info.shape.kind, Kind::Pointer(_)));
        let class = match self.instruction {
            registry::Instruction::Core(op) => op.info().map_or(Miscellaneous, |info| info.class),
            registry::Instruction::Std(_) => Arithmetic,
        };
        let on_matrices = self.result.kind == Kind::Other;
        match (class, self.inst.op) {
            (_, Op::ImageRead | Op::ImageSampleExplicitLod) => READING,
            (_, Op::ImageWrite) | (Atomic, _) => &[Attribute::Flag(Attr::WillReturn)],
            (Arithmetic, _) if takes_pointers => &[Attribute::Flag(Attr::WillReturn)],
            (Arithmetic | Bit | Conversion | RelationalAndLogical | Image, _) if !takes_pointers && !on_matrices => {
                PURE
            }
            _ => &[Attribute::Flag(Attr::Convergent)],
        }
    }
}
