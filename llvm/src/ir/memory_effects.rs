//! The value of the attribute `memory(...)`.

use std::fmt;

use crate::{Feature, Release};

/// Two bits, for reading and writing, for each of four places: what arguments point to, what the module cannot reach,
/// `errno`, and all the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(pub u8);

const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
const PLACES: [&str; 3] = ["argmem", "inaccessiblemem", "errnomem"];
const VERSION_SHIFT: u32 = 56;

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(0x55);
    pub const WRITE: Self = Self(0xAA);
    pub const ANY: Self = Self(0xFF);
    pub const ARGUMENTS: Self = Self(0x03);
    pub const INACCESSIBLE: Self = Self(0x0C);
    pub const ARGUMENTS_OR_INACCESSIBLE: Self = Self(0x0F);

    pub fn reads(self) -> bool {
        self.0 & Self::READ.0 != 0
    }

    pub fn writes(self) -> bool {
        self.0 & Self::WRITE.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    fn place(self, index: usize) -> u8 {
        self.0 >> (2 * index) & 3
    }

    /// The places that targets have for themselves count as inaccessible memory, unless they only follow the rest.
    pub(crate) fn from_bitcode(bits: u64) -> Self {
        let low = bits as u8;
        if bits >> VERSION_SHIFT == 0 {
            return Self(low & 0x3F | (low & 0x30) << 2);
        }
        let targets = (4..VERSION_SHIFT / 2).fold(0, |all, place| all | (bits >> (2 * place)) as u8 & 3);
        Self(low | (targets & !(low >> 6)) << 2)
    }

    pub(crate) fn to_bitcode(self, release: Release) -> u64 {
        let (bits, rest) = (u64::from(self.0), u64::from(self.place(3)));
        if !release.has(Feature::ErrnoMemory) {
            return bits & 0x3F | rest << 4;
        }
        let targets = if release.has(Feature::TargetMemory) { rest << 8 | rest << 10 } else { 0 };
        let version = if release.has(Feature::MemoryVersion2) { 2 } else { 1 };
        bits | targets | version << VERSION_SHIFT
    }

    /// The same for a release that cannot tell `errno` from the rest.
    pub(crate) fn without_errno(self) -> Self {
        let rest = self.place(2) | self.place(3);
        Self(self.0 & 0x0F | rest << 4 | rest << 6)
    }

    /// Parses what stands between the parentheses of `memory(...)`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.split(',').try_fold(Self::NONE, |effects, part| {
            let (place, access) = part.split_once(':').unwrap_or(("", part));
            let access = ACCESSES.iter().position(|known| *known == access.trim())? as u8;
            Some(match (place.trim(), PLACES.iter().position(|known| *known == place.trim())) {
                ("", _) => Self(access * Self::READ.0),
                (_, Some(index)) => Self(effects.0 & !(3 << (2 * index)) | access << (2 * index)),
                _ => Self(effects.0 | (access & !effects.place(3)) << 2),
            })
        })
    }
}

impl fmt::Display for MemoryEffects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rest, access) = (self.place(3), |bits: u8| ACCESSES[usize::from(bits)]);
        let general = (rest != 0 || self.0 == 0).then(|| access(rest).to_owned());
        let special = (0..).zip(PLACES).filter(|&(index, _)| self.place(index) != rest);
        let special = special.map(|(index, place)| format!("{place}: {}", access(self.place(index))));
        f.write_str(&general.into_iter().chain(special).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_text_and_bitcode() {
        for effects in (0..=u8::MAX).map(MemoryEffects) {
            assert_eq!(MemoryEffects::parse(&effects.to_string()), Some(effects));
            for release in (21..=23).map(Release) {
                assert_eq!(MemoryEffects::from_bitcode(effects.to_bitcode(release)), effects);
            }
            assert_eq!(MemoryEffects::from_bitcode(effects.to_bitcode(Release(16))), effects.without_errno());
        }
    }
}
