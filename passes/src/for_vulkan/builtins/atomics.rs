//! Atomics, fences and barriers, in Vulkan's memory model.

use spivot_common::consumer::vulkan::{Feature, Vulkan};
use spivot_common::conventions::{READ_MODIFY_WRITES, llvm_side, space};
use spivot_common::registry::Kind;
use spivot_common::registry::semantics::{self, ACQUIRE, ACQUIRE_RELEASE, RELEASE, SEQUENTIAL};
use spivot_common::spirv::{MemorySemantics as M, Op, Scope};
use spivot_llvm::ir::{AtomicOp, Cast, FloatOp, IntOp, IntPredicate, TypeId, Value};

use crate::edit::Emitter;
use crate::for_vulkan::primitive::{Primitive, Tag};

/// What OpenCL calls each kind of memory, and what Vulkan does.
const MEMORIES: [(M, M); 3] = [
    (M::WorkgroupMemory, M::WorkgroupMemory),
    (M::CrossWorkgroupMemory, M::UniformMemory),
    (M::ImageMemory, M::ImageMemory),
];
const BUFFERS: u32 = M::WorkgroupMemory.0 | M::UniformMemory.0;

/// A kernel runs in one queue, so that scope needs no further feature and serves for the device.
fn vulkan_scope(e: &Emitter, scope: Scope) -> Value {
    let is_narrow = [Scope::Workgroup, Scope::Subgroup, Scope::Invocation].contains(&scope);
    e.i32(if is_narrow { Scope::Workgroup } else { Scope::QueueFamily }.0)
}

fn vulkan_semantics(e: &Emitter, order: u32, memories: u32) -> Value {
    e.i32(match order {
        _ if memories == 0 => 0,
        ACQUIRE => order | memories | M::MakeVisible.0,
        RELEASE => order | memories | M::MakeAvailable.0,
        ACQUIRE_RELEASE | SEQUENTIAL => ACQUIRE_RELEASE | memories | M::MakeVisible.0 | M::MakeAvailable.0,
        _ => 0,
    })
}

/// Semantics that are no constant are taken as the strongest.
fn order(bits: Option<u32>) -> u32 {
    bits.map_or(SEQUENTIAL, |bits| semantics::for_kernel(bits) & semantics::ORDERS)
}

/// The part of an order that a load can have, for `ACQUIRE`, or a store, for `RELEASE`.
fn part(order: u32, side: u32) -> u32 {
    if [side, ACQUIRE_RELEASE, SEQUENTIAL].contains(&order) { side } else { 0 }
}

fn memories(bits: Option<u32>) -> u32 {
    MEMORIES.iter().filter(|row| bits.is_none_or(|bits| bits & row.0.0 != 0)).map(|row| row.1.0).sum()
}

fn fence(e: &Emitter, scope: Scope, memories: u32) -> Value {
    let operands = [vulkan_scope(e, scope), vulkan_semantics(e, ACQUIRE_RELEASE, memories)];
    Primitive::EachLane(Op::MemoryBarrier).call(e, TypeId::VOID, &operands)
}

/// Waits for the group, and orders these kinds of Vulkan's memory.
pub fn barrier(e: &Emitter, group: Scope, scope: Scope, memories: u32) -> Value {
    let operands = [e.i32(group.0), vulkan_scope(e, scope), vulkan_semantics(e, ACQUIRE_RELEASE, memories)];
    Primitive::EachLane(Op::ControlBarrier).call(e, TypeId::VOID, &operands)
}

/// Writes one atomic instruction. `values` are its operands after the semantics.
pub fn atomic(
    e: &Emitter,
    op: Op,
    pointer: Value,
    scope: Scope,
    order: u32,
    result: TypeId,
    values: &[Value],
) -> Value {
    let own = match op {
        Op::AtomicLoad => part(order, ACQUIRE),
        Op::AtomicStore => part(order, RELEASE),
        _ => order,
    };
    let mut operands = vec![pointer, vulkan_scope(e, scope), vulkan_semantics(e, own, BUFFERS)];
    if op == Op::AtomicCompareExchange {
        operands.push(vulkan_semantics(e, part(order, ACQUIRE), BUFFERS));
    }
    operands.extend(values);
    // Vulkan has no sequential order. A fence before each such access keeps it behind the earlier ones.
    if order == SEQUENTIAL {
        fence(e, scope, BUFFERS);
    }
    Primitive::Atomic(op).call(e, result, &operands)
}

pub fn instruction(e: &Emitter, op: Op, device: Vulkan) -> Option<Value> {
    let scope = |index| e.known(index).map_or(Scope::CrossDevice, Scope);
    let group = || Some(scope(0)).filter(|group| [Scope::Workgroup, Scope::Subgroup].contains(group));
    let access = |order| Access { e, device, pointer: e.argument(0), scope: scope(1), order };
    let (ordered, one) = (order(e.known(2)), || e.constant(e.result, 1));
    Some(match op {
        Op::MemoryBarrier if memories(e.known(1)) == 0 => e.nothing(),
        Op::MemoryBarrier => fence(e, scope(0), memories(e.known(1))),
        // All waiting is left to the second half.
        Op::ControlBarrierArriveINTEL => e.nothing(),
        Op::ControlBarrier | Op::ControlBarrierWaitINTEL => barrier(e, group()?, scope(1), memories(e.known(2))),
        Op::GroupWaitEvents => barrier(e, group()?, Scope::Workgroup, BUFFERS),
        Op::AtomicLoad => access(ordered).run(op, &[]),
        Op::AtomicStore => access(ordered).run(op, &[e.argument(3)]),
        Op::AtomicFlagClear => access(ordered).run(Op::AtomicStore, &[e.i32(0)]),
        Op::AtomicFlagTestAndSet => e.is_set(access(ordered).run(Op::AtomicExchange, &[e.i32(1)])),
        Op::AtomicIIncrement => access(ordered).run(Op::AtomicIAdd, &[one()]),
        Op::AtomicIDecrement => access(ordered).run(Op::AtomicISub, &[one()]),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            let both = order(e.known(2).zip(e.known(3)).map(|(equal, unequal)| equal | unequal));
            access(both).run(Op::AtomicCompareExchange, &[e.argument(4), e.argument(5)])
        }
        _ => llvm_side(READ_MODIFY_WRITES, op).map(|_| access(ordered).run(op, &[e.argument(3)]))?,
    })
}

struct Access<'a> {
    e: &'a Emitter<'a>,
    device: Vulkan,
    pointer: Value,
    scope: Scope,
    order: u32,
}

impl Access<'_> {
    /// Gives the old value. Memory is reached as integers, whatever it holds.
    fn run(&self, op: Op, values: &[Value]) -> Value {
        let e = self.e;
        let ty = values.first().map_or(e.result, |&value| e.ty(value));
        let is_pointer = matches!(e.shape(ty).kind, Kind::Pointer(_));
        let (there, back) = if is_pointer { (Cast::PtrToInt, Cast::IntToPtr) } else { (Cast::BitCast, Cast::BitCast) };
        let words: Vec<_> = values.iter().map(|&value| e.cast(there, value, e.integers_like(ty))).collect();
        let old = match e.shape(e.ty(self.pointer)).kind {
            Kind::Pointer(space::PRIVATE) => self.plain(op, ty, &words),
            Kind::Pointer(space::GENERIC) => {
                let tag = Primitive::TagOf.call(e, TypeId::I32, &[self.pointer]);
                let is_private = e.op_with(IntPredicate::Eq, tag, Tag::Private as u64);
                let private =
                    || Self { pointer: e.cast(Cast::AddrSpaceCast, self.pointer, e.b.pointer_type(0)), ..*self };
                e.either(is_private, || private().plain(op, ty, &words), || self.shared(op, ty, &words))
            }
            _ => self.shared(op, ty, &words),
        };
        e.cast(back, old, ty)
    }

    /// No other work-item reaches private memory.
    fn plain(&self, op: Op, ty: TypeId, words: &[Value]) -> Value {
        let old = self.e.load(self.e.integers_like(ty), self.pointer);
        if op != Op::AtomicLoad {
            self.e.store(updated(self.e, op, ty, old, words), self.pointer);
        }
        old
    }

    fn shared(&self, op: Op, ty: TypeId, words: &[Value]) -> Value {
        let (e, bits) = (self.e, self.e.integers_like(ty));
        let access =
            |op, order, result, values: &[Value]| atomic(e, op, self.pointer, self.scope, order, result, values);
        let adds = if e.bits(ty) == 32 { Feature::AtomicAdd32 } else { Feature::AtomicAdd64 };
        let is_global = e.shape(e.ty(self.pointer)).kind == Kind::Pointer(space::GLOBAL);
        match op {
            Op::AtomicStore => {
                access(op, self.order, TypeId::VOID, words);
                words[0]
            }
            Op::AtomicFAddEXT if is_global && self.device.has(adds) => {
                e.bitcast(access(op, self.order, ty, &[e.bitcast(words[0], ty)]), bits)
            }
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => e
                .retry(access(Op::AtomicLoad, 0, bits, &[]), |guess| {
                    access(Op::AtomicCompareExchange, self.order, bits, &[updated(e, op, ty, guess, words), guess])
                }),
            _ => access(op, self.order, bits, words),
        }
    }
}

/// Gives the bits that an atomic instruction leaves in memory of the type `ty`.
fn updated(e: &Emitter, op: Op, ty: TypeId, old: Value, words: &[Value]) -> Value {
    let value = words[0];
    let floats = || [old, value].map(|bits| e.bitcast(bits, ty));
    match llvm_side(READ_MODIFY_WRITES, op) {
        _ if op == Op::AtomicCompareExchange => e.select(e.op(IntPredicate::Eq, old, words[1]), value, old),
        Some(AtomicOp::Add) => e.op(IntOp::Add, old, value),
        Some(AtomicOp::Sub) => e.op(IntOp::Sub, old, value),
        Some(AtomicOp::And) => e.op(IntOp::And, old, value),
        Some(AtomicOp::Or) => e.op(IntOp::Or, old, value),
        Some(AtomicOp::Xor) => e.op(IntOp::Xor, old, value),
        Some(AtomicOp::SMin) => e.apply("smin", &[old, value]),
        Some(AtomicOp::SMax) => e.apply("smax", &[old, value]),
        Some(AtomicOp::UMin) => e.apply("umin", &[old, value]),
        Some(AtomicOp::UMax) => e.apply("umax", &[old, value]),
        Some(AtomicOp::FAdd) => e.bitcast(e.op(FloatOp::Add, e.bitcast(old, ty), e.bitcast(value, ty)), e.ty(old)),
        Some(AtomicOp::FMin) => e.bitcast(e.apply("minnum", &floats()), e.ty(old)),
        Some(AtomicOp::FMax) => e.bitcast(e.apply("maxnum", &floats()), e.ty(old)),
        _ => value,
    }
}
