//! Gives each `__spirv_*` call code that needs nothing but the target's libclc.
//!
//! ```text
//! call i32 @__spirv_AtomicIAdd(ptr addrspace(1) %p, i32 1, i32 0, i32 %x)
//!   =>  atomicrmw add ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
//! ```

mod amdgcn;
mod atomics;
mod collectives;
mod emit;
mod machine;
mod nvptx;
mod printf;
mod sub_groups;
mod work_items;

use spivot_common::Result;
use spivot_common::registry::{Friendly, Instruction as Builtin, Postfixes};
use spivot_common::spirv::{BuiltIn, ClOp, Op, Scope};
use spivot_llvm::Release;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Attr, Attribute, Float, Instruction, IntPredicate, TypeId, Value};

pub use self::amdgcn::code_object_flag;
use self::emit::{Destination, Emitter};
use self::machine::Machine;
use super::refusals::{check_handles, lacks};
use super::settings::Settings;
use super::table::{Driver, Gpu};
use crate::builtins::{self, Wanted, arithmetic, conversions, library, math, memory};
use crate::manager::Unit;

const CONVERGENT: Attribute = Attribute::Flag(Attr::Convergent);

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(target) = settings.gpu.filter(|_| !settings.keeps_builtins) else { return Ok(()) };
    unit.edit(|b| Definer { b, target, release: settings.release }.define_all())?;
    check_handles(unit.module(), target)
}

pub struct Definer<'d> {
    pub b: &'d Builder,
    pub target: &'d Gpu,
    pub release: Release,
}

impl<'d> Definer<'d> {
    fn define_all(&self) -> Result<()> {
        self.shared().define_all(
            |_, _| false,
            |e, wanted| {
                let value = code(e, self.machine(), wanted);
                value.unwrap_or_else(|| e.fail(lacks(self.target, &format!("`{}`", wanted.name))))
            },
        )?;
        let e = self.shared().emitter();
        if self.target.driver == Driver::Hsa && self.b.find_global(b"printf").is_some() {
            amdgcn::define_printf_allocator(&e);
        }
        e.finish()
    }

    /// A call that traps unless sub-groups have this size.
    pub fn sub_group_size_check(&self, size: u64) -> Result<Instruction> {
        self.shared().function("sub_group_size", TypeId::VOID, &[], |e| {
            let differs = e.op_with(IntPredicate::Ne, self.machine().width(e), size);
            e.when(differs, || e.intrinsic("trap", TypeId::VOID, &[]));
            e.nothing()
        })
    }

    /// Gives the bits of floats, in a way that NVIDIA's back end cannot see through. The code goes to the cursor.
    pub fn opaque_bits(&self, floats: Value) -> Result<Value> {
        let e = self.shared().emitter();
        let bits = e.each_lane(e.bitcast(floats, e.integers_like(e.ty(floats))), |lane| nvptx::moved(&e, lane));
        e.finish().map(|()| bits)
    }

    fn shared(&self) -> builtins::Definer<'d, Destination<'d>> {
        builtins::Definer { b: self.b, context: Destination { target: self.target, release: self.release } }
    }

    fn machine(&self) -> &'static dyn Machine {
        if self.target.driver == Driver::Hsa { &amdgcn::Amdgcn } else { &nvptx::Nvptx }
    }
}

fn code(e: &Emitter, m: &dyn Machine, wanted: &Wanted) -> Option<Value> {
    match wanted.meaning? {
        Friendly::Variable(builtin, axis) => work_items::variable(e, m, builtin, axis),
        Friendly::Instruction(Builtin::Std(ClOp::printf), _) => (!e.arguments.is_empty()).then(|| m.print(e)),
        Friendly::Instruction(Builtin::Std(op), _) => {
            let is_single = e.float(e.result) == Some(Float::Single) && !e.arguments.is_empty();
            is_single.then(|| m.approximate(e, op)).flatten().or_else(|| math::instruction(e, op))
        }
        Friendly::Instruction(Builtin::Core(op), postfixes) => instruction(e, m, op, postfixes, wanted),
    }
}

fn instruction(e: &Emitter, m: &dyn Machine, op: Op, postfixes: Postfixes, wanted: &Wanted) -> Option<Value> {
    let share = |scope| match scope {
        Scope::Workgroup => Some([work_items::local_index(e, m), work_items::volume(e, m, BuiltIn::WorkgroupSize)]),
        Scope::Subgroup => Some([m.lane(e), work_items::sub_group_size(e, m)]),
        _ => None,
    };
    match op {
        Op::ReadClockKHR => Some(e.bitcast(m.clock(e, Scope(e.known(0)?)), e.result)),
        Op::GroupWaitEvents => {
            m.barrier(e, (e.known(0)? == Scope::Subgroup.0).then(|| work_items::whole_sub_group(e, m)));
            Some(e.nothing())
        }
        _ => atomics::instruction(e, m, op)
            .or_else(|| arithmetic::instruction(e, op))
            .or_else(|| library::conversion(e, op, postfixes))
            .or_else(|| conversions::instruction(e, op, postfixes))
            .or_else(|| memory::query(e, op, |pointer, space| m.is_in(e, pointer, space)))
            .or_else(|| memory::copy(e, op, &wanted.symbol.parameters(), share))
            .or_else(|| collectives::instruction(e, m, op))
            .or_else(|| sub_groups::non_uniform(e, m, op))
            .or_else(|| sub_groups::without_scope(e, m, op)),
    }
}
