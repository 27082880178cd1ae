//! The module's constants.

use super::super::codes::constant as code;
use super::attributes::push_range;
use super::{Encoder, WIDTH, cast_code};
use crate::Feature;
use crate::bitstream::Writer;
use crate::bitstream::rotate_sign;
use crate::ir::{
    Constant, ConstantKind, Flags, Float, Instruction, Opcode, TypeKind, Value, data_width, little_endian,
};

impl Encoder<'_> {
    pub(super) fn constant_block(&self) -> Writer {
        let (mut out, mut present) = (Writer::new(WIDTH), None);
        for (_, constant) in self.module.constants.iter().filter(|&(id, _)| self.usage.constants[id]) {
            let Some((code, fields)) = self.constant_record(constant) else { continue };
            if present.replace(constant.ty) != Some(constant.ty) {
                out.record(code::SET_TYPE, &[self.ty(constant.ty)]);
            }
            out.record(code, &fields);
        }
        out
    }

    /// `None` for the address of a global, which has no record here.
    fn constant_record(&self, constant: &Constant) -> Option<(u32, Vec<u64>)> {
        let types = &self.module.types;
        Some(match (&constant.kind, types.kind(constant.ty)) {
            (ConstantKind::Variable(_) | ConstantKind::Function(_) | ConstantKind::Alias(_), _) => return None,
            (ConstantKind::Null, _) => (code::NULL, vec![]),
            (ConstantKind::Undefined { is_poison: false }, _) => (code::UNDEF, vec![]),
            (ConstantKind::Undefined { .. } | ConstantKind::Unsupported, _) => (code::POISON, vec![]),
            (ConstantKind::Bits(limbs), &TypeKind::Int(bits @ ..=64)) => {
                (code::INTEGER, vec![rotate_sign((limbs[0] << (64 - bits)) as i64 >> (64 - bits))])
            }
            (ConstantKind::Bits(limbs), TypeKind::Int(_)) => {
                (code::WIDE_INTEGER, limbs.iter().map(|&limb| rotate_sign(limb as i64)).collect())
            }
            (ConstantKind::Bits(limbs), TypeKind::Float(Float::X86Extended)) => {
                (code::FLOAT, vec![limbs[1] << 48 | limbs[0] >> 16, limbs[0] & 0xFFFF])
            }
            (ConstantKind::Bits(limbs), _) => (code::FLOAT, limbs.to_vec()),
            (ConstantKind::Data(bytes), _) => {
                (code::DATA, bytes.chunks(data_width(types, constant.ty)?).map(little_endian).collect())
            }
            (ConstantKind::Aggregate(members), _) => {
                (code::AGGREGATE, members.iter().map(|&member| self.constants[member].into()).collect())
            }
            (ConstantKind::Expression(expression), _) => self.expression_record(expression),
            (ConstantKind::Asm(assembly), _) => {
                let mut fields = vec![self.ty(assembly.signature), assembly.side_effects.into()];
                for text in [&assembly.text, &assembly.constraints] {
                    fields.extend([text.len() as u64].into_iter().chain(text.iter().map(|&byte| byte.into())));
                }
                (code::ASSEMBLY, fields)
            }
        })
    }

    fn expression_record(&self, expression: &Instruction) -> (u32, Vec<u64>) {
        let typed = |operand: &Value| {
            operand.constant().map_or([0; 2], |it| [self.ty(self.module.constants[it].ty), self.constants[it].into()])
        };
        let operands: Vec<[u64; 2]> = expression.operands.iter().map(typed).collect();
        let flags = expression.flags.to_bitcode(expression.opcode);
        match (expression.opcode, &operands[..]) {
            (Opcode::ElementPointer { source }, _) => {
                let mut fields = vec![self.ty(source)];
                let code = match self.module.ranges.get((expression.location as usize).wrapping_sub(1)) {
                    Some(&bounds) => {
                        let types = &self.module.types;
                        let bits =
                            types.layout().pointer(types.space(types.scalar(expression.ty)).unwrap_or(0)).index_bits;
                        fields.extend([flags, bits.into()]);
                        push_range(&mut fields, bits.min(128), bounds.map(i128::from));
                        code::IN_RANGE_GEP
                    }
                    None if self.release.has(Feature::GepFlags) => {
                        fields.push(flags);
                        code::GEP
                    }
                    None if expression.flags.contains(Flags::IN_BOUNDS) => code::OLD_IN_BOUNDS_GEP,
                    None => code::OLD_GEP,
                };
                (code, [&fields, operands.as_flattened()].concat())
            }
            (Opcode::Cast(cast), &[[ty, value]]) => (code::CAST, vec![cast_code(cast, expression.flags), ty, value]),
            (Opcode::Int(op), &[[_, left], [_, right]]) if flags != 0 => {
                (code::BINARY, vec![op as u64, left, right, flags])
            }
            (Opcode::Int(op), &[[_, left], [_, right]]) => (code::BINARY, vec![op as u64, left, right]),
            (Opcode::Float(op), &[[_, left], [_, right]]) => (code::BINARY, vec![op as u64, left, right]),
            (Opcode::IntCompare(test), &[[ty, left], [_, right]]) => {
                (code::COMPARE, vec![ty, left, right, test as u64])
            }
            (Opcode::FloatCompare(test), &[[ty, left], [_, right]]) => {
                (code::COMPARE, vec![ty, left, right, test as u64])
            }
            (Opcode::FloatNegate, &[[_, value]]) => (code::UNARY, vec![0, value]),
            (Opcode::ExtractElement, _) => (code::EXTRACT_ELEMENT, operands.concat()),
            (Opcode::InsertElement, &[[_, vector], [_, element], [ty, index]]) => {
                (code::INSERT_ELEMENT, vec![vector, element, ty, index])
            }
            (Opcode::Shuffle, &[[ty, left], [_, right], [_, mask]]) => {
                (code::RESIZING_SHUFFLE, vec![ty, left, right, mask])
            }
            _ => (code::SELECT, operands.iter().map(|&[_, value]| value).collect()),
        }
    }
}
