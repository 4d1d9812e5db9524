//! Moves points to other units, and results back.

use crate::{Clustering, Details, Points};

/// An origin and a unit for each axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    origins: Vec<f64>,
    units: Vec<f64>,
}

impl Scaling {
    /// Moves the points' mean to the origin.
    pub fn centring(points: &Points) -> Self {
        Self { origins: points.mean(), units: vec![1.0; points.dimensions()] }
    }

    /// Gives each axis the mean 0 and, unless it is constant, the standard deviation 1.
    pub fn standard(points: &Points) -> Self {
        let origins = points.mean();
        let variances = points.mean_of(|axis, x| (x - origins[axis]) * (x - origins[axis]));
        // Rounding in the mean would give a constant axis a tiny deviation.
        let unit = |(&variance, (least, greatest)): (&f64, (f64, f64))| {
            if least < greatest && variance > 0.0 { variance.sqrt() } else { 1.0 }
        };
        Self { units: variances.iter().zip(points.bounds()).map(unit).collect(), origins }
    }

    /// The points in the new units.
    pub fn apply(&self, points: &Points) -> Points {
        points.map(|axis, x| (x - self.origins[axis]) / self.units[axis])
    }

    /// Brings the centres and the valleys' paths back to the points' own units.
    pub fn restore(&self, clustering: &mut Clustering) {
        let restore = |points: &mut Points| {
            *points = points.map(|axis, x| x * self.units[axis] + self.origins[axis]);
        };
        clustering.centres.iter_mut().for_each(restore);
        if let Details::Valley { valleys } = &mut clustering.details {
            valleys.iter_mut().for_each(|valley| restore(&mut valley.path));
        }
    }
}
