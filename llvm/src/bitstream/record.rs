//! Records, and the abbreviations by which they are read.

use super::Encoding;
use super::bits::{Bits, Chunks, Scalar, cut_short};
use crate::{Error, Result};

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const SIX_BIT_CHUNKS: Scalar = Scalar::variable(6);
/// Few records have more fields.
const USUAL_ROOM: usize = 32;

#[derive(Default)]
pub struct Record<'b> {
    pub code: u32,
    pub fields: Numbers,
    pub blob: &'b [u8],
}

/// A list that keeps what lies past its end, so that it grows again at no cost.
pub struct Numbers {
    room: Vec<u64>,
    length: usize,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { room: vec![0; USUAL_ROOM], length: 0 }
    }
}

impl std::ops::Deref for Numbers {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.room[..self.length]
    }
}

/// The form of most abbreviations, which is read without a loop: a literal code, a few numbers, and perhaps an array of
/// numbers in chunks of 6 bits.
#[derive(Clone)]
pub struct Short {
    code: u32,
    /// Those from `length` on take no bits.
    fields: [Scalar; 4],
    length: u8,
    has_array: bool,
}

impl Short {
    fn new(code: u32, given: &[Scalar], element: Option<Scalar>) -> Option<Self> {
        let mut fields = [Scalar::literal(0); 4];
        fields.get_mut(..given.len())?.copy_from_slice(given);
        let short = Self { code, fields, length: given.len() as u8, has_array: element.is_some() };
        element.is_none_or(|element| element == SIX_BIT_CHUNKS).then_some(short)
    }

    /// Reads a whole record, if it has no more fields than is usual.
    #[inline(always)]
    pub fn read(&self, word: &mut impl Chunks, record: &mut Record) -> Option<()> {
        let room = record.fields.room.first_chunk_mut::<USUAL_ROOM>()?;
        let ([first, second, third, fourth], mut length) = (&self.fields, usize::from(self.length));
        room[0] = word.number(first);
        room[1] = word.number(second);
        room[2] = word.number(third);
        room[3] = word.number(fourth);
        if self.has_array {
            for _ in 0..word.number(&SIX_BIT_CHUNKS) {
                *room.get_mut(length)? = word.number(&SIX_BIT_CHUNKS);
                length += 1;
            }
        }
        (record.code, record.fields.length, record.blob) = (self.code, length, &[]);
        Some(())
    }
}

#[derive(Clone)]
pub struct Abbreviation {
    pub short: Option<Short>,
    code: Scalar,
    /// The code, if it is a literal and the fields are only numbers.
    usual_code: Option<u32>,
    fields: Vec<Scalar>,
    /// The encoding of the array that follows the fields, if one does.
    element: Option<Scalar>,
    /// All parts, if they have a character or a blob, which are dealt with after the numbers. Otherwise it is empty.
    special_parts: Vec<Encoding>,
}

impl Abbreviation {
    #[inline(always)]
    pub fn unabbreviated() -> &'static Self {
        static PLAIN: Abbreviation = Abbreviation {
            short: None,
            code: SIX_BIT_CHUNKS,
            usual_code: None,
            fields: Vec::new(),
            element: Some(SIX_BIT_CHUNKS),
            special_parts: Vec::new(),
        };
        &PLAIN
    }

    /// Gives `None` if the parts make no abbreviation.
    pub fn new(parts: Vec<Encoding>) -> Option<Self> {
        use Encoding::*;
        let scalar = |part: &Encoding| match *part {
            Literal(value) => Some(Scalar::literal(value)),
            Fixed(width) => Some(Scalar::fixed(width)),
            Variable(width) => Some(Scalar::variable(width)),
            Char6 => Some(Scalar::fixed(6)),
            Array | Blob => None,
        };
        let (scalars, element) = match &parts[..] {
            [scalars @ .., Array, element @ (Fixed(_) | Variable(_) | Char6)] => (scalars, scalar(element)),
            [scalars @ .., Blob] | scalars => (scalars, None),
        };
        let (code, fields) = scalars.split_first()?;
        let (code, fields) = (scalar(code)?, fields.iter().map(scalar).collect::<Option<Vec<_>>>()?);
        let is_special = parts.iter().any(|part| matches!(part, Char6 | Blob));
        let usual_code = if let (Literal(code), false) = (parts[0], is_special) { code.try_into().ok() } else { None };
        let short = usual_code.and_then(|code| Short::new(code, &fields, element));
        Some(Self {
            short,
            code,
            usual_code,
            fields,
            element,
            special_parts: if is_special { parts } else { Vec::new() },
        })
    }

    /// Reads a whole record, if its code is a literal, its fields are only numbers, and it has room for them.
    #[inline(always)]
    pub fn read_usual(&self, window: &mut impl Chunks, record: &mut Record) -> Option<()> {
        record.code = self.usual_code?;
        self.read_fields(window, record).ok()
    }

    /// Reads the code and the fields. If the record has too little room, it fails and gives how many fields it needs at
    /// least. It makes no call, which leaves all registers to its loops.
    #[inline(always)]
    pub fn read_numbers(&self, window: &mut impl Chunks, record: &mut Record) -> Result<(), u64> {
        record.code = window.number(&self.code).try_into().unwrap_or(u32::MAX);
        self.read_fields(window, record)
    }

    #[inline(always)]
    fn read_fields(&self, window: &mut impl Chunks, record: &mut Record) -> Result<(), u64> {
        record.blob = &[];
        let mut length = self.fields.len();
        let (scalars, rest) = record.fields.room.split_at_mut_checked(length).ok_or(length as u64)?;
        for (slot, field) in scalars.iter_mut().zip(&self.fields) {
            *slot = window.number(field);
        }
        if let Some(element) = self.element {
            let count = window.number(&SIX_BIT_CHUNKS);
            if count > rest.len() as u64 {
                return Err(count.saturating_add(length as u64));
            }
            for slot in &mut rest[..count as usize] {
                *slot = window.number(&element);
            }
            length += count as usize;
        }
        record.fields.length = length;
        Ok(())
    }

    /// Reads any record, and moves `bits` past it.
    pub fn read<'b>(&self, bits: &mut Bits<'b>, record: &mut Record<'b>) -> Result<()> {
        let mut window = bits.window();
        while let Err(needed) = self.read_numbers(&mut window, record) {
            // Each element of an array takes at least one bit.
            if needed > (self.fields.len() + bits.left()) as u64 {
                return Err(cut_short());
            }
            record.fields.room.resize(needed as usize + USUAL_ROOM, 0);
            window = bits.window();
        }
        bits.position = window.position();
        if !self.special_parts.is_empty() {
            self.complete(bits, record)?;
        }
        if bits.position > bits.end { Err(cut_short()) } else { Ok(()) }
    }

    /// Turns the numbers of characters into characters, and reads the blob.
    fn complete<'b>(&self, bits: &mut Bits<'b>, record: &mut Record<'b>) -> Result<()> {
        let (parts, character) = (&self.special_parts[..], |number: u64| CHAR6[number as usize % CHAR6.len()]);
        if parts[0] == Encoding::Char6 {
            record.code = character(record.code.into()).into();
        }
        for (index, field) in record.fields.room[..record.fields.length].iter_mut().enumerate() {
            let part = if index < self.fields.len() { 1 + index } else { parts.len() - 1 };
            if parts[part] == Encoding::Char6 {
                *field = character(*field).into();
            }
        }
        if parts.ends_with(&[Encoding::Blob]) {
            let length = Some(bits.variable(6)).filter(|&length| length <= bits.left() as u64).ok_or_else(cut_short)?;
            let start = bits.position.next_multiple_of(32) / 8;
            record.blob = bits.bytes.get(start..start + length as usize).ok_or_else(cut_short)?;
            bits.position = 8 * (start + length as usize).next_multiple_of(4);
        }
        Ok(())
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
        self.fields.get(index..).unwrap_or_default().iter().map(|&field| field as u8).collect()
    }

    pub fn string_from(&self, index: usize) -> String {
        String::from_utf8_lossy(&self.bytes_from(index)).into_owned()
    }
}
