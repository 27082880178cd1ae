//! Puts the module together from [`Code`].
//!
//! One pass goes through the code in order. It gives each result its number, and writes everything but the ordinary
//! instructions of bodies. Those are most of a module, and are then written side by side, straight into the output.

mod annotations;
mod auxdata;
mod environment;
mod functions;
mod interface;
mod limits;

use spivot_common::conventions::vendors::amd;
use spivot_common::spirv::{AddressingModel, Capability, MAGIC_NUMBER, MemoryModel, Op, Version};
use spivot_common::{Error, Result, Warning};
use spivot_llvm::{ir, parallel};

use self::functions::Definition;
use crate::code::Code;
use crate::debug::DebugWriter;
use crate::emitter::{Emitter, Section, with_text};
use crate::{Options, debug};

/// No number is registered for spivot yet.
const GENERATOR: u32 = 0;

/// The module may be used only if nothing is added to `missing`.
pub fn assemble(
    module: &ir::Module,
    code: &mut Code,
    options: &Options,
    missing: &mut Vec<Error>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<u8>> {
    let mut assumed_version = if options.keep_hints { options.target.max_version } else { Version::V1_0 };
    let plan = debug::Plan::of(module, options);
    loop {
        let mut emitter = Emitter::new(module, code, options, assumed_version);
        let definitions = emitter.emit_module(plan.as_ref())?;
        // A hint that was dropped comes back if something else has raised the version.
        assumed_version = assumed_version.max(emitter.needs.version());
        if emitter.missed_version.is_none_or(|missed| missed > assumed_version) {
            warnings.extend(auxdata::lost(module, options));
            warnings.extend(limits::exceeded(&emitter));
            let bytes = emitter.bytes(&definitions);
            missing.extend(emitter.unmet_demands(&bytes, &definitions)?);
            return Ok(bytes);
        }
    }
}

impl<'a> Emitter<'a> {
    fn emit_module(&mut self, plan: Option<&'a debug::Plan>) -> Result<Vec<Definition>> {
        for position in 0..self.code.needs.len() {
            self.needs.add(self.code.needs[position])?;
        }
        self.emit_roots()?;
        let mut debug = plan.map(|plan| DebugWriter::begin(self, plan)).transpose()?;
        let definitions = self.emit_functions(&mut debug)?;
        if let Some(debug) = debug {
            debug.finish(self);
        }
        self.emit_auxdata()?;
        self.emit_modes()?;
        self.emit_source()?;
        self.emit_decorations(false)?;
        if self.code.entry_points.is_empty() {
            self.needs.capability(Capability::Linkage)?;
        }
        self.needs.settle()?;
        self.emit_decorations(true)?;
        self.emit_entry_points(&definitions)?;
        self.emit_names()?;
        let addressing = if self.module.types.pointer_bits == 32 {
            AddressingModel::Physical32
        } else {
            AddressingModel::Physical64
        };
        self.write(Section::MemoryModel, Op::MemoryModel, &[addressing.0, MemoryModel::OpenCL.0])?;
        for capability in self.needs.capabilities().collect::<Vec<_>>() {
            self.write(Section::Needs, Op::Capability, &[capability.0])?;
        }
        for extension in self.needs.extensions().collect::<Vec<_>>() {
            self.write(Section::Needs, Op::Extension, &with_text(&[], extension.as_bytes()))?;
        }
        Ok(definitions)
    }

    fn bytes(&self, definitions: &[Definition]) -> Vec<u8> {
        let generator = GENERATOR | if amd::is_target(&self.module.triple) { amd::GENERATOR_VERSION } else { 0 };
        let header = [MAGIC_NUMBER, self.needs.version().word(), generator, self.bound(), 0];
        let sections = self.sections();
        let deferred: usize = definitions.iter().map(|definition| definition.deferred_words).sum();
        let mut words = vec![[0; 4]; header.len() + sections.iter().map(Vec::len).sum::<usize>() + deferred];
        let mut out = Cursor(&mut words);
        out.extend(&header);
        for section in &sections[..Section::Definitions as usize] {
            out.extend(section);
        }
        let jobs: Vec<_> =
            definitions.iter().map(|definition| (definition, out.split_off(definition.words()))).collect();
        let threads = parallel::threads_for_a_glance(self.code.len(), self.options.threads);
        parallel::map(jobs, threads, |(definition, out)| self.write_definition(definition, out));
        out.extend(&sections[Section::Trailing as usize]);
        words.into_flattened()
    }
}

/// The part of the output that is still to be written.
struct Cursor<'w>(&'w mut [[u8; 4]]);

impl Cursor<'_> {
    fn split_off(&mut self, words: usize) -> Self {
        Self(self.0.split_off_mut(..words).expect("the words were counted"))
    }

    fn extend(&mut self, words: &[u32]) {
        for (out, word) in self.split_off(words.len()).0.iter_mut().zip(words) {
            *out = word.to_le_bytes();
        }
    }
}
