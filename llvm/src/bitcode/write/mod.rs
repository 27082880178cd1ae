//! Encodes a module that [`crate::downgrade`] has prepared for a release.
//!
//! All constants and all metadata of general use are the module's, so a body depends only on numbers that are fixed
//! beforehand, and the bodies are encoded side by side.

mod attributes;
mod body;
mod constants;
mod metadata;
mod types;

use indexmap::IndexSet;

use super::MAGIC;
use super::codes::{
    ALIAS_SYMBOL, FUNCTION_SYMBOL, POINTER_TO_ADDRESS, SymbolFields, VARIABLE_SYMBOL, block, identification,
    module as code,
};
use crate::bitstream::{Encoding, FIRST_ABBREVIATION, Writer};
use crate::handle::Table;
use crate::ir::{AttributesId, Cast, ConstantId, ConstantKind, Flags, Function, FunctionId, Module, Symbol, TypeId};
use crate::usage::Usage;
use crate::{Release, parallel};

/// Enough for the abbreviations of any block but a function's.
const WIDTH: u32 = 3;
const BLOB: u32 = 1;

struct Encoder<'m> {
    module: &'m Module,
    release: Release,
    usage: Usage,
    /// The number of each thing in the bitcode.
    types: Table<TypeId, u32>,
    functions: Table<FunctionId, u32>,
    constants: Table<ConstantId, u32>,
    attributes: Table<AttributesId, u32>,
    /// One more than the number of each node, or 0.
    nodes: Vec<u32>,
    value_count: u32,
    node_count: u32,
    bundle_tags: IndexSet<&'m [u8]>,
    /// Those of [`crate::downgrade::DEBUG_FUNCTIONS`], for a release that has no debug records.
    debug_functions: [Option<FunctionId>; 2],
}

/// Encodes with at most so many threads; 0 stands for all cores.
pub fn encode(module: &Module, release: Release, threads: usize) -> Vec<u8> {
    let find = |name: &str| module.functions.iter().rev().find(|(_, it)| *it.name == *name.as_bytes()).map(|row| row.0);
    let mut encoder = Encoder {
        module,
        release,
        usage: Usage::of(module, threads),
        types: Table::filled(0, module.types.all().len()),
        functions: Table::filled(0, module.functions.len()),
        constants: Table::filled(0, module.constants.len()),
        attributes: Table::filled(0, module.attributes.len()),
        nodes: vec![0; module.metadata.bound()],
        value_count: 0,
        node_count: 0,
        bundle_tags: module.functions.items().iter().flat_map(|it| &it.body.extras).map(|it| &*it.tag).collect(),
        debug_functions: crate::downgrade::DEBUG_FUNCTIONS.map(find),
    };
    let mut names = Vec::new();
    let content = encoder.module_block(&mut names, threads);

    let mut file = Writer::with_capacity(2, content.byte_count() + names.len() + 256);
    for &byte in MAGIC.iter() {
        file.fixed(byte.into(), 8);
    }
    let mut producer = Writer::new(WIDTH);
    producer.text_record(identification::PRODUCER, &[], format!("LLVM{}.0.0-spivot", release.0).as_bytes());
    producer.record(identification::EPOCH, &[0]);
    file.block(block::IDENTIFICATION, producer);
    file.block(block::MODULE, content);
    let mut table = Writer::new(WIDTH);
    table.define_abbreviation(&[Encoding::Literal(BLOB.into()), Encoding::Blob]);
    table.abbreviated(FIRST_ABBREVIATION, &[]);
    table.blob(&names);
    file.block(block::STRING_TABLE, table);
    file.into_bytes()
}

fn cast_code(cast: Cast, flags: Flags) -> u64 {
    if flags.contains(Flags::ADDRESS_ONLY) { POINTER_TO_ADDRESS } else { cast as u64 }
}

/// An alignment is stored as one more than its logarithm, or as 0 for none.
fn alignment_field(bytes: u64) -> u64 {
    bytes.checked_ilog2().map_or(0, |log2| log2 + 1).into()
}

impl<'m> Encoder<'m> {
    fn module_block(&mut self, names: &mut Vec<u8>, threads: usize) -> Writer {
        let (module, mut out) = (self.module, Writer::new(WIDTH));
        out.record(code::VERSION, &[2]);
        out.block(block::INFO, body::abbreviations());
        out.block(block::TYPES, self.type_block());
        self.attribute_blocks(&mut out);
        out.text_record(code::TRIPLE, &[], module.triple.as_bytes());
        out.text_record(code::DATA_LAYOUT, &[], module.types.layout().text.as_bytes());
        for (code, text) in [(code::ASSEMBLY, &module.assembly), (code::SOURCE_FILE, &module.source_file)] {
            if !text.is_empty() {
                out.text_record(code, &[], text);
            }
        }
        self.number_values();
        self.globals(&mut out, names);
        out.block(block::CONSTANTS, self.constant_block());
        self.metadata_blocks(&mut out);
        if !self.bundle_tags.is_empty() {
            let mut tags = Writer::new(WIDTH);
            for tag in &self.bundle_tags {
                tags.text_record(1, &[], tag);
            }
            out.block(block::BUNDLE_TAGS, tags);
        }
        let mut scopes = Writer::new(WIDTH);
        for scope in module.sync_scopes.iter() {
            scopes.text_record(1, &[], scope.as_bytes());
        }
        out.block(block::SYNC_SCOPES, scopes);

        let definitions = module.functions.items().iter().filter(|function| function.is_defined);
        let threads = parallel::threads_for(module.instruction_count(), threads);
        let bodies = parallel::map(definitions, threads, |function| self.function_block(function));
        out.reserve(bodies.iter().map(|body| body.byte_count() + 16).sum());
        for body in bodies {
            out.block(block::FUNCTION, body);
        }
        out
    }

    fn used_functions(&self) -> impl Iterator<Item = (FunctionId, &'m Function)> {
        self.module.functions.iter().filter(|&(id, _)| self.usage.functions[id])
    }

    /// Variables come first, then functions, aliases and constants.
    fn number_values(&mut self) {
        let (module, mut next) = (self.module, self.module.variables.len() as u32..);
        for id in module.functions.handles().filter(|&id| self.usage.functions[id]) {
            self.functions[id] = next.next().unwrap_or_default();
        }
        let first_alias = next.start;
        next.start += module.aliases.len() as u32;
        for (id, constant) in module.constants.iter().filter(|&(id, _)| self.usage.constants[id]) {
            self.constants[id] = match constant.kind {
                ConstantKind::Variable(variable) => variable.0,
                ConstantKind::Function(function) => self.functions[function],
                ConstantKind::Alias(position) => first_alias + position,
                _ => next.next().unwrap_or_default(),
            };
        }
        self.value_count = next.start;
    }

    fn globals(&self, out: &mut Writer, names: &mut Vec<u8>) {
        const HAS_TYPE: u64 = 2;
        let module = self.module;
        let mut record =
            |out: &mut Writer, code, name: &[u8], fields: &[u64], symbol: Option<(Symbol, &SymbolFields)>| {
                let mut fields = [&[names.len() as u64, name.len() as u64], fields].concat();
                if let Some((symbol, at)) = symbol {
                    fields.resize(fields.len().max(at.dso_local + 1), 0);
                    fields[at.visibility] = symbol.visibility as u64;
                    fields[at.unnamed_address] = symbol.unnamed_address as u64;
                    fields[at.dll_storage] = symbol.dll_storage as u64;
                    fields[at.dso_local] = symbol.is_dso_local.into();
                    if let Some((index, comdat)) = at.comdat.zip(symbol.comdat) {
                        fields[index] = u64::from(comdat.0) + 1;
                    }
                }
                out.record(code, &fields);
                names.extend_from_slice(name);
            };
        for comdat in module.comdats.items() {
            record(out, code::COMDAT, &comdat.name, &[comdat.kind as u64], None);
        }
        let mut sections = IndexSet::from([&b""[..]]);
        sections.extend(module.variables.items().iter().map(|variable| &*variable.section));
        sections.extend(self.used_functions().map(|(_, function)| &*function.section));
        for section in sections.iter().skip(1) {
            out.text_record(code::SECTION, &[], section);
        }
        let section = |name: &[u8]| sections.get_index_of(name).unwrap_or(0) as u64;
        for (_, variable) in module.variables.iter() {
            #[rustfmt::skip]
            let fields = [
                self.ty(variable.ty),
                u64::from(variable.space) << 2 | HAS_TYPE | u64::from(variable.is_constant),
                variable.initializer.map_or(0, |initializer| u64::from(self.constants[initializer]) + 1),
                variable.linkage as u64,
                alignment_field(variable.alignment), section(&variable.section), 0, variable.thread_local as u64, 0,
                variable.is_externally_initialized.into(), 0, 0, self.attributes[variable.attributes].into(),
            ];
            record(out, code::VARIABLE, &variable.name, &fields, Some((variable.symbol, &VARIABLE_SYMBOL)));
        }
        for (_, function) in self.used_functions() {
            let mut fields = [0; 17];
            fields[..7].copy_from_slice(&[
                self.ty(function.signature),
                function.convention.0.into(),
                function.is_declaration().into(),
                function.linkage as u64,
                self.attributes[function.attributes].into(),
                alignment_field(function.alignment),
                section(&function.section),
            ]);
            fields[16] = function.space.into();
            record(out, code::FUNCTION, &function.name, &fields, Some((function.symbol, &FUNCTION_SYMBOL)));
        }
        for alias in &module.aliases {
            let space = module.types.space(module.constants[alias.target].ty).unwrap_or(0);
            let fields = [self.ty(alias.ty), space.into(), self.constants[alias.target].into(), alias.linkage as u64];
            record(out, code::ALIAS, &alias.name, &fields, Some((alias.symbol, &ALIAS_SYMBOL)));
        }
    }

    #[inline]
    fn ty(&self, ty: TypeId) -> u64 {
        self.types[ty].into()
    }
}
