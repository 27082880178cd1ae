//! The types of a row's result and operands, in terms of the row's one type variable `T`.

use super::shape::{Image, Kind, Opaque, Shape};
use crate::conventions::space;
use crate::mangle::Primitive;

/// The kinds of element that `T` may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Float,
    Signed,
    Unsigned,
    /// Signed and unsigned alike.
    Integer,
    Number,
    Bool,
    Any,
}

/// The types that `T` may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generic {
    pub class: Class,
    pub widths: Sizes,
    /// The numbers of lanes that are allowed.
    pub lanes: Sizes,
}

/// The widths or the numbers of lanes that are allowed. An empty set allows any.
///
/// It has a bit for each of `Sizes::KNOWN`. A list would be an address, which the loader must rewrite in every row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes(u8);

impl Sizes {
    const KNOWN: [u32; 8] = [1, 2, 3, 4, 8, 16, 32, 64];

    const fn of(mut sizes: &[u32]) -> Self {
        let (mut bits, mut position) = (0, 0);
        while let [size, rest @ ..] = sizes {
            while Self::KNOWN[position] != *size {
                position += 1;
            }
            (bits, sizes) = (bits | 1 << position, rest);
        }
        Self(bits)
    }

    pub fn listed(self) -> impl Iterator<Item = u32> {
        Self::KNOWN.into_iter().enumerate().filter(move |(position, _)| self.0 >> position & 1 != 0).map(|row| row.1)
    }

    fn allow(self, size: Option<u32>) -> bool {
        self.0 == 0 || self.listed().any(|listed| Some(listed) == size)
    }
}

impl Generic {
    pub const fn of(class: Class) -> Self {
        Self { class, widths: Sizes(0), lanes: Sizes(0) }
    }

    /// This and the next take their numbers in rising order.
    pub const fn widths(self, widths: &[u32]) -> Self {
        Self { widths: Sizes::of(widths), ..self }
    }

    pub const fn lanes(self, lanes: &[u32]) -> Self {
        Self { lanes: Sizes::of(lanes), ..self }
    }

    pub const fn scalar(self) -> Self {
        self.lanes(&[1])
    }

    pub fn admits(self, shape: Shape) -> bool {
        let in_class = match self.class {
            Class::Float => shape.kind.is_float(),
            Class::Signed | Class::Unsigned | Class::Integer => shape.kind.is_integer(),
            Class::Number => shape.kind.width().is_some(),
            Class::Bool => shape.kind == Kind::Bool,
            Class::Any => shape.kind != Kind::Void,
        };
        in_class && self.widths.allow(shape.kind.width()) && self.lanes.allow(Some(shape.lanes))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    T,
    /// `T`'s element.
    Element,
    /// The same in every overload. A scalar integer of another width is converted.
    Fixed(Primitive, u32),
    /// `size_t`, or a vector of it. A scalar integer of another width is converted.
    Size(u32),
    /// A 32-bit enum of OpenCL C.
    Enum(Enum),
    /// As many of this as `T` has lanes.
    Lanes(Primitive),
    /// Integers of `T`'s width and lanes.
    SignedT,
    UnsignedT,
    /// `T` with twice the width.
    Wider,
    /// Unsigned integers of `T`'s width, in any number.
    Mask,
    /// As many of `T`'s elements as the mask has.
    Shuffled,
    /// A boolean for each lane of `T`. OpenCL C has an `int` that is 1, or a vector of -1.
    Test,
    /// A boolean. OpenCL C has an `int`.
    Flag,
    /// A boolean for each lane of `T`. OpenCL C has the sign bits of `T`.
    Signs,
    Pointer(Pointee, Access),
    Image(Images),
    SampledImage,
    /// The image's coordinate, in integers, in floats, or in either.
    Coordinate(Class),
    /// A float for each of the image's dimensions.
    Gradient,
    /// An integer for each of the image's dimensions, and one for its layers.
    Extents,
    /// Two `int`s for a flat image, four for a solid one.
    Dimensions,
    /// Four of `T`'s elements, or one for a depth image.
    Texel,
    /// Four of `T`'s elements. For a depth image OpenCL C has just the first.
    Sample,
    Opaque(Opaque),
    Pipe,
    /// Anything of the class.
    Some(Generic),
}

/// The few types that pointers lead to. A reference to a [`Ty`] would be an address in its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointee {
    T,
    Element,
    Scalar(Primitive),
    Lanes(Primitive),
    Size,
    Opaque(Opaque),
}

impl Pointee {
    pub const VOID: Self = Self::Scalar(Primitive::Void);

    pub fn ty(self) -> Ty {
        match self {
            Self::T => Ty::T,
            Self::Element => Ty::Element,
            Self::Scalar(primitive) => Ty::Fixed(primitive, 1),
            Self::Lanes(primitive) => Ty::Lanes(primitive),
            Self::Size => Ty::Size(1),
            Self::Opaque(opaque) => Ty::Opaque(opaque),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enum {
    Scope,
    Order,
}

impl Enum {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scope => "memory_scope",
            Self::Order => "memory_order",
        }
    }
}

/// How a builtin uses what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// `const global`
    ReadGlobal,
    /// `volatile`, global or local: the atomics of OpenCL C 1.x.
    Volatile,
    /// `volatile _Atomic`
    Atomic,
    /// Must be a generic pointer.
    Generic,
    ReadGeneric,
}

/// Which images a builtin takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Images {
    All,
    /// Neither a buffer nor multisampled.
    Levelled,
    Unlevelled,
    SingleSampled,
    Multisampled,
}

/// The types of one overload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overload {
    pub t: Option<Shape>,
    pub image: Option<Image>,
    mask_lanes: Option<u32>,
    /// The width of `size_t`.
    size: u32,
}

impl Overload {
    pub fn new(size_width: u32) -> Self {
        Self { size: size_width, ..Self::default() }
    }

    /// Takes from one operand or result what is still unknown of the overload.
    pub fn learn(&mut self, ty: Ty, shape: Shape) {
        match ty {
            Ty::T | Ty::Signs => self.t = self.t.or(Some(shape)),
            Ty::Texel | Ty::Sample => self.t = self.t.or(Some(shape.kind.scalar())),
            Ty::Mask => self.mask_lanes = Some(shape.lanes),
            _ => self.image = self.image.or(shape.kind.image()),
        }
    }

    /// The one shape that `ty` has in SPIR-V, if there is just one.
    pub fn shape(&self, ty: Ty) -> Option<Shape> {
        let t = self.t;
        Some(match ty {
            Ty::T => t?,
            Ty::Element => t?.kind.scalar(),
            Ty::Fixed(primitive, lanes) => Kind::of(primitive).vector(lanes),
            Ty::Size(lanes) => Kind::Int(self.size).vector(lanes),
            Ty::Enum(_) => Shape::INT,
            Ty::Lanes(primitive) => Kind::of(primitive).vector(t?.lanes),
            Ty::SignedT | Ty::UnsignedT => Kind::Int(t?.kind.width()?).vector(t?.lanes),
            Ty::Wider => Kind::Int(t?.kind.width()? * 2).vector(t?.lanes),
            Ty::Mask => Kind::Int(t?.kind.width()?).vector(self.mask_lanes?),
            Ty::Shuffled => t?.kind.vector(self.mask_lanes?),
            Ty::Test | Ty::Signs => Kind::Bool.vector(t?.lanes),
            Ty::Flag => Shape::BOOL,
            Ty::SampledImage => Kind::SampledImage(self.image?).scalar(),
            Ty::Gradient => Kind::Float(32).vector(self.image?.dimensions()),
            Ty::Dimensions => Kind::Int(32).vector(padded(self.image?.dimensions())),
            Ty::Texel if self.image?.depth => t?,
            Ty::Texel | Ty::Sample => t?.kind.vector(4),
            Ty::Opaque(opaque) => Kind::Opaque(opaque).scalar(),
            Ty::Pointer(..) | Ty::Image(_) | Ty::Coordinate(_) | Ty::Extents | Ty::Pipe | Ty::Some(_) => return None,
        })
    }

    /// The one shape that `ty` has in OpenCL C, if there is just one.
    pub fn opencl_shape(&self, ty: Ty) -> Option<Shape> {
        match ty {
            Ty::Test if self.t?.lanes > 1 => self.shape(Ty::SignedT),
            Ty::Test | Ty::Flag => Some(Shape::INT),
            Ty::Signs if self.t?.kind == Kind::Bool => Some(Kind::Int(8).vector(self.t?.lanes)),
            Ty::Signs => self.t.filter(|t| matches!(t.kind, Kind::Int(_))),
            Ty::Sample => self.shape(Ty::Texel),
            Ty::Gradient => Some(Kind::Float(32).vector(padded(self.image?.dimensions()))),
            Ty::Coordinate(Class::Float) => Some(Kind::Float(32).vector(padded(self.image?.extents()))),
            Ty::Coordinate(Class::Integer) => Some(Kind::Int(32).vector(padded(self.image?.extents()))),
            _ => self.shape(ty),
        }
    }

    /// Whether a value of this shape is valid where SPIR-V has `ty`.
    pub fn admits(&self, ty: Ty, shape: Shape) -> bool {
        match (ty, shape.kind) {
            (Ty::Pointer(_, access), Kind::Pointer(space)) => shape.lanes == 1 && access.admits(space),
            (Ty::Image(images), Kind::Image(image)) => images.admits(image),
            (Ty::SampledImage, Kind::SampledImage(image)) => image.has_levels(),
            (Ty::Pipe, kind) => matches!(kind, Kind::Opaque(Opaque::ReadPipe | Opaque::WritePipe)),
            (Ty::Some(generic), _) => generic.admits(shape),
            (Ty::Coordinate(class), _) => {
                let enough = self.image.is_some_and(|image| shape.lanes >= image.extents());
                enough && Generic::of(class).widths(&[32]).admits(shape)
            }
            (Ty::Extents, Kind::Int(_)) => self.image.is_some_and(|image| shape.lanes == image.extents()),
            (Ty::Texel, _) if self.shape(Ty::Sample) == Some(shape) => true,
            (Ty::Mask, _) if shape.lanes < 2 || !shape.lanes.is_power_of_two() => false,
            _ => self.shape(ty) == Some(shape),
        }
    }

    /// Whether a value of this shape is valid where SPIR-V has `ty`, as it is or after the writer converts it:
    /// between integers of two widths, or between integers and booleans.
    pub fn adapts(&self, ty: Ty, shape: Shape) -> bool {
        let convertible = |wanted: Shape| {
            let integral = matches!(shape.kind, Kind::Int(_) | Kind::Bool) && shape.lanes == wanted.lanes;
            let is_count = matches!(ty, Ty::Fixed(..) | Ty::Size(_) | Ty::Enum(_)) && wanted.is_scalar_integer();
            integral && (is_count || wanted.kind == Kind::Bool)
        };
        self.admits(ty, shape) || self.shape(ty).is_some_and(convertible)
    }
}

/// OpenCL C passes three coordinates in four lanes.
fn padded(lanes: u32) -> u32 {
    lanes.next_power_of_two()
}

impl Access {
    fn admits(self, space: u32) -> bool {
        match self {
            Self::Read => true,
            Self::ReadGlobal => space == space::GLOBAL,
            _ => space != space::CONSTANT,
        }
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Volatile | Self::Atomic)
    }

    pub fn is_generic(self) -> bool {
        matches!(self, Self::Generic | Self::ReadGeneric)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Read | Self::ReadGlobal | Self::ReadGeneric)
    }
}

impl Images {
    fn admits(self, image: Image) -> bool {
        match self {
            Self::All => true,
            Self::Levelled => image.has_levels(),
            Self::Unlevelled => !image.has_levels(),
            Self::SingleSampled => !image.multisampled,
            Self::Multisampled => image.multisampled,
        }
    }
}
