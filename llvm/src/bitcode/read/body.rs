//! A function's block: its values, its blocks, its debug information and its names.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::super::codes::{block, instruction as code, metadata, name};
use super::constants::Pending;
use super::metadata::Scope;
use super::{Decoder, missing};
use crate::bitstream::{Block, Entry, Record};
use crate::handle::Span;
use crate::ir::{
    Attachment, Body, ConstantId, Flags, Function, FunctionId, InstId, Instruction, Name, Opcode, Operands, TypeId,
    Types, Value, display,
};
use crate::metadata::{Kind, Link, Location, NodeId};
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
    body: Body,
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
    pub locals: Vec<(Value, TypeId)>,
    /// The operands of the instruction that is being decoded, and their types.
    pub operands: Operands,
    pub operand_types: SmallVec<[TypeId; 8]>,
    /// The numbers of values that were used before their definitions, with the types that those uses gave them.
    pub forward: Vec<(u32, Option<TypeId>)>,
    /// The position of each instruction by its number, which debug records do not have. Empty while they are equal.
    positions: Vec<u32>,
    /// The position of the instruction that was decoded last.
    last: Option<usize>,
    last_location: u32,
    /// A terminator may still get debug records, so its block ends when the next instruction comes.
    is_terminated: bool,
    decoded: DecodedBody,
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
        let own = self.values.split_off(of_module).into_iter();
        let constants =
            own.filter_map(|slot| if let Pending::Known(constant) = slot { Some(constant) } else { None }).collect();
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
        decoded.body.instructions.reserve(expected);
        BodyDecoder {
            decoder: self,
            types,
            may_add_types,
            function,
            metadata: prelude.metadata,
            block_count: prelude.block_count,
            locals,
            operands: Operands::new(),
            operand_types: SmallVec::new(),
            forward: Vec::new(),
            positions: Vec::new(),
            last: None,
            last_location: 0,
            is_terminated: false,
            decoded,
        }
        .run(prelude.rest.clone())
    }
}

impl<'b> BodyDecoder<'_, '_, 'b> {
    fn run(mut self, mut block: Block<'b>) -> Result<Option<DecodedBody>> {
        let mut record = Record::default();
        loop {
            let start = block.byte();
            let is_decoded = match block.next(&self.decoder.abbreviations, &mut record) {
                Ok(Entry::Record) => self.record(&record).map_err(|error| self.with_source(error, &mut block)),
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
        Ok(Location { line, column, scope, inlined_at })
    }

    /// Decodes one record. Gives false if it needs a type that the module lacks.
    #[inline]
    fn record(&mut self, record: &Record) -> Result<bool> {
        match record.code {
            code::LOCATION => {
                self.last_location = self.add_location(self.location(record)?);
                self.locate_last();
            }
            code::SAME_LOCATION => self.locate_last(),
            code::DEBUG_VALUE..=code::DEBUG_SIMPLE_VALUE | code::DEBUG_DECLARE_VALUE => self.debug_record(record)?,
            code::DEBUG_LABEL | code::OPERAND_BUNDLE | code::BLOCK_ADDRESS_USERS => {}
            _ => match self.instruction(record)? {
                Some(instruction) => self.append(instruction),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn add_location(&mut self, location: Location) -> u32 {
        self.decoded.body.locations.push(location);
        self.decoded.body.locations.len() as u32
    }

    fn locate_last(&mut self) {
        if let Some(last) = self.last {
            self.decoded.body.all_mut()[last].location = self.last_location;
        }
    }

    fn end_block(&mut self) {
        let body = &mut self.decoded.body;
        let start = body.blocks.items().last().map_or(InstId(0), |block| block.end);
        body.blocks.push(Span { start, end: body.instructions.next_handle() });
    }

    #[inline]
    fn append(&mut self, mut instruction: Instruction) {
        if self.is_terminated {
            self.end_block();
        }
        self.is_terminated = instruction.opcode.is_terminator();
        let position = self.decoded.body.instructions.len();
        if let (Opcode::Call { .. }, Some(Value::Metadata(_))) = (instruction.opcode, instruction.operands.get(1)) {
            self.upgrade_debug_call(&mut instruction);
        }
        if instruction.ty != TypeId::VOID {
            self.locals.push((Value::Instruction(InstId(position as u32)), instruction.ty));
        }
        if !self.positions.is_empty() {
            self.positions.push(position as u32);
        }
        self.last = Some(position);
        self.decoded.body.instructions.push(instruction);
    }

    /// Before LLVM 19, a debug record is a call.
    fn upgrade_debug_call(&mut self, call: &mut Instruction) {
        let module = &self.decoder.module;
        let name = module.direct_callee(call.operands[0]).map(|callee| &*module.functions[callee].name);
        let declares = match name.and_then(|name| name.strip_prefix(b"llvm.dbg.")) {
            Some(b"declare" | b"addr") => true,
            Some(b"value" | b"assign") => false,
            _ => return,
        };
        if let (
            &[_, Value::Metadata(values), Value::Metadata(variable), Value::Metadata(expression), ..],
            TypeId::VOID,
        ) = (&call.operands[..], call.ty)
        {
            *call = debug_instruction(variable, expression, declares, self.wrapped_values(values));
        }
    }

    /// The record follows, in the bitcode, the instruction that it precedes.
    fn debug_record(&mut self, record: &Record) -> Result<()> {
        let [location, variable, expression] = [0, 1, 2].map(|index| self.metadata.node(record.field(index)?));
        let values = match record.code {
            code::DEBUG_SIMPLE_VALUE => Operands::from_slice(&[self.loosely(self.relative(record.field(3)?).into())]),
            _ => self.wrapped_values(self.metadata.node(record.field(3)?)?),
        };
        let mut instruction = debug_instruction(variable?, expression?, record.code == code::DEBUG_DECLARE, values);
        let place = &self.decoder.module.metadata[location?];
        if place.kind == Kind::Location {
            let (scope, inlined_at) = (place[Link::Scope], place[Link::Target]);
            instruction.location =
                self.add_location(Location { line: place.line, column: place.column, scope, inlined_at });
        }

        let last = self.last.ok_or_else(|| Error::malformed("a debug record has no instruction"))?;
        let instructions = self.decoded.body.instructions.as_vec();
        if self.positions.is_empty() {
            self.positions.extend(0..instructions.len() as u32);
        }
        // A record that names the instruction which it precedes counts as optimised out.
        if instruction.operands.contains(&Value::Instruction(InstId(last as u32))) {
            instruction.operands.clear();
        }
        let moved = Value::Instruction(InstId(last as u32 + 1));
        if instructions[last].ty != TypeId::VOID
            && let Some(local) = self.locals.last_mut()
        {
            local.0 = moved;
        }
        instructions.insert(last, instruction);
        if let Some(position) = self.positions.last_mut() {
            *position += 1;
        }
        self.last = Some(last + 1);
        Ok(())
    }

    /// The values that metadata wraps: one, those of a `DIArgList`, or none.
    fn wrapped_values(&mut self, node: NodeId) -> Operands {
        const MOST_VALUES: usize = 64;
        let decoder = self.decoder;
        let is_list = decoder.metadata.argument_lists.contains(&node);
        let nodes = if is_list { decoder.module.metadata.list(node) } else { std::slice::from_ref(&node) };
        let value = |&node: &NodeId| match (decoder.module.metadata_constant(node), decoder.metadata.values.get(&node))
        {
            (Some(constant), _) => Some(Value::Constant(constant)),
            (None, number) => number.map(|&number| self.loosely(number)),
        };
        if nodes.len() > MOST_VALUES {
            Operands::new()
        } else {
            nodes.iter().map(value).collect::<Option<_>>().unwrap_or_default()
        }
    }

    /// A value that may come later, and whose type does not matter.
    fn loosely(&mut self, number: u64) -> Value {
        self.known(number).map_or_else(|| self.later(number as u32, None), |(value, _)| value)
    }

    fn inner_block(&mut self, mut inner: Block<'b>) -> Result<()> {
        let known = &self.decoder.abbreviations;
        match inner.id {
            block::ATTACHMENTS => inner.for_each_record(known, |record| self.attachment(record)),
            block::NAMES => inner.for_each_record(known, |record| {
                if let (name::VALUE, Some((Value::Parameter(index), _))) = (record.code, self.known(record.field(0)?)) {
                    self.decoded.parameter_names.push((index, record.bytes_from(1).into()));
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
            for operand in body.all_mut().iter_mut().flat_map(|instruction| &mut instruction.operands) {
                if let Value::Instruction(InstId(number @ FORWARD..)) = *operand {
                    *operand = self.known((number - FORWARD).into()).ok_or_else(|| missing("a value"))?.0;
                }
            }
        }
        body.attachments.sort_by_key(|&(position, _)| position);
        body.instructions.as_vec().shrink_to_fit();
        Ok(DecodedBody { body, ..self.decoded })
    }
}

fn debug_instruction(variable: NodeId, expression: NodeId, declares: bool, operands: Operands) -> Instruction {
    let flags = if declares { Flags::DECLARES } else { Flags::empty() };
    Instruction { opcode: Opcode::DebugRecord { variable, expression }, ty: TypeId::VOID, flags, location: 0, operands }
}
