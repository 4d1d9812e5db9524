//! What a method finds.

use crate::Points;

/// A point's cluster, counted from 0 in order of first appearance; `None` for an outlier.
pub type Label = Option<u32>;

/// The clusters of some points.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    /// One label for each point.
    pub labels: Vec<Label>,
    /// The k that was given or chosen.
    pub k: usize,
    /// Row i is the centre of cluster i, in the points' units, if the method has centres.
    pub centres: Option<Points>,
    /// What is particular to the method.
    pub details: Details,
    /// What the user should know before trusting the clusters.
    pub warnings: Vec<String>,
}

/// What one method reports beyond the labels.
#[derive(Clone, Debug, PartialEq)]
pub enum Details {
    /// The mutual k-nearest-neighbour graph.
    Mknng {
        /// Its edges, as indices of points, the lower first, in ascending order.
        edges: Vec<[u32; 2]>,
    },
    /// The tissue loop.
    Tissue {
        /// M, the sum of the distances from each point to its nearest centre.
        measure: f64,
    },
    /// The valley model.
    Valley {
        /// Every valley, winner or not.
        valleys: Vec<Hollow>,
    },
    /// The predatory animals algorithm.
    Predators {
        /// The share of the points that no predator had marked, and that took the label of the
        /// nearest marked point.
        filled: f64,
    },
}

/// One valley of the valley model at the final time.
#[derive(Clone, Debug, PartialEq)]
pub struct Hollow {
    /// Where its centre has been, from the start to the end, in the points' units.
    pub path: Points,
    /// Its vigilance λ.
    pub vigilance: f64,
    /// Its greatest depth at any point, from 0 to 1.
    pub depth: f64,
    /// Whether it is deep enough to take points.
    pub winner: bool,
    /// The cluster of the points that it took, if it took any.
    pub cluster: Label,
}

impl Clustering {
    /// A clustering without centres or warnings. The labels come from [`number_labels`].
    pub fn new(labels: Vec<Label>, k: usize, details: Details) -> Self {
        Self { labels, k, centres: None, details, warnings: Vec::new() }
    }

    /// How many points each cluster has.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.clusters()];
        for &label in self.labels.iter().flatten() {
            sizes[label as usize] += 1;
        }
        sizes
    }

    /// How many clusters there are.
    pub fn clusters(&self) -> usize {
        self.labels.iter().flatten().max().map_or(0, |&last| last as usize + 1)
    }

    /// How many points are in no cluster.
    pub fn outliers(&self) -> usize {
        self.labels.iter().filter(|label| label.is_none()).count()
    }
}

/// Numbers the points' groups in order of first appearance. Gives the labels, and for each label
/// the group that it stands for.
pub fn number_labels(groups: impl IntoIterator<Item = Option<usize>>) -> (Vec<Label>, Vec<usize>) {
    let mut label_of: Vec<Label> = Vec::new();
    let mut group_of = Vec::new();
    let mut label = |group: usize| {
        if group >= label_of.len() {
            label_of.resize(group + 1, None);
        }
        *label_of[group].get_or_insert_with(|| {
            group_of.push(group);
            group_of.len() as u32 - 1
        })
    };
    let labels = groups.into_iter().map(|group| group.map(&mut label)).collect();
    (labels, group_of)
}
