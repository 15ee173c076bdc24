//! The false positive rate.

use crate::metrics::{Better, Definition, Formula, Needs, ratio};

pub static DEFINITION: Definition = Definition {
    name: "fpr",
    better: Better::Lower,
    meaning: "The share of the negatives that are called positive.",
    advice: "Choose it to price the recall that you must reach: fpr@recall:0.95.",
    agrees: "scikit-learn's roc_curve",
    needs: Needs::NEGATIVES,
    formula: Formula::Rate(|at| ratio(at.fp, at.negatives)),
    ..Definition::USUAL
};
