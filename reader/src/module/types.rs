//! Types. LLVM's pointers are opaque, so what they point to is kept here.

use rustc_hash::FxHashSet;
use spivot_common::conventions::vendors::amd;
use spivot_common::conventions::{llvm_side, space};
use spivot_common::registry::Image;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{AccessQualifier, AddressingModel, Decoration, FPEncoding, Op, StorageClass, limits};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{Float, TypeId};

use super::{ModuleReader, Slot};

/// An unnamed struct whose spelling has more parts than this is printed by number.
const LITERAL_STRUCT_PARTS: u32 = 256;

#[derive(Clone, Default)]
pub struct Types<'a> {
    /// Whether any is a cooperative matrix.
    pub has_matrices: bool,
    table: Vec<TypeInfo<'a>>,
    members: Vec<Id>,
    literal_structs: FxHashSet<TypeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeInfo<'a> {
    pub id: Id,
    pub llvm: TypeId,
    pub kind: TypeKind<'a>,
    depth: u16,
    /// How many types LLVM's text spells out for this one.
    parts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind<'a> {
    Void,
    Bool,
    Int {
        bits: u32,
    },
    /// LLVM has no 8-bit floats, so they are `i8`.
    Float {
        bits: u32,
        encoding: Option<FPEncoding>,
    },
    Vector {
        element: Id,
        count: u32,
    },
    Array {
        element: Id,
        count: u64,
    },
    /// [`ModuleReader::members`] gives its members.
    Struct {
        first: u32,
        count: u32,
    },
    Opaque {
        name: &'a [u8],
    },
    /// An untyped pointer has no pointee. A pointee is unchecked, and may lead back to the pointer.
    Pointer {
        storage: StorageClass,
        pointee: Option<Id>,
    },
    Function {
        result: Id,
        parameters: &'a [Id],
    },
    Image(Image),
    SampledImage {
        image: Id,
    },
    Pipe {
        access: AccessQualifier,
    },
    CooperativeMatrix {
        element: Id,
    },
    /// A sampler, event, queue or the like, by the opcode that declares it.
    Handle(Op),
}

impl TypeKind<'_> {
    /// Whether explicit SIMD code can ask for the index of such a value.
    pub fn is_surface(self) -> bool {
        matches!(self, Self::Image(_) | Self::Handle(Op::TypeSampler | Op::TypeBufferSurfaceINTEL))
    }
}

impl<'a> ModuleReader<'_, 'a> {
    #[inline(always)]
    pub fn type_info(&self, id: Id) -> Result<&TypeInfo<'a>> {
        match self.global_slot(id) {
            Slot::Type(index, _) => Ok(&self.state.types.table[index as usize]),
            _ => Err(not_a(id, "type")),
        }
    }

    /// The type that the id declares.
    #[inline]
    pub fn ty(&self, id: Id) -> Result<TypeInfo<'a>> {
        self.type_info(id).copied()
    }

    #[inline]
    pub fn llvm_type(&self, id: Id) -> Result<TypeId> {
        if let Slot::Type(_, llvm) = self.global_slot(id) { Ok(llvm) } else { Err(not_a(id, "type")) }
    }

    /// Gives what the value with this id points to.
    #[inline]
    pub fn pointee_of(&self, value: Id) -> Result<TypeInfo<'a>> {
        if let Slot::Type(index, _) = self.global_slot(self.layout.entry(value).ty)
            && let TypeKind::Pointer { pointee: Some(pointee), .. } = self.state.types.table[index as usize].kind
        {
            return self.type_info(pointee).copied();
        }
        self.pointee(self.type_of(value)?)
    }

    /// The type of the value with this id.
    #[inline]
    pub fn type_of(&self, value: Id) -> Result<TypeInfo<'a>> {
        self.ty(self.layout.entry(value).ty).map_err(|_| not_a(value, "value"))
    }

    /// The component type of a vector, or else the type itself.
    pub fn scalar(&self, ty: TypeInfo<'a>) -> Result<TypeInfo<'a>> {
        if let TypeKind::Vector { element, .. } = ty.kind { self.ty(element) } else { Ok(ty) }
    }

    /// What a pointer type, or each lane of a vector of pointers, points to.
    pub fn pointee(&self, pointer: TypeInfo<'a>) -> Result<TypeInfo<'a>> {
        match self.scalar(pointer)?.kind {
            TypeKind::Pointer { pointee: Some(pointee), .. } => self.ty(pointee),
            _ => Err(not_a(pointer.id, "typed pointer type")),
        }
    }

    /// The member types of a struct; none for another type.
    pub fn members(&self, ty: TypeInfo<'a>) -> &[Id] {
        match ty.kind {
            TypeKind::Struct { first, count } => &self.state.types.members[first as usize..][..count as usize],
            _ => &[],
        }
    }

    /// The number of constituents of a struct, array or vector.
    pub fn length(&self, ty: TypeInfo<'a>) -> Result<u64> {
        match ty.kind {
            TypeKind::Struct { count, .. } | TypeKind::Vector { count, .. } => Ok(count.into()),
            TypeKind::Array { count, .. } => Ok(count),
            _ => Err(not_a(ty.id, "composite type")),
        }
    }

    /// The type of a constituent of a struct, array or vector.
    pub fn constituent(&self, ty: TypeInfo<'a>, index: u64) -> Result<TypeInfo<'a>> {
        if index >= self.length(ty)? {
            return Err(Error::invalid(format!("the type %{} has no constituent {index}", ty.id)));
        }
        match ty.kind {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => self.ty(element),
            _ => self.ty(self.members(ty)[index as usize]),
        }
    }

    pub fn size_of(&self, ty: TypeInfo<'a>) -> Result<u64> {
        self.builder.size_of(ty.llvm).ok_or_else(|| Error::invalid(format!("the type %{} has no size", ty.id)))
    }

    pub fn pointer_bits(&self) -> u32 {
        if self.layout.addressing == AddressingModel::Physical32 { 32 } else { 64 }
    }

    /// `size_t`.
    pub fn size_type(&self) -> TypeId {
        if self.pointer_bits() == 32 { TypeId::I32 } else { TypeId::I64 }
    }

    pub fn address_space(&self, storage: StorageClass) -> Result<u32> {
        Ok(match (storage, llvm_side(space::STORAGE_CLASSES, storage)) {
            (StorageClass::Private, _) => space::PRIVATE,
            // Unless builtin variables stay globals, a function that needs the address of one has its own copy.
            (StorageClass::Input, _) if !self.options.builtin_globals => space::PRIVATE,
            (StorageClass::CodeSectionINTEL, _) if !self.options.function_pointer_address_space => space::PRIVATE,
            (_, Some(space)) => space,
            _ => return Err(Error::unsupported(format!("OpenCL has no storage class {storage:?}"))),
        })
    }

    pub fn declare_type(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let leaf = |llvm, kind| TypeInfo { id: inst.id, llvm, kind, depth: 0, parts: 1 };
        let around = |inner: TypeInfo<'a>, llvm, kind| TypeInfo {
            depth: inner.depth + 1,
            parts: inner.parts.saturating_add(1),
            ..leaf(llvm, kind)
        };
        let info = match inst.op {
            Op::TypeVoid => leaf(TypeId::VOID, TypeKind::Void),
            Op::TypeBool => leaf(TypeId::BOOL, TypeKind::Bool),
            Op::TypeInt => {
                let [bits, _signed] = inst.exactly()?;
                limits::INTEGER_BITS.check(bits.into())?;
                leaf(b.int_type(bits)?, TypeKind::Int { bits })
            }
            Op::TypeFloat => {
                let (bits, encoding) = (inst.operand(0)?, inst.operands.get(1).map(|&word| FPEncoding(word)));
                leaf(self.float_type(bits, encoding)?, TypeKind::Float { bits, encoding })
            }
            Op::TypeVector | Op::TypeVectorIdEXT => {
                let [element, count] = inst.exactly()?;
                let (inner, count) =
                    (self.ty(element)?, if inst.op == Op::TypeVector { count } else { self.word(count)? });
                limits::VECTOR_LENGTH.check(count.into())?;
                around(inner, b.vector_type(inner.llvm, count)?, TypeKind::Vector { element, count })
            }
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeMatrix => {
                let inner = self.ty(inst.operand(0)?)?;
                let count = match inst.op {
                    Op::TypeArray => self.array_length(inst)?,
                    Op::TypeMatrix => inst.operand(1)?.into(),
                    _ => 0,
                };
                limits::TYPE_BYTES.check(self.size_of(inner)?.saturating_mul(count))?;
                around(inner, b.array_type(inner.llvm, count)?, TypeKind::Array { element: inner.id, count })
            }
            Op::TypeStruct => self.struct_type(inst)?,
            Op::TypeTokenINTEL => {
                self.request_verifier();
                leaf(b.module_mut().types.intern(spivot_llvm::ir::TypeKind::Token), TypeKind::Handle(inst.op))
            }
            Op::TypeOpaque => {
                let name = inst.string(0)?.0;
                leaf(b.opaque_struct_type(name), TypeKind::Opaque { name })
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                let storage = StorageClass(inst.operand(0)?);
                let pointee = (inst.op == Op::TypePointer).then(|| inst.operand(1)).transpose()?;
                leaf(b.pointer_type(self.address_space(storage)?), TypeKind::Pointer { storage, pointee })
            }
            Op::TypeFunction => {
                let ([result], parameters) = inst.split()?;
                let types = parameters.iter().map(|&id| self.llvm_type(id)).collect::<Result<Vec<_>>>()?;
                leaf(
                    b.function_type(self.llvm_type(result)?, &types, false)?,
                    TypeKind::Function { result, parameters },
                )
            }
            _ => {
                let (llvm, kind) = self.handle_type(inst)?;
                leaf(llvm, kind)
            }
        };
        limits::NESTING.check(info.depth.into())?;
        self.set_global_slot(inst.id, Slot::Type(self.state.types.table.len() as u32, info.llvm));
        self.state.types.has_matrices |= inst.op == Op::TypeCooperativeMatrixKHR;
        self.state.types.table.push(info);
        Ok(())
    }

    /// 0 for the lengths with which AMD's flavour marks local memory whose size the launch gives.
    fn array_length(&mut self, inst: &Instruction<'a>) -> Result<u64> {
        let length = self.integer(inst.operand(1)?)?;
        if length != amd::UNSIZED {
            return Ok(if length == u64::MAX { 0 } else { length });
        }
        self.state.budget.spend(self.layout.globals.len() as u64)?;
        let is_local =
            |other: &Instruction| other.op == Op::TypePointer && other.operands == [StorageClass::Workgroup.0, inst.id];
        Ok(if self.is_for_amd() || self.layout.globals.iter().any(is_local) { 0 } else { length })
    }

    pub fn is_for_amd(&self) -> bool {
        self.layout.binary.generator() & 0xFFFF == amd::GENERATOR_VERSION
    }

    fn float_type(&self, bits: u32, encoding: Option<FPEncoding>) -> Result<TypeId> {
        Ok(self.builder.float_type(match (bits, encoding) {
            (8, Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT)) => return Ok(TypeId::I8),
            (4, Some(FPEncoding::Float4E2M1EXT | FPEncoding::Float4E2M1INTEL)) => {
                return Ok(self.builder.int_type(4)?);
            }
            (16, None) => Float::Half,
            (16, Some(FPEncoding::BFloat16KHR)) => Float::BFloat,
            (32, None) => Float::Single,
            (64, None) => Float::Double,
            (128, None) => Float::Quad,
            _ => return Err(Error::unsupported(format!("unknown format of a {bits}-bit float"))),
        }))
    }

    /// Structs that SPIR-V tells apart stay apart, so only the first unnamed one of each shape is literal.
    fn struct_type(&mut self, inst: &Instruction<'a>) -> Result<TypeInfo<'a>> {
        let ids = self.layout.continued_operands(inst);
        let (mut members, mut depth, mut parts, mut bytes) = (Vec::with_capacity(ids.len()), 0, 1u32, 0u64);
        for &id in &ids {
            let member = self.ty(id)?;
            members.push(member.llvm);
            depth = depth.max(member.depth + 1);
            parts = parts.saturating_add(member.parts);
            bytes = bytes.saturating_add(self.size_of(member)?);
        }
        limits::TYPE_BYTES.check(bytes)?;
        let (name, packed) = (self.name(inst.id), self.decoration(inst.id, Decoration::CPacked).is_some());
        let may_be_literal = name.is_none() && parts <= LITERAL_STRUCT_PARTS;
        let literal = may_be_literal.then(|| self.builder.struct_type(None, &members, packed)).transpose()?;
        let (llvm, parts) = match literal {
            Some(literal) if self.state.types.literal_structs.insert(literal) => (literal, parts),
            _ => (self.builder.struct_type(Some(name.unwrap_or_default()), &members, packed)?, 1),
        };
        let kind = TypeKind::Struct { first: self.state.types.members.len() as u32, count: ids.len() as u32 };
        self.state.types.members.extend(ids);
        Ok(TypeInfo { id: inst.id, llvm, kind, depth, parts })
    }

    /// `target("spirv.Name", types..., numbers...)`, where `OpTypeName` declares the type.
    fn handle_type(&self, inst: &Instruction<'a>) -> Result<(TypeId, TypeKind<'a>)> {
        let (types, numbers, kind) = match inst.op {
            Op::TypeImage => {
                self.image_parameters(inst).map(|(ty, all, image)| (vec![ty], all, TypeKind::Image(image)))?
            }
            Op::TypeSampledImage | Op::TypeVmeImageINTEL => {
                let [image] = inst.exactly()?;
                let (ty, numbers, _) = self.image_parameters(&self.definition(image)?)?;
                let sampled = inst.op == Op::TypeSampledImage;
                (vec![ty], numbers, if sampled { TypeKind::SampledImage { image } } else { TypeKind::Handle(inst.op) })
            }
            Op::TypePipe => {
                let [access] = inst.exactly()?;
                (vec![], vec![access], TypeKind::Pipe { access: AccessQualifier(access) })
            }
            Op::TypeCooperativeMatrixKHR => {
                let [element, shape @ ..] = inst.exactly::<5>()?;
                let numbers = shape.iter().map(|&id| self.word(id)).collect::<Result<_>>()?;
                (vec![self.number_or_void(element)?], numbers, TypeKind::CooperativeMatrix { element })
            }
            Op::TypeBufferSurfaceINTEL => (vec![], inst.exactly::<1>()?.to_vec(), TypeKind::Handle(inst.op)),
            _ if inst.operands.is_empty() => (vec![], vec![], TypeKind::Handle(inst.op)),
            _ => return Err(Error::unsupported("OpenCL has no such type")),
        };
        let name = inst.op.info().map_or("", |info| info.name()).trim_start_matches("Type").replace("ALTERA", "INTEL");
        Ok((self.builder.target_type(&format!("spirv.{name}"), &types, &numbers), kind))
    }

    fn image_parameters(&self, inst: &Instruction<'a>) -> Result<(TypeId, Vec<u32>, Image)> {
        if inst.op != Op::TypeImage {
            return Err(not_a(inst.id, "type of image"));
        }
        let ([sampled_type, dim, depth, arrayed, multisampled, sampled, format], rest) = inst.split()?;
        let access = rest.first().map_or(AccessQualifier::ReadOnly, |&word| AccessQualifier(word));
        let image =
            Image { dim, depth: depth == 1, arrayed: arrayed != 0, multisampled: multisampled != 0, access: access.0 };
        Ok((
            self.number_or_void(sampled_type)?,
            vec![dim, depth, arrayed, multisampled, sampled, format, access.0],
            image,
        ))
    }

    fn number_or_void(&self, id: Id) -> Result<TypeId> {
        match self.ty(id)? {
            TypeInfo { kind: TypeKind::Void | TypeKind::Int { .. } | TypeKind::Float { .. }, llvm, .. } => Ok(llvm),
            _ => Err(not_a(id, "numerical type")),
        }
    }
}

#[cold]
pub fn not_a(id: Id, what: &str) -> Error {
    Error::invalid(format!("%{id} is not a {what}"))
}
