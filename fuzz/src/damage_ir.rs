//! Changes to a decoded module, each of which may break a rule of LLVM's verifier.

use fastrand::Rng;
use spivot_llvm::ir::{AttributesId, Cast, ConstantId, Linkage, Module, Opcode, Ordering, TypeId, Value};

/// Makes one change. `None` if the module has no place for the one that was drawn.
pub fn damage_ir(module: &mut Module, random: &mut Rng) -> Option<()> {
    let any_attributes = AttributesId(random.u32(..module.attributes.len() as u32));
    let any_type = TypeId(random.u32(TypeId::BOOL.0..module.types.all().len() as u32));
    let any_constant = ConstantId(random.choice(0..module.constants.len() as u32)?);
    let any_ordering = Ordering::from_code(random.u64(..7))?;
    let id = random.choice(module.functions.handles().collect::<Vec<_>>())?;
    let function = &mut module.functions[id];
    if !function.is_defined || random.u8(..16) == 0 {
        match random.u8(..3) {
            0 => function.linkage = Linkage::from_code(random.u64(..20))?,
            1 => function.attributes = any_attributes,
            _ => random.choice(module.variables.items_mut())?.initializer = Some(any_constant),
        }
        return Some(());
    }
    let body = &mut function.body;
    let values: Vec<_> = body.iter().filter(|(_, it)| it.ty != TypeId::VOID).map(|(id, _)| Value::from(id)).collect();
    let any_value = match random.u8(..4) {
        0 => Value::Constant(any_constant),
        1 => Value::Parameter(random.choice(0..function.parameters.len() as u32)?),
        _ => random.choice(values)?,
    };
    let any_block = Value::Block(random.choice(body.blocks.handles())?);
    let instruction = random.choice(body.all_mut()).filter(|it| !it.opcode.is_debug_record())?;
    match (random.u8(..3), &mut instruction.opcode) {
        (0, Opcode::Cast(cast)) => *cast = Cast::from_code(random.u64(..13))?,
        (0, Opcode::Call { attributes, .. }) => *attributes = any_attributes,
        (0, Opcode::ElementPointer { source: ty } | Opcode::Alloca { content: ty, .. }) => *ty = any_type,
        (
            0,
            Opcode::Load(access) | Opcode::Store(access) | Opcode::Fence(access) | Opcode::ReadModifyWrite(access, _),
        ) => {
            access.ordering = any_ordering;
        }
        (0, Opcode::CompareExchange { failure, .. }) => *failure = any_ordering,
        (1, Opcode::Cast(_) | Opcode::Load(_) | Opcode::Phi) => instruction.ty = any_type,
        _ => match random.choice(&mut instruction.operands)? {
            operand @ Value::Block(_) => *operand = any_block,
            Value::Index(index) => *index = random.u32(..6),
            Value::Metadata(_) => return None,
            operand => *operand = any_value,
        },
    }
    Some(())
}
