//! Finds where each pointer may lead.
//!
//! A function is evaluated apart for each combination of pointers that it is called with. What is known only grows, and
//! an instance is evaluated again whenever something that it has read grows, until nothing does.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::space;
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, Body, Cast, ConstantId, ConstantKind, Function, FunctionId, Instruction, IntOp, Module, Opcode, TypeId,
    TypeKind, Value, VariableId,
};

use super::calls::{Callee, Callees};
use super::memory::{InstanceId, Memory};
use super::pointer::{Pointer, Rules, Target, only};

/// A callee is evaluated at once, which saves its caller a second turn, down to this depth of calls.
const EAGER_DEPTH: u32 = 48;
const BASE_STEPS: u64 = 1 << 21;
const STEPS_PER_INSTRUCTION: u64 = 128;

pub struct Instance {
    pub function: FunctionId,
    /// Whether it is what the host or another module calls.
    pub is_root: bool,
    pub parameters: Vec<Pointer>,
    /// By the positions of the instructions. A store has what its memory holds.
    pub values: Vec<Pointer>,
    pub result: Pointer,
    pub callees: FxHashMap<u32, InstanceId>,
    callers: FxHashSet<InstanceId>,
    is_outdated: bool,
}

pub struct Flow {
    pub rules: Rules,
    pub callees: Callees,
    pub instances: Table<InstanceId, Instance>,
    pub constants: Table<ConstantId, Pointer>,
    /// Whether anything may write through a pointer into constant memory.
    pub writes_table: bool,
    by_arguments: FxHashMap<(FunctionId, Vec<Pointer>), InstanceId>,
    holds_pointers: Table<TypeId, bool>,
    pub variables: Table<VariableId, Pointer>,
    pub memory: Memory,
    steps_left: u64,
    depth: u32,
}

impl Flow {
    pub fn of(module: &Module, rules: Rules, is_root: &Table<FunctionId, bool>) -> Result<Self> {
        let mut holds_pointers = Table::default();
        for (_, ty) in module.types.all().iter() {
            holds_pointers
                .push(matches!(ty.kind, TypeKind::Pointer(_)) || ty.kind.parts().any(|it| holds_pointers[it]));
        }
        let mut flow = Self {
            rules,
            callees: Callees::of(module),
            instances: Table::default(),
            constants: Table::default(),
            writes_table: false,
            by_arguments: FxHashMap::default(),
            holds_pointers,
            variables: Table::default(),
            memory: Memory::new(rules),
            steps_left: BASE_STEPS + STEPS_PER_INSTRUCTION * module.instruction_count() as u64,
            depth: 0,
        };
        flow.evaluate_constants(module)?;
        for id in module.functions.handles().filter(|&id| is_root[id]) {
            flow.add_root(module, id);
        }
        let mut pending = Vec::new();
        loop {
            for id in std::mem::take(&mut flow.memory.outdated) {
                pending.extend((!std::mem::replace(&mut flow.instances[id].is_outdated, true)).then_some(id));
            }
            let Some(id) = pending.pop() else { return Ok(flow) };
            flow.evaluate(module, id)?;
        }
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or_else(|| {
            Error::limit("finding the address space of each pointer exceeds the limit on copies of functions")
                .with_help("optimise the module first, so that fewer pointers pass through calls")
        })?;
        Ok(())
    }

    fn evaluate_constants(&mut self, module: &Module) -> Result<()> {
        let mut variables: Table<VariableId, Pointer> = Table::default();
        for (id, variable) in module.variables.iter() {
            let target = if self.holds_pointers[variable.ty] { self.memory.new_object() } else { Target::Untracked };
            variables.push(Pointer { spaces: self.rules.spaces_of_variable(module, id), target });
        }
        for (_, constant) in module.constants.iter() {
            let pointer = match &constant.kind {
                &ConstantKind::Variable(variable) => variables[variable],
                ConstantKind::Null | ConstantKind::Undefined { .. } => Pointer::default(),
                ConstantKind::Expression(expression) => {
                    let of = |value: Value| value.constant().map(|it| (self.constants[it], module.constants[it].ty));
                    let operands: Vec<_> = expression.operands.iter().filter_map(|&operand| of(operand)).collect();
                    self.operation(module, expression, &operands)
                }
                _ => module
                    .types
                    .space(constant.ty)
                    .map(|it| Pointer::untracked(self.rules.home(it)))
                    .unwrap_or_default(),
            };
            self.constants.push(pointer);
        }
        for (id, variable) in module.variables.iter().filter(|(_, variable)| !variable.is_compiler_data()) {
            if variable.initializer.is_none() || !variable.is_constant && !variable.linkage.is_local() {
                self.memory.leak(variables[id]);
            }
            let mut parts: Vec<_> = variable.initializer.map(|whole| (whole, variables[id])).into_iter().collect();
            while let Some((part, address)) = parts.pop() {
                let ty = module.constants[part].ty;
                match (&module.constants[part].kind, module.types.space(ty)) {
                    (_, Some(declared)) => self.memory.store(address, self.constants[part], declared),
                    (ConstantKind::Aggregate(members), _) if self.holds_pointers[ty] => {
                        self.spend(members.len())?;
                        let place = |index| address.moved_by(Some(module.types.member(ty, index).1));
                        parts.extend((0..).zip(members).map(|(index, &member)| (member, place(index))));
                    }
                    _ => {}
                }
            }
        }
        self.variables = variables;
        Ok(())
    }

    fn add_root(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        let parameter = |index: usize| match module.types.space(function.parameters[index].ty) {
            _ if function.is_kernel() && self.rules.is_buffer_in_disguise(module, function, index) => {
                Pointer::untracked(only(space::GLOBAL))
            }
            Some(_) if is_by_value(module, function, index) => Pointer::untracked(only(space::PRIVATE)),
            declared => declared.map(|it| Pointer::untracked(self.rules.home(it))).unwrap_or_default(),
        };
        let parameters = (0..function.parameters.len()).map(parameter).collect();
        let root = self.instance(module, id, parameters).0;
        self.instances[root].is_root = true;
    }

    /// Tells too whether it is new.
    fn instance(&mut self, module: &Module, function: FunctionId, parameters: Vec<Pointer>) -> (InstanceId, bool) {
        let key = (function, parameters);
        if let Some(&known) = self.by_arguments.get(&key) {
            return (known, false);
        }
        let id = self.instances.push(Instance {
            function,
            is_root: false,
            parameters: key.1.clone(),
            values: vec![Pointer::default(); module.functions[function].body.instructions.len()],
            result: Pointer::default(),
            callees: FxHashMap::default(),
            callers: FxHashSet::default(),
            is_outdated: false,
        });
        self.by_arguments.insert(key, id);
        self.memory.outdated.push(id);
        (id, true)
    }

    pub fn pointer(&self, instance: InstanceId, value: Value) -> Pointer {
        match value {
            Value::Instruction(position) => self.instances[instance].values[position as usize],
            Value::Parameter(index) => self.instances[instance].parameters[index as usize],
            Value::Constant(constant) => self.constants[constant],
            _ => Pointer::default(),
        }
    }

    fn evaluate(&mut self, module: &Module, id: InstanceId) -> Result<()> {
        let function = &module.functions[self.instances[id].function];
        self.spend(function.body.instructions.len())?;
        self.instances[id].is_outdated = false;
        let outer = self.memory.reader.replace(id);
        let mut operands = Vec::new();
        for (position, instruction) in (0..).zip(&function.body.instructions) {
            operands.clear();
            operands
                .extend(instruction.operands.iter().map(|&it| (self.pointer(id, it), module.type_in(function, it))));
            let written = self.written_operands(module, instruction, &operands);
            self.writes_table |= written.iter().any(|(pointer, _)| pointer.spaces & only(space::CONSTANT) != 0);
            let old = self.instances[id].values[position as usize];
            let found = match instruction.opcode {
                Opcode::DebugRecord { .. } => continue,
                Opcode::Alloca { .. } if old.spaces != 0 => continue,
                Opcode::Alloca { content, .. } => {
                    let target =
                        if self.holds_pointers[content] { self.memory.new_object() } else { Target::Untracked };
                    Pointer { spaces: only(space::PRIVATE), target }
                }
                Opcode::Call { .. } => self.call(module, (id, position), instruction, &operands[1..])?,
                Opcode::Return => {
                    operands.iter().for_each(|&(result, _)| self.returns(id, result));
                    continue;
                }
                Opcode::Cast(Cast::IntToPtr)
                    if let Some(base) = aligned_pointer(module, &function.body, instruction) =>
                {
                    self.pointer(id, base).moved_by(None)
                }
                _ => self.operation(module, instruction, &operands),
            };
            let new = self.memory.join(old, found);
            if new != old {
                self.instances[id].values[position as usize] = new;
                self.memory.outdated.push(id);
            }
        }
        self.memory.reader = outer;
        Ok(())
    }

    fn written_operands<'o, T>(&self, module: &Module, instruction: &Instruction, operands: &'o [T]) -> &'o [T] {
        match instruction.opcode {
            Opcode::Store(_) => &operands[1..],
            Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..) => &operands[..1],
            Opcode::Call { .. } => match self.callees.at(module, instruction) {
                Callee::Copies | Callee::Fills => operands.get(1..2).unwrap_or_default(),
                Callee::Fixed | Callee::Overloaded => operands,
                _ => &[],
            },
            _ => &[],
        }
    }

    fn returns(&mut self, id: InstanceId, pointer: Pointer) {
        let joined = self.memory.join(self.instances[id].result, pointer);
        let instance = &mut self.instances[id];
        if std::mem::replace(&mut instance.result, joined) != joined {
            self.memory.outdated.extend(&instance.callers);
        }
        if instance.is_root {
            self.memory.leak(joined);
        }
    }

    /// Whether a value of this type, which is no pointer, may have the bytes of one.
    fn may_hide_pointer(&self, module: &Module, ty: TypeId) -> bool {
        let is_large = module.types[ty].size >= u64::from(module.types.pointer_bits / 8);
        ty == TypeId::I8 || is_large && !matches!(module.types.scalar_kind(ty), TypeKind::Float(_))
    }

    /// What an instruction or a constant expression gives.
    fn operation(&mut self, module: &Module, it: &Instruction, operands: &[(Pointer, TypeId)]) -> Pointer {
        let (types, declared) = (&module.types, module.types.space(it.ty));
        match (it.opcode, operands, declared) {
            (Opcode::ElementPointer { .. }, &[(base, _), ..], Some(_)) => {
                // An offset from null is an address that is made of a number.
                if it.operands[0].constant().is_some() && base.spaces == 0 {
                    return self.memory.any_escaped(declared.unwrap_or_default());
                }
                base.moved_by(module.constant_offset(it))
            }
            (Opcode::Cast(Cast::AddrSpaceCast), &[(source, _)], Some(to)) => {
                Pointer { spaces: self.rules.cast(source.spaces, to), ..source }
            }
            (Opcode::Cast(Cast::BitCast) | Opcode::Freeze | Opcode::Phi | Opcode::Select, _, Some(_)) => {
                operands.iter().fold(Pointer::default(), |all, &(one, _)| self.memory.join(all, one))
            }
            (Opcode::IntCompare(_), ..) => Pointer::default(),
            (Opcode::Load(_), &[(address, _)], Some(declared)) => self.memory.load(address, declared),
            (Opcode::Load(_), &[(address, _)], None) => {
                if self.may_hide_pointer(module, it.ty) {
                    self.memory.expose(address, Some(types[it.ty].size));
                }
                Pointer::default()
            }
            (Opcode::Store(_), &[(value, ty), (address, _)], _) => match types.space(ty) {
                Some(declared) => {
                    self.memory.store(address, value, declared);
                    // Null must be stored as the null of the space in which it is loaded.
                    Pointer { target: Target::Nothing, ..self.memory.load(address, declared) }
                }
                None => {
                    if self.may_hide_pointer(module, ty) {
                        self.memory.overwrite(address, Some(types[ty].size));
                    }
                    Pointer::default()
                }
            },
            (Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..), &[(address, _), ref values @ ..], _) => {
                self.memory.leak(address);
                self.unknown_operation(module, it.ty, values)
            }
            _ => self.unknown_operation(module, it.ty, operands),
        }
    }

    fn unknown_operation(&mut self, module: &Module, result: TypeId, operands: &[(Pointer, TypeId)]) -> Pointer {
        for &(pointer, ty) in operands {
            module.types.space(ty).into_iter().for_each(|declared| self.memory.escape(pointer, declared));
        }
        module.types.space(result).map(|declared| self.memory.any_escaped(declared)).unwrap_or_default()
    }

    fn call(
        &mut self,
        module: &Module,
        (caller, position): (InstanceId, u32),
        call: &Instruction,
        arguments: &[(Pointer, TypeId)],
    ) -> Result<Pointer> {
        let first = arguments.first().map(|first| first.0).unwrap_or_default();
        Ok(match self.callees.at(module, call) {
            Callee::Defined(function) => {
                let parameter =
                    |(index, &(argument, _)): (usize, &(Pointer, TypeId))| match self.memory.current(argument) {
                        // The copy shares the original's record of the pointers that it holds.
                        copied if is_by_value(module, &module.functions[function], index) => {
                            Pointer { spaces: only(space::PRIVATE), ..copied }
                        }
                        pointer => pointer,
                    };
                let count = module.functions[function].parameters.len();
                let parameters = arguments[..count].iter().enumerate().map(parameter).collect();
                for (index, &(argument, _)) in arguments.iter().enumerate() {
                    // Neither a variadic argument nor the copy of a table is followed.
                    let is_table = argument.spaces & only(space::CONSTANT) != 0;
                    if index >= count || is_table && is_by_value(module, &module.functions[function], index) {
                        self.memory.leak(argument);
                    }
                }
                let (callee, is_new) = self.instance(module, function, parameters);
                if is_new && self.depth < EAGER_DEPTH {
                    self.depth += 1;
                    self.evaluate(module, callee)?;
                    self.depth -= 1;
                }
                self.instances[caller].callees.insert(position, callee);
                self.instances[callee].callers.insert(caller);
                self.instances[callee].result
            }
            Callee::Fixed | Callee::Overloaded | Callee::Reads => {
                arguments.iter().for_each(|&(argument, _)| self.memory.leak(argument));
                self.unknown_operation(module, call.ty, &[])
            }
            Callee::Copies => {
                self.memory.copy(first, arguments[1].0, module.integer(call.operands[3]));
                Pointer::default()
            }
            Callee::Passes => first.moved_by(None),
            Callee::Tests(space::GENERIC) => Pointer {
                spaces: self.rules.cast(first.spaces, module.types.space(call.ty).unwrap_or_default()),
                ..first
            },
            Callee::Tests(space) => {
                // A table was in global memory before it moved.
                let table = if space == space::GLOBAL { only(space::CONSTANT) } else { 0 };
                Some(Pointer { spaces: first.spaces & (only(space) | table), ..first })
                    .filter(|it| it.spaces != 0)
                    .unwrap_or_default()
            }
            Callee::Harmless | Callee::Fills => self.unknown_operation(module, call.ty, &[]),
            Callee::NamesFence(_) => Pointer::default(),
        })
    }
}

pub fn is_by_value(module: &Module, function: &Function, index: usize) -> bool {
    module.attributes[function.attributes].parameter(index).has(Attr::ByVal)
}

/// The pointer that an `inttoptr` gets back after arithmetic with constants, as code does that aligns an address.
fn aligned_pointer(module: &Module, body: &Body, cast: &Instruction) -> Option<Value> {
    const MOST_STEPS: usize = 8;
    let mut number = cast.operands[0];
    for _ in 0..MOST_STEPS {
        let step = module.definition(body, number)?;
        number = match (step.opcode, &step.operands[..]) {
            (Opcode::Cast(Cast::PtrToInt), &[pointer]) => return Some(pointer),
            (Opcode::Int(IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or), &[rest, by])
                if module.integer(by).is_some() =>
            {
                rest
            }
            _ => return None,
        };
    }
    None
}
