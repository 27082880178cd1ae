//! In LLVM an overflow gives poison, and `freeze` turns poison into some value. SPIR-V has no `freeze`, and makes such
//! an overflow undefined behaviour. So whatever reaches a `freeze` is changed to have a value for all operands.
//!
//! ```text
//! %sum = add nsw i32 %x, 1            %sum = add i32 %x, 1
//! %bits = shl i32 %sum, %n       =>   %count = and i32 %n, 31
//! %y = freeze i32 %bits               %bits = shl i32 %sum, %count
//! ```

mod search;

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, Flags, InstId, Instruction, IntOp, Module, Opcode, Value};

use self::search::{Site, reaching_a_freeze};
use super::settings::Settings;
use crate::manager::{Has, Unit};

const PROMISES: Flags = Flags::NO_WRAP.union(Flags::NO_NANS).union(Flags::NO_INFINITIES).union(Flags::IN_BOUNDS);

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let survey = unit.survey();
    if survey.with(Has::FREEZE).is_empty() || settings.target.asks_for(Extension::SPV_KHR_poison_freeze) {
        return Ok(());
    }
    let found = reaching_a_freeze(unit.module(), &survey);
    let (module, mut settled, mut gaps) = (unit.adjust(), FxHashMap::default(), Vec::new());
    for (Site { function, id }, index) in found.constants {
        if let Value::Constant(old) = module.functions[function].body[id].operands[index] {
            module.functions[function].body[id].operands[index] = settle(module, old, &mut settled).into();
        }
    }
    for site in found.instructions {
        module.functions[site.function].body[site.id].flags -= PROMISES;
        if let Some(gap) = gap_of(module, site) {
            gaps.push((site, gap));
        }
    }
    if gaps.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for of_one in gaps.chunk_by(|left, right| left.0.function == right.0.function) {
            b.edit(of_one[0].0.function, |_| of_one.iter().try_for_each(|&(site, gap)| close(b, site.id, gap)))?;
        }
        Ok(())
    })
}

/// Gives the constant with zeros for its undefined parts.
fn settle(module: &mut Module, constant: ConstantId, known: &mut FxHashMap<ConstantId, ConstantId>) -> ConstantId {
    let ty = module.constants[constant].ty;
    match &module.constants[constant].kind {
        ConstantKind::Undefined { .. } if !matches!(module.types.kind(ty), spivot_llvm::ir::TypeKind::Target(_)) => {
            module.constants.null(&module.types, ty)
        }
        ConstantKind::Aggregate(members) if !known.contains_key(&constant) => {
            let members: Vec<_> = members.clone().iter().map(|&member| settle(module, member, known)).collect();
            let settled = module.constants.aggregate(&module.types, ty, &members).unwrap_or(constant);
            *known.entry(constant).or_insert(settled)
        }
        _ => known.get(&constant).copied().unwrap_or(constant),
    }
}

/// Operands for which an instruction has no value in SPIR-V.
#[derive(Clone, Copy)]
enum Gap {
    /// The operand at this index must stay below this bound.
    Beyond(usize, u64),
    /// A float may not fit the integer. This intrinsic saturates.
    Overflow(&'static [u8]),
}

fn gap_of(module: &Module, site: Site) -> Option<Gap> {
    let (function, types) = (&module.functions[site.function], &module.types);
    let instruction = &function.body[site.id];
    let type_at = |index: usize| module.type_in(function, instruction.operands[index]);
    let (index, bound) = match instruction.opcode {
        Opcode::Cast(Cast::FPToSI) => return Some(Gap::Overflow(b"llvm.fptosi.sat")),
        Opcode::Cast(Cast::FPToUI) => return Some(Gap::Overflow(b"llvm.fptoui.sat")),
        Opcode::Int(IntOp::Shl | IntOp::LShr | IntOp::AShr) => (1, types.scalar_bits(instruction.ty).into()),
        Opcode::ExtractElement => (1, types.member_count(type_at(0))),
        Opcode::InsertElement => (2, types.member_count(type_at(0))),
        _ => return None,
    };
    let (operand, bits) = (instruction.operands[index], types.scalar_bits(type_at(index)));
    let can_reach = bits <= 64 && u128::from(bound) >> bits == 0;
    (can_reach && module.integer(operand).is_none_or(|known| known >= bound)).then_some(Gap::Beyond(index, bound))
}

fn close(b: &Builder, id: InstId, gap: Gap) -> Result<()> {
    let Instruction { ty, operands, .. } = b.instruction_at(id);
    b.move_before(id);
    match gap {
        Gap::Beyond(index, bound) => {
            let (op, number) = if bound.is_power_of_two() { (IntOp::And, bound - 1) } else { (IntOp::URem, bound) };
            let bounded = b.binary(op, operands[index], b.const_bits(b.type_of(operands[index]), number)?)?;
            b.update(id, |instruction| instruction.operands[index] = bounded);
        }
        Gap::Overflow(intrinsic) => {
            let signature = b.function_type(ty, &[b.type_of(operands[0])], false)?;
            b.replace(id, b.call(b.intrinsic(intrinsic, signature)?, &operands)?);
        }
    }
    Ok(())
}
