//! Puts code in the place of a declared function: either at each of its calls, or as its body.

use spivot_common::{Error, Result};
use spivot_llvm::builder::Builder;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, Convention, Function, FunctionId, InstId, Linkage, Module, TypeId, Value};

use super::{Emitter, callee_at};
use crate::manager::{Unit, locate};

/// Replaces each call of a declaration for which `choose` gives a recipe. `expand` writes code without branches, and
/// gives the call's result.
pub fn expand_calls<Recipe>(
    unit: &mut Unit,
    choose: impl Fn(&Module, &Function) -> Option<Recipe>,
    mut expand: impl FnMut(&Emitter, &Recipe) -> Value,
) -> Result<()> {
    let module = unit.module();
    let recipe = |function: &Function| if function.is_declaration() { choose(module, function) } else { None };
    let recipes: Table<FunctionId, _> = module.functions.items().iter().map(recipe).collect();
    if recipes.items().iter().all(Option::is_none) {
        return Ok(());
    }
    let callers = unit.survey().callers_of(module, |function| choose(module, function).is_some());
    unit.edit(|b| {
        for caller in callers {
            let mut place = 0;
            let outcome = b.edit(caller, |instructions| -> Result<()> {
                for id in instructions.iter() {
                    let Some(callee) = callee_at(b, id) else { continue };
                    let Some(Some(recipe)) = recipes.get(callee) else { continue };
                    let call = b.instruction_at(id);
                    place = call.location;
                    b.move_before(id);
                    let e = Emitter::new(b, (), call.operands[1..].to_vec(), call.ty);
                    let result = expand(&e, recipe);
                    conclude(e, result).map_err(|error| about(b, callee, &error))?;
                    if call.ty == TypeId::VOID {
                        b.erase(id);
                    } else {
                        b.replace(id, result);
                    }
                }
                Ok(())
            });
            outcome.map_err(|error| locate(error, &b.module(), &b.module().functions[caller], place))?;
        }
        Ok(())
    })
}

/// Makes an internal function of a declaration. `body` may branch, and gives the result.
pub fn define(b: &Builder, function: FunctionId, body: impl FnOnce(&Emitter) -> Value) -> Result<()> {
    let (count, result) = (b.module().functions[function].parameters.len(), b.module().functions[function].result);
    b.module_mut().set_linkage(ir::Global::Function(function), Linkage::Internal);
    b.module_mut().functions[function].subprogram = Default::default();
    b.module_mut().functions[function].is_on_demand = false;
    let outcome = b.edit(function, |_| -> Result<()> {
        b.move_to_end(b.append_block()?);
        let e = Emitter::new(b, (), (0..count as u32).map(Value::Parameter).collect(), result);
        let value = body(&e);
        conclude(e, value)?;
        b.ret((result != TypeId::VOID).then_some(value))?;
        Ok(())
    });
    outcome.map_err(|error| about(b, function, &error))
}

fn conclude(e: Emitter, result: Value) -> Result<()> {
    if e.result != TypeId::VOID && e.ty(result) != e.result {
        e.fail(Error::invalid("its result has the wrong type"));
    }
    e.finish()
}

fn about(b: &Builder, function: FunctionId, error: &Error) -> Error {
    let name = ir::display(&b.module().functions[function].name).into_owned();
    let named = Error::new(error.kind(), format!("`{name}` cannot be translated: {}", error.message()));
    match error.help() {
        Some(help) => named.with_help(help),
        None => named,
    }
}

impl<Context> Emitter<'_, Context> {
    /// Calls a builtin by its name in OpenCL C, or by its `__spirv_*` name.
    pub fn builtin(&self, name: &str, result: TypeId, arguments: &[Value]) -> Value {
        let parameters: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let signature = self.built_type(self.b.function_type(result, &parameters, false));
        // The suffix keeps the overloads apart, and the name apart from any in a source.
        let name = format!("{name}.{}", signature.0).into_bytes();
        let known = self.b.find_global(&name).filter(|&known| self.b.signature_of(known) == Some(signature));
        let space = self.b.module().types.layout().program_space;
        let spec = spivot_llvm::builder::FunctionSpec {
            name: &name,
            signature,
            linkage: Linkage::External,
            space,
            convention: Convention::SPIR_FUNCTION,
        };
        let callee = known.map_or_else(|| self.b.add_function(&spec), Ok);
        self.built(callee.and_then(|callee| self.b.call(callee, arguments)))
    }

    /// Calls an instruction of OpenCL.std whose result has the type of its first operand.
    pub fn math(&self, name: &str, arguments: &[Value]) -> Value {
        self.builtin(&format!("__spirv_ocl_{name}"), self.ty(arguments[0]), arguments)
    }

    /// Gives the text of an argument that is metadata.
    pub fn text(&self, index: usize) -> String {
        let module = self.b.module();
        let Some(&Value::Metadata(node)) = self.arguments.get(index) else { return String::new() };
        let node = if let &[only] = module.tuple(node) { only } else { node };
        ir::display(module.metadata_string(node).unwrap_or_default()).into_owned()
    }
}

/// Calls `change` on each direct call of the declarations that `is_wanted` picks. It goes through a function from the
/// back, which is the cheap way to split blocks.
pub fn change_calls(
    unit: &mut Unit,
    is_wanted: impl Fn(&Module, &Function) -> bool,
    change: impl Fn(&Builder, InstId) -> Result<()>,
) -> Result<()> {
    let callers = unit.survey().callers_of(unit.module(), |function| is_wanted(unit.module(), function));
    if callers.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for caller in callers {
            b.edit(caller, |instructions| -> Result<()> {
                for id in instructions.iter().rev() {
                    if callee_at(b, id).is_some_and(|callee| is_wanted(&b.module(), &b.module().functions[callee])) {
                        change(b, id)?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    })
}
