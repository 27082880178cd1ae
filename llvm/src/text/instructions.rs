//! Each instruction, from its opcode up to its metadata.

use std::ops::ControlFlow;

use super::parser::Parser;
use crate::ir::{Access, AtomicOp, Flags, Instruction, Opcode, Ordering, TypeId, TypeKind, Value, display};
use crate::loading::operations::{excuse, plain_cast};
use crate::rules::Rules;
use crate::{Error, Fault, Result};

/// What an instruction has beside its operands. Its type is stated only where the operands do not tell it.
pub type Head = (Opcode, TypeId, Flags);

const UNALIGNED: Access = Access { alignment_log2: 0, ordering: Ordering::NotAtomic, scope: Access::SYSTEM_SCOPE };

impl Parser<'_, '_> {
    #[inline(always)]
    pub fn instruction(&mut self) -> Result<Instruction> {
        let (first, word) = (self.cursor, self.cursor.word());
        self.cursor.advance(word.len());
        self.locals.operand_types.clear();
        let (opcode, stated, flags) = match word {
            "load" | "store" => self.access(word == "load")?,
            "call" | "tail" | "musttail" | "notail" | "invoke" => match self.call(word)? {
                ControlFlow::Continue(head) => head,
                ControlFlow::Break(record) => return Ok(record),
            },
            "alloca" => self.alloca()?,
            "br" | "ret" | "switch" | "unreachable" => (self.terminator(word)?, TypeId::VOID, Flags::empty()),
            "phi" => self.phi()?,
            _ if let Some(stated) = self.operation(word)? => self.operands_of(stated.opcode, stated.flags)?,
            "" if first.peek() == b'#' => return self.debug_record(),
            "fence" | "cmpxchg" | "atomicrmw" => self.atomic(word)?,
            "freeze" => self.typed_operand().map(|_| (Opcode::Freeze, TypeId::VOID, Flags::empty()))?,
            "va_arg" => {
                let (_, _, ty) = (self.typed_operand()?, self.cursor.expect(b',')?, self.ty()?);
                (Opcode::VariadicArgument, ty, Flags::empty())
            }
            "landingpad" | "resume" | "catchpad" | "cleanuppad" | "catchswitch" | "catchret" | "cleanupret" => {
                return self.unwinding(word);
            }
            "indirectbr" | "callbr" => return Err(self.names.detail.lacks_computed_goto()),
            _ => return Err(first.expected("an instruction")),
        };
        let (module, locals) = (&mut self.tables.module, &mut self.locals);
        let returned = locals.returned.unwrap_or(TypeId::VOID);
        let rules = Rules { types: &module.types, constants: &module.constants, returned };
        let result = rules.check(opcode, stated, &locals.operands, &locals.operand_types);
        let result = result.or_else(|rule| {
            excuse(&module.types, opcode, stated, &locals.operand_types, rule, self.tables.has_bytes)
        })?;
        let (ty, flags) = (result.intern(&mut module.types), self.names.detail.flags(&module.types, opcode, flags));
        Ok(Instruction { opcode, ty, flags, location: 0, operands: std::mem::take(&mut locals.operands) })
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value, ty: TypeId) {
        self.locals.operands.push(value);
        self.locals.operand_types.push(ty);
    }

    #[inline(always)]
    pub fn operand(&mut self, ty: TypeId) -> Result<()> {
        self.value(ty).map(|value| self.push(value, ty))
    }

    /// Adds an operand that stands with its type, and gives that type.
    #[inline]
    pub fn typed_operand(&mut self) -> Result<TypeId> {
        let ty = self.ty()?;
        self.operand(ty).map(|()| ty)
    }

    /// Adds a comma and another operand with its type.
    #[inline]
    fn next_operand(&mut self) -> Result<TypeId> {
        self.cursor.expect(b',')?;
        self.typed_operand()
    }

    #[inline(always)]
    fn operands_of(&mut self, mut opcode: Opcode, flags: Flags) -> Result<Head> {
        if let Opcode::ElementPointer { source } = &mut opcode {
            *source = self.ty()?;
            self.cursor.expect(b',')?;
        }
        let (first, mut stated) = (self.typed_operand()?, TypeId::VOID);
        match &mut opcode {
            Opcode::Int(_) | Opcode::Float(_) | Opcode::IntCompare(_) | Opcode::FloatCompare(_) => {
                self.cursor.expect(b',')?;
                self.operand(first)?;
            }
            Opcode::Cast(cast) => {
                self.cursor.expect_word("to")?;
                stated = self.ty()?;
                *cast = plain_cast(&self.tables.module.types, *cast, first, stated);
            }
            _ => {
                while self.cursor.eat_comma() {
                    if self.cursor.peek().is_ascii_digit() {
                        let step = self.cursor.number()?;
                        self.push(Value::Index(step), TypeId::VOID);
                    } else {
                        self.typed_operand()?;
                    }
                }
            }
        }
        Ok((opcode, stated, flags))
    }

    #[inline(always)]
    fn access(&mut self, is_load: bool) -> Result<Head> {
        let is_atomic = self.cursor.eat_word("atomic");
        let flags = if self.cursor.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() };
        let ty = if is_load { self.ty()? } else { self.typed_operand()? };
        self.next_operand()?;
        let access = if is_atomic { self.ordered()? } else { UNALIGNED };
        let access = self.aligned(access, self.tables.module.types[ty].alignment)?;
        Ok((if is_load { Opcode::Load(access) } else { Opcode::Store(access) }, ty, flags))
    }

    /// Parses `, align 4`, if that stands here.
    #[inline(always)]
    fn aligned(&mut self, access: Access, default: u64) -> Result<Access> {
        let mut bytes = default.max(1);
        if self.cursor.eat_comma() {
            self.cursor.expect_word("align")?;
            bytes = self.alignment()?;
        }
        Ok(Access { alignment_log2: bytes.trailing_zeros() as u8, ..access })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.cursor.keyword(Ordering::from_keyword).ok_or_else(|| self.cursor.expected("an ordering"))
    }

    /// Parses a scope, if one stands here, and an ordering.
    fn ordered(&mut self) -> Result<Access> {
        let mut scope = Access::SYSTEM_SCOPE;
        if self.cursor.eat_word("syncscope") {
            let name = self.enclosed(|this| this.cursor.string())?;
            scope = scope_number(&mut self.tables.module.sync_scopes, &display(&name))?;
        }
        Ok(Access { ordering: self.ordering()?, scope, ..UNALIGNED })
    }

    fn atomic(&mut self, word: &str) -> Result<Head> {
        if word == "fence" {
            return Ok((Opcode::Fence(self.ordered()?), TypeId::VOID, Flags::empty()));
        }
        let is_exchange = word == "cmpxchg";
        let flags = self.some_flags(Flags::VOLATILE | if is_exchange { Flags::WEAK } else { Flags::ELEMENTWISE });
        let op = if is_exchange { Some(AtomicOp::Exchange) } else { self.cursor.keyword(AtomicOp::from_keyword) };
        let op = op.ok_or_else(|| self.cursor.expected("an atomic operation"))?;
        let (_, ty) = (self.typed_operand()?, self.next_operand()?);
        if is_exchange {
            self.next_operand()?;
        }
        let (ordered, failure) = (self.ordered()?, if is_exchange { Some(self.ordering()?) } else { None });
        let access = self.aligned(ordered, self.tables.module.types[ty].size)?;
        let opcode =
            failure.map_or(Opcode::ReadModifyWrite(access, op), |failure| Opcode::CompareExchange { access, failure });
        Ok((opcode, TypeId::VOID, flags))
    }

    fn alloca(&mut self) -> Result<Head> {
        if self.cursor.eat_word("inalloca") | self.cursor.eat_word("swifterror") {
            self.omit("an `alloca` with `inalloca` or `swifterror`")?;
        }
        let (content, mut alignment, mut space) = (self.ty()?, None, 0);
        while self.cursor.eat_comma() {
            if self.cursor.eat_word("align") {
                alignment = Some(self.alignment()?);
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else {
                self.typed_operand()?;
            }
        }
        let module = &mut self.tables.module;
        let alignment = alignment.unwrap_or_else(|| module.types.preferred_alignment(content).max(1));
        if self.locals.operands.is_empty() {
            let one = module.constants.number(&module.types, TypeId::I32, &[1]);
            self.push(one.into(), TypeId::I32);
        }
        Ok((
            Opcode::Alloca { content, alignment_log2: alignment.trailing_zeros() as u8 },
            self.pointer(space)?,
            Flags::empty(),
        ))
    }

    fn phi(&mut self) -> Result<Head> {
        let (flags, ty) = (self.flags(Opcode::Phi), self.ty()?);
        let mut has_pair = self.cursor.peek() == b'[';
        while has_pair {
            self.cursor.expect(b'[')?;
            self.operand(ty)?;
            self.cursor.expect(b',')?;
            self.operand(TypeId::LABEL)?;
            self.cursor.expect(b']')?;
            has_pair = self.cursor.eat_comma();
        }
        Ok((Opcode::Phi, ty, flags))
    }

    fn terminator(&mut self, word: &str) -> Result<Opcode> {
        Ok(match word {
            "unreachable" => Opcode::Unreachable,
            "ret" => {
                let ty = self.ty()?;
                if ty != TypeId::VOID {
                    self.operand(ty)?;
                }
                Opcode::Return
            }
            "br" => {
                if self.typed_operand()? != TypeId::LABEL {
                    self.next_operand()?;
                    self.next_operand()?;
                }
                Opcode::Branch
            }
            _ => {
                self.typed_operand()?;
                self.next_operand()?;
                self.cursor.expect(b'[')?;
                while !self.cursor.eat(b']') {
                    self.typed_operand()?;
                    self.next_operand()?;
                }
                Opcode::Switch
            }
        })
    }

    /// Gives what stands for an instruction that only an exception reaches, until its block is removed.
    fn unwinding(&mut self, word: &str) -> Result<Instruction> {
        self.names.detail.omit_exceptions()?;
        self.locals.unwinds = true;
        let token = self.tables.module.types.intern(TypeKind::Token);
        let (opcode, ty) = match word {
            "landingpad" => (Opcode::Phi, self.ty()?),
            "catchpad" | "cleanuppad" => (Opcode::Phi, token),
            "catchswitch" => (Opcode::Unreachable, token),
            _ => (Opcode::Unreachable, TypeId::VOID),
        };
        if word == "resume" {
            self.typed_operand()?;
        }
        loop {
            if self.cursor.eat_word("catch") || self.cursor.eat_word("filter") || self.cursor.word() == "label" {
                self.typed_operand()?;
            } else if self.cursor.eat_word("within") || self.cursor.eat_word("from") {
                self.operand(token)?;
            } else if self.cursor.peek() == b'[' {
                self.cursor.skip()?;
            } else {
                // A word with a colon after it is the label of the next block.
                let mut after = self.cursor;
                let is_filler = |word: &str| matches!(word, "cleanup" | "unwind" | "to" | "caller").then_some(());
                if after.keyword(is_filler).is_none() || after.peek() == b':' {
                    break;
                }
                self.cursor = after;
            }
        }
        self.locals.operands.clear();
        Ok(Instruction::new(opcode, ty, &[]))
    }
}

/// Gives the position of a scope, which it adds if it is new.
pub fn scope_number(scopes: &mut Vec<String>, name: &str) -> Result<u8> {
    let position = scopes.iter().position(|known| known == name).unwrap_or_else(|| {
        scopes.push(name.to_owned());
        scopes.len() - 1
    });
    position.try_into().map_err(|_| Error::new(Fault::Limit, "the module names over 256 scopes of atomics"))
}
