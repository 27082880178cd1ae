use super::super::Images;
use super::words::*;

const GROUP: Source = Scope(At::Named);
const WORK: Source = Scope(At::Fixed(WORKGROUP));
const SUB: Source = Scope(At::Fixed(SUBGROUP));
const VALUE: Source = Argument(0, T);
const FLAG: Source = Argument(0, Ty::Flag);
const BALLOT: Ty = Ty::Fixed(Primitive::UnsignedInt, 4);
const VOTES: Source = Argument(0, BALLOT);
const LANE: Source = Argument(1, UINT);
const CLUSTERED: Source = Literal(3);
const SCALARS: Generic = NUMBER.scalar();

const fn scalar(name: &'static str, op: Op, generic: Generic, operands: &'static [Source]) -> Row {
    core(name, op, generic, T, operands).declared(SCALARS)
}

const fn logical(name: &'static str, op: Op, operands: &'static [Source]) -> Row {
    core(name, op, ANY, Ty::Flag, operands)
}

const UNIFORM: &[Source] = &[GROUP, Scan, VALUE];
const WORK_UNIFORM: &[Source] = &[WORK, Scan, VALUE];
const WORK_LOGICAL: &[Source] = &[WORK, Scan, FLAG];

/// Every non-uniform operation comes as a reduction or scan, and as a clustered reduction.
macro_rules! with_non_uniform {
    ([$($name:literal $op:ident $generic:expr, $result:expr, $value:expr;)*] $($row:expr,)*) => {
        &[
            $($row,)*
            $(core(concat!("sub_group_non_uniform_{scan}_", $name), Op::$op, $generic, $result, &[SUB, Scan, $value]).declared(SCALARS),)*
            $(core(concat!("sub_group_clustered_reduce_", $name), Op::$op, $generic, $result, &[SUB, CLUSTERED, $value, LANE]).declared(SCALARS),)*
        ]
    };
}

pub const KHRONOS: &[Row] = with_non_uniform! {
    [
        "add" GroupNonUniformIAdd INTEGER, T, VALUE;
        "add" GroupNonUniformFAdd FLOAT, T, VALUE;
        "mul" GroupNonUniformIMul INTEGER, T, VALUE;
        "mul" GroupNonUniformFMul FLOAT, T, VALUE;
        "min" GroupNonUniformSMin SIGNED, T, VALUE;
        "min" GroupNonUniformUMin UNSIGNED, T, VALUE;
        "min" GroupNonUniformFMin FLOAT, T, VALUE;
        "max" GroupNonUniformSMax SIGNED, T, VALUE;
        "max" GroupNonUniformUMax UNSIGNED, T, VALUE;
        "max" GroupNonUniformFMax FLOAT, T, VALUE;
        "and" GroupNonUniformBitwiseAnd INTEGER, T, VALUE;
        "or" GroupNonUniformBitwiseOr INTEGER, T, VALUE;
        "xor" GroupNonUniformBitwiseXor INTEGER, T, VALUE;
        "logical_and" GroupNonUniformLogicalAnd ANY, Ty::Flag, FLAG;
        "logical_or" GroupNonUniformLogicalOr ANY, Ty::Flag, FLAG;
        "logical_xor" GroupNonUniformLogicalXor ANY, Ty::Flag, FLAG;
    ]
    logical("{group}_all", Op::GroupAll, &[GROUP, FLAG]),
    logical("{group}_any", Op::GroupAny, &[GROUP, FLAG]),
    scalar("work_group_broadcast", Op::GroupBroadcast, NUMBER, &[WORK, VALUE, Argument(1, SIZE)]),
    scalar("work_group_broadcast", Op::GroupBroadcast, NUMBER, &[WORK, VALUE, Gather(1, Ty::Size(2))]),
    scalar("work_group_broadcast", Op::GroupBroadcast, NUMBER, &[WORK, VALUE, Gather(1, Ty::Size(3))]),
    core("{intel?}sub_group_broadcast", Op::GroupBroadcast, NUMBER, T, &[SUB, VALUE, LANE]),
    scalar("{intel?}{group}_{scan}_add", Op::GroupIAdd, INTEGER, UNIFORM),
    scalar("{intel?}{group}_{scan}_add", Op::GroupFAdd, FLOAT, UNIFORM),
    scalar("{intel?}{group}_{scan}_min", Op::GroupSMin, SIGNED, UNIFORM),
    scalar("{intel?}{group}_{scan}_min", Op::GroupUMin, UNSIGNED, UNIFORM),
    scalar("{intel?}{group}_{scan}_min", Op::GroupFMin, FLOAT, UNIFORM),
    scalar("{intel?}{group}_{scan}_max", Op::GroupSMax, SIGNED, UNIFORM),
    scalar("{intel?}{group}_{scan}_max", Op::GroupUMax, UNSIGNED, UNIFORM),
    scalar("{intel?}{group}_{scan}_max", Op::GroupFMax, FLOAT, UNIFORM),
    scalar("work_group_{scan}_mul", Op::GroupIMulKHR, INTEGER, WORK_UNIFORM),
    scalar("work_group_{scan}_mul", Op::GroupFMulKHR, FLOAT, WORK_UNIFORM),
    scalar("work_group_{scan}_and", Op::GroupBitwiseAndKHR, INTEGER, WORK_UNIFORM),
    scalar("work_group_{scan}_or", Op::GroupBitwiseOrKHR, INTEGER, WORK_UNIFORM),
    scalar("work_group_{scan}_xor", Op::GroupBitwiseXorKHR, INTEGER, WORK_UNIFORM),
    logical("work_group_{scan}_logical_and", Op::GroupLogicalAndKHR, WORK_LOGICAL),
    logical("work_group_{scan}_logical_or", Op::GroupLogicalOrKHR, WORK_LOGICAL),
    logical("work_group_{scan}_logical_xor", Op::GroupLogicalXorKHR, WORK_LOGICAL),
    logical("sub_group_elect", Op::GroupNonUniformElect, &[SUB]),
    logical("sub_group_non_uniform_all", Op::GroupNonUniformAll, &[SUB, FLAG]),
    logical("sub_group_non_uniform_any", Op::GroupNonUniformAny, &[SUB, FLAG]),
    core("sub_group_non_uniform_all_equal", Op::GroupNonUniformAllEqual, NUMBER, Ty::Flag, &[SUB, VALUE]).declared(SCALARS),
    core("sub_group_non_uniform_broadcast", Op::GroupNonUniformBroadcast, NUMBER, T, &[SUB, VALUE, LANE]),
    scalar("sub_group_broadcast_first", Op::GroupNonUniformBroadcastFirst, NUMBER, &[SUB, VALUE]),
    core("sub_group_ballot", Op::GroupNonUniformBallot, ANY, BALLOT, &[SUB, FLAG]),
    logical("sub_group_inverse_ballot", Op::GroupNonUniformInverseBallot, &[SUB, VOTES]),
    logical("sub_group_ballot_bit_extract", Op::GroupNonUniformBallotBitExtract, &[SUB, VOTES, LANE]),
    core("sub_group_ballot_{count}", Op::GroupNonUniformBallotBitCount, ANY, UINT, &[SUB, Scan, VOTES]),
    core("sub_group_ballot_find_lsb", Op::GroupNonUniformBallotFindLSB, ANY, UINT, &[SUB, VOTES]),
    core("sub_group_ballot_find_msb", Op::GroupNonUniformBallotFindMSB, ANY, UINT, &[SUB, VOTES]),
    scalar("sub_group_shuffle", Op::GroupNonUniformShuffle, NUMBER, &[SUB, VALUE, LANE]),
    scalar("sub_group_shuffle_xor", Op::GroupNonUniformShuffleXor, NUMBER, &[SUB, VALUE, LANE]),
    scalar("sub_group_shuffle_up", Op::GroupNonUniformShuffleUp, NUMBER, &[SUB, VALUE, LANE]),
    scalar("sub_group_shuffle_down", Op::GroupNonUniformShuffleDown, NUMBER, &[SUB, VALUE, LANE]),
    scalar("sub_group_rotate", Op::GroupNonUniformRotateKHR, NUMBER, &[SUB, VALUE, Argument(1, INT)]),
    scalar("sub_group_clustered_rotate", Op::GroupNonUniformRotateKHR, NUMBER, &[SUB, VALUE, Argument(1, INT), Argument(2, UINT)]),
};

const PAIR: &[Source] = &[VALUE, Argument(1, T), Argument(2, UINT)];
const BLOCK: Generic = UNSIGNED.lanes(&[1, 2, 4, 8, 16]);
const SOURCE: Source = Argument(0, Ty::Pointer(Pointee::Element, Access::Read));
const TARGET: Source = Argument(0, Ty::Pointer(Pointee::Element, Access::Write));
const IMAGE: Ty = Ty::Image(Images::Levelled);
const IMAGE_READ: &[Source] = &[Argument(0, IMAGE), Argument(1, INT2)];
const IMAGE_WRITE: &[Source] = &[Argument(0, IMAGE), Argument(1, INT2), Argument(2, T)];
const MEDIA_READ: &[Source] = &[Argument(3, IMAGE), Argument(0, INT2), Argument(1, INT), Argument(2, INT)];
const MEDIA_WRITE: &[Source] =
    &[Argument(4, IMAGE), Argument(0, INT2), Argument(1, INT), Argument(2, INT), Argument(3, T)];

pub const INTEL: &[Row] = &[
    core("intel_sub_group_shuffle", Op::SubgroupShuffleINTEL, NUMBER, T, &[VALUE, LANE]),
    core("intel_sub_group_shuffle_xor", Op::SubgroupShuffleXorINTEL, NUMBER, T, &[VALUE, LANE]),
    core("intel_sub_group_shuffle_down", Op::SubgroupShuffleDownINTEL, NUMBER, T, PAIR),
    core("intel_sub_group_shuffle_up", Op::SubgroupShuffleUpINTEL, NUMBER, T, PAIR),
    core("intel_sub_group_block_read{block}{n?}", Op::SubgroupBlockReadINTEL, BLOCK, T, &[SOURCE]),
    core("intel_sub_group_block_read{block}{n?}", Op::SubgroupImageBlockReadINTEL, BLOCK, T, IMAGE_READ),
    core("intel_sub_group_block_write{block}{n?}", Op::SubgroupBlockWriteINTEL, BLOCK, VOID, &[TARGET, Argument(1, T)]),
    core("intel_sub_group_block_write{block}{n?}", Op::SubgroupImageBlockWriteINTEL, BLOCK, VOID, IMAGE_WRITE),
    core(
        "intel_sub_group_block_prefetch{media}{n?}",
        Op::SubgroupBlockPrefetchINTEL,
        BLOCK,
        VOID,
        &[SOURCE, ByteCount],
    )
    .usage(Usage::WriterOnly),
    core("intel_sub_group_media_block_read{media}{n?}", Op::SubgroupImageMediaBlockReadINTEL, BLOCK, T, MEDIA_READ),
    core(
        "intel_sub_group_media_block_write{media}{n?}",
        Op::SubgroupImageMediaBlockWriteINTEL,
        BLOCK,
        VOID,
        MEDIA_WRITE,
    ),
];
