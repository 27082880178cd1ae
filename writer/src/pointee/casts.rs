//! Casts each pointer that an instruction demands in another type. A cast stands right after what it casts, and
//! serves all uses.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::spirv::Op;
use spivot_llvm::parallel;
use spivot_llvm::room::usual_map;

use super::demands::{self, Demand, is_polymorphic};
use crate::code::{Code, Function, Id, Ids, Operand, Ty, Type, pseudo};

struct Caster<'a> {
    code: &'a mut Code,
    untyped: bool,
    /// The function that is being worked on, if any. `casts` and `placed` belong to it.
    function: Option<Id>,
    casts: FxHashMap<(Id, Ty), Id>,
    /// Casts are filed under the instruction that they follow; `None` is the start of the function.
    placed: FxHashMap<Option<Id>, Ids>,
}

pub fn insert(code: &mut Code, untyped: bool, threads: usize) {
    let suspects = parallel::map(&code.functions, threads, |function| suspects(code, untyped, function));
    let mut caster = Caster { code, untyped, function: None, casts: usual_map(), placed: usual_map() };
    for id in caster.code.globals().to_vec() {
        caster.satisfy(id);
    }
    for (position, suspects) in suspects.iter().enumerate() {
        let body = std::mem::take(&mut caster.code.functions[position].body);
        caster.function = Some(caster.code.functions[position].id);
        caster.code.functions[position].body = caster.cast_in_body(body, suspects);
    }
}

/// The instructions of a body that may need a cast or use a view. Most have just the pointers that they demand.
fn suspects(code: &Code, untyped: bool, function: &Function) -> Vec<Id> {
    let mut suspects = Vec::new();
    for (position, &id) in function.body.iter().enumerate() {
        if code[id].op == pseudo::POINTER_TO {
            suspects.extend(&function.body[position..]);
            break;
        }
        let mut is_suspect = false;
        demands::for_each(
            code,
            Some(function.id),
            id,
            #[inline(always)]
            |_, pointer, demand| {
                let demanded = match demand {
                    Demand::Exactly(ty) | Demand::Accesses(ty) => ty,
                    Demand::Like(other) => pointee(code, other),
                    Demand::Holds(value) => code.ty(value),
                };
                is_suspect |= untyped || pointee(code, pointer) != demanded;
            },
        );
        if is_suspect {
            suspects.push(id);
        }
    }
    suspects
}

#[inline(always)]
fn pointee(code: &Code, pointer: Id) -> Ty {
    match code.types[code.ty(pointer)] {
        Type::Pointer(_, pointee) => pointee,
        _ => Ty::VOID,
    }
}

impl Caster<'_> {
    fn cast_in_body(&mut self, mut body: Vec<Id>, suspects: &[Id]) -> Vec<Id> {
        let mut has_views = false;
        for &id in suspects {
            if has_views {
                self.see_through_views(id);
            }
            has_views |= self.code[id].op == pseudo::POINTER_TO;
            self.satisfy(id);
        }
        if has_views {
            body.retain(|&id| self.code[id].op != pseudo::POINTER_TO);
        }
        if self.placed.is_empty() {
            return body;
        }
        let mut placed = std::mem::replace(&mut self.placed, usual_map());
        let mut merged = Vec::with_capacity(body.len() + std::mem::replace(&mut self.casts, usual_map()).len());
        let mut waiting = placed.remove(&None).unwrap_or_default();
        for (position, &id) in body.iter().enumerate() {
            // Casts wait for the last of a block's variables or phis, among which debug records may stand.
            let is_leading =
                || position == 0 || matches!(self.code[id].op, Op::Variable | Op::Phi | pseudo::DEBUG_RECORD);
            if !waiting.is_empty() && !is_leading() {
                merged.extend(waiting.drain(..));
            }
            merged.push(id);
            if demands::is_pointer(self.code, id) {
                waiting.extend(placed.remove(&Some(id)).into_iter().flatten());
            }
        }
        merged
    }

    fn see_through_views(&mut self, id: Id) {
        for position in 0..self.code.operands(id).len() {
            if let Operand::Id(view) = self.code.operands(id)[position]
                && self.code[view].op == pseudo::POINTER_TO
            {
                self.code.operands_mut(id)[position] = self.code.operands(view)[0];
            }
        }
    }

    fn satisfy(&mut self, id: Id) {
        let mut all = SmallVec::<[(usize, Demand); 4]>::new();
        demands::for_each(self.code, self.function, id, |position, _, demand| all.push((position, demand)));
        for (position, demand) in all {
            let pointer = self.code.id_operand(id, position);
            let pointee = match demand {
                Demand::Exactly(ty) if self.untyped && self.code[id].op == pseudo::POINTER_TO => super::typed(ty),
                Demand::Exactly(ty) => ty,
                Demand::Like(other) => pointee(self.code, other),
                Demand::Holds(value) if self.untyped => {
                    self.cast_stored(id, value, Ty::U8);
                    Ty::U8
                }
                Demand::Accesses(_) if self.untyped => Ty::U8,
                Demand::Accesses(ty) => ty,
                Demand::Holds(value) => {
                    let held = pointee(self.code, pointer);
                    match self.code.types[held] {
                        Type::Pointer(storage, inner)
                            if Some(storage) == self.code.types.storage(self.code.ty(value)) =>
                        {
                            self.cast_stored(id, value, inner)
                        }
                        _ => self.code.ty(value),
                    }
                }
            };
            let mut cast = self.cast(pointer, pointee);
            if self.code[id].op == Op::SpecConstantComposite && self.code[cast].op == Op::Variable {
                cast = self.as_constant(cast);
            }
            self.code.operands_mut(id)[position] = cast.into();
        }
    }

    /// A variable of bytes as a constant that a composite may hold.
    fn as_constant(&mut self, variable: Id) -> Id {
        let operands = [Operand::Type(Ty::U8), variable.into(), self.code.u32(0).into()];
        self.code.intern(Op::InBoundsPtrAccessChain, self.code.ty(variable), &operands)
    }

    /// If the instruction stores a pointer, casts that. Returns the type that moves.
    fn cast_stored(&mut self, id: Id, value: Id, pointee: Ty) -> Ty {
        if self.code[id].op != Op::Store || !demands::is_pointer(self.code, value) {
            return self.code.ty(value);
        }
        let cast = self.cast(value, pointee);
        self.code.operands_mut(id)[1] = cast.into();
        self.code.ty(cast)
    }

    #[inline]
    fn cast(&mut self, pointer: Id, pointee: Ty) -> Id {
        let Type::Pointer(storage, own) = self.code.types[self.code.ty(pointer)] else { return pointer };
        if own == pointee {
            return pointer;
        }
        let ty = self.code.types.typed_pointer(storage, pointee);
        if is_polymorphic(self.code, pointer) {
            return self.code.intern(self.code[pointer].op, ty, &[]);
        }
        if self.function.is_none() {
            return self.code.intern(Op::Bitcast, ty, &[pointer.into()]);
        }
        *self.casts.entry((pointer, ty)).or_insert_with(|| {
            let source = self.code[pointer];
            let is_in_body = !source.is_global && source.op != Op::FunctionParameter;
            self.code.place = if is_in_body { source.place } else { Default::default() };
            let cast = self.code.create(Op::Bitcast, ty, &[pointer.into()]);
            self.placed.entry(is_in_body.then_some(pointer)).or_default().push(cast);
            cast
        })
    }
}
