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
        let address = self.lowerer.code.size_type;
        let code = self.code();
        let fits_opencl = matches!(code.types.lanes(ty), 1..=4 | 8 | 16);
        Some(match (op, values) {
            (Op::BitReverse, &[value]) => {
                let int = Int { bits: code.types.scalar_bits(ty), lanes: code.types.lanes(ty) };
                self.lowerer.code.reverse_groups(int, 1, value)
            }
            (Op::BitFieldInsert, &[base, field, offset, count]) => insert_field(code, base, field, offset, count),
            (Op::BitFieldSExtract, &[base, offset, count]) => {
                extract_field(code, Op::ShiftRightArithmetic, base, offset, count)
            }
            (Op::BitFieldUExtract, &[base, offset, count]) => {
                extract_field(code, Op::ShiftRightLogical, base, offset, count)
            }
            (Op::SDot | Op::UDot | Op::SUDot, _) => dot(code, op, ty, values),
            (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, &[_, _, onto, ..]) => {
                let product = dot(code, op, ty, values);
                code.opencl(if op == Op::UDotAccSat { ClOp::u_add_sat } else { ClOp::s_add_sat }, ty, &[product, onto])
            }
            (Op::FmaKHR | Op::FSigmoidINTEL, _) if !fits_opencl => return None,
            (Op::FmaKHR, _) => code.opencl(ClOp::fma, ty, values),
            (Op::FSigmoidINTEL, &[value])
                if let Some(float) = [(Ty::F16, Float::Half), (Ty::F32, Float::Single), (Ty::F64, Float::Double)]
                    .iter()
                    .find(|row| row.0 == code.types.scalar(ty)) =>
            {
                let one = code.power_of_two(Real { float: float.1, lanes: code.types.lanes(ty) }, 0, false);
                let negated = code.op(Op::FNegate, ty, &[value]);
                let power = code.opencl(ClOp::exp, ty, &[negated]);
                let divisor = code.binary(Op::FAdd, one, power);
                code.binary(Op::FDiv, one, divisor)
            }
            (Op::CooperativeMatrixPrefetchINTEL, &[first, ..]) => first,
            (Op::ExpectKHR, &[value, _]) => value,
            (Op::AssumeTrueKHR | Op::SubgroupBlockPrefetchINTEL | Op::Subgroup2DBlockPrefetchINTEL, &[first, ..]) => {
                first
            }
            (Op::PtrEqual | Op::PtrNotEqual, &[left, right]) => {
                let sides = [left, right].map(|pointer| code.op(Op::ConvertPtrToU, address, &[pointer]));
                code.test(if op == Op::PtrEqual { Op::IEqual } else { Op::INotEqual }, &sides)
            }
            (Op::ConvertBF16ToFINTEL, &[bits]) => {
                let words = code.types.shaped_like(Ty::U32, ty);
                let low = resize(code, bits, words);
                let high = with_constant(code, Op::ShiftLeftLogical, low, 16);
                code.bitcast(high, ty)
            }
            (Op::ConvertFToBF16INTEL, &[value]) => {
                let rounded = round_fraction(code, value, 16);
                let low = with_constant(code, Op::ShiftRightLogical, rounded, 16);
                resize(code, low, ty)
            }
            (Op::RoundFToTF32INTEL, &[value]) => {
                let rounded = round_fraction(code, value, 13);
                let cleared = with_constant(code, Op::BitwiseAnd, rounded, !0x1fff);
                code.bitcast(cleared, ty)
            }
            (Op::ControlBarrierArriveINTEL, &[_, scope, ordering]) => {
                code.op(Op::MemoryBarrier, ty, &[scope, ordering])
            }
            (Op::ControlBarrierWaitINTEL, &[group, scope, ordering]) => {
                let storage = code.known_bits(ordering).map(|bits| bits as u32 & !semantics::ORDERS);
                let ordering = storage.map_or(ordering, |storage| code.u32(storage | semantics::SEQUENTIAL));
                code.op(Op::ControlBarrier, ty, &[group, scope, ordering])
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
                let total = if count { with_constant(self.code(), Op::BitwiseAnd, total, 1) } else { total };
                truth(self.code(), total, false)
            }
            _ => return self.emulated_in_sub_group(op, ty, values),
        })
    }

    fn emulated_in_sub_group(&mut self, op: Op, ty: Ty, values: &[Id]) -> Option<Id> {
        let is_sub_group =
            values.first().and_then(|&scope| self.lowerer.code.known_bits(scope)) == Some(Scope::Subgroup.0.into());
        match (op, values) {
            (Op::SubgroupShuffleINTEL, &[value, lane]) => self.shuffle(value, lane),
            (Op::SubgroupShuffleXorINTEL, &[value, mask]) => {
                let own = self.sub_group_variable(BuiltIn::SubgroupLocalInvocationId)?;
                let lane = self.code().binary(Op::BitwiseXor, own, mask);
                self.shuffle(value, lane)
            }
            (Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL, &[low, high, distance]) => {
                let (own, size) = self.lane_and_size()?;
                let code = self.code();
                let start =
                    if op == Op::SubgroupShuffleUpINTEL { code.binary(Op::ISub, size, distance) } else { distance };
                let index = code.binary(Op::IAdd, own, start);
                let (lane, in_low) = (code.binary(Op::UMod, index, size), code.test(Op::ULessThan, &[index, size]));
                let (low, high) = (self.shuffle(low, lane)?, self.shuffle(high, lane)?);
                Some(self.code().select(in_low, low, high))
            }
            (Op::GroupNonUniformRotateKHR, &[_, value, distance, ref cluster @ ..]) if is_sub_group => {
                let own = self.sub_group_variable(BuiltIn::SubgroupLocalInvocationId)?;
                let size = cluster.first().copied().or_else(|| self.sub_group_variable(BuiltIn::SubgroupMaxSize))?;
                let code = self.code();
                let [size, distance] = [size, distance].map(|count| resize(code, count, Ty::U32));
                let (mask, moved) = (with_constant(code, Op::ISub, size, 1), code.binary(Op::IAdd, own, distance));
                let lane = code.opencl(ClOp::bitselect, Ty::U32, &[own, moved, mask]);
                self.shuffle(value, lane)
            }
            (Op::SubgroupBlockReadINTEL, &[pointer]) => {
                let element = self.code().types.scalar(ty);
                let lanes: Ids =
                    self.block_addresses(pointer, ty)?.into_iter().map(|address| self.load(address, element)).collect();
                Some(if element == ty { lanes[0] } else { self.code().compose(ty, &lanes) })
            }
            (Op::SubgroupBlockWriteINTEL, &[pointer, value]) => {
                let ty = self.code().ty(value);
                let lanes = if self.code().types.lanes(ty) == 1 {
                    Ids::from_slice(&[value])
                } else {
                    self.code().members(value)
                };
                self.block_addresses(pointer, ty)?
                    .into_iter()
                    .zip(lanes)
                    .map(|(address, lane)| self.store(address, lane))
                    .fold(None, |_, last| Some(last))
            }
            (_, &[_, operation, _])
                if is_sub_group && self.code().known_bits(operation)? < GroupOperation::ClusteredReduce.0.into() =>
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
        let code = self.code();
        let (scope, ty) = (code.u32(Scope::Subgroup.0), code.ty(value));
        if code.types.lanes(ty) == 1 {
            return self.core(Op::GroupNonUniformShuffle, ty, &[scope, value, lane]).ok();
        }
        let members =
            code.members(value).into_iter().map(|member| self.shuffle(member, lane)).collect::<Option<Ids>>()?;
        Some(self.code().compose(ty, &members))
    }

    /// A block holds the first element of every invocation, then the second of each, and so on.
    fn block_addresses(&mut self, pointer: Id, ty: Ty) -> Option<Ids> {
        let (own, size) = self.lane_and_size()?;
        let (element, lanes) = (self.code().types.scalar(ty), self.code().types.lanes(ty));
        let mut addresses = Ids::from_slice(&[self.offset(pointer, element, own)]);
        for lane in 1..lanes as usize {
            addresses.push(self.offset(addresses[lane - 1], element, size));
        }
        Some(addresses)
    }
}

/// An offset or a count in every lane of `ty`.
fn spread(code: &mut Builder, count: Id, ty: Ty) -> Id {
    let count = resize(code, count, code.types.scalar(ty));
    code.splat(count, code.types.lanes(ty))
}

/// Selects `empty` for a field of no bits, for which `value` has shifted by its whole width.
fn unless_empty(code: &mut Builder, count: Id, empty: Id, value: Id) -> Id {
    let zero = code.null(code.ty(count));
    let is_empty = code.test(Op::IEqual, &[count, zero]);
    code.select(is_empty, empty, value)
}

fn bits_beyond(code: &mut Builder, count: Id) -> Id {
    let width = code.constant(code.ty(count), code.types.scalar_bits(code.ty(count)).into());
    code.binary(Op::ISub, width, count)
}

fn extract_field(code: &mut Builder, shift_right: Op, base: Id, offset: Id, count: Id) -> Id {
    let ty = code.ty(base);
    let [offset, count] = [offset, count].map(|number| spread(code, number, ty));
    let beyond = bits_beyond(code, count);
    let above = code.binary(Op::ISub, beyond, offset);
    let at_top = code.binary(Op::ShiftLeftLogical, base, above);
    let (field, zero) = (code.binary(shift_right, at_top, beyond), code.null(ty));
    unless_empty(code, count, zero, field)
}

fn insert_field(code: &mut Builder, base: Id, field: Id, offset: Id, count: Id) -> Id {
    let ty = code.ty(base);
    let [offset, count] = [offset, count].map(|number| spread(code, number, ty));
    let (ones, beyond) = (code.constant(ty, u64::MAX), bits_beyond(code, count));
    let low_mask = code.binary(Op::ShiftRightLogical, ones, beyond);
    let [mask, field] = [low_mask, field].map(|bits| code.binary(Op::ShiftLeftLogical, bits, offset));
    let merged = code.opencl(ClOp::bitselect, ty, &[base, field, mask]);
    unless_empty(code, count, base, merged)
}

fn dot(code: &mut Builder, op: Op, ty: Ty, values: &[Id]) -> Id {
    let signs = [op != Op::UDot && op != Op::UDotAccSat, op == Op::SDot || op == Op::SDotAccSat];
    let [left, right] = [0, 1].map(|side| {
        let bytes = code.types.vector(Ty::U8, 4);
        let vector =
            if code.types.lanes(code.ty(values[side])) == 1 { code.bitcast(values[side], bytes) } else { values[side] };
        let shape = code.ty(vector);
        let wide = code.types.shaped_like(ty, shape);
        if wide == code.ty(vector) {
            vector
        } else {
            code.op(if signs[side] { Op::SConvert } else { Op::UConvert }, wide, &[vector])
        }
    });
    let products = code.binary(Op::IMul, left, right);
    code.members(products).into_iter().reduce(|sum, product| code.binary(Op::IAdd, sum, product)).unwrap_or(products)
}

/// The bits of a `float`, rounded to nearest even so that the lowest `dropped` can go. A NaN stays one.
fn round_fraction(code: &mut Builder, value: Id, dropped: u64) -> Id {
    let shape = code.ty(value);
    let words = code.types.shaped_like(Ty::U32, shape);
    let bits = code.bitcast(value, words);
    let kept = with_constant(code, Op::ShiftRightLogical, bits, dropped);
    let odd = with_constant(code, Op::BitwiseAnd, kept, 1);
    let bias = with_constant(code, Op::IAdd, odd, (1 << (dropped - 1)) - 1);
    let (rounded, quiet) = (code.binary(Op::IAdd, bits, bias), with_constant(code, Op::BitwiseOr, bits, 0x40_0000));
    let is_nan = code.test(Op::IsNan, &[value]);
    code.select(is_nan, quiet, rounded)
}
