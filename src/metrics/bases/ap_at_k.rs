//! Average precision within the top K.

use super::ap::Precisions;
use crate::metrics::{Definition, Formula, Needs, Scan};
use crate::ranking::Step;

pub static DEFINITION: Definition = Definition {
    name: "ap",
    meaning: "The precisions at the positives in the top K, summed and divided by K or by the number of positives, \
              whichever is less; with --trec, always by the number of relevant documents.",
    advice: "Choose it when only the first K results are ever seen, usually as map@K with --by QUERY.",
    agrees: "Kaggle's MAP@K; trec_eval's map_cut with --trec",
    needs: Needs::POSITIVES,
    formula: Formula::UpToRank(|totals, rank| {
        let divisor = if totals.retrieval { totals.positives } else { totals.positives.min(rank) };
        Box::new(Top { precisions: Precisions::over(divisor), rank: Some(rank) })
    }),
    ..Definition::USUAL
};

struct Top {
    precisions: Precisions,
    /// `None` once the cut has been passed.
    rank: Option<f64>,
}

impl Scan for Top {
    fn feed(&mut self, steps: &[Step]) {
        let Some(rank) = self.rank else { return };
        let (whole, rest) = steps.split_at(steps.partition_point(|step| step.called() < rank));
        self.precisions.feed(whole);
        if let Some(last) = rest.first() {
            self.precisions.feed(&[last.up_to_rank(rank)]);
            self.rank = None;
        }
    }

    fn finish(&self) -> f64 {
        self.precisions.finish()
    }
}
