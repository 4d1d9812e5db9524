//! Exchanges in a throng: very many cells, each of which could have any of very many partners.
//!
//! The pairs are never listed. A cell bids for its own half of the exchange, and the cells that
//! can be the other half form a market, which all who wish for the same share.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use smallvec::SmallVec;
use vesicle_model::{Charge, Choice, Diagnostic};

use super::Configuration;
use super::blocks::follows;
use super::claims::OPEN;
use super::found::Instance;
use super::joint::Bidders;
use super::site::{Moment, Site};
use crate::choose::{Claim, Claims, Pairing, Resource};
use crate::program::LabelId;
use crate::program::rule::{Place, Rule};
use crate::store::{Entry, Holdings};

/// How often all cells with a label are asked before their objects are indexed.
const SCANS: usize = 8;

/// What an exchange wants of its partner.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Wish {
    label: LabelId,
    when: Option<Charge>,
    becomes: Option<Charge>,
    objects: SmallVec<[Entry; 2]>,
}

#[derive(Debug, Default)]
struct Known {
    /// The cells that can meet each wish, ascending.
    cells: HashMap<Wish, Arc<[u32]>>,
    /// For each label, how many wishes were for it and, from [`SCANS`] on, each object of its
    /// cells with its cell, sorted.
    holders: HashMap<LabelId, (usize, Vec<(u64, u32)>)>,
}

/// The markets of one phase, each made when it is first asked for.
#[derive(Debug, Default)]
pub(crate) struct Markets(Mutex<Known>);

impl Markets {
    pub fn is_empty(&mut self) -> bool {
        self.0.get_mut().expect("no thread has panicked").cells.is_empty()
    }

    /// The cells of every market, with repeats and in no fixed order.
    pub fn cells(&mut self) -> impl Iterator<Item = u32> {
        let known = self.0.get_mut().expect("no thread has panicked");
        known.cells.values().flat_map(|cells| cells.iter().copied())
    }
}

impl Moment<'_> {
    /// Listing the steps, weak priority and DCBA each need every pair.
    pub(super) fn has_markets(&self) -> bool {
        !self.program.is_exhaustive && !self.program.has_weak_ranks && self.choice != Choice::Dcba
    }
}

impl Site<'_> {
    /// The cells that could be an instance's partner, if it is an exchange in a throng. This
    /// membrane may be among them.
    #[inline]
    pub(super) fn market(&self, rule: &Rule, variables: &[i64]) -> Option<Arc<[u32]>> {
        let markets = self.markets.filter(|_| rule.exchange)?;
        let wish = self.wish(rule, variables)?;
        let Known { cells, holders } = &mut *markets.0.lock().expect("no thread has panicked");
        let find = |wish: &Wish| {
            let roots = self.tree.roots(wish.label);
            let (asked, index) = holders.entry(wish.label).or_default();
            *asked += 1;
            if *asked == SCANS {
                let held = |cell| self.others[cell as usize].entries().map(move |it| (it.0, cell));
                index.extend(roots.iter().flat_map(held));
                index.sort_unstable();
            }
            let holding = |&(object, _): &Entry| {
                let rest = &index[index.partition_point(|held| held.0 < object)..];
                &rest[..rest.partition_point(|held| held.0 == object)]
            };
            let mut claims = Claims::new();
            let serves = |&cell: &u32| {
                wish.when.is_none_or(|charge| charge == self.tree.node(cell).charge)
                    && self.offer(rule, wish, cell, &mut claims) > 0
            };
            match wish.objects.iter().map(holding).min_by_key(|held| held.len()) {
                Some(held) if *asked >= SCANS => {
                    held.iter().map(|it| it.1).filter(serves).collect()
                }
                _ => roots.iter().filter(serves).collect(),
            }
        };
        Some(cells.entry(wish).or_insert_with_key(find).clone())
    }

    fn wish(&self, rule: &Rule, variables: &[i64]) -> Option<Wish> {
        let ([link], extras) = (&*rule.links, rule.extras()) else { return None };
        let Place::Neighbour(label) = &link.place else { return None };
        let (throng, label) =
            (self.moment.tuning.throng, label.eval(&self.moment.program.labels, variables));
        let others = self.tree.roots(label).len().saturating_sub(usize::from(label == self.label));
        let is_thronged = others > throng
            && self.tree.is_root(self.region)
            && self.partners(link, variables).len() == others
            && self.kind.labels.len().max(self.tree.roots(self.label).len()) > throng;
        let is_plain =
            extras.binders.is_empty() && extras.makings.is_empty() && extras.probability.is_none();
        (is_thronged && is_plain && link.bound).then(|| {
            let objects = link.consumed.iter().map(|term| term.eval(variables));
            let objects = objects.filter(|entry| entry.1 > 0).collect();
            Wish { label, when: link.when, becomes: link.becomes, objects }
        })
    }

    /// Fills `claims` for a cell's half of one exchange, and returns how many fit.
    fn offer(&self, rule: &Rule, wish: &Wish, cell: u32, claims: &mut Claims) -> u64 {
        claims.clear();
        claims.extend(wish.objects.iter().map(|&(object, need)| {
            let have = self.others[cell as usize].count(object);
            Claim::copies(cell, Resource::Object(object), need, have)
        }));
        self.claim_end(rule, cell, wish.becomes, claims);
        Claim::merge(claims)
    }
}

impl Bidders {
    /// Enters the markets of the bids whose partner is open, if there are any. Also returns the
    /// instance of each earlier bid.
    pub(super) fn open_markets(
        &mut self,
        moment: &Moment,
        Configuration { tree, contents }: &Configuration,
        markets: &Markets,
    ) -> Result<Option<(Pairing, Vec<Instance>)>, Diagnostic> {
        let (mut pairing, mut leaders) = (Pairing::default(), Vec::new());
        let (mut numbers, mut claims, nothing) =
            (HashMap::new(), Claims::new(), Holdings::default());
        for &(region, instance) in self.instances.iter().filter(|member| !follows(&member.1)) {
            let site = Site::new(moment, tree, region, &nothing, contents);
            let site = Site { markets: Some(markets), ..site };
            let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
            let is_open = instance.bind(rule, &self.numbers, &mut variables) == [OPEN];
            let wish = is_open.then(|| site.wish(rule, &variables)).flatten();
            let enter = |wish: &Wish| {
                let cells = site.market(rule, &variables).expect("each wish has a market");
                let first = self.contest.len();
                for &cell in cells.iter() {
                    site.offer(rule, wish, cell, &mut claims);
                    self.contest.enter(cell, &claims, None);
                }
                pairing.markets.push(first..self.contest.len());
                pairing.markets.len() - 1
            };
            let market = wish.map(|wish| *numbers.entry(wish).or_insert_with_key(enter));
            if self.contest.len() > moment.most_instances() {
                return Err(moment.too_many_instances(rule.span));
            }
            pairing.seeks.push(market);
            leaders.push(instance);
        }
        Ok((!pairing.markets.is_empty()).then_some((pairing, leaders)))
    }

    /// Adds an instance for each pair that is used.
    pub(super) fn close_markets(
        &mut self,
        moment: &Moment,
        configuration: &Configuration,
        (pairing, leaders): &(Pairing, Vec<Instance>),
    ) {
        for (seeker, [region, partner], times) in self.contest.used_pairs(pairing) {
            let Instance { rule, at, .. } = leaders[seeker];
            let kind = moment.program.kind(configuration.tree.node(region).label);
            let indices = at as usize..at as usize + kind.rules[rule as usize].nest.loops.len();
            self.instances.push((region, Instance { rule, at: self.numbers.len() as u32, times }));
            self.numbers.extend_from_within(indices);
            self.numbers.push(partner.into());
        }
        self.instances.sort_by_key(|member| member.0);
    }
}
