//! Which functions have their address taken, and where a C++ class keeps them.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    self, Body, ConstantId, ConstantKind, FunctionId, Instruction, Module, Opcode, Value, VariableId,
};

use crate::survey::Survey;

/// The operands that may hold an address for the program's own use. A function that a builtin is given, such as the
/// block of `enqueue_kernel`, is the builtin's operand, and no pointer.
pub fn data_operands(module: &Module, instruction: &Instruction) -> impl Iterator<Item = (usize, ConstantId)> {
    let callee =
        matches!(instruction.opcode, Opcode::Call { .. }).then(|| module.direct_callee(instruction.operands[0]));
    let is_data = move |index: usize, operand: Value| match callee.flatten() {
        Some(callee) if module.functions[callee].is_declaration() => module.direct_callee(operand).is_none(),
        Some(_) => index != 0,
        None => true,
    };
    let operands = instruction.operands.iter().enumerate().filter(move |&(index, &operand)| is_data(index, operand));
    operands.filter_map(|(index, operand)| Some((index, operand.constant()?)))
}

/// Whether anything but a direct call refers to each function.
pub fn referenced_functions(module: &Module, survey: &Survey) -> Table<FunctionId, bool> {
    let mut is_used = Table::filled(false, module.constants.len());
    for instruction in survey.taking_addresses.iter().flat_map(|&id| &module.functions[id].body.instructions) {
        let operands = &instruction.operands[usize::from(matches!(instruction.opcode, Opcode::Call { .. }))..];
        operands.iter().filter_map(|operand| operand.constant()).for_each(|constant| is_used[constant] = true);
    }
    let initializers = module.variables.items().iter().filter_map(|variable| variable.initializer);
    initializers.chain(module.aliases.iter().map(|alias| alias.target)).for_each(|constant| is_used[constant] = true);
    let mut referenced = Table::filled(false, module.functions.len());
    for (id, constant) in module.constants.iter().rev() {
        match constant.kind {
            _ if !is_used[id] => {}
            ConstantKind::Function(function) => referenced[function] = true,
            ref kind => kind.parts().for_each(|part| is_used[part] = true),
        }
    }
    referenced
}

/// The functions whose addresses the module's code can get hold of. A table that no code reaches adds none.
#[derive(Default)]
pub struct Taken {
    /// In the module's order.
    pub functions: Vec<FunctionId>,
    /// For a function that only virtual tables hold, its offsets from where objects point into them.
    pub slots: FxHashMap<FunctionId, Vec<u64>>,
    /// Whether the code reaches a virtual table of another module.
    pub has_foreign_table: bool,
}

/// The Itanium ABI's names of virtual tables, and of those for use during construction. The tables of the classes that
/// describe types are left out: device code calls nothing through them.
fn is_virtual_table(variable: &ir::Variable) -> bool {
    let name = &variable.name;
    (name.starts_with(b"_ZTV") || name.starts_with(b"_ZTC")) && !name.starts_with(b"_ZTVN10__cxxabiv1")
}

impl Taken {
    pub fn of(module: &Module) -> Self {
        let instructions = module.functions.items().iter().flat_map(|function| &function.body.instructions);
        let uses = instructions.filter(|it| !it.opcode.is_debug_record()).flat_map(|it| data_operands(module, it));
        // Each constant comes with whether a virtual table holds it.
        let mut pending: Vec<_> = uses.map(|(_, constant)| (constant, false)).collect();
        let (mut seen, mut taken, mut loose) = (FxHashSet::default(), Self::default(), FxHashSet::default());
        let mut address_points: FxHashMap<VariableId, Vec<u64>> = FxHashMap::default();
        while let Some((constant, is_virtual)) = pending.pop() {
            if !seen.insert((constant, is_virtual)) {
                continue;
            }
            let (base, offset) = module.base_of(&Body::default(), Value::Constant(constant));
            match module.constant(base) {
                Some(&ConstantKind::Function(function)) => {
                    taken.functions.push(function);
                    loose.extend((!is_virtual).then_some(function));
                }
                Some(&ConstantKind::Variable(id)) => {
                    let variable = &module.variables[id];
                    // An offset of 0 leaves it to instructions to find the place, which may then be any.
                    let point = offset.filter(|&offset| offset != 0 && is_virtual_table(variable));
                    address_points.entry(id).or_default().extend(point);
                    taken.has_foreign_table |= is_virtual_table(variable) && variable.initializer.is_none();
                    pending.extend(variable.initializer.map(|content| (content, point.is_some())));
                }
                _ => pending.extend(module.constants[constant].kind.parts().map(|part| (part, is_virtual))),
            }
        }
        taken.functions.sort_unstable();
        taken.functions.dedup();
        for (table, points) in address_points.into_iter().filter(|(_, points)| !points.is_empty()) {
            for (function, at) in entries(module, module.variables[table].initializer) {
                taken
                    .slots
                    .entry(function)
                    .or_default()
                    .extend(points.iter().filter_map(|&point| at.checked_sub(point)));
            }
        }
        taken.slots.retain(|function, _| !loose.contains(function));
        taken
    }
}

/// The functions of a virtual table, which is an array or a struct of arrays, with their offsets.
fn entries(module: &Module, table: Option<ConstantId>) -> impl Iterator<Item = (FunctionId, u64)> {
    let members = move |(whole, start): (ConstantId, u64)| match &module.constants[whole].kind {
        ConstantKind::Aggregate(members) => (0..)
            .zip(members)
            .map(|(index, &member)| (member, start + module.types.member(module.constants[whole].ty, index).1))
            .collect(),
        _ => vec![(whole, start)],
    };
    let leaves = table.map(|table| (table, 0)).into_iter().flat_map(members).flat_map(members);
    leaves.filter_map(|(entry, offset)| Some((module.direct_callee(Value::Constant(entry))?, offset)))
}
