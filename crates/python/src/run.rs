//! One computation.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use vesicle::engine::RegionView;
use vesicle::report::{Length, Membrane, Selection, Summary, write_tree};
use vesicle::{Checkpoint, Contents, Error, Limits, Stop, TraceTables};

use crate::convert;
use crate::error::exception;
use crate::function::Raised;
use crate::model::Model;
use crate::work::{detached, interruptible};

/// A page is made by repeating the run with a trace, which is many times slower. One that nobody
/// has asked for by name shows the steps only of a run that took less than the first time, and
/// only those that fit into the second.
const GLANCE: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(2)];

#[pyclass]
#[derive(Clone)]
pub struct Run {
    run: vesicle::Run,
    /// Where it began, unless that was the first configuration.
    resumed: Option<Arc<Checkpoint>>,
    raised: Raised,
    calls_python: bool,
    /// The time that its steps have taken.
    spent: Duration,
}

/// An object with a value: its name, the value and its score.
type Valued<'py> = (String, Bound<'py, PyAny>, Option<f64>);

impl Run {
    pub fn new(run: vesicle::Run, resumed: Option<Checkpoint>, model: &Model) -> Run {
        let (raised, calls_python) = (model.raised.clone(), model.calls_python);
        Run { run, resumed: resumed.map(Arc::new), raised, calls_python, spent: Duration::ZERO }
    }

    #[inline]
    fn timed<T>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut vesicle::Run) -> PyResult<Result<T, Error>>,
    ) -> PyResult<T> {
        let start = Instant::now();
        let outcome = work(&mut self.run);
        self.spent += start.elapsed();
        outcome?.map_err(|error| self.raised.explain(py, error))
    }

    /// Those with a label, or without one the output.
    fn regions(&self, label: Option<&str>) -> PyResult<Vec<RegionView<'_>>> {
        let Some(label) = label else { return Ok(self.run.simulation().output().collect()) };
        Ok(self.run.select(label).map_err(exception)?.regions(self.run.simulation()).collect())
    }
}

#[pymethods]
impl Run {
    fn copy(&self, py: Python<'_>) -> Run {
        py.detach(|| self.clone())
    }

    fn step(&mut self, py: Python<'_>) -> PyResult<bool> {
        // A Python function on this thread would get the Ctrl-C, and that would fail the step.
        match self.calls_python {
            true => self.timed(py, |run| interruptible(py, None, |_| run.step())),
            false => self.timed(py, |run| detached(py, || run.step())),
        }
    }

    fn run(&mut self, py: Python<'_>, steps: Option<u64>, threads: Option<usize>) -> PyResult<()> {
        let limits = Limits { steps, ..Limits::default() };
        let advance = |run: &mut vesicle::Run| {
            interruptible(py, threads, |flag| run.run(Limits { interrupt: Some(flag), ..limits }))
        };
        self.timed(py, advance).map(drop)
    }

    /// Adds the tables of uses and of changes to a list, even if it raises.
    fn trace(
        &mut self,
        py: Python<'_>,
        steps: Option<u64>,
        into: &Bound<'_, PyList>,
    ) -> PyResult<()> {
        let (limits, mut tables) = (Limits { steps, ..Limits::default() }, None);
        let outcome = self.timed(py, |run| {
            interruptible(py, None, |flag| {
                let (made, outcome) = run.run_to_tables(Limits { interrupt: Some(flag), ..limits });
                tables = Some(made);
                outcome
            })
        });
        for table in tables.into_iter().flat_map(|TraceTables { uses, changes }| [uses, changes]) {
            into.append(convert::columns(py, table)?)?;
        }
        outcome.map(drop)
    }

    #[getter]
    fn remembers_start(&self) -> bool {
        self.resumed.is_none()
    }

    #[getter]
    fn steps(&self) -> u64 {
        self.run.steps()
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.run.simulation().seed()
    }

    #[getter]
    fn membrane_count(&self) -> usize {
        self.run.simulation().membrane_count()
    }

    fn is_halted(&self, py: Python<'_>) -> PyResult<bool> {
        detached(py, || self.run.is_halted())
    }

    fn count(&self, label: &str, object: &str) -> PyResult<u128> {
        self.run.count(label, object).map_err(exception)
    }

    fn objects(&self, label: Option<&str>) -> PyResult<Vec<(String, u128)>> {
        let contents = Contents::of(self.run.compiled().program(), self.regions(label)?);
        Ok(contents.objects.into_iter().collect())
    }

    fn values<'py>(&self, py: Python<'py>, label: Option<&str>) -> PyResult<Vec<Valued<'py>>> {
        let objects = self.regions(label)?.into_iter().flat_map(|region| region.values());
        objects
            .map(|it| Ok((it.name.to_string(), convert::object(py, &it.value)?, it.score)))
            .collect()
    }

    fn membranes(&self, label: &str) -> PyResult<String> {
        let spell = |view| Membrane::of(self.run.compiled().program(), view);
        convert::json(&Vec::from_iter(self.regions(Some(label))?.into_iter().filter_map(spell)))
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        let stop = if self.run.has_failed() {
            Stop::Error
        } else if self.is_halted(py)? {
            Stop::Halted
        } else {
            Stop::Steps
        };
        let none = Selection::default();
        let summary = Summary::new(self.run.simulation(), stop, None, &none);
        convert::text(|out| summary.write_text(out, Length::Abridged))
    }

    fn tree(&self) -> PyResult<String> {
        convert::text(|out| write_tree(out, self.run.simulation(), Length::Abridged))
    }

    fn checkpoint<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        py.detach(|| self.run.save(&mut bytes))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let write = || {
            let mut file = AtomicWriteFile::open(&path)?;
            self.run.save(&mut file)?;
            file.commit()
        };
        py.detach(write).map_err(|cause| match cause.raw_os_error() {
            Some(code) => {
                PyOSError::new_err((code, cause.kind().to_string(), path.into_os_string()))
            }
            None => cause.into(),
        })
    }

    fn to_svg(&self, py: Python<'_>) -> PyResult<String> {
        Ok(interruptible(py, None, |_| self.run.to_svg())??)
    }

    fn to_html(&self, py: Python<'_>, at_a_glance: bool) -> PyResult<String> {
        let repeat = |interrupt: &AtomicBool| {
            if at_a_glance && self.spent > GLANCE[0] {
                return Ok(self.run.page().to_html());
            }
            let (mut run, start) = (self.run.restarted(self.resumed.as_deref())?, Instant::now());
            let steps = Some(self.run.steps() - run.steps());
            let limits = Limits { steps, interrupt: Some(interrupt), progress: None };
            run.run_to_html_while(limits, || !at_a_glance || start.elapsed() < GLANCE[1])
        };
        interruptible(py, None, repeat)?.map_err(|error| self.raised.explain(py, error))
    }
}
