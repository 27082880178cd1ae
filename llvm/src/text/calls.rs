//! Calls, and debug records in both of their spellings.

use std::ops::ControlFlow;

use super::attributes::Place;
use super::cursor::Key;
use super::instructions::Head;
use super::parser::{Address, Parser, Target};
use crate::Result;
use crate::handle::Handle;
use crate::ir::{
    Asm, ConstantKind, Extra, Flags, FunctionId, Instruction, Name, Opcode, Operands, TAIL_KEYWORDS, TypeId, TypeKind,
    Value,
};
use crate::loading::operations::{MOST_DEBUG_VALUES, debug_record, debug_record_kind};
use crate::metadata::NodeId;

/// The number of a function that the text does not declare has this bit, and the rest is a position in
/// [`super::parser::Tables::undeclared`].
pub const UNDECLARED: u32 = 1 << 31;

/// What a call goes to. The last two can be made only when the call's type is known.
enum Callee {
    /// It has its function's type too, if it is a function.
    Known(Value, Option<TypeId>),
    Assembly(Asm),
    Undeclared(Name),
}

impl Parser<'_, '_> {
    /// Parses what follows the first word. A call of `llvm.dbg.*` ends early, as a whole record.
    pub fn call(&mut self, word: &str) -> Result<ControlFlow<Instruction, Head>> {
        let mut flags = TAIL_KEYWORDS.iter().find(|row| row.1 == word).map_or(Flags::empty(), |row| row.0);
        if !flags.is_empty() {
            self.cursor.expect_word("call")?;
        }
        flags |= self.flags(Opcode::FloatNegate);
        let convention = self.convention()?;
        self.attributes_at(Place::Result)?;
        let space = self.address_space()?.unwrap_or(self.tables.module.types.layout().program_space);
        let (stated, pointer) = (self.ty()?, self.pointer(space)?);
        let callee = match self.callee(pointer)? {
            ControlFlow::Continue(callee) => callee,
            ControlFlow::Break(record) => return Ok(ControlFlow::Break(record)),
        };
        self.push(Value::Index(0), pointer);
        self.arguments()?;
        self.attributes_at(Place::Function)?;
        let (attributes, types, given) =
            (self.attribute_list()?, &mut self.tables.module.types, &self.locals.operand_types[1..]);
        let signature = match callee {
            _ if types.signature(stated).is_some() => stated,
            Callee::Known(_, Some(own)) if types.signature(own) == Some((stated, given, false)) => own,
            _ => types.add(TypeKind::Function { result: stated, parameters: given.into(), variadic: false })?,
        };
        self.locals.operands[0] = match callee {
            Callee::Known(value, _) => value,
            Callee::Assembly(assembly) => {
                self.intern(pointer, ConstantKind::Asm(Box::new(Asm { signature, ..assembly }))).into()
            }
            Callee::Undeclared(name) => {
                let position = self.tables.undeclared.insert_full((name, signature)).0;
                self.intern(pointer, ConstantKind::Function(FunctionId::from_index(UNDECLARED as usize | position)))
                    .into()
            }
        };
        if self.cursor.eat(b'[') {
            self.list(b']', Self::bundle)?;
        }
        if word == "invoke" {
            self.names.detail.omit_exceptions()?;
            (self.locals.continuation, self.locals.unwinds) = (Some(self.label_after("to")?), true);
            self.label_after("unwind")?;
        }
        Ok(ControlFlow::Continue((Opcode::Call { signature, attributes, convention }, TypeId::VOID, flags)))
    }

    fn label_after(&mut self, word: &str) -> Result<Value> {
        self.cursor.expect_word(word)?;
        self.cursor.expect_word("label")?;
        self.value(TypeId::LABEL)
    }

    fn callee(&mut self, pointer: TypeId) -> Result<ControlFlow<Instruction, Callee>> {
        if self.cursor.eat_word("asm") {
            return self.assembly().map(|assembly| ControlFlow::Continue(Callee::Assembly(assembly)));
        }
        let first = self.cursor;
        let key = if first.peek() == b'@' { Some(self.cursor.key()?) } else { None };
        let name = key.as_ref().map_or(&b""[..], Key::name);
        if let Some(kind) = name.strip_prefix(b"llvm.dbg.").and_then(debug_record_kind) {
            let record = self.enclosed(|this| this.debug_operands(kind, true))?;
            self.attributes_at(Place::Function)?;
            self.attributes.clear();
            return Ok(ControlFlow::Break(record));
        }
        Ok(ControlFlow::Continue(match key.as_ref().and_then(|key| self.names.globals.get(key)) {
            Some(address @ Address { ty, target: Target::Function(_, signature) }) if ty == pointer => {
                Callee::Known(self.address(address)?.into(), Some(signature))
            }
            None if name.starts_with(b"llvm.") => Callee::Undeclared(name.into()),
            _ => {
                self.cursor = first;
                Callee::Known(self.value(pointer)?, None)
            }
        }))
    }

    fn assembly(&mut self) -> Result<Asm> {
        let side_effects = self.cursor.eat_word("sideeffect");
        while self
            .cursor
            .keyword(|word| matches!(word, "alignstack" | "inteldialect" | "unwind").then_some(()))
            .is_some()
        {
            self.omit("inline assembly with `alignstack`, `inteldialect` or `unwind`")?;
        }
        let (text, _, constraints) = (self.cursor.string()?, self.cursor.expect(b',')?, self.cursor.string()?);
        Ok(Asm { signature: TypeId::VOID, text: text.into(), constraints: constraints.into(), side_effects })
    }

    #[inline]
    fn arguments(&mut self) -> Result<()> {
        self.cursor.expect(b'(')?;
        let mut index = 0;
        while self.cursor.next_item(index == 0, b')')? {
            // A `musttail` call in a variadic function ends with the dots, which its flag stands for.
            if self.cursor.eat_word("...") {
                return self.cursor.expect(b')');
            }
            let ty = self.ty()?;
            if ty == TypeId::METADATA {
                let node = self.metadata_argument()?;
                self.push(Value::Metadata(node), ty);
            } else {
                self.attributes_at(Place::Parameter(index))?;
                self.operand(ty)?;
            }
            index += 1;
        }
        Ok(())
    }

    /// Only a debug record can hold a function's own values.
    fn metadata_argument(&mut self) -> Result<NodeId> {
        let (first, is_list) = (self.cursor, self.cursor.text[self.cursor.at..].starts_with("!DIArgList"));
        if (is_list || first.peek() != b'!') && !matches!(self.wrapped_values()?[..], [Value::Constant(_)] if !is_list)
        {
            return Ok(self.deferred_node("", first.at));
        }
        self.cursor = first;
        self.metadata()
    }

    fn bundle(&mut self) -> Result<()> {
        let tag = self.cursor.string()?.into();
        self.cursor.expect(b'(')?;
        let values = self.list(b')', |this| match this.ty()? {
            TypeId::METADATA => {
                this.omit("metadata in an operand bundle").and(this.metadata_argument()).map(Value::Metadata)
            }
            ty => this.value(ty),
        })?;
        if self.names.detail.is_everything() {
            let body = &mut self.locals.body;
            body.extras.push(Extra { owner: body.instructions.next_handle(), tag, values });
        }
        Ok(())
    }

    /// Parses a record that starts with `#dbg_`.
    pub fn debug_record(&mut self) -> Result<Instruction> {
        let first = self.cursor;
        self.cursor.advance(1);
        let kind = self.cursor.keyword(|word| debug_record_kind(word.strip_prefix("dbg_")?.as_bytes()));
        let kind = kind.ok_or_else(|| first.expected("an instruction"))?;
        self.enclosed(|this| {
            let (record, _) = (this.debug_operands(kind, false)?, this.cursor.expect(b',')?);
            Ok(Instruction { location: this.location()?, ..record })
        })
    }

    /// In a call, each operand has `metadata` before it.
    fn debug_operands(&mut self, kind: Flags, is_call: bool) -> Result<Instruction> {
        let start = |this: &mut Self, is_first: bool| {
            if !is_first {
                this.cursor.expect(b',')?;
            }
            if is_call { this.cursor.expect_word("metadata") } else { Ok(()) }
        };
        let node = |this: &mut Self| start(this, false).and_then(|()| this.node());
        start(self, true)?;
        if kind == Flags::LABELS {
            let label = [self.node()?, NodeId::NONE];
            return Ok(Instruction { flags: kind, ..debug_record(self.names.detail, kind, label, Operands::new()) });
        }
        let (values, mut after) = (self.wrapped_values()?, self.cursor);
        // Before LLVM 6 an offset followed, which was always 0.
        if is_call && after.eat(b',') && after.eat_word("i64") && after.eat_word("0") {
            self.cursor = after;
        }
        let nodes = [node(self)?, node(self)?];
        if kind == Flags::ASSIGNS {
            let (id, _, address, path) = (node(self)?, start(self, false)?, self.wrapped_values()?, node(self)?);
            let values =
                [Value::Metadata(id), Value::Metadata(path)].into_iter().chain(address.first().copied()).collect();
            if self.names.detail.is_everything() {
                let body = &mut self.locals.body;
                body.extras.push(Extra { owner: body.instructions.next_handle(), tag: Name::default(), values });
            }
        }
        Ok(debug_record(self.names.detail, kind, nodes, values))
    }

    /// Parses a value with its type, or a `!DIArgList` of them. Any other metadata stands for no value.
    fn wrapped_values(&mut self) -> Result<Operands> {
        let typed_value = |this: &mut Self| this.ty().and_then(|ty| this.value(ty));
        let mut after = self.cursor;
        if !after.eat(b'!') {
            return Ok(Operands::from_slice(&[typed_value(self)?]));
        }
        if !(after.eat_word("DIArgList") && after.eat(b'(')) {
            return self.skip_node().map(|()| Operands::new());
        }
        self.cursor = after;
        let values = self.list(b')', typed_value)?;
        Ok(if values.len() > MOST_DEBUG_VALUES { Operands::new() } else { values.into() })
    }
}
