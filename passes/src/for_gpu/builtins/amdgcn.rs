//! AMD's intrinsics, and what the HSA runtime tells a kernel. LLVM's guide to the AMDGPU back end has the offsets.

use spivot_common::conventions::space;
use spivot_common::spirv::{BuiltIn, Scope};
use spivot_llvm::Release;
use spivot_llvm::builder::FunctionSpec;
use spivot_llvm::ir::{Convention, IntOp, IntPredicate, Linkage, Opcode, Ordering, TypeId, Value};

use super::emit::Emitter;
use super::machine::Machine;
use super::printf;

pub struct Amdgcn;

/// Offsets in the dispatch packet.
const SETUP: u32 = 2;
const GROUP_SIZES: u32 = 4;
const GRID_SIZES: u32 = 12;

/// Offsets among the hidden arguments, before version 5 of the code object and from then on.
const GLOBAL_OFFSETS: [u32; 2] = [0, 40];
const PRINTF_BUFFER: [u32; 2] = [24, 72];
/// The first release that writes version 5 by default.
const CODE_OBJECT_5: Release = Release(18);
const CODE_OBJECT_6: Release = Release(21);
const TYPED_READ_LANE: Release = Release(19);

/// Gives the module flag that states the version of the code object, for which the offsets here hold. It is the
/// release's default, which other modules are likely to have too.
pub fn code_object_flag(release: Release) -> (&'static str, u32) {
    match release {
        _ if release >= CODE_OBJECT_6 => ("amdhsa_code_object_version", 600),
        _ if release >= CODE_OBJECT_5 => ("amdhsa_code_object_version", 500),
        _ => ("amdgpu_code_object_version", 400),
    }
}

fn field(e: &Emitter, table: &str, offset: u32, ty: TypeId) -> Value {
    let table = e.intrinsic(&format!("amdgcn.{table}.ptr"), e.b.pointer_type(space::CONSTANT), &[]);
    e.load(ty, e.element(TypeId::I8, table, e.i32(offset)))
}

fn hidden_argument(e: &Emitter, offsets: [u32; 2], index: u32, ty: TypeId) -> Value {
    field(e, "implicitarg", offsets[usize::from(e.context.release >= CODE_OBJECT_5)] + 8 * index, ty)
}

impl Machine for Amdgcn {
    fn axis(&self, e: &Emitter, builtin: BuiltIn, axis: u32) -> Value {
        let id =
            |of: &str| e.intrinsic(&format!("amdgcn.{of}.id.{}", ["x", "y", "z"][axis as usize]), TypeId::I32, &[]);
        let group = || e.resize(field(e, "dispatch", GROUP_SIZES + 2 * axis, TypeId::I16), TypeId::I32);
        let grid = || field(e, "dispatch", GRID_SIZES + 4 * axis, TypeId::I32);
        match builtin {
            BuiltIn::LocalInvocationId => id("workitem"),
            BuiltIn::WorkgroupId => id("workgroup"),
            BuiltIn::GlobalSize => grid(),
            BuiltIn::GlobalOffset => hidden_argument(e, GLOBAL_OFFSETS, axis, TypeId::I64),
            BuiltIn::NumWorkgroups => {
                e.op_with(IntOp::Add, e.op(IntOp::UDiv, e.op_with(IntOp::Sub, grid(), 1), group()), 1)
            }
            // The last work-group may be a partial one.
            BuiltIn::WorkgroupSize => {
                let full = group();
                e.apply("umin", &[full, e.op(IntOp::Sub, grid(), e.op(IntOp::Mul, id("workgroup"), full))])
            }
            _ => group(),
        }
    }

    fn dimensions(&self, e: &Emitter) -> Value {
        e.op_with(IntOp::And, field(e, "dispatch", SETUP, TypeId::I16), 3)
    }

    fn width(&self, e: &Emitter) -> Value {
        e.intrinsic("amdgcn.wavefrontsize", TypeId::I32, &[])
    }

    fn lane(&self, e: &Emitter) -> Value {
        let all = e.i32(u32::MAX);
        let low = e.apply("amdgcn.mbcnt.lo", &[all, e.i32(0)]);
        e.select(e.op_with(IntPredicate::Eq, self.width(e), 32), low, e.apply("amdgcn.mbcnt.hi", &[all, low]))
    }

    fn active(&self, e: &Emitter) -> Value {
        self.ballot(e, e.nothing(), e.b.const_bool(true))
    }

    fn ballot(&self, e: &Emitter, _members: Value, condition: Value) -> Value {
        e.intrinsic("amdgcn.ballot.i64", TypeId::I64, &[condition])
    }

    /// On gfx10 and gfx11, `ds_bpermute` stays within each half of a wave of 64. So the lanes' own numbers travel too,
    /// and if a wrong one arrives, a loop reads every lane. For a wave of 32 all of that folds away.
    fn shuffle(&self, e: &Emitter, members: Value, word: Value, lane: Value) -> Value {
        let lane = e.op_with(IntOp::And, lane, 63);
        let permuted = |word| e.apply("amdgcn.ds.bpermute", &[e.op_with(IntOp::Shl, lane, 2), word]);
        let is_wide = e.op_with(IntPredicate::Eq, self.width(e), 64);
        let [own, wanted] = [self.lane(e), lane].map(|number| e.op_with(IntOp::Or, number, 64));
        let is_astray = e.op(IntOp::And, is_wide, e.op(IntPredicate::Ne, permuted(own), wanted));
        let rounds = e.select(e.is_set(self.ballot(e, members, is_astray)), e.i32(64), e.i32(0));
        let read_lane = if e.context.release >= TYPED_READ_LANE { "amdgcn.readlane.i32" } else { "amdgcn.readlane" };
        e.fold([e.i32(0), rounds, e.i32(1)], permuted(word), |from, value| {
            e.select(e.op(IntPredicate::Eq, from, lane), e.apply(read_lane, &[word, from]), value)
        })
    }

    fn fence(&self, e: &Emitter, scope: Scope, ordering: Ordering) {
        e.built(e.b.add(Opcode::Fence(e.atomic_access(TypeId::I8, ordering, e.scope_name(scope))), TypeId::VOID, &[]));
    }

    fn barrier(&self, e: &Emitter, members: Option<Value>) {
        let (scope, name) =
            members.map_or((Scope::Workgroup, "amdgcn.s.barrier"), |_| (Scope::Subgroup, "amdgcn.wave.barrier"));
        self.fence(e, scope, Ordering::Release);
        e.intrinsic(name, TypeId::VOID, &[]);
        self.fence(e, scope, Ordering::Acquire);
    }

    fn keeps_ordering(&self, _: &Emitter, _is_update: bool) -> bool {
        true
    }

    fn has_scopes(&self, _: &Emitter) -> bool {
        true
    }

    fn is_in(&self, e: &Emitter, pointer: Value, space: u32) -> Value {
        let is = |name: &str| e.intrinsic(&format!("amdgcn.is.{name}"), TypeId::BOOL, &[pointer]);
        match space {
            space::PRIVATE => is("private"),
            space::LOCAL => is("shared"),
            _ => e.not(e.op(IntOp::Or, is("private"), is("shared"))),
        }
    }

    fn clock(&self, e: &Emitter, scope: Scope) -> Value {
        e.intrinsic(if scope == Scope::Device { "readsteadycounter" } else { "readcyclecounter" }, TypeId::I64, &[])
    }

    fn print(&self, e: &Emitter) -> Value {
        printf::by_back_end(e)
    }
}

/// The back end turns `printf` into stores to the memory that this function gives, which libclc lacks.
///
/// The runtime's buffer starts with two words: how many bytes are used after them, and how many there are.
pub fn define_printf_allocator(e: &Emitter) {
    const NAME: &[u8] = b"__printf_alloc";
    const HEADER: u64 = 8;
    let (b, pointer) = (e.b, e.b.pointer_type(space::GLOBAL));
    if b.find_global(NAME).is_some() {
        return;
    }
    let signature = e.built_type(b.function_type(pointer, &[TypeId::I32], false));
    let spec = FunctionSpec { name: NAME, signature, linkage: Linkage::Weak, space: 0, convention: Convention::C };
    let Some(function) = b.function_of(e.built(b.add_function(&spec))) else { return };
    b.open_function(function, 0);
    let [entry, attempt, reserve, done] = [(); 4].map(|()| e.new_block());
    let access = e.atomic_access(TypeId::I32, Ordering::Relaxed, e.scope_name(Scope::Device));
    b.move_to_end(entry);
    let buffer = hidden_argument(e, PRINTF_BUFFER, 0, pointer);
    let size = e.resize(e.load(TypeId::I32, e.element(TypeId::I32, buffer, e.i32(1))), TypeId::I64);
    e.built(b.branch(attempt));

    b.move_to_end(attempt);
    let used = e.built(b.add(Opcode::Load(access), TypeId::I32, &[buffer]));
    let start = e.op_with(IntOp::Add, e.resize(used, TypeId::I64), HEADER);
    let fits = e.op(IntPredicate::Ule, e.op(IntOp::Add, start, e.resize(Value::Parameter(0), TypeId::I64)), size);
    e.built(b.branch_if(fits, reserve, done));

    b.move_to_end(reserve);
    let exchange = Opcode::CompareExchange { access, failure: Ordering::Relaxed };
    let outcome = e.built(b.add(exchange, TypeId::VOID, &[buffer, used, e.op(IntOp::Add, used, Value::Parameter(0))]));
    e.built(b.branch_if(e.built(b.extract_value(outcome, &[1])), done, attempt));

    b.move_to_end(done);
    e.built(b.ret(Some(e.select(fits, e.element(TypeId::I8, buffer, start), e.built(b.const_null(pointer))))));
    b.close_function();
}
