//! Stopping a run before it exhausts the machine's memory.
//!
//! A step charges a ledger for what it is about to keep, and fails if the limit is passed. Between
//! steps the configuration is counted afresh, whenever the charges have used up some of the room.

use std::fmt::Display;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use vesicle_model::{Diagnostic, Span};

use super::fault::Fault;
use super::{Configuration, Moment};

/// A membrane's share of the tree, the lists and a step's buffers, beside its contents.
pub(crate) const MEMBRANE_BYTES: u64 = 448;

/// What an applicable instance can take on its way through a contest.
const INSTANCE_BYTES: u64 = 512;

/// An object's count in the mail: in a worker's outbox, in that of all, and while it is sorted.
pub(super) const MAIL_BYTES: u64 = 72;

/// A use or a new membrane in a trace, and an object's count there.
pub(super) const EVENT_BYTES: u64 = 256;
pub(super) const TRACED_BYTES: u64 = 32;

/// Threads report their charges in lumps of this size, so as not to fight over the ledger.
const LUMP: u64 = 1 << 14;

pub(crate) fn out_of_memory(what: impl Display, limit: u64, span: Span) -> Diagnostic {
    Diagnostic::limit(span, format!("{what} would pass the memory limit of {} MiB", limit >> 20))
}

impl Moment<'_> {
    /// The most applicable instances that are kept one by one.
    pub fn most_instances(&self) -> usize {
        (self.memory / INSTANCE_BYTES).min(1 << 27) as usize
    }

    pub fn too_many_instances(&self, span: Span) -> Diagnostic {
        let most = self.most_instances();
        out_of_memory(format!("more than {most} applicable instances of rules"), self.memory, span)
    }
}

impl Configuration {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.contents.iter().map(|contents| MEMBRANE_BYTES + contents.bytes()).sum()
    }
}

/// A new one is due for an audit.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    /// The bytes at the last audit, and all charges since.
    spent: AtomicI64,
    next_audit: i64,
}

impl Ledger {
    #[inline]
    pub fn is_due(&self) -> bool {
        self.spent.load(Relaxed) >= self.next_audit
    }

    /// Starts afresh from what a configuration takes, and says whether that leaves room for a step.
    pub fn audit(&mut self, configuration: &Configuration, limit: u64) -> bool {
        let (held, limit) = (configuration.bytes(), limit.min(i64::MAX as u64));
        let has_room = held <= limit / 8 * 7;
        self.spent = AtomicI64::new(held as i64);
        self.next_audit = if has_room { held + (limit - held) / 8 } else { 0 } as i64;
        has_room
    }

    /// The bytes that are not spent.
    pub fn room(&self, limit: u64) -> u64 {
        limit.saturating_sub(self.spent.load(Relaxed).max(0) as u64)
    }

    fn has_room(&self, bytes: u64, limit: u64) -> bool {
        bytes.saturating_add_signed(self.spent.load(Relaxed)) <= limit
    }

    /// Charges for so many new membranes, of so many bytes each beside [`MEMBRANE_BYTES`].
    #[inline]
    pub fn admit(
        &mut self,
        moment: &Moment,
        regions: usize,
        (more, each): (u64, u64),
        span: Span,
    ) -> Result<(), Diagnostic> {
        let membranes = (regions as u64 - 1).saturating_add(more);
        let bytes = more.saturating_mul(MEMBRANE_BYTES + each);
        if !self.has_room(bytes, moment.memory) {
            return Err(out_of_memory(format!("{membranes} membranes"), moment.memory, span));
        } else if membranes >= u32::MAX.into() {
            let message = format!("a run may make at most {} membranes", u32::MAX - 1);
            return Err(Diagnostic::limit(span, message).hint("dissolved ones count too"));
        }
        *self.spent.get_mut() += bytes as i64;
        Ok(())
    }
}

/// One thread's account with the ledger.
pub(crate) struct Tab<'a> {
    pub ledger: &'a Ledger,
    pub moment: &'a Moment<'a>,
    /// What it has charged and not yet reported.
    pub owed: &'a mut i64,
}

impl Tab<'_> {
    /// Checks that there is room for something that is gone again by the end of a visit.
    #[inline]
    pub fn afford(&self, bytes: u64) -> Result<(), Fault> {
        if bytes < LUMP { Ok(()) } else { self.check(bytes, "the objects", Span::default()) }
    }

    /// Charges for what lasts at least to the end of the phase.
    #[inline]
    pub fn charge(&mut self, bytes: u64, what: &str, span: Span) -> Result<(), Fault> {
        *self.owed += bytes as i64;
        if self.owed.unsigned_abs() < LUMP { Ok(()) } else { self.report(what, span) }
    }

    /// Charges for contents that have grown, and refunds those that have shrunk.
    #[inline]
    pub fn resize(&mut self, before: u64, after: u64) -> Result<(), Fault> {
        *self.owed -= before as i64;
        self.charge(after, "the objects", Span::default())
    }

    #[cold]
    fn report(&mut self, what: &str, span: Span) -> Result<(), Fault> {
        self.ledger.spent.fetch_add(std::mem::take(self.owed), Relaxed);
        self.check(0, what, span)
    }

    #[cold]
    fn check(&self, bytes: u64, what: &str, span: Span) -> Result<(), Fault> {
        match self.ledger.has_room(bytes, self.moment.memory) {
            true => Ok(()),
            false => Err(out_of_memory(what, self.moment.memory, span).into()),
        }
    }
}
