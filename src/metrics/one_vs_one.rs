//! Hand and Till's AUC: the mean over ordered pairs of classes, each on its own rows.

use super::{Undefined, Value};
use crate::input::Rows;
use crate::ranking::Placed;
use crate::sum::Sum;

/// Gathers the pairs one score column at a time, so no pair is ever ranked on its own.
pub struct OneVsOne<'a> {
    rows: Rows<'a>,
    /// The weight of each class, or 0 if it is left out.
    sizes: Vec<f64>,
}

impl<'a> OneVsOne<'a> {
    pub fn new(rows: Rows<'a>, included: &[bool]) -> Self {
        let mut sizes = vec![Sum::default(); rows.shape.width];
        rows.classes.iter().enumerate().for_each(|(row, &class)| sizes[class as usize].add(rows.weight(row)));
        let sizes =
            sizes.iter().zip(included).map(|(size, &included)| if included { size.value() } else { 0.0 }).collect();
        Self { rows, sizes }
    }

    /// The sum of the AUCs of `class` against each other class, by its own column.
    pub fn against_others(&self, class: usize, placed: &Placed) -> f64 {
        if self.sizes[class] == 0.0 {
            return 0.0;
        }
        let placements = Placed::placements(&placed.weigh(self.rows.weights));
        let mut beaten = vec![Sum::default(); self.sizes.len()];
        for (row, (&other, &place)) in self.rows.classes.iter().zip(&placed.places).enumerate() {
            beaten[other as usize].add(self.rows.weight(row) * placements[place as usize]);
        }
        let others = (0..self.sizes.len()).filter(|&other| other != class && self.sizes[other] > 0.0);
        Sum::of(others.map(|other| beaten[other].value() / self.sizes[other]))
    }

    pub fn finish(&self, sums: impl IntoIterator<Item = f64>) -> Value {
        let present = self.sizes.iter().filter(|&&size| size > 0.0).count() as f64;
        Value::from(if present < 2.0 {
            Err(Undefined::NothingToAverage)
        } else {
            Ok(Sum::of(sums) / (present * (present - 1.0)))
        })
    }
}
