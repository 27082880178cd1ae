//! Which pointers lead to volatile memory, and which into a packed struct.
//!
//! SPIR-V says both of a declaration, and LLVM of each access. So a mark is followed from the declaration to every
//! pointer that may be made from it: through instructions, calls and variables.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Decoration, Op};

use super::Layout;

/// The marked pointers, found when the first access asks.
#[derive(Default)]
pub struct Marks {
    volatile: OnceLock<FxHashSet<Id>>,
    packed: OnceLock<FxHashSet<Id>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// The value is a marked pointer, or a composite that has one.
    Marked(Id),
    /// The memory that the pointer leads to may hold a marked pointer.
    Holds(Id),
}

/// What is known at first, and what follows from each fact.
#[derive(Default)]
struct Flow {
    known: Vec<Fact>,
    consequences: FxHashMap<Fact, Vec<Fact>>,
}

impl Flow {
    fn implies(&mut self, cause: Fact, effect: Fact) {
        self.consequences.entry(cause).or_default().push(effect);
    }

    /// Both lead to the same memory, so what is stored through one is found through the other.
    fn derives(&mut self, source: Id, result: Id) {
        self.implies(Fact::Marked(source), Fact::Marked(result));
        self.implies(Fact::Holds(source), Fact::Holds(result));
        self.implies(Fact::Holds(result), Fact::Holds(source));
    }

    fn marked(mut self) -> FxHashSet<Id> {
        let mut marked = FxHashSet::default();
        while let Some(fact) = self.known.pop() {
            marked.extend(if let Fact::Marked(id) = fact { Some(id) } else { None });
            self.known.extend(self.consequences.remove(&fact).unwrap_or_default());
        }
        marked
    }
}

impl<'a> Layout<'a> {
    #[inline(always)]
    pub fn is_volatile(&self, pointer: Id) -> bool {
        self.marks.volatile.get_or_init(|| self.follow(Decoration::Volatile)).contains(&pointer)
    }

    /// Whether the pointer may lead to a member of a packed struct, which has no alignment.
    pub fn is_packed(&self, pointer: Id) -> bool {
        self.marks.packed.get_or_init(|| self.follow(Decoration::CPacked)).contains(&pointer)
    }

    #[cold]
    fn follow(&self, mark: Decoration) -> FxHashSet<Id> {
        let declared: FxHashSet<(Id, Option<u32>)> =
            self.decorations.iter().filter(|it| it.kind == mark).map(|it| (it.target, it.member)).collect();
        if declared.is_empty() {
            return FxHashSet::default();
        }
        let mut flow = Flow { known: declared.iter().map(|&(id, _)| Fact::Marked(id)).collect(), ..Flow::default() };
        let with_pointers = self.types_around(|inst| matches!(inst.op, Op::TypePointer | Op::TypeUntypedPointerKHR));
        let has_pointer = |value: Id| with_pointers.contains(&self.entry(value).ty);
        let owners: FxHashSet<Id> = declared.iter().filter(|it| it.1.is_some()).map(|it| it.0).collect();
        let with_members = self.types_around(|inst| owners.contains(&inst.id));

        for (function, inst) in self.all_instructions() {
            match (inst.op, inst.operands) {
                (Op::Load, &[pointer, ..]) if has_pointer(inst.id) => {
                    flow.implies(Fact::Holds(pointer), Fact::Marked(inst.id));
                    flow.implies(Fact::Holds(pointer), Fact::Holds(inst.id));
                }
                (Op::Store, &[pointer, value, ..]) if has_pointer(value) => {
                    flow.implies(Fact::Marked(value), Fact::Holds(pointer));
                    flow.implies(Fact::Holds(value), Fact::Holds(pointer));
                }
                (Op::Variable, &[_, value]) => flow.implies(Fact::Marked(value), Fact::Holds(inst.id)),
                (Op::CopyMemory | Op::CopyMemorySized, &[to, from, ..]) => {
                    flow.implies(Fact::Holds(from), Fact::Holds(to));
                }
                (Op::FunctionCall, &[callee, ref arguments @ ..]) => {
                    let parameters = self.function_index(callee).map_or(&[][..], |it| &self.functions[it].parameters);
                    let pairs = arguments.iter().zip(parameters).chain([(&callee, &inst.id)]);
                    for (&from, &to) in pairs.filter(|(_, to)| has_pointer(**to)) {
                        flow.derives(from, to);
                    }
                }
                (Op::ReturnValue, &[value]) if has_pointer(value) => flow.derives(value, function),
                _ if has_pointer(inst.id) => {
                    let operands = inst.decode(1).unwrap_or_default();
                    let ids = operands.iter().filter(|it| it.is_id()).map(|it| it.word());
                    for id in ids.filter(|&id| has_pointer(id)) {
                        flow.derives(id, inst.id);
                    }
                    let is_declared = |(ty, member)| declared.contains(&(ty, None)) || declared.contains(&(ty, member));
                    if self.steps(&inst).any(is_declared) {
                        flow.known.push(Fact::Marked(inst.id));
                    }
                }
                _ => {}
            }
        }
        let mut marked = flow.marked();
        if !with_members.is_empty() {
            // An access to a whole struct is one to each member.
            let accessed = self.all_instructions().flat_map(|(_, inst)| match (inst.op, inst.operands) {
                (Op::Load, &[pointer, ..]) => [Some((pointer, Some(inst.ty))), None],
                (Op::Store, &[pointer, value, ..]) => [Some((pointer, Some(self.entry(value).ty))), None],
                (Op::CopyMemory | Op::CopyMemorySized, &[to, from, ..]) => {
                    [to, from].map(|pointer| Some((pointer, self.pointee_of(pointer))))
                }
                _ => [None; 2],
            });
            let is_whole = |(_, ty): &(Id, Option<Id>)| ty.is_some_and(|ty| with_members.contains(&ty));
            marked.extend(accessed.flatten().filter(is_whole).map(|(pointer, _)| pointer));
        }
        marked
    }

    /// Each with the id of its function, or 0.
    fn all_instructions(&self) -> impl Iterator<Item = (Id, Instruction<'a>)> {
        let bodies = self.functions.iter().flat_map(move |function| {
            let code = self.blocks[function.blocks.clone()].iter().flat_map(|&block| self.instructions(block));
            code.map(|inst| (function.header.id, inst))
        });
        self.globals.iter().map(|&inst| (0, inst)).chain(bodies)
    }

    /// The types that pass the test, and the composites that contain one.
    fn types_around(&self, test: impl Fn(&Instruction) -> bool) -> FxHashSet<Id> {
        let mut found = FxHashSet::default();
        for inst in &self.globals {
            let parts = match inst.op {
                Op::TypeStruct => inst.operands,
                Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector => inst.operands.get(..1).unwrap_or_default(),
                _ => &[],
            };
            // A pointer may be declared after the struct that has it.
            let passes = |part: &Id| found.contains(part) || self.definition(*part).is_ok_and(|part| test(&part));
            if test(inst) || parts.iter().any(passes) {
                found.insert(inst.id);
            }
        }
        found
    }

    fn pointee_of(&self, pointer: Id) -> Option<Id> {
        self.definition(self.entry(pointer).ty).ok().filter(|ty| ty.op == Op::TypePointer)?.operands.get(1).copied()
    }

    /// Each composite type that an access chain steps into, with the member if it is a struct.
    fn steps(&self, inst: &Instruction<'a>) -> impl Iterator<Item = (Id, Option<u32>)> {
        let (op, operands) = match (inst.op, inst.operands) {
            (Op::SpecConstantOp, &[op, ref operands @ ..]) => (Op(op as u16), operands),
            plain => plain,
        };
        let (source, indices) = match (op, operands) {
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..])
            | (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[base, _, ref indices @ ..]) => {
                (self.pointee_of(base), indices)
            }
            (Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR, &[ty, _, ref indices @ ..])
            | (Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR, &[ty, _, _, ref indices @ ..]) => {
                (Some(ty), indices)
            }
            _ => (None, &[][..]),
        };
        indices.iter().scan(source, |inner, &index| {
            let ty = self.definition((*inner)?).ok()?;
            let number = || Some(self.definition(index).ok()?.operands.first().copied().unwrap_or(0));
            let member = if ty.op == Op::TypeStruct { Some(number()?) } else { None };
            *inner = ty.operands.get(member.unwrap_or(0) as usize).copied();
            Some((ty.id, member))
        })
    }
}
