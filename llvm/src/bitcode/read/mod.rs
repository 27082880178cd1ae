//! Decodes bitcode of LLVM 14 and later, which may be hostile.
//!
//! [`Bitcode::open`] reads all that stands outside functions. [`Lazy::load`] first reads the constants and the metadata at
//! the start of each body that it is asked for. Then the module's tables stand still, so the instructions of those
//! bodies are decoded side by side.

mod attributes;
mod body;
mod constants;
mod container;
mod debug_records;
mod fields;
mod globals;
mod instructions;
mod metadata;
mod opcodes;
mod operands;
mod types;

use std::borrow::Cow;

use self::body::Prelude;
pub use self::container::{Container, Producer};
use super::codes::block;
use crate::bitstream::{Abbreviations, Block, Entry, Record};
use crate::handle::Table;
use crate::ir::{AttributesId, COMPILE_UNITS, ConstantId, FunctionId, Module, Name};
use crate::loading::{Budget, Detail, Lazy, Loaded, upgrade};
use crate::{Error, Release, Result, parallel, room};

/// About as much bitcode as one instruction takes.
const BYTES_PER_INSTRUCTION: usize = 4;

struct Decoder<'b> {
    module: Module,
    detail: Detail,
    /// The producer's release, or LLVM 22 if it names none.
    release: Release,
    strings: &'b [u8],
    abbreviations: Abbreviations,
    budget: Budget,
    /// The tables that records index by number.
    types: types::TypeTable,
    attribute_groups: attributes::Groups,
    attribute_lists: Vec<AttributesId>,
    sections: Vec<Name>,
    bundle_tags: Vec<Name>,
    /// The globals and the module's constants, and after them those of the present function.
    values: constants::Values,
    metadata: metadata::Numbering,
    /// The globals whose initializers or targets are still numbers of values.
    unresolved: globals::Unresolved,
    /// The definitions, in the order of their blocks.
    definitions: Vec<FunctionId>,
    unknown_attributes: Vec<u64>,
    unreadable_debug_info: Option<String>,
}

pub struct Bitcode<'b> {
    decoder: Decoder<'b>,
    producer: Producer,
    /// The block of each body that is not decoded yet.
    blocks: Table<FunctionId, Option<Block<'b>>>,
}

impl<'b> Bitcode<'b> {
    /// Decodes all but the bodies.
    pub fn open(container: &Container<'b>, detail: Detail) -> Result<Box<Self>> {
        let bytes = container.module.bits_left() / 8 + container.strings.len();
        let mut decoder = Decoder {
            module: Module::with_room_for(bytes),
            detail,
            release: container.producer.release().unwrap_or(Release::CURRENT),
            strings: container.strings,
            abbreviations: Abbreviations::default(),
            budget: Budget::for_bytes(bytes),
            types: Default::default(),
            attribute_groups: room::usual_map(),
            attribute_lists: vec![AttributesId::NONE],
            sections: vec![Name::default()],
            bundle_tags: Vec::new(),
            values: Default::default(),
            metadata: Default::default(),
            unresolved: Default::default(),
            definitions: Vec::new(),
            unknown_attributes: Vec::new(),
            unreadable_debug_info: None,
        };
        let bodies =
            decoder.module_block(container.module.clone()).map_err(|error| container.producer.explain(error))?;
        let mut blocks = Table::filled(None, decoder.module.functions.len());
        for (&function, block) in decoder.definitions.iter().zip(bodies) {
            blocks[function] = Some(block);
        }
        Ok(Box::new(Self { decoder, producer: container.producer.clone(), blocks }))
    }
}

impl Lazy for Bitcode<'_> {
    fn module(&self) -> &Module {
        &self.decoder.module
    }

    fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()> {
        let blocks: Vec<_> = functions.iter().filter_map(|&id| Some((id, self.blocks[id].take()?))).collect();
        let size = blocks.iter().map(|(_, block)| block.bits_left() / 8).sum::<usize>();
        let threads = parallel::threads_for(size / BYTES_PER_INSTRUCTION, threads);
        self.decoder.bodies(blocks, threads).map_err(|error| self.producer.explain(error))
    }

    fn finish(self: Box<Self>) -> Result<Loaded> {
        let Decoder { mut module, detail, release, types, unknown_attributes, unreadable_debug_info, .. } =
            self.decoder;
        let unloaded = self.blocks.iter().filter(|(_, block)| block.is_some()).map(|(id, _)| id);
        upgrade::finish(&mut module, detail, unloaded, types.has_bytes)?;
        if !detail.is_everything() {
            upgrade::local_statics(&mut module.metadata);
        }
        let (producer, mut warnings) = (self.producer.0.escape_debug(), Vec::new());
        if !unknown_attributes.is_empty() {
            let codes: Vec<_> = unknown_attributes.iter().map(u64::to_string).collect();
            warnings.push(format!("`{producer}` wrote unknown attributes, which are dropped: {}", codes.join(", ")));
        }
        if let Some(reason) = unreadable_debug_info {
            if module.named(COMPILE_UNITS).is_some() {
                warnings
                    .push(format!("the debug information from `{producer}` cannot be read, and is dropped: {reason}"));
            }
            module.strip_debug_info();
        }
        Ok(Loaded { module, release: release.clamp(Release::CURRENT, Release::NEWEST), warnings })
    }
}

impl<'b> Decoder<'b> {
    /// Gives the blocks of the function bodies.
    fn module_block(&mut self, mut module: Block<'b>) -> Result<Vec<Block<'b>>> {
        let (mut record, mut bodies) = (Record::default(), Vec::new());
        loop {
            let start = module.byte();
            match module.next(&self.abbreviations, &mut record) {
                Ok(Entry::End) => break,
                Ok(Entry::Record) => self.module_record(&record),
                Ok(Entry::Block(inner)) if inner.id == block::FUNCTION => {
                    bodies.push(inner);
                    Ok(())
                }
                Ok(Entry::Block(inner)) => self.inner_block(inner),
                Err(error) => Err(error),
            }
            .map_err(|error| error.at_byte(start))?;
        }
        self.resolve_globals()?;
        if bodies.len() != self.definitions.len() {
            return Err(Error::malformed("the number of function bodies is not that of the definitions"));
        }
        Ok(bodies)
    }

    fn inner_block(&mut self, mut inner: Block<'b>) -> Result<()> {
        match inner.id {
            block::INFO => self.abbreviations = inner.into_abbreviations()?,
            block::TYPES => self.type_block(inner)?,
            block::ATTRIBUTE_GROUPS | block::ATTRIBUTE_LISTS => self.records(inner, Self::attribute_record)?,
            block::CONSTANTS => self.constant_block(inner)?,
            block::METADATA | block::METADATA_KINDS => self.metadata_block(inner)?,
            block::SYNC_SCOPES => {
                let scopes = &mut self.module.sync_scopes;
                let known = std::mem::take(scopes).len();
                inner.for_each_record(&self.abbreviations, |record| {
                    scopes.push(record.string_from(0));
                    Ok(())
                })?;
                if scopes.len() < known {
                    return Err(Error::malformed("the list of scopes is too short"));
                }
            }
            block::BUNDLE_TAGS if self.detail.is_everything() => self.records(inner, |this, record| {
                this.bundle_tags.push(record.bytes_from(0).into());
                Ok(())
            })?,
            block::NAMES | block::USE_LISTS | block::BUNDLE_TAGS | block::SUMMARY | block::FULL_SUMMARY => {}
            id => return Err(Error::unknown("a block", id.into())),
        }
        Ok(())
    }

    /// Calls `visit` with each record of a block. Such a block has no use for the abbreviations of others.
    fn records(
        &mut self,
        mut block: Block<'b>,
        mut visit: impl FnMut(&mut Self, &Record<'b>) -> Result<()>,
    ) -> Result<()> {
        block.for_each_record(&Abbreviations::default(), |record| visit(self, record))
    }

    fn bodies(&mut self, blocks: Vec<(FunctionId, Block<'b>)>, threads: usize) -> Result<()> {
        let mut preludes = Vec::with_capacity(blocks.len());
        for (function, block) in blocks {
            let prelude = self.prelude(function, block);
            preludes.push(prelude.map_err(|error| error.in_function(&self.module.functions[function].name))?);
        }

        // LLVM lists every type that an instruction has. With other producers' bitcode, a body may have to add one.
        let shared = |prelude: &Prelude<'b>| {
            let mut types = Cow::Borrowed(&self.module.types);
            Some(self.body(prelude, &mut types, false)).filter(|body| !matches!(body, Ok(None)))
        };
        let mut bodies = parallel::map(&preludes, threads, shared);
        let mut types = Cow::Borrowed(&self.module.types);
        for (body, prelude) in bodies.iter_mut().zip(&preludes) {
            body.get_or_insert_with(|| self.body(prelude, &mut types, true));
        }
        if let Cow::Owned(types) = types {
            self.module.types = types;
        }
        for (body, prelude) in bodies.into_iter().flatten().zip(&preludes) {
            let function = &mut self.module.functions[prelude.function];
            if let Some(body) = body.map_err(|error| error.in_function(&function.name))? {
                body.install(function);
            }
        }
        Ok(())
    }

    fn attribute_list(&self, number: u64) -> Result<AttributesId> {
        numbered(&self.attribute_lists, number, "a list of attributes")
    }

    fn constant(&self, number: u64) -> Result<ConstantId> {
        self.values.constant(number).ok_or_else(|| missing("a constant"))
    }
}

#[inline(always)]
fn numbered<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T> {
    usize::try_from(number).ok().and_then(|index| table.get(index)).copied().ok_or_else(|| missing(what))
}

#[cold]
fn missing(what: &str) -> Error {
    Error::malformed(format!("a record names {what} that does not exist"))
}

/// An alignment is stored as one more than its logarithm, or as 0 for none.
#[inline(always)]
fn alignment_log2(field: u64) -> Result<Option<u8>> {
    if field > 33 { Err(Error::malformed("an alignment is too large")) } else { Ok((field as u8).checked_sub(1)) }
}
