//! Columns to steps: the distinct scores, best first, with the weight on each side.

mod cells;
mod collapsed;
mod grouping;
mod ladder;
mod lineup;
mod merge;
mod partition;
mod pattern;
mod placed;
mod reweighting;
mod sort;
mod spill;
mod store;
mod tally;

pub use cells::{Cells, Part};
pub use lineup::Lineup;
pub use pattern::Pattern;
pub use placed::Placed;
pub use reweighting::{LANES, Resamples, Reweighting};
pub use spill::Spill;
pub use store::{Scope, Store};

use crate::Result;
use crate::input::Weighting;
use crate::score::Key;
use crate::sum::Sum;

/// The rows that share one score, or a run of negatives with no positive among them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// For a run, only its side of each cut is meaningful, unless thresholds were asked for.
    pub key: Key,
    pub positives: f64,
    pub negatives: f64,
    /// Positive weight in this step and all before it.
    pub tp: f64,
    /// Negative weight in this step and all before it.
    pub fp: f64,
}

impl Step {
    #[inline]
    fn new(key: Key, positives: f64, negatives: f64) -> Self {
        Self { key, positives, negatives, tp: 0.0, fp: 0.0 }
    }

    #[inline]
    pub fn called(&self) -> f64 {
        self.tp + self.fp
    }

    #[inline]
    pub fn precision(&self) -> f64 {
        self.tp / self.called()
    }

    /// The share of this step that comes first when a cut divides it.
    pub fn shrunk(&self, share: f64) -> Self {
        let (positives, negatives) = (self.positives * share, self.negatives * share);
        let (tp, fp) = (self.tp - self.positives + positives, self.fp - self.negatives + negatives);
        Self { key: self.key, positives, negatives, tp, fp }
    }

    /// The part of this step that lies in the top `rank`, which must reach into it.
    pub fn up_to_rank(&self, rank: f64) -> Self {
        let size = self.positives + self.negatives;
        match self.called() - rank {
            beyond if beyond <= 0.0 => *self,
            // A run of negatives must come out exact, however it was divided among steps.
            _ if self.positives == 0.0 => {
                Self { negatives: size - (self.called() - rank), fp: rank - self.tp, ..*self }
            }
            beyond => self.shrunk(((size - beyond) / size).max(f64::MIN_POSITIVE)),
        }
    }
}

/// What a ranking holds, known before its first step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// Weight on each side.
    pub positives: f64,
    pub negatives: f64,
    /// Observations on each side; the same as the weights, except under [`Weighting::Weights`].
    pub positive_rows: u64,
    pub negative_rows: u64,
    pub weighting: Weighting,
    /// A TREC query: `positives` counts the relevant documents, retrieved or not.
    pub retrieval: bool,
}

impl Totals {
    /// From the rows and the weights of the negatives and of the positives, in that order.
    fn new(weighting: Weighting, rows: [u64; 2], weights: [f64; 2]) -> Self {
        let (rows, weights) = match weighting {
            Weighting::None => (rows, rows.map(|rows| rows as f64)),
            Weighting::Weights => (rows, weights),
            Weighting::Counts => (weights.map(|count| count as u64), weights),
        };
        Self {
            positives: weights[1],
            negatives: weights[0],
            positive_rows: rows[1],
            negative_rows: rows[0],
            weighting,
            retrieval: false,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.positives += other.positives;
        self.negatives += other.negatives;
        self.positive_rows += other.positive_rows;
        self.negative_rows += other.negative_rows;
        self.weighting = other.weighting;
    }

    pub fn rows(&self) -> u64 {
        self.positive_rows + self.negative_rows
    }

    /// The rows on the rarer side.
    pub fn support(&self) -> u64 {
        self.positive_rows.min(self.negative_rows)
    }

    pub fn prevalence(&self) -> f64 {
        self.positives / (self.positives + self.negatives)
    }
}

/// How much a scan must tell about the negatives between two positives.
#[derive(Clone, Copy, Debug)]
pub enum Detail<'a> {
    /// A run may be one step, but none reaches across one of these keys.
    Runs { cuts: &'a [Key] },
    /// A run may be one step, with the key of its last score.
    RunEnds,
    /// One step for each distinct score.
    Every,
}

pub type Visitor<'a> = dyn FnMut(&mut [Step]) -> Result<()> + Send + 'a;

/// One binary problem in rank order, wherever its rows are kept.
pub trait Ranking: Sync {
    fn totals(&self) -> Totals;

    /// The best and the worst key, if there is any row.
    fn extent(&self) -> Result<Option<(Key, Key)>>;

    /// Visits the steps in order, a slice at a time, without their running sums.
    fn walk(&self, detail: Detail, visit: &mut Visitor) -> Result<()>;

    /// Visits the steps in order, a slice at a time.
    fn scan(&self, detail: Detail, visit: &mut (dyn FnMut(&[Step]) -> Result<()> + Send)) -> Result<()> {
        let mut running = Running::new(self.totals());
        self.walk(detail, &mut |steps| {
            running.fill(steps);
            visit(steps)
        })
    }
}

/// Fills in the running sums of consecutive steps.
struct Running {
    totals: Totals,
    tp: Sum,
    fp: Sum,
}

impl Running {
    fn new(totals: Totals) -> Self {
        Self { totals, tp: Sum::default(), fp: Sum::default() }
    }

    fn fill(&mut self, steps: &mut [Step]) {
        let (mut tp, mut fp) = (self.tp, self.fp);
        if self.totals.weighting == Weighting::Weights {
            // The totals were summed in another order, and recall must still end at exactly 1.
            let snapped = |sum: Sum, total: f64| if sum.value() >= total * (1.0 - 1e-14) { total } else { sum.value() };
            for step in steps {
                tp.add(step.positives);
                fp.add(step.negatives);
                (step.tp, step.fp) = (snapped(tp, self.totals.positives), snapped(fp, self.totals.negatives));
            }
        } else {
            let (mut positives, mut negatives) = (tp.value(), fp.value());
            for step in steps {
                positives += step.positives;
                negatives += step.negatives;
                (step.tp, step.fp) = (positives, negatives);
            }
            tp.add(positives - tp.value());
            fp.add(negatives - fp.value());
        }
        (self.tp, self.fp) = (tp, fp);
    }
}

fn extent_of(keys: impl IntoIterator<Item = Key>) -> Option<(Key, Key)> {
    let (best, worst) = keys.into_iter().fold((Key::MAX, 0), |(best, worst), key| (best.min(key), worst.max(key)));
    (best <= worst).then_some((best, worst))
}
