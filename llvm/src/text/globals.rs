//! Variables, aliases and the headers of functions.
//!
//! Each is parsed in two steps. The first stops before anything that could name another global, and the second runs
//! when all have their addresses.

use super::attributes::Place;
use super::cursor::{Cursor, Key};
use super::outline::Extent;
use super::parser::{Address, Parser, Target};
use crate::Result;
use crate::ir::{
    Alias, Attr, Attributes, ComdatId, ConstantId, DllStorage, Function, FunctionId, Linkage, Name, Symbol,
    ThreadLocal, TypeId, TypeKind, UnnamedAddress, Variable, VariableId, Visibility,
};

/// A global after the first step.
pub struct Started<'t> {
    /// It stands at the global's name.
    pub name: Cursor<'t>,
    pub address: Address,
    /// The rest of its definition.
    pub rest: Extent,
    /// Where the metadata after `declare` starts.
    early_metadata: usize,
    has_initializer: bool,
    /// Where a function has the name of each parameter, if it has one.
    pub parameters: Vec<Option<usize>>,
}

impl<'t> Parser<'_, 't> {
    pub fn start_global(&mut self, extent: Extent) -> Result<Started<'t>> {
        self.elsewhere(extent.start, |this| {
            let started = if this.cursor.peek() == b'@' { this.start_data()? } else { this.start_function()? };
            Ok(Started { rest: Extent { start: this.cursor.at, end: extent.end }, ..started })
        })
    }

    /// Gives where the body of a function starts, if it has one.
    pub fn finish_global(&mut self, started: &Started<'t>) -> Result<Option<Extent>> {
        self.definition(started.rest, |this| match started.address.target {
            Target::Function(id, _) => this.finish_function(id, started),
            Target::Variable(id) => this.finish_variable(id, started.has_initializer).map(|()| None),
            Target::Alias(position, _) => {
                this.tables.module.aliases[position as usize].target = this.alias_target()?;
                this.partition().map(|()| None)
            }
            Target::Indirect => {
                this.cursor.at = started.rest.end;
                Ok(None)
            }
        })
    }

    fn partition(&mut self) -> Result<()> {
        if self.cursor.eat(b',') {
            self.cursor.expect_word("partition")?;
            self.omit("`partition`").and(self.cursor.string())?;
        }
        Ok(())
    }

    /// Parses the linkage, if one is stated, and the words that follow it.
    fn linkage(&mut self) -> (Option<Linkage>, Symbol) {
        let cursor = &mut self.cursor;
        let linkage = cursor.keyword(Linkage::from_keyword);
        let is_stated_local = cursor.eat_word("dso_local");
        cursor.eat_word("dso_preemptable");
        let visibility = cursor.keyword(|word| Visibility::from_keyword(if word == "default" { "" } else { word }));
        let visibility = visibility.unwrap_or(Visibility::Default);
        let dll_storage = cursor.keyword(DllStorage::from_keyword).unwrap_or(DllStorage::None);
        let is_implied = linkage.is_some_and(Linkage::is_local)
            || visibility != Visibility::Default && linkage != Some(Linkage::ExternalWeak);
        (linkage, Symbol { visibility, dll_storage, is_dso_local: is_stated_local || is_implied, ..Symbol::default() })
    }

    fn start_data(&mut self) -> Result<Started<'t>> {
        let (first, key) = (self.cursor, self.cursor.key()?);
        self.cursor.expect(b'=')?;
        let (stated, mut symbol) = self.linkage();
        let mut thread_local = ThreadLocal::No;
        if self.cursor.eat_word("thread_local") {
            thread_local = ThreadLocal::GeneralDynamic;
            if self.cursor.peek() == b'(' {
                let model = |cursor: &mut Cursor| {
                    cursor.keyword(ThreadLocal::from_keyword).ok_or_else(|| cursor.expected("a model"))
                };
                thread_local = self.enclosed(|this| model(&mut this.cursor))?;
            }
        }
        symbol.unnamed_address = self.cursor.keyword(UnnamedAddress::from_keyword).unwrap_or(UnnamedAddress::No);
        let (space, is_externally_initialized) =
            (self.address_space()?, self.cursor.eat_word("externally_initialized"));
        let kind =
            self.cursor.keyword(|word| matches!(word, "global" | "constant" | "alias" | "ifunc").then_some(word));
        let kind = kind.ok_or_else(|| self.cursor.expected("`global`, `constant` or `alias`"))?;
        let (ty, linkage) = (self.ty()?, stated.unwrap_or(Linkage::External));
        let address = if let "global" | "constant" = kind {
            let (variable, is_constant) = (Variable::new(key.name(), ty, space.unwrap_or(0)), kind == "constant");
            let variable =
                Variable { linkage, symbol, is_constant, is_externally_initialized, thread_local, ..variable };
            Address {
                ty: self.pointer(variable.space)?,
                target: Target::Variable(self.tables.module.variables.push(variable)),
            }
        } else {
            self.cursor.expect(b',')?;
            let (pointer, aliases) = (self.type_of_target()?, &mut self.tables.module.aliases);
            let mut target = Target::Alias(aliases.len() as u32, self.cursor.at);
            if kind == "ifunc" {
                target = self.omit("`ifunc`").map(|()| Target::Indirect)?;
            } else {
                aliases.push(Alias { name: key.name().into(), ty, linkage, symbol, target: ConstantId(0) });
            }
            if thread_local != ThreadLocal::No {
                self.omit("a thread-local alias")?;
            }
            Address { ty: pointer, target }
        };
        let has_initializer = !matches!(stated, Some(Linkage::External | Linkage::ExternalWeak));
        let rest = Extent { start: 0, end: 0 };
        Ok(Started { name: first, address, rest, early_metadata: 0, has_initializer, parameters: Vec::new() })
    }

    /// Finds the type of an alias's target, without looking up any global.
    fn type_of_target(&mut self) -> Result<TypeId> {
        self.elsewhere(self.cursor.at, |this| {
            let word = this.cursor.word();
            if !matches!(word, "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") {
                return this.ty();
            }
            while !this.cursor.is_at_end() && this.cursor.peek() != b'(' {
                if this.cursor.eat_word("inrange") || this.cursor.peek() != b'(' {
                    this.cursor.skip()?;
                }
            }
            this.cursor.expect(b'(')?;
            // The result of a cast follows `to`, and an address has the type of its base, which follows a comma.
            while !(if word == "getelementptr" { this.cursor.eat(b',') } else { this.cursor.eat_word("to") }) {
                match this.cursor.peek() {
                    0 | b')' => return Err(this.cursor.expected("the rest of the expression")),
                    b'%' | b'@' => _ = this.cursor.key()?,
                    _ => _ = this.cursor.skip()?,
                }
            }
            this.ty()
        })
    }

    fn finish_variable(&mut self, id: VariableId, has_initializer: bool) -> Result<()> {
        let mut variable = self.tables.module.variables[id].clone();
        if has_initializer {
            variable.initializer = Some(self.constant(variable.ty)?);
        }
        while self.cursor.eat(b',') {
            let (first, word) = (self.cursor, self.cursor.word());
            self.cursor.advance(word.len());
            match word {
                "" if first.peek() == b'!' => self.global_attachment(&mut variable.attachments, &mut variable.debug)?,
                "align" => variable.alignment = self.alignment()?,
                "section" => variable.section = self.cursor.string()?.into(),
                "comdat" => variable.symbol.comdat = Some(self.comdat(&variable.name)?),
                "partition" | "code_model" => _ = self.omit(&format!("`{word}`")).and(self.cursor.string())?,
                _ if word.contains("sanitize_") => self.omit("the marks of sanitizers")?,
                _ => return Err(first.expected("a property of a variable")),
            }
        }
        self.attributes_at(Place::Function)?;
        variable.attributes = self.attribute_list()?;
        self.tables.module.variables[id] = variable;
        Ok(())
    }

    /// Parses what follows `comdat`. With nothing there, the comdat has the global's own name.
    fn comdat(&mut self, own: &[u8]) -> Result<ComdatId> {
        let first = self.cursor;
        let name = |this: &mut Self| {
            if this.cursor.peek() == b'$' { this.cursor.key() } else { Err(this.cursor.expected("`$`")) }
        };
        let key = if first.peek() == b'(' { self.enclosed(name)? } else { Key::Name(own.into()) };
        self.names.comdats.get(&key).ok_or_else(|| first.invalid("the comdat is not defined"))
    }

    fn start_function(&mut self) -> Result<Started<'t>> {
        let is_defined = self.cursor.eat_word("define") || !self.cursor.eat_word("declare");
        let early_metadata = self.cursor.at;
        while !is_defined && self.cursor.peek() == b'!' {
            self.cursor.metadata_name();
            self.skip_node()?;
        }
        let ((linkage, mut symbol), convention) = (self.linkage(), self.convention()?);
        self.attributes_at(Place::Result)?;
        let (result, name) = (self.ty()?, self.cursor);
        let key =
            if name.peek() == b'@' { self.cursor.key()? } else { return Err(name.expected("the name of a function")) };
        self.cursor.expect(b'(')?;
        let (mut types, mut details, mut places, mut variadic) = (Vec::new(), Vec::new(), Vec::new(), false);
        while !variadic && self.cursor.next_item(types.is_empty(), b')')? {
            variadic = self.cursor.eat_word("...");
            if variadic {
                self.cursor.expect(b')')?;
                break;
            }
            let (ty, pointee) = (self.ty()?, self.pointee);
            self.attributes_at(Place::Parameter(types.len() as u32))?;
            let place = Some(self.cursor.at).filter(|_| self.cursor.peek() == b'%');
            let key = place.map(|_| self.cursor.key()).transpose()?.filter(|_| is_defined);
            types.push(ty);
            details.push((key.map_or(Name::default(), |key| key.name().into()), pointee));
            places.push(place);
        }
        symbol.unnamed_address = self.cursor.keyword(UnnamedAddress::from_keyword).unwrap_or(UnnamedAddress::No);
        let space = self.address_space()?.unwrap_or(self.tables.module.types.layout().program_space);
        self.attributes_at(Place::Function)?;
        let (attributes, ty, module) = (self.attribute_list()?, self.pointer(space)?, &mut self.tables.module);
        let signature = module.types.add(TypeKind::Function { result, parameters: types.into(), variadic });
        let signature = signature.map_err(|error| name.locate(error))?;
        let function = Function::new(&module.types, key.name(), signature).expect("it is a function's type");
        let linkage = linkage.unwrap_or(Linkage::External);
        let mut function = Function { linkage, symbol, convention, space, attributes, is_defined, ..function };
        for (parameter, detail) in function.parameters.iter_mut().zip(details) {
            (parameter.name, parameter.pointee) = detail;
        }
        // The alignment of the code may stand among the attributes.
        let list = &module.attributes[attributes];
        if let Some(alignment) = list.own.number(Attr::Align) {
            function.alignment = if self.names.detail.is_everything() { alignment } else { 0 };
            function.attributes =
                module.attributes.push(Attributes { own: list.own.without(&[Attr::Align]), ..list.clone() });
        }
        let address = Address { ty, target: Target::Function(module.functions.push(function), signature) };
        let rest = Extent { start: 0, end: 0 };
        Ok(Started { name, address, rest, early_metadata, has_initializer: false, parameters: places })
    }

    fn finish_function(&mut self, id: FunctionId, started: &Started<'t>) -> Result<Option<Extent>> {
        let keeps = self.names.detail.is_everything();
        let is_property = |word: &'t str| {
            const WORDS: [&str; 9] =
                ["section", "comdat", "align", "partition", "gc", "prefalign", "prefix", "prologue", "personality"];
            WORDS.contains(&word).then_some(word)
        };
        while let Some(word) = self.cursor.keyword(is_property) {
            match word {
                "section" if keeps => self.tables.module.functions[id].section = self.cursor.string()?.into(),
                "align" if keeps => self.tables.module.functions[id].alignment = self.alignment()?,
                "section" | "align" => _ = self.cursor.skip()?,
                "comdat" => {
                    let name = self.tables.module.functions[id].name.clone();
                    self.tables.module.functions[id].symbol.comdat = Some(self.comdat(&name)?);
                }
                "personality" => _ = self.names.detail.omit_exceptions().and_then(|()| self.typed_constant())?,
                "prefix" | "prologue" => _ = self.omit(&format!("`{word}`")).and_then(|()| self.typed_constant())?,
                _ => _ = self.omit(&format!("`{word}`")).and_then(|()| self.cursor.skip())?,
            }
        }
        let (is_defined, mut attachments, mut debug) =
            (self.tables.module.functions[id].is_defined, Vec::new(), Vec::new());
        let mut attach_all = |this: &mut Self| {
            while this.cursor.peek() == b'!' {
                this.global_attachment(&mut attachments, &mut debug)?;
            }
            Ok(())
        };
        if is_defined { attach_all(self) } else { self.elsewhere(started.early_metadata, attach_all) }?;
        let function = &mut self.tables.module.functions[id];
        (function.attachments, function.subprogram) = (attachments, debug.pop().unwrap_or_default());
        if !is_defined {
            return Ok(None);
        }
        self.cursor.expect(b'{')?;
        Ok(Some(Extent { start: std::mem::replace(&mut self.cursor.at, started.rest.end), ..started.rest }))
    }
}
