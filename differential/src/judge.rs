//! Decides whether programs pass, and whose fault it is when they do not.

use std::collections::HashMap;

use spivot_testing::Failure;
use spivot_testing::opencl::{Runner, Runtime};

use crate::batch::{Batch, Outputs, sift};
use crate::generate::Program;
use crate::stages::{Stages, execute};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    Translator,
    /// The other runtime computes the expected words from the same module.
    Runtime,
    /// LLVM cannot compile the program for the host, or computes other words when it optimises.
    Host,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub culprit: Culprit,
    /// A line that faults of the same cause are likely to share.
    pub kind: String,
    pub details: String,
    /// The row of inputs that shows the fault, and the output that the host gives for it.
    pub row: usize,
    pub expected: Vec<u32>,
}

impl Fault {
    fn of_message(culprit: Culprit, message: Failure, expected: Option<&Outputs>) -> Fault {
        let lines = message.lines().filter(|line| !line.trim().is_empty()).take(2).collect::<Vec<_>>().join(" ");
        let words = lines.split_whitespace().filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '/'));
        let kind = words.take(24).collect::<Vec<_>>().join(" ");
        Fault { culprit, kind, details: message, row: 0, expected: expected.map_or(Vec::new(), |rows| rows[0].clone()) }
    }

    /// The earliest observation that differs in any row.
    fn of_outputs(program: &Program, expected: &Outputs, actual: &Outputs, stage: &str) -> Option<Fault> {
        program.observations.iter().find_map(|seen| {
            let words = |outputs: &Outputs, row: usize| outputs[row][seen.words.clone()].to_vec();
            let row = (0..expected.len()).find(|&row| words(expected, row) != words(actual, row))?;
            let (wanted, got) = (words(expected, row), words(actual, row));
            Some(Fault {
                culprit: Culprit::Translator,
                kind: format!("{stage}: wrong result of {}", seen.operation),
                details: format!("{stage}: words {:?}, a {}, are {got:x?} and not {wanted:x?}", seen.words, seen.ty),
                row,
                expected: expected[row].clone(),
            })
        })
    }
}

pub struct Judge {
    pub stages: Stages,
    first: Runner,
    second: Runner,
}

/// Faults by the name of the program.
pub type Faults = HashMap<String, Fault>;

impl Judge {
    pub fn new(stages: Stages, first: Runtime) -> Judge {
        let second = Runtime::ALL.into_iter().find(|runtime| *runtime != first).expect("two runtimes");
        Judge { stages, first: Runner::new(first), second: Runner::new(second) }
    }

    pub fn check(&mut self, programs: &[Program]) -> Faults {
        let Judge { stages, first, second } = self;
        let mut faults = Faults::new();
        let mut pending: Vec<&Program> = programs.iter().collect();

        let mut expected = HashMap::new();
        for (program, result) in pending.iter().zip(sift(&pending, &mut |batch| stages.host(batch, "-O0"))) {
            match result {
                Ok(outputs) => drop(expected.insert(&*program.name, outputs)),
                Err(message) => {
                    drop(faults.insert(program.name.clone(), Fault::of_message(Culprit::Host, message, None)))
                }
            }
        }
        pending.retain(|program| !faults.contains_key(&program.name));

        // A runtime is slow to build, so programs that cannot be translated must not break its batch up.
        let mut last = None;
        let mut translate = |batch: Batch| {
            last = Some((batch.0.len(), stages.translate(batch)?));
            Ok(vec![(); batch.0.len()])
        };
        for (program, result) in pending.iter().zip(sift(&pending, &mut translate)) {
            if let Err(message) = result {
                let fault = Fault::of_message(Culprit::Translator, message, expected.get(&*program.name));
                faults.insert(program.name.clone(), fault);
            }
        }
        pending.retain(|program| !faults.contains_key(&program.name));
        let mut whole = last.filter(|(count, _)| *count == pending.len()).map(|(_, modules)| modules);

        let mut run_on = |runner: &mut Runner, programs: &[&Program]| -> Vec<Option<Fault>> {
            let mut run = |batch: Batch| {
                let modules = whole.take().map_or_else(|| stages.translate(batch), Ok)?;
                let mut found = vec![None; batch.0.len()];
                let both = [("run", &modules.written), ("run after a round trip", &modules.round_tripped)];
                for (stage, module) in &both[..if modules.written == modules.round_tripped { 1 } else { 2 }] {
                    let outputs = execute(runner, module, batch).map_err(|message| format!("{stage}: {message}"))?;
                    for ((fault, program), actual) in found.iter_mut().zip(batch.0).zip(&outputs) {
                        *fault = fault.take().or(Fault::of_outputs(program, &expected[&*program.name], actual, stage));
                    }
                }
                Ok(found)
            };
            let settle = |(result, program): (Result<_, _>, &&Program)| {
                result.unwrap_or_else(|message| {
                    Some(Fault::of_message(Culprit::Translator, message, expected.get(&*program.name)))
                })
            };
            sift(programs, &mut run).into_iter().zip(programs).map(settle).collect()
        };

        let found = run_on(first, &pending);
        let (suspects, mut found): (Vec<&Program>, Vec<Fault>) =
            pending.into_iter().zip(found).filter_map(|(program, fault)| Some((program, fault?))).unzip();
        for (fault, again) in found.iter_mut().zip(run_on(second, &suspects)) {
            match again {
                Some(again) => fault.details += &format!("\nand on {}: {}", second.runtime(), again.details),
                None => fault.culprit = Culprit::Runtime,
            }
        }
        let (doubted, verdicts): (Vec<&Program>, Vec<&mut Fault>) =
            suspects.iter().copied().zip(&mut found).filter(|(_, fault)| fault.culprit == Culprit::Translator).unzip();
        let optimised = sift(&doubted, &mut |batch| stages.host(batch, "-O2"));
        for ((program, fault), optimised) in doubted.iter().zip(verdicts).zip(optimised) {
            let differs = |outputs| Fault::of_outputs(program, &expected[&*program.name], &outputs, "host at -O2");
            if let Some(disagreement) = optimised.ok().and_then(differs) {
                *fault = Fault { culprit: Culprit::Host, ..disagreement };
            }
        }
        faults.extend(suspects.iter().map(|program| program.name.clone()).zip(found));
        faults
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Recipe;

    /// Undefined behaviour in a program would show as a difference that the optimiser makes.
    #[test]
    fn programs_compute_the_same_on_the_host_when_optimised() {
        let stages = Stages::new(Vec::new(), Vec::new(), false).unwrap();
        let programs: Vec<Program> = (0..100).map(|seed| Recipe::new(seed).program(&format!("p{seed}"))).collect();
        let programs: Vec<&Program> = programs.iter().collect();
        let [plain, optimised] = ["-O0", "-O2"].map(|level| stages.host(Batch(&programs), level).unwrap());
        for ((program, plain), optimised) in programs.iter().zip(plain).zip(optimised) {
            let fault = Fault::of_outputs(program, &plain, &optimised, &program.name);
            assert!(fault.is_none(), "{fault:?}");
        }
    }

    #[test]
    fn a_wrong_word_is_traced_to_its_step_and_row() {
        let program = Recipe::new(1).program("p");
        let expected = vec![vec![0; program.outputs]; 3];
        let (mut actual, last) = (expected.clone(), program.observations.last().unwrap());
        assert!(Fault::of_outputs(&program, &expected, &actual, "run").is_none());
        actual[2][last.words.start] = 1;
        let fault = Fault::of_outputs(&program, &expected, &actual, "run").unwrap();
        assert_eq!((fault.row, fault.kind), (2, format!("run: wrong result of {}", last.operation)));
    }
}
