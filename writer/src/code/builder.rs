//! Appending instructions to the current block.

use spivot_common::spirv::{ClOp, Op};

use super::{Code, Id, Ids, Operand, Operands, Ty, pseudo};

impl Code {
    /// An instruction without a result has the type `Ty::VOID`.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        if self.in_initializer {
            return self.intern(op, ty, operands);
        }
        let id = self.create(op, ty, operands);
        self.body.push(id);
        id
    }

    /// An instruction whose operands are all ids.
    #[inline]
    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        self.emit(op, ty, &operands.iter().map(|&id| Operand::Id(id)).collect::<Operands>())
    }

    /// An instruction whose result has the type of its first operand.
    #[inline]
    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.emit(op, self.ty(left), &[left.into(), right.into()])
    }

    /// An instruction with a boolean result for each lane of its operands.
    pub fn test(&mut self, op: Op, operands: &[Id]) -> Id {
        let ty = self.types.shaped_like(Ty::BOOL, self.ty(operands[0]));
        self.op(op, ty, operands)
    }

    /// Of scalars, vectors or pointers. Before SPIR-V 1.4 a vector needs a condition for each lane.
    pub fn select(&mut self, mut condition: Id, if_true: Id, if_false: Id) -> Id {
        let ty = self.ty(if_true);
        if self.types.lanes(ty) != self.types.lanes(self.ty(condition)) {
            condition = self.splat(condition, self.types.lanes(ty));
        }
        self.op(Op::Select, ty, &[condition, if_true, if_false])
    }

    pub fn opencl(&mut self, op: ClOp, ty: Ty, operands: &[Id]) -> Id {
        let operands: Operands =
            [Operand::Literal(op.0)].into_iter().chain(operands.iter().map(|&id| id.into())).collect();
        self.emit(pseudo::OPENCL, ty, &operands)
    }

    /// For an operand that must point to `pointee`. Loads, stores, atomics, access chains, calls, phis, selects,
    /// comparisons and casts need none.
    pub fn pointer_to(&mut self, pointer: Id, pointee: Ty) -> Id {
        self.emit(pseudo::POINTER_TO, self.ty(pointer), &[pointer.into(), Operand::Type(pointee)])
    }

    /// The pointer that this one is a generic cast of, or else itself.
    pub fn before_generic_cast(&mut self, pointer: Id) -> Id {
        if self[pointer].op != Op::PtrCastToGeneric {
            return pointer;
        }
        if !self[pointer].is_global {
            self.glue(pointer);
        }
        self.id_operand(pointer, 0)
    }

    /// Of scalars and vectors; nothing where the type is right already.
    pub fn bitcast(&mut self, value: Id, ty: Ty) -> Id {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// Lets an instruction without effects go if nothing uses it.
    pub fn glue(&mut self, id: Id) -> Id {
        self[id].is_glue = true;
        id
    }

    /// A vector, array or struct, which costs nothing if it is only taken apart again.
    pub fn compose(&mut self, ty: Ty, members: &[Id]) -> Id {
        if self.in_initializer || members.iter().all(|&member| self.is_plain_constant(member)) {
            return self.constant_composite(ty, members);
        }
        if let Some(whole) = self.taken_apart(ty, members) {
            return whole;
        }
        let mut whole = self.undef(ty);
        for (index, &member) in (0..).zip(members) {
            if self[member].op != Op::Undef {
                whole = self.insert(whole, member, index);
                self.glue(whole);
            }
        }
        self.composed.insert(whole, members.into());
        whole
    }

    /// The value of which `members` are the members, in order.
    pub fn taken_apart(&mut self, ty: Ty, members: &[Id]) -> Option<Id> {
        let first = *members.first().filter(|&&first| self[first].op == Op::CompositeExtract)?;
        let whole = self.id_operand(first, 0);
        let is_member = |(index, &member): (u32, &Id)| {
            self[member].op == Op::CompositeExtract && self.operands(member) == [whole.into(), Operand::Literal(index)]
        };
        if self.ty(whole) != ty || !(0..).zip(members).all(is_member) {
            return None;
        }
        for &member in members {
            self.glue(member);
        }
        Some(whole)
    }

    pub fn insert(&mut self, whole: Id, member: Id, index: u32) -> Id {
        self.emit(Op::CompositeInsert, self.ty(whole), &[member.into(), whole.into(), Operand::Literal(index)])
    }

    /// A member, as glue.
    pub fn extract(&mut self, whole: Id, index: u32) -> Id {
        let ty = self.types.member(self.ty(whole), index);
        match self[whole].op {
            Op::Undef => self.undef(ty),
            Op::ConstantNull => self.null(ty),
            Op::ConstantComposite | Op::SpecConstantComposite => self.id_operand(whole, index as usize),
            _ => self.composed_members(whole).map(|members| members[index as usize]).unwrap_or_else(|| {
                let member = self.emit(Op::CompositeExtract, ty, &[whole.into(), Operand::Literal(index)]);
                self.glue(member)
            }),
        }
    }

    pub fn composed_members(&self, whole: Id) -> Option<&[Id]> {
        self.composed.get(&whole).map(Ids::as_slice)
    }

    pub fn members(&mut self, whole: Id) -> Ids {
        (0..self.types.member_count(self.ty(whole)) as u32).map(|index| self.extract(whole, index)).collect()
    }

    /// One lane is the scalar itself.
    pub fn splat(&mut self, scalar: Id, lanes: u32) -> Id {
        let ty = self.types.vector(self.ty(scalar), lanes);
        if lanes == 1 {
            return scalar;
        }
        if self.in_initializer || self.is_plain_constant(scalar) {
            return self.constant_composite(ty, &vec![scalar; lanes as usize]);
        }
        let undefined = self.undef(ty);
        let first = self.insert(undefined, scalar, 0);
        let mut operands = Operands::from_slice(&[first.into(), undefined.into()]);
        operands.extend((0..lanes).map(|_| Operand::Literal(0)));
        self.emit(Op::VectorShuffle, ty, &operands)
    }

    pub fn label(&mut self) -> Id {
        self.create(Op::Label, Ty::VOID, &[])
    }

    pub fn start_block(&mut self, label: Id) {
        self.body.push(label);
        self.block = Some(label);
    }

    pub fn current_block(&self) -> Id {
        self.block.expect("a block is open")
    }

    pub fn branch(&mut self, target: Id) {
        self.op(Op::Branch, Ty::VOID, &[target]);
    }

    pub fn branch_if(&mut self, condition: Id, if_true: Id, if_false: Id) {
        self.op(Op::BranchConditional, Ty::VOID, &[condition, if_true, if_false]);
    }
}
