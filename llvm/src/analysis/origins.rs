//! Which constants a value may be, as far as a short walk through its own function shows.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ir::{Body, Cast, ConstantId, ConstantKind, Module, Operation, Value};

impl Module {
    /// Follows a pointer back through choices, casts and loads from read-only tables, and gives the constants at the
    /// ends, other than null and undefined ones. Gives `None` if it may be anything else, or after `most_steps` values.
    pub fn constant_origins(&self, body: &Body, pointer: Value, most_steps: usize) -> Option<Vec<ConstantId>> {
        let mut seen = IndexSet::<Value, FxBuildHasher>::from_iter([pointer]);
        let (mut next, mut found) = (0, Vec::new());
        while let Some(&value) = seen.get_index(next) {
            next += 1;
            match value {
                Value::Constant(constant) => match &self.constants[constant].kind {
                    ConstantKind::Aggregate(members) if members.len() > most_steps => return None,
                    ConstantKind::Aggregate(members) => seen.extend(members.iter().copied().map(Value::Constant)),
                    ConstantKind::Null | ConstantKind::Undefined { .. } => {}
                    _ => found.push(constant),
                },
                Value::Instruction(id) => match body[id].operation() {
                    Operation::Phi(incoming) if incoming.iter().len() <= most_steps => {
                        seen.extend(incoming.iter().map(|(value, _)| value));
                    }
                    Operation::Freeze(value) | Operation::Cast { cast: Cast::AddrSpaceCast | Cast::BitCast, value } => {
                        seen.insert(value);
                    }
                    Operation::Select { yes, no, .. } => seen.extend([yes, no]),
                    Operation::Load { pointer, .. } => {
                        seen.insert(self.read_only_content(self.base_of(body, pointer).0)?.into());
                    }
                    _ => return None,
                },
                _ => return None,
            }
            if seen.len() > most_steps {
                return None;
            }
        }
        found.sort_unstable();
        Some(found)
    }

    fn read_only_content(&self, address: Value) -> Option<ConstantId> {
        let &ConstantKind::Variable(id) = self.constant(address)? else { return None };
        let variable = &self.variables[id];
        variable.initializer.filter(|_| variable.is_constant && !variable.is_externally_initialized)
    }
}
