//! The Kolmogorov-Smirnov statistic.

use crate::metrics::point::{Point, Search};
use crate::metrics::{Definition, Formula, Scan};
use crate::ranking::Step;
use crate::score::Polarity;

pub static DEFINITION: Definition = Definition {
    name: "ks",
    meaning: "The largest gap between the true and the false positive rate. An inverted model scores 0.",
    advice: "Choose it in credit scoring, where it is the custom. It is Youden's J at best:youden.",
    agrees: "SciPy's ks_2samp, one-sided",
    optimistic: true,
    formula: Formula::Whole(|totals| Box::new(Gap(Search::new(Point::BestYouden, totals, Polarity::default())))),
    ..Definition::USUAL
};

struct Gap(Search);

impl Scan for Gap {
    fn feed(&mut self, steps: &[Step]) {
        self.0.feed(steps);
    }

    fn finish(&self) -> f64 {
        let at = self.0.finish().confusion;
        at.tp / at.positives - at.fp / at.negatives
    }
}
