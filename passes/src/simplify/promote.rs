//! Turns a variable that is only loaded and stored into values, with phis where its stores meet.
//!
//! ```text
//!   %p = alloca ptr                      br i1 %c, label %other, label %join
//!   store ptr @a, ptr %p               other:
//!   br i1 %c, label %other, ...          br label %join
//! other:                          =>   join:
//!   store ptr @b, ptr %p                 %x = phi ptr [ @a, %entry ], [ @b, %other ]
//!   br label %join
//! join:
//!   %x = load ptr, ptr %p
//! ```
//!
//! The phis stand at the iterated dominance frontier of the stores, after Cytron and others. A variable for which that
//! would take more than linear work stays in memory.

use rustc_hash::FxHashMap;
use spivot_llvm::analysis::{Dominators, Edges, Effect};
use spivot_llvm::handle;
use spivot_llvm::handle::{Lists, Table};
use spivot_llvm::ir::{
    BlockId, Body, Cast, ConstantKind, Flags, Function, FunctionId, InstId, Instruction, Module, Opcode, Operation,
    Ordering, TypeId, Types, Value,
};

use crate::manager::Unit;

/// Bounds the work on frontiers and phis, for each instruction of the function.
const STEPS_PER_INSTRUCTION: usize = 32;

handle!(VariableNumber);

/// Promotes the variables of these functions that hold one pointer each.
pub fn promote_pointers(unit: &mut Unit, functions: &[FunctionId]) {
    let is_pointer = |types: &Types, ty| types.space(ty).is_some();
    for &id in functions {
        let module = unit.module();
        let holds_pointer = |it: &Instruction| matches!(it.opcode, Opcode::Alloca { content, .. } if is_pointer(&module.types, content));
        if module.functions[id].body.all().iter().any(holds_pointer) {
            promote(unit.module_mut(), id, is_pointer);
        }
    }
}

/// Promotes those variables of a function whose type `is_wanted` accepts.
pub fn promote(module: &mut Module, id: FunctionId, is_wanted: impl Fn(&Types, TypeId) -> bool) {
    let mut variables = Variables::of(module, &module.functions[id], is_wanted);
    let mut body = std::mem::take(&mut module.functions[id].body);
    if !variables.types.is_empty() {
        let predecessors = body.predecessor_lists();
        let dominators = Dominators::new(&body.successor_lists(), &predecessors);
        let phis = variables.place_phis(&body, &predecessors, &dominators);
        let mut undefined = Table::default();
        for &ty in variables.types.items() {
            undefined.push(module.constants.intern(ty, ConstantKind::Undefined { is_poison: false }).into());
        }
        Renamer::new(&mut body, &variables, &phis, undefined).run(&dominators);
    }
    module.functions[id].body = body;
}

struct Variables {
    types: Table<VariableNumber, TypeId>,
    is_promoted: Table<VariableNumber, bool>,
    /// For each `alloca`, and each cast of one, the variable whose address it is.
    addresses: Table<InstId, Option<VariableNumber>>,
}

impl Variables {
    fn of(module: &Module, function: &Function, is_wanted: impl Fn(&Types, TypeId) -> bool) -> Self {
        let body = &function.body;
        let addresses = Table::filled(None, body.instructions.len());
        let mut found = Self { types: Table::default(), is_promoted: Table::default(), addresses };
        let is_zero = |index: &Value| module.integer(*index) == Some(0);
        for (id, instruction) in body.iter() {
            found.addresses[id] = match instruction.operation() {
                Operation::Alloca { content, count, .. } => {
                    if module.integer(count) != Some(1) || !is_wanted(&module.types, content) {
                        continue;
                    }
                    found.is_promoted.push(true);
                    Some(found.types.push(content))
                }
                Operation::Cast { cast: Cast::AddrSpaceCast | Cast::BitCast, value } => found.at(value),
                Operation::ElementPointer { base, indices, .. } if indices.iter().all(is_zero) => found.at(base),
                _ => continue,
            };
        }
        for (id, instruction) in body.iter() {
            let is_plain = |ordering| ordering == Ordering::NotAtomic && !instruction.flags.contains(Flags::VOLATILE);
            for (index, &operand) in instruction.operands.iter().enumerate() {
                let Some(variable) = found.at(operand) else { continue };
                let ty = found.types[variable];
                found.is_promoted[variable] &= match instruction.operation() {
                    Operation::Load { access, .. } => is_plain(access.ordering) && instruction.ty == ty,
                    Operation::Store { value, access, .. } => {
                        index != 0 && is_plain(access.ordering) && module.type_in(function, value) == ty
                    }
                    Operation::Call(_) => module.called_by(instruction).is_some_and(|callee| {
                        Effect::of(&module.types, &module.functions[callee]) == Some(Effect::Lifetime)
                    }),
                    Operation::DebugRecord { .. } => true,
                    _ => found.addresses[id].is_some(),
                };
            }
        }
        found
    }

    fn at(&self, pointer: Value) -> Option<VariableNumber> {
        *self.addresses.get(pointer.instruction()?)?
    }

    fn promoted_at(&self, pointer: Value) -> Option<VariableNumber> {
        self.at(pointer).filter(|&variable| self.is_promoted[variable])
    }

    /// Gives the variables that need a phi in each block.
    fn place_phis(
        &mut self,
        body: &Body,
        predecessors: &Edges,
        dominators: &Dominators,
    ) -> Lists<BlockId, VariableNumber> {
        let count = self.types.len();
        // A variable that each block stores before it loads needs no phi.
        let (mut last_store, mut crosses_blocks) = (Table::filled(None, count), Table::filled(false, count));
        let mut stores = Vec::new();
        for block in body.blocks.handles() {
            for instruction in body.block(block) {
                match instruction.operation() {
                    Operation::Load { pointer, .. } if let Some(variable) = self.promoted_at(pointer) => {
                        crosses_blocks[variable] |= last_store[variable] != Some(block);
                    }
                    Operation::Store { pointer, .. } if let Some(variable) = self.promoted_at(pointer) => {
                        last_store[variable] = Some(block);
                        stores.push((variable, block));
                    }
                    _ => {}
                }
            }
        }
        let stores = Lists::new(count, stores.iter().copied());
        let mut steps_left = STEPS_PER_INSTRUCTION * body.instructions.len();
        let frontiers = frontiers(predecessors, dominators, &mut steps_left);

        let (mut phis, mut has_phi) = (Vec::new(), Table::filled(None, body.blocks.len()));
        for variable in self.types.handles().filter(|&variable| crosses_blocks[variable]) {
            let (first, mut pending) = (phis.len(), stores[variable].to_vec());
            while steps_left > 0
                && let Some(block) = pending.pop()
            {
                for &join in &frontiers[block] {
                    steps_left = steps_left.saturating_sub(1);
                    if has_phi[join].replace(variable) != Some(variable) {
                        steps_left = steps_left.saturating_sub(predecessors[join].len());
                        phis.push((join, variable));
                        pending.push(join);
                    }
                }
            }
            if steps_left == 0 {
                self.is_promoted[variable] = false;
                phis.truncate(first);
            }
        }
        Lists::new(body.blocks.len(), phis.iter().copied())
    }
}

/// Gives for each block the joins at which its dominance ends. The lists are incomplete if no steps are left.
fn frontiers(predecessors: &Edges, dominators: &Dominators, steps_left: &mut usize) -> Edges {
    let (mut pairs, mut last_join) = (Vec::new(), Table::filled(None, predecessors.owners().len()));
    for join in predecessors.owners().filter(|&block| predecessors[block].len() > 1) {
        for &from in predecessors[join].iter().filter(|&&from| dominators.is_reachable(from)) {
            let mut block = Some(from);
            while let Some(below) = block.filter(|&below| Some(below) != dominators.parent(join))
                && last_join[below].replace(join) != Some(join)
                && *steps_left > 0
            {
                *steps_left -= 1;
                pairs.push((below, join));
                block = dominators.parent(below);
            }
        }
    }
    Edges::new(predecessors.owners().len(), pairs.iter().copied())
}

struct Renamer<'a> {
    body: &'a mut Body,
    variables: &'a Variables,
    undefined: Table<VariableNumber, Value>,
    /// What each variable holds at this point of the walk.
    current: Table<VariableNumber, Value>,
    /// Each variable that was stored, with what it held before.
    history: Vec<(VariableNumber, Value)>,
    phis: Table<BlockId, Vec<(VariableNumber, InstId)>>,
    first_phi: InstId,
    loaded: Table<InstId, Option<Value>>,
    /// The debug record that declares each variable. Each store becomes a record of the value.
    declarations: FxHashMap<VariableNumber, Instruction>,
    is_dropped: Table<InstId, bool>,
}

impl<'a> Renamer<'a> {
    fn new(
        body: &'a mut Body,
        variables: &'a Variables,
        wanted_phis: &Lists<BlockId, VariableNumber>,
        undefined: Table<VariableNumber, Value>,
    ) -> Self {
        let mut declarations = FxHashMap::default();
        for record in body.all().iter().filter(|it| it.flags.contains(Flags::DECLARES)) {
            if let Some(variable) = record.operands.first().and_then(|&address| variables.promoted_at(address)) {
                declarations.insert(variable, Instruction { flags: Flags::empty(), ..record.clone() });
            }
        }
        let (first_phi, mut phis) = (body.instructions.next_handle(), Table::filled(Vec::new(), body.blocks.len()));
        for block in body.blocks.handles() {
            for &variable in &wanted_phis[block] {
                let phi = body.instructions.push(Instruction::new(Opcode::Phi, variables.types[variable], &[]));
                phis[block].push((variable, phi));
            }
        }
        let (loaded, is_dropped) =
            (Table::filled(None, body.instructions.len()), Table::filled(false, body.instructions.len()));
        let current = undefined.clone();
        Self {
            body,
            variables,
            undefined,
            current,
            history: Vec::new(),
            phis,
            first_phi,
            loaded,
            declarations,
            is_dropped,
        }
    }

    fn run(mut self, dominators: &Dominators) {
        let mut path: Vec<(BlockId, usize)> = Vec::new();
        let unreachable = self.body.blocks.handles().filter(|&block| !dominators.is_reachable(block));
        for block in dominators.preorder().into_iter().chain(unreachable) {
            while let Some((_, length)) = path.pop_if(|&mut (above, _)| Some(above) != dominators.parent(block)) {
                for (variable, earlier) in self.history.drain(length..).rev() {
                    self.current[variable] = earlier;
                }
            }
            path.push((block, self.history.len()));
            self.block(block);
        }
        for operand in self.body.all_mut().iter_mut().flat_map(|instruction| &mut instruction.operands) {
            *operand = operand.instruction().and_then(|id| self.loaded[id]).unwrap_or(*operand);
        }
        self.drop_unused_phis();

        let mut blocks = Vec::new();
        for (block, span) in self.body.blocks.iter() {
            let all = self.phis[block].iter().map(|&(_, phi)| phi).chain(span.iter());
            blocks.push(all.filter(|&id| !self.is_dropped[id]).collect::<Vec<_>>());
        }
        let mut attachments = std::mem::take(&mut self.body.attachments);
        attachments.retain(|&(owner, _)| !self.body[owner].opcode.is_debug_record());
        self.body.attachments = attachments;
        self.body.rearrange(blocks);
    }

    fn set(&mut self, variable: VariableNumber, value: Value) {
        self.history.push((variable, std::mem::replace(&mut self.current[variable], value)));
    }

    fn block(&mut self, block: BlockId) {
        for index in 0..self.phis[block].len() {
            let (variable, phi) = self.phis[block][index];
            self.set(variable, phi.into());
        }
        for id in self.body.blocks[block].iter() {
            let instruction = &self.body[id];
            let Some(variable) =
                instruction.operands.iter().chain(&[id.into()]).find_map(|&it| self.variables.promoted_at(it))
            else {
                continue;
            };
            self.is_dropped[id] = true;
            match instruction.operation() {
                Operation::Load { .. } => self.loaded[id] = Some(self.current[variable]),
                Operation::Store { value, .. } => {
                    let value = self.stored(variable, value);
                    self.set(variable, value);
                    if let Some(record) = self.declarations.get(&variable) {
                        self.body[id] = Instruction { operands: [value].into_iter().collect(), ..record.clone() };
                        self.is_dropped[id] = false;
                    }
                }
                _ => {}
            }
        }
        for next in self.body.successors(block).collect::<Vec<_>>() {
            for &(variable, phi) in &self.phis[next] {
                self.body[phi].operands.extend([self.current[variable], block.into()]);
            }
        }
    }

    /// Unreachable code may store a load that comes later, or never runs.
    fn stored(&self, variable: VariableNumber, value: Value) -> Value {
        let Some(id) = value.instruction() else { return value };
        match self.body[id].operation() {
            Operation::Load { pointer, .. } if self.variables.promoted_at(pointer).is_some() => {
                self.loaded[id].unwrap_or(self.undefined[variable])
            }
            _ => value,
        }
    }

    fn drop_unused_phis(&mut self) {
        let (mut pending, end) = (Vec::new(), self.body.instructions.next_handle());
        for (id, instruction) in self.body.iter() {
            if id >= self.first_phi {
                self.is_dropped[id] = true;
            } else if !self.is_dropped[id] && !instruction.opcode.is_debug_record() {
                pending.push(id);
            }
        }
        while let Some(user) = pending.pop() {
            for used in self.body[user].operands.iter().filter_map(|operand| operand.instruction()) {
                if (self.first_phi..end).contains(&used) && std::mem::take(&mut self.is_dropped[used]) {
                    pending.push(used);
                }
            }
        }
    }
}
