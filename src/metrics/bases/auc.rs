//! The area under the ROC curve.

use crate::metrics::{Definition, Formula, Scan, unit};
use crate::ranking::{Step, Totals};
use crate::sum::Sum;

pub static DEFINITION: Definition = Definition {
    name: "auc",
    aliases: &["auroc", "roc-auc", "au-roc"],
    meaning: "The chance that a random positive outranks a random negative, a tie counting half.",
    advice: "Choose it to judge the whole ranking. It ignores prevalence, so it can be compared across data sets, \
             and it can be high while the top of the list is mostly wrong.",
    agrees: "scikit-learn's roc_auc_score; pROC with a fixed direction",
    formula: Formula::Whole(|totals| Box::new(Pairs { totals: *totals, won: Sum::default(), lost: Sum::default() })),
    ..Definition::USUAL
};

/// Both are summed, so that the result is exactly 0 or 1 at the extremes however many pairs there are.
struct Pairs {
    totals: Totals,
    won: Sum,
    lost: Sum,
}

impl Scan for Pairs {
    fn feed(&mut self, steps: &[Step]) {
        let (positive_unit, negative_unit) = (unit(self.totals.positives), unit(self.totals.negatives));
        let (mut won, mut lost) = (self.won, self.lost);
        for step in steps {
            let (positives, half_tie) = (step.positives * positive_unit, step.negatives / 2.0);
            won.add(positives * ((self.totals.negatives - step.fp + half_tie) * negative_unit));
            lost.add(positives * ((step.fp - half_tie) * negative_unit));
        }
        (self.won, self.lost) = (won, lost);
    }

    fn finish(&self) -> f64 {
        self.won.value() / (self.won.value() + self.lost.value())
    }
}
