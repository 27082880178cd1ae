//! The names of the numbers in debug information.

use std::sync::OnceLock;

use gimli::constants::{DwAte, DwLang, DwOp, DwTag};
use rustc_hash::FxHashMap;

use super::{BitNames, bits_of_name, names_of_bits};

/// A family of names with one prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Tags,
    Encodings,
    Languages,
    Operations,
    /// DWARF 6's names for languages.
    Dwarf6Languages,
    Dialects,
    Conventions,
    Checksums,
    Emissions,
    NameTables,
    Macros,
    EnumKinds,
    Virtualities,
    Flags,
    Traits,
}

#[rustfmt::skip]
const FLAGS: BitNames = &[
    (0, "Zero"), (3, "Public"), (1, "Private"), (2, "Protected"), (3 << 16, "VirtualInheritance"),
    (1 << 16, "SingleInheritance"), (2 << 16, "MultipleInheritance"), (1 << 2, "FwdDecl"), (1 << 3, "AppleBlock"),
    (1 << 4, "ReservedBit4"), (1 << 5, "Virtual"), (1 << 6, "Artificial"), (1 << 7, "Explicit"), (1 << 8, "Prototyped"),
    (1 << 9, "ObjcClassComplete"), (1 << 10, "ObjectPointer"), (1 << 11, "Vector"), (1 << 12, "StaticMember"),
    (1 << 13, "LValueReference"), (1 << 14, "RValueReference"), (1 << 15, "ExportSymbols"), (1 << 18, "IntroducedVirtual"),
    (1 << 19, "BitField"), (1 << 20, "NoReturn"), (1 << 22, "TypePassByValue"), (1 << 23, "TypePassByReference"),
    (1 << 24, "EnumClass"), (1 << 25, "Thunk"), (1 << 26, "NonTrivial"), (1 << 27, "BigEndian"), (1 << 28, "LittleEndian"),
    (1 << 29, "AllCallsDescribed"), (1 << 30, "NameIsSimplified"), (1 << 2 | 1 << 5, "IndirectVirtualBase"),
];
#[rustfmt::skip]
const TRAITS: BitNames = &[
    (0, "Zero"), (1, "Virtual"), (2, "PureVirtual"), (1 << 2, "LocalToUnit"), (1 << 3, "Definition"), (1 << 4, "Optimized"),
    (1 << 5, "Pure"), (1 << 6, "Elemental"), (1 << 7, "Recursive"), (1 << 8, "MainSubprogram"), (1 << 9, "Deleted"),
    (1 << 11, "ObjCDirect"),
];
/// Not every release has a name for a flag from this one on, or for a language after the other.
const FIRST_UNNAMED_FLAG: u64 = 1 << 30;
const LAST_NAMED_LANGUAGE: u64 = 0x25;

impl Names {
    /// Gives the prefix, and runs of names that gimli lacks. Each run has the number of its first name.
    fn table(self) -> (&'static str, &'static [(u64, &'static str)]) {
        match self {
            Self::Tags => (
                "DW_TAG_",
                &[(0x4106, "GNU_template_template_param"), (0x4300, "LLVM_ptrauth_type"), (0x6000, "LLVM_annotation")],
            ),
            Self::Encodings => ("DW_ATE_", &[]),
            Self::Languages => (
                "DW_LANG_",
                &[
                    (0x30, "HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL"),
                    (0x3a, "C_plus_plus_23 Odin P4 Metal C23 Fortran23 Ruby Move Hylo"),
                ],
            ),
            Self::Operations => (
                "DW_OP_",
                &[
                    (0x1000, "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer"),
                    (0x1005, "LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext"),
                ],
            ),
            Self::Dwarf6Languages => (
                "DW_LNAME_",
                &[
                    (0x01, "Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin"),
                    (0x0f, "Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust"),
                    (0x1a, "Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL"),
                    (0x26, "Ruby Move Hylo HIP Odin P4 Metal"),
                ],
            ),
            Self::Dialects => ("DW_LLVM_LANG_DIALECT_", &[(1, "simt tile")]),
            Self::Conventions => (
                "DW_CC_",
                &[
                    (0x01, "normal program nocall pass_by_reference pass_by_value"),
                    (0x40, "GNU_renesas_sh GNU_borland_fastcall_i386"),
                    (0xb0, "BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn"),
                    (0xb5, "BORLAND_thiscall BORLAND_fastcall"),
                    (0xc0, "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc"),
                    (0xc6, "LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll"),
                    (0xcb, "LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail"),
                    (0xd0, "LLVM_RISCVVLSCall"),
                    (0xc7, "LLVM_OpenCLKernel"),
                    (0xff, "GDB_IBM_OpenCL"),
                ],
            ),
            Self::Checksums => ("CSK_", &[(1, "MD5 SHA1 SHA256")]),
            Self::Emissions => ("", &[(0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly")]),
            Self::NameTables => ("", &[(0, "Default GNU None Apple")]),
            Self::Macros => ("DW_MACINFO_", &[(1, "define undef start_file end_file"), (0xff, "vendor_ext")]),
            Self::EnumKinds => ("DW_APPLE_ENUM_KIND_", &[(0, "Closed Open")]),
            Self::Virtualities => ("DW_VIRTUALITY_", &[(0, "none virtual pure_virtual")]),
            Self::Flags => ("DIFlag", &[]),
            Self::Traits => ("DISPFlag", &[]),
        }
    }

    fn listed(self) -> impl Iterator<Item = (u64, &'static str)> {
        self.table().1.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')))
    }

    fn standard_name(self, number: u64) -> Option<&'static str> {
        match self {
            Self::Tags => DwTag(number.try_into().ok()?).static_string(),
            Self::Encodings => DwAte(number.try_into().ok()?).static_string(),
            Self::Languages => DwLang(number.try_into().ok()?).static_string(),
            Self::Operations => DwOp(number.try_into().ok()?).static_string(),
            _ => None,
        }
    }

    pub fn prefix(self) -> &'static str {
        self.table().0
    }

    /// Spells a number by its name if it has one. A set of flags has the names of its bits, between bars.
    pub fn spell(self, number: u64) -> String {
        let prefix = self.prefix();
        if let Self::Flags | Self::Traits = self {
            let named = number % FIRST_UNNAMED_FLAG;
            let (names, rest) = names_of_bits(if self == Self::Flags { FLAGS } else { TRAITS }, named);
            let mut parts: Vec<_> = names.iter().map(|name| format!("{prefix}{name}")).collect();
            if rest != 0 || number != named || parts.is_empty() {
                parts.push((rest + number - named).to_string());
            }
            return parts.join(" | ");
        }
        match (self.listed().find(|row| row.0 == number), self.standard_name(number)) {
            _ if self == Self::Languages && number > LAST_NAMED_LANGUAGE => number.to_string(),
            (Some((_, name)), _) => format!("{prefix}{name}"),
            (None, Some(name)) => name.to_owned(),
            (None, None) => number.to_string(),
        }
    }

    pub fn number(self, word: &str) -> Option<u64> {
        static STANDARD: [OnceLock<FxHashMap<&str, u64>>; 4] = [const { OnceLock::new() }; 4];
        let name = word.strip_prefix(self.prefix())?;
        if let Self::Flags | Self::Traits = self {
            return bits_of_name(if self == Self::Flags { FLAGS } else { TRAITS }, name);
        }
        // The numbers of vendors lie in these ranges.
        let numbers = [0..0x100, 0x4081..0x4210, 0x8001..0x8002, 0x8e57..0x8e58, 0xb000..0xb005].into_iter().flatten();
        let all = || numbers.filter_map(|number| Some((self.standard_name(number)?, number))).collect();
        let standard = STANDARD.get(self as usize).and_then(|known| known.get_or_init(all).get(word));
        standard.copied().or_else(|| self.listed().find(|row| row.1 == name).map(|row| row.0))
    }
}
