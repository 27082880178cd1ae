//! The parser's state. The other files of this folder add its methods, each for one part of the language.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::Stated;
use super::body::Locals;
use super::cursor::Cursor;
use super::metadata::Nodes;
use super::outline::{Extent, Outline};
use super::symbols::Symbols;
use crate::ir::{
    AttributeSet, AttributesId, ComdatId, ConstantId, ConstantKind, FunctionId, Module, Name, TypeId, VariableId,
};
use crate::loading::{Budget, Detail};
use crate::{Error, Fault, Result};

/// Types, constants and metadata may be nested this deep, which bounds the parser's recursion.
pub const MAX_NESTING: u32 = 1000;

/// What a name after `@` stands for.
#[derive(Clone, Copy)]
pub struct Address {
    pub ty: TypeId,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    Variable(VariableId),
    /// It has the function's type too.
    Function(FunctionId, TypeId),
    /// It has the alias's position in the module, and where its target starts in the text.
    Alias(u32, usize),
    /// This is an `ifunc`, which only a dynamic linker can resolve.
    Indirect,
}

/// What the names of a module stand for. It is fixed before the first body is parsed, so all threads share it.
pub struct Names<'t> {
    pub text: &'t str,
    pub detail: Detail,
    pub outline: Outline<'t>,
    /// Each type of the outline has itself here once it is made, and the handle that a typed pointer to it is.
    pub types: Vec<[Option<TypeId>; 2]>,
    pub comdats: Symbols<'t, ComdatId>,
    pub attribute_groups: FxHashMap<u32, AttributeSet>,
    pub globals: Symbols<'t, Address>,
}

/// What parsing adds to. Bodies are parsed into tables of their thread's own, which are merged later.
pub struct Tables<'t> {
    pub module: Module,
    pub budget: Budget,
    pub nodes: Nodes<'t>,
    pub attribute_lists: FxHashMap<Vec<Stated>, AttributesId>,
    /// Has the position of each of the module's kinds of metadata.
    kinds: FxHashMap<String, u32>,
    /// The intrinsics that are called and not declared. The text of recent releases may leave that out.
    pub undeclared: IndexSet<(Name, TypeId), FxBuildHasher>,
    /// The targets of the aliases that have been named.
    pub aliases: FxHashMap<u32, ConstantId>,
    /// The types of pointers into the first address spaces, once they are known.
    pub pointers: [Option<TypeId>; 8],
    pub has_bytes: bool,
    pub warnings: Vec<String>,
}

impl Tables<'_> {
    pub fn new(module: Module, budget: Budget) -> Self {
        Self {
            module,
            budget,
            nodes: Nodes::default(),
            attribute_lists: FxHashMap::default(),
            kinds: FxHashMap::default(),
            undeclared: IndexSet::default(),
            aliases: FxHashMap::default(),
            pointers: [None; 8],
            has_bytes: false,
            warnings: Vec::new(),
        }
    }

    pub fn kind(&mut self, name: &str) -> u32 {
        self.kinds.get(name).copied().unwrap_or_else(|| {
            self.module.metadata_kinds.push(name.to_owned());
            *self.kinds.entry(name.to_owned()).or_insert(self.module.metadata_kinds.len() as u32 - 1)
        })
    }
}

pub struct Parser<'p, 't> {
    pub cursor: Cursor<'t>,
    pub names: &'p Names<'t>,
    pub tables: &'p mut Tables<'t>,
    pub locals: Locals<'t>,
    /// The attributes of the function or the call that is being parsed.
    pub attributes: Vec<Stated>,
    /// The types of the outline that are not made yet, and that the present type holds by value.
    pub awaited: Vec<u32>,
    /// What the type that was parsed last points to, if it is a typed pointer.
    pub pointee: Option<TypeId>,
    depth: u32,
}

impl<'p, 't> Parser<'p, 't> {
    pub fn new(names: &'p Names<'t>, tables: &'p mut Tables<'t>, at: usize) -> Self {
        let (cursor, locals) = (Cursor { text: names.text, at }, Locals::default());
        Self { cursor, names, tables, locals, attributes: Vec::new(), awaited: Vec::new(), pointee: None, depth: 0 }
    }

    /// Parses a definition, or the rest of one, and then returns to the present place.
    pub fn definition<T>(&mut self, extent: Extent, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.elsewhere(extent.start, |this| {
            let parsed = parse(this)?;
            if this.cursor.at == extent.end { Ok(parsed) } else { Err(this.cursor.expected("the next definition")) }
        })
    }

    /// An error without a place of its own gets the one where the parser has stopped.
    pub fn elsewhere<T>(&mut self, at: usize, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let back = std::mem::replace(&mut self.cursor.at, at);
        let parsed = parse(self).map_err(|error| self.cursor.locate(error))?;
        self.cursor.at = back;
        Ok(parsed)
    }

    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            let message = format!("the text is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(self.cursor.locate(Error::new(Fault::Limit, message)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses items between commas, up to and with the closing byte.
    #[inline]
    pub fn list<T>(&mut self, closing: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.cursor.next_item(items.is_empty(), closing)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses something between parentheses.
    pub fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor.expect(b'(')?;
        let parsed = self.nested(parse)?;
        self.cursor.expect(b')').map(|()| parsed)
    }

    /// Passes over what has no meaning for a translation, unless everything is to be kept.
    pub fn omit(&self, what: &str) -> Result<()> {
        self.names.detail.omit(what)
    }

    #[inline]
    pub fn intern(&mut self, ty: TypeId, kind: ConstantKind) -> ConstantId {
        self.tables.module.constants.intern(ty, kind)
    }

    /// Makes the error for a token that has another type than its place says.
    #[cold]
    pub fn mismatch(&self, token: Cursor, wanted: TypeId, own: TypeId) -> Error {
        let [wanted, own] = [wanted, own].map(|ty| self.tables.module.types.spell(ty));
        token.invalid(&format!("expected a value of the type `{wanted}`, found {} of the type `{own}`", token.quote()))
    }
}
