//! A line on the terminal that says how far a long run has got.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(500);
const CLEAR_LINE: &str = "\r\x1b[K";

static IS_DRAWN: AtomicBool = AtomicBool::new(false);

/// Makes room for other output. The line comes back while the work lasts.
pub fn clear_status() {
    if IS_DRAWN.swap(false, Relaxed) {
        let _ = write!(io::stderr(), "{CLEAR_LINE}");
    }
}

/// Does some work, which keeps a count of its steps up to date.
pub fn with_progress<T>(total: Option<u64>, work: impl FnOnce(&AtomicU64) -> T) -> T {
    with_count("steps", total, work)
}

/// The same for any unit. Another thread reads the clock and draws, so that a step costs one store.
pub fn with_count<T>(unit: &str, total: Option<u64>, work: impl FnOnce(&AtomicU64) -> T) -> T {
    let steps = &AtomicU64::new(0);
    let total = total.map(|total| format!(" of {total}")).unwrap_or_default();
    with_status(|| format!("{}{total} {unit}", steps.load(Relaxed)), || work(steps))
}

/// Does some work, and shows what `status` says of it.
pub fn with_status<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            let started = Instant::now();
            while done.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                let (status, seconds) = (status(), started.elapsed().as_secs());
                let _ = write!(io::stderr(), "{CLEAR_LINE}{status} in {seconds} s; Ctrl-C stops");
                IS_DRAWN.store(true, Relaxed);
            }
            clear_status();
        });
        work()
    })
}
