//! The averages that look across a row's classes, and so need the rows themselves.

use std::ops::Range;

use crate::input::Rows;
use crate::metrics::{Battery, OneVsOne, Policy, Value, mean};
use crate::ranking::{Cells, Part, Placed};
use crate::{Result, parallel};

/// Each row's value of each `samples-` metric.
pub struct Samples {
    bases: usize,
    values: Vec<Value>,
}

impl Samples {
    pub fn new(battery: &Battery, rows: &Rows) -> Result<Self> {
        let (bases, share) = (battery.bases.len(), (1usize << 14).div_ceil(rows.shape.width));
        let measured = if bases == 0 { 0 } else { rows.len };
        let some_rows = |some: Range<usize>| {
            let mut values = Vec::new();
            for row in some {
                values.extend(battery.measure(&Cells::across(rows, row).rank())?.values);
            }
            Ok(values)
        };
        let values: Result<Vec<Vec<Value>>> =
            parallel::map_ranges(measured, share, rows.keys.len(), some_rows).into_iter().collect();
        Ok(Self { bases, values: values?.concat() })
    }

    fn of(&self, base: usize) -> impl Iterator<Item = Value> {
        self.values.iter().skip(base).step_by(self.bases).copied()
    }

    /// `weights` is empty where each row counts once.
    pub fn means(&self, weights: &[f64], policy: Policy) -> Vec<Value> {
        (0..self.bases)
            .map(|base| mean(self.of(base).zip(weights.iter().copied().chain(std::iter::repeat(1.0))), policy))
            .collect()
    }

    pub fn undefined_rows(&self) -> Vec<usize> {
        (0..self.bases).map(|base| self.of(base).filter(|value| value.number.is_err()).count()).collect()
    }
}

pub fn one_vs_one(rows: &Rows, included: &[bool]) -> Value {
    let pairs = OneVsOne::new(rows, |row| rows.weight(row), included);
    pairs.finish(parallel::map(rows.shape.width, rows.keys.len(), |class| {
        let (placed, mut amounts) = (Placed::new(&Cells::of(rows, Part::Column(class)), &[]), Vec::new());
        placed.weigh(rows.weights, &mut amounts);
        pairs.against_others(class, &placed, &amounts)
    }))
}
