//! How each LLVM type is held as a value, and how in memory.

use spivot_common::consumer::{Extension, Feature};
use spivot_common::conventions::{space, spirv_side};
use spivot_common::spirv::{Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir;
use spivot_llvm::ir::{Float, TypeId, TypeKind};
use spivot_passes::for_spirv::DefaultSpace;

use super::ModuleLowerer;
use crate::builder::{Int, MAX_INT_BITS};
use crate::code::{Operands, Ty, Type};

/// Bounds the code for one operation, which grows with the lanes.
const MAX_LANES: u32 = 4096;
const CORE_LANE_COUNTS: [u32; 5] = [2, 3, 4, 8, 16];

#[derive(Clone, Copy)]
pub struct Representation {
    pub value: Ty,
    /// Has the size of the LLVM type, and its members at their offsets.
    pub memory: Ty,
    /// The alignment that a driver gives `memory`.
    pub alignment: u64,
    /// One load or store moves the value.
    pub is_regular: bool,
    /// The members of `memory` have the indices of the LLVM type's.
    pub is_indexable: bool,
    /// One operation computes on the value, and need not go lane by lane.
    pub is_whole: bool,
}

impl Representation {
    fn regular(ty: Ty, alignment: u64) -> Self {
        Self { value: ty, memory: ty, alignment, is_regular: true, is_indexable: true, is_whole: true }
    }
}

impl ModuleLowerer<'_, '_> {
    #[inline(always)]
    pub fn value_type(&mut self, ty: TypeId) -> Result<Ty> {
        Ok(self.representation(ty)?.value)
    }

    pub fn memory_type(&mut self, ty: TypeId) -> Result<Ty> {
        Ok(self.representation(ty)?.memory)
    }

    #[inline(always)]
    pub fn representation(&mut self, ty: TypeId) -> Result<Representation> {
        // Giving what is stored, and not what the call gives, lets the caller load only the fields that it needs.
        if self.state.representations[ty].is_none() {
            self.store_representation(ty)?;
        }
        Ok(self.state.representations[ty].expect("the type has been represented"))
    }

    #[cold]
    fn store_representation(&mut self, ty: TypeId) -> Result<()> {
        self.state.representations[ty] = Some(self.represent(ty)?);
        Ok(())
    }

    /// The storage class that an address space stands for at the module's boundary.
    pub fn declared_storage(&self, space: u32) -> Result<StorageClass> {
        let usm = [Extension::SPV_INTEL_usm_storage_classes, Extension::SPV_ALTERA_usm_storage_classes];
        let has_usm = usm.into_iter().any(|extension| self.allows(extension));
        Ok(match spirv_side(space::STORAGE_CLASSES, space) {
            // Pointers to inputs only ever point to private copies.
            Some(StorageClass::Input | StorageClass::Private) => StorageClass::Function,
            Some(StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA) if !has_usm => {
                StorageClass::CrossWorkgroup
            }
            // The pass `address-spaces` has given every other pointer a space of its own.
            Some(StorageClass::Generic) if self.builder.target.lacks(Feature::GenericSpace) => {
                StorageClass::CrossWorkgroup
            }
            Some(StorageClass::CodeSectionINTEL) if !self.allows(Extension::SPV_INTEL_function_pointers) => {
                StorageClass::Function
            }
            Some(storage) if storage != StorageClass::Output => storage,
            _ => {
                return Err(Error::unsupported(format!("address space {space} has no storage class in SPIR-V"))
                    .with_help("use 0 (private), 1 (global), 2 (constant), 3 (local) or 4 (generic)"));
            }
        })
    }

    pub fn storage(&self, space: u32) -> Result<StorageClass> {
        let declared = self.declared_storage(space)?;
        let is_flat = declared == StorageClass::Function && self.state.default_space == DefaultSpace::Generic;
        Ok(if is_flat { StorageClass::Generic } else { declared })
    }

    fn represent(&mut self, ty: TypeId) -> Result<Representation> {
        let module = self.module;
        let ir::Type { ref kind, size, alignment, .. } = module.types[ty];
        let pointer_size = u64::from(module.types.pointer_bits / 8);
        let unknown = || Error::unsupported(format!("SPIR-V has no type for `{}`", module.types.spell(ty)));
        Ok(match *kind {
            TypeKind::Token if self.allows(Extension::SPV_INTEL_token_type) => {
                Representation::regular(self.builder.code.types.other(Op::TypeTokenINTEL, &[]), 1)
            }
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => {
                Representation::regular(Ty::VOID, 1)
            }
            TypeKind::Float(Float::Quad | Float::X86Extended | Float::DoubleDouble) => return Err(unknown()),
            TypeKind::Array(..) | TypeKind::Struct(_) if alignment == 0 => {
                return Err(Error::unsupported(format!(
                    "`{}` has no size, or one that is too large",
                    module.types.spell(ty)
                )));
            }
            TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(_) | TypeKind::Pointer(_)
                if 8 * size != module.types.scalar_bits(ty).into() =>
            {
                let message =
                    format!("the data layout gives `{}` {size} bytes, which SPIR-V cannot", module.types.spell(ty));
                return Err(Error::unsupported(message).with_help("compile with the target's own data layout"));
            }
            TypeKind::Int(bits) if bits > MAX_INT_BITS && !self.builder.is_exact(bits) => {
                return Err(Error::limit(format!("`i{bits}` is wider than the limit of {MAX_INT_BITS} bits")));
            }
            TypeKind::Int(bits) => {
                let value = self.builder.int_type(Int::scalar(bits));
                match bits {
                    8 | 16 | 32 | 64 => Representation::regular(value, size),
                    _ if self.builder.is_exact(bits) => Representation::regular(value, alignment),
                    _ => self.irregular(value, size, alignment),
                }
            }
            TypeKind::Float(float) => Representation::regular(self.builder.float_type(float), size),
            TypeKind::Pointer(space) => {
                let storage = self.storage(space)?;
                Representation::regular(self.builder.code.types.pointer(storage), pointer_size)
            }
            TypeKind::Vector(element, lanes) => self.represent_vector(ty, element, lanes)?,
            TypeKind::Array(element, length) => {
                let element = self.representation(element)?;
                Representation {
                    value: self.builder.code.types.array(element.value, length),
                    memory: self.builder.code.types.array(element.memory, length),
                    alignment: if length == 0 { 1 } else { element.alignment },
                    is_regular: element.is_regular || length == 0,
                    is_indexable: length != 0,
                    is_whole: true,
                }
            }
            TypeKind::Struct(ref structure) => self.represent_struct(ty, structure)?,
            TypeKind::Opaque(ir::Struct { ref name, .. }) => {
                let name: Operands =
                    crate::code::string_operands(name.split(|&byte| byte == 0).next().unwrap_or(b"")).collect();
                Representation::regular(self.builder.code.types.other(Op::TypeOpaque, &name), 1)
            }
            TypeKind::Function { result, ref parameters, .. } => {
                let types = [result].into_iter().chain(parameters.iter().copied()).map(|one| self.value_type(one));
                let signature = Type::Function(types.collect::<Result<_>>()?);
                Representation::regular(self.builder.code.types.intern(signature), 1)
            }
            TypeKind::Target(ir::TargetType { ref name, ref types, ref integers }) => {
                let target_type = self.target_type(name, types, integers)?;
                Representation::regular(target_type.ok_or_else(unknown)?, pointer_size)
            }
        })
    }

    /// Memory holds plain words.
    fn irregular(&mut self, value: Ty, size: u64, alignment: u64) -> Representation {
        let word_size = 1 << (size | alignment | 8).trailing_zeros();
        let word = self.builder.code.types.int(8 * word_size as u32);
        let memory = if size == word_size { word } else { self.builder.code.types.array(word, size / word_size) };
        Representation { value, memory, alignment: word_size, is_regular: false, is_indexable: false, is_whole: true }
    }

    fn represent_vector(&mut self, ty: TypeId, element: TypeId, lanes: u32) -> Result<Representation> {
        if lanes > MAX_LANES {
            return Err(Error::limit(format!("a vector has {lanes} lanes, more than the limit of {MAX_LANES}")));
        }
        let ir::Type { size, alignment, .. } = self.module.types[ty];
        let lane_size = self.module.types[element].size;
        let lane = self.representation(element)?;
        let long_vectors = [Extension::SPV_EXT_long_vector, Extension::SPV_INTEL_vector_compute];
        let is_native = self.builder.code.types.scalar_bits(lane.value) != 0
            && lanes > 1
            && (CORE_LANE_COUNTS.contains(&lanes) || long_vectors.into_iter().any(|one| self.allows(one)));
        let value = if is_native || lanes == 1 {
            self.builder.code.types.vector(lane.value, lanes)
        } else {
            self.builder.code.types.array(lane.value, lanes.into())
        };
        let fills_bytes = u64::from(self.module.types.scalar_bits(element)) == 8 * lane_size;
        // A data layout may give a vector another size than SPIR-V does, and memory then holds an array.
        let has_own_size = !fills_bytes || size == lane_size * u64::from(lanes.next_power_of_two());
        let representation = if lane.is_regular && is_native && has_own_size {
            Representation { is_indexable: fills_bytes, ..Representation::regular(value, size) }
        } else if lane.is_regular && lanes == 1 && size == lane_size {
            Representation { is_indexable: false, ..lane }
        } else if lane.is_regular && fills_bytes {
            let memory = self.builder.code.types.array(lane.memory, size / lane_size);
            Representation { value, memory, is_regular: memory == value, ..lane }
        } else {
            self.irregular(value, size, alignment)
        };
        // No operation is needed on vectors of more than 64-bit lanes, even where they exist.
        Ok(Representation { is_whole: is_native && self.module.types.scalar_bits(element) <= 64, ..representation })
    }

    fn represent_struct(&mut self, ty: TypeId, structure: &ir::Struct) -> Result<Representation> {
        let ir::Type { size, ref offsets, .. } = self.module.types[ty];
        let members: Vec<_> = structure.members.iter().map(|&one| self.representation(one)).collect::<Result<_>>()?;
        let (mut end, mut alignment, mut is_natural) = (0u64, 1, true);
        for ((member, &ty), &offset) in members.iter().zip(&structure.members).zip(offsets) {
            let member_alignment = if structure.packed { 1 } else { member.alignment.max(1) };
            is_natural &= end.next_multiple_of(member_alignment) == offset;
            (end, alignment) = (offset + self.module.types[ty].size, alignment.max(member_alignment));
        }
        is_natural &= end.next_multiple_of(alignment) == size;

        let name = structure.name.clone();
        let memory = if is_natural {
            Type::Struct { name, members: members.iter().map(|one| one.memory).collect(), packed: structure.packed }
        } else {
            let slot = |slot| match slot {
                Field::Member(index) => members[index].memory,
                Field::Padding(bytes) => self.builder.code.types.array(Ty::U8, bytes),
            };
            Type::Struct { name, members: padded(&self.module.types, ty).map(slot).collect(), packed: true }
        };
        let memory = self.builder.code.types.intern(memory);
        let is_regular = is_natural && members.iter().all(|member| member.is_regular);
        let values: Vec<_> = members.iter().map(|member| member.value).collect();
        Ok(Representation {
            value: if is_regular { memory } else { self.builder.code.types.tuple(&values) },
            memory,
            alignment: if is_natural { alignment } else { 1 },
            is_regular,
            is_indexable: is_natural,
            is_whole: true,
        })
    }
}

pub enum Field {
    Member(usize),
    Padding(u64),
}

/// The members of a struct, with the gaps before, between and after them.
pub fn padded(types: &ir::Types, structure: TypeId) -> impl Iterator<Item = Field> {
    let ir::Type { size, ref offsets, .. } = types[structure];
    (0..offsets.len()).flat_map(move |index| {
        let (member, offset) = types.member(structure, index as u64);
        let gap = offsets.get(index + 1).unwrap_or(&size) - offset - types[member].size;
        [Field::Member(index)].into_iter().chain((gap != 0).then_some(Field::Padding(gap)))
    })
}
