//! Takes a type apart into its scalars.

use spivot_common::conventions::space::LOCAL;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Float, TypeId, TypeKind, Types};

use super::numbers::{LONG, Scalar, WORD};

/// Each scalar of a value is an instruction of its own, so a value cannot be huge.
const MOST_SCALARS: usize = 1 << 16;

/// Scalars of one type that follow each other in memory.
#[derive(Clone, Copy)]
pub struct Run {
    pub offset: u64,
    pub count: usize,
    /// The type that they have as values.
    pub held: Scalar,
    /// The type that they have in memory.
    pub stored: Scalar,
}

#[derive(Default)]
pub struct Layout {
    pub runs: Vec<Run>,
    pub scalars: Vec<Scalar>,
}

impl Layout {
    pub fn of(types: &Types, whole: TypeId) -> Result<Self> {
        let (mut layout, mut pending) = (Self::default(), vec![(whole, 0)]);
        while let Some((ty, offset)) = pending.pop() {
            let (lane, count) = match *types.kind(ty) {
                _ if types[ty].size == 0 => continue,
                TypeKind::Vector(lane, count) => (lane, count.into()),
                TypeKind::Array(lane, count) if scalar(types, lane).is_some() => (lane, count),
                TypeKind::Array(..) | TypeKind::Struct(_) => (ty, types.member_count(ty)),
                _ => (ty, 1),
            };
            if layout.scalars.len() as u64 + count > MOST_SCALARS as u64 {
                return Err(Error::limit(format!(
                    "a value has more than {MOST_SCALARS} scalars, which is the limit on Vulkan"
                )));
            }
            if let Some(held) = scalar(types, lane) {
                let stored = if let Scalar::Float(_) = held { held } else { Scalar::Int(8 * types[lane].size as u32) };
                layout.runs.push(Run { offset, count: count as usize, held, stored });
                layout.scalars.extend((0..count).map(|_| held));
            } else if matches!(types.kind(lane), TypeKind::Array(..) | TypeKind::Struct(_)) {
                pending.extend((0..count).rev().map(|index| types.member(ty, index)).map(|it| (it.0, offset + it.1)));
            } else {
                return Err(Error::unsupported(format!("the type `{}` cannot run on Vulkan", types.spell(lane))));
            }
        }
        Ok(layout)
    }
}

/// A pointer is an integer, and so is the handle of an image, a sampler or an event.
pub fn scalar(types: &Types, ty: TypeId) -> Option<Scalar> {
    Some(match *types.kind(ty) {
        TypeKind::Int(1) => Scalar::Bool,
        TypeKind::Int(bits) => Scalar::Int(bits),
        TypeKind::Float(float @ (Float::Half | Float::Single | Float::Double)) => Scalar::Float(float.bits()),
        TypeKind::Pointer(LOCAL) | TypeKind::Target(_) => WORD,
        TypeKind::Pointer(_) => LONG,
        _ => return None,
    })
}
