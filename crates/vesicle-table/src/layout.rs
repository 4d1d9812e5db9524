//! Finds the separator, the header and the kinds of column from the first rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::number::{is_gap, is_number};
use crate::rows::{Rows, Separator, line_end};
use crate::table::Fault;

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;
const LABEL_HEADINGS: [&str; 3] = ["label", "class", "target"];

/// One column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its heading, or `column 3` if it has none.
    pub name: String,
    /// Whether it is a feature, and if not, why.
    pub role: Role,
    /// Whether the name comes from the header.
    pub has_heading: bool,
}

/// What a column is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Numbers that describe the row.
    Feature,
    /// Headed `id`, or the only column without a heading and the first.
    Id,
    /// Headed `label`, `class` or `target`, or named by the caller.
    Label,
    /// Headed `cluster`, or `cluster_2` and so on: the result of an earlier clustering.
    Cluster,
    /// Mostly words.
    Text,
    /// No cell holds anything.
    Empty,
}

pub(crate) struct Layout {
    pub separator: Separator,
    pub columns: Vec<Column>,
    pub titles: Vec<Range<usize>>,
    pub header: Option<Range<usize>>,
    /// Where the first row of data starts.
    pub body: usize,
}

struct Row {
    place: Range<usize>,
    cells: Vec<String>,
    numbers: usize,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    fn is_comment(&self) -> bool {
        // `#1` and `#DIV/0!` are cells.
        let rest = self.cells[0].strip_prefix(['#', '%']);
        rest.is_some_and(|rest| {
            rest.is_empty()
                || rest.starts_with([' ', '#'])
                || self.numbers == 0 && !is_gap(&self.cells[0])
        })
    }
}

/// The first rows, as one separator splits them.
struct Sample {
    separator: Separator,
    rows: Vec<Row>,
    /// The commonest number of cells.
    width: usize,
}

impl Sample {
    fn new(text: &str, separator: Separator) -> Self {
        let mut reader = Rows::new(text, 0..line_end(text, SAMPLE_BYTES), separator);
        let mut rows = Vec::new();
        let mut votes = BTreeMap::new();
        while let Some(place) = reader.advance().filter(|_| rows.len() < SAMPLE_ROWS) {
            let cells: Vec<String> = reader.cells().map(String::from).collect();
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            let row = Row { place, cells, numbers };
            // A header breaks a tie between rows of data, and then the earlier row does.
            let vote = votes.entry(row.cells.len()).or_insert((0, 0, Reverse(rows.len())));
            vote.0 += usize::from(numbers > 0 && !row.is_comment());
            vote.1 += 1;
            rows.push(row);
        }
        let width = votes.iter().max_by_key(|(_, vote)| **vote);
        let width = width.map_or(0, |(width, _)| *width);
        Self { separator, rows, width }
    }

    fn data(&self) -> impl Iterator<Item = &Row> {
        (self.rows.iter()).filter(|row| row.cells.len() == self.width && row.numbers > 0)
    }

    /// The numbers that it sets free, less the cells in which several stay joined.
    fn score(&self) -> isize {
        let joined = |cell: &&String| {
            let parts = cell.split([',', ';', '\t', '|', ' ']);
            !is_number(cell) && parts.filter(|part| is_number(part)).count() > 1
        };
        self.data()
            .map(|row| row.numbers as isize - row.cells.iter().filter(joined).count() as isize)
            .sum()
    }

    fn role(&self, column: usize) -> Role {
        let cells = || self.data().map(|row| row.cells[column].as_str());
        let numbers = cells().filter(|cell| is_number(cell)).count();
        if cells().all(str::is_empty) {
            Role::Empty
        } else if numbers > 0 && 2 * numbers >= cells().filter(|cell| !is_gap(cell)).count() {
            Role::Feature
        } else {
            Role::Text
        }
    }

    /// The headings in a row, if it has one for each column of numbers.
    fn headings(&self, text: &str, row: &Row, roles: &[Role]) -> Option<Vec<String>> {
        let mut cells = row.cells.clone();
        cells[0] = cells[0].trim_start_matches(['#', ' ']).to_owned();
        if self.separator == Separator::Spaces && cells.len() > self.width {
            cells.retain(|cell| !cell.is_empty());
            if cells.len() > self.width {
                // Aligned headings may hold single spaces.
                let parts = text[row.place.clone()].split("  ").map(str::trim);
                cells = parts.filter(|part| !part.is_empty()).map(String::from).collect();
            }
        }
        while cells.len() > self.width && cells.last().is_some_and(String::is_empty) {
            cells.pop();
        }
        if cells.len() > self.width || roles[cells.len()..].iter().any(|role| *role != Role::Empty)
        {
            return None;
        }
        cells.resize(self.width, String::new());
        let over_numbers = || {
            let pairs = cells.iter().zip(roles);
            pairs.filter(|(_, role)| **role == Role::Feature).map(|(cell, _)| cell)
        };
        let is_title = self.width > 1 && cells[1..].iter().all(String::is_empty);
        // Headings may be numbers, such as years. `target` may be a class, but then it recurs.
        let names_a_role = cells.iter().enumerate().any(|(at, cell)| {
            let recurs =
                || self.data().any(|other| other.place != row.place && other.cells[at] == *cell);
            role_by_heading(cell).is_some() && !recurs()
        });
        let is_header = names_a_role
            || !over_numbers().any(|cell| is_number(cell))
                && !over_numbers().all(|cell| is_gap(cell));
        (is_header && !is_title).then_some(cells)
    }

    /// Refuses the row right above data without a header, if it may be a header misread.
    fn check_title(&self, text: &str, title: &Row, body: usize) -> Result<(), Fault> {
        let touches = matches!(&text[title.place.end..body], "\n" | "\r" | "\r\n");
        let words = title.filled().count();
        let names_a_role = title.filled().any(|cell| role_by_heading(cell).is_some());
        let may_be_header = touches && !title.is_comment();
        if words > 1 && (names_a_role || may_be_header && self.separator != Separator::Spaces) {
            let message = format!("the header has {words} cells, but the rows have {}", self.width);
            return Err(Fault::new(title.place.clone(), message).hint(
                "give each column one heading; if this is a title, put an empty line below it",
            ));
        }
        let one_number = |row: &Row| is_number(&text[row.place.clone()]);
        if may_be_header
            && title.cells.len() == 1
            && (self.separator, self.width) == (Separator::Comma, 2)
            && self.data().all(one_number)
        {
            let message = "this may head one column with decimal commas, or be a title above two";
            return Err(Fault::new(title.place.clone(), message)
                .hint("for one column use decimal points; for two, add a header such as `x,y`"));
        }
        Ok(())
    }
}

/// The place of a column that is named by its heading, in any letter case, or by its number from 1.
pub(crate) fn find_column(columns: &[Column], name: &str) -> Option<usize> {
    let exact = columns.iter().position(|column| column.name == name);
    let folded = name.to_lowercase();
    let alike = || columns.iter().position(|column| column.name.to_lowercase() == folded);
    let numbered = name.parse().ok().and_then(|number: usize| number.checked_sub(1));
    exact.or_else(alike).or(numbered.filter(|&at| at < columns.len()))
}

fn role_by_heading(heading: &str) -> Option<Role> {
    if heading.eq_ignore_ascii_case("id") {
        return Some(Role::Id);
    }
    let (stem, number) = heading.split_once('_').unwrap_or((heading, "1"));
    if stem.eq_ignore_ascii_case("cluster") && number.parse::<u32>().is_ok() {
        return Some(Role::Cluster);
    }
    let is_label = LABEL_HEADINGS.iter().any(|known| known.eq_ignore_ascii_case(heading));
    is_label.then_some(Role::Label)
}

impl Layout {
    pub fn find(text: &str) -> Result<Layout, Fault> {
        let sample = Separator::ALL
            .into_iter()
            .map(|separator| Sample::new(text, separator))
            .filter(|sample| sample.data().next().is_some())
            .min_by_key(|sample| Reverse((sample.score(), sample.width > 1)))
            .ok_or_else(|| Fault::whole("the table has no rows of numbers"))?;
        let mut roles: Vec<Role> = (0..sample.width).map(|column| sample.role(column)).collect();

        let first_role = roles.iter().find(|role| **role != Role::Empty);
        let is_data = |row: &Row| {
            let starts_as_data = row.filled().next().is_some_and(|cell| is_number(cell))
                || row.cells.len() == sample.width && first_role != Some(&Role::Feature);
            let is_header = || sample.headings(text, row, &roles).is_some();
            row.numbers > 0 && starts_as_data && !row.is_comment() && !is_header()
        };
        let above = &sample.rows[..sample.rows.iter().position(is_data).unwrap_or(0)];
        let header = (above.iter().enumerate())
            .filter_map(|(at, row)| Some((at, sample.headings(text, row, &roles)?)))
            .max_by_key(|(at, cells)| {
                let names_a_role = cells.iter().any(|cell| role_by_heading(cell).is_some());
                (!above[*at].is_comment(), names_a_role, *at)
            });
        // Without a header to close the titles, a row that may be damaged data counts as data.
        let is_title = |row: &&Row| {
            row.is_comment() || row.numbers == 0 && !row.filled().all(|cell| is_gap(cell))
        };
        let titles = match &header {
            Some((at, _)) => *at,
            None => above.iter().take_while(is_title).count(),
        };
        let body = sample.rows[titles + usize::from(header.is_some())].place.start;
        if header.is_none() && titles > 0 {
            sample.check_title(text, &above[titles - 1], body)?;
        }

        let headings = header.as_ref().map_or(&[][..], |(_, cells)| cells);
        if let [first, others @ ..] = headings
            && first.is_empty()
            && roles[0] == Role::Feature
            && others
                .iter()
                .zip(&roles[1..])
                .all(|(cell, role)| !cell.is_empty() || *role == Role::Empty)
        {
            roles[0] = Role::Id;
        }
        let column =
            |(at, role): (usize, Role)| match headings.get(at).filter(|name| !name.is_empty()) {
                Some(name) => Column {
                    name: name.clone(),
                    role: role_by_heading(name).unwrap_or(role),
                    has_heading: true,
                },
                None => Column { name: format!("column {}", at + 1), has_heading: false, role },
            };
        Ok(Layout {
            separator: sample.separator,
            columns: roles.into_iter().enumerate().map(column).collect(),
            titles: above[..titles].iter().map(|row| row.place.clone()).collect(),
            header: header.as_ref().map(|(at, _)| above[*at].place.clone()),
            body,
        })
    }
}
