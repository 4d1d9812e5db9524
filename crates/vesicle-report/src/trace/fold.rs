//! Many members of one family in a few words.

use std::collections::BTreeMap;

use crate::text::power;

/// Fewer members than this read better one by one.
const FEWEST: usize = 3;
/// A word with more ranges or counts than this would not fit on a line.
const MOST: usize = 12;

/// The indices of a member, and its count.
pub(super) type Member<'a> = (&'a [i64], u64);

/// Spells members that have as many indices each, in ascending order.
///
/// Those that differ in one index share a word: `D[3,{1,2,4..6}]^(2 1 5 2 4)`, `a[1..9]^3`.
pub(super) fn fold(name: &str, members: &[Member]) -> Vec<String> {
    let arity = members.first().map_or(0, |(indices, _)| indices.len());
    let mut candidates = (0..arity).rev().map(|axis| along(name, members, axis));
    // The last index reads as the rows of a matrix, so another must halve the words.
    match candidates.next() {
        Some(rows) => match candidates.min_by_key(Vec::len) {
            Some(other) if 2 * other.len() <= rows.len() => other,
            _ => rows,
        },
        None => members.iter().map(|(_, count)| power(name, *count)).collect(),
    }
}

fn along(name: &str, members: &[Member], axis: usize) -> Vec<String> {
    let mut lines: BTreeMap<_, Vec<(i64, u64)>> = BTreeMap::new();
    for (indices, count) in members {
        let others = (&indices[..axis], &indices[axis + 1..]);
        lines.entry(others).or_default().push((indices[axis], *count));
    }
    let mut words = Vec::new();
    for ((before, after), line) in lines {
        let before: String = before.iter().map(|index| format!("{index},")).collect();
        let after: String = after.iter().map(|index| format!(",{index}")).collect();
        let is_even = |part: &[(i64, u64)]| part.iter().all(|(_, count)| *count == part[0].1);
        let size = match line.len() {
            0..FEWEST => 1,
            all if is_even(&line) && runs(&line).count() <= MOST / 2 => all,
            _ => MOST,
        };
        for part in line.chunks(size) {
            let symbol = format!("{name}[{before}{}{after}]", index_set(part));
            words.push(if is_even(part) {
                power(symbol, part[0].1)
            } else {
                let counts: Vec<String> = part.iter().map(|(_, count)| count.to_string()).collect();
                format!("{symbol}^({})", counts.join(" "))
            });
        }
    }
    words
}

fn runs(line: &[(i64, u64)]) -> impl Iterator<Item = &[(i64, u64)]> {
    line.chunk_by(|a, b| a.0.checked_add(1) == Some(b.0))
}

fn index_set(line: &[(i64, u64)]) -> String {
    let spell = |run: &[(i64, u64)]| match run {
        [(first, _), (second, _)] => format!("{first},{second}"),
        [(first, _), .., (last, _)] => format!("{first}..{last}"),
        _ => run[0].0.to_string(),
    };
    let set = runs(line).map(spell).collect::<Vec<_>>().join(",");
    if set.contains(',') { format!("{{{set}}}") } else { set }
}

#[cfg(test)]
mod tests {
    use super::fold;

    fn folded<const N: usize>(members: &[([i64; N], u64)]) -> String {
        let members: Vec<_> =
            members.iter().map(|(indices, count)| (&indices[..], *count)).collect();
        fold("a", &members).join(" ")
    }

    #[test]
    fn few_members_are_spelled_out() {
        assert_eq!(folded(&[([], 4)]), "a^4");
        assert_eq!(folded(&[([1], 1), ([2], 3)]), "a[1] a[2]^3");
    }

    #[test]
    fn members_fold_along_the_index_that_varies() {
        assert_eq!(folded(&[([1, 7], 2), ([2, 7], 2), ([3, 7], 2)]), "a[1..3,7]^2");
        assert_eq!(folded(&[([3, 1], 2), ([3, 2], 1), ([3, 4], 5)]), "a[3,{1,2,4}]^(2 1 5)");
    }

    #[test]
    fn only_uneven_lines_are_cut() {
        let even: Vec<_> = (1..=1000).map(|index| ([index], 1)).collect();
        assert_eq!(folded(&even), "a[1..1000]");
        let uneven: Vec<_> = (1..=13).map(|index| ([index], index as u64)).collect();
        assert_eq!(folded(&uneven), "a[1..12]^(1 2 3 4 5 6 7 8 9 10 11 12) a[13]^13");
    }
}
