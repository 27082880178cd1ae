//! Runs one pass of the middle end on a case, and no other.

use std::path::Path;

use spivot_testing::Failure;

use crate::case::Case;

impl Case {
    pub fn check_pass(&self, direction: &str, input: &Path, messages: &mut String) -> Result<(), Failure> {
        let [pass] = self.variant.words("PASS")[..] else { return Err("`PASS:` names one pass".into()) };
        if !self.variant.has("AFTER") {
            return Err("`PASS:` needs an `AFTER:` in its variant".into());
        }
        let arguments = [input.as_os_str(), "--only".as_ref(), "--print-after".as_ref(), pass.as_ref()];
        let ir = self.translate(direction, &arguments, "after.ll", messages)?;
        self.verify(&ir)?;
        self.match_file("AFTER", &ir)
    }
}
