//! Writes each instance of a function with the types that its pointers have. Instances that come out alike are one.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_llvm::builder::UniqueNames;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, Body, Cast, ConstantKind, Convention, Function, FunctionId, Global, InstId, Instruction, IntOp, IntPredicate,
    Linkage, Module, Opcode, Operation, TypeId, TypeKind, Value, display,
};

use super::calls::Callee;
use super::conflicts::MIXED;
use super::constants::{Moved, move_variables};
use super::flow::{Flow, is_by_value};
use super::memory::InstanceId;
use super::numbered::{Numbered, address_type, number_addresses};
use super::pointer::{Spaces, Target, only};
use crate::edit::{declare_intrinsic, give_own_subprogram};
use crate::manager::locate;

/// The flow must have no conflict.
pub fn rewrite(flow: &Flow, callees_first: &[FunctionId]) -> Result<Module> {
    let (old, mut new) = (flow.module, flow.module.clone());
    let moved = move_variables(old, &mut new, flow)?;
    let numbered =
        if flow.rules.has_global_variables() { Numbered::default() } else { number_addresses(old, &mut new, flow) };
    let mut instances = flow.live_instances();
    let mut written = Table::filled(None, flow.instances.len());
    let (mut intrinsics, mut names) = (FxHashMap::default(), UniqueNames::default());
    names.owners.extend(old.globals().map(|global| (old.name_of(global).clone(), ())));
    for &id in callees_first.iter().filter(|&&id| old.functions[id].is_defined) {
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
                intrinsics: &mut intrinsics,
                instance,
                source,
                function: source.clone(),
                added: FxHashMap::default(),
                position: InstId(0),
            };
            let function = rewriter.rewrite()?;
            let (is_first, key) = (versions.is_empty(), (function.signature, function.body.instructions.clone()));
            let version = *versions.entry(key).or_insert_with(|| {
                let version = if is_first { id } else { add_copy(&mut new, &mut names, function.clone()) };
                if is_first {
                    new.functions[id] = function;
                }
                if !flow.instances[instance].is_root {
                    new.set_linkage(Global::Function(version), Linkage::Internal);
                }
                version
            });
            written[instance] = Some(version);
        }
        if versions.is_empty() {
            let unused = &mut new.functions[id];
            (unused.is_defined, unused.linkage, unused.body) = (false, Linkage::External, Body::default());
            (unused.symbol, unused.subprogram, unused.is_on_demand) = (Default::default(), Default::default(), true);
        }
    }
    Ok(new)
}

fn add_copy(module: &mut Module, names: &mut UniqueNames<()>, mut function: Function) -> FunctionId {
    if function.is_kernel() {
        (function.convention, function.attachments) = (Convention::SPIR_FUNCTION, Vec::new());
    }
    function.name = names.claim(&function.name, ".", ());
    give_own_subprogram(&mut module.metadata, &mut function);
    module.functions.push(function)
}

/// Gives what stands in for an instruction whose value is known. Lowering makes nothing of it.
fn copy_of(value: Value, replaced: &Instruction) -> Instruction {
    Instruction { location: replaced.location, ..Instruction::new(Opcode::Cast(Cast::BitCast), replaced.ty, &[value]) }
}

struct Rewriter<'a> {
    old: &'a Module,
    new: &'a mut Module,
    flow: &'a Flow<'a>,
    moved: &'a Moved,
    numbered: &'a Numbered,
    written: &'a Table<InstanceId, Option<FunctionId>>,
    intrinsics: &'a mut FxHashMap<String, FunctionId>,
    instance: InstanceId,
    source: &'a Function,
    function: Function,
    /// The new instructions that go before each old one.
    added: FxHashMap<InstId, Vec<InstId>>,
    /// The old instruction before which the next one goes.
    position: InstId,
}

impl Rewriter<'_> {
    fn rewrite(mut self) -> Result<Function> {
        let (old, source) = (self.old, self.source);
        self.signature().map_err(|error| locate(error, old, source, 0))?;
        // All types come first, since a phi may use a later instruction.
        for step in [Self::retype, Self::instruction] {
            for (position, instruction) in source.body.iter() {
                self.position = position;
                step(&mut self, instruction).map_err(|error| locate(error, old, source, instruction.location))?;
            }
        }
        let with_added = |position| self.added.get(&position).into_iter().flatten().copied().chain([position]);
        self.function.body.rearrange(source.body.blocks.items().iter().map(|block| block.iter().flat_map(with_added)));
        Ok(self.function)
    }

    fn spaces(&self, value: Value) -> Spaces {
        self.flow.pointer(self.instance, value).spaces
    }

    /// Gives the new type of a value that was declared with `ty`.
    fn chosen(&mut self, ty: TypeId, spaces: Spaces) -> Result<TypeId> {
        let (rules, Some(declared)) = (self.flow.rules, self.old.types.space(ty)) else { return Ok(ty) };
        let space = rules.choose(declared, spaces).ok_or_else(|| rules.refusal(MIXED, declared, spaces))?;
        Ok(self.new.types.intern(TypeKind::Pointer(space)))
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
        self.function.result = self.chosen(source.result, instance.result.spaces)?;
        let parameters = self.function.parameters.iter().map(|parameter| parameter.ty).collect();
        let variadic = self.old.types.signature(source.signature).is_some_and(|signature| signature.2);
        self.function.signature =
            self.new.types.intern(TypeKind::Function { result: self.function.result, parameters, variadic });
        Ok(())
    }

    fn retype(&mut self, old: &Instruction) -> Result<()> {
        let ty = self.chosen(old.ty, self.spaces(Value::Instruction(self.position)))?;
        self.function.body[self.position].ty = ty;
        Ok(())
    }

    fn add(&mut self, opcode: impl Into<Opcode>, ty: TypeId, operands: &[Value]) -> Value {
        let location = self.function.body[self.position].location;
        let position = self
            .function
            .body
            .instructions
            .push(Instruction { location, ..Instruction::new(opcode.into(), ty, operands) });
        self.added.entry(self.position).or_default().push(position);
        Value::Instruction(position)
    }

    fn null(&mut self, ty: TypeId) -> Value {
        Value::Constant(self.new.constants.null(&self.new.types, ty))
    }

    /// Gives an operand in the type that it has come to have.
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

    /// Gives an operand in the given type.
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

    /// Gives an operand in the type that it was declared with.
    fn fixed(&mut self, value: Value) -> Result<Value> {
        self.converted(value, self.old.type_in(self.source, value))
    }

    /// The same for the text of an annotation, which must stay a constant. Lowering reads it, and casts nothing.
    fn as_declared(&mut self, value: Value) -> Result<Value> {
        let (own, ty) = (self.own(value)?, self.old.type_in(self.source, value));
        if own.constant().is_none() || self.new.type_in(&self.function, own) == ty {
            return self.fixed(value);
        }
        let cast = Instruction::new(Opcode::Cast(Cast::AddrSpaceCast), ty, &[own]);
        Ok(self.new.constants.intern(ty, ConstantKind::Expression(cast.into())).into())
    }

    /// Gives a pointer's bits as a pointer of another type.
    fn reinterpreted(&mut self, pointer: Value, ty: TypeId) -> Value {
        if self.new.type_in(&self.function, pointer) == ty {
            return pointer;
        }
        let size = address_type(self.new);
        let bits = self.add(Opcode::Cast(Cast::PtrToInt), size, &[pointer]);
        self.add(Opcode::Cast(Cast::IntToPtr), ty, &[bits])
    }

    /// Gives an operand that may have any space. It stays generic where it can.
    fn free(&mut self, value: Value) -> Result<Value> {
        let ty = self.chosen(self.old.type_in(self.source, value), self.spaces(value))?;
        self.converted(value, ty)
    }

    fn instruction(&mut self, old: &Instruction) -> Result<()> {
        let (position, is_pointer) = (self.position, self.old.types.space(old.ty).is_some());
        let mut new = self.function.body[position].clone();
        for (index, &operand) in old.operands.iter().enumerate() {
            new.operands[index] = match (old.opcode, index) {
                (Opcode::Call { .. }, _) | (Opcode::IntCompare(_), _) => break,
                (Opcode::DebugRecord { .. }, _) => self.own(operand).unwrap_or(operand),
                (Opcode::Phi, _) if is_pointer && let Some(&Value::Block(from)) = old.operands.get(index + 1) => {
                    self.position = self.source.body.blocks[from].last();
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
                (Opcode::InsertValue, 1) if !self.flow.rules.has_generic() => {
                    let (pointer, declared) = (self.own(operand)?, self.old.type_in(self.source, operand));
                    self.reinterpreted(pointer, declared)
                }
                _ => self.fixed(operand)?,
            };
        }
        match old.opcode {
            Opcode::Call { .. } => self.call(old, &mut new)?,
            Opcode::IntCompare(_) => self.comparison(old, &mut new)?,
            Opcode::Load(_) if is_pointer => self.pick_numbered(old, &mut new)?,
            Opcode::ExtractValue if new.ty != old.ty => {
                let member = self.add(Opcode::ExtractValue, old.ty, &new.operands);
                new = copy_of(self.reinterpreted(member, new.ty), &new);
            }
            _ => {}
        }
        self.function.body[position] = new;
        Ok(())
    }

    /// A table that holds numbers in place of addresses gives the number, and that picks the address.
    fn pick_numbered(&mut self, old: &Instruction, new: &mut Instruction) -> Result<()> {
        let Operation::Load { pointer, .. } = old.operation() else { return Ok(()) };
        let Target::Object(table, _) = self.flow.pointer(self.instance, pointer).target else { return Ok(()) };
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

    fn comparison(&mut self, old: &Instruction, new: &mut Instruction) -> Result<()> {
        let Operation::IntCompare { predicate, left, right } = old.operation() else { return Ok(()) };
        let sides = [left, right];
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
        let (Opcode::Call { attributes, convention, .. }, Some(call)) = (old.opcode, old.as_call()) else {
            return Ok(());
        };
        let (callee, arguments) = (self.flow.callees.at(self.old, old), call.arguments);
        if let Some(answer) = self.answer(callee, arguments, new.ty)? {
            *new = copy_of(answer, new);
            return Ok(());
        }
        let target = self.flow.instances[self.instance].callees.get(&self.position).and_then(|&it| self.written[it]);
        let declaration = self.old.called_by(old).map(|callee| &self.old.functions[callee]);
        let is_annotation =
            declaration.is_some_and(|it| it.is_intrinsic() && display(&it.name).contains(".annotation"));
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter = target.and_then(|it| Some((it, self.new.functions[it].parameters.get(index)?.ty)));
            new.arguments_mut()[index] = match (callee, parameter) {
                _ if is_annotation && index > 0 => self.as_declared(argument)?,
                // Lowering makes the copy, from any space.
                (_, Some((target, _))) if is_by_value(self.new, &self.new.functions[target], index) => {
                    self.own(argument)?
                }
                _ if self.old.attributes[attributes].parameter(index).has(Attr::ByVal) => self.own(argument)?,
                (_, Some((_, ty))) => self.converted(argument, ty)?,
                (Callee::Fixed | Callee::Defined(_), None) => self.fixed(argument)?,
                _ => self.free(argument)?,
            };
        }
        let fixed =
            self.old.types.signature(call.signature).map(|(_, parameters, variadic)| (parameters.len(), variadic));
        let (count, variadic) = fixed.expect("a call has a function's type");
        let parameters = new.arguments_mut()[..count].iter().map(|&it| self.new.type_in(&self.function, it)).collect();
        let signature = self.new.types.intern(TypeKind::Function { result: new.ty, parameters, variadic });
        // Lowering picks a builtin's overload by the arguments, but an intrinsic must be declared as it is called.
        let overload = self.old.called_by(old).filter(|_| signature != call.signature).and_then(|callee| {
            declare_intrinsic(self.new, self.intrinsics, &self.old.functions[callee].name, signature)
        });
        if let Some(function) = target.or(overload) {
            new.set_callee(self.new.function_address(function).into());
        }
        let convention =
            target.map(|it| self.new.functions[it].convention).filter(|it| !it.is_kernel()).unwrap_or(convention);
        new.opcode = Opcode::Call { signature, attributes, convention };
        Ok(())
    }

    /// Gives the result of a call that asks for a pointer's space, if that is known by now.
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
