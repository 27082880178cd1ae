//! Finds a pointer that no address space suits, or that lies where its type cannot change.

use spivot_common::{Error, Result};
use spivot_llvm::ir::{Attr, FunctionId, InstId, Instruction, Opcode, Operation, TypeId, Value};

use super::calls::Callee;
use super::flow::Flow;
use super::memory::InstanceId;
use super::pointer::Spaces;
use crate::manager::locate;

pub const MIXED: &str = "a pointer that may lead into {} memory";
const HIDDEN: &str = "a pointer into {} memory that is part of a vector, a struct or an atomic value";
const IMPORTED: &str = "a pointer into {} memory that passes to or from an imported function";

/// A pointer that has two spaces is best reported where it is made, so callers come first in `order`.
pub fn first_conflict(flow: &Flow, order: impl Iterator<Item = FunctionId>) -> Option<Error> {
    let live = flow.live_instances();
    let instances: Vec<_> = order.flat_map(|function| live[function].iter().copied()).collect();
    let checks = [Checker::has_one_space, Checker::fits_its_place];
    let mut all = checks.iter().flat_map(|check| instances.iter().map(move |&instance| (check, instance)));
    all.find_map(|(check, instance)| {
        let function = &flow.module.functions[flow.instances[instance].function];
        let checker = Checker { flow, instance };
        function
            .body
            .iter()
            .find_map(|(id, it)| Some(locate(check(&checker, id, it).err()?, flow.module, function, it.location)))
    })
}

struct Checker<'f> {
    flow: &'f Flow<'f>,
    instance: InstanceId,
}

impl Checker<'_> {
    fn about(&self, value: Value) -> (TypeId, Spaces) {
        let function = &self.flow.module.functions[self.flow.instances[self.instance].function];
        (self.flow.module.type_in(function, value), self.flow.pointer(self.instance, value).spaces)
    }

    fn has_one_space(&self, id: InstId, _: &Instruction) -> Result<()> {
        let ((ty, spaces), rules) = (self.about(id.into()), self.flow.rules);
        match self.flow.module.types.space(ty) {
            Some(declared) if rules.choose(declared, spaces).is_none() => Err(rules.refusal(MIXED, declared, spaces)),
            _ => Ok(()),
        }
    }

    /// Checks a value in a place whose type cannot change. The pointers in a struct may be of any declared space.
    fn keeps_its_type(&self, what: &str, value: Value) -> Result<()> {
        let ((ty, spaces), rules) = (self.about(value), self.flow.rules);
        let (types, mut pending, mut declared) = (&self.flow.module.types, vec![ty], Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(ty) = pending.pop() {
            declared.extend(types.space(ty));
            pending.extend(types.kind(ty).parts().filter(|&part| self.flow.holds_pointers[part] && seen.insert(part)));
        }
        let foreign = declared.iter().fold(spaces & !super::pointer::ANY, |rest, &space| rest & !rules.home(space));
        match declared.first() {
            Some(&declared) if foreign != 0 => Err(rules.refusal(what, declared, spaces)),
            _ => Ok(()),
        }
    }

    fn fits_its_place(&self, id: InstId, instruction: &Instruction) -> Result<()> {
        let (flow, module) = (self.flow, self.flow.module);
        let all_keep = |what, values: &[Value]| values.iter().try_for_each(|&value| self.keeps_its_type(what, value));
        match instruction.operation() {
            Operation::Return(Some(value)) if flow.instances[self.instance].is_root => {
                self.keeps_its_type("an exported function's result in {} memory", value)
            }
            Operation::Call(call) => {
                let fixed = match flow.callees.at(module, instruction) {
                    Callee::Defined(callee) => module.functions[callee].parameters.len(),
                    Callee::Fixed => self.keeps_its_type(IMPORTED, id.into()).map(|()| 0)?,
                    _ => return Ok(()),
                };
                for (index, &argument) in call.arguments.iter().enumerate().skip(fixed) {
                    if !module.attributes[call.attributes].parameter(index).has(Attr::ByVal) {
                        self.keeps_its_type(IMPORTED, argument)?;
                    }
                }
                Ok(())
            }
            Operation::CompareExchange { expected, desired, .. } => all_keep(HIDDEN, &[expected, desired]),
            Operation::ReadModifyWrite { value, .. } => all_keep(HIDDEN, &[value, id.into()]),
            Operation::InsertElement { element, .. } => self.keeps_its_type(HIDDEN, element),
            Operation::ExtractElement { .. } => self.keeps_its_type(HIDDEN, id.into()),
            Operation::ElementPointer { base, .. } if module.types.lanes(instruction.ty).is_some() => {
                self.keeps_its_type(HIDDEN, base)
            }
            // Without generic pointers each has one space, and so a struct can hold its bits under any type.
            Operation::InsertValue { member, .. } if flow.rules.has_generic() => self.keeps_its_type(HIDDEN, member),
            _ if instruction.opcode == Opcode::ExtractValue && flow.rules.has_generic() => {
                self.keeps_its_type(HIDDEN, id.into())
            }
            _ => Ok(()),
        }
    }
}
