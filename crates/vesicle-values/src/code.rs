//! An expression that is ready to run.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;
use vesicle_model::Diagnostic;

use crate::Rng;
use crate::eval::Frame;
use crate::fault::{Fallible, Locate};
use crate::node::Node;
use crate::types::Type;
use crate::value::Value;

/// A checked and compiled expression. Clones share it.
#[derive(Clone)]
pub struct Code(pub(crate) Arc<Node>);

impl Code {
    /// The type of its result.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Its result, if that depends on neither the locals nor chance.
    pub fn constant(&self) -> Option<&Value> {
        self.0.constant()
    }

    /// Whether it may draw random numbers.
    pub fn draws(&self) -> bool {
        self.0.draws
    }

    /// Evaluates it. Every real in the result is finite, and the result of an array type is a
    /// [`Value::Array`].
    ///
    /// # Errors
    /// An overflow, an index outside a table, a draw without `rng` and the like, with its place.
    ///
    /// # Panics
    /// If `locals` are not of the types that it was compiled for.
    pub fn eval(&self, locals: &[Value], rng: Option<&mut Rng>) -> Result<Value, Diagnostic> {
        let result = self.run(locals, rng).and_then(|value| {
            value.check_finite(&"this value")?;
            match (&value, self.ty()) {
                (Value::List(_), Type::Array(..)) => value.convert(self.ty()),
                _ => Ok(value),
            }
        });
        result.at(self.0.span).map_err(|fault| *fault)
    }

    pub(crate) fn run(&self, locals: &[Value], mut rng: Option<&mut Rng>) -> Fallible<Value> {
        let slots: SmallVec<[&Value; 8]> = locals.iter().collect();
        Ok(self.0.eval(&Frame::new(&slots), &mut rng)?.into_owned())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Code({} at {:?})", self.ty(), self.0.span)
    }
}
