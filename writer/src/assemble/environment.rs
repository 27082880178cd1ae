//! Checks the finished module against the OpenCL environment that the options name.

use spivot_common::Result;
use spivot_common::consumer::demands;
use spivot_common::spirv::binary::{Binary, HEADER_WORDS};

use super::functions::Definition;
use crate::emitter::{Emitter, Section};

impl Emitter<'_> {
    pub(super) fn check_environment(&self, module: &[u8], definitions: &[Definition]) -> Result<()> {
        let target = &self.options.target;
        let Some(environment) = target.environment else { return Ok(()) };
        let demands = demands(&Binary::parse(module)?);
        let Some(unmet) = target.first_unmet(&demands) else { return Ok(()) };
        let error = unmet.refusal(environment);
        // The module itself has no lines if the device takes no debug information.
        let mut start =
            HEADER_WORDS + self.sections()[..Section::Definitions as usize].iter().map(Vec::len).sum::<usize>();
        for definition in definitions {
            if (start..start + definition.words()).contains(&unmet.word) {
                return Err(self.locate_at_word(error, definition, unmet.word - start));
            }
            start += definition.words();
        }
        Err(error)
    }
}
