//! Finding the row of a call or of an instruction.

use super::convert::Number;
use super::pattern::NameParts;
use super::row::{Extent, Form, Instruction, Order, Role, Row, Scope, Source, Storage, Usage};
use super::shape::{Kind, Shape};
use super::types::{Access, Class, Overload, Pointee, Ty};
use super::{Postfixes, Scheme, convert, image_operands, rows, semantics};
use crate::conventions::space;
use crate::spirv::{ClOp, Op};

/// What is known of an argument or operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandInfo {
    /// Void for a literal.
    pub shape: Shape,
    pub pointee: Option<Shape>,
    /// Only a mangled name can say so.
    pub unsigned: bool,
    /// The bits of a literal or a scalar constant.
    pub constant: Option<u32>,
}

impl OperandInfo {
    pub fn of(shape: Shape) -> Self {
        Self { shape, pointee: None, unsigned: false, constant: None }
    }

    pub fn literal(word: u32) -> Self {
        Self { constant: Some(word), ..Self::of(Shape::VOID) }
    }
}

/// The types of a call or an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    pub result: Shape,
    pub operands: &'a [OperandInfo],
    /// The width of `size_t`.
    pub size_width: u32,
}

/// One overload of a row.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub row: &'static Row,
    pub parts: NameParts,
    pub overload: Overload,
    /// Whether `T` is unsigned.
    pub unsigned: bool,
}

/// Which of several functions the reader calls for an instruction, from the best. A function is exact if the scope and
/// the order that it implies are the instruction's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    /// A function of OpenCL C 1.2, where that version is asked for.
    WantedAndExact,
    Wanted,
    Ordinary,
    /// A function of OpenCL C 1.2, where a later version is asked for.
    OlderButExact,
    /// The function of another instruction that does the same.
    Equivalent,
    Older,
}

pub(super) fn rows_named(identifier: &str) -> impl Iterator<Item = (&'static Row, NameParts)> {
    // Few rows start and end as the identifier does, or with a placeholder.
    let (first, last) = (identifier.bytes().next(), identifier.bytes().next_back());
    let may_fit = move |&rows::Key { ends: [start, end], .. }: &rows::Key| {
        (Some(start) == first || start == b'{') && (Some(end) == last || end == b'}')
    };
    rows::with_key(may_fit).filter_map(move |row| Some((row, NameParts::of(&row.name, identifier)?)))
}

/// The rows whose operands are those of the instruction.
pub(super) fn rows_of(instruction: Instruction) -> impl Iterator<Item = &'static Row> {
    let number = instruction.number();
    rows::with_key(move |key| key.instruction == number).filter(|row| row.lists_operands())
}

impl Row {
    /// Whether `operands` are the instruction's, rather than the function's parameters.
    fn lists_operands(&self) -> bool {
        !matches!(self.form, Form::Convert | Form::Sampler | Form::NdRange(_) | Form::Block(_))
    }

    /// Whether only what a pointer points to tells the overloads apart.
    pub fn is_typed_by_pointee(&self) -> bool {
        matches!(self.instruction, Instruction::Core(Op::GroupAsyncCopy) | Instruction::Std(ClOp::prefetch))
    }

    /// Pairs each of the row's operands with one of the instruction's.
    fn pair<'a>(&self, infos: &'a [OperandInfo]) -> Option<impl Iterator<Item = (Source, &'a OperandInfo)> + Clone> {
        let fits = match self.operands.last() {
            Some(Source::Rest) => infos.len() + 1 >= self.operands.len(),
            Some(Source::ImageOperands(0)) if infos.len() + 1 == self.operands.len() => true,
            _ => infos.len() == self.operands.len(),
        };
        fits.then(|| self.operands.iter().copied().zip(infos))
    }
}

/// Learns the overload from the values first, and from what pointers point to only if those leave it open.
fn learn<'a>(overload: &mut Overload, typed: impl Iterator<Item = (Ty, &'a OperandInfo)> + Clone, result: (Ty, Shape)) {
    for (ty, info) in typed.clone() {
        overload.learn(ty, info.shape);
    }
    overload.learn(result.0, result.1);
    for (ty, info) in typed {
        if let (Ty::Pointer(inner, _), Some(pointee)) = (ty, info.pointee) {
            overload.learn(inner.ty(), pointee);
        }
    }
}

impl Match {
    /// The overload that a call by an OpenCL C name means.
    pub fn of_call(identifier: &str, call: Signature) -> Option<Self> {
        rows_named(identifier)
            .filter(|(row, _)| row.usage != Usage::ReaderOnly)
            .find_map(|(row, parts)| Self::called(row, parts, call))
    }

    fn called(row: &'static Row, parts: NameParts, call: Signature) -> Option<Self> {
        let parameters = row.parameters();
        let required = parameters.iter().filter(|parameter| parameter.role != Role::Optional).count();
        if call.operands.len() < required || call.operands.len() > parameters.len() && row.form != Form::Variadic {
            return None;
        }
        let pairs = parameters.iter().zip(call.operands);
        let mut overload = Overload::new(call.size_width);
        overload.t = parts.element.map(|element| Kind::of(element).vector(parts.lanes.unwrap_or(1)));
        let exact = pairs.clone().filter(|(parameter, _)| parameter.role != Role::Splat);
        learn(&mut overload, exact.clone().map(|(parameter, info)| (parameter.ty, info)), (row.result, call.result));

        let of_t = |ty: Ty| matches!(ty, Ty::T | Ty::Pointer(Pointee::T, _) | Ty::Some(_));
        let unsigned_argument =
            pairs.clone().find(|(parameter, _)| of_t(parameter.ty)).is_some_and(|(_, info)| info.unsigned);
        let unsigned = parts
            .element
            .filter(|_| row.form != Form::Convert)
            .map_or(unsigned_argument, |element| element.is_unsigned());
        let signs_fit = row.generic.class != if unsigned { Class::Signed } else { Class::Unsigned }
            && row.sign_letters().iter().zip(call.operands).all(|(&sign, info)| info.unsigned == (sign == b'u'));
        let arguments_fit = pairs.clone().all(|(parameter, info)| {
            let splats = || overload.shape(parameter.ty).is_some_and(|wanted| wanted.kind.scalar() == info.shape);
            overload.adapts(parameter.ty, info.shape)
                || overload.opencl_shape(parameter.ty) == Some(info.shape)
                || parameter.role == Role::Splat && splats()
        });
        let result = row.opencl_result();
        let result_fits = match result {
            Ty::Sample => overload.opencl_shape(result) == Some(call.result),
            _ => overload.adapts(result, call.result) || call.result == Shape::VOID,
        };
        let lanes_fit = parts.lanes.is_none_or(|lanes| overload.t.is_some_and(|t| t.lanes == lanes));
        let found = Self { row, parts, overload, unsigned };
        (signs_fit && arguments_fit && result_fits && lanes_fit && found.is_possible(call)).then_some(found)
    }

    fn is_possible(&self, call: Signature) -> bool {
        let image = self.overload.image;
        let form_fits = match self.row.form {
            Form::Extent(Extent::Axis(axis)) => image.is_some_and(|image| axis < image.dimensions()),
            Form::Extent(Extent::Dimensions) => image.is_some_and(|image| image.dimensions() > 1),
            Form::Extent(Extent::Layers) => image.is_some_and(|image| image.arrayed),
            Form::Convert => call.operands[0].shape.lanes == call.result.lanes,
            _ => true,
        };
        form_fits && self.overload.t.is_none_or(|t| self.row.generic.admits(t))
    }

    /// Whether the registry knows which types the instruction takes.
    pub fn is_checked(instruction: Instruction) -> bool {
        rows_of(instruction).next().is_some()
    }

    /// A row by which the instruction is valid with these types, if need be after [`Overload::adapts`].
    pub fn of_instruction(instruction: Instruction, signature: Signature) -> Option<Self> {
        let typed = |fits| rows_of(instruction).find_map(|row| Self::typed(row, signature, fits));
        typed(Overload::admits).or_else(|| typed(Overload::adapts))
    }

    fn typed(row: &'static Row, signature: Signature, fits: fn(&Overload, Ty, Shape) -> bool) -> Option<Self> {
        let pairs = row.pair(signature.operands)?;
        let typed = pairs.clone().filter_map(|(operand, info)| Some((operand.ty()?, info)));
        let mut overload = Overload::new(signature.size_width);
        learn(&mut overload, typed.clone(), (row.result, signature.result));
        let mut unsigned = row.generic.class == Class::Unsigned;
        for (operand, info) in pairs {
            match operand {
                Source::ImageOperands(mask) if info.constant? & !image_operands::FLAGS != mask => return None,
                Source::ImageOperands(_) => unsigned = info.constant? & image_operands::ZERO_EXTEND != 0,
                Source::LaneCount if info.constant != Some(overload.t?.lanes) => return None,
                _ => {}
            }
        }
        let valid = typed.clone().all(|(ty, info)| fits(&overload, ty, info.shape))
            && fits(&overload, row.result, signature.result)
            && overload.t.is_none_or(|t| row.generic.admits(t));
        valid.then_some(Self { row, parts: NameParts::default(), overload, unsigned })
    }

    /// The OpenCL C overload that does what the instruction does. `legacy` prefers the functions of OpenCL C 1.2.
    pub fn for_opencl(instruction: Instruction, signature: Signature, legacy: bool) -> Option<Self> {
        let readable = rows_of(instruction).filter(|row| !row.name.is_empty() && row.usage != Usage::WriterOnly);
        let matches = readable.filter_map(|row| Self::typed(row, signature, Overload::adapts)?.in_opencl(signature));
        let rank = |(found, exact): &(Self, bool)| match (found.row.usage, legacy, exact) {
            (Usage::Legacy, true, true) => Preference::WantedAndExact,
            (Usage::Legacy, true, false) => Preference::Wanted,
            (Usage::Legacy, false, true) => Preference::OlderButExact,
            (Usage::Legacy, false, false) => Preference::Older,
            (Usage::ReaderOnly, ..) => Preference::Equivalent,
            _ => Preference::Ordinary,
        };
        // `min_by_key` would copy the best match once for each row of the registry.
        let mut best = None;
        for found in matches {
            if best.as_ref().is_none_or(|best| rank(&found) < rank(best)) {
                best = Some(found);
            }
        }
        best.map(|(found, _)| found)
    }

    /// Takes the variable parts of the name from the operands, and tells whether those that OpenCL C implies have the
    /// implied values.
    fn in_opencl(mut self, signature: Signature) -> Option<(Self, bool)> {
        let mut exact = true;
        for (operand, info) in self.row.pair(signature.operands)? {
            match operand {
                Source::Constant(_, value) | Source::Literal(value) | Source::Scope(Scope::Fixed(value)) => {
                    (info.constant? == value).then_some(())?;
                }
                Source::Scope(Scope::Named) => self.parts.scope = Some(info.constant?),
                Source::Scope(Scope::Implied(scope)) => exact &= info.constant? == scope,
                Source::Semantics(Storage::Pointer, Order::Implied(_)) if info.constant.is_none() => return None,
                Source::Semantics(_, Order::Implied(order)) => {
                    exact &= info.constant.map(|bits| bits & semantics::ORDERS) == Some(order);
                }
                Source::Scan => self.parts.scan = Some(info.constant?),
                Source::Rounding => self.parts.rounding = Some(info.constant?),
                Source::Argument(_, Ty::Pointer(inner, access)) => {
                    let is_shared = matches!(info.shape.kind, Kind::Pointer(space::GLOBAL | space::LOCAL));
                    (is_shared || access != Access::Volatile).then_some(())?;
                    self.overload.shape(inner.ty())?;
                }
                _ => {}
            }
        }
        if let Some(t) = self.overload.t.filter(|t| t.kind != Kind::Bool) {
            let exists = t.kind != Kind::BFloat && t.kind.width()? <= 64 && [1, 2, 3, 4, 8, 16].contains(&t.lanes);
            (exists && self.row.declared.admits(t)).then_some(())?;
            self.parts.element = Some(t.kind.primitive(self.unsigned)?);
            self.parts.lanes = Some(t.lanes);
            self.parts.wide = t.kind == Kind::Int(64);
        }
        self.parts.fill(&self.row.name)?;
        self.is_possible(signature).then_some((self, exact))
    }

    /// The `convert_*` overload that does what a conversion with these decorations does.
    pub fn for_conversion(op: Op, postfixes: Postfixes, signature: Signature) -> Option<Self> {
        let ((from, to), given, result) = (convert::numbers(op)?, signature.operands.first()?.shape, signature.result);
        let mut found = Self::picked(signature.size_width, |row| row.form == Form::Convert)?;
        found.overload.t = Some(result);
        found.unsigned = from == Number::Unsigned;
        found.parts = NameParts {
            element: Some(result.kind.primitive(to == Number::Unsigned)?),
            lanes: Some(result.lanes),
            saturated: postfixes.saturated && to != Number::Float || convert::saturates(op),
            rounding: postfixes.rounding,
            ..NameParts::default()
        };
        let is_standard =
            |shape: Shape| shape.kind != Kind::BFloat && shape.kind.width().is_some_and(|width| width <= 64);
        (is_standard(given) && given.lanes == result.lanes && found.symbol(&[given], Scheme::Numbered).is_some())
            .then_some(found)
    }

    /// The same overload of another row for the instruction, if one passes a test.
    pub fn sibling(&self, wanted: impl Fn(&Row) -> bool) -> Self {
        let sibling = rows::named().find(|row| wanted(row));
        Self { row: sibling.unwrap_or(self.row), ..*self }
    }

    /// Whether SPIR-V friendly IR passes the instruction's vectors of booleans as vectors of bytes.
    pub fn has_booleans_as_bytes(instruction: Instruction) -> bool {
        matches!(
            instruction,
            Instruction::Core(Op::IsNan | Op::IsInf | Op::IsFinite | Op::IsNormal | Op::SignBitSet | Op::Any | Op::All)
        )
    }

    /// The first row that passes a test, for the forms that the reader picks by itself.
    pub fn picked(size_width: u32, wanted: impl Fn(&Row) -> bool) -> Option<Self> {
        let row = rows::named().find(|row| wanted(row))?;
        Some(Self { row, parts: NameParts::default(), overload: Overload::new(size_width), unsigned: false })
    }
}
