//! Intel's video motion estimation.

use spivot_common::Result;
use spivot_common::registry::motion::Estimation;
use spivot_common::spirv::Op;

use super::Site;
use super::values::image_of;
use crate::code::{Id, Operand};

impl Site<'_, '_, '_> {
    pub(super) fn estimation(&mut self, estimation: Estimation) -> Result<Id> {
        let mut operands = self.arguments.clone();
        let builder = self.builder();
        let sampler_type = builder.code.types.other(Op::TypeSampler, &[]);
        if let Some(position) = operands.iter().position(|&operand| builder.ty(operand) == sampler_type) {
            let sampler = operands.remove(position);
            for image in &mut operands {
                if image_of(&builder.code, *image).is_some() {
                    let image_type = builder.ty(*image);
                    let ty = builder.code.types.other(Op::TypeVmeImageINTEL, &[Operand::Type(image_type)]);
                    *image = builder.op(Op::VmeImageINTEL, ty, &[*image, sampler]);
                }
            }
        }
        let (Some(common), Some(subject)) = (estimation.common, operands.last_mut()) else {
            return self.core(estimation.op, self.result, &operands);
        };
        let ty = builder.code.types.other(common.ty, &[]);
        *subject = self.core(common.to, ty, &[*subject])?;
        let value = self.core(estimation.op, if common.back.is_some() { ty } else { self.result }, &operands)?;
        common.back.map_or(Ok(value), |back| self.core(back, self.result, &[value]))
    }
}
