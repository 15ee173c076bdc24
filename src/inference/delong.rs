//! The variance of AUC, and of a difference of AUCs (DeLong, DeLong and Clarke-Pearson 1988).

use super::enough_rows;
use crate::metrics::Undefined;
use crate::ranking::{Cells, Placed, Step, Totals};
use crate::sum::Moments;

/// The spread of each side's placements, gathered in one pass.
pub struct Delong {
    totals: Totals,
    negatives: Moments,
    positives: Moments,
    /// The last step with a positive.
    before: Step,
}

impl Delong {
    pub fn new(totals: &Totals) -> Self {
        Self { totals: *totals, negatives: Moments::default(), positives: Moments::default(), before: Step::default() }
    }

    pub fn feed(&mut self, steps: &[Step]) {
        // Negatives wait for the next positive, so it cannot matter how their run was divided.
        for step in steps.iter().filter(|step| step.positives > 0.0) {
            self.negatives.add(self.before.tp, step.fp - step.negatives - self.before.fp);
            if step.negatives > 0.0 {
                self.negatives.add(step.tp - step.positives / 2.0, step.negatives);
            }
            self.positives.add(step.fp - step.negatives / 2.0, step.positives);
            self.before = *step;
        }
    }

    pub fn variance(mut self) -> Result<f64, Undefined> {
        enough_rows(&self.totals)?;
        let Totals { positives, negatives, .. } = self.totals;
        self.negatives.add(self.before.tp, negatives - self.before.fp);
        Ok(of_mean(&self.positives) / negatives.powi(2) + of_mean(&self.negatives) / positives.powi(2))
    }
}

fn of_mean(placements: &Moments) -> f64 {
    placements.sample_variance() / placements.count()
}

/// The variance of the difference between two models' AUCs on the same rows; `None` if they rank alike.
pub fn paired_variance(models: [&Cells; 2]) -> Option<Result<f64, Undefined>> {
    let weight = |row: usize| models[0].weights.get(row).copied().unwrap_or(1.0);
    let place = |cells: &Cells| {
        let (placed, mut amounts) = (Placed::new(cells, &[]), Vec::new());
        placed.weigh(&cells.weights, &mut amounts);
        (placed.places, Placed::placements(&amounts))
    };
    let ((places_a, a), (places_b, b)) = rayon::join(|| place(models[0]), || place(models[1]));
    let mut sides = [Moments::default(); 2];
    let mut alike = true;
    for (row, (&place_a, &place_b)) in places_a.iter().zip(&places_b).enumerate() {
        let difference = b[place_b as usize] - a[place_a as usize];
        alike &= difference == 0.0;
        sides[place_a as usize % 2].add(difference, weight(row));
    }
    (!alike).then(|| enough_rows(&models[0].totals()).map(|()| sides.iter().map(of_mean).sum()))
}
