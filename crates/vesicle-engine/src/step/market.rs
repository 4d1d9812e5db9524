//! Rules in a throng: very many cells, each of which could have any of very many partners.
//!
//! The pairs are never listed. A cell bids for its own half of the rule, and the cells that can be
//! the other half form a market, which all who wish for the same share.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use smallvec::SmallVec;
use vesicle_model::{Charge, Diagnostic};

use super::Configuration;
use super::bidders::Bidders;
use super::blocks::follows;
use super::claims::OPEN;
use super::found::Instance;
use super::site::{Bindings, Moment, Site};
use crate::IndexMap;
use crate::choose::{Claim, Claims, Pairing, Resource, Seeker};
use crate::program::LabelId;
use crate::program::rule::{Binder, Link, Place, Rule, Selection};
use crate::random::Purpose;
use crate::store::{Entry, Holdings, Tree};

/// How often all cells with a label are asked before their objects are indexed.
const SCANS: usize = 8;

/// The cells among which a partner is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Throng {
    /// For an exchange, which a cell cannot make with itself.
    Roots(LabelId),
    Anywhere(LabelId),
}

impl Throng {
    /// Ascending.
    pub fn cells(self, tree: &Tree) -> Vec<u32> {
        match self {
            Throng::Roots(label) => tree.roots(label).iter().collect(),
            Throng::Anywhere(label) => tree.with_label(label).collect(),
        }
    }

    pub fn has(self, tree: &Tree, cell: u32) -> bool {
        let (Throng::Roots(label) | Throng::Anywhere(label), node) = (self, tree.node(cell));
        node.alive && node.label == label && (self == Throng::Anywhere(label) || tree.is_root(cell))
    }
}

/// What a rule wants of its partner.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    pub among: Throng,
    when: Option<Charge>,
    becomes: Option<Charge>,
    objects: SmallVec<[Entry; 2]>,
    /// Objects with values, by carrier.
    values: SmallVec<[(usize, Portion); 1]>,
    /// Whether a partner that gives nothing will not do: the rule takes lists, and its own are empty.
    must_give: bool,
}

impl Wish {
    pub fn label(&self) -> LabelId {
        let (Throng::Roots(label) | Throng::Anywhere(label)) = self.among;
        label
    }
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
    /// For each throng, how many wishes were for it and, from [`SCANS`] on, each object of its
    /// cells with its cell, sorted.
    holders: HashMap<Throng, (usize, Vec<(u64, u32)>)>,
}

/// The markets of one phase, each made when it is first asked for.
#[derive(Debug, Default)]
pub(crate) struct Markets(Mutex<Known>);

impl Markets {
    pub fn is_empty(&mut self) -> bool {
        self.0.get_mut().expect("no thread has panicked").cells.is_empty()
    }

    /// Markets that have just these cells.
    pub(super) fn of(cells: impl Iterator<Item = (Wish, Arc<[u32]>)>) -> Markets {
        Markets(Mutex::new(Known { cells: cells.collect(), ..Known::default() }))
    }
}

/// The cells of each market of a [`Pairing`].
pub(super) type Opened = IndexMap<Wish, Arc<[u32]>>;

/// The link whose partner a run chooses, if there is only one and it reaches afar. A listing of
/// the steps binds more links, and must find the same one.
#[inline]
fn sought(rule: &Rule) -> Option<&Link> {
    let is_chosen = |link: &&Link| {
        let is_by_chance = || rule.extras().probability.is_some();
        link.bound && (link.draws || link.becomes.is_some() || rule.exchange && !is_by_chance())
    };
    let mut chosen = rule.links.iter().filter(is_chosen);
    chosen.next().filter(|link| link.place.is_afar() && chosen.next().is_none())
}

/// The variant of an instance in a throng that has this partner, or an [`OPEN`] one.
pub(super) fn variant_with(rule: &Rule, partner: i64) -> Bindings {
    rule.links.iter().map(|link| if link.bound { partner } else { OPEN }).collect()
}

/// Whether a variant's partner is still to be found in a market.
pub(super) fn is_open(variant: &[i64]) -> bool {
    !variant.is_empty() && variant.iter().all(|&partner| partner == OPEN)
}

impl Site<'_> {
    /// The cells that could be an instance's partner, if it is in a throng. This membrane may be
    /// among them, though it is no partner in an exchange.
    #[inline]
    pub(super) fn market(&self, rule: &Rule, variables: &[i64]) -> Option<Arc<[u32]>> {
        let markets = self.markets.filter(|_| sought(rule).is_some())?;
        let wish = self.wish(rule, variables)?;
        let Known { cells, holders } = &mut *markets.0.lock().expect("no thread has panicked");
        let find = |wish: &Wish| {
            let (asked, index) = holders.entry(wish.among).or_default();
            *asked += 1;
            if *asked == SCANS {
                let held = |cell| self.others[cell as usize].entries().map(move |it| (it.0, cell));
                index.extend(wish.among.cells(self.tree).into_iter().flat_map(held));
                index.sort_unstable();
            }
            let holding = |&(object, _): &Entry| {
                let rest = &index[index.partition_point(|held| held.0 < object)..];
                &rest[..rest.partition_point(|held| held.0 == object)]
            };
            let mut claims = Claims::new();
            let serves = |&cell: &u32| self.offer(rule, variables, wish, cell, &mut claims) > 0;
            match wish.objects.iter().map(holding).min_by_key(|held| held.len()) {
                Some(held) if *asked >= SCANS => {
                    held.iter().map(|it| it.1).filter(serves).collect()
                }
                _ => wish.among.cells(self.tree).into_iter().filter(serves).collect(),
            }
        };
        Some(cells.entry(wish).or_insert_with_key(find).clone())
    }

    /// The cells that fit a link, if they are very many and so are the cells like this one.
    fn throng(&self, link: &Link, variables: &[i64]) -> Option<Throng> {
        let (tree, most) = (self.tree, self.moment.tuning.throng);
        let partners = Some(self.partners(link, variables).len()).filter(|&len| len > most)?;
        let label = link.place.label()?.eval(&self.moment.program.labels, variables);
        let (throng, peers) = if let Place::Anywhere(_) = link.place {
            (Throng::Anywhere(label), tree.population(self.label))
        } else if tree.is_root(self.region)
            && partners + usize::from(label == self.label) == tree.roots(label).len()
        {
            (Throng::Roots(label), tree.roots(self.label).len())
        } else {
            return None;
        };
        (self.kind.labels.len().max(peers) > most).then_some(throng)
    }

    /// `None` unless the instance is in a throng.
    pub(super) fn wish(&self, rule: &Rule, variables: &[i64]) -> Option<Wish> {
        let (link, extras) = (sought(rule)?, rule.extras());
        let among = self.throng(link, variables)?;
        let objects = link.consumed.iter().map(|term| term.eval(variables));
        let portion = |binder: &Binder| match &binder.selection {
            Selection::One => (binder.carrier, Portion::One),
            Selection::All => (binder.carrier, Portion::All),
            Selection::Best(count) => (binder.carrier, Portion::Best(count.eval(variables))),
        };
        let must_give = extras.binders.iter().any(Binder::takes) && extras.each.is_empty() && {
            let mut own = Claims::new();
            self.claim_values(rule, variables, &[OPEN], |_| true, &mut own);
            own.is_empty() && rule.consumed.terms.iter().all(|term| term.eval(variables).1 == 0)
        };
        Some(Wish {
            among,
            when: link.when,
            becomes: link.becomes,
            objects: objects.filter(|entry| entry.1 > 0).collect(),
            values: extras.binders.iter().filter(|it| it.link.is_some()).map(portion).collect(),
            must_give,
        })
    }

    /// Fills `claims` for a partner's half of one use, and returns how many fit.
    pub(super) fn offer(
        &self,
        rule: &Rule,
        variables: &[i64],
        wish: &Wish,
        cell: u32,
        claims: &mut Claims,
    ) -> u64 {
        claims.clear();
        if wish.when.is_some_and(|charge| charge != self.tree.node(cell).charge) {
            return 0;
        }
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
        configuration: &Configuration,
        markets: &Markets,
    ) -> Result<(Pairing, Opened), Diagnostic> {
        let (mut pairing, mut entered) = (Pairing::default(), Opened::default());
        let (mut claims, mut spare) = (Claims::new(), Holdings::default());
        for members in self.instances.chunk_by(|a, b| a.0 == b.0) {
            let site = configuration.site(moment, members[0].0, &mut spare);
            let site = Site { markets: Some(markets), ..site };
            for &(region, instance) in members.iter().filter(|member| !follows(&member.1)) {
                let (rule, mut variables) = (site.rule(instance.rule), site.bindings());
                if !is_open(instance.bind(rule, &self.numbers, &mut variables)) {
                    pairing.seeks.push(None);
                    continue;
                }
                let wish = site.wish(rule, &variables).expect("an open partner is wished for");
                let entry = entered.entry(wish);
                let market = entry.index();
                let cells = entry.or_insert_with_key(|wish| {
                    let cells = site.market(rule, &variables).expect("each wish has a market");
                    let first = self.contest.len();
                    for &cell in cells.iter() {
                        site.offer(rule, &variables, wish, cell, &mut claims);
                        self.contest.enter(cell, &claims, None);
                    }
                    pairing.markets.push(first..self.contest.len());
                    cells
                });
                let is_own_partner = !rule.exchange && cells.binary_search(&region).is_ok() && {
                    let variant = variant_with(rule, region.into());
                    site.claim(rule, &variables, &variant, &mut claims) > 0
                };
                let own = is_own_partner.then(|| {
                    self.contest.enter(region, &claims, None);
                    self.contest.len() - 1
                });
                if self.contest.len() > moment.most_instances() {
                    return Err(moment.too_many_instances(rule.span));
                }
                pairing.seeks.push(Some(Seeker { market, own }));
            }
        }
        Ok((pairing, entered))
    }

    /// Sets the uses of the instances, once the markets are open.
    pub(super) fn choose_pairs(&mut self, moment: &Moment, tree: &Tree, pairing: &mut Pairing) {
        let rng = &mut moment.key.stream(Purpose::JointChoice, 0);
        self.contest.choose_pairs(pairing, moment.program.mode, moment.choice, rng);
        let uses = self.close_markets(moment, tree, pairing);
        self.share_out(moment, tree, uses.into_iter());
    }

    /// Puts a copy for each partner that it has found in place of each block whose partner was
    /// open. Returns the uses of each block.
    fn close_markets(&mut self, moment: &Moment, tree: &Tree, pairing: &Pairing) -> Vec<u64> {
        let (entered, mut uses) = (std::mem::take(&mut self.instances), Vec::new());
        let mut pairs = self.contest.used_pairs(pairing).into_iter().peekable();
        let blocks = entered.chunk_by(|_, next| follows(&next.1));
        let outcome = Vec::from_iter(self.contest.outcome().take(pairing.seeks.len()));
        for (bid, (block, times)) in blocks.zip(outcome).enumerate() {
            if times > 0 {
                self.instances.extend(block);
                uses.push(times);
            }
            while let Some((_, partner, times)) = pairs.next_if(|pair| pair.0 == bid) {
                self.add_pair(moment, tree, block, partner);
                uses.push(times);
            }
        }
        uses
    }

    /// Adds the rules of an open block that a partner fits, as a listing of all pairs has them.
    fn add_pair(&mut self, moment: &Moment, tree: &Tree, block: &[(u32, Instance)], partner: u32) {
        let (region, first) = (block[0].0, self.instances.len());
        let rules = &moment.program.kind(tree.node(region).label).rules;
        for &(_, member) in block {
            let rule = &rules[member.rule as usize];
            let (at, indices) = (member.at as usize, rule.nest.loops.len());
            let fits = match self.numbers[at + indices] {
                OPEN => !rule.exchange || partner != region && tree.is_root(partner),
                named => named == partner.into(),
            };
            if fits {
                let copy = Instance { at: self.numbers.len() as u32, times: 0, ..member };
                self.instances.push((region, copy));
                self.numbers.extend_from_within(at..at + indices);
                self.numbers.extend(variant_with(rule, partner.into()));
            }
        }
        let indices =
            |member: &Instance| member.indices(&rules[member.rule as usize], &self.numbers);
        self.instances[first..].sort_by_key(|(_, member)| (member.rule, indices(member)));
        self.instances[first].1.times = 1;
    }
}
