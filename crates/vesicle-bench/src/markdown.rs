//! The results as tables for the manual.

use crate::compare::Outcome;
use crate::measure::Measurement;

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N))
}

fn time(measured: &Measurement) -> String {
    match measured.seconds {
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

pub fn tables(outcomes: &[Outcome], goals: Vec<[String; 3]>) -> String {
    let ours = outcomes.iter().map(|outcome| {
        [
            format!("`{}`", outcome.name),
            outcome.description.clone(),
            time(outcome.single.as_ref().unwrap_or(&outcome.all)),
            time(&outcome.all),
            format!("{:.0} MB", outcome.megabytes()),
        ]
    });
    let peers = outcomes.iter().flat_map(|outcome| {
        outcome.peers.iter().map(|peer| {
            let [ratio, target] = peer.against(&outcome.all);
            let cost = format!("{}, {:.0} MB", time(&peer.measured), peer.measured.megabytes());
            [format!("`{}`", outcome.name), peer.name.clone(), cost, ratio, target]
        })
    });
    let goals =
        goals.into_iter().map(|[name, figure, target]| [format!("`{name}`"), figure, target]);
    [
        table(["Workload", "What it is", "One thread", "All threads", "Peak memory"], ours),
        table(["Workload", "Peer", "Its time and memory", "Vesicle", "Target"], peers),
        table(["Workload", "Figure", "Target"], goals),
    ]
    .join("\n")
}
