//! Generic pointers, copies by a work-group, and loads and stores of vectors.

use spivot_common::conventions::space;
use spivot_common::mangle::Type;
use spivot_common::registry::{Kind, Shape};
use spivot_common::spirv::{FPRoundingMode, MemorySemantics, Op, Scope, StorageClass};
use spivot_llvm::ir::{Cast, Float, IntOp, TypeId, Value};

use super::Library;
use super::conversions::between_floats;
use crate::edit::Emitter;

/// Answers a question about a generic pointer. `is_in` tells whether one lies in an address space of SPIR.
pub fn query(e: &Emitter<impl Library>, op: Op, is_in: impl Fn(Value, u32) -> Value) -> Option<Value> {
    Some(match op {
        Op::GenericCastToPtrExplicit => {
            let is_there = is_in(e.argument(0), space::of(StorageClass(e.known(1)?)));
            e.select(is_there, e.cast(Cast::AddrSpaceCast, e.argument(0), e.result), e.built(e.b.const_null(e.result)))
        }
        Op::GenericPtrMemSemantics => {
            let [local, other] =
                [MemorySemantics::WorkgroupMemory, MemorySemantics::CrossWorkgroupMemory].map(|it| e.i32(it.0));
            e.select(is_in(e.argument(0), space::LOCAL), local, other)
        }
        _ => return None,
    })
}

/// `parameters` are those of the builtin's mangled name. `share` gives a work-item's number in a group, and how many
/// the group has.
pub fn copy(
    e: &Emitter<impl Library>,
    op: Op,
    parameters: &[Type],
    share: impl Fn(Scope) -> Option<[Value; 2]>,
) -> Option<Value> {
    Some(match op {
        Op::GroupAsyncCopy => {
            let Shape { kind, lanes } =
                Shape::of_mangled(parameters.get(1)?.pointee()?).filter(|it| it.kind != Kind::Void)?;
            let element = e.type_of_shape(kind.vector(lanes.next_power_of_two()));
            let at = |pointer, index| e.element(element, e.argument(pointer), index);
            each_element(e, share(Scope(e.known(0)?))?, [e.argument(3), e.argument(4)], |from, to| {
                e.store(e.load(element, at(2, from)), at(1, to))
            });
            e.argument(5)
        }
        Op::UntypedGroupAsyncCopyKHR => {
            let bytes = e.resize(e.argument(3), TypeId::I64);
            let at = |pointer, index| e.element(TypeId::I8, pointer, e.op(IntOp::Mul, index, bytes));
            each_element(e, share(Scope(e.known(0)?))?, [e.argument(4), e.argument(5)], |from, to| {
                let arguments = [at(e.argument(1), to), at(e.argument(2), from), bytes, e.b.const_bool(false)];
                e.intrinsic("memcpy", TypeId::VOID, &arguments)
            });
            e.argument(6)
        }
        Op::SubgroupBlockPrefetchINTEL | Op::UntypedPrefetchKHR => e.nothing(),
        _ => return None,
    })
}

/// The group shares out the elements, and copies at once. `copy` gets an element's index in the source and in the
/// destination. The stride is on the side that is not local.
fn each_element(
    e: &Emitter<impl Library>,
    [first, step]: [Value; 2],
    sizes: [Value; 2],
    copy: impl FnOnce(Value, Value) -> Value,
) {
    let [first, count, step, stride] = [first, sizes[0], step, sizes[1]].map(|it| e.resize(it, TypeId::I64));
    let is_gather = e.shape(e.ty(e.argument(1))).kind == Kind::Pointer(space::LOCAL);
    e.fold([first, count, step], e.nothing(), |index, nothing| {
        let strided = e.op(IntOp::Mul, index, stride);
        _ = if is_gather { copy(strided, index) } else { copy(index, strided) };
        nothing
    });
}

/// `vloadn`, `vstoren` and their kin for halves, for any type.
pub fn vector_access(e: &Emitter<impl Library>, name: &str) -> Value {
    let is_load = name.starts_with("vload");
    let (ty, offset) = if is_load { (e.result, 0) } else { (e.ty(e.argument(0)), 1) };
    let stored = if name.contains("half") { e.shaped_like(ty, e.b.float_type(Float::Half)) } else { ty };
    let lanes = e.lanes(ty).unwrap_or(1);
    let stride = if name.contains("a_half") { lanes.next_power_of_two() } else { lanes };
    let index = e.op_with(IntOp::Mul, e.argument(offset), stride.into());
    let address = e.element(e.scalar(stored), e.argument(offset + 1), index);
    if is_load {
        return between_floats(e, e.load(stored, address), ty, None);
    }
    e.store(between_floats(e, e.argument(0), stored, e.known(3).map(FPRoundingMode)), address)
}
