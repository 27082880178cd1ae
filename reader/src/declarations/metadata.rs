//! The target, and the named metadata that says where the module came from.

use spivot_common::Result;
use spivot_common::conventions::Metadata;
use spivot_common::conventions::vendors::amd;
use spivot_common::spirv::{Capability, MemoryModel, Op, SourceLanguage};
use spivot_llvm::layout::{SPIR_32, SPIR_64};

use crate::module::ModuleReader;

const OPTIONAL_FEATURES: [(Capability, &str); 2] =
    [(Capability::Float64, "cl_doubles"), (Capability::ImageBasic, "cl_images")];

impl ModuleReader<'_, '_> {
    /// The triple and the data layout that clang uses.
    pub fn set_target(&self) -> Result<()> {
        let (triple, layout) = match self.pointer_bits() {
            32 => ("spir-unknown-unknown", SPIR_32),
            _ if self.is_for_amd() => (amd::TRIPLE, SPIR_64),
            _ => ("spir64-unknown-unknown", SPIR_64),
        };
        Ok(self.builder.set_target(triple, &format!("{layout}-G1"))?)
    }

    pub fn describe_module(&self) -> Result<()> {
        let (b, layout) = (self.builder, self.layout);
        let numbers = |name: Metadata, numbers: &[u32]| b.add_named_metadata(name, &[b.md_numbers(numbers)]);
        numbers(Metadata::MemoryModel, &[layout.addressing.0, MemoryModel::OpenCL.0]);
        if let Some(source) = layout.sources.iter().find(|inst| inst.op == Op::Source) {
            let [language, version] = source.split()?.0;
            numbers(Metadata::Source, &[language, version]);
            if let Some(opencl) = opencl_version(SourceLanguage(language), version) {
                numbers(Metadata::SpirVersion, if opencl[0] < 2 { &[1, 2] } else { &[2, 0] });
                numbers(Metadata::OpenClVersion, &opencl);
            }
        }
        let extensions = layout.sources.iter().filter(|inst| inst.op == Op::SourceExtension);
        let extensions = extensions.map(|inst| Ok(b.md_string(inst.string(0)?.0))).collect::<Result<Vec<_>>>()?;
        b.add_named_metadata(Metadata::UsedExtensions, &[b.md_node(&extensions)]);
        let features = OPTIONAL_FEATURES.iter().filter(|(capability, _)| layout.capabilities.contains(capability));
        let features: Vec<_> = features.map(|(_, name)| b.md_string(name.as_bytes())).collect();
        b.add_named_metadata("opencl.used.optional.core.features", &[b.md_node(&features)]);

        let half = |bits: u32| b.md_constant(b.const_bits(b.int_type(16)?, bits.into())?);
        let generator = layout.binary.generator();
        b.add_named_metadata("spirv.Generator", &[b.md_node(&[half(generator >> 16)?, half(generator)?])]);
        Ok(())
    }
}

/// The version of OpenCL that a source language goes with. OpenCL C 1.2 is 102000.
fn opencl_version(language: SourceLanguage, version: u32) -> Option<[u32; 2]> {
    match language {
        SourceLanguage::OpenCL_C | SourceLanguage::OpenCL_CPP => Some([version / 100_000, version / 1000 % 100]),
        SourceLanguage::CPP_for_OpenCL => Some(if version <= 100_000 { [2, 0] } else { [3, 0] }),
        _ => None,
    }
}
