//! The functions of a work-group. They pass values through one array in local memory, a lane at a time.

use spivot_common::conventions::space::LOCAL;
use spivot_common::spirv::{BuiltIn, GroupOperation, MemorySemantics, Op, Scope};
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value, Variable};

use super::atomics::barrier;
use super::sub_groups;
use super::work_items::{input, linear, volume};
use crate::builtins::Combining;
use crate::edit::Emitter;

/// No work-group has more sub-groups than this.
const SLOTS: u32 = 256;

pub fn instruction(e: &Emitter, op: Op) -> Option<Value> {
    if e.known(0) != Some(Scope::Workgroup.0) {
        return None;
    }
    let (combining, operation, value) = match op {
        Op::GroupBroadcast => return Some(e.each_lane(e.argument(1), |lane| broadcast(e, lane, e.argument(2)))),
        Op::GroupAll => (Combining::of(Op::GroupLogicalAndKHR)?, GroupOperation::Reduce, e.argument(1)),
        Op::GroupAny => (Combining::of(Op::GroupLogicalOrKHR)?, GroupOperation::Reduce, e.argument(1)),
        _ => (Combining::of(op).filter(|it| it.non_uniform != op)?, GroupOperation(e.known(1)?), e.argument(2)),
    };
    match operation {
        GroupOperation::Reduce => Some(e.each_lane(value, |lane| reduce(e, combining, lane))),
        GroupOperation::InclusiveScan => Some(e.each_lane(value, |lane| scan(e, combining, lane, 1))),
        GroupOperation::ExclusiveScan => Some(e.each_lane(value, |lane| scan(e, combining, lane, 0))),
        _ => None,
    }
}

fn slot(e: &Emitter, index: Value) -> Value {
    const NAME: &[u8] = b"vulkan.slots";
    let array = e.b.find_global(NAME).unwrap_or_else(|| {
        let ty = e.built_type(e.b.array_type(TypeId::I64, SLOTS.into()));
        let initializer = e.built(e.b.undef(ty)).constant();
        e.built(e.b.add_variable(Variable { initializer, ..Variable::new(NAME, ty, LOCAL) }))
    });
    e.element(TypeId::I64, array, index)
}

fn wait(e: &Emitter) {
    barrier(e, Scope::Workgroup, Scope::Workgroup, MemorySemantics::WorkgroupMemory.0);
}

fn broadcast(e: &Emitter, value: Value, id: Value) -> Value {
    let axes = e.lanes(e.ty(id)).unwrap_or(1);
    let coordinate = |axis| if axis < axes { e.resize(e.lane(id, axis), TypeId::I32) } else { e.i32(0) };
    let sender = linear(e, coordinate, |axis| input(e, BuiltIn::WorkgroupSize, axis));
    let first = slot(e, e.i32(0));
    e.when(e.op(IntPredicate::Eq, input(e, BuiltIn::LocalInvocationIndex, 0), sender), || e.store(value, first));
    wait(e);
    let received = e.load(e.ty(value), first);
    wait(e);
    received
}

/// Joins a value with a range of slots, and waits until all work-items have done so.
fn gather(e: &Emitter, combining: Combining, first: Value, [start, end]: [Value; 2]) -> Value {
    let sum =
        e.fold([start, end, e.i32(1)], first, |index, sum| combining.apply(e, sum, e.load(e.ty(sum), slot(e, index))));
    wait(e);
    sum
}

/// Each sub-group leaves its total in a slot.
fn reduce(e: &Emitter, combining: Combining, value: Value) -> Value {
    let total = sub_groups::combined(e, combining, GroupOperation::Reduce, value, None);
    let is_first = sub_groups::call(e, Op::GroupNonUniformElect, TypeId::BOOL, &[]);
    e.when(is_first, || e.store(total, slot(e, input(e, BuiltIn::SubgroupId, 0))));
    wait(e);
    gather(e, combining, e.load(e.ty(value), slot(e, e.i32(0))), [e.i32(1), input(e, BuiltIn::NumSubgroups, 0)])
}

/// Vulkan does not say which work-items share a sub-group, so a scan cannot use them. The work-items fill the slots
/// in turns. `own` is 1 if a work-item's own value counts for it.
fn scan(e: &Emitter, combining: Combining, value: Value, own: u64) -> Value {
    let index = input(e, BuiltIn::LocalInvocationIndex, 0);
    e.fold([e.i32(0), volume(e), e.i32(SLOTS)], combining.identity(e, e.ty(value)), |start, sum| {
        let place = e.op(IntOp::Sub, index, start);
        e.when(e.op_with(IntPredicate::Ult, place, SLOTS.into()), || e.store(value, slot(e, place)));
        wait(e);
        let earlier = e.apply("usub.sat", &[e.op_with(IntOp::Add, index, own), start]);
        gather(e, combining, sum, [e.i32(0), e.apply("umin", &[earlier, e.i32(SLOTS)])])
    })
}
