//! NVIDIA's intrinsics.

use std::f32::consts;

use spivot_common::conventions::space;
use spivot_common::spirv::{BuiltIn, ClOp, Scope};
use spivot_llvm::Release;
use spivot_llvm::ir::{Asm, FloatOp, IntOp, Opcode, Ordering, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;
use super::printf;
use crate::for_gpu::table::Driver;

pub struct Nvptx;

const WARP: u32 = 32;
/// The first release whose back end has `fence`, scopes, and loads and stores that acquire and release.
const MEMORY_MODEL: Release = Release(20);
const NUMBERED_BARRIERS: Release = Release(21);

/// Where NVIDIA's OpenCL driver, which may split a range into several launches, tells a kernel about the whole.
mod environment {
    pub const FIRST_GROUP: u32 = 0;
    pub const FIRST_GLOBAL_ID: u32 = 3;
    pub const GROUPS: u32 = 6;
    pub const DIMENSIONS: u32 = 9;
}

fn register(e: &Emitter, name: &str) -> Value {
    e.intrinsic(&format!("nvvm.read.ptx.sreg.{name}"), TypeId::I32, &[])
}

impl Machine for Nvptx {
    fn axis(&self, e: &Emitter, builtin: BuiltIn, axis: u32) -> Value {
        let own = |name: &str| register(e, &format!("{name}.{}", ["x", "y", "z"][axis as usize]));
        let told = |first: u32| register(e, &format!("envreg{}", first + axis));
        match (builtin, e.target.driver == Driver::NvidiaOpenCl) {
            (BuiltIn::LocalInvocationId, _) => own("tid"),
            (BuiltIn::WorkgroupId, false) => own("ctaid"),
            (BuiltIn::WorkgroupId, true) => e.op(IntOp::Add, told(environment::FIRST_GROUP), own("ctaid")),
            (BuiltIn::NumWorkgroups, false) => own("nctaid"),
            (BuiltIn::NumWorkgroups, true) => told(environment::GROUPS),
            (BuiltIn::GlobalOffset, false) => e.i32(0),
            (BuiltIn::GlobalOffset, true) => {
                let earlier = e.op(IntOp::Mul, told(environment::FIRST_GROUP), own("ntid"));
                e.op(IntOp::Sub, told(environment::FIRST_GLOBAL_ID), earlier)
            }
            (BuiltIn::GlobalSize, _) => {
                let groups = e.resize(self.axis(e, BuiltIn::NumWorkgroups, axis), TypeId::I64);
                e.op(IntOp::Mul, groups, e.resize(own("ntid"), TypeId::I64))
            }
            _ => own("ntid"),
        }
    }

    fn dimensions(&self, e: &Emitter) -> Value {
        if e.target.driver == Driver::NvidiaOpenCl {
            return register(e, &format!("envreg{}", environment::DIMENSIONS));
        }
        // CUDA always has three. Those count up to the last that has more than one work-item.
        (1..3).fold(e.i32(1), |fewer, axis| {
            let others = e.op_with(IntOp::Sub, self.axis(e, BuiltIn::GlobalSize, axis), 1);
            e.select(e.is_set(others), e.i32(axis + 1), fewer)
        })
    }

    fn width(&self, e: &Emitter) -> Value {
        e.i32(WARP)
    }

    fn lane(&self, e: &Emitter) -> Value {
        register(e, "laneid")
    }

    /// Older releases have no intrinsic for it.
    fn active(&self, e: &Emitter) -> Value {
        let (text, constraints) = (b"activemask.b32 $0;"[..].into(), b"=r"[..].into());
        let signature = e.built_type(e.b.function_type(TypeId::I32, &[], false));
        let assembly = e.b.inline_assembly(Asm { signature, text, constraints, side_effects: true });
        let mask = e.built(assembly.and_then(|assembly| e.b.call(assembly, &[])));
        e.b.add_attribute(mask, super::CONVERGENT);
        e.resize(mask, TypeId::I64)
    }

    fn ballot(&self, e: &Emitter, members: Value, condition: Value) -> Value {
        e.resize(e.apply("nvvm.vote.ballot.sync", &[e.resize(members, TypeId::I32), condition]), TypeId::I64)
    }

    fn shuffle(&self, e: &Emitter, members: Value, word: Value, lane: Value) -> Value {
        e.apply("nvvm.shfl.sync.idx.i32", &[e.resize(members, TypeId::I32), word, lane, e.i32(WARP - 1)])
    }

    fn fence(&self, e: &Emitter, scope: Scope, ordering: Ordering) {
        if e.release >= MEMORY_MODEL {
            let access = e.atomic_access(TypeId::I8, ordering, e.scope_name(scope));
            e.built(e.b.add(Opcode::Fence(access), TypeId::VOID, &[]));
            return;
        }
        let level = match scope {
            Scope::Workgroup | Scope::Subgroup | Scope::Invocation => "cta",
            Scope::Device => "gl",
            _ => "sys",
        };
        e.intrinsic(&format!("nvvm.membar.{level}"), TypeId::VOID, &[]);
    }

    fn barrier(&self, e: &Emitter, members: Option<Value>) {
        match members {
            Some(members) => e.intrinsic("nvvm.bar.warp.sync", TypeId::VOID, &[e.resize(members, TypeId::I32)]),
            None if e.release < NUMBERED_BARRIERS => e.intrinsic("nvvm.barrier0", TypeId::VOID, &[]),
            None => e.intrinsic("nvvm.barrier.cta.sync.aligned.all", TypeId::VOID, &[e.i32(0)]),
        };
    }

    /// The back end writes `atomicrmw` as a relaxed `atom`, whatever its ordering.
    fn keeps_ordering(&self, e: &Emitter, is_update: bool) -> bool {
        !is_update && e.release >= MEMORY_MODEL
    }

    fn has_scopes(&self, e: &Emitter) -> bool {
        e.release >= MEMORY_MODEL
    }

    fn is_in(&self, e: &Emitter, pointer: Value, space: u32) -> Value {
        let name = match space {
            space::PRIVATE => "local",
            space::LOCAL => "shared",
            _ => "global",
        };
        e.intrinsic(&format!("nvvm.isspacep.{name}"), TypeId::BOOL, &[pointer])
    }

    /// Each multiprocessor counts its own cycles, so the device's clock is the timer.
    fn clock(&self, e: &Emitter, scope: Scope) -> Value {
        let name = if scope == Scope::Device { "globaltimer" } else { "clock64" };
        e.intrinsic(&format!("nvvm.read.ptx.sreg.{name}"), TypeId::I64, &[])
    }

    /// libclc uses `llvm.sin` and its kin for these, which the back end does not select.
    fn approximate(&self, e: &Emitter, op: ClOp) -> Option<Value> {
        let quick = |name: &str, x| e.each_lane(x, |lane| e.apply(&format!("nvvm.{name}.approx.f"), &[lane]));
        let scaled = |x, factor: f32| e.op_with(FloatOp::Mul, x, factor.to_bits().into());
        let x = e.argument(0);
        Some(match op {
            ClOp::native_sin => quick("sin", x),
            ClOp::native_cos => quick("cos", x),
            ClOp::native_tan => e.op(FloatOp::Div, quick("sin", x), quick("cos", x)),
            ClOp::native_exp2 => quick("ex2", x),
            ClOp::native_exp => quick("ex2", scaled(x, consts::LOG2_E)),
            ClOp::native_exp10 => quick("ex2", scaled(x, consts::LOG2_10)),
            ClOp::native_log2 => quick("lg2", x),
            ClOp::native_log => scaled(quick("lg2", x), consts::LN_2),
            ClOp::native_log10 => scaled(quick("lg2", x), consts::LOG10_2),
            ClOp::native_powr => quick("ex2", e.op(FloatOp::Mul, quick("lg2", x), e.argument(1))),
            _ => return None,
        })
    }

    fn print(&self, e: &Emitter) -> Value {
        printf::by_vprintf(e)
    }
}
