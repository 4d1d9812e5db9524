//! The targets besides the ratios to peers: memory, threads, growth and start-up.

use crate::compare::{Outcome, verdict};
use crate::simulation::SEARCHED;

#[derive(Clone, Copy)]
enum Goal {
    /// It gives the right answer.
    Runs,
    Megabytes(f64),
    /// It takes no more memory than its first peer.
    PeersMemory,
    Milliseconds(f64),
    /// All threads are 1.7 times as fast as one.
    Threads,
    /// It takes at most twelve times as long as this workload, which is a tenth of it.
    Growth(&'static str),
    /// The rate and the size of so many configurations; no bound is set.
    Search(u64),
}

const GOALS: &[(&str, Goal)] = &[
    ("mknng_p_s1", Goal::Megabytes(1500.0)),
    ("sat_am:18", Goal::PeersMemory),
    ("sat_m26", Goal::PeersMemory),
    ("sat_am:20", Goal::Megabytes(1000.0)),
    ("sat_am:22", Goal::Runs),
    ("mknng_p_nine", Goal::Milliseconds(10.0)),
    ("mknng_p_s1", Goal::Threads),
    ("cluster_mknng_2d", Goal::Threads),
    ("cluster_mknng_8d", Goal::Threads),
    ("cluster_mknng_64d", Goal::Threads),
    ("tissue_loop_s1", Goal::Threads),
    ("sat_am:18", Goal::Threads),
    ("sat_m26", Goal::Threads),
    ("sat_tissue:14", Goal::Threads),
    ("pairs:10000:1000", Goal::Threads),
    ("vulture", Goal::Threads),
    ("pairs:10000:1000", Goal::Growth("pairs:1000:1000")),
    ("sparse:100000:1000", Goal::Growth("sparse:10000:100")),
    ("counter:10000000", Goal::Growth("counter:1000000")),
    ("compete:100000000:100000", Goal::Growth("compete:100000000:10000")),
    ("tokens:100000", Goal::Growth("tokens:10000")),
    ("explore", Goal::Search(SEARCHED)),
];

/// The workload, its figure and the target, for each goal whose workloads were run.
pub fn judge(outcomes: &[Outcome]) -> Vec<[String; 3]> {
    let find = |name: &str| outcomes.iter().find(|outcome| outcome.name == name);
    let row = |&(name, goal): &(&str, Goal)| {
        let outcome = find(name)?;
        let (seconds, megabytes) = (outcome.all.seconds, outcome.megabytes());
        let within = |bound: f64| verdict(format!("at most {bound:.0} MB"), megabytes <= bound);
        let memory = format!("{megabytes:.0} MB");
        let [figure, target] = match goal {
            Goal::Runs => [format!("{seconds:.1} s, {memory}"), verdict("it runs".into(), true)],
            Goal::Megabytes(bound) => [memory, within(bound)],
            Goal::PeersMemory => [memory, within(outcome.peers.first()?.measured.megabytes())],
            Goal::Milliseconds(bound) => [
                format!("{:.1} ms", seconds * 1e3),
                verdict(format!("under {bound} ms"), seconds * 1e3 < bound),
            ],
            Goal::Threads => {
                let gain = outcome.single.as_ref()?.seconds / seconds;
                [format!("{gain:.2}× as fast as one thread"), verdict("1.7×".into(), gain >= 1.7)]
            }
            Goal::Growth(tenth) => {
                let growth = seconds / find(tenth)?.all.seconds;
                let figure = format!("{growth:.1}× the time of {tenth}");
                [figure, verdict("at most 12×".into(), growth <= 12.0)]
            }
            Goal::Search(size) => {
                let (rate, bytes) = (size as f64 / seconds, megabytes * 1e6 / size as f64);
                [format!("{rate:.0} configurations a second, {bytes:.0} bytes each"), String::new()]
            }
        };
        Some([name.into(), figure, target])
    };
    GOALS.iter().filter_map(row).collect()
}
