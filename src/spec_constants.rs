//! Values for specialization constants, as users type them.

use std::collections::BTreeMap;

use crate::{Error, ErrorKind, Result, SpecConstant};

#[derive(Clone, Debug)]
pub struct Override {
    id: u32,
    /// How to read `value`, where not by the constant's own type. Only the size has to agree.
    stated_type: Option<Scalar>,
    value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Scalar {
    is_float: bool,
    bits: u32,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidOption, message)
}

impl Override {
    pub fn from_bits(id: u32, bits: u64) -> Self {
        Self { id, stated_type: None, value: format!("{bits:#x}") }
    }
}

/// Items are `ID=VALUE` or `ID:TYPE:VALUE`, apart by spaces or commas.
pub fn parse(list: &str) -> Result<Vec<Override>> {
    let parse_item = |item: &str| {
        let (id, stated_type, value) = match item.split([':', '=']).collect::<Vec<_>>()[..] {
            [id, value] if item.contains('=') => (id, None, value),
            [id, name, value] => (id, Some(Scalar::from_name(name)?), value),
            _ => return None,
        };
        Some(Override { id: id.parse().ok()?, stated_type, value: value.to_owned() })
    };
    let items = list.split(|c: char| c.is_whitespace() || c == ',').filter(|item| !item.is_empty());
    let malformed = |item| {
        invalid(format!("`{item}` does not set a specialization constant"))
            .with_help("write ID=VALUE or ID:TYPE:VALUE, where TYPE is i1, i8, i16, i32, i64, f16, f32 or f64")
    };
    items.map(|item| parse_item(item).ok_or_else(|| malformed(item))).collect()
}

/// The bits of each constant by its SpecId, checked against the module.
pub fn resolve(overrides: &[Override], module: &[u8]) -> Result<Vec<(u32, u64)>> {
    if overrides.is_empty() {
        return Ok(Vec::new());
    }
    let declared = crate::info::inspect(module)?.spec_constants;
    let mut values = BTreeMap::new();
    for Override { id, stated_type, value } in overrides {
        let SpecConstant { type_name, .. } = declared.iter().find(|constant| constant.id == *id).ok_or_else(|| {
            invalid(format!("the module has no specialization constant {id}")).with_help("`spivot info` lists them")
        })?;
        let own_type = Scalar::from_name(type_name).ok_or_else(|| {
            invalid(format!("specialization constant {id} has the type {type_name}, which cannot be set"))
        })?;
        let scalar = stated_type.unwrap_or(own_type);
        if scalar.bits.div_ceil(8) != own_type.bits.div_ceil(8) {
            return Err(invalid(format!(
                "specialization constant {id} is an {type_name}, not of {} bits",
                scalar.bits
            )));
        }
        let bits = scalar.parse(value).ok_or_else(|| {
            invalid(format!("`{value}` is not a value for specialization constant {id}, which is an {type_name}"))
        })?;
        values.insert(*id, if own_type.bits == 1 { u64::from(bits != 0) } else { bits });
    }
    Ok(values.into_iter().collect())
}

impl Scalar {
    fn from_name(name: &str) -> Option<Self> {
        let (letter, bits) = name.split_at_checked(1)?;
        match (letter, bits.parse().ok()?) {
            ("i", bits @ 1..=64) => Some(Self { is_float: false, bits }),
            ("f", bits @ (16 | 32 | 64)) => Some(Self { is_float: true, bits }),
            _ => None,
        }
    }

    /// Hexadecimal digits with no exponent are the bits themselves, of a float too.
    fn parse(self, text: &str) -> Option<u64> {
        let mask = u64::MAX >> (64 - self.bits);
        if let Some(bits) = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            return (bits <= mask).then_some(bits);
        }
        if self.is_float {
            let value: f64 = text.parse().ok().or_else(|| hexfloat2::parse(text).ok())?;
            return Some(match self.bits {
                16 => half::f16::from_f64(value).to_bits().into(),
                32 => text.parse().unwrap_or(value as f32).to_bits().into(),
                _ => value.to_bits(),
            });
        }
        let value = match text.parse::<bool>() {
            Ok(truth) if self.bits == 1 => truth.into(),
            _ => text.parse::<i128>().ok()?,
        };
        (-(1 << (self.bits - 1))..=i128::from(mask)).contains(&value).then_some(value as u64 & mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_become_the_bits_of_their_type() {
        for (name, text, bits) in [
            ("i1", "true", Some(1)),
            ("i1", "2", None),
            ("i8", "-128", Some(0x80)),
            ("i8", "-129", None),
            ("i8", "255", Some(0xff)),
            ("i8", "0x100", None),
            ("i64", "18446744073709551615", Some(u64::MAX)),
            ("i32", "1.5", None),
            ("f16", "1.5", Some(0x3e00)),
            ("f32", "-2", Some(0xc000_0000)),
            ("f32", "0x1.8p1", Some(0x4040_0000)),
            ("f32", "0x7fc00001", Some(0x7fc0_0001)),
            ("f64", "0.1", Some(0x3fb9_9999_9999_999a)),
        ] {
            assert_eq!(Scalar::from_name(name).unwrap().parse(text), bits, "{name} {text}");
        }
    }

    #[test]
    fn malformed_items_are_named() {
        for item in ["7", "7:1", "x=1", "7:u32:1", "7:i0:1", "7:i32:1:1"] {
            assert!(parse(&format!("1=2 {item}")).unwrap_err().message().contains(item));
        }
    }
}
