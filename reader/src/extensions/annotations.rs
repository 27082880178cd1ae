//! LLVM's annotations: the intrinsics, and `llvm.global.annotations`.

use spivot_common::Result;
use spivot_common::spellings::{ANNOTATIONS, FPGA_REGISTER, GLOBAL_ANNOTATIONS};
use spivot_common::spirv::Decoration;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::{Cast, Linkage, TypeId, Value, Variable};

use super::{Argument, name_of};
use crate::reader::Reader;
use crate::types::TypeKind;

const GLOBAL_SPACE: u32 = 1;
const GENERIC_SPACE: u32 = 4;

/// What an annotation can be on.
#[derive(Clone, Copy, PartialEq)]
pub enum Annotated {
    Global,
    Local,
    Pointer,
}

/// The annotation that says the decoration, if there is one.
pub fn text_of(decoration: Decoration, arguments: &[Argument]) -> Option<Vec<u8>> {
    let texts: Vec<Vec<u8>> = arguments.iter().map(|argument| argument.text()).collect();
    if decoration == Decoration::UserSemantic {
        return texts.into_iter().next();
    }
    let name = name_of(ANNOTATIONS, decoration)?;
    if texts.iter().any(|text| text.is_empty() || text.iter().any(|byte| b"{}:,\"".contains(byte))) {
        return None;
    }
    let operands = texts.join(if decoration == Decoration::MergeALTERA { &b':' } else { &b',' });
    Some([&b"{"[..], name.as_bytes(), if texts.is_empty() { &b""[..] } else { b":" }, &operands, b"}"].concat())
}

pub fn annotate<'a>(reader: &mut Reader<'a>, value: Value, annotated: Annotated, text: Vec<u8>) -> Result<()> {
    let (b, text) = (reader.builder, text_variable(reader, text)?);
    let null = b.const_null(b.type_of(text))?;
    let arguments = [value, text, null, b.const_i32(0), null];
    match annotated {
        Annotated::Global => reader.extensions.global_annotations.push([value, text]),
        Annotated::Local => drop(reader.call_intrinsic("llvm.var.annotation", TypeId::VOID, &arguments)?),
        Annotated::Pointer => drop(reader.call_intrinsic("llvm.ptr.annotation", b.type_of(value), &arguments)?),
    }
    Ok(())
}

/// A register on a value of any other type is a builtin call.
pub fn fpga_register<'a>(reader: &mut Reader<'a>, inst: &Instruction<'a>) -> Result<bool> {
    let (intrinsic, count) = match reader.ty(inst.ty)?.kind {
        TypeKind::Int { .. } => ("llvm.annotation", 4),
        TypeKind::Pointer { .. } => ("llvm.ptr.annotation", 5),
        _ => return Ok(false),
    };
    let (b, value, text) =
        (reader.builder, reader.value(inst.operand(0)?)?, text_variable(reader, FPGA_REGISTER.into())?);
    let null = b.const_null(b.type_of(text))?;
    let call =
        reader.call_intrinsic(intrinsic, b.type_of(value), &[value, text, null, b.const_i32(0), null][..count])?;
    reader.define(inst, call).map(|()| true)
}

fn text_variable<'a>(reader: &mut Reader<'a>, text: Vec<u8>) -> Result<Value> {
    if let Some(&known) = reader.extensions.annotation_texts.get(&text) {
        return Ok(known);
    }
    let variable = compiler_data(reader, ".annotation", Linkage::Internal, reader.builder.const_c_string(&text))?;
    reader.extensions.annotation_texts.insert(text, variable);
    Ok(variable)
}

fn compiler_data<'a>(reader: &Reader<'a>, name: &str, linkage: Linkage, content: Value) -> Result<Value> {
    let (b, is_text) = (reader.builder, linkage == Linkage::Internal);
    Ok(b.add_variable(Variable {
        linkage,
        initializer: content.constant(),
        is_constant: is_text,
        has_unnamed_address: is_text,
        section: Variable::COMPILER_SECTION.into(),
        ..Variable::new(name.as_bytes(), b.type_of(content), GLOBAL_SPACE)
    })?)
}

pub fn finish(reader: &mut Reader<'_>) -> Result<()> {
    let (b, annotations) = (reader.builder, std::mem::take(&mut reader.extensions.global_annotations));
    let Some(&[first, text]) = annotations.first() else { return Ok(()) };
    let one_space = annotations.iter().all(|&[global, _]| b.type_of(global) == b.type_of(first));
    let (pointer, string) = (if one_space { b.type_of(first) } else { b.pointer_type(GENERIC_SPACE) }, b.type_of(text));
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
    compiler_data(reader, GLOBAL_ANNOTATIONS, Linkage::Appending, list).map(drop)
}
