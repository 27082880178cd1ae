//! Proposes pointees by unification: first from what each pointer is used to access, then from hints, and last across
//! phis, casts and calls. Evidence that contradicts earlier evidence is ignored.

use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::handle::Table;
use spivot_llvm::parallel;

use super::demands::{self, Demand, is_pointer, is_polymorphic};
use crate::code::{Code, Function, Id, Operand, Ty, Type, pseudo};

/// Deeper pointers to pointers point to bytes, which also ends cycles.
const MAX_INDIRECTION: u32 = 4;

/// An unknown of the inference: the pointee that a set of pointers share. Each instruction is the node of its own
/// pointee. The numbers after the last instruction are the pointees of pointers in memory.
type Node = Id;

#[derive(Clone, Copy)]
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
#[derive(Default)]
struct Evidence {
    accesses: Vec<(Node, Seed)>,
    alike: Vec<(Node, Node)>,
}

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
    inference.apply(code);
}

/// What an instruction itself says that it points to. `None` for the address of a function, whose type comes last.
#[inline(always)]
fn seed_of(code: &Code, id: Id, untyped: bool) -> Option<Seed> {
    let term = |term| Some(Seed::Term(term));
    let (content, is_open) = match code[id].op {
        Op::ConstantFunctionPointerINTEL => return None,
        _ if untyped || !is_pointer(code, id) => return term(Term::Absent),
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
        let share = code.len().div_ceil(parallel::RUNS_PER_THREAD * threads).max(1);
        let shares = (0u32..).step_by(share).zip(self.terms.items_mut().chunks_mut(share));
        let postponed = parallel::map(shares, threads, |(first, terms)| {
            let mut postponed = Vec::new();
            for (index, term) in terms.iter_mut().enumerate() {
                let id = Id(first + index as u32);
                match seed_of(code, id, untyped) {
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
        let mut evidence = Evidence::default();
        evidence.accesses.reserve(functions.iter().map(|function| function.body.len() / 2).sum());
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

    fn apply(&mut self, code: &mut Code) {
        // A pointer's type and its pointee, and the type that they made. Neighbours mostly have the same.
        let mut last = ((Ty::VOID, Ty::VOID), Ty::VOID);
        for id in (0..code.len() as u32).map(Id) {
            if !self.has_node(id) {
                continue;
            }
            let root = self.root(id);
            if let Term::Known(pointee) = self.terms[root] {
                let wanted = (code.ty(id), pointee);
                if wanted != last.0 {
                    point_to(code, id, pointee);
                    last = (wanted, code.ty(id));
                }
                code[id].ty = last.1;
                continue;
            }
            let pointee = self.resolve(code, root, MAX_INDIRECTION);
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
