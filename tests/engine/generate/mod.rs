//! Seeded random systems, as text with one statement a line.

mod blocks;
mod crowds;
mod hubs;
mod islands;
mod lopsided;
mod plain;
mod queues;
mod schemas;
mod throngs;
mod tokens;

use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use vesicle_values::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// One tree in the maximal mode: targets, dissolution, guards and priorities.
    CellLike,
    /// Several cells with exchanges and an environment, in every mode and with phases.
    Tissue,
    /// Charges, groups, division, separation, creation, and rules that draw on other regions.
    Active,
    /// Rules with loops over a few indices.
    Schemas,
    /// The same over 50 to 200 indices, with dense and sparse families.
    LargeSchemas,
    /// One of the first three, in which some membranes come as equal siblings.
    Twins,
    /// One of the first three, without changes of structure, and with rules that keep it going.
    Static,
    /// Rules with probabilities.
    Blocks,
    /// Several leaves of one label, mostly with rules that do not compete.
    Crowds,
    /// Exchanges between cells that share labels.
    Throngs,
    /// One of the others, in the sequential mode.
    Sequential,
    /// Copies of a few membranes that no rule connects.
    Islands,
    /// Cells whose rules compete with those of other cells in some steps only.
    Hubs,
    /// Throngs with weak priorities.
    RankedThrongs,
    /// Throngs whose exchanges have probabilities.
    ChanceThrongs,
    /// Membranes that compete for one object of another region.
    Tokens,
    /// Throngs whose rules take from a label, or charge it.
    DrawingThrongs,
    /// Schemas whose instances compete for a few objects, with changes of structure.
    Queues,
    /// Throngs in which one side of a market is much the larger.
    Lopsided,
}

impl Profile {
    pub fn system(self, seed: u64) -> String {
        let mut dice = Dice::new(seed ^ (self as u64) << 56);
        let lines = match self {
            Self::CellLike | Self::Tissue | Self::Active => plain::system(dice, self),
            Self::Blocks => blocks::system(dice),
            Self::Crowds => crowds::system(dice),
            Self::Islands => islands::system(dice),
            Self::Tokens => tokens::system(dice),
            Self::Queues => queues::system(dice),
            Self::Lopsided => lopsided::system(dice),
            Self::Hubs => hubs::system(dice),
            Self::Throngs => throngs::system(dice),
            Self::RankedThrongs => throngs::ranked(dice),
            Self::DrawingThrongs => throngs::drawing(dice),
            Self::ChanceThrongs => throngs::by_chance(dice),
            Self::Sequential => {
                let profiles = [
                    Self::Tissue,
                    Self::Active,
                    Self::Twins,
                    Self::Schemas,
                    Self::Blocks,
                    Self::Throngs,
                ];
                let system = dice.pick(&profiles).system(seed);
                let lines = system.lines().filter(|line| !line.starts_with("mode "));
                ["mode sequential;"].into_iter().chain(lines).map(String::from).collect()
            }
            Self::Static => {
                let profile = dice.pick(&[Self::CellLike, Self::Tissue, Self::Active]);
                let mut lines = Vec::new();
                for line in profile.system(seed).lines() {
                    if !["divide", "separate", "create"].iter().any(|effect| line.contains(effect))
                        || line.contains("priority")
                    {
                        lines.push(line.replace(" dissolve", ""));
                    } else if let Some((rule, _)) = line.split_once("->") {
                        lines.push(format!("{rule}-> a;"));
                    }
                    if line.starts_with("objects")
                        && !lines.iter().any(|line| line.starts_with("phases"))
                    {
                        lines.push(format!("{} -> a b;", dice.pick(&["a", "b", "c", "d"])));
                    }
                }
                lines
            }
            Self::Twins => {
                let profile = dice.pick(&[Self::CellLike, Self::Tissue, Self::Active]);
                with_twins(&profile.system(seed), dice)
            }
            Self::Schemas | Self::LargeSchemas => schemas::system(dice, self == Self::LargeSchemas),
        };
        lines.join("\n")
    }
}

/// Repeats some membranes with all that they hold, but not their rules, which the label has.
fn with_twins(system: &str, mut dice: Dice) -> Vec<String> {
    let (mut lines, mut open) = (Vec::<String>::new(), Vec::new());
    for line in system.lines() {
        open.extend(line.ends_with('{').then_some(lines.len()));
        lines.push(line.into());
        let closed = open.pop_if(|_| line == "}");
        let starts =
            |line: &String, words: &[&str]| words.iter().any(|word| line.starts_with(word));
        if let Some(first) = closed
            .filter(|&first| starts(&lines[first], &["membrane ", "cell "]) && dice.chance(40))
        {
            let kept = lines[first..]
                .iter()
                .filter(|line| starts(line, &["membrane ", "cell ", "objects ", "charge ", "}"]));
            lines.extend(Vec::from_iter(kept.cloned()));
        }
    }
    lines
}

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::seed_from_u64(seed))
    }

    pub fn roll(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.random_range(range)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.roll(1..=100) <= percent
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.roll(0..=options.len() - 1)].clone()
    }

    /// The text, or nothing.
    fn maybe(&mut self, percent: usize, text: impl Into<String>) -> String {
        if self.chance(percent) { text.into() } else { String::new() }
    }

    fn mode(&mut self) -> String {
        format!("mode {};", self.pick(&["flat", "sequential", "asynchronous", "minimal"]))
    }

    fn charge(&mut self) -> &'static str {
        self.pick(&["0", "0", "+", "-"])
    }

    fn shuffled<T: Clone>(&mut self, items: &[T]) -> Vec<T> {
        let mut items = items.to_vec();
        items.shuffle(&mut self.0);
        items
    }

    /// Pairs of a higher and a lower item that make no cycle.
    fn partial_order<T: Clone>(&mut self, items: &[T], percent: usize) -> Vec<[T; 2]> {
        let ranked = self.shuffled(items);
        let pairs = (0..ranked.len()).flat_map(|low| (0..low).map(move |high| [high, low]));
        pairs
            .filter(|_| self.chance(percent))
            .map(|pair| pair.map(|at| ranked[at].clone()))
            .collect()
    }
}
