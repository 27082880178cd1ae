//! Reads blocks and records. Whatever the bits are, the work and the memory stay proportional to their number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bits::{Bits, Chunks, Scalar, cut_short};
use super::record::{Abbreviation, Record};
use super::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED};
use crate::{Error, Result};

/// Literals take no bits, so a longer abbreviation would let a small file hold huge records.
const MAX_ABBREVIATION_PARTS: u64 = 128;
const SET_BLOCK_ID: u32 = 1;

/// The abbreviations that a BLOCKINFO block gives to all blocks of each id.
#[derive(Default)]
pub struct Abbreviations(FxHashMap<u32, Arc<[Abbreviation]>>);

pub enum Entry<'b> {
    Record,
    Block(Block<'b>),
    End,
}

/// A place in a block.
#[derive(Clone)]
pub struct Block<'b> {
    pub id: u32,
    bits: Bits<'b>,
    /// The encoding of the number that each entry starts with.
    ids: Scalar,
    shared: Arc<[Abbreviation]>,
    own: Vec<Abbreviation>,
}

impl<'b> Block<'b> {
    /// The outermost level of a file, from this byte on.
    pub fn outermost(bytes: &'b [u8], start: usize) -> Self {
        let bits = Bits { bytes, position: 8 * start, end: 8 * bytes.len() };
        Self { id: u32::MAX, bits, ids: Scalar::fixed(2), shared: Arc::default(), own: Vec::new() }
    }

    pub fn byte(&self) -> usize {
        self.bits.position / 8
    }

    /// The present state, to which [`Self::rewind`] can return.
    pub fn position(&self) -> (usize, usize) {
        (self.bits.position, self.own.len())
    }

    pub fn rewind(&mut self, (position, abbreviations): (usize, usize)) {
        self.bits.position = position;
        self.own.truncate(abbreviations);
    }

    /// A number in chunks of 6 bits that belongs to no record.
    pub fn bare_number(&mut self) -> Option<u64> {
        (self.bits_left() >= 6).then(|| self.bits.variable(6))
    }

    pub fn bits_left(&self) -> usize {
        self.bits.left()
    }

    /// Reads the next record into `record`, or steps over the next block and gives it.
    #[inline(always)]
    pub fn next(&mut self, known: &Abbreviations, record: &mut Record<'b>) -> Result<Entry<'b>> {
        let is_read = self.next_short_record(record).is_some() || self.next_long_record(record);
        if is_read { Ok(Entry::Record) } else { self.next_of_any_kind(known, record) }
    }

    /// Reads the next entry if it is a record with a short abbreviation, and lies in one word. If not, it stays.
    #[inline(never)]
    fn next_short_record(&mut self, record: &mut Record<'b>) -> Option<()> {
        let mut word = self.bits.word()?;
        self.defined_abbreviation(word.chunk(&self.ids).into())?.short.as_ref()?.read(&mut word, record)?;
        self.bits.position = Some(self.bits.position + word.used()?).filter(|&end| end <= self.bits.end)?;
        Some(())
    }

    /// Works the same for a record of any length, which may also lack an abbreviation.
    #[inline(never)]
    fn next_long_record(&mut self, record: &mut Record<'b>) -> bool {
        let mut window = self.bits.window();
        let is_read = match window.chunk(&self.ids).into() {
            // The compiler turns this one's widths into constants.
            UNABBREVIATED => Abbreviation::unabbreviated().read_numbers(&mut window, record).is_ok(),
            id => self.defined_abbreviation(id).and_then(|it| it.read_usual(&mut window, record)).is_some(),
        };
        if !is_read || window.position() > self.bits.end {
            std::hint::cold_path();
            return false;
        }
        self.bits.position = window.position();
        true
    }

    #[cold]
    fn next_of_any_kind(&mut self, known: &Abbreviations, record: &mut Record<'b>) -> Result<Entry<'b>> {
        loop {
            match self.bits.number(self.ids) {
                _ if self.bits.position > self.bits.end => return Err(cut_short()),
                END_BLOCK => return Ok(Entry::End),
                ENTER_BLOCK => return self.inner_block(known).map(Entry::Block),
                DEFINE_ABBREVIATION => self.define_abbreviation()?,
                id => {
                    let (mut bits, undefined) = (self.bits, "a record has an abbreviation that is not defined");
                    let plain = (id == UNABBREVIATED).then(Abbreviation::unabbreviated);
                    let abbreviation = plain.or(self.defined_abbreviation(id));
                    abbreviation.ok_or_else(|| Error::malformed(undefined))?.read(&mut bits, record)?;
                    self.bits = bits;
                    return Ok(Entry::Record);
                }
            }
        }
    }

    #[inline(always)]
    fn defined_abbreviation(&self, id: u64) -> Option<&Abbreviation> {
        let index = id.checked_sub(FIRST_ABBREVIATION)?;
        self.shared.get(index as usize).or_else(|| self.own.get(index as usize - self.shared.len()))
    }

    /// Calls `visit` with each remaining record of a block that holds no other block of any meaning.
    pub fn for_each_record(
        &mut self,
        known: &Abbreviations,
        mut visit: impl FnMut(&Record<'b>) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record::default();
        loop {
            let start = self.byte();
            match self.next(known, &mut record).map_err(|error| error.at_byte(start))? {
                Entry::Record => visit(&record).map_err(|error| error.at_byte(start))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    fn inner_block(&mut self, known: &Abbreviations) -> Result<Self> {
        let (id, width) = (self.bits.variable(8) as u32, self.bits.variable(4));
        self.bits.position = self.bits.position.next_multiple_of(32);
        let length = 32 * self.bits.fixed(32) as usize;
        if !(2..=32).contains(&width) {
            return Err(Error::malformed("a block has an impossible width of abbreviations"));
        }
        if length > self.bits_left() {
            return Err(cut_short());
        }
        let (position, shared) = (self.bits.position, known.0.get(&id).cloned().unwrap_or_default());
        self.bits.position += length;
        let bits = Bits { position, end: self.bits.position, ..self.bits };
        Ok(Self { id, bits, ids: Scalar::fixed(width as u32), shared, own: Vec::new() })
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        use Encoding::*;
        let malformed = || Error::malformed("an abbreviation is malformed");
        let count = Some(self.bits.variable(5)).filter(|count| (1..=MAX_ABBREVIATION_PARTS).contains(count));
        let part = |_| match (self.bits.fixed(1) == 1).then(|| self.bits.variable(8)).ok_or_else(|| self.bits.fixed(3))
        {
            Ok(value) => Some(Literal(value)),
            Err(kind @ (1 | 2)) => match (kind, self.bits.variable(5)) {
                (_, 0) => Some(Literal(0)),
                (1, width @ ..=32) => Some(Fixed(width as u32)),
                (2, width @ 2..=32) => Some(Variable(width as u32)),
                _ => None,
            },
            Err(kind) => [Array, Char6, Blob].get((kind as usize).wrapping_sub(3)).copied(),
        };
        let parts: Vec<_> = (0..count.ok_or_else(malformed)?).map(part).collect::<Option<_>>().ok_or_else(malformed)?;
        self.own.push(Abbreviation::new(parts).ok_or_else(malformed)?);
        Ok(())
    }

    /// Reads this block as a BLOCKINFO block.
    pub fn into_abbreviations(mut self) -> Result<Abbreviations> {
        let (mut all, mut record, mut owner) = (FxHashMap::<u32, Vec<_>>::default(), Record::default(), None);
        loop {
            let entry = self.next(&Abbreviations::default(), &mut record)?;
            if !self.own.is_empty() {
                let owner = owner.ok_or_else(|| Error::malformed("an abbreviation belongs to no block"))?;
                all.entry(owner).or_default().append(&mut self.own);
            }
            match entry {
                Entry::Record if record.code == SET_BLOCK_ID => owner = record.fields.first().map(|&id| id as u32),
                Entry::End => return Ok(Abbreviations(all.into_iter().map(|(id, all)| (id, all.into())).collect())),
                _ => {}
            }
        }
    }
}
