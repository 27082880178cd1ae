//! The pointers that memory may hold, whole or in pieces.
//!
//! A variable is *tracked*, byte by byte, as long as every access to it is known. Variables that one pointer may lead
//! to become one object. Once an object's address goes where it cannot be followed, it has *leaked*. A pointer that is
//! stored anywhere else has *escaped*, and any load from untracked memory may give it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use spivot_common::conventions::space::{GENERIC, GLOBAL};
use spivot_llvm::handle;
use spivot_llvm::handle::Table;

use super::offsets::{Extent, Offset};
use super::pointer::{ANY, ObjectId, Pointer, Rules, Spaces, Target, only};

handle!(
    /// A function, as it is called with some kinds of pointers.
    InstanceId
);

/// An access of more bytes than this is filed with those that have no exact offset.
const WIDEST_EXACT: u32 = 16;
/// An object tells so many kinds of inexact access apart. Any further one counts as an access to all of it.
const MOST_INEXACT: usize = 128;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Held {
    pub pointer: Pointer,
    /// The spaces that the IR declares for what is stored. Bits of another type count as all.
    pub declared: Spaces,
}

#[derive(Clone, Copy, Default)]
struct Inexact {
    stored: Held,
    /// All that is stored in bytes that such an access may touch. It is kept up to date from the first load on.
    seen: Option<Held>,
}

#[derive(Default)]
struct Object {
    /// The object that this one has become part of.
    merged_into: Option<ObjectId>,
    /// How many others have become part of it.
    members: u32,
    /// Each key is the offset and the number of bytes.
    exact: BTreeMap<(i64, u32), Held>,
    inexact: IndexMap<Extent, Inexact, FxBuildHasher>,
    has_leaked: bool,
    /// It is read as something else than whole pointers, or through a pointer that may lead to another variable.
    is_copied: bool,
    readers: FxHashSet<InstanceId>,
}

/// A change that has to wait until the present one is done.
enum Task {
    Merge(ObjectId, ObjectId),
    Leak(ObjectId),
}

pub struct Memory {
    rules: Rules,
    objects: Table<ObjectId, Object>,
    /// The spaces of the escaped pointers, by the space that the IR declares for them.
    escaped: [Spaces; Spaces::BITS as usize],
    readers_of_escaped: FxHashSet<InstanceId>,
    tasks: Vec<Task>,
    /// The instance that is being evaluated.
    pub reader: Option<InstanceId>,
    /// The instances that have read what has changed since.
    pub outdated: Vec<InstanceId>,
}

fn is_exact(extent: Extent) -> bool {
    extent.offset.stride == 0 && extent.bytes <= WIDEST_EXACT
}

impl Memory {
    pub fn new(rules: Rules) -> Self {
        let (objects, readers_of_escaped, tasks, outdated) = Default::default();
        let escaped = std::array::from_fn(|declared| rules.home(declared as u32));
        Self { rules, objects, escaped, readers_of_escaped, tasks, reader: None, outdated }
    }

    pub fn new_object(&mut self) -> Target {
        Target::Object(self.objects.push(Object::default()), Offset::ZERO)
    }

    fn root(&self, mut object: ObjectId) -> ObjectId {
        while let Some(larger) = self.objects[object].merged_into {
            object = larger;
        }
        object
    }

    /// Gives the same pointer with the object that its target is now part of, or without one if that has leaked.
    pub fn current(&self, pointer: Pointer) -> Pointer {
        let Target::Object(object, offset) = pointer.target else { return pointer };
        let object = self.root(object);
        Pointer {
            target: if self.objects[object].has_leaked { Target::Untracked } else { Target::Object(object, offset) },
            ..pointer
        }
    }

    /// Tells whether the pointers in a variable are read only by loads of pointers, each of which has it as its target.
    pub fn is_only_loaded(&self, object: ObjectId) -> bool {
        let object = &self.objects[self.root(object)];
        !object.has_leaked && !object.is_copied
    }

    fn changed(&mut self, object: ObjectId) {
        self.outdated.extend(self.objects[object].readers.drain());
    }

    /// What this does to the two targets waits for [`Self::settle`].
    pub fn join(&mut self, earlier: Pointer, later: Pointer) -> Pointer {
        if earlier == later {
            return earlier;
        }
        let target = match (self.current(earlier).target, self.current(later).target) {
            (Target::Nothing, target) | (target, Target::Nothing) => target,
            (Target::Object(first, offset), Target::Object(second, other)) => {
                if first != second {
                    self.tasks.push(Task::Merge(first, second));
                }
                Target::Object(first, offset.join(other))
            }
            _ => {
                self.leak(earlier);
                self.leak(later);
                Target::Untracked
            }
        };
        Pointer { spaces: earlier.spaces | later.spaces, target }
    }

    fn join_held(&mut self, earlier: Held, later: Held) -> Held {
        Held { pointer: self.join(earlier.pointer, later.pointer), declared: earlier.declared | later.declared }
    }

    /// Stops tracking the pointer's target, and all that can be reached from it.
    pub fn leak(&mut self, pointer: Pointer) {
        if let Target::Object(object, _) = pointer.target {
            self.tasks.push(Task::Leak(object));
        }
    }

    /// Carries out the merges and the leaks that are waiting.
    pub fn settle(&mut self) {
        while let Some(task) = self.tasks.pop() {
            let (gone, kept) = match task {
                Task::Leak(object) => (self.root(object), None),
                Task::Merge(first, second) => {
                    let mut both = [self.root(first), self.root(second)];
                    // The smaller group goes into the larger, so that no chain gets long.
                    both.sort_by_key(|&object| (self.objects[object].has_leaked, self.objects[object].members));
                    if both[0] == both[1] {
                        continue;
                    }
                    self.objects[both[0]].merged_into = Some(both[1]);
                    self.objects[both[1]].is_copied = true;
                    self.objects[both[1]].members += self.objects[both[0]].members + 1;
                    (both[0], Some(both[1]))
                }
            };
            self.objects[gone].has_leaked = true;
            self.changed(gone);
            let object = &mut self.objects[gone];
            let exact = std::mem::take(&mut object.exact)
                .into_iter()
                .map(|((at, bytes), held)| (Offset::ZERO.plus(at).extent(bytes.into()), held));
            for (extent, held) in
                exact.chain(std::mem::take(&mut object.inexact).into_iter().map(|(extent, it)| (extent, it.stored)))
            {
                let target = kept.map_or(Target::Untracked, |kept| Target::Object(kept, extent.offset));
                self.store(Pointer { spaces: 0, target }, extent.bytes.into(), held);
            }
        }
    }

    pub fn escape(&mut self, held: Held) {
        // A global pointer has the bits of a generic one.
        let same_bits = only(GLOBAL) | only(GENERIC);
        let declared = if held.declared & same_bits != 0 { held.declared | same_bits } else { held.declared };
        for space in (0..Spaces::BITS - 1).filter(|&space| declared & only(space) != 0) {
            let (known, spaces) =
                (&mut self.escaped[space as usize], held.pointer.spaces & self.rules.readable_as(space));
            if spaces & !*known != 0 {
                *known |= spaces;
                self.outdated.extend(self.readers_of_escaped.drain());
            }
        }
        self.leak(held.pointer);
    }

    /// Gives what bits may be when they are read as a pointer of the declared space.
    pub fn as_pointer(&mut self, bits: Pointer, declared: u32) -> Pointer {
        let known = Pointer { spaces: bits.spaces & self.rules.readable_as(declared), ..bits };
        if bits.spaces & ANY == 0 && (known.spaces != 0 || bits.spaces == 0) {
            return known;
        }
        self.readers_of_escaped.extend(self.reader);
        let escaped = self.escaped[only(declared).trailing_zeros() as usize] | self.rules.home(declared);
        self.join(known, Pointer::untracked(escaped))
    }

    /// Gives the entry of an inexact access, and the extent that it counts as.
    fn inexact(&mut self, id: ObjectId, extent: Extent) -> (Extent, Inexact) {
        let all = &mut self.objects[id].inexact;
        let extent = if all.len() < MOST_INEXACT || all.contains_key(&extent) { extent } else { Extent::EVERYWHERE };
        (extent, *all.entry(extent).or_default())
    }

    pub fn store(&mut self, address: Pointer, bytes: u64, held: Held) {
        let (id, offset) = match self.current(address).target {
            _ if held.pointer == Pointer::default() => return,
            Target::Nothing => return,
            Target::Untracked => return self.escape(held),
            Target::Object(id, offset) => (id, offset),
        };
        let (mut extent, key) = (offset.extent(bytes), (offset.at, offset.extent(bytes).bytes));
        let old = if is_exact(extent) {
            self.objects[id].exact.get(&key).copied().unwrap_or_default()
        } else {
            let entry;
            (extent, entry) = self.inexact(id, extent);
            entry.stored
        };
        let new = self.join_held(old, held);
        if new == old {
            return;
        }
        if is_exact(extent) {
            self.objects[id].exact.insert(key, new);
        } else {
            self.objects[id].inexact[&extent].stored = new;
        }
        for index in 0..self.objects[id].inexact.len() {
            let (&other, entry) = self.objects[id].inexact.get_index(index).expect("the index is in range");
            if let Some(seen) = entry.seen.filter(|_| other.may_overlap(extent)) {
                self.objects[id].inexact[index].seen = Some(self.join_held(seen, new));
            }
        }
        self.changed(id);
    }

    /// Gives all that any of these bytes may hold. `is_pointer` tells whether they are read as one.
    pub fn load(&mut self, address: Pointer, bytes: u64, is_pointer: bool) -> Held {
        let (id, mut extent) = match self.current(address).target {
            Target::Nothing => return Held::default(),
            Target::Untracked => return Held { pointer: Pointer::UNKNOWN_BITS, declared: !0 },
            Target::Object(id, offset) => (id, offset.extent(bytes)),
        };
        self.objects[id].readers.extend(self.reader);
        let mut seen = None;
        if !is_exact(extent) {
            let entry;
            (extent, entry) = self.inexact(id, extent);
            seen = entry.seen;
        }
        let found = seen.unwrap_or_else(|| self.gather(id, extent));
        if !is_exact(extent) {
            self.objects[id].inexact[&extent].seen = Some(found);
        }
        self.objects[id].is_copied |= !is_pointer && found.pointer.spaces & !ANY != 0;
        found
    }

    fn gather(&mut self, id: ObjectId, extent: Extent) -> Held {
        let (object, at) = (&self.objects[id], extent.offset.at);
        let near = if is_exact(extent) {
            (at - i64::from(WIDEST_EXACT), 0)..(at + i64::from(extent.bytes), 0)
        } else {
            (i64::MIN, 0)..(i64::MAX, 0)
        };
        let exact =
            object.exact.range(near).map(|(&(at, bytes), &held)| (Offset::ZERO.plus(at).extent(bytes.into()), held));
        let all = exact.chain(object.inexact.iter().map(|(&extent, entry)| (extent, entry.stored)));
        let overlapping: smallvec::SmallVec<[Held; 4]> =
            all.filter(|(other, _)| other.may_overlap(extent)).map(|row| row.1).collect();
        overlapping.into_iter().fold(Held::default(), |all, one| self.join_held(all, one))
    }

    /// A short copy goes a word at a time, so that the members of a struct stay apart. Gives the number of steps.
    pub fn copy(&mut self, to: Pointer, from: Pointer, bytes: Option<u64>, word: u64) -> usize {
        const MOST_WORDS: u64 = 512;
        let is_tracked = |pointer| matches!(self.current(pointer).target, Target::Object(..));
        let (total, step) = match bytes {
            Some(bytes) if bytes <= MOST_WORDS * word && is_tracked(from) && is_tracked(to) => (bytes, word),
            _ => (bytes.unwrap_or(u64::MAX), u64::MAX),
        };
        let starts = (0..total.div_ceil(step)).map(|index| index * step);
        for start in starts.clone() {
            let held = self.load(from.plus(start), step.min(total - start), false);
            self.store(to.plus(start), step.min(total - start), held);
        }
        starts.count()
    }
}
