//! What each instruction does to the pointers that it is given.
//!
//! Integers and floats are followed too, since they may hold the bits of a pointer. A struct or an array stands for the
//! pointers among its members. Whatever has no rule here lets its operands escape, and gives what may be any of those.

use smallvec::SmallVec;
use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_llvm::ir::{
    Body, Cast, ConstantKind, Flags, InstId, Instruction, Module, Opcode, Operation, TypeId, TypeKind, Value,
};

use super::calls::Callee;
use super::flow::Flow;
use super::memory::{Held, InstanceId};
use super::pointer::{Pointer, Target, only};

/// An aggregate of more members than this is not followed into memory.
const MOST_LEAVES: usize = 64;

/// What is known of an operand, with its type.
#[derive(Clone, Copy)]
struct Given {
    pointer: Pointer,
    ty: TypeId,
}

impl Flow<'_> {
    pub fn constant_step(&mut self, expression: &Instruction) -> Pointer {
        let of = |value: &Value| {
            value.constant().map(|it| Given { pointer: self.constants[it], ty: self.module.constants[it].ty })
        };
        let operands: Vec<_> = expression.operands.iter().filter_map(of).collect();
        self.compute(&Body::default(), expression, &operands)
    }

    pub fn step(&mut self, instance: InstanceId, id: InstId, instruction: &Instruction) -> Result<Pointer> {
        let (module, function) = (self.module, &self.module.functions[self.instances[instance].function]);
        let mut operands = SmallVec::<[Given; 4]>::new();
        for &value in &instruction.operands {
            let mut pointer = self.pointer(instance, value);
            if let Some(whole) =
                value.constant().filter(|&it| pointer.spaces != 0 && !crate::edit::members(module, it).is_empty())
            {
                self.store_constant(Pointer::untracked(0), whole)?;
                pointer.target = Target::Untracked;
            }
            operands.push(Given { pointer, ty: module.type_in(function, value) });
        }
        Ok(match (instruction.operation(), &operands[..]) {
            (Operation::Alloca { .. }, _) if self.instances[instance].values[id].spaces != 0 => Pointer::default(),
            (Operation::Alloca { content, .. }, _) => {
                Pointer { spaces: only(space::PRIVATE), target: self.object_for(content) }
            }
            (Operation::Load { .. }, &[address]) => self.load(address.pointer, instruction.ty),
            (Operation::Store { value, .. }, &[mut stored, address]) => {
                // A number that is no zero may be an address.
                let is_blank = value.constant().is_some_and(|it| {
                    module.constants.is_zero(it) || matches!(module.constants[it].kind, ConstantKind::Undefined { .. })
                });
                if !self.holds_pointers[stored.ty] && !is_blank && stored.pointer.spaces == 0 {
                    stored.pointer = Pointer::UNKNOWN_BITS;
                }
                self.store(address.pointer, stored)
            }
            (Operation::CompareExchange { .. } | Operation::ReadModifyWrite { .. }, &[address, ref values @ ..]) => {
                self.note_write(address.pointer);
                self.memory.leak(address.pointer);
                self.unknown(instruction.ty, values)
            }
            (Operation::Call(_), &[_, ref arguments @ ..]) => self.call_step(instance, id, instruction, arguments)?,
            (Operation::Return(_), returned) => {
                for result in returned {
                    self.returns(instance, result.pointer);
                }
                Pointer::default()
            }
            _ => self.compute(&function.body, instruction, &operands),
        })
    }

    /// Gives what an instruction without effects or a constant expression computes.
    fn compute(&mut self, body: &Body, instruction: &Instruction, operands: &[Given]) -> Pointer {
        use Operation as O;
        let types = &self.module.types;
        let declared = types.space(instruction.ty);
        match (instruction.operation(), operands, declared) {
            (O::ElementPointer { base, .. }, &[first, ref indices @ ..], Some(_)) => {
                // An offset from null is an address that is made of a number.
                if base.constant().is_some() && first.pointer.spaces == 0 {
                    return self.unknown(instruction.ty, indices);
                }
                moved(self.module, body, instruction, first.pointer)
            }
            (O::Cast { cast: Cast::AddrSpaceCast, .. }, &[source], Some(to)) => {
                Pointer { spaces: self.rules.cast(source.pointer.spaces, to), ..source.pointer }
            }
            (O::Cast { cast: Cast::IntToPtr, .. }, &[source], Some(declared)) => self
                .memory
                .as_pointer(if source.pointer.spaces == 0 { Pointer::UNKNOWN_BITS } else { source.pointer }, declared),
            (O::Cast { cast: Cast::PtrToInt, .. }, &[source], _) if types.space(source.ty).is_some() => source.pointer,
            (O::Select { .. }, [_, choices @ ..], _) | (O::Phi(_) | O::Freeze(_), choices, _) => self.join_all(choices),
            (O::Cast { cast: Cast::BitCast, .. }, &[source], _)
                if declared.is_some() == types.space(source.ty).is_some() =>
            {
                source.pointer
            }
            (O::IntCompare { .. } | O::FloatCompare { .. } | O::Fence(_), ..) => Pointer::default(),
            (O::Jump(_) | O::Branch { .. } | O::Switch { .. } | O::Unreachable, ..) => Pointer::default(),
            (O::ExtractValue { .. }, &[whole, ..], Some(declared)) => self.memory.as_pointer(whole.pointer, declared),
            (O::ExtractValue { .. }, &[whole, ..], None)
                if self.holds_pointers[whole.ty] == self.holds_pointers[instruction.ty] =>
            {
                whole.pointer
            }
            (O::ExtractValue { .. }, ..) => Pointer::UNKNOWN_BITS,
            (O::InsertValue { .. }, &[whole, member, ..], _)
                if self.holds_pointers[whole.ty] == self.holds_pointers[member.ty] =>
            {
                self.join_all(&[whole, member])
            }
            (O::InsertValue { .. }, &[whole, member, ..], _) => {
                self.escape(member);
                whole.pointer
            }
            _ if !self.holds_pointers[instruction.ty] && !operands.iter().any(|it| self.holds_pointers[it.ty]) => {
                self.join_all(operands).anywhere()
            }
            _ => self.unknown(instruction.ty, operands),
        }
    }

    fn join_all(&mut self, operands: &[Given]) -> Pointer {
        operands.iter().fold(Pointer::default(), |all, one| self.memory.join(all, one.pointer))
    }

    fn held(&self, given: Given) -> Held {
        Held { pointer: given.pointer, declared: self.module.types.space(given.ty).map_or(!0, only) }
    }

    fn escape(&mut self, given: Given) {
        if given.pointer != Pointer::default() && given.pointer != Pointer::UNKNOWN_BITS {
            self.memory.escape(self.held(given));
        }
    }

    fn unknown(&mut self, result: TypeId, operands: &[Given]) -> Pointer {
        for &operand in operands {
            self.escape(operand);
        }
        match self.module.types.space(result) {
            Some(declared) => self.memory.as_pointer(Pointer::UNKNOWN_BITS, declared),
            None => Pointer::UNKNOWN_BITS,
        }
    }

    /// Gives the parts of a value that are pointers or hold none, each with its offset. `None` if there are too many.
    fn leaves(&self, ty: TypeId) -> Option<SmallVec<[(TypeId, u64); 4]>> {
        let (types, mut leaves, mut pending) =
            (&self.module.types, SmallVec::new(), SmallVec::<[_; 4]>::from_elem((ty, 0), 1));
        while let Some((ty, start)) = pending.pop() {
            if !self.holds_pointers[ty] || types.space(ty).is_some() {
                leaves.push((ty, start));
            } else if (leaves.len() + pending.len()) as u64 + types.member_count(ty) > MOST_LEAVES as u64 {
                return None;
            } else {
                let members = (0..types.member_count(ty)).map(|index| types.member(ty, index));
                pending.extend(members.map(|(member, offset)| (member, start + offset)));
            }
        }
        Some(leaves)
    }

    fn load(&mut self, address: Pointer, ty: TypeId) -> Pointer {
        let types = &self.module.types;
        let Some(leaves) = self.leaves(ty) else {
            self.memory.leak(address);
            return Pointer::UNKNOWN_BITS;
        };
        let mut found = Pointer::default();
        for (leaf, offset) in leaves {
            let held = self.memory.load(address.plus(offset), types[leaf].size, types.space(ty).is_some());
            if self.holds_pointers[leaf] == self.holds_pointers[ty] {
                found = self.memory.join(found, held.pointer);
            } else {
                self.memory.escape(held);
            }
        }
        types.space(ty).map_or(found, |declared| self.memory.as_pointer(found, declared))
    }

    /// For a pointer, gives what the memory holds: null must be stored as the null of the space in which it is loaded.
    fn store(&mut self, address: Pointer, value: Given) -> Pointer {
        let types = &self.module.types;
        self.note_write(address);
        let Some(leaves) = self.leaves(value.ty) else {
            self.memory.leak(address);
            self.escape(value);
            return Pointer::default();
        };
        for (ty, offset) in leaves {
            let pointer = if self.holds_pointers[ty] == self.holds_pointers[value.ty] {
                value.pointer
            } else {
                Pointer::UNKNOWN_BITS
            };
            self.memory.store(address.plus(offset), types[ty].size, self.held(Given { pointer, ty }));
        }
        match types.space(value.ty) {
            Some(_) => Pointer { target: Target::Nothing, ..self.load(address, value.ty) },
            None => Pointer::default(),
        }
    }

    fn note_write(&mut self, address: Pointer) {
        self.writes_table |= address.spaces & only(space::CONSTANT) != 0;
    }

    fn call_step(
        &mut self,
        caller: InstanceId,
        id: InstId,
        call: &Instruction,
        arguments: &[Given],
    ) -> Result<Pointer> {
        let (module, callee) = (self.module, self.callees.at(self.module, call));
        let first = arguments.first().map(|first| first.pointer).unwrap_or_default();
        let length = || module.integer(*call.as_call()?.arguments.get(2)?);
        Ok(match callee {
            Callee::Defined(function) => {
                let arguments: SmallVec<[_; 8]> = arguments.iter().map(|argument| argument.pointer).collect();
                self.call(caller, id, function, &arguments)?
            }
            Callee::Computes => self.join_all(arguments).anywhere(),
            Callee::Fixed | Callee::Overloaded | Callee::Reads => {
                for &argument in arguments {
                    if module.types.space(argument.ty).is_none() {
                        self.escape(argument);
                        continue;
                    }
                    self.memory.leak(argument.pointer);
                    if callee != Callee::Reads {
                        self.note_write(argument.pointer);
                    }
                }
                self.unknown(call.ty, &[])
            }
            Callee::Copies => {
                self.note_write(first);
                let steps =
                    self.memory.copy(first, arguments[1].pointer, length(), u64::from(module.types.pointer_bits / 8));
                self.spend(steps / 16)?;
                Pointer::default()
            }
            Callee::Fills => {
                self.note_write(first);
                self.memory.store(first, length().unwrap_or(u64::MAX), self.held(arguments[1]));
                Pointer::default()
            }
            Callee::Passes => first.anywhere(),
            Callee::Tests(space::GENERIC) => Pointer {
                spaces: self.rules.cast(first.spaces, module.types.space(call.ty).unwrap_or_default()),
                ..first
            },
            Callee::Tests(space) => {
                // A table was in global memory before it moved.
                let table = if space == space::GLOBAL { only(space::CONSTANT) } else { 0 };
                let spaces = first.spaces & (only(space) | table);
                if spaces == 0 { Pointer::default() } else { Pointer { spaces, ..first } }
            }
            Callee::Harmless => self.unknown(call.ty, &[]),
            Callee::NamesFence(_) => Pointer::default(),
        })
    }
}

/// Gives the result of a `getelementptr`.
fn moved(module: &Module, body: &Body, instruction: &Instruction, mut pointer: Pointer) -> Pointer {
    let (Operation::ElementPointer { source, indices, .. }, types) = (instruction.operation(), &module.types) else {
        return pointer.anywhere();
    };
    let mut reached = source;
    for (depth, &index) in indices.iter().enumerate() {
        let known = module.signed_integer(index);
        if depth > 0 && matches!(types.kind(reached), TypeKind::Struct(_)) {
            let offset;
            (reached, offset) = types.member(reached, known.unwrap_or(0) as u64);
            pointer = pointer.plus(offset);
            continue;
        }
        let step;
        (reached, step) = if depth == 0 { (source, types[source].size) } else { types.member(reached, 1) };
        // C and C++ allow no negative index into an array that is a member or an element.
        let is_in_array = depth > 0 && instruction.flags.contains(Flags::IN_BOUNDS);
        let is_extended =
            module.definition(body, index).is_some_and(|it| matches!(it.opcode, Opcode::Cast(Cast::ZExt)));
        let is_forwards = is_in_array || is_extended || instruction.flags.contains(Flags::NO_UNSIGNED_OFFSET_WRAP);
        pointer = match known {
            Some(count) => pointer.plus((count as u64).wrapping_mul(step)),
            None => pointer.moved(|offset| offset.stepped(step, is_forwards)),
        };
    }
    pointer
}
