//! Runs the engine, and copies what it shows into the naive interpreter's plain data.

use std::path::PathBuf;
use std::sync::Arc;

use vesicle_engine::{self as engine, LabelId, ObjectId, Options, Program, RegionView, Simulation};
use vesicle_model::{Diagnostic, Sources, System};
use vesicle_values::Arguments;

use crate::naive::{Configuration, ENV, GroundSystem, Membrane, Multiset, Region, Symbol};

/// How many random cases to try, where `usual` keeps the tests quick.
pub fn cases(usual: u64) -> u64 {
    let factor = std::env::var("VESICLE_CASES");
    usual * factor.map_or(1, |factor| factor.parse().expect("VESICLE_CASES is a whole number"))
}

pub fn project_path(relative: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A parsed system.
pub struct Written {
    system: System,
    sources: Sources,
}

impl Written {
    pub fn parse(name: &str, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        let parse =
            if name.ends_with(".ron") { vesicle_dsl::parse_ron } else { vesicle_dsl::parse };
        let system = parse(sources.add(name, text))?;
        Ok(Self { system, sources })
    }

    pub fn text(text: &str) -> Self {
        Self::parse("test.psys", text).expect("the system parses")
    }

    pub fn file(relative: &str) -> Self {
        let text = std::fs::read_to_string(project_path(relative)).expect(relative);
        Self::parse(relative, &text).expect(relative)
    }

    pub fn compile(&self, arguments: &Arguments) -> Result<Arc<Program>, Vec<Diagnostic>> {
        engine::compile(&self.system, arguments).map(Arc::new)
    }

    /// Compiled with the file's own defaults.
    pub fn program(&self) -> Arc<Program> {
        self.compile(&Arguments::default()).expect("the system compiles")
    }

    pub fn ground(&self) -> GroundSystem {
        GroundSystem::new(&self.system, &self.sources)
    }
}

pub fn seeded(seed: u64) -> Options {
    Options { seed, ..Options::default() }
}

pub fn start(program: &Arc<Program>, options: Options) -> Simulation {
    Simulation::new(program.clone(), options).expect("the first configuration can be built")
}

pub fn step(simulation: &mut Simulation) -> bool {
    simulation.step().unwrap_or_else(|error| panic!("{}", error.diagnostic.message))
}

/// Runs to the halt, which must come within `limit` steps.
pub fn finish(mut simulation: Simulation, limit: u64) -> Simulation {
    while step(&mut simulation) {
        assert!(simulation.steps() <= limit, "no halt within {limit} steps");
    }
    simulation
}

pub fn region(region: engine::Region) -> Region {
    match region {
        engine::Region::Environment => ENV,
        engine::Region::Membrane(id) => id + 1,
    }
}

pub fn label(program: &Program, id: LabelId) -> Symbol {
    let spelled = program.label(id);
    Symbol::new(spelled.name(), spelled.indices())
}

/// Also checks the engine's promise of ascending ids without zero counts.
pub fn multiset(program: &Program, objects: impl IntoIterator<Item = (ObjectId, u64)>) -> Multiset {
    let mut previous = None;
    let plain = |(id, count)| {
        let spelled = program.object(id);
        assert!(count > 0, "an object is listed with no copies");
        assert!(previous.replace(id) < Some(id), "objects are listed out of order");
        (Symbol::new(spelled.name(), spelled.indices()), count)
    };
    objects.into_iter().map(plain).collect()
}

pub fn snapshot(simulation: &Simulation) -> Configuration {
    let program = simulation.program();
    let plain = |view: RegionView| {
        let membrane = Membrane {
            label: label(program, view.label()),
            parent: view.parent().map(region),
            charge: view.charge(),
            objects: multiset(program, view.objects()),
        };
        (region(view.region()), membrane)
    };
    let views = simulation.membranes().chain([simulation.environment()]);
    Configuration { regions: views.map(plain).collect() }
}

/// The contents of the one output region.
pub fn output(simulation: &Simulation) -> Multiset {
    let view = simulation.output().next().expect("the output region exists");
    multiset(simulation.program(), view.objects())
}
