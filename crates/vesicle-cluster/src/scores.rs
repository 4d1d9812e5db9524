//! How well two labellings of the same points agree.

/// Three measures of agreement, each 1 where the labellings make the same groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// The adjusted Rand index, which is near 0 for labels drawn at random.
    pub ari: f64,
    /// The mutual information, divided by the arithmetic mean of the two entropies.
    pub nmi: f64,
    /// The share of the pairs of points on which the labellings agree.
    pub rand: f64,
}

impl Scores {
    /// Compares two labellings. Equal labels make a group, so all outliers count as one.
    ///
    /// # Panics
    /// If their lengths differ.
    pub fn new<A: Ord, B: Ord>(truth: &[A], found: &[B]) -> Self {
        assert_eq!(truth.len(), found.len(), "both labellings have one label for each point");
        let (left, right) = (Groups::of(truth.iter()), Groups::of(found.iter()));
        let joint = Groups::of(truth.iter().zip(found));
        if left.pairs == joint.pairs && right.pairs == joint.pairs {
            // The same groups. The formulas give 0/0 for the trivial ones.
            return Self { ari: 1.0, nmi: 1.0, rand: 1.0 };
        }
        let all = pairs(truth.len());
        let by_chance = left.pairs * right.pairs / all;
        let entropies = left.entropy + right.entropy;
        Self {
            ari: (joint.pairs - by_chance) / ((left.pairs + right.pairs) / 2.0 - by_chance),
            nmi: (2.0 * (entropies - joint.entropy) / entropies).max(0.0),
            rand: 1.0 - (left.pairs + right.pairs - 2.0 * joint.pairs) / all,
        }
    }
}

/// What the scores need to know of one labelling.
struct Groups {
    /// How many pairs of points share a label.
    pairs: f64,
    entropy: f64,
}

impl Groups {
    fn of<T: Ord>(labels: impl Iterator<Item = T>) -> Self {
        let mut labels: Vec<T> = labels.collect();
        labels.sort_unstable();
        let sizes = || labels.chunk_by(|a, b| a == b).map(<[T]>::len);
        let shares = sizes().map(|size| size as f64 / labels.len() as f64);
        Self { pairs: sizes().map(pairs).sum(), entropy: shares.map(|p| -p * libm::log(p)).sum() }
    }
}

fn pairs(count: usize) -> f64 {
    count as f64 * (count as f64 - 1.0) / 2.0
}
