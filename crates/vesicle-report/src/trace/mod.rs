//! The steps of a run, for a person to follow beside a paper.

mod fold;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use vesicle_engine::{
    Change, Origin, Phase, Region, RegionView, Restructure, RuleId, Simulation, Step, Use,
};
use vesicle_model::{Action, Charge, Definition, Rule, System};

use crate::text::Paragraph;
use fold::{Member, fold};
use names::{Names, best, score};

/// The column of the rules is as far right as the labels need, up to here.
const WIDEST_MARGIN: usize = 20;

/// Words that are kept on one line if they fit.
type Clause = Vec<String>;

/// Writes the text of `vesicle run --trace`. It must see every step.
pub struct Tracer {
    names: Names,
    rules: BTreeMap<RuleId, RuleText>,
    margin: usize,
    /// Without scores, a step need not visit the regions that it left alone.
    has_scores: bool,
    best_so_far: Option<f64>,
}

struct RuleText {
    name: String,
    /// How its objects cross: `to`, `from` or `with` the other regions.
    preposition: &'static str,
}

impl RuleText {
    fn of(rule: &Rule) -> Self {
        let (sends, draws) = match &rule.action {
            Action::Rewrite(rewrite) => (!rewrite.sent.is_empty(), !rewrite.drawn.is_empty()),
            Action::Exchange(it) if it.first.is_environment() => {
                (!it.takes.is_empty(), !it.gives.is_empty())
            }
            Action::Exchange(it) => (!it.gives.is_empty(), !it.takes.is_empty()),
        };
        Self {
            name: crate::rules::name(rule),
            preposition: match (sends, draws) {
                (true, false) => "to",
                (false, true) => "from",
                _ => "with",
            },
        }
    }
}

fn regions(simulation: &Simulation) -> impl Iterator<Item = RegionView<'_>> {
    [simulation.environment()].into_iter().chain(simulation.membranes())
}

impl Tracer {
    /// A tracer for the steps of a simulation of the system, from where it stands.
    pub fn new(system: &System, simulation: &Simulation) -> Self {
        let program = simulation.program();
        let mut names = Names::new(program.clone());
        regions(simulation).for_each(|view| names.learn(view.region(), view.label()));
        let widest =
            regions(simulation).map(|view| names.region(view.region()).chars().count()).max();
        let written = crate::rules::written(system, program).into_iter();
        Self {
            names,
            rules: written.map(|(id, rule)| (id, RuleText::of(rule))).collect(),
            margin: WIDEST_MARGIN.min(widest.unwrap_or(0) + 4),
            has_scores: system
                .definitions
                .iter()
                .any(|each| matches!(each, Definition::Object(it) if it.score.is_some())),
            best_so_far: None,
        }
    }

    /// Writes the configuration from which a simulation of the system starts.
    pub fn start(
        out: &mut dyn Write,
        system: &System,
        simulation: &Simulation,
    ) -> io::Result<Self> {
        let mut tracer = Self::new(system, simulation);
        writeln!(out, "start")?;
        for view in regions(simulation) {
            let contents = tracer.names.contents(view.objects(), view.values());
            let clauses = [contents, charge(view.charge()).into_iter().collect()];
            tracer.write_region(out, view.region(), &clauses)?;
        }
        tracer.write_scores(out, simulation)?;
        Ok(tracer)
    }

    /// Writes a step that the simulation has just made.
    pub fn step(
        &mut self,
        out: &mut dyn Write,
        step: &Step,
        simulation: &Simulation,
    ) -> io::Result<()> {
        self.events(out, step)?;
        self.write_scores(out, simulation)
    }

    /// Writes what a step does, without the scores that it leads to.
    pub fn events(&mut self, out: &mut dyn Write, step: &Step) -> io::Result<()> {
        if step.phases.is_empty() {
            writeln!(out, "step {}", step.number)?;
        }
        for phase in &step.phases {
            match &phase.name {
                Some(name) => writeln!(out, "step {}, {name}", step.number)?,
                None => writeln!(out, "step {}", step.number)?,
            }
            self.write_phase(out, phase)?;
        }
        Ok(())
    }

    /// Writes what a step would do, without its number.
    pub fn proposal(&mut self, out: &mut dyn Write, step: &Step) -> io::Result<()> {
        step.phases.iter().try_for_each(|phase| self.write_phase(out, phase))
    }

    fn write_phase(&mut self, out: &mut dyn Write, phase: &Phase) -> io::Result<()> {
        let mut regions: BTreeMap<Region, Vec<Clause>> = BTreeMap::new();
        for uses in phase.uses.chunk_by(|a, b| (a.region, a.rule) == (b.region, b.rule)) {
            regions.entry(uses[0].region).or_default().push(self.used(uses));
        }
        for change in &phase.changes {
            regions.entry(change.region).or_default().extend(self.changed(change));
        }
        for (region, clauses) in regions {
            self.write_region(out, region, &clauses)?;
        }
        for event in &phase.restructured {
            if let Restructure::Made { region, label, .. } = event {
                self.names.learn(*region, *label);
            }
        }
        for event in &phase.restructured {
            let (region, clauses) = self.restructured(event);
            self.write_region(out, region, &clauses)?;
        }
        Ok(())
    }

    /// The instances of one rule in one region, and where their objects crossed.
    fn used(&self, uses: &[Use]) -> Clause {
        let rule = &self.rules[&uses[0].rule];
        let instances = uses.chunk_by(|a, b| a.indices == b.indices);
        let members: Vec<Member> = instances
            .map(|same| (&same[0].indices[..], same.iter().map(|each| each.times).sum()))
            .collect();
        let mut words = fold(&rule.name, &members);
        let partners: BTreeSet<Region> =
            uses.iter().flat_map(|each| each.partners.iter().copied()).collect();
        words.extend(introduced(rule.preposition, self.names.regions(&partners)));
        words
    }

    /// What a region lost and gained on balance.
    fn changed(&self, change: &Change) -> [Clause; 2] {
        let mut balance = BTreeMap::new();
        for (objects, sign) in [(&change.consumed, -1), (&change.produced, 1)] {
            for (object, count) in objects {
                *balance.entry(*object).or_insert(0) += sign * i128::from(*count);
            }
        }
        let side = |sign: i128| {
            let moved = balance.iter().filter(move |(_, net)| net.signum() == sign);
            moved.map(|(object, net)| (*object, net.unsigned_abs() as u64))
        };
        [
            introduced("-", self.names.contents(side(-1), &change.values_consumed)),
            introduced("+", self.names.contents(side(1), &change.values_produced)),
        ]
    }

    fn restructured(&self, event: &Restructure) -> (Region, Vec<Clause>) {
        let name = |region: &Region| self.names.region(*region);
        match event {
            Restructure::Charged { region, charge } => {
                (*region, vec![vec![format!("becomes {}", charge.sign())]])
            }
            Restructure::Dissolved { region, heir, .. } => {
                (*region, vec![vec![format!("dissolves into {}", name(heir))]])
            }
            Restructure::Made { region, origin, parent, charge: sign, objects, values, .. } => {
                let how = match origin {
                    Origin::Division(mother) => format!("by division of {}", name(mother)),
                    Origin::Separation(mother) => format!("by separation of {}", name(mother)),
                    Origin::Creation => format!("created in {}", name(parent)),
                };
                let contents = self.names.contents(objects.iter().copied(), values);
                (
                    *region,
                    vec![
                        vec![how],
                        charge(*sign).into_iter().collect(),
                        introduced("holds", contents),
                    ],
                )
            }
        }
    }

    fn write_region(
        &self,
        out: &mut dyn Write,
        region: Region,
        clauses: &[Clause],
    ) -> io::Result<()> {
        self.write_row(out, &self.names.region(region), clauses)
    }

    fn write_row(&self, out: &mut dyn Write, heading: &str, clauses: &[Clause]) -> io::Result<()> {
        if clauses.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let mut paragraph = Paragraph::new(out, &format!("  {heading}"), self.margin)?;
        for clause in clauses.iter().filter(|clause| !clause.is_empty()) {
            paragraph.clause(clause)?;
        }
        paragraph.end()
    }

    fn write_scores(&mut self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()> {
        if !self.has_scores {
            return Ok(());
        }
        let mut clauses = Vec::new();
        for view in simulation.membranes().chain([simulation.environment()]) {
            if let Some(lowest) = best(view.best_values().map(|(best, _)| best)) {
                self.best_so_far =
                    Some(self.best_so_far.map_or(lowest, |so_far| so_far.min(lowest)));
                clauses.push(vec![format!(
                    "{} {}",
                    self.names.region(view.region()),
                    score(lowest)
                )]);
            }
        }
        clauses.extend(self.best_so_far.map(|so_far| vec![format!("so far {}", score(so_far))]));
        self.write_row(out, "best:", &clauses)
    }
}

fn charge(charge: Charge) -> Option<String> {
    (charge != Charge::Neutral).then(|| format!("charge {}", charge.sign()))
}

/// Joins a sign or preposition to the first of some words, if there are any.
fn introduced(opening: &str, mut words: Clause) -> Clause {
    if let Some(first) = words.first_mut() {
        *first = format!("{opening} {first}");
    }
    words
}
