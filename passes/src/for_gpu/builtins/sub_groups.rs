//! Shuffles, votes and ballots.

use spivot_common::registry::Kind;
use spivot_common::spirv::{BuiltIn, GroupOperation, Op, Scope};
use spivot_llvm::ir::{Cast, FloatPredicate, IntOp, IntPredicate, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;
use super::work_items::{as_ballot, lane_mask, whole_sub_group};

/// The work-items of a sub-group that take part in an operation.
pub struct Members<'m> {
    pub e: &'m Emitter<'m>,
    pub m: &'m dyn Machine,
    pub mask: Value,
}

impl<'m> Members<'m> {
    pub fn all(e: &'m Emitter<'m>, m: &'m dyn Machine) -> Self {
        Self { e, m, mask: whole_sub_group(e, m) }
    }

    pub fn active(e: &'m Emitter<'m>, m: &'m dyn Machine) -> Self {
        Self { e, m, mask: m.active(e) }
    }

    /// The value that another lane has. It travels word by word.
    pub fn shuffle(&self, value: Value, lane: Value) -> Value {
        let (e, lane) = (self.e, self.e.resize(lane, TypeId::I32));
        e.each_lane(value, |scalar| {
            let ty = e.ty(scalar);
            let is_pointer = matches!(e.shape(ty).kind, Kind::Pointer(_));
            let (there, back) =
                if is_pointer { (Cast::PtrToInt, Cast::IntToPtr) } else { (Cast::BitCast, Cast::BitCast) };
            let (bits, count) = (e.integers_like(ty), e.bits(ty).div_ceil(32));
            let whole = e.resize(e.cast(there, scalar, bits), e.int_type(32 * count));
            let words = e.bitcast(whole, e.type_of_shape(Kind::Int(32).vector(count)));
            let words = e.each_lane(words, |word| self.m.shuffle(e, self.mask, word, lane));
            e.cast(back, e.resize(e.bitcast(words, e.ty(whole)), bits), ty)
        })
    }

    pub fn any(&self, condition: Value) -> Value {
        self.e.is_set(self.m.ballot(self.e, self.mask, condition))
    }

    pub fn every(&self, condition: Value) -> Value {
        self.e.not(self.any(self.e.not(condition)))
    }

    fn first(&self) -> Value {
        lowest(self.e, self.mask)
    }
}

fn lowest(e: &Emitter, mask: Value) -> Value {
    e.resize(e.apply("cttz", &[mask, e.b.const_bool(false)]), TypeId::I32)
}

/// -1 for an empty mask.
pub fn highest(e: &Emitter, mask: Value) -> Value {
    e.op(IntOp::Sub, e.i32(63), e.resize(e.apply("ctlz", &[mask, e.b.const_bool(false)]), TypeId::I32))
}

/// An instruction whose first operand is the scope.
pub fn non_uniform(e: &Emitter, m: &dyn Machine, op: Op) -> Option<Value> {
    if e.known(0) != Some(Scope::Subgroup.0) {
        return None;
    }
    let (active, word) = (|| Members::active(e, m), |index| e.resize(e.argument(index), TypeId::I32));
    let from = |lane| active().shuffle(e.argument(1), lane);
    let mask = |index| {
        let low = e.lane(e.bitcast(e.argument(index), e.vector_type(TypeId::I64, 2)), 0);
        e.op(IntOp::And, low, whole_sub_group(e, m))
    };
    let has = |mask, builtin| e.op(IntOp::And, mask, lane_mask(e, m, builtin));
    Some(match op {
        Op::GroupNonUniformElect => e.op(IntPredicate::Eq, active().first(), m.lane(e)),
        Op::GroupNonUniformAll => active().every(e.argument(1)),
        Op::GroupNonUniformAny => active().any(e.argument(1)),
        Op::GroupNonUniformAllEqual => {
            let (members, own) = (active(), e.argument(1));
            let first = members.shuffle(own, members.first());
            let equal = e
                .float(e.ty(own))
                .map_or(IntPredicate::Eq.into(), |_| spivot_llvm::ir::Opcode::from(FloatPredicate::Oeq));
            members.every(e.reduce(IntOp::And, e.op(equal, own, first)))
        }
        Op::GroupNonUniformBroadcastFirst => {
            let members = active();
            members.shuffle(e.argument(1), members.first())
        }
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => from(word(2)),
        Op::GroupNonUniformShuffleXor => from(e.op(IntOp::Xor, m.lane(e), word(2))),
        Op::GroupNonUniformShuffleUp => from(e.op(IntOp::Sub, m.lane(e), word(2))),
        Op::GroupNonUniformShuffleDown => from(e.op(IntOp::Add, m.lane(e), word(2))),
        Op::GroupNonUniformQuadBroadcast => from(e.op(IntOp::Or, e.op_with(IntOp::And, m.lane(e), !3), word(2))),
        Op::GroupNonUniformQuadSwap => from(e.op(IntOp::Xor, m.lane(e), e.op_with(IntOp::Add, word(2), 1))),
        Op::GroupNonUniformRotateKHR => {
            let within = e.op_with(IntOp::Sub, if e.arguments.len() > 3 { word(3) } else { m.width(e) }, 1);
            let turned = e.op(IntOp::And, e.op(IntOp::Add, m.lane(e), word(2)), within);
            from(e.op(IntOp::Or, turned, e.op(IntOp::And, m.lane(e), e.not(within))))
        }
        Op::GroupNonUniformBallot => as_ballot(e, m.ballot(e, m.active(e), e.argument(1))),
        Op::GroupNonUniformInverseBallot => e.is_set(has(mask(1), BuiltIn::SubgroupEqMask)),
        Op::GroupNonUniformBallotBitExtract => e.resize(
            e.op(IntOp::LShr, mask(1), e.op_with(IntOp::And, e.resize(word(2), TypeId::I64), 63)),
            TypeId::BOOL,
        ),
        Op::GroupNonUniformBallotBitCount => {
            let counted = match GroupOperation(e.known(1)?) {
                GroupOperation::InclusiveScan => has(mask(2), BuiltIn::SubgroupLeMask),
                GroupOperation::ExclusiveScan => has(mask(2), BuiltIn::SubgroupLtMask),
                _ => mask(2),
            };
            e.resize(e.apply("ctpop", &[counted]), e.result)
        }
        Op::GroupNonUniformBallotFindLSB => e.resize(lowest(e, mask(1)), e.result),
        Op::GroupNonUniformBallotFindMSB => e.resize(highest(e, mask(1)), e.result),
        _ => return None,
    })
}

/// The instructions of SPV_INTEL_subgroups and of the first extensions for sub-groups, which have no scope.
pub fn without_scope(e: &Emitter, m: &dyn Machine, op: Op) -> Option<Value> {
    let (active, word) = (|| Members::active(e, m), |index| e.resize(e.argument(index), TypeId::I32));
    // A block is laid out lane by lane, with one element for each work-item in each.
    let in_block = |ty, index: u32| {
        let position = e.op(IntOp::Add, e.op_with(IntOp::Mul, m.width(e), index.into()), m.lane(e));
        e.element(e.scalar(ty), e.argument(0), position)
    };
    Some(match op {
        Op::SubgroupShuffleINTEL | Op::SubgroupReadInvocationKHR => active().shuffle(e.argument(0), word(1)),
        Op::SubgroupShuffleXorINTEL => active().shuffle(e.argument(0), e.op(IntOp::Xor, m.lane(e), word(1))),
        Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => {
            let (members, is_down) = (active(), op == Op::SubgroupShuffleDownINTEL);
            let position = e.op(if is_down { IntOp::Add } else { IntOp::Sub }, m.lane(e), word(2));
            let lane = e.op(IntOp::And, position, e.op_with(IntOp::Sub, m.width(e), 1));
            let [own, neighbour] =
                if is_down { [0, 1] } else { [1, 0] }.map(|index| members.shuffle(e.argument(index), lane));
            e.select(e.op(IntPredicate::Eq, position, lane), own, neighbour)
        }
        Op::SubgroupBallotKHR => as_ballot(e, m.ballot(e, m.active(e), e.argument(0))),
        Op::SubgroupAllKHR => active().every(e.argument(0)),
        Op::SubgroupAnyKHR => active().any(e.argument(0)),
        Op::SubgroupBlockReadINTEL => e.gather(e.result, |index| e.load(e.scalar(e.result), in_block(e.result, index))),
        Op::SubgroupBlockWriteINTEL => {
            let (value, ty) = (e.argument(1), e.ty(e.argument(1)));
            (0..e.lanes(ty).unwrap_or(1))
                .fold(e.nothing(), |_, index| e.store(e.lane(value, index), in_block(ty, index)))
        }
        _ => return None,
    })
}
