//! Searching a schema's innermost loop with kernels.

use std::sync::Arc;

use super::found::Found;
use super::matching::Flow;
use super::site::Site;
use crate::program::rule::{Rule, Term};
use crate::store::{self, Lane};

/// The longest run: its uses stay in cache.
const RUN: u64 = 1 << 14;

/// A kernel passes so many instances in the time that trying one takes.
const KERNEL: u64 = 16;

/// The instances of one rule along its innermost loop.
pub(super) struct LaneSearch<'a> {
    pub site: &'a Site<'a>,
    pub position: u32,
    pub variable: usize,
    /// The variable's value at position 0.
    pub low: i64,
    pub variables: &'a mut [i64],
    pub found: &'a mut Found,
}

impl LaneSearch<'_> {
    fn move_to(&mut self, at: u64) {
        self.variables[self.variable] = self.low + at as i64;
    }

    fn attempt(&mut self, at: u64) {
        self.move_to(at);
        self.site.attempt(self.position, self.variables, self.found);
    }

    pub fn search(&mut self, len: u64, spare: &mut Vec<u64>) -> Flow {
        let (rule, objects) = (self.site.rule(self.position), &self.site.holdings.objects);
        if len >= self.site.moment.tuning.lane && rule.nest.has_plain_lane {
            self.move_to(0);
            let (variable, variables) = (self.variable, &*self.variables);
            let missing = |term: &Term| {
                !term.object.reads(variable)
                    && objects.count(term.object.eval(variables) as u64) == 0
            };
            if rule.required().any(missing) {
                return Flow::Continue(());
            }
            if let Some(lane) = rule.required().find_map(|term| term.lane(variables, variable, len))
            {
                self.sieve_present(rule, lane, spare);
                return Flow::Continue(());
            }
            let inhibitors =
                rule.guards.iter().filter(|guard| guard.inhibits && guard.carriers.is_empty());
            let dense = inhibitors.filter_map(|guard| match &*guard.need.terms {
                [term] => Some((term.lane(variables, variable, len)?, term.eval(variables).1)),
                _ => None,
            });
            if let Some((lane, bound)) =
                dense.min_by_key(|(lane, _)| objects.scattered(&lane.span()).is_some())
            {
                return self.sieve_absent(lane, bound, spare);
            }
        }
        (0..len).try_for_each(|at| {
            self.attempt(at);
            self.site.within_limit(self.found)
        })
    }

    /// Tries only the positions at which a needed object is present.
    fn sieve_present(&mut self, rule: &Rule, lane: Lane, spare: &mut Vec<u64>) {
        let objects = &self.site.holdings.objects;
        let in_bulk = rule.uncontested
            && rule.extras().each.is_empty()
            && self.site.order.ranks(self.position).is_none_or(|(_, depth)| depth == 0)
            && rule
                .consumed
                .terms
                .iter()
                .all(|term| term.lane(self.variables, self.variable, 1).is_some());
        if !in_bulk {
            return objects.for_each_present(lane, |at, _| self.attempt(at));
        }
        objects.for_each_scattered(lane, |at, _| self.attempt(at));
        for (part, _) in objects.dense_parts(lane) {
            for from in part.clone().step_by(RUN as usize) {
                self.run(rule, from, RUN.min(part.end - from), spare);
            }
        }
    }

    /// Tries only the positions at which an inhibitor is absent.
    fn sieve_absent(&mut self, lane: Lane, bound: u64, spare: &mut Vec<u64>) -> Flow {
        let objects = &self.site.holdings.objects;
        self.found.tried += (lane.len / KERNEL) as usize;
        (0..lane.len).step_by(RUN as usize).try_for_each(|from| {
            let piece = Lane { start: lane.id(from), len: RUN.min(lane.len - from), ..lane };
            store::for_each_below(objects.read(piece, spare), bound, |at| {
                self.attempt(from + at as u64)
            });
            self.site.within_limit(self.found)
        })
    }

    /// Works out the uses of `len` instances of an uncontested rule with kernels.
    fn run(&mut self, rule: &Rule, from: u64, len: u64, spare: &mut Vec<u64>) {
        let (site, variable) = (self.site, self.variable);
        self.move_to(from);
        self.found.tried += (len / KERNEL) as usize;
        let allowed =
            |variables: &[i64]| rule.nest.admits(variables) && site.permits(rule, variables);
        let conditions_vary = rule.conditions_read(variable);
        if !conditions_vary && !allowed(self.variables) {
            return;
        }
        let mut shared: Arc<[u64]> = std::iter::repeat_n(rule.cap, len as usize).collect();
        let uses = Arc::get_mut(&mut shared).expect("not shared yet");
        for term in &rule.consumed.terms {
            let lane = term.lane(self.variables, variable, len).expect("checked before a run");
            store::lower_to_quotient(
                uses,
                site.holdings.objects.read(lane, spare),
                term.eval(self.variables).1,
            );
        }
        if conditions_vary {
            for (at, uses) in (from..).zip(uses.iter_mut()).filter(|(_, uses)| **uses != 0) {
                self.found.tried += 1;
                self.move_to(at);
                *uses *= u64::from(allowed(self.variables));
            }
        }
        if store::nonzero(uses) * 8 >= uses.len() {
            self.move_to(from);
            return self.found.push_run(self.position, rule, self.variables, shared);
        }
        for (at, &times) in (from..).zip(uses.iter()).filter(|(_, times)| **times != 0) {
            self.move_to(at);
            self.found.push(self.position, rule, self.variables, &[], times);
        }
    }
}
