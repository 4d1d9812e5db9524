//! Exchanges in a throng: very many cells, each of which could have any of very many partners.
//!
//! The pairs are never listed. A cell bids for its own half of the exchange, and the cells that
//! can be the other half form a market, which all who wish for the same share.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use smallvec::SmallVec;
use vesicle_model::{Charge, Diagnostic};

use super::Configuration;
use super::blocks::follows;
use super::claims::OPEN;
use super::found::Instance;
use super::joint::Bidders;
use super::site::{Moment, Site};
use crate::choose::{Claim, Claims, Pairing, Resource};
use crate::program::LabelId;
use crate::program::rule::{Binder, Place, Rule, Selection};
use crate::store::{Entry, Holdings, Tree};

/// How often all cells with a label are asked before their objects are indexed.
const SCANS: usize = 8;

/// What an exchange wants of its partner.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    label: LabelId,
    when: Option<Charge>,
    becomes: Option<Charge>,
    objects: SmallVec<[Entry; 2]>,
    /// Objects with values, by carrier.
    values: SmallVec<[(usize, Portion); 1]>,
    /// Whether a partner that gives nothing will not do: the rule takes lists, and its own are empty.
    must_give: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Portion {
    One,
    All,
    Best(i64),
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
                    && self.offer(rule, variables, wish, cell, &mut claims) > 0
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

    /// `None` unless the instance is an exchange in a throng.
    pub(super) fn wish(&self, rule: &Rule, variables: &[i64]) -> Option<Wish> {
        let ([link], extras) = (&*rule.links, rule.extras()) else { return None };
        let Place::Neighbour(label) = &link.place else { return None };
        let (throng, label) =
            (self.moment.tuning.throng, label.eval(&self.moment.program.labels, variables));
        let others = self.tree.roots(label).len().saturating_sub(usize::from(label == self.label));
        let is_one_of_many = || {
            self.readings.inspect(|readings| readings.of_label(self.label));
            self.kind.labels.len().max(self.tree.roots(self.label).len()) > throng
        };
        let is_thronged = others > throng
            && self.tree.is_root(self.region)
            && self.partners(link, variables).len() == others
            && is_one_of_many();
        // A block has one partner for all its rules, so they must all leave it open.
        let is_in_mixed_block = || {
            let sources = &self.kind.stages[self.moment.phase].block_sources;
            !link.draws || sources.contains(&Some(label)) || sources.contains(&None)
        };
        if !is_thronged || !link.bound || extras.probability.is_some() && is_in_mixed_block() {
            return None;
        }
        let objects = link.consumed.iter().map(|term| term.eval(variables));
        let portion = |binder: &Binder| match &binder.selection {
            Selection::One => (binder.carrier, Portion::One),
            Selection::All => (binder.carrier, Portion::All),
            Selection::Best(count) => (binder.carrier, Portion::Best(count.eval(variables))),
        };
        let must_give = extras.binders.iter().any(Binder::takes) && {
            let mut own = Claims::new();
            self.claim_values(rule, variables, &[OPEN], |_| true, &mut own);
            own.is_empty() && rule.consumed.terms.iter().all(|term| term.eval(variables).1 == 0)
        };
        Some(Wish {
            label,
            when: link.when,
            becomes: link.becomes,
            objects: objects.filter(|entry| entry.1 > 0).collect(),
            values: extras.binders.iter().filter(|it| it.link.is_some()).map(portion).collect(),
            must_give,
        })
    }

    /// Fills `claims` for a cell's half of one exchange, and returns how many fit.
    fn offer(
        &self,
        rule: &Rule,
        variables: &[i64],
        wish: &Wish,
        cell: u32,
        claims: &mut Claims,
    ) -> u64 {
        claims.clear();
        claims.extend(wish.objects.iter().map(|&(object, need)| {
            let have = self.others[cell as usize].count(object);
            Claim::copies(cell, Resource::Object(object), need, have)
        }));
        if !wish.values.is_empty() {
            self.claim_values(rule, variables, &[cell.into()], |it| it.link.is_some(), claims);
        }
        if wish.must_give && claims.is_empty() {
            return 0;
        }
        self.claim_end(rule, cell, wish.becomes, claims);
        Claim::merge(claims)
    }
}

impl Bidders {
    /// Enters the markets of the bids whose partner is open, if there are any.
    pub(super) fn open_markets(
        &mut self,
        moment: &Moment,
        Configuration { tree, contents }: &Configuration,
        markets: &Markets,
    ) -> Result<Pairing, Diagnostic> {
        let mut pairing = Pairing::default();
        let (mut numbers, mut claims, nothing) =
            (HashMap::new(), Claims::new(), Holdings::default());
        for &(region, instance) in self.instances.iter().filter(|member| !follows(&member.1)) {
            let values = contents[region as usize].valued().unwrap_or(&nothing);
            let site = Site::new(moment, tree, region, values, contents);
            let site = Site { markets: Some(markets), ..site };
            let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
            let is_open = instance.bind(rule, &self.numbers, &mut variables) == [OPEN];
            let wish = is_open.then(|| site.wish(rule, &variables)).flatten();
            let enter = |wish: &Wish| {
                let cells = site.market(rule, &variables).expect("each wish has a market");
                let first = self.contest.len();
                for &cell in cells.iter() {
                    site.offer(rule, &variables, wish, cell, &mut claims);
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
        }
        Ok(pairing)
    }

    /// Puts a copy for each partner that it has found in place of each block whose partner was
    /// open. Returns the uses of each block.
    pub(super) fn close_markets(
        &mut self,
        moment: &Moment,
        tree: &Tree,
        pairing: &Pairing,
    ) -> Vec<u64> {
        let (entered, mut uses) = (std::mem::take(&mut self.instances), Vec::new());
        let mut pairs = self.contest.used_pairs(pairing).into_iter().peekable();
        let blocks = entered.chunk_by(|_, next| follows(&next.1));
        for (bid, (block, times)) in blocks.zip(self.contest.outcome()).enumerate() {
            if times > 0 {
                self.instances.extend(block);
                uses.push(times);
            }
            while let Some((_, partner, times)) = pairs.next_if(|pair| pair.0 == bid) {
                for &(region, open) in block {
                    let rule =
                        &moment.program.kind(tree.node(region).label).rules[open.rule as usize];
                    self.instances
                        .push((region, Instance { at: self.numbers.len() as u32, ..open }));
                    self.numbers.extend_from_within(
                        open.at as usize..open.at as usize + rule.nest.loops.len(),
                    );
                    self.numbers.push(partner.into());
                }
                uses.push(times);
            }
        }
        uses
    }
}
