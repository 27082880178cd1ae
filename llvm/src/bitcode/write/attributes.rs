//! Groups and lists of attributes.

use rustc_hash::FxHashMap;

use super::super::codes::{FUNCTION_PLACE, attribute, attribute_form as form, block};
use super::{Encoder, WIDTH};
use crate::Feature;
use crate::bitstream::{Writer, rotate_sign};
use crate::ir::{Attr, Attribute, AttributeSet};

/// Adds the bounds of a range of integers of at most 128 bits.
pub fn push_range(fields: &mut Vec<u64>, bits: u32, bounds: [i128; 2]) {
    if bits <= 64 {
        return fields.extend(bounds.map(|bound| rotate_sign(bound as i64)));
    }
    fields.push(2 << 32 | 2);
    for bound in bounds.map(|bound| bound as u128 & u128::MAX >> (128 - bits)) {
        fields.extend([bound as i64, (bound >> 64) as i64].map(rotate_sign));
    }
}

impl Encoder<'_> {
    pub(super) fn attribute_blocks(&mut self, out: &mut Writer) {
        let (mut groups, mut lists) = (Writer::new(WIDTH), Writer::new(WIDTH));
        let (mut numbers, mut count) = (FxHashMap::default(), 0);
        for (id, list) in self.module.attributes.iter().filter(|&(id, _)| self.usage.attributes[id]) {
            let mut members = Vec::new();
            for (place, set) in [FUNCTION_PLACE].into_iter().chain(0..).zip(list.sets()) {
                if !set.all().is_empty() {
                    let next = numbers.len() as u64 + 1;
                    members.push(*numbers.entry((place, set)).or_insert_with(|| {
                        groups.record(attribute::GROUP, &self.group(next, place, set));
                        next
                    }));
                }
            }
            if !members.is_empty() {
                lists.record(attribute::LIST, &members);
                count += 1;
                self.attributes[id] = count;
            }
        }
        if count > 0 {
            out.block(block::ATTRIBUTE_GROUPS, groups);
            out.block(block::ATTRIBUTE_LISTS, lists);
        }
    }

    fn group(&self, number: u64, place: u64, set: &AttributeSet) -> Vec<u64> {
        let mut fields = vec![number, place];
        for attribute in set.all() {
            match *attribute {
                Attribute::Type(kind, ty) => fields.extend([form::TYPE, kind as u64, self.ty(ty)]),
                Attribute::Number(Attr::Memory, _) => {
                    fields.extend([form::NUMBER, Attr::Memory as u64, set.memory().to_bitcode(self.release)]);
                }
                Attribute::Flag(Attr::DeadOnReturn) if self.release.has(Feature::DeadBytes) => {
                    fields.extend([form::NUMBER, Attr::DeadOnReturn as u64, u64::MAX]);
                }
                Attribute::Ranges(kind, bits, ref ranges) => {
                    match kind {
                        Attr::Range => fields.extend([form::RANGE, kind as u64, bits.into()]),
                        _ => fields.extend([form::RANGES, kind as u64, ranges.len() as u64, bits.into()]),
                    }
                    for &bounds in ranges {
                        push_range(&mut fields, bits, bounds);
                    }
                }
                Attribute::Flag(kind) => fields.extend([form::FLAG, kind as u64]),
                Attribute::Number(kind, value) => fields.extend([form::NUMBER, kind as u64, value]),
                Attribute::Text(ref key, ref value) => {
                    fields.push(if value.is_empty() { form::KEY } else { form::KEY_AND_VALUE });
                    for text in [key].into_iter().chain((!value.is_empty()).then_some(value)) {
                        fields.extend(text.iter().map(|&byte| u64::from(byte)).chain([0]));
                    }
                }
            }
        }
        fields
    }
}
