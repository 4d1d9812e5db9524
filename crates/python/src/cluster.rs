//! The clustering methods.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray2, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use vesicle::cluster::{
    Details, Method, Mknng, Options, Points, Predators, Territories, Tissue, Valley,
};

use crate::error::exception;
use crate::work::interruptible;

/// The array is in C order.
fn points(array: &PyReadonlyArray2<f64>) -> PyResult<Points> {
    Points::new(array.as_array().ncols(), array.as_slice()?.into()).map_err(exception)
}

fn method(name: &str) -> PyResult<Box<dyn Method>> {
    Ok(match name {
        "mknng" => Box::new(Mknng::default()),
        "tissue" => Box::new(Tissue::default()),
        "tissue as published" => Box::new(Tissue::as_published()),
        "valley" => Box::new(Valley::default()),
        "predators" => Box::new(Predators::default()),
        _ => return Err(PyValueError::new_err(format!("there is no method `{name}`"))),
    })
}

/// Gives `labels`, `k` and `warnings`, and `territories` and `measure` if the method has them.
#[pyfunction]
pub fn cluster<'py>(
    py: Python<'py>,
    name: &str,
    rows: PyReadonlyArray2<f64>,
    k: Option<usize>,
    seed: u64,
    parameters: Vec<(String, String)>,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyDict>> {
    let (mut method, points) = (method(name)?, points(&rows)?);
    parameters.iter().try_for_each(|(name, value)| method.set(name, value)).map_err(exception)?;
    let clustering = interruptible(py, threads, |interrupt| {
        let watcher = |_| {
            if interrupt.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        method.cluster(&points, &Options { k, seed, watcher: Some(&watcher) })
    });
    let (clustering, found) = (clustering?.map_err(exception)?, PyDict::new(py));
    let labels = clustering.labels.iter().map(|label| label.map_or(-1, i64::from));
    found.set_item("labels", PyArray1::from_iter(py, labels))?;
    found.set_item("k", clustering.k)?;
    found.set_item("warnings", &clustering.warnings)?;
    if let Some(Territories { centres, sides }) = clustering.territories(&points) {
        let shape = [centres.count(), centres.dimensions()];
        let centres = centres.coordinates().to_pyarray(py).reshape(shape)?;
        found.set_item("territories", (centres, sides))?;
    }
    if let Details::Tissue { measure } = clustering.details {
        found.set_item("measure", measure)?;
    }
    Ok(found)
}

/// The cluster of each row, and the sum of the rows' distances to their centres.
#[pyfunction]
pub fn assign<'py>(
    py: Python<'py>,
    territories: (PyReadonlyArray2<f64>, Vec<f64>),
    rows: PyReadonlyArray2<f64>,
) -> PyResult<(Bound<'py, PyArray1<i64>>, f64)> {
    let (centres, sides) = territories;
    let (territories, points) = (Territories { centres: points(&centres)?, sides }, points(&rows)?);
    let (owners, measure) = py.detach(|| territories.assign(&points));
    Ok((Vec::from_iter(owners.into_iter().map(|owner| owner as i64)).into_pyarray(py), measure))
}
