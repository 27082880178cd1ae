//! Checks the finished module against the OpenCL environment that the options name.

use spivot_common::consumer::demands;
use spivot_common::spirv::binary::{Binary, HEADER_WORDS};
use spivot_common::{Error, Result};

use super::functions::Definition;
use crate::emitter::{Emitter, Section};

impl Emitter<'_> {
    /// Gives a refusal for each demand of the module that the environment does not meet.
    pub(super) fn unmet_demands(&self, module: &[u8], definitions: &[Definition]) -> Result<Vec<Error>> {
        let (target, mut refusals) = (&self.options.target, Vec::new());
        let Some(environment) = target.environment else { return Ok(refusals) };
        for unmet in target.unmet_among(&demands(&Binary::parse(module)?)) {
            refusals.push(self.placed(unmet.refusal(environment), unmet.word, definitions));
        }
        refusals.extend_from_slice(&self.needs.missing);
        Ok(refusals)
    }

    /// The module itself has no lines if the device takes no debug information.
    fn placed(&self, error: Error, word: usize, definitions: &[Definition]) -> Error {
        let mut start =
            HEADER_WORDS + self.sections()[..Section::Definitions as usize].iter().map(Vec::len).sum::<usize>();
        for definition in definitions {
            if (start..start + definition.words()).contains(&word) {
                return self.locate_at_word(error, definition, word - start);
            }
            start += definition.words();
        }
        error
    }
}
