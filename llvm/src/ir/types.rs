//! Types, with their sizes under the module's data layout.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Name;
use crate::handle::Table;
use crate::layout::{Aligned, DataLayout};
use crate::{Error, Result, handle};

handle!(TypeId);

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const BOOL: Self = Self(3);
    pub const I8: Self = Self(4);
    pub const I16: Self = Self(5);
    pub const I32: Self = Self(6);
    pub const I64: Self = Self(7);
}

/// The widest integer that LLVM has.
pub const MAX_INTEGER_BITS: u32 = 1 << 23;
/// The largest type that an attribute such as `byval` may name.
pub const MAX_PASSED_BYTES: u64 = u32::MAX as u64;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;
/// A larger type counts as one without a size, so that no offset in bits overflows.
const MAX_BYTES: u64 = 1 << 60;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    /// The distance in bytes between two elements of this type in an array.
    pub size: u64,
    /// 0 for a type without a size.
    pub alignment: u64,
    /// The offsets of a struct's members, in bytes.
    pub offsets: Box<[u64]>,
    /// How many levels of types it is made of.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Float(Float),
    /// A pointer, with its address space.
    Pointer(u32),
    Vector(TypeId, u32),
    Array(TypeId, u64),
    Struct(Struct),
    /// A struct whose members are unknown.
    Opaque(Struct),
    Function {
        result: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    Target(TargetType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
    X86Extended,
    DoubleDouble,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: Name,
    pub members: Box<[TypeId]>,
    pub packed: bool,
    /// 0 for a literal struct. Any other struct equals only itself, and has a number of its own here.
    pub identity: u32,
}

/// `target("name", types..., integers...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: String,
    pub types: Box<[TypeId]>,
    pub integers: Box<[u32]>,
}

impl Float {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X86Extended => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }

    /// The stored bits of the significand.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::BFloat => 7,
            Self::Half => 10,
            Self::Single => 23,
            Self::Double | Self::DoubleDouble => 52,
            Self::X86Extended => 64,
            Self::Quad => 112,
        }
    }

    #[inline]
    pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
        let all =
            [Self::Single, Self::Double, Self::Half, Self::BFloat, Self::Quad, Self::X86Extended, Self::DoubleDouble];
        all.into_iter().find(|float| float.keyword() == keyword)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Single => "float",
            Self::Double => "double",
            Self::Quad => "fp128",
            Self::X86Extended => "x86_fp80",
            Self::DoubleDouble => "ppc_fp128",
        }
    }
}

impl TypeKind {
    /// The types that it is made of.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            &Self::Vector(element, _) | &Self::Array(element, _) => (Some(element), &[]),
            Self::Struct(structure) => (None, &structure.members),
            Self::Function { result, parameters, .. } => (Some(*result), parameters),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut TypeId> {
        let (first, rest): (_, &mut [TypeId]) = match self {
            Self::Vector(element, _) | Self::Array(element, _) => (Some(element), &mut []),
            Self::Struct(structure) => (None, &mut structure.members),
            Self::Function { result, parameters, .. } => (Some(result), parameters),
            Self::Target(target) => (None, &mut target.types),
            _ => (None, &mut []),
        };
        first.into_iter().chain(rest)
    }
}

#[derive(Clone, Debug)]
pub struct Types {
    table: Table<TypeId, Type>,
    known: FxHashMap<TypeKind, TypeId>,
    layout: DataLayout,
    /// The width of `size_t`.
    pub pointer_bits: u32,
}

impl Default for Types {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    #[inline(always)]
    fn index(&self, ty: TypeId) -> &Type {
        &self.table[ty]
    }
}

impl Types {
    pub(super) fn with_capacity(count: usize) -> Self {
        let mut types = Self {
            table: Table::with_capacity(count),
            known: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher),
            layout: DataLayout::default(),
            pointer_bits: 64,
        };
        let integers = [1, 8, 16, 32, 64].map(TypeKind::Int);
        for kind in [TypeKind::Void, TypeKind::Label, TypeKind::Metadata].into_iter().chain(integers) {
            types.intern(kind);
        }
        types
    }

    pub fn all(&self) -> &Table<TypeId, Type> {
        &self.table
    }

    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Lays out all types anew.
    pub fn set_layout(&mut self, layout: DataLayout) {
        self.pointer_bits = layout.pointer(0).bits;
        self.layout = layout;
        for ty in self.table.handles() {
            let kind = std::mem::replace(&mut self.table[ty].kind, TypeKind::Void);
            self.table[ty] = self.laid_out(kind);
        }
    }

    pub fn find(&self, kind: &TypeKind) -> Option<TypeId> {
        self.known.get(kind).copied()
    }

    /// Interns a type that is known to be valid, without the checks of [`Self::add`].
    pub fn intern(&mut self, kind: TypeKind) -> TypeId {
        self.find(&kind).unwrap_or_else(|| {
            let id = self.table.push(self.laid_out(kind.clone()));
            self.known.insert(kind, id);
            id
        })
    }

    /// Interns a kind if LLVM allows it.
    pub fn add(&mut self, kind: TypeKind) -> Result<TypeId> {
        let is_member = |&ty: &TypeId| {
            !matches!(
                self.kind(ty),
                TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function { .. }
            )
        };
        let is_passed =
            |&ty: &TypeId| self.is_data(ty) || matches!(self.kind(ty), TypeKind::Metadata | TypeKind::Token);
        let (holds, rule) = match &kind {
            TypeKind::Int(bits) => ((1..=MAX_INTEGER_BITS).contains(bits), "no integer has this width"),
            &TypeKind::Pointer(space) => (space <= MAX_ADDRESS_SPACE, "no address space has this number"),
            &TypeKind::Vector(element, lanes) => (
                lanes > 0 && matches!(self.kind(element), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_)),
                "a vector holds one or more numbers, booleans or pointers",
            ),
            TypeKind::Array(element, _) => (is_member(element), "an array cannot hold this type"),
            TypeKind::Struct(structure) => {
                (structure.members.iter().all(is_member), "a struct cannot hold void or a function")
            }
            TypeKind::Function { result, parameters, .. } => (
                (*result == TypeId::VOID || *result != TypeId::METADATA && is_passed(result))
                    && parameters.iter().all(is_passed),
                "a function cannot take or return this type",
            ),
            _ => (true, ""),
        };
        if holds { Ok(self.intern(kind)) } else { Err(Error::invalid(rule)) }
    }

    /// A number for [`Struct::identity`] that no struct has yet.
    pub fn new_identity(&self) -> u32 {
        self.table.len() as u32
    }

    /// Turns a type into a pointer where it stands. Equal types then have different handles, so only printing and
    /// encoding may follow.
    pub(crate) fn replace_by_pointer(&mut self, ty: TypeId, space: u32) {
        self.table[ty].kind = TypeKind::Pointer(space);
    }

    fn laid_out(&self, kind: TypeKind) -> Type {
        let mut offsets = Vec::new();
        let (size, alignment) = self
            .measure(&kind, &mut offsets, Aligned::AsNeeded)
            .filter(|&(size, _)| size <= MAX_BYTES)
            .unwrap_or((0, 0));
        if let TypeKind::Struct(structure) = &kind {
            offsets.resize(structure.members.len(), 0);
        }
        let depth = kind.parts().map(|part| self[part].depth + 1).max().unwrap_or(0);
        Type { kind, size, alignment, offsets: offsets.into(), depth }
    }

    /// Gives the alignment that an `alloca` has if its text states none.
    pub(crate) fn preferred_alignment(&self, mut ty: TypeId) -> u64 {
        while let TypeKind::Array(element, _) = *self.kind(ty) {
            ty = element;
        }
        match self.kind(ty) {
            TypeKind::Struct(_) => {
                self[ty].alignment.max(self.layout.aggregate_alignments[Aligned::AsPreferred as usize])
            }
            kind => self.measure(kind, &mut Vec::new(), Aligned::AsPreferred).map_or(1, |(_, alignment)| alignment),
        }
    }

    /// Gives the size and the alignment.
    fn measure(&self, kind: &TypeKind, offsets: &mut Vec<u64>, aligned: Aligned) -> Option<(u64, u64)> {
        let layout = &self.layout;
        let padded = |bits: u64, alignment: u64| Some((bits.div_ceil(8).next_multiple_of(alignment), alignment));
        let pointer =
            |space| padded(layout.pointer(space).bits.into(), layout.pointer(space).alignments[aligned as usize]);
        match kind {
            &TypeKind::Int(bits) => padded(bits.into(), layout.integer_alignment(bits.into(), aligned)),
            TypeKind::Float(float) => padded(float.bits().into(), layout.float_alignment(float.bits().into(), aligned)),
            &TypeKind::Pointer(space) => pointer(space),
            TypeKind::Target(target) if target.name.starts_with("spirv.") => pointer(0),
            &TypeKind::Vector(element, lanes) => {
                let lane_bits = match *self.kind(element) {
                    TypeKind::Pointer(space) => layout.pointer(space).bits,
                    _ => self.scalar_bits(element),
                };
                let bits = u64::from(lane_bits) * u64::from(lanes);
                padded(bits, layout.vector_alignment(bits, self[element].alignment, aligned))
            }
            &TypeKind::Array(element, length) if self.is_sized(element) => {
                Some((self[element].size.checked_mul(length)?, self[element].alignment))
            }
            TypeKind::Struct(structure) => {
                let (mut end, mut widest) = (0u64, 1);
                for &member in &structure.members {
                    let alignment = Some(self[member].alignment).filter(|&alignment| alignment != 0)?;
                    let alignment = if structure.packed { 1 } else { alignment };
                    let offset = end.checked_next_multiple_of(alignment)?;
                    offsets.push(offset);
                    (end, widest) = (offset.checked_add(self[member].size)?, widest.max(alignment));
                }
                let alignment =
                    if structure.packed { 1 } else { widest.max(layout.aggregate_alignments[aligned as usize]) };
                Some((end.checked_next_multiple_of(alignment)?, alignment))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.table[ty].kind
    }

    #[inline(always)]
    pub fn is_sized(&self, ty: TypeId) -> bool {
        self.table[ty].alignment != 0
    }

    /// Whether an ordinary value can have this type.
    #[inline]
    pub fn is_data(&self, ty: TypeId) -> bool {
        self.is_sized(ty) || matches!(self.kind(ty), TypeKind::Target(_))
    }

    /// The type of a vector's lanes; any other type is its own.
    #[inline(always)]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        match *self.kind(ty) {
            TypeKind::Vector(element, _) => element,
            _ => ty,
        }
    }

    #[inline(always)]
    pub fn scalar_kind(&self, ty: TypeId) -> &TypeKind {
        self.kind(self.scalar(ty))
    }

    /// The number of a vector's lanes, or `None` for another type.
    #[inline(always)]
    pub fn lanes(&self, ty: TypeId) -> Option<u32> {
        match *self.kind(ty) {
            TypeKind::Vector(_, lanes) => Some(lanes),
            _ => None,
        }
    }

    /// The address space of a pointer, or `None` for another type.
    #[inline(always)]
    pub fn space(&self, ty: TypeId) -> Option<u32> {
        match *self.kind(ty) {
            TypeKind::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// The width of a scalar, or of a vector's lanes. Other types have none: 0.
    #[inline]
    pub fn scalar_bits(&self, ty: TypeId) -> u32 {
        match *self.scalar_kind(ty) {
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
    #[inline]
    pub fn member(&self, ty: TypeId, index: u64) -> (TypeId, u64) {
        match self.kind(ty) {
            TypeKind::Struct(structure) => (structure.members[index as usize], self[ty].offsets[index as usize]),
            &TypeKind::Vector(element, _) => (element, index.wrapping_mul(u64::from(self.scalar_bits(element) / 8))),
            &TypeKind::Array(element, _) => (element, index.wrapping_mul(self[element].size)),
            _ => (ty, 0),
        }
    }

    /// The result, the parameters, and whether more may follow. `None` for what is no function type.
    #[inline]
    pub fn signature(&self, ty: TypeId) -> Option<(TypeId, &[TypeId], bool)> {
        match self.kind(ty) {
            TypeKind::Function { result, parameters, variadic } => Some((*result, parameters, *variadic)),
            _ => None,
        }
    }
}
