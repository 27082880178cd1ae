//! Images and samplers.
//!
//! A shader can only name a descriptor itself. So a handle is a number, and an instruction is written once for each
//! descriptor that its handle may stand for. Nearly always that is one.

use rustc_hash::FxHashSet;
use spivot_common::consumer::vulkan::Feature;
use spivot_common::spirv::{AccessQualifier, Capability, Dim, ImageOperands, Op, StorageClass};
use spivot_llvm::ir::{Opcode, TypeId, TypeKind, Types, Value};
use spivot_passes::for_vulkan::Primitive;

use super::Body;
use crate::vulkan::instance::{Global, Told};
use crate::vulkan::numbers::{Lane, Lanes, Scalar, WORD};
use crate::vulkan::words::Id;

const SINGLE: Scalar = Scalar::Float(32);
/// The handle of a literal sampler has this bit, and the handle of an argument is its number.
const LITERAL: u64 = 1 << 16;
/// The bit of a sampler in OpenCL C that says that its coordinates are normalized.
const NORMALIZED: u32 = 1;
/// OpenCL's first channel order and first channel type. SPIR-V counts both from 0.
const FIRST_ORDER: u64 = 0x10B0;
const FIRST_TYPE: u64 = 0x10D0;

#[derive(Clone, Copy)]
pub struct Image {
    pub dim: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
    /// Whether a kernel may write it.
    pub is_storage: bool,
}

/// The numbers that an image holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

impl Image {
    pub fn of(types: &Types, ty: TypeId) -> Option<Self> {
        let TypeKind::Target(target) = types.kind(ty) else { return None };
        let &[dim, _, arrayed, multisampled, _, _, access] = &target.integers[..] else { return None };
        let is_storage = access != AccessQualifier::ReadOnly.0;
        Some(Self { dim: Dim(dim), is_arrayed: arrayed == 1, is_multisampled: multisampled == 1, is_storage })
    }

    fn axes(self) -> usize {
        if self.dim == Dim::Buffer { 1 } else { self.dim.0 as usize + 1 }
    }

    fn coordinates(self) -> usize {
        self.axes() + usize::from(self.is_arrayed)
    }

    fn has_levels(self) -> bool {
        !self.is_storage && !self.is_multisampled && self.dim != Dim::Buffer
    }

    /// Vulkan samples only plain images of one and two dimensions with coordinates that are not normalized.
    fn needs_normalized(self) -> bool {
        !self.is_storage && (self.is_arrayed || self.dim == Dim::Dim3D)
    }
}

/// A descriptor that has been loaded.
#[derive(Clone, Copy)]
struct Loaded {
    image: Image,
    ty: Id,
    id: Id,
}

impl Body<'_> {
    pub(super) fn literal_sampler(bits: u32) -> Lane {
        Lane::constant(WORD, LITERAL | u64::from(bits))
    }

    fn primitive_at(&self, value: Value) -> Option<(Primitive, &[Value])> {
        let instruction = &self.function.body[value.instruction()?];
        Some((self.program.primitives[self.module.called_by(instruction)?]?, &instruction.operands[1..]))
    }

    /// Gives the handles that a value may be. One that comes out of memory may be any of its type.
    fn handles(&self, value: Value) -> Vec<(u64, u64)> {
        let (mut pending, mut seen, mut found) = (vec![value], FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            let (ty, instruction) = (self.type_of(value), value.instruction().map(|id| &self.function.body[id]));
            match (value, instruction.map(|it| it.opcode), self.primitive_at(value)) {
                _ if !seen.insert(value) => {}
                (Value::Constant(_), ..) => {}
                (Value::Parameter(index), ..) if self.function.is_kernel() => found.push(index.into()),
                (.., Some((Primitive::Sampler, &[bits]))) => {
                    found.push(LITERAL | self.module.integer(bits).unwrap_or(0))
                }
                (_, Some(Opcode::Phi | Opcode::Select | Opcode::Freeze), _) => {
                    pending
                        .extend(instruction.iter().flat_map(|it| &it.operands).filter(|&&it| self.type_of(it) == ty));
                }
                _ => {
                    let parameters = &self.module.functions[self.kernel.function].parameters;
                    found.extend((0..).zip(parameters).filter(|(_, parameter)| parameter.ty == ty).map(|row| row.0));
                    let is_sampler = Image::of(&self.module.types, ty).is_none();
                    found.extend(
                        self.writer.samplers.iter().filter(|_| is_sampler).map(|&bits| LITERAL | u64::from(bits)),
                    );
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|handle| (handle, handle)).collect()
    }

    /// Runs `work` for the handle that a value is. `result` is the type of what it gives.
    fn with_handle(&self, value: Value, result: TypeId, work: &dyn Fn(u64) -> Lanes) -> Lanes {
        match &self.handles(value)[..] {
            [] => self.zeros(result),
            handles => self.w.dispatch(self.lane(value), handles, work),
        }
    }

    fn descriptor(&self, argument: u64, ty: Id) -> Id {
        let (w, mut descriptors) = (self.w, self.kernel.descriptors.borrow_mut());
        let declare = || w.variable(w.new_id(), StorageClass::UniformConstant, ty);
        w.value(Op::Load, ty, &[*descriptors.entry((argument as usize, ty)).or_insert_with(declare)])
    }

    fn texel_type(&self, texel: Texel) -> Id {
        match texel {
            Texel::Float => self.w.ty(SINGLE),
            Texel::Signed => self.w.shared(Op::TypeInt, 0, &[32, 1]),
            Texel::Unsigned => self.w.ty(WORD),
        }
    }

    fn load_image(&self, argument: u64, image: Image, texel: Texel) -> Loaded {
        let w = self.w;
        match (image.dim, image.is_storage) {
            (Dim::Dim1D, false) => w.declare(Capability::Sampled1D),
            (Dim::Dim1D, true) => w.declare(Capability::Image1D),
            (Dim::Buffer, false) => w.declare(Capability::SampledBuffer),
            (Dim::Buffer, true) => w.declare(Capability::ImageBuffer),
            _ => {}
        }
        let (arrayed, multisampled, usage) =
            (image.is_arrayed.into(), image.is_multisampled.into(), 1 + u32::from(image.is_storage));
        let ty = w.shared(Op::TypeImage, 0, &[self.texel_type(texel), image.dim.0, 0, arrayed, multisampled, usage, 0]);
        Loaded { image, ty, id: self.descriptor(argument, ty) }
    }

    /// Tells which numbers an instruction reads or writes, and gives its image. It gives `None` for any other.
    fn access(&self, op: Op, is_unsigned: bool, result: TypeId, given: &[Value]) -> Option<(Value, Texel)> {
        let (image, ty, mask) = match op {
            Op::ImageWrite => (given[0], self.type_of(given[2]), 3),
            Op::ImageRead => (given[0], result, 2),
            Op::ImageSampleExplicitLod => (*self.primitive_at(given[0])?.1.first()?, result, 2),
            _ => return None,
        };
        Some(match self.scalar(ty) {
            Scalar::Float(_) => (image, Texel::Float),
            _ if is_unsigned || self.mask(given, mask).contains(ImageOperands::ZeroExtend) => (image, Texel::Unsigned),
            _ => (image, Texel::Signed),
        })
    }

    fn mask(&self, given: &[Value], position: usize) -> ImageOperands {
        ImageOperands(given.get(position).and_then(|&mask| self.module.integer(mask)).unwrap_or(0) as u32)
    }

    /// A question about an image must take it for what the accesses do, since its descriptor has one format.
    fn texel_of(&self, argument: u64) -> Texel {
        let accesses =
            self.function.body.iter().filter_map(|(id, instruction)| match self.primitive_at(id.into())? {
                (Primitive::Image { op, is_unsigned }, given) => self.access(op, is_unsigned, instruction.ty, given),
                _ => None,
            });
        *self
            .texels
            .get_or_init(|| {
                accesses
                    .flat_map(|(image, texel)| self.handles(image).into_iter().map(move |it| (it.0, texel)))
                    .collect()
            })
            .get(&argument)
            .unwrap_or(&Texel::Float)
    }

    pub(super) fn image_instruction(&self, op: Op, is_unsigned: bool, ty: TypeId, given: &[Value]) -> Lanes {
        let (w, access) = (self.w, self.access(op, is_unsigned, ty, given));
        let handle = access.map_or(given[0], |(image, _)| image);
        let Some(image) = Image::of(&self.module.types, self.type_of(handle)) else {
            return self.refuse(&format!("`{op:?}`"), ty);
        };
        if op == Op::SampledImage {
            return self.zeros(ty);
        }
        self.with_handle(handle, ty, &|argument| {
            let told = |told, first: u64| Lanes::from_slice(&[w.with(Op::ISub, self.told(told), first)]);
            let load = || self.load_image(argument, image, access.map_or_else(|| self.texel_of(argument), |it| it.1));
            let lanes = match (op, access) {
                (Op::ImageQueryOrder, _) => told(Told::ChannelOrder(argument as usize), FIRST_ORDER),
                (Op::ImageQueryFormat, _) => told(Told::ChannelType(argument as usize), FIRST_TYPE),
                (Op::ImageQuerySize | Op::ImageQuerySizeLod, _) => {
                    self.size(load(), given.get(1).map(|&level| self.lane(level)))
                }
                (Op::ImageWrite, Some((_, texel))) => self.write(load(), texel, given),
                (Op::ImageRead, Some((_, texel))) => self.read_texel(load(), texel, given),
                (Op::ImageSampleExplicitLod, Some((_, texel))) => {
                    let sampler = self.primitive_at(given[0]).map_or(handle, |(_, both)| both[1]);
                    return self.with_handle(sampler, ty, &|sampler| {
                        self.converted(&self.sample(load(), sampler, texel, given), ty)
                    });
                }
                (Op::ImageSampleExplicitLod, None) => return self.refuse("a sampled image that is passed on", ty),
                _ => {
                    w.declare(Capability::ImageQuery);
                    w.unpack(w.value(op, w.ty(WORD), &[load().id]), &[WORD])
                }
            };
            self.converted(&lanes, ty)
        })
    }

    /// Gives the first lanes as those of a type.
    fn converted(&self, lanes: &[Lane], ty: TypeId) -> Lanes {
        self.writer
            .layout(ty)
            .scalars
            .iter()
            .zip(lanes.iter().cycle())
            .map(|(&to, &lane)| self.convert(lane, to))
            .collect()
    }

    fn convert(&self, lane: Lane, to: Scalar) -> Lane {
        match to {
            _ if lane.ty == to => lane,
            Scalar::Float(_) => self.w.compute(Op::FConvert, to, &[lane]),
            _ => self.w.resize(lane, to.bits(), true),
        }
    }

    fn size(&self, Loaded { image, id, .. }: Loaded, level: Option<Lane>) -> Lanes {
        let (w, count) = (self.w, image.coordinates());
        w.declare(Capability::ImageQuery);
        let ty = w.vector_type(w.ty(WORD), count);
        let size = match image.has_levels() {
            true => w.value(
                Op::ImageQuerySizeLod,
                ty,
                &[id, w.id(level.map_or(Lane::word(0), |it| self.convert(it, WORD)))],
            ),
            false => w.value(Op::ImageQuerySize, ty, &[id]),
        };
        w.unpack(size, &[WORD; 4][..count])
    }

    /// Gives the image and the coordinates of a read or a write, and its operands from the mask at this position on.
    fn texel_operands(
        &self,
        Loaded { image, id, .. }: Loaded,
        given: &[Value],
        position: usize,
    ) -> (Vec<Id>, Vec<u32>) {
        let w = self.w;
        let coordinates: Lanes =
            self.lanes(given[1]).iter().take(image.coordinates()).map(|&it| self.convert(it, WORD)).collect();
        let mut mask = self.mask(given, position) & (ImageOperands::Lod | ImageOperands::Sample);
        let mut rest: Vec<_> = given.iter().skip(position + 1).map(|&it| self.convert(self.lane(it), WORD)).collect();
        if image.has_levels() && mask.is_empty() {
            (mask, rest) = (ImageOperands::Lod, vec![Lane::word(0)]);
        } else if mask == ImageOperands::Lod && !image.has_levels() {
            self.refuse("writing a level of a mipmap", TypeId::VOID);
        }
        mask.set(ImageOperands::NonPrivateTexel, image.is_storage && self.writer.synchronizes);
        let optional = [mask.0].into_iter().chain(w.ids(&rest)).filter(|_| !mask.is_empty());
        (vec![id, w.pack(&coordinates)], optional.collect())
    }

    /// Writes an instruction that gives four numbers of a texel's kind.
    fn texel(&self, op: Op, texel: Texel, operands: &[u32]) -> Lanes {
        let (w, scalar) = (self.w, if texel == Texel::Float { SINGLE } else { WORD });
        let mut value = w.value(op, w.vector_type(self.texel_type(texel), 4), operands);
        if texel == Texel::Signed {
            value = w.value(Op::Bitcast, w.vector_type(w.ty(WORD), 4), &[value]);
        }
        w.unpack(value, &[scalar; 4])
    }

    fn read_texel(&self, loaded: Loaded, texel: Texel, given: &[Value]) -> Lanes {
        let (first, optional) = self.texel_operands(loaded, given, 2);
        if loaded.image.is_storage {
            self.w.need(Feature::ImageReads);
        }
        self.texel(
            if loaded.image.is_storage { Op::ImageRead } else { Op::ImageFetch },
            texel,
            &[first, optional].concat(),
        )
    }

    fn write(&self, loaded: Loaded, texel: Texel, given: &[Value]) -> Lanes {
        let (w, scalar, (first, optional)) =
            (self.w, if texel == Texel::Float { SINGLE } else { WORD }, self.texel_operands(loaded, given, 3));
        let lanes: Lanes = self.lanes(given[2]).iter().map(|&lane| self.convert(lane, scalar)).collect();
        let mut value = w.pack(&lanes.iter().copied().cycle().take(4).collect::<Lanes>());
        if texel == Texel::Signed {
            value = w.value(Op::Bitcast, w.vector_type(self.texel_type(texel), 4), &[value]);
        }
        w.need(Feature::ImageWrites);
        w.act(Op::ImageWrite, &[first, vec![value], optional].concat());
        Lanes::new()
    }

    /// Gives the sampler, and whether the code must normalize the coordinates for it.
    fn load_sampler(&self, handle: u64, image: Image) -> (Id, Lane) {
        let (w, ty) = (self.w, self.w.shared(Op::TypeSampler, 0, &[]));
        let truth = |holds: bool| Lane::constant(Scalar::Bool, holds.into());
        if handle & LITERAL != 0 {
            let bits = (handle - LITERAL) as u32;
            let used = if image.needs_normalized() { bits | NORMALIZED } else { bits };
            return (w.value(Op::Load, ty, &[self.global(Global::Sampler(used))]), truth(used != bits));
        }
        // A host that is asked for a sampler's bits binds a normalized one, for all the images that it serves.
        let parameters = &self.module.functions[self.kernel.function].parameters;
        let is_asked =
            parameters.iter().filter_map(|it| Image::of(&self.module.types, it.ty)).any(Image::needs_normalized);
        let mask = if is_asked { self.told(Told::SamplerMask(handle as usize)) } else { Lane::word(NORMALIZED) };
        (self.descriptor(handle, ty), w.equals(w.with(Op::BitwiseAnd, mask, NORMALIZED.into()), 0))
    }

    fn sample(&self, loaded: Loaded, sampler: u64, texel: Texel, given: &[Value]) -> Lanes {
        let (w, image) = (self.w, loaded.image);
        let (sampler, normalizes) = self.load_sampler(sampler, image);
        let size = if normalizes.known() == Some(0) { Lanes::new() } else { self.size(loaded, None) };
        let mut coordinates = Lanes::new();
        for (axis, mut lane) in self.lanes(given[1]).into_iter().take(image.coordinates()).enumerate() {
            if let Scalar::Int(_) = lane.ty {
                // An integer stands for the middle of its texel.
                let middle = Lane::constant(SINGLE, if axis < image.axes() { 0.5f32.to_bits().into() } else { 0 });
                lane = w.compute(Op::FAdd, SINGLE, &[w.compute(Op::ConvertSToF, SINGLE, &[w.signed(lane)]), middle]);
            }
            if let Some(&extent) = size.get(axis).filter(|_| axis < image.axes()) {
                let part = w.compute(Op::FDiv, SINGLE, &[lane, w.compute(Op::ConvertUToF, SINGLE, &[extent])]);
                lane = w.select(normalizes, part, lane);
            }
            coordinates.push(lane);
        }
        let mask = self.mask(given, 2) & (ImageOperands::Lod | ImageOperands::Grad);
        let (point, optional) = (w.pack(&coordinates), given[3..].iter().map(|&it| self.lanes(it)).collect::<Vec<_>>());
        let optional: Vec<_> = optional.iter().map(|lanes| w.pack(&lanes[..lanes.len().min(image.axes())])).collect();
        let both = w.value(Op::SampledImage, w.shared(Op::TypeSampledImage, 0, &[loaded.ty]), &[loaded.id, sampler]);
        self.texel(Op::ImageSampleExplicitLod, texel, &[vec![both, point, mask.0], optional].concat())
    }
}
