//! Finds where each definition of a module starts and ends, without parsing it.
//!
//! Any definition may name one that comes later, so the parser takes them by kind, and not in the order of the text.

use super::cursor::{Cursor, Key};
use super::symbols::Symbols;
use crate::Result;

/// The part of the text that holds a definition, without the name and the `=` before it.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub struct Outline<'t> {
    /// These are the lines that start with `target`, `source_filename` or `module`.
    pub settings: Vec<Extent>,
    pub types: Vec<(Key<'t>, Extent)>,
    /// Maps the name of each type to its position in `types`.
    pub type_positions: Symbols<'t, u32>,
    pub comdats: Vec<(Key<'t>, Extent)>,
    pub attribute_groups: Vec<Extent>,
    /// Each starts with its name, or with `define` or `declare`.
    pub globals: Vec<Extent>,
    pub named_metadata: Vec<(&'t str, Extent)>,
    pub nodes: Vec<Extent>,
    /// Maps the number of each node to its position in `nodes`.
    pub node_positions: Symbols<'t, u32>,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Result<Self> {
        let (mut outline, mut cursor) = (Self::default(), Cursor::new(text));
        while !cursor.is_at_end() {
            outline.add_definition(&mut cursor)?;
        }
        Ok(outline)
    }

    fn add_definition(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let first = *cursor;
        let defined_twice = || Err(first.invalid(&format!("{} is defined twice", first.quote())));
        let whole = |extent| Extent { start: first.at, ..extent };
        match (cursor.peek(), cursor.word()) {
            (b'!', _) if !cursor.byte(1).is_ascii_digit() => {
                self.named_metadata.push((cursor.metadata_name(), after_equals(cursor)?));
            }
            (b'!', _) => {
                if self.node_positions.insert(cursor.key()?, self.nodes.len() as u32).is_some() {
                    return defined_twice();
                }
                self.nodes.push(after_equals(cursor)?);
            }
            (b'%', _) => {
                let key = cursor.key()?;
                if self.type_positions.insert(key.clone(), self.types.len() as u32).is_some() {
                    return defined_twice();
                }
                self.types.push((key, after_equals(cursor)?));
            }
            (b'$', _) => self.comdats.push((cursor.key()?, after_equals(cursor)?)),
            (b'@', _) => self.globals.push(cursor.key().and_then(|_| after_equals(cursor)).map(whole)?),
            // The summary for link-time optimisation and the order of uses do not bear on a module's meaning.
            (b'^', _) => _ = cursor.key().and_then(|_| after_equals(cursor))?,
            (_, "uselistorder" | "uselistorder_bb") => _ = after_word(cursor)?,
            (_, "define" | "declare") => self.globals.push(whole(after_word(cursor)?)),
            (_, "attributes") => self.attribute_groups.push(after_word(cursor)?),
            (_, "target" | "source_filename" | "module") => self.settings.push(whole(after_word(cursor)?)),
            _ => return Err(cursor.expected("a definition, such as `define`, `declare` or `@name =`")),
        }
        Ok(())
    }

    /// Tells whether the text has opaque pointers or target types, which no release with typed pointers has.
    pub fn has_modern_types(text: &str) -> bool {
        let mut cursor = Cursor::new(text);
        while !cursor.is_at_end() {
            if cursor.eat_word("ptr") && cursor.peek() != b':' || cursor.eat_word("target") && cursor.peek() == b'(' {
                return true;
            }
            let passed = match cursor.peek() {
                b'(' | b'[' | b'{' => {
                    cursor.advance(1);
                    Ok(())
                }
                b'%' | b'@' => cursor.key().map(drop),
                _ => cursor.skip().map(drop),
            };
            if passed.is_err() {
                break;
            }
        }
        false
    }
}

fn after_equals(cursor: &mut Cursor) -> Result<Extent> {
    cursor.expect(b'=')?;
    rest_of_definition(cursor)
}

fn after_word(cursor: &mut Cursor) -> Result<Extent> {
    cursor.skip()?;
    rest_of_definition(cursor)
}

fn rest_of_definition(cursor: &mut Cursor) -> Result<Extent> {
    let start = cursor.at;
    loop {
        let mut next = *cursor;
        let starts_another = match (cursor.peek(), cursor.word()) {
            (0, _) => true,
            (b'!', _) => !next.metadata_name().is_empty() && next.peek() == b'=',
            (b'%' | b'@' | b'$' | b'^', _) => next.key().map(|_| next.peek() == b'=')?,
            (_, "target") => next.skip().map(|_| next.peek() != b'(')?,
            (_, "module") => next.skip().map(|_| next.word() == "asm")?,
            (_, "define" | "declare" | "attributes" | "source_filename" | "uselistorder" | "uselistorder_bb") => true,
            _ => next.skip().map(|_| false)?,
        };
        if starts_another {
            return Ok(Extent { start, end: cursor.at });
        }
        *cursor = next;
    }
}
