//! SPIR-V's types, interned.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spivot_common::spirv::{FPEncoding, Op, StorageClass};
use spivot_llvm::handle;
use spivot_llvm::handle::Table;
use spivot_llvm::room::{USUAL_ENTRIES, usual_map};

use super::{Id, Operand};

handle!(
    /// An interned type: equal types have equal handles.
    Ty
);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    Int(u32),
    Float(u32, Option<FPEncoding>),
    Vector(Ty, u32),
    Array(Ty, u64),
    /// An array whose length is a specialization constant.
    SpecializedArray(Ty, Id),
    Struct {
        name: Box<[u8]>,
        members: Box<[Ty]>,
        packed: bool,
    },
    /// Lowering only makes pointers to bytes; pointee inference gives them their real pointees.
    Pointer(StorageClass, Ty),
    /// The result, then the parameters.
    Function(Box<[Ty]>),
    /// Images, samplers, events, matrices and all other types, by their instruction.
    Other(Op, Box<[Operand]>),
}

impl Ty {
    pub const VOID: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const U8: Self = Self(2);
    pub const U16: Self = Self(3);
    pub const U32: Self = Self(4);
    pub const U64: Self = Self(5);
    pub const F16: Self = Self(6);
    pub const F32: Self = Self(7);
    pub const F64: Self = Self(8);
}

/// Among untyped pointers, this is the pointee of a pointer that really is typed, and points to bytes.
pub const TYPED_BYTES: Ty = Ty::VOID;

/// Longer vectors are not listed with their element, so that those lists stay short.
const USUAL_LANES: u32 = 16;

const WITHOUT_NULL: [Op; 6] =
    [Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage, Op::TypePipe, Op::TypePipeStorage, Op::TypeNamedBarrier];

#[derive(Clone, Debug)]
pub struct Types {
    all: Table<Ty, Type>,
    known: FxHashMap<Type, Ty>,
    /// Images and their kin, and the composites that hold any.
    without_null: FxHashSet<Ty>,
    scalar_bits: Table<Ty, u32>,
    /// The vectors of each type and the pointers to it, which are the types most often asked for.
    vectors: Table<Ty, SmallVec<[(u32, Ty); 2]>>,
    pointers: Table<Ty, SmallVec<[(StorageClass, Ty); 2]>>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            all: Table::with_capacity(USUAL_ENTRIES),
            known: usual_map(),
            without_null: FxHashSet::default(),
            scalar_bits: Table::with_capacity(USUAL_ENTRIES),
            vectors: Table::with_capacity(USUAL_ENTRIES),
            pointers: Table::with_capacity(USUAL_ENTRIES),
        };
        let (ints, floats) = ([8, 16, 32, 64].map(Type::Int), [16, 32, 64].map(|bits| Type::Float(bits, None)));
        for ty in [Type::Void, Type::Bool].into_iter().chain(ints).chain(floats) {
            types.intern(ty);
        }
        types
    }
}

impl std::ops::Index<Ty> for Types {
    type Output = Type;

    #[inline(always)]
    fn index(&self, ty: Ty) -> &Type {
        &self.all[ty]
    }
}

impl Types {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Ty, &Type)> {
        self.all.iter()
    }

    pub fn intern(&mut self, ty: Type) -> Ty {
        *self.known.entry(ty).or_insert_with_key(|ty| {
            let new = self.all.push(ty.clone());
            self.scalar_bits.push(match *ty {
                Type::Bool => 1,
                Type::Int(bits) | Type::Float(bits, _) => bits,
                Type::Vector(scalar, _) => self.scalar_bits[scalar],
                _ => 0,
            });
            self.vectors.push(SmallVec::new());
            self.pointers.push(SmallVec::new());
            match *ty {
                Type::Vector(scalar, lanes @ ..=USUAL_LANES) => self.vectors[scalar].push((lanes, new)),
                Type::Pointer(storage, pointee) => self.pointers[pointee].push((storage, new)),
                _ => {}
            }
            let lacks_null = match ty {
                Type::Other(op, _) => WITHOUT_NULL.contains(op),
                Type::Array(element, _) => self.without_null.contains(element),
                Type::Struct { members, .. } => members.iter().any(|member| self.without_null.contains(member)),
                _ => false,
            };
            if lacks_null {
                self.without_null.insert(new);
            }
            new
        })
    }

    pub fn has_null(&self, ty: Ty) -> bool {
        !self.without_null.contains(&ty)
    }

    /// An integer type, or for one bit the boolean type.
    #[inline]
    pub fn int(&mut self, bits: u32) -> Ty {
        match bits {
            1 => Ty::BOOL,
            8 => Ty::U8,
            16 => Ty::U16,
            32 => Ty::U32,
            64 => Ty::U64,
            _ => self.intern(Type::Int(bits)),
        }
    }

    /// A float type of IEEE 754.
    #[inline]
    pub fn float(&mut self, bits: u32) -> Ty {
        match bits {
            16 => Ty::F16,
            32 => Ty::F32,
            64 => Ty::F64,
            _ => self.intern(Type::Float(bits, None)),
        }
    }

    /// A vector type, or for one lane the scalar itself.
    #[inline]
    pub fn vector(&mut self, scalar: Ty, lanes: u32) -> Ty {
        if lanes == 1 { scalar } else { self.true_vector(scalar, lanes) }
    }

    fn true_vector(&mut self, scalar: Ty, lanes: u32) -> Ty {
        match self.vectors[scalar].iter().find(|known| known.0 == lanes) {
            Some(&(_, known)) => known,
            None => self.intern(Type::Vector(scalar, lanes)),
        }
    }

    /// `scalar`, with as many lanes as `shape` has.
    pub fn shaped_like(&mut self, scalar: Ty, shape: Ty) -> Ty {
        self.vector(scalar, self.lanes(shape))
    }

    /// An array of nothing is an empty struct.
    pub fn array(&mut self, element: Ty, length: u64) -> Ty {
        if length == 0 { self.tuple(&[]) } else { self.intern(Type::Array(element, length)) }
    }

    /// A struct with no name.
    pub fn tuple(&mut self, members: &[Ty]) -> Ty {
        self.intern(Type::Struct { name: Box::default(), members: members.into(), packed: false })
    }

    /// A pointer whose pointee is left to inference.
    pub fn pointer(&mut self, storage: StorageClass) -> Ty {
        self.typed_pointer(storage, Ty::U8)
    }

    #[inline(always)]
    pub fn typed_pointer(&mut self, storage: StorageClass, pointee: Ty) -> Ty {
        match self.pointers[pointee].iter().find(|known| known.0 == storage) {
            Some(&(_, known)) => known,
            None => self.intern(Type::Pointer(storage, pointee)),
        }
    }

    pub fn other(&mut self, op: Op, operands: &[Operand]) -> Ty {
        self.intern(Type::Other(op, operands.into()))
    }

    #[inline]
    pub fn scalar(&self, ty: Ty) -> Ty {
        match self[ty] {
            Type::Vector(scalar, _) => scalar,
            _ => ty,
        }
    }

    /// The number of a vector's lanes, or 1 for another type.
    #[inline]
    pub fn lanes(&self, ty: Ty) -> u32 {
        match self[ty] {
            Type::Vector(_, lanes) => lanes,
            _ => 1,
        }
    }

    /// The width of a boolean, integer or float, or of a vector's lanes. Other types have none: 0.
    #[inline]
    pub fn scalar_bits(&self, ty: Ty) -> u32 {
        self.scalar_bits[ty]
    }

    /// Whether it is an integer, or a vector of integers.
    pub fn is_int(&self, ty: Ty) -> bool {
        matches!(self[self.scalar(ty)], Type::Int(_))
    }

    pub fn is_float(&self, ty: Ty) -> bool {
        matches!(self[self.scalar(ty)], Type::Float(..))
    }

    /// The storage class of a pointer, or `None` for another type.
    #[inline(always)]
    pub fn storage(&self, ty: Ty) -> Option<StorageClass> {
        match self[ty] {
            Type::Pointer(storage, _) => Some(storage),
            _ => None,
        }
    }

    /// The number of a composite's members, or 0 for another type.
    pub fn member_count(&self, ty: Ty) -> u64 {
        match &self[ty] {
            &Type::Vector(_, lanes) => lanes.into(),
            &Type::Array(_, length) => length,
            Type::Struct { members, .. } => members.len() as u64,
            _ => 0,
        }
    }

    pub fn member(&self, ty: Ty, index: u32) -> Ty {
        match &self[ty] {
            &Type::Vector(element, _) | &Type::Array(element, _) | &Type::SpecializedArray(element, _) => element,
            Type::Struct { members, .. } => members[index as usize],
            _ => ty,
        }
    }
}
