//! Evenly spaced ids: the objects that one term names along a loop.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    pub start: u64,
    /// Above zero.
    pub stride: u64,
    /// Above zero.
    pub len: u64,
}

impl Lane {
    pub fn id(&self, position: u64) -> u64 {
        self.start + position * self.stride
    }

    /// From the first id to the one after the last.
    pub fn span(&self) -> Range<u64> {
        self.start..self.id(self.len - 1) + 1
    }

    /// The positions whose ids lie in `ids`.
    pub fn clip(&self, ids: Range<u64>) -> Range<u64> {
        let reaching = |id: u64| {
            let distance = id.saturating_sub(self.start);
            if self.stride == 1 { distance } else { distance.div_ceil(self.stride) }.min(self.len)
        };
        reaching(ids.start)..reaching(ids.end)
    }
}
