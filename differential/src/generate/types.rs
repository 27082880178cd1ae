//! The LLVM types that programs use, and values of them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Half,
    Brain,
    Single,
    Double,
}

impl Float {
    pub fn bits(self) -> u32 {
        match self {
            Float::Half | Float::Brain => 16,
            Float::Single => 32,
            Float::Double => 64,
        }
    }

    pub fn fraction_bits(self) -> u32 {
        match self {
            Float::Half => 10,
            Float::Brain => 7,
            Float::Single => 23,
            Float::Double => 52,
        }
    }

    pub fn exponent_bits(self) -> u32 {
        self.bits() - self.fraction_bits() - 1
    }

    pub fn bias(self) -> u64 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn infinity(self) -> u64 {
        ((1 << self.exponent_bits()) - 1) << self.fraction_bits()
    }

    pub fn quiet_nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    /// The IR literal of the number with these bits.
    pub fn literal(self, bits: u64) -> String {
        match self {
            Float::Half => format!("0xH{bits:04X}"),
            Float::Brain => format!("0xR{bits:04X}"),
            Float::Double => format!("0x{bits:016X}"),
            // IR spells a float as the equal double. A conversion by the processor would quiet a NaN.
            Float::Single if f32::from_bits(bits as u32).is_nan() => {
                Float::Double.literal(bits >> 31 << 63 | Float::Double.infinity() | (bits & 0x7F_FFFF) << 29)
            }
            Float::Single => Float::Double.literal(f64::from(f32::from_bits(bits as u32)).to_bits()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int(u32),
    Float(Float),
    Pointer { space: u32 },
    Vector(u32, Box<Type>),
    Array(u32, Box<Type>),
    Struct { fields: Vec<Type>, packed: bool },
}

pub const I1: Type = Type::Int(1);
pub const I8: Type = Type::Int(8);
pub const I32: Type = Type::Int(32);
pub const I64: Type = Type::Int(64);

impl Type {
    pub fn times(&self, lanes: u32) -> Type {
        Type::Vector(lanes, Box::new(self.element().clone()))
    }

    pub fn array(&self, length: u32) -> Type {
        Type::Array(length, Box::new(self.clone()))
    }

    pub fn pair(first: &Type, second: &Type) -> Type {
        Type::Struct { fields: vec![first.clone(), second.clone()], packed: false }
    }

    /// The type of a vector's lanes; any other type is its own element.
    pub fn element(&self) -> &Type {
        match self {
            Type::Vector(_, element) => element,
            scalar => scalar,
        }
    }

    pub fn lanes(&self) -> u32 {
        match self {
            Type::Vector(lanes, _) => *lanes,
            _ => 1,
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Type::Vector(..))
    }

    /// The scalar or vector of the same shape with another element.
    pub fn of(&self, element: Type) -> Type {
        if self.is_vector() { element.times(self.lanes()) } else { element }
    }

    pub fn float(&self) -> Option<Float> {
        match self.element() {
            Type::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// The bits in one lane of a scalar or vector.
    pub fn width(&self) -> u32 {
        match self.element() {
            Type::Int(bits) => *bits,
            Type::Float(float) => float.bits(),
            Type::Pointer { .. } => 64,
            aggregate => unreachable!("{aggregate} has no width"),
        }
    }

    pub fn bits(&self) -> u32 {
        self.width() * self.lanes()
    }

    pub fn as_int(&self) -> Type {
        self.of(Type::Int(self.width()))
    }

    /// The members of an array or structure.
    pub fn members(&self) -> Option<Vec<Type>> {
        match self {
            Type::Array(length, element) => Some(vec![(**element).clone(); *length as usize]),
            Type::Struct { fields, .. } => Some(fields.clone()),
            _ => None,
        }
    }

    /// A number of bytes that holds the type under the device's data layout and under the host's.
    pub fn room(&self) -> u32 {
        match self.members() {
            Some(members) => {
                members.len() as u32 * members.iter().map(Type::room).max().unwrap_or(0).next_power_of_two()
            }
            None => (self.width().next_power_of_two().max(8) / 8 * self.lanes()).next_power_of_two(),
        }
        .max(match self {
            Type::Array(0, element) => element.room(),
            _ => 0,
        })
    }

    /// A literal of this aggregate or vector type.
    pub fn enclose(&self, members: &[impl fmt::Display]) -> String {
        let members = list(members);
        match self {
            Type::Vector(..) => format!("<{members}>"),
            Type::Array(..) => format!("[{members}]"),
            Type::Struct { packed: true, .. } => format!("<{{ {members} }}>"),
            _ => format!("{{ {members} }}"),
        }
    }

    pub fn value(&self, text: impl ToString) -> Value {
        Value { ty: self.clone(), text: text.to_string() }
    }

    /// A constant with this literal in every lane.
    pub fn splat(&self, literal: impl fmt::Display) -> Value {
        match self {
            Type::Vector(_, element) => self.value(format!("splat ({element} {literal})")),
            _ => self.value(literal),
        }
    }

    pub fn zero(&self) -> Value {
        self.value("zeroinitializer")
    }

    pub fn poison(&self) -> Value {
        self.value("poison")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Float(Float::Half) => out.write_str("half"),
            Type::Float(Float::Brain) => out.write_str("bfloat"),
            Type::Float(Float::Single) => out.write_str("float"),
            Type::Float(Float::Double) => out.write_str("double"),
            Type::Pointer { space: 0 } => out.write_str("ptr"),
            Type::Pointer { space } => write!(out, "ptr addrspace({space})"),
            Type::Vector(lanes, element) => write!(out, "<{lanes} x {element}>"),
            Type::Array(length, element) => write!(out, "[{length} x {element}]"),
            Type::Struct { fields, .. } => out.write_str(&self.enclose(fields)),
        }
    }
}

/// A register or a constant. It prints as a typed operand.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub text: String,
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.text)
    }
}

pub fn list(items: &[impl fmt::Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
