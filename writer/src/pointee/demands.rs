//! What each instruction demands of its pointer operands.

use spivot_common::spirv::Op;

use crate::code::{Code, Id, Operand, Ty, Type, pseudo};

#[derive(Clone, Copy)]
pub enum Demand {
    /// It points to this type, or is untyped.
    Accesses(Ty),
    /// It points to the type of this value, or is untyped.
    Holds(Id),
    /// It points to this type, even among untyped pointers.
    Exactly(Ty),
    /// It has the pointee of this pointer.
    Like(Id),
}

#[inline(always)]
pub fn is_pointer(code: &Code, id: Id) -> bool {
    code.types.storage(code.ty(id)).is_some()
}

/// A null or undefined pointer, which exists in every type.
pub fn is_polymorphic(code: &Code, id: Id) -> bool {
    matches!(code[id].op, Op::ConstantNull | Op::Undef | Op::PoisonKHR)
}

/// Gives the function type of inline assembly, or of a pointer to a function.
fn signature_of(code: &Code, callee: Id) -> Ty {
    match (code[callee].op, &code.types[code.ty(callee)]) {
        (Op::AsmINTEL | pseudo::POINTER_TO, _) => code.type_operand(callee),
        (_, &Type::Pointer(_, signature)) => signature,
        _ => Ty::VOID,
    }
}

/// For the lower opcodes, whether an instruction that gives a number demands nothing, and whether any other does not.
/// Most instructions of optimised code are such, and a table tells them from the others with one branch.
static ONLY_COMPUTES: [[bool; 2]; 256] = {
    const fn is_between(op: Op, first: Op, last: Op) -> bool {
        first.0 <= op.0 && op.0 <= last.0
    }
    let (mut table, mut op) = ([[false; 2]; 256], Op(0));
    while (op.0 as usize) < table.len() {
        let always = matches!(op, pseudo::OPENCL | Op::VectorShuffle | Op::CompositeExtract)
            || matches!(op, Op::Label | Op::Branch | Op::BranchConditional | Op::Return)
            || is_between(op, Op::SampledImage, Op::ImageQuerySamples)
            || is_between(op, Op::ConvertFToU, Op::FConvert)
            || is_between(op, Op::SNegate, Op::LogicalNot)
            || is_between(op, Op::IEqual, Op::Not);
        table[op.0 as usize] = [always || matches!(op, Op::Phi | Op::Select | Op::CompositeInsert), always];
        op.0 += 1;
    }
    table
};

#[inline(always)]
fn only_computes(code: &Code, id: Id) -> bool {
    let row = ONLY_COMPUTES.get(usize::from(code[id].op.0));
    row.is_some_and(|row| row[usize::from(code.types.scalar_bits(code.ty(id)) == 0)])
}

/// Calls `demand` with the position and the id of each operand that has one. `function` is the one that holds the
/// instruction.
#[inline(always)]
pub fn for_each(code: &Code, function: Option<Id>, id: Id, mut demand: impl FnMut(usize, Id, Demand)) {
    match (code[id].op, code.operands(id)) {
        (Op::Load, &[Operand::Id(pointer), ..]) => demand(0, pointer, Demand::Holds(id)),
        (Op::Store, &[Operand::Id(pointer), Operand::Id(value), ..]) => demand(0, pointer, Demand::Holds(value)),
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[Operand::Type(source), Operand::Id(base), ..]) => {
            let steps_over_pointers = code.types.storage(source).is_some();
            demand(1, base, if steps_over_pointers { Demand::Like(id) } else { Demand::Accesses(source) });
        }
        _ if only_computes(code, id) => {}
        _ => of_rarer(code, function, id, |position, it| demand(position, code.id_operand(id, position), it)),
    }
}

#[inline(never)]
fn of_rarer(code: &Code, function: Option<Id>, id: Id, mut demand: impl FnMut(usize, Demand)) {
    let operand = |position| code.id_operand(id, position);
    let pointers = || {
        let is_pointer = |operand: &Operand| matches!(*operand, Operand::Id(used) if is_pointer(code, used));
        code.operands(id)
            .iter()
            .enumerate()
            .filter(move |(_, operand)| is_pointer(operand))
            .map(|(position, _)| position)
    };
    match code[id].op {
        Op::PredicatedStoreINTEL => demand(0, Demand::Holds(operand(1))),
        Op::AtomicStore => demand(0, Demand::Holds(operand(3))),
        Op::AtomicFlagTestAndSet | Op::AtomicFlagClear => demand(0, Demand::Accesses(Ty::U32)),
        Op::PredicatedLoadINTEL | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            demand(0, Demand::Holds(id))
        }
        op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => demand(0, Demand::Holds(id)),
        pseudo::POINTER_TO => demand(0, Demand::Exactly(code.type_operand(id))),
        Op::Phi
        | Op::Select
        | Op::CopyObject
        | Op::FreezeKHR
        | Op::PtrCastToGeneric
        | Op::GenericCastToPtr
        | Op::GenericCastToPtrExplicit
        | Op::PtrCastToCrossWorkgroupALTERA
        | Op::CrossWorkgroupCastToPtrALTERA
        | Op::FPGARegALTERA
            if is_pointer(code, id) =>
        {
            for position in pointers() {
                demand(position, Demand::Like(id));
            }
        }
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::CopyMemory => demand(1, Demand::Like(operand(0))),
        Op::FunctionCall => {
            let mut parameters = None;
            for position in pointers().skip_while(|&position| position == 0) {
                let parameters = parameters.get_or_insert_with(|| &code.function(operand(0)).parameters);
                demand(position, Demand::Like(parameters[position - 1]));
            }
        }
        Op::ReturnValue => {
            pointers().zip(function).for_each(|(position, function)| demand(position, Demand::Like(function)))
        }
        Op::CompositeInsert if let Type::Pointer(_, pointee) = code.types[code.types.scalar(code.ty(id))] => {
            demand(0, Demand::Exactly(pointee));
        }
        // Pointers inside aggregates, and those of signatures that are only types, point to bytes.
        Op::CompositeInsert
        | Op::CompositeConstruct
        | Op::ConstantComposite
        | Op::SpecConstantComposite
        | Op::Variable => {
            for position in pointers() {
                demand(position, Demand::Accesses(Ty::U8));
            }
        }
        Op::AsmCallINTEL | Op::FunctionPointerCallINTEL
            if let Type::Function(types) = &code.types[signature_of(code, operand(0))] =>
        {
            for (position, &ty) in types.iter().enumerate().skip(1) {
                if let Type::Pointer(_, pointee) = code.types[ty] {
                    demand(
                        position,
                        if pointee == Ty::U8 { Demand::Accesses(pointee) } else { Demand::Exactly(pointee) },
                    );
                }
            }
        }
        _ => {}
    }
}
