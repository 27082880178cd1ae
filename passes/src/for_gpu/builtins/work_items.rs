//! Builtin variables.

use spivot_common::registry::{Variable, VariableType};
use spivot_common::spirv::BuiltIn;
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;

pub fn variable(e: &Emitter, m: &dyn Machine, builtin: BuiltIn, named_axis: Option<u32>) -> Option<Value> {
    let value = match Variable::of(builtin)?.ty {
        VariableType::Dimensions { beyond } => {
            let beyond = e.constant(TypeId::I64, beyond.into());
            match named_axis.or(e.known(0)) {
                Some(known @ ..3) => axis(e, m, builtin, known),
                _ => (0..3).fold(beyond, |other, index| {
                    e.select(
                        e.op_with(IntPredicate::Eq, e.argument(0), index.into()),
                        axis(e, m, builtin, index),
                        other,
                    )
                }),
            }
        }
        VariableType::Uint4 => return Some(as_ballot(e, lane_mask(e, m, builtin))),
        VariableType::Size | VariableType::Uint => number(e, m, builtin)?,
    };
    Some(e.resize(value, e.result))
}

/// An `i64`.
pub fn axis(e: &Emitter, m: &dyn Machine, builtin: BuiltIn, index: u32) -> Value {
    match builtin {
        BuiltIn::GlobalInvocationId => {
            e.op(IntOp::Add, in_range(e, m, index), axis(e, m, BuiltIn::GlobalOffset, index))
        }
        _ => e.resize(m.axis(e, builtin, index), TypeId::I64),
    }
}

/// The global id without the offset.
fn in_range(e: &Emitter, m: &dyn Machine, index: u32) -> Value {
    let [group, size, local] = [BuiltIn::WorkgroupId, BuiltIn::EnqueuedWorkgroupSize, BuiltIn::LocalInvocationId]
        .map(|it| axis(e, m, it, index));
    e.op(IntOp::Add, e.op(IntOp::Mul, group, size), local)
}

/// The position of a point in a box, where x varies fastest.
pub fn linear(e: &Emitter, id: impl Fn(u32) -> Value, size: impl Fn(u32) -> Value) -> Value {
    [1, 0].into_iter().fold(id(2), |slower, index| e.op(IntOp::Add, e.op(IntOp::Mul, slower, size(index)), id(index)))
}

pub fn local_index(e: &Emitter, m: &dyn Machine) -> Value {
    linear(e, |index| m.axis(e, BuiltIn::LocalInvocationId, index), |index| m.axis(e, BuiltIn::WorkgroupSize, index))
}

/// The product of `WorkgroupSize` or `EnqueuedWorkgroupSize`.
pub fn volume(e: &Emitter, m: &dyn Machine, sizes: BuiltIn) -> Value {
    (1..3).fold(m.axis(e, sizes, 0), |product, index| e.op(IntOp::Mul, product, m.axis(e, sizes, index)))
}

pub fn sub_group_id(e: &Emitter, m: &dyn Machine) -> Value {
    e.op(IntOp::UDiv, local_index(e, m), m.width(e))
}

pub fn sub_group_count(e: &Emitter, m: &dyn Machine, sizes: BuiltIn) -> Value {
    e.op_with(IntOp::Add, e.op(IntOp::UDiv, e.op_with(IntOp::Sub, volume(e, m, sizes), 1), m.width(e)), 1)
}

pub fn sub_group_size(e: &Emitter, m: &dyn Machine) -> Value {
    let earlier = e.op(IntOp::Mul, sub_group_id(e, m), m.width(e));
    e.apply("umin", &[m.width(e), e.op(IntOp::Sub, volume(e, m, BuiltIn::WorkgroupSize), earlier)])
}

fn number(e: &Emitter, m: &dyn Machine, builtin: BuiltIn) -> Option<Value> {
    Some(match builtin {
        BuiltIn::GlobalLinearId => {
            linear(e, |index| in_range(e, m, index), |index| axis(e, m, BuiltIn::GlobalSize, index))
        }
        BuiltIn::LocalInvocationIndex => local_index(e, m),
        BuiltIn::WorkDim => m.dimensions(e),
        BuiltIn::SubgroupSize => sub_group_size(e, m),
        BuiltIn::SubgroupMaxSize => m.width(e),
        BuiltIn::NumSubgroups => sub_group_count(e, m, BuiltIn::WorkgroupSize),
        BuiltIn::NumEnqueuedSubgroups => sub_group_count(e, m, BuiltIn::EnqueuedWorkgroupSize),
        BuiltIn::SubgroupId => sub_group_id(e, m),
        BuiltIn::SubgroupLocalInvocationId => m.lane(e),
        _ => return None,
    })
}

/// The mask of the first lanes, of which there must be 1 to 64.
pub fn first_lanes(e: &Emitter, count: Value) -> Value {
    e.op(IntOp::LShr, e.ones(TypeId::I64), e.resize(e.op(IntOp::Sub, e.i32(64), count), TypeId::I64))
}

/// The mask of the whole sub-group.
pub fn whole_sub_group(e: &Emitter, m: &dyn Machine) -> Value {
    first_lanes(e, sub_group_size(e, m))
}

/// One of `SubgroupEqMask` and its kin.
pub fn lane_mask(e: &Emitter, m: &dyn Machine, builtin: BuiltIn) -> Value {
    let own = e.op(IntOp::Shl, e.constant(TypeId::I64, 1), e.resize(m.lane(e), TypeId::I64));
    let below = || e.op_with(IntOp::Sub, own, 1);
    let up_to = || e.op(IntOp::Or, own, below());
    match builtin {
        BuiltIn::SubgroupLtMask => below(),
        BuiltIn::SubgroupLeMask => up_to(),
        BuiltIn::SubgroupGeMask => e.op(IntOp::Xor, below(), whole_sub_group(e, m)),
        BuiltIn::SubgroupGtMask => e.op(IntOp::Xor, up_to(), whole_sub_group(e, m)),
        _ => own,
    }
}

/// A mask as the four words that SPIR-V has for one.
pub fn as_ballot(e: &Emitter, mask: Value) -> Value {
    let halves =
        e.gather(e.vector_type(TypeId::I64, 2), |index| if index == 0 { mask } else { e.constant(TypeId::I64, 0) });
    e.bitcast(halves, e.result)
}
