//! What the module says of its source language.

use spivot_common::conventions::Metadata;
use spivot_common::spirv::SourceLanguage;

use super::ModuleLowerer;

/// Intel's runtime resolves the builtins of OpenCL C 2.0 and later only for a module that claims such a source.
const DEFAULT_SOURCE: (SourceLanguage, u32) = (SourceLanguage::OpenCL_CPP, 100_000);

impl ModuleLowerer<'_, '_> {
    pub fn lower_source_language(&mut self) {
        let module = self.module;
        let pair = |name| match *module.tuple(*module.named(name)?.first()?) {
            [first, second, ..] => {
                Some((module.metadata_integer(first)? as u32, module.metadata_integer(second)? as u32))
            }
            _ => None,
        };
        let numbered = |(major, minor): (u32, u32)| major.wrapping_mul(100_000).wrapping_add(minor.wrapping_mul(1000));
        let cxx_numbered =
            |version: (u32, u32)| if version.0 > 2000 { version.0.wrapping_mul(100) } else { numbered(version) };
        let stated = pair(Metadata::Source).map(|(language, version)| (SourceLanguage(language), version));
        self.builder.code.source = stated
            .filter(|(language, _)| language.info().is_some())
            .or_else(|| {
                pair(Metadata::CxxVersion).map(|version| (SourceLanguage::CPP_for_OpenCL, cxx_numbered(version)))
            })
            .or_else(|| pair(Metadata::OpenClVersion).map(|version| (SourceLanguage::OpenCL_C, numbered(version))))
            .unwrap_or(DEFAULT_SOURCE);
        let lists = module.named(Metadata::UsedExtensions).unwrap_or_default().iter();
        let names = lists.flat_map(|&list| module.tuple(list)).filter_map(|&name| module.metadata_string(name));
        self.builder.code.source_extensions = names.map(Into::into).collect();
        self.builder.code.source_extensions.sort();
        self.builder.code.source_extensions.dedup();
    }
}
