//! What a call does with the pointers that it is given.

use spivot_common::conventions::space;
use spivot_common::registry::{Friendly, Instruction as Builtin, Meaning, Name};
use spivot_common::spirv::{Op, StorageClass};
use spivot_llvm::analysis::Effect;
use spivot_llvm::handle::Table;
use spivot_llvm::intrinsics::Intrinsic;
use spivot_llvm::ir::{Function, FunctionId, Instruction, Module};

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    /// It can be copied for the spaces of its arguments.
    Defined(FunctionId),
    /// An import, or a call through a pointer or with another signature: its pointers must be what it declares.
    Fixed,
    /// A builtin or an intrinsic, which has an overload for each space.
    Overloaded,
    /// It takes no pointer, and its result follows from its arguments.
    Computes,
    /// It does not touch the pointers in the memory that it is given.
    Harmless,
    /// It only reads through its pointers, as `vload4` and `printf` do.
    Reads,
    /// `llvm.memset`.
    Fills,
    /// It returns its first argument, perhaps moved.
    Passes,
    /// `llvm.memcpy` and `llvm.memmove`.
    Copies,
    /// `to_global` and its kin, which give null for a pointer into another space than this.
    Tests(u32),
    /// `get_fence`, or the instruction, whose result is shifted by so many bits.
    NamesFence(u32),
}

const QUERIES: [(&str, Callee); 4] = [
    ("to_global", Callee::Tests(space::GLOBAL)),
    ("to_local", Callee::Tests(space::LOCAL)),
    ("to_private", Callee::Tests(space::PRIVATE)),
    ("get_fence", Callee::NamesFence(0)),
];

pub struct Callees(Table<FunctionId, Callee>);

impl Callees {
    pub fn of(module: &Module) -> Self {
        let mut callees = Table::default();
        for (id, function) in module.functions.iter() {
            callees.push(if function.is_defined { Callee::Defined(id) } else { of_declaration(module, function) });
        }
        Self(callees)
    }

    pub fn at(&self, module: &Module, call: &Instruction) -> Callee {
        let Some(call) = call.as_call() else { return Callee::Fixed };
        let has_signature = |&callee: &FunctionId| call.signature == module.functions[callee].signature;
        module.direct_callee(call.callee).filter(has_signature).map_or(Callee::Fixed, |callee| self.0[callee])
    }
}

fn of_declaration(module: &Module, function: &Function) -> Callee {
    let name = str::from_utf8(&function.name).unwrap_or_default();
    let takes_pointer = function.parameters.first().is_some_and(|first| module.types.space(first.ty).is_some());
    let result = module.types.space(function.result);
    let has_pointer = result.is_some() || function.parameters.iter().any(|it| module.types.space(it.ty).is_some());
    let kind = if let Some(effect) = Effect::of(&module.types, function) {
        match effect {
            Effect::Copies => Some(Callee::Copies),
            Effect::Fills => Some(Callee::Fills),
            Effect::Lifetime | Effect::Hint | Effect::Traps => Some(Callee::Harmless),
            Effect::Passes | Effect::Moves if has_pointer && result.is_some() => Some(Callee::Passes),
            Effect::Computes | Effect::Passes => Some(Callee::Computes),
            // Another target's intrinsic becomes an import, whose other overloads nobody here knows.
            Effect::Unknown if Intrinsic::named(&function.name).is_none() => Some(Callee::Fixed),
            _ => None,
        }
    } else if Meaning::of(function).is_none() {
        return Callee::Fixed;
    } else if !has_pointer {
        return Callee::Computes;
    } else {
        let identifier = Name::of(name).identifier;
        match Friendly::of(identifier) {
            _ if ["vload", "printf"].iter().any(|word| identifier.contains(word)) => Some(Callee::Reads),
            Some(Friendly::Instruction(Builtin::Core(op), postfixes)) => match op {
                Op::GenericCastToPtrExplicit => {
                    postfixes.storage.map(|it| space::of(StorageClass(it))).or(result).map(Callee::Tests)
                }
                Op::GenericCastToPtr | Op::PtrCastToGeneric => Some(Callee::Tests(space::GENERIC)),
                Op::GenericPtrMemSemantics => Some(Callee::NamesFence(8)),
                _ => None,
            },
            _ => QUERIES.iter().find(|row| row.0 == identifier.trim_start_matches('_')).map(|row| row.1),
        }
    };
    let is_well_formed = |kind: &Callee| match kind {
        Callee::Passes | Callee::Tests(_) => takes_pointer && result.is_some(),
        Callee::NamesFence(_) => takes_pointer && module.types.scalar_bits(function.result) == 32,
        _ => true,
    };
    kind.filter(is_well_formed).unwrap_or(Callee::Overloaded)
}
