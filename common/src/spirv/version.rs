use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u8,
    minor: u8,
}

impl Version {
    pub const V1_0: Self = Self { major: 1, minor: 0 };
    pub const V1_1: Self = Self { major: 1, minor: 1 };
    pub const V1_2: Self = Self { major: 1, minor: 2 };
    pub const V1_3: Self = Self { major: 1, minor: 3 };
    pub const V1_4: Self = Self { major: 1, minor: 4 };
    pub const V1_5: Self = Self { major: 1, minor: 5 };
    pub const V1_6: Self = Self { major: 1, minor: 6 };
    pub const LATEST: Self = Self::V1_6;

    /// The version that a module's second word states, which may be one that does not exist.
    pub const fn from_word(word: u32) -> Self {
        Self { major: (word >> 16) as u8, minor: (word >> 8) as u8 }
    }

    pub const fn word(self) -> u32 {
        (self.major as u32) << 16 | (self.minor as u32) << 8
    }

    pub fn is_known(self) -> bool {
        (Self::V1_0..=Self::LATEST).contains(&self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? }))
            .filter(|version| version.is_known())
            .ok_or_else(|| {
                Error::new(ErrorKind::InvalidOption, format!("unknown SPIR-V version `{text}`")).with_help(format!(
                    "give one from {} to {}",
                    Self::V1_0,
                    Self::LATEST
                ))
            })
    }
}
