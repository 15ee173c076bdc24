//! Accuracy.

use crate::metrics::{Definition, Formula, Needs, ratio};

pub static DEFINITION: Definition = Definition {
    name: "accuracy",
    meaning: "The share of all rows that are called rightly.",
    advice: "Choose it only when the classes are about as common, and both errors cost the same.",
    agrees: "scikit-learn's accuracy_score",
    needs: Needs::NEITHER,
    formula: Formula::Rate(|at| ratio(at.tp + at.tn(), at.positives + at.negatives)),
    ..Definition::USUAL
};
