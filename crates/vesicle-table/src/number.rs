//! Numbers as tables spell them.

use rayon::prelude::*;

/// The features of a table, row by row.
#[derive(Clone, Debug, PartialEq)]
pub enum Numbers {
    /// Every cell is a whole number, and exact.
    Whole(Vec<i64>),
    /// Some cell is not. All are finite.
    Real(Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Real(f64),
}

impl Numbers {
    /// All of them as reals, whatever they are.
    pub fn to_reals(&self) -> Vec<f64> {
        match self {
            Self::Whole(all) => all.par_iter().map(|&whole| whole as f64).collect(),
            Self::Real(all) => all.par_iter().copied().collect(),
        }
    }

    pub(crate) fn concat(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let wholes = parts.iter().map(|part| match part {
            Self::Whole(all) => Some(&all[..]),
            Self::Real(_) => None,
        });
        if let Some(wholes) = wholes.collect::<Option<Vec<_>>>() {
            return Self::Whole(wholes.concat());
        }
        let reals = |part| if let Self::Real(all) = part { all } else { part.to_reals() };
        Self::Real(Vec::from_iter(parts.into_iter().map(reals)).concat())
    }

    pub(crate) fn push(&mut self, number: Number) {
        match (&mut *self, number) {
            (Self::Whole(all), Number::Whole(value)) => all.push(value),
            (Self::Real(all), Number::Whole(value)) => all.push(value as f64),
            (Self::Real(all), Number::Real(value)) => all.push(value),
            (Self::Whole(all), Number::Real(value)) => {
                let earlier = all.iter().map(|&whole| whole as f64);
                *self = Self::Real(earlier.chain([value]).collect());
            }
        }
    }
}

/// The decimal mark. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// The finite number in a cell.
    pub fn read(self, cell: &str) -> Option<Number> {
        if self == Mark::Point
            && let Some(number) = plain(cell)
        {
            return Some(number);
        }
        let (mark, other) = match self {
            Mark::Point => ('.', ','),
            Mark::Comma => (',', '.'),
        };
        let (sign, digits) = match cell.strip_prefix(['-', '−', '–']) {
            Some(digits) => ("-", digits),
            None => ("", cell.strip_prefix('+').unwrap_or(cell)),
        };
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        if cell.ends_with(',') || whole.starts_with(['+', '-']) {
            return None;
        }
        let mut spelled = String::with_capacity(cell.len());
        spelled.push_str(sign);
        let mut groups = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
        let head = groups.next()?;
        spelled.push_str(head);
        for group in groups {
            let leads = (1..=3).contains(&head.len()) && !head.starts_with('0');
            if !leads || group.len() != 3 || !group.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            spelled.push_str(group);
        }
        if !fraction.is_empty() {
            spelled.push('.');
            spelled.push_str(fraction);
        }
        plain(&spelled)
    }

    /// The mark of a cell that is a number with only one of them.
    pub fn shown_by(cell: &str) -> Option<Mark> {
        match (Mark::Point.read(cell), Mark::Comma.read(cell)) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

fn plain(cell: &str) -> Option<Number> {
    if let Ok(whole) = cell.parse() {
        return Some(Number::Whole(whole));
    }
    let real = cell.parse().ok().filter(|real: &f64| real.is_finite())?;
    let whole = real as i64;
    Some(if whole as f64 == real && whole.unsigned_abs() < 1 << 53 {
        Number::Whole(whole)
    } else {
        Number::Real(real)
    })
}

/// Whether a cell is a number with either mark.
pub(crate) fn is_number(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && (Mark::Point.read(cell).is_some() || Mark::Comma.read(cell).is_some())
}

/// Whether a cell is what programs write where they have no number.
pub(crate) fn is_gap(cell: &str) -> bool {
    const GAPS: [&str; 11] = ["", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "inf", "-inf"];
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_spreadsheet_error || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}
