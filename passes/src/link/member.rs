//! One module of a link, before and after the search for what is needed of it.

use spivot_common::{Result, Warning};
use spivot_llvm::analysis::Reach;
use spivot_llvm::ir::{FunctionId, Global, Module};
use spivot_llvm::loading::Lazy;

use super::lists::Entry;
use super::symbols::{Definition, Owner, Symbols};

pub struct Input<'b> {
    /// What messages call it.
    pub name: String,
    pub source: Source<'b>,
    /// Only what is used of it comes in, and only where no other input has the name.
    pub is_library: bool,
}

pub enum Source<'b> {
    /// It is bitcode or text, whose bodies are read when they are reached.
    Lazy(Box<dyn Lazy + 'b>),
    Module(Box<Module>),
}

impl Input<'_> {
    /// Gives the module with all its bodies.
    pub(super) fn whole(mut self, threads: usize, warnings: &mut Vec<Warning>) -> Result<Module> {
        self.load(&self.source.module().functions.handles().collect::<Vec<_>>(), threads)?;
        self.source.finish(warnings).map_err(|error| error.in_file(self.name))
    }

    pub(super) fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()> {
        let Source::Lazy(lazy) = &mut self.source else { return Ok(()) };
        lazy.load(functions, threads).map_err(|error| spivot_common::Error::from(error).in_file(&self.name))
    }
}

impl Source<'_> {
    fn finish(self, warnings: &mut Vec<Warning>) -> Result<Module> {
        match self {
            Self::Module(module) => Ok(*module),
            Self::Lazy(lazy) => {
                let loaded = lazy.finish()?;
                warnings.extend(loaded.warnings.into_iter().map(Warning::new));
                Ok(loaded.module)
            }
        }
    }

    pub fn module(&self) -> &Module {
        match self {
            Self::Lazy(lazy) => lazy.module(),
            Self::Module(module) => module,
        }
    }
}

pub struct Member<'b> {
    pub input: Input<'b>,
    pub reach: Reach,
    /// Whether anything of it is needed. Its constructors then are too.
    pub is_used: bool,
    pub lists: Vec<Entry>,
    /// The reached globals whose names have their definitions elsewhere.
    pub borrowed: Vec<(Global, Owner)>,
}

/// What is left of a member to be merged.
pub struct Part {
    pub name: String,
    pub is_library: bool,
    pub is_used: bool,
    pub module: Module,
    pub reach: Reach,
    pub lists: Vec<Entry>,
    pub borrowed: Vec<(Global, Owner)>,
    /// Whether each alias stays, if its target does.
    pub aliases: Vec<bool>,
}

impl<'b> Member<'b> {
    pub fn new(input: Input<'b>) -> Self {
        let (reach, is_used) = (Reach::new(input.source.module()), !input.is_library);
        Self { input, reach, is_used, lists: Vec::new(), borrowed: Vec::new() }
    }

    pub fn module(&self) -> &Module {
        self.input.source.module()
    }

    pub fn add(&mut self, definition: Definition) {
        self.is_used = true;
        let module = self.input.source.module();
        match definition {
            Definition::Global(global) => self.reach.add(global),
            Definition::Alias(index) => self.reach.add_constant(module, module.aliases[index].target),
        }
    }

    pub fn finish(self, index: usize, symbols: &Symbols, warnings: &mut Vec<Warning>) -> Result<Part> {
        let Self { input: Input { name, source, is_library }, mut reach, is_used, lists, borrowed } = self;
        let loaded = source.module().functions.len();
        let module = source.finish(warnings).map_err(|error| error.in_file(&name))?;
        // The upgrade of an old intrinsic may have added declarations.
        for id in module.functions.handles().skip(loaded) {
            reach.add(Global::Function(id));
        }
        let is_chosen = |(position, alias): (usize, &spivot_llvm::ir::Alias)| {
            !is_library
                && symbols.owner(&alias.name) == Some(Owner { member: index, definition: Definition::Alias(position) })
        };
        let aliases = module.aliases.iter().enumerate().map(is_chosen).collect();
        Ok(Part { name, is_library, is_used, module, reach, lists, borrowed, aliases })
    }
}

impl Part {
    pub fn alone(module: Module, reach: Reach, lists: Vec<Entry>) -> Self {
        let aliases = vec![true; module.aliases.len()];
        Self {
            name: String::new(),
            is_library: false,
            is_used: true,
            module,
            reach,
            lists,
            borrowed: Vec::new(),
            aliases,
        }
    }
}
