//! The module's constants.

use super::super::codes::constant as code;
use super::super::rotate_sign;
use super::{Encoder, WIDTH};
use crate::Feature;
use crate::bitstream::Writer;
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
            (ConstantKind::Variable(_) | ConstantKind::Function(_), _) => return None,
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
        match (expression.opcode, &operands[..]) {
            (Opcode::ElementPointer { source }, _) => {
                // In bounds, an address does not wrap either, and the newer record says both.
                let (code, flags): (_, &[u64]) =
                    match (self.release.has(Feature::ConstantGepFlags), expression.flags.contains(Flags::IN_BOUNDS)) {
                        (true, true) => (code::GEP, &[3]),
                        (true, false) => (code::GEP, &[0]),
                        (false, true) => (code::OLD_IN_BOUNDS_GEP, &[]),
                        (false, false) => (code::OLD_GEP, &[]),
                    };
                (code, [&[self.ty(source)], flags, operands.as_flattened()].concat())
            }
            (Opcode::Cast(cast), &[[ty, value]]) => (code::CAST, vec![cast as u64, ty, value]),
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
