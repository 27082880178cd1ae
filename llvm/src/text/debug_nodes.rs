//! Debug nodes, such as `!DILocalVariable(name: "x", ...)`, by the table of their fields.

use super::parser::Parser;
use crate::Result;
use crate::bitstream::rotate_sign;
use crate::ir::TypeId;
use crate::metadata::dwarf::{op, trait_flag};
use crate::metadata::fields::{self, Class, Form, Row};
use crate::metadata::record::{NAMED_LANGUAGE, Record, SECOND_BIT, VALUE_AT, WIDTH_AT};
use crate::metadata::{Kind, Node, NodeId};
use crate::spelling::debug::Names;

/// Before LLVM 8 a subprogram had these in place of `spFlags`, and llvmlite still writes them.
const OLD_TRAITS: [(&str, u32); 3] =
    [("isLocal", trait_flag::LOCAL), ("isDefinition", trait_flag::DEFINITION), ("isOptimized", trait_flag::OPTIMIZED)];
const MOST_WARNINGS: usize = 8;

impl Parser<'_, '_> {
    /// Parses what follows the `!` of the node that will have this handle.
    pub fn debug_node(&mut self, id: NodeId, is_distinct: bool) -> Result<Node> {
        if self.cursor.eat_word("DIExpression") {
            self.cursor.expect(b'(')?;
            let words = self.list(b')', |this| {
                this.named(if this.cursor.word().starts_with(Names::Encodings.prefix()) {
                    Names::Encodings
                } else {
                    Names::Operations
                })
            })?;
            return Ok(self.tables.module.metadata.store_expression(&words));
        }
        let mut record = self.record()?;
        record.words[0] |= u64::from(is_distinct);
        if self.names.detail.is_everything() {
            record.unlisted_part().map_or(Ok(()), |part| self.omit(&part))?;
            return Ok(self.tables.module.metadata.store_record(record));
        }
        let (node, extent) = record.node();
        self.tables.nodes.extents.extend(extent.map(|extent| (id, extent)));
        Ok(node)
    }

    /// Parses the name of a class and its fields.
    pub fn record(&mut self) -> Result<Record> {
        let class = self.cursor.keyword(|word| Class::named(word.as_bytes()));
        let class = class.ok_or_else(|| self.cursor.expected("`{` or a class of debug information"))?;
        let (mut record, mut is_first) = (Record::new(class), true);
        let traits = class.rows.iter().find(|row| row.name == "spFlags");
        if let Some(traits) = traits {
            record.set(traits.at, trait_flag::DEFINITION.into());
        }
        // Each has the position of a size or an offset, and says whether a node stands there.
        let mut extents = Vec::new();
        self.cursor.expect(b'(')?;
        while self.cursor.next_item(std::mem::take(&mut is_first), b')')? {
            let name = self.cursor.keyword(Some).ok_or_else(|| self.cursor.expected("the name of a field"))?;
            self.cursor.expect(b':')?;
            match (class.rows.iter().find(|row| row.name == name), traits) {
                (Some(row), _) if row.form == Form::Extent && !self.cursor.peek().is_ascii_digit() => {
                    extents.push(row.at);
                    record.set(row.at, self.metadata_or_null()?.0.into());
                }
                (Some(row), _) => self.field(&mut record, row)?,
                (_, Some(traits)) if let Some(&(_, bit)) = OLD_TRAITS.iter().find(|row| row.0 == name) => {
                    record.words[traits.at] =
                        record.words[traits.at] & !u64::from(bit) | (self.boolean()? * u64::from(bit));
                }
                (_, Some(traits)) if name == "virtuality" => {
                    record.words[traits.at] |= self.named(Names::Virtualities)?
                }
                _ if class.kind == Kind::Unit && name == "sourceLanguageName" => {
                    record.words[1] = self.named(Names::Dwarf6Languages)? | NAMED_LANGUAGE;
                }
                _ => self.skip_field(class, name)?,
            }
        }
        if !extents.is_empty() {
            record.words[0] |= class.sizes_are_nodes;
            for row in class.rows.iter().filter(|row| row.form == Form::Extent && !extents.contains(&row.at)) {
                record.words[row.at] = self.number_node(record.words[row.at]).0.into();
            }
        }
        Ok(record)
    }

    /// Passes a field that the table lacks, such as one of a vendor's own LLVM.
    fn skip_field(&mut self, class: &Class, name: &str) -> Result<()> {
        let (field, warnings) = (format!("the field `{name}` of `!{}`", class.name), &mut self.tables.warnings);
        self.names.detail.omit(&field)?;
        let warning = format!("{field} is unknown, and is dropped");
        if class.is_complete() && warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        while !matches!(self.cursor.peek(), b',' | b')' | 0) {
            self.cursor.skip()?;
        }
        Ok(())
    }

    fn field(&mut self, record: &mut Record, row: &Row) -> Result<()> {
        let is_number = matches!(self.cursor.peek(), b'-' | b'0'..=b'9');
        let word = match row.form {
            Form::Count | Form::Extent | Form::Signed | Form::Successor | Form::Named(_) if is_number => {
                let number = self.small_integer().ok_or_else(|| self.cursor.expected("a number of at most 64 bits"))?;
                number.wrapping_add((row.form == Form::Successor).into())
            }
            Form::Named(names) => self.named(names)?,
            Form::Set(names) => {
                let mut bits = self.named(names)?;
                while self.cursor.eat(b'|') {
                    bits |= self.named(names)?;
                }
                bits
            }
            Form::Boolean => self.boolean()?,
            Form::SecondBit => record.words[0] & !SECOND_BIT | (self.boolean()? * SECOND_BIT),
            Form::Wide => {
                let first = self.cursor;
                let value = self.cursor.signed_number().or_else(|error| {
                    let low = self.integer(64)?.ok_or(error)?.first().copied().unwrap_or(0);
                    self.omit("an enumerator of over 128 bits")
                        .map(|()| low.into())
                        .map_err(|error| first.locate(error))
                })?;
                let is_narrow = first.word().parse::<i64>().is_ok() || first.word().parse::<u64>().is_ok();
                record.words[WIDTH_AT] = if is_narrow { 64 } else { 128 };
                if !is_narrow {
                    record.set(VALUE_AT + 1, rotate_sign((value >> 64) as i64));
                }
                rotate_sign(value as i64)
            }
            Form::Text => {
                let text = self.cursor.string()?;
                // A file may say that its source is empty, which differs from saying nothing.
                if text.is_empty() && row.name != "source" { 0 } else { self.text_node(text).0.into() }
            }
            Form::Bound if is_number => {
                let bound = self.cursor.signed_number()? as u64;
                let is_generic = record.class.code == fields::GENERIC_SUBRANGE;
                let graph = &mut self.tables.module.metadata;
                if is_generic { graph.add_expression(&[op::CONSTS, bound]) } else { self.number_node(bound) }.0.into()
            }
            Form::Bound | Form::Reference => self.metadata_or_null()?.0.into(),
            Form::Count | Form::Extent | Form::Signed | Form::Successor => {
                return Err(self.cursor.expected("a number"));
            }
        };
        record.set(row.at, word);
        Ok(())
    }

    fn number_node(&mut self, number: u64) -> NodeId {
        let module = &mut self.tables.module;
        let constant = module.constants.number(&module.types, TypeId::I64, &[number]);
        self.constant_node(constant)
    }

    fn boolean(&mut self) -> Result<u64> {
        let value = self.cursor.keyword(|word| word.parse::<bool>().ok());
        value.map(u64::from).ok_or_else(|| self.cursor.expected("`true` or `false`"))
    }

    /// Parses a number, or a name for one.
    fn named(&mut self, names: Names) -> Result<u64> {
        let number = self.cursor.try_number().or_else(|| self.cursor.keyword(|word| names.number(word)));
        number.ok_or_else(|| match names.prefix() {
            "" => self.cursor.expected("a value of this field"),
            prefix => self.cursor.expected(&format!("a number, or a name that starts with `{prefix}`")),
        })
    }
}
