//! A system with its parameters.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use vesicle::report::{Selection, Style, render};
use vesicle::syntax::{Diagnostic, Sources, Span};
use vesicle::table::Role;
use vesicle::{Bounds, Bundled, Checkpoint, Choice, Compiled, Options, Verdict, fresh_seed};

use crate::error::{exception, warn};
use crate::function::{Raised, register};
use crate::run::Run;
use crate::work::{detached, interruptible, spare_memory};
use crate::{convert, convert::json};

/// The most steps of a counterexample that are spelled out.
const COUNTEREXAMPLE_STEPS: u64 = 1000;

#[pyclass(frozen)]
pub struct Model {
    pub model: vesicle::Model,
    pub raised: Raised,
    pub calls_python: bool,
    /// Unless each seed draws another system.
    compiled: OnceLock<Compiled>,
    /// Until its warnings have been given.
    pub warns: AtomicBool,
}

pub fn choice(name: Option<&str>) -> PyResult<Option<Choice>> {
    name.map(str::parse).transpose().map_err(PyValueError::new_err)
}

fn bounds(states: Option<usize>, memory: Option<u64>) -> Bounds<'static> {
    let usual = Bounds::default();
    let memory = memory.or_else(spare_memory).unwrap_or(usual.memory);
    Bounds { states: states.unwrap_or(usual.states), memory, ..usual }
}

impl Model {
    fn loaded(loaded: Result<vesicle::Model, vesicle::Error>) -> PyResult<Model> {
        let (raised, compiled) = Default::default();
        let model = loaded.map_err(exception)?;
        Ok(Model { model, raised, calls_python: false, compiled, warns: true.into() })
    }

    pub fn edited(
        &self,
        edit: impl FnOnce(&mut vesicle::Model) -> PyResult<()>,
    ) -> PyResult<Model> {
        let mut model = self.model.clone();
        edit(&mut model)?;
        Ok(Model {
            model,
            raised: self.raised.clone(),
            calls_python: self.calls_python,
            compiled: OnceLock::new(),
            warns: true.into(),
        })
    }

    pub fn compile(&self, py: Python<'_>, seed: u64) -> PyResult<Compiled> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled.clone());
        }
        let compiled = interruptible(py, None, |_| self.model.clone().set_seed(seed).compile())?;
        let compiled = compiled.map_err(|error| self.raised.explain(py, error))?;
        if self.warns.swap(false, Relaxed) {
            let warnings = [compiled.reading_warnings(), &compiled.quick_warnings()].concat();
            warn(py, &warnings, compiled.sources())?;
        }
        if compiled.seed().is_none() {
            _ = self.compiled.set(compiled.clone());
        }
        Ok(compiled)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
        Model::loaded(interruptible(py, None, |_| vesicle::Model::open(path))?)
    }

    #[staticmethod]
    fn parse(py: Python<'_>, name: &str, text: String) -> PyResult<Model> {
        Model::loaded(interruptible(py, None, |_| vesicle::Model::parse_file(name, text))?)
    }

    #[staticmethod]
    fn from_files(py: Python<'_>, files: Vec<(String, String)>) -> PyResult<Model> {
        Model::loaded(interruptible(py, None, |_| vesicle::Model::from_files(&files))?)
    }

    fn files(&self) -> Vec<(&str, &str)> {
        Vec::from_iter(self.model.sources().files().iter().map(|file| (&*file.name, &*file.text)))
    }

    fn with_value(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<Model> {
        self.edited(|model| match value.extract::<&str>() {
            Ok(expression) => model.set_expression(name, expression).map(drop).map_err(exception),
            Err(_) => convert::value(value).map(|value| _ = model.set(name, value)),
        })
    }

    fn with_function(
        &self,
        name: &str,
        function: Py<PyAny>,
        returns: &str,
        rank: usize,
        random: bool,
    ) -> PyResult<Model> {
        let mut edited = self.edited(|model| {
            register(model.arguments_mut(), &self.raised, name, function, (returns, rank), random)
        })?;
        edited.calls_python = true;
        Ok(edited)
    }

    fn with_dialect(&self, dialect: &str) -> PyResult<Model> {
        let dialect = dialect.parse().map_err(PyValueError::new_err)?;
        self.edited(|model| model.set_dialect(dialect).map(drop).map_err(exception))
    }

    /// The warnings, rendered.
    fn check(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.warns.store(false, Relaxed);
        let compiled = self.compile(py, 0)?;
        let checked = interruptible(py, None, |_| {
            self.model.check(&compiled).map(|()| compiled.program().warnings())
        });
        let warnings = checked?.map_err(|error| self.raised.explain(py, error))?;
        let spell =
            |warning| render(std::slice::from_ref(warning), compiled.sources(), Style::Plain);
        Ok(compiled.reading_warnings().iter().chain(&warnings).map(spell).collect())
    }

    fn start(
        &self,
        py: Python<'_>,
        seed: Option<u64>,
        choice: Option<&str>,
        memory: Option<u64>,
    ) -> PyResult<Run> {
        let (seed, choice) = (seed.unwrap_or_else(fresh_seed), self::choice(choice)?);
        let memory = memory.or_else(spare_memory);
        let options = Options { seed, choice, memory, ..Options::default() };
        let compiled = self.compile(py, seed)?;
        let run = detached(py, || compiled.start(options))?;
        Ok(Run::new(run.map_err(|error| self.raised.explain(py, error))?, None, self))
    }

    fn resume(
        &self,
        py: Python<'_>,
        name: &str,
        saved: &[u8],
        memory: Option<u64>,
        remembers_start: bool,
    ) -> PyResult<Run> {
        let checkpoint = detached(py, || Checkpoint::read(name, saved))?.map_err(exception)?;
        let compiled = self.compile(py, checkpoint.seed())?;
        let run = detached(py, || compiled.resume(&checkpoint, memory.or_else(spare_memory)))?;
        let run = run.map_err(|error| self.raised.explain(py, error))?;
        Ok(Run::new(run, (!remembers_start).then_some(checkpoint), self))
    }

    fn explore(
        &self,
        py: Python<'_>,
        steps: Option<u64>,
        show: Vec<String>,
        states: Option<usize>,
        memory: Option<u64>,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let (compiled, mut shown) = (self.compile(py, 0)?, Selection::default());
        show.iter().try_for_each(|it| shown.add(compiled.program(), it)).map_err(exception)?;
        let bounds = Bounds { steps, ..bounds(states, memory) };
        let search = interruptible(py, threads, |interrupt| {
            let survey = compiled.explore(&Bounds { interrupt: Some(interrupt), ..bounds })?;
            Ok(json(&survey.report(&shown)))
        });
        search?.map_err(|error| self.raised.explain(py, error))?
    }

    /// For each claim: its JSON, its diagnostics, and the trace of its counterexample.
    fn verify(
        &self,
        py: Python<'_>,
        claims: Vec<String>,
        states: Option<usize>,
        memory: Option<u64>,
        threads: Option<usize>,
    ) -> PyResult<Vec<(String, String, Option<String>)>> {
        let (model, bounds) = (&self.model, bounds(states, memory));
        vesicle::Model::find_claims([model], &claims).map_err(exception)?;
        let is_wanted = |name: &str| claims.is_empty() || claims.iter().any(|it| it == name);
        let spell = |verdict: &Verdict| {
            let trace = verdict.counterexample.as_ref().zip(model.system()).map(|(it, system)| {
                convert::text(|out| it.write_trace(out, system, COUNTEREXAMPLE_STEPS))
            });
            let diagnostics = render(&verdict.diagnostics, model.sources(), Style::Plain);
            Ok((json(&verdict.report(None))?, diagnostics, trace.transpose()?))
        };
        interruptible(py, threads, |interrupt| {
            let bounds = Bounds { interrupt: Some(interrupt), ..bounds };
            model.verify_only(is_wanted, &bounds, |_| ()).iter().map(spell).collect()
        })?
    }
}

/// The name and description of each bundled system.
#[pyfunction]
pub fn bundled() -> Vec<(&'static str, &'static str)> {
    Bundled::ALL.iter().map(|each| (each.name(), each.description())).collect()
}

/// The features of a table, as an array.
#[pyfunction]
pub fn read_table(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    let table = detached(py, || vesicle::read_table(path, &[]))?.map_err(exception)?;
    if table.columns().iter().any(|column| column.role == Role::Text) {
        warn(py, &[Diagnostic::warning(Span::default(), table.to_string())], &Sources::default())?;
    }
    convert::object(py, &vesicle::array_of(&table).into())
}
