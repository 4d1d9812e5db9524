//! Stopping a growing system before it exhausts the machine's memory.

use vesicle_model::{Diagnostic, Span};

use super::Configuration;
use crate::store::Contents;

/// A membrane's share of the tree, the lists and a step's buffers, beside its contents.
const MEMBRANE_BYTES: u64 = 200;

/// The limit unless the host sets another.
const DEFAULT_LIMIT: u64 = 8 << 30;

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub limit: u64,
    /// The bytes in use when last counted, and what new membranes have added since.
    counted: u64,
    added: u64,
}

impl Default for Memory {
    fn default() -> Self {
        Memory { limit: DEFAULT_LIMIT, counted: 0, added: 0 }
    }
}

fn bytes(contents: &Contents) -> u64 {
    MEMBRANE_BYTES + contents.bytes() as u64
}

impl Memory {
    /// For when the next configuration is not the last one's successor.
    pub fn forget(&mut self) {
        (self.counted, self.added) = (0, 0);
    }

    /// Accounts for one more membrane.
    pub fn grow(
        &mut self,
        contents: &Contents,
        configuration: &Configuration,
        span: Span,
    ) -> Result<(), Diagnostic> {
        // Contents change all the time; counting at each quarter of growth keeps this linear.
        if self.added > self.counted / 4 {
            (self.counted, self.added) = (configuration.contents.iter().map(bytes).sum(), 0);
        }
        self.added += bytes(contents);
        self.foresee(0, configuration, span)
    }

    /// Checks that so many more empty membranes would fit.
    pub fn foresee(
        &self,
        more: u64,
        configuration: &Configuration,
        span: Span,
    ) -> Result<(), Diagnostic> {
        let needed =
            (self.counted + self.added).saturating_add(more.saturating_mul(MEMBRANE_BYTES));
        let membranes = (configuration.tree.len() as u64).saturating_add(more);
        if needed <= self.limit && membranes < u32::MAX.into() {
            return Ok(());
        }
        let message = format!(
            "{membranes} membranes would pass the memory limit of {} MiB",
            self.limit >> 20
        );
        Err(Diagnostic::limit(span, message))
    }
}
