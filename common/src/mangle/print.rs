//! From a tree to its mangled name.

use std::fmt;
use std::fmt::{Display, Formatter, Write};

use super::tree::{Argument, Expression, Qualifiers, Segment, Space, Symbol, Type};
use crate::conventions::space;

impl Display for Symbol {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("_Z")?;
        let mut printer = Printer { out, candidates: Vec::new() };
        printer.path(&self.path, &self.qualifiers, false)?;
        self.result.iter().chain(&self.parameters).try_for_each(|ty| printer.ty(ty))?;
        out.write_str(&self.suffix)
    }
}

/// The mangled type on its own.
impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Printer { out, candidates: Vec::new() }.ty(self)
    }
}

/// Something already printed that a later `S_` may stand for.
#[derive(PartialEq)]
enum Candidate<'a> {
    Type(&'a Type),
    Path(&'a [Segment]),
    Parameter(u32),
}

impl<'a> Candidate<'a> {
    fn of_path(path: &'a [Segment]) -> Self {
        match path {
            [Segment::Parameter(index)] => Self::Parameter(*index),
            _ => Self::Path(path),
        }
    }
}

struct Printer<'a, 'o> {
    out: &'o mut dyn Write,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Printer<'a, '_> {
    fn find(&self, wanted: &Candidate) -> Option<usize> {
        self.candidates.iter().position(|candidate| candidate == wanted)
    }

    fn substitution(&mut self, index: usize) -> fmt::Result {
        self.out.write_char('S')?;
        if let Some(number) = index.checked_sub(1) {
            for place in (0..=number.max(1).ilog(36)).rev() {
                let digit = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number / 36usize.pow(place) % 36];
                self.out.write_char(digit.into())?;
            }
        }
        self.out.write_char('_')
    }

    fn parameter(&mut self, index: u32) -> fmt::Result {
        match index.checked_sub(1) {
            None => self.out.write_str("T_"),
            Some(number) => write!(self.out, "T{number}_"),
        }
    }

    fn source_name(&mut self, name: &str) -> fmt::Result {
        write!(self.out, "{}{name}", name.len())
    }

    fn code(&mut self, code: [u8; 2]) -> fmt::Result {
        code.into_iter().try_for_each(|letter| self.out.write_char(letter.into()))
    }

    fn path(&mut self, path: &'a [Segment], qualifiers: &Qualifiers, names_type: bool) -> fmt::Result {
        let longest = path.len().saturating_sub(usize::from(!names_type));
        let known = (1..=longest).rev().find_map(|end| Some((end, self.find(&Candidate::of_path(&path[..end]))?)));
        let printed = known.map_or(0, |(end, _)| end);
        let is_nested = !Segment::is_unscoped(path) && printed < path.len();
        if is_nested {
            self.out.write_char('N')?;
            self.qualifiers(qualifiers)?;
        }
        known.map_or(Ok(()), |(_, index)| self.substitution(index))?;
        for (index, segment) in path.iter().enumerate().skip(printed) {
            match segment {
                Segment::Name(name) => self.source_name(name)?,
                Segment::Special(code) => self.code(*code)?,
                Segment::Standard(letter) => self.code([b'S', *letter])?,
                Segment::Parameter(index) => self.parameter(*index)?,
                Segment::Arguments(arguments) => self.arguments('I', arguments)?,
            }
            if index < longest && !matches!(segment, Segment::Standard(_)) {
                self.candidates.push(Candidate::of_path(&path[..=index]));
            }
        }
        if is_nested { self.out.write_char('E') } else { Ok(()) }
    }

    fn arguments(&mut self, opener: char, arguments: &'a [Argument]) -> fmt::Result {
        self.out.write_char(opener)?;
        for argument in arguments {
            match argument {
                Argument::Type(ty) => self.ty(ty)?,
                Argument::Pack(pack) => self.arguments('J', pack)?,
                Argument::Value(literal @ Expression::Literal(..)) => self.expression(literal)?,
                Argument::Value(value) => {
                    self.out.write_char('X')?;
                    self.expression(value)?;
                    self.out.write_char('E')?;
                }
            }
        }
        self.out.write_char('E')
    }

    fn expression(&mut self, expression: &'a Expression) -> fmt::Result {
        match expression {
            Expression::Number(number) => write!(self.out, "{number}"),
            Expression::Parameter(index) => self.parameter(*index),
            Expression::Literal(ty, value) => {
                self.prefixed("L", ty)?;
                write!(self.out, "{value}E")
            }
            Expression::Operation(code, operands) => {
                self.code(*code)?;
                operands.iter().try_for_each(|operand| self.expression(operand))
            }
        }
    }

    fn extent(&mut self, prefix: &str, extent: Option<&'a Expression>) -> fmt::Result {
        self.out.write_str(prefix)?;
        extent.map_or(Ok(()), |extent| self.expression(extent))?;
        self.out.write_char('_')
    }

    fn qualifiers(&mut self, qualifiers: &Qualifiers) -> fmt::Result {
        if let Some(space) = qualifiers.space.filter(|space| *space != Space::Unwritten) {
            let text = match (space, space::NAMES.get(space.number() as usize)) {
                (Space::OpenCl(_), Some(name)) => format!("CL{name}"),
                (Space::Sycl(_), Some(name)) => format!("SY{name}"),
                _ => format!("AS{}", space.number()),
            };
            self.out.write_char('U')?;
            self.source_name(&text)?;
        }
        let flags = [(qualifiers.restrict, 'r'), (qualifiers.volatile, 'V'), (qualifiers.constant, 'K')];
        flags.into_iter().filter(|(set, _)| *set).try_for_each(|(_, letter)| self.out.write_char(letter))
    }

    fn prefixed(&mut self, prefix: &str, ty: &'a Type) -> fmt::Result {
        self.out.write_str(prefix)?;
        self.ty(ty)
    }

    fn ty(&mut self, ty: &'a Type) -> fmt::Result {
        let candidate = match ty {
            Type::Parameter(index) => Candidate::Parameter(*index),
            _ => Candidate::Type(ty),
        };
        if let Some(index) = self.find(&candidate) {
            return self.substitution(index);
        }
        match ty {
            Type::Primitive(primitive) => return self.out.write_str(primitive.code()),
            Type::Named(path) => return self.path(path, &Qualifiers::default(), true),
            Type::Parameter(index) => self.parameter(*index)?,
            Type::BitInt { signed, width } => self.extent(if *signed { "DB" } else { "DU" }, Some(width))?,
            Type::Pointer(inner) => self.prefixed("P", inner)?,
            Type::Reference(inner) => self.prefixed("R", inner)?,
            Type::RvalueReference(inner) => self.prefixed("O", inner)?,
            Type::Complex(inner) => self.prefixed("C", inner)?,
            Type::Expansion(inner) => self.prefixed("Dp", inner)?,
            Type::Vector(lanes, element) => {
                write!(self.out, "Dv{lanes}_")?;
                self.ty(element)?;
            }
            Type::Qualified(qualifiers, inner) => {
                self.qualifiers(qualifiers)?;
                self.ty(inner)?;
            }
            Type::Vendor(name, arguments, inner) => {
                self.out.write_char('U')?;
                self.source_name(name)?;
                if !arguments.is_empty() {
                    self.arguments('I', arguments)?;
                }
                self.ty(inner)?;
            }
            Type::Array(length, element) => {
                self.extent("A", length.as_ref())?;
                self.ty(element)?;
            }
            Type::Function(types) => {
                self.out.write_char('F')?;
                types.iter().try_for_each(|ty| self.ty(ty))?;
                self.out.write_char('E')?;
            }
            Type::MemberPointer(class, member) => {
                self.prefixed("M", class)?;
                self.ty(member)?;
            }
        }
        self.candidates.push(candidate);
        Ok(())
    }
}
