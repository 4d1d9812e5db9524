//! The watched counts by step.
//!
//! Row i stands for step `i * stride`. The stride is the least power of two at which the longest
//! run fits, so it does not depend on the order of the runs.

use serde::{Deserialize, Serialize};

use crate::tally::{Statistics, Tally};

/// How many strides a run may take.
fn room(width: usize) -> u64 {
    ((1 << 17) / width.max(1) as u64).clamp(128, 1 << 14)
}

/// The counts of one run, which are tallied only if it ends well.
#[derive(Default)]
pub(crate) struct Track {
    stride: u64,
    room: u64,
    rows: Vec<u128>,
    last: Vec<u128>,
}

impl Track {
    /// Forgets the last run, and keeps its memory.
    pub fn restart(&mut self, course: &Course) {
        (self.stride, self.room) = (course.stride, room(course.width));
        self.rows.clear();
    }

    /// Must be told each step from 0 on, unless nothing is watched.
    #[inline]
    pub fn note(&mut self, step: u64, counts: impl Iterator<Item = u128>) {
        self.last.clear();
        self.last.extend(counts);
        if self.last.is_empty() {
            return;
        }
        if step > self.room.saturating_mul(self.stride) {
            self.rows = self.rows.chunks(self.last.len()).step_by(2).flatten().copied().collect();
            self.stride *= 2;
        }
        if step & (self.stride - 1) == 0 {
            self.rows.extend(&self.last);
        }
    }

    pub fn last(&self) -> &[u128] {
        &self.last
    }
}

/// A tally for each watched count, or none while no run has come here.
type Row = Vec<Tally>;

fn merge_row(row: &mut Row, other: &Row) {
    row.resize_with(row.len().max(other.len()), Tally::default);
    row.iter_mut().zip(other).for_each(|(tally, other)| tally.merge(other));
}

fn row_at(rows: &mut Vec<Row>, index: usize) -> &mut Row {
    rows.resize_with(rows.len().max(index + 1), Row::new);
    &mut rows[index]
}

fn add_counts(row: &mut Row, counts: &[u128]) {
    row.resize_with(counts.len(), Tally::default);
    row.iter_mut().zip(counts).for_each(|(tally, &count)| tally.add_count(count));
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Course {
    width: usize,
    stride: u64,
    longest: u64,
    /// The runs that go on after a row's step.
    passing: Vec<Row>,
    /// The last counts of the runs that ended since the row before. They hold for all later rows.
    resting: Vec<Row>,
}

impl Course {
    pub fn new(width: usize) -> Self {
        Self { width, stride: 1, longest: 0, passing: Vec::new(), resting: Vec::new() }
    }

    pub fn add(&mut self, track: &Track, steps: u64) {
        if self.width == 0 {
            return;
        }
        self.thin_to(track.stride);
        self.longest = self.longest.max(steps);
        let end = steps.div_ceil(self.stride) as usize;
        for (index, counts) in track.rows.chunks(self.width).take(end).enumerate() {
            add_counts(row_at(&mut self.passing, index), counts);
        }
        add_counts(row_at(&mut self.resting, end), &track.last);
    }

    fn thin_to(&mut self, stride: u64) {
        while self.stride < stride {
            self.stride *= 2;
            self.passing = std::mem::take(&mut self.passing).into_iter().step_by(2).collect();
            for (index, row) in std::mem::take(&mut self.resting).iter().enumerate() {
                merge_row(row_at(&mut self.resting, index.div_ceil(2)), row);
            }
        }
    }

    pub fn merge(&mut self, mut other: Course) {
        self.thin_to(other.stride);
        other.thin_to(self.stride);
        self.longest = self.longest.max(other.longest);
        for (rows, more) in [(&mut self.passing, other.passing), (&mut self.resting, other.resting)]
        {
            for (index, row) in more.iter().enumerate() {
                merge_row(row_at(rows, index), row);
            }
        }
    }

    /// For each watched count, its statistics by step.
    pub fn finish(self) -> Vec<Vec<(u64, Statistics)>> {
        let mut series = vec![Vec::new(); self.width];
        let (mut passing, mut rested) = (self.passing.into_iter(), Row::new());
        for (index, resting) in (0u64..).zip(&self.resting) {
            merge_row(&mut rested, resting);
            let mut row = passing.next().unwrap_or_default();
            merge_row(&mut row, &rested);
            let step = index.saturating_mul(self.stride).min(self.longest);
            for (series, tally) in series.iter_mut().zip(row) {
                series.extend(tally.of_counts().map(|statistics| (step, statistics)));
            }
        }
        series
    }
}
