//! The table of types. A typed pointer becomes an opaque one, or the image or other handle that it stands for.

use super::super::codes::{FLOATS, ty};
use super::{Decoder, numbered};
use crate::bitstream::{Block, Record};
use crate::ir::{Name, Struct, TargetType, TypeId, TypeKind, display};
use crate::{Error, Result, handle_types};

#[derive(Default)]
pub struct TypeTable {
    ids: Vec<TypeId>,
    /// A typed pointer has the number of its pointee here, and a function type those of its parameters. It is empty
    /// until the first typed pointer.
    parts: Vec<Box<[u64]>>,
}

impl TypeTable {
    #[inline]
    pub fn get(&self, number: u64) -> Result<TypeId> {
        numbered(&self.ids, number, "a type")
    }

    /// What a parameter of the function type with this number points to, if pointers are typed.
    pub fn pointee(&self, signature: u64, parameter: usize) -> Option<TypeId> {
        let &pointer = self.parts.get(signature as usize)?.get(parameter)?;
        self.get(*self.parts.get(pointer as usize)?.first()?).ok()
    }
}

impl<'b> Decoder<'b> {
    pub(super) fn type_block(&mut self, block: Block<'b>) -> Result<()> {
        let mut name = Name::default();
        self.records(block, |this, record| {
            match record.code {
                ty::COUNT => {}
                ty::NAME => name = record.bytes_from(0).into(),
                _ => {
                    let kind = this.type_kind(record, &mut name)?;
                    let table = &mut this.types;
                    if record.code == ty::TYPED_POINTER || record.code == ty::FUNCTION && !table.parts.is_empty() {
                        table.parts.resize(table.ids.len(), Box::default());
                        table.parts.push(
                            if record.code == ty::FUNCTION { &record.fields[2..] } else { &record.fields[..1] }.into(),
                        );
                    }
                    table.ids.push(this.module.types.add(kind)?);
                }
            }
            Ok(())
        })
    }

    fn type_kind(&mut self, record: &Record, name: &mut Name) -> Result<TypeKind> {
        let narrow = |index| Ok::<u32, Error>(record.field(index)?.try_into().unwrap_or(u32::MAX));
        let list = |numbers: &[u64]| numbers.iter().map(|&number| self.types.get(number)).collect::<Result<Box<[_]>>>();
        let from = |index: usize| list(record.fields.get(index..).unwrap_or_default());
        let identity = self.module.types.new_identity();
        Ok(match record.code {
            ty::VOID => TypeKind::Void,
            ty::LABEL => TypeKind::Label,
            ty::METADATA => TypeKind::Metadata,
            ty::TOKEN => TypeKind::Token,
            // SPIR-V keeps no provenance in its integers, which is all that sets a byte type apart.
            ty::INTEGER | ty::BYTE => TypeKind::Int(narrow(0)?),
            ty::POINTER => TypeKind::Pointer(narrow(0)?),
            ty::TYPED_POINTER => self.typed_pointer(record.field(0)?, narrow(1).unwrap_or(0)),
            ty::ARRAY => TypeKind::Array(self.types.get(record.field(1)?)?, record.field(0)?),
            ty::VECTOR if record.optional(2) != 0 => {
                let element = self.module.types.spell(self.types.get(record.field(1)?)?);
                return Err(Error::unsupported(format!(
                    "SPIR-V has no type for `<vscale x {} x {element}>`",
                    narrow(0)?
                )));
            }
            ty::VECTOR => TypeKind::Vector(self.types.get(record.field(1)?)?, narrow(0)?),
            ty::LITERAL_STRUCT => {
                TypeKind::Struct(Struct { packed: record.field(0)? != 0, members: from(1)?, ..Struct::default() })
            }
            ty::NAMED_STRUCT => {
                let name = std::mem::take(name);
                TypeKind::Struct(Struct { name, packed: record.field(0)? != 0, members: from(1)?, identity })
            }
            ty::OPAQUE => TypeKind::Opaque(Struct { name: std::mem::take(name), identity, ..Struct::default() }),
            ty::FUNCTION => TypeKind::Function {
                variadic: record.field(0)? != 0,
                result: self.types.get(record.field(1)?)?,
                parameters: from(2)?,
            },
            ty::TARGET => {
                let parameters = record.fields.get(1..).and_then(|all| all.split_at_checked(narrow(0).ok()? as usize));
                let (types, integers) = parameters.ok_or_else(|| Error::malformed("a target type is too short"))?;
                let integers = integers.iter().map(|&integer| integer as u32).collect();
                TypeKind::Target(TargetType {
                    name: display(&std::mem::take(name)).into(),
                    types: list(types)?,
                    integers,
                })
            }
            ty::X86_MMX | ty::X86_AMX => {
                return Err(Error::unsupported("SPIR-V has no type for x86's MMX and AMX registers"));
            }
            code => {
                let float = FLOATS.iter().find(|row| row.0 == code);
                TypeKind::Float(float.ok_or_else(|| Error::unknown("a type", code.into()))?.1)
            }
        })
    }

    /// The pointee may come later in the table, if it is a struct that holds the pointer.
    fn typed_pointer(&mut self, pointee: u64, space: u32) -> TypeKind {
        const LONGEST_HANDLE_NAME: usize = 256;
        let types = &mut self.module.types;
        let name = self.types.get(pointee).ok().and_then(|pointee| match types.kind(pointee) {
            TypeKind::Opaque(opaque) if opaque.name.len() <= LONGEST_HANDLE_NAME => {
                Some(display(&opaque.name).into_owned())
            }
            _ => None,
        });
        name.and_then(|name| handle_types::of_struct(types, &name)).map_or(TypeKind::Pointer(space), TypeKind::Target)
    }
}
