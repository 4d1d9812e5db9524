//! Integration of the model's equations.

use std::cell::Cell;

use ivp::ivp::FirstOrderSystem;
use ivp::methods::DOPRI5;
use ivp::prelude::{ControlFlag, Status, StepInterpolant};
use ivp::solout::SolOut;

use super::bdf::Bdf;
use super::field::{Field, state_of};
use super::leash::Leash;
use super::{TIME, Track, Valley};
use crate::columns::squared_distance;
use crate::keywords::keywords;
use crate::{Error, Options, Points};

/// A run that needs more steps than this is given up.
const MOST_STEPS: usize = 10_000_000;

/// How far a centre moves, in the unit cube, before its path gets another corner.
const RESOLUTION: f64 = 0.002;

/// The method of integration. Each adapts its step to the tolerances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    /// Dormand and Prince's explicit method. The equations grow stiffer with every point, so its
    /// number of steps grows in proportion to the points.
    DormandPrince,
    /// Backward differentiation, which takes few steps however stiff the equations are.
    Bdf,
}

keywords!(Solver { Bdf: "bdf", DormandPrince: "dopri" });

/// Follows the valleys from `starts` and the vigilance `lambda` until the model's final time, or
/// until the last step that the `leash` holds, whose time is then given too.
pub(super) fn integrate(
    field: &Field,
    starts: &Points,
    lambda: f64,
    leash: Option<Leash<'_>>,
    model: &Valley,
    options: &Options<'_>,
) -> Result<(Vec<Track>, Option<f64>), Error> {
    let (state, implicit) = (state_of(starts, lambda), model.solver == Solver::Bdf);
    let (end, rtol, atol) = (model.time.0.unwrap_or(TIME), model.rtol, model.atol);
    let system = System {
        field,
        options,
        end,
        implicit,
        time: Cell::new(0.0),
        interrupted: Cell::new(false),
    };
    let track = |w: &[f64]| Track { path: vec![w.to_vec(); 2], vigilance: lambda };
    let mut recorder = Recorder {
        system: &system,
        tracks: starts.rows().map(track).collect(),
        leash,
        strayed: false,
    };
    let status = if implicit {
        let rates = |state: &[f64]| system.rates(state);
        let stiffness = |state: &[f64]| field.stiffness(state);
        let bdf = Bdf { rates, stiffness, rtol, atol, most_steps: MOST_STEPS };
        bdf.solve(&state, end, &mut recorder)
    } else {
        let dopri = DOPRI5 { max_steps: MOST_STEPS, stiff_test: usize::MAX, ..DOPRI5::default() };
        let result =
            dopri.solve(&system, 0.0, &state, end, rtol.into(), atol.into(), Some(&mut recorder));
        result.map_err(|error| Error::Failed(error.to_string()))?.status
    };
    let time = system.time.get();
    match status {
        _ if system.interrupted.get() => Err(Error::Interrupted),
        _ if recorder.strayed => Ok((recorder.tracks, Some(time))),
        // Rounding can leave a last step that is too small to take.
        _ if time >= end * (1.0 - 1e-12) => Ok((recorder.tracks, None)),
        Status::NeedLargerNMax => Err(Error::Limit(format!(
            "{MOST_STEPS} steps took the valleys only to time {time:.3e}; set a smaller `time`, or \
             `solver` to `bdf`"
        ))),
        _ => Err(Error::Failed(format!(
            "the solver cannot follow the valleys past time {time:.3e}; try another `solver`, or \
             `rho`, `lambda` and `gamma` nearer their defaults"
        ))),
    }
}

/// The field as the solver sees it.
struct System<'a> {
    field: &'a Field,
    options: &'a Options<'a>,
    end: f64,
    implicit: bool,
    /// The end of the last good step.
    time: Cell<f64>,
    interrupted: Cell<bool>,
}

impl System<'_> {
    fn done(&self) -> f64 {
        // BDF's steps lengthen geometrically, from about a thousandth of 1 / P.
        let pace =
            |t: f64| if self.implicit { (1e3 * t * self.field.patterns as f64).ln_1p() } else { t };
        (pace(self.time.get()) / pace(self.end)).min(1.0)
    }

    fn rates(&self, state: &[f64]) -> Vec<f64> {
        // The solver stops only between steps, and one step asks for several rates.
        if self.interrupted.get() || self.options.report("moving the valleys", self.done()).is_err()
        {
            self.interrupted.set(true);
            return vec![0.0; state.len()];
        }
        self.field.rates(state)
    }
}

impl FirstOrderSystem for System<'_> {
    fn derivative(&self, _: f64, state: &[f64], rates: &mut [f64]) {
        rates.copy_from_slice(&self.rates(state));
    }
}

/// Notes each step. A path's last corner follows the valley, and stays once it has gone far enough.
struct Recorder<'a> {
    system: &'a System<'a>,
    tracks: Vec<Track>,
    leash: Option<Leash<'a>>,
    strayed: bool,
}

impl SolOut for Recorder<'_> {
    fn solout(
        &mut self,
        _: f64,
        time: &mut f64,
        state: &mut [f64],
        _: Option<&StepInterpolant<'_>>,
    ) -> ControlFlag {
        if self.system.interrupted.get() || !state.iter().all(|x| x.is_finite()) {
            return ControlFlag::Interrupt;
        }
        self.strayed = self.leash.as_mut().is_some_and(|leash| !leash.holds(state));
        if self.strayed {
            return ControlFlag::Interrupt;
        }
        self.system.time.set(*time);
        let d = state.len() / self.tracks.len() - 1;
        for (track, valley) in self.tracks.iter_mut().zip(state.chunks_exact(d + 1)) {
            let (centre, last) = (&valley[..d], track.path.len() - 1);
            track.path[last].copy_from_slice(centre);
            track.vigilance = valley[d];
            if squared_distance(&track.path[last - 1], centre) > RESOLUTION * RESOLUTION {
                track.path.push(centre.to_vec());
            }
        }
        ControlFlag::Continue
    }
}
