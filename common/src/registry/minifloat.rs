//! Conversions of floats that LLVM has no type for, such as `__builtin_spirv_ConvertFP16ToE4M3EXT`.

use crate::spirv::FPEncoding;

/// One side of a conversion. LLVM holds those with fewer than 16 bits in integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    name: &'static str,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
}

const FORMATS: [Format; 6] = [
    Format { name: "FP16", width: 16, encoding: None },
    Format { name: "BF16", width: 16, encoding: Some(FPEncoding::BFloat16KHR) },
    Format { name: "E4M3", width: 8, encoding: Some(FPEncoding::Float8E4M3EXT) },
    Format { name: "E5M2", width: 8, encoding: Some(FPEncoding::Float8E5M2EXT) },
    Format { name: "E2M1", width: 4, encoding: Some(FPEncoding::Float4E2M1EXT) },
    Format { name: "FP32", width: 32, encoding: None },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub from: Format,
    pub to: Format,
    /// Gives the largest normal number in place of an infinity.
    pub clamps: bool,
}

impl Format {
    pub fn of(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        FORMATS.into_iter().find(|format| format.width == width && format.encoding == encoding)
    }

    pub fn is_held_in_integers(self) -> bool {
        self.width < 16
    }
}

impl Conversion {
    pub fn named(identifier: &str) -> Option<Self> {
        let name = identifier.strip_prefix("__builtin_spirv_")?;
        let name = name.strip_suffix("EXT").or(name.strip_suffix("INTEL"))?;
        let (manner, formats) = name.split_once("Convert").filter(|(manner, _)| ["", "Clamp"].contains(manner))?;
        let (from, to) = formats.split_once("To")?;
        let format = |name| FORMATS.into_iter().find(|format| format.name == name);
        Some(Self { from: format(from)?, to: format(to)?, clamps: !manner.is_empty() })
    }

    pub fn name(self) -> String {
        let (manner, vendor) = if self.clamps { ("Clamp", "INTEL") } else { ("", "EXT") };
        format!("__builtin_spirv_{manner}Convert{}To{}{vendor}", self.from.name, self.to.name)
    }
}
