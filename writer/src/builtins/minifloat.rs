//! Conversions of floats and integers with fewer than 16 bits, which the IR holds in integers.

use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_common::registry::minifloat::{Conversion, Format};
use spivot_common::spirv::{Decoration, FPEncoding, Op};

use super::Site;
use super::convert::{component, with_component};
use crate::code::{Id, Ids, Ty, Type};

impl Site<'_, '_, '_> {
    pub(super) fn minifloat_conversion(&mut self, conversion: Conversion) -> Result<Id> {
        let mut operands = self.minifloat_operands(conversion)?;
        let given = self.builder().ty(operands[0]);
        let from = self.in_format(given, self.encoded(conversion.from, conversion))?;
        let to = self.in_format(self.result, self.encoded(conversion.to, conversion))?;
        let (result, builder) = (self.result, self.builder());
        let source = component(&builder.code.types, from);
        if with_component(&mut builder.code.types, to, source) != from || from == to {
            return Err(self.expected("an operand and a result with the same number of components"));
        }
        operands[0] = builder.bitcast(operands[0], from);
        let op = match conversion.op {
            Op::FConvert if conversion.manner.clamps && conversion.to.width > 8 => Op::ClampConvertFToFINTEL,
            op => op,
        };
        let converted = self.core(op, to, &operands)?;
        if op == Op::FConvert && conversion.manner.clamps && conversion.to.width == 8 {
            self.builder().code.decorate(converted, Decoration::SaturatedToLargestFloat8NormalConversionEXT, &[]);
        }
        Ok(self.builder().bitcast(converted, result))
    }

    fn minifloat_operands(&mut self, conversion: Conversion) -> Result<Ids> {
        let mut operands = self.arguments.clone();
        let is_seed = |seed| self.lowerer.builder.ty(seed) == Ty::U32;
        match (conversion.manner.takes_seed, &mut operands[..]) {
            (false, [_]) => {}
            (true, [_, seed]) if is_seed(*seed) => {}
            (true, [_, seed, next]) if is_seed(*seed) && self.storage(*next).is_some() => {
                *next = self.builder().pointer_to(*next, Ty::U32)
            }
            (false, _) => return Err(self.expected("one operand")),
            (true, _) => return Err(self.expected("an operand, an int as the seed, and perhaps a pointer to the next")),
        }
        Ok(operands)
    }

    /// Two extensions have the same 4-bit float. Intel's is taken where the name or the target says so.
    fn encoded(&self, format: Format, conversion: Conversion) -> Format {
        let (target, draft) = (self.target(), Extension::SPV_INTEL_float4);
        let is_chosen = conversion.is_intels || !target.allows(Extension::SPV_EXT_ocp_microscaling_types);
        let is_draft = format.encoding == Some(FPEncoding::Float4E2M1EXT) && is_chosen && target.asks_for(draft);
        Format::of_float(4, Some(FPEncoding::Float4E2M1INTEL)).filter(|_| is_draft).unwrap_or(format)
    }

    /// The type that the bits of a `holder` have in this format. Several small numbers may be packed in one integer.
    fn in_format(&mut self, holder: Ty, format: Format) -> Result<Ty> {
        let needs = format.encoding.and_then(|encoding| encoding.info()).map(|info| &info.needs);
        if let Some(needs) = needs.filter(|needs| !self.target().meets(needs)) {
            return Err(self.target().unmet(&format!("`{}`", self.identifier), needs));
        }
        let types = &mut self.builder().code.types;
        let number =
            if format.is_integer { Type::Int(format.width) } else { Type::Float(format.width, format.encoding) };
        let (number, held) = (types.intern(number), component(types, holder));
        let bits = types.lanes(holder) * types.scalar_bits(holder);
        match format.is_held_in_integers() && types.is_int(held) {
            true if types.scalar_bits(held) == format.width => Ok(with_component(types, holder, number)),
            true if [2, 4, 8, 16].map(|lanes| lanes * format.width).contains(&bits) => {
                Ok(types.vector(number, bits / format.width))
            }
            false if held == number => Ok(holder),
            _ => Err(self.expected("the formats that its name says, with integers for those below 16 bits")),
        }
    }
}
