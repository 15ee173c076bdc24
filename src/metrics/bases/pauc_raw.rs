//! The area under the first part of the ROC curve.

use crate::metrics::{Definition, Formula, Scan, unit};
use crate::ranking::{Step, Totals};
use crate::sum::Sum;

pub static DEFINITION: Definition = Definition {
    name: "pauc-raw",
    meaning: "The area under the ROC curve up to false positive rate F. It is at most F.",
    advice: "Choose it to match a tool that does not standardise the area; otherwise pauc is easier to read.",
    agrees: "pROC's partial.auc",
    formula: Formula::UpToFpr(|totals, fpr| Box::new(PartialArea::new(totals, fpr, |area, _| area))),
    ..Definition::USUAL
};

/// The area is summed in horizontal strips, one for each step's positives.
pub(super) struct PartialArea {
    totals: Totals,
    fpr: f64,
    area: Sum,
    /// Turns the area and `fpr` into the result.
    scale: fn(f64, f64) -> f64,
}

impl PartialArea {
    pub fn new(totals: &Totals, fpr: f64, scale: fn(f64, f64) -> f64) -> Self {
        Self { totals: *totals, fpr, area: Sum::default(), scale }
    }
}

impl Scan for PartialArea {
    fn feed(&mut self, steps: &[Step]) {
        let limit = self.fpr * self.totals.negatives;
        let (positive_unit, negative_unit) = (unit(self.totals.positives), unit(self.totals.negatives));
        let strip =
            |step: &Step| step.positives * positive_unit * ((limit - step.fp + step.negatives / 2.0) * negative_unit);
        let (whole, rest) = steps.split_at(steps.partition_point(|step| step.fp <= limit));
        self.area.add_all(whole.iter().map(strip));
        if let Some(step) = rest.first().filter(|step| step.fp - step.negatives < limit) {
            self.area.add(strip(&step.shrunk((limit - (step.fp - step.negatives)) / step.negatives)));
        }
    }

    fn finish(&self) -> f64 {
        let Totals { positives, negatives, .. } = self.totals;
        (self.scale)(self.area.value() / (positives * unit(positives) * (negatives * unit(negatives))), self.fpr)
    }
}
