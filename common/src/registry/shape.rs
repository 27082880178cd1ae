//! What the registry needs to know of a type. The writer and the reader each reduce their own types to this.

use spivot_llvm::ir::{Attr, Attribute};
use std::fmt;
use std::fmt::{Display, Formatter};

use spivot_llvm::handle_types::ACCESS_SUFFIXES;

use crate::conventions::space;
use crate::mangle::Primitive;
use crate::spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    /// 1 for anything but a vector.
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    BFloat,
    /// A pointer, with SPIR's number for its address space.
    Pointer(u32),
    Image(Image),
    SampledImage(Image),
    Opaque(Opaque),
    /// An aggregate, a matrix, or a type of an extension.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    Sampler,
    Event,
    DeviceEvent,
    Queue,
    ReserveId,
    ReadPipe,
    WritePipe,
}

/// The operands of `OpTypeImage` that OpenCL C can vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: u32,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub access: u32,
}

impl Kind {
    pub const fn scalar(self) -> Shape {
        self.vector(1)
    }

    pub const fn vector(self, lanes: u32) -> Shape {
        Shape { kind: self, lanes }
    }

    pub fn of(primitive: Primitive) -> Self {
        let number = primitive.integer_width().map(Self::Int).or(primitive.float_width().map(Self::Float));
        match primitive {
            Primitive::Void => Self::Void,
            Primitive::Bool => Self::Bool,
            Primitive::BFloat16 => Self::BFloat,
            _ => number.unwrap_or(Self::Other),
        }
    }

    /// The kind that a type instruction declares, given the words after its result.
    pub fn of_opaque(op: Op, words: &[u32]) -> Self {
        Self::Opaque(match (op, words) {
            (Op::TypeImage, &[_, dim, depth, arrayed, multisampled, _, _, ref access @ ..]) => {
                let access = access.first().copied().unwrap_or(Image::READ_ONLY);
                return Self::Image(Image {
                    dim,
                    depth: depth == 1,
                    arrayed: arrayed == 1,
                    multisampled: multisampled == 1,
                    access,
                });
            }
            (Op::TypeSampler, _) => Opaque::Sampler,
            (Op::TypeEvent, _) => Opaque::Event,
            (Op::TypeDeviceEvent, _) => Opaque::DeviceEvent,
            (Op::TypeQueue, _) => Opaque::Queue,
            (Op::TypeReserveId, _) => Opaque::ReserveId,
            (Op::TypePipe, [Image::READ_ONLY]) => Opaque::ReadPipe,
            (Op::TypePipe, _) => Opaque::WritePipe,
            _ => return Self::Other,
        })
    }

    /// The OpenCL C type of this kind.
    pub fn primitive(self, unsigned: bool) -> Option<Primitive> {
        let same = |primitive: &Primitive| Self::of(*primitive) == self && self != Self::Other;
        let mut candidates = Primitive::ALL.iter().copied().filter(same);
        candidates.find(|primitive| !self.is_integer() || primitive.is_unsigned() == unsigned)
    }

    pub fn width(self) -> Option<u32> {
        match self {
            Self::Int(width) | Self::Float(width) => Some(width),
            Self::BFloat => Some(16),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::BFloat)
    }

    pub fn image(self) -> Option<Image> {
        match self {
            Self::Image(image) | Self::SampledImage(image) => Some(image),
            _ => None,
        }
    }
}

impl Shape {
    pub const VOID: Self = Kind::Void.scalar();
    pub const BOOL: Self = Kind::Bool.scalar();
    pub const INT: Self = Kind::Int(32).scalar();

    pub fn is_scalar_integer(self) -> bool {
        self.lanes == 1 && self.kind.is_integer()
    }
}

impl Opaque {
    /// The type's name in clang's mangling, and in OpenCL C.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Sampler => ("ocl_sampler", "sampler_t"),
            Self::Event => ("ocl_event", "event_t"),
            Self::DeviceEvent => ("ocl_clkevent", "clk_event_t"),
            Self::Queue => ("ocl_queue", "queue_t"),
            Self::ReserveId => ("ocl_reserveid", "reserve_id_t"),
            Self::ReadPipe => ("ocl_pipe", "read_only pipe"),
            Self::WritePipe => ("ocl_pipe", "write_only pipe"),
        }
    }
}

impl Image {
    const DIM_BUFFER: u32 = 5;
    const READ_ONLY: u32 = 0;

    pub fn is_buffer(self) -> bool {
        self.dim == Self::DIM_BUFFER
    }

    /// How many of width, height and depth the image has.
    pub fn dimensions(self) -> u32 {
        match self.dim {
            0 | Self::DIM_BUFFER => 1,
            2 => 3,
            _ => 2,
        }
    }

    /// The dimensions, and one more for the layers of an array.
    pub fn extents(self) -> u32 {
        self.dimensions() + u32::from(self.arrayed)
    }

    /// Buffers and multisampled images have no levels of detail, and cannot be sampled.
    pub fn has_levels(self) -> bool {
        !self.is_buffer() && !self.multisampled
    }

    /// Such as `image2d_array_depth_ro`.
    pub fn name(self) -> String {
        self.name_with(ACCESS_SUFFIXES[self.access.min(2) as usize])
    }

    /// Such as `image2d_array_depth_t`.
    pub fn type_name(self) -> String {
        self.name_with("_t")
    }

    fn name_with(self, suffix: &str) -> String {
        let parts = [
            (self.is_buffer(), "_buffer"),
            (self.arrayed, "_array"),
            (self.multisampled, "_msaa"),
            (self.depth, "_depth"),
        ];
        let middle: String = parts.iter().filter(|(present, _)| *present).map(|(_, part)| *part).collect();
        format!("image{}d{middle}{suffix}", self.dimensions())
    }
}

/// An OpenCL C scalar's name, such as `uint`.
pub(super) fn short_name(primitive: Primitive) -> String {
    let spelling = primitive.spelling();
    spelling.strip_prefix("unsigned ").map_or_else(|| spelling.to_owned(), |signed| ["u", signed].concat())
}

/// Spells the shape as OpenCL C does.
impl Display for Shape {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (self.kind, self.kind.primitive(false)) {
            (_, Some(primitive)) => out.write_str(primitive.spelling()),
            (Kind::Int(width), _) => write!(out, "i{width}_t"),
            (Kind::Pointer(number), _) => {
                let name = space::NAMES.get(number as usize);
                write!(out, "{} pointer", name.unwrap_or(&"vendor"))
            }
            (Kind::Image(image), _) => out.write_str(&image.name()),
            (Kind::SampledImage(image), _) => write!(out, "sampled {}", image.name()),
            (Kind::Opaque(opaque), _) => out.write_str(opaque.names().1),
            _ => out.write_str("aggregate"),
        }?;
        if self.lanes == 1 { Ok(()) } else { write!(out, "{}", self.lanes) }
    }
}

impl Shape {
    /// Gives the attributes with which clang passes a narrow integer.
    pub fn extension(self, unsigned: bool) -> Vec<Attribute> {
        match (self.kind, self.lanes) {
            (Kind::Int(..32), 1) if !unsigned => vec![Attribute::Flag(Attr::SignExt)],
            (Kind::Int(..32) | Kind::Bool, 1) => vec![Attribute::Flag(Attr::ZeroExt)],
            _ => Vec::new(),
        }
    }
}
