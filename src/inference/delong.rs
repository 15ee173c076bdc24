//! The variance of AUC, and of a difference of AUCs (DeLong, DeLong and Clarke-Pearson 1988).

use std::ops::Range;

use super::enough_rows;
use crate::metrics::Undefined;
use crate::parallel;
use crate::ranking::{Cells, Placed, Step, Totals};
use crate::sum::{Moments, Sum};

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
pub fn paired_variance([first, second]: [Cells; 2]) -> Option<Result<f64, Undefined>> {
    const SHARE: usize = 1 << 12;
    let (totals, weights) = (first.totals(), first.weights.clone());
    let place = |cells: Cells| {
        let placed = Placed::new(&cells, &[]);
        drop(cells);
        let amounts = placed.weigh(&weights);
        let placements = Placed::placements(&amounts);
        let won =
            Sum::of(amounts.iter().zip(&placements).skip(1).step_by(2).map(|(amount, placement)| amount * placement));
        (placed.places, placements, won / totals.positives)
    };
    let ((places_a, a, auc_a), (places_b, b, auc_b)) =
        parallel::join(first.keys.len(), || place(first), || place(second));
    // The mean placement of either side is the AUC.
    let scatter = |rows: Range<usize>| {
        let (mut sides, mut alike) = ([0.0; 2], true);
        for row in rows {
            let difference = b[places_b[row] as usize] - a[places_a[row] as usize];
            let square = (difference - (auc_b - auc_a)).powi(2) * weights.get(row).unwrap_or(&1.0);
            let as_positive = square * f64::from(places_a[row] % 2);
            (sides, alike) = ([sides[0] + (square - as_positive), sides[1] + as_positive], alike & (difference == 0.0));
        }
        (sides, alike)
    };
    let shares = parallel::map_ranges(places_a.len(), SHARE, places_a.len(), scatter);
    let of_side =
        |side: usize, count: f64| Sum::of(shares.iter().map(|(sides, _)| sides[side])) / (count * (count - 1.0));
    let variance = enough_rows(&totals).map(|()| of_side(0, totals.negatives) + of_side(1, totals.positives));
    (!shares.iter().all(|&(_, alike)| alike)).then_some(variance)
}
