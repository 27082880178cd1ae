//! Conversions of numbers that LLVM has no type for, such as `__builtin_spirv_ConvertFP16ToE4M3EXT`.

use crate::spirv::{FPEncoding, Op};

/// One side of a conversion. LLVM holds those with fewer than 16 bits in integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    name: &'static str,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
    /// A signed integer, and no float.
    pub is_integer: bool,
}

const fn float(name: &'static str, width: u32, encoding: Option<FPEncoding>) -> Format {
    Format { name, width, encoding, is_integer: false }
}

const fn integer(name: &'static str, width: u32) -> Format {
    Format { name, width, encoding: None, is_integer: true }
}

const FORMATS: [Format; 9] = [
    float("FP16", 16, None),
    float("BF16", 16, Some(FPEncoding::BFloat16KHR)),
    float("E4M3", 8, Some(FPEncoding::Float8E4M3EXT)),
    float("E5M2", 8, Some(FPEncoding::Float8E5M2EXT)),
    float("E2M1", 4, Some(FPEncoding::Float4E2M1EXT)),
    float("E2M1", 4, Some(FPEncoding::Float4E2M1INTEL)),
    float("FP32", 32, None),
    integer("Int4", 4),
    integer("Int8", 8),
];

/// How a conversion treats what its result cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Manner {
    name: &'static str,
    /// Gives the largest number in place of an infinity.
    pub clamps: bool,
    /// Rounds at random. The call takes a seed, and perhaps a pointer that receives the next one.
    pub takes_seed: bool,
}

const PLAIN: Manner = Manner { name: "Convert", clamps: false, takes_seed: false };
const CLAMPED: Manner = Manner { name: "ClampConvert", clamps: true, takes_seed: false };
const RANDOM: Manner = Manner { name: "StochasticRound", clamps: false, takes_seed: true };
const CLAMPED_RANDOM: Manner = Manner { name: "ClampStochasticRound", clamps: true, takes_seed: true };

/// Each instruction with its manner, and whether its operand and its result are integers. Of two rows that differ only
/// in the instruction, the writer takes the first.
const INSTRUCTIONS: [(Op, Manner, [bool; 2]); 10] = [
    (Op::FConvert, PLAIN, [false, false]),
    (Op::ConvertFToS, PLAIN, [false, true]),
    (Op::ConvertSToF, PLAIN, [true, false]),
    (Op::SConvert, PLAIN, [true, true]),
    // Conversions to 8-bit floats clamp if a decoration says so. Those to 4 bits always clamp.
    (Op::FConvert, CLAMPED, [false, false]),
    (Op::ClampConvertFToFINTEL, CLAMPED, [false, false]),
    (Op::ClampConvertFToSINTEL, CLAMPED, [false, true]),
    (Op::StochasticRoundFToFINTEL, RANDOM, [false, false]),
    (Op::ClampStochasticRoundFToFINTEL, CLAMPED_RANDOM, [false, false]),
    (Op::ClampStochasticRoundFToSINTEL, CLAMPED_RANDOM, [false, true]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub from: Format,
    pub to: Format,
    pub manner: Manner,
    pub op: Op,
    /// Whether the name ends in `INTEL`, and not in `EXT`.
    pub is_intels: bool,
}

impl Format {
    pub fn of_float(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        FORMATS
            .into_iter()
            .find(|format| (format.width, format.encoding, format.is_integer) == (width, encoding, false))
    }

    pub fn of_integer(width: u32) -> Option<Self> {
        FORMATS.into_iter().find(|format| format.width == width && format.is_integer)
    }

    pub fn is_held_in_integers(self) -> bool {
        self.width < 16
    }
}

impl Conversion {
    pub fn named(identifier: &str) -> Option<Self> {
        let name = identifier.strip_prefix("__builtin_spirv_")?;
        let name = name.strip_suffix("EXT").or(name.strip_suffix("INTEL"))?;
        let format = |name| FORMATS.into_iter().find(|format| format.name == name);
        INSTRUCTIONS.into_iter().find_map(|(op, manner, integers)| {
            let (from, to) = name.strip_prefix(manner.name)?.split_once("To")?;
            let (from, to, is_intels) = (format(from)?, format(to)?, identifier.ends_with("INTEL"));
            (integers == [from.is_integer, to.is_integer]).then_some(Self { from, to, manner, op, is_intels })
        })
    }

    /// Whether the instruction is one of those that only such a call stands for.
    pub fn is_only_name_of(op: Op) -> bool {
        super::convert::numbers(op).is_none() && INSTRUCTIONS.iter().any(|row| row.0 == op)
    }

    /// `None` if LLVM's own types say all of it. `saturates` tells whether the result is decorated so.
    pub fn of_instruction(op: Op, from: Format, to: Format, saturates: bool) -> Option<Self> {
        let (_, stated, _) = INSTRUCTIONS.into_iter().find(|row| row.0 == op)?;
        let wanted = (stated.clamps || saturates, stated.takes_seed);
        let manner = INSTRUCTIONS.map(|row| row.1).into_iter().find(|one| (one.clamps, one.takes_seed) == wanted)?;
        let is_draft = |format: Format| format.is_integer || format.encoding == Some(FPEncoding::Float4E2M1INTEL);
        let is_minifloat = |format: Format| format.is_held_in_integers() && !format.is_integer;
        let is_intels = manner != PLAIN || is_draft(from) || is_draft(to);
        (manner != PLAIN || is_minifloat(from) || is_minifloat(to)).then_some(Self { from, to, manner, op, is_intels })
    }

    pub fn name(self) -> String {
        let vendor = if self.is_intels { "INTEL" } else { "EXT" };
        format!("__builtin_spirv_{}{}To{}{vendor}", self.manner.name, self.from.name, self.to.name)
    }
}
