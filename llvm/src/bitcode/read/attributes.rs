//! Groups of attributes, each for one place of a function, and the lists that combine them.

use rustc_hash::FxHashMap;

use super::super::codes::{FUNCTION_PLACE, attribute, attribute_form as form};
use super::{Decoder, missing};
use crate::bitstream::Record;
use crate::ir::{Attr, Attribute, AttributeSet, Attributes, MemoryEffects, OLD_MEMORY_ATTRIBUTES, Payload};
use crate::{Error, Result};

/// The attribute groups by their numbers. Each has its place (function, result or parameter) and its attributes.
pub type Groups = FxHashMap<u64, (u64, AttributeSet)>;

const DENORMAL_MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero", "dynamic"];
/// What `uwtable` without a number means.
const ASYNCHRONOUS_TABLE: u64 = 2;

fn take(fields: &mut &[u64]) -> Result<u64> {
    fields.split_off_first().copied().ok_or_else(|| Error::malformed("a group of attributes is cut short"))
}

fn take_text(fields: &mut &[u64]) -> Result<Vec<u8>> {
    std::iter::from_fn(|| take(fields).map(|field| (field != 0).then_some(field as u8)).transpose()).collect()
}

/// Steps over the two bounds of a range of integers of this width.
pub fn skip_range(fields: &mut &[u64], bits: u64) -> Result<()> {
    let words = if bits > 64 { take(fields).map(|counts| (counts >> 32) + (counts & 0xFFFF_FFFF))? } else { 2 };
    (0..words).try_for_each(|_| take(fields).map(drop))
}

impl Decoder<'_> {
    pub(super) fn attribute_record(&mut self, record: &Record) -> Result<()> {
        match record.code {
            attribute::GROUP => {
                let (number, place) = (record.field(0)?, record.field(1)?);
                let (mut fields, mut all) = (&record.fields[2..], Vec::new());
                while !fields.is_empty() {
                    self.attribute(place, &mut fields, &mut all)?;
                }
                let set = if place == FUNCTION_PLACE { with_memory_effects(all) } else { all.into_iter().collect() };
                self.attribute_groups.insert(number, (place, set));
            }
            attribute::LIST => {
                let mut list = Attributes::default();
                for number in &record.fields {
                    let (place, set) =
                        self.attribute_groups.get(number).ok_or_else(|| missing("a group of attributes"))?;
                    let slot = match *place {
                        FUNCTION_PLACE => &mut list.own,
                        0 => &mut list.result,
                        parameter => self
                            .budget
                            .spend(parameter as usize / 8)
                            .map(|()| list.parameter_mut(parameter as usize - 1))?,
                    };
                    self.budget.spend(set.all().len() / 4 + slot.all().len())?;
                    *slot = if slot.all().is_empty() { set.clone() } else { slot.with(set.all().iter().cloned()) };
                }
                self.attribute_lists.push(self.module.attributes.push(list));
            }
            code => return Err(Error::unknown("a record of attributes", code.into())),
        }
        Ok(())
    }

    fn attribute(&mut self, place: u64, fields: &mut &[u64], all: &mut Vec<Attribute>) -> Result<()> {
        let written = take(fields)?;
        if matches!(written, form::KEY | form::KEY_AND_VALUE) {
            let key = take_text(fields)?;
            let value = if written == form::KEY { Vec::new() } else { take_text(fields)? };
            all.push(Attribute::Text(key.into(), value.into()));
            return Ok(());
        }
        let code = take(fields)?;
        let payload = match written {
            form::FLAG | form::NO_TYPE => None,
            form::NUMBER | form::TYPE => Some(take(fields)?),
            form::RANGE | form::RANGES => {
                let (count, bits) = (if written == form::RANGE { 1 } else { take(fields)? }, take(fields)?);
                (0..count).try_for_each(|_| skip_range(fields, bits)).map(|()| None)?
            }
            _ => return Err(Error::unknown("a form of attribute", written)),
        };
        let Some(kind) = Attr::from_code(code) else {
            // Attributes of these two forms have changed how a value is passed, and how a function computes.
            if written == form::TYPE || written == form::NUMBER && place == FUNCTION_PLACE {
                return Err(Error::unknown("an attribute", code));
            }
            if self.unknown_attributes.len() < 64 && !self.unknown_attributes.contains(&code) {
                self.unknown_attributes.push(code);
            }
            return Ok(());
        };
        all.push(match (kind, kind.payload(), payload) {
            (Attr::NoCapture, ..) => Attribute::NO_CAPTURE,
            (Attr::UwTable, _, None) => Attribute::Number(kind, ASYNCHRONOUS_TABLE),
            (Attr::Memory, _, Some(bits)) => Attribute::memory(MemoryEffects::from_bitcode(bits)),
            (Attr::DenormalFpEnv, _, Some(modes)) => {
                all.extend(denormal_attributes(modes));
                return Ok(());
            }
            (Attr::NoOutline, ..) => Attribute::text(b"nooutline", b""),
            (_, Payload::Ranges, _) => return Ok(()),
            (_, Payload::Nothing, _) => Attribute::Flag(kind),
            (_, Payload::Number, Some(number)) if written == form::NUMBER => Attribute::Number(kind, number),
            (_, Payload::Type, Some(number)) if written == form::TYPE => Attribute::Type(kind, self.types.get(number)?),
            _ => return Err(Error::malformed(format!("the attribute `{}` has the wrong form", kind.keyword()))),
        });
        Ok(())
    }
}

/// The string attributes that say what LLVM 23's `denormal_fpenv` does.
fn denormal_attributes(modes: u64) -> impl Iterator<Item = Attribute> {
    let (all, single) = (modes as usize & 15, modes as usize >> 4 & 15);
    let stated = [("denormal-fp-math", all, all != 0), ("denormal-fp-math-f32", single, single != all)];
    stated.into_iter().filter(|row| row.2).map(|(key, mode, _)| {
        Attribute::text(
            key.as_bytes(),
            format!("{},{}", DENORMAL_MODES[mode & 3], DENORMAL_MODES[mode >> 2]).as_bytes(),
        )
    })
}

fn with_memory_effects(mut all: Vec<Attribute>) -> AttributeSet {
    let mut effects = MemoryEffects::ANY;
    all.retain(|attribute| {
        let old = OLD_MEMORY_ATTRIBUTES.iter().find(|row| attribute.kind() == Some(row.0));
        old.inspect(|row| effects.0 &= row.1.0).is_none()
    });
    all.into_iter().chain((effects != MemoryEffects::ANY).then_some(Attribute::memory(effects))).collect()
}
