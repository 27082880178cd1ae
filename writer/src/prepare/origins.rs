//! Which constants a pointer may be, as far as its own function shows.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_llvm::ir::{Cast, ConstantId, ConstantKind, Function, Module, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Constant(ConstantId),
    /// It is loaded at this offset from a pointer that is loaded itself, as a virtual function is.
    Slot(u64),
    /// The host or another module supplies it.
    Foreign,
    Unknown,
}

pub struct Origins<'m> {
    module: &'m Module,
    function: &'m Function,
    /// What is stored to each `alloca` that is only loaded and stored, as unoptimised code does with every variable.
    stored: FxHashMap<Value, Vec<Value>>,
}

impl<'m> Origins<'m> {
    pub fn new(module: &'m Module, function: &'m Function) -> Self {
        let (body, mut stored) = (&function.body, FxHashMap::default());
        for (position, instruction) in (0..).zip(&body.instructions) {
            if matches!(instruction.opcode, Opcode::Alloca { .. }) {
                stored.insert(Value::Instruction(position), Vec::new());
            }
        }
        for instruction in &body.instructions {
            let (operands, base) = (&instruction.operands[..], |pointer| module.base_of(body, pointer).0);
            let is_marker = |callee| module.functions[callee].name.starts_with(b"llvm.lifetime.");
            let escaping = match instruction.opcode {
                Opcode::Load(_) | Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) | Opcode::DebugRecord { .. } => &[],
                Opcode::Call { .. } if module.direct_callee(operands[0]).is_some_and(is_marker) => &[],
                Opcode::Store(_) => {
                    stored.get_mut(&base(operands[1])).into_iter().for_each(|values| values.push(operands[0]));
                    &operands[..1]
                }
                _ => operands,
            };
            escaping.iter().for_each(|&operand| drop(stored.remove(&base(operand))));
        }
        Self { module, function, stored }
    }

    /// In order, and each once.
    pub fn of(&self, pointer: Value) -> Vec<Origin> {
        let (module, body) = (self.module, &self.function.body);
        let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            match value {
                Value::Constant(constant) => match &module.constants[constant].kind {
                    ConstantKind::Aggregate(members) => pending.extend(members.iter().copied().map(Value::Constant)),
                    ConstantKind::Null | ConstantKind::Undefined { .. } => {}
                    _ => found.push(Origin::Constant(constant)),
                },
                Value::Parameter(_) if self.function.is_kernel() => found.push(Origin::Foreign),
                Value::Parameter(_) => found.push(Origin::Unknown),
                Value::Instruction(position) => {
                    let instruction = &body.instructions[position as usize];
                    let operands = &instruction.operands[..];
                    let is_import = |callee| module.functions[callee].is_declaration();
                    match instruction.opcode {
                        Opcode::Phi | Opcode::Freeze | Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) => {
                            pending.extend(operands);
                        }
                        Opcode::Select => pending.extend(&operands[1..]),
                        Opcode::Load(_) => found.extend(self.loaded(operands[0], &mut pending)),
                        Opcode::Call { .. } if module.direct_callee(operands[0]).is_some_and(is_import) => {
                            found.push(Origin::Foreign);
                        }
                        _ => found.push(Origin::Unknown),
                    }
                }
                Value::Block(_) | Value::Metadata(_) | Value::Index(_) => {}
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// `None` where the values that the memory may hold are known, and have joined `pending`.
    fn loaded(&self, address: Value, pending: &mut Vec<Value>) -> Option<Origin> {
        let (module, body) = (self.module, &self.function.body);
        let (base, offset) = module.base_of(body, address);
        if let Some(&ConstantKind::Variable(variable)) = module.constant(base) {
            let variable = &module.variables[variable];
            let Some(content) = variable.initializer else { return Some(Origin::Foreign) };
            pending.extend(variable.is_constant.then_some(Value::Constant(content)));
            return (!variable.is_constant).then_some(Origin::Unknown);
        }
        if let Some(values) = self.stored.get(&base) {
            pending.extend(values);
            return None;
        }
        let is_loaded = module.definition(body, base).is_some_and(|base| matches!(base.opcode, Opcode::Load(_)));
        Some(offset.filter(|_| is_loaded).map_or(Origin::Unknown, Origin::Slot))
    }
}
