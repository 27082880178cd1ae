//! The opcodes, flags and predicates that instructions and constant expressions share.

use super::parser::Parser;
use crate::Result;
use crate::ir::{
    Cast, FLAG_KEYWORDS, Flags, FloatOp, FloatPredicate, Instruction, IntOp, IntPredicate, Opcode, TypeId,
};

impl Parser<'_, '_> {
    /// Takes the flags and the predicate that follow a word, if it names an operation that a constant may have too.
    /// The result has no operands and no type yet.
    #[inline(always)]
    pub fn operation(&mut self, word: &str) -> Result<Option<Instruction>> {
        let mut opcode = match word {
            "getelementptr" => Opcode::ElementPointer { source: TypeId::VOID },
            _ if let Some(op) = IntOp::from_keyword(word) => Opcode::Int(op),
            _ if let Some(cast) = Cast::from_keyword(word) => Opcode::Cast(cast),
            _ if let Some(op) = FloatOp::from_keyword(word) => Opcode::Float(op),
            "icmp" => Opcode::IntCompare(IntPredicate::Eq),
            "fcmp" => Opcode::FloatCompare(FloatPredicate::False),
            "select" => Opcode::Select,
            "extractelement" => Opcode::ExtractElement,
            "insertelement" => Opcode::InsertElement,
            "shufflevector" => Opcode::Shuffle,
            "extractvalue" => Opcode::ExtractValue,
            "insertvalue" => Opcode::InsertValue,
            "fneg" => Opcode::FloatNegate,
            "ptrtoaddr" => Opcode::Cast(Cast::PtrToInt),
            _ => return Ok(None),
        };
        let mut flags = self.flags(opcode);
        flags.set(Flags::ADDRESS_ONLY, word == "ptrtoaddr");
        let compared = match opcode {
            Opcode::IntCompare(_) => self.cursor.keyword(IntPredicate::from_keyword).map(Opcode::IntCompare),
            Opcode::FloatCompare(_) => self.cursor.keyword(FloatPredicate::from_keyword).map(Opcode::FloatCompare),
            _ => Some(opcode),
        };
        opcode = compared.ok_or_else(|| self.cursor.expected("a predicate"))?;
        Ok(Some(Instruction { flags, ..Instruction::new(opcode, TypeId::VOID, &[]) }))
    }

    /// Takes the flags that an operation can have.
    #[inline(always)]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        // Most often a type follows.
        match [self.cursor.peek(), self.cursor.byte(1)] {
            [b'i', b'0'..=b'9'] | [b'p' | b'<' | b'[' | b'%' | b'{', _] => Flags::empty(),
            _ => self.some_flags(opcode.possible_flags()),
        }
    }

    pub fn some_flags(&mut self, possible: Flags) -> Flags {
        let mut flags = Flags::empty();
        let meaning = |word: &str| FLAG_KEYWORDS.iter().find(|row| possible.contains(row.0) && row.1 == word);
        while let Some(&(flag, _)) = self.cursor.keyword(meaning) {
            flags |= flag;
        }
        if flags.contains(Flags::IN_BOUNDS) { flags - Flags::NO_SIGNED_OFFSET_WRAP } else { flags }
    }
}
