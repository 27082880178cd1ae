//! Joins what two threads have added to copies of the same code.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::spirv::Op;
use spivot_llvm::handle::{Handle, Table};

use super::{Code, Decorate, Function, Id, Inst, Operand, Operands, Symbol, Ty, Type, Types};

/// How long the lists of the code were when it was copied. Bodies add to no others.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    insts: usize,
    operands: usize,
    types: usize,
    functions: usize,
    roots: usize,
    decorations: usize,
    stated_decorations: usize,
    names: usize,
    fixed_pointees: usize,
}

/// What the instructions and the types that a copy has added are called in the original.
struct Renaming {
    at: ForkPoint,
    ids: Vec<Id>,
    types: Table<Ty, Option<Ty>>,
}

impl Renaming {
    #[inline]
    fn id(&self, id: Id) -> Id {
        id.index().checked_sub(self.at.insts).map_or(id, |added| self.ids[added])
    }

    #[inline(always)]
    fn ty(&mut self, ty: Ty, from: &Types, to: &mut Types) -> Ty {
        self.types[ty].unwrap_or_else(|| self.new_type(ty, from, to))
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
    pub fn absorb(&mut self, mut copy: Code, at: ForkPoint) {
        let mut renaming = self.absorb_instructions(&copy, at);
        for (position, mut function) in std::mem::take(&mut copy.functions).into_iter().enumerate() {
            for id in function.parameters.iter_mut().chain(&mut function.body) {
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

    fn absorb_instructions(&mut self, copy: &Code, at: ForkPoint) -> Renaming {
        let added = (at.insts as u32..copy.len() as u32).map(Id);
        let mut types = Table::filled(None, copy.types.len());
        for shared in (0..at.types).map(Ty::from_index) {
            types[shared] = Some(shared);
        }
        let mut renaming = Renaming { at, ids: Vec::with_capacity(added.len()), types };
        let symbols: FxHashMap<Id, Symbol> = copy.symbols.iter().map(|(&symbol, &id)| (id, symbol)).collect();
        let interned: FxHashSet<Id> = copy.interned.values().copied().collect();
        let parameters = self.parameters_of_shared_imports(copy, &symbols, at);
        let (first_operand, mut operands) = (self.operands.len(), Operands::new());
        self.operands.extend_from_slice(&copy.operands[at.operands..]);
        let (copied, shift) = (first_operand..self.operands.len(), (first_operand - at.operands) as u32);
        for id in added {
            let inst = Inst { ty: renaming.ty(copy.ty(id), &copy.types, &mut self.types), ..copy[id] };
            let inst = Inst { start: inst.start + shift, ..inst };
            if !inst.is_global && inst.op != Op::FunctionParameter {
                renaming.ids.push(self.insts.push(inst));
                continue;
            }
            let symbol = symbols.get(&id).map(|&symbol| match symbol {
                Symbol::Specialization { number, default } => {
                    Symbol::Specialization { number, default: renaming.id(default) }
                }
                symbol => symbol,
            });
            let known = if inst.op == Op::FunctionParameter {
                parameters.get(&id).copied()
            } else {
                symbol.and_then(|it| self.symbol(it))
            };
            let new = if let Some(known) = known {
                known
            } else if inst.is_global && interned.contains(&id) {
                operands.clear();
                operands.extend(copy.operands(id).iter().map(|&it| renaming.operand(it, &copy.types, &mut self.types)));
                self.intern(inst.op, inst.ty, &operands)
            } else {
                let new = self.insts.push(inst);
                if inst.is_global {
                    self.globals.push(new);
                }
                new
            };
            if let Some(symbol) = symbol {
                self.symbols.insert(symbol, new);
            }
            renaming.ids.push(new);
        }
        // An operand may name a later instruction, so all but those of interned constants are renamed last.
        for operand in &mut self.operands[copied] {
            *operand = renaming.operand(*operand, &copy.types, &mut self.types);
        }
        renaming
    }

    /// Pairs the parameters of the imports that both have declared.
    fn parameters_of_shared_imports(
        &self,
        copy: &Code,
        symbols: &FxHashMap<Id, Symbol>,
        at: ForkPoint,
    ) -> FxHashMap<Id, Id> {
        let pairs = |theirs: &Function| {
            let ours = self.function(self.symbol(*symbols.get(&theirs.id)?)?);
            Some(theirs.parameters.clone().into_iter().zip(ours.parameters.iter().copied()))
        };
        copy.functions[at.functions..].iter().filter_map(pairs).flatten().collect()
    }
}
