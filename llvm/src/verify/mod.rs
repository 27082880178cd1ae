//! Checks the rules of LLVM that a translation relies on.

pub(crate) mod attributes;
mod body;
mod debug;

use crate::handle::Table;
use crate::intrinsics::Intrinsic;
use crate::ir::{Constant, ConstantId, ConstantKind, Function, Linkage, Module, TypeId, TypeKind, Variable, display};
use crate::{Error, Result, parallel, room};

/// The verdict on a module whose code is valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verified {
    Whole,
    /// The debug information breaks the rule that is named here.
    BrokenDebugInfo(String),
}

/// Whether the types of instructions are still to be checked. The decoder and the builder have done that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    Trusted,
    Checked,
}

/// Verifies a module, with at most so many threads; 0 stands for all cores.
pub fn verify(module: &Module, typing: Typing, threads: usize) -> Result<Verified> {
    check_names(module)?;
    for (_, variable) in module.variables.iter() {
        let named = |rule| Error::invalid(format!("the variable `{}` {rule}", display(&variable.name)));
        check_variable(module, variable).map_err(named)?;
    }
    let intrinsics = module.functions.items().iter().map(|function| {
        check_declaration(module, function).map_err(|rule| Error::invalid(rule).in_function(&function.name))
    });
    let intrinsics: Vec<_> = intrinsics.collect::<Result<_>>()?;

    let is_intrinsic: Table<ConstantId, bool> =
        module.constants.iter().map(|(_, it)| is_intrinsic(module, it)).collect();
    let mut held = module.constants.iter().flat_map(|(_, constant)| constant.kind.parts());
    let mut initializers = module.variables.items().iter().filter_map(|variable| variable.initializer);
    if held.any(|part| is_intrinsic[part]) || initializers.any(|content| is_intrinsic[content]) {
        return Err(Error::invalid(NO_ADDRESS));
    }
    let scopes = debug::Scopes::of(module);
    let threads = parallel::threads_for_a_glance(module.instruction_count(), threads);
    let size = |function: &Function| function.body.instructions.len();
    let verdicts = parallel::map_runs(module.functions.items(), size, threads, |run| {
        let (mut seen_calls, mut broken) = (room::usual_set(), None);
        for function in run.iter().filter(|function| function.is_defined) {
            let checked = body::check(module, function, &intrinsics, &is_intrinsic, typing, &mut seen_calls);
            checked.map_err(|rule| Error::invalid(rule).in_function(&function.name))?;
            broken = broken.or_else(|| scopes.as_ref().ok()?.check_function(module, function).err());
        }
        Ok(broken)
    });
    let broken = verdicts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().next();
    Ok(scopes.err().or(broken).map_or(Verified::Whole, Verified::BrokenDebugInfo))
}

const NO_ADDRESS: &str = "an intrinsic has no address, and can only be called";

fn is_intrinsic(module: &Module, constant: &Constant) -> bool {
    matches!(constant.kind, ConstantKind::Function(function) if module.functions[function].is_intrinsic())
}

fn check_names(module: &Module) -> Result<()> {
    let variables = module.variables.items().iter().map(|variable| &variable.name);
    let functions = module.functions.items().iter().filter(|it| !it.is_intrinsic()).map(|function| &function.name);
    let names = variables.chain(functions).chain(module.aliases.iter().map(|alias| &alias.name));
    let mut seen = room::usual_set();
    match names.filter(|name| !name.is_empty()).find(|&name| !seen.insert(name)) {
        Some(name) => Err(Error::invalid(format!("`{}` names two globals", display(name)))),
        None => Ok(()),
    }
}

fn check_variable(module: &Module, variable: &Variable) -> Result<(), &'static str> {
    let is_declared_so = matches!(variable.linkage, Linkage::External | Linkage::ExternalWeak);
    let is_object = module.types.is_data(variable.ty)
        || matches!(module.types.kind(variable.ty), TypeKind::Opaque(_) | TypeKind::Struct(_) | TypeKind::Array(..));
    match variable.initializer.map(|initializer| &module.constants[initializer]) {
        _ if !is_object => Err("has a type that no variable can have"),
        Some(constant) if constant.ty != variable.ty || matches!(constant.kind, ConstantKind::Asm(_)) => {
            Err("has an initializer of another type")
        }
        None if !is_declared_so => Err("is only declared, and so must be external"),
        _ if !has_reserved_shape(module, variable) => Err("lacks the type or the linkage that its name demands"),
        _ => Ok(()),
    }
}

/// The lists that LLVM itself reads are arrays that a linker can join.
fn has_reserved_shape(module: &Module, variable: &Variable) -> bool {
    let types = &module.types;
    let element = if let TypeKind::Array(element, _) = *types.kind(variable.ty) { Some(element) } else { None };
    let is_entry = |ty| match (&*variable.name, types.kind(ty)) {
        (b"llvm.global_ctors" | b"llvm.global_dtors", TypeKind::Struct(entry)) => {
            matches!(*entry.members, [TypeId::I32, function, data] if types.space(function).and(types.space(data)).is_some())
        }
        (b"llvm.used" | b"llvm.compiler.used", kind) => matches!(kind, TypeKind::Pointer(_)),
        _ => false,
    };
    match &*variable.name {
        b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.used" | b"llvm.compiler.used" => {
            variable.initializer.is_none() || variable.linkage == Linkage::Appending && element.is_some_and(is_entry)
        }
        _ => variable.linkage != Linkage::Appending || element.is_some(),
    }
}

/// Gives the intrinsic that the function is, if it is a known one, and whether it can have these types.
fn check_declaration(module: &Module, function: &Function) -> Result<Option<(Intrinsic, bool)>, String> {
    let types = &module.types;
    let passed = || function.parameters.iter().map(|parameter| parameter.ty);
    let rule = if function.is_intrinsic() {
        if !function.is_defined {
            // LLVM judges an intrinsic's types only where it is called.
            let known = Intrinsic::named(&function.name).map(|known| (known, known.admits(types, function.signature)));
            return attributes::check(module, function.attributes, function.result, passed()).map(|()| known);
        }
        "an intrinsic cannot have a body"
    } else if !passed().chain(Some(function.result).filter(|&ty| ty != TypeId::VOID)).all(|ty| types.is_data(ty)) {
        "only an intrinsic can take or give metadata or a token"
    } else if !function.is_defined && !matches!(function.linkage, Linkage::External | Linkage::ExternalWeak) {
        "a function that is only declared must be external"
    } else if function.convention.is_kernel() && function.result != TypeId::VOID {
        "a kernel must return void"
    } else if function.convention.is_kernel() && types.signature(function.signature).is_some_and(|it| it.2) {
        "a kernel cannot be variadic"
    } else {
        return attributes::check(module, function.attributes, function.result, passed()).map(|()| None);
    };
    Err(rule.to_owned())
}
