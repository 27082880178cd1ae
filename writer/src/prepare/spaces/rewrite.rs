//! Writes each instance of a function with the types that its pointers have. Instances that come out alike are one.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, Body, Cast, Convention, Function, FunctionId, Instruction, IntOp, IntPredicate, Linkage, Module, Opcode,
    TypeId, TypeKind, Value,
};

use super::calls::Callee;
use super::constants::{Moved, move_variables};
use super::flow::{Flow, is_by_value};
use super::memory::InstanceId;
use super::numbered::{Numbered, address_type, number_addresses};
use super::pointer::{Spaces, Target, only};
use crate::code::Place;
use crate::survey::Survey;

pub fn rewrite(old: &Module, flow: &Flow, survey: &Survey) -> Result<Module> {
    let mut new = old.clone();
    let moved = move_variables(old, &mut new, flow)?;
    let numbered =
        if flow.rules.has_global_variables() { Numbered::default() } else { number_addresses(old, &mut new, flow) };
    let mut instances = live_instances(old, flow);
    let mut written = Table::filled(None, flow.instances.len());
    let order = callees_first(old, survey);
    // A pointer that has two spaces is best reported where it is made, which is before it is passed on.
    order.iter().rev().flat_map(|&id| &instances[id]).try_for_each(|&instance| check_spaces(old, flow, instance))?;
    for id in order.into_iter().filter(|&id| old.functions[id].is_defined) {
        let mut versions = FxHashMap::default();
        instances[id].sort_by_key(|&instance| !flow.instances[instance].is_root);
        for &instance in &instances[id] {
            let source = &old.functions[id];
            let rewriter = Rewriter {
                old,
                new: &mut new,
                flow,
                moved: &moved,
                numbered: &numbered,
                written: &written,
                instance,
                source,
                function: source.clone(),
                added: FxHashMap::default(),
                position: 0,
            };
            let function = rewriter.rewrite()?;
            let (count, key) = (versions.len(), (function.signature, function.body.instructions.clone()));
            let is_root = flow.instances[instance].is_root;
            written[instance] =
                Some(*versions.entry(key).or_insert_with(|| add(&mut new, id, function, count, is_root)));
        }
        if versions.is_empty() {
            let unused = &mut new.functions[id];
            (unused.is_defined, unused.linkage, unused.body) = (false, Linkage::External, Body::default());
        }
    }
    Ok(new)
}

fn check_spaces(module: &Module, flow: &Flow, instance: InstanceId) -> Result<()> {
    let (rules, instance) = (flow.rules, &flow.instances[instance]);
    let function = &module.functions[instance.function];
    for (instruction, pointer) in function.body.instructions.iter().zip(&instance.values) {
        if let Some(declared) = module.types.space(instruction.ty)
            && rules.choose(declared, pointer.spaces).is_none()
        {
            return Err(Place(instruction.location).locate(
                rules.refusal(MIXED, declared, pointer.spaces),
                module,
                function,
            ));
        }
    }
    Ok(())
}

/// The first version of a function takes its place, and the others get numbers.
fn add(new: &mut Module, original: FunctionId, mut function: Function, number: usize, is_root: bool) -> FunctionId {
    if !is_root {
        function.linkage = Linkage::Internal;
    }
    if number == 0 {
        new.functions[original] = function;
        return original;
    }
    if function.is_kernel() {
        (function.convention, function.attachments) = (Convention::SPIR_FUNCTION, Vec::new());
    }
    function.name = [&function.name[..], format!(".{number}").as_bytes()].concat().into();
    new.functions.push(function)
}

/// The instances that the roots reach in the end, by their function.
fn live_instances(module: &Module, flow: &Flow) -> Table<FunctionId, Vec<InstanceId>> {
    let mut is_live = Table::filled(false, flow.instances.len());
    let mut pending: Vec<_> = flow.instances.handles().filter(|&id| flow.instances[id].is_root).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            pending.extend(flow.instances[id].callees.values());
        }
    }
    let mut instances = Table::filled(Vec::new(), module.functions.len());
    flow.instances.iter().filter(|&(id, _)| is_live[id]).for_each(|(id, it)| instances[it.function].push(id));
    instances
}

fn callees_first(module: &Module, survey: &Survey) -> Vec<FunctionId> {
    let mut callees_left = Table::filled(0u32, module.functions.len());
    survey.callers.items().iter().flatten().for_each(|&caller| callees_left[caller] += 1);
    let mut order: Vec<_> = module.functions.handles().filter(|&id| callees_left[id] == 0).collect();
    let mut next = 0;
    while let Some(&callee) = order.get(next) {
        for &caller in &survey.callers[callee] {
            callees_left[caller] -= 1;
            order.extend((callees_left[caller] == 0).then_some(caller));
        }
        next += 1;
    }
    order
}

/// What stands in for an instruction whose value is known. Lowering makes nothing of it.
fn copy_of(value: Value, replaced: &Instruction) -> Instruction {
    Instruction { location: replaced.location, ..Instruction::new(Opcode::Cast(Cast::BitCast), replaced.ty, &[value]) }
}

struct Rewriter<'a> {
    old: &'a Module,
    new: &'a mut Module,
    flow: &'a Flow,
    moved: &'a Moved,
    numbered: &'a Numbered,
    written: &'a Table<InstanceId, Option<FunctionId>>,
    instance: InstanceId,
    source: &'a Function,
    function: Function,
    /// The new instructions that go before each old one.
    added: FxHashMap<u32, Vec<u32>>,
    /// Where the next one goes.
    position: u32,
}

const MIXED: &str = "a pointer that may lead into {} memory";

impl Rewriter<'_> {
    fn rewrite(mut self) -> Result<Function> {
        let (old, source) = (self.old, self.source);
        self.signature().map_err(|error| Place::NONE.locate(error, old, source))?;
        // All types come first, since a phi may use a later instruction.
        for step in [Self::retype, Self::instruction] {
            for (position, instruction) in (0..).zip(&source.body.instructions) {
                self.position = position;
                step(&mut self, instruction).map_err(|error| Place(instruction.location).locate(error, old, source))?;
            }
        }
        let with_added = |position| self.added.get(&position).into_iter().flatten().copied().chain([position]);
        self.function.body.rearrange(source.body.blocks.iter().map(|block| block.clone().flat_map(with_added)));
        Ok(self.function)
    }

    fn spaces(&self, value: Value) -> Spaces {
        self.flow.pointer(self.instance, value).spaces
    }

    /// The new type of a value that was declared with `ty`.
    fn chosen(&mut self, ty: TypeId, spaces: Spaces) -> Result<TypeId> {
        let (rules, Some(declared)) = (self.flow.rules, self.old.types.space(ty)) else { return Ok(ty) };
        let space = rules.choose(declared, spaces).ok_or_else(|| rules.refusal(MIXED, declared, spaces))?;
        Ok(self.new.types.intern(TypeKind::Pointer(space)))
    }

    /// For a place whose type cannot change.
    fn require_declared(&self, what: &str, ty: TypeId, spaces: Spaces) -> Result<()> {
        match self.old.types.space(ty) {
            Some(declared) if self.flow.rules.holds_foreign(declared, spaces) => {
                Err(self.flow.rules.refusal(what, declared, spaces))
            }
            _ => Ok(()),
        }
    }

    fn signature(&mut self) -> Result<()> {
        let (instance, source) = (&self.flow.instances[self.instance], self.source);
        for (index, parameter) in source.parameters.iter().enumerate() {
            let is_from_host = instance.is_root && source.is_kernel();
            self.function.parameters[index].ty = match is_from_host {
                true if self.flow.rules.is_buffer_in_disguise(self.old, source, index) => {
                    self.new.types.intern(TypeKind::Pointer(space::GLOBAL))
                }
                _ => self.chosen(parameter.ty, instance.parameters[index].spaces)?,
            };
        }
        if instance.is_root {
            self.require_declared("an exported function's result in {} memory", source.result, instance.result.spaces)?;
        }
        self.function.result = self.chosen(source.result, instance.result.spaces)?;
        let parameters = self.function.parameters.iter().map(|parameter| parameter.ty).collect();
        let variadic = self.old.types.signature(source.signature).is_some_and(|signature| signature.2);
        self.function.signature =
            self.new.types.intern(TypeKind::Function { result: self.function.result, parameters, variadic });
        Ok(())
    }

    fn retype(&mut self, old: &Instruction) -> Result<()> {
        let ty = self.chosen(old.ty, self.spaces(Value::Instruction(self.position)))?;
        self.function.body.instructions[self.position as usize].ty = ty;
        Ok(())
    }

    fn add(&mut self, opcode: impl Into<Opcode>, ty: TypeId, operands: &[Value]) -> Value {
        let instructions = &mut self.function.body.instructions;
        let (position, location) = (instructions.len() as u32, instructions[self.position as usize].location);
        instructions.push(Instruction { location, ..Instruction::new(opcode.into(), ty, operands) });
        self.added.entry(self.position).or_default().push(position);
        Value::Instruction(position)
    }

    fn null(&mut self, ty: TypeId) -> Value {
        Value::Constant(self.new.constants.null(&self.new.types, ty))
    }

    /// An operand in the type that it has come to have.
    fn own(&mut self, value: Value) -> Result<Value> {
        let Value::Constant(constant) = value else { return Ok(value) };
        let ty = self.old.constants[constant].ty;
        let fits = |&moved: &_| self.old.types.space(ty).is_some() || self.new.constants[moved].ty == ty;
        self.moved[constant].filter(fits).map(Value::Constant).ok_or_else(|| {
            self.flow.rules.refusal(
                "a composite value with a pointer into {} memory",
                space::GLOBAL,
                only(space::CONSTANT),
            )
        })
    }

    /// An operand in the given type.
    fn converted(&mut self, value: Value, ty: TypeId) -> Result<Value> {
        let own = self.own(value)?;
        Ok(match self.new.types.space(ty) {
            Some(_) if self.new.type_in(&self.function, own) != ty => match self.spaces(value) {
                0 => self.null(ty),
                _ => self.add(Opcode::Cast(Cast::AddrSpaceCast), ty, &[own]),
            },
            _ => own,
        })
    }

    /// An operand in the type that it was declared with.
    fn fixed(&mut self, what: &str, value: Value) -> Result<Value> {
        let ty = self.old.type_in(self.source, value);
        self.require_declared(what, ty, self.spaces(value))?;
        self.converted(value, ty)
    }

    /// An operand that may have any space. It stays generic where it can.
    fn free(&mut self, value: Value) -> Result<Value> {
        let ty = self.chosen(self.old.type_in(self.source, value), self.spaces(value))?;
        self.converted(value, ty)
    }

    fn instruction(&mut self, old: &Instruction) -> Result<()> {
        const HIDDEN: &str = "a pointer into {} memory that is part of a vector, a struct or an atomic value";
        let (position, is_pointer) = (self.position, self.old.types.space(old.ty).is_some());
        let mut new = self.function.body.instructions[position as usize].clone();
        for (index, &operand) in old.operands.iter().enumerate() {
            new.operands[index] = match (old.opcode, index) {
                (Opcode::Call { .. }, _) | (Opcode::IntCompare(_), _) => break,
                (Opcode::DebugRecord { .. }, _) => self.own(operand).unwrap_or(operand),
                (Opcode::Phi, _) if is_pointer && let Some(&Value::Block(from)) = old.operands.get(index + 1) => {
                    self.position = self.source.body.blocks[from as usize].end - 1;
                    self.converted(operand, new.ty)?
                }
                (Opcode::Select, 1..) | (Opcode::ElementPointer { .. } | Opcode::Freeze, 0) if is_pointer => {
                    self.converted(operand, new.ty)?
                }
                (Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast), _) if is_pointer => {
                    new.opcode = Opcode::Cast(Cast::BitCast);
                    self.converted(operand, new.ty)?
                }
                (Opcode::Return, _) => self.converted(operand, self.function.result)?,
                (Opcode::Store(_), 0) => {
                    let (ty, held) =
                        (self.old.type_in(self.source, operand), self.spaces(Value::Instruction(position)));
                    // If no space suits all that the memory holds, a load from it is the error.
                    match self.chosen(ty, held | self.spaces(operand)) {
                        Ok(ty) => self.converted(operand, ty)?,
                        Err(_) => self.own(operand)?,
                    }
                }
                (Opcode::Load(_) | Opcode::Store(_) | Opcode::Cast(Cast::PtrToInt), _)
                | (Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..), 0) => self.own(operand)?,
                _ => self.fixed(HIDDEN, operand)?,
            };
        }
        match old.opcode {
            Opcode::Call { .. } => self.call(old, &mut new)?,
            Opcode::IntCompare(predicate) => self.comparison(predicate, old, &mut new)?,
            Opcode::Load(_) if is_pointer => self.pick_numbered(old, &mut new)?,
            Opcode::ExtractElement | Opcode::ExtractValue | Opcode::ReadModifyWrite(..) => {
                self.require_declared(HIDDEN, old.ty, self.spaces(Value::Instruction(position)))?;
            }
            _ => {}
        }
        self.function.body.instructions[position as usize] = new;
        Ok(())
    }

    /// A table that holds numbers in place of addresses gives the number, and that picks the address.
    fn pick_numbered(&mut self, old: &Instruction, new: &mut Instruction) -> Result<()> {
        let Target::Object(table, _) = self.flow.pointer(self.instance, old.operands[0]).target else { return Ok(()) };
        let Some(addresses) = self.numbered.get(&table) else { return Ok(()) };
        let (ty, spaces) = (address_type(self.new), self.spaces(Value::Instruction(self.position)));
        let (loaded, mut picked) = (self.add(new.opcode, ty, &new.operands), self.null(new.ty));
        for (number, address) in (1..).zip(addresses.iter().copied().map(Value::Constant)) {
            if self.spaces(address) & !spaces == 0 {
                let number = Value::Constant(self.new.constants.number(&self.new.types, ty, &[number]));
                let operands = [
                    self.add(IntPredicate::Eq, TypeId::BOOL, &[loaded, number]),
                    self.converted(address, new.ty)?,
                    picked,
                ];
                picked = self.add(Opcode::Select, new.ty, &operands);
            }
        }
        *new = copy_of(picked, new);
        Ok(())
    }

    fn comparison(&mut self, predicate: IntPredicate, old: &Instruction, new: &mut Instruction) -> Result<()> {
        let sides = [old.operands[0], old.operands[1]];
        let common =
            self.chosen(self.old.type_in(self.source, sides[0]), self.spaces(sides[0]) | self.spaces(sides[1]));
        for (operand, side) in new.operands.iter_mut().zip(sides) {
            *operand = match (&common, predicate) {
                (&Ok(ty), _) => self.converted(side, ty)?,
                // Pointers into different spaces are equal only if both are null.
                (_, IntPredicate::Eq | IntPredicate::Ne) => {
                    new.opcode = Opcode::Int(if predicate == IntPredicate::Eq { IntOp::And } else { IntOp::Or });
                    let side = self.own(side)?;
                    let null = self.null(self.new.type_in(&self.function, side));
                    self.add(predicate, old.ty, &[side, null])
                }
                (Err(error), _) => return Err(error.clone()),
            };
        }
        Ok(())
    }

    fn call(&mut self, old: &Instruction, new: &mut Instruction) -> Result<()> {
        const IMPORTED: &str = "a pointer into {} memory that passes to or from an imported function";
        let Opcode::Call { attributes, convention, .. } = old.opcode else { return Ok(()) };
        let (callee, arguments) = (self.flow.callees.at(self.old, old), &old.operands[1..]);
        if let Some(answer) = self.answer(callee, arguments, new.ty)? {
            *new = copy_of(answer, new);
            return Ok(());
        }
        let target = self.flow.instances[self.instance].callees.get(&self.position).and_then(|&it| self.written[it]);
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter = target.and_then(|it| Some((it, self.new.functions[it].parameters.get(index)?.ty)));
            new.operands[index + 1] = match (callee, parameter) {
                // Lowering makes the copy, from any space.
                (_, Some((target, _))) if is_by_value(self.new, &self.new.functions[target], index) => {
                    self.own(argument)?
                }
                _ if self.old.attributes[attributes].parameter(index).has(Attr::ByVal) => self.own(argument)?,
                (_, Some((_, ty))) => self.converted(argument, ty)?,
                (Callee::Fixed | Callee::Defined(_), None) => self.fixed(IMPORTED, argument)?,
                _ => self.free(argument)?,
            };
        }
        let (signature, convention) = match (target, callee) {
            (Some(target), _) => {
                new.operands[0] = Value::Constant(self.new.function_address(target));
                (self.new.functions[target].signature, self.new.functions[target].convention)
            }
            (None, Callee::Fixed) => {
                return self.require_declared(IMPORTED, old.ty, self.spaces(Value::Instruction(self.position)));
            }
            // Lowering picks the overload by the arguments, whatever the declaration says.
            _ => {
                let parameters = new.operands[1..].iter().map(|&it| self.new.type_in(&self.function, it)).collect();
                (self.new.types.intern(TypeKind::Function { result: new.ty, parameters, variadic: false }), convention)
            }
        };
        new.opcode = Opcode::Call { signature, attributes, convention };
        Ok(())
    }

    /// What a call gives that asks for a pointer's space, if that is known by now.
    fn answer(&mut self, callee: Callee, arguments: &[Value], ty: TypeId) -> Result<Option<Value>> {
        let (Callee::Tests(_) | Callee::NamesFence(_), Some(&pointer)) = (callee, arguments.first()) else {
            return Ok(None);
        };
        let spaces = self.spaces(pointer);
        if self.flow.rules.has_generic() && spaces != only(space::CONSTANT) {
            return Ok(None);
        }
        Ok(Some(match callee {
            Callee::NamesFence(shift) => {
                let flags: u64 = if spaces == only(space::LOCAL) { 1 } else { 2 };
                Value::Constant(self.new.constants.number(&self.new.types, ty, &[flags << shift]))
            }
            _ if self.spaces(Value::Instruction(self.position)) == 0 => self.null(ty),
            _ => self.converted(pointer, ty)?,
        }))
    }
}
