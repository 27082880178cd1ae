//! Follows values back from each `freeze`: through operands, calls and memory.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::space;
use spivot_llvm::analysis::{ClassId, Flow};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, Global, InstId, Instruction, Module, Opcode, Operation, TypeId, Value};

use super::super::declarations::flow;
use crate::manager::{Has, Survey};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub function: FunctionId,
    pub id: InstId,
}

/// Where a value comes from, if not from an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Calls(FunctionId),
    Returns(FunctionId),
    /// The calls through the pointers of a class.
    IndirectCalls(ClassId),
    /// The returns of the functions that the pointers of a class lead to.
    IndirectReturns(ClassId),
    /// All that may write through the pointers of a class.
    Writes(ClassId),
}

pub struct Found {
    /// The instructions whose results reach a `freeze`, in order.
    pub instructions: Vec<Site>,
    /// The operands that are constants and reach one, each with its position.
    pub constants: Vec<(Site, usize)>,
}

struct Search<'m> {
    module: &'m Module,
    survey: &'m Survey,
    /// The functions that may run in a launch that reaches a `freeze`.
    scope: Table<FunctionId, bool>,
    has_indirect_calls: bool,
    /// Few searches reach memory, and only those pay for the analysis.
    flow: Option<Flow>,
    sources: FxHashMap<Source, Vec<Site>>,
    indexed: FxHashSet<FunctionId>,
    seen: FxHashSet<(FunctionId, Value)>,
    followed: FxHashSet<(Source, Option<usize>)>,
    /// The operands whose values are frozen.
    pending: Vec<(Site, usize)>,
}

pub fn reaching_a_freeze(module: &Module, survey: &Survey) -> Found {
    let (freezing, has_indirect_calls) = (survey.with(Has::FREEZE), !survey.with(Has::INDIRECT_CALL).is_empty());
    let is_caller = survey.calls.reaching(freezing.iter().copied());
    let scope = survey.calls.reached_from(is_caller.handles().filter(|&id| is_caller[id] || has_indirect_calls));
    let mut pending = Vec::new();
    for function in freezing {
        let freezes = module.functions[function].body.iter().filter(|(_, it)| matches!(it.opcode, Opcode::Freeze));
        pending.extend(freezes.map(|(id, _)| (Site { function, id }, 0)));
    }
    let (flow, sources, indexed, seen, followed) = Default::default();
    Search { module, survey, scope, has_indirect_calls, flow, sources, indexed, seen, followed, pending }.run()
}

impl<'m> Search<'m> {
    fn run(mut self) -> Found {
        let (module, mut found) = (self.module, Found { instructions: Vec::new(), constants: Vec::new() });
        while let Some((user, index)) = self.pending.pop() {
            let (function, body) = (user.function, &module.functions[user.function].body);
            match body[user.id].operands.get(index).copied() {
                Some(Value::Constant(_)) => found.constants.push((user, index)),
                Some(value) if !self.seen.insert((function, value)) => {}
                Some(Value::Parameter(index)) => {
                    self.follow(Source::Calls(function), Some(index as usize + 1));
                    if self.has_indirect_calls
                        && let Some(class) = self.flow().address_of(Global::Function(function))
                    {
                        self.follow(Source::IndirectCalls(class), Some(index as usize + 1));
                    }
                }
                Some(Value::Instruction(id)) => {
                    found.instructions.push(Site { function, id });
                    self.instruction(Site { function, id }, &body[id]);
                }
                _ => {}
            }
        }
        found.instructions.sort_unstable();
        found
    }

    fn instruction(&mut self, site: Site, instruction: &Instruction) {
        let (module, function) = (self.module, &self.module.functions[site.function]);
        match instruction.operation() {
            Operation::Load { pointer, .. } => return self.read(site.function, pointer),
            Operation::CompareExchange { pointer, .. } | Operation::ReadModifyWrite { pointer, .. } => {
                self.read(site.function, pointer)
            }
            Operation::Call(call) => match module.direct_callee(call.callee) {
                Some(callee) if module.functions[callee].is_defined => {
                    return self.follow(Source::Returns(callee), Some(0));
                }
                Some(_) => {
                    for &pointer in
                        call.arguments.iter().filter(|&&it| is_pointer(module, module.type_in(function, it)))
                    {
                        self.read(site.function, pointer);
                    }
                }
                None => {
                    if let Some(class) = self.flow().class_of(site.function, call.callee) {
                        self.follow(Source::IndirectReturns(class), Some(0));
                    }
                }
            },
            _ => {}
        }
        self.pending.extend((0..instruction.operands.len()).map(|index| (site, index)));
    }

    fn read(&mut self, function: FunctionId, pointer: Value) {
        let ty = self.module.type_in(&self.module.functions[function], pointer);
        if self.module.types.space(ty) != Some(space::CONSTANT)
            && let Some(class) = self.flow().class_of(function, pointer)
        {
            self.follow(Source::Writes(class), None);
        }
    }

    /// Runs the analysis the first time, and then files all that it makes a source.
    fn flow(&mut self) -> &Flow {
        let flow = self.flow.take().unwrap_or_else(|| {
            let flow = flow(self.module, true, Some(&self.scope));
            for function in self.scope.handles() {
                if self.scope[function] {
                    self.index_by_class(&flow, function);
                }
            }
            flow
        });
        self.flow.insert(flow)
    }

    fn index_by_class(&mut self, flow: &Flow, function: FunctionId) {
        let (module, own) = (self.module, &self.module.functions[function]);
        for (id, instruction) in own.body.iter() {
            let mut file = |source: fn(ClassId) -> Source, class: Option<ClassId>| {
                if let Some(class) = class {
                    self.sources.entry(source(class)).or_default().push(Site { function, id });
                }
            };
            match instruction.operation() {
                Operation::Store { pointer, .. }
                | Operation::CompareExchange { pointer, .. }
                | Operation::ReadModifyWrite { pointer, .. } => {
                    file(Source::Writes, flow.class_of(function, pointer));
                }
                Operation::Return(Some(_)) => {
                    file(Source::IndirectReturns, flow.address_of(Global::Function(function)))
                }
                Operation::Call(call) => match module.direct_callee(call.callee) {
                    Some(callee) if module.functions[callee].is_defined => {}
                    Some(_) => {
                        for &pointer in call.arguments.iter().filter(|&&it| is_pointer(module, module.type_in(own, it)))
                        {
                            file(Source::Writes, flow.class_of(function, pointer));
                        }
                    }
                    None => file(Source::IndirectCalls, flow.class_of(function, call.callee)),
                },
                _ => {}
            }
        }
    }

    fn index_calls_and_returns(&mut self, function: FunctionId) {
        if !self.indexed.insert(function) {
            return;
        }
        for (id, instruction) in self.module.functions[function].body.iter() {
            let source = match instruction.operation() {
                Operation::Return(Some(_)) => Source::Returns(function),
                Operation::Call(call) if let Some(callee) = self.module.direct_callee(call.callee) => {
                    Source::Calls(callee)
                }
                _ => continue,
            };
            self.sources.entry(source).or_default().push(Site { function, id });
        }
    }

    /// Adds one operand of each instruction of a source, or without one all that the instruction may write.
    fn follow(&mut self, source: Source, operand: Option<usize>) {
        if !self.followed.insert((source, operand)) {
            return;
        }
        match source {
            Source::Calls(callee) => {
                for &caller in &self.survey.calls.callers[callee] {
                    self.index_calls_and_returns(caller);
                }
            }
            Source::Returns(function) => self.index_calls_and_returns(function),
            _ => {}
        }
        for &site in self.sources.get(&source).into_iter().flatten().filter(|site| self.scope[site.function]) {
            let function = &self.module.functions[site.function];
            let instruction = &function.body[site.id];
            match (operand, instruction.opcode) {
                (Some(index), _) => self.pending.push((site, index)),
                (None, Opcode::Store(_)) => self.pending.push((site, 0)),
                (None, _) => {
                    let is_data = |&index: &usize| {
                        !is_pointer(self.module, self.module.type_in(function, instruction.operands[index]))
                    };
                    self.pending.extend((0..instruction.operands.len()).filter(is_data).map(|index| (site, index)));
                }
            }
        }
    }
}

fn is_pointer(module: &Module, ty: TypeId) -> bool {
    module.types.space(module.types.scalar(ty)).is_some()
}
