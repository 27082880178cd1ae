//! Builtin variables. Vulkan counts work-items in 32 bits.

use spivot_common::registry::{Variable, VariableType};
use spivot_common::spirv::BuiltIn;
use spivot_llvm::ir::{IntOp, IntPredicate, TypeId, Value};

use crate::edit::Emitter;
use crate::for_vulkan::primitive::Primitive;

const AS_THEY_ARE: [BuiltIn; 7] = [
    BuiltIn::LocalInvocationIndex,
    BuiltIn::WorkDim,
    BuiltIn::SubgroupSize,
    BuiltIn::SubgroupMaxSize,
    BuiltIn::NumSubgroups,
    BuiltIn::SubgroupId,
    BuiltIn::SubgroupLocalInvocationId,
];

pub fn input(e: &Emitter, builtin: BuiltIn, lane: u32) -> Value {
    Primitive::Input(builtin).call(e, TypeId::I32, &[e.i32(lane)])
}

pub fn variable(e: &Emitter, builtin: BuiltIn, named_axis: Option<u32>) -> Option<Value> {
    let value = match Variable::of(builtin)?.ty {
        VariableType::Dimensions { beyond } => match named_axis.or(e.known(0)) {
            Some(known @ ..3) => axis(e, builtin, known),
            _ => (0..3).fold(e.i32(beyond), |other, index| {
                e.select(e.op_with(IntPredicate::Eq, e.argument(0), index.into()), axis(e, builtin, index), other)
            }),
        },
        VariableType::Uint4 => e.gather(e.result, |lane| input(e, builtin, lane)),
        VariableType::Size | VariableType::Uint => match builtin {
            BuiltIn::GlobalLinearId => {
                let wide = |value| e.resize(value, TypeId::I64);
                let id = |index| wide(axis(e, BuiltIn::GlobalLinearId, index));
                linear(e, id, |index| wide(axis(e, BuiltIn::GlobalSize, index)))
            }
            BuiltIn::NumEnqueuedSubgroups => input(e, BuiltIn::NumSubgroups, 0),
            _ if AS_THEY_ARE.contains(&builtin) => input(e, builtin, 0),
            _ => return None,
        },
    };
    Some(e.resize(value, e.result))
}

/// An axis of `GlobalLinearId` stands for the global id without the offset.
fn axis(e: &Emitter, builtin: BuiltIn, index: u32) -> Value {
    let read = |builtin| input(e, builtin, index);
    match builtin {
        BuiltIn::GlobalInvocationId => {
            e.op(IntOp::Add, axis(e, BuiltIn::GlobalLinearId, index), read(BuiltIn::GlobalOffset))
        }
        BuiltIn::GlobalLinearId => {
            let first = e.op(IntOp::Mul, read(BuiltIn::WorkgroupId), read(BuiltIn::WorkgroupSize));
            e.op(IntOp::Add, first, read(BuiltIn::LocalInvocationId))
        }
        BuiltIn::GlobalSize => e.op(IntOp::Mul, read(BuiltIn::NumWorkgroups), read(BuiltIn::WorkgroupSize)),
        BuiltIn::EnqueuedWorkgroupSize => read(BuiltIn::WorkgroupSize),
        _ => read(builtin),
    }
}

/// The position of a point in a box, where x varies fastest.
pub fn linear(e: &Emitter, id: impl Fn(u32) -> Value, size: impl Fn(u32) -> Value) -> Value {
    let plane = e.op(IntOp::Add, e.op(IntOp::Mul, id(2), size(1)), id(1));
    e.op(IntOp::Add, e.op(IntOp::Mul, plane, size(0)), id(0))
}

/// How many work-items a work-group has.
pub fn volume(e: &Emitter) -> Value {
    let [x, y, z] = [0, 1, 2].map(|index| input(e, BuiltIn::WorkgroupSize, index));
    e.op(IntOp::Mul, e.op(IntOp::Mul, x, y), z)
}
