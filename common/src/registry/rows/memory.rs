use ClOp as Std;

use super::super::Opaque;
use super::words::*;

const HALF: Pointee = Pointee::Scalar(Primitive::Half);
const LOAD_HALF: &[Source] = &[Argument(0, SIZE), Argument(1, Ty::Pointer(HALF, Access::Read))];
const LOAD_HALVES: &[Source] = &[LOAD_HALF[0], LOAD_HALF[1], LaneCount];
const STORE_HALF: &[Source] = &[Argument(0, T), Argument(1, SIZE), Argument(2, Ty::Pointer(HALF, Access::Write))];
const ROUND_HALF: &[Source] = &[STORE_HALF[0], STORE_HALF[1], STORE_HALF[2], Rounding];
const LOAD: &[Source] = &[Argument(0, SIZE), Argument(1, Ty::Pointer(Pointee::Element, Access::Read)), LaneCount];
const STORE: &[Source] =
    &[Argument(0, T), Argument(1, SIZE), Argument(2, Ty::Pointer(Pointee::Element, Access::Write))];
const WIDE: Generic = FLOAT.widths(&[32, 64]).scalar();
const WIDE_VECTOR: Generic = WIDE.lanes(VECTORS);

const EVENT: Ty = Ty::Opaque(Opaque::Event);
const GROUP: Source = Scope(At::Fixed(WORKGROUP));
const TO: Source = Argument(0, Ty::Pointer(Pointee::T, Access::Write));
const FROM: Source = Argument(1, Ty::Pointer(Pointee::T, Access::Read));
const COPY: &[Source] = &[GROUP, TO, FROM, Argument(2, SIZE), Constant(SIZE, 1), Argument(3, EVENT)];
const STRIDED_COPY: &[Source] = &[GROUP, TO, FROM, Argument(2, SIZE), Argument(3, SIZE), Argument(4, EVENT)];
const WAIT: &[Source] =
    &[GROUP, Argument(0, INT), Argument(1, Ty::Pointer(Pointee::Opaque(Opaque::Event), Access::Write))];

const GENERIC: Source = Argument(0, Ty::Pointer(Pointee::VOID, Access::Generic));
const CAST: Ty = Ty::Pointer(Pointee::VOID, Access::Write);
const FORMAT: Ty = Ty::Pointer(Pointee::Scalar(Primitive::Char), Access::Read);

pub const ROWS: &[Row] = &[
    std("vload{n}", Std::vloadn, NUMBER.lanes(VECTORS), T, LOAD),
    std("vstore{n}", Std::vstoren, NUMBER.lanes(VECTORS), VOID, STORE),
    std("vload{a?}_half", Std::vload_half, FLOAT32.scalar(), T, LOAD_HALF),
    std("vload_half{n}", Std::vload_halfn, FLOAT32.lanes(VECTORS), T, LOAD_HALVES),
    std("vloada_half{n}", Std::vloada_halfn, FLOAT32.lanes(VECTORS), T, LOAD_HALVES),
    std("vstore{a?}_half", Std::vstore_half, WIDE, VOID, STORE_HALF),
    std("vstore{a?}_half{rounding}", Std::vstore_half_r, WIDE, VOID, ROUND_HALF),
    std("vstore_half{n}", Std::vstore_halfn, WIDE_VECTOR, VOID, STORE_HALF),
    std("vstore_half{n}{rounding}", Std::vstore_halfn_r, WIDE_VECTOR, VOID, ROUND_HALF),
    std("vstorea_half{n}", Std::vstorea_halfn, WIDE_VECTOR, VOID, STORE_HALF),
    std("vstorea_half{n}{rounding}", Std::vstorea_halfn_r, WIDE_VECTOR, VOID, ROUND_HALF),
    std(
        "prefetch",
        Std::prefetch,
        NUMBER,
        VOID,
        &[Argument(0, Ty::Pointer(Pointee::T, Access::ReadGlobal)), Argument(1, SIZE)],
    ),
    core("async_work_group_copy", Op::GroupAsyncCopy, NUMBER, EVENT, COPY),
    core("async_work_group_strided_copy", Op::GroupAsyncCopy, NUMBER, EVENT, STRIDED_COPY),
    core("wait_group_events", Op::GroupWaitEvents, ANY, VOID, WAIT),
    core("{__?}to_global", Op::GenericCastToPtrExplicit, ANY, CAST, &[GENERIC, Literal(5)]),
    core("{__?}to_local", Op::GenericCastToPtrExplicit, ANY, CAST, &[GENERIC, Literal(4)]),
    core("{__?}to_private", Op::GenericCastToPtrExplicit, ANY, CAST, &[GENERIC, Literal(7)]),
    core(
        "get_fence",
        Op::GenericPtrMemSemantics,
        ANY,
        UINT,
        &[Argument(0, Ty::Pointer(Pointee::VOID, Access::ReadGeneric))],
    )
    .form(Form::FenceFlags),
    std("printf", Std::printf, ANY, INT, &[Argument(0, FORMAT), Rest]).form(Form::Variadic),
];
