//! Finding the applicable instances of a membrane's rules, without writing schemas out.

use std::ops::ControlFlow;
use std::sync::Arc;

use rayon::prelude::*;
use smallvec::SmallVec;
use vesicle_model::Diagnostic;

use super::found::Found;
use super::site::Site;
use crate::choose::Ranking;
use crate::program::index::RuleIndex;
use crate::program::nest::Window;
use crate::program::rule::{Driver, Guard, Rule, Term};
use crate::store::{self, Entry, Lane};

/// The most instances of a schema that are tried when no object narrows them down.
const TRY_LIMIT: u64 = 1 << 36;

/// The longest run: its uses stay in cache.
const RUN: u64 = 1 << 14;

/// Roughly the nanoseconds that trying one instance takes.
const ATTEMPT: u64 = 16;

/// Breaks when there are too many instances.
type Flow = ControlFlow<()>;

impl Site<'_> {
    /// Sets `found` to the instances of the rules in `index` that are applicable and not blocked.
    /// Of the index's schemas, those in `schemas` are tried.
    #[inline]
    pub fn applicable(
        &self,
        index: &RuleIndex,
        schemas: &[u32],
        variables: &mut [i64],
        found: &mut Found,
        ranking: &mut Ranking,
    ) -> Result<(), Diagnostic> {
        found.clear();
        self.find(index, schemas, variables, found)?;
        if found.len() > 1
            && !self.order.edges.is_empty()
            && !self.moment.program.ranks_in_contest()
        {
            found.drop_outranked(self, ranking);
        }
        if found.contested.len() > 1 {
            found.sort_contested(self);
            if self.moment.program.has_blocks {
                found.form_blocks(self);
            }
        }
        Ok(())
    }

    /// Some instances that strong priority blocks may be left out.
    #[inline]
    fn find(
        &self,
        index: &RuleIndex,
        schemas: &[u32],
        variables: &mut [i64],
        found: &mut Found,
    ) -> Result<(), Diagnostic> {
        let objects = &self.holdings.objects;
        let table = index.evolution.as_ref().filter(|_| !self.moment.traced);
        if let (Some(table), Some(row)) =
            (table, objects.as_row().filter(|row| row.len() <= 64 + 8 * index.triggered().len()))
        {
            let table = table.table(self.tree.node(self.region).charge);
            table.triggers(row).try_for_each(|object| {
                index
                    .under(object)
                    .iter()
                    .try_for_each(|&(_, rule)| self.try_rule(rule, variables, found))
            })?;
            found.evolving = if table.rewrites(row) { row.len() } else { 0 };
        } else if let Some((first, last)) = index.reach() {
            match objects.scattered(&(first..last + 1)) {
                Some(entries) if entries.len() <= 8 * index.triggered().len() => {
                    for &(object, _) in entries {
                        for &(_, rule) in index.under(object) {
                            self.try_rule(rule, variables, found)?;
                        }
                    }
                }
                _ => {
                    for &(_, rule) in
                        index.triggered().iter().filter(|rule| objects.count(rule.0) > 0)
                    {
                        self.try_rule(rule, variables, found)?;
                    }
                }
            }
        }
        for &position in schemas {
            let rule = self.rule(position);
            let blockers = &rule.extras().blocked_by;
            let blocked = !blockers.is_empty()
                && found.instances().any(|other| blockers.binary_search(&other.rule).is_ok());
            if !blocked {
                self.try_rule(position, variables, found)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn try_rule(
        &self,
        position: u32,
        variables: &mut [i64],
        found: &mut Found,
    ) -> Result<(), Diagnostic> {
        let rule = self.rule(position);
        if rule.nest.loops.is_empty() {
            self.attempt(position, variables, found);
            return Ok(());
        }
        let size = rule.nest.size();
        if size > TRY_LIMIT
            && rule.required().all(|term| term.object.variables() >> rule.nest.first == 0)
        {
            let message =
                format!("this rule has {size} instances to try, and the limit is {TRY_LIMIT}");
            return Err(
                Diagnostic::limit(rule.span, message).hint("give the ranges what the `where` says")
            );
        }
        self.search(position, variables, found)
            .continue_value()
            .ok_or_else(|| self.moment.too_many_instances(rule.span))
    }

    fn within_limit(&self, found: &Found) -> Flow {
        let most = self.moment.most_instances();
        if found.len() > most || found.numbers.len() > 8 * most {
            Flow::Break(())
        } else {
            Flow::Continue(())
        }
    }

    /// Adds one instance if it is applicable.
    #[inline]
    pub(super) fn attempt(&self, position: u32, variables: &[i64], found: &mut Found) {
        let rule = self.rule(position);
        if !self.has_charge_for(rule) || !rule.nest.admits(variables) {
            return;
        }
        let mut times = rule.consumed.times(&self.holdings.objects, variables).min(rule.cap);
        if times == 0 || !self.permits(rule, variables) {
            return;
        }
        let each = &rule.extras().each;
        let tangled = rule.consumed.overlapping && !each.is_empty();
        if rule.has_variants || tangled || !rule.extras().binders.is_empty() {
            return self.for_each_variant(rule, variables, |variant, times| {
                found.push(position, rule, variables, variant, times);
            });
        }
        for each in each {
            let least =
                each.lanes(variables).filter_map(|lane| self.holdings.objects.least(lane)).min();
            times = times.min(least.unwrap_or(0));
        }
        if times > 0 {
            found.push(position, rule, variables, &[], times);
        }
    }

    #[inline]
    fn has_charge_for(&self, rule: &Rule) -> bool {
        rule.when.is_none_or(|charge| charge == self.tree.node(self.region).charge)
    }

    /// Whether the guards hold and the membranes named exist.
    #[inline]
    fn permits(&self, rule: &Rule, variables: &[i64]) -> bool {
        rule.guards.iter().all(|guard| self.holds(guard, variables))
            && rule.links.iter().all(|link| self.partners(link, variables).len() > 0)
            && !(rule.dissolves() && self.tree.is_root(self.region))
            && rule.probability(variables) > 0.0
    }

    pub(super) fn holds(&self, guard: &Guard, variables: &[i64]) -> bool {
        let there = guard.need.times(&self.holdings.objects, variables) > 0
            && guard.carriers.iter().all(|&carrier| {
                self.holdings.carried(carrier).len()
                    >= guard.carriers.iter().filter(|&&other| other == carrier).count()
            });
        there != guard.inhibits
    }

    /// Runs a schema's loops, or follows the members present if they are fewer.
    pub(super) fn search(&self, position: u32, variables: &mut [i64], found: &mut Found) -> Flow {
        let rule = self.rule(position);
        let Some(outermost) = rule.nest.loops.first() else {
            self.attempt(position, variables, found);
            return Flow::Continue(());
        };
        let objects = &self.holdings.objects;
        let members = |term: &Term| objects.scattered(&term.whole_lane().span());
        if !self.has_charge_for(rule)
            || rule.required().any(|term| members(term).is_some_and(<[_]>::is_empty))
        {
            return Flow::Continue(());
        }
        // A lane is cheap for each instance, but `each` reads a whole lane for one.
        let weight = rule
            .extras()
            .each
            .iter()
            .map(|each| each.axes[each.axes.len() - 1].extent)
            .sum::<u64>()
            + 1;
        let size = rule.nest.size();
        let cost = |(driver, members): &(&Driver, &[Entry])| {
            driver.fan_out.saturating_mul(members.len() as u64)
        };
        let drivers = rule
            .extras()
            .drivers
            .iter()
            .filter_map(|driver| Some((driver, members(&driver.term)?)));
        if let Some(best @ (driver, members)) =
            drivers.min_by_key(cost).filter(|best| cost(best) <= size)
        {
            let work = cost(&best).saturating_mul(weight).min(objects.work())
                + ATTEMPT * members.len() as u64;
            return self.share(
                work,
                members.len() as u64,
                variables,
                found,
                |from, to, variables, found| {
                    let mut members = members[from as usize..to as usize].iter();
                    members.try_for_each(|member| {
                        self.follow(position, driver, member.0, variables, found)
                    })
                },
            );
        }
        // The members of a dense family at least bound its first index.
        let bound = |driver: &Driver| {
            let pin = driver.pins.first().filter(|pin| {
                pin.axis.stride * pin.axis.extent > driver.term.reach.1 - driver.family
            })?;
            let ends = objects
                .extent(&driver.term.whole_lane().span())?
                .map(|object| pin.value(object - driver.family));
            Some((pin.variable, (ends[0].min(ends[1]), ends[0].max(ends[1]))))
        };
        let windows: SmallVec<[(usize, Window); 4]> =
            rule.extras().drivers.iter().filter_map(bound).collect();
        let (low, high) = outermost.range(variables, &windows);
        let work = size.saturating_mul(weight).min(objects.work());
        self.share(
            work,
            (high - low + 1).max(0) as u64,
            variables,
            found,
            |from, to, variables, found| {
                let window = (low + from as i64, low + to as i64 - 1);
                self.run_loops(
                    position,
                    &[&windows[..], &[(outermost.variable, window)]].concat(),
                    variables,
                    found,
                )
            },
        )
    }

    /// Runs `job` over `0..len`, in pieces on several threads if there is enough work.
    fn share(
        &self,
        work: u64,
        len: u64,
        variables: &mut [i64],
        found: &mut Found,
        job: impl Fn(u64, u64, &mut [i64], &mut Found) -> Flow + Sync,
    ) -> Flow {
        let pieces = (self.moment.tuning.pieces(work) as u64).min(len);
        if pieces <= 1 {
            return job(0, len, variables, found);
        }
        let piece = len.div_ceil(pieces);
        let search = |number: u64| {
            let mut found = Found::default();
            let (from, to) = ((number * piece).min(len), (number * piece + piece).min(len));
            job(from, to, &mut self.bindings(), &mut found).is_continue().then_some(found)
        };
        let Some(parts) = (0..pieces).into_par_iter().map(search).collect::<Option<Vec<_>>>()
        else {
            return Flow::Break(());
        };
        parts.into_iter().try_for_each(|part| {
            found.append(part);
            self.within_limit(found)
        })
    }

    /// Finds the instances in which the driver's term is `object`.
    fn follow(
        &self,
        position: u32,
        driver: &Driver,
        object: u64,
        variables: &mut [i64],
        found: &mut Found,
    ) -> Flow {
        let mut windows = SmallVec::<[(usize, Window); 4]>::new();
        for pin in &driver.pins {
            let value = pin.value(object - driver.family);
            variables[pin.variable] = value;
            windows.push((pin.variable, (value, value)));
        }
        // This also catches an index that the slope does not divide, and fixed indices that differ.
        if driver.term.object.eval(variables) as u64 != object {
            return Flow::Continue(());
        }
        self.run_loops(position, &windows, variables, found)
    }

    fn run_loops(
        &self,
        position: u32,
        windows: &[(usize, Window)],
        variables: &mut [i64],
        found: &mut Found,
    ) -> Flow {
        let mut spare = Vec::new();
        self.rule(position).nest.for_each_lane(
            variables,
            windows,
            &mut |variables, variable, (low, high)| {
                let mut lane = LaneSearch { site: self, position, variable, low, variables, found };
                lane.search((high - low) as u64 + 1, &mut spare)?;
                self.within_limit(found)
            },
        )
    }
}

/// The instances of one rule along its innermost loop.
struct LaneSearch<'a> {
    site: &'a Site<'a>,
    position: u32,
    variable: usize,
    /// The variable's value at position 0.
    low: i64,
    variables: &'a mut [i64],
    found: &'a mut Found,
}

impl LaneSearch<'_> {
    fn move_to(&mut self, at: u64) {
        self.variables[self.variable] = self.low + at as i64;
    }

    fn attempt(&mut self, at: u64) {
        self.move_to(at);
        self.site.attempt(self.position, self.variables, self.found);
    }

    fn search(&mut self, len: u64, spare: &mut Vec<u64>) -> Flow {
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
