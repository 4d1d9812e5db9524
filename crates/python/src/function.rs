//! Python functions that a system calls.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rand::RngExt;
use vesicle::{Arguments, Type, Value};

use crate::convert;
use crate::error::exception;

/// The last exception that one of a system's functions raised. The library keeps only its message.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    pub fn replace(&self, error: Option<PyErr>) -> Option<PyErr> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), error)
    }

    /// The error as an exception, with the function's as its cause.
    pub fn explain(&self, py: Python<'_>, error: vesicle::Error) -> PyErr {
        match self.replace(None) {
            Some(exit) if !exit.is_instance_of::<PyException>(py) => exit,
            cause => {
                let error = exception(error);
                error.set_cause(py, cause);
                error
            }
        }
    }
}

/// `returns` is an element, or `same` for the type of the first argument. With `random`, the
/// function's first argument is a seed from the membrane's stream.
pub fn register(
    arguments: &mut Arguments,
    raised: &Raised,
    name: &str,
    function: Py<PyAny>,
    (returns, rank): (&str, usize),
    random: bool,
) -> PyResult<()> {
    let element = match returns {
        "bool" => Some(Type::BOOL),
        "int" => Some(Type::INT),
        "float" => Some(Type::REAL),
        "same" => None,
        _ => return Err(PyValueError::new_err("`returns` is float, int, bool or \"same\"")),
    };
    let fixed = element.map(|element| (0..rank).fold(element, |item, _| Type::List(item.into())));
    let check = move |types: &[Type]| {
        fixed.as_ref().or(types.first()).cloned().ok_or_else(|| "it needs an argument".to_owned())
    };
    let raised = raised.clone();
    let call = move |seed: Option<Value>, values: &[&Value]| {
        Python::attach(|py| {
            let values = seed.iter().chain(values.iter().copied());
            let objects: PyResult<Vec<_>> = values.map(|it| convert::object(py, it)).collect();
            let result = objects.and_then(|it| function.bind(py).call1(PyTuple::new(py, it)?));
            result.and_then(|result| convert::value(&result)).map_err(|error| {
                let message = error.to_string();
                raised.replace(Some(error));
                message
            })
        })
    };
    if random {
        let draw = move |values: &[&Value], rng: &mut _| {
            call(Some(RngExt::random::<u64>(rng).into()), values)
        };
        arguments.register_random(name, check, draw);
    } else {
        arguments.register(name, check, move |values| call(None, values));
    }
    Ok(())
}
