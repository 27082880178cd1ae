//! Debug information and other non-semantic instructions.
//!
//! `section` decodes what precedes the functions, `nodes` and `types` make a graph of it, and `body` follows the
//! scopes, lines and records inside functions. Damage in any of them costs debug information, never the module.

mod auxdata;
mod body;
mod expression;
mod nodes;
mod section;
mod types;

use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::Value;

use self::body::Debug;
use self::nodes::Nodes;
use self::section::Section;
use crate::layout::FunctionSpan;
use crate::reader::Reader;

/// Empty for a module that cannot have debug information.
#[derive(Default)]
pub struct State<'a>(Option<Box<Debug<'a>>>);

/// Runs when all globals and functions are declared, before any body.
pub fn begin(reader: &mut Reader<'_>) {
    if reader.layout.extended.is_empty() && reader.layout.sources.iter().all(|inst| inst.op != Op::String) {
        return;
    }
    let nodes = Nodes::new(Section::scan(reader.layout.binary), reader.pointer_bits().into());
    reader.debug.0 = Some(Box::new(Debug::new(nodes, reader)));
}

/// Runs when the function has its parameters and empty blocks.
pub fn enter_function<'a>(reader: &mut Reader<'a>, span: &FunctionSpan<'a>, function: Value) {
    if let Some(debug) = &mut reader.debug.0 {
        debug.enter_function(span.header.id, function);
    }
}

/// A scope and a line end with their block.
pub fn enter_block(reader: &mut Reader<'_>) {
    if let Some(debug) = &mut reader.debug.0 {
        debug.enter_block();
        reader.builder.set_debug_location(None);
    }
}

/// `OpLine`, `OpNoLine`, or an instruction of a debug or non-semantic set, in a block.
pub fn instruction<'a>(reader: &mut Reader<'a>, inst: &Instruction<'a>) -> Result<()> {
    if let Some(mut debug) = reader.debug.0.take() {
        debug.instruction(reader, inst);
        reader.debug.0 = Some(debug);
    }
    Ok(())
}

pub fn finish(reader: &mut Reader<'_>) -> Result<()> {
    if let Some(debug) = &reader.debug.0 {
        debug.finish();
    }
    auxdata::restore(reader)
}
