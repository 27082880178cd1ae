//! The tables of `docs/performance.md`.

use std::fs;
use std::num::NonZero;
use std::time::Duration;

use crate::jobs::Job;
use crate::measure::Cost;
use crate::{BACK_END, PEER, Result, Results, Sample};

const START: &str = "<!-- figures: written by scripts/benchmark.sh -->\n";
const END: &str = "<!-- end of figures -->";

/// The samples of each workload in each direction, with a label.
pub fn rows(results: &[Results]) -> Vec<(String, &Results, &[Sample])> {
    let writes = results.iter().map(|it| (format!("write {}", it.name), it, it.writes.as_slice()));
    let reads = results.iter().map(|it| (format!("read {}", it.name), it, it.reads.as_slice()));
    writes.chain(reads).filter(|(_, _, samples)| !samples.is_empty()).collect()
}

pub fn total(samples: &[Sample], cost: fn(&Sample) -> Cost) -> Cost {
    Cost::total(samples.iter().map(cost))
}

/// Adds up the first times of the pairs, and the second ones.
fn sums(pairs: impl Iterator<Item = [Duration; 2]>) -> [Duration; 2] {
    pairs.fold([Duration::ZERO; 2], |sums, pair| [sums[0] + pair[0], sums[1] + pair[1]])
}

pub fn tables(results: &[Results], jobs: &[Job]) -> Result<String> {
    let rows = rows(results);
    let speed = rows.iter().map(|(label, workload, samples)| {
        let (ours, peer) = (total(samples, |it| it.ours), total(samples, |it| it.peer));
        let floor = total(samples, |it| it.floor);
        vec![
            label.clone(),
            format!("{} of {}", samples.len(), workload.files),
            time(ours.time),
            time(peer.time),
            format!("**{}**", ratio(peer.time, ours.time)),
            time(floor.time),
            ratio(ours.time, floor.time),
            size(ours.peak_kib << 10),
            size(peer.peak_kib << 10),
        ]
    });
    let ways = rows.iter().map(|(label, _, samples)| {
        let [one, all] = sums(samples.iter().map(|it| it.threads));
        let [ours, peer] = sums(samples.iter().map(|it| it.in_process));
        let one_call = time(ours / samples.len() as u32);
        vec![label.clone(), time(one), time(all), time(ours), one_call, time(peer), ratio(peer, ours)]
    });
    let back_end = results.iter().filter_map(|workload| {
        let pairs: Vec<_> = workload.writes.iter().filter_map(|it| Some((it.ours, it.back_end?))).collect();
        let (ours, theirs) = (Cost::total(pairs.iter().map(|it| it.0)), Cost::total(pairs.iter().map(|it| it.1)));
        let files = format!("{} of {}", pairs.len(), workload.files);
        let cells = [time(ours.time), time(theirs.time), ratio(theirs.time, ours.time), size(theirs.peak_kib << 10)];
        (!pairs.is_empty()).then(|| [format!("write {}", workload.name), files].into_iter().chain(cells).collect())
    });
    let modules = results.iter().map(|workload| {
        let sizes = [workload.input_bytes, workload.module_bytes[0], workload.module_bytes[1]].map(size);
        let [ours, theirs] = sums(workload.builds.iter().copied()).map(time);
        let builds = match workload.builds.len() {
            0 => [(); 3].map(|()| "-".to_owned()),
            count => [format!("{count} of {}", workload.files), ours, theirs],
        };
        [workload.name.to_owned()].into_iter().chain(sizes).chain(builds).collect()
    });
    let others = jobs.iter().map(|job| {
        let [ours, baseline] = sums(job.times.iter().copied());
        let (name, files) = (job.name.clone(), job.times.len().to_string());
        vec![name, files, time(ours), job.baseline.clone(), time(baseline), ratio(baseline, ours)]
    });
    let phases = rows.iter().map(|(label, _, samples)| vec![label.clone(), shares(samples)]);

    Ok([
        machine()?,
        format!("### Beside {PEER} and the floor\n"),
        table(
            &format!("Job | Files | spivot | {PEER} | Speed-up | Floor | spivot / floor | Peak memory | The peer's"),
            speed,
        ),
        "### Other jobs\n".to_owned(),
        table("Job | Files | Time | Baseline | Its time | Speed-up", others),
        "### Threads, and the library\n".to_owned(),
        table("Job | One thread | All threads | Library calls | One call | The peer's library | Speed-up", ways),
        format!("### Beside {BACK_END} -O0\n"),
        table(&format!("Job | Files | spivot | {BACK_END} | Speed-up | Its peak memory"), back_end),
        "### The modules, and a runtime's time to build them\n".to_owned(),
        table(
            &format!(
                "Workload | Bitcode | Our SPIR-V | The peer's | Files built | Building ours | Building {BACK_END}'s"
            ),
            modules,
        ),
        "### Where spivot's time goes\n".to_owned(),
        table("Job | Phases, as `--time` names them", phases),
    ]
    .join("\n"))
}

pub fn replace_figures(page: &str, tables: &str) -> Result<String> {
    let (before, rest) = page.split_once(START).ok_or("the page has no start of figures")?;
    let (_, after) = rest.split_once(END).ok_or("the page has no end of figures")?;
    Ok(format!("{before}{START}{tables}{END}{after}"))
}

fn machine() -> Result<String> {
    let field = |file, key| -> Result<String> {
        let text = fs::read_to_string(file)?;
        let value = text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or("unknown");
        Ok(value.trim_matches(['\t', ' ', ':', '"']).to_owned())
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let (processor, system) = (field("/proc/cpuinfo", "model name")?, field("/etc/os-release", "PRETTY_NAME=")?);
    Ok(format!("Measured on {cores} cores ({processor}), under {system}.\n"))
}

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = "---|".repeat(header.split('|').count());
    let rows: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {header} |\n|{rule}\n{rows}")
}

fn shares(samples: &[Sample]) -> String {
    let mut sums: Vec<(&str, Duration)> = Vec::new();
    for (name, time) in samples.iter().flat_map(|sample| &sample.phases).filter(|(name, _)| name != "total") {
        match sums.iter_mut().find(|(known, _)| known == name) {
            Some((_, sum)) => *sum += *time,
            None => sums.push((name, *time)),
        }
    }
    let whole: Duration = sums.iter().map(|&(_, time)| time).sum();
    let shares = sums.iter().map(|(name, time)| format!("{name} {:.0}%", 100.0 * time.div_duration_f64(whole)));
    shares.collect::<Vec<_>>().join(", ")
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.1.. => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{:.1} ms", seconds * 1000.0),
    }
}

fn ratio(slower: Duration, faster: Duration) -> String {
    format!("{:.1}×", slower.div_duration_f64(faster))
}

fn size(bytes: u64) -> String {
    if bytes < 1_000_000 { format!("{:.1} kB", bytes as f64 / 1e3) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_figures_of_the_page_change() {
        let page = include_str!("../../docs/performance.md");
        let changed = replace_figures(page, "new\n").unwrap();
        assert!(changed.contains(&format!("{START}new\n{END}")));
        assert_eq!(changed.split_once(END).unwrap().1, page.split_once(END).unwrap().1);
        assert!(replace_figures("a page without them", "new\n").is_err());
    }
}
