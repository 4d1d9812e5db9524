//! A linear axis and its ticks.

/// The share of an axis left free on each side of the data.
const PADDING: f64 = 0.04;

/// A named range of values.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) label: String,
    /// Kept as a middle and a half-length, which cannot overflow as a difference of ends can.
    middle: f64,
    /// Positive.
    pub(crate) reach: f64,
    whole: bool,
}

/// A marked value.
pub(crate) struct Tick {
    pub(crate) value: f64,
    pub(crate) label: String,
}

impl Axis {
    /// An axis that holds every finite one of `values`, with a little room on each side.
    pub fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = values
            .into_iter()
            .filter(|value| value.is_finite())
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 0.0));
        let middle = low / 2.0 + high / 2.0;
        let reach = (high / 2.0 - low / 2.0) * (1.0 + 2.0 * PADDING);
        // Ticks must differ by more than rounding.
        let least = (middle.abs() * 1e-13).max(1e-300);
        Self {
            label: label.into(),
            middle,
            reach: if low == high { 1.0 } else { reach }.clamp(least, f64::MAX),
            whole: false,
        }
    }

    /// Marks whole numbers only, for an axis that counts.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Where `value` lies: 0 at the low end and 1 at the high end.
    pub(crate) fn share(&self, value: f64) -> f64 {
        0.5 + (value / 2.0 - self.middle / 2.0) / self.reach
    }

    /// Round values, 1, 2 or 5 times a power of ten apart, at most `gaps` gaps to the axis.
    pub(crate) fn ticks(&self, gaps: f64) -> Vec<Tick> {
        let mut least = self.reach / gaps.max(2.0) * 2.0;
        if self.whole {
            least = least.max(1.0);
        }
        let power = exponent(least);
        let (digit, power) = [(1, power), (2, power), (5, power)]
            .into_iter()
            .find(|&(digit, power)| decimal(digit, power) >= least)
            .unwrap_or((1, power + 1));
        let step = decimal(digit, power);
        let (middle, reach) = (self.middle / step, self.reach / step);
        let values: Vec<f64> = ((middle - reach).ceil() as i64..=(middle + reach).floor() as i64)
            .map(|count| decimal(count * digit, power))
            .filter(|value| value.is_finite())
            .collect();
        let largest = exponent(values.iter().fold(step, |most, v| most.max(v.abs())));
        let plain = (-4..7).contains(&largest) || largest - power > 3;
        let label = |value: f64| {
            if plain && largest.abs() < 16 {
                format!("{value:.*}", (-power).max(0) as usize)
            } else if value == 0.0 {
                "0".to_owned()
            } else {
                format!("{value:e}")
            }
        };
        let tick = |value| Tick { value, label: label(value).replace('-', "−") };
        values.into_iter().map(tick).collect()
    }
}

fn exponent(value: f64) -> i32 {
    value.log10().floor() as i32
}

/// The double nearest to `digits` × 10^`power`, which prints without stray digits.
fn decimal(digits: i64, power: i32) -> f64 {
    format!("{digits}e{power}").parse().expect("two integers around an e are a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        let labels: Vec<_> = axis.ticks(6.0).into_iter().map(|t| t.label).collect();
        labels.join(" ")
    }

    #[test]
    fn ticks_are_round_at_every_magnitude() {
        for (ends, expected) in [
            ([0.0, 1.0], "0.0 0.2 0.4 0.6 0.8 1.0"),
            ([-12.0, 12.0], "−10 −5 0 5 10"),
            ([1000.1, 1000.3], "1000.10 1000.15 1000.20 1000.25 1000.30"),
            ([0.0, 2e9], "0 5e8 1e9 1.5e9 2e9"),
            ([0.0, 2e-9], "0 5e−10 1e−9 1.5e−9 2e−9"),
            ([1e9, 1e9 + 6.0], "1000000000 1000000002 1000000004 1000000006"),
            ([3.0, 3.0], "2.0 2.5 3.0 3.5 4.0"),
            ([f64::MIN, f64::MAX], "−1e308 0 1e308"),
        ] {
            assert_eq!(labels(&Axis::around("", ends)), expected);
        }
    }

    #[test]
    fn a_counting_axis_has_no_fractions() {
        assert_eq!(labels(&Axis::around("", [1.0, 3.0]).whole()), "1 2 3");
    }
}
