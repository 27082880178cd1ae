//! Decorations, execution modes and operands that LLVM keeps as metadata, attributes or annotations.
//!
//! What the core does not translate is given by number, in `!spirv.Decorations` and its kin, and also under its name
//! if [`spivot_common::spellings`] has one.

mod aliasing;
mod annotations;
mod decorations;
mod modes;

use rustc_hash::FxHashMap;
use spivot_common::spellings::LOOP_PROPERTIES;
use spivot_common::spirv::binary::{Id, Instruction, split_string};
use spivot_common::spirv::grammar::{Category, OperandSpec, Quantifier, set_bits};
use spivot_common::spirv::{LoopControl, Op, OperandKind};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Float, Value};
use spivot_llvm::metadata::NodeId;

pub use self::aliasing::memory_access;
pub use self::decorations::{decorate, decorate_member, decorate_parameters};
pub use self::modes::execution_mode;
use crate::reader::Reader;

#[derive(Default)]
pub struct State {
    /// Several ids may become one value, so the lists are attached at the end.
    global_decorations: decorations::Lists,
    /// The same for the instructions of the open function.
    local_decorations: decorations::Lists,
    /// The entries of `llvm.global.annotations`: a global and its text.
    global_annotations: Vec<[Value; 2]>,
    annotation_texts: FxHashMap<Vec<u8>, Value>,
    alias_nodes: FxHashMap<Id, NodeId>,
}

/// Is offered each instruction in a function before it becomes a builtin call, and says whether it has translated it.
pub fn instruction<'a>(reader: &mut Reader<'a>, inst: &Instruction<'a>) -> Result<bool> {
    match inst.op {
        Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Ok(true),
        Op::FPGARegALTERA => annotations::fpga_register(reader, inst),
        _ => Ok(false),
    }
}

/// Adds the properties for the loop controls that the core specification lacks, given with their parameters.
pub fn loop_properties<'a>(
    reader: &mut Reader<'a>,
    controls: LoopControl,
    mut parameters: &[u32],
    properties: &mut Vec<NodeId>,
) -> Result<()> {
    let b = reader.builder;
    for control in set_bits(controls.0).map(LoopControl) {
        // The grammar understates the words of the first two, which are hints that have no property.
        let words = match control {
            LoopControl::DependencyArrayALTERA => 1 + 2 * parameters.first().map_or(0, |&pairs| pairs as usize),
            LoopControl::LoopCountALTERA => 6,
            _ => match control.info() {
                Some(info) => info.parameters.len(),
                None => break,
            },
        };
        let Some(numbers) = parameters.split_off(..words) else { break };
        if let Some((name, _)) = LOOP_PROPERTIES.iter().find(|row| row.1 == control) {
            let operands = [b.md_string(name.as_bytes())].into_iter().chain(numbers.iter().map(|&word| b.md_i32(word)));
            properties.push(b.md_node(&operands.collect::<Vec<_>>()));
        }
    }
    Ok(())
}

/// Runs before a function is closed.
pub fn leave_function(reader: &mut Reader<'_>) {
    std::mem::take(&mut reader.extensions.local_decorations).attach(reader.builder);
}

/// Runs after all functions.
pub fn finish(reader: &mut Reader<'_>) -> Result<()> {
    std::mem::take(&mut reader.extensions.global_decorations).attach(reader.builder);
    annotations::finish(reader)
}

/// An operand of a decoration or an execution mode. An id is replaced by its constant.
#[derive(Clone, Copy)]
enum Argument<'a> {
    Number(u32),
    Float(f32),
    Text(&'a [u8]),
}

impl<'a> Argument<'a> {
    fn metadata(self, reader: &Reader<'a>) -> Result<NodeId> {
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

    fn text(self) -> Vec<u8> {
        match self {
            Self::Number(number) => number.to_string().into_bytes(),
            Self::Float(number) => number.to_string().into_bytes(),
            Self::Text(text) => text.to_vec(),
        }
    }
}

/// Words beyond the grammar's, which some released translators write, count as numbers.
fn arguments<'a>(reader: &mut Reader<'a>, specs: &[OperandSpec], mut words: &'a [u32]) -> Result<Vec<Argument<'a>>> {
    reader.budget.spend(1 + words.len() as u64)?;
    let mut arguments = Vec::new();
    for spec in specs.iter().filter(|spec| spec.quantifier == Quantifier::One) {
        if spec.kind == OperandKind::LiteralString {
            let text;
            (text, words) = split_string(words)?;
            arguments.push(Argument::Text(text));
            continue;
        }
        let &word = words.split_off_first().ok_or_else(|| Error::invalid(format!("`{}` is missing", spec.name)))?;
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
fn node<'a>(reader: &Reader<'a>, leading: &[NodeId], arguments: &[Argument<'a>]) -> Result<NodeId> {
    let operands = leading.iter().copied().map(Ok).chain(arguments.iter().map(|argument| argument.metadata(reader)));
    Ok(reader.builder.md_node(&operands.collect::<Result<Vec<_>>>()?))
}

fn name_of<T: PartialEq, Name: Copy>(table: &[(Name, T)], wanted: T) -> Option<Name> {
    table.iter().find(|row| row.1 == wanted).map(|row| row.0)
}
