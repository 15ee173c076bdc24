//! The F1 score.

use crate::metrics::{Definition, Formula, Needs, ratio};

pub static DEFINITION: Definition = Definition {
    name: "f1",
    meaning: "The harmonic mean of precision and recall.",
    advice: "Choose it to balance the two when true negatives are of no interest.",
    agrees: "scikit-learn's f1_score",
    needs: Needs::POSITIVES,
    formula: Formula::Rate(|at| ratio(2.0 * at.tp, at.called + at.positives)),
    ..Definition::USUAL
};
