//! An element-wise atomic on a vector, which LLVM 23 has, becomes one atomic for each lane.
//!
//! ```text
//! atomicrmw elementwise add ptr %p, <2 x i32> %v   =>   atomicrmw add ptr %p, i32 %v.0
//!                                                       atomicrmw add ptr %p.1, i32 %v.1
//! ```

use spivot_common::Result;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Access, Flags, InstId, Opcode, Operation, TypeId};

use super::settings::Settings;
use crate::manager::{Has, Unit};

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let mut changed = unit.survey().with(Has::ATOMIC);
    changed.retain(|&id| unit.module().functions[id].body.all().iter().any(|it| it.flags.contains(Flags::ELEMENTWISE)));
    if changed.is_empty() {
        return Ok(());
    }
    unit.edit(|b| changed.iter().try_for_each(|&id| b.edit(id, |all| all.iter().try_for_each(|id| split(b, id)))))
}

fn split(b: &Builder, id: InstId) -> Result<()> {
    /// Lowering refuses a longer vector.
    const MAX_LANES: u32 = 4096;
    let whole = b.instruction_at(id);
    let Operation::ReadModifyWrite { op, pointer, value, access } = whole.operation() else { return Ok(()) };
    let (lanes, ty) = (b.module().types.lanes(whole.ty), b.module().types.scalar(whole.ty));
    let Some(lanes @ ..=MAX_LANES) = lanes.filter(|_| whole.flags.contains(Flags::ELEMENTWISE)) else { return Ok(()) };
    b.move_before(id);
    let mut old = b.undef(whole.ty)?;
    for lane in 0..lanes {
        let (index, offset) = (b.const_i32(lane), b.module().types.member(whole.ty, lane.into()).1);
        let address = b.gep(TypeId::I8, pointer, &[b.const_bits(TypeId::I64, offset)?], true)?;
        let alignment_log2 = access.alignment_log2.min(offset.trailing_zeros() as u8);
        let opcode = Opcode::ReadModifyWrite(Access { alignment_log2, ..access }, op);
        let one = b.add(opcode, ty, &[address, b.extract_element(value, index)?])?;
        b.add_flags(one, whole.flags);
        old = b.insert_element(old, one, index)?;
    }
    b.replace(id, old);
    Ok(())
}
