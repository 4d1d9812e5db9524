//! Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::failure::{Failure, INTERRUPTED, fault};

/// A handler that ends the process at once, until it is told that there is something to report.
pub struct Interrupt {
    is_fatal: Arc<AtomicBool>,
    pressed: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn install() -> Result<Self, Failure> {
        let is_fatal = Arc::new(AtomicBool::new(true));
        let pressed = Arc::new(AtomicBool::new(false));
        // Handlers run in this order, so a Ctrl-C makes only the next one fatal.
        flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), is_fatal.clone())
            .and_then(|_| flag::register(SIGINT, is_fatal.clone()))
            .and_then(|_| flag::register(SIGINT, pressed.clone()))
            .map_err(|cause| Failure::midway(fault(format!("cannot watch for Ctrl-C: {cause}"))))?;
        Ok(Self { is_fatal, pressed })
    }

    /// From now on the first Ctrl-C only sets the flag.
    pub fn defer(&self) -> &AtomicBool {
        self.is_fatal.store(false, SeqCst);
        &self.pressed
    }

    /// As [`Self::defer`], forgetting any Ctrl-C so far.
    pub fn defer_afresh(&self) {
        self.defer().store(false, SeqCst);
    }

    /// From now on Ctrl-C ends the process at once again. Fails if one was deferred.
    pub fn heed(&self) -> Result<(), Failure> {
        self.is_fatal.store(true, SeqCst);
        if self.pressed.load(SeqCst) { Err(Failure::Interrupted) } else { Ok(()) }
    }
}
