//! Parses the assembly language of LLVM 14 to 23, which may be hostile, into the module that bitcode would give.
//!
//! [`Text::open`] finds where the definitions lie, and parses all but the bodies of functions. [`Lazy::load`] parses
//! those that it is asked for, side by side. Every error has its line and its column.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod debug_nodes;
mod globals;
mod instructions;
mod metadata;
mod numbers;
mod operations;
mod outline;
mod parser;
mod runs;
mod symbols;
mod types;

use std::borrow::Cow;
use std::fmt::Write;

use self::attributes::Place;
use self::cursor::{Cursor, unescape};
use self::outline::Outline;
pub use self::parser::MAX_NESTING;
use self::parser::{Names, Parser, Tables, Target};
use self::runs::{Declared, Unparsed};
use crate::handle::Table;
use crate::ir::{Comdat, ComdatKind, FunctionId, Module, display};
use crate::layout::DataLayout;
use crate::loading::{Budget, Detail, Lazy, Loaded, upgrade};
use crate::metadata::NodeId;
use crate::{Error, Fault, Release, Result};

pub struct Text<'t> {
    names: Names<'t>,
    tables: Tables<'t>,
    declared: Declared,
    bodies: Table<FunctionId, Option<Unparsed>>,
}

/// Strings and comments may hold any bytes. This gives text in which those that are no UTF-8 are escapes.
pub fn as_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text.into()
}

fn explain(mut error: Error) -> Error {
    if error.0.fault == Fault::Invalid {
        error.0.message.insert_str(0, "the input is not valid LLVM IR: ");
    }
    error
}

impl<'t> Text<'t> {
    /// Parses all but the bodies.
    pub fn open(text: &'t str, detail: Detail) -> Result<Box<Self>> {
        let outline = Outline::of(text).map_err(explain)?;
        let mut tables = Tables::new(Module::default(), Budget::for_bytes(text.len()));
        tables.nodes.numbered = vec![NodeId::NONE; outline.nodes.len()];
        let (comdats, attribute_groups, globals) = Default::default();
        let names = Names { text, detail, outline, types: Vec::new(), comdats, attribute_groups, globals };
        let mut opened = Box::new(Self { names, tables, declared: Declared::default(), bodies: Table::default() });
        opened.preamble().and_then(|()| opened.globals()).map_err(explain)?;
        Ok(opened)
    }

    fn parser(&mut self) -> Parser<'_, 't> {
        Parser::new(&self.names, &mut self.tables, 0)
    }

    /// Parses the definitions that can name no global.
    fn preamble(&mut self) -> Result<()> {
        let mut assembly = Vec::new();
        for extent in std::mem::take(&mut self.names.outline.settings) {
            self.parser().definition(extent, |parser| parser.setting(&mut assembly))?;
        }
        self.tables.module.assembly = assembly.into();
        types::define_all(&mut self.names, &mut self.tables)?;
        for (key, extent) in std::mem::take(&mut self.names.outline.comdats) {
            let kind = self.parser().definition(extent, |Parser { cursor, .. }| {
                cursor.expect_word("comdat")?;
                cursor.keyword(ComdatKind::from_keyword).ok_or_else(|| cursor.expected("a kind of comdat"))
            })?;
            let id = self.tables.module.comdats.push(Comdat { name: key.name().into(), kind });
            if self.names.comdats.insert(key, id).is_some() {
                return Err(Cursor { text: self.names.text, at: extent.start }.invalid("the comdat is defined twice"));
            }
        }
        for extent in std::mem::take(&mut self.names.outline.attribute_groups) {
            let (number, set) = self.parser().definition(extent, |parser| {
                let (_, number) = (parser.cursor.expect(b'#')?, parser.cursor.number()?);
                parser.cursor.expect(b'=')?;
                parser.cursor.expect(b'{')?;
                // A group that is defined again grows.
                parser.attributes.push(attributes::Stated::Group(number));
                parser.attributes_at(Place::Function)?;
                let is_closed = parser.cursor.eat(b'}');
                if is_closed {
                    Ok((number, parser.own_attributes()?))
                } else {
                    Err(parser.cursor.expected("an attribute or `}`"))
                }
            })?;
            self.names.attribute_groups.insert(number, set);
        }
        Ok(())
    }

    fn globals(&mut self) -> Result<()> {
        let mut all = Vec::with_capacity(self.names.outline.globals.len());
        for extent in std::mem::take(&mut self.names.outline.globals) {
            let started = self.parser().start_global(extent)?;
            let (name, key) = (started.name, started.name.clone().key()?);
            let is_unnamed = key == cursor::Key::Name(Default::default());
            if self.names.globals.insert(key, started.address).is_some() && !is_unnamed {
                return Err(name.invalid(&format!("{} is defined twice", name.quote())));
            }
            all.push(started);
        }
        let mut parser = Parser::new(&self.names, &mut self.tables, 0);
        for started in all {
            if let (Some(extent), Target::Function(function, _)) =
                (parser.finish_global(&started)?, started.address.target)
            {
                *self.bodies.grown(function) = Some(Unparsed { function, extent, parameters: started.parameters });
            }
        }
        let mut named = indexmap::IndexMap::<String, Vec<NodeId>>::new();
        for &(name, extent) in &self.names.outline.named_metadata {
            let nodes = parser.definition(extent, |parser| {
                parser.cursor.expect(b'!')?;
                parser.cursor.expect(b'{')?;
                parser.settle(|parser| parser.list(b'}', Parser::node))
            })?;
            named.entry(display(&unescape(name)).into_owned()).or_default().extend(nodes);
        }
        self.tables.module.named_metadata = named.into_iter().collect();
        Ok(())
    }

    /// Finds the mistakes in the nodes that nothing leads to. The many locations are left out, since bodies parse them.
    fn check_unused_nodes(&mut self) -> Result<()> {
        let (bound, warnings) = (self.tables.module.metadata.bound(), self.tables.warnings.len());
        self.names.detail = Detail::Meaning;
        let mut parser = self.parser();
        parser.settle(|parser| {
            for (position, extent) in parser.names.outline.nodes.iter().enumerate() {
                if !parser.names.text[extent.start..].starts_with("!DILocation") {
                    parser.numbered_node(position as u32);
                }
            }
            Ok(Vec::new())
        })?;
        self.tables.module.metadata.truncate(bound);
        self.tables.warnings.truncate(warnings);
        Ok(())
    }
}

impl Parser<'_, '_> {
    /// Parses the triple, the data layout, the name of the source file, or a line of module-level assembly.
    fn setting(&mut self, assembly: &mut Vec<u8>) -> Result<()> {
        let (cursor, module) = (&mut self.cursor, &mut self.tables.module);
        if cursor.eat_word("module") {
            cursor.expect_word("asm")?;
            assembly.extend_from_slice(&cursor.string()?);
            if assembly.last().is_some_and(|&last| last != b'\n') {
                assembly.push(b'\n');
            }
            return Ok(());
        }
        cursor.eat_word("target");
        let name = cursor.keyword(|word| matches!(word, "triple" | "datalayout" | "source_filename").then_some(word));
        let name = name.ok_or_else(|| cursor.expected("`triple` or `datalayout`"))?;
        cursor.expect(b'=')?;
        let (first, value) = (*cursor, cursor.string()?);
        match name {
            "triple" => module.triple = display(&value).into_owned(),
            "datalayout" => {
                module.types.set_layout(DataLayout::parse(&display(&value)).map_err(|error| first.locate(error))?)
            }
            _ if self.names.detail.is_everything() => module.source_file = value.into(),
            _ => {}
        }
        Ok(())
    }
}

impl Lazy for Text<'_> {
    fn module(&self) -> &Module {
        &self.tables.module
    }

    fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()> {
        let bodies: Vec<_> = functions.iter().filter_map(|&id| self.bodies.grown(id).take()).collect();
        runs::load(&self.names, &mut self.tables, &mut self.declared, &bodies, threads).map_err(explain)
    }

    fn finish(mut self: Box<Self>) -> Result<Loaded> {
        let detail = self.names.detail;
        self.check_unused_nodes().map_err(explain)?;
        let Tables { mut module, has_bytes, warnings, .. } = self.tables;
        upgrade::finish(
            &mut module,
            detail,
            self.bodies.items().iter().flatten().map(|body| body.function),
            has_bytes,
        )?;
        upgrade::local_statics(&mut module.metadata);
        Ok(Loaded { module, release: Release::CURRENT, warnings })
    }
}
