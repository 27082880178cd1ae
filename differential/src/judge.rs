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
    /// The other runtime, or this one with its optimiser, computes the expected words from the same module.
    Runtime,
    /// LLVM cannot compile the program for the host, or computes other words when it optimises.
    Host,
    /// The program needs what the environment lacks, or cannot be written as several modules.
    Refused,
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

/// A runtime builds several times as fast with this option, and has fewer faults of its own.
const UNOPTIMISED: &str = "-cl-opt-disable";

pub struct Judge {
    pub stages: Stages,
    /// The runtime that runs everything, and the one that gives a second opinion.
    runners: [Runner; 2],
}

/// Faults by the name of the program.
pub type Faults = HashMap<String, Fault>;

/// What is known of the programs that are being checked, by their names.
#[derive(Default)]
struct Record {
    expected: HashMap<String, Outputs>,
    faults: Faults,
}

impl Record {
    fn blame(&mut self, program: &Program, culprit: Culprit, message: Failure) {
        self.faults.insert(program.name.clone(), Fault::of_message(culprit, message, self.expected.get(&program.name)));
    }

    fn with_verdict<'p>(&self, programs: &[&'p Program], verdict: Option<Culprit>) -> Vec<&'p Program> {
        let has_verdict = |program: &&Program| self.faults.get(&program.name).map(|fault| fault.culprit) == verdict;
        programs.iter().copied().filter(has_verdict).collect()
    }
}

impl Judge {
    pub fn new(stages: Stages, first: Runtime) -> Judge {
        let second = Runtime::ALL.into_iter().find(|runtime| *runtime != first).expect("two runtimes");
        // With AVX2, Intel's vectoriser crashes on about one program in a thousand.
        Judge { stages, runners: [first, second].map(Runner::without_vectoriser) }
    }

    pub fn check(&mut self, programs: &[Program]) -> Faults {
        let mut record = Record::default();
        let programs: Vec<&Program> = programs.iter().collect();
        for (program, result) in programs.iter().zip(sift(&programs, &mut |batch| self.stages.host(batch, "-O0"))) {
            match result {
                Ok(outputs) => drop(record.expected.insert(program.name.clone(), outputs)),
                Err(message) => record.blame(program, Culprit::Host, message),
            }
        }

        // A runtime is slow to build, so programs that cannot be translated must not break its batch up.
        let programs = record.with_verdict(&programs, None);
        let mut translate = |batch: Batch| self.stages.translate(batch).map(|_| vec![(); batch.0.len()]);
        for (program, result) in programs.iter().zip(sift(&programs, &mut translate)) {
            if let Err(message) = result {
                let culprit = if self.stages.is_refusal(&message) { Culprit::Refused } else { Culprit::Translator };
                record.blame(program, culprit, message);
            }
        }

        let programs = record.with_verdict(&programs, None);
        // Without its optimiser, Intel's runtime crashes on a module that has a constructor.
        let (plain, constructed): (Vec<_>, Vec<_>) =
            programs.iter().partition(|program| program.constructors.is_empty());
        for (group, options) in [(plain, UNOPTIMISED), (constructed, "")] {
            for (program, fault) in group.iter().zip(self.run(0, options, &group, &record)) {
                record.faults.extend(fault.map(|fault| (program.name.clone(), fault)));
            }
        }
        self.doubt_the_runtime(&programs, &mut record);
        self.doubt_the_host(&programs, &mut record);
        record.faults
    }

    /// PoCL has few functions on `half`, so the first runtime's optimiser gives a third opinion.
    fn doubt_the_runtime(&mut self, programs: &[&Program], record: &mut Record) {
        // No other runtime takes a Vulkan module.
        if self.runners[0].runtime() == Runtime::Lavapipe {
            return;
        }
        for (runner, options) in [(1, UNOPTIMISED), (0, "")] {
            let suspects = record.with_verdict(programs, Some(Culprit::Translator));
            for (program, again) in suspects.iter().zip(self.run(runner, options, &suspects, record)) {
                let fault = record.faults.get_mut(&program.name).expect("a suspect has a fault");
                match again {
                    Some(again) => {
                        fault.details += &format!("\n{} {options}: {}", self.runners[runner].runtime(), again.details)
                    }
                    None => fault.culprit = Culprit::Runtime,
                }
            }
        }
    }

    fn doubt_the_host(&self, programs: &[&Program], record: &mut Record) {
        let suspects = record.with_verdict(programs, Some(Culprit::Translator));
        for (program, optimised) in suspects.iter().zip(sift(&suspects, &mut |batch| self.stages.host(batch, "-O2"))) {
            let differs =
                |outputs| Fault::of_outputs(program, &record.expected[&program.name], &outputs, "host at -O2");
            if let Some(disagreement) = optimised.ok().and_then(differs) {
                record.faults.insert(program.name.clone(), Fault { culprit: Culprit::Host, ..disagreement });
            }
        }
    }

    /// The fault of each program, if it has one, as written or after a round trip.
    fn run(&mut self, runner: usize, options: &str, programs: &[&Program], record: &Record) -> Vec<Option<Fault>> {
        let mut run_batch = |batch: Batch| {
            let modules = self.stages.translate(batch)?;
            let mut found = vec![None; batch.0.len()];
            let both = [("run", &modules.written), ("run after a round trip", &modules.round_tripped)];
            for (stage, module) in &both[..if modules.written == modules.round_tripped { 1 } else { 2 }] {
                let outputs = execute(&mut self.runners[runner], options, module, batch);
                let outputs = outputs.map_err(|message| format!("{stage}: {message}"))?;
                for ((fault, program), actual) in found.iter_mut().zip(batch.0).zip(&outputs) {
                    *fault =
                        fault.take().or(Fault::of_outputs(program, &record.expected[&program.name], actual, stage));
                }
            }
            Ok(found)
        };
        let settle = |(result, program): (Result<_, Failure>, &&Program)| {
            let expected = record.expected.get(&program.name);
            result.unwrap_or_else(|message| Some(Fault::of_message(Culprit::Translator, message, expected)))
        };
        sift(programs, &mut run_batch).into_iter().zip(programs).map(settle).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Recipe;

    /// Undefined behaviour in a program would show as a difference that the optimiser makes.
    #[test]
    fn programs_compute_the_same_on_the_host_when_optimised() {
        let stages = Stages::new(Vec::new(), Vec::new(), Default::default()).unwrap();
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
