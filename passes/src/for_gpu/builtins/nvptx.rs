//! NVIDIA's intrinsics.

use std::f32::consts;

use spivot_common::Error;
use spivot_common::conventions::space;
use spivot_common::registry::Kind;
use spivot_common::spirv::{BuiltIn, ClOp, Scope};
use spivot_llvm::Release;
use spivot_llvm::ir::{
    AtomicOp, Attr, Attribute, Cast, FloatOp, IntOp, MemoryEffects, Opcode, Ordering, TypeId, Value,
};

use super::emit::Emitter;
use super::machine::Machine;
use super::printf;
use crate::for_gpu::table::Driver;

pub struct Nvptx;

const WARP: u32 = 32;
/// The first release whose back end has `fence`, scopes, and loads and stores that acquire and release.
const MEMORY_MODEL: Release = Release(20);
const NUMBERED_BARRIERS: Release = Release(21);
/// The first releases whose back ends heed the scope of `cmpxchg`, and of `atomicrmw`.
const SCOPED_EXCHANGES: Release = Release(22);
const SCOPED_UPDATES: Release = Release(23);

/// Each update that PTX has, with its name and its least width. `None` is the comparing exchange.
const SYSTEM_UPDATES: [(Option<AtomicOp>, &str, u32); 12] = [
    (None, "cas.b", 16),
    (Some(AtomicOp::Exchange), "exch.b", 32),
    (Some(AtomicOp::Add), "add.u", 32),
    (Some(AtomicOp::Sub), "add.u", 32),
    (Some(AtomicOp::And), "and.b", 32),
    (Some(AtomicOp::Or), "or.b", 32),
    (Some(AtomicOp::Xor), "xor.b", 32),
    (Some(AtomicOp::SMin), "min.s", 32),
    (Some(AtomicOp::SMax), "max.s", 32),
    (Some(AtomicOp::UMin), "min.u", 32),
    (Some(AtomicOp::UMax), "max.u", 32),
    (Some(AtomicOp::FAdd), "add.f", 16),
];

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

/// The letter by which inline assembly asks for a register of this width.
fn register_class(bits: u32) -> Option<char> {
    [(16, 'h'), (32, 'r'), (64, 'l')].iter().find(|row| row.0 == bits).map(|row| row.1)
}

/// Copies an integer to another register.
pub fn moved(e: &Emitter, value: Value) -> Value {
    let bits = e.bits(e.ty(value));
    let Some(class) = register_class(bits) else { return value };
    let copy = e.assembly(&format!("mov.b{bits} $0, $1;"), &format!("={class},{class}"), false, &[value]);
    for attribute in
        [Attribute::Flag(Attr::NoUnwind), Attribute::Flag(Attr::WillReturn), Attribute::memory(MemoryEffects::NONE)]
    {
        e.b.add_attribute(copy, attribute);
    }
    copy
}

/// The minimum or maximum of floats across devices, as a loop of comparing exchanges.
fn by_exchanges(e: &Emitter, update: Option<AtomicOp>, pointer: Value, value: Value) -> Value {
    let ty = e.ty(value);
    let name = match update.filter(|_| e.lanes(ty).is_none()) {
        Some(AtomicOp::FMin) => "minnum",
        Some(AtomicOp::FMax) => "maxnum",
        _ => {
            let message = format!("LLVM {} cannot make this atomic work across devices", e.context.release.0);
            return e.fail(Error::unsupported(message).with_help("give it the device's scope, or pass --llvm 22"));
        }
    };
    let bits = e.integers_like(ty);
    let seen = e.retry(e.constant(bits, 0), |guess| {
        let new = e.bitcast(e.apply(name, &[e.bitcast(guess, ty), value]), bits);
        Nvptx.across_devices(e, None, pointer, &[guess, new]).unwrap_or(guess)
    });
    e.bitcast(seen, ty)
}

impl Machine for Nvptx {
    fn axis(&self, e: &Emitter, builtin: BuiltIn, axis: u32) -> Value {
        let own = |name: &str| register(e, &format!("{name}.{}", ["x", "y", "z"][axis as usize]));
        let told = |first: u32| register(e, &format!("envreg{}", first + axis));
        match (builtin, e.context.target.driver == Driver::NvidiaOpenCl) {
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
        if e.context.target.driver == Driver::NvidiaOpenCl {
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
        let mask = e.assembly("activemask.b32 $0;", "=r", true, &[]);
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
        if e.context.release >= MEMORY_MODEL {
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
            None if e.context.release < NUMBERED_BARRIERS => e.intrinsic("nvvm.barrier0", TypeId::VOID, &[]),
            None => e.intrinsic("nvvm.barrier.cta.sync.aligned.all", TypeId::VOID, &[e.i32(0)]),
        };
    }

    /// The back end writes `atomicrmw` as a relaxed `atom`, whatever its ordering.
    fn keeps_ordering(&self, e: &Emitter, is_update: bool) -> bool {
        !is_update && e.context.release >= MEMORY_MODEL
    }

    fn has_scopes(&self, e: &Emitter) -> bool {
        e.context.release >= MEMORY_MODEL
    }

    fn across_devices(&self, e: &Emitter, update: Option<AtomicOp>, pointer: Value, values: &[Value]) -> Option<Value> {
        let ty = e.ty(values[0]);
        if e.context.release >= SCOPED_UPDATES || e.shape(e.ty(pointer)).kind == Kind::Pointer(space::LOCAL) {
            return None;
        }
        let bits = e.bits(ty);
        let native = SYSTEM_UPDATES.iter().find(|row| row.0 == update && row.2 <= bits && e.lanes(ty).is_none());
        let Some((&(_, name, _), class)) =
            native.zip(register_class(bits)).filter(|_| e.shape(ty).kind != Kind::BFloat)
        else {
            return (e.context.release < SCOPED_EXCHANGES).then(|| by_exchanges(e, update, pointer, values[0]));
        };
        let is_pointer = matches!(e.shape(ty).kind, Kind::Pointer(_));
        let mut arguments = vec![e.to_generic(pointer)];
        for &value in values {
            let word = e.cast(if is_pointer { Cast::PtrToInt } else { Cast::BitCast }, value, e.int_type(bits));
            arguments.push(match update {
                Some(AtomicOp::Sub) => e.op(IntOp::Sub, e.constant(ty, 0), word),
                _ => word,
            });
        }
        let name = if bits == 16 { name.replace(".f", ".noftz.f") } else { name.to_owned() };
        let operands = if values.len() == 1 { "$2" } else { "$2, $3" };
        let constraints = format!("={class},l,{}~{{memory}}", format!("{class},").repeat(values.len()));
        let old = e.assembly(&format!("atom.sys.{name}{bits} $0, [$1], {operands};"), &constraints, true, &arguments);
        Some(e.cast(if is_pointer { Cast::IntToPtr } else { Cast::BitCast }, old, ty))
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
