//! The last part of a phase: new charges, dissolution, division, separation and creation.

use vesicle_model::{Diagnostic, Mode, Span};

use super::apply::scaled;
use super::fault::Fault;
use super::memory::{EVENT_BYTES, TRACED_BYTES};
use super::post::Upheaval;
use super::site::{Bindings, Moment};
use super::{Configuration, Stepper};
use crate::program::rule::{Effect, Offspring, Rule};
use crate::program::{LabelId, Program};
use crate::store::{Batch, Contents, ENVIRONMENT, Holdings};
use crate::trace::{Origin, Restructure};

/// An upheaval with its rule, which is looked up before any label changes.
struct Event<'a> {
    region: u32,
    rule: &'a Rule,
    label: LabelId,
    upheaval: &'a Upheaval,
}

impl Event<'_> {
    fn variables(&self, program: &Program) -> Bindings {
        program
            .labels
            .get(self.label)
            .context
            .iter()
            .chain(&self.upheaval.indices)
            .copied()
            .collect()
    }
}

struct Builder<'a> {
    stepper: &'a mut Stepper,
    configuration: &'a mut Configuration,
    /// What moves here is no rule's product, so it is delivered untraced.
    moment: Moment<'a>,
    traced: bool,
    made: Vec<(u32, Origin)>,
    /// Whether a membrane appeared under a label that rules elsewhere may have been waiting for.
    new_target: bool,
}

impl Stepper {
    pub(super) fn restructure(
        &mut self,
        moment: &Moment,
        configuration: &mut Configuration,
    ) -> Result<(), Fault> {
        let tree = &mut configuration.tree;
        for (region, charge) in self.outbox.charges.drain(..) {
            if tree.node(region).charge != charge {
                tree.set_charge(region, charge);
                self.awake.push(region);
                self.events.restructured.extend(
                    moment.traced.then(|| Restructure::Charged { region: region.into(), charge }),
                );
            }
        }
        if self.outbox.upheavals.is_empty() {
            return Ok(());
        }
        let mut upheavals = std::mem::take(&mut self.outbox.upheavals);
        upheavals
            .sort_by(|a, b| (a.region, a.rule, &a.indices).cmp(&(b.region, b.rule, &b.indices)));
        let events: Vec<Event> = (upheavals.iter())
            .map(|upheaval| {
                let (region, label) = (upheaval.region, tree.node(upheaval.region).label);
                Event {
                    region,
                    label,
                    rule: &moment.program.kind(label).rules[upheaval.rule as usize],
                    upheaval,
                }
            })
            .collect();
        let quiet = Moment { traced: false, ..*moment };
        let mut builder = Builder {
            stepper: self,
            configuration,
            moment: quiet,
            traced: moment.traced,
            made: Vec::new(),
            new_target: false,
        };
        builder.dissolve(events.iter().filter(|event| event.rule.dissolves()))?;
        builder.split(events.iter().filter(|event| event.rule.splits()).collect())?;
        builder.create(&events)?;
        builder.finish();
        Ok(())
    }
}

impl Builder<'_> {
    fn deliver(&mut self) -> Result<(), Fault> {
        self.stepper.deliver(&self.moment, self.configuration)
    }

    fn dissolve<'e>(&mut self, events: impl Iterator<Item = &'e Event<'e>>) -> Result<(), Fault> {
        let mut regions: Vec<u32> = events.map(|event| event.region).collect();
        regions.dedup();
        let Configuration { tree, contents } = self.configuration;
        regions.iter().for_each(|&region| tree.dissolve(region));
        for region in regions {
            let heir = tree.heir(region);
            let Stepper { awake, outbox, events, .. } = self.stepper;
            tree.bequeath(region, heir, |child| awake.push(child));
            awake.push(heir);
            let Holdings { objects, values } =
                std::mem::take(&mut contents[region as usize]).into_holdings();
            let Batch { entries, sweeps } = objects.into();
            entries.into_iter().for_each(|entry| outbox.mail.send(heir, entry));
            outbox.mail.sweeps.extend(sweeps.into_iter().map(|sweep| (heir, sweep)));
            outbox.mail.values.extend(values.into_iter().map(|value| (heir, value)));
            if self.traced {
                let label = tree.node(region).label;
                events.restructured.push(Restructure::Dissolved {
                    region: region.into(),
                    label,
                    heir: heir.into(),
                });
            }
        }
        self.deliver()
    }

    /// Inner membranes go first, so that a mother's copies hold the daughters of her children.
    fn split(&mut self, mut events: Vec<&Event>) -> Result<(), Fault> {
        let tree = &self.configuration.tree;
        let mut levels = vec![events.len()];
        if events.iter().any(|event| tree.children(event.region).next().is_some()) {
            let mut deep: Vec<_> =
                events.iter().map(|event| (tree.depth(event.region), *event)).collect();
            deep.sort_by_key(|(depth, _)| std::cmp::Reverse(*depth));
            levels = deep.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect();
            events = deep.into_iter().map(|(_, event)| event).collect();
        }
        let mut rest = &events[..];
        for len in levels {
            for event in rest.split_off(..len).expect("the levels add up") {
                match &event.rule.extras().effect {
                    Some(Effect::Separate(sets)) => self.separate(event, *sets)?,
                    _ => self.divide(event)?,
                }
            }
            self.deliver()?;
        }
        Ok(())
    }

    fn divide(&mut self, event: &Event) -> Result<(), Fault> {
        let (mother, variables) = (event.region, event.variables(self.moment.program));
        let (first, others) =
            event.rule.offspring().split_first().expect("a division has daughters");
        let parent = self.configuration.tree.node(mother).parent;
        for offspring in others {
            let label = self.label_of(offspring, event, parent, &variables);
            let daughter = self.copy(mother, label, parent, event.rule.span)?;
            self.endow(daughter, offspring, event.rule, &variables)?;
        }
        let label = self.label_of(first, event, parent, &variables);
        if label != event.label {
            self.configuration.tree.relabel(mother, label);
            // An exchange names the parent by its label.
            self.stepper.awake.extend(self.configuration.tree.children(mother));
        }
        self.note(mother, Origin::Division(mother.into()));
        self.endow(mother, first, event.rule, &variables)
    }

    /// The label of a membrane that is about to appear in `parent`. Wakes those that may be waiting
    /// for it.
    fn label_of(
        &mut self,
        offspring: &Offspring,
        event: &Event,
        parent: u32,
        variables: &[i64],
    ) -> LabelId {
        let Some(label) = &offspring.label else { return event.label };
        let (label, tree) =
            (label.eval(&self.moment.program.labels, variables), &self.configuration.tree);
        // A root is not its own partner, so it may have been waiting for a second of its label.
        self.new_target |=
            tree.population(label) == 0 || parent == ENVIRONMENT && tree.roots(label).len() < 2;
        self.stepper.awake.push(parent);
        label
    }

    /// Copies a membrane with everything inside it.
    fn copy(
        &mut self,
        original: u32,
        label: LabelId,
        parent: u32,
        span: Span,
    ) -> Result<u32, Fault> {
        let top = self.configuration.tree.len() as u32;
        let mut open = smallvec::SmallVec::<[_; 4]>::from_elem((original, label, parent), 1);
        while let Some((original, label, parent)) = open.pop() {
            self.admit(1, Some(original), span)?;
            let contents = self.configuration.contents[original as usize].clone();
            let copy = self.add(label, parent, contents, Origin::Division(original.into()));
            let tree = &mut self.configuration.tree;
            tree.set_charge(copy, tree.node(original).charge);
            let before = open.len();
            open.extend(tree.children(original).map(|child| (child, tree.node(child).label, copy)));
            open[before..].sort_unstable_by_key(|child| std::cmp::Reverse(child.0));
        }
        Ok(top)
    }

    fn separate(&mut self, event: &Event, sets: [usize; 2]) -> Result<(), Fault> {
        let (mother, origin) = (event.region, Origin::Separation(event.region.into()));
        self.admit(1, Some(mother), event.rule.span)?;
        let Holdings { objects, values } =
            std::mem::take(&mut self.configuration.contents[mother as usize]).into_holdings();
        self.stepper.touches.extend(self.moment.journaled.then_some((mother, None)));
        let node = self.configuration.tree.node(mother);
        let charge = node.charge;
        let sister = self.add(event.label, node.parent, Contents::default(), origin);
        self.configuration.tree.set_charge(sister, charge);
        self.note(mother, origin);
        let (mail, alphabets) = (&mut self.stepper.outbox.mail, &self.moment.program.sets);
        for entry in objects.entries() {
            if let Some(side) = sets.iter().position(|&set| alphabets[set].count(entry.0) > 0) {
                mail.send([mother, sister][side], entry);
            }
        }
        mail.values.extend(values.into_iter().map(|value| (mother, value)));
        Ok(())
    }

    fn create(&mut self, events: &[Event]) -> Result<(), Fault> {
        for event in events
            .iter()
            .filter(|event| matches!(event.rule.extras().effect, Some(Effect::Create(_))))
        {
            let (variables, times) = (event.variables(self.moment.program), event.upheaval.times);
            self.admit(
                times.saturating_mul(event.rule.offspring().len() as u64),
                None,
                event.rule.span,
            )?;
            let parent = self.configuration.tree.heir(event.region);
            self.stepper.awake.push(parent);
            for offspring in (0..times).flat_map(|_| event.rule.offspring()) {
                let label = self.label_of(offspring, event, parent, &variables);
                let child = self.add(label, parent, Contents::default(), Origin::Creation);
                self.endow(child, offspring, event.rule, &variables)?;
            }
        }
        self.deliver()
    }

    /// Charges for so many new membranes, each with what `original` holds, if there is one.
    fn admit(&mut self, count: u64, original: Option<u32>, span: Span) -> Result<(), Diagnostic> {
        let Configuration { tree, contents } = self.configuration;
        let original = original.map(|region| &contents[region as usize]);
        let mut each = original.map_or(0, Contents::bytes);
        if self.traced {
            let counts = original.map_or(0, |contents| contents.entries().count());
            each += EVENT_BYTES + TRACED_BYTES * counts as u64;
        }
        self.stepper.ledger.admit(&self.moment, tree.len(), (count, each), span)
    }

    /// [`Self::admit`] must come first.
    fn add(&mut self, label: LabelId, parent: u32, contents: Contents, origin: Origin) -> u32 {
        let region = self.configuration.tree.add(label, parent, Default::default());
        self.configuration.contents.push(contents);
        self.note(region, origin);
        region
    }

    fn note(&mut self, region: u32, origin: Origin) {
        self.stepper.awake.push(region);
        self.made.extend(self.traced.then_some((region, origin)));
    }

    /// Gives a new membrane what its rule names.
    fn endow(
        &mut self,
        region: u32,
        offspring: &Offspring,
        rule: &Rule,
        variables: &[i64],
    ) -> Result<(), Fault> {
        if let Some(charge) = offspring.charge {
            self.configuration.tree.set_charge(region, charge);
        }
        for term in &offspring.objects {
            if let Some(entry) = scaled(rule, term, variables, 1, region)? {
                self.stepper.outbox.mail.send(region, entry);
            }
        }
        Ok(())
    }

    fn finish(mut self) {
        let tree = &self.configuration.tree;
        // The sequential mode has no local rules to wake.
        let program = self.moment.program;
        if self.new_target && program.sends_afar && program.mode != Mode::Sequential {
            self.stepper.awake.extend(tree.regions());
        }
        self.stepper.awake.retain(|&region| tree.node(region).alive);
        self.made.sort_by_key(|made| made.0);
        let made = self
            .made
            .iter()
            .map(|&(region, origin)| Restructure::made(self.configuration, region, origin));
        self.stepper.events.restructured.extend(made);
    }
}
