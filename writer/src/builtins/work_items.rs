//! Functions that read a builtin variable.

use spivot_common::Result;
use spivot_common::registry::{Variable, VariableType};
use spivot_common::spirv::{BuiltIn, Op};

use super::Site;
use super::values::resize;
use crate::builder::Builder;
use crate::code::{Id, Ids, Operand, Ty};

impl Site<'_, '_, '_> {
    /// `lane` is the dimension that the name says. Only OpenCL C's functions define what lies beyond the third.
    pub(super) fn work_item(&mut self, builtin: BuiltIn, lane: Option<u32>, in_opencl: bool) -> Result<Id> {
        let (result, variable, whole) = (self.result, Variable::of(builtin), self.builtin_variable(builtin)?);
        let dimension = lane.map(|lane| self.lowerer.builder.u32(lane));
        let dimensions: Ids = dimension.into_iter().chain(self.arguments.iter().copied()).collect();
        let ty = self.builder().ty(whole);
        let builder = &self.lowerer.builder;
        let is_count = |ty| builder.code.types.is_int(ty) && builder.code.types.lanes(ty) == 1;
        let value = match dimensions[..] {
            [] if ty == Ty::BOOL && (result == ty || is_count(result)) => return Ok(self.adapt(whole, result)),
            [] if builder.code.types.is_int(result)
                && builder.code.types.lanes(result) == builder.code.types.lanes(ty) =>
            {
                whole
            }
            [dimension] if builder.code.types.lanes(ty) > 1 && is_count(result) && is_count(builder.ty(dimension)) => {
                let beyond = match variable.map(|variable| variable.ty) {
                    Some(VariableType::Dimensions { beyond }) => beyond,
                    _ => 0,
                };
                lane_of(self.builder(), whole, dimension, beyond, in_opencl)
            }
            _ => return Err(self.impossible()),
        };
        Ok(resize(self.builder(), value, result))
    }
}

fn lane_of(builder: &mut Builder, whole: Id, dimension: Id, beyond: u32, checked: bool) -> Id {
    let ty = builder.ty(whole);
    let (scalar, lanes) = (builder.code.types.scalar(ty), u64::from(builder.code.types.lanes(ty)));
    let beyond = builder.constant(scalar, beyond.into());
    match builder.code.known_bits(dimension) {
        Some(lane) if lane < lanes => {
            builder.emit(Op::CompositeExtract, scalar, &[whole.into(), Operand::Literal(lane as u32)])
        }
        Some(_) => beyond,
        None if checked => {
            let count = builder.constant(builder.ty(dimension), lanes);
            let exists = builder.test(Op::ULessThan, &[dimension, count]);
            // An index beyond the vector is undefined behaviour, even if the result goes unused.
            let first = builder.constant(builder.ty(dimension), 0);
            let index = builder.select(exists, dimension, first);
            let lane = builder.op(Op::VectorExtractDynamic, scalar, &[whole, index]);
            builder.select(exists, lane, beyond)
        }
        None => builder.op(Op::VectorExtractDynamic, scalar, &[whole, dimension]),
    }
}
