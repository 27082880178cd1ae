//! The table of types. A typed pointer becomes an opaque one, or the image or other handle that it stands for.

use super::super::codes::{FLOATS, ty};
use super::{Decoder, missing, numbered};
use crate::bitstream::Block;
use crate::ir::{Name, Struct, TargetType, TypeId, TypeKind, display};
use crate::metadata::Order;
use crate::{Error, Result, handle_types};

/// Stands in the table for a type that is not made yet.
const LATER: TypeId = TypeId(u32::MAX);

#[derive(Default)]
pub struct TypeTable {
    ids: Vec<TypeId>,
    /// A typed pointer has the number of its pointee here, and a function type those of its parameters. It is empty
    /// if there is no typed pointer.
    parts: Vec<Box<[u64]>>,
    pub has_bytes: bool,
}

impl TypeTable {
    #[inline(always)]
    pub fn get(&self, number: u64) -> Result<TypeId> {
        numbered(&self.ids, number, "a type")
    }

    /// Gives what a parameter of the function type with this number points to, if pointers are typed.
    pub fn pointee(&self, signature: u64, parameter: usize) -> Option<TypeId> {
        let &pointer = self.parts.get(signature as usize)?.get(parameter)?;
        self.get(*self.parts.get(pointer as usize)?.first()?).ok()
    }
}

/// The record of a type, with the name that a record before it has given.
struct Definition<'f> {
    code: u32,
    fields: &'f [u64],
    name: Name,
}

impl Definition<'_> {
    /// Gives the numbers of the types that it holds by value.
    fn parts(&self) -> &[u64] {
        let rest = self.fields.get(1..).unwrap_or_default();
        let count = match self.code {
            ty::ARRAY | ty::VECTOR => 1,
            ty::LITERAL_STRUCT | ty::NAMED_STRUCT | ty::FUNCTION => rest.len(),
            ty::TARGET => self.fields.first().map_or(0, |&count| count as usize),
            _ => 0,
        };
        &rest[..count.min(rest.len())]
    }
}

impl<'b> Decoder<'b> {
    /// A record may name a struct that comes later, so all are read before the first type is made.
    pub(super) fn type_block(&mut self, block: Block<'b>) -> Result<()> {
        let (mut name, mut fields, mut records) = (Name::default(), Vec::new(), Vec::new());
        self.records(block, |_, record| {
            match record.code {
                ty::COUNT => {}
                ty::NAME => name = record.bytes_from(0).into(),
                code => {
                    records.push((code, fields.len()..fields.len() + record.fields.len(), std::mem::take(&mut name)));
                    fields.extend_from_slice(&record.fields);
                }
            }
            Ok(())
        })?;
        if !self.types.ids.is_empty() {
            return Err(Error::malformed("there are two tables of types"));
        }
        let definition = |(code, range, name)| Definition { code, fields: &fields[range], name };
        let all: Vec<Definition> = records.into_iter().map(definition).collect();
        let (mut order, mut listed) = (Order::default(), Vec::with_capacity(all.len()));
        for root in 0..all.len() as u32 {
            order.list(root, &mut listed, |number, parts| {
                let known = all[number as usize].parts().iter().filter(|&&part| part < all.len() as u64);
                parts.extend(known.map(|&part| part as u32));
            });
        }
        self.types.ids = vec![LATER; all.len()];
        for number in listed {
            let kind = self.type_kind(&all[number as usize], &all)?;
            self.types.ids[number as usize] = self.module.types.add(kind)?;
        }
        if all.iter().any(|it| it.code == ty::TYPED_POINTER) {
            let parts = |it: &Definition| match it.code {
                ty::TYPED_POINTER => it.fields[..1].into(),
                ty::FUNCTION => it.fields[2..].into(),
                _ => Box::default(),
            };
            self.types.parts = all.iter().map(parts).collect();
        }
        Ok(())
    }

    fn type_kind(&mut self, definition: &Definition, all: &[Definition]) -> Result<TypeKind> {
        let &Definition { code, fields, ref name } = definition;
        let field = |index: usize| fields.get(index).copied().ok_or_else(|| Error::malformed("a record is too short"));
        let narrow = |index| Ok::<u32, Error>(field(index)?.try_into().unwrap_or(u32::MAX));
        let parts: Box<[_]> = definition.parts().iter().map(|&number| self.types.get(number)).collect::<Result<_>>()?;
        if parts.contains(&LATER) {
            return Err(Error::malformed("a type holds itself"));
        }
        let (first, identity) =
            (parts.first().copied().ok_or_else(|| missing("a type")), self.module.types.new_identity());
        Ok(match code {
            ty::VOID => TypeKind::Void,
            ty::LABEL => TypeKind::Label,
            ty::METADATA => TypeKind::Metadata,
            ty::TOKEN => TypeKind::Token,
            ty::INTEGER => TypeKind::Int(narrow(0)?),
            // SPIR-V keeps no provenance in its integers, which is all that sets a byte type apart.
            ty::BYTE => {
                self.types.has_bytes = true;
                self.detail.omit("byte types").and(narrow(0)).map(TypeKind::Int)?
            }
            ty::POINTER => TypeKind::Pointer(narrow(0)?),
            ty::TYPED_POINTER => {
                let pointee = all.get(field(0)? as usize).ok_or_else(|| missing("a type"))?;
                let is_struct = matches!(pointee.code, ty::OPAQUE | ty::NAMED_STRUCT) && !self.detail.is_everything();
                let handle =
                    handle_types::of_struct(&mut self.module.types, if is_struct { &pointee.name } else { b"" });
                handle.map_or(TypeKind::Pointer(narrow(1).unwrap_or(0)), TypeKind::Target)
            }
            ty::ARRAY => TypeKind::Array(first?, field(0)?),
            ty::VECTOR if field(2).is_ok_and(|is_scalable| is_scalable != 0) => {
                let element = self.module.types.spell(first?);
                return Err(self.detail.lacks_type(&format!("<vscale x {} x {element}>", narrow(0)?)));
            }
            ty::VECTOR => TypeKind::Vector(first?, narrow(0)?),
            ty::LITERAL_STRUCT => {
                TypeKind::Struct(Struct { packed: field(0)? != 0, members: parts, ..Struct::default() })
            }
            ty::NAMED_STRUCT => {
                TypeKind::Struct(Struct { name: name.clone(), packed: field(0)? != 0, members: parts, identity })
            }
            ty::OPAQUE => TypeKind::Opaque(Struct { name: name.clone(), identity, ..Struct::default() }),
            ty::FUNCTION => {
                TypeKind::Function { variadic: field(0)? != 0, result: first?, parameters: parts[1..].into() }
            }
            ty::TARGET if field(0)? == parts.len() as u64 => {
                let integers = fields[1 + parts.len()..].iter().map(|&integer| integer as u32).collect();
                TypeKind::Target(TargetType { name: display(name).into(), types: parts, integers })
            }
            ty::TARGET => return Err(Error::malformed("a target type is too short")),
            ty::X86_MMX => return Err(self.detail.lacks_type("x86_mmx")),
            ty::X86_AMX => return Err(self.detail.lacks_type("x86_amx")),
            code => {
                let float = FLOATS.iter().find(|row| row.0 == code);
                TypeKind::Float(float.ok_or_else(|| Error::unknown("a type", code.into()))?.1)
            }
        })
    }
}
