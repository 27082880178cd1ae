//! An index of the module: where each id is defined, how it is named and decorated, and where functions and blocks lie.

mod decorations;
mod marks;
mod print;
mod scan;

use std::ops::Range;

use spivot_common::spirv::binary::{Binary, Id, Instruction};
use spivot_common::spirv::{AddressingModel, Capability, Op, limits};
use spivot_common::{Error, Result};

pub use self::decorations::Decorated;

pub struct Layout<'a> {
    pub binary: &'a Binary<'a>,
    pub addressing: AddressingModel,
    pub capabilities: Vec<Capability>,
    pub entry_points: Vec<Instruction<'a>>,
    pub execution_modes: Vec<Instruction<'a>>,
    /// `OpSource`, `OpSourceContinued`, `OpSourceExtension` and `OpString`.
    pub sources: Vec<Instruction<'a>>,
    /// Types, constants, variables and whatever else is declared outside functions.
    pub globals: Vec<Instruction<'a>>,
    /// Extended instructions outside functions.
    pub extended: Vec<Instruction<'a>>,
    pub functions: Vec<FunctionSpan<'a>>,
    /// The blocks of all functions.
    pub blocks: Vec<BlockSpan>,
    /// One more than the highest [`Entry::slot`] outside functions.
    pub global_slots: u32,
    /// Each id's position in `entries`. Untouched pages cost nothing, so sparse ids are cheap.
    rows: Vec<u32>,
    /// The first stands for every id that the module never mentions.
    entries: Vec<Entry>,
    decorations: Vec<Decorated<'a>>,
    marks: marks::Marks,
}

/// Offsets are in words, and 0 where there is no such instruction.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub offset: u32,
    pub ty: Id,
    /// One more than the index in `blocks` of the defining block; 0 outside functions. Parameters count as part of
    /// the entry block.
    pub block: u32,
    /// A dense number among the results outside functions, or among those inside.
    pub slot: u32,
    /// Its offset, and its length in bytes.
    name: (u32, u32),
    decorations: (u32, u32),
}

pub struct FunctionSpan<'a> {
    pub header: Instruction<'a>,
    pub parameters: Vec<Id>,
    /// The function's blocks, of which a declaration has none.
    pub blocks: Range<usize>,
    /// The [`Entry::slot`]s of its parameters, labels and results.
    pub slots: Range<u32>,
    /// How many `OpFunctionCall`s name it.
    pub calls: u32,
}

#[derive(Clone, Copy)]
pub struct BlockSpan {
    pub label: Id,
    /// The offset of the instruction after the label.
    pub start: u32,
    pub terminator: u32,
}

#[inline]
pub fn is_terminator(op: Op) -> bool {
    matches!(
        op,
        Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable | Op::AbortKHR
    )
}

impl<'a> Layout<'a> {
    /// A dense number for the id; 0 if the module never mentions it.
    #[inline]
    fn row(&self, id: Id) -> usize {
        self.rows.get(id as usize).map_or(0, |&row| row as usize)
    }

    #[inline]
    pub fn entry(&self, id: Id) -> &Entry {
        &self.entries[self.row(id)]
    }

    pub fn definition(&self, id: Id) -> Result<Instruction<'a>> {
        match self.entry(id).offset {
            0 => Err(Error::invalid(format!("%{id} is not defined"))),
            offset => Ok(self.binary.instruction_at(offset)),
        }
    }

    /// What `OpName` calls the id, unless that is empty.
    #[inline]
    pub fn name(&self, id: Id) -> Option<&'a [u8]> {
        let (offset, length) = self.entry(id).name;
        (length > 0).then(|| self.binary.bytes_at(offset, length as usize))
    }

    pub fn all_decorations(&self) -> &[Decorated<'a>] {
        &self.decorations
    }

    /// The function with this id, as an index into `functions`.
    pub fn function_index(&self, id: Id) -> Result<usize> {
        let offset = self.entry(id).offset;
        self.functions
            .binary_search_by_key(&offset, |function| function.header.offset)
            .map_err(|_| Error::invalid(format!("%{id} is not a function")))
    }

    /// A block's instructions after its label, up to and with its terminator.
    pub fn instructions(&self, block: BlockSpan) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.binary.instructions_from(block.start).take_while(move |inst| inst.offset <= block.terminator)
    }

    /// The operand words of an instruction together with those of the instructions that continue it.
    pub fn continued_operands(&self, inst: &Instruction<'a>) -> Vec<u32> {
        const CONTINUATIONS: [Op; 4] = [
            Op::TypeStructContinuedINTEL,
            Op::ConstantCompositeContinuedINTEL,
            Op::SpecConstantCompositeContinuedINTEL,
            Op::CompositeConstructContinuedINTEL,
        ];
        let following = self.binary.instructions_from(inst.offset).skip(1);
        let mut words = inst.operands.to_vec();
        words.extend(following.take_while(|next| CONTINUATIONS.contains(&next.op)).flat_map(|next| next.operands));
        words
    }

    fn entry_mut(&mut self, id: Id) -> Result<&mut Entry> {
        let bound = self.binary.bound();
        let row = match self.rows.get_mut(id as usize) {
            Some(row) if id != 0 => row,
            None if id < bound => return Err(limits::ID.exceeded()),
            _ => return Err(Error::invalid(format!("%{id} is not between 0 and the header's id bound of {bound}"))),
        };
        if *row == 0 {
            *row = self.entries.len() as u32;
            self.entries.push(Entry::default());
        }
        Ok(&mut self.entries[*row as usize])
    }
}
