//! Reads numbers from bits.

use crate::Error;

/// One load gives this many bits, wherever in a byte they start.
const WINDOW_BITS: u32 = 57;

/// A cursor. Reading may move it past `end`, which the caller checks once for each record.
#[derive(Clone, Copy)]
pub struct Bits<'b> {
    pub bytes: &'b [u8],
    /// In bits, as is `end`.
    pub position: usize,
    pub end: usize,
}

/// An encoding of one number, in a form that is read without a branch on its kind.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    width: u8,
    mask: u32,
    /// The bit which says that another chunk follows, or 0.
    continues: u32,
    /// 0 unless it is a literal, which has no width.
    literal: u64,
}

/// Reads several numbers in a row, from bits that it keeps in a register.
pub struct Window<'b> {
    bytes: &'b [u8],
    word: u64,
    /// How many bits of `word` are still to be read.
    count: u32,
    /// The position of the first bit after those.
    beyond: usize,
}

/// Reads numbers from the bits of a single load. A set bit above them shows how many are left, and zeros follow it.
pub struct Word(u64);

/// A source of numbers.
pub trait Chunks {
    fn chunk(&mut self, scalar: &Scalar) -> u32;

    /// Chunks beyond 64 bits are left for the next field, which only damaged input has.
    #[inline(always)]
    fn number(&mut self, scalar: &Scalar) -> u64 {
        // The mark is the bit of the number which says that a chunk follows. That chunk starts in its place.
        let (mut number, mut mark) = (u64::from(self.chunk(scalar)), u64::from(scalar.continues));
        while number & mark != 0 {
            number = (number ^ mark) | u64::from(self.chunk(scalar)).wrapping_mul(mark);
            mark = mark.wrapping_mul(scalar.continues.into());
        }
        number | scalar.literal
    }
}

#[cold]
pub fn cut_short() -> Error {
    Error::malformed("a block is cut short")
}

impl Scalar {
    pub const fn literal(literal: u64) -> Self {
        Self { width: 0, mask: 0, continues: 0, literal }
    }

    /// The width is at most 32 bits.
    #[inline(always)]
    pub const fn fixed(width: u32) -> Self {
        Self { width: width as u8, mask: ((1u64 << width) - 1) as u32, continues: 0, literal: 0 }
    }

    pub const fn variable(width: u32) -> Self {
        Self { continues: 1 << (width - 1), ..Self::fixed(width) }
    }
}

impl<'b> Bits<'b> {
    #[inline]
    pub fn left(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    pub fn fixed(&mut self, width: u32) -> u64 {
        self.number(Scalar::fixed(width))
    }

    pub fn variable(&mut self, width: u32) -> u64 {
        self.number(Scalar::variable(width))
    }

    #[inline(never)]
    pub fn number(&mut self, scalar: Scalar) -> u64 {
        let mut window = self.window();
        let number = window.number(&scalar);
        self.position = window.position();
        number
    }

    /// The caller moves the cursor to [`Window::position`] when it is done.
    #[inline(always)]
    pub fn window(&self) -> Window<'b> {
        Window::at(self.bytes, self.position)
    }

    /// Gives `None` in the last bytes of the file.
    #[inline(always)]
    pub fn word(&self) -> Option<Word> {
        const MARK: u64 = 1 << WINDOW_BITS;
        let word = u64::from_le_bytes(*self.bytes.get(self.position / 8..)?.first_chunk()?);
        Some(Word(word >> (self.position % 8) & (MARK - 1) | MARK))
    }
}

impl Word {
    /// Gives how many bits were read, or `None` if that is more than the word had.
    #[inline(always)]
    pub fn used(&self) -> Option<usize> {
        Some((WINDOW_BITS - self.0.checked_ilog2()?) as usize)
    }
}

impl Chunks for Word {
    #[inline(always)]
    fn chunk(&mut self, scalar: &Scalar) -> u32 {
        let chunk = self.0 as u32 & scalar.mask;
        self.0 >>= scalar.width;
        chunk
    }
}

impl<'b> Window<'b> {
    /// Past the end of the file, all bits are zeros.
    #[inline(always)]
    fn at(bytes: &'b [u8], position: usize) -> Self {
        let start = position / 8;
        let word = match bytes.get(start..start + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            None => {
                // A call here would cost every caller some registers.
                std::hint::cold_path();
                bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
            }
        };
        Self { bytes, word: word >> (position % 8), count: WINDOW_BITS, beyond: position + WINDOW_BITS as usize }
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.beyond - self.count as usize
    }
}

impl Chunks for Window<'_> {
    #[inline(always)]
    fn chunk(&mut self, scalar: &Scalar) -> u32 {
        if self.count < scalar.width.into() {
            std::hint::cold_path();
            *self = Self::at(self.bytes, self.position());
        }
        let chunk = self.word as u32 & scalar.mask;
        self.word >>= scalar.width;
        self.count -= u32::from(scalar.width);
        chunk
    }
}
