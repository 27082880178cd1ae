//! OpenCL promises most group instructions only for scalars, and some only from 32 bits on. For an environment, any
//! other type goes lane by lane, or in a wider integer.

use spivot_common::Result;
use spivot_common::consumer::Requirement;
use spivot_common::spirv::{Op, Scope};

use super::Site;
use super::operands::passes_value;
use super::values::with_constant;
use crate::code::{Id, Ids, Ty};

impl Site<'_, '_, '_> {
    /// Gives `None` if the environment, or the lack of one, allows the instruction as it is.
    pub(super) fn with_promised_types(&mut self, op: Op, ty: Ty, values: &[Id]) -> Result<Option<Id>> {
        let (Some(environment), code) = (self.target().environment, &self.lowerer.builder.code) else {
            return Ok(None);
        };
        let is_second = passes_value(op) || matches!(op, Op::GroupNonUniformRotateKHR | Op::GroupNonUniformAllEqual);
        let position = if is_second { 1 } else { 2 };
        let Some((&value, scope)) = values.get(position).zip(values.first().and_then(|&it| code.known_bits(it))) else {
            return Ok(None);
        };
        let (lanes, bits) = (code.types.lanes(code.ty(value)), code.types.scalar_bits(ty));
        let is_narrow = code.types.is_int(ty) && bits < 32;
        let is_promised = match Requirement::of_group_type(op, Scope(scope as u32), lanes > 1, is_narrow) {
            None => op != Op::GroupNonUniformAllEqual || lanes == 1,
            Some(requirement) => requirement.features().any(|feature| environment.has(feature)),
        };
        if is_promised {
            return Ok(None);
        }
        let (mut values, scalar) = (Ids::from_slice(values), code.types.scalar(ty));
        if lanes > 1 {
            let mut results = Vec::new();
            for lane in 0..lanes {
                values[position] = self.builder().extract(value, lane);
                results.push(self.core(op, scalar, &values)?);
            }
            let builder = self.builder();
            return Ok(match op {
                Op::GroupNonUniformAllEqual => {
                    results.into_iter().reduce(|all, one| builder.binary(Op::LogicalAnd, all, one))
                }
                _ => Some(builder.compose(ty, &results)),
            });
        }
        // In the top bits, the number keeps its order, and the start of an exclusive scan is right too.
        let shift = if op == Op::GroupIMulKHR { 0 } else { u64::from(32 - bits) };
        let wide = self.builder().op(Op::UConvert, Ty::U32, &[value]);
        values[position] = with_constant(self.builder(), Op::ShiftLeftLogical, wide, shift);
        let result = self.core(op, Ty::U32, &values)?;
        let low = with_constant(self.builder(), Op::ShiftRightLogical, result, shift);
        Ok(Some(self.builder().op(Op::UConvert, ty, &[low])))
    }
}
