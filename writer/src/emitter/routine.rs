//! Finds, on several threads, the instructions that the one pass in order need not look at.
//!
//! That pass writes each type and constant where it is first used, and notes what each opcode and enumerant needs. An
//! instruction is *routine* if earlier ones have used all that it does. Then only its result is left to number.

use spivot_common::spirv::grammar::OPCODE_LIMIT;
use spivot_common::spirv::{InstructionClass, Op, OperandKind};
use spivot_llvm::handle::Table;
use spivot_llvm::parallel;

use super::Emitter;
use super::form::Form;
use crate::code::{Code, Function, Id, Inst, Operand, Ty, pseudo};

#[derive(Clone, Copy)]
pub struct Routine {
    /// The length in words, or 0 if the instruction is not routine.
    length: u8,
    has_result: bool,
}

/// What one look at a function's body tells.
pub struct Overview {
    /// One for each position of the body.
    pub routines: Vec<Routine>,
    /// Each operand that [`is_lead`], with each opcode that has it.
    pub leads: Vec<(Id, Op)>,
}

/// Whether an operand is a variable, or may reach one.
pub fn is_lead(code: &Code, id: Id) -> bool {
    code[id].is_global && !code.is_plain_constant(id)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Acquaintance {
    New,
    Seen,
    SeenLead,
}

/// What the instructions of a run of functions have used so far.
struct Seen {
    ids: Table<Id, Acquaintance>,
    result_types: Table<Ty, bool>,
    /// Only those whose needs do not depend on their operands.
    ops: Vec<bool>,
    /// At first it is one that needs nothing.
    last_enumerant: (OperandKind, u32),
    /// Those of the present function.
    leads: Vec<(Id, Op)>,
}

impl Seen {
    /// Takes note of an operand that is new, a lead or a type. Tells whether it was seen before.
    #[cold]
    fn meet(&mut self, code: &Code, operand: Operand, op: Op) -> bool {
        if let Operand::Enum(kind, value) = operand {
            self.last_enumerant = (kind, value);
        }
        let Operand::Id(used) = operand else { return false };
        let is_known = self.ids[used] != Acquaintance::New;
        if is_known || is_lead(code, used) {
            self.ids[used] = Acquaintance::SeenLead;
            if self.leads.last() != Some(&(used, op)) {
                self.leads.push((used, op));
            }
        } else {
            self.ids[used] = Acquaintance::Seen;
        }
        is_known
    }
}

impl Emitter<'_> {
    /// Gives one for each function.
    pub fn overviews(&self) -> Vec<Overview> {
        let (code, size) = (&*self.code, |function: &Function| function.body.len());
        // Each run has a byte for every instruction of the module.
        let threads = parallel::threads_for_a_glance(code.len(), self.options.threads);
        let threads = parallel::threads_with_copies(code.len(), code.len() / 64, threads);
        let runs = parallel::map_runs(&code.functions, size, threads, |run| {
            let mut seen = Seen {
                ids: Table::filled(Acquaintance::New, code.len()),
                result_types: Table::filled(false, code.types.len()),
                ops: vec![false; OPCODE_LIMIT],
                last_enumerant: (OperandKind::MemoryAccess, 0),
                leads: Vec::new(),
            };
            run.iter().map(|function| self.overview(function, &mut seen)).collect::<Vec<_>>()
        });
        runs.into_iter().flatten().collect()
    }

    #[inline(never)]
    fn overview(&self, function: &Function, seen: &mut Seen) -> Overview {
        let mut routines = vec![Routine { length: 0, has_result: false }; function.body.len()];
        for (routine, &id) in routines.iter_mut().zip(&function.body) {
            if !matches!(self.code[id].op, pseudo::DEBUG_RECORD | Op::LoopMerge) {
                *routine = self.with_form(
                    id,
                    #[inline(always)]
                    |inst, form, operands| self.routine(id, inst, form, operands, seen),
                );
            }
        }
        let mut leads = std::mem::take(&mut seen.leads);
        leads.sort_unstable();
        leads.dedup();
        Overview { routines, leads }
    }

    #[inline(always)]
    fn routine(&self, id: Id, inst: Inst, form: &Form, operands: &[Operand], seen: &mut Seen) -> Routine {
        let op = form.op(inst.op);
        let mut is_routine = seen.ops.get(usize::from(op.0)) == Some(&true);
        if !is_routine && let Some(is_seen) = seen.ops.get_mut(usize::from(op.0)) {
            *is_seen = !op.is_of(InstructionClass::Atomic);
        }
        if form.has_type {
            is_routine &= std::mem::replace(&mut seen.result_types[inst.ty], true);
        }
        for &operand in &operands[form.skipped.into()..] {
            let is_seen = if let Operand::Id(used) = operand {
                seen.ids[used] == Acquaintance::Seen
            } else if let Operand::Enum(kind, value) = operand {
                seen.last_enumerant == (kind, value)
            } else {
                matches!(operand, Operand::Literal(_))
            };
            if !is_seen {
                is_routine &= seen.meet(self.code, operand, inst.op);
            }
        }
        if form.has_result {
            seen.ids[id] = Acquaintance::Seen;
        }
        let length = u8::try_from(form.length(operands.len())).ok().filter(|_| is_routine);
        Routine { length: length.unwrap_or(0), has_result: form.has_result }
    }

    /// Numbers the results of the routine instructions that a part of a body starts with. Gives how many they are, and
    /// their length in words.
    #[inline(never)]
    pub fn number_routines(&mut self, ids: &[Id], routines: &[Routine]) -> (usize, usize) {
        let (mut count, mut words, mut bound) = (0, 0, self.bound);
        for (&id, routine) in ids.iter().zip(routines) {
            if routine.length == 0 {
                break;
            }
            (count, words) = (count + 1, words + usize::from(routine.length));
            if routine.has_result && self.numbers[id] == 0 {
                self.numbers[id] = bound;
                bound += 1;
            }
        }
        self.bound = bound;
        (count, words)
    }
}
