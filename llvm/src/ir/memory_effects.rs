//! The value of the attribute `memory(...)`.

use std::fmt;

use crate::{Feature, Release};

/// It has two bits, for reading and writing, for each of six places: what arguments point to, what the module cannot
/// reach, `errno`, all the rest, and two that targets have for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(pub u16);

const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
const PLACES: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];
const INACCESSIBLE: usize = 1;
const ERRNO: usize = 2;
const REST: usize = 3;
const TARGETS: [usize; 2] = [4, 5];
const VERSION_SHIFT: u32 = 56;

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(0x555);
    pub const WRITE: Self = Self(0xAAA);
    pub const ANY: Self = Self(0xFFF);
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

    fn place(self, index: usize) -> u16 {
        self.0 >> (2 * index) & 3
    }

    fn with(self, places: &[usize], access: u16) -> Self {
        Self(places.iter().fold(self.0, |bits, index| bits & !(3 << (2 * index)) | access << (2 * index)))
    }

    /// Unless the bits have places for targets, those follow the rest.
    pub(crate) fn from_bitcode(bits: u64, has_targets: bool) -> Self {
        let stated = Self(bits as u16 & Self::ANY.0);
        let stated = if bits >> VERSION_SHIFT == 0 { stated.with(&[REST], stated.place(ERRNO)) } else { stated };
        if has_targets { stated } else { stated.with(&TARGETS, stated.place(REST)) }
    }

    pub(crate) fn to_bitcode(self, release: Release) -> u64 {
        let bits = u64::from(self.0);
        if !release.has(Feature::ErrnoMemory) {
            return bits & 0x3F | u64::from(self.place(REST)) << 4;
        }
        let version = if release.has(Feature::MemoryVersion2) { 2 } else { 1 };
        bits & if release.has(Feature::TargetMemory) { 0xFFF } else { 0xFF } | version << VERSION_SHIFT
    }

    /// Gives the same for a release that cannot tell `errno` from the rest.
    pub(crate) fn without_errno(self) -> Self {
        let rest = self.place(ERRNO) | self.place(REST);
        self.with(&[ERRNO, REST], rest).with(&TARGETS, rest)
    }

    /// Counts the places of targets as inaccessible memory, unless they only follow the rest.
    pub(crate) fn without_targets(self) -> Self {
        let further = (self.place(TARGETS[0]) | self.place(TARGETS[1])) & !self.place(REST);
        self.with(&[INACCESSIBLE], self.place(INACCESSIBLE) | further).with(&TARGETS, self.place(REST))
    }

    /// Parses what stands between the parentheses of `memory(...)`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut effects = Self::NONE;
        for part in text.split(',') {
            let (place, access) = part.split_once(':').unwrap_or(("", part));
            let access = ACCESSES.iter().position(|known| *known == access.trim())? as u16;
            effects = match place.trim() {
                "" => Self(access * Self::READ.0),
                "target_mem" => effects.with(&TARGETS, access),
                place => effects.with(&[PLACES.iter().position(|known| *known == place)?], access),
            };
        }
        Some(effects)
    }
}

impl fmt::Display for MemoryEffects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rest, access) = (self.place(REST), |bits: u16| ACCESSES[usize::from(bits)]);
        let mut parts = Vec::new();
        if rest != 0 || self.0 == 0 {
            parts.push(access(rest).to_owned());
        }
        for (index, place) in PLACES.iter().enumerate().filter(|&(index, _)| self.place(index) != rest) {
            parts.push(format!("{place}: {}", access(self.place(index))));
        }
        f.write_str(&parts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_text_and_bitcode() {
        for effects in (0..=MemoryEffects::ANY.0).map(MemoryEffects) {
            let again = |effects: MemoryEffects, release| {
                MemoryEffects::from_bitcode(effects.to_bitcode(Release(release)), release >= 22)
            };
            assert_eq!(MemoryEffects::parse(&effects.to_string()), Some(effects));
            assert_eq!([again(effects, 22), again(effects, 23)], [effects; 2]);
            let plain = effects.without_targets();
            assert_eq!([again(plain, 21), again(plain, 16)], [plain, plain.without_errno()]);
        }
    }
}
