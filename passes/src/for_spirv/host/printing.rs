//! Gives the host's calls of `printf` the form that OpenCL has. An optimiser makes `puts` and `putchar` of some.

use spivot_common::Result;
use spivot_common::conventions::space::CONSTANT;
use spivot_llvm::builder::FunctionSpec;
use spivot_llvm::ir::{Convention, Function, Linkage, Module, Symbol, TypeId, Value, Variable};

use crate::edit::{Emitter, expand_calls};
use crate::manager::Unit;

pub fn adapt(unit: &mut Unit) -> Result<()> {
    let choose = |_: &Module, function: &Function| match &*function.name {
        b"puts" => Some(Some(&b"%s\n"[..])),
        b"putchar" => Some(Some(&b"%c"[..])),
        b"printf" => Some(None),
        _ => None,
    };
    expand_calls(unit, choose, |e, format| {
        let mut arguments = e.arguments.clone();
        let literal = |value| Some(e.b.module().c_string(value)?.to_vec());
        let Some(format) = format
            .map(<[u8]>::to_vec)
            .or_else(|| Some(for_opencl(&literal(arguments.drain(..1.min(e.arguments.len())).next()?)?)))
        else {
            return e.built(e.b.call(printf(e), &e.arguments));
        };
        // OpenCL prints only strings in constant memory. A copy has another address, which `%p` would show.
        for argument in arguments.iter_mut().filter(|_| !format.windows(2).any(|pair| pair == b"%p")) {
            if let Some(text) = literal(*argument) {
                *argument = string(e, &text);
            }
        }
        arguments.insert(0, string(e, &format));
        let signature = e.built_type(e.b.function_type(TypeId::I32, &[e.b.pointer_type(CONSTANT)], true));
        e.built(e.b.call_as(signature, Convention::C, printf(e), &arguments))
    })
}

fn printf(e: &Emitter) -> Value {
    let signature = e.built_type(e.b.function_type(TypeId::I32, &[e.b.pointer_type(0)], true));
    let spec =
        FunctionSpec { name: b"printf", signature, linkage: Linkage::External, space: 0, convention: Convention::C };
    e.b.find_global(b"printf").unwrap_or_else(|| e.built(e.b.add_function(&spec)))
}

fn string(e: &Emitter, text: &[u8]) -> Value {
    let content = e.b.const_c_string(text);
    e.built(e.b.add_variable(Variable {
        initializer: content.constant(),
        is_constant: true,
        linkage: Linkage::Private,
        symbol: Symbol::UNNAMED,
        ..Variable::new(b".format", e.ty(content), CONSTANT)
    }))
}

/// OpenCL says `l` for every integer of 64 bits, where C also has `ll`, `z`, `j` and `t`.
fn for_opencl(format: &[u8]) -> Vec<u8> {
    let (mut result, mut is_in_conversion) = (Vec::new(), false);
    for &byte in format {
        if is_in_conversion && b"lzjt".contains(&byte) {
            if result.last() != Some(&b'l') {
                result.push(b'l');
            }
            continue;
        }
        result.push(byte);
        is_in_conversion = if is_in_conversion { b"-+ #0123456789.*h".contains(&byte) } else { byte == b'%' };
    }
    result
}
