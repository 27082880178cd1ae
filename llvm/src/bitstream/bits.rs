//! Reads numbers and records from bits.

use super::Encoding;
use crate::{Error, Result};

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Default)]
pub struct Record<'b> {
    pub code: u32,
    pub fields: Vec<u64>,
    pub blob: &'b [u8],
}

/// An encoding of one number, in a form that is read without a branch on its kind.
#[derive(Clone, Copy)]
pub struct Scalar {
    width: u32,
    mask: u32,
    /// The bit which says that another chunk follows, or 0.
    continues: u32,
    is_char6: bool,
    /// 0 unless it is a literal, which has no width.
    literal: u64,
}

impl Scalar {
    pub const SIX_BIT_CHUNKS: Self = Self::new(Encoding::Variable(6)).expect("it is a scalar");

    pub const fn new(encoding: Encoding) -> Option<Self> {
        let (width, continues, literal) = match encoding {
            Encoding::Literal(value) => (0, 0, value),
            Encoding::Fixed(width) => (width, 0, 0),
            Encoding::Variable(width) => (width, 1 << (width - 1), 0),
            Encoding::Char6 => (6, 0, 0),
            Encoding::Array | Encoding::Blob => return None,
        };
        let (mask, is_char6) = (((1u64 << width) - 1) as u32, matches!(encoding, Encoding::Char6));
        Some(Self { width, mask, continues, is_char6, literal })
    }
}

/// What follows the scalars of an abbreviation.
#[derive(Clone, Copy)]
pub enum Tail {
    Nothing,
    Array(Scalar),
    Blob,
}

/// A cursor. Reading may move it past `end`, which the caller checks once for each record.
#[derive(Clone, Copy)]
pub struct Bits<'b> {
    pub bytes: &'b [u8],
    /// In bits, as is `end`.
    pub position: usize,
    pub end: usize,
}

#[cold]
pub fn cut_short() -> Error {
    Error::malformed("a block is cut short")
}

#[cold]
fn last_bytes(bytes: &[u8], start: usize) -> u64 {
    crate::ir::little_endian(bytes.get(start..).unwrap_or_default())
}

impl<'b> Bits<'b> {
    #[inline]
    pub fn left(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    /// Gives at least the next 57 bits, without moving on. Past the end of the file they are zeros.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            None => last_bytes(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// Reads a field of at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let (chunk, continues) = (self.fixed(width), 1 << (width - 1));
        if chunk & continues == 0 { chunk } else { self.further_chunks(chunk ^ continues, width) }
    }

    /// Chunks beyond 64 bits are left for the next field, which only damaged input has.
    #[inline(always)]
    fn further_chunks(&mut self, mut value: u64, width: u32) -> u64 {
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

    #[inline(always)]
    fn scalar(&mut self, scalar: &Scalar) -> u64 {
        let chunk = self.peek() as u32 & scalar.mask;
        self.position += scalar.width as usize;
        if chunk & scalar.continues != 0 {
            self.further_chunks((chunk ^ scalar.continues).into(), scalar.width)
        } else if scalar.is_char6 {
            CHAR6[chunk as usize % CHAR6.len()].into()
        } else {
            u64::from(chunk) | scalar.literal
        }
    }

    /// A number of items, each of which takes at least one bit.
    #[inline(always)]
    fn length(&mut self) -> Result<usize> {
        let length = self.variable(6);
        if length > self.left() as u64 { Err(cut_short()) } else { Ok(length as usize) }
    }

    #[inline(always)]
    pub fn record(&mut self, code: Scalar, fields: &[Scalar], tail: Tail, record: &mut Record<'b>) -> Result<()> {
        record.code = self.scalar(&code).try_into().unwrap_or(u32::MAX);
        record.blob = &[];
        let mut values = std::mem::take(&mut record.fields);
        values.clear();
        for field in fields {
            values.push(self.scalar(field));
        }
        match tail {
            Tail::Nothing => {}
            Tail::Array(element) => {
                for _ in 0..self.length()? {
                    values.push(self.scalar(&element));
                }
            }
            Tail::Blob => {
                let (length, start) = (self.length()?, self.position.next_multiple_of(32) / 8);
                record.blob = self.bytes.get(start..start + length).ok_or_else(cut_short)?;
                self.position = 8 * (start + length).next_multiple_of(4);
            }
        }
        record.fields = values;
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
        self.fields.iter().skip(index).map(|&field| field as u8).collect()
    }

    pub fn string_from(&self, index: usize) -> String {
        String::from_utf8_lossy(&self.bytes_from(index)).into_owned()
    }
}
