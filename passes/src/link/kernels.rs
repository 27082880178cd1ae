//! Makes kernels of the plain functions that the user has named.
//!
//! ```text
//! define void @test(ptr %out)   =>   define internal void @test.body(ptr %out)
//!                                    define spir_kernel void @test(ptr %out) { call void @test.body(ptr %out) ... }
//! ```

use spivot_common::{Error, Result, Warning};
use spivot_llvm::builder::{Builder, FunctionSpec};
use spivot_llvm::ir::{Attr, Convention, Function, FunctionId, Linkage, Module, TypeId, Value};

use crate::edit::call_as;

/// Each name comes with the function that it stands for, which is internal by now. Several may stand for one.
pub fn add(module: &mut Module, named: &[(&str, FunctionId)], warnings: &mut Vec<Warning>) -> Result<()> {
    if named.is_empty() {
        return Ok(());
    }
    let b = Builder::for_module(std::mem::take(module));
    for &(name, function) in named {
        add_one(&b, name, function, warnings).map_err(|error| error.in_function(name))?;
    }
    *module = b.finish();
    Ok(())
}

fn add_one(b: &Builder, name: &str, function: FunctionId, warnings: &mut Vec<Warning>) -> Result<()> {
    let Function { signature, attributes, parameters, result, space, name: own, .. } =
        b.module().functions[function].clone();
    let returns_struct = b.module().attributes[attributes].sets().any(|set| set.has(Attr::StructRet));
    if returns_struct || b.module().types.signature(signature).is_some_and(|it| it.2) {
        let what = if returns_struct { "returns a struct" } else { "is variadic" };
        return Err(Error::unsupported(format!("the function {what}, so it cannot be a kernel"))
            .with_help("give it fixed parameters, and store its results through a pointer"));
    }
    if result != TypeId::VOID {
        let warning = Error::unsupported("a kernel has no result, so the function's is dropped");
        warnings.push(warning.in_function(name).into_warning());
    }
    let address = Value::Constant(b.module_mut().function_address(function));
    if *own == *name.as_bytes() {
        b.rename(address, format!("{name}.body").as_bytes());
    }
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
    let kernel = b.add_function(&FunctionSpec {
        name: name.as_bytes(),
        signature: b.function_type(TypeId::VOID, &types, false)?,
        linkage: Linkage::External,
        space,
        convention: Convention::SPIR_KERNEL,
    })?;
    let kernel = b.function_of(kernel).expect("a function was added");
    let passing = b.changed_attributes(attributes, |all| {
        (all.own, all.result) = Default::default();
        for set in &mut all.parameters {
            *set = set.without(&[Attr::Returned]);
        }
    });
    b.module_mut().functions[kernel].parameters = parameters;
    b.module_mut().functions[kernel].attributes = passing;
    b.edit(kernel, |_| {
        b.move_to_end(b.append_block()?);
        call_as(b, signature, passing, function, &(0..types.len() as u32).map(Value::Parameter).collect::<Vec<_>>())?;
        b.ret(None)?;
        Ok(())
    })
}
