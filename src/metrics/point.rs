//! Operating points: the rules that pick a threshold, and the confusion matrix there.

use super::{Needs, unit};
use crate::ranking::{Step, Totals};
use crate::score::{Key, Polarity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    Threshold(f64),
    Top(f64),
    Fpr(f64),
    Recall(f64),
    Precision(f64),
    BestF1,
    BestYouden,
    BestAccuracy,
    BestMcc,
    Cost(f64),
}

/// How each point is written, and what it picks.
pub const POINTS: [(&str, &str); 10] = [
    ("threshold:T", "scores of at least T are positive (at most T with --lower-is-positive)"),
    ("top:K", "the K best rows are positive; a bare K means the same"),
    ("fpr:F", "the highest recall with a false positive rate of at most F"),
    ("recall:R", "the strictest threshold with a recall of at least R"),
    ("precision:P", "the highest recall with a precision of at least P"),
    ("best:f1", "the highest F1"),
    ("best:youden", "the highest recall minus false positive rate"),
    ("best:accuracy", "the highest accuracy"),
    ("best:mcc", "the highest Matthews correlation"),
    ("cost:X", "the lowest cost, when a miss costs X false alarms"),
];

impl Point {
    pub fn needs(self) -> Needs {
        match self {
            Self::Threshold(_) | Self::Top(_) | Self::BestAccuracy | Self::Cost(_) => Needs::NEITHER,
            Self::Recall(_) | Self::Precision(_) | Self::BestF1 => Needs::POSITIVES,
            Self::Fpr(_) | Self::BestYouden | Self::BestMcc => Needs::BOTH,
        }
    }

    /// The rate that this point makes as high as it can.
    pub fn maximises(self) -> Option<&'static str> {
        match self {
            Self::BestF1 => Some("f1"),
            Self::BestAccuracy => Some("accuracy"),
            Self::BestMcc => Some("mcc"),
            _ => None,
        }
    }
}

/// The calls made at one threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Confusion {
    pub tp: f64,
    pub fp: f64,
    /// `tp + fp`, except that a TREC run shorter than a cut-off is charged for the whole of it.
    pub called: f64,
    pub positives: f64,
    pub negatives: f64,
}

impl Confusion {
    pub fn new(tp: f64, fp: f64, totals: &Totals) -> Self {
        Self { tp, fp, called: tp + fp, positives: totals.positives, negatives: totals.negatives }
    }

    pub fn missed(&self) -> f64 {
        self.positives - self.tp
    }

    /// True positives, false positives, false negatives and true negatives.
    pub fn counts(&self) -> [f64; 4] {
        [self.tp, self.fp, self.missed(), self.tn()]
    }

    pub fn tn(&self) -> f64 {
        self.negatives - self.fp
    }
}

/// Where a point fell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// `None` when nothing is called positive.
    pub threshold: Option<f64>,
    pub confusion: Confusion,
    /// No threshold met the target.
    pub unmet: bool,
    /// `top:K` fell inside a tie, and took a share of it.
    pub divides_tie: bool,
}

/// The search for one point, part of the way through a ranking.
pub struct Search {
    point: Point,
    totals: Totals,
    polarity: Polarity,
    /// The last step called positive.
    chosen: Option<Step>,
    merit: f64,
    divides_tie: bool,
    done: bool,
}

impl Search {
    pub fn new(point: Point, totals: &Totals, polarity: Polarity) -> Self {
        let done = point == Point::Recall(0.0);
        Self { point, totals: *totals, polarity, chosen: None, merit: 0.0, divides_tie: false, done }
    }

    pub fn feed(&mut self, steps: &[Step]) {
        if self.done {
            return;
        }
        let Totals { positives, negatives, .. } = self.totals;
        let scale = unit(positives + negatives);
        let (p, q) = (positives * scale, negatives * scale);
        let last_positive = |steps: &[Step]| steps.iter().rfind(|step| step.positives > 0.0).copied();
        match self.point {
            Point::Threshold(threshold) => {
                let cut: Key = self.polarity.key(threshold);
                let called = self.leading(steps, |step| step.key <= cut);
                self.chosen = called.last().copied().or(self.chosen);
            }
            Point::Top(rank) => {
                let whole = self.leading(steps, |step| step.called() < rank);
                let last = steps.get(whole.len());
                self.divides_tie = last.is_some_and(|step| step.called() > rank);
                self.chosen = last.map(|step| step.up_to_rank(rank)).or(whole.last().copied()).or(self.chosen);
            }
            Point::Fpr(most) => {
                self.chosen = last_positive(self.leading(steps, |step| step.fp / negatives <= most)).or(self.chosen)
            }
            Point::Recall(least) => {
                self.chosen = steps.get(self.leading(steps, |step| step.tp / positives < least).len()).copied()
            }
            Point::Precision(least) => {
                // No step here can have more positives than the last, nor fewer negatives than the first.
                if steps
                    .first()
                    .zip(steps.last())
                    .is_some_and(|(first, last)| last.tp / (last.tp + first.fp) >= least * (1.0 - 1e-9))
                {
                    self.chosen = steps
                        .iter()
                        .rfind(|step| step.precision() >= least && step.positives > 0.0)
                        .copied()
                        .or(self.chosen);
                }
            }
            Point::BestF1 => self.maximise(steps, scale, |tp, fp| tp / (tp + fp + p)),
            Point::BestYouden => self.maximise(steps, scale, |tp, fp| tp * q - fp * p),
            Point::BestAccuracy => self.maximise(steps, scale, |tp, fp| tp - fp),
            Point::Cost(miss) => self.maximise(steps, scale, |tp, fp| {
                // A cost such as 0.1 is not exact in binary; rounding must not break a tie.
                miss * tp * (1.0 - 2.0 * f64::EPSILON) - fp
            }),
            Point::BestMcc => self.maximise(steps, scale, |tp, fp| {
                let lead = (tp * q - fp * p).max(0.0);
                lead * lead / ((tp + fp) * ((p - tp) + (q - fp))).max(f64::MIN_POSITIVE)
            }),
        }
    }

    /// The steps that satisfy `holds`, which once false stays false and ends the search.
    fn leading<'a>(&mut self, steps: &'a [Step], holds: impl Fn(&Step) -> bool) -> &'a [Step] {
        let count = steps.partition_point(holds);
        self.done = count < steps.len();
        &steps[..count]
    }

    /// `merit` is 0 with nothing called, and neither falls with true positives nor rises with false ones.
    fn maximise(&mut self, steps: &[Step], scale: f64, merit: impl Fn(f64, f64) -> f64) {
        for some in steps.chunks(64) {
            if merit(some[some.len() - 1].tp * scale, some[0].fp * scale) < self.merit {
                continue;
            }
            for step in some {
                let merit = merit(step.tp * scale, step.fp * scale);
                if merit > self.merit * (1.0 + 4.0 * f64::EPSILON) && step.positives > 0.0 {
                    (self.merit, self.chosen) = (merit, Some(*step));
                }
            }
        }
    }

    pub fn finish(&self) -> Found {
        let step = self.chosen.unwrap_or_default();
        let mut confusion = Confusion::new(step.tp, step.fp, &self.totals);
        let mut threshold = self.chosen.map(|step| self.polarity.score(step.key));
        match self.point {
            Point::Threshold(given) => threshold = Some(given),
            Point::Top(rank) if self.totals.retrieval || self.done => confusion.called = rank,
            _ => {}
        }
        let unmet = matches!(self.point, Point::Precision(_)) && self.chosen.is_none();
        Found { threshold, confusion, unmet, divides_tie: self.divides_tie }
    }
}
