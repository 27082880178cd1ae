use super::super::Opaque;
use super::super::row::BlockCall;
use super::words::*;

const READ: Source = Argument(0, Ty::Opaque(Opaque::ReadPipe));
const WRITE: Source = Argument(0, Ty::Opaque(Opaque::WritePipe));
const RESERVATION: Ty = Ty::Opaque(Opaque::ReserveId);
const RESERVED: Source = Argument(1, RESERVATION);
const PACKET: Ty = Ty::Pointer(Pointee::VOID, Access::Generic);
const GROUP: Source = Scope(At::Named);

const fn int(index: usize) -> Source {
    Argument(index, INT)
}

/// Clang appends the packet's size and alignment to every call.
pub const PIPES: &[Row] = &[
    core("__read_pipe_2", Op::ReadPipe, ANY, INT, &[READ, Argument(1, PACKET), int(2), int(3)]),
    core("__write_pipe_2", Op::WritePipe, ANY, INT, &[WRITE, Argument(1, PACKET), int(2), int(3)]),
    core(
        "__read_pipe_4",
        Op::ReservedReadPipe,
        ANY,
        INT,
        &[READ, RESERVED, int(2), Argument(3, PACKET), int(4), int(5)],
    ),
    core(
        "__write_pipe_4",
        Op::ReservedWritePipe,
        ANY,
        INT,
        &[WRITE, RESERVED, int(2), Argument(3, PACKET), int(4), int(5)],
    ),
    core("__read_pipe_2_bl", Op::ReadPipeBlockingINTEL, ANY, VOID, &[READ, Argument(1, PACKET), int(2), int(3)]),
    core("__write_pipe_2_bl", Op::WritePipeBlockingINTEL, ANY, VOID, &[WRITE, Argument(1, PACKET), int(2), int(3)]),
    core("__reserve_read_pipe", Op::ReserveReadPipePackets, ANY, RESERVATION, &[READ, int(1), int(2), int(3)]),
    core("__reserve_write_pipe", Op::ReserveWritePipePackets, ANY, RESERVATION, &[WRITE, int(1), int(2), int(3)]),
    core("__commit_read_pipe", Op::CommitReadPipe, ANY, VOID, &[READ, RESERVED, int(2), int(3)]),
    core("__commit_write_pipe", Op::CommitWritePipe, ANY, VOID, &[WRITE, RESERVED, int(2), int(3)]),
    core(
        "__{group}_reserve_read_pipe",
        Op::GroupReserveReadPipePackets,
        ANY,
        RESERVATION,
        &[GROUP, READ, int(1), int(2), int(3)],
    ),
    core(
        "__{group}_reserve_write_pipe",
        Op::GroupReserveWritePipePackets,
        ANY,
        RESERVATION,
        &[GROUP, WRITE, int(1), int(2), int(3)],
    ),
    core("__{group}_commit_read_pipe", Op::GroupCommitReadPipe, ANY, VOID, &[GROUP, READ, RESERVED, int(2), int(3)]),
    core("__{group}_commit_write_pipe", Op::GroupCommitWritePipe, ANY, VOID, &[GROUP, WRITE, RESERVED, int(2), int(3)]),
    core("__get_pipe_num_packets_ro", Op::GetNumPipePackets, ANY, UINT, &[READ, int(1), int(2)]),
    core("__get_pipe_num_packets_wo", Op::GetNumPipePackets, ANY, UINT, &[WRITE, int(1), int(2)]),
    core("__get_pipe_max_packets_ro", Op::GetMaxPipePackets, ANY, UINT, &[READ, int(1), int(2)]),
    core("__get_pipe_max_packets_wo", Op::GetMaxPipePackets, ANY, UINT, &[WRITE, int(1), int(2)]),
    core("is_valid_reserve_id", Op::IsValidReserveId, ANY, BOOL, &[Argument(0, RESERVATION)]),
];

const QUEUE: Ty = Ty::Opaque(Opaque::Queue);
const EVENT: Ty = Ty::Opaque(Opaque::DeviceEvent);
const WAIT_LIST: Ty = Ty::Pointer(Pointee::Opaque(Opaque::DeviceEvent), Access::ReadGeneric);
const DONE: Ty = Ty::Pointer(Pointee::Opaque(Opaque::DeviceEvent), Access::Generic);
const MEMORY: Ty = Ty::Pointer(Pointee::VOID, Access::Read);
const SIZES: Ty = Ty::Pointer(Pointee::Size, Access::Read);

/// Stand-ins for the operands of the rows whose form decides them: these give the OpenCL C parameters.
macro_rules! parameters {
    ($($index:literal: $ty:expr),*) => { &[$(Argument($index, $ty)),*] };
}

const fn range(name: &'static str, dimensions: u32, operands: &'static [Source]) -> Row {
    core(name, Op::BuildNDRange, ANY, Ty::Some(ANY), operands).form(Form::NdRange(dimensions))
}

const fn enqueue(name: &'static str, events: bool, local_sizes: bool, operands: &'static [Source]) -> Row {
    core(name, Op::EnqueueKernel, ANY, INT, operands).form(Form::Block(BlockCall::Enqueue { events, local_sizes }))
}

const fn query(name: &'static str, op: Op) -> Row {
    core(name, op, ANY, UINT, parameters![0: MEMORY, 1: MEMORY]).form(Form::Block(BlockCall::Query))
}

const fn range_query(name: &'static str, op: Op) -> Row {
    core(name, op, ANY, UINT, parameters![0: MEMORY, 1: MEMORY, 2: MEMORY]).form(Form::Block(BlockCall::RangeQuery))
}

pub const ENQUEUE: &[Row] = &[
    core("get_default_queue", Op::GetDefaultQueue, ANY, QUEUE, &[]),
    core("create_user_event", Op::CreateUserEvent, ANY, EVENT, &[]),
    core("retain_event", Op::RetainEvent, ANY, VOID, &[Argument(0, EVENT)]),
    core("release_event", Op::ReleaseEvent, ANY, VOID, &[Argument(0, EVENT)]),
    core("is_valid_event", Op::IsValidEvent, ANY, BOOL, &[Argument(0, EVENT)]),
    core("set_user_event_status", Op::SetUserEventStatus, ANY, VOID, &[Argument(0, EVENT), int(1)]),
    core(
        "capture_event_profiling_info",
        Op::CaptureEventProfilingInfo,
        ANY,
        VOID,
        parameters![0: EVENT, 1: INT, 2: Ty::Pointer(Pointee::VOID, Access::Write)],
    ),
    core("enqueue_marker", Op::EnqueueMarker, ANY, INT, parameters![0: QUEUE, 1: UINT, 2: WAIT_LIST, 3: DONE]),
    range("ndrange_1D", 1, parameters![0: SIZE]),
    range("ndrange_1D", 1, parameters![0: SIZE, 1: SIZE]),
    range("ndrange_1D", 1, parameters![0: SIZE, 1: SIZE, 2: SIZE]),
    range("ndrange_2D", 2, parameters![0: SIZES]),
    range("ndrange_2D", 2, parameters![0: SIZES, 1: SIZES]),
    range("ndrange_2D", 2, parameters![0: SIZES, 1: SIZES, 2: SIZES]),
    range("ndrange_3D", 3, parameters![0: SIZES]),
    range("ndrange_3D", 3, parameters![0: SIZES, 1: SIZES]),
    range("ndrange_3D", 3, parameters![0: SIZES, 1: SIZES, 2: SIZES]),
    enqueue("__enqueue_kernel_basic", false, false, parameters![0: QUEUE, 1: INT, 2: MEMORY, 3: MEMORY, 4: MEMORY]),
    enqueue(
        "__enqueue_kernel_varargs",
        false,
        true,
        parameters![0: QUEUE, 1: INT, 2: MEMORY, 3: MEMORY, 4: MEMORY, 5: INT, 6: SIZES],
    ),
    enqueue(
        "__enqueue_kernel_basic_events",
        true,
        false,
        parameters![0: QUEUE, 1: INT, 2: MEMORY, 3: INT, 4: WAIT_LIST, 5: DONE, 6: MEMORY, 7: MEMORY],
    ),
    enqueue(
        "__enqueue_kernel_events_varargs",
        true,
        true,
        parameters![0: QUEUE, 1: INT, 2: MEMORY, 3: INT, 4: WAIT_LIST, 5: DONE, 6: MEMORY, 7: MEMORY, 8: INT, 9: SIZES],
    ),
    query("__get_kernel_work_group_size_impl", Op::GetKernelWorkGroupSize),
    query("__get_kernel_preferred_work_group_size_multiple_impl", Op::GetKernelPreferredWorkGroupSizeMultiple),
    range_query("__get_kernel_max_sub_group_size_for_ndrange_impl", Op::GetKernelNDrangeMaxSubGroupSize),
    range_query("__get_kernel_sub_group_count_for_ndrange_impl", Op::GetKernelNDrangeSubGroupCount),
];
