//! A function's block: its values, its blocks, its debug information and its names.

use std::borrow::Cow;
use std::ops::Range;

use super::super::codes::{block, instruction as code, metadata, name};
use super::constants::Pending;
use super::fields::{Gathered, Typed};
use super::metadata::Scope;
use super::{Decoder, missing};
use crate::bitstream::{Block, Entry, Record};
use crate::handle::{Span, Table};
use crate::ir::{
    Attachment, BlockId, Body, ConstantId, Extra, Flags, Function, FunctionId, InstId, Instruction, Name, Opcode,
    TypeId, Types, Value, display,
};
use crate::loading::operations::drop_landing_pads;
use crate::metadata::{Link, Location, NodeId};
use crate::{Error, Result};

/// Marks an instruction that is still known by the number of its value, because it comes later.
pub const FORWARD: u32 = 1 << 31;

/// What stands before a function's first instruction.
pub struct Prelude<'b> {
    pub function: FunctionId,
    rest: Block<'b>,
    block_count: u64,
    constants: Vec<ConstantId>,
    metadata: Scope,
}

#[derive(Default)]
pub struct DecodedBody {
    pub body: Body,
    parameter_names: Vec<(u32, Name)>,
    attachments: Vec<Attachment>,
    subprogram: NodeId,
}

impl DecodedBody {
    pub fn install(self, function: &mut Function) {
        for (index, name) in self.parameter_names {
            function.parameters[index as usize].name = name;
        }
        (function.body, function.attachments, function.subprogram) = (self.body, self.attachments, self.subprogram);
    }
}

pub struct BodyDecoder<'d, 't, 'b> {
    pub decoder: &'d Decoder<'b>,
    pub types: &'t mut Cow<'d, Types>,
    pub may_add_types: bool,
    pub function: &'d Function,
    pub metadata: Scope,
    pub block_count: u64,
    /// The parameters, the constants and the results so far. Their numbers follow those of the module's values.
    pub locals: Vec<Typed>,
    pub first_local: usize,
    /// The numbers of values that were used before their definitions, with the types that those uses gave them.
    pub forward: Vec<(u32, Option<TypeId>)>,
    /// The position of each instruction by its number, which debug records do not have. Empty while they are equal.
    positions: Vec<u32>,
    /// The position of the instruction that was decoded last.
    pub last: Option<usize>,
    /// Where the body's extras have the operand bundles of the last call that had any.
    last_bundles: Range<usize>,
    /// The operand bundles of the call that comes next.
    pub bundles: Vec<(Name, Vec<Value>)>,
    /// Where the `invoke` that is being decoded goes on.
    pub continuation: Option<BlockId>,
    /// Whether the body has blocks that only an exception leads to.
    pub unwinds: bool,
    last_location: u32,
    /// A terminator may still get debug records, so its block ends when the next instruction comes.
    is_terminated: bool,
    pub decoded: DecodedBody,
}

impl<'b> Decoder<'b> {
    pub(super) fn prelude(&mut self, function: FunctionId, mut rest: Block<'b>) -> Result<Prelude<'b>> {
        let (of_module, parameters) = (self.values.slots.len(), self.module.functions[function].parameters.len());
        self.values.slots.resize(of_module + parameters, Pending::Parameter);
        self.open_function_metadata();
        let (mut record, mut block_count) = (Record::default(), 0);
        loop {
            let before = rest.position();
            match rest.next(&self.abbreviations, &mut record).map_err(|error| error.at_byte(rest.byte()))? {
                Entry::Record if record.code == code::BLOCK_COUNT => block_count = record.field(0)?,
                Entry::Block(inner) if inner.id == block::CONSTANTS => self.constant_block(inner)?,
                Entry::Block(inner) if inner.id == block::METADATA => self.metadata_block(inner)?,
                _ => break rest.rewind(before),
            }
        }
        let constants = self.values.split_off(of_module);
        Ok(Prelude { function, rest, block_count, constants, metadata: self.metadata_scope() })
    }

    /// `None` if the body needs a type that the module lacks, and may not add it.
    pub(super) fn body<'d>(
        &'d self,
        prelude: &Prelude<'b>,
        types: &mut Cow<'d, Types>,
        may_add_types: bool,
    ) -> Result<Option<DecodedBody>> {
        let function = &self.module.functions[prelude.function];
        let expected = prelude.rest.bits_left() / (8 * super::BYTES_PER_INSTRUCTION);
        let mut locals = Vec::with_capacity(function.parameters.len() + prelude.constants.len() + expected);
        locals
            .extend((0..).zip(&function.parameters).map(|(index, parameter)| (Value::Parameter(index), parameter.ty)));
        locals.extend(prelude.constants.iter().map(|&it| (Value::Constant(it), self.module.constants[it].ty)));
        let mut decoded = DecodedBody::default();
        decoded.body.instructions = Table::with_capacity(expected);
        BodyDecoder {
            decoder: self,
            types,
            may_add_types,
            function,
            metadata: prelude.metadata,
            block_count: prelude.block_count,
            locals,
            first_local: self.values.slots.len(),
            forward: Vec::new(),
            positions: Vec::new(),
            last: None,
            last_bundles: 0..0,
            bundles: Vec::new(),
            continuation: None,
            unwinds: false,
            last_location: 0,
            is_terminated: false,
            decoded,
        }
        .run(prelude.rest.clone())
    }
}

impl<'b> BodyDecoder<'_, '_, 'b> {
    fn run(mut self, mut block: Block<'b>) -> Result<Option<DecodedBody>> {
        let (known, mut record, mut operands) = (&self.decoder.abbreviations, Record::default(), Gathered::default());
        loop {
            let start = block.byte();
            let is_decoded = match block.next(known, &mut record) {
                Ok(Entry::Record) => {
                    self.record(&record, &mut operands).map_err(|error| self.with_source(error, &mut block))
                }
                Ok(Entry::Block(inner)) => self.inner_block(inner).map(|()| true),
                Ok(Entry::End) => return self.finish().map(Some).map_err(|error| error.at_byte(start)),
                Err(error) => Err(error),
            };
            if !is_decoded.map_err(|error| error.at_byte(start))? {
                return Ok(None);
            }
        }
    }

    /// The location of an instruction is in the record after it.
    #[cold]
    fn with_source(&self, mut error: Error, rest: &mut Block<'b>) -> Error {
        let (graph, mut next) = (&self.decoder.module.metadata, Record::default());
        let location = match rest.next(&self.decoder.abbreviations, &mut next).map(|_| next.code) {
            Ok(code::LOCATION) => self.location(&next).ok(),
            Ok(code::SAME_LOCATION) => {
                self.decoded.body.locations.get((self.last_location as usize).wrapping_sub(1)).copied()
            }
            _ => None,
        };
        let file = |scope: NodeId| display(graph.text(graph[graph[scope][Link::File]][Link::Name])).into_owned();
        error.0.source = location.filter(|at| at.line != 0).map(|at| (file(at.scope), at.line, at.column));
        error
    }

    #[inline]
    fn location(&self, record: &Record) -> Result<Location> {
        let [line, column] = [record.field(0)? as u32, record.field(1)? as u32];
        let (scope, inlined_at) =
            (self.metadata.optional(record.field(2)?)?, self.metadata.optional(record.field(3)?)?);
        let mut marks = 0;
        if self.decoder.detail.is_everything() {
            let packed = Location::pack_marks([4, 5, 6].map(|index| record.optional(index)));
            marks = packed.ok_or_else(|| self.decoder.detail.lacks("so high an `atomGroup`"))?;
        }
        Ok(Location { line, column, scope, inlined_at, marks })
    }

    /// Decodes a record that gives the last instruction its location.
    #[inline(always)]
    pub(super) fn locate(&mut self, record: &Record) -> Result<()> {
        if record.code == code::LOCATION {
            self.last_location = self.add_location(self.location(record)?);
        }
        if let Some(last) = self.last {
            self.decoded.body.all_mut()[last].location = self.last_location;
        }
        Ok(())
    }

    pub(super) fn add_location(&mut self, location: Location) -> u32 {
        self.decoded.body.locations.push(location);
        self.decoded.body.locations.len() as u32
    }

    fn end_block(&mut self) {
        let body = &mut self.decoded.body;
        let start = body.blocks.items().last().map_or(InstId(0), |block| block.end);
        body.blocks.push(Span { start, end: body.instructions.next_handle() });
    }

    #[inline(always)]
    pub(super) fn append(&mut self, opcode: Opcode, ty: TypeId, flags: Flags, operands: &[Value]) {
        if self.is_terminated {
            std::hint::cold_path();
            self.end_block();
        }
        self.is_terminated = opcode.is_terminator();
        let flags = self.decoder.detail.flags(self.types, opcode, flags);
        let instruction = || Instruction { flags, ..Instruction::new(opcode, ty, operands) };
        let id = self.decoded.body.instructions.push_with(instruction);
        if ty != TypeId::VOID {
            self.locals.push((id.into(), ty));
        }
        if !self.positions.is_empty() {
            self.positions.push(id.0);
        }
        self.last = Some(id.0 as usize);
    }

    /// Turns the call that was appended last into a debug record if it is one. Gives any other its operand bundles, and
    /// one that was an `invoke` its branch.
    pub(super) fn complete_call(&mut self) {
        let owner = InstId(self.decoded.body.instructions.len() as u32 - 1);
        if let Some(Value::Metadata(_)) = self.decoded.body[owner].operands.get(1) {
            let mut call = self.decoded.body[owner].clone();
            self.upgrade_debug_call(&mut call, owner.0 as usize);
            self.decoded.body[owner] = call;
        }
        if self.continuation.is_none() && self.bundles.is_empty() {
            return;
        }
        let extras = &mut self.decoded.body.extras;
        self.last_bundles = extras.len()..extras.len() + self.bundles.len();
        extras.extend(self.bundles.drain(..).map(|(tag, values)| Extra { owner, tag, values }));
        if let Some(next) = self.continuation.take() {
            self.list_positions();
            self.decoded.body.instructions.push(Instruction::new(Opcode::Branch, TypeId::VOID, &[next.into()]));
            self.is_terminated = true;
        }
    }

    /// Has a position for each instruction from now on, since one is about to come that the bitcode does not count.
    fn list_positions(&mut self) {
        if self.positions.is_empty() {
            self.positions.extend(0..self.decoded.body.instructions.len() as u32);
        }
    }

    /// Puts an instruction in the place of the one that was decoded last, which moves on by one.
    pub(super) fn insert_before_last(&mut self, last: usize, instruction: Instruction) {
        self.list_positions();
        let (body, moved) = (&mut self.decoded.body, InstId(last as u32 + 1));
        if body.all()[last].ty != TypeId::VOID
            && let Some(local) = self.locals.last_mut()
        {
            local.0 = moved.into();
        }
        let bundles = &mut body.extras[self.last_bundles.clone()];
        if bundles.first().is_some_and(|first| first.owner.0 as usize == last) {
            for bundle in bundles {
                bundle.owner = moved;
            }
        }
        body.instructions.as_vec().insert(last, instruction);
        if let Some(position) = self.positions.last_mut() {
            *position += 1;
        }
        self.last = Some(last + 1);
    }

    fn inner_block(&mut self, mut inner: Block<'b>) -> Result<()> {
        let known = &self.decoder.abbreviations;
        match inner.id {
            block::ATTACHMENTS => inner.for_each_record(known, |record| self.attachment(record)),
            block::NAMES => inner.for_each_record(known, |record| {
                let named = match (record.code, record.field(0)?) {
                    (name::VALUE, number) => self.known(number).map(|(value, _)| value),
                    (name::BLOCK, number) if number < self.block_count => Some(Value::Block(BlockId(number as u32))),
                    _ => None,
                };
                match named {
                    Some(Value::Parameter(index)) => {
                        self.decoded.parameter_names.push((index, record.bytes_from(1).into()))
                    }
                    Some(value @ (Value::Instruction(_) | Value::Block(_))) if self.decoder.detail.is_everything() => {
                        self.decoded.body.names.push((value, record.bytes_from(1).into()));
                    }
                    _ => {}
                }
                Ok(())
            }),
            block::USE_LISTS => Ok(()),
            block::CONSTANTS | block::METADATA => Err(Error::malformed("constants or metadata follow an instruction")),
            id => Err(Error::unknown("a block", id.into())),
        }
    }

    /// An odd number of fields starts with the number of an instruction. An even one is the function's own.
    fn attachment(&mut self, record: &Record) -> Result<()> {
        let (decoder, DecodedBody { body, attachments, subprogram, .. }) = (self.decoder, &mut self.decoded);
        if record.code != metadata::ATTACHMENT {
            return Ok(());
        }
        if record.fields.len().is_multiple_of(2) {
            return decoder.attachments(
                self.metadata,
                &record.fields,
                |it| attachments.push(it),
                |it| *subprogram = it,
            );
        }
        let number = record.fields[0] as usize;
        let position =
            if self.positions.is_empty() { Some(number) } else { self.positions.get(number).map(|&it| it as usize) };
        let position = position.filter(|&it| it < body.instructions.len()).ok_or_else(|| missing("an instruction"))?;
        let attach = |attachment| {
            body.all_mut()[position].flags |= Flags::HAS_METADATA;
            body.attachments.push((InstId(position as u32), attachment));
        };
        decoder.attachments(self.metadata, &record.fields[1..], attach, |_| {})
    }

    fn finish(mut self) -> Result<DecodedBody> {
        self.end_block();
        if !self.is_terminated || self.decoded.body.blocks.len() as u64 != self.block_count {
            return Err(Error::malformed("a function does not have the blocks that it declares"));
        }
        for &(number, ty) in &self.forward {
            let (_, own) = self.known(number.into()).ok_or_else(|| missing("a value"))?;
            if ty.is_some_and(|ty| ty != own) {
                return Err(Error::invalid("a value is used with another type than its own"));
            }
        }
        let mut body = std::mem::take(&mut self.decoded.body);
        if !self.forward.is_empty() {
            let operands = body.instructions.items_mut().iter_mut().flat_map(|instruction| &mut instruction.operands);
            for operand in operands.chain(body.extras.iter_mut().flat_map(|extra| &mut extra.values)) {
                if let Value::Instruction(InstId(number @ FORWARD..)) = *operand {
                    *operand = self.known((number - FORWARD).into()).ok_or_else(|| missing("a value"))?.0;
                }
            }
        }
        body.attachments.sort_by_key(|&(position, _)| position);
        body.extras.sort_by_key(|extra| extra.owner);
        if self.unwinds {
            drop_landing_pads(&mut body, self.function.result)?;
        }
        body.instructions.as_vec().shrink_to_fit();
        Ok(DecodedBody { body, ..self.decoded })
    }
}
