//! Symbols: taking one apart, and spelling the one of an OpenCL C overload.

use super::matching::Match;
use super::row::{Form, Instruction, Source};
use super::shape::{Kind, Shape};
use super::types::{Access, Class, Pointee, Ty};
use crate::conventions::space;
use crate::mangle;
use crate::mangle::{Primitive, Qualifiers, Space, Symbol, Type};
use crate::spirv::Op;

/// A symbol in any spelling: `max`, `_Z3maxjj`, `_Z3max`, or `max.jj`.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    symbol: &'a str,
    pub identifier: &'a str,
    pub is_mangled: bool,
}

impl<'a> Name<'a> {
    pub fn of(symbol: &'a str) -> Self {
        match mangle::split(symbol) {
            Some((identifier, _)) => Self { symbol, identifier, is_mangled: true },
            None => Self { symbol, identifier: symbol.split('.').next().unwrap_or(symbol), is_mangled: false },
        }
    }

    /// The parameters' types, as far as the symbol tells them.
    pub fn parameters(&self) -> Vec<Type> {
        let parsed = match self.symbol.split_once('.') {
            _ if self.is_mangled => Symbol::parse(self.symbol),
            Some((_, parameters)) => Symbol::parse(&format!("_Z1f{parameters}")),
            None => None,
        };
        parsed.map(|symbol| symbol.resolved_parameters()).unwrap_or_default()
    }

    /// The spelling of a mangled symbol that keeps the identifier plain and its overloads apart, such as `max.jj`.
    pub fn with_suffix(symbol: &str) -> String {
        mangle::split(symbol).map_or(symbol.to_owned(), |(identifier, parameters)| format!("{identifier}.{parameters}"))
    }
}

/// How a mangled name says an address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Numbered,
    Named,
}

impl Scheme {
    /// The qualifier as OpenCL C has it.
    pub fn space(self, number: u32) -> Space {
        match self {
            Self::Numbered if number == space::PRIVATE => Space::Unwritten,
            Self::Numbered => Space::Numbered(number),
            Self::Named => Space::OpenCl(number),
        }
    }
}

impl Shape {
    /// The OpenCL C type of a value that is not a pointer.
    pub fn mangled(self, unsigned: bool) -> Option<Type> {
        let element = match self.kind {
            Kind::Image(image) => Type::named(&format!("ocl_{}", image.name())),
            Kind::Opaque(opaque) => Type::named(opaque.names().0),
            kind => kind.primitive(unsigned)?.into(),
        };
        Some(if self.lanes == 1 { element } else { Type::Vector(self.lanes, Box::new(element)) })
    }

    /// The inverse of [`Shape::mangled`] for scalars and vectors.
    pub fn of_mangled(ty: &Type) -> Option<Self> {
        match ty.unqualified() {
            Type::Primitive(primitive) => Some(Kind::of(*primitive).scalar()),
            Type::Vector(lanes, element) => Some(Self::of_mangled(element)?.kind.vector(*lanes)),
            _ => None,
        }
    }
}

impl Match {
    /// The symbol that clang gives the overload whose arguments have these shapes.
    pub fn symbol(&self, arguments: &[Shape], scheme: Scheme) -> Option<String> {
        let name = self.parts.fill(&self.row.name)?;
        if !self.row.is_mangled() {
            return Some(name);
        }
        let parameters = self.row.parameters().into_iter().zip(arguments).enumerate();
        let types = parameters.map(|(index, (parameter, &shape))| match self.row.sign_letters().get(index) {
            Some(&sign) => shape.mangled(sign == b'u'),
            None => self.mangled(parameter.ty, shape, scheme),
        });
        Some(Symbol::function(&name, types.collect::<Option<_>>()?).to_string())
    }

    fn mangled(&self, ty: Ty, shape: Shape, scheme: Scheme) -> Option<Type> {
        match (ty, shape.kind) {
            (Ty::Enum(it), _) => Some(Type::named(it.name())),
            (Ty::Pointer(inner, access), Kind::Pointer(number)) => {
                let pointee = self.overload.shape(inner.ty())?.mangled(self.is_unsigned(inner.ty()))?;
                let pointee = if access == Access::Atomic { pointee.atomic() } else { pointee };
                let qualifiers = Qualifiers {
                    space: Some(scheme.space(number)),
                    restrict: false,
                    volatile: access.is_atomic(),
                    constant: access.is_constant(),
                };
                Some(pointee.qualified(qualifiers).pointer())
            }
            _ => shape.mangled(self.is_unsigned(ty)),
        }
    }

    /// The shape in which OpenCL C takes an operand that SPIR-V has in the shape `given`.
    pub fn parameter_shape(&self, ty: Ty, given: Shape) -> Shape {
        let ty = match ty {
            Ty::Pointer(_, access) if access == Access::Atomic || access.is_generic() => {
                return Kind::Pointer(space::GENERIC).scalar();
            }
            Ty::Coordinate(_) => Ty::Coordinate(if given.kind.is_float() { Class::Float } else { Class::Integer }),
            _ => ty,
        };
        self.overload.opencl_shape(ty).unwrap_or(given)
    }

    /// Whether the writer needs the mangled parameters to tell this overload from another.
    pub fn needs_mangling(&self) -> bool {
        let sign_matters = self.row.generic.class == Class::Unsigned && !self.row.name.contains("block")
            || self.row.form == Form::Convert;
        self.unsigned && sign_matters || self.row.sign_letters().contains(&b'u') || self.row.is_typed_by_pointee()
    }

    pub fn returns_unsigned(&self) -> bool {
        match self.row.form {
            Form::Convert => self.parts.element.is_some_and(Primitive::is_unsigned),
            _ => self.is_unsigned(self.row.result) || self.row.result == Ty::Wider && self.unsigned,
        }
    }

    /// Whether a friendly name has this operand as unsigned.
    pub fn has_unsigned_operand(&self, index: usize) -> bool {
        match (self.row.instruction, self.row.operands.get(index)) {
            (Instruction::Core(Op::UDot | Op::UDotAccSat | Op::SubgroupBlockPrefetchINTEL), _) => true,
            (_, Some(Source::Constant(Ty::Size(_), _))) => true,
            (_, Some(Source::Literal(_) | Source::Constant(..))) => false,
            (Instruction::Core(Op::SDot | Op::SDotAccSat), _) => false,
            (Instruction::Core(Op::GroupBroadcast | Op::GroupNonUniformRotateKHR), _) => index >= 2,
            (Instruction::Core(Op::SUDot | Op::SUDotAccSat), _) => index == 1,
            (Instruction::Core(Op::BitFieldUExtract), _) => true,
            (_, operand) => operand.and_then(|operand| operand.ty()).is_some_and(|ty| self.is_unsigned(ty)),
        }
    }

    /// Whether a friendly name has this operand as a pointer to `const`.
    pub fn has_constant_pointee(&self, index: usize) -> bool {
        let ty = self.row.operands.get(index).and_then(|operand| operand.ty());
        matches!(ty, Some(Ty::Pointer(inner, access)) if access.is_constant() && !matches!(inner, Pointee::Opaque(_)))
    }

    pub fn is_unsigned(&self, ty: Ty) -> bool {
        match ty {
            Ty::T | Ty::Element | Ty::Texel | Ty::Sample | Ty::Some(_) => self.unsigned,
            Ty::Fixed(primitive, _) | Ty::Lanes(primitive) => Primitive::is_unsigned(primitive),
            Ty::Size(_) | Ty::UnsignedT | Ty::Mask => true,
            Ty::Pointer(inner, _) => self.is_unsigned(inner.ty()),
            _ => false,
        }
    }
}
