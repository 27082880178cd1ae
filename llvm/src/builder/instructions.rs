//! Instructions.

use smallvec::SmallVec;

use super::{Builder, Built, IllTyped, State, require};
use crate::fold::Folder;
use crate::ir::{
    Access, AttributesId, BlockId, Cast, ConstantKind, Convention, Flags, Instruction, Opcode, Operands, TypeId,
    TypeKind, UNDEFINED_LANE, Value,
};
use crate::rules::{self, Rules};

/// How a plain load or store reaches memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct MemoryAccess {
    /// The alignment in bytes, or 0 for the type's own.
    pub align: u32,
    pub volatile: bool,
}

impl State {
    #[inline(never)]
    fn add(&mut self, opcode: Opcode, stated: TypeId, operands: &[Value], flags: Flags) -> Built<Value> {
        let mut given = std::mem::take(&mut self.operand_types);
        given.clear();
        given.extend(operands.iter().map(|&operand| self.type_of(operand)));
        let ty = self.result_of(opcode, stated, operands, &given);
        self.operand_types = given;
        if !self.draft.is_in_block() {
            return self.evaluate(opcode, ty?, operands, flags);
        }
        Ok(self.insert(opcode, ty?, operands, flags))
    }

    /// Works like [`Self::add`] for a fixed number of operands. It is always inlined, so that a caller which knows the
    /// opcode is left with only the rule for that.
    #[inline(always)]
    fn add_few<const N: usize>(
        &mut self,
        opcode: Opcode,
        stated: TypeId,
        operands: [Value; N],
        flags: Flags,
    ) -> Built<Value> {
        // The rules get a list of their own, so that the operands reach the instruction from registers.
        let (listed, mut given) = (operands, [TypeId::VOID; N]);
        for index in 0..N {
            given[index] = self.type_of(operands[index]);
        }
        let ty = self.result_of(opcode, stated, &listed, &given)?;
        if !self.draft.is_in_block() {
            return self.evaluate(opcode, ty, &listed, flags);
        }
        Ok(self.insert(opcode, ty, &operands, flags))
    }

    /// Checks an instruction, and gives its result's type.
    #[inline(always)]
    fn result_of(&mut self, opcode: Opcode, stated: TypeId, operands: &[Value], given: &[TypeId]) -> Built<TypeId> {
        let module = &mut self.module;
        let returned = match (opcode, self.open) {
            (Opcode::Return, Some(function)) => module.functions[function].result,
            _ => TypeId::VOID,
        };
        let rules = Rules { types: &module.types, constants: &module.constants, returned };
        Ok(rules.check(opcode, stated, operands, given).map_err(IllTyped)?.intern(&mut module.types))
    }

    #[inline(always)]
    fn insert(&mut self, opcode: Opcode, ty: TypeId, operands: &[Value], flags: Flags) -> Value {
        self.draft.insert_with(|| Instruction { flags, ..Instruction::new(opcode, ty, operands) }).into()
    }

    #[cold]
    fn evaluate(&mut self, opcode: Opcode, ty: TypeId, operands: &[Value], flags: Flags) -> Built<Value> {
        let mut folder = Folder { types: &self.module.types, constants: &mut self.module.constants };
        let constant = folder.constant(Instruction { flags, ..Instruction::new(opcode, ty, operands) });
        constant.map(Value::Constant).ok_or(IllTyped("LLVM has no constant for this operation"))
    }

    /// The given alignment, or the type's own for 0.
    #[inline(always)]
    fn access(&self, ty: TypeId, align: u32) -> Built<Access> {
        require(align & align.wrapping_sub(1) == 0, "an alignment must be a power of two")?;
        Ok(Access::plain(if align == 0 { self.module.types[ty].alignment.max(1) } else { align.into() }))
    }
}

impl MemoryAccess {
    #[inline]
    fn flags(self) -> Flags {
        if self.volatile { Flags::VOLATILE } else { Flags::empty() }
    }
}

#[inline]
fn address_flags(in_bounds: bool) -> Flags {
    if in_bounds { Flags::IN_BOUNDS } else { Flags::empty() }
}

impl Builder {
    /// Any instruction. `stated` is its type where the operands do not tell it.
    #[inline]
    pub fn add(&self, opcode: Opcode, stated: TypeId, operands: &[Value]) -> Built<Value> {
        self.state().add(opcode, stated, operands, Flags::empty())
    }

    /// Arithmetic or a comparison.
    #[inline]
    pub fn binary(&self, op: impl Into<Opcode>, left: Value, right: Value) -> Built<Value> {
        self.add_binary(op.into(), left, right)
    }

    #[inline(never)]
    fn add_binary(&self, opcode: Opcode, left: Value, right: Value) -> Built<Value> {
        self.state().add_few(opcode, TypeId::VOID, [left, right], Flags::empty())
    }

    pub fn fneg(&self, operand: Value) -> Built<Value> {
        self.add(Opcode::FloatNegate, TypeId::VOID, &[operand])
    }

    pub fn freeze(&self, operand: Value) -> Built<Value> {
        self.add(Opcode::Freeze, TypeId::VOID, &[operand])
    }

    #[inline]
    pub fn cast(&self, cast: Cast, operand: Value, to: TypeId) -> Built<Value> {
        self.add(Opcode::Cast(cast), to, &[operand])
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Built<Value> {
        self.add(Opcode::Select, TypeId::VOID, &[condition, yes, no])
    }

    /// `operands` are the base and then the indices.
    pub fn element_pointer(&self, source: TypeId, operands: &[Value], in_bounds: bool) -> Built<Value> {
        self.state().add(Opcode::ElementPointer { source }, TypeId::VOID, operands, address_flags(in_bounds))
    }

    /// Works like [`Self::element_pointer`] for one index.
    #[inline(always)]
    pub fn step(&self, source: TypeId, base: Value, index: Value, in_bounds: bool) -> Built<Value> {
        self.state().add_few(Opcode::ElementPointer { source }, TypeId::VOID, [base, index], address_flags(in_bounds))
    }

    pub fn gep(&self, source: TypeId, base: Value, indices: &[Value], in_bounds: bool) -> Built<Value> {
        let operands: SmallVec<[_; 8]> = [base].into_iter().chain(indices.iter().copied()).collect();
        self.element_pointer(source, &operands, in_bounds)
    }

    /// Allocates in the data layout's address space for variables. An alignment of 0 is the type's own.
    pub fn alloca(&self, content: TypeId, count: Option<Value>, align: u32) -> Built<Value> {
        let (count, space) = (count.unwrap_or_else(|| self.const_i32(1)), self.module().types.layout().alloca_space);
        let alignment_log2 = self.state().access(content, align)?.alignment_log2;
        self.add(Opcode::Alloca { content, alignment_log2 }, self.pointer_type(space), &[count])
    }

    #[inline(always)]
    pub fn load(&self, ty: TypeId, pointer: Value, how: MemoryAccess) -> Built<Value> {
        let state = &mut *self.state();
        state.add_few(Opcode::Load(state.access(ty, how.align)?), ty, [pointer], how.flags())
    }

    pub fn store(&self, value: Value, pointer: Value, how: MemoryAccess) -> Built<Value> {
        let state = &mut *self.state();
        let access = state.access(state.type_of(value), how.align)?;
        state.add_few(Opcode::Store(access), TypeId::VOID, [value, pointer], how.flags())
    }

    /// Calls a function or inline assembly, with the callee's calling convention and attributes.
    pub fn call(&self, callee: Value, arguments: &[Value]) -> Built<Value> {
        let signature = match self.module().constant(callee) {
            Some(ConstantKind::Asm(assembly)) => Some(assembly.signature),
            _ => self.signature_of(callee),
        };
        self.call_as(signature.ok_or(IllTyped(rules::CALL))?, Convention::C, callee, arguments)
    }

    /// Calls any pointer with this signature. The convention is for a callee that is no function.
    pub fn call_as(
        &self,
        signature: TypeId,
        convention: Convention,
        callee: Value,
        arguments: &[Value],
    ) -> Built<Value> {
        let (convention, attributes) = self.function_of(callee).map_or((convention, AttributesId::NONE), |function| {
            let function = &self.module().functions[function];
            (
                function.convention,
                if function.signature == signature { function.attributes } else { AttributesId::NONE },
            )
        });
        require(!convention.is_kernel(), rules::CALL)?;
        let mut operands = SmallVec::<[_; 8]>::from_elem(callee, 1);
        operands.extend_from_slice(arguments);
        self.add(Opcode::Call { signature, attributes, convention }, TypeId::VOID, &operands)
    }

    pub fn extract_element(&self, vector: Value, index: Value) -> Built<Value> {
        self.add(Opcode::ExtractElement, TypeId::VOID, &[vector, index])
    }

    pub fn insert_element(&self, vector: Value, element: Value, index: Value) -> Built<Value> {
        self.add(Opcode::InsertElement, TypeId::VOID, &[vector, element, index])
    }

    /// A lane of [`UNDEFINED_LANE`] is poison.
    pub fn shuffle(&self, left: Value, right: Value, mask: &[u32]) -> Built<Value> {
        self.add(Opcode::Shuffle, TypeId::VOID, &[left, right, self.mask(mask)?])
    }

    fn mask(&self, mask: &[u32]) -> Built<Value> {
        if let Some(&known) = self.state().masks.get(mask) {
            return Ok(known);
        }
        let lane =
            |&lane: &u32| if lane == UNDEFINED_LANE { self.poison(TypeId::I32) } else { Ok(self.const_i32(lane)) };
        let lanes: Vec<_> = mask.iter().map(lane).collect::<Built<_>>()?;
        let constant = self.const_aggregate(self.vector_type(TypeId::I32, mask.len() as u32)?, &lanes)?;
        self.state().masks.insert(mask.into(), constant);
        Ok(constant)
    }

    pub fn extract_value(&self, aggregate: Value, path: &[u32]) -> Built<Value> {
        let operands: Operands = [aggregate].into_iter().chain(path.iter().copied().map(Value::Index)).collect();
        self.add(Opcode::ExtractValue, TypeId::VOID, &operands)
    }

    pub fn insert_value(&self, aggregate: Value, member: Value, path: &[u32]) -> Built<Value> {
        let operands: Operands =
            [aggregate, member].into_iter().chain(path.iter().copied().map(Value::Index)).collect();
        self.add(Opcode::InsertValue, TypeId::VOID, &operands)
    }

    /// A phi with no incoming values yet.
    pub fn phi(&self, ty: TypeId) -> Built<Value> {
        let is_first = self.state().draft.previous().is_none_or(|previous| previous.opcode == Opcode::Phi);
        require(is_first, "a phi comes first in its block")?;
        self.add(Opcode::Phi, ty, &[])
    }

    pub fn add_incoming(&self, phi: Value, value: Value, from: BlockId) -> Built<()> {
        let (fits, mut state) = (self.type_of(phi) == self.type_of(value), self.state());
        let phi = phi.instruction().map(|id| &mut state.draft.body[id]);
        let phi = phi.filter(|phi| fits && phi.opcode == Opcode::Phi);
        phi.ok_or(IllTyped("every incoming value must have the type of the phi"))?
            .operands
            .extend([value, Value::Block(from)]);
        Ok(())
    }

    fn terminate(&self, opcode: Opcode, operands: &[Value]) -> Built<Value> {
        require(self.state().draft.is_at_open_end(), "only an open block can be terminated")?;
        self.add(opcode, TypeId::VOID, operands)
    }

    pub fn branch(&self, to: BlockId) -> Built<Value> {
        self.terminate(Opcode::Branch, &[Value::Block(to)])
    }

    pub fn branch_if(&self, condition: Value, yes: BlockId, no: BlockId) -> Built<Value> {
        self.terminate(Opcode::Branch, &[condition, Value::Block(yes), Value::Block(no)])
    }

    pub fn switch(&self, selector: Value, otherwise: BlockId, cases: &[(Value, BlockId)]) -> Built<Value> {
        let pairs = [(selector, otherwise)].into_iter().chain(cases.iter().copied());
        self.terminate(
            Opcode::Switch,
            &pairs.flat_map(|(value, block)| [value, Value::Block(block)]).collect::<Vec<_>>(),
        )
    }

    pub fn ret(&self, value: Option<Value>) -> Built<Value> {
        self.terminate(Opcode::Return, value.as_slice())
    }

    pub fn unreachable(&self) -> Built<Value> {
        self.terminate(Opcode::Unreachable, &[])
    }

    /// Adds those of the flags that the value can have, if it is an instruction.
    pub fn add_flags(&self, value: Value, flags: Flags) {
        let (state, Value::Instruction(position)) = (&mut *self.state(), value) else { return };
        let instruction = &mut state.draft.body[position];
        let is_float = matches!(state.module.types.scalar_kind(instruction.ty), TypeKind::Float(_));
        instruction.flags |= flags
            & match instruction.opcode {
                opcode @ Opcode::Int(_) => opcode.possible_flags() & Flags::NO_WRAP,
                Opcode::Float(_) | Opcode::FloatNegate | Opcode::FloatCompare(_) => Flags::FAST,
                Opcode::Phi | Opcode::Select | Opcode::Call { .. } if is_float => Flags::FAST,
                Opcode::Load(_) | Opcode::Store(_) | Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..) => {
                    Flags::VOLATILE
                }
                _ => Flags::empty(),
            };
    }
}
