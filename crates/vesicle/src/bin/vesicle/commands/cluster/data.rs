//! The user's table, as points and true labels.

use std::collections::HashMap;

use vesicle::cluster::{Points, Scaling, points_of};
use vesicle::table::Role;
use vesicle::{Table, read_table};

use super::{Args, MethodName};
use crate::failure::Failure;

/// If one column's range is this many times the median one's, it alone decides the distances.
const DOMINANCE: f64 = 50.0;

pub struct Data {
    pub table: Table,
    /// The headings of the features.
    pub columns: Vec<String>,
    /// What is clustered: the features, scaled if that was asked for.
    pub points: Points,
    pub scaling: Option<Scaling>,
    pub truth: Option<Truth>,
    pub warnings: Vec<String>,
}

pub struct Truth {
    pub column: String,
    pub labels: Vec<usize>,
}

impl Data {
    pub fn read(args: &Args) -> Result<Self, Failure> {
        let unused = Vec::from_iter(args.label.iter().chain(&args.ignore).map(String::as_str));
        let table = read_table(&args.table, &unused)?;
        let features = table.columns().iter().filter(|column| column.role == Role::Feature);
        let columns: Vec<String> = features.map(|column| column.name.clone()).collect();
        let mut points = points_of(&table)?;
        let mut warnings = Vec::new();
        let scaling = args.scale.then(|| Scaling::standard(&points));
        match &scaling {
            Some(scaling) => points = scaling.apply(&points),
            // The valleys bring every column to one range themselves.
            None if args.method == MethodName::Valley => {}
            None => warnings.extend(dominant_column(&points).map(|at| {
                format!(
                    "`{}` varies far more than most columns, and so decides the clusters; \
                     `--scale` weighs all alike, and `--ignore` leaves one out",
                    columns[at]
                )
            })),
        }
        let truth =
            label_column(args, &table).and_then(|at| Truth::read(&table, at, &mut warnings));
        Ok(Self { table, columns, points, scaling, truth, warnings })
    }
}

fn label_column(args: &Args, table: &Table) -> Option<usize> {
    if let Some(name) = &args.label {
        return table.column(name);
    }
    let is_ignored = |at| args.ignore.iter().any(|name| table.column(name) == Some(at));
    let columns = table.columns();
    (0..columns.len()).find(|&at| columns[at].role == Role::Label && !is_ignored(at))
}

impl Truth {
    fn read(table: &Table, at: usize, warnings: &mut Vec<String>) -> Option<Self> {
        let column = table.columns()[at].name.clone();
        let mut numbers = HashMap::new();
        let number = |cell| {
            let next = numbers.len();
            *numbers.entry(cell).or_insert(next)
        };
        let labels = table.cells(at).map(number).collect();
        if numbers.contains_key("") {
            if numbers.len() == 1 {
                warnings.push(format!("`{column}` is empty, so nothing is scored"));
                return None;
            }
            warnings.push(format!("the empty cells of `{column}` are scored as one class"));
        }
        Some(Self { column, labels })
    }
}

fn dominant_column(points: &Points) -> Option<usize> {
    let ranges = points.bounds().into_iter().map(|(least, greatest)| greatest - least);
    let mut ranges: Vec<(f64, usize)> = ranges.zip(0..).filter(|&(range, _)| range > 0.0).collect();
    ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(widest, at) = ranges.last()?;
    (widest > DOMINANCE * ranges[(ranges.len() - 1) / 2].0).then_some(at)
}
