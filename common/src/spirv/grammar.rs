//! The shape of every instruction and operand, and what each needs of a module.
//!
//! The tables hold places in pools, and no addresses. The loader would have to rewrite each address at every start,
//! which takes a tenth of a typical run.

use std::borrow::Cow;

use super::{Capability, Capability as C, InstructionClass, Op, OperandKind, OperandKind as K, Version};

/// The start and the length of a part of `LETTERS`.
#[derive(Clone, Copy, Debug)]
struct Text(u32, u8);

/// The start and the length of a part of another pool.
#[derive(Clone, Copy, Debug)]
struct Run(u16, u8);

impl Text {
    #[inline]
    fn get(self) -> &'static str {
        &LETTERS[self.0 as usize..][..usize::from(self.1)]
    }
}

impl Run {
    #[inline]
    fn of<T>(self, pool: &'static [T]) -> &'static [T] {
        &pool[usize::from(self.0)..][..usize::from(self.1)]
    }

    fn texts(self) -> impl ExactSizeIterator<Item = &'static str> + Clone {
        self.of(TEXTS).iter().map(|text| text.get())
    }
}

#[derive(Debug)]
pub struct InstructionInfo {
    pub op: Op,
    name: Text,
    pub class: InstructionClass,
    pub has_type: bool,
    pub has_result: bool,
    operands: Run,
    pub needs: Needs,
}

#[derive(Debug)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantifier: Quantifier,
    name: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    One,
    Optional,
    Many,
}

/// A module may use a feature if it declares one of `capabilities` (where there are any), and either has at least
/// the version `since` or declares one of `extensions` (where there are any).
#[derive(Debug)]
pub struct Needs {
    /// `None` for what is in no version of the core specification.
    pub since: Option<Version>,
    capabilities: Run,
    extensions: Run,
}

#[derive(Debug)]
pub struct Enumerant {
    pub value: u32,
    name: Text,
    aliases: Run,
    parameters: Run,
    /// What a module needs to use it. A capability lists those that it implies.
    pub needs: Needs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    BitEnum,
    ValueEnum,
    Id,
    Literal,
    /// A pair of operands.
    Composite,
}

struct KindInfo {
    category: Category,
    enumerants: &'static [Enumerant],
}

/// An extended instruction set.
pub struct ExtendedSet(pub &'static [ExtendedInfo]);

#[derive(Debug)]
pub struct ExtendedInfo {
    pub number: u32,
    name: Text,
    operands: Run,
}

impl InstructionInfo {
    /// Gives the name without the `Op` prefix.
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    /// Gives what follows the result type and the result.
    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        self.operands.of(OPERANDS)
    }
}

impl OperandSpec {
    pub fn name(&self) -> &'static str {
        self.name.get()
    }
}

impl Needs {
    #[inline]
    pub fn capabilities(&self) -> &'static [Capability] {
        self.capabilities.of(CAPABILITIES)
    }

    pub fn extensions(&self) -> impl ExactSizeIterator<Item = &'static str> + Clone + use<> {
        self.extensions.texts()
    }
}

impl Enumerant {
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.aliases.texts()
    }

    #[inline]
    pub fn parameters(&self) -> &'static [OperandSpec] {
        self.parameters.of(OPERANDS)
    }
}

impl ExtendedInfo {
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    pub fn operands(&self) -> &'static [OperandSpec] {
        self.operands.of(OPERANDS)
    }
}

impl Op {
    #[inline]
    pub fn info(self) -> Option<&'static InstructionInfo> {
        INSTRUCTIONS.get(usize::from(*ROW_OF_OPCODE.get(usize::from(self.0))?))
    }

    /// Whether it has a result type, and whether a result. An unknown opcode has neither.
    #[inline(always)]
    pub const fn results(self) -> (bool, bool) {
        if (self.0 as usize) < OPCODE_LIMIT { RESULTS_OF_OPCODE[self.0 as usize] } else { (false, false) }
    }

    #[inline]
    pub fn is_of(self, class: InstructionClass) -> bool {
        self.info().is_some_and(|info| info.class == class)
    }

    /// Finds an opcode by its name or an alias, without the `Op` prefix.
    pub fn from_name(name: &str) -> Option<Self> {
        OPS_BY_NAME.binary_search_by_key(&name, |&(known, _)| known.get()).ok().map(|row| OPS_BY_NAME[row].1)
    }

    /// The name and its aliases, without the `Op` prefix.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        OPS_BY_NAME.iter().filter(move |&&(_, op)| op == self).map(|&(name, _)| name.get())
    }
}

impl OperandKind {
    pub fn category(self) -> Category {
        KINDS[self as usize].category
    }

    /// Lists the kind's enumerants in the order of their values.
    pub fn enumerants(self) -> &'static [Enumerant] {
        KINDS[self as usize].enumerants
    }

    pub fn enumerant(self, value: u32) -> Option<&'static Enumerant> {
        numbered(self.enumerants(), value, |enumerant| enumerant.value)
    }

    /// Gives the values of the enumerants that a word stands for: each bit of a mask, or else the word itself.
    pub fn parts(self, word: u32) -> impl Iterator<Item = u32> {
        let is_mask = self.category() == Category::BitEnum;
        set_bits(if is_mask { word } else { 0 }).chain((!is_mask).then_some(word))
    }

    pub fn enumerant_named(self, name: &str) -> Option<&'static Enumerant> {
        self.enumerants().iter().find(|enumerant| enumerant.name() == name || enumerant.aliases().any(|it| it == name))
    }

    /// A value as a disassembler shows it: `Volatile|Aligned`, or the number where it has no name.
    pub fn describe(self, value: u32) -> Cow<'static, str> {
        match self.enumerant(value) {
            Some(enumerant) => enumerant.name().into(),
            None if self.category() == Category::BitEnum && value.count_ones() > 1 => {
                set_bits(value).map(|bit| self.describe(bit)).collect::<Vec<_>>().join("|").into()
            }
            None => value.to_string().into(),
        }
    }
}

/// Finds a row in a table that is sorted by number. The low numbers have few gaps, so most rows lie at or just before
/// their own number. Looking there first touches less memory than a search.
fn numbered<Row>(rows: &[Row], number: u32, number_of: impl Fn(&Row) -> u32) -> Option<&Row> {
    const MOST_GAPS: usize = 3;
    let mut near = rows.get(..=number as usize).unwrap_or_default().iter().rev().take(MOST_GAPS + 1);
    near.find(|row| number_of(row) == number).or_else(|| rows.get(rows.binary_search_by_key(&number, &number_of).ok()?))
}

/// Each set bit of a mask as a mask of its own, from the lowest: the order of their parameters.
pub fn set_bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

impl ExtendedSet {
    pub fn get(&self, number: u32) -> Option<&'static ExtendedInfo> {
        numbered(self.0, number, |info| info.number)
    }

    pub fn named(&self, name: &str) -> Option<&'static ExtendedInfo> {
        self.0.iter().find(|info| info.name() == name)
    }
}

/// One more than the highest opcode.
pub const OPCODE_LIMIT: usize = INSTRUCTIONS[INSTRUCTIONS.len() - 1].op.0 as usize + 1;

static ROW_OF_OPCODE: [u16; OPCODE_LIMIT] = {
    let mut rows = [u16::MAX; OPCODE_LIMIT];
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        rows[INSTRUCTIONS[row].op.0 as usize] = row as u16;
        row += 1;
    }
    rows
};

/// Every pass over a module asks this of every instruction.
static RESULTS_OF_OPCODE: [(bool, bool); OPCODE_LIMIT] = {
    let mut results = [(false, false); OPCODE_LIMIT];
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        let info = &INSTRUCTIONS[row];
        results[info.op.0 as usize] = (info.has_type, info.has_result);
        row += 1;
    }
    results
};

const fn one(kind: OperandKind, name: Text) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::One, name }
}

const fn optional(kind: OperandKind, name: Text) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Optional, name }
}

const fn many(kind: OperandKind, name: Text) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Many, name }
}

const fn needs(since: Option<Version>, capabilities: Run, extensions: Run) -> Needs {
    Needs { since, capabilities, extensions }
}

include!("generated/tables.rs");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_rspirv_on_every_instruction_that_it_knows() {
        for theirs in rspirv::grammar::INSTRUCTION_TABLE.iter() {
            let ours = Op(theirs.opcode as u16).info().unwrap();
            assert_eq!(Op::from_name(theirs.opname), Some(ours.op));
            let results = usize::from(ours.has_type) + usize::from(ours.has_result);
            // rspirv's grammar is older, and gives this instruction a result that no producer writes.
            let is_corrected = ours.op == Op::CompositeConstructContinuedINTEL;
            assert!(is_corrected || results + ours.operands().len() >= theirs.operands.len(), "{}", ours.name());
        }
    }

    #[test]
    fn a_number_finds_its_row_whatever_gaps_come_before() {
        let rows = [0, 1, 3, 9, 10, 11, 12, 13, 14, 15, 5000];
        for number in (0..6000).chain([u32::MAX]) {
            assert_eq!(numbered(&rows, number, |&row| row), rows.iter().find(|&&row| row == number));
        }
    }

    #[test]
    fn describes_masks_and_unknown_values() {
        assert_eq!(K::MemoryAccess.describe(3), "Volatile|Aligned");
        assert_eq!(K::StorageClass.describe(999), "999");
    }
}
