//! Proposes pointees by unification: first from what each pointer is used to access, then from hints, and last across
//! phis, casts and calls. Evidence that contradicts earlier evidence is ignored.

use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::handle;
use spivot_llvm::handle::Table;

use super::demands::{self, Demand, Signatures, is_pointer, is_polymorphic};
use crate::code::{Code, Id, Operand, Ty, Type, pseudo};

/// Deeper pointers to pointers point to bytes, which also ends cycles.
const MAX_INDIRECTION: u32 = 4;

handle!(
    /// An unknown of the inference: the pointee that a set of pointers share.
    Node
);

#[derive(Clone, Copy)]
enum Term {
    Unknown,
    Known(Ty),
    Pointer(StorageClass, Node),
    Same(Node),
}

struct Inference {
    terms: Table<Node, Term>,
    /// None for what is no pointer, and for a pointer whose type says nothing about others'.
    nodes: Table<Id, Option<Node>>,
    pointers: Vec<Id>,
}

pub fn infer(code: &mut Code, signatures: &Signatures, untyped: bool) {
    let mut inference =
        Inference { terms: Table::default(), nodes: Table::filled(None, code.len()), pointers: Vec::new() };
    if !untyped {
        inference.add_pointers(code);
    } else {
        inference
            .pointers
            .extend((0..code.len() as u32).map(Id).filter(|&id| code[id].op == Op::ConstantFunctionPointerINTEL));
    }
    for &(pointer, pointee) in &code.fixed_pointees {
        let term = inference.term_of(code, if untyped { super::typed(pointee) } else { pointee });
        inference.pointers.push(pointer);
        inference.nodes[pointer] = Some(inference.terms.push(term));
    }
    if !untyped {
        inference.gather(code, signatures);
    }
    inference.apply(code, signatures);
}

impl Inference {
    fn add_pointers(&mut self, code: &Code) {
        for id in (0..code.len() as u32).map(Id).filter(|&id| is_pointer(code, id)) {
            let term = match code[id].op {
                Op::Variable => match code.type_operand(id) {
                    content if code[id].is_global => self.term_of(code, content),
                    content => self.open_term_of(code, content),
                },
                Op::PtrAccessChain | Op::InBoundsPtrAccessChain => match (code.type_operand(id), code.reached(id)) {
                    // An offset in bytes may lead to anything.
                    (Ty::U8, _) => continue,
                    (source, reached) if source == reached => self.open_term_of(code, reached),
                    (_, reached) => self.term_of(code, reached),
                },
                Op::FunctionCall => {
                    self.nodes[id] = self.nodes[code.id_operand(id, 0)];
                    self.pointers.push(id);
                    continue;
                }
                Op::ConstantFunctionPointerINTEL => {
                    self.pointers.push(id);
                    continue;
                }
                Op::CompositeExtract
                | Op::FunctionPointerCallINTEL
                | Op::AsmCallINTEL
                | Op::AsmINTEL
                | pseudo::POINTER_TO => continue,
                _ if is_polymorphic(code, id) => continue,
                _ => Term::Unknown,
            };
            self.nodes[id] = Some(self.terms.push(term));
            self.pointers.push(id);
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

    /// If the type is a pointer, its own pointee is yet to be found.
    fn open_term_of(&mut self, code: &Code, ty: Ty) -> Term {
        match code.types.storage(ty) {
            Some(storage) => Term::Pointer(storage, self.terms.push(Term::Unknown)),
            None => Term::Known(ty),
        }
    }

    fn gather(&mut self, code: &Code, signatures: &Signatures) {
        let mut alike = Vec::new();
        // By the order of the source's functions, in which lowering has made their blocks.
        let mut functions: Vec<_> = code.functions.iter().collect();
        functions.sort_by_key(|function| function.body.first());
        for function in functions {
            for &id in &function.body {
                demands::for_each(code, signatures, Some(function.id), id, |position, demand| {
                    let Some(node) = self.nodes[code.id_operand(id, position)] else { return };
                    let term = match demand {
                        Demand::Like(other) => return alike.extend(self.nodes[other].map(|other| (node, other))),
                        Demand::Accesses(Ty::U8) => return,
                        Demand::Accesses(ty) | Demand::Exactly(ty) => self.term_of(code, ty),
                        Demand::Holds(value) => match (self.nodes[value], code.types.storage(code.ty(value))) {
                            (Some(pointee), Some(storage)) => Term::Pointer(storage, pointee),
                            _ => self.open_term_of(code, code.ty(value)),
                        },
                    };
                    self.constrain(node, term, MAX_INDIRECTION);
                });
            }
        }
        for &(pointer, pointee) in &code.pointee_hints {
            if let Some(node) = self.nodes[pointer] {
                let term = self.term_of(code, pointee);
                self.constrain(node, term, MAX_INDIRECTION);
            }
        }
        for (left, right) in alike {
            self.unify(left, right, MAX_INDIRECTION);
        }
    }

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

    fn apply(&mut self, code: &mut Code, signatures: &Signatures) {
        let mut function_pointers = Vec::new();
        for id in std::mem::take(&mut self.pointers) {
            let Some(node) = self.nodes[id] else {
                function_pointers.push(id);
                continue;
            };
            let pointee = self.resolve(code, node, MAX_INDIRECTION);
            point_to(code, id, pointee);
            let names_pointer =
                |operand: &Operand| matches!(*operand, Operand::Type(ty) if code.types.storage(ty).is_some());
            if code.operands(id).first().is_some_and(names_pointer) {
                code.operands_mut(id)[0] = Operand::Type(pointee);
            }
        }
        for id in function_pointers {
            let function = code.id_operand(id, 0);
            let types = [function].iter().chain(signatures.parameters(function)).map(|&one| code.ty(one)).collect();
            let signature = code.types.intern(Type::Function(types));
            point_to(code, id, signature);
        }
    }
}

fn point_to(code: &mut Code, pointer: Id, pointee: Ty) {
    if let Some(storage) = code.types.storage(code.ty(pointer)) {
        code[pointer].ty = code.types.typed_pointer(storage, pointee);
    }
}
