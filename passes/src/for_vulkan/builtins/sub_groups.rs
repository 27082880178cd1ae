//! The functions of a sub-group. Vulkan has most of the non-uniform ones as they are.

use spivot_common::spirv::{BuiltIn, GroupOperation, Op, Scope};
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use super::work_items::input;
use crate::builtins::Combining;
use crate::edit::Emitter;
use crate::for_vulkan::primitive::Primitive;

const ON_BALLOTS: [Op; 6] = [
    Op::GroupNonUniformBallot,
    Op::GroupNonUniformInverseBallot,
    Op::GroupNonUniformBallotBitExtract,
    Op::GroupNonUniformBallotBitCount,
    Op::GroupNonUniformBallotFindLSB,
    Op::GroupNonUniformBallotFindMSB,
];

pub fn call(e: &Emitter, op: Op, result: TypeId, operands: &[Value]) -> Value {
    Primitive::EachLane(op).call(e, result, &[&[e.i32(Scope::Subgroup.0)], operands].concat())
}

fn shuffle(e: &Emitter, value: Value, lane: Value) -> Value {
    call(e, Op::GroupNonUniformShuffle, e.ty(value), &[value, lane])
}

/// An instruction whose first operand is the scope.
pub fn instruction(e: &Emitter, op: Op) -> Option<Value> {
    if e.known(0) != Some(Scope::Subgroup.0) {
        return None;
    }
    if let Some(combining) = Combining::of(op) {
        let operation = Some(GroupOperation(e.known(1)?)).filter(|&it| it <= GroupOperation::ClusteredReduce)?;
        return Some(combined(e, combining, operation, e.argument(2), e.arguments.get(3).copied()));
    }
    let (word, own) = (
        |index| e.resize(e.lane(e.argument(index), 0), TypeId::I32),
        || input(e, BuiltIn::SubgroupLocalInvocationId, 0),
    );
    let from = |lane| shuffle(e, e.argument(1), lane);
    Some(match op {
        _ if ON_BALLOTS.contains(&op) => Primitive::Whole(op).call(e, e.result, &e.arguments),
        Op::GroupAll => call(e, Op::GroupNonUniformAll, e.result, &e.arguments[1..]),
        Op::GroupAny => call(e, Op::GroupNonUniformAny, e.result, &e.arguments[1..]),
        Op::GroupNonUniformElect
        | Op::GroupNonUniformAll
        | Op::GroupNonUniformAny
        | Op::GroupNonUniformBroadcastFirst => call(e, op, e.result, &e.arguments[1..]),
        Op::GroupNonUniformAllEqual => {
            e.reduce(IntOp::And, call(e, op, e.shaped_like(e.ty(e.argument(1)), TypeId::BOOL), &e.arguments[1..]))
        }
        Op::GroupBroadcast | Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => from(word(2)),
        Op::GroupNonUniformShuffleXor => from(e.op(IntOp::Xor, own(), word(2))),
        Op::GroupNonUniformShuffleUp => from(e.op(IntOp::Sub, own(), word(2))),
        Op::GroupNonUniformShuffleDown => from(e.op(IntOp::Add, own(), word(2))),
        Op::GroupNonUniformQuadBroadcast => from(e.op(IntOp::Or, e.op_with(IntOp::And, own(), !3), word(2))),
        Op::GroupNonUniformQuadSwap => from(e.op(IntOp::Xor, own(), e.op_with(IntOp::Add, word(2), 1))),
        Op::GroupNonUniformRotateKHR => {
            let size = if e.arguments.len() > 3 { word(3) } else { input(e, BuiltIn::SubgroupMaxSize, 0) };
            let within = e.op_with(IntOp::Sub, size, 1);
            let turned = e.op(IntOp::And, e.op(IntOp::Add, own(), word(2)), within);
            from(e.op(IntOp::Or, turned, e.op(IntOp::And, own(), e.not(within))))
        }
        _ => return None,
    })
}

/// Reduces or scans a value over the active work-items. A narrow integer is widened for that.
pub fn combined(
    e: &Emitter,
    combining: Combining,
    operation: GroupOperation,
    value: Value,
    cluster: Option<Value>,
) -> Value {
    let (op, ty) = (combining.non_uniform, e.ty(value));
    let is_narrow = e.float(ty).is_none() && (2..32).contains(&e.bits(ty));
    let wide = if is_narrow { e.shaped_like(ty, TypeId::I32) } else { ty };
    let widen = |value| e.resize_as(op == Op::GroupNonUniformSMin || op == Op::GroupNonUniformSMax, value, wide);
    let operands: Vec<_> = [e.i32(operation.0), widen(value)].into_iter().chain(cluster).collect();
    let result = call(e, op, wide, &operands);
    // The first work-item of an exclusive scan has got the identity of the wide type.
    if is_narrow { e.resize(combining.apply(e, result, widen(combining.identity(e, ty))), ty) } else { result }
}

/// The instructions of SPV_INTEL_subgroups, which have no scope.
pub fn without_scope(e: &Emitter, op: Op) -> Option<Value> {
    let (own, width) = (|| input(e, BuiltIn::SubgroupLocalInvocationId, 0), || input(e, BuiltIn::SubgroupMaxSize, 0));
    let word = |index| e.resize(e.argument(index), TypeId::I32);
    // A block is laid out lane by lane, with one element for each work-item in each.
    let in_block = |ty, index: u32| {
        e.element(e.scalar(ty), e.argument(0), e.op(IntOp::Add, e.op_with(IntOp::Mul, width(), index.into()), own()))
    };
    Some(match op {
        Op::SubgroupShuffleINTEL => shuffle(e, e.argument(0), word(1)),
        Op::SubgroupShuffleXorINTEL => shuffle(e, e.argument(0), e.op(IntOp::Xor, own(), word(1))),
        Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => {
            let is_down = op == Op::SubgroupShuffleDownINTEL;
            let position = e.op(if is_down { IntOp::Add } else { IntOp::Sub }, own(), word(2));
            let lane = e.op(IntOp::And, position, e.op_with(IntOp::Sub, width(), 1));
            let [near, far] = if is_down { [0, 1] } else { [1, 0] }.map(|index| shuffle(e, e.argument(index), lane));
            e.select(e.op(IntPredicate::Eq, position, lane), near, far)
        }
        Op::SubgroupBlockReadINTEL => e.gather(e.result, |index| e.load(e.scalar(e.result), in_block(e.result, index))),
        Op::SubgroupBlockWriteINTEL => {
            let (value, ty) = (e.argument(1), e.ty(e.argument(1)));
            for index in 0..e.lanes(ty).unwrap_or(1) {
                e.store(e.lane(value, index), in_block(ty, index));
            }
            e.nothing()
        }
        _ => return None,
    })
}
