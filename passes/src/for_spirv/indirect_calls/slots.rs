//! Where C++'s virtual tables keep their functions.
//!
//! An object points into its table at an *address point*, and a virtual call loads its callee at a fixed distance from
//! there. That tells callees apart where the analysis of flow cannot: for objects that pass through the host's buffers.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_llvm::ir::{Body, ConstantId, ConstantKind, FunctionId, Module, Operation, Value, VariableId};

use super::super::class_tables::is_virtual_table;
use super::numbers::data_operands;

/// Maps each function that only virtual tables hold to its distances from their address points.
pub type Slots = FxHashMap<FunctionId, Vec<u64>>;

pub fn slots(module: &Module) -> Slots {
    let instructions = module.functions.items().iter().flat_map(|function| function.body.all());
    let uses = instructions.filter(|it| !it.opcode.is_debug_record()).flat_map(|it| data_operands(module, it));
    // Each constant comes with whether a virtual table holds it.
    let mut pending: Vec<_> = uses.map(|(_, constant)| (constant, false)).collect();
    let (mut seen, mut loose) = (FxHashSet::default(), FxHashSet::default());
    let mut address_points: FxHashMap<VariableId, Vec<u64>> = FxHashMap::default();
    while let Some((constant, is_virtual)) = pending.pop() {
        if !seen.insert((constant, is_virtual)) {
            continue;
        }
        let (base, offset) = module.base_of(&Body::default(), constant.into());
        match module.constant(base) {
            Some(&ConstantKind::Function(function)) if !is_virtual => _ = loose.insert(function),
            Some(&ConstantKind::Variable(id)) => {
                let variable = &module.variables[id];
                // An offset of 0 leaves it to instructions to find the place, which may then be any.
                let point = offset.filter(|&offset| offset != 0 && is_virtual_table(&variable.name));
                if let Some(point) = point {
                    address_points.entry(id).or_default().push(point);
                }
                if let Some(content) = variable.initializer {
                    pending.push((content, point.is_some()));
                }
            }
            _ => pending.extend(module.constants[constant].kind.parts().map(|part| (part, is_virtual))),
        }
    }
    let mut slots = Slots::default();
    for (table, mut points) in address_points {
        points.sort_unstable();
        for (function, start, at) in entries(module, module.variables[table].initializer) {
            let own =
                &points[points.partition_point(|&point| point < start)..points.partition_point(|&point| point <= at)];
            slots.entry(function).or_default().extend(own.iter().map(|point| at - point));
        }
    }
    slots.retain(|function, _| !loose.contains(function));
    slots
}

/// Gives the functions of a virtual table, which is an array or a struct of arrays, each with the offsets of its array
/// and of itself.
fn entries(module: &Module, table: Option<ConstantId>) -> Vec<(FunctionId, u64, u64)> {
    let members = |whole: ConstantId| {
        let offset = move |index| module.types.member(module.constants[whole].ty, index).1;
        (0..).zip(crate::edit::members(module, whole)).map(move |(index, &member)| (member, offset(index)))
    };
    let mut found = Vec::new();
    for (member, offset) in table.into_iter().flat_map(members) {
        if let Some(function) = module.direct_callee(member.into()) {
            found.push((function, 0, offset));
        }
        for (entry, within) in members(member) {
            if let Some(function) = module.direct_callee(entry.into()) {
                found.push((function, offset, offset + within));
            }
        }
    }
    found
}

/// Gives the offset at which a callee is loaded from a pointer that is loaded itself, as a virtual function is.
pub fn slot_of(module: &Module, body: &Body, callee: Value) -> Option<u64> {
    let loaded_from = |value| match module.definition(body, value)?.operation() {
        Operation::Load { pointer, .. } => Some(pointer),
        _ => None,
    };
    let (callee, Some(0)) = module.base_of(body, callee) else { return None };
    let (table, offset) = module.base_of(body, loaded_from(callee)?);
    loaded_from(table).and(offset)
}
