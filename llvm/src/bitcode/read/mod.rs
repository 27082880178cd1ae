//! Decodes bitcode of LLVM 14 and later, which may be hostile.
//!
//! [`Lazy::open`] reads all that stands outside functions. [`Lazy::load`] first reads the constants and the metadata at
//! the start of each body that it is asked for. Then the module's tables stand still, so the instructions of those
//! bodies are decoded side by side.

mod attributes;
mod body;
mod constants;
mod container;
mod globals;
mod instructions;
mod metadata;
mod opcodes;
mod types;
mod upgrade;

use std::borrow::Cow;

use self::body::Prelude;
pub use self::container::{Container, Producer};
use super::codes::block;
use crate::bitstream::{Abbreviations, Block, Entry, Record};
use crate::handle::Table;
use crate::ir::{AttributesId, ConstantId, FunctionId, Linkage, Module, Name};
use crate::{Error, Fault, Feature, Result, parallel};

/// About as much bitcode as one instruction takes.
const BYTES_PER_INSTRUCTION: usize = 4;

pub struct Decoded {
    /// The types of its instructions are checked. The verifier has not run yet.
    pub module: Module,
    pub producer: Producer,
    /// The codes of the attributes that were dropped because no known release has them.
    pub unknown_attributes: Vec<u64>,
    /// Why the debug information was dropped, if it was.
    pub unreadable_debug_info: Option<String>,
}

/// Bounds what a few bits can make the decoder copy, such as the parameters of a function type for each function.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, items: usize) -> Result<()> {
        let exceeded =
            || Error::new(Fault::Limit, "the bitcode unpacks to more than the limit of 16 items for each byte");
        self.0 = self.0.checked_sub(items).ok_or_else(exceeded)?;
        Ok(())
    }
}

struct Decoder<'b> {
    module: Module,
    strings: &'b [u8],
    abbreviations: Abbreviations,
    budget: Budget,
    /// The tables that records index by number.
    types: types::TypeTable,
    attribute_groups: attributes::Groups,
    attribute_lists: Vec<AttributesId>,
    sections: Vec<Name>,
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

/// A module whose bodies are decoded only when they are asked for.
pub struct Lazy<'b> {
    decoder: Decoder<'b>,
    producer: Producer,
    /// The block of each body that is not decoded yet.
    blocks: Table<FunctionId, Option<Block<'b>>>,
}

/// Decodes the whole module of a container, with at most so many threads; 0 stands for all cores.
pub fn decode(container: &Container, threads: usize) -> Result<Decoded> {
    let mut lazy = Lazy::open(container)?;
    lazy.load(&lazy.module().functions.handles().collect::<Vec<_>>(), threads)?;
    Ok(lazy.finish())
}

impl<'b> Lazy<'b> {
    /// Decodes all but the bodies.
    pub fn open(container: &Container<'b>) -> Result<Self> {
        let size = container.module.bits_left() / 8;
        let mut decoder = Decoder {
            module: Module::default(),
            strings: container.strings,
            abbreviations: Abbreviations::default(),
            budget: Budget((1 << 20) + 16 * (size + container.strings.len())),
            types: Default::default(),
            attribute_groups: Default::default(),
            attribute_lists: vec![AttributesId::NONE],
            sections: vec![Name::default()],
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
        Ok(Self { decoder, producer: container.producer.clone(), blocks })
    }

    /// Gives the module so far. A definition that is not loaded has an empty body.
    pub fn module(&self) -> &Module {
        &self.decoder.module
    }

    pub fn producer(&self) -> &Producer {
        &self.producer
    }

    /// Decodes the bodies of those functions that have one, with at most so many threads; 0 stands for all cores.
    pub fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()> {
        let blocks: Vec<_> = functions.iter().filter_map(|&id| Some((id, self.blocks[id].take()?))).collect();
        let size = blocks.iter().map(|(_, block)| block.bits_left() / 8).sum::<usize>();
        let threads = parallel::threads_for(size / BYTES_PER_INSTRUCTION, threads);
        self.decoder.bodies(blocks, threads).map_err(|error| self.producer.explain(error))
    }

    /// A definition that was never loaded becomes a declaration.
    pub fn finish(self) -> Decoded {
        let Decoder { mut module, unknown_attributes, mut unreadable_debug_info, .. } = self.decoder;
        for (id, _) in self.blocks.iter().filter(|(_, block)| block.is_some()) {
            (module.functions[id].is_defined, module.functions[id].linkage) = (false, Linkage::External);
        }
        upgrade::intrinsics(&mut module);
        if self.producer.release().is_none_or(|release| release.has(Feature::LocalStatics)) {
            upgrade::local_statics(&mut module.metadata);
        }
        if unreadable_debug_info.is_some() {
            unreadable_debug_info = unreadable_debug_info.filter(|_| module.named(crate::ir::COMPILE_UNITS).is_some());
            module.strip_debug_info();
        }
        Decoded { module, producer: self.producer, unknown_attributes, unreadable_debug_info }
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
                scopes.clear();
                inner.for_each_record(&self.abbreviations, |record| {
                    scopes.push(record.string_from(0));
                    Ok(())
                })?;
            }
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

#[inline]
fn numbered<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T> {
    usize::try_from(number).ok().and_then(|index| table.get(index)).copied().ok_or_else(|| missing(what))
}

#[cold]
fn missing(what: &str) -> Error {
    Error::malformed(format!("a record names {what} that does not exist"))
}

/// An alignment is stored as one more than its logarithm, or as 0 for none.
#[inline]
fn alignment_log2(field: u64) -> Result<Option<u8>> {
    if field > 33 { Err(Error::malformed("an alignment is too large")) } else { Ok((field as u8).checked_sub(1)) }
}
