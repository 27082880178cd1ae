//! Vectors of any length and element, and the members of aggregates.

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_llvm::ir::{Path, TypeId, UNDEFINED_LANE, Value};

use super::FunctionLowerer;
use crate::builder::Int;
use crate::code::{Id, Ids, Operand, Operands};

/// Putting a longer vector together for each lane that is inserted would take quadratic time.
const MAX_RECOMPOSED_LANES: u64 = 32;

/// It takes the operands and their number of lanes, and gives `N` results.
type LaneOperation<'o, Lowerer, const N: usize> = dyn FnMut(&mut Lowerer, &[Id], u32) -> Result<[Id; N]> + 'o;

impl FunctionLowerer<'_, '_> {
    /// A scalar is its own only lane.
    pub fn lanes_of(&mut self, value: Id, ty: TypeId) -> Ids {
        match self.module.types.lanes(ty) {
            None | Some(1) => Ids::from_elem(value, 1),
            Some(_) => self.builder.members(value),
        }
    }

    pub fn lanes(&mut self, value: Value) -> Result<Ids> {
        let id = self.value(value)?;
        Ok(self.lanes_of(id, self.type_of(value)))
    }

    pub fn join_lanes(&mut self, lanes: &[Id], ty: TypeId) -> Result<Id> {
        let whole = self.value_type(ty)?;
        Ok(if let [only] = *lanes { only } else { self.builder.compose(whole, lanes) })
    }

    /// Applies `operation` once to whole vectors where SPIR-V has all their types, else once to each lane. It is told
    /// how many lanes its operands have. A scalar operand goes to every call as it is.
    #[inline]
    pub fn lanewise(
        &mut self,
        result: TypeId,
        operands: &[Value],
        mut operation: impl FnMut(&mut Self, &[Id], u32) -> Result<Id>,
    ) -> Result<Id> {
        let operation = |this: &mut Self, operands: &[Id], lanes| Ok([operation(this, operands, lanes)?]);
        Ok(self.lanewise_many([result], operands, true, operation)?[0])
    }

    /// The same for several results. Without `whole_vectors` it always goes lane by lane.
    #[inline]
    pub fn lanewise_many<const N: usize>(
        &mut self,
        results: [TypeId; N],
        operands: &[Value],
        whole_vectors: bool,
        mut operation: impl FnMut(&mut Self, &[Id], u32) -> Result<[Id; N]>,
    ) -> Result<[Id; N]> {
        let mut ids = Ids::new();
        if let Some(count) = self.whole_lanes(&results, operands, whole_vectors, &mut ids)? {
            return operation(self, &ids, count);
        }
        self.lane_by_lane(results, operands, &ids, &mut operation)
    }

    /// Lowers the operands into `ids`. Gives their number of lanes if one operation can take them whole.
    #[inline(never)]
    fn whole_lanes(
        &mut self,
        results: &[TypeId],
        operands: &[Value],
        mut whole_vectors: bool,
        ids: &mut Ids,
    ) -> Result<Option<u32>> {
        for &operand in operands {
            ids.push(self.value(operand)?);
        }
        self.representation(results[0])?;
        let Some(count) = self.module.types.lanes(results[0]) else { return Ok(Some(1)) };
        for &operand in operands {
            whole_vectors &= self.representation(self.type_of(operand))?.is_whole;
        }
        for &result in results {
            whole_vectors &= self.representation(result)?.is_whole;
        }
        Ok(whole_vectors.then_some(count))
    }

    #[cold]
    fn lane_by_lane<const N: usize>(
        &mut self,
        results: [TypeId; N],
        operands: &[Value],
        ids: &[Id],
        operation: &mut LaneOperation<'_, Self, N>,
    ) -> Result<[Id; N]> {
        let count = self.module.types.member_count(results[0]);
        let split: Vec<Ids> = ids.iter().zip(operands).map(|(&id, &it)| self.lanes_of(id, self.type_of(it))).collect();
        let mut lanes = results.map(|_| Ids::new());
        for index in 0..count as usize {
            self.builder.check_budget()?;
            let operands: Ids = split.iter().map(|lanes| lanes[index.min(lanes.len() - 1)]).collect();
            for (lanes, lane) in lanes.iter_mut().zip(operation(self, &operands, 1)?) {
                lanes.push(lane);
            }
        }
        let mut wholes = [ids.first().copied().unwrap_or(lanes[0][0]); N];
        for index in 0..N {
            wholes[index] = self.join_lanes(&lanes[index], results[index])?;
        }
        Ok(wholes)
    }

    /// An index that is not constant, as a standard integer.
    fn dynamic_index(&mut self, index: Value) -> Result<(Int, Id)> {
        let (int, id) = (self.int_of(self.type_of(index), 1), self.value(index)?);
        Ok(if int.is_standard() { (int, id) } else { (Int::scalar(32), self.builder.int_resize(int, 32, false, id)) })
    }

    /// Whether the index picks each lane.
    fn lane_matches(&mut self, index: Value, count: usize) -> Result<Ids> {
        let (int, index) = self.dynamic_index(index)?;
        let index = self.builder.int_resize(int, 32, false, index);
        Ok(self.builder.equals_each(index, count))
    }

    pub fn extract_element(&mut self, vector: Value, index: Value) -> Result<Id> {
        let (ty, whole) = (self.type_of(vector), self.value(vector)?);
        let (count, element) = (self.module.types.member_count(ty), self.module.types.scalar(ty));
        let lane_type = self.value_type(element)?;
        match self.module.integer(index) {
            _ if count == 1 => Ok(whole),
            Some(lane) if lane < count => Ok(self.builder.extract(whole, lane as u32)),
            Some(_) => self.undefined(element),
            None if self.is_native_vector(ty)? => {
                let (_, index) = self.dynamic_index(index)?;
                Ok(self.builder.op(Op::VectorExtractDynamic, lane_type, &[whole, index]))
            }
            None => {
                let (lanes, matches) = (self.lanes_of(whole, ty), self.lane_matches(index, count as usize)?);
                Ok(self.builder.last_picked(lanes[0], &matches, &lanes))
            }
        }
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Result<Id> {
        let (ty, whole, element) = (self.type_of(vector), self.value(vector)?, self.value(element)?);
        let count = self.module.types.member_count(ty);
        match self.module.integer(index) {
            _ if count == 1 => Ok(element),
            Some(lane) if lane < count && count <= MAX_RECOMPOSED_LANES && !self.is_native_vector(ty)? => {
                let mut lanes = self.lanes_of(whole, ty);
                lanes[lane as usize] = element;
                self.join_lanes(&lanes, ty)
            }
            Some(lane) if lane < count => {
                let rebuilt = if lane == count - 1 { self.builder.rebuilt_vector(whole, element) } else { None };
                Ok(rebuilt.unwrap_or_else(|| self.builder.insert(whole, element, lane as u32)))
            }
            Some(_) => self.undefined(ty),
            None if self.is_native_vector(ty)? => {
                let (_, index) = self.dynamic_index(index)?;
                Ok(self.builder.op(Op::VectorInsertDynamic, self.builder.ty(whole), &[whole, element, index]))
            }
            None => {
                let (lanes, matches) = (self.lanes_of(whole, ty), self.lane_matches(index, count as usize)?);
                let replace = |(lane, is_picked)| self.builder.choose(is_picked, element, lane);
                let lanes: Ids = lanes.into_iter().zip(matches).map(replace).collect();
                self.join_lanes(&lanes, ty)
            }
        }
    }

    /// Picks lanes from two vectors of one type, counting through the first and then the second.
    pub fn shuffle(&mut self, ty: TypeId, sources: [Value; 2], mask: Value) -> Result<Id> {
        let (result, picks) = (self.value_type(ty)?, self.module.shuffle_mask(mask));
        let source_type = self.type_of(sources[0]);
        let [first, second] = [self.value(sources[0])?, self.value(sources[1])?];
        if self.is_native_vector(ty)? && self.is_native_vector(source_type)? {
            let mut operands = Operands::from_slice(&[first.into(), second.into()]);
            operands.extend(picks.map(Operand::Literal));
            return Ok(self.builder.emit(Op::VectorShuffle, result, &operands));
        }
        let mut all = self.lanes_of(first, source_type);
        all.extend(self.lanes_of(second, source_type));
        let undefined = self.undefined(self.module.types.scalar(ty))?;
        let lanes: Ids =
            picks.map(|pick| if pick == UNDEFINED_LANE { undefined } else { all[pick as usize] }).collect();
        self.join_lanes(&lanes, ty)
    }

    pub fn extract_value(&mut self, aggregate: Value, path: Path) -> Result<Id> {
        let mut value = self.value(aggregate)?;
        for index in path.iter() {
            value = self.builder.extract(value, index);
        }
        Ok(value)
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, path: Path) -> Result<Id> {
        let (whole, member) = (self.value(aggregate)?, self.value(member)?);
        let mut operands = Operands::from_slice(&[member.into(), whole.into()]);
        operands.extend(path.iter().map(Operand::Literal));
        Ok(self.builder.emit(Op::CompositeInsert, self.builder.ty(whole), &operands))
    }
}
