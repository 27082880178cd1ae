use spivot_common::llvm::inspect::TypeKind as Source;
use spivot_common::{Error, Result, llvm};

use super::Lifter;
use crate::ir::{self, Float, TypeId, TypeKind};

/// SPIR-V's own limit on the nesting of structs. It also bounds every recursion over a type.
const MAX_TYPE_DEPTH: u32 = 255;

impl<'c> Lifter<'_, 'c> {
    #[inline]
    pub fn ty(&mut self, ty: llvm::Type<'c>) -> Result<TypeId> {
        match self.types.get(&ty) {
            Some(&(known, _)) => Ok(known),
            None => self.nested_type(ty, 0).map(|(lifted, _)| lifted),
        }
    }

    fn nested_type(&mut self, ty: llvm::Type<'c>, enclosing: u32) -> Result<(TypeId, u32)> {
        let known = self.types.get(&ty).copied();
        if enclosing + known.map_or(0, |(_, depth)| depth) > MAX_TYPE_DEPTH {
            return Err(Error::limit(format!("a type is nested deeper than the limit of {MAX_TYPE_DEPTH} levels")));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let (mut children, mut depth) = (Vec::new(), 0);
        for &child in self.source.describe_type(ty, false).children.get() {
            let (child, child_depth) = self.nested_type(child, enclosing + 1)?;
            children.push(child);
            depth = depth.max(child_depth + 1);
        }
        let record = self.source.describe_type(ty, true);
        let name = record.name.get();
        let kind = match record.kind {
            Source::Void => TypeKind::Void,
            Source::Integer => TypeKind::Int(record.number as u32),
            Source::Half => TypeKind::Float(Float::Half),
            Source::BFloat => TypeKind::Float(Float::Brain),
            Source::Float => TypeKind::Float(Float::Single),
            Source::Double => TypeKind::Float(Float::Double),
            Source::Pointer => TypeKind::Pointer(record.number as u32),
            Source::Vector => TypeKind::Vector(children[0], record.number as u32),
            Source::Array => TypeKind::Array(children[0], record.number),
            Source::Struct => {
                let offset = |member| if record.alignment == 0 { 0 } else { self.source.member_offset(ty, member) };
                TypeKind::Struct(ir::Struct {
                    name: name.into(),
                    offsets: (0..children.len() as u32).map(offset).collect(),
                    members: children.into(),
                    packed: record.flag,
                })
            }
            Source::Opaque => TypeKind::Opaque(name.into()),
            Source::Function => {
                TypeKind::Function { result: children[0], parameters: children[1..].into(), variadic: record.flag }
            }
            Source::Target => TypeKind::Target {
                name: ir::display(name).into_owned(),
                types: children.into(),
                integers: record.integers.get().into(),
            },
            Source::Metadata => TypeKind::Metadata,
            Source::Other => TypeKind::Unsupported(ty.spelling()),
        };
        let add = |kind: &TypeKind| {
            self.module.types.push(ir::Type { kind: kind.clone(), size: record.size, alignment: record.alignment })
        };
        let lifted = *self.known_types.entry(kind).or_insert_with_key(add);
        self.types.insert(ty, (lifted, depth));
        Ok((lifted, depth))
    }
}
