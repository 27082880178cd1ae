//! How an instruction of the code is laid out in SPIR-V.

use spivot_common::spirv::Op;
use spivot_common::spirv::grammar::OPCODE_LIMIT;

use crate::code::pseudo;

pub struct Form {
    /// SPIR-V's opcode, where it is another than the code's.
    renamed: Option<Op>,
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
    Form { renamed: None, has_type: false, has_result: false, has_prefix: false, skipped: 0, head: 1 };
const RESULT: Form = Form { has_result: true, head: 2, ..NO_RESULT };
const VALUE: Form = Form { has_type: true, head: 3, ..RESULT };
const PREFIXED: Form = Form { has_prefix: true, head: 4, ..VALUE };

/// The first three are by the number of ids before the operands.
static FORMS: [Form; 5] = [NO_RESULT, RESULT, VALUE, Form { skipped: 1, ..VALUE }, Form { skipped: 1, ..PREFIXED }];

/// Each opcode's position in `FORMS`.
static FORM_OF_OPCODE: [u8; OPCODE_LIMIT] = {
    let (mut forms, mut op) = ([0; OPCODE_LIMIT], 0);
    while op < OPCODE_LIMIT {
        forms[op] = match (Op(op as u16), Op(op as u16).results()) {
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) => 3,
            (Op::Variable, _) => 4,
            (_, (has_type, has_result)) => has_type as u8 + has_result as u8,
        };
        op += 1;
    }
    forms
};

impl Form {
    /// `is_untyped` tells whether the result is an untyped pointer.
    #[inline(always)]
    pub fn of(op: Op, is_untyped: bool) -> &'static Self {
        match FORM_OF_OPCODE.get(usize::from(op.0)) {
            Some(&position) if !is_untyped => &FORMS[usize::from(position)],
            _ => Self::of_rarer(op),
        }
    }

    fn of_rarer(op: Op) -> &'static Self {
        match op {
            pseudo::OPENCL => &Form { renamed: Some(Op::ExtInst), ..PREFIXED },
            Op::Variable => &Form { renamed: Some(Op::UntypedVariableKHR), ..PREFIXED },
            Op::PtrAccessChain => &Form { renamed: Some(Op::UntypedPtrAccessChainKHR), ..VALUE },
            Op::InBoundsPtrAccessChain => &Form { renamed: Some(Op::UntypedInBoundsPtrAccessChainKHR), ..VALUE },
            _ => &FORMS[FORM_OF_OPCODE.get(usize::from(op.0)).map_or(0, |&position| position.into())],
        }
    }

    /// Gives SPIR-V's opcode for that of the code.
    #[inline(always)]
    pub fn op(&self, own: Op) -> Op {
        self.renamed.unwrap_or(own)
    }

    #[inline(always)]
    pub fn length(&self, operands: usize) -> usize {
        usize::from(self.head) + operands - usize::from(self.skipped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_has_the_ids_that_the_grammar_lists() {
        for op in (0..OPCODE_LIMIT as u16).map(Op) {
            let form = Form::of(op, false);
            assert_eq!((form.has_type, form.has_result), op.results(), "{op:?}");
        }
    }
}
