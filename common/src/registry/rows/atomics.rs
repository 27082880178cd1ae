use super::super::row::{Order, Storage};
use super::super::semantics::{ACQUIRE, ACQUIRE_RELEASE, RELAXED, RELEASE, SEQUENTIAL};
use super::words::*;

const fn fenced(order: u32) -> Source {
    Semantics(Storage::Flags, Order::Implied(order))
}

const GROUP: Source = Scope(At::Fixed(WORKGROUP));
const IN_GROUP: Source = Scope(At::Implied(WORKGROUP));
const WITHIN: Source = Scope(At::Argument(1, WORKGROUP));
const SUB_GROUP: &[Source] = &[Scope(At::Fixed(SUBGROUP)), Scope(At::Argument(1, SUBGROUP)), fenced(SEQUENTIAL)];
const FENCE: &[Source] = &[Scope(At::Argument(2, DEVICE)), Semantics(Storage::Flags, Order::Argument(1))];

pub const BARRIERS: &[Row] = &[
    core("barrier", Op::ControlBarrier, ANY, VOID, &[GROUP, IN_GROUP, fenced(SEQUENTIAL)]).usage(Usage::Legacy),
    core("work_group_barrier", Op::ControlBarrier, ANY, VOID, &[GROUP, WITHIN, fenced(SEQUENTIAL)]),
    core("sub_group_barrier", Op::ControlBarrier, ANY, VOID, SUB_GROUP),
    core("mem_fence", Op::MemoryBarrier, ANY, VOID, &[IN_GROUP, fenced(ACQUIRE_RELEASE)]).usage(Usage::Legacy),
    core("read_mem_fence", Op::MemoryBarrier, ANY, VOID, &[IN_GROUP, fenced(ACQUIRE)]).usage(Usage::Legacy),
    core("write_mem_fence", Op::MemoryBarrier, ANY, VOID, &[IN_GROUP, fenced(RELEASE)]).usage(Usage::Legacy),
    core("atomic_work_item_fence", Op::MemoryBarrier, ANY, VOID, FENCE),
    core(
        "intel_work_group_barrier_arrive",
        Op::ControlBarrierArriveINTEL,
        ANY,
        VOID,
        &[GROUP, WITHIN, fenced(RELEASE)],
    ),
    core("intel_work_group_barrier_wait", Op::ControlBarrierWaitINTEL, ANY, VOID, &[GROUP, WITHIN, fenced(ACQUIRE)]),
];

const OLD: Source = Argument(0, Ty::Pointer(Pointee::T, Access::Volatile));
const ON_DEVICE: Source = Scope(At::Implied(DEVICE));
const UNORDERED: Source = Semantics(Storage::Pointer, Order::Implied(RELAXED));
const OLD_STEP: &[Source] = &[OLD, ON_DEVICE, UNORDERED];
const OLD_UPDATE: &[Source] = &[OLD, ON_DEVICE, UNORDERED, Argument(1, T)];
const OLD_COMPARE: &[Source] = &[OLD, ON_DEVICE, UNORDERED, UNORDERED, Argument(2, T), Argument(1, T)];

const fn ordered(index: usize) -> Source {
    Semantics(Storage::Pointer, Order::Argument(index))
}

const fn scoped(index: usize) -> Source {
    Scope(At::Argument(index, DEVICE))
}

const OBJECT: Source = Argument(0, Ty::Pointer(Pointee::T, Access::Atomic));
const LOAD: &[Source] = &[OBJECT, scoped(2), ordered(1)];
const STEP: &[Source] = &[OBJECT, scoped(3), ordered(2)];
const UPDATE: &[Source] = &[OBJECT, scoped(3), ordered(2), Argument(1, T)];
const COMPARE: &[Source] = &[OBJECT, scoped(5), ordered(3), ordered(4), Argument(2, T), Expected(1)];
const FLAG: &[Source] =
    &[Argument(0, Ty::Pointer(Pointee::Scalar(Primitive::Int), Access::Atomic)), scoped(2), ordered(1)];

const WORDS: Generic = NUMBER.widths(&[32, 64]);

const fn old(name: &'static str, op: Op, generic: Generic, operands: &'static [Source]) -> Row {
    core(name, op, generic.scalar(), T, operands).usage(Usage::Legacy).declared(WORDS)
}

const fn c11(name: &'static str, op: Op, generic: Generic, operands: &'static [Source]) -> Row {
    core(name, op, generic.scalar(), T, operands)
}

pub const ATOMICS: &[Row] = &[
    old("{atom}_add", Op::AtomicIAdd, INTEGER, OLD_UPDATE),
    old("{atom}_add", Op::AtomicFAddEXT, FLOAT, OLD_UPDATE),
    old("{atom}_sub", Op::AtomicISub, INTEGER, OLD_UPDATE),
    old("{atom}_sub", Op::AtomicFAddEXT, FLOAT, OLD_UPDATE).form(Form::Negated).usage(Usage::WriterOnly),
    old("{atom}_min", Op::AtomicSMin, SIGNED, OLD_UPDATE),
    old("{atom}_min", Op::AtomicUMin, UNSIGNED, OLD_UPDATE),
    old("{atom}_min", Op::AtomicFMinEXT, FLOAT, OLD_UPDATE),
    old("{atom}_max", Op::AtomicSMax, SIGNED, OLD_UPDATE),
    old("{atom}_max", Op::AtomicUMax, UNSIGNED, OLD_UPDATE),
    old("{atom}_max", Op::AtomicFMaxEXT, FLOAT, OLD_UPDATE),
    old("{atom}_and", Op::AtomicAnd, INTEGER, OLD_UPDATE),
    old("{atom}_or", Op::AtomicOr, INTEGER, OLD_UPDATE),
    old("{atom}_xor", Op::AtomicXor, INTEGER, OLD_UPDATE),
    old("{atom}_xchg", Op::AtomicExchange, INTEGER, OLD_UPDATE),
    old("{atom}_xchg", Op::AtomicExchange, FLOAT, OLD_UPDATE).declared(FLOAT32),
    old("{atom}_inc", Op::AtomicIIncrement, INTEGER, OLD_STEP),
    old("{atom}_dec", Op::AtomicIDecrement, INTEGER, OLD_STEP),
    old("{atom}_cmpxchg", Op::AtomicCompareExchange, NUMBER, OLD_COMPARE),
    c11("atomic_fetch_add{explicit?}", Op::AtomicIAdd, INTEGER, UPDATE),
    c11("atomic_fetch_add{explicit?}", Op::AtomicFAddEXT, FLOAT, UPDATE),
    c11("atomic_fetch_add_explicit", Op::AtomicIIncrement, INTEGER, STEP).form(Form::ByOne).usage(Usage::ReaderOnly),
    c11("atomic_fetch_sub{explicit?}", Op::AtomicISub, INTEGER, UPDATE),
    c11("atomic_fetch_sub{explicit?}", Op::AtomicFAddEXT, FLOAT, UPDATE).form(Form::Negated).usage(Usage::WriterOnly),
    c11("atomic_fetch_sub_explicit", Op::AtomicIDecrement, INTEGER, STEP).form(Form::ByOne).usage(Usage::ReaderOnly),
    c11("atomic_fetch_min{explicit?}", Op::AtomicSMin, SIGNED, UPDATE),
    c11("atomic_fetch_min{explicit?}", Op::AtomicUMin, UNSIGNED, UPDATE),
    c11("atomic_fetch_min{explicit?}", Op::AtomicFMinEXT, FLOAT, UPDATE),
    c11("atomic_fetch_max{explicit?}", Op::AtomicSMax, SIGNED, UPDATE),
    c11("atomic_fetch_max{explicit?}", Op::AtomicUMax, UNSIGNED, UPDATE),
    c11("atomic_fetch_max{explicit?}", Op::AtomicFMaxEXT, FLOAT, UPDATE),
    c11("atomic_fetch_and{explicit?}", Op::AtomicAnd, INTEGER, UPDATE),
    c11("atomic_fetch_or{explicit?}", Op::AtomicOr, INTEGER, UPDATE),
    c11("atomic_fetch_xor{explicit?}", Op::AtomicXor, INTEGER, UPDATE),
    c11("atomic_exchange{explicit?}", Op::AtomicExchange, NUMBER, UPDATE),
    c11("atomic_load{explicit?}", Op::AtomicLoad, NUMBER, LOAD),
    c11("atomic_compare_exchange_{strength}{explicit?}", Op::AtomicCompareExchange, NUMBER, COMPARE)
        .form(Form::CompareExchange),
    core("atomic_store{explicit?}", Op::AtomicStore, NUMBER.scalar(), VOID, UPDATE),
    core("atomic_init", Op::Store, NUMBER.scalar(), VOID, &[OBJECT, Argument(1, T)]).usage(Usage::WriterOnly),
    core("atomic_flag_test_and_set{explicit?}", Op::AtomicFlagTestAndSet, ANY, BOOL, FLAG),
    core("atomic_flag_clear{explicit?}", Op::AtomicFlagClear, ANY, VOID, FLAG),
];
