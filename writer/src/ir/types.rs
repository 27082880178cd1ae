use super::{Module, Name};
use crate::handle::handle;

handle!(TypeId);

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    /// The distance between two in an array, in bytes.
    pub size: u64,
    /// 0 for a type without a size.
    pub alignment: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Int(u32),
    Float(Float),
    /// With its address space.
    Pointer(u32),
    Vector(TypeId, u32),
    Array(TypeId, u64),
    Struct(Struct),
    Opaque(Name),
    Function {
        result: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    Target {
        name: String,
        types: Box<[TypeId]>,
        integers: Box<[u32]>,
    },
    Metadata,
    /// As LLVM spells it.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Half,
    /// `bfloat`.
    Brain,
    Single,
    Double,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Empty for a literal struct.
    pub name: Name,
    pub members: Box<[TypeId]>,
    pub offsets: Box<[u64]>,
    pub packed: bool,
}

impl Float {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Brain => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The stored bits of the significand.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::Brain => 7,
            Self::Half => 10,
            Self::Single => 23,
            Self::Double => 52,
        }
    }
}

impl Module {
    #[inline]
    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.types[ty].kind
    }

    /// The type of a vector's lanes; any other type is its own.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        match *self.kind(ty) {
            TypeKind::Vector(element, _) => element,
            _ => ty,
        }
    }

    /// `None` for what is no vector.
    #[inline]
    pub fn lanes(&self, ty: TypeId) -> Option<u32> {
        match *self.kind(ty) {
            TypeKind::Vector(_, lanes) => Some(lanes),
            _ => None,
        }
    }

    /// The width of a scalar, or of a vector's lanes. Other types have none: 0.
    pub fn scalar_bits(&self, ty: TypeId) -> u32 {
        match *self.kind(self.scalar(ty)) {
            TypeKind::Int(bits) => bits,
            TypeKind::Float(float) => float.bits(),
            TypeKind::Pointer(_) => self.pointer_bits,
            _ => 0,
        }
    }

    /// The number of a vector's or aggregate's members.
    pub fn member_count(&self, ty: TypeId) -> u64 {
        match self.kind(ty) {
            &TypeKind::Vector(_, lanes) => lanes.into(),
            &TypeKind::Array(_, length) => length,
            TypeKind::Struct(structure) => structure.members.len() as u64,
            _ => 0,
        }
    }

    /// The type of a vector's or aggregate's member, and its offset in bytes.
    pub fn member(&self, ty: TypeId, index: u64) -> (TypeId, u64) {
        match self.kind(ty) {
            TypeKind::Struct(structure) => (structure.members[index as usize], structure.offsets[index as usize]),
            &TypeKind::Vector(element, _) => (element, index.wrapping_mul(u64::from(self.scalar_bits(element) / 8))),
            &TypeKind::Array(element, _) => (element, index.wrapping_mul(self.types[element].size)),
            _ => (ty, 0),
        }
    }

    /// As LLVM's assembly language writes it, for messages.
    pub fn spell(&self, ty: TypeId) -> String {
        let list = |types: &[TypeId]| types.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>().join(", ");
        match self.kind(ty) {
            TypeKind::Void => "void".into(),
            TypeKind::Int(bits) => format!("i{bits}"),
            TypeKind::Float(Float::Half) => "half".into(),
            TypeKind::Float(Float::Brain) => "bfloat".into(),
            TypeKind::Float(Float::Single) => "float".into(),
            TypeKind::Float(Float::Double) => "double".into(),
            TypeKind::Pointer(0) => "ptr".into(),
            TypeKind::Pointer(space) => format!("ptr addrspace({space})"),
            &TypeKind::Vector(element, lanes) => format!("<{lanes} x {}>", self.spell(element)),
            &TypeKind::Array(element, length) => format!("[{length} x {}]", self.spell(element)),
            TypeKind::Struct(structure) if structure.name.is_empty() => format!("{{ {} }}", list(&structure.members)),
            TypeKind::Struct(Struct { name, .. }) | TypeKind::Opaque(name) => format!("%{}", super::display(name)),
            TypeKind::Function { result, parameters, .. } => format!("{} ({})", self.spell(*result), list(parameters)),
            TypeKind::Target { name, .. } => format!("target(\"{name}\")"),
            TypeKind::Metadata => "metadata".into(),
            TypeKind::Unsupported(spelling) => spelling.clone(),
        }
    }
}
