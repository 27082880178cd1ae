//! What each instruction and each constant says about the classes of its operands.

use rustc_hash::FxHashMap;

use super::classes::{Cell, ClassId, Classes, Signature};
use super::{Boundary, Object};
use crate::analysis::Effect;
use crate::handle::Table;
use crate::ir::{
    AtomicOp, Call, Cast, ConstantId, ConstantKind, FunctionId, Global, Instruction, Linkage, Module, Operation,
    TypeId, TypeKind, Value,
};

/// A function's nodes are consecutive: its result, its variadic arguments, its parameters and its instructions.
#[derive(Clone, Copy)]
struct FunctionNodes {
    first: u32,
    parameters: u32,
}

/// The node of each value.
pub struct Nodes {
    functions: Table<FunctionId, Option<FunctionNodes>>,
    constants: Table<ConstantId, Option<ClassId>>,
    globals: FxHashMap<Global, ClassId>,
}

impl Nodes {
    pub const OUTSIDE: ClassId = ClassId(0);

    #[inline]
    pub fn of(&self, function: FunctionId, value: Value) -> Option<ClassId> {
        match value {
            Value::Constant(constant) => *self.constants.get(constant)?,
            Value::Parameter(index) => self.functions[function].map(|own| ClassId(own.first + 2 + index)),
            Value::Instruction(id) => {
                self.functions[function].map(|own| ClassId(own.first + 2 + own.parameters + id.0))
            }
            _ => None,
        }
    }

    pub fn result(&self, function: FunctionId) -> Option<ClassId> {
        self.functions[function].map(|own| ClassId(own.first))
    }

    fn variadic(&self, function: FunctionId) -> Option<ClassId> {
        self.functions[function].map(|own| ClassId(own.first + 1))
    }

    pub fn global(&self, global: Global) -> Option<ClassId> {
        self.globals.get(&global).copied()
    }
}

/// A node whose constant has still to be looked into. Constants may be nested too deep for recursion.
enum Waiting {
    Value(ConstantId),
    /// The node is the address of memory that holds the constant.
    Memory(ConstantId),
}

pub struct Tracer<'a> {
    module: &'a Module,
    boundary: Boundary<'a>,
    pub classes: Classes,
    pub nodes: Nodes,
    pub objects: Vec<(ClassId, Object)>,
    holds_address: Table<ConstantId, bool>,
    effects: Table<FunctionId, Option<Effect>>,
    images: FxHashMap<ConstantId, ClassId>,
    waiting: Vec<(ClassId, Waiting)>,
    /// The pointers that are turned into integers. Any integer that is turned into a pointer may be one of them.
    exposed: Vec<Cell>,
    makes_pointers: bool,
    function: FunctionId,
}

impl<'a> Tracer<'a> {
    pub fn run(module: &'a Module, boundary: Boundary<'a>) -> Self {
        let mut tracer = Self::new(module, boundary);
        for (id, function) in module.functions.iter() {
            let Some(result) = tracer.nodes.result(id) else { continue };
            tracer.function = id;
            if function.convention.is_kernel()
                || boundary.includes_other_modules && module.exports(Global::Function(id))
            {
                for node in result.0..result.0 + 2 + function.parameters.len() as u32 {
                    tracer.join(Some(ClassId(node).into()), Some(Nodes::OUTSIDE.into()));
                }
            }
            for (position, instruction) in function.body.iter() {
                let own = tracer.nodes.of(id, position.into()).expect("the function has nodes");
                if matches!(instruction.operation(), Operation::Alloca { .. }) {
                    tracer.objects.push((own, Object::Alloca(id, position)));
                }
                tracer.instruction(own.into(), instruction);
            }
        }
        for (id, variable) in module.variables.iter() {
            if boundary.functions.is_none() && !variable.is_compiler_data() && module.exports(Global::Variable(id)) {
                tracer.global(Global::Variable(id));
            }
        }
        while let Some((node, waiting)) = tracer.waiting.pop() {
            match waiting {
                Waiting::Value(constant) => tracer.constant(node.into(), constant),
                Waiting::Memory(constant) => tracer.image(node.into(), constant),
            }
        }
        if tracer.makes_pointers {
            for pointer in std::mem::take(&mut tracer.exposed) {
                tracer.classes.join(pointer, Nodes::OUTSIDE.into());
            }
        }
        tracer
    }

    fn new(module: &'a Module, boundary: Boundary<'a>) -> Self {
        let mut classes = Classes::default();
        let outside = classes.add().into();
        classes.blur(outside, 1);
        classes.hold(outside, 1, outside);
        if boundary.includes_other_modules {
            classes.pass(outside, Signature { passed: vec![outside], variadic_from: Some(0) });
        }

        let mut functions = Table::default();
        for (id, function) in module.functions.iter() {
            let is_traced = function.is_defined && boundary.functions.is_none_or(|wanted| wanted[id]);
            let own = FunctionNodes { first: classes.len() as u32, parameters: function.parameters.len() as u32 };
            functions.push(is_traced.then_some(own));
            if is_traced {
                for _ in 0..2 + function.parameters.len() + function.body.instructions.len() {
                    classes.add();
                }
            }
        }
        let mut holds_address = Table::default();
        for (_, constant) in module.constants.iter() {
            let is_address = matches!(
                constant.kind,
                ConstantKind::Function(_) | ConstantKind::Variable(_) | ConstantKind::Expression(_)
            );
            holds_address.push(is_address || constant.kind.parts().any(|part| holds_address[part]));
        }
        Self {
            module,
            boundary,
            classes,
            nodes: Nodes {
                functions,
                constants: Table::filled(None, module.constants.len()),
                globals: FxHashMap::default(),
            },
            objects: Vec::new(),
            holds_address,
            effects: module.functions.items().iter().map(|function| Effect::of(&module.types, function)).collect(),
            images: FxHashMap::default(),
            waiting: Vec::new(),
            exposed: Vec::new(),
            makes_pointers: false,
            function: FunctionId(0),
        }
    }

    #[inline]
    fn cell(&mut self, value: Value) -> Option<Cell> {
        if let Value::Constant(constant) = value
            && self.holds_address[constant]
            && self.nodes.constants[constant].is_none()
        {
            let node = self.classes.add();
            self.nodes.constants[constant] = Some(node);
            self.waiting.push((node, Waiting::Value(constant)));
        }
        self.nodes.of(self.function, value).map(Cell::from)
    }

    #[inline]
    fn join(&mut self, left: Option<Cell>, right: Option<Cell>) {
        if let (Some(left), Some(right)) = (left, right) {
            self.classes.join(left, right);
        }
    }

    fn join_all(&mut self, own: Cell, values: impl IntoIterator<Item = Value>) {
        for value in values {
            let other = self.cell(value);
            self.join(Some(own), other);
        }
    }

    fn access(&mut self, pointer: Value, ty: TypeId, value: Option<Cell>) {
        if let (Some(address), Some(value)) = (self.cell(pointer), value) {
            self.classes.hold(address, self.module.types[ty].size, value);
        }
    }

    fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Constant(constant) => self.module.constants[constant].ty,
            _ => self.module.type_in(&self.module.functions[self.function], value),
        }
    }

    /// Makes a class one of which nothing is known: its values point anywhere into memory that holds more of them.
    fn tangle(&mut self, cell: Cell) {
        self.classes.blur(cell, 1);
        self.classes.hold(cell, 1, cell);
    }

    fn global(&mut self, global: Global) -> Cell {
        if let Some(known) = self.nodes.global(global) {
            return known.into();
        }
        let (module, node) = (self.module, self.classes.add());
        self.nodes.globals.insert(global, node);
        self.objects.push((node, Object::Global(global)));
        let mut is_shared = self.boundary.includes_other_modules && module.linkage_of(global) != Linkage::Appending;
        match global {
            Global::Variable(id) => {
                let variable = &module.variables[id];
                is_shared = is_shared && !variable.linkage.is_local() || variable.is_externally_initialized;
                if let Some(content) = variable.initializer.filter(|&content| self.holds_address[content]) {
                    self.waiting.push((node, Waiting::Memory(content)));
                }
            }
            Global::Function(id) => {
                is_shared &= !module.functions[id].is_defined;
                let signature = self.own_signature(id);
                self.classes.pass(node.into(), signature);
            }
        }
        if is_shared {
            self.classes.join(node.into(), Nodes::OUTSIDE.into());
        }
        node.into()
    }

    fn own_signature(&self, id: FunctionId) -> Signature {
        let function = &self.module.functions[id];
        let Some(result) = self.nodes.result(id) else {
            return Signature { passed: vec![Nodes::OUTSIDE.into()], variadic_from: Some(0) };
        };
        let parameters = (0..function.parameters.len() as u32).filter_map(|it| self.nodes.of(id, Value::Parameter(it)));
        let mut passed: Vec<Cell> = [result].into_iter().chain(parameters).map(Cell::from).collect();
        let is_variadic = self.module.types.signature(function.signature).is_some_and(|signature| signature.2);
        let variadic_from = is_variadic.then_some(passed.len());
        if is_variadic {
            passed.extend(self.nodes.variadic(id).map(Cell::from));
        }
        Signature { passed, variadic_from }
    }

    fn constant(&mut self, own: Cell, constant: ConstantId) {
        let other = match &self.module.constants[constant].kind {
            &ConstantKind::Variable(id) => self.global(Global::Variable(id)),
            &ConstantKind::Function(id) => self.global(Global::Function(id)),
            ConstantKind::Expression(expression) => return self.instruction(own, expression),
            kind => return self.join_all(own, kind.parts().map(Value::Constant)),
        };
        self.classes.join(own, other);
    }

    /// An aggregate that is part of several others has one node for all, so shared constants cost nothing extra.
    fn image(&mut self, address: Cell, constant: ConstantId) {
        let (types, whole) = (&self.module.types, &self.module.constants[constant]);
        let ConstantKind::Aggregate(members) = &whole.kind else {
            if let Some(value) = self.cell(constant.into()) {
                self.classes.hold(address, types[whole.ty].size, value);
            }
            return;
        };
        for (index, &member) in (0..).zip(members) {
            let place = Cell { offset: address.offset.wrapping_add(types.member(whole.ty, index).1 as i64), ..address };
            if !self.holds_address[member] {
                continue;
            }
            if !matches!(self.module.constants[member].kind, ConstantKind::Aggregate(_)) {
                self.image(place, member);
                continue;
            }
            let node = *self.images.entry(member).or_insert_with(|| {
                let node = self.classes.add();
                self.waiting.push((node, Waiting::Memory(member)));
                node
            });
            self.classes.join(place, node.into());
        }
    }

    fn instruction(&mut self, own: Cell, instruction: &Instruction) {
        use Operation as O;
        match instruction.operation() {
            O::Load { pointer, .. } => self.access(pointer, instruction.ty, Some(own)),
            O::Store { pointer, value, .. } => {
                let stored = self.cell(value);
                self.access(pointer, self.type_of(value), stored);
            }
            O::ElementPointer { source, base, indices } => self.element_pointer(own, source, base, indices),
            O::Call(call) => self.call(own, instruction.ty, call),
            O::Return(value) => {
                let returned = value.and_then(|value| self.cell(value));
                self.join(self.nodes.result(self.function).map(Cell::from), returned);
            }
            O::Cast { cast: Cast::PtrToInt, value } => {
                self.join_all(own, [value]);
                self.exposed.push(own);
            }
            O::Cast { cast: Cast::IntToPtr, value } => {
                self.makes_pointers = true;
                self.join_all(own, [value]);
                self.classes.join(own, Nodes::OUTSIDE.into());
            }
            O::Cast { cast: Cast::BitCast | Cast::AddrSpaceCast, value } | O::Freeze(value) => {
                self.join_all(own, [value])
            }
            O::Phi(incoming) => self.join_all(own, incoming.iter().map(|(value, _)| value)),
            O::Select { yes, no, .. } => self.join_all(own, [yes, no]),
            O::ExtractElement { vector: whole, .. } | O::ExtractValue { whole, .. } => self.join_all(own, [whole]),
            O::InsertElement { vector: whole, element: member, .. } | O::InsertValue { whole, member, .. } => {
                self.join_all(own, [whole, member]);
            }
            O::Shuffle { left, right, .. } => self.join_all(own, [left, right]),
            O::CompareExchange { pointer, desired: value, .. } | O::ReadModifyWrite { pointer, value, .. } => {
                self.join_all(own, [value]);
                self.access(pointer, self.type_of(value), Some(own));
                if matches!(instruction.operation(), O::ReadModifyWrite { op, .. } if op != AtomicOp::Exchange) {
                    self.classes.blur(own, 1);
                }
            }
            O::VariadicArgument { list } => {
                self.tangle(own);
                self.join_all(own, [list]);
            }
            O::Int { .. } | O::Float { .. } | O::FloatNegate(_) | O::Cast { .. } => {
                self.join_all(own, instruction.operands.iter().copied());
                self.classes.blur(own, 1);
            }
            O::Alloca { .. } | O::IntCompare { .. } | O::FloatCompare { .. } | O::Fence(_) | O::DebugRecord { .. } => {}
            O::Jump(_) | O::Branch { .. } | O::Switch { .. } | O::Unreachable => {}
        }
    }

    fn element_pointer(&mut self, own: Cell, source: TypeId, base: Value, indices: &[Value]) {
        let (module, types) = (self.module, &self.module.types);
        let Some(mut address) = self.cell(base) else {
            // An offset from null is an address that is made of a number.
            self.makes_pointers = true;
            self.join_all(own, indices.iter().copied());
            return self.classes.join(own, Nodes::OUTSIDE.into());
        };
        let mut reached = source;
        for (depth, &index) in indices.iter().enumerate() {
            let known = module.signed_integer(index);
            if depth > 0 && matches!(types.kind(reached), TypeKind::Struct(_)) {
                let lane = index.constant().and_then(|index| module.constants.mask_lane(index, 0));
                let (member, offset) = types.member(reached, lane.unwrap_or(0).into());
                (reached, address.offset) = (member, address.offset.wrapping_add(offset as i64));
                continue;
            }
            let step;
            (reached, step) = if depth == 0 { (source, types[source].size) } else { types.member(reached, 1) };
            match known {
                Some(count) => address.offset = address.offset.wrapping_add(count.wrapping_mul(step as i64)),
                None => self.classes.blur(address, step),
            }
        }
        self.classes.join(own, address);
    }

    fn call(&mut self, own: Cell, result: TypeId, call: Call) {
        let (module, arguments) = (self.module, call.arguments);
        let Some(callee) = module.direct_callee(call.callee) else { return self.indirect_call(own, call) };
        if let Some(returned) = self.nodes.result(callee) {
            self.classes.join(own, returned.into());
            let count = module.functions[callee].parameters.len();
            for (index, &argument) in arguments.iter().enumerate() {
                let parameter = if index < count {
                    self.nodes.of(callee, Value::Parameter(index as u32))
                } else {
                    self.nodes.variadic(callee)
                };
                let argument = self.cell(argument);
                self.join(parameter.map(Cell::from), argument);
            }
            return;
        }
        let cells: smallvec::SmallVec<[_; 4]> = arguments.iter().map(|&argument| self.cell(argument)).collect();
        match (self.effects[callee], &cells[..]) {
            (Some(Effect::Lifetime | Effect::Hint | Effect::Traps | Effect::SavesStack | Effect::RestoresStack), _) => {
            }
            (Some(Effect::Passes), &[first, ..]) => self.join(Some(own), first),
            (Some(Effect::Moves), &[first, ..]) => {
                self.join(Some(own), first);
                self.classes.blur(own, 1);
            }
            (Some(Effect::Copies | Effect::CopiesVariadic), &[to, from, ..]) => self.join(to, from),
            (Some(Effect::Fills), [_, None, ..]) => {}
            (Some(Effect::StartsVariadic), &[list, ..]) => {
                self.tangle(own);
                self.join(Some(own), list);
                self.join(Some(own), self.nodes.variadic(self.function).map(Cell::from));
            }
            (None, _) if !(self.boundary.is_builtin)(callee) => {
                if self.boundary.includes_other_modules {
                    self.join_all(own, arguments.iter().copied());
                    self.classes.join(own, Nodes::OUTSIDE.into());
                }
            }
            _ => {
                self.join_all(own, arguments.iter().copied());
                let is_pointer = |ty| module.types.space(module.types.scalar(ty)).is_some();
                if is_pointer(result) {
                    self.classes.join(own, Nodes::OUTSIDE.into());
                } else if arguments.iter().any(|&argument| is_pointer(self.type_of(argument))) {
                    self.tangle(own);
                } else {
                    self.classes.blur(own, 1);
                }
            }
        }
    }

    fn indirect_call(&mut self, own: Cell, call: Call) {
        let Some(callee) = self.cell(call.callee) else {
            // Inline assembly may do anything.
            self.join_all(own, call.arguments.iter().copied());
            return self.classes.join(own, Nodes::OUTSIDE.into());
        };
        let mut passed = vec![own];
        for &argument in call.arguments {
            let cell = self.cell(argument).unwrap_or_else(|| self.classes.add().into());
            passed.push(cell);
        }
        self.classes.pass(callee, Signature { passed, variadic_from: None });
    }
}
