//! The averages that look across a row's classes, and so need the rows themselves.

use std::ops::Range;

use crate::input::Rows;
use crate::metrics::{Battery, OneVsOne, Policy, Value, mean};
use crate::ranking::{Cells, Part, Placed};
use crate::{Result, parallel};

/// Each row's value of each `samples-` metric.
#[derive(Default)]
pub struct Samples {
    bases: usize,
    values: Vec<Value>,
}

impl Samples {
    pub fn new(battery: &Battery, rows: &Rows) -> Result<Self> {
        let (bases, share) = (battery.bases.len(), (1usize << 14).div_ceil(rows.shape.width));
        if bases == 0 {
            return Ok(Self::default());
        }
        let some_rows = |some: Range<usize>| {
            let mut values = Vec::new();
            for row in some {
                values.extend(battery.measure(&Cells::across(rows, row).rank())?.values);
            }
            Ok(values)
        };
        let values: Result<Vec<Vec<Value>>> =
            parallel::map_ranges(rows.len, share, rows.keys.len(), some_rows).into_iter().collect();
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

fn placed(rows: &Rows, class: usize) -> Placed {
    Placed::new(&Cells::of(rows, Part::Column(class)), &[])
}

pub fn one_vs_one(rows: &Rows, included: &[bool]) -> Value {
    let pairs = OneVsOne::new(*rows, included);
    let sum = |class| pairs.against_others(class, &placed(rows, class));
    pairs.finish(parallel::map(rows.shape.width, rows.keys.len(), sum))
}

/// The places of every class, kept so that [`one_vs_one`] can be had under many weights.
pub struct OneVsOnePlaces(Vec<Placed>);

impl OneVsOnePlaces {
    pub fn new(rows: &Rows) -> Self {
        Self(parallel::map(rows.shape.width, rows.keys.len(), |class| placed(rows, class)))
    }

    pub fn value(&self, rows: &Rows, weights: &[f64], included: &[bool]) -> Value {
        let pairs = OneVsOne::new(Rows { weights, ..*rows }, included);
        pairs.finish(self.0.iter().enumerate().map(|(class, placed)| pairs.against_others(class, placed)))
    }
}
