//! The instances of a membrane's rules that are applicable or, later, chosen.

use std::sync::Arc;

use super::site::Site;
use crate::choose::Ranking;
use crate::program::order::Vertex;
use crate::program::rule::Rule;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance {
    /// The rule's position in its kind.
    pub rule: u32,
    /// Where its indices, and after them its variant, start in [`Found::numbers`].
    pub at: u32,
    /// How often it fits by itself; once chosen, how often it is used.
    pub times: u64,
}

/// Successive instances along the lane of an uncontested rule.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// The first of them.
    pub first: Instance,
    /// How often each is used; some may be zero.
    pub uses: Arc<[u64]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Uncontested, so used as often as they fit.
    pub certain: Vec<Instance>,
    pub runs: Vec<Run>,
    pub contested: Vec<Instance>,
    pub numbers: Vec<i64>,
    /// At most how many objects the evolution table rewrites; their rules are not listed.
    pub evolving: usize,
    /// Roughly how many instances were tried.
    pub tried: usize,
    /// How many applicable ones priority has blocked.
    pub outranked: usize,
}

impl Instance {
    /// Its indices, then its variant.
    #[inline]
    pub fn numbers<'a>(&self, rule: &Rule, numbers: &'a [i64]) -> &'a [i64] {
        &numbers[self.at as usize..][..rule.nest.loops.len() + rule.variant_len()]
    }

    #[inline]
    pub fn indices<'a>(&self, rule: &Rule, numbers: &'a [i64]) -> &'a [i64] {
        &numbers[self.at as usize..][..rule.nest.loops.len()]
    }

    /// The same, once its numbers have been appended to `offset` others.
    #[inline]
    pub fn shifted(self, offset: usize) -> Instance {
        Instance { at: self.at + offset as u32, ..self }
    }

    /// Sets the rule's variables, and returns the variant.
    #[inline]
    pub fn bind<'a>(&self, rule: &Rule, numbers: &'a [i64], variables: &mut [i64]) -> &'a [i64] {
        rule.bind(self.numbers(rule, numbers), variables)
    }

    pub fn vertex(&self, site: &Site, numbers: &[i64]) -> Option<Vertex> {
        site.order.vertex(self.rule, &numbers[self.at as usize..])
    }
}

impl Found {
    #[inline]
    pub fn clear(&mut self) {
        self.certain.clear();
        self.runs.clear();
        self.contested.clear();
        self.numbers.clear();
        (self.evolving, self.tried, self.outranked) = (0, 0, 0);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.certain.len() + self.runs.len() + self.contested.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() + self.evolving == 0
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> + Clone {
        self.runs.iter().map(|run| &run.first).chain(&self.certain).chain(&self.contested)
    }

    #[inline]
    fn note(&mut self, position: u32, rule: &Rule, variables: &[i64], times: u64) -> Instance {
        let at = self.numbers.len() as u32;
        if !rule.nest.loops.is_empty() {
            self.numbers.extend_from_slice(rule.nest.indices(variables));
        }
        Instance { rule: position, at, times }
    }

    #[inline]
    pub fn push(
        &mut self,
        position: u32,
        rule: &Rule,
        variables: &[i64],
        variant: &[i64],
        times: u64,
    ) {
        let instance = self.note(position, rule, variables, times);
        if !variant.is_empty() {
            self.numbers.extend_from_slice(variant);
        }
        if rule.uncontested { &mut self.certain } else { &mut self.contested }.push(instance);
    }

    pub fn push_run(&mut self, position: u32, rule: &Rule, variables: &[i64], uses: Arc<[u64]>) {
        let first = self.note(position, rule, variables, 0);
        self.runs.push(Run { first, uses });
    }

    /// Takes over the instances of `other`.
    pub fn append(&mut self, other: &mut Found) {
        let offset = self.numbers.len();
        let moved = |instance: Instance| instance.shifted(offset);
        self.tried += other.tried;
        self.numbers.append(&mut other.numbers);
        self.certain.extend(other.certain.drain(..).map(moved));
        self.contested.extend(other.contested.drain(..).map(moved));
        self.runs.extend(other.runs.drain(..).map(|run| Run { first: moved(run.first), ..run }));
    }

    /// Drops the instances that lie below another of them.
    pub fn drop_outranked(&mut self, site: &Site, ranking: &mut Ranking) {
        let Found { numbers, .. } = &*self;
        let vertices = self.instances().filter_map(|instance| instance.vertex(site, numbers));
        let Some(standing) = ranking.standing(site.order, vertices) else { return };
        let on_top = |instance: &Instance| standing.is_on_top(instance.vertex(site, &self.numbers));
        let applicable = self.len();
        self.certain.retain(on_top);
        self.contested.retain(on_top);
        self.runs.retain(|run| on_top(&run.first));
        self.outranked = applicable - self.len();
    }

    /// Puts the contested instances in written, then index order. The order in which they were
    /// found depends on how the objects are stored, and a choice must not.
    pub fn sort_contested(&mut self, site: &Site) {
        let numbers =
            |instance: &Instance| instance.numbers(site.rule(instance.rule), &self.numbers);
        self.contested.sort_by(|a, b| a.rule.cmp(&b.rule).then_with(|| numbers(a).cmp(numbers(b))));
    }
}
