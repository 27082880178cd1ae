//! The spelling of constants.

use super::{Printer, put, quoted};
use crate::Feature;
use crate::fold::scalar::{from_limbs, signed};
use crate::ir::{ConstantId, ConstantKind, Float, Opcode, TypeId, TypeKind, data_width, little_endian};

/// What is still to be printed. Constants may be nested thousands deep.
enum Piece {
    Text(String),
    Typed(ConstantId),
    Bare(ConstantId),
}

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, constant: ConstantId) {
        self.pieces(Piece::Typed(constant));
    }

    pub(super) fn constant(&mut self, constant: ConstantId) {
        self.pieces(Piece::Bare(constant));
    }

    fn pieces(&mut self, first: Piece) {
        let mut pending = vec![first];
        while let Some(piece) = pending.pop() {
            let constant = match piece {
                Piece::Text(text) => {
                    self.out += &text;
                    continue;
                }
                Piece::Typed(constant) => {
                    put!(self, "{} ", self.ty(self.module.constants[constant].ty));
                    constant
                }
                Piece::Bare(constant) => constant,
            };
            let (opening, closing) = self.around_parts(constant);
            self.out += &opening;
            pending.push(Piece::Text(closing));
            let parts: Vec<_> = self.module.constants[constant].kind.parts().collect();
            for (index, part) in parts.into_iter().enumerate().rev() {
                pending.push(Piece::Typed(part));
                if index > 0 {
                    pending.push(Piece::Text(", ".to_owned()));
                }
            }
        }
    }

    /// What stands before the constants that it is made of, and what after them.
    fn around_parts(&self, constant: ConstantId) -> (String, String) {
        let (types, constant) = (&self.module.types, &self.module.constants[constant]);
        let whole = |text: &str| (text.to_owned(), String::new());
        let brackets = |opening: &str, closing: &str| (opening.to_owned(), closing.to_owned());
        match (&constant.kind, types.kind(constant.ty)) {
            (ConstantKind::Bits(limbs), _) => whole(&self.number(constant.ty, limbs)),
            (ConstantKind::Null, TypeKind::Pointer(_)) => whole("null"),
            (ConstantKind::Null, TypeKind::Token) => whole("none"),
            (ConstantKind::Null, _) => whole("zeroinitializer"),
            (ConstantKind::Undefined { is_poison: false }, _) => whole("undef"),
            (ConstantKind::Undefined { .. } | ConstantKind::Unsupported, _) => whole("poison"),
            (&ConstantKind::Variable(variable), _) => whole(&self.variables[variable]),
            (&ConstantKind::Function(function), _) => whole(&self.functions[function]),
            (&ConstantKind::Alias(position), _) => whole(&self.aliases[position as usize]),
            (ConstantKind::Data(bytes), TypeKind::Array(TypeId::I8, _)) => whole(&format!("c{}", quoted(bytes))),
            (ConstantKind::Data(bytes), _) => whole(&self.data(constant.ty, bytes)),
            (ConstantKind::Aggregate(_), TypeKind::Vector(..)) => brackets("<", ">"),
            (ConstantKind::Aggregate(_), TypeKind::Struct(structure)) if structure.packed => brackets("<{ ", " }>"),
            (ConstantKind::Aggregate(_), TypeKind::Struct(_)) => brackets("{ ", " }"),
            (ConstantKind::Aggregate(_), _) => brackets("[", "]"),
            (ConstantKind::Asm(assembly), _) => {
                let effects = if assembly.side_effects { "sideeffect " } else { "" };
                whole(&format!("asm {effects}{}, {}", quoted(&assembly.text), quoted(&assembly.constraints)))
            }
            (ConstantKind::Expression(expression), _) => match (expression.opcode, self.operation(expression)) {
                (Opcode::ElementPointer { source }, keyword) => {
                    let bounds = self.module.ranges.get((expression.location as usize).wrapping_sub(1));
                    let range = bounds.map_or(String::new(), |[low, high]| format!(" inrange({low}, {high})"));
                    brackets(&format!("{keyword}{range} ({}, ", self.ty(source)), ")")
                }
                (Opcode::Cast(_), keyword) => {
                    brackets(&format!("{keyword} ("), &format!(" to {})", self.ty(constant.ty)))
                }
                (Opcode::IntCompare(predicate), keyword) => {
                    brackets(&format!("{keyword} {} (", predicate.keyword()), ")")
                }
                (Opcode::FloatCompare(predicate), keyword) => {
                    brackets(&format!("{keyword} {} (", predicate.keyword()), ")")
                }
                (_, keyword) => brackets(&format!("{keyword} ("), ")"),
            },
        }
    }

    fn data(&self, ty: TypeId, bytes: &[u8]) -> String {
        let types = &self.module.types;
        let (element, width) = (types.member(ty, 0).0, data_width(types, ty).unwrap_or(1));
        let spelling = self.ty(element);
        let mut members =
            bytes.chunks(width).map(|it| format!("{spelling} {}", self.number(element, &[little_endian(it)])));
        match types.lanes(ty) {
            Some(_) if self.release.has(Feature::SplatLiteral) && bytes[width..] == bytes[..bytes.len() - width] => {
                format!("splat ({})", members.next().unwrap_or_default())
            }
            Some(_) => format!("<{}>", members.collect::<Vec<_>>().join(", ")),
            None => format!("[{}]", members.collect::<Vec<_>>().join(", ")),
        }
    }

    fn number(&self, ty: TypeId, limbs: &[u64]) -> String {
        match *self.module.types.kind(ty) {
            TypeKind::Int(1) => (limbs[0] != 0).to_string(),
            TypeKind::Int(bits @ ..=64) => ((limbs[0] << (64 - bits)) as i64 >> (64 - bits)).to_string(),
            TypeKind::Float(float) => self.float(float, limbs),
            _ => signed(&from_limbs(limbs), self.module.types.scalar_bits(ty)).to_string(),
        }
    }

    /// In decimal where six digits after the point are exact, and else as bits.
    fn float(&self, float: Float, limbs: &[u64]) -> String {
        let (low, high) = (limbs[0], limbs.get(1).copied().unwrap_or(0));
        let single = f32::from_bits(low as u32);
        let double = match float {
            // A conversion would make a signalling NaN quiet.
            Float::Single if single.is_nan() => Some(low >> 31 << 63 | 0x7FF << 52 | (low & 0x7F_FFFF) << 29),
            Float::Single => Some(f64::from(single).to_bits()),
            Float::Double => Some(low),
            _ => None,
        };
        let decimal = double.map(f64::from_bits).filter(|value| value.is_finite()).and_then(|value| {
            let text = format!("{value:.6e}");
            let (digits, exponent) = text.split_once('e').filter(|_| text.parse() == Ok(value))?;
            Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
        });
        decimal.unwrap_or_else(|| match (float, double) {
            _ if self.release.has(Feature::FloatBitsLiteral) => {
                format!("f0x{:01$X}", u128::from(high) << 64 | u128::from(low), float.bits() as usize / 4)
            }
            (_, Some(bits)) => format!("0x{bits:X}"),
            (Float::Half, _) => format!("0xH{low:04X}"),
            (Float::BFloat, _) => format!("0xR{low:04X}"),
            (Float::X86Extended, _) => format!("0xK{high:04X}{low:016X}"),
            (Float::Quad, _) => format!("0xL{low:016X}{high:016X}"),
            _ => format!("0xM{low:016X}{high:016X}"),
        })
    }
}
