//! Where every spelling of a builtin meets: one instruction, with what it demands beyond its grammar.

use spivot_common::consumer::{Extension, Feature, needs_extension};
use spivot_common::registry::{Instruction, Match, Source, image_operands, semantics};
use spivot_common::spirv::{Capability, ClOp, GroupOperation, InstructionClass, Op, Scope, StorageClass, Version};
use spivot_common::{Result, registry};

use super::Site;
use super::grammar::takes_plain_ids;
use super::operands::passes_value;
use super::values::{image_of, to_generic, ty_of};
use crate::code::{Id, Ids, Need, Operand, Operands, Ty, Types, pseudo};

fn dot_product_input(types: &Types, ty: Ty) -> Capability {
    match (types.lanes(ty), types.scalar_bits(ty)) {
        (1, _) => Capability::DotProductInput4x8BitPacked,
        (4, 8) => Capability::DotProductInput4x8Bit,
        _ => Capability::DotProductInputAll,
    }
}

impl Site<'_, '_, '_> {
    /// Says what each pointer operand points to.
    pub(super) fn point(&mut self, found: &Match, operands: &mut [Id]) {
        for (operand, source) in operands.iter_mut().zip(&found.row.operands) {
            let &Source::Argument(_, registry::Ty::Pointer(pointee, access)) = source else { continue };
            if access.is_generic() {
                *operand = to_generic(self.builder(), *operand);
            }

            if let Some(pointee) = self.type_in(found, pointee.ty()).filter(|&ty| ty != Ty::VOID && !access.is_atomic())
            {
                *operand = self.builder().pointer_to(*operand, pointee);
            }
        }
    }

    /// The same for an instruction that has no row, from its mangled name.
    pub(super) fn point_as_mangled(&mut self, operands: &mut [Id]) {
        let builder = &mut self.lowerer.builder;
        for (operand, declared) in operands.iter_mut().zip(self.declared) {
            let pointee = declared.pointee.and_then(|shape| ty_of(&mut builder.code.types, shape));
            if let Some(pointee) =
                pointee.filter(|&ty| ty != Ty::VOID && builder.code.types.storage(builder.ty(*operand)).is_some())
            {
                *operand = builder.pointer_to(*operand, pointee);
            }
        }
    }

    /// Literal operands are passed as constants.
    pub(super) fn instruction(&mut self, instruction: Instruction, ty: Ty, values: &[Id]) -> Result<Id> {
        if self.target().allows(Extension::SPV_KHR_bfloat16)
            && let Some(value) = self.on_bfloats(instruction, ty, values)?
        {
            return Ok(value);
        }
        match instruction {
            Instruction::Core(op) => self.core(op, ty, values),
            Instruction::Std(op) => {
                let mut values = if op == ClOp::printf { self.printf_operands(values)? } else { values.into() };
                if op == ClOp::prefetch && self.lowerer.builder.code[values[0]].op != pseudo::POINTER_TO {
                    values[0] = self.builder().pointer_to(values[0], Ty::U8);
                }
                if takes_plain_ids(instruction, values.len()) {
                    return Ok(self.builder().opencl(op, ty, &values));
                }
                let mut operands = self.by_grammar(instruction, &values)?;
                operands.insert(0, Operand::Literal(op.0));
                Ok(self.builder().emit(pseudo::OPENCL, ty, &operands))
            }
        }
    }

    pub(super) fn core(&mut self, op: Op, ty: Ty, values: &[Id]) -> Result<Id> {
        let info = op.info().ok_or_else(|| self.impossible())?;
        let mut values = Ids::from_slice(values);
        if (passes_value(op) || op == Op::GroupNonUniformRotateKHR)
            && values.get(1).is_some_and(|&it| self.storage(it).is_some() && self.lowerer.builder.ty(it) == ty)
        {
            // A pointer travels as its address.
            let (bits, size) = (self.size_width(), self.builder().size_type);
            values[1] = self.builder().pointer_to_int(bits, values[1]);
            let address = self.core(op, size, &values)?;
            return Ok(self.builder().op(Op::ConvertUToPtr, ty, &[address]));
        }
        self.check_operands(op, ty, &values)?;
        self.prepare(op, &mut values)?;
        let operands = self.by_grammar(Instruction::Core(op), &values)?;
        if !info.has_type && ty != Ty::VOID || info.has_type && ty == Ty::VOID {
            return Err(self.impossible());
        }
        if let Some(value) = self.replaced(op, ty, &operands)? {
            return Ok(value);
        }
        if let Some(value) = self.with_promised_types(op, ty, &values)? {
            return Ok(value);
        }
        if !self.target().meets(&info.needs) || self.lacks_dot_product(op, &values) {
            // The grammar has given scopes and semantics their valid form.
            for (value, &operand) in values.iter_mut().zip(&operands) {
                if let Operand::Id(checked) = operand {
                    *value = checked;
                }
            }
            if let Some(value) = self.emulated(op, ty, &values) {
                return Ok(value);
            }
            if !self.target().could_meet(&info.needs) {
                return Err(self.target().unmet(&format!("`{}`", self.identifier), &info.needs));
            }
        }
        self.demand(op, ty, &operands)?;
        let value = self.builder().emit(op, ty, &operands);
        // Intel's GPU compiler has this cast for pointers to bytes only.
        if op == Op::GenericCastToPtrExplicit && !self.lowerer.options.has_untyped_pointers() {
            self.builder().code.fixed_pointees.push((value, Ty::U8));
        }
        Ok(value)
    }

    /// Tells whether this is a dot product of a type that the environment does not promise.
    fn lacks_dot_product(&self, op: Op, values: &[Id]) -> bool {
        let Some(environment) = self.target().environment.filter(|_| (Op::SDot..=Op::SUDotAccSat).contains(&op)) else {
            return false;
        };
        let input = dot_product_input(&self.lowerer.builder.code.types, self.lowerer.builder.ty(values[0]));
        input != Capability::DotProductInput4x8BitPacked && !environment.has_capability(input)
    }

    /// Only the extension for writing to mipmaps promises the capability. Reading needs none.
    fn need_mipmaps(&mut self) {
        if !self.target().lacks(Feature::MipmapWrites) {
            self.builder().code.need(Need::Capability(Capability::ImageMipmap));
        }
    }

    pub(super) fn storage(&self, pointer: Id) -> Option<StorageClass> {
        self.lowerer.builder.code.types.storage(self.lowerer.builder.ty(pointer))
    }

    pub(super) fn need_extension(&mut self, what: &str, extension: Extension) -> Result<()> {
        if !self.target().allows(extension) {
            return Err(needs_extension(what, extension));
        }
        self.builder().code.need(Need::Extension(extension));
        Ok(())
    }

    /// Brings operands into the form that SPIR-V accepts.
    fn prepare(&mut self, op: Op, values: &mut Ids) -> Result<()> {
        match op {
            Op::ImageRead | Op::ImageSampleExplicitLod => self.prepare_image_operands(op, values, 2),
            Op::ImageWrite => self.prepare_image_operands(op, values, 3),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                self.without_order(&mut values[3], semantics::RELEASE);
                let failure = values[3];
                self.strengthen_success(&mut values[2], failure);
            }
            Op::AtomicLoad => self.without_order(&mut values[2], semantics::RELEASE),
            Op::AtomicStore | Op::AtomicFlagClear => self.without_order(&mut values[2], semantics::ACQUIRE),
            Op::SubgroupBlockPrefetchINTEL => {
                let builder = self.builder();
                let is_view = builder.code[values[0]].op == pseudo::POINTER_TO;
                let pointer = if is_view {
                    builder.code.glue(values[0]);
                    builder.code.id_operand(values[0], 0)
                } else {
                    values[0]
                };
                values[0] = builder.pointer_to(pointer, Ty::U8);
            }
            Op::GroupAsyncCopy => {
                for pointer in &mut values[1..=2] {
                    if self.lowerer.builder.code[*pointer].op != pseudo::POINTER_TO {
                        return Err(self.refused("its name does not say the type of the elements"));
                    }
                    let builder = self.builder();
                    let &[Operand::Id(given), Operand::Type(element)] = builder.code.operands(*pointer) else {
                        continue;
                    };
                    let named = builder.before_generic_cast(given);
                    if named != given {
                        builder.code.glue(*pointer);
                        *pointer = builder.pointer_to(named, element);
                    }
                }
                let mut sides = [self.storage(values[1]), self.storage(values[2])];
                sides.sort();
                if sides != [Some(StorageClass::Workgroup), Some(StorageClass::CrossWorkgroup)] {
                    return Err(self.refused("it copies between global and local memory"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A load cannot release and a store cannot acquire.
    fn without_order(&mut self, operand: &mut Id, order: u32) {
        let Some(bits) = self.builder().code.known_bits(*operand).map(|bits| bits as u32) else { return };
        let both = semantics::ACQUIRE | semantics::RELEASE;
        let split =
            if bits & semantics::ACQUIRE_RELEASE == 0 { bits } else { bits & !semantics::ACQUIRE_RELEASE | both };
        *operand = self.builder().u32(split & !order);
    }

    fn prepare_image_operands(&mut self, op: Op, values: &mut Ids, position: usize) {
        let Some(mut mask) =
            values.get(position).and_then(|&mask| self.lowerer.builder.code.known_bits(mask)).map(|mask| mask as u32)
        else {
            return;
        };
        if self.target().max_version < Version::V1_4 {
            mask &= !(image_operands::ZERO_EXTEND | image_operands::SIGN_EXTEND);
        }
        let is_base_level = values.get(position + 1).is_some_and(|&level| self.lowerer.builder.code.is_zero(level));
        if mask & image_operands::LOD != 0 && is_base_level && op != Op::ImageSampleExplicitLod {
            mask &= !image_operands::LOD;
            values.remove(position + 1);
        }
        if mask & image_operands::GRAD != 0 || mask & image_operands::LOD != 0 && !is_base_level {
            self.need_mipmaps();
        }
        values[position] = self.builder().u32(mask);
        if mask == 0 {
            values.remove(position);
        }
    }

    /// The instructions that are never written as they are called, or only for some operands.
    fn replaced(&mut self, op: Op, ty: Ty, operands: &Operands) -> Result<Option<Id>> {
        let ids: Ids = operands
            .iter()
            .filter_map(|operand| if let Operand::Id(id) = *operand { Some(id) } else { None })
            .collect();
        let max_version = self.target().max_version;
        let builder = self.builder();
        Ok(Some(match op {
            Op::Any | Op::All if builder.ty(ids[0]) == Ty::BOOL => ids[0],
            Op::LessOrGreater => builder.op(Op::FOrdNotEqual, ty, &ids),
            Op::Select => builder.select(ids[0], ids[1], ids[2]),
            Op::Store if operands.len() == 2 => self.store(ids[0], ids[1]),
            Op::GroupNonUniformBroadcast if !builder.code[ids[2]].is_global && max_version < Version::V1_5 => {
                self.core(Op::GroupNonUniformShuffle, ty, &ids)?
            }
            Op::ImageQuerySizeLod if image_of(&builder.code, ids[0]).is_some_and(|image| !image.has_levels()) => {
                builder.op(Op::ImageQuerySize, ty, &ids[..1])
            }
            _ if op.info().is_some_and(|info| info.class == InstructionClass::Atomic) => self.atomic(op, ty, &ids)?,
            _ => return Ok(None),
        }))
    }

    /// Checks the rules that types alone do not cover, and declares what the grammar cannot tell.
    fn demand(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Result<()> {
        let builder = &self.lowerer.builder;
        let id = |position: usize| if let Some(&Operand::Id(id)) = operands.get(position) { Some(id) } else { None };
        let first = id(0).map_or(Ty::VOID, |first| builder.ty(first));
        let is_cluster_size =
            |size: Id| builder.code.known_bits(size).map_or(builder.code[size].is_global, u64::is_power_of_two);
        let is_clustered = matches!(operands.get(1), Some(&Operand::Enum(GroupOperation::KIND, operation)) if operation == GroupOperation::ClusteredReduce.0);
        if (is_clustered || op == Op::GroupNonUniformRotateKHR && operands.len() == 4)
            && !id(3).is_some_and(is_cluster_size)
        {
            return Err(self.refused("a cluster's size must be a constant power of two"));
        }
        let is_wider =
            |scope: Id| builder.code.known_bits(scope).is_some_and(|scope| scope != Scope::Subgroup.0.into());
        if (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op) && id(0).is_some_and(is_wider) {
            return Err(self.refused("its scope must be the sub-group"));
        }
        let need = match op {
            Op::GenericCastToPtrExplicit
                if builder.code.types.storage(ty).map(|storage| Operand::Enum(StorageClass::KIND, storage.0))
                    != Some(operands[1]) =>
            {
                return Err(self.refused("its result is in another address space than the one that it casts to"));
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let is_pair = builder.code.types.lanes(ty) == 1
                    && builder.code.types.member_count(ty) == 2
                    && (0..2).all(|index| builder.code.types.member(ty, index) == first);
                return if is_pair {
                    Ok(())
                } else {
                    Err(self.refused("its result is a struct of two members of its operands' type"))
                };
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                Need::Capability(dot_product_input(&builder.code.types, first))
            }
            Op::Dot if builder.code.types.scalar_bits(ty) == 16 && ty != Ty::F16 => {
                Need::Capability(Capability::BFloat16DotProductKHR)
            }
            Op::ControlBarrier | Op::ControlBarrierArriveINTEL | Op::ControlBarrierWaitINTEL
                if builder.target.asks_for(Extension::SPV_INTEL_device_barrier)
                    && id(0).and_then(|scope| builder.code.known_bits(scope)) == Some(Scope::Device.0.into()) =>
            {
                Need::Capability(Capability::DeviceBarrierINTEL)
            }
            Op::ImageQueryLevels => {
                self.need_mipmaps();
                return Ok(());
            }
            Op::GroupNonUniformBroadcast if id(2).is_some_and(|lane| !builder.code[lane].is_global) => {
                Need::Version(Version::V1_5)
            }
            _ => return Ok(()),
        };
        self.builder().code.need(need);
        Ok(())
    }
}
