//! Gives instructions their numbers, and collects their words section by section.
//!
//! A type, a constant or an import is written when it is first used, and the grammar tells which capabilities,
//! extensions and version all that is written needs.

mod form;
mod globals;
mod instructions;
mod needs;
mod routine;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::spirv::grammar::Category;
use spivot_common::spirv::{MAX_INSTRUCTION_WORDS, Op, Version};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir;

pub use self::routine::{Overview, is_lead};
use crate::Options;
use crate::code::{Code, Id, Operand, Ty, Type, string_words};

pub type Words = SmallVec<[u32; 16]>;

/// The sections, in the order that a module has them.
#[derive(Clone, Copy)]
pub enum Section {
    /// Capabilities and extensions.
    Needs,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Strings,
    Names,
    Decorations,
    Globals,
    Debug,
    Declarations,
    /// This lacks the ordinary instructions of bodies, which go straight into the output.
    Definitions,
    Trailing,
}

pub struct Emitter<'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    pub code: &'a mut Code,
    pub needs: needs::Needs<'a>,
    sections: [Vec<u32>; Section::Trailing as usize + 1],
    /// The final number of each result, or 0 until it has one.
    numbers: Table<Id, u32>,
    type_numbers: Table<Ty, u32>,
    strings: FxHashMap<Box<[u8]>, u32>,
    instruction_sets: Vec<(&'static str, u32)>,
    /// The number of that instruction set, or 0 until it has one.
    opencl_std: u32,
    bound: u32,
    untyped_pointers: bool,
    /// The version that hints may count on, and the lowest that a dropped one needed.
    pub assumed_version: Version,
    pub missed_version: Option<Version>,
    /// The cases of the longest switch, not counting short ones that are routine.
    pub most_cases: usize,
}

impl<'a> Emitter<'a> {
    pub fn new(module: &'a ir::Module, code: &'a mut Code, options: &'a Options, assumed_version: Version) -> Self {
        Self {
            module,
            options,
            needs: needs::Needs::new(&options.target),
            sections: Default::default(),
            numbers: Table::filled(0, code.len()),
            type_numbers: Table::filled(0, code.types.len()),
            strings: FxHashMap::default(),
            instruction_sets: Vec::new(),
            opencl_std: 0,
            bound: 1,
            untyped_pointers: options.has_untyped_pointers(),
            assumed_version,
            missed_version: None,
            most_cases: 0,
            code,
        }
    }

    /// One more than the highest number so far.
    pub fn bound(&self) -> u32 {
        self.bound
    }

    pub fn sections(&self) -> &[Vec<u32>] {
        &self.sections
    }

    #[inline(always)]
    pub fn is_untyped_pointer(&self, ty: Ty) -> bool {
        self.untyped_pointers && matches!(self.code.types[ty], Type::Pointer(_, Ty::U8))
    }

    #[inline]
    pub fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// `words` are all that follow the opcode.
    #[inline]
    pub fn write(&mut self, section: Section, op: Op, words: &[u32]) -> Result<()> {
        let first = first_word(op, words.len() + 1)?;
        let section = self.section(section);
        section.push(first);
        section.extend_from_slice(words);
        Ok(())
    }

    #[inline]
    pub fn section(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.sections[section as usize]
    }

    /// The number of a value, label or function. A global instruction is written if it is not yet.
    #[inline]
    pub fn id(&mut self, id: Id) -> Result<u32> {
        match self.number(id) {
            Some(number) => Ok(number),
            None if self.code[id].is_global && self.code[id].op != Op::Function => self.emit_global(id),
            None => Ok(self.assign(id)),
        }
    }

    /// `None` for what nothing has written or used so far.
    #[inline]
    pub fn number(&self, id: Id) -> Option<u32> {
        self.numbers.get(id).copied().filter(|&number| number != 0)
    }

    #[inline]
    fn assign(&mut self, id: Id) -> u32 {
        let number = self.fresh();
        *self.numbers.grown(id) = number;
        number
    }

    /// An `OpString` with the text up to its first NUL.
    pub fn string(&mut self, text: &[u8]) -> Result<u32> {
        if let Some(&known) = self.strings.get(text) {
            return Ok(known);
        }
        let number = self.fresh();
        self.write(Section::Strings, Op::String, &with_text(&[number], text))?;
        self.strings.insert(text.into(), number);
        Ok(number)
    }

    /// An `OpExtInstImport`.
    pub fn instruction_set(&mut self, name: &'static str) -> Result<u32> {
        if let Some(&(_, known)) = self.instruction_sets.iter().find(|&&(known, _)| known == name) {
            return Ok(known);
        }
        let number = self.fresh();
        self.write(Section::Imports, Op::ExtInstImport, &with_text(&[number], name.as_bytes()))?;
        self.instruction_sets.push((name, number));
        Ok(number)
    }

    #[inline]
    pub fn operand(&mut self, operand: Operand) -> Result<u32> {
        match operand {
            Operand::Id(id) => self.id(id),
            Operand::Type(ty) => self.ty(ty),
            Operand::Literal(word) => Ok(word),
            Operand::Enum(kind, value) => {
                if matches!(kind.category(), Category::BitEnum | Category::ValueEnum) {
                    self.needs.enumerant(kind, value)?;
                }
                Ok(value)
            }
        }
    }

    pub fn push_operands(&mut self, words: &mut Words, operands: &[Operand]) -> Result<()> {
        operands.iter().try_for_each(|&operand| self.operand(operand).map(|word| words.push(word)))
    }
}

/// Words, and after them the text up to its first NUL.
pub fn with_text(words: &[u32], text: &[u8]) -> Words {
    words.iter().copied().chain(string_words(text.split(|&byte| byte == 0).next().unwrap_or_default())).collect()
}

#[inline]
fn first_word(op: Op, length: usize) -> Result<u32> {
    if length > MAX_INSTRUCTION_WORDS {
        let message =
            format!("an {op:?} would have {length} words, more than SPIR-V's limit of {MAX_INSTRUCTION_WORDS}");
        return Err(Error::limit(message));
    }
    Ok((length as u32) << 16 | u32::from(op.0))
}
