//! One step as the page holds it. `web/types.js` describes the same data.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use crate::bag::{Bag, fair_share, short_name, spelling};
use crate::crossing::{Crossing, Traffic};
use crate::kinship::{Deeds, Doings, Group, Kinship, doings};
use crate::moment::{Event, Holding, Id, Moment, Phase, Region};
use crate::rules::Rules;
use crate::web::json;

/// The objects and uses that a frame lists.
const ENTRIES: usize = 6000;
const TOTALS: usize = 300;
const RULES: usize = 200;
const CROSSINGS: usize = 200;
const DISSOLVED: usize = 12;
const TALLIES: usize = 24;
/// Only very long names make a frame larger. It then loses all its lists.
const BYTES: usize = 1 << 20;

/// A membrane that stands for its equal siblings, or the environment.
#[derive(Serialize)]
struct Drawn<'a> {
    id: Id,
    parent: Id,
    label: String,
    charge: String,
    copies: usize,
    omitted: usize,
    holds: Bag,
    #[serde(skip_serializing_if = "Option::is_none")]
    made: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dissolved: Vec<String>,
}

/// What one region did in one phase.
#[derive(Serialize)]
struct Activity {
    region: Id,
    label: String,
    phase: Option<String>,
    /// The rule, its indices and how often.
    uses: Vec<(usize, String, String)>,
    /// The uses left out.
    more: usize,
    consumed: Bag,
    produced: Bag,
}

#[derive(Default, Serialize)]
struct Detail<'a> {
    regions: Vec<Drawn<'a>>,
    activities: Vec<Activity>,
    /// Each rule's uses in the whole system.
    rules: Vec<(usize, String)>,
    /// What happened, to which label, to how many membranes.
    events: Vec<(String, String, usize)>,
    crossings: Vec<Crossing>,
    /// How many rules, kinds of event and crossings are left out.
    more: usize,
}

/// What the slider and the charts need of every step at once.
#[derive(Serialize)]
struct Outline {
    step: String,
    membranes: usize,
    totals: Bag,
    /// A region's id, label and lowest score.
    scores: Vec<(Id, String, f64)>,
}

/// Two lines of JSON.
pub(crate) struct Frame {
    pub number: u64,
    pub outline: String,
    pub detail: String,
    /// The pairs of regions between which something crossed, the lower first.
    pub channels: BTreeSet<(Id, Id)>,
}

struct Cutter<'a, M: Moment> {
    moment: &'a M,
    regions: &'a [Region],
    phases: &'a [Phase<'a, M::Key>],
    doings: &'a Doings<'a, M::Key>,
    groups: &'a [Group],
}

impl<'a, M: Moment> Cutter<'a, M> {
    fn shown(&self) -> impl Iterator<Item = &'a Region> + use<'a, M> {
        let regions = self.regions;
        self.groups.iter().map(move |group| &regions[group.members[0]])
    }

    fn events(&self) -> impl Iterator<Item = &'a Event<'a>> + use<'a, M> {
        self.phases.iter().flat_map(|phase| &phase.events)
    }

    fn dissolved(&self) -> impl Iterator<Item = (Id, &'a str, Id)> + use<'a, M> {
        let dissolved = self.events().filter_map(|event| match event {
            Event::Dissolved { region, label, heir } => Some((*region, &**label, *heir)),
            _ => None,
        });
        dissolved.take(DISSOLVED)
    }

    fn activity(&self, region: Id, label: &str, deeds: &Deeds<M::Key>, share: usize) -> Activity {
        let uses = deeds.uses.iter().take(share.min(RULES));
        let uses = uses.map(|it| (it.rule, spelling("", it.indices), it.times.to_string()));
        let bag = |holding: &Holding<M::Key>| Bag::new(self.moment, holding, share);
        Activity {
            region,
            label: short_name(label),
            phase: self.phases[deeds.phase].name.map(short_name),
            more: deeds.uses.len() - uses.len(),
            uses: uses.collect(),
            consumed: deeds.change.map(|it| bag(&it.consumed)).unwrap_or_default(),
            produced: deeds.change.map(|it| bag(&it.produced)).unwrap_or_default(),
        }
    }

    /// The regions and what they did, with the entries shared fairly among all their lists.
    fn lists(&self) -> (Vec<Drawn<'a>>, Vec<Activity>) {
        let holdings: Vec<_> = self.shown().map(|region| self.moment.holding(region.id)).collect();
        let actors = self.shown().map(|region| (region.id, &*region.label));
        let mut actors: Vec<_> = actors.chain(self.dissolved().map(|it| (it.0, it.1))).collect();
        actors.sort_unstable();
        let deeds = |id: Id| self.doings.get(&id).into_iter().flatten();
        let sizes = actors.iter().flat_map(|actor| deeds(actor.0)).flat_map(Deeds::sizes);
        let share =
            fair_share(sizes.chain(holdings.iter().map(|it| it.counts.len())).collect(), ENTRIES);

        let made = self.events().filter_map(|event| match *event {
            Event::Made { region, by } => Some((region, by)),
            _ => None,
        });
        let made: HashMap<_, _> = made.collect();
        let dissolved: Vec<_> = self.dissolved().collect();
        let drawn =
            self.shown().zip(self.groups).zip(&holdings).map(|((region, group), held)| Drawn {
                id: region.id,
                parent: region.parent,
                label: short_name(&region.label),
                charge: short_name(&region.charge),
                copies: group.members.len(),
                omitted: group.omitted,
                holds: Bag::new(self.moment, held, share).with_values(&held.values),
                made: made.get(&region.id).copied(),
                dissolved: dissolved
                    .iter()
                    .filter(|it| it.2 == region.id)
                    .map(|it| short_name(it.1))
                    .collect(),
            });
        let mut drawn: Vec<_> = drawn.collect();
        drawn.sort_by_key(|region| region.id);
        let activities = actors.iter().flat_map(|&(id, label)| {
            deeds(id).map(move |deeds| self.activity(id, label, deeds, share))
        });
        (drawn, activities.collect())
    }

    fn rules(&self) -> Vec<(usize, String)> {
        let mut times = BTreeMap::<usize, u128>::new();
        for used in self.phases.iter().flat_map(|phase| &phase.uses) {
            *times.entry(used.rule).or_default() += u128::from(used.times);
        }
        times.into_iter().map(|(rule, times)| (rule, times.to_string())).collect()
    }

    fn tallies(&self) -> Vec<(String, String, usize)> {
        let label = |id: &Id| {
            let at = self.regions.binary_search_by_key(id, |region| region.id);
            at.map_or("", |at| &self.regions[at].label)
        };
        let mut tallies = BTreeMap::<(&str, &str), usize>::new();
        for event in self.events() {
            let kind = match event {
                Event::Charged { region } => ("charge", label(region)),
                Event::Dissolved { label, .. } => ("dissolution", &**label),
                Event::Made { region, by } => (*by, label(region)),
            };
            *tallies.entry(kind).or_default() += 1;
        }
        tallies
            .into_iter()
            .map(|((kind, label), n)| (short_name(kind), short_name(label), n))
            .collect()
    }

    /// Only a tissue has any: a system with several membranes at the top.
    fn crossings(&self, cells: &[usize], rules: &mut Rules) -> Vec<Crossing> {
        let Self { moment, regions, doings, .. } = *self;
        if regions.iter().filter(|it| it.id.is_some() && it.parent.is_none()).count() < 2 {
            return Vec::new();
        }
        let tops = self.groups.iter().filter(|it| regions[it.members[0]].parent.is_none());
        let firsts: HashMap<_, _> =
            tops.flat_map(|it| it.members.iter().map(|&cell| (cell, it.members[0]))).collect();
        let drawn_as = |id: Id| {
            let at = regions.binary_search_by_key(&id, |region| region.id).ok()?;
            Some(regions[*firsts.get(&cells[at])?].id)
        };
        let mut traffic = Traffic { moment, regions, doings, crossed: BTreeMap::new() };
        let actors = regions.iter().zip(cells).filter(|(_, cell)| firsts.get(cell) == Some(cell));
        for deeds in actors.filter_map(|(actor, _)| doings.get(&actor.id)).flatten() {
            for used in deeds.uses.iter().filter(|used| !used.partners.is_empty()) {
                let rule = rules.with_flows(used.rule);
                traffic.add(deeds.phase, used, rule, drawn_as);
            }
        }
        traffic.crossings().collect()
    }
}

/// Shortens a list, and returns how many items it lost.
fn cut<T>(list: &mut Vec<T>, length: usize) -> usize {
    list.drain(length.min(list.len())..).len()
}

impl Frame {
    pub fn new(moment: &impl Moment, rules: &mut Rules) -> Self {
        let (regions, phases) = (moment.regions(), moment.phases());
        let doings = doings(&phases);
        let Kinship { groups, cells, totals } =
            Kinship::new(moment, &regions, &doings, ENTRIES / 3);
        let cutter =
            Cutter { moment, regions: &regions, phases: &phases, doings: &doings, groups: &groups };

        let (drawn, activities) = cutter.lists();
        let mut detail = Detail {
            regions: drawn,
            activities,
            rules: cutter.rules(),
            events: cutter.tallies(),
            crossings: cutter.crossings(&cells, rules),
            more: 0,
        };
        detail.more = cut(&mut detail.rules, RULES)
            + cut(&mut detail.events, TALLIES)
            + cut(&mut detail.crossings, CROSSINGS);
        let uses = detail.activities.iter().flat_map(|activity| &activity.uses).map(|used| used.0);
        detail.rules.iter().map(|used| used.0).chain(uses).for_each(|rule| rules.list(rule));

        let scores = detail.regions.iter().filter_map(|region| {
            let best = region.holds.values.iter().filter_map(|it| it.best).reduce(f64::min)?;
            Some((region.id, region.label.clone(), best))
        });
        let outline = Outline {
            step: moment.number().to_string(),
            membranes: regions.len() - 1,
            totals: Bag::new(moment, &totals, TOTALS),
            scores: scores.collect(),
        };
        let channels = detail.crossings.iter().map(|it| (it.from.min(it.to), it.from.max(it.to)));
        Self {
            number: moment.number(),
            outline: json(&outline),
            channels: channels.collect(),
            detail: Some(json(&detail)).filter(|line| line.len() <= BYTES).unwrap_or_else(|| {
                json(&Detail { more: detail.rules.len() + detail.more, ..Detail::default() })
            }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.outline.len() + self.detail.len()
    }
}
