//! The first rows of a file, as text, for finding its columns.

use super::cell::{folded, is_missing, list_items};
use super::convert::Block;
use super::number::written;
use crate::Error;

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub columns: Vec<Column>,
    /// These are all the rows. If not, the file may be sorted, and the rest may look quite different.
    pub complete: bool,
    /// The malformed record that cut the sample short.
    pub fault: Option<Error>,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// As in the header; empty if it has none.
    pub header: String,
    /// The header, or else the column's number.
    pub name: String,
    pub cells: Vec<String>,
    /// NaN where a cell is not a number.
    pub numbers: Vec<f64>,
}

/// How much of a file to look at.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    FirstRows,
    /// Little more than the names, as for the later parts of a data set.
    Header,
}

impl Sample {
    pub fn of(headers: Vec<String>, block: &impl Block, whole: bool, depth: Depth) -> Self {
        let wanted = if depth == Depth::Header { 0 } else { (16_000 / headers.len().max(1)).clamp(4, 1000) };
        let rows: Vec<usize> = (0..block.rows()).filter(|&row| !block.is_filler(row)).take(wanted + 1).collect();
        let mut scratch = Vec::new();
        let mut cells = |column| {
            rows.iter()
                .map(|&row| String::from_utf8_lossy(block.text(row, column, &mut scratch)).into_owned())
                .collect()
        };
        let columns =
            headers.into_iter().enumerate().map(|(index, header)| Column::new(index, header, cells(index))).collect();
        Self { columns, complete: whole && rows.len() <= wanted, fault: None }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub fn names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.columns[column].name.clone()).collect()
    }
}

impl Column {
    pub fn new(index: usize, header: String, cells: Vec<String>) -> Self {
        let number = |cell: &String| written(cell.as_bytes()).map_or(f64::NAN, |(number, _)| number);
        let numbers = cells.iter().map(number).collect();
        Self { name: if header.is_empty() { (index + 1).to_string() } else { header.clone() }, header, cells, numbers }
    }

    pub fn present(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !is_missing(cell.as_bytes()))
    }

    pub fn known_numbers(&self) -> impl Iterator<Item = f64> {
        self.numbers.iter().copied().filter(|number| !number.is_nan())
    }

    /// Most of its cells are numbers. The others will be reported in their place.
    pub fn is_numeric(&self) -> bool {
        let numbers = self.known_numbers().count();
        numbers > 0 && (numbers == self.cells.len() || 2 * numbers >= self.present().count())
    }

    pub fn is_fractional(&self) -> bool {
        self.known_numbers().any(|number| number.fract() != 0.0)
    }

    /// The distinct values in order of appearance, each as written and in folded form; at most `most` of them.
    pub fn values(&self, most: usize) -> Vec<(&str, String)> {
        let (mut spellings, mut forms) = (foldhash::HashSet::default(), foldhash::HashSet::default());
        let fresh = self.present().filter(|&cell| spellings.insert(cell)).map(|cell| (cell, folded(cell)));
        fresh.filter(|(_, form)| forms.insert(form.clone())).take(most).collect()
    }

    pub fn is_all_distinct(&self) -> bool {
        let mut seen = foldhash::HashSet::default();
        self.cells.iter().all(|cell| seen.insert(cell))
    }

    /// The length of its lists, if it holds lists of numbers.
    pub fn list_length(&self) -> Option<usize> {
        let items: Vec<&[u8]> = list_items(self.present().next()?.as_bytes())?.collect();
        (!items.is_empty() && items.iter().all(|item| written(item).is_some() || is_missing(item)))
            .then_some(items.len())
    }
}

/// A number, or a list of them.
pub fn is_numeric(cell: &str) -> bool {
    let first = list_items(cell.as_bytes()).and_then(|mut items| items.next());
    written(first.unwrap_or(cell.as_bytes())).is_some()
}
