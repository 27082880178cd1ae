//! Adds internal functions, and frees a function's body from a signature that others rely on.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_llvm::build::{Builder, FunctionSpec};
use spivot_llvm::ir::{AttributesId, Convention, FunctionId, Linkage, Opcode, TypeId, Value};

pub fn add_internal_function(b: &Builder, name: &[u8], signature: TypeId) -> Result<FunctionId> {
    let space = b.module().types.layout().program_space;
    let spec =
        FunctionSpec { name, signature, linkage: Linkage::Internal, space, convention: Convention::SPIR_FUNCTION };
    Ok(b.function_of(b.add_function(&spec)?).expect("a function was added"))
}

/// Calls a function or a kernel with arguments of this signature, which lowering adapts to the callee's.
pub fn call_as(b: &Builder, signature: TypeId, callee: FunctionId, arguments: &[Value]) -> Result<Value> {
    let callee = Value::Constant(b.module_mut().function_address(callee));
    let opcode = Opcode::Call { signature, attributes: AttributesId::NONE, convention: Convention::SPIR_FUNCTION };
    Ok(b.add(opcode, TypeId::VOID, &[&[callee], arguments].concat())?)
}

/// Calls a function with the open one's first parameters, and returns what it gives.
pub fn forward(b: &Builder, signature: TypeId, callee: FunctionId, count: usize) -> Result<()> {
    let arguments: Vec<_> = (0..count as u32).map(Value::Parameter).collect();
    let result = call_as(b, signature, callee, &arguments)?;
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
        for call in body.instructions.iter_mut().filter(|it| matches!(it.opcode, Opcode::Call { .. })) {
            if let Some(&(_, inner)) = module.direct_callee(call.operands[0]).and_then(|callee| moved.get(&callee)) {
                call.operands[0] = Value::Constant(inner);
            }
        }
        module.functions[caller].body = body;
    }
    functions.iter().try_for_each(|&outer| {
        let (signature, count) = (b.module().functions[outer].signature, b.module().functions[outer].parameters.len());
        b.edit(outer, |_| {
            b.move_to_end(b.append_block()?);
            forward(b, signature, moved[&outer].0, count)
        })
    })
}

/// Adds a last parameter, in place of any variadic ones.
pub fn append_parameter(b: &Builder, function: FunctionId, ty: TypeId, name: &[u8]) -> Result<()> {
    let types: Vec<_> = b.module().functions[function].parameters.iter().map(|it| it.ty).chain([ty]).collect();
    b.set_parameters(function, &types)?;
    b.module_mut().functions[function].parameters[types.len() - 1].name = name.into();
    Ok(())
}

/// Makes a call fit a function that has got a last parameter.
pub fn pass_last(b: &Builder, call: u32, callee: FunctionId, last: Value) -> Result<()> {
    let types: Vec<_> = b.module().functions[callee].parameters.iter().map(|parameter| parameter.ty).collect();
    let (given, fixed) = (b.instruction_at(call).operands, types.len() - 1);
    let argument = |index: usize| given.get(index + 1).map_or_else(|| b.undef(types[index]), |&value| Ok(value));
    let arguments = (0..fixed).map(argument).chain([Ok(last)]).collect::<Result<Vec<_>, _>>()?;
    b.redirect(call, callee, &arguments);
    Ok(())
}

/// The function that the instruction at a position calls directly.
pub fn callee_at(b: &Builder, position: u32) -> Option<FunctionId> {
    let call = b.instruction_at(position);
    matches!(call.opcode, Opcode::Call { .. }).then(|| b.module().direct_callee(call.operands[0]))?
}

/// A private variable at the start of the open function. The cursor stays where it is.
pub fn add_variable(b: &Builder, content: TypeId, alignment: u64) -> Result<Value> {
    let here = b.position();
    b.move_after_allocas(0);
    let variable = b.alloca(content, None, alignment.min(1 << 31) as u32)?;
    b.move_to(here);
    Ok(variable)
}
