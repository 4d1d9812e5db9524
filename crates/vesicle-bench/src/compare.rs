//! Runs one workload on the peers and on Vesicle, and prints the rows.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::measure::{CommandLine, Measurement, Reading, measure};
use crate::workloads::Workload;

pub fn compare(workload: &Workload, binary: &Path, runs: u32) -> Result<()> {
    let mut peers = Vec::new();
    for peer in &workload.peers {
        match &peer.command {
            Ok(command) => peers.push((peer, measure(command, runs, &peer.read)?)),
            Err(reason) => println!("  skipped {}: {reason}", peer.name),
        }
    }
    let from_peer = peers.first().map(|(_, theirs)| theirs.answer.as_str());
    let Some(expected) = workload.expected.as_deref().or(from_peer) else {
        println!(
            "  skipped vesicle: without a peer there is no answer to check against; see --data"
        );
        return Ok(());
    };
    let row = |name: &str, measured: &Measurement, answers: bool, remark: &str| {
        let right = !answers || measured.answer == expected;
        ensure!(right, "{name} answered {}, not {expected}", measured.answer);
        let (milliseconds, megabytes) = (measured.seconds * 1e3, measured.peak_bytes as f64 / 1e6);
        let line = format!("  {name:<24}{milliseconds:>10.1} ms{megabytes:>7.0} MB   {remark}");
        println!("{}", line.trim_end());
        Ok(())
    };
    let ours = |threads: usize| {
        let mut command: CommandLine = vec![binary.into()];
        command.extend(workload.arguments.iter().map(Into::into));
        command.extend(["--json", "--threads", &threads.to_string()].map(Into::into));
        measure(&command, runs, &|output| {
            let answer = (workload.answer)(&serde_json::from_str(output)?)?;
            Ok(Reading { answer, seconds: None })
        })
    };

    let mut measured = ours(1)?;
    row("vesicle, 1 thread", &measured, true, "")?;
    let threads = std::thread::available_parallelism()?.get();
    if threads > 1 {
        let single = std::mem::replace(&mut measured, ours(threads)?);
        let remark = format!("{:.2}× as fast as one thread", single.seconds / measured.seconds);
        row(&format!("vesicle, {threads} threads"), &measured, true, &remark)?;
    }
    for (peer, theirs) in &peers {
        let ratio = theirs.seconds / measured.seconds;
        let verdict = if ratio >= peer.target { "met" } else { "missed" };
        row(
            &peer.name,
            theirs,
            peer.answers,
            &format!("{ratio:.2}× our time; target {}× {verdict}", peer.target),
        )?;
    }
    println!("  checked: {expected}");
    Ok(())
}
