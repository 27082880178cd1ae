//! Atomics, fences and barriers.

use spivot_common::conventions::{READ_MODIFY_WRITES, llvm_side};
use spivot_common::registry::semantics;
use spivot_common::spirv::{Op, Scope};
use spivot_llvm::ir::{AtomicOp, Opcode, Ordering, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;
use super::work_items::whole_sub_group;

/// A scope that is no constant is taken as the widest.
fn scope(e: &Emitter, index: usize) -> Scope {
    e.known(index).map_or(Scope::CrossDevice, Scope)
}

/// Semantics that are no constant are taken as the strongest.
fn ordering(semantics: Option<u32>) -> Ordering {
    match semantics.map(|bits| semantics::for_kernel(bits) & semantics::ORDERS) {
        Some(semantics::RELAXED) => Ordering::Relaxed,
        Some(semantics::ACQUIRE) => Ordering::Acquire,
        Some(semantics::RELEASE) => Ordering::Release,
        Some(semantics::ACQUIRE_RELEASE) => Ordering::AcquireRelease,
        _ => Ordering::SequentiallyConsistent,
    }
}

/// The part of an ordering that a load can have, for `Acquire`, or a store, for `Release`.
fn part(ordering: Ordering, side: Ordering) -> Ordering {
    match ordering {
        Ordering::SequentiallyConsistent => ordering,
        _ if ordering == side || ordering == Ordering::AcquireRelease => side,
        _ => Ordering::Relaxed,
    }
}

fn fence(e: &Emitter, m: &dyn Machine, scope: Scope, ordering: Ordering) {
    if ordering != Ordering::Relaxed {
        m.fence(e, scope, ordering);
    }
}

/// Some producers give a fence the memory that it orders, and no order.
fn fence_ordering(e: &Emitter, index: usize) -> Ordering {
    match ordering(e.known(index)) {
        Ordering::Relaxed if e.known(index) != Some(0) => Ordering::AcquireRelease,
        stated => stated,
    }
}

pub fn instruction(e: &Emitter, m: &dyn Machine, op: Op) -> Option<Value> {
    let (pointer, ordered) = (|| e.argument(0), ordering(e.known(2)));
    let access =
        |ty, ordering| e.atomic_access(ty, ordering, if m.has_scopes(e) { e.scope_name(scope(e, 1)) } else { "" });
    // `make` gets the ordering that the instruction is to have.
    let fenced = |wanted, is_update, make: &dyn Fn(Ordering) -> Value| {
        if m.keeps_ordering(e, is_update) {
            return make(wanted);
        }
        fence(e, m, scope(e, 1), part(wanted, Ordering::Release));
        let value = make(if is_update { wanted } else { Ordering::Relaxed });
        fence(e, m, scope(e, 1), part(wanted, Ordering::Acquire));
        value
    };
    let add = |opcode, ty, operands: &[Value]| e.built(e.b.add(opcode, ty, operands));
    let across_devices = |update, values: &[Value]| match scope(e, 1) {
        Scope::CrossDevice => m.across_devices(e, update, pointer(), values),
        _ => None,
    };
    Some(match op {
        Op::AtomicLoad => fenced(part(ordered, Ordering::Acquire), false, &|ordering| {
            add(Opcode::Load(access(e.result, ordering)), e.result, &[pointer()])
        }),
        Op::AtomicStore | Op::AtomicFlagClear => {
            let value = if op == Op::AtomicStore { e.argument(3) } else { e.i32(0) };
            fenced(part(ordered, Ordering::Release), false, &|ordering| {
                add(Opcode::Store(access(e.ty(value), ordering)), TypeId::VOID, &[value, pointer()])
            })
        }
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            let ty = if e.float(e.result).is_some() { e.integers_like(e.result) } else { e.result };
            let (operands, failure) =
                ([pointer(), e.bitcast(e.argument(5), ty), e.bitcast(e.argument(4), ty)], ordering(e.known(3)));
            let both = ordering(e.known(2).zip(e.known(3)).map(|(equal, unequal)| equal | unequal));
            let old = fenced(both, true, &|_| {
                across_devices(None, &operands[1..]).unwrap_or_else(|| {
                    let failure = part(failure, Ordering::Acquire);
                    let exchange = Opcode::CompareExchange { access: access(ty, ordered), failure };
                    e.built(e.b.extract_value(add(exchange, TypeId::VOID, &operands), &[0]))
                })
            });
            e.bitcast(old, e.result)
        }
        Op::MemoryBarrier => {
            fence(e, m, scope(e, 0), fence_ordering(e, 1));
            e.nothing()
        }
        // All waiting is left to the second half.
        Op::ControlBarrierArriveINTEL => e.nothing(),
        Op::ControlBarrier | Op::ControlBarrierWaitINTEL => barrier(e, m)?,
        _ => {
            let update =
                llvm_side(READ_MODIFY_WRITES, op).or((op == Op::AtomicFlagTestAndSet).then_some(AtomicOp::Exchange))?;
            let value = match op {
                Op::AtomicIIncrement | Op::AtomicIDecrement => e.constant(e.result, 1),
                Op::AtomicFlagTestAndSet => e.i32(1),
                _ => e.argument(3),
            };
            let old = fenced(ordered, true, &|ordering| {
                let opcode = Opcode::ReadModifyWrite(access(e.ty(value), ordering), update);
                across_devices(Some(update), &[value]).unwrap_or_else(|| add(opcode, TypeId::VOID, &[pointer(), value]))
            });
            if op == Op::AtomicFlagTestAndSet { e.is_set(old) } else { old }
        }
    })
}

fn barrier(e: &Emitter, m: &dyn Machine) -> Option<Value> {
    let (waiting, memory) = (Scope(e.known(0)?), scope(e, 1));
    let members = match waiting {
        Scope::Workgroup => None,
        Scope::Subgroup => Some(whole_sub_group(e, m)),
        _ => return None,
    };
    // The barrier itself orders memory among those that wait. Wider scopes have smaller numbers.
    let is_wider = memory.0 < waiting.0 || memory.0 > Scope::Invocation.0;
    let ordering = match fence_ordering(e, 2) {
        _ if !is_wider => Ordering::Relaxed,
        Ordering::Acquire => Ordering::AcquireRelease,
        stated => stated,
    };
    fence(e, m, memory, part(ordering, Ordering::Release));
    m.barrier(e, members);
    fence(e, m, memory, part(ordering, Ordering::Acquire));
    Some(e.nothing())
}
