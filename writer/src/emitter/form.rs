//! How an instruction of the code is laid out in SPIR-V.

use spivot_common::spirv::Op;

use crate::code::pseudo;

#[derive(Clone, Copy)]
pub struct Form {
    /// The bits in which SPIR-V's opcode differs from the code's.
    renaming: u16,
    /// An instruction that has a type also has a result.
    pub has_type: bool,
    pub has_result: bool,
    /// Whether a word that is no operand in the code follows the result: an instruction set or a storage class.
    pub has_prefix: bool,
    /// Typed pointers make the first operand of a variable or an access chain needless.
    pub skipped: u8,
    /// How many words come before the operands.
    pub head: u8,
}

const NO_RESULT: Form =
    Form { renaming: 0, has_type: false, has_result: false, has_prefix: false, skipped: 0, head: 1 };
const RESULT: Form = Form { has_result: true, head: 2, ..NO_RESULT };
const VALUE: Form = Form { has_type: true, head: 3, ..RESULT };
const PREFIXED: Form = Form { has_prefix: true, head: 4, ..VALUE };

/// The forms of the lower opcodes, which nearly all instructions have.
static USUAL: [Form; 256] = {
    let (mut forms, mut op) = ([NO_RESULT; 256], 0);
    while op < forms.len() {
        forms[op] = *Form::with_typed_pointers(Op(op as u16));
        op += 1;
    }
    forms
};

impl Form {
    /// `is_untyped` tells whether the result is an untyped pointer.
    #[inline(always)]
    pub fn of(op: Op, is_untyped: bool) -> &'static Self {
        match USUAL.get(usize::from(op.0)) {
            Some(form) if !is_untyped => form,
            _ => Self::of_rarer(op),
        }
    }

    fn of_rarer(op: Op) -> &'static Self {
        match op {
            Op::Variable => const { &PREFIXED.renamed(Op::Variable, Op::UntypedVariableKHR) },
            Op::PtrAccessChain => const { &VALUE.renamed(Op::PtrAccessChain, Op::UntypedPtrAccessChainKHR) },
            Op::InBoundsPtrAccessChain => {
                const { &VALUE.renamed(Op::InBoundsPtrAccessChain, Op::UntypedInBoundsPtrAccessChainKHR) }
            }
            _ => Self::with_typed_pointers(op),
        }
    }

    const fn with_typed_pointers(op: Op) -> &'static Self {
        match (op, op.results()) {
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) => &Form { skipped: 1, ..VALUE },
            (pseudo::OPENCL, _) => &PREFIXED,
            (Op::Variable, _) => &Form { skipped: 1, ..PREFIXED },
            (_, (true, _)) => &VALUE,
            (_, (_, true)) => &RESULT,
            _ => &NO_RESULT,
        }
    }

    const fn renamed(self, own: Op, spirv: Op) -> Self {
        Self { renaming: own.0 ^ spirv.0, ..self }
    }

    /// Gives SPIR-V's opcode for that of the code.
    #[inline(always)]
    pub fn op(&self, own: Op) -> Op {
        Op(own.0 ^ self.renaming)
    }

    #[inline(always)]
    pub fn length(&self, operands: usize) -> usize {
        usize::from(self.head) + operands - usize::from(self.skipped)
    }
}

#[cfg(test)]
mod tests {
    use spivot_common::spirv::grammar::OPCODE_LIMIT;

    use super::*;

    #[test]
    fn every_form_has_the_ids_that_the_grammar_lists() {
        for op in (0..OPCODE_LIMIT as u16).map(Op) {
            let form = Form::of(op, false);
            assert_eq!((form.has_type, form.has_result), op.results(), "{op:?}");
        }
    }
}
