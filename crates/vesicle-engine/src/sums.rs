//! Running totals of a list that changes: a Fenwick tree.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sums(Vec<usize>);

fn lowest_bit(node: usize) -> usize {
    node & node.wrapping_neg()
}

impl Sums {
    pub fn push(&mut self, value: usize) {
        let node = self.0.len() + 1;
        let covered = (0..node.trailing_zeros()).map(|bit| self.0[node - (1 << bit) - 1]);
        self.0.push(value + covered.sum::<usize>());
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    pub fn add(&mut self, position: usize, change: isize) {
        let mut node = position + 1;
        while let Some(sum) = self.0.get_mut(node - 1) {
            *sum = sum.wrapping_add_signed(change);
            node += lowest_bit(node);
        }
    }

    /// The sum of the values before a position.
    pub fn before(&self, mut position: usize) -> usize {
        let mut sum = 0;
        while position > 0 {
            sum += self.0[position - 1];
            position -= lowest_bit(position);
        }
        sum
    }

    pub fn total(&self) -> usize {
        self.before(self.0.len())
    }

    /// The position whose value holds the unit with this rank, and the unit's rank within it.
    pub fn locate(&self, mut rank: usize) -> (usize, usize) {
        let mut position = 0;
        for bit in (0..usize::BITS - self.0.len().leading_zeros()).rev() {
            if let Some(&sum) = self.0.get(position + (1 << bit) - 1).filter(|&&sum| sum <= rank) {
                (position, rank) = (position + (1 << bit), rank - sum);
            }
        }
        (position, rank)
    }
}

impl FromIterator<usize> for Sums {
    fn from_iter<I: IntoIterator<Item = usize>>(values: I) -> Sums {
        let mut sums = Sums::default();
        values.into_iter().for_each(|value| sums.push(value));
        sums
    }
}
