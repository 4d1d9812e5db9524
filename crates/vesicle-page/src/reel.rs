//! Which steps a page keeps, without knowing how many will come.
//!
//! It keeps every step of an opening stretch, and after that every second, fourth, eighth step and
//! so on, as the frames fill their room.

use crate::frame::Frame;

const BYTES: usize = 13_000_000;
const FRAMES: usize = 2400;

pub(crate) struct Reel {
    frames: Vec<Frame>,
    bytes: usize,
    /// The frames of the opening stretch, which takes up to a quarter of the room.
    opening: usize,
    /// After it, the numbers of the steps kept are multiples of this.
    stride: u64,
}

impl Reel {
    pub fn new(first: Frame) -> Self {
        Self { bytes: first.bytes(), frames: vec![first], opening: 1, stride: 1 }
    }

    pub fn wants(&self, number: u64) -> bool {
        number.is_multiple_of(self.stride)
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub fn last(&self) -> &Frame {
        self.frames.last().expect("the first frame is never dropped")
    }

    /// Adds a frame. It stays until the next is added, whatever its number, so the last is kept.
    pub fn push(&mut self, frame: Frame) {
        if self.frames.len() > self.opening && !self.wants(self.last().number) {
            self.bytes -= self.frames.pop().map_or(0, |passing| passing.bytes());
        }
        if self.stride == 1 && self.bytes < BYTES / 4 && self.frames.len() < FRAMES / 4 {
            self.opening += 1;
        }
        while self.bytes + frame.bytes() > BYTES || self.frames.len() == FRAMES {
            let Some(stride) = self.stride.checked_mul(2) else { break };
            self.stride = stride;
            let later = self.frames.split_off(self.opening.min(self.frames.len()));
            self.frames.extend(later.into_iter().filter(|it| it.number.is_multiple_of(stride)));
            self.bytes = self.frames.iter().map(Frame::bytes).sum();
        }
        self.bytes += frame.bytes();
        self.frames.push(frame);
    }
}
