//! Reduces a failing program, and words it as a case of the regression suite.

use std::fmt::Write;

use spivot_testing::Failure;

use crate::batch::Batch;
use crate::generate::{Program, Recipe, for_device};
use crate::judge::{Fault, Judge};

/// The simplest recipe found that still fails through the same culprit. Each round is one batch.
pub fn shrink(judge: &mut Judge, mut recipe: Recipe, mut fault: Fault) -> (Recipe, Fault) {
    loop {
        let candidates = recipe.simplifications();
        let programs: Vec<Program> =
            candidates.iter().enumerate().map(|(index, candidate)| candidate.program(&format!("p{index}"))).collect();
        let mut faults = judge.check(&programs);
        let still_failing = |(candidate, program): (Recipe, &Program)| {
            Some((candidate, faults.remove(&program.name).filter(|new| new.culprit == fault.culprit)?))
        };
        match candidates.into_iter().zip(&programs).find_map(still_failing) {
            Some(simpler) => (recipe, fault) = simpler,
            None => return (recipe, fault),
        }
    }
}

/// The module, under comments with the fault, the input and the host's output.
pub fn as_case(judge: &Judge, recipe: &Recipe, fault: &Fault) -> Result<String, Failure> {
    let program = recipe.program("program");
    let words = |words: &[u32]| words.iter().map(|word| format!(" {word:#x}")).collect::<String>();
    let mut text = format!("; Seed {}: {}.\n", recipe.seed, program.operations.join(", "));
    for line in fault.details.lines().take(12) {
        let _ = writeln!(text, ";   {line}");
    }
    let _ = writeln!(text, "; IN:{}\n; OUT:{}", words(&program.inputs[fault.row]), words(&fault.expected));
    let library: String =
        for_device(&program.library).lines().map(|line| format!("; In a second module: {line}\n")).collect();
    Ok(text + &library + &judge.stages.source(Batch(&[&program]))?)
}
