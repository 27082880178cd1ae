//! The operands of decorations and execution modes, as metadata.

use spivot_common::spirv::OperandKind;
use spivot_common::spirv::binary::split_string;
use spivot_common::spirv::grammar::{Category, OperandSpec, Quantifier};
use spivot_common::{Error, Result};
use spivot_llvm::ir::Float;
use spivot_llvm::metadata::NodeId;

use super::ModuleReader;

/// An operand of a decoration or an execution mode. An id is replaced by its constant.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Number(u32),
    Float(f32),
    Text(&'a [u8]),
}

impl<'a> Argument<'a> {
    pub fn metadata(self, reader: &ModuleReader<'_, 'a>) -> Result<NodeId> {
        let b = reader.builder;
        Ok(match self {
            Self::Number(number) => b.md_i32(number),
            Self::Text(text) => b.md_string(text),
            Self::Float(number) => {
                let float = b.float_type(Float::Single);
                b.md_constant(b.const_bits(float, number.to_bits().into())?)?
            }
        })
    }

    pub fn text(self) -> Vec<u8> {
        match self {
            Self::Number(number) => number.to_string().into_bytes(),
            Self::Float(number) => number.to_string().into_bytes(),
            Self::Text(text) => text.to_vec(),
        }
    }
}

/// Words beyond the grammar's, which some released translators write, count as numbers.
pub fn arguments<'a>(
    reader: &mut ModuleReader<'_, 'a>,
    specs: &[OperandSpec],
    mut words: &'a [u32],
) -> Result<Vec<Argument<'a>>> {
    reader.state.budget.spend(1 + words.len() as u64)?;
    let mut arguments = Vec::new();
    for spec in specs.iter().filter(|spec| spec.quantifier == Quantifier::One) {
        if spec.kind == OperandKind::LiteralString {
            let text;
            (text, words) = split_string(words)?;
            arguments.push(Argument::Text(text));
            continue;
        }
        let &word = words.split_off_first().ok_or_else(|| Error::invalid(format!("`{}` is missing", spec.name())))?;
        arguments.push(match spec.kind {
            OperandKind::LiteralFloat => Argument::Float(f32::from_bits(word)),
            kind if kind.category() == Category::Id => Argument::Number(reader.word(word)?),
            _ => Argument::Number(word),
        });
    }
    arguments.extend(words.iter().copied().map(Argument::Number));
    Ok(arguments)
}

/// A node of some leading operands and the arguments.
pub fn node<'a>(reader: &ModuleReader<'_, 'a>, leading: &[NodeId], arguments: &[Argument<'a>]) -> Result<NodeId> {
    let operands = leading.iter().copied().map(Ok).chain(arguments.iter().map(|argument| argument.metadata(reader)));
    Ok(reader.builder.md_node(&operands.collect::<Result<Vec<_>>>()?))
}
