//! Finds where each pointer may lead.
//!
//! A function is evaluated apart for each combination of pointers that it is called with. What is known only grows, and
//! an instance is evaluated again whenever something that it has read grows, until nothing does. `steps` has the rule
//! for each instruction.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::space;
use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, ConstantId, ConstantKind, Function, FunctionId, InstId, Module, TypeId, TypeKind, Value, VariableId,
};

use super::calls::Callees;
use super::memory::{Held, InstanceId, Memory};
use super::pointer::{ANY, Pointer, Rules, Target, only};

/// A callee is evaluated at once, which saves its caller a second turn, down to this depth of calls.
const EAGER_DEPTH: u32 = 48;
const BASE_STEPS: u64 = 1 << 21;
const STEPS_PER_INSTRUCTION: u64 = 128;

pub struct Instance {
    pub function: FunctionId,
    /// Whether it is what the host or another module calls.
    pub is_root: bool,
    pub parameters: Vec<Pointer>,
    /// A store of a pointer has what its memory holds.
    pub values: Table<InstId, Pointer>,
    pub result: Pointer,
    pub callees: FxHashMap<InstId, InstanceId>,
    callers: FxHashSet<InstanceId>,
    is_outdated: bool,
}

pub struct Flow<'m> {
    pub module: &'m Module,
    pub rules: Rules,
    pub callees: Callees,
    pub instances: Table<InstanceId, Instance>,
    pub constants: Table<ConstantId, Pointer>,
    /// Whether anything may write through a pointer into constant memory.
    pub writes_table: bool,
    by_arguments: FxHashMap<(FunctionId, Vec<Pointer>), InstanceId>,
    pub holds_pointers: Table<TypeId, bool>,
    pub variables: Table<VariableId, Pointer>,
    pub memory: Memory,
    steps_left: u64,
    depth: u32,
}

impl<'m> Flow<'m> {
    pub fn of(module: &'m Module, rules: Rules, is_root: &Table<FunctionId, bool>) -> Result<Self> {
        let mut holds_pointers = Table::default();
        for (_, ty) in module.types.all().iter() {
            holds_pointers
                .push(matches!(ty.kind, TypeKind::Pointer(_)) || ty.kind.parts().any(|it| holds_pointers[it]));
        }
        let mut flow = Self {
            module,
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
        flow.evaluate_constants();
        flow.store_initializers()?;
        for id in module.functions.handles().filter(|&id| is_root[id]) {
            flow.add_root(id);
        }
        let mut pending = Vec::new();
        loop {
            for id in std::mem::take(&mut flow.memory.outdated) {
                if !std::mem::replace(&mut flow.instances[id].is_outdated, true) {
                    pending.push(id);
                }
            }
            let Some(id) = pending.pop() else { return Ok(flow) };
            flow.evaluate(id)?;
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or_else(|| {
            Error::limit("finding the address space of each pointer exceeds the limit on copies of functions")
                .with_help("optimise the module first, so that fewer pointers pass through calls")
        })?;
        Ok(())
    }

    /// Gives the target of a variable of this type.
    pub fn object_for(&mut self, content: TypeId) -> Target {
        if self.holds_pointers[content] { self.memory.new_object() } else { Target::Untracked }
    }

    fn evaluate_constants(&mut self) {
        let module = self.module;
        for (id, variable) in module.variables.iter() {
            let target = self.object_for(variable.ty);
            self.variables.push(Pointer { spaces: self.rules.spaces_of_variable(module, id), target });
        }
        for (_, constant) in module.constants.iter() {
            let pointer = match &constant.kind {
                &ConstantKind::Variable(variable) => self.variables[variable],
                ConstantKind::Null | ConstantKind::Undefined { .. } => Pointer::default(),
                ConstantKind::Expression(expression) => self.constant_step(expression),
                // Only a constant that is used as a value joins its members, which then may have to merge.
                ConstantKind::Aggregate(members) => Pointer {
                    spaces: members.iter().fold(0, |all, &member| all | self.constants[member].spaces),
                    target: Target::Nothing,
                },
                _ => module
                    .types
                    .space(constant.ty)
                    .map(|it| Pointer::untracked(self.rules.home(it)))
                    .unwrap_or_default(),
            };
            self.constants.push(pointer);
        }
    }

    fn store_initializers(&mut self) -> Result<()> {
        let module = self.module;
        for (id, variable) in module.variables.iter().filter(|(_, variable)| !variable.is_compiler_data()) {
            if variable.initializer.is_none() || !variable.is_constant && !variable.linkage.is_local() {
                self.memory.leak(self.variables[id]);
            }
            if let Some(content) = variable.initializer {
                self.store_constant(self.variables[id], content)?;
            }
        }
        self.memory.settle();
        Ok(())
    }

    pub fn store_constant(&mut self, address: Pointer, content: ConstantId) -> Result<()> {
        let (module, mut parts) = (self.module, vec![(content, address)]);
        while let Some((part, address)) = parts.pop() {
            let (ty, pointer) = (module.constants[part].ty, self.constants[part]);
            match &module.constants[part].kind {
                _ if pointer.spaces == 0 => {}
                ConstantKind::Aggregate(members) => {
                    self.spend(members.len())?;
                    let place = |index| address.plus(module.types.member(ty, index).1);
                    parts.extend((0..).zip(members).map(|(index, &member)| (member, place(index))));
                }
                _ => self.memory.store(
                    address,
                    module.types[ty].size,
                    Held { pointer, declared: module.types.space(ty).map_or(!0, only) },
                ),
            }
        }
        Ok(())
    }

    fn add_root(&mut self, id: FunctionId) {
        let (module, function) = (self.module, &self.module.functions[id]);
        let parameter = |index: usize| match module.types.space(function.parameters[index].ty) {
            _ if function.is_kernel() && self.rules.is_buffer_in_disguise(module, function, index) => {
                Pointer::untracked(only(space::GLOBAL))
            }
            Some(_) if is_by_value(module, function, index) => Pointer::untracked(only(space::PRIVATE)),
            Some(declared) => Pointer::untracked(self.rules.home(declared)),
            None => Pointer::UNKNOWN_BITS,
        };
        let parameters = (0..function.parameters.len()).map(parameter).collect();
        let root = self.instance(id, parameters).0;
        self.instances[root].is_root = true;
    }

    /// Tells too whether the instance is new.
    fn instance(&mut self, function: FunctionId, parameters: Vec<Pointer>) -> (InstanceId, bool) {
        let key = (function, parameters);
        if let Some(&known) = self.by_arguments.get(&key) {
            return (known, false);
        }
        let id = self.instances.push(Instance {
            function,
            is_root: false,
            parameters: key.1.clone(),
            values: Table::filled(Pointer::default(), self.module.functions[function].body.instructions.len()),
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
            Value::Instruction(id) => self.instances[instance].values[id],
            Value::Parameter(index) => self.instances[instance].parameters[index as usize],
            Value::Constant(constant) => self.constants[constant],
            _ => Pointer::default(),
        }
    }

    fn evaluate(&mut self, id: InstanceId) -> Result<()> {
        let function = &self.module.functions[self.instances[id].function];
        self.spend(function.body.instructions.len())?;
        self.instances[id].is_outdated = false;
        let outer = self.memory.reader.replace(id);
        for (position, instruction) in function.body.iter().filter(|(_, it)| !it.opcode.is_debug_record()) {
            let found = self.step(id, position, instruction)?;
            let old = self.instances[id].values[position];
            let new = self.memory.join(old, found);
            self.memory.settle();
            if new != old {
                self.instances[id].values[position] = new;
                self.memory.outdated.push(id);
            }
        }
        self.memory.reader = outer;
        Ok(())
    }

    pub fn returns(&mut self, id: InstanceId, pointer: Pointer) {
        let joined = self.memory.join(self.instances[id].result, pointer);
        let instance = &mut self.instances[id];
        if std::mem::replace(&mut instance.result, joined) != joined {
            self.memory.outdated.extend(&instance.callers);
        }
        if instance.is_root {
            self.memory.leak(joined);
        }
    }

    /// Gives the result of a call of a definition.
    pub fn call(
        &mut self,
        caller: InstanceId,
        position: InstId,
        callee: FunctionId,
        arguments: &[Pointer],
    ) -> Result<Pointer> {
        let (module, function) = (self.module, &self.module.functions[callee]);
        let mut parameters = Vec::with_capacity(function.parameters.len());
        for (index, &argument) in arguments.iter().enumerate() {
            let argument = self.memory.current(argument);
            match function.parameters.get(index) {
                None => self.memory.escape(Held { pointer: argument, declared: !0 }),
                // The copy shares the original's record of the pointers that it holds, unless that is a table's.
                Some(_) if is_by_value(module, function, index) => {
                    if argument.spaces & only(space::CONSTANT) != 0 {
                        self.memory.leak(argument);
                    }
                    parameters.push(Pointer { spaces: only(space::PRIVATE), ..argument });
                }
                // Plain numbers are all alike, so that they cause no copies of the function.
                Some(parameter) if !self.holds_pointers[parameter.ty] && argument.spaces & !ANY == 0 => {
                    parameters.push(Pointer::UNKNOWN_BITS)
                }
                Some(_) => parameters.push(argument),
            }
        }
        self.memory.settle();
        let (instance, is_new) = self.instance(callee, parameters);
        if is_new && self.depth < EAGER_DEPTH {
            self.depth += 1;
            self.evaluate(instance)?;
            self.depth -= 1;
        }
        self.instances[caller].callees.insert(position, instance);
        self.instances[instance].callers.insert(caller);
        Ok(self.instances[instance].result)
    }

    /// Gives the instances that the roots reach in the end, by their function.
    pub fn live_instances(&self) -> Table<FunctionId, Vec<InstanceId>> {
        let mut is_live = Table::filled(false, self.instances.len());
        let mut pending: Vec<_> = self.instances.handles().filter(|&id| self.instances[id].is_root).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_live[id], true) {
                pending.extend(self.instances[id].callees.values());
            }
        }
        let mut instances = Table::<FunctionId, Vec<_>>::filled(Vec::new(), self.module.functions.len());
        for (id, instance) in self.instances.iter().filter(|&(id, _)| is_live[id]) {
            instances[instance.function].push(id);
        }
        instances
    }
}

pub fn is_by_value(module: &Module, function: &Function, index: usize) -> bool {
    module.attributes[function.attributes].parameter(index).has(Attr::ByVal)
}
