//! The intrinsics of LLVM's SPIR-V back end that a kernel may call. clang emits them for `__builtin_spirv_*`.

use crate::spirv::{GroupOperation, Op, Scope};

pub const PREFIX: &str = "llvm.spv.";

/// What stands for an intrinsic.
#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    /// The builtin of this name, with the same operands.
    Builtin(&'static str),
    /// The intrinsic of this name that every target has.
    Intrinsic(&'static str),
    /// This instruction on the sub-group.
    SubGroup(Op),
    Scan {
        operation: GroupOperation,
        on_integers: Op,
        on_floats: Op,
    },
    /// The number of work-items in the sub-group that pass true.
    CountVotes(GroupOperation),
    /// The value of the work-item whose number differs in these bits.
    Neighbour(u32),
    /// It orders all memory within this scope, and may wait for the work-group.
    Barrier {
        memory: Scope,
        waits: bool,
    },
    CastFromGeneric,
    /// A specialization constant that has a name, such as `is.gfx900`.
    Question,
    Formula(Formula),
}

/// What OpenCL has no instruction for.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    All,
    Any,
    Dot,
    PackedDot { is_signed: bool },
    Fraction,
    Saturate,
    Sign,
    LowestBit,
    HighestBit { is_signed: bool },
    Reflect,
    Refract,
    FaceForward,
    PackHalves,
    UnpackHalves,
}

use Recipe::{Barrier, Builtin, CountVotes, Neighbour, SubGroup};

const fn reduce(on_integers: Op, on_floats: Op) -> Recipe {
    Recipe::Scan { operation: GroupOperation::Reduce, on_integers, on_floats }
}

const fn prefix(on_integers: Op, on_floats: Op) -> Recipe {
    Recipe::Scan { operation: GroupOperation::ExclusiveScan, on_integers, on_floats }
}

pub const ROWS: &[(&str, Recipe)] = &[
    ("thread.id", Builtin("get_global_id")),
    ("thread.id.in.group", Builtin("get_local_id")),
    ("flattened.thread.id.in.group", Builtin("get_local_linear_id")),
    ("group.id", Builtin("get_group_id")),
    ("workgroup.size", Builtin("get_local_size")),
    ("global.size", Builtin("get_global_size")),
    ("global.offset", Builtin("get_global_offset")),
    ("num.workgroups", Builtin("get_num_groups")),
    ("subgroup.size", Builtin("get_sub_group_size")),
    ("wave.get.lane.count", Builtin("get_sub_group_size")),
    ("subgroup.max.size", Builtin("get_max_sub_group_size")),
    ("num.subgroups", Builtin("get_num_sub_groups")),
    ("subgroup.id", Builtin("get_sub_group_id")),
    ("subgroup.local.invocation.id", Builtin("get_sub_group_local_id")),
    ("group.memory.barrier", Barrier { memory: Scope::Workgroup, waits: false }),
    ("group.memory.barrier.with.group.sync", Barrier { memory: Scope::Workgroup, waits: true }),
    ("device.memory.barrier", Barrier { memory: Scope::Device, waits: false }),
    ("device.memory.barrier.with.group.sync", Barrier { memory: Scope::Device, waits: true }),
    ("all.memory.barrier", Barrier { memory: Scope::Device, waits: false }),
    ("all.memory.barrier.with.group.sync", Barrier { memory: Scope::Device, waits: true }),
    ("wave.all", SubGroup(Op::GroupNonUniformAll)),
    ("wave.any", SubGroup(Op::GroupNonUniformAny)),
    ("wave.all.equal", SubGroup(Op::GroupNonUniformAllEqual)),
    ("wave.ballot", SubGroup(Op::GroupNonUniformBallot)),
    ("subgroup.ballot", SubGroup(Op::GroupNonUniformBallot)),
    ("wave.is.first.lane", SubGroup(Op::GroupNonUniformElect)),
    ("wave.readlane", SubGroup(Op::GroupNonUniformShuffle)),
    ("wave.active.countbits", CountVotes(GroupOperation::Reduce)),
    ("subgroup.prefix.bit.count", CountVotes(GroupOperation::ExclusiveScan)),
    ("wave.reduce.sum", reduce(Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd)),
    ("wave.product", reduce(Op::GroupNonUniformIMul, Op::GroupNonUniformFMul)),
    ("wave.reduce.min", reduce(Op::GroupNonUniformSMin, Op::GroupNonUniformFMin)),
    ("wave.reduce.max", reduce(Op::GroupNonUniformSMax, Op::GroupNonUniformFMax)),
    ("wave.reduce.umin", reduce(Op::GroupNonUniformUMin, Op::GroupNonUniformFMin)),
    ("wave.reduce.umax", reduce(Op::GroupNonUniformUMax, Op::GroupNonUniformFMax)),
    ("wave.reduce.and", reduce(Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformBitwiseAnd)),
    ("wave.reduce.or", reduce(Op::GroupNonUniformBitwiseOr, Op::GroupNonUniformBitwiseOr)),
    ("wave.reduce.xor", reduce(Op::GroupNonUniformBitwiseXor, Op::GroupNonUniformBitwiseXor)),
    ("wave.prefix.sum", prefix(Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd)),
    ("wave.prefix.product", prefix(Op::GroupNonUniformIMul, Op::GroupNonUniformFMul)),
    ("quad.read.across.x", Neighbour(1)),
    ("quad.read.across.y", Neighbour(2)),
    ("quad.read.across.diagonal", Neighbour(3)),
    ("generic.cast.to.ptr.explicit", Recipe::CastFromGeneric),
    ("named.boolean.spec.constant", Recipe::Question),
    ("assume", Recipe::Intrinsic("assume")),
    ("expect", Recipe::Intrinsic("expect")),
    ("cross", Builtin("__spirv_ocl_cross")),
    ("degrees", Builtin("__spirv_ocl_degrees")),
    ("radians", Builtin("__spirv_ocl_radians")),
    ("distance", Builtin("__spirv_ocl_distance")),
    ("length", Builtin("__spirv_ocl_length")),
    ("normalize", Builtin("__spirv_ocl_normalize")),
    ("lerp", Builtin("__spirv_ocl_mix")),
    ("rsqrt", Builtin("__spirv_ocl_rsqrt")),
    ("smoothstep", Builtin("__spirv_ocl_smoothstep")),
    ("step", Builtin("__spirv_ocl_step")),
    ("sclamp", Builtin("__spirv_ocl_s_clamp")),
    ("uclamp", Builtin("__spirv_ocl_u_clamp")),
    ("nclamp", Builtin("__spirv_ocl_fclamp")),
    ("isfinite", Builtin("__spirv_IsFinite")),
    ("isinf", Builtin("__spirv_IsInf")),
    ("isnan", Builtin("__spirv_IsNan")),
    ("isnormal", Builtin("__spirv_IsNormal")),
    ("all", Recipe::Formula(Formula::All)),
    ("any", Recipe::Formula(Formula::Any)),
    ("fdot", Recipe::Formula(Formula::Dot)),
    ("sdot", Recipe::Formula(Formula::Dot)),
    ("udot", Recipe::Formula(Formula::Dot)),
    ("dot4add.i8packed", Recipe::Formula(Formula::PackedDot { is_signed: true })),
    ("dot4add.u8packed", Recipe::Formula(Formula::PackedDot { is_signed: false })),
    ("frac", Recipe::Formula(Formula::Fraction)),
    ("saturate", Recipe::Formula(Formula::Saturate)),
    ("sign", Recipe::Formula(Formula::Sign)),
    ("firstbitlow", Recipe::Formula(Formula::LowestBit)),
    ("firstbitshigh", Recipe::Formula(Formula::HighestBit { is_signed: true })),
    ("firstbituhigh", Recipe::Formula(Formula::HighestBit { is_signed: false })),
    ("reflect", Recipe::Formula(Formula::Reflect)),
    ("refract", Recipe::Formula(Formula::Refract)),
    ("faceforward", Recipe::Formula(Formula::FaceForward)),
    ("packhalf2x16", Recipe::Formula(Formula::PackHalves)),
    ("unpackhalf2x16", Recipe::Formula(Formula::UnpackHalves)),
];

/// The name is without [`PREFIX`], and may end with types.
pub fn recipe_of(name: &str) -> Option<Recipe> {
    ROWS.iter().find(|row| spivot_llvm::intrinsics::is_named(name, row.0)).map(|row| row.1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_names_every_row() {
        let manual = include_str!("../../../docs/intrinsics.md");
        for (name, _) in super::ROWS {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
