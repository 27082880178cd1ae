//! Numbers the instructions and writes them as words, section by section. A type, constant or import is written when
//! it is first used.

mod annotations;
mod functions;
mod globals;
mod interface;
pub mod limits;
mod needs;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::spirv::grammar::Category;
use spivot_common::spirv::{AddressingModel, MAGIC_NUMBER, MAX_INSTRUCTION_WORDS, MemoryModel, Op, Version};
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir;

use crate::code::{Code, Id, Operand, Ty, string_words};
use crate::{Options, debug};

/// No number is registered for spivot yet.
const GENERATOR: u32 = 0;

pub type Words = SmallVec<[u32; 16]>;

/// In the order that a module has them, after its capabilities and extensions.
#[derive(Clone, Copy)]
pub enum Section {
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
    Definitions,
}

pub struct Emitter<'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    pub code: &'a mut Code,
    pub needs: needs::Needs<'a>,
    pub debug: debug::Emission<'a>,
    sections: [Vec<u32>; Section::Definitions as usize + 1],
    /// 0 until it has one.
    numbers: Table<Id, u32>,
    type_numbers: Table<Ty, u32>,
    strings: FxHashMap<Box<[u8]>, u32>,
    instruction_sets: Vec<(&'static str, u32)>,
    bound: u32,
    pub untyped_pointers: bool,
    /// The version that hints may count on, and the lowest that a dropped one needed.
    assumed_version: Version,
    missed_version: Option<Version>,
}

pub fn emit(module: &ir::Module, code: &mut Code, options: &Options, untyped_pointers: bool) -> Result<Vec<u32>> {
    let mut assumed_version = if options.keep_hints { options.target.max_version } else { Version::V1_0 };
    let plan = debug::Plan::of(module, options);
    loop {
        let mut emitter = Emitter {
            module,
            options,
            needs: needs::Needs::new(&options.target),
            debug: Default::default(),
            sections: Default::default(),
            numbers: Table::filled(0, code.len()),
            type_numbers: Table::filled(0, code.types.len()),
            strings: FxHashMap::default(),
            instruction_sets: Vec::new(),
            bound: 1,
            untyped_pointers,
            assumed_version,
            missed_version: None,
            code,
        };
        emitter.emit_module(plan.as_ref())?;
        assumed_version = assumed_version.max(emitter.needs.version());
        if emitter.missed_version.is_none_or(|missed| missed > assumed_version) {
            return emitter.assemble();
        }
    }
}

impl<'a> Emitter<'a> {
    fn emit_module(&mut self, plan: Option<&'a debug::Plan>) -> Result<()> {
        for position in 0..self.code.needs.len() {
            self.needs.add(self.code.needs[position])?;
        }
        self.emit_roots()?;
        plan.map_or(Ok(()), |plan| self.begin_debug(plan))?;
        self.emit_functions()?;
        self.finish_debug()?;
        self.emit_modes()?;
        self.emit_source()?;
        self.emit_decorations(false)?;
        self.emit_member_decorations()?;
        if self.code.entry_points.is_empty() {
            self.needs.capability(spivot_common::spirv::Capability::Linkage)?;
        }
        self.needs.settle()?;
        self.emit_decorations(true)?;
        self.emit_entry_points()?;
        self.emit_names()?;
        let addressing = if self.module.types.pointer_bits == 32 {
            AddressingModel::Physical32
        } else {
            AddressingModel::Physical64
        };
        self.write(Section::MemoryModel, Op::MemoryModel, &[addressing.0, MemoryModel::OpenCL.0])
    }

    fn assemble(self) -> Result<Vec<u32>> {
        let mut words = vec![MAGIC_NUMBER, self.needs.version().word(), GENERATOR, self.bound, 0];
        for capability in self.needs.capabilities() {
            append(&mut words, Op::Capability, &[capability.0])?;
        }
        for extension in self.needs.extensions() {
            append(&mut words, Op::Extension, &string_words(extension.as_bytes()).collect::<Words>())?;
        }
        words.reserve_exact(self.sections.iter().map(Vec::len).sum());
        for section in self.sections {
            words.extend(section);
        }
        Ok(words)
    }

    #[inline]
    pub fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// `words` are all that follow the opcode.
    #[inline]
    pub fn write(&mut self, section: Section, op: Op, words: &[u32]) -> Result<()> {
        append(&mut self.sections[section as usize], op, words)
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
fn append(section: &mut Vec<u32>, op: Op, words: &[u32]) -> Result<()> {
    let length = words.len() + 1;
    if length > MAX_INSTRUCTION_WORDS {
        let message =
            format!("an {op:?} would have {length} words, more than SPIR-V's limit of {MAX_INSTRUCTION_WORDS}");
        return Err(Error::limit(message));
    }
    section.push((length as u32) << 16 | u32::from(op.0));
    section.extend_from_slice(words);
    Ok(())
}
