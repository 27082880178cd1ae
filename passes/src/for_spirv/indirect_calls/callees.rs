//! Finds the functions that each indirect call may mean.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spivot_llvm::analysis::{ClassId, Flow};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Call, ConstantKind, Function, FunctionId, Global, InstId, Module, TypeId};

use super::slots::{slot_of, slots};

/// A pointer that is chosen among more values than this is left to the analysis of flow.
const MOST_STEPS: usize = 64;

pub struct Site {
    pub function: FunctionId,
    pub call: InstId,
    /// The class of the pointer, which null lacks.
    pub class: Option<ClassId>,
    /// A position in [`Sites::callees`].
    pub callees: usize,
}

pub struct Sites {
    /// They are sorted by function.
    pub list: Vec<Site>,
    /// Each list is sorted, and calls that may mean the same functions share it.
    pub callees: IndexSet<Vec<FunctionId>, FxBuildHasher>,
}

/// What a call and its callee must agree in.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    class: ClassId,
    slot: TableEntry,
    /// A call that drops the result has `void`, whatever its callee gives.
    result: TypeId,
    parameters: Vec<TypeId>,
    is_variadic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TableEntry {
    /// The call is no virtual one, or the function is filed for such calls.
    Any,
    At(u64),
    /// The function is also held outside virtual tables, so every virtual call may mean it.
    Loose,
}

impl Sites {
    /// Only the functions that `is_candidate` marks are listed.
    pub fn of(module: &Module, flow: &Flow, callers: &[FunctionId], is_candidate: &Table<FunctionId, bool>) -> Self {
        let filed = file_by_shape(module, flow, is_candidate);
        let mut sites = Self { list: Vec::new(), callees: IndexSet::default() };
        let mut known: FxHashMap<Shape, usize> = FxHashMap::default();
        for &id in callers {
            let function = &module.functions[id];
            for (position, instruction) in function.body.iter() {
                let Some(call) = instruction.as_call().filter(|&call| is_indirect(module, call)) else { continue };
                let parameters: Vec<_> =
                    call.arguments.iter().map(|&argument| module.type_in(function, argument)).collect();
                let class = flow.class_of(id, call.callee);
                let callees = match (chosen_in_place(module, function, call), class) {
                    (None, Some(class)) => {
                        let slot = slot_of(module, &function.body, call.callee).map_or(TableEntry::Any, TableEntry::At);
                        let shape = Shape { class, slot, result: instruction.ty, parameters, is_variadic: false };
                        *known
                            .entry(shape)
                            .or_insert_with_key(|shape| sites.callees.insert_full(look_up(&filed, shape)).0)
                    }
                    (chosen, _) => {
                        let mut callees = chosen.unwrap_or_default();
                        callees.retain(|&it| {
                            is_candidate[it] && fits(module, &module.functions[it], instruction.ty, &parameters)
                        });
                        sites.callees.insert_full(callees).0
                    }
                };
                sites.list.push(Site { function: id, call: position, class, callees });
            }
        }
        sites
    }
}

fn is_indirect(module: &Module, call: Call) -> bool {
    module.direct_callee(call.callee).is_none() && !matches!(module.constant(call.callee), Some(ConstantKind::Asm(_)))
}

/// Gives the callees if the caller itself chooses among a few addresses.
fn chosen_in_place(module: &Module, caller: &Function, call: Call) -> Option<Vec<FunctionId>> {
    let mut callees = Vec::new();
    for origin in module.constant_origins(&caller.body, call.callee, MOST_STEPS)? {
        match module.global_of(origin.into()) {
            Some(Global::Function(callee)) => callees.push(callee),
            None if matches!(module.constants[origin].kind, ConstantKind::Expression(_)) => return None,
            _ => {}
        }
    }
    callees.sort_unstable();
    callees.dedup();
    Some(callees)
}

/// C lets a call through a pointer without a prototype, or one that drops the result, differ a little from its callee.
fn fits(module: &Module, callee: &Function, wanted: TypeId, arguments: &[TypeId]) -> bool {
    let Some((result, parameters, is_variadic)) = module.types.signature(callee.signature) else { return false };
    let takes = if is_variadic { arguments.starts_with(parameters) } else { arguments == parameters };
    takes && (wanted == result || wanted == TypeId::VOID) && callee.is_defined
}

/// Files each function under every shape of call that [`fits`] it, so that no call has to search.
fn file_by_shape(
    module: &Module,
    flow: &Flow,
    is_candidate: &Table<FunctionId, bool>,
) -> FxHashMap<Shape, Vec<FunctionId>> {
    let (slots, mut filed) = (slots(module), FxHashMap::<Shape, Vec<FunctionId>>::default());
    for (id, function) in module.functions.iter().filter(|&(id, function)| is_candidate[id] && function.is_defined) {
        let (Some(class), Some((result, parameters, is_variadic))) =
            (flow.address_of(Global::Function(id)), module.types.signature(function.signature))
        else {
            continue;
        };
        let own = slots
            .get(&id)
            .map_or(vec![TableEntry::Loose], |offsets| offsets.iter().copied().map(TableEntry::At).collect());
        for slot in own.into_iter().chain([TableEntry::Any]) {
            for result in [result, TypeId::VOID] {
                filed
                    .entry(Shape { class, slot, result, parameters: parameters.to_vec(), is_variadic })
                    .or_default()
                    .push(id);
            }
        }
    }
    filed
}

fn look_up(filed: &FxHashMap<Shape, Vec<FunctionId>>, call: &Shape) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    for slot in [call.slot, TableEntry::Loose] {
        let mut shape = Shape { slot, ..call.clone() };
        callees.extend(filed.get(&shape).into_iter().flatten());
        shape.is_variadic = true;
        loop {
            callees.extend(filed.get(&shape).into_iter().flatten());
            if shape.parameters.pop().is_none() {
                break;
            }
        }
    }
    callees.sort_unstable();
    callees.dedup();
    callees
}
