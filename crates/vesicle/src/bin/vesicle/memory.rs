//! How much memory a growing system may take.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use vesicle::syntax::{Diagnostic, Severity};

#[derive(clap::Args)]
pub struct Memory {
    /// Stop before the system takes more, such as 500M or 16G [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes.filter(|&bytes| bytes >= 1 << 20).ok_or("expected a size of 1M or more, such as 16G")
}

/// What the machine, or the control group of this process, can still give.
fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|own| {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
        system.process(own)?.cgroup_limits()
    });
    // A group's own count of free memory leaves out the page cache, which is there to be taken.
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    Some(system.available_memory().min(in_group))
}

impl Memory {
    /// None if the machine does not tell.
    pub fn bytes(&self) -> Option<u64> {
        // The engine's count is an estimate, and the machine has other work.
        self.memory.or_else(|| Some(available()? / 4 * 3))
    }
}

/// Names the flag, if that is what stopped a step.
pub fn with_hint(diagnostic: &Diagnostic) -> Diagnostic {
    let is_memory =
        diagnostic.severity == Severity::Limit && diagnostic.message.contains("memory limit");
    match is_memory {
        true => diagnostic.clone().hint("`--memory SIZE` sets the limit, as in `--memory 16G`"),
        false => diagnostic.clone(),
    }
}
