//! Debug instructions before they have ids and an order.

use std::ops::{Index, IndexMut};

use spivot_common::debug::layout::{Field, Op, Set};

/// The position of an [`Entry`] among all of a module's.
pub type EntryId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Item {
    /// An optional operand that is left out, with all that follow it.
    #[default]
    Absent,
    /// `DebugInfoNone`.
    Nothing,
    /// A literal or a constant, as the set has it.
    Number(u32),
    Id(u32),
    Entry(EntryId),
}

impl Item {
    pub fn entry(self) -> Option<EntryId> {
        match self {
            Self::Entry(entry) => Some(entry),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub op: Op,
    fields: [Item; Field::COUNT],
    pub list: Vec<Item>,
    /// Whether the list may name entries that come after this one.
    pub list_may_follow: bool,
}

impl Entry {
    pub fn new(op: Op) -> Self {
        Self { op, fields: Default::default(), list: Vec::new(), list_may_follow: false }
    }

    #[must_use]
    pub fn with(mut self, field: Field, operand: Item) -> Self {
        self[field] = operand;
        self
    }

    #[must_use]
    pub fn with_number(self, field: Field, number: u32) -> Self {
        self.with(field, Item::Number(number))
    }

    #[must_use]
    pub fn with_list(self, list: Vec<Item>) -> Self {
        Self { list, ..self }
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        matches!(self[Field::Flags], Item::Number(flags) if flags & flag != 0)
    }

    /// Whether two such instructions with equal operands still describe two things.
    pub fn is_distinct(&self) -> bool {
        match self.op {
            Op::LexicalBlock => self[Field::Name] == Item::Absent,
            Op::CompilationUnit | Op::Function | Op::InlinedAt | Op::GlobalVariable => true,
            Op::TypeComposite | Op::TypeEnum | Op::TypeMember | Op::TypeInheritance => true,
            _ => false,
        }
    }

    /// The entries that must come before this one.
    pub fn dependencies(&self, set: Set) -> impl Iterator<Item = EntryId> {
        let list = if self.list_may_follow { &[] } else { self.list.as_slice() };
        self.op.fields(set).map(|field| self[field]).chain(list.iter().copied()).filter_map(Item::entry)
    }
}

impl Index<Field> for Entry {
    type Output = Item;

    fn index(&self, field: Field) -> &Item {
        &self.fields[field as usize]
    }
}

impl IndexMut<Field> for Entry {
    fn index_mut(&mut self, field: Field) -> &mut Item {
        &mut self.fields[field as usize]
    }
}
