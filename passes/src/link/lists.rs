//! The arrays that a linker joins, such as `llvm.global_ctors`.

use spivot_common::conventions::SpecialVariable;
use spivot_llvm::analysis::Reach;
use spivot_llvm::ir::{
    Cast, ConstantId, ConstantKind, Global, Instruction, Linkage, Module, Opcode, TypeId, TypeKind, VariableId,
};

use crate::edit::members;

/// The lists that say something about a global without using it.
const REMARKS: [SpecialVariable; 3] =
    [SpecialVariable::Used, SpecialVariable::UsedByCompiler, SpecialVariable::Annotations];

/// An entry that stays.
#[derive(Clone, Copy)]
pub struct Entry {
    pub list: VariableId,
    pub content: ConstantId,
}

fn entries(module: &Module, of_remarks: bool) -> Vec<Entry> {
    let mut found = Vec::new();
    for (list, variable) in module.variables.iter().filter(|(_, variable)| variable.linkage == Linkage::Appending) {
        if SpecialVariable::named(&variable.name).is_some_and(|it| REMARKS.contains(&it)) == of_remarks {
            let contents = variable.initializer.map_or(&[][..], |content| members(module, content));
            found.extend(contents.iter().map(|&content| Entry { list, content }));
        }
    }
    found
}

/// Gives the constructors and their kin, and adds them to the search. One that belongs to a global, as that of an
/// inline variable does, stays only if `is_own` says that this module's definition of the global does.
pub fn entries_that_run(module: &Module, reach: &mut Reach, is_own: impl Fn(Global) -> bool) -> Vec<Entry> {
    let mut found = entries(module, false);
    found.retain(|entry| {
        members(module, entry.content).get(2).and_then(|&key| module.global_of(key.into())).is_none_or(&is_own)
    });
    for entry in &found {
        reach.add_constant(module, entry.content);
    }
    found
}

/// Gives the remarks about the globals that are reached, and adds their strings to the search.
pub fn remarks(module: &Module, reach: &mut Reach) -> Vec<Entry> {
    let mut found = entries(module, true);
    found
        .retain(|entry| reach.has_target_of(module, *members(module, entry.content).first().unwrap_or(&entry.content)));
    for entry in &found {
        reach.add_constant(module, entry.content);
    }
    found
}

/// Gives the globals that `llvm.used` and `llvm.compiler.used` name.
pub fn marked_as_used(module: &Module) -> impl Iterator<Item = Global> {
    entries(module, true).into_iter().filter_map(|entry| module.global_of(entry.content.into()))
}

/// Makes an array of entries, or gives `None` if they differ in more than the address spaces of their pointers.
pub fn array(module: &mut Module, entries: &[ConstantId]) -> Option<ConstantId> {
    let element = module.constants[*entries.first()?].ty;
    let entries: Vec<_> = entries.iter().map(|&entry| converted(module, entry, element, 1)).collect::<Option<_>>()?;
    let ty = module.types.intern(TypeKind::Array(element, entries.len() as u64));
    module.constants.aggregate(&module.types, ty, &entries)
}

/// Gives a pointer, or a struct of so many levels, with its pointers in the address spaces of another type.
pub fn converted(module: &mut Module, constant: ConstantId, ty: TypeId, levels: u32) -> Option<ConstantId> {
    let own = module.constants[constant].ty;
    if own == ty {
        return Some(constant);
    }
    if module.types.space(own).is_some() && module.types.space(ty).is_some() {
        let cast = Instruction::new(Opcode::Cast(Cast::AddrSpaceCast), ty, &[constant.into()]);
        let is_null = module.constants.is_zero(constant);
        return Some(
            module
                .constants
                .intern(ty, if is_null { ConstantKind::Null } else { ConstantKind::Expression(cast.into()) }),
        );
    }
    let (TypeKind::Struct(wanted), 1..) = (module.types.kind(ty).clone(), levels) else { return None };
    let given = members(module, constant).to_vec();
    let parts = given.into_iter().zip(wanted.members).map(|(member, ty)| converted(module, member, ty, levels - 1));
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    module.constants.aggregate(&module.types, ty, &parts)
}
