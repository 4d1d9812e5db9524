//! Binomial draws at any count.
//!
//! Nearly every draw has its own parameters, and `rand_distr`'s method spends most of its time
//! setting up. Hörmann's transformed rejection ("The generation of binomial random variates",
//! 1993) sets up with one square root, so it serves up to the counts at which doubles fail it.

use rand::RngExt;
use rand_distr::{Binomial, Distribution};

use crate::random::Rng;

/// The number of successes in `trials`.
#[inline]
pub(crate) fn binomial(rng: &mut Rng, trials: u64, chance: f64) -> u64 {
    const MODEST: u64 = 1 << 30;
    let rarer = chance.min(1.0 - chance);
    let rare = match trials {
        MODEST.. => return huge(rng, trials, chance),
        _ if trials as f64 * rarer < 10.0 => by_inversion(rng, trials, rarer),
        _ => by_rejection(rng, trials as f64, rarer),
    };
    if chance > 0.5 { trials - rare } else { rare }
}

fn huge(rng: &mut Rng, trials: u64, chance: f64) -> u64 {
    // The sampler works in doubles, so above 2^53 its low bits are not random. A second,
    // smaller draw supplies them, and a sum of binomials is binomial.
    const EXACT: u64 = 1 << 48;
    let mut draw = |trials| Binomial::new(trials, chance).expect("a probability").sample(rng);
    if trials > EXACT { draw(trials - EXACT) + draw(EXACT) } else { draw(trials) }
}

#[inline(never)]
fn by_inversion(rng: &mut Rng, trials: u64, chance: f64) -> u64 {
    let (n, odds) = (trials as f64, chance / (1.0 - chance));
    let none = if trials <= 256 {
        (1.0 - chance).powi(trials as i32)
    } else {
        (n * (-chance).ln_1p()).exp()
    };
    loop {
        let (mut rest, mut mass) = (rng.random::<f64>(), none);
        // Rounding can leave some of the draw over; then it is made again.
        for successes in 0..=trials.min(120) {
            if rest < mass {
                return successes;
            }
            let k = successes as f64;
            (rest, mass) = (rest - mass, mass * (odds * (n - k) / (k + 1.0)));
        }
    }
}

/// What Stirling's formula leaves out of ln k!.
fn stirling_error(k: f64) -> f64 {
    let next = k + 1.0;
    if k < 16.0 {
        let factorial: f64 = (1..=k as u32).map(f64::from).product();
        return factorial.ln() - (k + 0.5) * next.ln() + next - 0.5 * std::f64::consts::TAU.ln();
    }
    let inverse = 1.0 / next;
    (1.0 / 12.0 - (1.0 / 360.0 - inverse * inverse / 1260.0) * inverse * inverse) * inverse
}

/// For a chance of at most one half and a mean of at least 10. The constants are the paper's.
fn by_rejection(rng: &mut Rng, n: f64, chance: f64) -> u64 {
    let deviation = (n * chance * (1.0 - chance)).sqrt();
    let b = 1.15 + 2.53 * deviation;
    let (a, centre) = (-0.0873 + 0.0248 * b + 0.01 * chance, n * chance + 0.5);
    loop {
        let (u, v) = (rng.random::<f64>() - 0.5, rng.random::<f64>());
        let margin = 0.5 - u.abs();
        let x = (2.0 * a / margin + b) * u + centre;
        if !(0.0..n + 1.0).contains(&x) {
            continue;
        }
        if margin >= 0.07 && v * b <= 0.92 * b - 4.2 {
            return x as u64;
        }
        let height = v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b);
        if lies_under(height, f64::from(x as u32), n, chance) {
            return x as u64;
        }
    }
}

/// Whether `height` is at most the mass at `k` over that at the mode.
fn lies_under(height: f64, k: f64, n: f64, chance: f64) -> bool {
    let (mode, odds) = (f64::from(((n + 1.0) * chance) as u32), chance / (1.0 - chance));
    let distance = (k - mode).abs();
    if distance <= 15.0 {
        let steps = (1..=distance as u32).map(|step| k.min(mode) + f64::from(step));
        let (above, below) =
            steps.fold((1.0, 1.0), |(above, below), i| (above * odds * (n + 1.0 - i), below * i));
        return if k > mode { height * below <= above } else { height * above <= below };
    }
    // The normal curve, with bounds on its error, settles nearly all the rest.
    let (height, variance) = (height.ln(), n * chance * (1.0 - chance));
    let error =
        distance / variance * (((distance / 3.0 + 0.625) * distance + 1.0 / 6.0) / variance + 0.5);
    let excess = height + distance * distance / (2.0 * variance);
    if excess.abs() > error && distance < variance / 2.0 - 1.0 {
        return excess < 0.0;
    }
    height
        <= (mode + 0.5) * ((mode + 1.0) / (odds * (n - mode + 1.0))).ln()
            + (n + 1.0) * ((n - mode + 1.0) / (n - k + 1.0)).ln()
            + (k + 0.5) * (odds * (n - k + 1.0) / (k + 1.0)).ln()
            + (stirling_error(mode) + stirling_error(n - mode))
            - (stirling_error(k) + stirling_error(n - k))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::{Rng, binomial};

    /// Pearson's test against the exact masses, in cells of at least a hundredth.
    #[test]
    fn draws_follow_the_binomial_law() {
        const DRAWS: usize = 400_000;
        let small =
            [(1, 0.3), (7, 0.5), (19, 0.52), (20, 0.5), (30, 0.97), (101, 0.1), (300, 0.03)];
        let large = [
            (1_000, 0.75),
            (10u64.pow(9), 4e-9),
            (10u64.pow(9), 2e-8),
            (10u64.pow(9), 0.3),
            (1 << 31, 0.5),
        ];
        for (n, p) in small.into_iter().chain::<[(u64, f64); 5]>(large) {
            let (mean, reach) = (n as f64 * p, 9.0 * (n as f64 * p * (1.0 - p)).sqrt() + 9.0);
            let (low, high) = ((mean - reach) as u64, n.min((mean + reach) as u64));
            let mut masses = vec![1.0];
            for k in low..high {
                masses.push(
                    masses[masses.len() - 1] * (n - k) as f64 / (k + 1) as f64 * p / (1.0 - p),
                );
            }
            let (mut rng, mut counts) = (Rng::seed_from_u64(n), vec![0.0; masses.len()]);
            (0..DRAWS).for_each(|_| counts[(binomial(&mut rng, n, p) - low) as usize] += 1.0);
            let scale = DRAWS as f64 / masses.iter().sum::<f64>();
            let (mut expected, mut seen, mut cells, mut statistic) = (0.0, 0.0, 0.0f64, 0.0);
            for (mass, count) in masses.iter().zip(counts) {
                (expected, seen) = (expected + mass * scale, seen + count);
                if expected >= DRAWS as f64 / 100.0 {
                    statistic += (seen - expected) * (seen - expected) / expected;
                    (expected, seen, cells) = (0.0, 0.0, cells + 1.0);
                }
            }
            assert!(
                statistic < cells + 4.5 * (2.0 * cells).sqrt(),
                "n = {n}, p = {p}: {statistic} in {cells} cells"
            );
        }
    }
}
