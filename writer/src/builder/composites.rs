//! Putting vectors, arrays and structs together, and taking them apart.

use spivot_common::spirv::Op;
use spivot_llvm::ir::IntPredicate;

use super::{Builder, Int};
use crate::code::{Id, Ids, Operand, Operands, Ty};

impl Builder<'_> {
    /// A vector, array or struct, which costs nothing if it is only taken apart again.
    pub fn compose(&mut self, ty: Ty, members: &[Id]) -> Id {
        if self.in_initializer || members.iter().all(|&member| self.code.is_plain_constant(member)) {
            return self.code.constant_composite(ty, members);
        }
        if let Some(whole) = self.taken_apart(ty, members) {
            return whole;
        }
        let mut whole = self.code.undef(ty);
        for (index, &member) in (0..).zip(members) {
            if self.code[member].op != Op::Undef {
                whole = self.insert(whole, member, index);
                self.code.glue(whole);
            }
        }
        self.composed.insert(whole, members.into());
        whole
    }

    /// The value of which `members` are the members, in order.
    pub fn taken_apart(&mut self, ty: Ty, members: &[Id]) -> Option<Id> {
        let first = *members.first().filter(|&&first| self.code[first].op == Op::CompositeExtract)?;
        let whole = self.code.id_operand(first, 0);
        let is_member = |(index, &member): (u32, &Id)| {
            self.code[member].op == Op::CompositeExtract
                && self.code.operands(member) == [whole.into(), Operand::Literal(index)]
        };
        if self.ty(whole) != ty || !(0..).zip(members).all(is_member) {
            return None;
        }
        for &member in members {
            self.code.glue(member);
        }
        Some(whole)
    }

    pub fn insert(&mut self, whole: Id, member: Id, index: u32) -> Id {
        self.emit(Op::CompositeInsert, self.ty(whole), &[member.into(), whole.into(), Operand::Literal(index)])
    }

    /// A member of a composite. An instruction that this adds is dropped if nothing uses it.
    pub fn extract(&mut self, whole: Id, index: u32) -> Id {
        let ty = self.code.types.member(self.ty(whole), index);
        match self.code[whole].op {
            Op::Undef => self.code.undef(ty),
            Op::ConstantNull => self.null(ty),
            Op::ConstantComposite | Op::SpecConstantComposite => self.code.id_operand(whole, index as usize),
            _ => self.composed_members(whole).map(|members| members[index as usize]).unwrap_or_else(|| {
                let member = self.emit(Op::CompositeExtract, ty, &[whole.into(), Operand::Literal(index)]);
                self.code.glue(member)
            }),
        }
    }

    pub fn composed_members(&self, whole: Id) -> Option<&[Id]> {
        self.composed.get(&whole).map(Ids::as_slice)
    }

    pub fn members(&mut self, whole: Id) -> Ids {
        (0..self.code.types.member_count(self.ty(whole)) as u32).map(|index| self.extract(whole, index)).collect()
    }

    /// A vector with the scalar in every lane, or for one lane the scalar itself.
    pub fn splat(&mut self, scalar: Id, lanes: u32) -> Id {
        let ty = self.code.types.vector(self.ty(scalar), lanes);
        if lanes == 1 {
            return scalar;
        }
        if self.in_initializer || self.code.is_plain_constant(scalar) {
            return self.code.constant_composite(ty, &vec![scalar; lanes as usize]);
        }
        let undefined = self.code.undef(ty);
        let first = self.insert(undefined, scalar, 0);
        let mut operands = Operands::from_slice(&[first.into(), undefined.into()]);
        operands.extend((0..lanes).map(|_| Operand::Literal(0)));
        self.emit(Op::VectorShuffle, ty, &operands)
    }

    /// Whether an `int` is 0, whether it is 1, and so on.
    pub fn equals_each(&mut self, value: Id, count: usize) -> Ids {
        (0..count as i64)
            .map(|number| self.int_compare_with(IntPredicate::Eq, Int::scalar(32), value, number))
            .collect()
    }

    /// The last value whose condition holds.
    pub fn last_picked(&mut self, otherwise: Id, conditions: &[Id], values: &[Id]) -> Id {
        conditions.iter().zip(values).fold(otherwise, |earlier, (&holds, &value)| self.choose(holds, value, earlier))
    }

    /// The vector whose lanes, inserted in order, make up `partial` and then `last`.
    pub fn rebuilt_vector(&mut self, mut partial: Id, last: Id) -> Option<Id> {
        let ty = self.code.ty(partial);
        let (mut lanes, mut inserts) = (Ids::from_elem(last, 1), Ids::new());
        for index in (0..self.code.types.member_count(ty) as u32 - 1).rev() {
            let is_next = self.code[partial].op == Op::CompositeInsert
                && self.code.operands(partial)[2..] == [Operand::Literal(index)];
            if !is_next {
                return None;
            }
            inserts.push(partial);
            lanes.push(self.code.id_operand(partial, 0));
            partial = self.code.id_operand(partial, 1);
        }
        lanes.reverse();
        let whole = self.taken_apart(ty, &lanes)?;
        for insert in inserts {
            self.code.glue(insert);
        }
        Some(whole)
    }
}
