//! Reductions, scans and broadcasts, in a sub-group or a work-group.

use spivot_common::spirv::{BuiltIn, GroupOperation, Op, Scope};
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;
use super::sub_groups::{Members, highest};
use super::work_items::{first_lanes, lane_mask, linear, local_index, sub_group_count, sub_group_id};
use crate::builtins::Combining;

/// 1024 work-items, in sub-groups of 32.
const MOST_SUB_GROUPS: u64 = 32;

struct Collective<'c> {
    members: Members<'c>,
    combining: Combining,
    operation: GroupOperation,
}

pub fn instruction<'c>(e: &'c Emitter<'c>, m: &'c dyn Machine, op: Op) -> Option<Value> {
    let scope = Scope(e.known(0)?);
    let (combining, operation, value) = match (op, scope) {
        (Op::GroupBroadcast, Scope::Subgroup) => {
            return Some(Members::all(e, m).shuffle(e.argument(1), e.lane(e.argument(2), 0)));
        }
        (Op::GroupBroadcast, Scope::Workgroup) => return Some(broadcast(e, m)),
        (Op::GroupAll, Scope::Subgroup) => return Some(Members::all(e, m).every(e.argument(1))),
        (Op::GroupAny, Scope::Subgroup) => return Some(Members::all(e, m).any(e.argument(1))),
        (Op::GroupAll, _) => (Combining::of(Op::GroupLogicalAndKHR)?, GroupOperation::Reduce, e.argument(1)),
        (Op::GroupAny, _) => (Combining::of(Op::GroupLogicalOrKHR)?, GroupOperation::Reduce, e.argument(1)),
        _ => (Combining::of(op)?, GroupOperation(e.known(1)?), e.argument(2)),
    };
    let is_clustered = operation == GroupOperation::ClusteredReduce;
    let collective = |members| Collective { members, combining, operation };
    match scope {
        _ if operation.0 > GroupOperation::ClusteredReduce.0 => None,
        Scope::Subgroup if op == combining.non_uniform => Some(collective(Members::active(e, m)).in_sub_group(value)),
        Scope::Subgroup => Some(collective(Members::all(e, m)).in_sub_group(value)),
        Scope::Workgroup if op != combining.non_uniform && !is_clustered => {
            Some(collective(Members::all(e, m)).in_work_group(value))
        }
        _ => None,
    }
}

fn broadcast(e: &Emitter, m: &dyn Machine) -> Value {
    let (value, id) = (e.argument(1), e.argument(2));
    let axes = e.lanes(e.ty(id)).unwrap_or(1);
    let coordinate = |axis| if axis < axes { e.resize(e.lane(id, axis), TypeId::I32) } else { e.i32(0) };
    let sender = linear(e, coordinate, |axis| m.axis(e, BuiltIn::WorkgroupSize, axis));
    let slot = e.scratch(e.result, 1);
    e.when(e.op(IntPredicate::Eq, local_index(e, m), sender), || e.store(value, slot));
    m.barrier(e, None);
    let received = e.load(e.result, slot);
    m.barrier(e, None);
    received
}

impl Collective<'_> {
    fn combined(&self, earlier: Value, later: Value) -> Value {
        self.combining.apply(self.members.e, earlier, later)
    }

    /// The nearest of these lanes below the own one, or -1.
    fn previous(&self, lanes: Value) -> Value {
        let Members { e, m, .. } = self.members;
        highest(e, e.op(IntOp::And, lanes, lane_mask(e, m, BuiltIn::SubgroupLtMask)))
    }

    /// The inclusive scan over some lanes, which may have gaps. Each lane knows the last one that its sum still lacks.
    /// It adds that one's sum and takes over what that one lacks, so every round doubles what it covers.
    fn scan(&self, value: Value, lanes: Value) -> Value {
        let e = self.members.e;
        let rounds = e.context.target.sub_group_sizes.iter().max().map_or(0, |most| most.ilog2());
        let round = |(sum, lacking), _| {
            let lacks_any = e.op_with(IntPredicate::Sge, lacking, 0);
            let source = e.select(lacks_any, lacking, self.members.m.lane(e));
            let larger = self.combined(self.members.shuffle(sum, source), sum);
            (e.select(lacks_any, larger, sum), self.members.shuffle(lacking, source))
        };
        (0..rounds).fold((value, self.previous(lanes)), round).0
    }

    /// What the operation gives within some lanes, from their inclusive scan.
    fn outcome(&self, scanned: Value, lanes: Value) -> Value {
        let e = self.members.e;
        match self.operation {
            GroupOperation::InclusiveScan => scanned,
            GroupOperation::ExclusiveScan => {
                let previous = self.previous(lanes);
                let exists = e.op_with(IntPredicate::Sge, previous, 0);
                let sum = self.members.shuffle(scanned, e.select(exists, previous, self.members.m.lane(e)));
                e.select(exists, sum, self.combining.identity(e, e.ty(scanned)))
            }
            _ => self.members.shuffle(scanned, highest(e, lanes)),
        }
    }

    fn in_sub_group(&self, value: Value) -> Value {
        let Members { e, m, mask: mut lanes } = self.members;
        if self.operation == GroupOperation::ClusteredReduce {
            let size = e.apply("umin", &[e.resize(e.argument(3), TypeId::I32), m.width(e)]);
            let start = e.op(IntOp::And, m.lane(e), e.op(IntOp::Sub, e.i32(0), size));
            lanes = e.op(IntOp::And, lanes, e.op(IntOp::Shl, first_lanes(e, size), e.resize(start, TypeId::I64)));
        }
        self.outcome(self.scan(value, lanes), lanes)
    }

    /// Each sub-group leaves its total in local memory, and each work-item adds those that count for it.
    fn in_work_group(&self, value: Value) -> Value {
        let (Members { e, m, mask }, ty) = (&self.members, self.members.e.ty(value));
        let (totals, scanned, own) = (e.scratch(ty, MOST_SUB_GROUPS), self.scan(value, *mask), sub_group_id(e, *m));
        e.when(e.op(IntPredicate::Eq, m.lane(e), highest(e, *mask)), || e.store(scanned, e.element(ty, totals, own)));
        m.barrier(e, None);
        let is_scan = self.operation != GroupOperation::Reduce;
        let end = if is_scan { own } else { sub_group_count(e, *m, BuiltIn::WorkgroupSize) };
        let earlier = e.fold([e.i32(1), end, e.i32(1)], e.load(ty, totals), |index, sum| {
            self.combined(sum, e.load(ty, e.element(ty, totals, index)))
        });
        m.barrier(e, None);
        if !is_scan {
            return earlier;
        }
        let within = self.outcome(scanned, *mask);
        e.select(e.is_set(own), self.combined(earlier, within), within)
    }
}
