//! A generator as nested loops.

use std::ops::ControlFlow;

use super::form::{Form, Variables};

/// The values that a variable may take, with both ends.
pub(crate) type Window = (i64, i64);

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub variable: usize,
    pub low: Form,
    pub high: Form,
    /// The one value that can pass, where the filter or the membrane's label fixes it.
    pub pinned: Option<Form>,
    /// No run of the loop is longer.
    pub length: u64,
}

impl Loop {
    /// The loop's range, narrowed by the entry for its variable in `windows`, if there is one.
    pub fn range(&self, variables: &[i64], windows: &[(usize, Window)]) -> Window {
        let pinned = self.pinned.as_ref().map(|form| form.eval(variables));
        let mine = windows.iter().filter(|(variable, _)| *variable == self.variable);
        mine.map(|(_, window)| *window).chain(pinned.map(|value| (value, value))).fold(
            (self.low.eval(variables), self.high.eval(variables)),
            |(low, high), (from, to)| (low.max(from), high.min(to)),
        )
    }

    pub fn reads(&self) -> Variables {
        self.low.variables()
            | self.high.variables()
            | self.pinned.as_ref().map_or(0, Form::variables)
    }
}

/// Variables are numbered as written, after the `first` that belong to the membrane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nest {
    pub first: usize,
    /// Outermost first. The last is the lane: the loop that kernels run along.
    pub loops: Vec<Loop>,
    pub filter: Option<Form>,
    /// Whether the statement's forms can be evaluated at instances that the filter rejects, as
    /// kernels must. An index such as `w[i + 1] where i < n` cannot.
    pub has_plain_lane: bool,
}

impl Nest {
    /// The number of variables in scope.
    pub fn width(&self) -> usize {
        self.first + self.loops.len()
    }

    /// The values of its own variables.
    #[inline]
    pub fn indices<'a>(&self, variables: &'a [i64]) -> &'a [i64] {
        &variables[self.first..self.width()]
    }

    /// The windows that keep to the instances whose indices start with `prefix`.
    pub fn fixing(&self, prefix: &[i64]) -> Vec<(usize, Window)> {
        (self.first..).zip(prefix.iter().map(|&index| (index, index))).collect()
    }

    /// Whether some membranes together have more than `most` instances. Counting them takes far less
    /// than making them, so a refusal is quick.
    pub fn exceeds(&self, contexts: &[impl AsRef<[i64]>], most: u64) -> bool {
        let mut left = most;
        let count = |_, _: &[i64]| left.checked_sub(1).map(|less| left = less).ok_or(());
        self.size().saturating_mul(contexts.len() as u64) > most
            && self.try_for_all(contexts, count).is_err()
    }

    /// A membrane has no more instances than this.
    pub fn size(&self) -> u64 {
        self.loops.iter().fold(1, |size, each| size.saturating_mul(each.length))
    }

    /// As [`Self::size`], but closer where the bounds follow from a membrane's variables.
    pub fn size_in(&self, context: &[i64]) -> u64 {
        let length = |each: &Loop| {
            let known = self.has_plain_lane && each.reads() >> self.first == 0;
            let (low, high) =
                if known { each.range(context, &[]) } else { (1, each.length as i64) };
            (high - low + 1).max(0) as u64
        };
        self.loops.iter().map(length).fold(1, u64::saturating_mul)
    }

    /// The loops up to the last whose variable is among `reads`, and the rest with the filter.
    pub fn split(&self, reads: Variables) -> (Nest, Nest) {
        let last = self.loops.iter().rposition(|each| reads & 1 << each.variable != 0);
        let (outer, inner) = self.loops.split_at(last.map_or(0, |last| last + 1));
        (
            Nest { first: self.first, loops: outer.to_vec(), ..Nest::default() },
            Nest { loops: inner.to_vec(), ..self.clone() },
        )
    }

    /// The variables that tell a membrane's instances apart.
    pub fn varying(&self) -> Variables {
        let free = self.loops.iter().filter(|each| each.pinned.is_none());
        free.fold(0, |set, each| set | 1 << each.variable)
    }

    pub fn admits(&self, variables: &[i64]) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.eval(variables) != 0)
    }

    /// Moves a long loop innermost if the written one is short, as in `j in 1..n, s in 1..2`.
    pub fn choose_lane(&mut self) {
        const LONG_ENOUGH: u64 = 32;
        let depended_on = self.loops.iter().fold(0, |set, each| set | each.reads());
        let movable = |&position: &usize| depended_on & 1 << self.loops[position].variable == 0;
        let length = |&position: &usize| self.loops[position].length.min(LONG_ENOUGH);
        if let Some(lane) = (0..self.loops.len()).filter(movable).max_by_key(length) {
            self.loops[lane..].rotate_left(1);
        }
    }

    /// Sets the outer variables in every way, and passes each non-empty range of the lane.
    /// There must be a loop. The filter is left to the caller.
    pub fn for_each_lane<B>(
        &self,
        variables: &mut [i64],
        windows: &[(usize, Window)],
        visit: &mut impl FnMut(&mut [i64], usize, Window) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        descend(&self.loops, variables, windows, visit)
    }

    /// Sets the variables to each instance in turn.
    pub fn for_each_within<B>(
        &self,
        variables: &mut [i64],
        windows: &[(usize, Window)],
        mut visit: impl FnMut(&mut [i64]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut admitted = |variables: &mut [i64]| {
            if self.admits(variables) { visit(variables) } else { ControlFlow::Continue(()) }
        };
        if self.loops.is_empty() {
            return admitted(variables);
        }
        self.for_each_lane(variables, windows, &mut |variables, lane, (low, high)| {
            (low..=high).try_for_each(|value| {
                variables[lane] = value;
                admitted(variables)
            })
        })
    }

    /// As [`Self::for_each_within`], for each of several membranes, until `visit` fails.
    pub fn try_for_all<E>(
        &self,
        contexts: &[impl AsRef<[i64]>],
        mut visit: impl FnMut(usize, &[i64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut variables = vec![0; self.width()];
        for (position, context) in contexts.iter().enumerate() {
            variables[..self.first].copy_from_slice(context.as_ref());
            let flow = self.for_each_within(&mut variables, &[], |variables| {
                match visit(position, variables) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(error) => ControlFlow::Break(error),
                }
            });
            if let ControlFlow::Break(error) = flow {
                return Err(error);
            }
        }
        Ok(())
    }
}

fn descend<B>(
    loops: &[Loop],
    variables: &mut [i64],
    windows: &[(usize, Window)],
    visit: &mut impl FnMut(&mut [i64], usize, Window) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (outer, inner) = loops.split_first().expect("a nest with a lane has a loop");
    let (low, high) = outer.range(variables, windows);
    if inner.is_empty() && low <= high {
        return visit(variables, outer.variable, (low, high));
    }
    (low..=high).try_for_each(|value| {
        variables[outer.variable] = value;
        descend(inner, variables, windows, visit)
    })
}
