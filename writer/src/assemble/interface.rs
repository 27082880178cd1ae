//! Entry points, each with the variables that it reaches: the inputs, and from SPIR-V 1.4 on all of them.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::Result;
use spivot_common::spirv::{ExecutionModel, Op, StorageClass, Version};

use super::functions::Definition;
use crate::code::{Code, Id};
use crate::emitter::{Emitter, Section, is_lead, with_text};

/// Bounds the work on summaries, for each instruction of the module. Beyond that, each entry point walks for itself.
const ALLOWANCE_PER_INSTRUCTION: usize = 64;

/// Functions, variables and the constants between them.
struct Reach<'c> {
    code: &'c Code,
    lists_all: bool,
    /// What each function's body refers to.
    referenced: FxHashMap<Id, Vec<Id>>,
    /// The variables that a global reaches, in order; `None` if the allowance has run out, or it leads back to itself.
    summaries: FxHashMap<Id, Option<Rc<[Id]>>>,
    allowance: usize,
}

impl<'c> Reach<'c> {
    fn new(code: &'c Code, definitions: &[Definition], lists_all: bool) -> Self {
        let may_refer = |op: Op| lists_all || op == Op::Load || op == Op::FunctionCall || op >= Op::EnqueueKernel;
        let referenced = definitions.iter().map(|definition| {
            let leads = definition.leads.iter().filter(|&&(_, op)| may_refer(op));
            (code.functions[definition.function].id, leads.map(|&(lead, _)| lead).collect())
        });
        Self {
            code,
            lists_all,
            referenced: referenced.collect(),
            summaries: FxHashMap::default(),
            allowance: ALLOWANCE_PER_INSTRUCTION * code.len(),
        }
    }

    fn successors(&self, id: Id) -> impl Iterator<Item = Id> {
        self.code
            .uses(id)
            .filter(|&used| is_lead(self.code, used))
            .chain(self.referenced.get(&id).into_iter().flatten().copied())
    }

    fn is_listed(&self, id: Id) -> bool {
        let is_input = || self.code.types.storage(self.code.ty(id)) == Some(StorageClass::Input);
        self.code[id].op == Op::Variable && (self.lists_all || is_input())
    }

    fn summarize(&mut self, root: Id) {
        let mut pending = vec![(root, false)];
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                let summary = self.summary(id);
                self.summaries.insert(id, summary);
            } else if let Entry::Vacant(unseen) = self.summaries.entry(id) {
                unseen.insert(None);
                pending.push((id, true));
                pending.extend(self.successors(id).map(|next| (next, false)));
            }
        }
    }

    /// A global that adds nothing to what one of its successors reaches shares that one's list.
    fn summary(&mut self, id: Id) -> Option<Rc<[Id]>> {
        let mut parts: Vec<_> = self.successors(id).map(|next| self.summaries[&next].clone()).collect::<Option<_>>()?;
        if self.is_listed(id) {
            parts.push([id].into());
        }
        parts.sort_by_key(|part| (part.len(), part.as_ptr()));
        parts.dedup_by(|left, right| Rc::ptr_eq(left, right));
        let largest = parts.pop().unwrap_or_default();
        self.allowance = self.allowance.checked_sub(parts.iter().map(|part| part.len()).sum())?;
        let others = parts.iter().flat_map(|part| part.iter().copied());
        let mut variables: Vec<_> = others.filter(|variable| largest.binary_search(variable).is_err()).collect();
        if variables.is_empty() {
            return Some(largest);
        }
        self.allowance = self.allowance.checked_sub(largest.len())?;
        variables.extend_from_slice(&largest);
        variables.sort_unstable();
        variables.dedup();
        Some(variables.into())
    }

    /// Lists the variables that an entry point uses. A variable may appear more than once.
    fn variables(&mut self, entry_point: Id) -> Vec<Id> {
        self.summarize(entry_point);
        let (mut pending, mut seen, mut variables) = (vec![entry_point], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if let Some(summary) = &self.summaries[&id] {
                variables.extend_from_slice(summary);
            } else if seen.insert(id) {
                if self.is_listed(id) {
                    variables.push(id);
                }
                pending.extend(self.successors(id));
            }
        }
        variables
    }
}

impl Emitter<'_> {
    pub(super) fn emit_entry_points(&mut self, definitions: &[Definition]) -> Result<()> {
        let mut reach = Reach::new(self.code, definitions, self.needs.version() >= Version::V1_4);
        let mut entry_points = Vec::new();
        for (entry_point, name) in &self.code.entry_points {
            let mut interface: Vec<_> =
                reach.variables(*entry_point).into_iter().filter_map(|variable| self.number(variable)).collect();
            interface.sort_unstable();
            interface.dedup();
            let mut words = with_text(&[ExecutionModel::Kernel.0, self.number(*entry_point).unwrap_or_default()], name);
            words.extend(interface);
            entry_points.push(words);
        }
        entry_points.iter().try_for_each(|words| self.write(Section::EntryPoints, Op::EntryPoint, words))
    }
}
