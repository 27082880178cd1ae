//! Calling conventions.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

/// Lists the keywords that every release from LLVM 14 on has, the commonest first. Text can also say `cc 75`.
#[rustfmt::skip]
const KEYWORDS: [(u16, &str); 43] = [
    (75, "spir_func"), (76, "spir_kernel"), (8, "fastcc"), (71, "ptx_kernel"), (72, "ptx_device"), (91, "amdgpu_kernel"),
    (0, "ccc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"), (14, "preserve_mostcc"), (15, "preserve_allcc"),
    (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"), (20, "swifttailcc"),
    (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"), (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"),
    (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"), (79, "win64cc"),
    (80, "x86_vectorcallcc"), (81, "hhvmcc"), (82, "hhvm_ccc"), (83, "x86_intrcc"), (84, "avr_intrcc"),
    (85, "avr_signalcc"), (87, "amdgpu_vs"), (88, "amdgpu_gs"), (89, "amdgpu_ps"), (90, "amdgpu_cs"),
    (92, "x86_regcallcc"), (93, "amdgpu_hs"), (95, "amdgpu_ls"), (96, "amdgpu_es"), (97, "aarch64_vector_pcs"),
    (100, "amdgpu_gfx"),
];
/// These are read, and printed as numbers.
#[rustfmt::skip]
const LATER_KEYWORDS: [(u16, &str); 11] = [
    (21, "preserve_nonecc"), (98, "aarch64_sve_vector_pcs"), (102, "aarch64_sme_preservemost_from_x0"),
    (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"), (105, "amdgpu_cs_chain_preserve"),
    (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"), (111, "aarch64_sme_preservemost_from_x1"),
    (124, "amdgpu_gfx_whole_wave"),
];

impl Convention {
    pub const C: Self = Self(0);
    pub const PTX_KERNEL: Self = Self(71);
    pub const SPIR_FUNCTION: Self = Self(75);
    pub const SPIR_KERNEL: Self = Self(76);
    pub const AMDGPU_KERNEL: Self = Self(91);
    pub(crate) const LAST: Self = Self(0x3FF);

    pub fn is_kernel(self) -> bool {
        matches!(self, Self::SPIR_KERNEL | Self::PTX_KERNEL | Self::AMDGPU_KERNEL)
    }

    pub(crate) fn keyword(self) -> Option<&'static str> {
        KEYWORDS.iter().find(|row| row.0 == self.0).map(|row| row.1)
    }

    pub(crate) fn from_keyword(keyword: &[u8]) -> Option<Self> {
        KEYWORDS.iter().chain(&LATER_KEYWORDS).find(|row| row.1.as_bytes() == keyword).map(|row| Self(row.0))
    }
}
