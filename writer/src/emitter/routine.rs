//! Finds, on several threads, the instructions that the one pass in order need not look at.
//!
//! That pass writes each type and constant where it is first used, and notes what each opcode and enumerant needs. An
//! instruction is *routine* if earlier ones have used all that it does. Then only its result is left to number.

use spivot_common::spirv::{InstructionClass, Op, OperandKind};
use spivot_llvm::handle::Table;
use spivot_llvm::parallel;

use super::Emitter;
use crate::code::{Function, Id, Operand, Ty, pseudo};

#[derive(Clone, Copy)]
pub struct Routine {
    /// The length in words, or 0 if the instruction is not routine.
    length: u8,
    has_result: bool,
}

impl Routine {
    pub const NONE: Self = Self { length: 0, has_result: false };
}

/// What the instructions of a run of functions have used so far.
struct Seen {
    ids: Table<Id, bool>,
    result_types: Table<Ty, bool>,
    /// Only those whose needs do not depend on their operands.
    ops: Vec<bool>,
    last_enumerant: Option<(OperandKind, u32)>,
}

impl Emitter<'_> {
    /// A list for each function, by the positions of its body. Without threads, the search would cost more than it
    /// saves, and the lists are empty.
    pub fn routines(&self) -> Vec<Vec<Routine>> {
        let (code, size) = (&*self.code, |function: &Function| function.body.len());
        if parallel::threads_for(code.len(), self.options.threads) == 1 {
            return vec![Vec::new(); code.functions.len()];
        }
        // Each thread has a byte for every instruction of the module.
        let threads = parallel::threads_with_copies(code.len(), code.len() / 64, self.options.threads);
        let runs = parallel::map_runs(&code.functions, size, threads, |run| {
            let (ids, result_types) = (Table::filled(false, code.len()), Table::filled(false, code.types.len()));
            let mut seen = Seen { ids, result_types, ops: vec![false; 1 << u16::BITS], last_enumerant: None };
            let of_body = |function: &Function| function.body.iter().map(|&id| self.routine(id, &mut seen)).collect();
            run.iter().map(of_body).collect::<Vec<_>>()
        });
        runs.into_iter().flatten().collect()
    }

    #[inline]
    fn routine(&self, id: Id, seen: &mut Seen) -> Routine {
        let (inst, operands) = (&self.code[id], self.code.operands(id));
        if inst.op == pseudo::DEBUG_RECORD || inst.op == Op::LoopMerge {
            return Routine::NONE;
        }
        let form = self.form(inst);
        let mut is_routine = seen.ops[usize::from(form.op.0)];
        if !is_routine {
            seen.ops[usize::from(form.op.0)] = !form.op.is_of(InstructionClass::Atomic);
        }
        if form.has_type {
            is_routine &= std::mem::replace(&mut seen.result_types[inst.ty], true);
        }
        for &operand in &operands[form.skipped..] {
            is_routine &= match operand {
                Operand::Id(used) => std::mem::replace(&mut seen.ids[used], true),
                Operand::Literal(_) => true,
                Operand::Enum(kind, value) => seen.last_enumerant.replace((kind, value)) == Some((kind, value)),
                Operand::Type(_) => false,
            };
        }
        seen.ids[id] = form.has_result;
        let length = u8::try_from(form.length(operands.len())).ok().filter(|_| is_routine);
        Routine { length: length.unwrap_or(0), has_result: form.has_result }
    }

    /// Gives the length of a routine instruction, whose result then has a number.
    #[inline]
    pub fn number_routine(&mut self, id: Id, routine: Routine) -> Option<usize> {
        if routine.length != 0 && routine.has_result && self.number(id).is_none() {
            self.assign(id);
        }
        (routine.length != 0).then_some(routine.length.into())
    }
}
