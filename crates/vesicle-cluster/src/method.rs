//! The shape that every method has.

use std::ops::ControlFlow;

use vesicle_model::closest;

use crate::{Clustering, Error, Parameter, Points};

/// A way to cluster points. Its fields are its parameters, and `Default` gives their defaults.
pub trait Method: Send + Sync {
    /// The name by which it is chosen.
    fn name(&self) -> &'static str;

    /// The parameters that can be set by name.
    fn parameters(&mut self) -> Vec<Parameter<'_>>;

    /// Clusters the points, on the current rayon pool. The result depends on the seed, and not on
    /// the number of threads.
    fn cluster(&self, points: &Points, options: &Options<'_>) -> Result<Clustering, Error>;

    /// Gives the parameter `name` the value written as `text`.
    fn set(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let method = self.name();
        let mut parameters = self.parameters();
        if let Some(parameter) = parameters.iter_mut().find(|parameter| parameter.name == name) {
            let refuse = |wanted| Error::Input(format!("`{name}` takes {wanted}, not `{text}`"));
            return parameter.value.read(text.trim()).map_err(refuse);
        }
        let mut message = format!("`{method}` has no parameter `{name}`");
        if let Some(near) = closest(name, parameters.iter().map(|parameter| parameter.name)) {
            message += &format!("; did you mean `{near}`?");
        }
        if !parameters.is_empty() {
            let known: Vec<_> =
                parameters.iter().map(|p| format!("{}={}", p.name, p.value)).collect();
            message += &format!("\nits parameters are {}", known.join(", "));
        }
        Err(Error::Input(message))
    }
}

/// How far a method has come with one stage of its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What it is doing, such as "finding neighbours".
    pub stage: &'static str,
    /// The share of that which is done, from 0 to 1.
    pub done: f64,
}

/// What a run needs besides the points and the method's own parameters.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The number of neighbours for MkNNG, which chooses one if there is none, and the number of
    /// clusters for the other methods.
    pub k: Option<usize>,
    /// The seed of every random draw.
    pub seed: u64,
    /// Called often and from any thread; `Break` ends the run with [`Error::Interrupted`].
    pub watcher: Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>,
}

impl Options<'_> {
    /// The options with this `k`, the seed 0 and no watcher.
    pub fn with_k(k: usize) -> Self {
        Self { k: Some(k), ..Self::default() }
    }

    /// Tells the watcher how far the work has come, and fails if it asks to stop.
    pub fn report(&self, stage: &'static str, done: f64) -> Result<(), Error> {
        match self.watcher.map(|watcher| watcher(Progress { stage, done })) {
            Some(ControlFlow::Break(())) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    /// The number of clusters, for a method that cannot choose it.
    pub fn clusters(&self, method: &dyn Method, points: &Points) -> Result<usize, Error> {
        let (name, count) = (method.name(), points.count());
        let missing = || Error::Input(format!("`{name}` needs k, the number of clusters to find"));
        let k = self.k.ok_or_else(missing)?;
        Error::require(
            (1..=count).contains(&k),
            format_args!("k is {k}, but {count} points make between 1 and {count} clusters"),
        )?;
        Ok(k)
    }
}
