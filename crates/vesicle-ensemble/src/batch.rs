//! What some runs of an ensemble have come to.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use vesicle_engine::Simulation;
use vesicle_model::{Diagnostic, Severity};
use vesicle_report::Stop;

use crate::course::{Course, Track};
use crate::outputs::{Outputs, spell};
use crate::tally::Tally;
use crate::{FailedRun, Outcome, Plan, Report, Series, Stops, fault, seed_of_run};

/// A partial result. Its size does not grow with its runs, unless the plan keeps each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    plan: Plan,
    watched: Vec<(String, String)>,
    /// The run numbers that it was asked for, ascending and apart.
    spans: Vec<Range<u64>>,
    stops: Stops,
    steps: Tally,
    scores: Tally,
    outputs: Outputs,
    course: Course,
    failure: Option<FailedRun>,
    each: Vec<Outcome>,
}

impl Batch {
    pub(crate) fn new(plan: Plan, watched: Vec<(String, String)>) -> Batch {
        Batch {
            course: Course::new(watched.len()),
            plan,
            watched,
            spans: Vec::new(),
            stops: Stops::default(),
            steps: Tally::default(),
            scores: Tally::default(),
            outputs: Outputs::default(),
            failure: None,
            each: Vec::new(),
        }
    }

    pub(crate) fn spanning(mut self, runs: Range<u64>) -> Batch {
        self.spans.extend((!runs.is_empty()).then_some(runs));
        self
    }

    pub(crate) fn course(&self) -> &Course {
        &self.course
    }

    pub(crate) fn add(&mut self, number: u64, run: &Simulation, track: &Track) {
        let steps = run.steps();
        let is_cut = self.plan.steps == Some(steps) && !run.is_halted();
        *if is_cut { &mut self.stops.steps } else { &mut self.stops.halted } += 1;
        self.steps.add_count(steps.into());
        let scores =
            run.output().flat_map(|region| region.best_values()).filter_map(|it| it.0.score);
        let best_score = scores.reduce(f64::min).filter(|score| score.is_finite());
        best_score.inspect(|&score| self.scores.add_real(score));
        self.outputs.add(run);
        self.course.add(track, steps);
        if self.plan.keep_runs {
            self.each.push(Outcome {
                run: number,
                seed: run.seed(),
                stop: if is_cut { Stop::Steps } else { Stop::Halted },
                steps,
                best_score,
                output: spell(run).into_iter().collect(),
                counts: track.last().to_vec(),
            });
        }
    }

    pub(crate) fn add_failure(&mut self, run: u64, steps: u64, fault: Diagnostic) {
        let (stop, count) = match fault.severity {
            Severity::Limit => (Stop::Limit, &mut self.stops.limit),
            _ => (Stop::Error, &mut self.stops.error),
        };
        *count += 1;
        let (seed, error) = (seed_of_run(self.plan.seed, run), fault.message.clone());
        self.note_failure(Some(FailedRun { run, seed, stop, error, diagnostic: Some(fault) }));
        if self.plan.keep_runs {
            let (output, counts) = Default::default();
            self.each.push(Outcome { run, seed, stop, steps, best_score: None, output, counts });
        }
    }

    fn note_failure(&mut self, failure: Option<FailedRun>) {
        self.failure = self.failure.take().into_iter().chain(failure).min_by_key(|it| it.run);
    }

    /// Takes in other runs of the same ensemble. No split or order changes the report.
    ///
    /// Another plan, or a run that both have, is refused. That both come from the same system and
    /// parameters is for the caller to see to.
    pub fn merge(mut self, mut other: Batch) -> Result<Batch, Diagnostic> {
        if (&self.plan, &self.watched) != (&other.plan, &other.watched) {
            return Err(fault("these batches were made with different plans"));
        }
        other.spans.append(&mut self.spans);
        other.spans.sort_by_key(|span| span.start);
        for span in other.spans.drain(..) {
            match self.spans.last_mut() {
                Some(last) if span.start < last.end => {
                    return Err(fault(format!("run {} is in both batches", span.start)));
                }
                Some(last) if span.start == last.end => last.end = span.end,
                _ => self.spans.push(span),
            }
        }
        Ok(self.joined(other))
    }

    pub(crate) fn joined(mut self, other: Batch) -> Batch {
        self.stops.merge(other.stops);
        self.steps.merge(&other.steps);
        self.scores.merge(&other.scores);
        self.outputs.merge(other.outputs);
        self.course.merge(other.course);
        self.note_failure(other.failure);
        self.each.extend(other.each);
        self
    }

    /// Works out the statistics.
    pub fn finish(mut self) -> Report {
        let (stops, outputs) = (self.stops, self.outputs.finish());
        let listed: u64 = outputs.iter().map(|it| it.runs).sum();
        let series = |((label, object), by_step)| Series { label, object, by_step };
        self.each.sort_by_key(|outcome| outcome.run);
        Report {
            seed: self.plan.seed,
            runs_asked: self.spans.iter().map(|span| span.end - span.start).sum(),
            runs: stops.halted + stops.steps + stops.limit + stops.error,
            stops,
            first_failure: self.failure,
            steps: self.steps.of_counts(),
            best_score: self.scores.of_reals(),
            other_outputs: stops.halted + stops.steps - listed,
            outputs,
            watched: self.watched.into_iter().zip(self.course.finish()).map(series).collect(),
            each: self.each,
        }
    }
}
