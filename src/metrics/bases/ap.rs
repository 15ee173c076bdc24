//! Average precision.

use crate::metrics::{Definition, Formula, Needs, Scan};
use crate::ranking::Step;
use crate::sum::Sum;

pub static DEFINITION: Definition = Definition {
    name: "ap",
    aliases: &["average-precision"],
    meaning: "The precision at each positive, averaged over the positives, with no interpolation.",
    advice: "Choose it to learn whether the top of the list can be trusted, above all when positives are rare. \
             A random ranking scores the share of positives, so compare it only at equal prevalence.",
    agrees: "scikit-learn's average_precision_score; trec_eval's map with --trec",
    needs: Needs::POSITIVES,
    formula: Formula::Whole(|totals| Box::new(Precisions::over(totals.positives))),
    ..Definition::USUAL
};

pub(super) struct Precisions {
    sum: Sum,
    divisor: f64,
}

impl Precisions {
    pub fn over(divisor: f64) -> Self {
        Self { sum: Sum::default(), divisor }
    }
}

impl Scan for Precisions {
    fn feed(&mut self, steps: &[Step]) {
        self.sum.add_all(steps.iter().map(|step| step.positives * step.precision()));
    }

    fn finish(&self) -> f64 {
        (self.sum.value() / self.divisor).min(1.0)
    }
}
