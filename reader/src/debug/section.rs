//! Decodes the debug instructions that precede the functions, and what they refer to.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::debug::dwarf::{CHECKSUMS, flag, flags_to_llvm};
use spivot_common::debug::layout::{Field, Op, Set, note};
use spivot_common::spirv::binary::{Binary, Id, Instruction};
use spivot_common::spirv::{self};

/// The number of Khronos's translator among SPIR-V's generators.
const KHRONOS_TRANSLATOR: u32 = 6;
/// A longer path is cut, since paths are compared often.
const MAX_PATH: usize = 4096;
const PROCESSED_PRODUCER: &[u8] = b"Debug info producer: ";

/// A debug instruction with its operands by role. A missing one is 0, and numbers are values in every set.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: Id,
    pub op: Op,
    pub set: Set,
    fields: [u32; Field::COUNT],
    pub list: &'a [u32],
}

impl std::ops::Index<Field> for Entry<'_> {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.fields[field as usize]
    }
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    Text(&'a [u8]),
    Constant { bits: u64, width: u8 },
    Entry(u32),
}

/// What the module says of a path.
#[derive(Clone, Default)]
pub struct Notes<'a> {
    /// LLVM's number for its kind, and its digits.
    pub checksum: Option<(u32, &'a [u8])>,
    pub source: &'a [u8],
    pub continuations: Vec<&'a [u8]>,
    pub producer: &'a [u8],
}

#[derive(Clone, Default)]
pub struct Section<'a> {
    sets: Vec<(Id, Set)>,
    definitions: FxHashMap<Id, Definition<'a>>,
    pub entries: Vec<Entry<'a>>,
    pub notes: FxHashMap<&'a [u8], Notes<'a>>,
    pub producer: &'a [u8],
    pub is_from_khronos: bool,
    /// The class that lists a member, by their positions.
    owners: FxHashMap<u32, u32>,
    /// The parameters of a templated class or function, by its position.
    templates: FxHashMap<u32, &'a [u32]>,
}

impl<'a> Section<'a> {
    pub fn scan(binary: &'a Binary) -> Self {
        let mut section = Self { is_from_khronos: binary.generator() >> 16 == KHRONOS_TRANSLATOR, ..Self::default() };
        for instruction in binary.instructions().take_while(|instruction| instruction.op != spirv::Op::Function) {
            let is_past_strings = instruction.ty != 0;
            if is_past_strings && section.sets.is_empty() {
                break;
            }
            section.take(&instruction);
        }
        section.resolve_positions();
        section.gather_notes();
        section.join_aliases();
        section
    }

    fn take(&mut self, instruction: &Instruction<'a>) {
        let text = || instruction.string(0).map_or(&[][..], |(text, _)| text);
        let definition = match (instruction.op, instruction.operands) {
            (spirv::Op::ExtInstImport, _) => {
                return self.sets.extend(Set::of_import(text()).map(|set| (instruction.id, set)));
            }
            (spirv::Op::ModuleProcessed, _) => {
                return self.producer = text().strip_prefix(PROCESSED_PRODUCER).unwrap_or(self.producer);
            }
            (spirv::Op::String, _) => Definition::Text(text()),
            (spirv::Op::Constant, &[low]) => Definition::Constant { bits: low.into(), width: 32 },
            (spirv::Op::Constant, &[low, high]) => {
                Definition::Constant { bits: u64::from(high) << 32 | u64::from(low), width: 64 }
            }
            (spirv::Op::ConstantNull | spirv::Op::ConstantFalse, _) => Definition::Constant { bits: 0, width: 32 },
            (spirv::Op::ConstantTrue, _) => Definition::Constant { bits: 1, width: 32 },
            _ => {
                let Some(entry) = self.decode(instruction) else { return };
                self.entries.push(entry);
                Definition::Entry(self.entries.len() as u32 - 1)
            }
        };
        self.definitions.insert(instruction.id, definition);
    }

    pub fn has_non_semantic_set(&self) -> bool {
        self.sets.iter().any(|(_, set)| set.is_non_semantic())
    }

    pub fn set_of(&self, instruction: &Instruction) -> Option<Set> {
        let is_extended = matches!(instruction.op, spirv::Op::ExtInst | spirv::Op::ExtInstWithForwardRefsKHR);
        let import = instruction.operands.first().filter(|_| is_extended)?;
        self.sets.iter().find(|(id, _)| id == import).map(|&(_, set)| set)
    }

    /// `None` for any instruction but a known one of a debug set.
    pub fn decode(&self, instruction: &Instruction<'a>) -> Option<Entry<'a>> {
        let set = self.set_of(instruction)?;
        let (number, operands) = instruction.operands[1..].split_first()?;
        let mut op = Op::from_number(*number)?;
        let second_is_text =
            || operands.get(1).is_some_and(|id| matches!(self.definitions.get(id), Some(Definition::Text(_))));
        // Khronos's translator exchanges these two numbers, and adds an operand to two instructions.
        if matches!(op, Op::TypeTemplateTemplateParameter | Op::TypeTemplateParameterPack) {
            op = if second_is_text() { Op::TypeTemplateTemplateParameter } else { Op::TypeTemplateParameterPack };
        }
        let added = match (op, operands) {
            (Op::ImportedEntity, [_, _, _, _, _, _, _, _]) => Some(Field::Source),
            (Op::InlinedAt, &[_, column, _, ..]) if self.constant(column).is_some() => Some(Field::Parent),
            _ => None,
        };
        let mut entry = Entry { id: instruction.id, op, set, fields: [0; _], list: &[] };
        let mut words = operands.iter();
        for field in op.fields(set) {
            if added == Some(field) {
                entry.fields[Field::Column as usize] = self.number(set, *words.next()?);
            }
            let Some(&word) = words.next() else { break };
            let is_position = (op, field) == (Op::LocalVariable, Field::Number);
            entry.fields[field as usize] =
                if field.is_number() && !is_position { self.number(set, word) } else { word };
        }
        entry.list = words.as_slice();
        Some(entry)
    }

    /// The position of a parameter is a constant in the non-semantic sets, but Khronos's translator leaves it a
    /// literal.
    fn resolve_positions(&mut self) {
        let has_position =
            |entry: &Entry| entry.op == Op::LocalVariable && entry.set.is_non_semantic() && entry[Field::Number] != 0;
        let indexes: Vec<_> = (0..self.entries.len()).filter(|&index| has_position(&self.entries[index])).collect();
        let values = indexes.iter().map(|&index| self.constant(self.entries[index][Field::Number]));
        for (index, (value, _)) in indexes.iter().zip(values.collect::<Option<Vec<_>>>().unwrap_or_default()) {
            self.entries[*index].fields[Field::Number as usize] = value as u32;
        }
    }

    fn gather_notes(&mut self) {
        let mut notes: FxHashMap<_, Notes> = FxHashMap::default();
        let mut path = &[][..];
        // Text that is copied counts once, however often the module names it.
        let mut copied = FxHashSet::default();
        for entry in self.entries.iter().filter(|entry| matches!(entry.op, Op::Source | Op::SourceContinued)) {
            let mut text = self.text(entry[Field::Text]);
            if entry.op == Op::SourceContinued {
                if copied.insert(text.as_ptr()) {
                    notes.entry(path).or_default().continuations.push(text);
                }
                continue;
            }
            path = self.path(entry[Field::Name]);
            let notes = notes.entry(path).or_default();
            if let (Some((kind, _)), [digits, rest @ ..]) = (self.constant(entry[Field::Text]), entry.list) {
                notes.checksum = checksum(kind as usize, self.text(*digits));
                text = rest.first().map_or(&[], |&source| self.text(source));
            }
            if let Some(producer) = text.strip_prefix(note::PRODUCER.as_bytes()) {
                notes.producer = producer;
            } else if let Some(checksum) = checksum_note(text) {
                notes.checksum = Some(checksum);
            } else if !text.is_empty() {
                notes.source = text;
            }
        }
        self.notes = notes;
    }

    /// Makes a template stand for its target, and the declaration that breaks a cycle for its definition.
    fn join_aliases(&mut self) {
        let mut classes = FxHashMap::default();
        let mut owners = FxHashMap::default();
        let mut declarations = Vec::new();
        let mut aliases = Vec::new();
        for (index, entry) in (0..).zip(&self.entries) {
            if entry.op == Op::TypeComposite {
                for member in entry.list.iter().filter_map(|&member| self.position(member)) {
                    owners.entry(member).or_insert(index);
                }
                let Some((size, _)) = self.constant(entry[Field::Size]) else { continue };
                let fields = [Field::Name, Field::LinkageName, Field::Source, Field::Line, Field::Choice];
                let key = (fields.map(|field| entry[field]), size);
                if flags_to_llvm(entry[Field::Flags]).0 & flag::FORWARD_DECLARATION == 0 {
                    classes.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
                } else {
                    declarations.push((entry.id, key));
                }
            } else if entry.op == Op::TypeTemplate
                && let Some(target) = self.position(entry[Field::Target])
            {
                self.templates.insert(target, entry.list);
                aliases.push((entry.id, target));
            }
        }
        self.owners = owners;
        aliases.extend(declarations.into_iter().filter_map(|(id, key)| Some((id, (*classes.get(&key)?)?))));
        self.definitions.extend(aliases.into_iter().map(|(id, target)| (id, Definition::Entry(target))));
    }

    /// Where the debug instruction that an id stands for is among [`Self::entries`].
    pub fn position(&self, id: Id) -> Option<u32> {
        match self.definitions.get(&id)? {
            Definition::Entry(index) => Some(*index),
            _ => None,
        }
    }

    pub fn entry(&self, id: Id) -> Option<&Entry<'a>> {
        self.position(id).map(|index| &self.entries[index as usize])
    }

    /// Empty unless the id is a string.
    pub fn text(&self, id: Id) -> &'a [u8] {
        match self.definitions.get(&id) {
            Some(Definition::Text(text)) => text,
            _ => &[],
        }
    }

    /// The bits of a scalar constant, and its width.
    pub fn constant(&self, id: Id) -> Option<(u64, u64)> {
        match *self.definitions.get(&id)? {
            Definition::Constant { bits, width } => Some((bits, width.into())),
            _ => None,
        }
    }

    pub fn size(&self, id: Id) -> u64 {
        self.constant(id).map_or(0, |(bits, _)| bits)
    }

    pub fn number(&self, set: Set, word: u32) -> u32 {
        if set.is_non_semantic() { self.size(word) as u32 } else { word }
    }

    /// The path that a `DebugSource` or an `OpString` names.
    pub fn path(&self, id: Id) -> &'a [u8] {
        let path = self.text(self.entry(id).map_or(id, |source| source[Field::Name]));
        &path[..path.len().min(MAX_PATH)]
    }

    /// The position of the scope that an entry lies in.
    pub fn parent(&self, index: u32) -> Option<u32> {
        let entry = &self.entries[index as usize];
        let is_member = matches!(entry.op, Op::TypeMember | Op::TypeInheritance);
        self.position(entry[Field::Parent]).or_else(|| self.owners.get(&index).copied().filter(|_| is_member))
    }

    pub fn template_parameters(&self, index: u32) -> &'a [u32] {
        self.templates.get(&index).copied().unwrap_or_default()
    }

    /// The entries that must become nodes before this one. A class gets its lists later.
    pub fn dependencies(&self, index: u32, out: &mut Vec<u32>) {
        let entry = &self.entries[index as usize];
        let list = match entry.op {
            Op::TypeComposite | Op::Operation => &[],
            Op::Function => self.template_parameters(index),
            _ => entry.list,
        };
        let fields = entry.op.fields(entry.set).filter(|field| !field.is_number()).map(|field| entry[field]);
        out.extend(self.parent(index));
        out.extend(fields.chain(list.iter().copied()).filter_map(|id| self.position(id)));
    }
}

fn checksum(kind: usize, digits: &[u8]) -> Option<(u32, &[u8])> {
    let &(_, length) = CHECKSUMS.get(kind)?;
    (digits.len() == length && digits.iter().all(u8::is_ascii_hexdigit)).then_some((kind as u32 + 1, digits))
}

fn checksum_note(text: &[u8]) -> Option<(u32, &[u8])> {
    let text = text.strip_prefix(note::CHECKSUM.as_bytes())?;
    CHECKSUMS
        .iter()
        .enumerate()
        .find_map(|(kind, (name, _))| checksum(kind, text.strip_prefix(name.as_bytes())?.strip_prefix(b":")?))
}
