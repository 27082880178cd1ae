//! Functions and their instructions.

use std::ops::Range;

use spivot_common::spirv::grammar::set_bits;
use spivot_common::spirv::{LoopControl, Op};
use spivot_common::{Error, Result};
use spivot_llvm::ir;

use super::Cursor;
use crate::code::{Function, Id, Operand, Operands, Type, pseudo};
use crate::debug::DebugWriter;
use crate::emitter::{Emitter, Overview, Section, Words};

/// A function with a body, of which [`Section::Definitions`] holds only the words around the ordinary instructions.
pub struct Definition {
    /// Its position in `code.functions`.
    pub function: usize,
    /// Those of its [`Overview`].
    pub leads: Vec<(Id, Op)>,
    /// The part of the section `Definitions` that holds what is written of it already.
    written: Range<usize>,
    /// Where words of the section stand in the body.
    breaks: Vec<Break>,
    /// The words of its ordinary instructions, which are written later, straight into the output.
    pub deferred_words: usize,
}

/// The section's words up to `end` come before the instruction at `position`, or in its place.
struct Break {
    position: usize,
    end: usize,
}

impl Definition {
    pub fn words(&self) -> usize {
        self.written.len() + self.deferred_words
    }
}

/// Whether the instruction's words do not follow from the instruction alone.
#[inline]
fn is_written_early(op: Op) -> bool {
    op == pseudo::DEBUG_RECORD || op == Op::LoopMerge
}

impl<'a> Emitter<'a> {
    pub(super) fn emit_functions(&mut self, debug: &mut Option<DebugWriter<'a>>) -> Result<Vec<Definition>> {
        let overviews = self.overviews();
        let functions = std::mem::take(&mut self.code.functions);
        let mut definitions = Vec::new();
        for (position, (function, overview)) in functions.iter().zip(overviews).enumerate() {
            if function.body.is_empty() {
                continue;
            }
            let definition = self.emit_definition(position, function, overview, debug.as_mut());
            definitions.push(definition.map_err(|error| match function.source {
                Some(source) => error.in_function(ir::display(&self.module.functions[source].name)),
                None => error,
            })?);
        }
        for import in functions.iter().filter(|function| function.body.is_empty()) {
            if self.number(import.id).is_some() {
                self.emit_header(import, Section::Declarations)?;
                self.write(Section::Declarations, Op::FunctionEnd, &[])?;
            }
        }
        self.code.functions = functions;
        Ok(definitions)
    }

    fn emit_header(&mut self, function: &Function, section: Section) -> Result<()> {
        let types = [function.id].iter().chain(&function.parameters).map(|&one| self.code.ty(one)).collect();
        let signature = self.code.types.intern(Type::Function(types));
        let (op, mut words) = self.words_of(function.id)?;
        words.push(self.ty(signature)?);
        self.write(section, op, &words)?;
        for &parameter in &function.parameters {
            let (op, words) = self.words_of(parameter)?;
            self.write(section, op, &words)?;
        }
        Ok(())
    }

    fn emit_definition(
        &mut self,
        index: usize,
        function: &Function,
        Overview { routines, leads }: Overview,
        mut debug: Option<&mut DebugWriter<'a>>,
    ) -> Result<Definition> {
        let written = |this: &Self| this.sections()[Section::Definitions as usize].len();
        let start = written(self);
        self.emit_header(function, Section::Definitions)?;
        if let Some(writer) = &mut debug
            && !writer.begin_function(self, function)?
        {
            debug = None;
        }
        let (mut breaks, mut deferred_words, mut end) = (Vec::new(), 0, start);
        let mut position = 0;
        while let Some(&id) = function.body.get(position) {
            deferred_words +=
                self.emit_instruction(id, debug.as_deref_mut()).map_err(|error| match function.source {
                    Some(source) => self.code[id].place.locate(error, self.module, &self.module.functions[source]),
                    None => error,
                })?;
            if written(self) != end {
                end = written(self);
                breaks.push(Break { position, end });
            }
            position += 1;
            if debug.is_none() {
                let (count, words) = self.number_routines(&function.body[position..], &routines[position..]);
                (position, deferred_words) = (position + count, deferred_words + words);
            }
        }
        self.write(Section::Definitions, Op::FunctionEnd, &[])?;
        Ok(Definition { function: index, leads, written: start..written(self), breaks, deferred_words })
    }

    /// Returns the number of words that are left to [`Self::write_definition`].
    fn emit_instruction(&mut self, id: Id, debug: Option<&mut DebugWriter<'a>>) -> Result<usize> {
        if let Some(debug) = debug {
            debug.before_instruction(self, id)?;
        }
        match self.code[id].op {
            Op::LoopMerge => self.emit_loop_merge(id).map(|()| 0),
            op if is_written_early(op) => Ok(0),
            _ => self.number_instruction(id),
        }
    }

    pub(super) fn write_definition(&self, definition: &Definition, mut out: Cursor) {
        let (section, body) =
            (&self.sections()[Section::Definitions as usize], &self.code.functions[definition.function].body);
        let last = Break { position: body.len(), end: definition.written.end };
        let (mut position, mut start) = (0, definition.written.start);
        for next in definition.breaks.iter().chain([&last]) {
            out = self.write_instructions(&body[position..next.position], out);
            out.extend(&section[start..next.end]);
            (position, start) = (next.position, next.end);
        }
    }

    /// It takes the cursor and gives it back, so that the cursor stays in registers.
    #[inline(never)]
    fn write_instructions<'w>(&self, ids: &[Id], mut out: Cursor<'w>) -> Cursor<'w> {
        for &id in ids {
            if !is_written_early(self.code[id].op) {
                let length = self.encode(id, out.0);
                out.0 = &mut out.0[length..];
            }
        }
        out
    }

    /// Gives an error the place of the instruction that starts so many words into a definition.
    pub(super) fn locate_at_word(&self, error: Error, definition: &Definition, word: usize) -> Error {
        let function = &self.code.functions[definition.function];
        let (mut breaks, mut deferred, mut written) = (definition.breaks.iter().peekable(), 0, 0);
        for (position, &id) in function.body.iter().enumerate() {
            if let Some(next) = breaks.next_if(|next| next.position == position) {
                written = next.end - definition.written.start;
            }
            if is_written_early(self.code[id].op) {
                continue;
            }
            if let Some(source) = function.source.filter(|_| written + deferred == word) {
                return self.code[id].place.locate(error, self.module, &self.module.functions[source]);
            }
            deferred += self.length_of(id);
        }
        error
    }

    /// Writes `OpLoopMerge`, without the controls that would need a higher version or an extension that is off.
    fn emit_loop_merge(&mut self, id: Id) -> Result<()> {
        let all = Operands::from_slice(self.code.operands(id));
        let Operand::Enum(kind, controls) = all[2] else { unreachable!("a loop has controls") };
        let (mut kept, mut kept_parameters, mut parameters) = (0, Operands::new(), &all[3..]);
        for info in set_bits(controls).filter_map(|control| LoopControl(control).info()) {
            let own;
            (own, parameters) = parameters.split_at(info.parameters().len().min(parameters.len()));
            if self.needs.is_free(&info.needs, self.assumed_version) {
                kept |= info.value;
                kept_parameters.extend_from_slice(own);
            } else if let Some(since) = info.needs.since {
                self.missed_version = Some(self.missed_version.map_or(since, |missed| missed.min(since)));
            }
        }
        if kept == 0 {
            return Ok(());
        }
        let mut words = Words::new();
        self.push_operands(&mut words, &[all[0], all[1], Operand::Enum(kind, kept)])?;
        self.push_operands(&mut words, &kept_parameters)?;
        self.write(Section::Definitions, Op::LoopMerge, &words)
    }
}
