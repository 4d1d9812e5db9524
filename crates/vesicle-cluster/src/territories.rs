//! Which cluster takes a point, for the methods that have centres.

use crate::valley::sides;
use crate::{Clustering, Details, Points};

/// A point belongs to the nearest centre, the first of equals.
#[derive(Clone, Debug, PartialEq)]
pub struct Territories {
    /// One row for each cluster.
    pub centres: Points,
    /// For each axis, the length that counts as 1.
    pub sides: Vec<f64>,
}

impl Territories {
    /// By Euclidean distance alone.
    pub fn nearest(centres: Points) -> Self {
        Self { sides: vec![1.0; centres.dimensions()], centres }
    }

    /// Each point's centre, and the sum of their distances.
    pub fn assign(&self, points: &Points) -> (Vec<usize>, f64) {
        let mut measure = 0.0;
        let owner = |point: &[f64]| {
            let square = |centre: &[f64]| {
                let gaps = centre.iter().zip(point).zip(&self.sides);
                gaps.map(|((a, b), side)| (a - b) / side).map(|gap| gap * gap).sum::<f64>()
            };
            let squares = self.centres.rows().map(square).enumerate();
            let (owner, square) = squares.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            measure += square.sqrt();
            owner
        };
        (points.rows().map(owner).collect(), measure)
    }
}

impl Clustering {
    /// How it would label further points, given those that it was made from.
    pub fn territories(&self, points: &Points) -> Option<Territories> {
        let mut territories = Territories::nearest(self.centres.clone()?);
        if let Details::Valley { .. } = self.details {
            territories.sides = sides(points);
        }
        Some(territories)
    }
}
