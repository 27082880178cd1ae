//! The numbers of attributes, as they are spelled between parentheses.

use super::{BitNames, bits_of_name, names_of_bits};
use crate::ir::{Attr, Attribute, Holder, MemoryEffects, Payload};

const ALLOCATION_KINDS: BitNames =
    &[(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];
#[rustfmt::skip]
const FLOAT_CLASSES: BitNames = &[
    (0x3FF, "all"), (3, "nan"), (1, "snan"), (2, "qnan"), (0x204, "inf"), (4, "ninf"), (0x200, "pinf"), (0x60, "zero"),
    (0x20, "nzero"), (0x40, "pzero"), (0x90, "sub"), (0x10, "nsub"), (0x80, "psub"), (0x108, "norm"), (8, "nnorm"),
    (0x100, "pnorm"),
];
const CAPTURES: BitNames =
    &[(0, "none"), (3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];
const DENORMAL_MODES: BitNames = &[(0, "ieee"), (1, "preservesign"), (2, "positivezero"), (3, "dynamic")];
const SYNCHRONOUS_TABLE: u64 = 1;
/// What `uwtable` without a number means.
pub const ASYNCHRONOUS_TABLE: u64 = 2;
/// The second half of `allocsize` has this for a function with no count of elements.
const NO_COUNT: u64 = u32::MAX as u64;

/// Spells an attribute that is a flag or has numbers, such as `memory(read)`.
pub fn spell_attribute(attribute: &Attribute) -> String {
    let operands = match *attribute {
        Attribute::Number(Attr::Align, bytes) => return format!("align {bytes}"),
        Attribute::Number(Attr::UwTable, kind) if kind != SYNCHRONOUS_TABLE => return "uwtable".to_owned(),
        Attribute::Number(kind, number) => spell_number(kind, number),
        Attribute::Ranges(kind, bits, ref ranges) => {
            let spell = |&[low, high]: &[i128; 2]| match kind {
                Attr::Range => format!("i{bits} {low}, {high}"),
                _ => format!("({low}, {high})"),
            };
            ranges.iter().map(spell).collect::<Vec<_>>().join(", ")
        }
        _ => return attribute.kind().map_or("", Attr::keyword).to_owned(),
    };
    format!("{}({operands})", attribute.kind().map_or("", Attr::keyword))
}

fn spell_number(kind: Attr, number: u64) -> String {
    let (high, low) = (number >> 32, number & NO_COUNT);
    let captured = |bits| if bits == 0 { "none".to_owned() } else { names_of_bits(CAPTURES, bits).0.join(", ") };
    match kind {
        Attr::UwTable => "sync".to_owned(),
        Attr::Memory => MemoryEffects(number as u16).to_string(),
        // The low four bits say what is captured by being returned, and the next four what is in any other way.
        Attr::Captures if number >> 4 == number & 15 => captured(number >> 4),
        Attr::Captures => format!("{}, ret: {}", captured(number >> 4), captured(number & 15)),
        Attr::AllocSize if low == NO_COUNT => high.to_string(),
        Attr::AllocSize | Attr::VScaleRange => format!("{high},{low}"),
        Attr::AllocKind => format!("\"{}\"", names_of_bits(ALLOCATION_KINDS, number).0.join(",")),
        Attr::NoFpClass => names_of_bits(FLOAT_CLASSES, number).0.join(" "),
        _ => number.to_string(),
    }
}

/// Reverses [`spell_number`]. The operands are what stands between the parentheses.
pub fn parse_number(kind: Attr, operands: &str) -> Option<u64> {
    let operands = operands.trim();
    let small = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    match kind {
        Attr::UwTable => bits_of_name(&[(1, "sync"), (2, "async")], operands),
        Attr::Memory => MemoryEffects::parse(operands).map(|effects| effects.0.into()),
        Attr::Captures => {
            let (others, returned) = operands.split_once("ret:").unwrap_or((operands, operands));
            Some(union(CAPTURES, others)? << 4 | union(CAPTURES, returned)?)
        }
        Attr::AllocSize | Attr::VScaleRange => match operands.split_once(',') {
            Some((high, low)) => Some(small(high)? << 32 | small(low)?),
            None if kind == Attr::AllocSize => Some(small(operands)? << 32 | NO_COUNT),
            None => Some(small(operands)? << 32 | small(operands)?),
        },
        Attr::AllocKind => union(ALLOCATION_KINDS, operands.strip_prefix('"')?.strip_suffix('"')?),
        Attr::NoFpClass => small(operands).or_else(|| union(FLOAT_CLASSES, operands)),
        Attr::DenormalFpEnv => {
            let (all, single) = operands.split_once("float:").unwrap_or((operands, operands));
            Some(denormal_modes(single)? << 4 | denormal_modes(all)?)
        }
        _ => operands.parse().ok(),
    }
}

/// Gives the bits of all the names, between which stand commas or spaces.
fn union(names: BitNames, text: &str) -> Option<u64> {
    let mut words = text.split(|it: char| it == ',' || it.is_whitespace()).filter(|word| !word.is_empty());
    words.try_fold(0, |all, word| Some(all | bits_of_name(names, word)?))
}

/// Parses a mode for results and for operands, or one mode for both.
fn denormal_modes(text: &str) -> Option<u64> {
    let (results, operands) = text.split_once('|').unwrap_or((text, text));
    Some(union(DENORMAL_MODES, operands)? << 2 | union(DENORMAL_MODES, results)?)
}

/// Reverses [`spell_attribute`] for what a function of any type may have. It gives `None` if the text is no keyword of
/// LLVM, and `Some(None)` if it is that of another attribute.
pub fn parse_function_attribute(text: &str) -> Option<Option<Attribute>> {
    /// These are for calls only, or only older releases had them, or they demand something of the function.
    const UNSUITABLE: [Attr; 6] = [
        Attr::Builtin,
        Attr::ArgMemOnly,
        Attr::InaccessibleMemOnly,
        Attr::InaccessibleMemOrArgMemOnly,
        Attr::JumpTable,
        Attr::Naked,
    ];
    let (keyword, operands) = text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""));
    let kind = Attr::from_keyword(keyword)?;
    let number = parse_number(kind, operands);
    Some(match (kind, kind.payload()) {
        _ if kind.holder() != Holder::Function || UNSUITABLE.contains(&kind) => None,
        (Attr::Memory, _) => number.map(|bits| Attribute::memory(MemoryEffects(bits as u16).without_targets())),
        (Attr::UwTable, _) => Some(Attribute::Number(kind, number.unwrap_or(ASYNCHRONOUS_TABLE))),
        (Attr::AlignStack, _) => {
            number.filter(|bytes| bytes.is_power_of_two() && *bytes <= 256).map(|it| Attribute::Number(kind, it))
        }
        (_, Payload::Nothing) => Some(Attribute::Flag(kind)),
        _ => None,
    })
}
