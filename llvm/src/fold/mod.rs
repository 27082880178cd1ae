//! Evaluates an instruction whose operands are constants.

pub(crate) mod scalar;

use crate::ir::{
    Cast, ConstantId, ConstantKind, Constants, Instruction, IntOp, Opcode, TypeId, TypeKind, Types, UNDEFINED_LANE,
    Value,
};

/// A longer vector or aggregate is not spelled out member by member.
const MAX_MEMBERS: u64 = 1 << 26;

pub struct Folder<'m> {
    pub types: &'m Types,
    pub constants: &'m mut Constants,
}

impl Folder<'_> {
    /// The value of a well-typed instruction, or else an expression if LLVM has one for it.
    pub fn constant(&mut self, instruction: Instruction) -> Option<ConstantId> {
        let is_expression = match instruction.opcode {
            Opcode::Int(op) => matches!(op, IntOp::Add | IntOp::Sub | IntOp::Xor),
            Opcode::Cast(cast) => {
                matches!(cast, Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr | Cast::BitCast | Cast::AddrSpaceCast)
            }
            opcode => matches!(opcode, Opcode::ElementPointer { .. }),
        };
        let is_constant = instruction.operands.iter().all(|operand| operand.constant().is_some());
        self.evaluate(&instruction).or_else(|| (is_expression && is_constant).then(|| self.expression(instruction)))
    }

    pub fn expression(&mut self, instruction: Instruction) -> ConstantId {
        self.constants.intern(instruction.ty, ConstantKind::Expression(Box::new(instruction)))
    }

    /// The value of a well-typed instruction, if that is no new expression.
    pub fn evaluate(&mut self, instruction: &Instruction) -> Option<ConstantId> {
        let (opcode, ty) = (instruction.opcode, instruction.ty);
        let values = instruction.operands.iter().filter(|operand| !matches!(operand, Value::Index(_)));
        let operands: Vec<_> = values.map(|operand| operand.constant()).collect::<Option<_>>()?;
        match (opcode, &operands[..]) {
            (Opcode::Cast(Cast::BitCast), &[value]) => self.reinterpret(value, ty),
            (Opcode::ElementPointer { .. }, &[base, ref indices @ ..]) => {
                let stays = self.constants[base].ty == ty && indices.iter().all(|&index| self.constants.is_zero(index));
                stays.then_some(base).or_else(|| self.undefined_like(base, ty))
            }
            (Opcode::Select, &[condition, yes, no]) if self.constants[condition].ty == TypeId::BOOL => {
                self.select(condition, yes, no)
            }
            (Opcode::ExtractElement, &[vector, index]) => match self.lane_number(vector, index)? {
                Some(lane) => self.constants.member(self.types, vector, lane),
                None => Some(self.constants.poison(ty)),
            },
            (Opcode::InsertElement, &[vector, element, index]) => match self.lane_number(vector, index)? {
                Some(lane) => self.replaced(vector, &[lane as u32], element),
                None => Some(self.constants.poison(ty)),
            },
            (Opcode::Shuffle, &[left, right, mask]) => self.shuffle(ty, [left, right], mask),
            (Opcode::ExtractValue, &[whole]) => instruction
                .indices()
                .try_fold(whole, |whole, index| self.constants.member(self.types, whole, index.into())),
            (Opcode::InsertValue, &[whole, member]) => {
                self.replaced(whole, &instruction.indices().collect::<Vec<_>>(), member)
            }
            _ if self.types.lanes(ty).is_none() => self.scalar(opcode, ty, &operands),
            _ => self.by_member(ty, |this, lane| {
                let lanes = operands.iter().map(|&operand| this.constants.member(this.types, operand, lane));
                let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
                this.scalar(opcode, this.types.scalar(ty), &lanes)
            }),
        }
    }

    fn by_member(
        &mut self,
        ty: TypeId,
        mut member: impl FnMut(&mut Self, u64) -> Option<ConstantId>,
    ) -> Option<ConstantId> {
        let count = Some(self.types.member_count(ty)).filter(|&count| count <= MAX_MEMBERS)?;
        let members: Vec<_> = (0..count).map(|index| member(self, index)).collect::<Option<_>>()?;
        self.constants.aggregate(self.types, ty, &members)
    }

    /// `undef` or `poison` of another type, if the value is one of these.
    fn undefined_like(&mut self, value: ConstantId, ty: TypeId) -> Option<ConstantId> {
        let kind = &self.constants[value].kind;
        matches!(kind, ConstantKind::Undefined { .. }).then(|| kind.clone()).map(|kind| self.constants.intern(ty, kind))
    }

    fn select(&mut self, condition: ConstantId, yes: ConstantId, no: ConstantId) -> Option<ConstantId> {
        match self.constants[condition].kind {
            ConstantKind::Undefined { .. } => Some(no),
            _ => Some(if self.constants.integer(condition)? != 0 { yes } else { no }),
        }
    }

    /// `Some(None)` for an index that is undefined or out of range.
    fn lane_number(&self, vector: ConstantId, index: ConstantId) -> Option<Option<u64>> {
        let lanes = self.types.member_count(self.constants[vector].ty);
        matches!(self.constants[index].kind, ConstantKind::Bits(_) | ConstantKind::Undefined { .. })
            .then(|| self.constants.integer(index).filter(|&lane| lane < lanes))
    }

    fn replaced(&mut self, whole: ConstantId, path: &[u32], member: ConstantId) -> Option<ConstantId> {
        let mut outer = vec![whole];
        for &index in &path[..path.len() - 1] {
            outer.push(self.constants.member(self.types, outer[outer.len() - 1], index.into())?);
        }
        outer.into_iter().zip(path).rev().try_fold(member, |member, (whole, &replaced)| {
            self.by_member(self.constants[whole].ty, |this, index| {
                if index == replaced.into() { Some(member) } else { this.constants.member(this.types, whole, index) }
            })
        })
    }

    fn shuffle(&mut self, ty: TypeId, sources: [ConstantId; 2], mask: ConstantId) -> Option<ConstantId> {
        let lanes = self.types.member_count(self.constants[sources[0]].ty);
        self.by_member(ty, |this, lane| match this.constants.mask_lane(mask, lane as u32)? {
            UNDEFINED_LANE => Some(this.constants.poison(this.types.scalar(ty))),
            pick => {
                this.constants.member(this.types, sources[(u64::from(pick) / lanes) as usize], u64::from(pick) % lanes)
            }
        })
    }

    /// `bitcast`. Lane 0 lies in the lowest bits.
    fn reinterpret(&mut self, value: ConstantId, ty: TypeId) -> Option<ConstantId> {
        let (types, from) = (self.types, self.constants[value].ty);
        if from == ty {
            return Some(value);
        }
        if self.constants.is_zero(value) {
            return Some(self.constants.null(types, ty));
        }
        if let Some(undefined) = self.undefined_like(value, ty) {
            return Some(undefined);
        }
        if matches!(types.scalar_kind(from), TypeKind::Pointer(_)) {
            return None;
        }

        let (from_bits, to_bits) = (types.scalar_bits(from) as usize, types.scalar_bits(ty) as usize);
        let lanes = types.lanes(from).unwrap_or(1) as usize;
        let mut bits = Vec::with_capacity(Some(from_bits * lanes).filter(|&all| all as u64 <= MAX_MEMBERS)?);
        for lane in 0..lanes as u64 {
            let lane = if types.lanes(from).is_some() { self.constants.member(types, value, lane)? } else { value };
            match &self.constants[lane].kind {
                ConstantKind::Bits(limbs) => {
                    bits.extend((0..from_bits).map(|bit| limbs[bit / 64] >> (bit % 64) & 1 != 0))
                }
                ConstantKind::Undefined { .. } => bits.resize(bits.len() + from_bits, false),
                _ => return None,
            }
        }
        let lane = |this: &mut Self, lane: u64| {
            let limb = |bits: &[bool]| bits.iter().rev().fold(0, |limb, &bit| limb << 1 | u64::from(bit));
            let limbs: Vec<_> = bits[lane as usize * to_bits..][..to_bits].chunks(64).map(limb).collect();
            Some(this.constants.number(types, types.scalar(ty), &limbs))
        };
        if types.lanes(ty).is_some() { self.by_member(ty, lane) } else { lane(self, 0) }
    }
}
