//! An index of the module: where each id is defined, how it is named and decorated, and where functions and blocks lie.

mod decorations;
mod marks;
mod print;
mod scan;

use std::ops::Range;

use rustc_hash::FxHashMap;
use spivot_common::spirv::binary::{Binary, Id, Instruction, Instructions};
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
    /// The position in `functions` for each [`Entry::slot`] outside functions, up to that of the last function.
    function_indices: Vec<Option<u32>>,
    /// The blocks of all functions.
    pub blocks: Vec<BlockSpan>,
    /// One more than the highest [`Entry::slot`] outside functions.
    pub global_slots: u32,
    /// The entries of the lowest ids, which are all those of a usual module.
    entries: Vec<StoredEntry>,
    /// The entries of ids that lie so far out that a table up to them would be mostly empty.
    sparse_entries: FxHashMap<Id, StoredEntry>,
    /// The first stands for every id that has none.
    notes: Vec<Notes>,
    decorations: Vec<Decorated<'a>>,
    marks: marks::Marks,
}

/// Offsets are in words, and 0 where there is no such instruction.
#[derive(Clone, Copy)]
pub struct Entry {
    pub offset: u32,
    pub ty: Id,
    /// One more than the index in `blocks` of the defining block; 0 outside functions. Parameters count as part of
    /// the entry block.
    pub block: u32,
    /// A dense number among the results outside functions, or among those inside.
    pub slot: u32,
    /// A position in `notes`.
    notes: u32,
}

/// The fields of an [`Entry`], in their order. A table of arrays comes cleared from the system, and one of structs would
/// have to be filled.
type StoredEntry = [u32; 5];

impl Entry {
    /// Whether the id has a name or a decoration.
    #[inline(always)]
    pub fn has_notes(&self) -> bool {
        self.notes != 0
    }
}

/// What other instructions say about an id.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// Its offset, and its length in bytes.
    name: (u32, u32),
    /// Where they start and end in `decorations`.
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
    #[inline(always)]
    pub fn entry(&self, id: Id) -> Entry {
        let stored = if let Some(stored) = self.entries.get(id as usize) { stored } else { self.sparse_entry(id) };
        let &[offset, ty, block, slot, notes] = stored;
        Entry { offset, ty, block, slot, notes }
    }

    #[cold]
    fn sparse_entry(&self, id: Id) -> &StoredEntry {
        self.sparse_entries.get(&id).unwrap_or(&[0; 5])
    }

    #[inline]
    fn notes(&self, id: Id) -> &Notes {
        &self.notes[self.entry(id).notes as usize]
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
        let (offset, length) = self.notes(id).name;
        (length > 0).then(|| self.binary.bytes_at(offset, length as usize))
    }

    pub fn all_decorations(&self) -> &[Decorated<'a>] {
        &self.decorations
    }

    /// The function with this id, as an index into `functions`.
    pub fn function_index(&self, id: Id) -> Result<usize> {
        let entry = self.entry(id);
        match self.function_indices.get(entry.slot as usize) {
            Some(&Some(index)) if entry.block == 0 => Ok(index as usize),
            _ => Err(Error::invalid(format!("%{id} is not a function"))),
        }
    }

    /// A block's instructions after its label, up to and with its terminator.
    pub fn instructions(&self, block: BlockSpan) -> Instructions<'a> {
        self.binary.instructions_from(block.start).through(block.terminator)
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

    #[inline(always)]
    fn entry_mut(&mut self, id: Id) -> Result<&mut StoredEntry> {
        if (1..self.entries.len()).contains(&(id as usize)) {
            return Ok(&mut self.entries[id as usize]);
        }
        self.sparse_entry_mut(id)
    }

    #[cold]
    fn sparse_entry_mut(&mut self, id: Id) -> Result<&mut StoredEntry> {
        let bound = self.binary.bound();
        if !(1..bound).contains(&id) {
            return Err(Error::invalid(format!("%{id} is not between 0 and the header's id bound of {bound}")));
        }
        if u64::from(id) > limits::ID.most && id as usize >= self.binary.words().len() {
            return Err(limits::ID.exceeded());
        }
        Ok(self.sparse_entries.entry(id).or_default())
    }

    fn notes_mut(&mut self, id: Id) -> Result<&mut Notes> {
        let next = self.notes.len() as u32;
        let [.., notes] = self.entry_mut(id)?;
        if *notes == 0 {
            *notes = next;
        }
        let position = *notes;
        if position == next {
            self.notes.push(Notes::default());
        }
        Ok(&mut self.notes[position as usize])
    }
}
