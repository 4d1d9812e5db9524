//! Finding the applicable instances of a membrane's rules, without writing schemas out.

use std::ops::ControlFlow;

use rayon::prelude::*;
use smallvec::SmallVec;
use vesicle_model::Diagnostic;

use super::found::Found;
use super::lanes::LaneSearch;
use super::site::Site;
use crate::choose::Ranking;
use crate::program::index::RuleIndex;
use crate::program::nest::Window;
use crate::program::roster::Roster;
use crate::program::rule::{Driver, Guard, Rule, Term};
use crate::store::{Entries, Entry};

/// The most instances of a schema that are tried when no object narrows them down.
const TRY_LIMIT: u64 = vesicle_model::work_limit(1 << 36);

/// Roughly the nanoseconds that trying one instance takes.
const ATTEMPT: u64 = 16;

/// Breaks when there are too many instances.
pub(super) type Flow = ControlFlow<()>;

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
        self.arrange(found, ranking);
        Ok(())
    }

    /// Drops the instances that are outranked, and puts the contested ones in order.
    #[inline]
    pub(super) fn arrange(&self, found: &mut Found, ranking: &mut Ranking) {
        if found.len() > 1
            && !self.order.edges.is_empty()
            && !self.moment.program.ranks_in_contest()
        {
            found.drop_outranked(self, ranking);
        }
        if found.contested.len() > 1 {
            found.sort_contested(self);
            if self.moment.forms_blocks() {
                found.form_blocks(self);
            }
        }
    }

    /// Some instances that strong priority blocks may be left out.
    #[inline]
    pub(super) fn find(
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
            let table = table.table(self.charge);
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
                    entries.iter().try_for_each(|(object, _)| {
                        let mut rules = index.under(object).iter();
                        rules.try_for_each(|&(_, rule)| self.try_rule(rule, variables, found))
                    })?;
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
        if schemas.is_empty() {
            Ok(())
        } else {
            self.find_schemas(index, schemas, variables, found)
        }
    }

    #[inline]
    fn find_schemas(
        &self,
        index: &RuleIndex,
        schemas: &[u32],
        variables: &mut [i64],
        found: &mut Found,
    ) -> Result<(), Diagnostic> {
        let roster = self.roster(index);
        if let Some((roster, row)) = roster {
            roster.try_for_each(row, |position, indices| {
                let nest = &self.rule(position).nest;
                variables[nest.first..nest.width()].copy_from_slice(&indices[..nest.loops.len()]);
                self.try_instance(position, variables, found)
            })?;
        }
        for &position in
            schemas.iter().filter(|&&it| !roster.is_some_and(|(roster, _)| roster.has(it)))
        {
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

    /// The index's roster and the objects, if the membrane is one of a crowd and it suits them.
    #[inline]
    fn roster<'i>(&self, index: &'i RuleIndex) -> Option<(&'i Roster, &[Entry])> {
        let crowd = self.moment.tuning.cohort;
        if self.tree.len() < crowd
            || self.kind.labels.len().max(self.tree.population(self.label)) < crowd
        {
            return None;
        }
        let (row, roster) = (self.holdings.objects.as_row()?, index.roster(&self.kind.rules));
        roster.suits(row).then_some((roster, row))
    }

    #[inline]
    fn try_instance(
        &self,
        position: u32,
        variables: &[i64],
        found: &mut Found,
    ) -> Result<(), Diagnostic> {
        let rule = self.rule(position);
        self.attempt(position, variables, found);
        match rule.has_variants && self.within_limit(found).is_break() {
            true => Err(self.moment.too_many_instances(rule.span)),
            false => Ok(()),
        }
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
            return self.try_instance(position, variables, found);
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

    pub(super) fn within_limit(&self, found: &Found) -> Flow {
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
        found.tried += 1;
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
            // The caller sees from `found` that the limit is passed.
            let _ = self.for_each_variant(rule, variables, |variant, times| {
                found.push(position, rule, variables, variant, times);
                self.within_limit(found)
            });
            return;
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
        rule.when.is_none_or(|charge| charge == self.charge)
    }

    /// Whether the guards hold and the membranes named exist.
    #[inline]
    pub(super) fn permits(&self, rule: &Rule, variables: &[i64]) -> bool {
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
            || rule.required().any(|term| members(term).is_some_and(Entries::is_empty))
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
        let cost = |(driver, members): &(&Driver, Entries)| {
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
                    let mut members = members.iter().take(to as usize).skip(from as usize);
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
        parts.into_iter().try_for_each(|mut part| {
            found.append(&mut part);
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
        match driver.pin(object, variables) {
            Some(windows) => self.run_loops(position, &windows, variables, found),
            None => Flow::Continue(()),
        }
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
