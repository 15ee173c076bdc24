//! Finds the one label column.

use super::names::{self, Truthiness};
use super::{Finder, all_names, family};
use crate::input::cell::folded;
use crate::input::labels::known_pair;
use crate::input::sample::Column;
use crate::phrase::listed;
use crate::{Error, Result};

/// Its values are one of the known pairs, or one half of one.
pub fn is_flag(column: &Column) -> bool {
    let values = column.values(3);
    !values.is_empty() && known_pair(values.iter().map(|(_, value)| value.as_str())).is_some()
}

impl Finder<'_> {
    pub(super) fn label(&self, given_scores: &[usize]) -> Result<usize> {
        let sample = self.labels.sample;
        let column = |index: usize| &sample.columns[index];
        let tier = |index: usize| names::truthiness(&column(index).header);
        let among = |wanted: &dyn Fn(usize) -> bool| -> Vec<usize> {
            self.labels.free.iter().copied().filter(|&index| wanted(index)).collect()
        };
        let usable = |index: usize| {
            self.fits_labels(index, given_scores)
                || (column(index).values(3).len() <= 2 && !column(index).is_fractional())
        };
        let numbers_rows = |index: usize| {
            column(index).is_numeric() && column(index).cells.len() > 3 && column(index).is_all_distinct()
        };
        let truths = among(&|index| {
            tier(index) == Truthiness::Truth
                && !column(index).is_fractional()
                && (usable(index) || !numbers_rows(index))
        });
        let labels = among(&|index| tier(index) == Truthiness::Label);
        let mut candidates = if !truths.is_empty() {
            truths
        } else if !labels.is_empty() {
            // `true_diagnosis` beside `label` could be either.
            [
                labels,
                among(&|index| {
                    tier(index) == Truthiness::Hint && names::says_true(&column(index).header) && usable(index)
                }),
            ]
            .concat()
        } else {
            let open = |index: usize| {
                (self.two_files || !names::is_score(&column(index).header))
                    && !names::is_bookkeeping(&column(index).header)
            };
            let searches: [&dyn Fn(usize) -> bool; 5] = [
                &|index| open(index) && names::says_truth(&column(index).header) && usable(index),
                &|index| {
                    open(index)
                        && (self.fits_labels(index, given_scores) || (tier(index) == Truthiness::Hint && usable(index)))
                },
                &|index| open(index) && usable(index),
                &|index| tier(index) > Truthiness::None,
                &|index| open(index) && self.two_files,
            ];
            searches.into_iter().map(among).find(|found| !found.is_empty()).unwrap_or_default()
        };
        if candidates.len() > 1 && candidates.iter().any(|&index| usable(index)) {
            candidates.retain(|&index| usable(index));
        }
        if candidates.iter().any(|&index| !column(index).is_fractional()) {
            candidates.retain(|&index| !column(index).is_fractional());
        }
        match candidates[..] {
            [only] => Ok(only),
            [] => Err(self.no_labels()),
            [first, ..] => Err(self.ask(
                format!("the labels could be in any of {}", listed(sample.names(&candidates))),
                "--label",
                sample,
                &[first],
            )),
        }
    }

    fn no_labels(&self) -> Error {
        let (sample, options) = (self.labels.sample, self.options);
        let hint = match sample.columns.len() {
            1 if options.delimiter.is_some() => "; with this --delimiter that is a single column",
            _ if self.two_files => "",
            _ => "; labels in another file need --truth, and counts of them --counts",
        };
        self.ask(
            format!("cannot find the labels among the columns {}{hint}", all_names(sample)),
            "--label",
            sample,
            &[],
        )
    }

    /// Its values would be understood as labels with no further flag.
    fn fits_labels(&self, index: usize, given_scores: &[usize]) -> bool {
        let column = &self.labels.sample.columns[index];
        if column.is_fractional() {
            return false;
        }
        let by_positive = self.options.positive.as_ref().is_some_and(|positive| {
            let values = column.values(usize::MAX);
            // In a sorted file the positives may all come later.
            values.iter().any(|(_, value)| *value == folded(positive)) && (values.len() <= 2 || !column.is_numeric())
                || (values.len() == 1 && !self.labels.sample.complete)
        });
        // Trying every column of a very wide file against every other would take too long.
        let few = self.labels.free.len() <= 50
            || !column.is_numeric()
            || names::truthiness(&column.header) > Truthiness::None;
        by_positive
            || (is_flag(column) && self.options.positive.is_none())
            || (few
                && !is_flag(column)
                && family::of(self, column, given_scores)
                    .is_ok_and(|family| family.is_some_and(|family| family.covers)))
    }
}
