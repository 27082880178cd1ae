//! The module as lowering builds it: SPIR-V instructions that have no numbers yet, and whose pointers have no pointees.
//!
//! Every instruction is in one arena and is its own result. What is never used (a type, a constant, an import) is
//! never emitted, and emission works out capabilities, extensions and the version from the grammar.

mod absorb;
mod constants;
mod dead;
mod place;
mod print;
mod types;

pub use constants::literal_words;
pub use place::Place;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::consumer::Extension;
use spivot_common::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, OperandKind, SourceLanguage, Version};
use spivot_llvm::handle;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{FunctionId, Module, Name, VariableId};
use spivot_llvm::room::{USUAL_ENTRIES, usual_map};
pub use types::{TYPED_BYTES, Ty, Type, Types};

handle!(
    /// An instruction, and its result if it has one.
    Id
);

pub type Ids = SmallVec<[Id; 4]>;
pub type Operands = SmallVec<[Operand; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Id(Id),
    Type(Ty),
    Literal(u32),
    /// A literal that may need a capability, an extension or a version.
    Enum(OperandKind, u32),
}

impl From<Id> for Operand {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

/// A string as the words of a literal. It must hold no NUL.
pub fn string_operands(text: &[u8]) -> impl Iterator<Item = Operand> {
    string_words(text).map(Operand::Literal)
}

pub fn string_words(text: &[u8]) -> impl Iterator<Item = u32> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    text.chunks(4).map(word).chain(text.len().is_multiple_of(4).then_some(0))
}

/// Instructions that are not SPIR-V's, and that emission never sees as such.
pub mod pseudo {
    use spivot_common::spirv::Op;

    /// Its first operand, seen as a pointer to the type that is its second.
    pub const POINTER_TO: Op = Op(0xFFFF);
    /// A debug record: a literal for `debug`, then values. These are not uses, and may be gone by emission.
    pub const DEBUG_RECORD: Op = Op(0xFFFE);
    /// An OpenCL.std instruction: its number, then its operands. Code has no other instruction set.
    pub const OPENCL: Op = Op::ExtInst;
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// Outside any function: a constant, a variable, a function or a declaration. An ordinary opcode there is
    /// emitted as an `OpSpecConstantOp`.
    pub is_global: bool,
    /// Glue is an instruction without effects that lowering has made up. It is dropped if nothing uses it.
    pub is_glue: bool,
    pub ty: Ty,
    pub place: Place,
    start: u32,
    length: u32,
}

/// The arena's `OpFunction` has the function control as its operand, and the result's type as its own.
#[derive(Clone, Debug)]
pub struct Function {
    pub id: Id,
    /// `None` for a function that lowering made up.
    pub source: Option<FunctionId>,
    pub parameters: Vec<Id>,
    /// The function's instructions, of which an import has none.
    pub body: Vec<Id>,
}

#[derive(Clone, Debug)]
pub struct Decorate {
    pub target: Id,
    pub decoration: Decoration,
    pub operands: SmallVec<[Operand; 2]>,
    /// Dropped where it would raise the version, or need an extension that is off.
    pub is_hint: bool,
}

#[derive(Clone, Debug)]
pub struct Mode {
    pub entry_point: Id,
    pub mode: ExecutionMode,
    pub operands: SmallVec<[Operand; 3]>,
}

/// What a module has only once, however many functions ask for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(FunctionId),
    Variable(VariableId),
    Builtin(BuiltIn),
    Specialization { number: u32, default: Id },
}

/// What the grammar cannot tell from the instructions alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Capability(Capability),
    Extension(Extension),
    Version(Version),
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub types: Types,
    insts: Table<Id, Inst>,
    operands: Vec<Operand>,
    globals: Vec<Id>,
    scalars: FxHashMap<(Ty, u64), Id>,
    interned: FxHashMap<(Op, Ty, SmallVec<[Operand; 4]>), Id>,
    symbols: FxHashMap<Symbol, Id>,
    /// Where `functions` has each `OpFunction`.
    function_positions: FxHashMap<Id, usize>,
    pub functions: Vec<Function>,
    /// Global instructions that are emitted even if nothing uses them.
    pub roots: Vec<Id>,
    pub entry_points: Vec<(Id, Name)>,
    pub modes: Vec<Mode>,
    pub decorations: Vec<Decorate>,
    /// Those that metadata or annotations state. They join the others at the end, and replace any that they contradict.
    pub stated_decorations: Vec<Decorate>,
    pub names: Vec<(Id, Name)>,
    pub strings: Vec<Name>,
    pub source: (SourceLanguage, u32),
    pub source_extensions: Vec<Name>,
    pub needs: Vec<Need>,
    /// What a pointer points to whatever its uses say, as for a `byval` parameter.
    pub fixed_pointees: Vec<(Id, Ty)>,
    /// What a pointer points to if its own uses do not say.
    pub pointee_hints: Vec<(Id, Ty)>,

    /// Where the source has the instruction that is being lowered.
    pub place: Place,
}

impl std::ops::Index<Id> for Code {
    type Output = Inst;

    #[inline(always)]
    fn index(&self, id: Id) -> &Inst {
        &self.insts[id]
    }
}

impl std::ops::IndexMut<Id> for Code {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut Inst {
        &mut self.insts[id]
    }
}

impl Code {
    /// Empty code, with room for the declarations of a usual module.
    pub fn with_room() -> Self {
        Self {
            insts: Table::with_capacity(4 * USUAL_ENTRIES),
            operands: Vec::with_capacity(4 * USUAL_ENTRIES),
            globals: Vec::with_capacity(USUAL_ENTRIES),
            scalars: usual_map(),
            interned: usual_map(),
            symbols: usual_map(),
            function_positions: usual_map(),
            decorations: Vec::with_capacity(2 * USUAL_ENTRIES),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    /// Allows changes to the types of all instructions at once.
    pub fn instructions_and_types(&mut self) -> (&mut [Inst], &mut Types) {
        (self.insts.items_mut(), &mut self.types)
    }

    /// Makes room for what so many of LLVM's instructions usually become.
    pub fn reserve_for(&mut self, instructions: usize) {
        self.insts.reserve(instructions + 2 * instructions / 3);
        self.operands.reserve(4 * instructions + instructions / 2);
    }

    /// What a symbol has become, if anything has needed it.
    #[inline]
    pub fn symbol(&self, symbol: Symbol) -> Option<Id> {
        self.symbols.get(&symbol).copied()
    }

    pub fn add_symbol(&mut self, symbol: Symbol, id: Id) {
        self.symbols.insert(symbol, id);
    }

    /// Each global variable of the module that has become an instruction.
    pub fn global_variables(&self, module: &Module) -> Vec<(VariableId, Id)> {
        module.variables.handles().filter_map(|id| Some((id, self.symbol(Symbol::Variable(id))?))).collect()
    }

    /// The function that has this `OpFunction`.
    pub fn function(&self, id: Id) -> &Function {
        &self.functions[self.function_positions[&id]]
    }

    pub fn set_body(&mut self, function: Id, body: Vec<Id>) {
        self.functions[self.function_positions[&function]].body = body;
    }

    pub fn add_function(&mut self, function: Function) {
        self.function_positions.insert(function.id, self.functions.len());
        self.functions.push(function);
    }

    #[inline(always)]
    pub fn ty(&self, id: Id) -> Ty {
        self.insts[id].ty
    }

    #[inline(always)]
    pub fn operands(&self, id: Id) -> &[Operand] {
        let Inst { start, length, .. } = self.insts[id];
        &self.operands[start as usize..][..length as usize]
    }

    #[inline]
    pub fn operands_mut(&mut self, id: Id) -> &mut [Operand] {
        let Inst { start, length, .. } = self.insts[id];
        &mut self.operands[start as usize..][..length as usize]
    }

    /// The operands that are ids.
    pub fn uses(&self, id: Id) -> impl Iterator<Item = Id> {
        self.operands(id).iter().filter_map(|operand| match *operand {
            Operand::Id(used) => Some(used),
            _ => None,
        })
    }

    /// The operand at `position`, which must be an id.
    #[inline]
    pub fn id_operand(&self, id: Id, position: usize) -> Id {
        match self.operands(id)[position] {
            Operand::Id(used) => used,
            _ => unreachable!("the operand is no id"),
        }
    }

    /// The type that a variable holds, that an access chain starts from, or that `POINTER_TO` names.
    #[inline(always)]
    pub fn type_operand(&self, id: Id) -> Ty {
        let found =
            self.operands(id).iter().find_map(|operand| if let &Operand::Type(ty) = operand { Some(ty) } else { None });
        found.expect("the instruction names a type")
    }

    /// The type at the end of an access chain.
    pub fn reached(&self, chain: Id) -> Ty {
        let mut ty = self.type_operand(chain);
        // The type, the base and the first index come before those that lead into the type.
        for &index in self.operands(chain).iter().skip(3) {
            ty = match (&self.types[ty], index) {
                (Type::Struct { members, .. }, Operand::Id(index)) => {
                    members[self.known_bits(index).unwrap_or(0) as usize]
                }
                _ => self.types.member(ty, 0),
            };
        }
        ty
    }

    /// The old operands no longer count as uses.
    pub fn set_operands(&mut self, id: Id, operands: &[Operand]) {
        self.operands_mut(id).fill(Operand::Literal(0));
        (self.insts[id].start, self.insts[id].length) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend_from_slice(operands);
    }

    /// Blanks an instruction that has been taken out of its body.
    pub fn discard(&mut self, id: Id) {
        self.set_operands(id, &[]);
        self[id].op = Op::Nop;
    }

    /// An instruction that is in no block yet.
    #[inline(always)]
    pub fn create(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        let (start, length) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend_from_slice(operands);
        self.insts.push(Inst { op, is_global: false, is_glue: false, ty, place: self.place, start, length })
    }

    /// Adds operands to the instruction that was created last.
    #[inline(always)]
    pub fn extend_newest(&mut self, operands: impl ExactSizeIterator<Item = Operand>) {
        self.insts.items_mut().last_mut().expect("an instruction was created").length += operands.len() as u32;
        self.operands.extend(operands);
    }

    /// An instruction outside any function, distinct from all others.
    pub fn create_global(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        let id = self.create(op, ty, operands);
        self[id].is_global = true;
        self.globals.push(id);
        id
    }

    /// The instructions outside any function.
    pub fn globals(&self) -> &[Id] {
        &self.globals
    }

    /// An instruction outside any function, shared with all that equal it.
    pub fn intern(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        let key = (op, ty, SmallVec::from_slice(operands));
        if let Some(&known) = self.interned.get(&key) {
            return known;
        }
        let id = self.create_global(op, ty, operands);
        self.interned.insert(key, id);
        id
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[Operand]) {
        self.decorations.push(Decorate { target, decoration, operands: operands.into(), is_hint: false });
    }

    pub fn hint(&mut self, target: Id, decoration: Decoration, operands: &[Operand]) {
        self.decorations.push(Decorate { target, decoration, operands: operands.into(), is_hint: true });
    }

    /// Lets an instruction without effects go if nothing uses it.
    pub fn glue(&mut self, id: Id) -> Id {
        self[id].is_glue = true;
        id
    }

    pub fn label(&mut self) -> Id {
        self.create(Op::Label, Ty::VOID, &[])
    }

    pub fn need(&mut self, need: Need) {
        if !self.needs.contains(&need) {
            self.needs.push(need);
        }
    }
}
