//! The types that LLVM spells as `target("spirv.*")`: images, matrices and other handles.

use spivot_common::spirv::grammar::Category;
use spivot_common::spirv::{Op, OperandKind};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{self, TypeId, TypeKind};

use super::ModuleLowerer;
use crate::code::{Operand, Operands, Ty, Type};

pub(super) fn is_sampled_image(ty: &ir::Type) -> bool {
    matches!(&ty.kind, TypeKind::Target(target) if target.name == "spirv.SampledImage")
}

impl ModuleLowerer<'_, '_> {
    /// Whether the IR has sampled images as values. OpenCL C has none: each call combines an image and a sampler itself.
    pub fn has_sampled_images(&self) -> bool {
        self.state.has_sampled_images
    }

    /// `target("spirv.X", types, integers)` is `OpTypeX` with those operands.
    pub(super) fn target_type(&mut self, name: &str, types: &[TypeId], integers: &[u32]) -> Result<Option<Ty>> {
        let name = name.strip_prefix("spirv.").map(|name| if name == "SignedImage" { "Image" } else { name });
        let Some(op) = name.and_then(|name| Op::from_name(&format!("Type{name}"))) else { return Ok(None) };
        if matches!(op, Op::TypeSampledImage | Op::TypeVmeImageINTEL) {
            let image = self.target_type("spirv.Image", types, integers)?;
            return Ok(image.map(|image| self.builder.code.types.other(op, &[Operand::Type(image)])));
        }
        let specs = op.info().map_or(&[][..], |info| info.operands());
        let is_structural = op.0 < Op::TypeEvent.0 && !matches!(op, Op::TypeImage | Op::TypeSampler);
        let omits_access = usize::from(op == Op::TypeImage && specs.len() == types.len() + integers.len() + 1);
        if is_structural || specs.len() != types.len() + integers.len() + omits_access {
            return Ok(None);
        }
        let mut operands: Operands =
            types.iter().map(|&ty| self.value_type(ty).map(Operand::Type)).collect::<Result<_>>()?;
        match op {
            Op::TypeCooperativeMatrixKHR => self.check_matrix(&operands, integers)?,
            Op::TypeImage => self.check_image(&operands, integers)?,
            _ => {}
        }
        for (spec, &integer) in specs[types.len()..].iter().zip(integers) {
            operands.push(match spec.kind.category() {
                Category::Id => self.builder.u32(integer).into(),
                Category::Literal => Operand::Literal(integer),
                _ => Operand::Enum(spec.kind, integer),
            });
        }
        operands.extend((0..omits_access).map(|_| Operand::Enum(OperandKind::AccessQualifier, 0)));
        Ok(Some(self.builder.code.types.other(op, &operands)))
    }

    fn check_matrix(&self, types: &[Operand], integers: &[u32]) -> Result<()> {
        let is_number = |ty| matches!(self.builder.code.types[ty], Type::Int(_) | Type::Float(..));
        match (types, integers) {
            (&[Operand::Type(component)], [2 | 3, (1..), (1..), 0..=2]) if is_number(component) => Ok(()),
            _ => Err(Error::invalid("a `spirv.CooperativeMatrixKHR` has impossible parameters")
                .with_help("expected a type of number, the scope 2 (work-group) or 3 (sub-group), rows, columns, and a use up to 2")),
        }
    }

    fn check_image(&self, types: &[Operand], integers: &[u32]) -> Result<()> {
        let is_texel = |ty| {
            ty == Ty::VOID || matches!(self.builder.code.types[ty], Type::Int(8 | 16 | 32 | 64) | Type::Float(_, None))
        };
        match (types, integers) {
            (&[Operand::Type(texel)], [0..=5, 0..=2, 0..=1, 0..=1, 0..=2, ..]) if is_texel(texel) => Ok(()),
            _ => Err(Error::invalid("a `spirv.Image` has impossible parameters")
                .with_help("expected `void` or a type of number, and then the operands of OpTypeImage")),
        }
    }
}
