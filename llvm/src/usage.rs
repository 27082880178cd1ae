//! What a module really uses of its tables. Only that is encoded or printed.

use crate::handle::Table;
use crate::ir::{
    Attribute, AttributesId, ConstantId, ConstantKind, Function, FunctionId, Instruction, Module, Opcode, TypeId, Value,
};
use crate::metadata::NodeId;
use crate::parallel;

pub struct Usage {
    pub types: Table<TypeId, bool>,
    pub constants: Table<ConstantId, bool>,
    pub functions: Table<FunctionId, bool>,
    pub attributes: Table<AttributesId, bool>,
    pub nodes: Vec<bool>,
    pending_nodes: Vec<NodeId>,
}

fn unite(marks: &mut [bool], others: &[bool]) {
    for (mark, other) in marks.iter_mut().zip(others) {
        *mark |= other;
    }
}

impl Usage {
    fn nothing(module: &Module) -> Self {
        Self {
            types: Table::filled(false, module.types.all().len()),
            constants: Table::filled(false, module.constants.len()),
            functions: Table::filled(false, module.functions.len()),
            attributes: Table::filled(false, module.attributes.len()),
            nodes: vec![false; module.metadata.bound()],
            pending_nodes: Vec::new(),
        }
    }

    /// Uses at most so many threads; 0 stands for all cores.
    pub fn of(module: &Module, threads: usize) -> Self {
        let mut usage = Self::of_bodies(module, threads);
        for (id, function) in module.functions.iter() {
            usage.functions[id] = !function.is_on_demand;
        }
        for (_, variable) in module.variables.iter() {
            (usage.types[variable.ty], usage.attributes[variable.attributes]) = (true, true);
            if let Some(initializer) = variable.initializer {
                usage.constants[initializer] = true;
            }
            for &node in variable.attachments.iter().map(|it| &it.node).chain(&variable.debug) {
                usage.node(node);
            }
        }
        for alias in &module.aliases {
            (usage.types[alias.ty], usage.constants[alias.target]) = (true, true);
        }
        for &node in module.named_metadata.iter().flat_map(|(_, nodes)| nodes) {
            usage.node(node);
        }
        usage.follow_references(module);
        usage
    }

    fn of_bodies(module: &Module, threads: usize) -> Self {
        // Each run has a byte for every constant and node.
        let (count, entries) = (module.instruction_count(), (module.constants.len() + module.metadata.bound()) / 16);
        let threads = parallel::threads_with_copies(count, entries, parallel::threads_for_a_glance(count, threads));
        let size = |function: &Function| function.body.instructions.len();
        let mut parts = parallel::map_runs(module.functions.items(), size, threads, |run| {
            let mut part = Self::nothing(module);
            for function in run {
                part.function(function);
            }
            part
        });
        let mut usage = parts.pop().unwrap_or_else(|| Self::nothing(module));
        for part in parts {
            unite(usage.types.items_mut(), part.types.items());
            unite(usage.constants.items_mut(), part.constants.items());
            unite(usage.attributes.items_mut(), part.attributes.items());
            for node in part.pending_nodes {
                usage.node(node);
            }
        }
        usage
    }

    fn function(&mut self, function: &Function) {
        let body = &function.body;
        for instruction in body.all() {
            self.instruction(instruction);
        }
        for &value in body.extras.iter().flat_map(|extra| &extra.values) {
            self.operand(value);
        }
        let attachments = function.attachments.iter().chain(body.attachments.iter().map(|row| &row.1));
        let scopes = body.locations.iter().flat_map(|location| [location.scope, location.inlined_at]);
        for node in attachments.map(|it| it.node).chain(scopes).chain([function.subprogram]) {
            self.node(node);
        }
    }

    fn node(&mut self, node: NodeId) {
        if !node.is_none() && !std::mem::replace(&mut self.nodes[node.index()], true) {
            self.pending_nodes.push(node);
        }
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: &Instruction) {
        self.types[instruction.ty] = true;
        match instruction.opcode {
            Opcode::Call { signature, attributes, .. } => {
                (self.types[signature], self.attributes[attributes]) = (true, true)
            }
            Opcode::Alloca { content: ty, .. } | Opcode::ElementPointer { source: ty } => self.types[ty] = true,
            Opcode::DebugRecord { variable, expression } => {
                self.node(variable);
                self.node(expression);
            }
            _ => {}
        }
        for &operand in &instruction.operands {
            self.operand(operand);
        }
    }

    #[inline(always)]
    fn operand(&mut self, operand: Value) {
        match operand {
            Value::Constant(constant) => self.constants[constant] = true,
            Value::Metadata(node) => self.node(node),
            _ => {}
        }
    }

    /// Constants and types come after their parts, so one pass from the back reaches them all.
    fn follow_references(&mut self, module: &Module) {
        while let Some(node) = self.pending_nodes.pop() {
            for next in module.metadata.references(node) {
                self.node(next);
            }
            if let Some(constant) = module.metadata_constant(node) {
                self.constants[constant] = true;
            }
        }
        for (id, constant) in module.constants.iter().rev() {
            if !self.constants[id] {
                continue;
            }
            self.types[constant.ty] = true;
            match &constant.kind {
                &ConstantKind::Function(function) => self.functions[function] = true,
                ConstantKind::Expression(expression) => self.instruction(expression),
                ConstantKind::Asm(assembly) => self.types[assembly.signature] = true,
                kind => kind.parts().for_each(|part| self.constants[part] = true),
            }
        }
        for (_, function) in module.functions.iter().filter(|&(id, _)| self.functions[id]) {
            (self.types[function.signature], self.attributes[function.attributes]) = (true, true);
        }
        for (_, list) in module.attributes.iter().filter(|&(id, _)| self.attributes[id]) {
            for attribute in list.sets().flat_map(|set| set.all()) {
                if let &Attribute::Type(_, ty) = attribute {
                    self.types[ty] = true;
                }
            }
        }
        for (id, ty) in module.types.all().iter().rev() {
            if self.types[id] {
                for part in ty.kind.parts() {
                    self.types[part] = true;
                }
            }
        }
    }
}
