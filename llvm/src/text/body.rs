//! The body of a function: its blocks, the names of its values, and what is attached to its instructions.

use smallvec::SmallVec;

use super::cursor::{Cursor, Key};
use super::parser::Parser;
use super::symbols::Symbols;
use crate::Result;
use crate::handle::Span;
use crate::ir::{Attachment, BlockId, Body, Flags, Function, InstId, Instruction, Opcode, Operands, TypeId, Value};
use crate::loading::operations::drop_landing_pads;
use crate::metadata::Location;

/// Marks an operand that is still a position in [`Locals::forward`].
const FORWARD: u32 = 1 << 31;
/// About as much text as one instruction takes.
pub const BYTES_PER_INSTRUCTION: usize = 48;

#[derive(Default)]
pub struct Locals<'t> {
    pub body: Body,
    symbols: Symbols<'t, (Value, TypeId)>,
    /// The next value or block without a name has this number.
    next_number: u32,
    /// Each value that is used before its definition has where that use stands, and itself once it is defined.
    forward: Vec<(usize, Option<Value>)>,
    /// The operands of the instruction that is being parsed, and their types.
    pub operands: Operands,
    pub operand_types: SmallVec<[TypeId; 8]>,
    pub returned: Option<TypeId>,
    /// Where the `invoke` that is being parsed goes on.
    pub continuation: Option<Value>,
    /// Whether the body has blocks that only an exception leads to.
    pub unwinds: bool,
    /// The node that the last location came from.
    last_location: Option<u32>,
}

impl<'t> Parser<'_, 't> {
    /// Parses what follows the opening brace. Each parameter has where its name stands, if it has one.
    pub fn body(&mut self, function: &Function, parameters: &[Option<usize>], size: usize) -> Result<Body> {
        let locals = &mut self.locals;
        locals.symbols.clear();
        locals.forward.clear();
        (locals.next_number, locals.returned, locals.unwinds, locals.last_location) =
            (0, Some(function.result), false, None);
        locals.body.instructions.reserve(size / BYTES_PER_INSTRUCTION);
        for ((index, parameter), place) in (0..).zip(&function.parameters).zip(parameters) {
            let mut name = Cursor { at: place.unwrap_or(self.cursor.at), ..self.cursor };
            let (first, key) = (name, place.map(|_| name.key()).transpose()?);
            self.define(first, key, Value::Parameter(index), parameter.ty)?;
        }
        while self.locals.body.blocks.is_empty() || !self.cursor.eat(b'}') {
            if self.cursor.eat_word("uselistorder") {
                while !self.cursor.is_at_end() && !self.cursor.eat(b',') {
                    self.cursor.skip()?;
                }
                self.cursor.skip()?;
            } else {
                self.block()?;
            }
        }
        self.finish_body(function)
    }

    fn block(&mut self) -> Result<()> {
        let (first, start) = (self.cursor, self.locals.body.instructions.next_handle());
        let mut after = first;
        let label = if matches!(first.peek(), b'%' | b'#' | b'}') {
            None
        } else {
            after.bare_key().ok().filter(|_| after.eat(b':'))
        };
        if label.is_some() {
            self.cursor = after;
        }
        self.define(first, label, self.locals.body.blocks.next_handle().into(), TypeId::LABEL)?;
        while !self.statement()? {}
        let body = &mut self.locals.body;
        body.blocks.push(Span { start, end: body.instructions.next_handle() });
        Ok(())
    }

    /// Parses an instruction with its name and its metadata, and tells whether it ends its block.
    #[inline(always)]
    fn statement(&mut self) -> Result<bool> {
        let first = self.cursor;
        let mut name = None;
        if first.peek() == b'%' {
            name = Some(self.cursor.key()?);
            self.cursor.expect(b'=')?;
        }
        let (id, opcode) = (self.locals.body.instructions.next_handle(), self.cursor);
        let mut instruction = self.instruction().map_err(|error| opcode.locate(error))?;
        while self.cursor.eat(b',') {
            self.attachment(id, &mut instruction)?;
        }
        match instruction.ty {
            TypeId::VOID if name.is_some() => return Err(first.invalid(&format!("{} names no value", first.quote()))),
            TypeId::VOID => {}
            ty => self.define(first, name, id.into(), ty)?,
        }
        let (is_terminator, body) = (instruction.opcode.is_terminator(), &mut self.locals.body);
        if instruction.flags.contains(Flags::LABELS) && !self.names.detail.is_everything() {
            return Ok(false);
        }
        body.instructions.push(instruction);
        let Some(next) = self.locals.continuation.take() else { return Ok(is_terminator) };
        body.instructions.push(Instruction::new(Opcode::Branch, TypeId::VOID, &[next]));
        Ok(true)
    }

    #[inline(always)]
    fn define(&mut self, first: Cursor, key: Option<Key<'t>>, value: Value, ty: TypeId) -> Result<()> {
        let locals = &mut self.locals;
        let key = key.filter(|key| *key != Key::Name(Default::default())).unwrap_or(Key::Number(locals.next_number));
        match key {
            Key::Number(number) if number < locals.next_number || number == u32::MAX => {
                return Err(first.expected(&format!("the number {} or a higher one", locals.next_number)));
            }
            Key::Number(number) => locals.next_number = number + 1,
            Key::Name(ref name) if self.names.detail.is_everything() && !matches!(value, Value::Parameter(_)) => {
                locals.body.names.push((value, name[..].into()));
            }
            Key::Name(_) => {}
        }
        match locals.symbols.insert(key, (value, ty)) {
            None => Ok(()),
            Some((Value::Instruction(InstId(position @ FORWARD..)), wanted)) => {
                let (at, definition) = &mut locals.forward[(position - FORWARD) as usize];
                *definition = Some(value);
                let token = Cursor { at: *at, ..first };
                if wanted == ty { Ok(()) } else { Err(self.mismatch(token, wanted, ty)) }
            }
            Some(_) => Err(first.invalid(&format!("{} is defined twice", first.quote()))),
        }
    }

    /// Parses a value of this type.
    #[inline(always)]
    pub fn value(&mut self, ty: TypeId) -> Result<Value> {
        let first = self.cursor;
        if first.peek() != b'%' {
            return self.constant(ty).map(Value::Constant);
        }
        let key = self.cursor.key()?;
        match self.locals.symbols.get(&key) {
            Some((value, own)) if own == ty => Ok(value),
            Some((_, own)) => Err(self.mismatch(first, ty, own)),
            None => {
                let value = Value::Instruction(InstId(FORWARD | self.locals.forward.len() as u32));
                self.locals.forward.push((first.at, None));
                self.locals.symbols.insert(key, (value, ty));
                Ok(value)
            }
        }
    }

    fn attachment(&mut self, id: InstId, instruction: &mut Instruction) -> Result<()> {
        if self.cursor.peek() != b'!' {
            return Err(self.cursor.expected("metadata"));
        }
        match self.cursor.metadata_name() {
            "dbg" => instruction.location = self.location()?,
            name if let Some(kind) = self.kind_of(name) => {
                let node = self.node()?;
                self.locals.body.attachments.push((id, Attachment { kind, node }));
                instruction.flags |= Flags::HAS_METADATA;
            }
            _ => self.skip_node()?,
        }
        Ok(())
    }

    /// Parses a `!DILocation` or the number of one, and gives what an instruction has for it.
    pub fn location(&mut self) -> Result<u32> {
        let is_numbered = self.cursor.peek() == b'!' && self.cursor.byte(1).is_ascii_digit();
        let position = if is_numbered { Some(self.node_position()?) } else { None };
        if position.is_none() || position != self.locals.last_location {
            let location = match position.map(|position| self.names.outline.nodes[position as usize]) {
                Some(extent) => {
                    self.tables.budget.spend((extent.end - extent.start) / 16)?;
                    self.definition(extent, Self::stated_location)?
                }
                None => self.stated_location()?,
            };
            self.locals.body.locations.push(location);
            self.locals.last_location = position;
        }
        Ok(self.locals.body.locations.len() as u32)
    }

    /// Any other node gives a location without a scope, which the verifier refuses.
    fn stated_location(&mut self) -> Result<Location> {
        self.cursor.eat_word("distinct");
        let mut after = self.cursor;
        if !after.eat(b'!') || after.word() != "DILocation" {
            return self.skip_node().map(|()| Location::default());
        }
        self.cursor = after;
        let location = self.record()?.location();
        Ok(if self.names.detail.is_everything() { location } else { Location { marks: 0, ..location } })
    }

    fn finish_body(&mut self, function: &Function) -> Result<Body> {
        let (mut body, forward) = (std::mem::take(&mut self.locals.body), &self.locals.forward);
        if let Some(&(at, _)) = forward.iter().find(|(_, definition)| definition.is_none()) {
            return Err(Cursor { at, ..self.cursor }.expected("a value that is defined"));
        }
        if !forward.is_empty() {
            let operands = body.instructions.items_mut().iter_mut().flat_map(|instruction| &mut instruction.operands);
            for operand in operands.chain(body.extras.iter_mut().flat_map(|extra| &mut extra.values)) {
                if let Value::Instruction(InstId(position @ FORWARD..)) = *operand {
                    *operand = forward[(position - FORWARD) as usize].1.unwrap_or(BlockId::ENTRY.into());
                }
            }
        }
        if self.locals.unwinds {
            drop_landing_pads(&mut body, function.result)?;
        }
        body.instructions.as_vec().shrink_to_fit();
        Ok(body)
    }
}
