//! Which functions and variables can be reached from some roots, through bodies and initializers.

use crate::handle::Table;
use crate::ir::{ConstantId, ConstantKind, FunctionId, Global, Module, Value, VariableId};

/// The search goes in steps, so that a caller can supply a body, or look a declaration up elsewhere, when it is
/// reached.
#[derive(Clone)]
pub struct Reach {
    pub functions: Table<FunctionId, bool>,
    pub variables: Table<VariableId, bool>,
    constants: Table<ConstantId, bool>,
    /// The globals that are reached, and that [`Self::next_global`] has not given yet.
    found: Vec<Global>,
}

impl Reach {
    pub fn new(module: &Module) -> Self {
        Self {
            functions: Table::filled(false, module.functions.len()),
            variables: Table::filled(false, module.variables.len()),
            constants: Table::default(),
            found: Vec::new(),
        }
    }

    /// Runs the whole search from these roots.
    pub fn of(module: &Module, roots: impl IntoIterator<Item = Global>) -> Self {
        let mut reach = Self::new(module);
        for root in roots {
            reach.add(root);
        }
        reach.finish(module);
        reach
    }

    /// Follows all that has been added, to the end.
    pub fn finish(&mut self, module: &Module) {
        while let Some(global) = self.next_global() {
            self.follow(module, global);
        }
    }

    pub fn has(&self, global: Global) -> bool {
        match global {
            Global::Function(id) => self.functions.get(id) == Some(&true),
            Global::Variable(id) => self.variables.get(id) == Some(&true),
        }
    }

    /// Gives false for a pointer into a global that is not reached, and true for any other constant.
    pub fn has_target_of(&self, module: &Module, constant: ConstantId) -> bool {
        module.global_of(Value::Constant(constant)).is_none_or(|global| self.has(global))
    }

    pub fn add(&mut self, global: Global) {
        let is_reached = match global {
            Global::Function(id) => self.functions.grown(id),
            Global::Variable(id) => self.variables.grown(id),
        };
        if !std::mem::replace(is_reached, true) {
            self.found.push(global);
        }
    }

    /// Adds the globals whose addresses a constant is made of.
    pub fn add_constant(&mut self, module: &Module, constant: ConstantId) {
        if *self.constants.grown(constant) {
            return;
        }
        let mut pending = vec![constant];
        while let Some(constant) = pending.pop() {
            if std::mem::replace(self.constants.grown(constant), true) {
                continue;
            }
            match &module.constants[constant].kind {
                &ConstantKind::Function(id) => self.add(Global::Function(id)),
                &ConstantKind::Variable(id) => self.add(Global::Variable(id)),
                kind => pending.extend(kind.parts()),
            }
        }
    }

    /// Gives each reached global once.
    pub fn next_global(&mut self) -> Option<Global> {
        self.found.pop()
    }

    /// Adds what the body or the initializer of a global refers to.
    pub fn follow(&mut self, module: &Module, global: Global) {
        match global {
            Global::Variable(id) => {
                if let Some(initializer) = module.variables[id].initializer {
                    self.add_constant(module, initializer);
                }
            }
            Global::Function(id) => {
                for instruction in module.functions[id].body.all().iter().filter(|it| !it.opcode.is_debug_record()) {
                    for constant in instruction.operands.iter().filter_map(|operand| operand.constant()) {
                        self.add_constant(module, constant);
                    }
                }
            }
        }
    }
}
