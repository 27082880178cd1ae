//! HIP's questions about the processor, such as `__builtin_amdgcn_processor_is`. Each is a specialization constant.

use spivot_common::conventions::vendors::amd;
use spivot_common::spirv::Op;
use spivot_common::{Error, Result};

use crate::module::ModuleReader;

impl ModuleReader<'_, '_> {
    /// Answers the questions, if the options name a processor.
    pub(super) fn answer_predicates(&mut self) -> Result<()> {
        let Some(processor) = &self.options.processor else { return Ok(()) };
        let list = self.predicate_list()?;
        for entry in String::from_utf8_lossy(&list).split('\0') {
            let Some((question, Ok(id))) = entry.split_once(' ').map(|(text, id)| (text, id.parse())) else { continue };
            match answer(question, processor) {
                Some(truth) => self.state.predicates.push((id, truth.into())),
                None if self.options.spec_constants.iter().any(|it| it.0 == id) => {}
                None => {
                    return Err(Error::unsupported(format!("spivot cannot tell whether {processor} `{question}`"))
                        .with_help(format!("answer with --spec-const {id}=true or --spec-const {id}=false")));
                }
            }
        }
        Ok(())
    }

    fn predicate_list(&self) -> Result<Vec<u8>> {
        let is_list = |id| self.link(id).is_ok_and(|link| link.is_some_and(|it| it.name == amd::PREDICATES));
        let variable = self.layout.globals.iter().find(|inst| inst.op == Op::Variable && is_list(inst.id));
        let Some(&content) = variable.and_then(|inst| inst.operands.get(1)) else { return Ok(Vec::new()) };
        let mut text = Vec::new();
        for id in self.layout.continued_operands(&self.definition(content)?) {
            text.push(self.definition(id)?.operands.first().copied().unwrap_or(0) as u8);
        }
        Ok(text)
    }
}

/// The name of a processor tells its generation, and each generation has the instructions of those before it.
fn answer(question: &str, processor: &str) -> Option<bool> {
    if let Some(name) = question.strip_prefix("is.") {
        return Some(name == processor);
    }
    let number = processor.strip_prefix("gfx")?;
    let generation: u32 = number.get(..number.len().checked_sub(2)?)?.parse().ok()?;
    let mut has_all = true;
    for feature in question.strip_prefix("has.")?.split(',') {
        let since: u32 = feature.strip_prefix("gfx")?.strip_suffix("-insts")?.parse().ok().filter(|&it| it < 100)?;
        has_all &= generation >= since;
    }
    Some(has_all)
}
