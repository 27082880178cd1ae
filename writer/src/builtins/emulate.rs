//! What stands in for an instruction that the target lacks.

use spivot_common::registry::semantics;
use spivot_common::spirv::{BuiltIn, ClOp, GroupOperation, Op, Scope};
use spivot_llvm::ir::Float;

use super::Site;
use super::values::{resize, truth, with_constant};
use crate::builder::{Builder, Int, Real};
use crate::code::{Id, Ids, Ty};

/// A sub-group whose invocations all take part can use the non-uniform instruction.
const NON_UNIFORM: [(Op, Op); 5] = [
    (Op::GroupIMulKHR, Op::GroupNonUniformIMul),
    (Op::GroupFMulKHR, Op::GroupNonUniformFMul),
    (Op::GroupBitwiseAndKHR, Op::GroupNonUniformBitwiseAnd),
    (Op::GroupBitwiseOrKHR, Op::GroupNonUniformBitwiseOr),
    (Op::GroupBitwiseXorKHR, Op::GroupNonUniformBitwiseXor),
];

impl Site<'_, '_, '_> {
    /// Gives `None` where nothing that the target has can do the job.
    pub(super) fn emulated(&mut self, op: Op, ty: Ty, values: &[Id]) -> Option<Id> {
        let address = self.lowerer.builder.size_type;
        let builder = self.builder();
        let fits_opencl = matches!(builder.code.types.lanes(ty), 1..=4 | 8 | 16);
        Some(match (op, values) {
            (Op::BitReverse, &[value]) => {
                let int = Int { bits: builder.code.types.scalar_bits(ty), lanes: builder.code.types.lanes(ty) };
                self.lowerer.builder.reverse_groups(int, 1, value)
            }
            (Op::BitFieldInsert, &[base, field, offset, count]) => insert_field(builder, base, field, offset, count),
            (Op::BitFieldSExtract, &[base, offset, count]) => {
                extract_field(builder, Op::ShiftRightArithmetic, base, offset, count)
            }
            (Op::BitFieldUExtract, &[base, offset, count]) => {
                extract_field(builder, Op::ShiftRightLogical, base, offset, count)
            }
            (Op::SDot | Op::UDot | Op::SUDot, _) => dot(builder, op, ty, values),
            (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, &[_, _, onto, ..]) => {
                let product = dot(builder, op, ty, values);
                builder.opencl(
                    if op == Op::UDotAccSat { ClOp::u_add_sat } else { ClOp::s_add_sat },
                    ty,
                    &[product, onto],
                )
            }
            (Op::FmaKHR | Op::FSigmoidINTEL, _) if !fits_opencl => return None,
            (Op::FmaKHR, _) => builder.opencl(ClOp::fma, ty, values),
            (Op::FSigmoidINTEL, &[value])
                if let Some(float) = [(Ty::F16, Float::Half), (Ty::F32, Float::Single), (Ty::F64, Float::Double)]
                    .iter()
                    .find(|row| row.0 == builder.code.types.scalar(ty)) =>
            {
                let one = builder.power_of_two(Real { float: float.1, lanes: builder.code.types.lanes(ty) }, 0, false);
                let negated = builder.op(Op::FNegate, ty, &[value]);
                let power = builder.opencl(ClOp::exp, ty, &[negated]);
                let divisor = builder.binary(Op::FAdd, one, power);
                builder.binary(Op::FDiv, one, divisor)
            }
            (Op::CooperativeMatrixPrefetchINTEL, &[first, ..]) => first,
            (Op::ExpectKHR, &[value, _]) => value,
            (Op::AssumeTrueKHR | Op::SubgroupBlockPrefetchINTEL | Op::Subgroup2DBlockPrefetchINTEL, &[first, ..]) => {
                first
            }
            (Op::PtrEqual | Op::PtrNotEqual, &[left, right]) => {
                let sides = [left, right].map(|pointer| builder.op(Op::ConvertPtrToU, address, &[pointer]));
                builder.test(if op == Op::PtrEqual { Op::IEqual } else { Op::INotEqual }, &sides)
            }
            (Op::ConvertBF16ToFINTEL, &[bits]) => {
                let words = builder.code.types.shaped_like(Ty::U32, ty);
                let low = resize(builder, bits, words);
                let high = with_constant(builder, Op::ShiftLeftLogical, low, 16);
                builder.bitcast(high, ty)
            }
            (Op::ConvertFToBF16INTEL, &[value]) => {
                let rounded = round_fraction(builder, value, 16);
                let low = with_constant(builder, Op::ShiftRightLogical, rounded, 16);
                resize(builder, low, ty)
            }
            (Op::RoundFToTF32INTEL, &[value]) => {
                let rounded = round_fraction(builder, value, 13);
                let cleared = with_constant(builder, Op::BitwiseAnd, rounded, !0x1fff);
                builder.bitcast(cleared, ty)
            }
            (Op::ControlBarrierArriveINTEL, &[_, scope, ordering]) => {
                builder.op(Op::MemoryBarrier, ty, &[scope, ordering])
            }
            (Op::ControlBarrierWaitINTEL, &[group, scope, ordering]) => {
                let storage = builder.code.known_bits(ordering).map(|bits| bits as u32 & !semantics::ORDERS);
                let ordering = storage.map_or(ordering, |storage| builder.u32(storage | semantics::SEQUENTIAL));
                builder.op(Op::ControlBarrier, ty, &[group, scope, ordering])
            }
            (Op::GroupLogicalAndKHR | Op::GroupLogicalOrKHR | Op::GroupLogicalXorKHR, &[scope, operation, flag]) => {
                let (flag, count) = (self.adapt(flag, Ty::U32), op == Op::GroupLogicalXorKHR);
                let on_integers = if op == Op::GroupLogicalAndKHR {
                    Op::GroupUMin
                } else if count {
                    Op::GroupIAdd
                } else {
                    Op::GroupUMax
                };
                let total = self.core(on_integers, Ty::U32, &[scope, operation, flag]).ok()?;
                let total = if count { with_constant(self.builder(), Op::BitwiseAnd, total, 1) } else { total };
                truth(self.builder(), total, false)
            }
            _ => return self.emulated_in_sub_group(op, ty, values),
        })
    }

    fn emulated_in_sub_group(&mut self, op: Op, ty: Ty, values: &[Id]) -> Option<Id> {
        let is_sub_group = values.first().and_then(|&scope| self.lowerer.builder.code.known_bits(scope))
            == Some(Scope::Subgroup.0.into());
        match (op, values) {
            (Op::SubgroupShuffleINTEL, &[value, lane]) => self.shuffle(value, lane),
            (Op::SubgroupShuffleXorINTEL, &[value, mask]) => {
                let own = self.sub_group_variable(BuiltIn::SubgroupLocalInvocationId)?;
                let lane = self.builder().binary(Op::BitwiseXor, own, mask);
                self.shuffle(value, lane)
            }
            (Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL, &[low, high, distance]) => {
                let (own, size) = self.lane_and_size()?;
                let builder = self.builder();
                let start =
                    if op == Op::SubgroupShuffleUpINTEL { builder.binary(Op::ISub, size, distance) } else { distance };
                let index = builder.binary(Op::IAdd, own, start);
                let (lane, in_low) =
                    (builder.binary(Op::UMod, index, size), builder.test(Op::ULessThan, &[index, size]));
                let (low, high) = (self.shuffle(low, lane)?, self.shuffle(high, lane)?);
                Some(self.builder().select(in_low, low, high))
            }
            (Op::GroupNonUniformRotateKHR, &[_, value, distance, ref cluster @ ..]) if is_sub_group => {
                let own = self.sub_group_variable(BuiltIn::SubgroupLocalInvocationId)?;
                let size = cluster.first().copied().or_else(|| self.sub_group_variable(BuiltIn::SubgroupMaxSize))?;
                let builder = self.builder();
                let [size, distance] = [size, distance].map(|count| resize(builder, count, Ty::U32));
                let (mask, moved) =
                    (with_constant(builder, Op::ISub, size, 1), builder.binary(Op::IAdd, own, distance));
                let lane = builder.opencl(ClOp::bitselect, Ty::U32, &[own, moved, mask]);
                self.shuffle(value, lane)
            }
            (Op::SubgroupBlockReadINTEL, &[pointer]) => {
                let element = self.builder().code.types.scalar(ty);
                let lanes: Ids =
                    self.block_addresses(pointer, ty)?.into_iter().map(|address| self.load(address, element)).collect();
                Some(if element == ty { lanes[0] } else { self.builder().compose(ty, &lanes) })
            }
            (Op::SubgroupBlockWriteINTEL, &[pointer, value]) => {
                let ty = self.builder().ty(value);
                let lanes = if self.builder().code.types.lanes(ty) == 1 {
                    Ids::from_slice(&[value])
                } else {
                    self.builder().members(value)
                };
                self.block_addresses(pointer, ty)?
                    .into_iter()
                    .zip(lanes)
                    .map(|(address, lane)| self.store(address, lane))
                    .fold(None, |_, last| Some(last))
            }
            (_, &[_, operation, _])
                if is_sub_group
                    && self.builder().code.known_bits(operation)? < GroupOperation::ClusteredReduce.0.into() =>
            {
                self.core(NON_UNIFORM.iter().find(|row| row.0 == op)?.1, ty, values).ok()
            }
            _ => None,
        }
    }

    fn sub_group_variable(&mut self, builtin: BuiltIn) -> Option<Id> {
        self.builtin_variable(builtin).ok()
    }

    fn lane_and_size(&mut self) -> Option<(Id, Id)> {
        Some((
            self.sub_group_variable(BuiltIn::SubgroupLocalInvocationId)?,
            self.sub_group_variable(BuiltIn::SubgroupMaxSize)?,
        ))
    }

    /// Takes a value from another work-item. Drivers shuffle only scalars, so a vector goes lane by lane.
    fn shuffle(&mut self, value: Id, lane: Id) -> Option<Id> {
        let builder = self.builder();
        let (scope, ty) = (builder.u32(Scope::Subgroup.0), builder.ty(value));
        if builder.code.types.lanes(ty) == 1 {
            return self.core(Op::GroupNonUniformShuffle, ty, &[scope, value, lane]).ok();
        }
        let members =
            builder.members(value).into_iter().map(|member| self.shuffle(member, lane)).collect::<Option<Ids>>()?;
        Some(self.builder().compose(ty, &members))
    }

    /// A block holds the first element of every invocation, then the second of each, and so on.
    fn block_addresses(&mut self, pointer: Id, ty: Ty) -> Option<Ids> {
        let (own, size) = self.lane_and_size()?;
        let (element, lanes) = (self.builder().code.types.scalar(ty), self.builder().code.types.lanes(ty));
        let mut addresses = Ids::from_slice(&[self.offset(pointer, element, own)]);
        for lane in 1..lanes as usize {
            addresses.push(self.offset(addresses[lane - 1], element, size));
        }
        Some(addresses)
    }
}

/// An offset or a count in every lane of `ty`.
fn spread(builder: &mut Builder, count: Id, ty: Ty) -> Id {
    let count = resize(builder, count, builder.code.types.scalar(ty));
    builder.splat(count, builder.code.types.lanes(ty))
}

/// Selects `empty` for a field of no bits, for which `value` has shifted by its whole width.
fn unless_empty(builder: &mut Builder, count: Id, empty: Id, value: Id) -> Id {
    let zero = builder.null(builder.ty(count));
    let is_empty = builder.test(Op::IEqual, &[count, zero]);
    builder.select(is_empty, empty, value)
}

fn bits_beyond(builder: &mut Builder, count: Id) -> Id {
    let width = builder.constant(builder.ty(count), builder.code.types.scalar_bits(builder.ty(count)).into());
    builder.binary(Op::ISub, width, count)
}

fn extract_field(builder: &mut Builder, shift_right: Op, base: Id, offset: Id, count: Id) -> Id {
    let ty = builder.ty(base);
    let [offset, count] = [offset, count].map(|number| spread(builder, number, ty));
    let beyond = bits_beyond(builder, count);
    let above = builder.binary(Op::ISub, beyond, offset);
    let at_top = builder.binary(Op::ShiftLeftLogical, base, above);
    let (field, zero) = (builder.binary(shift_right, at_top, beyond), builder.null(ty));
    unless_empty(builder, count, zero, field)
}

fn insert_field(builder: &mut Builder, base: Id, field: Id, offset: Id, count: Id) -> Id {
    let ty = builder.ty(base);
    let [offset, count] = [offset, count].map(|number| spread(builder, number, ty));
    let (ones, beyond) = (builder.constant(ty, u64::MAX), bits_beyond(builder, count));
    let low_mask = builder.binary(Op::ShiftRightLogical, ones, beyond);
    let [mask, field] = [low_mask, field].map(|bits| builder.binary(Op::ShiftLeftLogical, bits, offset));
    let merged = builder.opencl(ClOp::bitselect, ty, &[base, field, mask]);
    unless_empty(builder, count, base, merged)
}

fn dot(builder: &mut Builder, op: Op, ty: Ty, values: &[Id]) -> Id {
    let signs = [op != Op::UDot && op != Op::UDotAccSat, op == Op::SDot || op == Op::SDotAccSat];
    let [left, right] = [0, 1].map(|side| {
        let bytes = builder.code.types.vector(Ty::U8, 4);
        let vector = if builder.code.types.lanes(builder.ty(values[side])) == 1 {
            builder.bitcast(values[side], bytes)
        } else {
            values[side]
        };
        let shape = builder.ty(vector);
        let wide = builder.code.types.shaped_like(ty, shape);
        if wide == builder.ty(vector) {
            vector
        } else {
            builder.op(if signs[side] { Op::SConvert } else { Op::UConvert }, wide, &[vector])
        }
    });
    let products = builder.binary(Op::IMul, left, right);
    builder
        .members(products)
        .into_iter()
        .reduce(|sum, product| builder.binary(Op::IAdd, sum, product))
        .unwrap_or(products)
}

/// The bits of a `float`, rounded to nearest even so that the lowest `dropped` can go. A NaN stays one.
fn round_fraction(builder: &mut Builder, value: Id, dropped: u64) -> Id {
    let shape = builder.ty(value);
    let words = builder.code.types.shaped_like(Ty::U32, shape);
    let bits = builder.bitcast(value, words);
    let kept = with_constant(builder, Op::ShiftRightLogical, bits, dropped);
    let odd = with_constant(builder, Op::BitwiseAnd, kept, 1);
    let bias = with_constant(builder, Op::IAdd, odd, (1 << (dropped - 1)) - 1);
    let (rounded, quiet) =
        (builder.binary(Op::IAdd, bits, bias), with_constant(builder, Op::BitwiseOr, bits, 0x40_0000));
    let is_nan = builder.test(Op::IsNan, &[value]);
    builder.select(is_nan, quiet, rounded)
}
