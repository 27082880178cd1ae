//! Constants and constant expressions.

use super::parser::{Address, Parser, Target};
use crate::Result;
use crate::ir::{ConstantId, ConstantKind, Instruction, Opcode, TypeId, TypeKind, Value, data_width, little_endian};
use crate::loading::operations::{expression, plain_cast, range_number, splat};

impl<'t> Parser<'_, 't> {
    pub fn typed_constant(&mut self) -> Result<ConstantId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub fn constant(&mut self, ty: TypeId) -> Result<ConstantId> {
        if let TypeKind::Int(..=64) = self.tables.module.types.kind(ty)
            && let Some(number) = self.small_integer()
        {
            let module = &mut self.tables.module;
            return Ok(module.constants.number(&module.types, ty, &[number]));
        }
        let first = self.cursor;
        let constant = self.rarer_constant(ty).map_err(|error| first.locate(error))?;
        let own = self.tables.module.constants[constant].ty;
        if own == ty { Ok(constant) } else { Err(self.mismatch(first, ty, own)) }
    }

    /// The result may have another type than the one that is asked for.
    pub fn rarer_constant(&mut self, ty: TypeId) -> Result<ConstantId> {
        let first = self.cursor;
        let constant = match first.peek() {
            b'@' => {
                let address = self.names.globals.get(&self.cursor.key()?);
                Some(self.address(address.ok_or_else(|| first.expected("a global that is defined"))?)?)
            }
            b'[' | b'{' | b'<' => self.nested(|this| this.aggregate(ty))?,
            _ if let Some(number) = self.literal(ty)? => Some(number),
            _ => self.named_constant(ty)?,
        };
        constant.ok_or_else(|| first.expected(&format!("a value of the type `{}`", self.tables.module.types.spell(ty))))
    }

    #[inline]
    pub fn address(&mut self, Address { ty, target }: Address) -> Result<ConstantId> {
        let kind = match target {
            Target::Variable(id) => ConstantKind::Variable(id),
            Target::Function(id, _) => ConstantKind::Function(id),
            Target::Alias(position, _) if self.names.detail.is_everything() => ConstantKind::Alias(position),
            Target::Alias(position, at) => {
                if let Some(&known) = self.tables.aliases.get(&position) {
                    return Ok(known);
                }
                let target = self.nested(|this| this.elsewhere(at, Self::alias_target))?;
                self.tables.aliases.insert(position, target);
                return Ok(target);
            }
            Target::Indirect => ConstantKind::Unsupported,
        };
        Ok(self.intern(ty, kind))
    }

    /// An expression stands there without a type.
    pub fn alias_target(&mut self) -> Result<ConstantId> {
        match self.cursor.word() {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => self.rarer_constant(TypeId::VOID),
            _ => self.typed_constant(),
        }
    }

    fn literal(&mut self, ty: TypeId) -> Result<Option<ConstantId>> {
        let limbs = match *self.tables.module.types.kind(ty) {
            TypeKind::Int(1) if self.cursor.eat_word("true") => Some([1][..].into()),
            TypeKind::Int(1) if self.cursor.eat_word("false") => Some([0][..].into()),
            TypeKind::Int(bits) if matches!(self.cursor.peek(), b'-' | b'0'..=b'9' | b'u' | b's') => {
                self.integer(bits)?
            }
            TypeKind::Float(kind) => self.float(kind),
            _ => None,
        };
        let module = &mut self.tables.module;
        Ok(limbs.map(|limbs| module.constants.number(&module.types, ty, &limbs)))
    }

    fn named_constant(&mut self, ty: TypeId) -> Result<Option<ConstantId>> {
        let word = self.cursor.word();
        self.cursor.advance(word.len());
        let module = &mut self.tables.module;
        let (kind, is_data) = (module.types.kind(ty), module.types.is_data(ty));
        let is_token = *kind == TypeKind::Token;
        Ok(match word {
            "undef" | "poison" if is_data || is_token => {
                Some(self.intern(ty, ConstantKind::Undefined { is_poison: word == "poison" }))
            }
            "zeroinitializer" if is_data => {
                self.tables.budget.spend(module.types.scalar_bits(ty) as usize / 64)?;
                Some(module.constants.null(&module.types, ty))
            }
            "null" if matches!(kind, TypeKind::Pointer(_) | TypeKind::Target(_)) => {
                Some(self.intern(ty, ConstantKind::Null))
            }
            "none" if is_token => Some(self.intern(ty, ConstantKind::Null)),
            "c" if let &TypeKind::Array(TypeId::I8, length) = kind => {
                let bytes = Some(self.cursor.string()?).filter(|bytes| bytes.len() as u64 == length);
                bytes.map(|bytes| module.constants.data(ty, bytes.into_owned()))
            }
            "splat" if matches!(kind, TypeKind::Vector(..)) => {
                let scalar = self.enclosed(Self::typed_constant)?;
                splat(&mut self.tables.module, &mut self.tables.budget, ty, scalar)?
            }
            "blockaddress" | "ptrauth" if matches!(kind, TypeKind::Pointer(_)) && self.cursor.peek() == b'(' => {
                self.omit("`blockaddress` or `ptrauth`")?;
                self.cursor.skip()?;
                Some(self.intern(ty, ConstantKind::Unsupported))
            }
            "dso_local_equivalent" | "no_cfi" => {
                self.omit("`dso_local_equivalent` or `no_cfi`")?;
                Some(self.nested(|this| this.constant(ty))?)
            }
            _ => self.operation(word)?.map(|stated| self.expression(stated)).transpose()?,
        })
    }

    /// Gives `None` if the members do not match the type.
    fn aggregate(&mut self, ty: TypeId) -> Result<Option<ConstantId>> {
        let types = &self.tables.module.types;
        let brackets: &[[u8; 2]] = match types.kind(ty) {
            TypeKind::Array(..) => &[*b"[]"],
            TypeKind::Vector(..) => &[*b"<>"],
            TypeKind::Struct(structure) if structure.packed => &[*b"<>", *b"{}"],
            TypeKind::Struct(_) => &[*b"{}"],
            _ => return Ok(None),
        };
        let (count, width) = (types.member_count(ty), data_width(types, ty));
        if !brackets.iter().all(|&[opening, _]| self.cursor.eat(opening)) {
            return Ok(None);
        }
        // The numbers of a table go straight into its bytes. Any other member makes constants of them all.
        let (mut members, mut bytes, mut index) = (Vec::new(), Vec::new(), 0);
        while self.cursor.next_item(index == 0, brackets[brackets.len() - 1][1])? {
            let (first, stated) = (self.cursor, self.ty()?);
            if index >= count {
                return Err(first.expected(&format!("no more than {count} members")));
            }
            let wanted = self.tables.module.types.member(ty, index).0;
            if stated != wanted {
                return Err(
                    first.expected(&format!("a member of the type `{}`", self.tables.module.types.spell(wanted)))
                );
            }
            match width.filter(|_| members.is_empty()).and_then(|width| Some((width, self.plain_number(stated)?))) {
                Some((width, number)) => bytes.extend_from_slice(&number.to_le_bytes()[..width]),
                None => {
                    let module = &mut self.tables.module;
                    for number in std::mem::take(&mut bytes).chunks(width.unwrap_or(1)) {
                        members.push(module.constants.number(&module.types, stated, &[little_endian(number)]));
                    }
                    members.push(self.constant(stated)?);
                }
            }
            index += 1;
        }
        if brackets.len() == 2 {
            self.cursor.expect(b'>')?;
        }
        let module = &mut self.tables.module;
        Ok(match index == count {
            true if count == 0 && brackets[0][0] == b'[' => Some(module.constants.poison(ty)),
            true if members.is_empty() => Some(module.constants.data(ty, bytes)),
            true => module.constants.aggregate(&module.types, ty, &members),
            false => None,
        })
    }

    #[inline]
    fn plain_number(&mut self, ty: TypeId) -> Option<u64> {
        match *self.tables.module.types.kind(ty) {
            TypeKind::Float(kind) => self.float(kind).map(|limbs| limbs[0]),
            _ => self.small_integer(),
        }
    }

    /// Parses what follows the opcode and the flags of a constant expression.
    fn expression(&mut self, mut stated: Instruction) -> Result<ConstantId> {
        if matches!(stated.opcode, Opcode::ElementPointer { .. }) && self.cursor.eat_word("inrange") {
            let bounds = self.enclosed(Self::bounds)?;
            stated.location = range_number(&mut self.tables.module, self.names.detail, bounds);
        }
        self.enclosed(|this| {
            if let Opcode::ElementPointer { source } = &mut stated.opcode {
                *source = this.ty()?;
                this.cursor.expect(b',')?;
            }
            while stated.operands.is_empty() || this.cursor.eat(b',') {
                // Before LLVM 19 an index could have this mark, which later releases drop.
                this.cursor.eat_word("inrange");
                let is_step = this.cursor.peek().is_ascii_digit();
                stated.operands.push(if is_step {
                    Value::Index(this.cursor.number()?)
                } else {
                    this.typed_constant()?.into()
                });
            }
            if let (Opcode::Cast(cast), Value::Constant(value)) = (&mut stated.opcode, stated.operands[0]) {
                this.cursor.expect_word("to")?;
                stated.ty = this.ty()?;
                let module = &this.tables.module;
                *cast = plain_cast(&module.types, *cast, module.constants[value].ty, stated.ty);
            }
            Ok(())
        })?;
        expression(&mut self.tables.module, &mut self.tables.budget, self.names.detail, stated)
    }

    /// Parses two integers with a comma between them.
    pub fn bounds(&mut self) -> Result<[i128; 2]> {
        let cursor = &mut self.cursor;
        let (low, _, high) = (cursor.signed_number()?, cursor.expect(b',')?, cursor.signed_number()?);
        Ok([low, high])
    }
}
