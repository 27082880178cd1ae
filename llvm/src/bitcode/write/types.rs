//! The table of types.

use super::super::codes::{FLOATS, ty as code};
use super::{Encoder, WIDTH};
use crate::bitstream::Writer;
use crate::ir::TypeKind;

impl Encoder<'_> {
    pub(super) fn type_block(&mut self) -> Writer {
        let mut out = Writer::new(WIDTH);
        let used: Vec<_> = self.module.types.all().iter().filter(|&(id, _)| self.usage.types[id]).collect();
        out.record(code::COUNT, &[used.len() as u64]);
        for (number, (id, ty)) in (0..).zip(used) {
            self.types[id] = number;
            let (code, first, name): (u32, Option<u64>, &[u8]) = match &ty.kind {
                TypeKind::Void => (code::VOID, None, b""),
                TypeKind::Label => (code::LABEL, None, b""),
                TypeKind::Metadata => (code::METADATA, None, b""),
                TypeKind::Token => (code::TOKEN, None, b""),
                TypeKind::Float(float) => (FLOATS.iter().find(|row| row.1 == *float).map_or(0, |row| row.0), None, b""),
                &TypeKind::Int(bits) => (code::INTEGER, Some(bits.into()), b""),
                &TypeKind::Pointer(space) => (code::POINTER, Some(space.into()), b""),
                &TypeKind::Vector(_, lanes) => (code::VECTOR, Some(lanes.into()), b""),
                &TypeKind::Array(_, length) => (code::ARRAY, Some(length), b""),
                TypeKind::Struct(it) if it.identity == 0 => (code::LITERAL_STRUCT, Some(it.packed.into()), b""),
                TypeKind::Struct(it) => (code::NAMED_STRUCT, Some(it.packed.into()), &it.name),
                TypeKind::Opaque(it) => (code::OPAQUE, Some(0), &it.name),
                &TypeKind::Function { variadic, .. } => (code::FUNCTION, Some(variadic.into()), b""),
                TypeKind::Target(it) => (code::TARGET, Some(it.types.len() as u64), it.name.as_bytes()),
            };
            if !name.is_empty() {
                out.text_record(code::NAME, &[], name);
            }
            let mut fields: Vec<_> = first.into_iter().chain(ty.kind.parts().map(|part| self.ty(part))).collect();
            if let TypeKind::Target(target) = &ty.kind {
                fields.extend(target.integers.iter().map(|&integer| u64::from(integer)));
            }
            out.record(code, &fields);
        }
        out
    }
}
