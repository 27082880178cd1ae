//! Finds the addresses of functions that a program handles, and puts numbers in their place.

use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Body, Cast, ConstantId, ConstantKind, FunctionId, Instruction, Linkage, Module, Opcode, TypeKind, Value, Variable,
};

use crate::edit::replace_constants;
use crate::manager::{Has, Survey};

/// It is not null, and is aligned as code is: C++ marks a pointer to a virtual member in the lowest bit.
pub fn number_of(function: FunctionId) -> u32 {
    16 * (function.0 + 1)
}

fn is_programs_own(variable: &Variable) -> bool {
    variable.linkage != Linkage::Appending && !variable.is_compiler_data()
}

/// Gives the operands that may hold an address for the program's own use. A function that a builtin is given, such as
/// the block of `enqueue_kernel`, is the builtin's operand, and no pointer.
pub fn data_operands(module: &Module, instruction: &Instruction) -> impl Iterator<Item = (usize, ConstantId)> {
    let callee = module.called_by(instruction);
    let is_data = move |index: usize, operand: Value| match callee {
        Some(callee) if module.functions[callee].is_declaration() => module.direct_callee(operand).is_none(),
        Some(_) => index != 0,
        None => true,
    };
    let operands = instruction.operands.iter().enumerate().filter(move |&(index, &operand)| is_data(index, operand));
    operands.filter_map(|(index, operand)| Some((index, operand.constant()?)))
}

/// Marks the functions whose addresses are data.
pub fn taken_functions(module: &Module, survey: &Survey) -> Table<FunctionId, bool> {
    let mut pending: Vec<_> =
        module.variables.items().iter().filter(|it| is_programs_own(it)).filter_map(|it| it.initializer).collect();
    for instruction in survey.with(Has::FUNCTION_ADDRESS).into_iter().flat_map(|id| module.functions[id].body.all()) {
        if !instruction.opcode.is_debug_record() {
            pending.extend(data_operands(module, instruction).map(|(_, constant)| constant));
        }
    }
    let (mut is_taken, mut seen) = (Table::filled(false, module.functions.len()), rustc_hash::FxHashSet::default());
    while let Some(constant) = pending.pop() {
        if survey.holds_function(constant) && seen.insert(constant) {
            match &module.constants[constant].kind {
                &ConstantKind::Function(id) => is_taken[id] = true,
                kind => pending.extend(kind.parts()),
            }
        }
    }
    is_taken
}

pub fn replace_addresses(module: &mut Module, survey: &Survey, is_numbered: &Table<FunctionId, bool>) {
    let size = module.types.intern(TypeKind::Int(module.types.pointer_bits));
    let counterparts = replace_constants(module, |module, old| {
        let ty = module.constants[old].ty;
        if !survey.holds_function(old) || module.types.space(ty).is_none() {
            return None;
        }
        // A cast of the number to another address space could change it, so each space gets the number itself.
        let (base, Some(0)) = module.base_of(&Body::default(), old.into()) else { return None };
        let function = module.direct_callee(base).filter(|&function| is_numbered[function])?;
        let number = module.constants.number(&module.types, size, &[number_of(function).into()]);
        let cast = Instruction::new(Opcode::Cast(Cast::IntToPtr), ty, &[number.into()]);
        Some(module.constants.intern(ty, ConstantKind::Expression(Box::new(cast))))
    });
    for variable in module.variables.items_mut().iter_mut().filter(|variable| is_programs_own(variable)) {
        variable.initializer = variable.initializer.map(|old| counterparts[old]);
    }
    for function in survey.with(Has::FUNCTION_ADDRESS) {
        let mut body = std::mem::take(&mut module.functions[function].body);
        for instruction in body.all_mut() {
            for (index, old) in data_operands(module, instruction).collect::<Vec<_>>() {
                instruction.operands[index] = counterparts[old].into();
            }
        }
        module.functions[function].body = body;
    }
}
