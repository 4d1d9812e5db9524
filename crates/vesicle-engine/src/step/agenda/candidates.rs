//! The candidates of a source: one for each variant, or one with an open partner in a throng.

use std::mem::discriminant;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::conditions::{Conditions, Grounds, Role, Subject};
use super::groups::Key;
use super::subjects::{Test, Tests};
use super::{Agenda, Block, Candidate, DERIVING, Scene, Scope};
use crate::choose::{Claims, Resource, Stance};
use crate::program::rule::Rule;
use crate::step::market::{Wish, variant_with};
use crate::step::{OPEN, Site};

/// So many tests of one candidate cost about as much time and memory as another candidate.
const TESTS_PER_ITEM: usize = 8;

/// A source whose candidates are being made.
struct Origin<'a> {
    scene: Scene<'a>,
    site: &'a Site<'a>,
    source: u32,
    rule: &'a Rule,
    variables: &'a [i64],
    /// Those of all its variants.
    conditions: Conditions,
    grounds: Grounds,
}

impl Agenda {
    /// Takes a source's candidates off the agenda.
    pub(super) fn retract(&mut self, scene: Scene, source: u32) {
        let candidates = std::mem::take(&mut self.sources[source as usize].candidates);
        candidates.into_iter().for_each(|id| self.retract_one(scene, id));
    }

    fn retract_one(&mut self, scene: Scene, id: u32) {
        self.candidates[id as usize].is_retracted = true;
        self.classify(scene, id, None);
    }

    /// Makes the candidates of a source anew. If nothing has happened but that some membranes have
    /// `moved`, those with other partners may stay.
    pub(super) fn derive(
        &mut self,
        scene: Scene,
        site: &Site,
        source: u32,
        moved: Option<&[u32]>,
    ) -> Option<()> {
        self.size += 1;
        self.spend(DERIVING / 2)?;
        let own = &mut self.sources[source as usize];
        let (rule, mut variables) = (site.rule(own.rule), site.bindings());
        rule.bind(&own.indices, &mut variables);
        let wish = site.wish(rule, &variables);
        let was_in_throng = std::mem::replace(&mut own.is_in_throng, wish.is_some());
        let lone = site.lone_choice(rule, &variables).filter(|_| wish.is_none());
        let moved = moved.filter(|_| lone.is_some() && !was_in_throng);
        match moved {
            None => self.retract(scene, source),
            Some(moved) => {
                let gone = Vec::from_iter(
                    moved.iter().filter_map(|&it| self.partnered.remove(&(source, it))),
                );
                gone.into_iter().for_each(|id| self.retract_one(scene, id));
            }
        }
        let mut grounds = Grounds::new();
        if let Some(mut conditions) =
            site.conditions(rule, &variables, wish.is_some(), &mut grounds)
        {
            let once = Subject::Stock(site.region, Resource::Once(source as usize));
            conditions.extend((rule.once && rule.has_variants).then_some((once, 1, Role::Claim)));
            let variables = &variables[..];
            let mut origin = Origin { scene, site, source, rule, variables, conditions, grounds };
            match (wish, lone) {
                (Some(wish), _) => self.add_seeker(&mut origin, wish)?,
                (_, Some(link)) => self.add_pairs(&mut origin, link, moved)?,
                _ => {
                    let add = |variant: &[i64]| {
                        self.add(&mut origin, variant, &[])
                            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
                    };
                    site.for_each_partnering(rule, variables, |_, _| true, add).continue_value()?
                }
            }
            grounds = origin.grounds;
        }
        for subject in grounds {
            let number = self.subjects.watch(subject, scene);
            self.subjects.all[number as usize].dependents.push(source);
        }
        Some(())
    }

    /// Adds a candidate for each partner of the one link that has a choice, or each among `some`.
    fn add_pairs(&mut self, origin: &mut Origin, link: usize, some: Option<&[u32]>) -> Option<()> {
        let Origin { site, rule, variables, source, .. } = *origin;
        let partners = |link| site.partners(link, variables);
        let mut variant = variant_with(rule, 0);
        for (partner, link) in variant.iter_mut().zip(&rule.links).filter(|it| it.1.bound) {
            *partner = partners(link).get(0).into();
        }
        let all = partners(&rule.links[link]);
        let some = some.map(|some| some.iter().copied().filter(|&it| all.has(site.tree, it)));
        let rest = some.is_none().then(|| all.iter());
        for partner in some.into_iter().flatten().chain(rest.into_iter().flatten()) {
            let id = self.candidates.len() as u32;
            variant[link] = partner.into();
            self.add(origin, &variant, &[])?;
            self.partnered
                .extend((self.candidates.len() as u32 > id).then_some(((source, partner), id)));
        }
        Some(())
    }

    /// Adds the variants that [`Site::for_each_variant`] can find in a throng.
    fn add_seeker(&mut self, origin: &mut Origin, wish: Wish) -> Option<()> {
        let Origin { scene, site, rule, variables, .. } = *origin;
        let is_among = wish.label() == site.label;
        let may_pair_itself = is_among && !rule.exchange;
        // A sequential draw counts the members of a group alike. Blocks are never sampled.
        let is_sequential = scene.moment.program.mode == vesicle_model::Mode::Sequential;
        let must_list =
            if is_sequential { may_pair_itself } else { rule.extras().probability.is_some() };
        if must_list {
            return None;
        }
        let (stall, work) = self.subjects.stalls.open(
            site,
            wish,
            self.sources[origin.source as usize].rule,
            variables,
        );
        self.spend(work)?;
        self.size += work / 64;
        let by_itself = |role| {
            [Subject::Offers(stall, site.region), Subject::Alone(stall)].map(|it| (it, 1, role))
        };
        let mut more = vec![(Subject::Market(stall), 1, Role::Seek)];
        more.extend(is_among.then(|| by_itself(Role::ALONE)).into_iter().flatten());
        self.add(origin, &variant_with(rule, OPEN), &more)?;
        match may_pair_itself {
            true => {
                self.add(origin, &variant_with(rule, site.region.into()), &by_itself(Role::Need))
            }
            false => Some(()),
        }
    }

    /// Adds a variant with some further conditions, unless they can never be met.
    fn add(
        &mut self,
        origin: &mut Origin,
        variant: &[i64],
        more: &[(Subject, u64, Role)],
    ) -> Option<()> {
        let Origin { scene, site, source, rule, variables, .. } = *origin;
        let (mut claims, mut conditions) = (Claims::new(), origin.conditions.clone());
        let fit = site.claim(rule, variables, variant, &mut claims);
        // A rule that takes a list has a claim, and then a test, for each of its members.
        let more_items = claims.len() / TESTS_PER_ITEM;
        self.spend(DERIVING / 2 + DERIVING * more_items)?;
        if !site.variant_conditions(
            rule,
            variant,
            (&claims, fit),
            &mut conditions,
            &mut origin.grounds,
        ) {
            return Some(());
        }
        self.size += 1 + more_items;
        let (id, position) = (self.candidates.len() as u32, self.sources[source as usize].rule);
        let (indices, region) = (rule.nest.indices(variables), site.region);
        let test = |&(subject, least, role)| Test {
            subject: self.subjects.watch(subject, scene),
            least,
            role,
        };
        let tests = Tests::from_iter(conditions.iter().chain(more).map(test));
        tests.iter().for_each(|test| self.subscribe(scene, id, test));
        self.may_disagree |=
            claims.iter().any(|it| it.stance.is_some_and(|it| it != Stance::Communicates));

        let stage = |region| scene.moment.stage(site.tree.node(region).label);
        let has_exposed = |region| self.scope == Scope::Joint && stage(region).halves.is_some();
        let claimed = claims.iter().map(|claim| claim.key.0).filter(|&it| stage(it).is_drawn_on);
        let called = claimed.chain([region]).filter(|&it| rule.has_variants && has_exposed(it));
        let (calls, is_exposed) = (called.collect(), !rule.has_variants && has_exposed(region));
        let block = match rule.extras().probability {
            Some(_) => Some(self.block_of(site, rule, (variables, variant), &tests)?),
            None => None,
        };
        let vertex = site.order.vertex(position, indices).filter(|_| !site.order.edges.is_empty());
        let numbers = indices.iter().chain(variant).copied().collect();
        self.candidates.push(Candidate {
            key: Key { region, rule: position, numbers, id },
            source,
            tests,
            calls,
            is_exposed,
            vertex,
            part: vertex.map_or(0, |vertex| site.order.part(vertex)),
            block,
            class: None,
            group: None,
            is_retracted: false,
        });
        self.sources[source as usize].candidates.push(id);
        self.unchecked.push(id);
        Some(())
    }

    /// `None` if the rules of the block are not applicable together.
    fn block_of(
        &mut self,
        site: &Site,
        rule: &Rule,
        (variables, variant): (&[i64], &[i64]),
        tests: &Tests,
    ) -> Option<u32> {
        let is_bound = |test: &&Test| {
            matches!(self.subjects.get(test.subject).0, Subject::Stock(_, Resource::Group(_)))
        };
        let mut asked: SmallVec<[_; 2]> = (tests.iter().filter(|test| !is_bound(test)))
            .map(|test| (test.subject, test.least))
            .collect();
        asked.sort_unstable();
        // A listing orders the blocks of one left side by their partners, whichever rule leads.
        let home = self.homes.get_mut(&site.region).expect("the membrane is on the agenda");
        let places = rule.links.iter().filter(|link| link.bound && !link.place.is_unique());
        let mut ways = places.map(|link| discriminant(&link.place));
        ways.all(|way| *home.way_of_blocks.get_or_insert(way) == way).then_some(())?;
        let (mut left_side, partner) = site.left_side(rule, variables, variant);
        left_side.extend(partner.iter().map(|&partner| partner as u64));
        let entry = self.blocks.entry((site.region, left_side));
        let number = entry.index() as u32;
        let block = entry.or_insert_with(|| Block { asked: asked.clone(), rules: SmallVec::new() });
        (block.asked == asked).then_some(number)
    }
}
