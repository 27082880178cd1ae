//! Calls of libclc, for the overloads that it has.

use spivot_common::Error;
use spivot_common::registry::{Instruction, Kind, Match, OperandInfo, Postfixes, Scheme, Shape, Signature, Source};
use spivot_common::spirv::{ClOp, Op};
use spivot_llvm::builder::{AttributeRequest, FunctionSpec};
use spivot_llvm::ir::{Attr, Attribute, Convention, Linkage, TypeId, Value};

use super::Library;
use crate::edit::Emitter;

fn has_type(e: &Emitter<impl Library>, ty: TypeId) -> bool {
    match e.shape(ty).kind {
        Kind::Float(16) => e.context.has_halves(),
        Kind::Int(bits) => [8, 16, 32, 64].contains(&bits),
        kind => kind != Kind::BFloat,
    }
}

fn infos(e: &Emitter<impl Library>, arguments: &[Value]) -> Vec<OperandInfo> {
    let constant = |&argument: &Value| e.b.integer_of(argument).map(|number| number as u32);
    arguments.iter().map(|it| OperandInfo { constant: constant(it), ..OperandInfo::of(e.shape(e.ty(*it))) }).collect()
}

/// An instruction of OpenCL.std.
pub fn function(e: &Emitter<impl Library>, op: ClOp, arguments: &[Value], result: TypeId) -> Option<Value> {
    let (operands, shape) = (infos(e, arguments), e.shape(result));
    let found = Match::for_opencl(
        Instruction::Std(op),
        Signature { result: shape, operands: &operands, size_width: 64 },
        false,
    )?;
    if !arguments.iter().map(|&argument| e.ty(argument)).chain([result]).all(|ty| has_type(e, ty)) {
        return None;
    }
    let passed = found.row.operands.iter().zip(arguments).filter_map(|(&operand, &value)| {
        let (Source::Argument(_, ty) | Source::Splat(_, ty)) = operand else { return None };
        let wanted = e.type_of_shape(found.parameter_shape(ty, e.shape(e.ty(value))));
        let is_splat = e.lanes(wanted) != e.lanes(e.ty(value));
        Some(e.resize_as(
            true,
            if is_splat { e.gather(e.shaped_like(wanted, e.ty(value)), |_| value) } else { value },
            wanted,
        ))
    });
    let returned = e.type_of_shape(found.overload.opencl_shape(found.row.opencl_result()).unwrap_or(shape));
    let value = call(e, &found, &passed.collect::<Vec<_>>(), returned)?;
    Some(e.resize_as(true, value, result))
}

/// libclc's conversions of `half` are left alone: only some of its builds have them.
pub fn conversion(e: &Emitter<impl Library>, op: Op, postfixes: Postfixes) -> Option<Value> {
    let operands = infos(e, &e.arguments);
    let is_usual =
        |ty| has_type(e, ty) && e.shape(ty).kind != Kind::Float(16) && matches!(e.shape(ty).lanes, 1..=4 | 8 | 16);
    let found = Match::for_conversion(
        op,
        postfixes,
        Signature { result: e.shape(e.result), operands: &operands, size_width: 64 },
    )?;
    (is_usual(e.result) && is_usual(e.ty(e.argument(0)))).then(|| call(e, &found, &e.arguments, e.result))?
}

fn call(e: &Emitter<impl Library>, found: &Match, arguments: &[Value], result: TypeId) -> Option<Value> {
    let types: Vec<_> = arguments.iter().map(|&argument| e.ty(argument)).collect();
    let shapes: Vec<Shape> = types.iter().map(|&ty| e.shape(ty)).collect();
    let (b, name) = (e.b, found.symbol(&shapes, Scheme::Numbered)?);
    let signature = e.built_type(b.function_type(result, &types, false));
    let callee = b.find_global(name.as_bytes()).unwrap_or_else(|| {
        let spec = FunctionSpec {
            name: name.as_bytes(),
            signature,
            linkage: Linkage::External,
            space: 0,
            convention: Convention::C,
        };
        let parameters = found.row.parameters().into_iter().zip(&shapes);
        let attributes = AttributeRequest {
            function: vec![Attribute::Flag(Attr::NoUnwind), Attribute::Flag(Attr::WillReturn)],
            result: e.shape(result).extension(found.returns_unsigned()),
            parameters: parameters
                .map(|(parameter, &shape)| shape.extension(found.is_unsigned(parameter.ty)))
                .collect(),
        };
        let callee = e.built(b.add_function(&spec));
        b.add_attributes(callee, &attributes);
        callee
    });
    if b.function_of(callee).is_none_or(|function| b.module().functions[function].is_defined) {
        return Some(e.fail(Error::unsupported(format!("the module defines `{name}`, and also needs libclc's"))));
    }
    Some(e.built(b.call_as(signature, Convention::C, callee, arguments)))
}
