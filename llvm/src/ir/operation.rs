//! A view of an instruction in which each operand has a name.

use super::{
    Access, AtomicOp, AttributesId, BlockId, Cast, FloatOp, FloatPredicate, Instruction, IntOp, IntPredicate, Opcode,
    Ordering, TypeId, Value,
};
use crate::metadata::NodeId;

#[derive(Clone, Copy, Debug)]
pub enum Operation<'i> {
    Return(Option<Value>),
    Jump(BlockId),
    Branch { condition: Value, yes: BlockId, no: BlockId },
    Switch { selector: Value, default: BlockId, cases: Pairs<'i> },
    Unreachable,
    Phi(Pairs<'i>),
    Call(Call<'i>),
    Int { op: IntOp, left: Value, right: Value },
    Float { op: FloatOp, left: Value, right: Value },
    FloatNegate(Value),
    IntCompare { predicate: IntPredicate, left: Value, right: Value },
    FloatCompare { predicate: FloatPredicate, left: Value, right: Value },
    Cast { cast: Cast, value: Value },
    Select { condition: Value, yes: Value, no: Value },
    Freeze(Value),
    Alloca { content: TypeId, count: Value, alignment: u64 },
    Load { pointer: Value, access: Access },
    Store { pointer: Value, value: Value, access: Access },
    ElementPointer { source: TypeId, base: Value, indices: &'i [Value] },
    Fence(Access),
    CompareExchange { pointer: Value, expected: Value, desired: Value, access: Access, failure: Ordering },
    ReadModifyWrite { op: AtomicOp, pointer: Value, value: Value, access: Access },
    ExtractElement { vector: Value, index: Value },
    InsertElement { vector: Value, element: Value, index: Value },
    Shuffle { left: Value, right: Value, mask: Value },
    ExtractValue { whole: Value, path: Path<'i> },
    InsertValue { whole: Value, member: Value, path: Path<'i> },
    VariadicArgument { list: Value },
    DebugRecord { variable: NodeId, expression: NodeId, values: &'i [Value] },
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'i> {
    pub callee: Value,
    pub arguments: &'i [Value],
    pub signature: TypeId,
    pub attributes: AttributesId,
}

/// Values that each come with a block: the incoming values of a phi, or the cases of a switch.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'i>(&'i [Value]);

impl<'i> Pairs<'i> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = (Value, BlockId)> + ExactSizeIterator + Clone + use<'i> {
        self.0.as_chunks().0.iter().map(|&[value, block]| (value, as_block(block)))
    }
}

/// The steps that lead from an aggregate to one of its members.
#[derive(Clone, Copy, Debug)]
pub struct Path<'i>(&'i [Value]);

impl<'i> Path<'i> {
    pub fn iter(self) -> impl Iterator<Item = u32> + Clone + use<'i> {
        self.0.iter().filter_map(|step| if let &Value::Index(index) = step { Some(index) } else { None })
    }
}

#[inline]
fn as_block(target: Value) -> BlockId {
    target.block().expect("the type rules allow only a block here")
}

impl Instruction {
    /// Names the operands. The instruction must keep the rules of [`crate::rules`].
    #[inline(always)]
    pub fn operation(&self) -> Operation<'_> {
        use Operation as O;
        match (self.opcode, &self.operands[..]) {
            (Opcode::Load(access), &[pointer]) => O::Load { pointer, access },
            (Opcode::Store(access), &[value, pointer]) => O::Store { pointer, value, access },
            (Opcode::Int(op), &[left, right]) => O::Int { op, left, right },
            (Opcode::Float(op), &[left, right]) => O::Float { op, left, right },
            (Opcode::Cast(cast), &[value]) => O::Cast { cast, value },
            (Opcode::ElementPointer { source }, &[base, ref indices @ ..]) => {
                O::ElementPointer { source, base, indices }
            }
            (Opcode::Call { signature, attributes, .. }, &[callee, ref arguments @ ..]) => {
                O::Call(Call { callee, arguments, signature, attributes })
            }
            (Opcode::Alloca { content, alignment_log2 }, &[count]) => {
                O::Alloca { content, count, alignment: 1 << alignment_log2 }
            }
            (Opcode::Return, value) => O::Return(value.first().copied()),
            (Opcode::Branch, &[target]) => O::Jump(as_block(target)),
            (Opcode::Branch, &[condition, yes, no]) => O::Branch { condition, yes: as_block(yes), no: as_block(no) },
            (Opcode::Switch, &[selector, default, ref cases @ ..]) => {
                O::Switch { selector, default: as_block(default), cases: Pairs(cases) }
            }
            (Opcode::Unreachable, _) => O::Unreachable,
            (Opcode::Phi, incoming) => O::Phi(Pairs(incoming)),
            (Opcode::FloatNegate, &[value]) => O::FloatNegate(value),
            (Opcode::IntCompare(predicate), &[left, right]) => O::IntCompare { predicate, left, right },
            (Opcode::FloatCompare(predicate), &[left, right]) => O::FloatCompare { predicate, left, right },
            (Opcode::Select, &[condition, yes, no]) => O::Select { condition, yes, no },
            (Opcode::Freeze, &[value]) => O::Freeze(value),
            (Opcode::Fence(access), _) => O::Fence(access),
            (Opcode::CompareExchange { access, failure }, &[pointer, expected, desired]) => {
                O::CompareExchange { pointer, expected, desired, access, failure }
            }
            (Opcode::ReadModifyWrite(access, op), &[pointer, value]) => {
                O::ReadModifyWrite { op, pointer, value, access }
            }
            (Opcode::ExtractElement, &[vector, index]) => O::ExtractElement { vector, index },
            (Opcode::InsertElement, &[vector, element, index]) => O::InsertElement { vector, element, index },
            (Opcode::Shuffle, &[left, right, mask]) => O::Shuffle { left, right, mask },
            (Opcode::ExtractValue, &[whole, ref path @ ..]) => O::ExtractValue { whole, path: Path(path) },
            (Opcode::InsertValue, &[whole, member, ref path @ ..]) => {
                O::InsertValue { whole, member, path: Path(path) }
            }
            (Opcode::VariadicArgument, &[list]) => O::VariadicArgument { list },
            (Opcode::DebugRecord { variable, expression }, values) => O::DebugRecord { variable, expression, values },
            _ => unreachable!("the type rules fix the number of operands"),
        }
    }

    #[inline]
    pub fn as_call(&self) -> Option<Call<'_>> {
        let Opcode::Call { signature, attributes, .. } = self.opcode else { return None };
        let (&callee, arguments) = self.operands.split_first()?;
        Some(Call { callee, arguments, signature, attributes })
    }

    /// Makes a call go to another value. The signature stays as it is.
    pub fn set_callee(&mut self, callee: Value) {
        self.operands[0] = callee;
    }

    /// Gives the arguments of a call, to change them.
    pub fn arguments_mut(&mut self) -> &mut [Value] {
        &mut self.operands[1..]
    }
}
