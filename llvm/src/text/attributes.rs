//! Attributes, and the groups that stand for several.

use super::parser::Parser;
use crate::Result;
use crate::ir::{Attr, Attribute, AttributeSet, Attributes, AttributesId, Convention, Payload};
use crate::loading::attributes::{of_function, of_value};
use crate::spelling::attributes::parse_number;

/// An attribute as the text has it. Most calls have the same few, so a list of these finds their handle.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stated {
    At(Place, Attribute),
    Group(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Function,
    Result,
    Parameter(u32),
}

impl Parser<'_, '_> {
    /// Adds the attributes that stand here to [`Parser::attributes`].
    #[inline]
    pub fn attributes_at(&mut self, place: Place) -> Result<()> {
        loop {
            let stated = match self.cursor.peek() {
                b'a'..=b'z' if let Some(kind) = self.cursor.keyword(Attr::from_keyword) => {
                    Stated::At(place, self.attribute(kind)?)
                }
                b'"' => {
                    let key = self.cursor.string()?;
                    let value = if self.cursor.eat(b'=') { self.cursor.string()? } else { Default::default() };
                    Stated::At(place, Attribute::text(&key, &value))
                }
                b'#' if place == Place::Function && self.cursor.byte(1).is_ascii_digit() => {
                    self.cursor.advance(1);
                    Stated::Group(self.cursor.number()?)
                }
                _ => return Ok(()),
            };
            self.attributes.push(stated);
        }
    }

    /// Parses what follows the keyword.
    fn attribute(&mut self, kind: Attr) -> Result<Attribute> {
        let has_operands = self.cursor.peek() == b'(';
        Ok(match (kind, kind.payload()) {
            (Attr::UwTable | Attr::DeadOnReturn, _) if !has_operands => Attribute::Flag(kind),
            (Attr::Align | Attr::AlignStack, _) if !has_operands => {
                self.cursor.eat(b'=');
                Attribute::Number(kind, self.alignment()?)
            }
            (Attr::DeadOnReturn, _) | (_, Payload::Number) => {
                let first = self.cursor;
                let number = parse_number(kind, if has_operands { self.cursor.skip()? } else { "" });
                Attribute::Number(
                    kind,
                    number.ok_or_else(|| first.expected(&format!("valid operands of `{}`", kind.keyword())))?,
                )
            }
            (_, Payload::Nothing) => Attribute::Flag(kind),
            (_, Payload::Type) => Attribute::Type(kind, self.enclosed(Self::ty)?),
            (Attr::Range, _) => {
                let (ty, bounds) = self.enclosed(|this| Ok((this.ty()?, this.bounds()?)))?;
                let bits = self.tables.module.types.scalar_bits(ty);
                if !(1..=128).contains(&bits) {
                    self.omit("a range of over 128 bits")?;
                }
                let unused = 128 - bits.clamp(1, 128);
                Attribute::Ranges(kind, bits, [bounds.map(|bound| bound << unused >> unused)].into())
            }
            (_, Payload::Ranges) => {
                self.cursor.expect(b'(')?;
                Attribute::Ranges(kind, 64, self.list(b')', |this| this.enclosed(Self::bounds))?.into())
            }
        })
    }

    /// Parses the number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Result<u64> {
        let first = self.cursor;
        let bytes = self.cursor.try_number().filter(|bytes| bytes.is_power_of_two() && *bytes <= 1 << 32);
        bytes.ok_or_else(|| first.expected("an alignment, which is a power of two up to 2^32"))
    }

    #[inline]
    pub fn convention(&mut self) -> Result<Convention> {
        let word = self.cursor.word();
        if !word.contains(['_', 'c']) {
            return Ok(Convention::C);
        }
        let numbered = |word: &str| word.strip_prefix("cc")?.parse().ok().map(Convention);
        let (first, known) =
            (self.cursor, self.cursor.keyword(|word| Convention::from_keyword(word.as_bytes()).or(numbered(word))));
        let convention = if known.is_none() && self.cursor.eat_word("cc") {
            Convention(self.cursor.number()?)
        } else {
            known.unwrap_or_default()
        };
        if convention.0 > Convention::LAST.0 { Err(first.expected("a calling convention")) } else { Ok(convention) }
    }

    /// Gives the set that the attributes of the function itself make. A group that is not defined is empty.
    pub fn own_attributes(&mut self) -> Result<AttributeSet> {
        let is_own = |stated: &&Stated| matches!(stated, Stated::Group(_) | Stated::At(Place::Function, _));
        let (own, mut all): (Vec<_>, _) = (self.attributes.iter().filter(is_own).collect(), Vec::new());
        for &stated in &own {
            match stated {
                Stated::Group(number) if let Some(group) = self.names.attribute_groups.get(number) => {
                    if own.len() == 1 {
                        return Ok(group.clone());
                    }
                    self.tables.budget.spend(group.all().len())?;
                    all.extend_from_slice(group.all());
                }
                Stated::Group(_) => {}
                Stated::At(_, attribute) => all.push(attribute.clone()),
            }
        }
        Ok(of_function(all, self.names.detail))
    }

    /// Takes all of [`Parser::attributes`].
    #[inline]
    pub fn attribute_list(&mut self) -> Result<AttributesId> {
        let id = match self.tables.attribute_lists.get(&self.attributes) {
            _ if self.attributes.is_empty() => AttributesId::NONE,
            Some(&known) => known,
            None => self.new_attribute_list()?,
        };
        self.attributes.clear();
        Ok(id)
    }

    fn new_attribute_list(&mut self) -> Result<AttributesId> {
        let mut list = Attributes { own: self.own_attributes()?, ..Attributes::default() };
        let placed = self
            .attributes
            .iter()
            .filter_map(|it| if let Stated::At(place, one) = it { Some((*place, one)) } else { None });
        for run in placed.collect::<Vec<_>>().chunk_by(|left, right| left.0 == right.0) {
            let set = of_value(run.iter().map(|&(_, attribute)| attribute.clone()).collect(), self.names.detail);
            match run[0].0 {
                Place::Result => list.result = set,
                Place::Parameter(index) if !set.all().is_empty() => *list.parameter_mut(index as usize) = set,
                _ => {}
            }
        }
        let id =
            if list == Attributes::default() { AttributesId::NONE } else { self.tables.module.attributes.push(list) };
        self.tables.attribute_lists.insert(self.attributes.clone(), id);
        Ok(id)
    }
}
