//! The spelling of a set of attributes.

use super::{Printer, quoted};
use crate::ir::{Attr, Attribute, AttributeSet};
use crate::spelling::attributes::spell_attribute;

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
