//! Precision, or the positive predictive value.

use crate::metrics::{Definition, Formula, Needs, ratio};

pub static DEFINITION: Definition = Definition {
    name: "precision",
    meaning: "The share of the rows called positive that are positive.",
    advice: "Choose it when someone acts on each row that is called: precision@100. It changes with prevalence.",
    agrees: "scikit-learn's precision_score; trec_eval's P at a cut-off",
    needs: Needs::POSITIVES,
    formula: Formula::Rate(|at| ratio(at.tp, at.called)),
    ..Definition::USUAL
};
