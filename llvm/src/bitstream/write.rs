//! Writes blocks and records.

use super::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, UNABBREVIATED};

/// Writes the content of one block.
pub struct Writer {
    bytes: Vec<u8>,
    pending: Pending,
    /// The width in bits of an abbreviation's number.
    width: u32,
}

/// Fewer than 64 bits that are not among the bytes yet. A copy of it stays in registers while a record is written.
#[derive(Clone, Copy, Default)]
struct Pending {
    bits: u64,
    count: u32,
}

impl Pending {
    /// The field has fewer than 64 bits.
    #[inline(always)]
    fn fixed(&mut self, bytes: &mut Vec<u8>, value: u64, width: u32) {
        self.bits |= value << self.count;
        self.count += width;
        if self.count >= u64::BITS {
            bytes.extend_from_slice(&self.bits.to_le_bytes());
            self.count -= u64::BITS;
            self.bits = value >> (width - self.count);
        }
    }

    #[inline(always)]
    fn variable(&mut self, bytes: &mut Vec<u8>, mut value: u64, width: u32) {
        let continues = 1 << (width - 1);
        while value >= continues {
            self.fixed(bytes, value & (continues - 1) | continues, width);
            value >>= width - 1;
        }
        self.fixed(bytes, value, width);
    }
}

/// Gives the bits of a number in chunks of 6, and how many they are, if it needs at most four chunks.
#[inline(always)]
fn few_chunks(number: u64) -> Option<(u64, u32)> {
    // Adding the bits from some place on to themselves moves them up by one, and makes room for a mark.
    let spread = |bits: u64, place: u32| bits + (bits & u64::MAX << place) + (1 << place);
    Some(match number {
        0..0x20 => (number, 6),
        0x20..0x400 => (spread(number, 5), 12),
        0x400..0x8000 => (spread(spread(number, 5), 11), 18),
        0x8000..0x10_0000 => (spread(spread(spread(number, 5), 11), 17), 24),
        _ => return None,
    })
}

impl Writer {
    pub fn new(width: u32) -> Self {
        Self::with_capacity(width, 0)
    }

    pub fn with_capacity(width: u32, bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), pending: Pending::default(), width }
    }

    /// Writes a field of at most 32 bits.
    pub fn fixed(&mut self, value: u64, width: u32) {
        self.pending.fixed(&mut self.bytes, value, width);
    }

    pub fn variable(&mut self, value: u64, width: u32) {
        self.pending.variable(&mut self.bytes, value, width);
    }

    /// Pads the bits to whole words, which leaves none pending.
    fn align(&mut self) {
        let Pending { bits, count } = std::mem::take(&mut self.pending);
        self.bytes.extend_from_slice(&bits.to_le_bytes()[..count.next_multiple_of(32) as usize / 8]);
    }

    /// Writes the number of an abbreviation, and then two lists of numbers in chunks of 6 bits.
    #[inline(always)]
    fn numbers(&mut self, id: u64, leading: &[u64], fields: &[u64]) {
        let (mut pending, bytes) = (self.pending, &mut self.bytes);
        pending.fixed(bytes, id, self.width);
        for &number in leading {
            pending.variable(bytes, number, 6);
        }
        for &number in fields {
            match few_chunks(number) {
                Some((chunks, width)) => pending.fixed(bytes, chunks, width),
                None => pending.variable(bytes, number, 6),
            }
        }
        self.pending = pending;
    }

    #[inline(never)]
    pub fn record(&mut self, code: u32, fields: &[u64]) {
        self.numbers(UNABBREVIATED, &[code.into(), fields.len() as u64], fields);
    }

    /// A record of some numbers and then some characters.
    pub fn text_record(&mut self, code: u32, numbers: &[u64], text: &[u8]) {
        self.record(code, &numbers.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect::<Vec<_>>());
    }

    /// Writes a record whose abbreviation is a literal code, then fields in chunks of 6 bits, and perhaps a blob.
    #[inline(never)]
    pub fn abbreviated(&mut self, id: u64, fields: &[u64]) {
        self.numbers(id, &[], fields);
    }

    /// Works like [`Self::abbreviated`] for four fields. They are written as one if they are small.
    #[inline(always)]
    pub fn abbreviated_four(&mut self, id: u64, fields: [u64; 4]) {
        let (mut bits, mut count) = (id, self.width);
        for field in fields {
            let Some((chunks, width)) = few_chunks(field) else { return self.abbreviated(id, &fields) };
            (bits, count) = (bits | chunks.wrapping_shl(count), count + width);
        }
        if count < u64::BITS { self.pending.fixed(&mut self.bytes, bits, count) } else { self.abbreviated(id, &fields) }
    }

    /// The end of a record whose abbreviation has a blob.
    pub fn blob(&mut self, blob: &[u8]) {
        self.variable(blob.len() as u64, 6);
        self.align();
        self.bytes.extend_from_slice(blob);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn define_abbreviation(&mut self, parts: &[Encoding]) {
        self.fixed(DEFINE_ABBREVIATION, self.width);
        self.variable(parts.len() as u64, 5);
        for &part in parts {
            let (kind, number) = match part {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.variable(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Variable(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            if let Some(number) = number {
                self.variable(number.into(), 5);
            }
        }
    }

    /// Ends `content`, and adds it as a block.
    pub fn block(&mut self, id: u32, mut content: Self) {
        content.fixed(END_BLOCK, content.width);
        content.align();
        self.fixed(ENTER_BLOCK, self.width);
        self.variable(id.into(), 8);
        self.variable(content.width.into(), 4);
        self.align();
        self.bytes.extend_from_slice(&((content.bytes.len() / 4) as u32).to_le_bytes());
        self.bytes.extend_from_slice(&content.bytes);
    }

    /// Pads the bits to whole words.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }
}
