//! Types. A typed pointer becomes an opaque one, or the image or other handle that it stands for.

use super::outline::Outline;
use super::parser::{Names, Parser, Tables};
use crate::ir::{Float, Struct, TargetType, TypeId, TypeKind, display};
use crate::{Result, handle_types};

/// Makes the named types, each after those that it holds by value.
pub fn define_all<'t>(names: &mut Names<'t>, tables: &mut Tables<'t>) -> Result<()> {
    let mut is_typed = None;
    for (key, _) in &names.outline.types {
        let types = &mut tables.module.types;
        let handle = handle_types::of_struct(types, key.name()).filter(|_| {
            !names.detail.is_everything() && *is_typed.get_or_insert_with(|| !Outline::has_modern_types(names.text))
        });
        names.types.push([None, handle.map(|handle| types.intern(TypeKind::Target(handle)))]);
    }
    let mut is_open = vec![false; names.types.len()];
    let mut pending: Vec<u32> = (0..names.types.len() as u32).rev().collect();
    while let Some(position) = pending.pop() {
        let (key, extent) = &names.outline.types[position as usize];
        if names.types[position as usize][0].is_some() {
            continue;
        }
        let mut parser = Parser::new(names, tables, extent.start);
        let ty = parser.definition(*extent, |parser| parser.type_definition(key.name()))?;
        if parser.awaited.is_empty() {
            names.types[position as usize][0] = Some(ty);
        } else if std::mem::replace(&mut is_open[position as usize], true) {
            return Err(parser.cursor.invalid("the type holds itself"));
        } else {
            pending.push(position);
            pending.append(&mut parser.awaited);
        }
    }
    Ok(())
}

impl Parser<'_, '_> {
    /// The result is of no use if the type holds one that is not made yet.
    fn type_definition(&mut self, name: &[u8]) -> Result<TypeId> {
        self.cursor.expect_word("type")?;
        let is_opaque = self.cursor.eat_word("opaque");
        let stated = if is_opaque { TypeId::VOID } else { self.ty()? };
        let types = &mut self.tables.module.types;
        let named = Struct { name: name.into(), identity: types.new_identity(), ..Struct::default() };
        Ok(match types.kind(stated) {
            _ if is_opaque => types.intern(TypeKind::Opaque(named)),
            TypeKind::Struct(literal) if literal.identity == 0 && self.awaited.is_empty() => types
                .intern(TypeKind::Struct(Struct { members: literal.members.clone(), packed: literal.packed, ..named })),
            _ => stated,
        })
    }

    #[inline(always)]
    pub fn ty(&mut self) -> Result<TypeId> {
        let (start, awaited) = (self.cursor.at, self.awaited.len());
        let word = self.cursor.word();
        self.cursor.advance(word.len());
        let base = match word {
            "i32" => TypeId::I32,
            "ptr" if self.cursor.peek() != b'a' => self.pointer(0)?,
            "ptr" => self.address_space().and_then(|space| self.pointer(space.unwrap_or(0)))?,
            "i64" => TypeId::I64,
            "i8" => TypeId::I8,
            "i1" => TypeId::BOOL,
            "void" => TypeId::VOID,
            "label" => TypeId::LABEL,
            _ => self.rarer_type(word, start)?,
        };
        self.pointee = None;
        if matches!(self.cursor.peek(), b'*' | b'(' | b'a') { self.suffixes(base, start, awaited) } else { Ok(base) }
    }

    #[inline]
    pub fn pointer(&mut self, space: u32) -> Result<TypeId> {
        match self.tables.pointers.get_mut(space as usize) {
            Some(&mut Some(known)) => Ok(known),
            Some(unknown) => Ok(*unknown.insert(self.tables.module.types.intern(TypeKind::Pointer(space)))),
            None => self.tables.module.types.add(TypeKind::Pointer(space)),
        }
    }

    /// Parses `addrspace(1)`, if that stands here.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.cursor.eat_word("addrspace") {
            return Ok(None);
        }
        self.cursor.expect(b'(')?;
        let (start, layout) = (self.cursor, self.tables.module.types.layout());
        let space = match start.peek() {
            b'"' => match self.cursor.raw_string()? {
                "A" => Some(layout.alloca_space),
                "G" => Some(layout.global_space),
                "P" => Some(layout.program_space),
                name => layout.space_names.iter().find(|row| row.0 == name).map(|row| row.1),
            },
            _ => Some(self.cursor.number()?),
        };
        let space = space.ok_or_else(|| start.expected("an address space that the data layout names"))?;
        self.cursor.expect(b')').map(|()| Some(space))
    }

    /// Parses the stars and the lists of parameters after a type that starts at `start`.
    fn suffixes(&mut self, mut ty: TypeId, start: usize, awaited: usize) -> Result<TypeId> {
        let mut named = self.cursor;
        named.at = start;
        let position = if named.peek() == b'%' { self.names.outline.type_positions.get(&named.key()?) } else { None };
        let mut handle = position.and_then(|position| self.names.types[position as usize][1]);
        loop {
            let space = self.address_space()?;
            if space.is_some() || self.cursor.peek() == b'*' {
                self.cursor.expect(b'*')?;
                self.awaited.truncate(awaited);
                self.pointee = Some(ty).filter(|_| handle.is_none());
                ty = handle.map_or_else(|| self.pointer(space.unwrap_or(0)), Ok)?;
            } else if self.cursor.eat(b'(') {
                ty = self.nested(|this| this.function_type(ty))?;
                self.pointee = None;
            } else {
                return Ok(ty);
            }
            handle = None;
        }
    }

    fn function_type(&mut self, result: TypeId) -> Result<TypeId> {
        let (mut parameters, mut variadic) = (Vec::new(), false);
        while !variadic && self.cursor.next_item(parameters.is_empty(), b')')? {
            variadic = self.cursor.eat_word("...");
            if variadic { self.cursor.expect(b')')? } else { parameters.push(self.ty()?) }
        }
        self.tables.module.types.add(TypeKind::Function { result, parameters: parameters.into(), variadic })
    }

    /// The parser has taken the word, which is empty if the type starts with a bracket or a sigil.
    #[inline(never)]
    fn rarer_type(&mut self, word: &str, start: usize) -> Result<TypeId> {
        let mut first = self.cursor;
        first.at = start;
        let kind = match (word, first.peek()) {
            (_, b'%') => return self.named_type(),
            (_, b'<' | b'[' | b'{') => self.nested(Self::composite_type)?,
            ("target", _) => self.enclosed(Self::target_type)?,
            ("metadata", _) => TypeKind::Metadata,
            ("token", _) => TypeKind::Token,
            ("x86_mmx" | "x86_amx", _) => return Err(first.locate(self.names.detail.lacks_type(word))),
            (_, letter @ (b'i' | b'b')) if let Ok(bits) = word[1..].parse() => {
                if letter == b'b' {
                    self.omit("byte types").map_err(|error| first.locate(error))?;
                    self.tables.has_bytes = true;
                }
                TypeKind::Int(bits)
            }
            _ => TypeKind::Float(Float::from_keyword(word).ok_or_else(|| first.expected("a type"))?),
        };
        self.tables.module.types.add(kind).map_err(|error| first.locate(error))
    }

    fn named_type(&mut self) -> Result<TypeId> {
        let first = self.cursor;
        let position = self.names.outline.type_positions.get(&self.cursor.key()?);
        let position = position.ok_or_else(|| first.expected("a type that is defined"))?;
        Ok(self.names.types[position as usize][0].unwrap_or_else(|| {
            self.awaited.push(position);
            TypeId::I8
        }))
    }

    fn composite_type(&mut self) -> Result<TypeKind> {
        let (first, is_angled) = (self.cursor, self.cursor.eat(b'<'));
        let kind = if self.cursor.eat(b'{') {
            TypeKind::Struct(Struct {
                members: self.list(b'}', Self::ty)?.into(),
                packed: is_angled,
                ..Struct::default()
            })
        } else if is_angled {
            let is_scalable = self.cursor.eat_word("vscale") && self.cursor.eat_word("x");
            let (lanes, _, element) = (self.cursor.number()?, self.cursor.expect_word("x")?, self.ty()?);
            if is_scalable {
                let spelling = format!("<vscale x {lanes} x {}>", self.tables.module.types.spell(element));
                return Err(first.locate(self.names.detail.lacks_type(&spelling)));
            }
            TypeKind::Vector(element, lanes)
        } else {
            self.cursor.expect(b'[')?;
            let (length, _, element) = (self.cursor.number()?, self.cursor.expect_word("x")?, self.ty()?);
            self.cursor.expect(b']')?;
            TypeKind::Array(element, length)
        };
        if is_angled {
            self.cursor.expect(b'>')?;
        }
        Ok(kind)
    }

    fn target_type(&mut self) -> Result<TypeKind> {
        let (name, mut types, mut integers) = (display(&self.cursor.string()?).into(), Vec::new(), Vec::new());
        while self.cursor.eat(b',') {
            if self.cursor.peek().is_ascii_digit() || !integers.is_empty() {
                integers.push(self.cursor.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        Ok(TypeKind::Target(TargetType { name, types: types.into(), integers: integers.into() }))
    }
}
