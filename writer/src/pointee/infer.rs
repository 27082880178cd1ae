//! Proposes pointees by unification: first from what each pointer is used to access, then from hints, and last across
//! phis, casts and calls. Evidence that contradicts earlier evidence is ignored.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::handle::{Handle, Table};
use spivot_llvm::parallel;

use super::demands::{self, Demand, is_pointer, is_polymorphic};
use crate::code::{Code, Function, Id, Operand, Ty, Type, pseudo};

/// Deeper pointers to pointers point to bytes, which also ends cycles.
const MAX_INDIRECTION: u32 = 4;

/// An unknown of the inference: the pointee that a set of pointers share. Each instruction is the node of its own
/// pointee. The numbers after the last instruction are the pointees of pointers in memory.
type Node = Id;

#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// Of what is no pointer, and of a pointer whose type says nothing about others'.
    Absent,
    Unknown,
    Known(Ty),
    Pointer(StorageClass, Node),
    Same(Node),
}

/// A term whose further nodes are yet to be made, which threads cannot do.
enum Seed {
    Term(Term),
    /// This type, with all its pointees.
    Exactly(Ty),
    /// A pointer of this storage class, whose own pointee is yet to be found.
    OpenPointer(StorageClass),
}

/// What the instructions of some functions say about pointees, in their order.
struct Evidence {
    accesses: Vec<(Node, Seed)>,
    alike: Vec<(Node, Node)>,
    /// For the pointee of each pointer in memory, whether `accesses` has a plain type for it. A second one would change
    /// nothing.
    accessed: Vec<bool>,
}

/// For each private variable that holds a pointer, the storage class of that pointer and the node of its pointee.
type Held = FxHashMap<Id, (StorageClass, Node)>;

struct Inference {
    terms: Table<Node, Term>,
    function_pointers: Vec<Id>,
}

pub fn infer(code: &mut Code, untyped: bool, threads: usize) {
    // Pointers in memory get further nodes.
    let mut terms = Vec::with_capacity(code.len() + code.len() / 8);
    terms.resize(code.len(), Term::Absent);
    let mut inference = Inference { terms: terms.into(), function_pointers: Vec::new() };
    inference.sow(code, untyped, threads);
    for &(pointer, pointee) in &code.fixed_pointees {
        inference.terms[pointer] = inference.term_of(code, if untyped { super::typed(pointee) } else { pointee });
    }
    if !untyped {
        inference.gather(code, threads);
    }
    inference.apply(code, threads);
}

/// What an instruction itself says that it points to. `None` for the address of a function, whose type comes last.
#[inline(always)]
fn seed_of(code: &Code, id: Id, untyped: bool, held: &Held) -> Option<Seed> {
    let term = |term| Some(Seed::Term(term));
    let (content, is_open) = match code[id].op {
        Op::ConstantFunctionPointerINTEL => return None,
        _ if untyped || !is_pointer(code, id) => return term(Term::Absent),
        // Unoptimised code loads most pointers from variables. Threads settle that here, so it needs no evidence.
        Op::Load => {
            let own = code.types.storage(code.ty(id));
            let known = held.get(&code.id_operand(id, 0)).filter(|&&(storage, _)| Some(storage) == own);
            return term(known.map_or(Term::Unknown, |&(_, pointee)| Term::Same(pointee)));
        }
        Op::Variable if let Some(&(storage, pointee)) = held.get(&id) => return term(Term::Pointer(storage, pointee)),
        Op::Variable => (code.type_operand(id), !code[id].is_global),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => match *code.operands(id) {
            // An offset in bytes may lead to anything.
            [Operand::Type(Ty::U8), ..] => return term(Term::Absent),
            [Operand::Type(source), _, _] => (source, true),
            _ => {
                let reached = code.reached(id);
                (reached, reached == code.type_operand(id))
            }
        },
        Op::FunctionCall => return term(Term::Same(code.id_operand(id, 0))),
        Op::CompositeExtract | Op::FunctionPointerCallINTEL | Op::AsmCallINTEL | Op::AsmINTEL | pseudo::POINTER_TO => {
            return term(Term::Absent);
        }
        _ => return term(if is_polymorphic(code, id) { Term::Absent } else { Term::Unknown }),
    };
    Some(match code.types.storage(content) {
        None => Seed::Term(Term::Known(content)),
        Some(storage) if is_open => Seed::OpenPointer(storage),
        Some(_) => Seed::Exactly(content),
    })
}

impl Inference {
    /// Gives each instruction its first term. The few that need further nodes get theirs last.
    fn sow(&mut self, code: &Code, untyped: bool, threads: usize) {
        let mut held = Held::default();
        for function in &code.functions {
            for &variable in function.body.iter().skip(1).take_while(|&&id| code[id].op == Op::Variable) {
                if let Some(storage) = code.types.storage(code.type_operand(variable)) {
                    held.insert(variable, (storage, self.terms.push(Term::Unknown)));
                }
            }
        }
        let postponed = parallel::map_parts(&mut self.terms.items_mut()[..code.len()], threads, |first, terms| {
            let mut postponed = Vec::new();
            for (index, term) in terms.iter_mut().enumerate() {
                let id = Id((first + index) as u32);
                match seed_of(code, id, untyped, &held) {
                    Some(Seed::Term(Term::Absent)) => {}
                    Some(Seed::Term(known)) => *term = known,
                    seed => postponed.push((id, seed)),
                }
            }
            postponed
        });
        for (id, seed) in postponed.into_iter().flatten() {
            match seed {
                Some(seed) => self.terms[id] = self.term_from(code, &seed),
                None => self.function_pointers.push(id),
            }
        }
    }

    #[inline(always)]
    fn term_from(&mut self, code: &Code, seed: &Seed) -> Term {
        match *seed {
            Seed::Term(term) => term,
            Seed::Exactly(ty) => self.term_of(code, ty),
            Seed::OpenPointer(storage) => Term::Pointer(storage, self.terms.push(Term::Unknown)),
        }
    }

    fn term_of(&mut self, code: &Code, ty: Ty) -> Term {
        match code.types[ty] {
            Type::Pointer(storage, pointee) => {
                let pointee = self.term_of(code, pointee);
                Term::Pointer(storage, self.terms.push(pointee))
            }
            _ => Term::Known(ty),
        }
    }

    #[inline(always)]
    fn has_node(&self, id: Id) -> bool {
        !matches!(self.terms[id], Term::Absent)
    }

    fn gather(&mut self, code: &Code, threads: usize) {
        // By the order of the source's functions, in which lowering has made their blocks.
        let mut functions: Vec<_> = code.functions.iter().collect();
        functions.sort_by_key(|function| function.body.first());
        let size = |function: &&Function| function.body.len();
        // Each run has a byte for every pointer in memory.
        let threads = parallel::threads_with_copies(code.len(), (self.terms.len() - code.len()) / 64, threads);
        let evidence = parallel::map_runs(&functions, size, threads, |run| self.evidence_in(run, code));
        for part in &evidence {
            for &(node, ref seed) in &part.accesses {
                let term = self.term_from(code, seed);
                self.constrain(node, term, MAX_INDIRECTION);
            }
        }
        for &(pointer, pointee) in &code.pointee_hints {
            if self.has_node(pointer) {
                let term = self.term_of(code, pointee);
                self.constrain(pointer, term, MAX_INDIRECTION);
            }
        }
        for &(left, right) in evidence.iter().flat_map(|evidence| &evidence.alike) {
            self.unify(left, right, MAX_INDIRECTION);
        }
    }

    fn evidence_in(&self, functions: &[&Function], code: &Code) -> Evidence {
        let accessed = vec![false; self.terms.len() - code.len()];
        let mut evidence = Evidence { accesses: Vec::new(), alike: Vec::new(), accessed };
        for function in functions {
            for &id in &function.body {
                demands::for_each(
                    code,
                    Some(function.id),
                    id,
                    #[inline(always)]
                    |_, node, demand| self.note(code, node, demand, &mut evidence),
                );
            }
        }
        evidence
    }

    /// Adds what a demand says about the pointee of `node`, unless that is known already.
    #[inline(always)]
    fn note(&self, code: &Code, node: Node, demand: Demand, evidence: &mut Evidence) {
        let seed = match (self.terms[node], demand) {
            (Term::Absent, _) | (_, Demand::Accesses(Ty::U8)) => return,
            (_, Demand::Like(other)) => {
                if self.has_node(other) {
                    evidence.alike.push((node, other));
                }
                return;
            }
            (Term::Known(_), _) => return,
            (Term::Pointer(_, pointee), Demand::Holds(value)) if self.terms[value] == Term::Same(pointee) => return,
            (_, Demand::Accesses(ty) | Demand::Exactly(ty)) => match code.types.storage(ty) {
                None => Seed::Term(Term::Known(ty)),
                Some(_) => Seed::Exactly(ty),
            },
            (_, Demand::Holds(value)) => match code.types.storage(code.ty(value)) {
                None => Seed::Term(Term::Known(code.ty(value))),
                Some(storage) if self.has_node(value) => Seed::Term(Term::Pointer(storage, value)),
                Some(storage) => Seed::OpenPointer(storage),
            },
        };
        if let (Term::Same(pointee), Seed::Term(Term::Known(_))) = (self.terms[node], &seed)
            && let Some(is_accessed) = evidence.accessed.get_mut(pointee.index().wrapping_sub(code.len()))
            && std::mem::replace(is_accessed, true)
        {
            return;
        }
        evidence.accesses.push((node, seed));
    }

    #[inline(always)]
    fn root(&mut self, mut node: Node) -> Node {
        while let Term::Same(parent) = self.terms[node] {
            if let Term::Same(grandparent) = self.terms[parent] {
                self.terms[node] = Term::Same(grandparent);
            }
            node = parent;
        }
        node
    }

    /// Tells whether the node now is the term. If not, nothing has changed.
    #[inline(always)]
    fn constrain(&mut self, node: Node, term: Term, depth: u32) -> bool {
        let node = self.root(node);
        match (self.terms[node], term) {
            (_, Term::Unknown) => true,
            (Term::Unknown, _) => {
                self.terms[node] = term;
                true
            }
            (Term::Known(own), Term::Known(other)) => own == other,
            (Term::Pointer(storage, own), Term::Pointer(other_storage, other)) => {
                storage == other_storage && depth > 0 && self.unify(own, other, depth - 1)
            }
            _ => false,
        }
    }

    fn unify(&mut self, left: Node, right: Node, depth: u32) -> bool {
        let (left, right) = (self.root(left), self.root(right));
        if left != right && matches!(self.terms[right], Term::Unknown) {
            self.terms[right] = Term::Same(left);
            return true;
        }
        let agree = left == right || self.constrain(left, self.terms[right], depth);
        let (left, right) = (self.root(left), self.root(right));
        if agree && left != right {
            // The older node stays the root, which keeps paths short.
            self.terms[left.min(right)] = self.terms[left];
            self.terms[left.max(right)] = Term::Same(left.min(right));
        }
        agree
    }

    fn resolve(&mut self, code: &mut Code, node: Node, depth: u32) -> Ty {
        let node = self.root(node);
        match self.terms[node] {
            Term::Known(ty) => ty,
            Term::Pointer(storage, pointee) if depth > 0 => {
                let pointee = self.resolve(code, pointee, depth - 1);
                code.types.typed_pointer(storage, pointee)
            }
            _ => Ty::U8,
        }
    }

    /// Gives a node's pointee if that is no pointer, and lies only a few steps away.
    #[inline(always)]
    fn plain_pointee(&self, mut term: Term) -> Option<Ty> {
        const MOST_STEPS: usize = 4;
        for _ in 0..MOST_STEPS {
            match term {
                Term::Known(pointee) => return Some(pointee),
                Term::Same(parent) => term = self.terms[parent],
                _ => break,
            }
        }
        None
    }

    /// Gives most pointers their pointees, on several threads. Returns the others.
    fn apply_plain(&self, code: &mut Code, threads: usize) -> Vec<Id> {
        let (instructions, types) = code.instructions_and_types();
        let types = Mutex::new(types);
        let parts = parallel::map_parts(instructions, threads, |first, instructions| {
            // What each pair of a pointer's type and a pointee has made. Neighbours mostly have the same pair.
            let (mut made, mut last) = (FxHashMap::default(), ((Ty::VOID, Ty::VOID), Ty::VOID));
            let mut others = Vec::new();
            for (index, (inst, &term)) in instructions.iter_mut().zip(&self.terms.items()[first..]).enumerate() {
                if term == Term::Absent {
                    continue;
                }
                let Some(pair) = self.plain_pointee(term).map(|pointee| (inst.ty, pointee)) else {
                    others.push(Id((first + index) as u32));
                    continue;
                };
                if pair != last.0 {
                    let make = || {
                        let mut types = types.lock().unwrap_or_else(PoisonError::into_inner);
                        types.storage(pair.0).map_or(pair.0, |storage| types.typed_pointer(storage, pair.1))
                    };
                    last = (pair, *made.entry(pair).or_insert_with(make));
                }
                inst.ty = last.1;
            }
            others
        });
        parts.concat()
    }

    fn apply(&mut self, code: &mut Code, threads: usize) {
        for id in self.apply_plain(code, threads) {
            let pointee = self.resolve(code, id, MAX_INDIRECTION);
            point_to(code, id, pointee);
            let names_pointer =
                |operand: &Operand| matches!(*operand, Operand::Type(ty) if code.types.storage(ty).is_some());
            if code.types.storage(pointee).is_some() && code.operands(id).first().is_some_and(names_pointer) {
                code.operands_mut(id)[0] = Operand::Type(pointee);
            }
        }
        for &id in &self.function_pointers {
            let function = code.id_operand(id, 0);
            let types = [function].iter().chain(&code.function(function).parameters).map(|&one| code.ty(one)).collect();
            let signature = code.types.intern(Type::Function(types));
            point_to(code, id, signature);
        }
    }
}

#[inline(always)]
fn point_to(code: &mut Code, pointer: Id, pointee: Ty) {
    if let Some(storage) = code.types.storage(code.ty(pointer)) {
        code[pointer].ty = code.types.typed_pointer(storage, pointee);
    }
}
