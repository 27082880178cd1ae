//! Vectors, arrays and structs as values.

use spivot_common::spirv::Op;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{UNDEFINED_LANE, Value};

use crate::function::FunctionReader;
use crate::module::{TypeInfo, TypeKind, not_a};

impl<'a> FunctionReader<'_, 'a> {
    /// Splits indexes into those for `extractvalue` and a last one that picks a vector's component.
    fn split_path(&self, composite: Id, path: &'a [u32]) -> Result<(&'a [u32], Option<Value>)> {
        let (&last, outer) = path.split_last().ok_or_else(|| Error::invalid("the instruction has no index"))?;
        let innermost = outer
            .iter()
            .try_fold(self.module.type_of(composite)?, |ty, &index| self.module.constituent(ty, index.into()))?;
        self.module.constituent(innermost, last.into())?;
        let is_vector = matches!(innermost.kind, TypeKind::Vector { .. });
        Ok(if is_vector { (outer, Some(self.builder.const_i32(last))) } else { (path, None) })
    }

    pub(super) fn extract(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let b = self.builder;
        let ([composite], path) = inst.split()?;
        let whole = self.value(composite)?;
        let (path, lane) = self.split_path(composite, path)?;
        let member = if path.is_empty() { whole } else { b.extract_value(whole, path)? };
        Ok(lane.map_or(Ok(member), |lane| b.extract_element(member, lane))?)
    }

    pub(super) fn insert(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let b = self.builder;
        let ([object, composite], path) = inst.split()?;
        let (object, whole) = (self.value(object)?, self.value(composite)?);
        Ok(match self.split_path(composite, path)? {
            (path, None) => b.insert_value(whole, object, path)?,
            ([], Some(lane)) => b.insert_element(whole, object, lane)?,
            (path, Some(lane)) => {
                b.insert_value(whole, b.insert_element(b.extract_value(whole, path)?, object, lane)?, path)?
            }
        })
    }

    pub(super) fn construct(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let (b, ty) = (self.builder, self.module.ty(inst.ty)?);
        let length = self.module.length(ty)?;
        if inst.op == Op::CompositeConstructReplicateEXT {
            let [member] = self.operands(inst)?;
            if self.body.is_open() {
                self.module.state.budget.spend(length)?;
            }
            return self.assemble(ty, &vec![member; length as usize]);
        }
        let ids = self.layout.continued_operands(inst);
        self.module.state.budget.spend(ids.len() as u64)?;
        let mut members = Vec::with_capacity(ids.len());
        for id in ids {
            let value = self.value(id)?;
            match (ty.kind, self.module.type_of(id)?.kind) {
                (TypeKind::Vector { .. }, TypeKind::Vector { count, .. }) => {
                    self.module.state.budget.spend(count.into())?;
                    for lane in 0..count {
                        members.push(b.extract_element(value, b.const_i32(lane))?);
                    }
                }
                _ => members.push(value),
            }
        }
        if members.len() as u64 != length {
            return Err(Error::invalid(format!("the type has {length} constituents, but {} are given", members.len())));
        }
        self.assemble(ty, &members)
    }

    pub(super) fn assemble(&self, ty: TypeInfo<'a>, members: &[Value]) -> Result<Value> {
        let b = self.builder;
        if !self.body.is_open() || members.is_empty() {
            return Ok(b.const_aggregate(ty.llvm, members)?);
        }
        Ok((0..).zip(members).try_fold(b.poison(ty.llvm)?, |whole, (index, &member)| match ty.kind {
            TypeKind::Vector { .. } => b.insert_element(whole, member, b.const_i32(index)),
            _ => b.insert_value(whole, member, &[index]),
        })?)
    }

    /// A vector of the given type with the scalar in every component.
    pub fn splat(&mut self, scalar: Value, ty: TypeInfo<'a>) -> Result<Value> {
        let (b, count) = (self.builder, self.lanes(ty)?);
        self.module.state.budget.spend(count.into())?;
        let poison = b.poison(ty.llvm)?;
        Ok(b.shuffle(b.insert_element(poison, scalar, b.const_i32(0))?, poison, &vec![0; count as usize])?)
    }

    /// The same, but a constant where the scalar is one.
    pub fn filling(&mut self, scalar: Value, ty: TypeInfo<'a>) -> Result<Value> {
        if scalar.constant().is_none() {
            return self.splat(scalar, ty);
        }
        let count = self.lanes(ty)?;
        self.module.state.budget.spend(count.into())?;
        Ok(self.builder.const_aggregate(ty.llvm, &vec![scalar; count as usize])?)
    }

    fn lanes(&self, ty: TypeInfo<'a>) -> Result<u32> {
        if let TypeKind::Vector { count, .. } = ty.kind { Ok(count) } else { Err(not_a(ty.id, "vector type")) }
    }

    pub(super) fn shuffle(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let b = self.builder;
        let ([first, second], mask) = inst.split()?;
        let (left, right) = (self.value(first)?, self.value(second)?);
        let (left_lanes, right_lanes) =
            (self.lanes(self.module.type_of(first)?)?, self.lanes(self.module.type_of(second)?)?);
        if let Some(lane) = mask.iter().find(|&&lane| lane != UNDEFINED_LANE && lane >= left_lanes + right_lanes) {
            return Err(Error::invalid(format!("the vectors have no component {lane}")));
        }
        if left_lanes == right_lanes {
            return Ok(b.shuffle(left, right, mask)?);
        }
        // LLVM shuffles vectors of one length only, so the shorter is padded.
        let lanes = left_lanes.max(right_lanes);
        self.module.state.budget.spend(lanes.into())?;
        let pad = |vector, own: u32| {
            let mask: Vec<_> = (0..lanes).map(|lane| if lane < own { lane } else { UNDEFINED_LANE }).collect();
            if own == lanes { Ok(vector) } else { b.shuffle(vector, b.poison(b.type_of(vector))?, &mask) }
        };
        let moved =
            |&lane: &u32| if lane == UNDEFINED_LANE || lane < left_lanes { lane } else { lane - left_lanes + lanes };
        Ok(b.shuffle(pad(left, left_lanes)?, pad(right, right_lanes)?, &mask.iter().map(moved).collect::<Vec<_>>())?)
    }

    pub(super) fn copy_logical(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let [value] = self.operands(inst)?;
        let copy = self.rebuild(value, self.module.type_of(inst.operands[0])?, self.module.ty(inst.ty)?)?;
        self.define_alias(inst, copy)
    }

    /// The same members in another type of the same shape.
    fn rebuild(&mut self, value: Value, from: TypeInfo<'a>, to: TypeInfo<'a>) -> Result<Value> {
        if from.llvm == to.llvm {
            return Ok(value);
        }
        let length = self.module.length(to)?;
        if self.module.length(from)? != length {
            return Err(Error::invalid(format!("the types %{} and %{} differ in shape", from.id, to.id)));
        }
        self.module.state.budget.spend(length)?;
        let mut members = Vec::new();
        for index in 0..length {
            let member = self.builder.extract_value(value, &[index as u32])?;
            let (from, to) = (self.module.constituent(from, index)?, self.module.constituent(to, index)?);
            members.push(self.in_chain(|reader| reader.rebuild(member, from, to))?);
        }
        self.assemble(to, &members)
    }
}
