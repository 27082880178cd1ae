//! rspirv parses every module that the suite writes.

use rspirv::binary::{Consumer, ParseAction, ParseState, parse_words};
use rspirv::dr::{Instruction, ModuleHeader};
use rspirv::spirv::Op;
use spivot_common::spirv::binary::{Binary, HEADER_WORDS};
use spivot_testing::Failure;

/// The numbers of vendors' decorations start here. rspirv takes each with a fixed number of operands.
const FIRST_VENDOR_NUMBER: u32 = 4096;

/// rspirv's own loader knows too few of the instructions that may stand outside a function.
struct Counter(usize);

impl Consumer for Counter {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, _: Instruction) -> ParseAction {
        self.0 += 1;
        ParseAction::Continue
    }
}

/// It stops early, and content, only at a type or an enumerant that is newer than rspirv.
pub fn parse(module: &[u8]) -> Result<(), Failure> {
    let binary = Binary::parse(module).map_err(|error| error.to_string())?;
    let is_known = |words: &&[u32]| match Op::from_u32(words[0] & 0xFFFF) {
        None | Some(Op::SpecConstantOp) => false,
        Some(Op::Decorate) => words[2] < FIRST_VENDOR_NUMBER,
        Some(_) => true,
    };
    let starts = binary.instructions().map(|instruction| &binary.words()[instruction.offset as usize..]);
    let known: Vec<_> = starts.map(|rest| &rest[..(rest[0] >> 16) as usize]).filter(is_known).collect();
    let mut parsed = Counter(0);
    match parse_words([&binary.words()[..HEADER_WORDS], &known.concat()].concat(), &mut parsed) {
        Ok(()) if parsed.0 == known.len() => Ok(()),
        Ok(()) => Err(format!("rspirv finds {} instructions of {}", parsed.0, known.len())),
        Err(ParseState::TypeUnsupported(..)) => Ok(()),
        Err(ParseState::OperandError(error)) if error.to_string().starts_with("unknown value") => Ok(()),
        Err(error) => Err(format!("rspirv cannot parse the module: {error}")),
    }
}
