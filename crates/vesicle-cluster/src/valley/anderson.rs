//! Anderson's acceleration of an iteration, which on a linear one converges as GMRES does.

/// A move of this size ends the iteration. The unit is the error that one step may make.
const SETTLED: f64 = 0.03;

const MOST_ROUNDS: usize = 40;

fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64
}

/// The root of the mean square.
pub(super) fn size(vector: &[f64]) -> f64 {
    inner(vector, vector).sqrt()
}

/// A guess and the move from it, or the difference between two such.
#[derive(Clone)]
struct Trial {
    guess: Vec<f64>,
    movement: Vec<f64>,
}

impl Trial {
    fn parts(&mut self) -> impl Iterator<Item = &mut f64> {
        self.guess.iter_mut().chain(&mut self.movement)
    }

    fn subtract(&mut self, times: f64, other: &Self) {
        let others = other.guess.iter().chain(&other.movement);
        self.parts().zip(others).for_each(|(own, other)| *own -= times * other);
    }

    /// Makes the move as short as `secants` can, whose own moves are orthonormal.
    fn shorten(&mut self, secants: &[Self]) {
        for secant in secants {
            self.subtract(inner(&self.movement, &secant.movement), secant);
        }
    }
}

/// The guess from which `movement` is nought, sought from the origin.
pub(super) fn fixed_point(
    length: usize,
    movement: impl Fn(&[f64]) -> Vec<f64>,
) -> Option<Vec<f64>> {
    let mut guess = vec![0.0; length];
    let (mut secants, mut last) = (Vec::new(), None);
    for _ in 0..MOST_ROUNDS {
        let mut trial = Trial { movement: movement(&guess), guess };
        if let Some(mut secant) = last.replace(trial.clone()) {
            secant.subtract(1.0, &trial);
            let whole = size(&secant.movement);
            secant.shorten(&secants);
            let new = size(&secant.movement);
            // What is left of a secant that the others span is rounding.
            if new > 1e-6 * whole {
                secant.parts().for_each(|part| *part /= new);
                secants.push(secant);
            } else {
                secants.clear();
            }
        }
        trial.shorten(&secants);
        guess = trial.guess.iter().zip(&trial.movement).map(|(from, by)| from + by).collect();
        match size(&trial.movement) {
            ..SETTLED => return Some(guess),
            left if !left.is_finite() => break,
            _ => {}
        }
    }
    None
}
