//! LLVM packs a vector of booleans or odd integers into bits, so its lanes have no addresses. An access to a lane
//! becomes one to the vector.
//!
//! ```text
//! %lane = getelementptr <4 x i1>, ptr %v, i32 0, i32 %i       %old = load <4 x i1>, ptr %v
//! store i1 true, ptr %lane                                =>  %new = insertelement <4 x i1> %old, i1 true, i32 %i
//!                                                             store <4 x i1> %new, ptr %v
//! ```

use spivot_common::conventions::space::PRIVATE;
use spivot_common::{Error, Result};
use spivot_llvm::builder::{Builder, MemoryAccess};
use spivot_llvm::ir::{
    Access, AtomicOp, Cast, Flags, Function, InstId, Instruction, IntOp, Module, Opcode, Operation, Ordering, TypeId,
    Types, Value,
};

use super::escapes::confine;
use crate::manager::{Unit, locate};

/// Tells whether the lanes of a vector lie as the elements of an array do.
pub fn has_addressable_lanes(types: &Types, vector: TypeId) -> bool {
    u64::from(types.scalar_bits(vector)) == 8 * types[types.scalar(vector)].size
}

/// Gives the packed vector into which an instruction's last index leads.
fn vector_of(module: &Module, instruction: &Instruction) -> Option<TypeId> {
    let Operation::ElementPointer { source, indices: [_, path @ .., _], .. } = instruction.operation() else {
        return None;
    };
    let mut ty = source;
    for &index in path {
        ty = module.types.member(ty, module.integer(index).unwrap_or(0)).0;
    }
    Some(ty).filter(|&ty| module.types.lanes(ty).is_some() && !has_addressable_lanes(&module.types, ty))
}

fn lanes(module: &Module, function: &Function) -> Vec<InstId> {
    function.body.iter().filter(|it| vector_of(module, it.1).is_some()).map(|it| it.0).collect()
}

struct Lane {
    address: InstId,
    vector: TypeId,
    /// Other work-items may write the neighbouring lanes at the same time.
    is_shared: bool,
    accesses: Vec<InstId>,
}

pub fn run(unit: &mut Unit, _: &()) -> Result<()> {
    confine(unit, lanes, |_, _| false, "a pointer into a vector of bits needs")?;
    unit.edit(|b| {
        let functions = b.module().functions.handles();
        for id in functions {
            let lanes = accessed_lanes(&b.module(), &b.module().functions[id])?;
            if !lanes.is_empty() {
                b.edit(id, |_| lanes.iter().try_for_each(|lane| rewrite(b, lane)))?;
            }
        }
        Ok(())
    })
}

fn accessed_lanes(module: &Module, function: &Function) -> Result<Vec<Lane>> {
    let (body, addresses) = (&function.body, lanes(module, function));
    if addresses.is_empty() {
        return Ok(Vec::new());
    }
    let (uses, mut found) = (body.uses(), Vec::new());
    for address in addresses {
        let vector = vector_of(module, &body[address]).expect("it was chosen for its vector");
        let (lane, is_shared) = (module.types.scalar(vector), module.types.space(body[address].ty) != Some(PRIVATE));
        let accesses: Vec<_> = uses[address].iter().map(|it| it.user).collect();
        for user in accesses.iter().map(|&id| &body[id]) {
            let is_access = match user.operation() {
                Operation::Load { .. } => user.ty == lane,
                Operation::Store { value, .. } => {
                    module.type_in(function, value) == lane && (!is_shared || lane == TypeId::BOOL)
                }
                _ => false,
            };
            if !is_access {
                let message = format!("a lane of `{}` has no address in LLVM IR", module.types.spell(vector));
                let error = Error::unsupported(message).with_help("load and store the whole vector, or use an array");
                return Err(locate(error, module, function, user.location));
            }
        }
        found.push(Lane { address, vector, is_shared, accesses });
    }
    Ok(found)
}

fn rewrite(b: &Builder, lane: &Lane) -> Result<()> {
    let mut index = None;
    b.update(lane.address, |address| index = address.operands.pop());
    let (index, vector) = (index.expect("the address has indices"), Value::from(lane.address));
    for &id in &lane.accesses {
        let access = b.instruction_at(id);
        let how = MemoryAccess { align: 1, volatile: access.flags.contains(Flags::VOLATILE) };
        b.move_before(id);
        match access.operation() {
            Operation::Store { value, .. } if lane.is_shared => set_bit(b, vector, index, value)?,
            Operation::Store { value, .. } => {
                b.store(b.insert_element(b.load(lane.vector, vector, how)?, value, index)?, vector, how)?;
            }
            _ => {
                b.replace(id, b.extract_element(b.load(lane.vector, vector, how)?, index)?);
                continue;
            }
        }
        b.erase(id);
    }
    Ok(())
}

fn set_bit(b: &Builder, vector: Value, index: Value, truth: Value) -> Result<()> {
    let ty = b.type_of(index);
    let byte = b.gep(TypeId::I8, vector, &[b.binary(IntOp::LShr, index, b.const_bits(ty, 3)?)?], false)?;
    let mut bit = b.binary(IntOp::Shl, b.const_bits(ty, 1)?, b.binary(IntOp::And, index, b.const_bits(ty, 7)?)?)?;
    if ty != TypeId::I8 {
        bit = b.cast(Cast::Trunc, bit, TypeId::I8)?;
    }
    let others = b.binary(IntOp::Xor, bit, b.const_all_ones(TypeId::I8)?)?;
    let wanted = b.select(truth, bit, b.const_null(TypeId::I8)?)?;
    let access = Access { ordering: Ordering::Relaxed, ..Access::plain(1) };
    for (op, mask) in [(AtomicOp::And, others), (AtomicOp::Or, wanted)] {
        b.add(Opcode::ReadModifyWrite(access, op), TypeId::VOID, &[byte, mask])?;
    }
    Ok(())
}
