//! Restores the attributes and metadata of functions and global variables from NonSemantic.AuxData.

use spivot_common::Result;
use spivot_common::debug::auxdata::{
    FUNCTION_ATTRIBUTE, FUNCTION_METADATA, SET_NAME, VARIABLE_ATTRIBUTE, VARIABLE_METADATA, is_translated,
};
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_llvm::ir::Attribute;
use spivot_llvm::metadata::NodeId;
use spivot_llvm::print::parse_function_attribute;

use crate::module::ModuleReader;

pub fn restore_auxdata(reader: &mut ModuleReader<'_, '_>) -> Result<()> {
    let layout = reader.layout;
    let is_set = |inst: &&Instruction| {
        inst.op == Op::ExtInstImport && inst.string(0).is_ok_and(|(name, _)| name == SET_NAME.as_bytes())
    };
    let Some(set) = layout.globals.iter().find(is_set) else { return Ok(()) };
    reader.request_verifier();
    for inst in layout.extended.iter().filter(|inst| inst.operands.first() == Some(&set.id)) {
        restore_one(reader, inst).map_err(|error| inst.locate(error))?;
    }
    Ok(())
}

/// What makes no sense is passed over, as any non-semantic instruction may be.
fn restore_one(reader: &mut ModuleReader<'_, '_>, inst: &Instruction<'_>) -> Result<()> {
    let &[_, number, target, name, ref rest @ ..] = inst.operands else { return Ok(()) };
    let (Some(object), Ok(name)) = (reader.global_value(target), reader.string(name)) else { return Ok(()) };
    let texts = rest.iter().filter_map(|&id| reader.string(id).ok());
    let length = name.len() + texts.map(<[u8]>::len).sum::<usize>();
    reader.state.budget.spend(length as u64 / 16)?;
    match number {
        // An intrinsic has the attributes that LLVM gives it.
        FUNCTION_ATTRIBUTE | VARIABLE_ATTRIBUTE if !reader.builder.name_of(object).starts_with(b"llvm.") => {
            let value = rest.first().and_then(|&id| reader.string(id).ok()).unwrap_or_default();
            let own = str::from_utf8(name).ok().filter(|_| value.is_empty()).and_then(parse_function_attribute);
            if let Some(attribute) = own.unwrap_or_else(|| Some(Attribute::text(name, value))) {
                reader.builder.add_attribute(object, attribute);
            }
        }
        FUNCTION_METADATA | VARIABLE_METADATA => {
            let kind = String::from_utf8_lossy(name);
            let operands: Option<Vec<_>> = rest.iter().map(|&id| operand(reader, id)).collect();
            if let Some(operands) = operands.filter(|_| !kind.is_empty() && !is_translated(&kind)) {
                reader.builder.attach(object, &kind, reader.builder.md_node(&operands));
            }
        }
        _ => {}
    }
    Ok(())
}

fn operand<'a>(reader: &ModuleReader<'_, 'a>, id: Id) -> Option<NodeId> {
    match reader.string(id) {
        Ok(text) => Some(reader.builder.md_string(text)),
        Err(_) => reader.builder.md_constant(reader.global_value(id)?).ok(),
    }
}
