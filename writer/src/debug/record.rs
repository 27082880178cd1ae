//! What SPIR-V can keep of a debug record: one value, which may be a constant, and an expression over it.

use smallvec::SmallVec;
use spivot_llvm::ir::{ConstantId, ConstantKind, Module, TypeKind, Value};

use super::expression::Argument;

/// A constant that only a record names. It becomes 32-bit integers, so that it cannot change what the code needs.
#[derive(Default)]
pub struct Bits {
    pub width: u32,
    pub words: [u32; 16],
}

impl Bits {
    /// Gives the bits of a number, a null pointer, or a vector of numbers that is short enough.
    pub fn of(module: &Module, value: Value) -> Option<Self> {
        let constant = &module.constants[value.constant()?];
        let (lanes, lane_bits) = (module.types.lanes(constant.ty), module.types.scalar_bits(constant.ty));
        let mut bits = Self { width: lane_bits.checked_mul(lanes.unwrap_or(1))?, ..Self::default() };
        let has_pointers = lanes.is_some() && matches!(module.types.scalar_kind(constant.ty), TypeKind::Pointer(_));
        if has_pointers || !(1..=32 * bits.words.len() as u32).contains(&bits.width) {
            return None;
        }
        let mut place = |start: u32, width: u32, limbs: &[u64]| {
            for bit in (0..width).filter(|bit| limbs[*bit as usize / 64] >> (bit % 64) & 1 != 0) {
                bits.words[(start + bit) as usize / 32] |= 1 << ((start + bit) % 32);
            }
        };
        match &constant.kind {
            ConstantKind::Null => {}
            ConstantKind::Bits(limbs) => place(0, lane_bits, limbs),
            ConstantKind::Data(bytes) => {
                (0..).zip(bytes).for_each(|(index, &byte)| place(8 * index, 8, &[byte.into()]))
            }
            ConstantKind::Aggregate(members) => {
                for (index, &member) in (0..).zip::<&[ConstantId]>(members) {
                    let ConstantKind::Bits(limbs) = &module.constants[member].kind else { return None };
                    place(index * lane_bits, lane_bits, limbs);
                }
            }
            _ => return None,
        }
        Some(bits)
    }
}

fn small_constant(module: &Module, value: Value) -> Option<u64> {
    let bits = Bits::of(module, value).filter(|bits| bits.width <= 64)?;
    Some(u64::from(bits.words[1]) << 32 | u64::from(bits.words[0]))
}

/// The one operand that stays a value. Small constants among several move into the expression.
pub fn principal_value(module: &Module, operands: &[Value]) -> Option<Value> {
    let is_principal = |&value: &Value| operands.len() == 1 || small_constant(module, value).is_none();
    operands.iter().copied().find(is_principal).or(operands.first().copied())
}

/// `None` if more than one operand would have to stay a value.
pub fn arguments(module: &Module, operands: &[Value], principal: Value) -> Option<SmallVec<[Argument; 2]>> {
    let argument = |&operand: &Value| {
        if operand == principal {
            Some(Argument::TheValue)
        } else {
            small_constant(module, operand).map(Argument::Constant)
        }
    };
    operands.iter().map(argument).collect()
}
