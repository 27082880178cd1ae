//! Groups of attributes, each for one place of a function, and the lists that combine them.

use rustc_hash::FxHashMap;

use super::super::codes::{FUNCTION_PLACE, attribute, attribute_form as form};
use super::{Decoder, missing};
use crate::bitstream::{Record, unrotate_sign};
use crate::ir::{Attr, Attribute, AttributeSet, Attributes, MemoryEffects, Payload};
use crate::loading::attributes::{of_function, of_value};
use crate::{Error, Feature, Result};

/// The attribute groups by their numbers. Each has its place (function, result or parameter) and its attributes.
pub type Groups = FxHashMap<u64, (u64, AttributeSet)>;

fn take(fields: &mut &[u64]) -> Result<u64> {
    fields.split_off_first().copied().ok_or_else(|| Error::malformed("a group of attributes is cut short"))
}

fn take_text(fields: &mut &[u64]) -> Result<Vec<u8>> {
    let length = fields.iter().take_while(|&&field| field != 0).count();
    let text = fields.split_off(..length).unwrap_or_default();
    take(fields).map(|_| text.iter().map(|&field| field as u8).collect())
}

/// Reads the two bounds of a range of integers of this width. Of wider ones it gives the low 128 bits.
pub fn take_range(fields: &mut &[u64], bits: u64) -> Result<[i128; 2]> {
    let counts = if bits > 64 { take(fields).map(|counts| [counts & 0xFFFF_FFFF, counts >> 32])? } else { [1, 1] };
    let (mut bounds, unused) = ([0; 2], 128 - bits.clamp(1, 128));
    for (bound, count) in bounds.iter_mut().zip(counts) {
        for index in 0..count {
            let limb = i128::from(unrotate_sign(take(fields)?));
            *bound |= if index < 2 { limb << (64 * index) } else { 0 };
        }
    }
    Ok(bounds.map(|bound| bound << unused >> unused))
}

impl Decoder<'_> {
    pub(super) fn attribute_record(&mut self, record: &Record) -> Result<()> {
        match record.code {
            attribute::GROUP => {
                let (number, place) = (record.field(0)?, record.field(1)?);
                let (mut fields, mut all) = (&record.fields[2..], Vec::with_capacity(record.fields.len().min(16)));
                while !fields.is_empty() {
                    all.extend(self.attribute(place, &mut fields)?);
                }
                let set =
                    if place == FUNCTION_PLACE { of_function(all, self.detail) } else { of_value(all, self.detail) };
                self.attribute_groups.insert(number, (place, set));
            }
            attribute::LIST => {
                let mut list = Attributes::default();
                for number in record.fields.iter() {
                    let (place, set) =
                        self.attribute_groups.get(number).ok_or_else(|| missing("a group of attributes"))?;
                    let slot = match *place {
                        FUNCTION_PLACE => &mut list.own,
                        0 => &mut list.result,
                        parameter => {
                            self.budget.spend(parameter as usize / 8)?;
                            list.parameter_mut(parameter as usize - 1)
                        }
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

    /// Gives `None` for one that no known release has.
    fn attribute(&mut self, place: u64, fields: &mut &[u64]) -> Result<Option<Attribute>> {
        let written = take(fields)?;
        if matches!(written, form::KEY | form::KEY_AND_VALUE) {
            let key = take_text(fields)?;
            let value = if written == form::KEY { Vec::new() } else { take_text(fields)? };
            return Ok(Some(Attribute::Text(key.into(), value.into())));
        }
        let (code, mut ranges) = (take(fields)?, Vec::new());
        let number = match written {
            form::FLAG | form::NO_TYPE => 0,
            form::NUMBER | form::TYPE => take(fields)?,
            form::RANGE | form::RANGES => {
                let (count, bits) = (if written == form::RANGE { 1 } else { take(fields)? }, take(fields)?);
                for _ in 0..count {
                    ranges.push(take_range(fields, bits)?);
                }
                bits
            }
            _ => return Err(Error::unknown("a form of attribute", written)),
        };
        let Some(kind) = Attr::from_code(code) else {
            // Attributes of these two forms have changed how a value is passed, and how a function computes.
            if written == form::TYPE
                || written == form::NUMBER && place == FUNCTION_PLACE
                || self.detail.is_everything()
            {
                return Err(Error::unknown("an attribute", code));
            }
            if self.unknown_attributes.len() < 64 && !self.unknown_attributes.contains(&code) {
                self.unknown_attributes.push(code);
            }
            return Ok(None);
        };
        Ok(Some(match (kind, kind.payload(), written) {
            (Attr::Memory, _, form::NUMBER) => {
                // LLVM 22 takes an older module to leave the memory of targets alone, so a copy must say that too.
                let has_targets = self.release.has(Feature::TargetMemory) || self.detail.is_everything();
                Attribute::memory(MemoryEffects::from_bitcode(number, has_targets))
            }
            (Attr::DeadOnReturn, _, form::NUMBER) if number != u64::MAX => Attribute::Number(kind, number),
            (Attr::UwTable, _, form::FLAG) | (_, Payload::Nothing, _) => Attribute::Flag(kind),
            (_, Payload::Number, form::NUMBER) => Attribute::Number(kind, number),
            (_, Payload::Type, form::TYPE) => Attribute::Type(kind, self.types.get(number)?),
            (Attr::Range, _, form::RANGE) | (Attr::Initializes, _, form::RANGES) => {
                if !(1..=128).contains(&number) {
                    self.detail.omit("a range of over 128 bits")?;
                }
                Attribute::Ranges(kind, number as u32, ranges.into())
            }
            _ => return Err(Error::malformed(format!("the attribute `{}` has the wrong form", kind.keyword()))),
        }))
    }
}
