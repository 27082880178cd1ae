//! The integer that initialises a `sampler_t`.

/// The operands of `OpConstantSampler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// A `SamplerAddressingMode`.
    pub addressing: u32,
    pub is_normalized: bool,
    pub is_linear: bool,
}

const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

impl Sampler {
    /// The function that turns the integer into a sampler.
    pub const INITIALIZER: &str = "__translate_sampler_initializer";

    pub fn from_bits(bits: u32) -> Self {
        Self { addressing: bits >> 1 & 7, is_normalized: bits & 1 != 0, is_linear: bits & LINEAR != 0 }
    }

    pub fn bits(self) -> u32 {
        let filter = if self.is_linear { LINEAR } else { NEAREST };
        filter | (self.addressing & 7) << 1 | u32::from(self.is_normalized)
    }
}
