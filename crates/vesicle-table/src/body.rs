//! Reads the rows of data, and says what is wrong with one.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::layout::{Layout, Role};
use crate::number::{Mark, Number, Numbers, is_number};
use crate::rows::{Rows, Separator, line_end};
use crate::table::Fault;

/// About how many bytes one task reads.
const PIECE_BYTES: usize = 1 << 18;

/// What some consecutive rows hold.
struct Piece {
    places: Vec<Range<u32>>,
    numbers: Numbers,
    /// The columns' roles: one that began empty may turn out to hold text.
    roles: Vec<Role>,
}

/// The decimal mark, looked for at the first cell that needs it. Whole numbers never do.
type LazyMark = OnceLock<Result<Mark, Fault>>;

/// The place of each row, and the features.
pub(crate) fn read(text: &str, layout: &mut Layout) -> Result<(Vec<Range<u32>>, Numbers), Fault> {
    let mark = LazyMark::new();
    let read = |range| read_piece(text, range, layout, &mark);
    let pieces = match cut(text, layout.body) {
        Some(ranges) => ranges.into_par_iter().map(|range| read(range).ok()).collect(),
        None => None,
    };
    // Only a reading from the start knows which fault is the first, and the number of its row.
    let pieces: Vec<Piece> = match pieces {
        Some(pieces) => pieces,
        None => vec![read(layout.body..text.len())?],
    };
    let mut places = Vec::with_capacity(pieces.iter().map(|piece| piece.places.len()).sum());
    for piece in &pieces {
        places.extend_from_slice(&piece.places);
        for (column, &role) in layout.columns.iter_mut().zip(&piece.roles) {
            if column.role == Role::Empty {
                column.role = role;
            }
        }
    }
    if let [_, .., last] = &places[..] {
        refuse_totals(text, layout, last.start as usize..last.end as usize)?;
    }
    Ok((places, Numbers::concat(pieces.into_iter().map(|piece| piece.numbers).collect())))
}

/// Cuts a long text at line ends, unless it has quotes, inside which a line end ends no row.
fn cut(text: &str, mut start: usize) -> Option<Vec<Range<usize>>> {
    if text.len() - start <= PIECE_BYTES || text[start..].contains('"') {
        return None;
    }
    let mut ranges = Vec::new();
    while start < text.len() {
        let end = line_end(text, start + PIECE_BYTES);
        ranges.push(start..end);
        start = end;
    }
    Some(ranges)
}

fn read_piece(
    text: &str,
    range: Range<usize>,
    layout: &Layout,
    mark: &LazyMark,
) -> Result<Piece, Fault> {
    let mut places = Vec::new();
    let mut numbers = Numbers::Whole(Vec::new());
    let mut roles: Vec<Role> = layout.columns.iter().map(|column| column.role).collect();
    let mut rows = Rows::new(text, range, layout.separator);
    let width = layout.columns.len();
    let needed = layout.columns.iter().rposition(|column| column.role != Role::Empty);
    while let Some(place) = rows.advance() {
        let row = places.len() + 1;
        if rows.has_open_quote(place.clone()) {
            let quote = place.start + text[place].find('"').unwrap_or(0);
            return Err(Fault::new(
                quote..quote + 1,
                format!("a quote in row {row} is not closed"),
            ));
        }
        let ragged = || {
            let found = rows.cells().count();
            let cells = if found == 1 { "cell" } else { "cells" };
            let column = found.min(width) + 1;
            let fault = if found < width { "missing" } else { "one too many" };
            let message =
                format!("row {row} has {found} {cells}, not {width}: column {column} is {fault}");
            Fault::new(place.clone(), message)
        };
        let mut found = 0;
        for cell in rows.cells() {
            match roles.get(found) {
                Some(Role::Feature) => {
                    let number = match cell.parse() {
                        Ok(whole) => Some(Number::Whole(whole)),
                        Err(_) => mark.get_or_init(|| find_mark(text, layout)).clone()?.read(cell),
                    };
                    match number {
                        Some(number) => numbers.push(number),
                        None if rows.cells().count() != width => return Err(ragged()),
                        None => return Err(bad_cell(text, layout, &rows, place, row, found)),
                    }
                }
                Some(Role::Empty) if is_number(cell) => {
                    let name = &layout.columns[found].name;
                    let message =
                        format!("`{name}` has a number in row {row}, but is empty in row 1");
                    return Err(Fault::new(cell_place(text, &rows, place, found), message));
                }
                Some(Role::Empty) if !cell.is_empty() => roles[found] = Role::Text,
                None if !cell.is_empty() => return Err(ragged()),
                _ => {}
            }
            found += 1;
        }
        if Some(found) <= needed {
            return Err(ragged());
        }
        places.push(place.start as u32..place.end as u32);
    }
    Ok(Piece { places, numbers, roles })
}

/// Beside a column of names, a spreadsheet's row of totals would pass for data.
fn refuse_totals(text: &str, layout: &Layout, last: Range<usize>) -> Result<(), Fault> {
    let mut rows = Rows::new(text, last.clone(), layout.separator);
    rows.advance();
    let first = rows.cells().find(|cell| !cell.is_empty()).unwrap_or_default();
    match first.to_lowercase().trim_end_matches(':') {
        "total" | "totals" | "grand total" | "sum" => {
            Err(Fault::new(last, "the last row seems to hold totals")
                .hint("remove it or, if it is data, rename it"))
        }
        _ => Ok(()),
    }
}

/// The decimal mark, from the first cell that can have only one.
fn find_mark(text: &str, layout: &Layout) -> Result<Mark, Fault> {
    // A semicolon separates cells where the comma is the decimal mark.
    let (usual, doubtful) = match layout.separator {
        Separator::Semicolon => (Mark::Comma, '.'),
        _ => (Mark::Point, ','),
    };
    let mut doubt = None;
    let mut rows = Rows::new(text, layout.body..text.len(), layout.separator);
    while let Some(place) = rows.advance() {
        for (at, (cell, column)) in rows.cells().zip(&layout.columns).enumerate() {
            if column.role != Role::Feature || !cell.contains(['.', ',']) {
                continue;
            }
            if let Some(mark) = Mark::shown_by(cell) {
                return Ok(mark);
            }
            if doubt.is_none() && cell.contains(doubtful) && is_number(cell) {
                let whole = cell.replace(doubtful, "");
                let message =
                    format!("`{cell}` may be a decimal number or the whole number {whole}");
                let fault = Fault::new(cell_place(text, &rows, place.clone(), at), message);
                doubt = Some(fault.hint(format!(
                    "write `{cell}0` here for decimals, or save the table without thousands separators"
                )));
            }
        }
    }
    doubt.map_or(Ok(usual), Err)
}

fn bad_cell(
    text: &str,
    layout: &Layout,
    rows: &Rows,
    place: Range<usize>,
    row: usize,
    column: usize,
) -> Fault {
    let cell = rows.cells().nth(column).unwrap_or_default();
    let shown: String = cell.chars().take(40).collect();
    let (fault, hint) = match Mark::shown_by(cell) {
        Some(_) => (
            format!("`{shown}` has another decimal mark than the cells before it"),
            "use either decimal points or decimal commas throughout",
        ),
        None if cell.is_empty() => {
            ("the cell is empty".into(), "fill the cell in, or remove the row")
        }
        None => {
            (format!("`{shown}` is not a finite number"), "correct the cell, or remove the row")
        }
    };
    let heading = match layout.header {
        Some(_) => format!(" ({})", layout.columns[column].name),
        None => String::new(),
    };
    let message = format!("row {row}, column {}{heading}: {fault}", column + 1);
    Fault::new(cell_place(text, rows, place, column), message).hint(hint)
}

/// Where a cell of the current row stands; the whole row if the cell is empty.
fn cell_place(text: &str, rows: &Rows, row: Range<usize>, column: usize) -> Range<usize> {
    let mut place = row.start..row.start;
    for cell in rows.cells().take(column + 1) {
        let Some(offset) = text[place.end..row.end].find(cell) else {
            return row;
        };
        place = place.end + offset..place.end + offset + cell.len();
    }
    if place.is_empty() { row } else { place }
}
