//! Variables, addresses, loads, stores and copies.

use spivot_common::conventions::Metadata;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::grammar::set_bits;
use spivot_common::spirv::{Decoration, MemoryAccess, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::builder::{self, AttributeRequest};
use spivot_llvm::ir::{Attr, Attribute, Cast, IntOp, TypeId, Value};

use spivot_passes::from_spirv::has_addressable_lanes;

use crate::function::{FunctionReader, Values};
use crate::module::{TypeInfo, TypeKind, decorate_member, memory_access, not_a};

/// One set of memory operands.
#[derive(Clone, Copy, Default)]
struct MemoryOperands {
    access: builder::MemoryAccess,
    nontemporal: bool,
    alias_scopes: Option<Id>,
    no_alias: Option<Id>,
}

impl MemoryOperands {
    /// Takes the first set, if there is any, from the words.
    fn take(words: &mut &[u32]) -> Result<Self> {
        let mut operands = Self::default();
        let Some(&mask) = words.split_off_first() else { return Ok(operands) };
        for bit in set_bits(mask).map(MemoryAccess) {
            let missing = || Error::invalid(format!("the memory operand {bit:?} has no parameter"));
            let mut parameter = || words.split_off_first().copied().ok_or_else(missing);
            match bit {
                MemoryAccess::Volatile => operands.access.volatile = true,
                MemoryAccess::Aligned => operands.access.align = parameter()?,
                MemoryAccess::Nontemporal => operands.nontemporal = true,
                MemoryAccess::AliasScopeINTELMask => operands.alias_scopes = Some(parameter()?),
                MemoryAccess::NoAliasINTELMask => operands.no_alias = Some(parameter()?),
                _ => return Err(Error::unsupported(format!("OpenCL has no memory operand {bit:?}"))),
            }
        }
        Ok(operands)
    }
}

/// What has no size is stepped through in bytes, as C compilers do for `void *`.
#[inline(always)]
fn stride_of(pointee: &TypeInfo) -> TypeId {
    let has_size = !matches!(pointee.kind, TypeKind::Void | TypeKind::Opaque { .. } | TypeKind::Function { .. });
    if has_size { pointee.llvm } else { TypeId::I8 }
}

impl<'a> FunctionReader<'_, 'a> {
    pub(super) fn load(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let pointer = inst.operand(0)?;
        if self.is_lazy(pointer)
            && let Some(handle) = self.module.constant_handle(&self.module.definition(pointer)?)
        {
            let handle = self.value(handle)?;
            return self.define_alias(inst, handle);
        }
        let address = self.value(pointer)?;
        self.load_at(inst, address)
    }

    /// Translates a load whose pointer has this value.
    #[inline(never)]
    pub(super) fn load_at(&mut self, inst: &Instruction<'a>, address: Value) -> Result<()> {
        let (([pointer], rest), ty) = (inst.split()?, self.module.llvm_type(inst.ty)?);
        let (access, rare) = self.memory_operands(pointer, rest)?;
        let load = self.builder.load(ty, address, access)?;
        if let Some(operands) = rare {
            self.describe_access(load, &operands)?;
        }
        self.define_as(inst, load, ty)
    }

    #[inline(never)]
    pub(super) fn store(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let ([pointer, object], rest) = inst.split()?;
        let (access, rare) = self.memory_operands(pointer, rest)?;
        let store = self.builder.store(self.value(object)?, self.value(pointer)?, access)?;
        rare.map_or(Ok(()), |operands| self.describe_access(store, &operands))
    }

    /// Gives how a load or a store reaches memory, with what the declarations say of that. It gives all operands too,
    /// unless they are the usual alignment alone.
    #[inline(always)]
    fn memory_operands(
        &mut self,
        pointer: Id,
        mut words: &[u32],
    ) -> Result<(builder::MemoryAccess, Option<MemoryOperands>)> {
        let volatile = self.layout.is_volatile(pointer);
        if let &[mask, align @ 1..=u32::MAX] = words
            && MemoryAccess(mask) == MemoryAccess::Aligned
        {
            return Ok((builder::MemoryAccess { align, volatile }, None));
        }
        let operands = MemoryOperands::take(&mut words)?;
        // An access that states no alignment has that of its pointer's decoration, none in a packed struct, and else
        // its type's.
        let align = match operands.access.align {
            0 => self.module.alignment(pointer)?.max(self.layout.is_packed(pointer).into()),
            stated => stated,
        };
        Ok((builder::MemoryAccess { align, volatile: volatile || operands.access.volatile }, Some(operands)))
    }

    fn describe_access(&mut self, access: Value, operands: &MemoryOperands) -> Result<()> {
        if operands.nontemporal {
            self.builder.attach(access, Metadata::Nontemporal, self.builder.md_numbers(&[1]));
        }
        if operands.alias_scopes.is_some() || operands.no_alias.is_some() {
            memory_access(&mut self.module, access, operands.alias_scopes, operands.no_alias)?;
        }
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let ([target, source], mut rest) = inst.split()?;
        let size = if inst.op == Op::CopyMemorySized {
            let size = inst.operand(2)?;
            rest = &rest[1..];
            if !matches!(self.module.type_of(size)?.kind, TypeKind::Int { .. }) {
                return Err(not_a(size, "scalar integer"));
            }
            self.value(size)?
        } else {
            // One of the pointers may be untyped.
            let ty = self.module.pointee(self.module.type_of(target)?).or_else(|_| self.module.pointee_of(source))?;
            b.const_bits(self.module.size_type(), self.module.size_of(ty)?)?
        };
        let to = MemoryOperands::take(&mut rest)?;
        let from = if rest.is_empty() { to } else { MemoryOperands::take(&mut rest)? };
        let is_declared_volatile = self.layout.is_volatile(target) || self.layout.is_volatile(source);
        let volatile = b.const_bool(to.access.volatile || from.access.volatile || is_declared_volatile);
        let arguments = [self.value(target)?, self.value(source)?, size, volatile];
        let copy = self.module.call_intrinsic("llvm.memcpy", TypeId::VOID, &arguments)?;
        self.align_arguments(copy, &[to.access.align, from.access.align]);
        self.describe_access(copy, &to)
    }

    /// An alignment of 0 says nothing.
    fn align_arguments(&self, call: Value, alignments: &[u32]) {
        let parameters = alignments.iter().map(|&bytes| vec![Attribute::Number(Attr::Align, bytes.into())]).collect();
        self.builder.add_attributes(call, &AttributeRequest { parameters, ..AttributeRequest::default() });
    }

    pub(super) fn masked_access(&mut self, inst: &Instruction<'a>) -> Result<()> {
        if inst.op == Op::MaskedScatterINTEL {
            let [values, pointers, align, mask] = inst.exactly()?;
            let arguments = self.values(&[values, pointers, mask])?;
            let scatter = self.module.call_intrinsic("llvm.masked.scatter", TypeId::VOID, &arguments)?;
            self.align_arguments(scatter, &[0, align]);
            return Ok(());
        }
        let ([pointers, align, mask, fill], ty) = (inst.exactly()?, self.module.ty(inst.ty)?);
        let mut arguments = self.values(&[pointers, mask, fill])?;
        if self.builder.type_of(arguments[2]) != ty.llvm {
            arguments[2] = self.filling(arguments[2], ty)?;
        }
        let gather = self.module.call_intrinsic("llvm.masked.gather", ty.llvm, &arguments)?;
        self.align_arguments(gather, &[align]);
        self.define(inst, gather)
    }

    pub(super) fn local_variable(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let (b, variable, align) = (self.builder, self.module.variable(inst)?, self.module.alignment(inst.id)?);
        if variable.storage != StorageClass::Function {
            return Err(Error::invalid(format!(
                "a variable in a function cannot be in {:?} storage",
                variable.storage
            )));
        }
        let address = b.alloca(variable.ty.llvm, None, align)?;
        if let Some(initializer) = variable.initializer {
            let volatile = self.module.decoration(inst.id, Decoration::Volatile).is_some();
            b.store(self.value(initializer)?, address, builder::MemoryAccess { align, volatile })?;
        }
        self.define(inst, address)
    }

    pub(super) fn variable_length_array(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let (element, length) = match inst.op {
            Op::VariableLengthArrayINTEL => (self.module.pointee(self.module.ty(inst.ty)?)?, inst.operand(0)?),
            _ => (self.module.ty(inst.operand(0)?)?, inst.operand(1)?),
        };
        let address = self.builder.alloca(element.llvm, Some(self.value(length)?), self.module.alignment(inst.id)?)?;
        self.define(inst, address)
    }

    /// LLVM marks the lifetimes of whole allocas only. Any other marker is just a hint, and is dropped.
    pub(super) fn lifetime(&mut self, inst: &Instruction<'a>, intrinsic: &'static str) -> Result<()> {
        let [pointer, size] = inst.exactly()?;
        let address = self.value(pointer)?;
        let marked = match size {
            0 => self
                .module
                .pointee(self.module.type_of(pointer)?)
                .and_then(|ty| self.module.size_of(ty))
                .unwrap_or(u64::MAX),
            // How some producers say "all of it".
            u32::MAX => u64::MAX,
            _ => size.into(),
        };
        match self.builder.underlying_alloca(address, marked) {
            Some(alloca) => self.module.call_intrinsic(intrinsic, TypeId::VOID, &[alloca]).map(drop),
            None => Ok(()),
        }
    }

    /// Translates the commonest access chain, which only steps over whole elements. Its base has this address.
    #[inline(never)]
    pub(super) fn step(&mut self, inst: &Instruction<'a>, address: Value) -> Result<()> {
        // An untyped chain has one more operand, which names the type of the elements.
        let (source, element) = match *inst.operands {
            [source, _, element] => (stride_of(self.module.type_info(source)?), element),
            _ => (stride_of(&self.module.pointee_of(inst.operands[0])?), inst.operands[1]),
        };
        let element = self.module.global_value(element).map_or_else(|| self.value(element), Ok)?;
        let in_bounds = matches!(inst.op, Op::InBoundsPtrAccessChain | Op::UntypedInBoundsPtrAccessChainKHR);
        let result = self.builder.step(source, address, element, in_bounds)?;
        self.define_as(inst, result, self.module.llvm_type(inst.ty)?)
    }

    pub(super) fn access_chain(&mut self, inst: &Instruction<'a>) -> Result<()> {
        let b = self.builder;
        let (untyped, has_element, in_bounds) = match inst.op {
            Op::AccessChain => (false, false, false),
            Op::InBoundsAccessChain => (false, false, true),
            Op::PtrAccessChain => (false, true, false),
            Op::InBoundsPtrAccessChain => (false, true, true),
            Op::UntypedAccessChainKHR => (true, false, false),
            Op::UntypedInBoundsAccessChainKHR => (true, false, true),
            Op::UntypedPtrAccessChainKHR => (true, true, false),
            _ => (true, true, true),
        };
        let (source, base, mut ids) = if untyped {
            let ([ty, base], ids) = inst.split()?;
            (self.module.ty(ty)?, base, ids)
        } else {
            let ([base], ids) = inst.split()?;
            (self.module.pointee_of(base)?, base, ids)
        };
        let base = self.value(base)?;
        let first = match has_element.then(|| ids.split_off_first()).flatten() {
            Some(&element) => self.value(element)?,
            None => b.const_i32(0),
        };
        let mut operands = Values::new();
        operands.push(base);
        operands.push(first);
        let (mut ty, mut field) = (source, None);
        for &id in ids {
            let mut index = self.value(id)?;
            field = None;
            if matches!(ty.kind, TypeKind::Vector { .. }) && !has_addressable_lanes(&b.module().types, ty.llvm) {
                if !self.body.is_open() {
                    return Err(Error::unsupported("a lane of this vector has no address in LLVM IR"));
                }
                self.module.state.has_stand_ins = true;
            }
            ty = match ty.kind {
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => self.module.ty(element)?,
                TypeKind::Struct { .. } => {
                    let member = self.module.word(id)?;
                    (index, field) = (b.const_i32(member), Some((ty.id, member)));
                    self.module.constituent(ty, member.into())?
                }
                TypeKind::CooperativeMatrix { .. } => return self.call_builtin(inst),
                _ => return Err(not_a(ty.id, "composite type")),
            };
            operands.push(index);
        }
        let address = b.element_pointer(stride_of(&source), &operands, in_bounds)?;
        self.define(inst, address)?;
        field
            .filter(|_| self.body.is_open())
            .map_or(Ok(()), |(structure, member)| decorate_member(&mut self.module, structure, member, address))
    }

    pub(super) fn pointer_difference(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let (b, address) = (self.builder, self.module.size_type());
        let [left, right] = self.operands(inst)?.map(|pointer| b.cast(Cast::PtrToInt, pointer, address));
        let bytes = b.binary(IntOp::Sub, left?, right?)?;
        let stride = self
            .module
            .pointee(self.module.type_of(inst.operands[0])?)
            .and_then(|ty| self.module.size_of(ty))
            .unwrap_or(1);
        let elements = b.binary(IntOp::SDiv, bytes, b.const_bits(address, stride.max(1))?)?;
        self.resize(elements, self.module.llvm_type(inst.ty)?, Cast::SExt)
    }

    /// The operand is a pointer, or in some modules its type.
    pub(super) fn size_of_pointee(&mut self, inst: &Instruction<'a>) -> Result<Value> {
        let [operand] = inst.exactly()?;
        let pointee = self.module.pointee(self.module.ty(operand).or_else(|_| self.module.type_of(operand))?)?;
        Ok(self.builder.const_bits(self.module.llvm_type(inst.ty)?, self.module.size_of(pointee)?)?)
    }
}
