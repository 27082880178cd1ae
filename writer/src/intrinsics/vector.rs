//! Intrinsics that work across the lanes of a vector.

use spivot_common::Result;
use spivot_common::spirv::ClOp;
use spivot_llvm::ir::{FloatOp, IntOp, IntPredicate, TypeId, TypeKind, Value};

use crate::builder::{Int, LIMB_BITS};
use crate::code::{Id, Ids};
use crate::function::FunctionLowerer;

const COUNTER: Int = Int::scalar(32);

#[derive(Clone, Copy)]
pub enum VectorIntrinsic {
    Reduce(Reduction),
    PartialReduce(Reduction),
    Reverse,
    Splice { left: bool },
    Insert,
    Extract,
    Interleave,
    Deinterleave,
    Steps,
    ActiveLaneMask,
    TrailingZeroLanes,
    LastActive,
    Compress,
    Match,
    MatrixTranspose,
    MatrixMultiply,
}

#[derive(Clone, Copy)]
pub enum Reduction {
    Int(IntOp),
    IntExtreme(ClOp),
    Float(FloatOp),
    FloatNumber(ClOp),
    FloatExtreme { is_maximum: bool },
}

impl FunctionLowerer<'_, '_> {
    pub(super) fn lower_vector_intrinsic(
        &mut self,
        intrinsic: VectorIntrinsic,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Id> {
        use VectorIntrinsic::*;
        let inputs: Vec<Ids> = arguments.iter().map(|&argument| self.lanes(argument)).collect::<Result<_>>()?;
        let (module, count) = (self.module, self.module.types.lanes(ty).unwrap_or(1) as usize);
        let number = |index: usize| module.integer(arguments[index]).unwrap_or(0) as usize;
        let int = self.int_of(ty, 1);
        let lane_steps = match intrinsic {
            Compress => count * count,
            Splice { .. } if module.integer(arguments[2]).is_none() => count * count,
            Match => count * inputs[1].len(),
            MatrixMultiply => count * number(3),
            _ => inputs.iter().map(Ids::len).sum(),
        };
        let limbs = module.types.scalar_bits(ty).div_ceil(LIMB_BITS).max(1) as usize;
        let multiplies = matches!(intrinsic, MatrixMultiply | Reduce(Reduction::Int(IntOp::Mul)));
        self.builder.afford(lane_steps * if multiplies { limbs * limbs } else { limbs })?;
        let lanes: Ids = match intrinsic {
            // In order, from the start value if there is one.
            Reduce(reduction) => return Ok(self.reduce(reduction, ty, inputs.into_iter().flatten())),
            PartialReduce(reduction) => {
                let column = |lane: usize| inputs.iter().flatten().copied().skip(lane).step_by(count);
                (0..count).map(|lane| self.reduce(reduction, ty, column(lane))).collect()
            }
            Reverse => inputs[0].iter().rev().copied().collect(),
            Splice { left } => {
                let both = inputs[..2].concat();
                let start = |offset: usize| if left { offset.min(count) } else { count.saturating_sub(offset) };
                match module.integer(arguments[2]) {
                    Some(offset) => both[start(offset as usize)..][..count].into(),
                    None => {
                        let matches = self.builder.equals_each(inputs[2][0], count + 1);
                        let candidates =
                            |lane: usize| (0..=count).map(|offset| both[start(offset) + lane]).collect::<Ids>();
                        (0..count)
                            .map(|lane| self.builder.last_picked(both[lane], &matches, &candidates(lane)))
                            .collect()
                    }
                }
            }
            Insert => {
                let own = |lane: usize| inputs[1].get(lane.wrapping_sub(number(2))).unwrap_or(&inputs[0][lane]);
                (0..count).map(own).copied().collect()
            }
            Extract => inputs[0].iter().copied().cycle().skip(number(1) % inputs[0].len()).take(count).collect(),
            Interleave => (0..count).map(|lane| inputs[lane % inputs.len()][lane / inputs.len()]).collect(),
            Deinterleave => {
                let (factor, part) = (module.types.member_count(ty) as usize, module.types.member(ty, 0).0);
                let strided = |first: usize| inputs[0].iter().copied().skip(first).step_by(factor).collect::<Ids>();
                let parts: Ids =
                    (0..factor).map(|first| self.join_lanes(&strided(first), part)).collect::<Result<_>>()?;
                let whole = self.value_type(ty)?;
                return Ok(self.builder.compose(whole, &parts));
            }
            Steps => (0..count as i64).map(|lane| self.builder.int_constant(int, lane)).collect(),
            ActiveLaneMask => {
                let (index, base, end) = (self.int_of(self.type_of(arguments[0]), 1), inputs[0][0], inputs[1][0]);
                let start = self.builder.int_extreme(ClOp::u_min, index, base, end);
                let remaining = self.builder.int_op(IntOp::Sub, index, end, start);
                let wide = index.with_bits(index.bits.max(COUNTER.bits));
                let remaining = self.builder.int_resize(index, wide.bits, false, remaining);
                (0..count as i64)
                    .map(|lane| self.builder.int_compare_with(IntPredicate::Ugt, wide, remaining, lane))
                    .collect()
            }
            TrailingZeroLanes => {
                let lane = self.int_of(self.type_of(arguments[0]), 1);
                let is_set: Ids = inputs[0]
                    .iter()
                    .rev()
                    .map(|&one| self.builder.int_compare_with(IntPredicate::Ne, lane, one, 0))
                    .collect();
                let counts: Ids =
                    (0..=is_set.len() as i64).rev().map(|count| self.builder.int_constant(int, count)).collect();
                return Ok(self.builder.last_picked(counts[0], &is_set, &counts[1..]));
            }
            LastActive => return Ok(self.builder.last_picked(inputs[2][0], &inputs[1], &inputs[0])),
            Compress => {
                let (mut lanes, mut next) = (inputs[2].clone(), self.builder.u32(0));
                for (index, (&value, &is_active)) in inputs[0].iter().zip(&inputs[1]).enumerate() {
                    for (lane, is_next) in lanes.iter_mut().zip(self.builder.equals_each(next, index + 1)) {
                        let receives = self.builder.and(is_active, is_next);
                        *lane = self.builder.choose(receives, value, *lane);
                    }
                    let step = self.builder.int_resize(Int::scalar(1), COUNTER.bits, false, is_active);
                    next = self.builder.int_op(IntOp::Add, COUNTER, next, step);
                }
                lanes
            }
            Match => {
                let lane = self.int_of(self.type_of(arguments[0]), 1);
                let matches = |(&value, &is_active): (&Id, &Id)| {
                    let equal: Ids = inputs[1]
                        .iter()
                        .map(|&one| self.builder.int_compare(IntPredicate::Eq, lane, value, one))
                        .collect();
                    let any = self.reduce(Reduction::Int(IntOp::Or), ty, equal.into_iter());
                    self.builder.and(is_active, any)
                };
                inputs[0].iter().zip(&inputs[2]).map(matches).collect()
            }
            // Matrices are stored column by column.
            MatrixTranspose => {
                (0..count).map(|lane| inputs[0][lane / number(2) + lane % number(2) * number(1)]).collect()
            }
            MatrixMultiply => {
                let (rows, inner) = (number(2), number(3));
                let (multiply, add) = match module.types.kind(module.types.scalar(ty)) {
                    TypeKind::Float(_) => (Reduction::Float(FloatOp::Mul), Reduction::Float(FloatOp::Add)),
                    _ => (Reduction::Int(IntOp::Mul), Reduction::Int(IntOp::Add)),
                };
                let element = |lane: usize| {
                    let factors =
                        |step: usize| [inputs[0][lane % rows + step * rows], inputs[1][lane / rows * inner + step]];
                    let products: Ids =
                        (0..inner).map(|step| self.reduce(multiply, ty, factors(step).into_iter())).collect();
                    self.reduce(add, ty, products.into_iter())
                };
                (0..count).map(element).collect()
            }
        };
        self.join_lanes(&lanes, ty)
    }

    fn reduce(&mut self, reduction: Reduction, ty: TypeId, values: impl Iterator<Item = Id>) -> Id {
        let combine = |left, right| match reduction {
            Reduction::Int(op) => self.builder.int_op(op, self.int_of(ty, 1), left, right),
            Reduction::IntExtreme(op) => self.builder.int_extreme(op, self.int_of(ty, 1), left, right),
            Reduction::Float(op) => self.builder.float_op(op, self.real_of(ty, 1), left, right),
            Reduction::FloatNumber(op) => self.builder.opencl_math(op, self.real_of(ty, 1), &[left, right]),
            Reduction::FloatExtreme { is_maximum } => {
                self.builder.float_extreme(is_maximum, true, self.real_of(ty, 1), left, right)
            }
        };
        values.reduce(combine).expect("a vector has a lane")
    }
}
