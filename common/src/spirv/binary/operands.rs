//! Takes operands apart by the grammar.

use super::{Instruction, split_string};
use crate::spirv::grammar::{Category, OperandSpec, Quantifier, set_bits};
use crate::spirv::{Op, OperandKind as K};
use crate::{Error, Result};

/// One operand. The parameters of an enumerant and the halves of a pair are operands of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand<'a> {
    pub kind: K,
    /// The operand's words, of which there is at least one.
    pub words: &'a [u32],
}

impl<'a> Operand<'a> {
    pub fn is_id(&self) -> bool {
        self.kind.category() == Category::Id
    }

    /// The first word, which is the only one of all but strings and wide numbers.
    pub fn word(&self) -> u32 {
        self.words[0]
    }

    /// The bytes of a string operand.
    pub fn string(&self) -> Option<&'a [u8]> {
        split_string(self.words).ok().filter(|_| self.kind == K::LiteralString).map(|(bytes, _)| bytes)
    }
}

impl<'a> Instruction<'a> {
    /// The operands that follow the result. Words that the grammar does not explain are `LiteralInteger`s.
    ///
    /// `case_words` is the width of an `OpSwitch`'s selector in words; no other instruction looks at it.
    /// The arguments of an `OpExtInst` all count as ids: see [`Self::decode_as`].
    pub fn decode(&self, case_words: usize) -> Result<Vec<Operand<'a>>> {
        self.run(self.op.info().map_or(&[], |info| info.operands()), self.operands, case_words)
    }

    /// The operands from word `skip` on, by other specifications, such as those of an extended instruction.
    pub fn decode_as(&self, skip: usize, specs: &[OperandSpec]) -> Result<Vec<Operand<'a>>> {
        self.run(specs, self.operands.get(skip..).ok_or_else(|| self.too_short())?, 1)
    }

    fn run(&self, specs: &[OperandSpec], words: &'a [u32], case_words: usize) -> Result<Vec<Operand<'a>>> {
        let mut decoder = Decoder { rest: words, case_words, operands: Vec::with_capacity(words.len()) };
        decoder.all(specs).map_err(|error| self.locate(error))?;
        let unexplained = decoder.rest.chunks(1).map(|words| Operand { kind: K::LiteralInteger, words });
        decoder.operands.extend(unexplained);
        Ok(decoder.operands)
    }
}

struct Decoder<'a> {
    rest: &'a [u32],
    case_words: usize,
    operands: Vec<Operand<'a>>,
}

impl Decoder<'_> {
    fn all(&mut self, specs: &[OperandSpec]) -> Result<()> {
        for spec in specs {
            match spec.quantifier {
                Quantifier::One => self.one(spec.kind)?,
                Quantifier::Optional if self.rest.is_empty() => {}
                Quantifier::Optional => self.one(spec.kind)?,
                Quantifier::Many => {
                    while !self.rest.is_empty() {
                        self.one(spec.kind)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn one(&mut self, kind: K) -> Result<()> {
        match kind {
            K::LiteralString => self.take(kind, self.rest.len() - split_string(self.rest)?.1.len()).map(drop),
            K::LiteralContextDependentNumber => self.take(kind, self.rest.len()).map(drop),
            K::LiteralSpecConstantOpInteger => {
                let op = u16::try_from(self.take(kind, 1)?).map(Op).ok().filter(|&op| op != Op::SpecConstantOp);
                self.all(op.and_then(Op::info).map_or(&[], |info| info.operands()))
            }
            K::PairLiteralIntegerIdRef => {
                self.take(K::LiteralContextDependentNumber, self.case_words)?;
                self.one(K::IdRef)
            }
            K::PairIdRefLiteralInteger => self.one(K::IdRef).and_then(|()| self.one(K::LiteralInteger)),
            K::PairIdRefIdRef => self.one(K::IdRef).and_then(|()| self.one(K::IdRef)),
            _ => {
                let word = self.take(kind, 1)?;
                match kind.category() {
                    Category::ValueEnum => self.parameters(kind, word),
                    Category::BitEnum => set_bits(word).try_for_each(|bit| self.parameters(kind, bit)),
                    _ => Ok(()),
                }
            }
        }
    }

    fn parameters(&mut self, kind: K, value: u32) -> Result<()> {
        self.all(kind.enumerant(value).map_or(&[], |enumerant| enumerant.parameters()))
    }

    /// Returns the operand's first word.
    fn take(&mut self, kind: K, count: usize) -> Result<u32> {
        let Some((words, rest)) = self.rest.split_at_checked(count.max(1)) else {
            return Err(Error::invalid("the instruction has too few operands"));
        };
        self.rest = rest;
        self.operands.push(Operand { kind, words });
        Ok(words[0])
    }
}
