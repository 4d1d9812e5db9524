//! Which rules can compete, within a membrane and across membranes.

use petgraph::unionfind::UnionFind;
use vesicle_model::List;

use super::geography::Geography;
use super::threads::{KINDS, spread};
use crate::program::alphabet::ID_LIMIT;
use crate::program::index::RuleIndex;
use crate::program::ranges::Ranges;
use crate::program::rule::{Link, Rule, Source};
use crate::program::sorting::sort_by_id;
use crate::program::{Halves, Kind, LabelId, Program, Stage};

/// Things other than objects are competed for as ids beyond the alphabet.
const CHARGE: u64 = ID_LIMIT;
const FATE: u64 = ID_LIMIT + 1;
const GROUPS: u64 = ID_LIMIT + 2;
const CARRIERS: u64 = ID_LIMIT << 1;

/// Among more rules than this, all are taken to compete.
const PAIRWISE: usize = 64;

/// The most instances of which it is checked that the supply meets them.
const SUPPLY_CHECKS: u64 = vesicle_model::work_limit(1 << 22);

/// Roughly the nanoseconds that a rule's functions take.
const FUNCTION: u64 = 20_000;

type Ids = (u64, u64);

fn point(id: u64) -> Ids {
    (id, id)
}

impl Program {
    pub(crate) fn exhaustive(&self) -> &Program {
        if let Some(program) = self.exhaustive.get() {
            return program;
        }
        // Arranging uses the pool, so no lock may be held meanwhile.
        let mut program = Program {
            joint_labels: Vec::new(),
            is_exhaustive: true,
            exhaustive: Default::default(),
            ..self.clone()
        };
        program.kinds.iter_mut().for_each(|kind| kind.stages.clear());
        let rules = program.kinds.iter_mut().flat_map(|kind| &mut kind.rules);
        rules
            .flat_map(|rule| &mut rule.links)
            .for_each(|link| link.bound |= !link.place.is_unique());
        arrange(&mut program, true);
        self.exhaustive.get_or_init(|| Box::new(program))
    }
}

/// Marks the links whose partner is part of the choice, and arranges each kind's stages. If
/// `exhaustive`, whatever is contested is joint.
pub(super) fn arrange(program: &mut Program, exhaustive: bool) {
    let mut halved = false;
    if program.kinds.iter().any(|kind| kind.deeds.links) {
        bind_links(program);
        // A circuit has all joint rules in one contest, and must make the same steps.
        halved = !exhaustive && program.mode.is_maximal() && !program.wired.is_possible();
    }
    for phase in 0..program.phase_count() {
        let verdicts = judge_all(program, phase, exhaustive);
        spread(program.kinds.iter_mut().zip(verdicts), KINDS, |(kind, verdicts)| {
            let stage = stage(kind, verdicts, halved);
            kind.stages.reserve_exact(1);
            kind.stages.push(stage);
        });
        let joint = program.kinds.iter().filter(|kind| !kind.stages[phase].joint.is_empty());
        program.joint_labels.push(joint.flat_map(|kind| &kind.labels).copied().collect());
    }
    let mut stages = program.kinds.iter().flat_map(|kind| &kind.stages);
    program.has_exposed_rules = halved && stages.any(|stage| stage.halves.is_some());
}

/// The verdicts on each kind's rules in one phase.
fn judge_all(program: &Program, phase: usize, exhaustive: bool) -> Vec<Vec<Verdict>> {
    let geography = Geography::new(program);
    let (mut drawn, mut everywhere) = (vec![Vec::new(); program.kinds.len()], Vec::new());
    for (number, kind) in program.kinds.iter().enumerate().filter(|(_, kind)| kind.deeds.links) {
        for rule in kind.rules.iter().filter(|rule| rule.phase == phase) {
            for (position, link) in rule.links.iter().enumerate().filter(|(_, link)| link.bound) {
                match geography.reach(number, &link.place) {
                    Some(kinds) => kinds
                        .iter()
                        .for_each(|&kind| drawn[kind].extend(wanted_afar(rule, position))),
                    None => everywhere.extend(wanted_afar(rule, position)),
                }
            }
        }
    }
    let everywhere = Ranges::new(everywhere);
    let judge =
        |(kind, drawn)| judge(program, kind, phase, [&Ranges::new(drawn), &everywhere], exhaustive);
    spread(program.kinds.iter().zip(drawn), KINDS, judge)
}

/// For every link of the program in turn, whether its partner must be part of the choice.
fn bound_links(program: &Program) -> Vec<bool> {
    let geography = Geography::new(program);
    let (mut bound, mut patience) = (Vec::new(), SUPPLY_CHECKS);
    for kind in &program.kinds {
        for rule in &kind.rules {
            bound.extend(rule.links.iter().enumerate().map(|(position, link)| {
                let takes_values =
                    rule.extras().binders.iter().any(|binder| binder.link == Some(position));
                // A block's chances are those of its rules, however many cells could receive.
                let only_sends =
                    rule.exchange && !link.draws && rule.extras().probability.is_some();
                link.bound && (program.is_exhaustive || !only_sends)
                    || !link.consumed.is_empty()
                        && !is_supplied(program, kind, rule, link, &mut patience)
                    || takes_values
                    || geography.partner_may_split(rule)
            }));
        }
    }
    bound
}

/// Whether every instance finds all that it takes through a link in the supply, although the
/// families are supplied only in part, as with `j in i+1..n`. Each instance costs some `patience`,
/// and without that the answer is no, which costs only speed.
fn is_supplied(
    program: &Program,
    kind: &Kind,
    rule: &Rule,
    link: &Link,
    patience: &mut u64,
) -> bool {
    if link.place.fixed_label() != Some(LabelId::ENVIRONMENT) || program.supply.is_empty() {
        return false;
    }
    let instances = rule.nest.size().saturating_mul(kind.labels.len() as u64);
    let Some(left) = patience.checked_sub(instances) else { return false };
    *patience = left;
    let context = |&label| &program.labels.get(label).context;
    let check = |_, variables: &[i64]| {
        let mut taken = link.consumed.iter().map(|term| term.eval(variables));
        taken.all(|(object, _)| program.supply.count(object) > 0).then_some(()).ok_or(())
    };
    rule.nest.try_for_all(&Vec::from_iter(kind.labels.iter().map(context)), check).is_ok()
}

fn bind_links(program: &mut Program) {
    let mut bound = bound_links(program).into_iter();
    for rule in program.kinds.iter_mut().flat_map(|kind| &mut kind.rules) {
        rule.links.iter_mut().zip(&mut bound).for_each(|(link, bound)| link.bound = bound);
        rule.has_variants = rule.links.iter().any(|link| link.bound);
        program.sends_afar |= rule.links.iter().any(|link| link.place.is_afar());
    }
}

fn carriers(rule: &Rule, link: Option<usize>) -> impl Iterator<Item = Ids> {
    let taken =
        rule.extras().binders.iter().filter(move |binder| binder.takes() && binder.link == link);
    taken.map(|binder| point(CARRIERS + binder.carrier as u64))
}

/// What a rule competes for at the other end of a link.
fn wanted_afar(rule: &Rule, position: usize) -> impl Iterator<Item = Ids> {
    let link = &rule.links[position];
    let agreed = link.becomes.map(|_| CHARGE).into_iter().chain(rule.exchange.then_some(FATE));
    link.consumed
        .iter()
        .map(|term| term.reach)
        .chain(carriers(rule, Some(position)))
        .chain(agreed.map(point))
}

/// What a rule competes for in its own membrane.
fn wanted_here(rule: &Rule, kind_splits: bool) -> impl Iterator<Item = Ids> {
    let fate = kind_splits && (rule.splits() || rule.dissolves() || rule.exchange);
    let groups = rule.groups.iter().map(|&group| GROUPS + group as u64);
    let others = rule.becomes.map(|_| CHARGE).into_iter().chain(fate.then_some(FATE)).chain(groups);
    rule.taken().map(|term| term.reach).chain(carriers(rule, None)).chain(others.map(point))
}

struct Verdict {
    rule: u32,
    /// Whether it competes for anything but its membrane's fate.
    contested: bool,
    /// Whether it divides its membrane, or cannot be used with a division.
    fated: bool,
    joint: bool,
    /// Whether a rule of another membrane competes with it.
    drawn_on: bool,
    /// The rules that block all its instances.
    blocked_by: List<u32>,
}

impl Verdict {
    fn may_compete(&self) -> bool {
        self.contested || self.fated
    }
}

fn judge(
    program: &Program,
    kind: &Kind,
    phase: usize,
    drawn: [&Ranges; 2],
    exhaustive: bool,
) -> Vec<Verdict> {
    let is_member =
        |&rule: &u32| program.phases.is_empty() || kind.rules[rule as usize].phase == phase;
    let members = (0..kind.rules.len() as u32).filter(is_member);
    let mut verdicts = Vec::with_capacity(kind.rules.len() / program.phase_count());
    verdicts.extend(members.map(|rule| Verdict {
        rule,
        contested: false,
        fated: false,
        joint: false,
        drawn_on: false,
        blocked_by: List::new(),
    }));
    find_blockers(program, kind, &mut verdicts);
    let splits = kind.deeds.splits
        && verdicts.iter().any(|verdict| kind.rules[verdict.rule as usize].splits());

    let mut rivals = UnionFind::new(verdicts.len());
    let (mut wants, mut first_ranked) = (Vec::with_capacity(2 * verdicts.len()), None);
    for (number, verdict) in verdicts.iter_mut().enumerate() {
        let rule = &kind.rules[verdict.rule as usize];
        wanted_here(rule, splits).for_each(|ids| {
            verdict.drawn_on |= drawn.iter().any(|drawn| drawn.find(ids).is_some());
            verdict.contested |= ids.0 >= ID_LIMIT && ids.0 != FATE;
            verdict.fated |= ids.0 == FATE;
            wants.push((ids, number));
        });
        verdict.joint |= verdict.drawn_on
            || rule.links.iter().any(|link| link.bound)
            || !program.mode.is_maximal();
        // Functions share the membrane's stream, so they must run in a fixed order.
        verdict.contested |= rule.has_variants
            || !rule.extras().binders.is_empty()
            || !rule.extras().makings.is_empty();
        verdict.contested |= rule.competes_with_itself || rule.extras().probability.is_some();
        if kind.ranks(verdict.rule) {
            rivals.union(*first_ranked.get_or_insert(number), number);
        }
    }
    for cluster in clusters(&mut wants) {
        let mut compete = |a: usize, b: usize, verdicts: &mut [Verdict]| {
            rivals.union(a, b);
            if cluster[0].0.0 != FATE {
                (verdicts[a].contested, verdicts[b].contested) = (true, true);
            }
        };
        if cluster.len() > PAIRWISE {
            cluster.iter().for_each(|want| compete(cluster[0].1, want.1, &mut verdicts));
            continue;
        }
        for (at, &(ids, a)) in cluster.iter().enumerate() {
            for &(_, b) in
                cluster[at + 1..].iter().filter(|other| other.0.0 <= ids.1 && other.1 != a)
            {
                if !exclusive(kind, &verdicts[a], &verdicts[b]) {
                    compete(a, b, &mut verdicts);
                }
            }
        }
    }
    if program.ranks_in_contest() {
        // Under `first`, even a rule that competes with none holds back the rules below it.
        let mut ranked = verdicts.iter().filter(|verdict| kind.ranks(verdict.rule));
        let contested = ranked.any(Verdict::may_compete);
        verdicts
            .iter_mut()
            .for_each(|verdict| verdict.contested |= contested && kind.ranks(verdict.rule));
    }
    let mut joint = vec![false; verdicts.len()];
    verdicts.iter().enumerate().for_each(|(number, verdict)| {
        joint[rivals.find_mut(number)] |= verdict.joint || exhaustive && verdict.may_compete()
    });
    verdicts
        .iter_mut()
        .enumerate()
        .for_each(|(number, verdict)| verdict.joint = joint[rivals.find_mut(number)]);
    verdicts
}

/// Sorts the wants, and splits them where no range bridges the gap.
fn clusters(wants: &mut [(Ids, usize)]) -> impl Iterator<Item = &[(Ids, usize)]> {
    sort_by_id(wants, |want| want.0.0);
    let mut end = 0;
    wants.chunk_by(move |earlier, later| {
        end = earlier.0.1.max(end);
        later.0.0 <= end
    })
}

/// Whether two rules are never used in one membrane in one step.
fn exclusive(kind: &Kind, a: &Verdict, b: &Verdict) -> bool {
    let charges = kind.rules[a.rule as usize].when.zip(kind.rules[b.rule as usize].when);
    let blocks = |high: &Verdict, low: &Verdict| low.blocked_by.binary_search(&high.rule).is_ok();
    charges.is_some_and(|(a, b)| a != b) || blocks(a, b) || blocks(b, a)
}

/// Takes time in rules times edges, so a very large order goes without; that costs only speed.
fn find_blockers(program: &Program, kind: &Kind, verdicts: &mut [Verdict]) {
    const AFFORDABLE: usize = 1 << 22;
    let [order] = &kind.orders[..] else { return };
    let ranked: Vec<_> = verdicts
        .iter()
        .filter_map(|verdict| Some((verdict.rule, order.ranks(verdict.rule)?.0)))
        .collect();
    if program.ranks_in_contest() || ranked.len() * order.edges.len() > AFFORDABLE {
        return;
    }
    for verdict in verdicts {
        if let Some((vertex, _)) = order.ranks(verdict.rule) {
            let above = order.above(vertex);
            let higher =
                ranked.iter().filter(|(_, other)| above.get(*other as usize) == Some(&true));
            verdict.blocked_by = higher.map(|(rule, _)| *rule).collect();
        }
    }
}

fn stage(kind: &mut Kind, mut verdicts: Vec<Verdict>, halved: bool) -> Stage {
    if !kind.orders[0].rules.is_empty() {
        verdicts.sort_by_key(|verdict| kind.orders[0].ranks(verdict.rule));
    }
    let is_drawn_on = verdicts.iter().any(|verdict| verdict.drawn_on);
    let (mut members, mut overhead) = ([Vec::new(), Vec::new()], 0);
    let mut calm = vec![false; if halved { kind.rules.len() } else { 0 }];
    for Verdict { rule: position, contested, fated, joint, blocked_by, .. } in verdicts {
        let rule = &mut kind.rules[position as usize];
        rule.uncontested = !contested && !fated && !joint;
        calm.get_mut(position as usize).into_iter().for_each(|calm| *calm = !contested);
        if !rule.nest.loops.is_empty() && !blocked_by.is_empty() {
            rule.extras_mut().blocked_by = blocked_by.to_vec();
        }
        let computed = rule
            .extras()
            .makings
            .iter()
            .filter(|making| matches!(making.source, Source::Computed(_)));
        overhead += FUNCTION * computed.count() as u64;
        members[usize::from(joint)].push(position);
    }
    // What the environment makes must pass its supply, which the table knows nothing of.
    let barred = |rule| kind.ranks(rule) || kind.is_environment();
    let index = |members: &[u32]| RuleIndex::new(&kind.rules, members, barred);
    let reaches = |rule: &u32| kind.rules[*rule as usize].has_variants;
    let halves = (halved && !members[1].iter().all(reaches)).then(|| {
        let (reaching, exposed): (Vec<_>, Vec<_>) = members[1].iter().copied().partition(reaches);
        Box::new(Halves { reaching: index(&reaching), exposed: index(&exposed), calm })
    });
    let [local, joint] = members.each_ref().map(|members| index(members));
    Stage { local, joint, overhead, is_drawn_on, halves }
}
