//! Jobs that have another baseline than Khronos's translator on the same file.

use std::path::Path;
use std::time::Duration;

use spivot_testing::tools::{run, tool};

use crate::inputs::Workload;
use crate::measure::in_turns;
use crate::{Bench, PEER, Result, translate};

pub struct Job {
    pub name: String,
    pub baseline: String,
    /// The job's time and the baseline's, for each file that both take.
    pub times: Vec<[Duration; 2]>,
}

impl Bench {
    pub fn other_jobs(&mut self, large: &Workload, typical: &Workload) -> Result<Vec<Job>> {
        let job = |name: &str, baseline: &str| Job { name: name.into(), baseline: baseline.into(), times: Vec::new() };
        let [mut text, mut whole] =
            [job("write large, from text", "llvm-as-22 alone"), job("write large, whole program", PEER)];
        let mut vulkan = job("write typical, for Vulkan", "spivot, for OpenCL");
        let mut trimmed = job("the runtime builds typical, one kernel", "the whole module");
        let [listing, first, second] = ["input.ll", "first.spv", "second.spv"].map(|name| self.scratch.join(name));
        let spivot = self.programs.join("spivot");
        let write = |flags: &[&str], input: &Path, output| {
            translate(tool(&spivot.to_string_lossy()), &[&["write"], flags].concat(), input, output)
        };
        let (runs, scratch) = (self.runs, self.scratch.clone());
        let time = |commands| -> Result<_> {
            let [ours, baseline] = in_turns(commands, runs, &scratch)?;
            Ok(ours.zip(baseline).map(|(ours, baseline)| [ours.time, baseline.time]))
        };
        for file in &large.files {
            run(&mut translate(tool("llvm-dis-22"), &[], file, &listing))?;
            text.times
                .extend(time([write(&[], &listing, &first), translate(tool("llvm-as-22"), &[], &listing, &second)])?);
            let peer = translate(self.program("peer"), &["write"], file, &second);
            whole.times.extend(time([write(&["--whole-program"], file, &first), peer])?);
        }
        for (index, file) in typical.files.iter().enumerate() {
            vulkan.times.extend(time([write(&["--env=vulkan1.3"], file, &first), write(&[], file, &second)])?);
            // A runtime takes a second for each, so a sample does.
            let module = std::fs::read(&second)?;
            if let Some(kernel) = spivot::info(&module)?.kernels.first().filter(|_| index % 4 == 0) {
                run(&mut write(&["--kernel", &kernel.name], file, &first))?;
                trimmed.times.extend(self.build([std::fs::read(&first)?, module]));
            }
        }
        Ok(vec![text, whole, vulkan, trimmed])
    }
}
