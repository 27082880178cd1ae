//! Reads blocks and records. Whatever the bits are, the work and the memory stay proportional to their number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED};
use crate::{Error, Result};

/// Literals take no bits, so a longer abbreviation would let a small file hold huge records.
const MAX_ABBREVIATION_PARTS: u64 = 128;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const SET_BLOCK_ID: u32 = 1;

type Abbreviation = Box<[Encoding]>;

/// The abbreviations that a BLOCKINFO block gives to all blocks of each id.
#[derive(Default)]
pub struct Abbreviations(FxHashMap<u32, Arc<[Abbreviation]>>);

#[derive(Default)]
pub struct Record<'b> {
    pub code: u32,
    pub fields: Vec<u64>,
    pub blob: &'b [u8],
}

pub enum Entry<'b> {
    Record,
    Block(Block<'b>),
    End,
}

/// A place in a block.
#[derive(Clone)]
pub struct Block<'b> {
    pub id: u32,
    bytes: &'b [u8],
    /// The cursor and the end of the block, in bits.
    position: usize,
    end: usize,
    width: u32,
    shared: Option<Arc<[Abbreviation]>>,
    own: Vec<Abbreviation>,
}

#[cold]
fn cut_short() -> Error {
    Error::malformed("a block is cut short")
}

impl<'b> Block<'b> {
    /// The outermost level of a file, from this byte on.
    pub fn outermost(bytes: &'b [u8], start: usize) -> Self {
        Self { id: u32::MAX, bytes, position: 8 * start, end: 8 * bytes.len(), width: 2, shared: None, own: Vec::new() }
    }

    pub fn byte(&self) -> usize {
        self.position / 8
    }

    /// The present state, to which [`Self::rewind`] can return.
    pub fn position(&self) -> (usize, usize) {
        (self.position, self.own.len())
    }

    pub fn rewind(&mut self, (position, abbreviations): (usize, usize)) {
        self.position = position;
        self.own.truncate(abbreviations);
    }

    /// A number in chunks of 6 bits that belongs to no record.
    pub fn bare_number(&mut self) -> Option<u64> {
        (self.bits_left() >= 6).then(|| self.variable(6))
    }

    pub fn bits_left(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    /// Gives at least the next 57 bits, without moving on. Past the end of the file they are zeros.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            None => self.last_bytes(start),
        };
        word >> (self.position % 8)
    }

    #[cold]
    fn last_bytes(&self, start: usize) -> u64 {
        crate::ir::little_endian(self.bytes.get(start..).unwrap_or_default())
    }

    /// Reads a field of at most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[inline(always)]
    fn variable(&mut self, width: u32) -> u64 {
        let (window, continues) = (self.peek(), 1u64 << (width - 1));
        self.position += width as usize;
        if window & continues == 0 {
            return window & (continues - 1);
        }
        self.long_variable(window & (continues - 1), width)
    }

    /// Chunks beyond 64 bits are left for the next field, which only damaged input has.
    #[inline]
    fn long_variable(&mut self, mut value: u64, width: u32) -> u64 {
        let (continues, mut shift) = (1u64 << (width - 1), width - 1);
        while shift < 64 {
            let chunk = self.fixed(width);
            value |= (chunk & (continues - 1)) << shift;
            if chunk & continues == 0 {
                break;
            }
            shift += width - 1;
        }
        value
    }

    /// A number of items, each of which takes at least one bit.
    #[inline]
    fn length(&mut self) -> Result<usize> {
        let length = self.variable(6);
        if length > self.bits_left() as u64 { Err(cut_short()) } else { Ok(length as usize) }
    }

    /// Reads the next record into `record`, or steps over the next block and gives it.
    #[inline]
    pub fn next(&mut self, known: &Abbreviations, record: &mut Record<'b>) -> Result<Entry<'b>> {
        loop {
            match self.fixed(self.width) {
                _ if self.position > self.end => return Err(cut_short()),
                END_BLOCK => return Ok(Entry::End),
                ENTER_BLOCK => return self.inner_block(known).map(Entry::Block),
                DEFINE_ABBREVIATION => self.define_abbreviation()?,
                UNABBREVIATED => break self.unabbreviated(record)?,
                id => break self.abbreviated((id - FIRST_ABBREVIATION) as usize, record)?,
            }
        }
        if self.position > self.end { Err(cut_short()) } else { Ok(Entry::Record) }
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
        let (id, width) = (self.variable(8) as u32, self.variable(4));
        self.position = self.position.next_multiple_of(32);
        let length = 32 * self.fixed(32) as usize;
        if !(2..=32).contains(&width) {
            return Err(Error::malformed("a block has an impossible width of abbreviations"));
        }
        if length > self.bits_left() {
            return Err(cut_short());
        }
        let (position, shared) = (self.position, known.0.get(&id).cloned());
        self.position += length;
        Ok(Self { id, bytes: self.bytes, position, end: self.position, width: width as u32, shared, own: Vec::new() })
    }

    #[inline]
    fn unabbreviated(&mut self, record: &mut Record<'b>) -> Result<()> {
        record.code = self.variable(6).try_into().unwrap_or(u32::MAX);
        let length = self.length()?;
        record.fields.clear();
        record.fields.extend((0..length).map(|_| self.variable(6)));
        record.blob = &[];
        Ok(())
    }

    #[inline]
    fn abbreviated(&mut self, index: usize, record: &mut Record<'b>) -> Result<()> {
        let shared = self.shared.as_deref().unwrap_or_default();
        let parts = shared.get(index).or_else(|| self.own.get(index - shared.len()));
        let parts = parts.ok_or_else(|| Error::malformed("a record has an abbreviation that is not defined"))?;
        let mut bits = Self { shared: None, own: Vec::new(), ..*self };
        record.code = bits.scalar(parts[0]).try_into().unwrap_or(u32::MAX);
        record.fields.clear();
        record.blob = &[];
        for &part in &parts[1..] {
            match part {
                Encoding::Array => {
                    let (length, element) = (bits.length()?, parts[parts.len() - 1]);
                    record.fields.extend((0..length).map(|_| bits.scalar(element)));
                    break;
                }
                Encoding::Blob => {
                    let (length, start) = (bits.length()?, bits.position.next_multiple_of(32) / 8);
                    record.blob = self.bytes.get(start..start + length).ok_or_else(cut_short)?;
                    bits.position = 8 * (start + length).next_multiple_of(4);
                }
                _ => record.fields.push(bits.scalar(part)),
            }
        }
        self.position = bits.position;
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Literal(value) => value,
            Encoding::Char6 => CHAR6[self.fixed(6) as usize].into(),
            Encoding::Array | Encoding::Blob => 0,
        }
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        use Encoding::*;
        let malformed = || Error::malformed("an abbreviation is malformed");
        let count = Some(self.variable(5)).filter(|count| (1..=MAX_ABBREVIATION_PARTS).contains(count));
        let part = |_| match (self.fixed(1) == 1).then(|| self.variable(8)).ok_or_else(|| self.fixed(3)) {
            Ok(value) => Some(Literal(value)),
            Err(kind @ (1 | 2)) => match (kind, self.variable(5)) {
                (_, 0) => Some(Literal(0)),
                (1, width @ ..=32) => Some(Fixed(width as u32)),
                (2, width @ 2..=32) => Some(Variable(width as u32)),
                _ => None,
            },
            Err(kind) => [Array, Char6, Blob].get((kind as usize).wrapping_sub(3)).copied(),
        };
        let parts: Abbreviation =
            (0..count.ok_or_else(malformed)?).map(part).collect::<Option<_>>().ok_or_else(malformed)?;
        let scalars = match &parts[..] {
            [scalars @ .., Array, Fixed(_) | Variable(_) | Char6] | [scalars @ .., Blob] => scalars,
            scalars => scalars,
        };
        if scalars.is_empty() || scalars.iter().any(|part| matches!(part, Array | Blob)) {
            return Err(malformed());
        }
        self.own.push(parts);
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

impl Record<'_> {
    /// A field that must be there.
    #[inline]
    pub fn field(&self, index: usize) -> Result<u64> {
        self.fields.get(index).copied().ok_or_else(|| Error::malformed("a record is too short"))
    }

    /// A field that later releases added, or 0.
    pub fn optional(&self, index: usize) -> u64 {
        self.fields.get(index).copied().unwrap_or(0)
    }

    /// The fields from this one on, as characters.
    pub fn bytes_from(&self, index: usize) -> Vec<u8> {
        self.fields.iter().skip(index).map(|&field| field as u8).collect()
    }

    pub fn string_from(&self, index: usize) -> String {
        String::from_utf8_lossy(&self.bytes_from(index)).into_owned()
    }
}
