//! The spelling of attributes.

use super::{Printer, quoted};
use crate::ir::{Attr, Attribute, AttributeSet, Holder, MemoryEffects, Payload};

/// The names of the bits, starting from the lowest.
const ALLOCATION_KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
const SYNCHRONOUS_TABLE: u64 = 1;
/// In the second half of `allocsize`, for a function with no count of elements.
const NO_COUNT: u64 = u32::MAX as u64;

impl Printer<'_> {
    /// Each attribute is followed by a space. A group spells a few in its own way.
    pub(super) fn attributes(&self, set: &AttributeSet, is_group: bool) -> String {
        let spell = |attribute: &Attribute| match attribute {
            &Attribute::Type(kind, ty) => format!("{}({})", kind.keyword(), self.ty(ty)),
            Attribute::Number(Attr::AlignStack, bytes) if is_group => format!("alignstack={bytes}"),
            Attribute::Text(key, value) if value.is_empty() => quoted(key),
            Attribute::Text(key, value) => format!("{}={}", quoted(key), quoted(value)),
            _ => spell_attribute(attribute),
        };
        set.all().iter().map(|attribute| spell(attribute) + " ").collect()
    }
}

/// One that is a flag or has a number, such as `memory(read)`.
pub fn spell_attribute(attribute: &Attribute) -> String {
    let &Attribute::Number(kind, number) = attribute else {
        return attribute.kind().map_or("", Attr::keyword).to_owned();
    };
    let (high, low) = (number >> 32, number & NO_COUNT);
    let operands = match kind {
        Attr::Align => return format!("align {number}"),
        Attr::UwTable if number != SYNCHRONOUS_TABLE => return "uwtable".to_owned(),
        Attr::UwTable => "sync".to_owned(),
        Attr::Memory => MemoryEffects(number as u8).to_string(),
        Attr::Captures => (if number == 0 { "none" } else { "address, provenance" }).to_owned(),
        Attr::AllocSize if low == NO_COUNT => high.to_string(),
        Attr::AllocSize | Attr::VScaleRange => format!("{high},{low}"),
        Attr::AllocKind => {
            let kinds = (0..).zip(ALLOCATION_KINDS).filter(|(bit, _)| number >> bit & 1 != 0).map(|row| row.1);
            format!("\"{}\"", kinds.collect::<Vec<_>>().join(","))
        }
        _ => number.to_string(),
    };
    format!("{}({operands})", kind.keyword())
}

/// Reverses [`spell_attribute`] for what a function of any type may have. `None` if the text is no keyword of LLVM,
/// and `Some(None)` if it is that of another attribute.
pub fn parse_function_attribute(text: &str) -> Option<Option<Attribute>> {
    /// Those that are for calls only, that older releases had, or that demand something of the function.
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
    Some(match (kind, kind.payload()) {
        _ if kind.holder() != Holder::Function || UNSUITABLE.contains(&kind) => None,
        (Attr::Memory, _) => MemoryEffects::parse(operands).map(Attribute::memory),
        (Attr::UwTable, _) => Some(Attribute::Number(kind, if operands == "sync" { SYNCHRONOUS_TABLE } else { 2 })),
        (Attr::AlignStack, _) => operands
            .parse()
            .ok()
            .filter(|bytes: &u64| bytes.is_power_of_two() && *bytes <= 256)
            .map(|it| Attribute::Number(kind, it)),
        (_, Payload::Nothing) => Some(Attribute::Flag(kind)),
        _ => None,
    })
}
