//! The pointers that memory may hold.
//!
//! A variable is *tracked*, offset by offset, as long as every access to it is known. Once its address goes where it
//! cannot be followed, it has *leaked*. A pointer that is stored anywhere else has *escaped*, and any load from
//! untracked memory may give it.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use spivot_llvm::handle;
use spivot_llvm::handle::Table;

use super::pointer::{ObjectId, Pointer, Rules, Spaces, Target, only};

handle!(
    /// A function, as it is called with some kinds of pointers.
    InstanceId
);

const EVERYWHERE: Range<u32> = 0..u32::MAX;

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    pointer: Pointer,
    /// The spaces that the IR declares for what is stored.
    declared: Spaces,
}

#[derive(Default)]
struct Object {
    cells: BTreeMap<u32, Cell>,
    /// An access has no known offset, so the cell at 0 stands for all.
    is_collapsed: bool,
    has_leaked: bool,
    /// A pointer in it is read as something else, or as part of a block.
    is_copied: bool,
    /// Where bytes of another type are stored, which may be those of any escaped pointer.
    overwritten: FxHashSet<Range<u32>>,
    readers: FxHashSet<InstanceId>,
}

pub struct Memory {
    rules: Rules,
    objects: Table<ObjectId, Object>,
    /// By the space that the IR declares for them.
    escaped: [Spaces; Spaces::BITS as usize],
    readers_of_escaped: FxHashSet<InstanceId>,
    /// The instance that is being evaluated.
    pub reader: Option<InstanceId>,
    /// The instances that have read what has changed since.
    pub outdated: Vec<InstanceId>,
}

fn span(offset: Option<u32>, bytes: Option<u64>) -> Range<u32> {
    let end = |start: u32| bytes.and_then(|bytes| start.checked_add(bytes.try_into().ok()?)).unwrap_or(u32::MAX);
    offset.map_or(EVERYWHERE, |start| start..end(start))
}

impl Memory {
    pub fn new(rules: Rules) -> Self {
        let (objects, readers_of_escaped) = Default::default();
        let escaped = std::array::from_fn(|declared| rules.home(declared as u32));
        Self { rules, objects, escaped, readers_of_escaped, reader: None, outdated: Vec::new() }
    }

    pub fn new_object(&mut self) -> Target {
        Target::Object(self.objects.push(Object::default()), Some(0))
    }

    /// The same pointer, without its target if that has leaked.
    pub fn current(&self, pointer: Pointer) -> Pointer {
        match pointer.target {
            Target::Object(object, _) if self.objects[object].has_leaked => Pointer::untracked(pointer.spaces),
            _ => pointer,
        }
    }

    /// Whether the pointers in it are read only by loads of pointers, each of which has it as its target.
    pub fn is_only_loaded(&self, object: ObjectId) -> bool {
        !self.objects[object].has_leaked && !self.objects[object].is_copied
    }

    fn changed(&mut self, object: ObjectId) {
        self.outdated.extend(self.objects[object].readers.drain());
    }

    pub fn join(&mut self, one: Pointer, other: Pointer) -> Pointer {
        let target = match (one.target, other.target) {
            (first, second) if first == second => first,
            (Target::Nothing, target) | (target, Target::Nothing) => target,
            (Target::Object(first, _), Target::Object(second, _)) if first == second => Target::Object(first, None),
            _ => {
                self.leak(one);
                self.leak(other);
                Target::Untracked
            }
        };
        Pointer { spaces: one.spaces | other.spaces, target }
    }

    /// Stops tracking the pointer's target, and all that can be reached from it.
    pub fn leak(&mut self, pointer: Pointer) {
        let mut pending = vec![pointer.target];
        while let Some(target) = pending.pop() {
            let Target::Object(object, _) = target else { continue };
            self.objects[object].has_leaked = true;
            self.changed(object);
            for cell in std::mem::take(&mut self.objects[object].cells).into_values() {
                self.note_escaped(cell);
                pending.push(cell.pointer.target);
            }
        }
    }

    fn note_escaped(&mut self, cell: Cell) {
        for declared in (0..Spaces::BITS).filter(|&declared| cell.declared & only(declared) != 0) {
            let known = &mut self.escaped[declared as usize];
            if cell.pointer.spaces & !*known != 0 {
                *known |= cell.pointer.spaces;
                self.outdated.extend(self.readers_of_escaped.drain());
            }
        }
    }

    pub fn escape(&mut self, pointer: Pointer, declared: u32) {
        self.store_cell(Pointer::untracked(0), Cell { pointer, declared: only(declared) });
    }

    /// What a pointer of unknown origin may be.
    pub fn any_escaped(&mut self, declared: u32) -> Pointer {
        self.readers_of_escaped.extend(self.reader);
        Pointer::untracked(self.escaped[only(declared).trailing_zeros() as usize] | self.rules.home(declared))
    }

    /// The key of the cell at an offset.
    fn key(&mut self, object: ObjectId, offset: Option<u32>) -> u32 {
        if offset.is_none() && !std::mem::replace(&mut self.objects[object].is_collapsed, true) {
            self.changed(object);
            for cell in std::mem::take(&mut self.objects[object].cells).into_values() {
                self.store_cell(Pointer { spaces: 0, target: Target::Object(object, None) }, cell);
            }
        }
        offset.filter(|_| !self.objects[object].is_collapsed).unwrap_or(0)
    }

    pub fn store(&mut self, address: Pointer, pointer: Pointer, declared: u32) {
        self.store_cell(address, Cell { pointer, declared: only(declared) });
    }

    fn store_cell(&mut self, address: Pointer, cell: Cell) {
        match self.current(address).target {
            Target::Nothing => {}
            Target::Untracked => {
                self.note_escaped(cell);
                self.leak(cell.pointer);
            }
            Target::Object(object, offset) => {
                let key = self.key(object, offset);
                let old = self.objects[object].cells.get(&key).copied().unwrap_or_default();
                let new =
                    Cell { pointer: self.join(old.pointer, cell.pointer), declared: old.declared | cell.declared };
                if self.objects[object].has_leaked {
                    self.store_cell(address, new);
                } else if new != old {
                    self.objects[object].cells.insert(key, new);
                    self.changed(object);
                }
            }
        }
    }

    pub fn load(&mut self, address: Pointer, declared: u32) -> Pointer {
        let Target::Object(object, offset) = self.current(address).target else {
            return if address.target == Target::Nothing { Pointer::default() } else { self.any_escaped(declared) };
        };
        let key = self.key(object, offset);
        let object = &mut self.objects[object];
        object.readers.extend(self.reader);
        let stored = object.cells.get(&key).map(|cell| cell.pointer).unwrap_or_default();
        let is_overwritten = |bytes: &Range<u32>| offset.is_none_or(|offset| bytes.contains(&offset));
        if !object.has_leaked && !object.overwritten.iter().any(is_overwritten) {
            return stored;
        }
        let escaped = self.any_escaped(declared);
        self.join(stored, escaped)
    }

    /// A store of another type than a pointer.
    pub fn overwrite(&mut self, address: Pointer, bytes: Option<u64>) {
        if let Target::Object(object, offset) = address.target
            && self.objects[object].overwritten.insert(span(offset, bytes))
        {
            self.changed(object);
        }
    }

    /// A load of another type than a pointer, which takes the pointers there out of sight.
    pub fn expose(&mut self, address: Pointer, bytes: Option<u64>) {
        self.copy(Pointer::untracked(0), address, bytes);
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, bytes: Option<u64>) {
        let Target::Object(id, offset) = self.current(from).target else { return self.overwrite(to, bytes) };
        let object = &mut self.objects[id];
        object.readers.extend(self.reader);
        let (start, copied) = (offset.filter(|_| !object.is_collapsed), span(offset, bytes));
        let keys = if start.is_some() { copied.clone() } else { EVERYWHERE };
        let cells: Vec<_> = object.cells.range(keys).map(|(&key, &cell)| (key, cell)).collect();
        object.is_copied |= !cells.is_empty();
        let overlap =
            |it: &Range<u32>| Some(it.start.max(copied.start)..it.end.min(copied.end)).filter(|it| !it.is_empty());
        let overwritten: Vec<_> = object.overwritten.iter().filter_map(overlap).collect();
        let place = |key: u32| to.moved_by(start.map(|start| u64::from(key - start)));
        cells.into_iter().for_each(|(key, cell)| self.store_cell(place(key), cell));
        overwritten.into_iter().for_each(|it| self.overwrite(place(it.start), Some(it.len() as u64)));
    }
}
