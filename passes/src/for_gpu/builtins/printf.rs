//! `printf`. The emitter's first argument is the format, and each that points to a literal is that literal's variable.

use spivot_common::Error;
use spivot_common::conventions::space;
use spivot_common::registry::Kind;
use spivot_llvm::builder::FunctionSpec;
use spivot_llvm::ir::{Cast, Convention, Float, IntOp, Linkage, Symbol, TypeId, Value, Variable};

use super::emit::Emitter;
use crate::builtins::formats::{Conversion, next_conversion, text_of};

fn literal(e: &Emitter, text: &[u8], space: u32) -> Value {
    let content = e.b.const_c_string(text);
    let variable = Variable::new(b"spivot.format", e.ty(content), space);
    let (linkage, initializer) = (Linkage::Private, content.constant());
    e.built(e.b.add_variable(Variable { linkage, initializer, is_constant: true, symbol: Symbol::UNNAMED, ..variable }))
}

fn call(e: &Emitter, name: &[u8], fixed: usize, arguments: &[Value]) -> Value {
    let parameters: Vec<_> = arguments[..fixed].iter().map(|&argument| e.ty(argument)).collect();
    let signature = e.built_type(e.b.function_type(TypeId::I32, &parameters, name == b"printf"));
    let spec = FunctionSpec { name, signature, linkage: Linkage::External, space: 0, convention: Convention::C };
    let callee = e.b.find_global(name).unwrap_or_else(|| e.built(e.b.add_function(&spec)));
    e.built(e.b.call_as(signature, Convention::C, callee, arguments))
}

/// AMD's back end lists the formats in the code object, for the runtime to print with.
pub fn by_back_end(e: &Emitter) -> Value {
    let Some(format) = text_of(e, e.argument(0)) else {
        return e.fail(Error::unsupported(format!(
            "{} needs a string literal as the format of `printf`",
            e.context.target.triple
        )));
    };
    let (format, mut arguments) = without_literals(e, &format, &e.arguments[1..]);
    arguments.insert(0, literal(e, &format, space::CONSTANT));
    call(e, b"printf", 1, &arguments)
}

/// Puts each literal string into the format. The back end would reserve a word too many for one whose length is a
/// multiple of four, and so displace the later arguments.
fn without_literals(e: &Emitter, mut rest: &[u8], given: &[Value]) -> (Vec<u8>, Vec<Value>) {
    let (mut format, mut values, mut given) = (Vec::new(), Vec::new(), given.iter().copied());
    while let Some(Conversion { whole, style, letter, .. }) = next_conversion(&mut rest, &mut format) {
        let value = if letter == b'%' { None } else { given.next() };
        let Some(mut text) = value.filter(|_| letter == b's').and_then(|it| text_of(e, it)) else {
            format.extend(whole);
            values.extend(value);
            continue;
        };
        let style = String::from_utf8_lossy(style);
        let number =
            |digits: &str| digits.trim_start_matches(['-', '+', ' ', '#']).parse::<u16>().map_or(0, usize::from);
        let (width, precision) = style.split_once('.').map_or((&*style, usize::MAX), |it| (it.0, number(it.1)));
        text.truncate(precision);
        let padding = vec![b' '; number(width).saturating_sub(text.len())];
        for byte in if width.contains('-') { [text, padding] } else { [padding, text] }.concat() {
            format.extend(std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 }));
        }
    }
    (format, values)
}

/// NVIDIA's `vprintf` takes the values in a struct. CUDA's knows no vectors, so each lane gets a conversion of its own.
pub fn by_vprintf(e: &Emitter) -> Value {
    let given = &e.arguments[1..];
    let (format, values) = match text_of(e, e.argument(0)) {
        Some(format) => {
            let (format, values) = without_vectors(e, &format, given);
            (literal(e, &format, space::GLOBAL), values)
        }
        None if given.iter().any(|&value| e.lanes(e.ty(value)).is_some()) => {
            return e.fail(Error::unsupported("a `printf` of vectors needs a string literal as its format"));
        }
        None => (e.argument(0), given.iter().map(|&value| promoted(e, value, false)).collect()),
    };
    let types: Vec<_> = values.iter().map(|&value| e.ty(value)).collect();
    let record = e.built_type(e.b.struct_type(None, &types, false));
    let buffer = e.built(e.b.alloca(record, None, 8));
    for (index, &value) in (0..).zip(&values) {
        e.store(value, e.built(e.b.gep(record, buffer, &[e.i32(0), e.i32(index)], true)));
    }
    // It gives the number of values, or a negative one, where OpenCL has 0 or -1.
    e.op_with(IntOp::AShr, call(e, b"vprintf", 2, &[e.to_generic(format), e.to_generic(buffer)]), 31)
}

fn promoted(e: &Emitter, value: Value, is_signed: bool) -> Value {
    let ty = e.ty(value);
    match e.shape(ty).kind {
        Kind::Pointer(_) => e.to_generic(value),
        Kind::Float(_) | Kind::BFloat => e.cast(Cast::FPExt, value, e.b.float_type(Float::Double)),
        Kind::Bool | Kind::Int(..32) => e.resize_as(is_signed, value, TypeId::I32),
        _ => value,
    }
}

fn without_vectors(e: &Emitter, mut rest: &[u8], given: &[Value]) -> (Vec<u8>, Vec<Value>) {
    let (mut format, mut values, mut given) = (Vec::new(), Vec::new(), given.iter().copied());
    while let Some(Conversion { style, length, letter, .. }) = next_conversion(&mut rest, &mut format) {
        let Some(value) = (letter != b'%').then(|| given.next()).flatten() else {
            format.extend(b"%%");
            continue;
        };
        for index in 0..e.lanes(e.ty(value)).unwrap_or(1) {
            let lane = e.lane(value, index);
            let is_integer = b"diouxX".contains(&letter) && e.float(e.ty(lane)).is_none();
            let narrowed = match length {
                b"hh" if is_integer => e.resize(lane, TypeId::I8),
                b"h" if is_integer => e.resize(lane, TypeId::I16),
                _ => lane,
            };
            let lane = promoted(e, narrowed, b"di".contains(&letter));
            let length: &[u8] = if is_integer && e.ty(lane) == TypeId::I64 { b"ll" } else { b"" };
            format.extend([if index == 0 { &b"%"[..] } else { b",%" }, style, length, &[letter]].concat());
            values.push(lane);
        }
    }
    (format, values)
}
