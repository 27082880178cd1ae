//! Gives each `__spirv_*` call code that needs nothing but primitives, intrinsics and libclc's precise math.
//!
//! ```text
//! call i64 @__spirv_BuiltInGlobalSize(i32 0)   =>   zext (mul (@vulkan.input NumWorkgroups), (@vulkan.input WorkgroupSize))
//! call float @__spirv_ocl_sin(float %x)        =>   call float @_Z3sinf(float %x)
//! ```

mod atomics;
mod integers;
mod math;
mod printf;
mod sub_groups;
mod work_groups;
mod work_items;

use spivot_common::Result;
use spivot_common::consumer::vulkan::Vulkan;
use spivot_common::conventions::space;
use spivot_common::registry::{Friendly, Instruction as Builtin, Postfixes};
use spivot_common::spirv::{BuiltIn, ClOp, Op, Scope};
use spivot_llvm::ir::{IntPredicate, TypeId, Value};

pub use self::atomics::atomic;
pub use self::printf::{PRINT_BUFFER_BYTES, print_formats};
use self::work_items::{input, volume};
use super::primitive::{Primitive, Tag};
use super::refusals::lacks;
use super::settings::Settings;
use crate::builtins::{Definer, Library, Wanted, arithmetic, conversions, memory};
use crate::edit::Emitter;
use crate::manager::Unit;

/// The libclc that Vulkan uses is NVIDIA's, which has no halves.
impl Library for () {
    fn has_halves(self) -> bool {
        false
    }
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    printf::narrow_arguments(unit)?;
    unit.edit(|b| {
        Definer { b, context: () }.define_all(
            |module, callee| Primitive::of(&module.functions[callee]).is_some(),
            |e, wanted| {
                code(e, wanted, settings.device).unwrap_or_else(|| e.fail(lacks(&format!("`{}`", wanted.name))))
            },
        )
    })
}

fn code(e: &Emitter, wanted: &Wanted, device: Vulkan) -> Option<Value> {
    match wanted.meaning? {
        Friendly::Variable(builtin, axis) => work_items::variable(e, builtin, axis),
        Friendly::Instruction(Builtin::Std(ClOp::printf), _) => Some(printf::print(e)),
        Friendly::Instruction(Builtin::Std(op), _) => {
            integers::instruction(e, op).or_else(|| math::instruction(e, op, wanted.is_approximate))
        }
        Friendly::Instruction(Builtin::Core(op), postfixes) => instruction(e, op, postfixes, wanted, device),
    }
}

fn instruction(e: &Emitter, op: Op, postfixes: Postfixes, wanted: &Wanted, device: Vulkan) -> Option<Value> {
    let share = |scope| match scope {
        Scope::Workgroup => Some([input(e, BuiltIn::LocalInvocationIndex, 0), volume(e)]),
        Scope::Subgroup => Some([BuiltIn::SubgroupLocalInvocationId, BuiltIn::SubgroupSize].map(|it| input(e, it, 0))),
        _ => None,
    };
    match op {
        Op::ReadClockKHR => {
            let scope = if e.known(0)? == Scope::Subgroup.0 { Scope::Subgroup } else { Scope::Device };
            Some(e.bitcast(Primitive::EachLane(op).call(e, TypeId::I64, &[e.i32(scope.0)]), e.result))
        }
        _ => atomics::instruction(e, op, device)
            .or_else(|| arithmetic::instruction(e, op))
            .or_else(|| conversions::instruction(e, op, postfixes))
            .or_else(|| memory::query(e, op, |pointer, space| is_in(e, pointer, space)))
            .or_else(|| memory::copy(e, op, &wanted.symbol.parameters(), share))
            .or_else(|| work_groups::instruction(e, op))
            .or_else(|| sub_groups::instruction(e, op))
            .or_else(|| sub_groups::without_scope(e, op)),
    }
}

fn is_in(e: &Emitter, pointer: Value, space: u32) -> Value {
    let tag = Primitive::TagOf.call(e, TypeId::I32, &[pointer]);
    let has = |wanted: Tag| e.op_with(IntPredicate::Eq, tag, wanted as u64);
    match space {
        space::PRIVATE => has(Tag::Private),
        space::LOCAL => has(Tag::Local),
        _ => e.op(IntPredicate::Eq, has(Tag::Private), has(Tag::Local)),
    }
}
