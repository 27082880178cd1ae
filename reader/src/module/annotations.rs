//! LLVM's annotations: the intrinsics, and `llvm.global.annotations`.

use spivot_common::Result;
use spivot_common::conventions::vendors::ANNOTATIONS;
use spivot_common::conventions::{SpecialVariable, llvm_side, space};
use spivot_common::spirv::Decoration;
use spivot_llvm::ir::{Cast, Linkage, Symbol, TypeId, Value, Variable};

use super::ModuleReader;
use super::arguments::Argument;

/// What an annotation can be on.
#[derive(Clone, Copy, PartialEq)]
pub enum Annotated {
    Global,
    Local,
    Pointer,
}

/// The annotation that says the decoration, if there is one.
pub fn text_of(decoration: Decoration, arguments: &[Argument]) -> Option<Vec<u8>> {
    if decoration == Decoration::UserSemantic {
        return arguments.first().map(|argument| argument.text());
    }
    let name = llvm_side(ANNOTATIONS, decoration)?;
    let texts: Vec<Vec<u8>> = arguments.iter().map(|argument| argument.text()).collect();
    if texts.iter().any(|text| text.is_empty() || text.iter().any(|byte| b"{}:,\"".contains(byte))) {
        return None;
    }
    let operands = texts.join(if decoration == Decoration::MergeALTERA { &b':' } else { &b',' });
    Some([&b"{"[..], name.as_bytes(), if texts.is_empty() { &b""[..] } else { b":" }, &operands, b"}"].concat())
}

pub fn annotate<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    value: Value,
    annotated: Annotated,
    text: Vec<u8>,
) -> Result<()> {
    let (b, text) = (reader.builder, text_variable(reader, text)?);
    let null = b.const_null(b.type_of(text))?;
    let arguments = [value, text, null, b.const_i32(0), null];
    match annotated {
        Annotated::Global => reader.state.global_annotations.push([value, text]),
        Annotated::Local => drop(reader.call_intrinsic("llvm.var.annotation", TypeId::VOID, &arguments)?),
        Annotated::Pointer => drop(reader.call_intrinsic("llvm.ptr.annotation", b.type_of(value), &arguments)?),
    }
    Ok(())
}

pub fn text_variable<'a>(reader: &mut ModuleReader<'_, 'a>, text: Vec<u8>) -> Result<Value> {
    if let Some(&known) = reader.state.annotation_texts.get(&text) {
        return Ok(known);
    }
    let variable = compiler_data(reader, ".annotation", Linkage::Internal, reader.builder.const_c_string(&text))?;
    reader.state.annotation_texts.insert(text, variable);
    Ok(variable)
}

fn compiler_data<'a>(reader: &ModuleReader<'_, 'a>, name: &str, linkage: Linkage, content: Value) -> Result<Value> {
    let (b, is_text) = (reader.builder, linkage == Linkage::Internal);
    Ok(b.add_variable(Variable {
        linkage,
        initializer: content.constant(),
        is_constant: is_text,
        symbol: if is_text { Symbol::UNNAMED } else { Symbol::default() },
        section: Variable::COMPILER_SECTION.into(),
        ..Variable::new(name.as_bytes(), b.type_of(content), space::GLOBAL)
    })?)
}

pub fn list_global_annotations(reader: &mut ModuleReader<'_, '_>) -> Result<()> {
    let (b, annotations) = (reader.builder, std::mem::take(&mut reader.state.global_annotations));
    let Some(&[first, text]) = annotations.first() else { return Ok(()) };
    let one_space = annotations.iter().all(|&[global, _]| b.type_of(global) == b.type_of(first));
    let (pointer, string) =
        (if one_space { b.type_of(first) } else { b.pointer_type(space::GENERIC) }, b.type_of(text));
    let (entry, null) =
        (b.struct_type(None, &[pointer, string, string, TypeId::I32, string], false)?, b.const_null(string)?);
    let mut entries = Vec::new();
    for [mut global, text] in annotations {
        if b.type_of(global) != pointer {
            global = b.cast(Cast::AddrSpaceCast, global, pointer)?;
        }
        entries.push(b.const_aggregate(entry, &[global, text, null, b.const_i32(0), null])?);
    }
    let list = b.const_aggregate(b.array_type(entry, entries.len() as u64)?, &entries)?;
    compiler_data(reader, SpecialVariable::Annotations.name(), Linkage::Appending, list).map(drop)
}
