//! Finds what in a body is a builtin, and what of its operands decides its code.

use rustc_hash::FxHashMap;
use spivot_common::mangle;
use spivot_common::registry::{Friendly, Instruction as Builtin};
use spivot_common::spirv::grammar::Category;
use spivot_common::spirv::{ClOp, OperandKind};
use spivot_llvm::ir::{
    Body, Cast, ConstantKind, Flags, FloatOp, Function, FunctionId, Instruction, Module, Opcode, TypeId, Value,
};

/// One use of a builtin. Equal ones share their code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Site {
    /// `None` for `frem`, which not every back end computes exactly.
    pub callee: Option<FunctionId>,
    pub result: TypeId,
    pub operands: Vec<Argument>,
    pub is_approximate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A scope, a memory order, a literal, an axis, or a string for `printf`.
    Constant(Value),
    Passed(TypeId),
}

/// Maps each declaration of a builtin to its instruction or variable. The reader's other functions have none.
pub type Meanings = FxHashMap<FunctionId, Option<Friendly>>;

pub fn meanings(module: &Module) -> Meanings {
    let declarations = module.functions.iter().filter(|(_, it)| it.is_declaration() && !it.is_intrinsic());
    let meaning = |(id, function): (FunctionId, &Function)| {
        let friendly = Friendly::of(mangle::identifier(str::from_utf8(&function.name).ok()?));
        (friendly.is_some() || function.is_on_demand).then_some((id, friendly))
    };
    declarations.filter_map(meaning).collect()
}

/// The arguments of a call, or the operands of any other instruction.
pub fn arguments(instruction: &Instruction) -> &[Value] {
    &instruction.operands[usize::from(matches!(instruction.opcode, Opcode::Call { .. }))..]
}

impl Site {
    pub fn of(module: &Module, meanings: &Meanings, function: &Function, instruction: &Instruction) -> Option<Self> {
        let (callee, meaning) = match instruction.opcode {
            Opcode::Call { .. } => {
                let callee = module.direct_callee(instruction.operands[0])?;
                (Some(callee), *meanings.get(&callee)?)
            }
            Opcode::Float(FloatOp::Rem) => (None, None),
            _ => return None,
        };
        let constant = |index: usize, value: Value| match meaning? {
            Friendly::Instruction(Builtin::Std(ClOp::printf), _) => start_of_variable(module, &function.body, value),
            Friendly::Instruction(builtin, _) => {
                let kind = builtin.operands().get(index)?.kind;
                let decides = kind.category() != Category::Id
                    || [OperandKind::IdScope, OperandKind::IdMemorySemantics].contains(&kind);
                module.integer(value).filter(|_| decides).map(|_| value)
            }
            Friendly::Variable(..) => module.integer(value).map(|_| value),
        };
        let operands = arguments(instruction).iter().enumerate().map(|(index, &value)| {
            constant(index, value).map_or(Argument::Passed(module.type_in(function, value)), Argument::Constant)
        });
        let is_approximate = instruction.flags.contains(Flags::APPROXIMATE);
        Some(Self { callee, result: instruction.ty, operands: operands.collect(), is_approximate })
    }
}

/// The variable at whose first byte a pointer is.
fn start_of_variable(module: &Module, body: &Body, mut pointer: Value) -> Option<Value> {
    let is_zero = |index: &Value| index.constant().is_some_and(|index| module.constants.is_zero(index));
    loop {
        let step = match (pointer, module.constant(pointer)) {
            (_, Some(ConstantKind::Variable(_))) => return Some(pointer),
            (_, Some(ConstantKind::Expression(step))) => step,
            (Value::Instruction(position), _) => &body[position],
            _ => return None,
        };
        pointer = match step.opcode {
            Opcode::Cast(Cast::BitCast | Cast::AddrSpaceCast) => step.operands[0],
            Opcode::ElementPointer { .. } if step.operands[1..].iter().all(is_zero) => step.operands[0],
            _ => return None,
        };
    }
}
