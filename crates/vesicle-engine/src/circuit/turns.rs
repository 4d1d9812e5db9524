//! When a run has its circuit built, and when it steps on it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Circuit;
use crate::program::rule::Link;
use crate::program::{Kind, Program};
use crate::running::Watcher;
use crate::simulation::Simulation;
use crate::store::ENVIRONMENT;

/// Roughly the memory of a gate with its wires and slots, twice over.
const GATE_BYTES: u64 = 1024;

const MOST_GATES: u64 = (1 << 24) - 1;

/// A circuit looks at every gate in every step, and the general engine spends about this many
/// looks on one use.
const LOOKS_PER_USE: u64 = 128;

/// The looks between two calls of a watcher that wants no counts: a few milliseconds.
const STRETCH: u64 = 1 << 21;

/// A program's circuit, which is built once its runs have done about as much work as that takes.
#[derive(Debug, Default)]
pub(crate) struct Wired {
    /// The number of gates at most, if the program can have a circuit.
    size: Option<u64>,
    /// The uses that the general engine has made while there was none.
    heat: AtomicU64,
    circuit: OnceLock<Option<Circuit>>,
}

impl Clone for Wired {
    fn clone(&self) -> Self {
        Wired { size: self.size, ..Wired::default() }
    }
}

impl Wired {
    pub fn new(program: &Program) -> Wired {
        let gates =
            program.founders.iter().map(|founder| program.kind(founder.label).rules.len() as u64);
        Wired { size: Wired::suits(program).then(|| gates.sum()), ..Wired::default() }
    }

    /// False if a rule cannot be a gate, or plainly has several cells to choose from.
    pub fn is_possible(&self) -> bool {
        self.size.is_some()
    }

    fn suits(program: &Program) -> bool {
        let (mut cells, mut has_cells) =
            (vec![0; program.labels.0.len()], vec![false; program.kinds.len()]);
        for founder in program.founders[1..].iter().filter(|it| it.parent == ENVIRONMENT) {
            cells[founder.label.0 as usize] += 1;
            has_cells[program.labels.get(founder.label).kind] = true;
        }
        let has_choice = |link: &Link| {
            let label = link.place.fixed_label().filter(|_| link.place.is_afar());
            label.is_some_and(|label| cells[label.0 as usize] > 2)
        };
        let suits = |(kind, has_cells): (&Kind, bool)| {
            kind.rules.iter().all(|rule| {
                rule.is_ground_and_static() && !(has_cells && rule.links.iter().any(has_choice))
            })
        };
        program.carriers.is_empty() && program.kinds.iter().zip(has_cells).all(suits)
    }
}

/// One run's turns on the circuit.
pub(crate) struct CircuitTurns<'a> {
    program: &'a Program,
    /// The uses that the general engine is to make before the next turn.
    pause: u64,
}

impl<'a> CircuitTurns<'a> {
    pub fn new(program: &'a Program) -> Self {
        CircuitTurns { program, pause: 0 }
    }

    /// Makes steps up to `end` if it is the circuit's turn. Returns whether the run is to go on.
    #[inline]
    pub fn offer(&mut self, run: &mut Simulation, end: u64, watcher: &mut impl Watcher) -> bool {
        let built = self.program.wired.circuit.get().and_then(Option::as_ref);
        let Some(circuit) = built.filter(|_| self.pause == 0 && run.is_sound()) else {
            return true;
        };
        self.pause = STRETCH.max(circuit.size);
        run.run_on(circuit, end, watcher)
    }

    /// Is told that the general engine has made a step.
    #[inline]
    pub fn note(&mut self, run: &mut Simulation) {
        let (wired, uses) = (&self.program.wired, run.last_uses());
        self.pause = self.pause.saturating_sub(uses);
        if let Some(size) = wired.size
            && wired.circuit.get().is_none()
            && size <= MOST_GATES
            && size <= (uses * LOOKS_PER_USE).min(run.options.memory_limit() / GATE_BYTES)
            && (run.options.tuning.eager_circuit
                || wired.heat.fetch_add(uses, Relaxed) + uses >= size + size / 2 + 64)
        {
            // Building uses the pool, so no lock may be held meanwhile.
            let _ = wired.circuit.set(Circuit::new(self.program, &run.options.tuning));
        }
    }
}

impl Simulation {
    /// Returns whether the general engine is to take over.
    fn run_on(&mut self, circuit: &Circuit, end: u64, watcher: &mut impl Watcher) -> bool {
        let (program, options) = (self.program().clone(), self.options);
        let Some(mut powered) = circuit.power(&program, &options, &self.configuration) else {
            return true;
        };
        // For each watched object, the copies that no rule touches; and the slots of the others.
        let (mut untouched, mut slots) = (vec![0; watcher.objects().len()], Vec::new());
        for (number, &(label, object)) in watcher.objects().iter().enumerate() {
            for region in self.configuration.tree.with_label(label) {
                match powered.find(region, object.0) {
                    Some(slot) => slots.push((number, slot)),
                    None => {
                        let contents = &self.configuration.contents[region as usize];
                        untouched[number] += u128::from(contents.count(object.0));
                    }
                }
            }
        }
        let length =
            if untouched.is_empty() { (STRETCH / circuit.size.max(16)).max(16) } else { 1 };
        let (mut steps, mut counts, mut credit) = (self.steps(), Vec::new(), 64 * circuit.size);
        let hand_over = loop {
            let most = length.min(end - steps);
            let Some(stretch) = powered.advance(steps, most) else { break true };
            steps += stretch.steps;
            counts.clone_from(&untouched);
            slots
                .iter()
                .for_each(|&(number, slot)| counts[number] += u128::from(powered.count(slot)));
            if stretch.steps == 0
                || !watcher.go_on(steps, &counts)
                || stretch.steps < most
                || steps == end
            {
                break false;
            }
            match (credit + stretch.uses * LOOKS_PER_USE).checked_sub(stretch.steps * circuit.size)
            {
                Some(left) => credit = left.min(64 * circuit.size),
                None => break true,
            }
        };
        powered.store(&mut self.configuration);
        self.jump_to(steps);
        hand_over
    }
}
