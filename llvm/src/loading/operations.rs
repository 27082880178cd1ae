//! Checks and builds the instructions and the constant expressions of an input.

use super::{Budget, Detail};
use crate::fold::Folder;
use crate::ir::{
    Body, Cast, Constant, ConstantId, ConstantKind, DEBUG_RECORDS, Flags, Instruction, Module, Opcode, Operands,
    TypeId, TypeKind, Types, Value,
};
use crate::metadata::NodeId;
use crate::rules::{ResultType, Rule, Rules};
use crate::{Error, Result};

/// A debug record with more values counts as optimised out.
pub const MOST_DEBUG_VALUES: usize = 64;

/// Gives the cast that one stands for, now that a byte type is an integer and a typed pointer may be a handle.
#[inline]
pub fn plain_cast(types: &Types, cast: Cast, from: TypeId, to: TypeId) -> Cast {
    match (cast, types.scalar_kind(from), types.scalar_kind(to)) {
        (Cast::AddrSpaceCast, TypeKind::Target(_), _) if from == to => Cast::BitCast,
        (Cast::BitCast, ..) if types.lanes(from) != types.lanes(to) => cast,
        (Cast::BitCast, TypeKind::Pointer(_), TypeKind::Int(_)) => Cast::PtrToInt,
        (Cast::BitCast, TypeKind::Int(_), TypeKind::Pointer(_)) => Cast::IntToPtr,
        _ => cast,
    }
}

/// LLVM 23 casts between pointers and a vector of bytes in one step. This gives the type of the integers that stand
/// between the two, and the cast to them and from them.
pub fn steps_of_byte_cast(types: &Types, from: TypeId, to: TypeId) -> Option<(u32, Option<u32>, [Cast; 2])> {
    let (pointers, bytes, casts) = match (types.scalar_kind(from), types.scalar_kind(to)) {
        (TypeKind::Pointer(_), TypeKind::Int(_)) => (from, to, [Cast::PtrToInt, Cast::BitCast]),
        (TypeKind::Int(_), TypeKind::Pointer(_)) => (to, from, [Cast::BitCast, Cast::IntToPtr]),
        _ => return None,
    };
    let bits = types.layout().pointer(types.space(types.scalar(pointers))?).bits;
    let total = |bits: u32, ty| u64::from(bits) * u64::from(types.lanes(ty).unwrap_or(1));
    (total(bits, pointers) == total(types.scalar_bits(bytes), bytes)).then_some((bits, types.lanes(pointers), casts))
}

/// Deals with an instruction that breaks a rule of the IR, and may still be valid in its release.
#[cold]
pub fn excuse(
    types: &Types,
    opcode: Opcode,
    stated: TypeId,
    given: &[TypeId],
    rule: Rule,
    has_bytes: bool,
) -> Result<ResultType> {
    let as_pointers = match (opcode, given) {
        (Opcode::Cast(Cast::BitCast), &[from]) if has_bytes && steps_of_byte_cast(types, from, stated).is_some() => {
            return Ok(ResultType::known(stated));
        }
        (Opcode::Cast(_), &[from]) => [from, stated],
        (Opcode::Store(_), &[_, pointer]) => [pointer; 2],
        (Opcode::IntCompare(_) | Opcode::Load(_) | Opcode::ElementPointer { .. }, &[pointer, ..]) => [pointer; 2],
        _ => [TypeId::VOID; 2],
    };
    Err(match as_pointers.into_iter().find(|&ty| matches!(types.kind(ty), TypeKind::Target(_))) {
        Some(handle) => used_as_pointer(types, handle),
        None => Error::invalid(format!("in `{}`, {rule}", opcode.keyword())),
    })
}

pub fn used_as_pointer(types: &Types, handle: TypeId) -> Error {
    let handle = types.spell(handle);
    Error::unsupported(format!("a `{handle}` is used as a pointer or a number, which SPIR-V cannot express"))
}

/// Removes the blocks that only an exception led to, once each `invoke` is a call and a branch.
pub fn drop_landing_pads(body: &mut Body, returned: TypeId) -> Result<()> {
    body.remove_unreachable_blocks();
    // An instruction that has used a value of such a block is left with no operands, and a pad never had any.
    let needs_none = |opcode: Opcode| {
        matches!(opcode, Opcode::Unreachable | Opcode::Fence(_) | Opcode::DebugRecord { .. })
            || opcode == Opcode::Return && returned == TypeId::VOID
    };
    if body.all().iter().any(|it| it.operands.is_empty() && (!needs_none(it.opcode) || it.ty != TypeId::VOID)) {
        return Err(Error::invalid("a landing pad, or a value that it leads to, is reached without an exception"));
    }
    Ok(())
}

/// Makes a scalar, or a vector with it in every lane.
pub fn splat(module: &mut Module, budget: &mut Budget, ty: TypeId, scalar: ConstantId) -> Result<Option<ConstantId>> {
    let Some(lanes) = module.types.lanes(ty) else { return Ok(Some(scalar)) };
    budget.spend(lanes as usize)?;
    Ok(module.constants.aggregate(&module.types, ty, &vec![scalar; lanes as usize]))
}

/// Checks and folds a constant expression. Its type is `stated` for a cast, and follows from the operands otherwise.
pub fn expression(
    module: &mut Module,
    budget: &mut Budget,
    detail: Detail,
    mut stated: Instruction,
) -> Result<ConstantId> {
    let (types, constants) = (&mut module.types, &mut module.constants);
    let parts = || stated.operands.iter().filter_map(|operand| operand.constant());
    let type_of = |operand: &Value| operand.constant().map_or(TypeId::VOID, |part| constants[part].ty);
    let given: Vec<_> = stated.operands.iter().map(type_of).collect();
    if parts().any(|part| matches!(constants[part].kind, ConstantKind::Asm(_))) {
        return Err(Error::invalid("inline assembly can only be called"));
    }
    // This is how typed pointers spell `CLK_NULL_EVENT` and `CLK_NULL_RESERVE_ID`.
    let is_all_ones = |part| has_all_bits(types, &constants[part]);
    if matches!(types.kind(stated.ty), TypeKind::Target(_))
        && stated.opcode == Opcode::Cast(Cast::IntToPtr)
        && parts().all(is_all_ones)
    {
        return Ok(constants.null(types, stated.ty));
    }
    let rules = Rules { types, constants, returned: TypeId::VOID };
    let result = rules.check(stated.opcode, stated.ty, &stated.operands, &given);
    stated.ty = result.or_else(|rule| excuse(types, stated.opcode, stated.ty, &given, rule, true))?.intern(types);
    let cost = |&ty: &TypeId| (types.scalar_bits(ty) as usize / 64 + 1).pow(2) * types.lanes(ty).unwrap_or(1) as usize;
    budget.spend(given.iter().chain([&stated.ty]).map(cost).fold(0, usize::saturating_add))?;
    if result.is_err() {
        return Err(detail.lacks("a constant that casts between pointers and bytes"));
    }
    if !detail.is_everything() {
        stated.flags &= Flags::IN_BOUNDS;
    }
    let mut folder = Folder { types, constants };
    // An address with a range stays as it is, also where it adds nothing.
    let folded = if stated.location == 0 { folder.evaluate(&stated) } else { None };
    Ok(folded.unwrap_or_else(|| folder.expression(stated)))
}

fn has_all_bits(types: &Types, constant: &Constant) -> bool {
    let ones = |limbs: &[u64]| limbs.iter().map(|limb| limb.count_ones()).sum::<u32>();
    matches!(&constant.kind, ConstantKind::Bits(limbs) if ones(limbs) == types.scalar_bits(constant.ty))
}

/// Gives what the `location` of a constant `getelementptr` with `inrange` is.
pub fn range_number(module: &mut Module, detail: Detail, bounds: [i128; 2]) -> u32 {
    if !detail.is_everything() {
        return 0;
    }
    module.ranges.push(bounds.map(|bound| bound as i64));
    module.ranges.len() as u32
}

/// Gives the flags of the debug record that `#dbg_` or `llvm.dbg.` starts the name of.
pub fn debug_record_kind(name: &[u8]) -> Option<Flags> {
    let name = if name == b"addr" { b"declare" } else { name };
    DEBUG_RECORDS.iter().find(|row| row.1.as_bytes() == name).map(|row| row.0)
}

pub fn debug_record(
    detail: Detail,
    kind: Flags,
    [variable, expression]: [NodeId; 2],
    operands: Operands,
) -> Instruction {
    let flags = if detail.is_everything() { kind } else { kind & Flags::DECLARES };
    Instruction { opcode: Opcode::DebugRecord { variable, expression }, ty: TypeId::VOID, flags, location: 0, operands }
}
