//! Gives each private variable its place in the array of its class.
//!
//! There is no recursion, so a variable can have one place for the whole run. A function's depth is the length of the
//! longest chain of calls that leads to it. Two functions of one depth never run at once, and share their places.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spivot_common::{Error, Result};
use spivot_llvm::analysis::CallGraph;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Function, FunctionId, Module, Operation, Value, display};

use super::by_value;
use super::pointers::Pointers;
use super::primitive::Tag;

const MOST_BYTES: u64 = 1 << 28;

#[derive(Default)]
pub struct Frames {
    /// The bytes of each class's array, by the number of the class.
    arrays: IndexMap<u32, u64, FxBuildHasher>,
    /// The address of each `alloca`, and of each argument that a kernel takes by value. It has a tag, then the number
    /// of the array, and in its low word the offset.
    addresses: FxHashMap<(FunctionId, Value), u64>,
}

impl Frames {
    pub(super) fn of(module: &Module, calls: &CallGraph, pointers: &Pointers) -> Result<Self> {
        let (mut order, mut depths) = (calls.components().order, Table::filled(0, module.functions.len()));
        for &caller in order.iter().rev() {
            for &callee in &calls.callees[caller] {
                depths[callee] = u32::max(depths[callee], depths[caller] + 1);
            }
        }
        order.sort_by_key(|&function| depths[function]);

        let mut frames = Self::default();
        for peers in order.chunk_by(|&left, &right| depths[left] == depths[right]) {
            let mut ends = Vec::new();
            for &function in peers {
                ends.extend(frames.place(module, function, pointers)?);
            }
            for (class, end) in ends {
                frames.arrays[&class] = end.max(frames.arrays[&class]);
            }
        }
        Ok(frames)
    }

    /// Puts a function's variables after those of all lesser depths, and gives where they end in each class.
    fn place(&mut self, module: &Module, id: FunctionId, pointers: &Pointers) -> Result<FxHashMap<u32, u64>> {
        let (function, mut ends) = (&module.functions[id], FxHashMap::default());
        for (variable, size, alignment) in variables(module, function) {
            let class = pointers.class(id, variable).expect("a variable is no constant");
            let entry = self.arrays.entry(class);
            let number = entry.index() as u64;
            let end = ends.entry(class).or_insert(*entry.or_insert(0));
            let start = end.next_multiple_of(alignment);
            *end = start.saturating_add(size.max(1));
            if *end > MOST_BYTES {
                let message = format!("the private variables exceed the limit of {MOST_BYTES} bytes on Vulkan");
                return Err(Error::limit(message).in_function(display(&function.name)));
            }
            *end = end.next_multiple_of(4);
            self.addresses.insert((id, variable), Tag::Private.bits() | number << 32 | start);
        }
        Ok(ends)
    }

    pub fn address(&self, function: FunctionId, variable: Value) -> Option<u64> {
        self.addresses.get(&(function, variable)).copied()
    }

    /// Gives the number of the array that a pointer may reach, and how many words that has.
    pub fn array(&self, pointers: &Pointers, function: FunctionId, pointer: Value) -> Option<(usize, u32)> {
        let (number, _, bytes) = self.arrays.get_full(&pointers.class(function, pointer)?)?;
        Some((number, (bytes / 4) as u32))
    }
}

/// Gives each private variable of a function, with its size and its alignment.
fn variables(module: &Module, function: &Function) -> Vec<(Value, u64, u64)> {
    let mut found = Vec::new();
    for (index, content, alignment) in
        by_value::parameters(module, function).into_iter().filter(|_| function.is_kernel())
    {
        found.push((Value::Parameter(index as u32), module.types[content].size, alignment));
    }
    for (id, instruction) in function.body.iter() {
        if let Operation::Alloca { content, count, alignment } = instruction.operation() {
            let size = module.integer(count).unwrap_or(u64::MAX).saturating_mul(module.types[content].size);
            found.push((id.into(), size, alignment));
        }
    }
    found
}
