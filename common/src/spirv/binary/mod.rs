//! A view of a SPIR-V module's words, which are copied only if they are unaligned or in the other byte order.

mod operands;
mod whole;

use std::borrow::Cow;

pub use operands::Operand;

use super::{MAGIC_NUMBER, Op, Version};
use crate::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "strings are read in place");

/// The words before the first instruction.
pub const HEADER_WORDS: usize = 5;

/// A result id. No valid one is 0.
pub type Id = u32;

/// A module. Its instructions must fill it exactly, each with room for its result and result type.
pub struct Binary<'a> {
    words: Cow<'a, [u32]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub op: Op,
    /// Where the instruction starts, in words from the start of the module.
    pub offset: u32,
    /// The result type, or 0.
    pub ty: Id,
    /// The result, or 0.
    pub id: Id,
    /// What follows the result type and the result; all the words of an unknown opcode.
    pub operands: &'a [u32],
}

#[derive(Clone)]
pub struct Instructions<'a> {
    words: &'a [u32],
    offset: usize,
}

impl<'a> Binary<'a> {
    /// Accepts either byte order, and zeros after the module.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let binary = Self::open(bytes)?;
        binary.instructions().check_lengths().map(|()| binary)
    }

    /// Works like [`Self::parse`] for a caller that walks over all instructions anyway. That walk ends early at a wrong
    /// length, so the caller must then ask [`Instructions::check_lengths`].
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let swapped = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
        if !swapped && !bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) {
            return Err(not_spirv(bytes));
        }
        let (chunks, rest) = bytes.as_chunks();
        if rest.iter().any(|&byte| byte != 0) || chunks.len() < HEADER_WORDS {
            return Err(Error::invalid(format!("the module is cut short after {} bytes", bytes.len())));
        }
        if u32::try_from(chunks.len()).is_err() {
            return Err(Error::limit("the module exceeds the limit of 16 GiB"));
        }
        let mut words = match bytemuck::try_cast_slice(chunks.as_flattened()) {
            Ok(words) if !swapped => Cow::Borrowed(words),
            _ if swapped => chunks.iter().copied().map(u32::from_be_bytes).collect(),
            _ => chunks.iter().copied().map(u32::from_le_bytes).collect(),
        };
        // Only a walk tells padding from the last instruction's own zeros.
        let length = if words.ends_with(&[0]) { unpadded_length(&words, HEADER_WORDS)? } else { words.len() };
        match &mut words {
            Cow::Borrowed(words) => *words = &words[..length],
            Cow::Owned(words) => words.truncate(length),
        }
        Ok(Self { words })
    }

    /// Whether the bytes start as a module does.
    pub fn is_spirv(bytes: &[u8]) -> bool {
        [MAGIC_NUMBER.to_le_bytes(), MAGIC_NUMBER.to_be_bytes()].iter().any(|magic| bytes.starts_with(magic))
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Gives `length` bytes from the word at `offset` on. They must lie in the module.
    pub fn bytes_at(&self, offset: u32, length: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.words[offset as usize..])[..length]
    }

    pub fn version(&self) -> Version {
        Version::from_word(self.words[1])
    }

    /// The producer's number in the upper half, and its version in the lower.
    pub fn generator(&self) -> u32 {
        self.words[2]
    }

    /// What the header claims to be above every id. It is unchecked, so it must not size an allocation.
    pub fn bound(&self) -> u32 {
        self.words[3]
    }

    pub fn instructions(&self) -> Instructions<'_> {
        self.instructions_from(HEADER_WORDS as u32)
    }

    /// `offset` must be that of an instruction.
    #[inline]
    pub fn instructions_from(&self, offset: u32) -> Instructions<'_> {
        Instructions { words: &self.words, offset: offset as usize }
    }

    /// `offset` must be that of an instruction.
    #[inline]
    pub fn instruction_at(&self, offset: u32) -> Instruction<'_> {
        self.instructions_from(offset).next().expect("the offset is that of an instruction")
    }
}

impl Instructions<'_> {
    /// Checks the length of each instruction that is left.
    pub fn check_lengths(&self) -> Result<()> {
        unpadded_length(self.words, self.offset).map(drop)
    }

    /// Ends after the instruction at this offset.
    pub fn through(self, last: u32) -> Self {
        Self { words: &self.words[..last as usize + (self.words[last as usize] >> 16) as usize], ..self }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Instruction<'a>> {
        let first = *self.words.get(self.offset)?;
        let (op, offset) = (Op(first as u16), self.offset);
        let end = offset + (first >> 16) as usize;
        let (ty, id, operands) = match (op.results(), self.words.get(offset..end)?) {
            ((true, _), [_, ty, id, operands @ ..]) => (*ty, *id, operands),
            ((false, true), [_, id, operands @ ..]) => (0, *id, operands),
            ((false, false), [_, operands @ ..]) => (0, 0, operands),
            _ => return None,
        };
        self.offset = end;
        Some(Instruction { op, offset: offset as u32, ty, id, operands })
    }
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn operand(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| self.too_short())
    }

    /// The first `N` operand words, and the rest.
    #[inline(always)]
    pub fn split<const N: usize>(&self) -> Result<([u32; N], &'a [u32])> {
        self.operands.split_first_chunk().map(|(first, rest)| (*first, rest)).ok_or_else(|| self.too_short())
    }

    /// The operand words of an instruction that has exactly `N`.
    #[inline]
    pub fn exactly<const N: usize>(&self) -> Result<[u32; N]> {
        match self.split()? {
            (words, []) => Ok(words),
            _ => Err(self.too_long()),
        }
    }

    /// The string that starts at an operand word, without its NUL, and the words after it.
    pub fn string(&self, index: usize) -> Result<(&'a [u8], &'a [u32])> {
        split_string(self.operands.get(index..).unwrap_or_default()).map_err(|error| self.locate(error))
    }

    /// Says that the error lies in this instruction, unless it has a place already.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        error.at_word(self.offset as usize, format!("{:?}", self.op))
    }

    #[cold]
    fn too_short(&self) -> Error {
        self.locate(Error::invalid("the instruction has too few operands"))
    }

    #[cold]
    fn too_long(&self) -> Error {
        self.locate(Error::invalid("the instruction has too many operands"))
    }
}

/// The string with which the words start, without its NUL, and the words after it.
pub fn split_string(words: &[u32]) -> Result<(&[u8], &[u32])> {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    let length = bytes.iter().position(|&byte| byte == 0).ok_or_else(|| Error::invalid("a string has no end"))?;
    Ok((&bytes[..length], &words[length / 4 + 1..]))
}

#[inline(always)]
fn leading_ids(op: Op) -> usize {
    let (has_type, has_result) = op.results();
    usize::from(has_type) + usize::from(has_result)
}

/// Checks the length of each instruction from the offset on.
fn unpadded_length(words: &[u32], mut offset: usize) -> Result<usize> {
    while let Some(&first) = words.get(offset) {
        let (op, length, left) = (Op(first as u16), (first >> 16) as usize, words.len() - offset);
        let fault = if length <= leading_ids(op) {
            if words[offset..].iter().all(|&word| word == 0) {
                break;
            }
            format!("the instruction cannot have a length of {length} words")
        } else if length > left {
            format!("the module is cut short: the instruction has {length} words, but only {left} are left")
        } else {
            offset += length;
            continue;
        };
        return Err(Error::invalid(fault).at_word(offset, format!("{op:?}")));
    }
    Ok(offset)
}

fn not_spirv(bytes: &[u8]) -> Error {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).replace('\0', "");
    let mentions = |marks: &[&str]| marks.iter().any(|mark| head.contains(mark));
    let write_help = "`spivot write` (or `llvm-spirv` without -r) translates LLVM IR to SPIR-V";
    if bytes.is_empty() {
        Error::invalid("the input is empty")
    } else if bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B") {
        Error::invalid("the input is LLVM bitcode, not a SPIR-V module").with_help(write_help)
    } else if mentions(&["OpCapability", "; SPIR-V"]) {
        Error::invalid("the input is SPIR-V assembly text, not a binary module")
            .with_help("assemble it first, with `spirv-as`")
    } else if mentions(&["target triple", "; ModuleID", "define "]) {
        Error::invalid("the input is LLVM IR text, not a SPIR-V module").with_help(write_help)
    } else {
        Error::invalid("the input is not a SPIR-V module: it does not start with the magic number 0x07230203")
    }
}

#[cfg(test)]
mod tests;
