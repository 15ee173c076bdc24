//! The exact leave-one-out variance of average precision, in one pass.
//!
//! Leaving out a row changes the precision only from its step onward. So each leave-one-out value is a constant,
//! less a sum over the steps before the row; the spread of those sums is all that the variance needs.

use super::enough_rows;
use crate::metrics::Undefined;
use crate::ranking::{Step, Totals};
use crate::sum::{Moments, Sum};

pub struct Jackknife {
    totals: Totals,
    /// Over the steps so far, the summed precisions less what they would be with one negative gone.
    without_negative: Sum,
    /// The same, with one positive gone.
    without_positive: Sum,
    negatives: Moments,
    positives: Moments,
    /// The negatives that have been counted.
    fp: f64,
}

impl Jackknife {
    pub fn new(totals: &Totals) -> Self {
        let (sum, moments) = (Sum::default(), Moments::default());
        Self {
            totals: *totals,
            without_negative: sum,
            without_positive: sum,
            negatives: moments,
            positives: moments,
            fp: 0.0,
        }
    }

    pub fn feed(&mut self, steps: &[Step]) {
        for step in steps.iter().filter(|step| step.positives > 0.0) {
            let called = step.called();
            // With one row called, leaving it out gives 0/0, which counts as 0.
            let (own, negative_gone, positive_gone) = if called > 1.0 {
                let share = 1.0 / (called * (called - 1.0));
                ((step.tp - 1.0) * called * share, -step.tp * share, step.fp * share)
            } else {
                (0.0, 1.0, 1.0)
            };
            self.negatives.add(self.without_negative.value(), step.fp - self.fp);
            self.positives.add(self.without_positive.value() - own, step.positives);
            self.without_negative.add(step.positives * negative_gone);
            self.without_positive.add(step.positives * positive_gone);
            self.fp = step.fp;
        }
    }

    pub fn variance(mut self, ap: f64) -> Result<f64, Undefined> {
        enough_rows(&self.totals)?;
        if ap >= 1.0 {
            return Err(Undefined::NoVariation);
        }
        let Totals { positives, negatives, .. } = self.totals;
        let rows = positives + negatives;
        self.negatives.add(self.without_negative.value(), negatives - self.fp);
        let negative_shift = (self.negatives.mean() - self.without_negative.value()) / positives;
        let positive_shift = (ap + self.positives.mean() - self.without_positive.value()) / (positives - 1.0);
        let within =
            self.negatives.scatter() / positives.powi(2) + self.positives.scatter() / (positives - 1.0).powi(2);
        let between = positives * negatives / rows * (positive_shift - negative_shift).powi(2);
        Ok((rows - 1.0) / rows * (within + between))
    }
}
