//! Adds internal functions, and changes the signatures of functions and their calls.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_llvm::builder::{Builder, FunctionSpec};
use spivot_llvm::intrinsics::Intrinsic;
use spivot_llvm::ir::{AttributesId, Convention, Function, FunctionId, InstId, Linkage, Module, Opcode, TypeId, Value};

/// The name should have a dot, as no name in a source has. The pass `names` then sets it apart from other modules'.
pub fn add_internal_function(b: &Builder, name: &[u8], signature: TypeId) -> Result<FunctionId> {
    let space = b.module().types.layout().program_space;
    let spec =
        FunctionSpec { name, signature, linkage: Linkage::Internal, space, convention: Convention::SPIR_FUNCTION };
    Ok(b.function_of(b.add_function(&spec)?).expect("a function was added"))
}

/// Gives the overload of a known intrinsic that has this signature. `known` has those that were asked for before.
pub fn declare_intrinsic(
    module: &mut Module,
    known: &mut FxHashMap<String, FunctionId>,
    name: &[u8],
    signature: TypeId,
) -> Option<FunctionId> {
    let name = Intrinsic::named(name)?.overload_name(&module.types, signature)?;
    if known.is_empty() {
        for (id, function) in module.functions.iter().filter(|(_, function)| function.is_intrinsic()) {
            known.insert(String::from_utf8_lossy(&function.name).into_owned(), id);
        }
    }
    if let Some(&id) = known.get(&name).filter(|&&id| module.functions[id].signature == signature) {
        return Some(id);
    }
    let space = module.types.layout().program_space;
    let id = module.functions.push(Function { space, ..Function::new(&module.types, name.as_bytes(), signature)? });
    known.insert(name, id);
    Some(id)
}

/// Calls a function or a kernel with arguments of this signature, which lowering adapts to the callee's.
pub fn call_as(
    b: &Builder,
    signature: TypeId,
    attributes: AttributesId,
    callee: FunctionId,
    arguments: &[Value],
) -> Result<Value> {
    let own = b.module().functions[callee].convention;
    let convention = if own.is_kernel() { Convention::SPIR_FUNCTION } else { own };
    let callee = Value::Constant(b.module_mut().function_address(callee));
    Ok(b.add(Opcode::Call { signature, attributes, convention }, TypeId::VOID, &[&[callee], arguments].concat())?)
}

/// Calls a function with the open one's first parameters, and returns what it gives.
pub fn forward(
    b: &Builder,
    signature: TypeId,
    attributes: AttributesId,
    callee: FunctionId,
    count: usize,
) -> Result<()> {
    let arguments: Vec<_> = (0..count as u32).map(Value::Parameter).collect();
    let result = call_as(b, signature, attributes, callee, &arguments)?;
    b.ret(Some(result).filter(|&result| b.type_of(result) != TypeId::VOID))?;
    Ok(())
}

/// Moves each body to a new internal function, which gets all the module's calls. The old function only calls it.
pub fn outline(b: &Builder, functions: &[FunctionId]) -> Result<()> {
    if functions.is_empty() {
        return Ok(());
    }
    let mut moved = FxHashMap::default();
    for &outer in functions {
        let body = std::mem::take(&mut b.module_mut().functions[outer].body);
        let old = b.module().functions[outer].clone();
        let inner = add_internal_function(b, &[&old.name[..], b".body"].concat(), old.signature)?;
        let module = &mut *b.module_mut();
        module.functions[outer].subprogram = Default::default();
        let new = &mut module.functions[inner];
        (new.body, new.is_defined, new.subprogram) = (body, true, old.subprogram);
        (new.attributes, new.parameters) = (old.attributes, old.parameters);
        moved.insert(outer, (inner, module.function_address(inner)));
    }
    let all = b.module().functions.handles();
    for caller in all {
        let module = &mut *b.module_mut();
        let mut body = std::mem::take(&mut module.functions[caller].body);
        for call in body.all_mut() {
            if let Some(&(_, inner)) = module.called_by(call).and_then(|callee| moved.get(&callee)) {
                call.set_callee(inner.into());
                if let Opcode::Call { convention, .. } = &mut call.opcode {
                    *convention = Convention::SPIR_FUNCTION;
                }
            }
        }
        module.functions[caller].body = body;
    }
    for &outer in functions {
        let Function { signature, attributes, parameters, .. } = b.module().functions[outer].clone();
        let attributes = b.changed_attributes(attributes, |all| all.own = Default::default());
        b.edit(outer, |_| {
            b.move_to_end(b.append_block()?);
            forward(b, signature, attributes, moved[&outer].0, parameters.len())
        })?;
    }
    Ok(())
}

/// Adds a last parameter, in place of any variadic ones.
pub fn append_parameter(b: &Builder, function: FunctionId, ty: TypeId, name: &[u8]) -> Result<()> {
    let types: Vec<_> = b.module().functions[function].parameters.iter().map(|it| it.ty).chain([ty]).collect();
    b.set_parameters(function, &types)?;
    b.module_mut().functions[function].parameters[types.len() - 1].name = name.into();
    Ok(())
}

/// Makes a call fit a function that has got a last parameter. The other arguments keep their types.
pub fn pass_last(b: &Builder, id: InstId, callee: FunctionId, last: Value) -> Result<()> {
    let types: Vec<_> = b.module().functions[callee].parameters.iter().map(|parameter| parameter.ty).collect();
    let (instruction, fixed) = (b.instruction_at(id), types.len() - 1);
    let call = instruction.as_call().expect("only a call has a callee");
    let mut arguments: Vec<_> = call.arguments.iter().copied().take(fixed).collect();
    for &missing in &types[arguments.len()..fixed] {
        arguments.push(b.undef(missing)?);
    }
    arguments.push(last);
    let attributes = b.changed_attributes(call.attributes, |all| {
        all.own = all.own.without(&[spivot_llvm::ir::Attr::NoReturn, spivot_llvm::ir::Attr::Memory]);
        all.parameters.truncate(fixed);
    });
    Ok(b.redirect(id, callee, attributes, &arguments)?)
}

/// Lets `adapt` write code at a function's start, and change the values that its old code takes for its parameters.
pub fn substitute_parameters(
    b: &Builder,
    function: FunctionId,
    adapt: impl FnOnce(&mut [Value]) -> Result<()>,
) -> Result<()> {
    let count = b.module().functions[function].parameters.len();
    b.edit(function, |instructions| {
        let mut values: Vec<_> = (0..count as u32).map(Value::Parameter).collect();
        b.move_before(InstId(0));
        adapt(&mut values)?;
        for id in instructions.iter() {
            b.update(id, |instruction| {
                for operand in &mut instruction.operands {
                    if let Value::Parameter(index) = *operand {
                        *operand = values[index as usize];
                    }
                }
            });
        }
        Ok(())
    })
}

/// Gives the function that an instruction of the open function calls directly.
pub fn callee_at(b: &Builder, id: InstId) -> Option<FunctionId> {
    b.module().called_by(&b.instruction_at(id))
}

/// Adds a private variable at the start of the open function. The cursor stays where it is.
pub fn add_variable(b: &Builder, content: TypeId, alignment: u64) -> Result<Value> {
    let here = b.position();
    b.move_to_entry();
    let variable = b.alloca(content, None, alignment.min(1 << 31) as u32)?;
    b.move_to(here);
    Ok(variable)
}

pub fn copy_bytes(b: &Builder, to: Value, from: Value, bytes: u64) -> Result<()> {
    let arguments = [to, from, b.const_bits(TypeId::I64, bytes)?, b.const_bool(false)];
    let signature = b.function_type(TypeId::VOID, &arguments.map(|argument| b.type_of(argument)), false)?;
    b.call(b.intrinsic(b"llvm.memcpy", signature)?, &arguments)?;
    Ok(())
}
