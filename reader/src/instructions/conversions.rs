//! Conversions with the default rounding and no saturation.

use spivot_common::Result;
use spivot_common::spirv::binary::Instruction;
use spivot_common::spirv::{Decoration, Op};
use spivot_llvm::ir::{Cast, Float, TypeId, Value};

use crate::function::FunctionReader;
use crate::module::{TypeInfo, TypeKind};

impl<'a> FunctionReader<'_, 'a> {
    pub(super) fn convert(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        if !matches!(inst.op, Op::Bitcast | Op::CopyObject) && self.needs_builtin(inst)? {
            return self.call_builtin(inst);
        }
        let ([operand], to) = (self.operands(inst)?, self.module.llvm_type(inst.ty)?);
        if b.type_of(operand) == to || inst.op == Op::CopyObject {
            return self.define_alias(inst, operand);
        }
        let value = match inst.op {
            Op::Bitcast => self.bitcast(operand, self.module.type_of(inst.operands[0])?, self.module.ty(inst.ty)?)?,
            Op::UConvert => self.resize(operand, to, Cast::ZExt)?,
            Op::SConvert => self.resize(operand, to, Cast::SExt)?,
            Op::FConvert => self.convert_float(operand, self.module.ty(inst.ty)?)?,
            Op::ConvertFToU => b.cast(Cast::FPToUI, operand, to)?,
            Op::ConvertFToS => b.cast(Cast::FPToSI, operand, to)?,
            Op::ConvertUToF => b.cast(Cast::UIToFP, operand, to)?,
            Op::ConvertSToF => b.cast(Cast::SIToFP, operand, to)?,
            Op::ConvertPtrToU => b.cast(Cast::PtrToInt, operand, to)?,
            Op::ConvertUToPtr => b.cast(Cast::IntToPtr, operand, to)?,
            _ => b.cast(Cast::AddrSpaceCast, operand, to)?,
        };
        self.define(inst, value)
    }

    /// Whether the conversion rounds, saturates or involves a float that LLVM lacks, or gives an image's index.
    fn needs_builtin(&self, inst: &Instruction<'a>) -> Result<bool> {
        let is_tiny = |ty| self.module.scalar(ty).map(|ty| matches!(ty.kind, TypeKind::Float { bits: ..=8, .. }));
        let kinds = [Decoration::FPRoundingMode, Decoration::SaturatedConversion];
        Ok(self.module.decorations(inst.id).iter().any(|decorated| kinds.contains(&decorated.kind))
            || inst.op == Op::ConvertPtrToU && self.module.type_of(inst.operand(0)?)?.kind.is_surface()
            || is_tiny(self.module.ty(inst.ty)?)?
            || is_tiny(self.module.type_of(inst.operand(0)?)?)?)
    }

    /// Truncates an integer, widens it with `extension`, or leaves it as it is.
    pub fn resize(&self, value: Value, to: TypeId, extension: Cast) -> Result<Value> {
        let b = self.builder;
        if b.type_of(value) == to {
            return Ok(value);
        }
        Ok(b.cast(extension, value, to).or_else(|_| b.cast(Cast::Trunc, value, to))?)
    }

    /// `half` and `bfloat` have one width, and meet in `float`.
    fn convert_float(&self, value: Value, to: TypeInfo<'a>) -> Result<Value> {
        let b = self.builder;
        if let Ok(direct) = b.cast(Cast::FPExt, value, to.llvm).or_else(|_| b.cast(Cast::FPTrunc, value, to.llvm)) {
            return Ok(direct);
        }
        let wide = b.cast(Cast::FPExt, value, self.shaped_like(to, b.float_type(Float::Single))?)?;
        Ok(b.cast(Cast::FPTrunc, wide, to.llvm)?)
    }

    /// LLVM's `bitcast` takes no pointers, so they pass through an integer of their width.
    fn bitcast(&self, mut value: Value, from: TypeInfo<'a>, to: TypeInfo<'a>) -> Result<Value> {
        let b = self.builder;
        let is_pointer = |ty| self.module.scalar(ty).map(|ty| matches!(ty.kind, TypeKind::Pointer { .. }));
        let (from_pointer, to_pointer) = (is_pointer(from)?, is_pointer(to)?);
        if from_pointer && to_pointer {
            return Ok(b.cast(Cast::AddrSpaceCast, value, to.llvm)?);
        }
        if from_pointer {
            value = b.cast(Cast::PtrToInt, value, self.shaped_like(from, self.module.size_type())?)?;
        }
        let bits = if to_pointer { self.shaped_like(to, self.module.size_type())? } else { to.llvm };
        if b.type_of(value) != bits {
            value = b.cast(Cast::BitCast, value, bits)?;
        }
        Ok(if to_pointer { b.cast(Cast::IntToPtr, value, to.llvm)? } else { value })
    }

    /// A vector of `scalar` if `model` is a vector, with as many components; else `scalar`.
    pub fn shaped_like(&self, model: TypeInfo<'a>, scalar: TypeId) -> Result<TypeId> {
        Ok(if let TypeKind::Vector { count, .. } = model.kind {
            self.builder.vector_type(scalar, count)?
        } else {
            scalar
        })
    }
}
