//! The partial area under the ROC curve, with McClish's standardisation.

use super::pauc_raw::PartialArea;
use crate::metrics::{Definition, Formula};

pub static DEFINITION: Definition = Definition {
    name: "pauc",
    meaning: "The area under the ROC curve up to false positive rate F, scaled so that \
     chance is 0.5 and the best is 1.",
    advice: "Choose it when no threshold with more false alarms than F would ever be used.",
    agrees: "scikit-learn's roc_auc_score with max_fpr",
    formula: Formula::UpToFpr(|totals, fpr| Box::new(PartialArea::new(totals, fpr, standardised))),
    ..Definition::USUAL
};

fn standardised(area: f64, fpr: f64) -> f64 {
    let chance = fpr * fpr / 2.0;
    (1.0 + (area - chance) / (fpr - chance)) / 2.0
}
