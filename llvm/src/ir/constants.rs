//! Constants. Each has one form: an aggregate of zeros is `Null`, and an array of ordinary numbers is `Data`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::{FunctionId, Instruction, Module, Name, Opcode, TypeId, TypeKind, Types, Value, VariableId};
use crate::handle;
use crate::handle::{Handle, found};

handle!(ConstantId);

/// The 64-bit parts of a number, from the least significant.
pub type Limbs = SmallVec<[u64; 2]>;

/// Marks a lane of a shuffle's mask that picks nothing.
pub const UNDEFINED_LANE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
    /// How many levels of constants it is made of.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// A scalar integer or float, in just as many limbs as its type needs.
    Bits(Limbs),
    /// A null pointer or an all-zero vector, aggregate or target type.
    Null,
    /// `undef` or `poison`.
    Undefined {
        is_poison: bool,
    },
    Aggregate(Box<[ConstantId]>),
    /// An array or vector of numbers of 8, 16, 32 or 64 bits, as little-endian bytes.
    Data(Box<[u8]>),
    Variable(VariableId),
    Function(FunctionId),
    /// An alias, by its position. Only a module that is loaded with all its detail names one.
    Alias(u32),
    Expression(Box<Instruction>),
    Asm(Box<Asm>),
    /// A block's address, or another constant that only CPUs have.
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asm {
    pub signature: TypeId,
    pub text: Name,
    pub constraints: Name,
    pub side_effects: bool,
}

impl ConstantKind {
    /// The constants that it is made of.
    pub fn parts(&self) -> impl Iterator<Item = ConstantId> {
        let (members, operands): (&[ConstantId], &[Value]) = match self {
            Self::Aggregate(members) => (members, &[]),
            Self::Expression(expression) => (&[], &expression.operands),
            _ => (&[], &[]),
        };
        members.iter().copied().chain(operands.iter().filter_map(|operand| operand.constant()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Constants(IndexSet<Constant, FxBuildHasher>);

impl std::ops::Index<ConstantId> for Constants {
    type Output = Constant;

    #[inline]
    fn index(&self, constant: ConstantId) -> &Constant {
        found(self.0.get_index(constant.index()))
    }
}

impl Constants {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self(IndexSet::with_capacity_and_hasher(count, FxBuildHasher))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (ConstantId, &Constant)> {
        self.0.iter().enumerate().map(|(index, constant)| (ConstantId::from_index(index), constant))
    }

    /// Interns a constant that is already in its canonical form.
    pub fn intern(&mut self, ty: TypeId, kind: ConstantKind) -> ConstantId {
        let has_parts = matches!(kind, ConstantKind::Aggregate(_) | ConstantKind::Expression(_));
        let depth = if has_parts { kind.parts().map(|part| self[part].depth + 1).max().unwrap_or(0) } else { 0 };
        ConstantId::from_index(self.0.insert_full(Constant { ty, kind, depth }).0)
    }

    /// A scalar integer or float with these bits, truncated or extended with zeros.
    pub fn number(&mut self, types: &Types, ty: TypeId, limbs: &[u64]) -> ConstantId {
        let bits = types.scalar_bits(ty);
        if (1..=64).contains(&bits) {
            let number = limbs.first().map_or(0, |low| low & u64::MAX >> (64 - bits));
            return self.intern(ty, ConstantKind::Bits(Limbs::from_buf_and_len([number, 0], 1)));
        }
        let mut own: Limbs = smallvec![0; bits.div_ceil(64) as usize];
        for (own, &given) in own.iter_mut().zip(limbs) {
            *own = given;
        }
        if let Some(last) = own.last_mut() {
            *last &= u64::MAX >> (bits.wrapping_neg() % 64);
        }
        self.intern(ty, ConstantKind::Bits(own))
    }

    pub fn null(&mut self, types: &Types, ty: TypeId) -> ConstantId {
        match types.kind(ty) {
            TypeKind::Int(_) | TypeKind::Float(_) => self.number(types, ty, &[]),
            _ => self.intern(ty, ConstantKind::Null),
        }
    }

    pub fn poison(&mut self, ty: TypeId) -> ConstantId {
        self.intern(ty, ConstantKind::Undefined { is_poison: true })
    }

    pub fn data(&mut self, ty: TypeId, bytes: Vec<u8>) -> ConstantId {
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        self.intern(ty, if is_zero { ConstantKind::Null } else { ConstantKind::Data(bytes.into()) })
    }

    /// A vector, array or struct. `None` if the members do not match the type.
    pub fn aggregate(&mut self, types: &Types, ty: TypeId, members: &[ConstantId]) -> Option<ConstantId> {
        let is_composite = matches!(types.kind(ty), TypeKind::Vector(..) | TypeKind::Array(..) | TypeKind::Struct(_));
        let fits = |(index, &member): (u64, &ConstantId)| {
            self[member].ty == types.member(ty, index).0 && !matches!(self[member].kind, ConstantKind::Asm(_))
        };
        if !is_composite || types.member_count(ty) != members.len() as u64 || !(0..).zip(members).all(fits) {
            return None;
        }
        if members.iter().all(|&member| self.is_zero(member)) {
            return Some(self.intern(ty, ConstantKind::Null));
        }
        let first = &self[members[0]].kind;
        if matches!(first, ConstantKind::Undefined { .. }) && members.iter().all(|&member| self[member].kind == *first)
        {
            return Some(self.intern(ty, first.clone()));
        }
        let bytes = data_width(types, ty).and_then(|width| {
            members.iter().try_fold(Vec::with_capacity(width * members.len()), |mut bytes, &member| {
                let ConstantKind::Bits(limbs) = &self[member].kind else { return None };
                bytes.extend_from_slice(&limbs[0].to_le_bytes()[..width]);
                Some(bytes)
            })
        });
        Some(self.intern(
            ty,
            bytes.map_or_else(|| ConstantKind::Aggregate(members.into()), |it| ConstantKind::Data(it.into())),
        ))
    }

    /// A member of a vector, array or struct that is no expression. The index must be in range.
    pub fn member(&mut self, types: &Types, whole: ConstantId, index: u64) -> Option<ConstantId> {
        let ty = types.member(self[whole].ty, index).0;
        Some(match &self[whole].kind {
            ConstantKind::Null => self.null(types, ty),
            undefined @ ConstantKind::Undefined { .. } => self.intern(ty, undefined.clone()),
            ConstantKind::Aggregate(members) => members[index as usize],
            ConstantKind::Data(bytes) => {
                let width = types.scalar_bits(ty) as usize / 8;
                let bits = little_endian(&bytes[index as usize * width..][..width]);
                self.number(types, ty, &[bits])
            }
            _ => return None,
        })
    }

    pub fn is_zero(&self, constant: ConstantId) -> bool {
        match &self[constant].kind {
            ConstantKind::Bits(limbs) => limbs.iter().all(|&limb| limb == 0),
            kind => *kind == ConstantKind::Null,
        }
    }

    /// The bits of a scalar constant that fits 64 bits.
    #[inline]
    pub fn integer(&self, constant: ConstantId) -> Option<u64> {
        match &self[constant].kind {
            ConstantKind::Bits(limbs) if limbs[1..].iter().all(|&limb| limb == 0) => Some(limbs[0]),
            _ => None,
        }
    }

    /// A lane of a vector of `i32`, as a shuffle's mask has it. `None` if the lane is no plain number.
    pub fn mask_lane(&self, mask: ConstantId, lane: u32) -> Option<u32> {
        match &self[mask].kind {
            ConstantKind::Null => Some(0),
            ConstantKind::Undefined { .. } => Some(UNDEFINED_LANE),
            ConstantKind::Bits(limbs) => Some(limbs[0] as u32),
            ConstantKind::Data(bytes) => Some(little_endian(bytes.get(4 * lane as usize..)?.get(..4)?) as u32),
            ConstantKind::Aggregate(lanes) => self.mask_lane(*lanes.get(lane as usize)?, 0),
            _ => None,
        }
    }
}

/// The bytes of each element, if constants of this type can be `Data`.
pub fn data_width(types: &Types, ty: TypeId) -> Option<usize> {
    let (&TypeKind::Vector(element, _) | &TypeKind::Array(element, _)) = types.kind(ty) else { return None };
    let is_number = matches!(types.kind(element), TypeKind::Int(_) | TypeKind::Float(_));
    let bits = types.scalar_bits(element);
    (is_number && matches!(bits, 8 | 16 | 32 | 64)).then_some(bits as usize / 8)
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Module {
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&ConstantKind> {
        value.constant().map(|constant| &self.constants[constant].kind)
    }

    /// The bits of a scalar constant that fits 64 bits.
    #[inline]
    pub fn integer(&self, value: Value) -> Option<u64> {
        self.constants.integer(value.constant()?)
    }

    /// The same, sign-extended; a wider constant is truncated.
    pub fn signed_integer(&self, value: Value) -> Option<i64> {
        let constant = &self.constants[value.constant()?];
        match (&constant.kind, self.types.kind(constant.ty)) {
            (ConstantKind::Bits(limbs), &TypeKind::Int(bits)) => {
                let unused = 64u32.saturating_sub(bits);
                Some((limbs[0] << unused) as i64 >> unused)
            }
            _ => None,
        }
    }

    /// The lanes that the mask of a valid shuffle picks.
    pub fn shuffle_mask(&self, mask: Value) -> impl Iterator<Item = u32> {
        mask.constant().into_iter().flat_map(move |mask| {
            let lanes = self.types.lanes(self.constants[mask].ty).unwrap_or(0);
            (0..lanes).map(move |lane| self.constants.mask_lane(mask, lane).unwrap_or(UNDEFINED_LANE))
        })
    }

    /// The global that a constant points into, through casts and offsets.
    #[inline]
    pub fn underlying_global(&self, mut value: Value) -> Option<&ConstantKind> {
        loop {
            match self.constant(value)? {
                global @ (ConstantKind::Variable(_) | ConstantKind::Function(_)) => return Some(global),
                ConstantKind::Expression(step)
                    if matches!(step.opcode, Opcode::Cast(_) | Opcode::ElementPointer { .. }) =>
                {
                    value = step.operands[0];
                }
                _ => return None,
            }
        }
    }

    /// The function that a callee names, through casts.
    #[inline]
    pub fn direct_callee(&self, callee: Value) -> Option<FunctionId> {
        match self.underlying_global(callee)? {
            &ConstantKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The text, up to its NUL, of the string variable that a constant points to.
    pub fn c_string(&self, pointer: Value) -> Option<&[u8]> {
        let &ConstantKind::Variable(variable) = self.underlying_global(pointer)? else { return None };
        match &self.constants[self.variables[variable].initializer?].kind {
            ConstantKind::Data(bytes) => bytes.split(|&byte| byte == 0).next(),
            ConstantKind::Null => Some(b""),
            _ => None,
        }
    }
}
