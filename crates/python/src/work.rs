//! Doing work without the GIL, on threads that exist, until Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How long a Ctrl-C may go unseen.
const POLL: Duration = Duration::from_millis(25);

/// That of a process's main thread, on which the limits on nesting rely.
const STACK: usize = 8 << 20;

static IMPORTER: AtomicU32 = AtomicU32::new(0);

pub fn note_process() {
    IMPORTER.store(process::id(), Relaxed);
}

/// The pool to work on; none for rayon's own. A fork copies that pool but not its threads, so a
/// forked process, such as a worker of `ProcessPoolExecutor`, needs another.
fn pool(threads: Option<usize>) -> PyResult<Option<Arc<ThreadPool>>> {
    static FORKED: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let build = |threads| match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => Ok(Arc::new(pool)),
        Err(cause) => Err(PyRuntimeError::new_err(format!("cannot start threads: {cause}"))),
    };
    let own = process::id();
    if threads.is_some() || own == IMPORTER.load(Relaxed) {
        return threads.map(build).transpose();
    }
    let mut forked = FORKED.lock().unwrap_or_else(PoisonError::into_inner);
    if forked.as_ref().is_none_or(|(process, _)| *process != own) {
        std::mem::forget(forked.replace((own, build(0)?)));
    }
    Ok(forked.as_ref().map(|(_, pool)| pool.clone()))
}

fn install<T: Send>(pool: Option<Arc<ThreadPool>>, job: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(job),
        None => job(),
    }
}

/// For work that cannot be cut short.
#[inline]
pub fn detached<T: Send>(py: Python<'_>, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool(None)?;
    Ok(py.detach(|| install(pool, job)))
}

/// The job is to end soon once its flag is set, which Ctrl-C does.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    job: impl FnOnce(&AtomicBool) -> T + Send,
) -> PyResult<T> {
    let interrupt = AtomicBool::new(false);
    watched(py, threads, &interrupt, || job(&interrupt))
}

/// Python handles signals only on its main thread, so this one waits for them while another works.
pub fn watched<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    interrupt: &AtomicBool,
    job: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    // Called from a system's function. If this thread only waited, its pool could have none to work.
    if rayon::current_thread_index().is_some() {
        return Ok(py.detach(job));
    }
    let pool = pool(threads)?;
    let work = || {
        thread::scope(|scope| {
            let (working, done) = channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || {
                let _working = working;
                install(pool, job)
            })?;
            let mut signals = Ok(());
            while signals.is_ok() && done.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                signals = Python::attach(|py| py.check_signals());
                interrupt.fetch_or(signals.is_err(), Relaxed);
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signals.map(|()| result)
        })
    };
    py.detach(work)
}

/// The memory that work may take by default. Asking the machine takes longer than a small run.
pub fn spare_memory() -> Option<u64> {
    static LAST: Mutex<Option<(Instant, Option<u64>)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(asked, _)| asked.elapsed() > Duration::from_secs(1));
    last.get_or_insert_with(|| (Instant::now(), vesicle::spare_memory())).1
}
