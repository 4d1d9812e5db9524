//! The plane on which points are drawn.

use crate::Points;

/// Power iteration ends when a direction moves less than this, or after so many rounds. It is
/// slow only between directions of nearly equal variance, where either will do.
const SETTLED: f64 = 1e-9;
const ROUNDS: usize = 300;

/// The first two principal components of some points.
pub(super) struct Components {
    mean: Vec<f64>,
    /// Orthogonal, and of length 1 unless the points have no spread left for them.
    directions: [Vec<f64>; 2],
    /// The share of the variance that lies along each direction.
    pub(super) explained: [f64; 2],
}

impl Components {
    pub(super) fn of(points: &Points) -> Self {
        let mean = points.mean();
        // Near 1, the fourth powers that the iteration takes neither overflow nor vanish.
        let extent = points.bounds().iter().map(|(a, b)| b - a).fold(f64::MIN_POSITIVE, f64::max);
        let centred = points.map(|axis, x| (x - mean[axis]) / extent);
        let d = points.dimensions();
        // For both matrices, AᵀA has the components as eigenvectors. The smaller one is used.
        let scatter = (d < points.count()).then(|| scatter(&centred));
        let matrix = scatter.as_deref().unwrap_or(centred.coordinates());
        let first = leading(matrix, &vec![0.0; d]);
        let second = leading(matrix, &first);

        let directions = [first, second];
        let total = dot(centred.coordinates(), centred.coordinates()).max(f64::MIN_POSITIVE);
        let along =
            |v: &Vec<f64>| centred.rows().map(|row| dot(row, v).powi(2)).sum::<f64>() / total;
        Self { mean, explained: directions.each_ref().map(along), directions }
    }

    pub(super) fn project(&self, point: &[f64]) -> [f64; 2] {
        self.directions.each_ref().map(|direction| {
            point.iter().zip(&self.mean).zip(direction).map(|((x, mean), v)| (x - mean) * v).sum()
        })
    }
}

fn scatter(centred: &Points) -> Vec<f64> {
    let d = centred.dimensions();
    let mut matrix = vec![0.0; d * d];
    for row in centred.rows() {
        for (sums, &x) in matrix.chunks_exact_mut(d).zip(row) {
            add(sums, x, row);
        }
    }
    matrix
}

/// The leading eigenvector of AᵀA at right angles to `other`, with its largest entry positive.
fn leading(matrix: &[f64], other: &[f64]) -> Vec<f64> {
    let d = other.len();
    // A start with no pattern, so that no symmetry of the data is at right angles to it. The two
    // components get different ones: between equal variances the first keeps all of its start.
    let phase = if dot(other, other) > 0.0 { 2.0 } else { 1.0 };
    let mut direction: Vec<f64> = (1..=d).map(|i| libm::sin(phase * (i * i) as f64)).collect();
    for _ in 0..ROUNDS {
        let mut next = vec![0.0; d];
        for row in matrix.chunks_exact(d) {
            add(&mut next, dot(row, &direction), row);
        }
        // Twice, since rounding leaves as much along `other` as flat data leave across it.
        for _ in 0..2 {
            let overlap = dot(&next, other);
            add(&mut next, -overlap, other);
        }
        let length = dot(&next, &next).sqrt();
        if length == 0.0 {
            return vec![0.0; d];
        }
        next.iter_mut().for_each(|x| *x /= length);
        let settled = next.iter().zip(&direction).all(|(a, b)| (a - b).abs() < SETTLED);
        direction = next;
        if settled {
            break;
        }
    }
    // What rounding alone has made need not be at right angles, and is no component.
    if dot(&direction, other).abs() > 1e-6 {
        return vec![0.0; d];
    }
    let largest =
        direction.iter().fold(0.0, |most: f64, &x| if x.abs() > most.abs() { x } else { most });
    direction.iter().map(|x| x * largest.signum()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
