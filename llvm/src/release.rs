//! LLVM's releases, and where they differ.

use std::fmt;

/// A major release of LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u32);

impl Release {
    pub const OLDEST_READ: Self = Self(14);
    pub const OLDEST_WRITTEN: Self = Self(15);
    /// The release whose form the IR has.
    pub const CURRENT: Self = Self(22);
    pub const NEWEST: Self = Self(23);

    pub fn has(self, feature: Feature) -> bool {
        self.0 >= feature.since()
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::CURRENT
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LLVM {}", self.0)
    }
}

macro_rules! features {
    ($($(#[$doc:meta])* $since:literal $name:ident,)*) => {
        /// What older releases lack or do otherwise. Attributes and intrinsics have their first release in their own
        /// tables.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $($(#[$doc])* $name,)*
        }

        impl Feature {
            const fn since(self) -> u32 {
                match self {
                    $(Self::$name => $since,)*
                }
            }
        }
    };
}

features! {
    /// The annotation intrinsics take strings in any address space.
    16 OverloadedAnnotations,
    /// Images, samplers and events are target extension types, and no longer pointers.
    17 TargetTypes,
    /// A function lists its own imported declarations. Before, the compile unit did.
    17 LocalImports,
    /// Debug expressions can compare.
    17 DebugComparisons,
    /// `llvm.stacksave` and `llvm.stackrestore` have the pointer's type in their names.
    18 OverloadedStackIntrinsics,
    /// `getelementptr` has `nusw` and `nuw`. A constant one has a new record, which older releases load as `undef`.
    19 GepFlags,
    /// Debug records stand in place of calls of `llvm.dbg.*`.
    19 DebugRecords,
    /// SPIR's data layout names the address space of globals.
    19 GlobalSpaceInLayout,
    /// Text has `splat (...)` for a vector with one value in all lanes.
    20 SplatLiteral,
    /// `memory(...)` has a place for `errno`.
    21 ErrnoMemory,
    /// `memory(...)` has two places for targets.
    22 TargetMemory,
    /// `llvm.lifetime.*` takes no size.
    22 LifetimeWithoutSize,
    /// The masked intrinsics take their alignment as an attribute, and no longer as an operand.
    22 MaskedAlignmentAttribute,
    /// A function lists its own static variables. Before, the compile unit did.
    23 LocalStatics,
    /// `dead_on_return` has a number of bytes.
    23 DeadBytes,
    /// The bits of `memory(...)` carry version 2.
    23 MemoryVersion2,
    /// Text gives the bits of a float after `f0x`.
    23 FloatBitsLiteral,
}
