//! Breaks the cycles of the debug graph, since an instruction may refer only to earlier ones.
//!
//! Where a cycle is broken follows from the shape of the graph, never from the order of a walk, so that a module
//! that was read back is broken in the same places.

use rustc_hash::FxHashMap;
use spivot_common::debug::dwarf::{flag, flags_to_spirv};
use spivot_common::debug::layout::{Field, Op, Set};
use spivot_llvm::metadata::Order;

use super::entry::{Entry, EntryId, Item};

#[derive(Default)]
pub struct Cycles {
    /// The classes that lie on a cycle, and the copies that stand for an entry in weak references.
    stand_ins: FxHashMap<EntryId, Option<EntryId>>,
}

impl Cycles {
    /// Treats the entries from `first` on. No earlier entry refers to them.
    pub fn cut(&mut self, entries: &mut Vec<Entry>, first: usize, set: Set, unit: Item) {
        if !entries[first..].iter().any(|entry| is_type(entry.op)) {
            return;
        }
        leave_functions(entries, first, set, unit);
        if set.is_non_semantic() {
            self.declare_forward(entries, first, set);
        }
    }

    /// Makes pointers, signatures, static members and nested types name a recursive class by its declaration.
    fn declare_forward(&mut self, entries: &mut Vec<Entry>, first: usize, set: Set) {
        let component = components(entries, first, set);
        for (index, entry) in entries.iter().enumerate().skip(first) {
            let on_cycle = |next: EntryId| same_component(&component, first, index, next);
            if entry.op == Op::TypeComposite && entry.dependencies(set).any(on_cycle) {
                self.stand_ins.insert(index as EntryId, None);
            }
        }
        if self.stand_ins.is_empty() {
            return;
        }
        let first_copy = entries.len();
        let is_static = flags_to_spirv(flag::STATIC_MEMBER, 0, set);
        let mut index = first;
        while index < entries.len() {
            let weak_fields: &[Field] = match entries[index].op {
                Op::TypePointer | Op::TypePtrToMember => &[Field::Type, Field::Target],
                Op::TypeMember if entries[index].has_flag(is_static) => &[Field::Type],
                Op::TypeQualifier | Op::TypeArray if index >= first_copy => &[Field::Type],
                Op::TypeComposite | Op::TypeEnum | Op::Typedef => &[Field::Parent],
                _ => &[],
            };
            for &field in weak_fields {
                let target = entries[index][field];
                entries[index][field] = self.weak(entries, target, set);
            }
            if entries[index].op == Op::TypeFunction {
                let list = std::mem::take(&mut entries[index].list);
                entries[index].list = list.into_iter().map(|target| self.weak(entries, target, set)).collect();
            }
            index += 1;
        }
    }

    /// A copy that turns out equal to its original gets the same id.
    fn weak(&mut self, entries: &mut Vec<Entry>, operand: Item, set: Set) -> Item {
        let Some(target) = operand.entry() else { return operand };
        let original = &entries[target as usize];
        let copy = match (self.stand_ins.get(&target), original[Field::Flags]) {
            (Some(&Some(copy)), _) => return Item::Entry(copy),
            (Some(None), Item::Number(flags)) => {
                let flags = flags | flags_to_spirv(flag::FORWARD_DECLARATION, 0, set);
                original.clone().with_list(Vec::new()).with_number(Field::Flags, flags)
            }
            _ if matches!(original.op, Op::TypeQualifier | Op::TypeArray) => original.clone(),
            _ => return operand,
        };
        let id = entries.len() as EntryId;
        entries.push(copy);
        self.stand_ins.insert(target, Some(id));
        Item::Entry(id)
    }
}

fn is_type(op: Op) -> bool {
    matches!(op, Op::TypeComposite | Op::TypeEnum | Op::Typedef | Op::TypeArray | Op::TypePointer | Op::TypeFunction)
}

/// A function's signature may name a type that lies inside the function, or an array as long as one of its
/// variables. That type moves out to the unit, and that array loses its length.
fn leave_functions(entries: &mut [Entry], first: usize, set: Set, unit: Item) {
    let component = components(entries, first, set);
    for index in first..entries.len() {
        let on_cycle = |operand: Item| operand.entry().filter(|&to| same_component(&component, first, index, to));
        let parent = on_cycle(entries[index][Field::Parent]).map(|parent| entries[parent as usize].op);
        let entry = &mut entries[index];
        if entry.op == Op::TypeArray && entry.list.iter().any(|&count| on_cycle(count).is_some()) {
            entry.list.clear();
        } else if is_type(entry.op) && matches!(parent, Some(Op::Function | Op::LexicalBlock)) {
            entry[Field::Parent] = unit;
        }
    }
}

fn same_component(component: &[u32], first: usize, from: usize, to: EntryId) -> bool {
    (to as usize).checked_sub(first).is_some_and(|to| component[to] == component[from - first])
}

/// Numbers the strongly connected components of the entries from `first` on, by Kosaraju's two walks.
fn components(entries: &[Entry], first: usize, set: Set) -> Vec<u32> {
    let entries = &entries[first..];
    let successors =
        |index: u32| entries[index as usize].dependencies(set).filter_map(|to| to.checked_sub(first as u32));
    let mut predecessors = vec![Vec::new(); entries.len()];
    let (mut forward, mut finished) = (Order::default(), Vec::new());
    for index in 0..entries.len() as u32 {
        for to in successors(index) {
            predecessors[to as usize].push(index);
        }
        forward.list(index, &mut finished, |index, out| out.extend(successors(index)));
    }
    let mut component = vec![0; entries.len()];
    let (mut backward, mut members) = (Order::default(), Vec::new());
    for &root in finished.iter().rev() {
        backward.list(root, &mut members, |index, out| out.extend(&predecessors[index as usize]));
        for member in members.drain(..) {
            component[member as usize] = root;
        }
    }
    component
}
