//! Which choices are legal. A choice gives the number of uses of each candidate.

use std::collections::{BTreeMap, BTreeSet};

use vesicle_model::{Mode, Priorities};

use super::applicable::Ledger;
use super::{Candidate, Region, Situation};

/// How many partial choices an enumeration visits before it gives up.
const PATIENCE: usize = 5_000;

impl Situation<'_> {
    /// The candidates that a choice uses, and how often.
    pub fn used(&self, choice: &[u64]) -> impl Iterator<Item = (&Candidate<'_>, u64)> {
        self.candidates.iter().zip(choice.iter().copied()).filter(|(_, times)| *times > 0)
    }

    /// Tests a choice against the definition of a step, and says which part it breaks.
    pub fn judge(&self, choice: &[u64]) -> Result<(), &'static str> {
        let mut ledger = Ledger::default();
        let mut busy = BTreeSet::new();
        for (candidate, times) in self.used(choice) {
            if self.room(&ledger, candidate) < times {
                return Err("the uses do not fit together");
            }
            ledger.add(candidate, times);
            busy.insert(candidate.owner);
        }
        if busy.is_empty() {
            return Err("no rule is used");
        }
        let must_go_on = |candidate: &Candidate| match self.system.mode {
            Mode::Maximal | Mode::Flat => true,
            Mode::Minimal => !busy.contains(&candidate.owner),
            Mode::Sequential | Mode::Asynchronous => false,
        };
        if self.candidates.iter().any(|more| must_go_on(more) && self.room(&ledger, more) > 0) {
            return Err("a further use fits");
        }
        if self.system.priorities == Priorities::Weak && self.starves_a_higher_rule(choice, ledger)
        {
            return Err("a lower rule took what a higher one could use");
        }
        Ok(())
    }

    fn starves_a_higher_rule(&self, choice: &[u64], mut ledger: Ledger) -> bool {
        let mut above: BTreeMap<(Region, BTreeSet<usize>), Vec<&Candidate>> = BTreeMap::new();
        for higher in &self.candidates {
            let below = self.order(higher.owner).below([higher.position]);
            above.entry((higher.owner, below)).or_default().push(higher);
        }
        above.iter().any(|((owner, below), higher)| {
            let is_below =
                |lower: &Candidate| lower.owner == *owner && below.contains(&lower.position);
            let lower: Vec<_> = self.used(choice).filter(|(lower, _)| is_below(lower)).collect();
            lower.iter().for_each(|(lower, times)| ledger.remove(lower, *times));
            let starved = !lower.is_empty() && higher.iter().any(|one| self.room(&ledger, one) > 0);
            lower.iter().for_each(|(lower, times)| ledger.add(lower, *times));
            starved
        })
    }

    /// Every legal choice, or `None` if there are too many multisets of uses to try.
    pub fn legal_choices(&self) -> Option<Vec<Vec<u64>>> {
        let (mut fitting, mut patience) = (Vec::new(), PATIENCE);
        self.extend(&mut Vec::new(), &mut Ledger::default(), &mut fitting, &mut patience)?;
        fitting.retain(|choice| self.judge(choice).is_ok());
        Some(fitting)
    }

    fn extend(
        &self,
        choice: &mut Vec<u64>,
        ledger: &mut Ledger,
        fitting: &mut Vec<Vec<u64>>,
        patience: &mut usize,
    ) -> Option<()> {
        *patience = patience.checked_sub(1)?;
        let Some(candidate) = self.candidates.get(choice.len()) else {
            fitting.push(choice.clone());
            return Some(());
        };
        for times in 0..=self.room(ledger, candidate) {
            choice.push(times);
            ledger.add(candidate, times);
            self.extend(choice, ledger, fitting, patience)?;
            ledger.remove(candidate, times);
            choice.pop();
        }
        Some(())
    }

    /// The choice of `choice first`.
    pub fn first(&self) -> Vec<u64> {
        let mut choice = Vec::new();
        let mut ledger = Ledger::default();
        for own in self.candidates.chunk_by(|one, other| one.owner == other.owner) {
            let mut times = vec![0; own.len()];
            let mut waiting: BTreeSet<usize> = (0..own.len()).collect();
            while !waiting.is_empty() {
                let outranked = match self.system.priorities {
                    Priorities::Strong => BTreeSet::new(),
                    Priorities::Weak => {
                        self.order(own[0].owner).below(waiting.iter().map(|at| own[*at].position))
                    }
                };
                let next = waiting.iter().find(|at| !outranked.contains(&own[**at].position));
                let next = *next.expect("the order has no cycle");
                waiting.remove(&next);
                times[next] = self.room(&ledger, &own[next]);
                ledger.add(&own[next], times[next]);
            }
            choice.extend(times);
        }
        choice
    }
}
