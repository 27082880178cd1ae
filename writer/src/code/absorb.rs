//! Joins what two threads have added to copies of the same code.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_llvm::handle::{Handle, Table};
use spivot_llvm::parallel;

use super::{Code, Decorate, Function, Id, Inst, Operand, Operands, Symbol, Ty, Type, Types};

/// How long the lists of the code were when it was copied. Bodies add to no others.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    insts: usize,
    operands: usize,
    globals: usize,
    types: usize,
    functions: usize,
    roots: usize,
    decorations: usize,
    stated_decorations: usize,
    names: usize,
    fixed_pointees: usize,
}

impl ForkPoint {
    pub fn instructions(&self) -> usize {
        self.insts
    }
}

/// Stands for a new id that is not known yet.
const PENDING: Id = Id(u32::MAX);

/// What the instructions and the types that a copy has added are called in the original.
struct Renaming {
    at: ForkPoint,
    ids: Vec<Id>,
    types: Table<Ty, Option<Ty>>,
}

impl Renaming {
    #[inline(always)]
    fn id(&self, id: Id) -> Id {
        id.index().checked_sub(self.at.insts).map_or(id, |added| self.ids[added])
    }

    #[inline(always)]
    fn ty(&mut self, ty: Ty, from: &Types, to: &mut Types) -> Ty {
        if let Some(known) = self.types[ty] { known } else { self.new_type(ty, from, to) }
    }

    #[cold]
    fn new_type(&mut self, added: Ty, from: &Types, to: &mut Types) -> Ty {
        let mut ty = from[added].clone();
        match &mut ty {
            Type::Void | Type::Bool | Type::Int(_) | Type::Float(..) => {}
            Type::Vector(inner, _) | Type::Array(inner, _) | Type::Pointer(_, inner) => {
                *inner = self.ty(*inner, from, to)
            }
            Type::SpecializedArray(element, length) => {
                (*element, *length) = (self.ty(*element, from, to), self.id(*length))
            }
            Type::Struct { members: parts, .. } | Type::Function(parts) => {
                for part in parts.iter_mut() {
                    *part = self.ty(*part, from, to);
                }
            }
            Type::Other(_, operands) => operands.iter_mut().for_each(|it| *it = self.operand(*it, from, to)),
        }
        *self.types[added].insert(to.intern(ty))
    }

    #[inline(always)]
    fn operand(&mut self, operand: Operand, from: &Types, to: &mut Types) -> Operand {
        match operand {
            Operand::Id(id) => Operand::Id(self.id(id)),
            Operand::Type(ty) => Operand::Type(self.ty(ty, from, to)),
            _ => operand,
        }
    }
}

impl Code {
    pub fn fork_point(&self) -> ForkPoint {
        ForkPoint {
            insts: self.insts.len(),
            operands: self.operands.len(),
            globals: self.globals.len(),
            types: self.types.len(),
            functions: self.functions.len(),
            roots: self.roots.len(),
            decorations: self.decorations.len(),
            stated_decorations: self.stated_decorations.len(),
            names: self.names.len(),
            fixed_pointees: self.fixed_pointees.len(),
        }
    }

    /// Adds what a copy has gained since it was made. A type, a constant or a symbol that both have gained stays one.
    pub fn absorb(&mut self, mut copy: Code, at: ForkPoint, most_threads: usize) {
        let mut renaming = self.absorb_instructions(&mut copy, at, most_threads);
        for (position, mut function) in std::mem::take(&mut copy.functions).into_iter().enumerate() {
            for id in &mut function.parameters {
                *id = renaming.id(*id);
            }
            function.id = renaming.id(function.id);
            if position < at.functions && !function.body.is_empty() {
                self.functions[position] = function;
            } else if !self.function_positions.contains_key(&function.id) {
                self.add_function(function);
            }
        }
        self.roots.extend(copy.roots[at.roots..].iter().map(|&id| renaming.id(id)));
        self.names.extend(copy.names.drain(at.names..).map(|(id, name)| (renaming.id(id), name)));
        for &(pointer, pointee) in &copy.fixed_pointees[at.fixed_pointees..] {
            self.fixed_pointees.push((renaming.id(pointer), renaming.ty(pointee, &copy.types, &mut self.types)));
        }
        let mut renamed = |mut one: Decorate| {
            for it in one.operands.iter_mut() {
                *it = renaming.operand(*it, &copy.types, &mut self.types);
            }
            Decorate { target: renaming.id(one.target), ..one }
        };
        self.decorations.extend(copy.decorations.drain(at.decorations..).map(&mut renamed));
        self.stated_decorations.extend(copy.stated_decorations.drain(at.stated_decorations..).map(renamed));
        for need in copy.needs {
            self.need(need);
        }
    }

    /// Also renames the instructions in the copy's bodies.
    fn absorb_instructions(&mut self, copy: &mut Code, at: ForkPoint, most_threads: usize) -> Renaming {
        let mut types = Table::filled(None, copy.types.len());
        for shared in (0..at.types).map(Ty::from_index) {
            types[shared] = Some(shared);
        }
        let mut renaming = Renaming { at, ids: vec![PENDING; copy.len() - at.insts], types };
        let new_globals = self.absorb_globals(copy, &mut renaming);
        let types: Table<Ty, Ty> = (0..copy.types.len())
            .map(|index| renaming.ty(Ty::from_index(index), &copy.types, &mut self.types))
            .collect();
        // All other instructions and all operands keep their order.
        let (first, shift) = (self.insts.next_handle(), (self.operands.len() - at.operands) as u32);
        for id in new_globals {
            self.insts[id].start += shift;
        }
        for (id, new) in renaming.ids.iter_mut().filter(|id| **id == PENDING).zip(first.0..) {
            *id = Id(new);
        }
        let copy_instructions = || {
            let added = copy.insts.items()[at.insts..].iter().zip(&renaming.ids);
            for (&inst, _) in added.filter(|&(_, &new)| new >= first) {
                self.insts.push(Inst { ty: types[inst.ty], start: inst.start + shift, ..inst });
            }
            for function in &mut copy.functions {
                for id in &mut function.body {
                    *id = renaming.id(*id);
                }
            }
        };
        let copy_operands = || {
            self.operands.extend(copy.operands[at.operands..].iter().map(|&operand| match operand {
                Operand::Id(id) => Operand::Id(renaming.id(id)),
                Operand::Type(ty) => Operand::Type(types[ty]),
                _ => operand,
            }))
        };
        let threads = parallel::threads_for_a_glance(renaming.ids.len(), most_threads);
        parallel::both(threads, copy_instructions, copy_operands);
        renaming
    }

    /// Gives new ids to what may exist already: the globals, and the parameters of imports. Returns the globals that it
    /// has added without their operands.
    fn absorb_globals(&mut self, copy: &Code, renaming: &mut Renaming) -> Vec<Id> {
        let at = renaming.at;
        let symbols: FxHashMap<Id, Symbol> = copy.symbols.iter().map(|(&symbol, &id)| (id, symbol)).collect();
        let interned: FxHashSet<Id> = copy.interned.values().copied().collect();
        for (theirs, ours) in self.parameters_of_shared_imports(copy, &symbols, at) {
            renaming.ids[theirs.index() - at.insts] = ours;
        }
        let (mut added, mut operands) = (Vec::new(), Operands::new());
        for &id in &copy.globals[at.globals..] {
            let inst = Inst { ty: renaming.ty(copy.ty(id), &copy.types, &mut self.types), ..copy[id] };
            let symbol = symbols.get(&id).map(|&symbol| match symbol {
                Symbol::Specialization { number, default } => {
                    Symbol::Specialization { number, default: renaming.id(default) }
                }
                symbol => symbol,
            });
            let new = if let Some(known) = symbol.and_then(|it| self.symbol(it)) {
                known
            } else if interned.contains(&id) {
                operands.clear();
                operands.extend(copy.operands(id).iter().map(|&it| renaming.operand(it, &copy.types, &mut self.types)));
                self.intern(inst.op, inst.ty, &operands)
            } else {
                let new = self.insts.push(inst);
                self.globals.push(new);
                added.push(new);
                new
            };
            if let Some(symbol) = symbol {
                self.symbols.insert(symbol, new);
            }
            renaming.ids[id.index() - at.insts] = new;
        }
        added
    }

    /// Pairs the parameters of the imports that both have declared.
    fn parameters_of_shared_imports(
        &self,
        copy: &Code,
        symbols: &FxHashMap<Id, Symbol>,
        at: ForkPoint,
    ) -> Vec<(Id, Id)> {
        let pairs = |theirs: &Function| {
            let ours = self.function(self.symbol(*symbols.get(&theirs.id)?)?);
            Some(theirs.parameters.clone().into_iter().zip(ours.parameters.iter().copied()))
        };
        copy.functions[at.functions..].iter().filter_map(pairs).flatten().collect()
    }
}
