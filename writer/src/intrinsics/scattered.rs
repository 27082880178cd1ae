//! Accesses that go lane by lane: masked ones, histograms and strided matrices.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{MemoryAccess, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{IntOp, TypeId, Value};

use super::integer::IntegerIntrinsic;
use crate::builder::MemoryOptions;
use crate::code::{Id, Ids, Operand, Ty, Type};
use crate::function::FunctionLowerer;

impl FunctionLowerer<'_, '_> {
    /// Each lane's address and how it is accessed. With `packed`, only the lanes of the mask take up memory.
    fn lane_addresses(
        &mut self,
        vector: TypeId,
        pointers: Value,
        argument: usize,
        mask: &[Id],
        packed: bool,
    ) -> Result<Vec<(Id, MemoryOptions)>> {
        let options = self.memory_options(self.argument_alignment(argument), self.current().flags);
        if self.module.types.lanes(self.type_of(pointers)).is_some() {
            return Ok(self.lanes(pointers)?.into_iter().map(|pointer| (pointer, options)).collect());
        }
        let element = self.module.types.scalar(vector);
        if !self.module.types.scalar_bits(element).is_multiple_of(8) {
            let spelling = self.module.types.spell(vector);
            return Err(Error::unsupported(format!("the lanes of `{spelling}` share bytes, and cannot be masked")));
        }
        let (base, size, stride) =
            (self.pointer(pointers)?, self.builder.size_int(), self.module.types.member(vector, 1).1);
        let [mut offset, step, zero] = [0, stride, 0].map(|bytes| self.builder.constant(self.builder.size_type, bytes));
        let address = |(index, &is_active): (u64, &Id)| {
            if packed {
                let at = self.builder.access_chain(Ty::U8, base, &[offset], false);
                let advance = self.builder.select(is_active, step, zero);
                offset = self.builder.int_op(IntOp::Add, size, offset, advance);
                return (at, options.at_offset(stride));
            }
            let offset = self.builder.constant(self.builder.size_type, index * stride);
            (self.builder.access_chain(Ty::U8, base, &[offset], false), options.at_offset(index * stride))
        };
        Ok((0..).zip(mask).map(address).collect())
    }

    /// The addresses of a gather or a scatter as a real vector, where the target has those.
    fn pointer_vector(&mut self, moved: TypeId, pointers: Value) -> Result<Option<Id>> {
        let representation = self.representation(moved)?;
        let is_vector = self.module.types.lanes(self.type_of(pointers)).is_some() && self.is_native_vector(moved)?;
        if !self.allows(Extension::SPV_INTEL_masked_gather_scatter) || !is_vector || !representation.is_regular {
            return Ok(None);
        }
        let lanes = self.lanes(pointers)?;
        let lane =
            Type::Pointer(self.builder.storage_of(lanes[0]), self.builder.code.types.scalar(representation.value));
        let lane = self.builder.code.types.intern(lane);
        let ty = self.builder.code.types.vector(lane, lanes.len() as u32);
        let undefined = self.builder.code.undef(ty);
        Ok(Some((0..).zip(lanes).fold(undefined, |vector, (index, lane)| self.builder.insert(vector, lane, index))))
    }

    pub(super) fn masked_load(&mut self, ty: TypeId, arguments: &[Value], expands: bool) -> Result<Id> {
        if let Some(pointers) = self.pointer_vector(ty, arguments[0])? {
            let (mask, others, alignment) =
                (self.value(arguments[1])?, self.value(arguments[2])?, self.argument_alignment(0));
            // The instruction fills all inactive lanes with one scalar.
            let lanes = self.builder.code.is_plain_constant(others).then(|| self.builder.members(others));
            let uniform = lanes.filter(|lanes| lanes.iter().all(|&lane| lane == lanes[0])).map(|lanes| lanes[0]);
            let filler = uniform.map_or_else(|| self.undefined(self.module.types.scalar(ty)), Ok)?;
            let operands = [pointers.into(), Operand::Literal(alignment as u32), mask.into(), filler.into()];
            let gathered = self.builder.emit(Op::MaskedGatherINTEL, self.builder.ty(others), &operands);
            return Ok(if uniform.is_some() { gathered } else { self.builder.select(mask, gathered, others) });
        }
        let (mask, others, element) =
            (self.lanes(arguments[1])?, self.lanes(arguments[2])?, self.module.types.scalar(ty));
        let addresses = self.lane_addresses(ty, arguments[0], 0, &mask, expands)?;
        let load = |((is_active, other), (at, options))| {
            self.value_when(is_active, other, |this| this.load(element, at, options))
        };
        let lanes: Ids = mask.into_iter().zip(others).zip(addresses).map(load).collect::<Result<_>>()?;
        self.join_lanes(&lanes, ty)
    }

    pub(super) fn masked_store(&mut self, arguments: &[Value], compresses: bool) -> Result<()> {
        if let Some(pointers) = self.pointer_vector(self.type_of(arguments[0]), arguments[1])? {
            let (values, mask, alignment) =
                (self.value(arguments[0])?, self.value(arguments[2])?, self.argument_alignment(1));
            let operands = [values.into(), pointers.into(), Operand::Literal(alignment as u32), mask.into()];
            self.builder.emit(Op::MaskedScatterINTEL, Ty::VOID, &operands);
            return Ok(());
        }
        let (ty, values, mask) = (self.type_of(arguments[0]), self.lanes(arguments[0])?, self.lanes(arguments[2])?);
        let (element, addresses) =
            (self.module.types.scalar(ty), self.lane_addresses(ty, arguments[1], 1, &mask, compresses)?);
        let store =
            |((is_active, value), (at, options))| self.when(is_active, |this| this.store(element, at, value, options));
        mask.into_iter().zip(values).zip(addresses).try_for_each(store)
    }

    /// One lane after another, since several may point to the same bucket. Without `update`, it adds.
    pub(super) fn histogram(&mut self, update: Option<IntegerIntrinsic>, arguments: &[Value]) -> Result<()> {
        let (ty, amount) = (self.type_of(arguments[1]), self.value(arguments[1])?);
        let (int, options) = (self.int_of(ty, 1), MemoryOptions::aligned(self.module.types[ty].alignment));
        for (bucket, is_active) in self.lanes(arguments[0])?.into_iter().zip(self.lanes(arguments[2])?) {
            self.when(is_active, |this| {
                let old = this.load(ty, bucket, options)?;
                let new = match update {
                    Some(IntegerIntrinsic::Extreme(op)) => this.builder.int_extreme(op, int, old, amount),
                    Some(IntegerIntrinsic::Saturating(op, signed)) => {
                        this.builder.saturating(op, signed, int, old, amount)?
                    }
                    _ => this.builder.int_op(IntOp::Add, int, old, amount),
                };
                this.store(ty, bucket, new, options)
            })?;
        }
        Ok(())
    }

    /// The arguments from `first` on are the address, the columns' stride, `volatile` and the number of rows.
    fn matrix_addresses(&mut self, matrix: TypeId, arguments: &[Value], first: usize) -> Result<(Ids, MemoryOptions)> {
        let (module, element) = (self.module, self.module.types.scalar(matrix));
        let (base, stride) = (self.pointer(arguments[first])?, self.as_size(arguments[first + 1])?);
        let (unit, size, rows) =
            (self.memory_type(element)?, self.builder.size_int(), module.integer(arguments[first + 3]));
        let mut options = MemoryOptions::aligned(self.argument_alignment(first)).at_offset(module.types[element].size);
        if module.integer(arguments[first + 2]) == Some(1) {
            options.access |= MemoryAccess::Volatile;
        }
        let rows = rows.unwrap_or(1).max(1) as i64;
        let address = |lane: i64| {
            let column = self.builder.int_op_with(IntOp::Mul, size, stride, lane / rows);
            let index = self.builder.int_op_with(IntOp::Add, size, column, lane % rows);
            self.builder.access_chain(unit, base, &[index], false)
        };
        Ok(((0..module.types.member_count(matrix) as i64).map(address).collect(), options))
    }

    pub(super) fn load_matrix(&mut self, ty: TypeId, arguments: &[Value]) -> Result<Id> {
        let (element, (addresses, options)) = (self.module.types.scalar(ty), self.matrix_addresses(ty, arguments, 0)?);
        let lanes: Ids = addresses.into_iter().map(|at| self.load(element, at, options)).collect::<Result<_>>()?;
        self.join_lanes(&lanes, ty)
    }

    pub(super) fn store_matrix(&mut self, arguments: &[Value]) -> Result<()> {
        let (ty, lanes) = (self.type_of(arguments[0]), self.lanes(arguments[0])?);
        let (element, (addresses, options)) = (self.module.types.scalar(ty), self.matrix_addresses(ty, arguments, 1)?);
        addresses.into_iter().zip(lanes).try_for_each(|(at, lane)| self.store(element, at, lane, options))
    }
}
