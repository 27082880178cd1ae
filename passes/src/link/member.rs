//! One module of a link, before and after the search for what is needed of it.

use spivot_common::{Result, Warning};
use spivot_llvm::analysis::Reach;
use spivot_llvm::bitcode::read::{Decoded, Lazy};
use spivot_llvm::ir::{FunctionId, Global, Module};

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
    Bitcode(Box<Lazy<'b>>),
    Module(Box<Module>),
}

impl Input<'_> {
    /// Gives the module with all its bodies.
    pub(super) fn whole(mut self, threads: usize, warnings: &mut Vec<Warning>) -> Result<Module> {
        self.load(&self.source.module().functions.handles().collect::<Vec<_>>(), threads)?;
        Ok(self.source.finish(warnings))
    }

    pub(super) fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()> {
        let Source::Bitcode(lazy) = &mut self.source else { return Ok(()) };
        lazy.load(functions, threads).map_err(|error| spivot_common::Error::from(error).in_file(&self.name))
    }
}

impl Source<'_> {
    fn finish(self, warnings: &mut Vec<Warning>) -> Module {
        match self {
            Self::Module(module) => *module,
            Self::Bitcode(lazy) => {
                let decoded = lazy.finish();
                warnings.extend(remarks_of(&decoded));
                decoded.module
            }
        }
    }

    pub fn module(&self) -> &Module {
        match self {
            Self::Bitcode(lazy) => lazy.module(),
            Self::Module(module) => module,
        }
    }
}

/// Gives the warnings for what the decoder has left out.
fn remarks_of(decoded: &Decoded) -> Vec<Warning> {
    let (producer, mut warnings) = (decoded.producer.0.escape_debug(), Vec::new());
    if !decoded.unknown_attributes.is_empty() {
        let codes: Vec<_> = decoded.unknown_attributes.iter().map(u64::to_string).collect();
        warnings.push(Warning::new(format!(
            "`{producer}` wrote unknown attributes, which are dropped: {}",
            codes.join(", ")
        )));
    }
    if let Some(reason) = &decoded.unreadable_debug_info {
        warnings.push(Warning::new(format!(
            "the debug information from `{producer}` cannot be read, and is dropped: {reason}"
        )));
    }
    warnings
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

    pub fn finish(self, index: usize, symbols: &Symbols, warnings: &mut Vec<Warning>) -> Part {
        let Self { input: Input { name, source, is_library }, mut reach, is_used, lists, borrowed } = self;
        let module = source.finish(warnings);
        // The upgrade of an old intrinsic may have added declarations.
        for id in module.functions.handles().skip(reach.functions.len()) {
            reach.add(Global::Function(id));
        }
        let is_chosen = |(position, alias): (usize, &spivot_llvm::ir::Alias)| {
            !is_library
                && symbols.owner(&alias.name) == Some(Owner { member: index, definition: Definition::Alias(position) })
        };
        let aliases = module.aliases.iter().enumerate().map(is_chosen).collect();
        Part { name, is_library, is_used, module, reach, lists, borrowed, aliases }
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
