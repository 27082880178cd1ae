//! Execution modes.

use spivot_common::Result;
use spivot_common::conventions::vendors::{INTERFACES, MODE_ATTRIBUTES, MODE_METADATA, PRIMARY_SUB_GROUP_SIZE};
use spivot_common::conventions::{Metadata, llvm_side};
use spivot_common::spirv::ExecutionMode;
use spivot_common::spirv::binary::Instruction;
use spivot_llvm::ir::{Attribute, Value};

use super::ModuleReader;
use super::arguments::{Argument, arguments, node};

/// An execution mode other than those of work-group and sub-group size and `VecTypeHint`.
pub fn execution_mode<'a>(reader: &mut ModuleReader<'_, 'a>, kernel: Value, inst: &Instruction<'a>) -> Result<()> {
    let b = reader.builder;
    let ([_, number], mut words) = inst.split()?;
    let mode = ExecutionMode(number);
    if mode == ExecutionMode::NamedSubgroupSizeINTEL && words == [0] {
        b.attach(kernel, Metadata::SubGroupSize, b.md_numbers(&[PRIMARY_SUB_GROUP_SIZE]));
        return Ok(());
    }
    let mut specs = mode.info().map_or(&[][..], |info| info.parameters());
    let mut leading = vec![b.md_constant(kernel)?, b.md_i32(number)];
    if mode == ExecutionMode::FPFastMathDefault {
        reader.state.has_default_flags |= reader.word(inst.operand(3)?)? != 0;
        reader.state.has_stand_ins |= reader.state.has_default_flags;
        // Metadata holds no types, so a value stands for its own.
        leading.push(b.md_constant(b.poison(reader.llvm_type(inst.operand(2)?)?)?)?);
        (specs, words) = (&specs[1..], &words[1..]);
    }
    let arguments = arguments(reader, specs, words)?;
    b.add_named_metadata(Metadata::ExecutionModes, &[node(reader, &leading, &arguments)?]);

    if let Some(name) = llvm_side(MODE_METADATA, mode) {
        b.attach(kernel, name, node(reader, &[], &arguments)?);
    } else if let Some(name) = llvm_side(MODE_ATTRIBUTES, mode) {
        b.add_attribute(kernel, Attribute::text(name.as_bytes(), &arguments[0].text()));
    } else if let Some(words) = llvm_side(INTERFACES, mode) {
        let count = if matches!(arguments[0], Argument::Number(0)) { 1 } else { 2 };
        b.attach(kernel, Metadata::Interface, b.md_node(&words.map(|word| b.md_string(word.as_bytes()))[..count]));
    }
    Ok(())
}
