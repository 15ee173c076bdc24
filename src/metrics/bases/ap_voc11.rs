//! The precision envelope, sampled at eleven recalls.

use crate::metrics::{Definition, Formula, Needs, Scan};
use crate::ranking::{Step, Totals};
use crate::sum::Sum;

pub static DEFINITION: Definition = Definition {
    name: "ap-voc11",
    meaning: "The mean of the largest precision at or beyond each recall 0, 0.1, ... 1.",
    advice: "Choose it only to compare with published figures that use it.",
    agrees: "PASCAL VOC 2007, on data without ties",
    needs: Needs::POSITIVES,
    formula: Formula::Whole(|totals| Box::new(RecallGrid::new(totals, 11, 0.1))),
    ..Definition::USUAL
};

pub(super) struct RecallGrid {
    positives: f64,
    spacing: f64,
    /// The largest precision from each recall of the grid up to the next.
    highest: Vec<f64>,
    reached: usize,
}

impl RecallGrid {
    pub fn new(totals: &Totals, recalls: usize, spacing: f64) -> Self {
        Self { positives: totals.positives, spacing, highest: vec![0.0; recalls], reached: 0 }
    }
}

impl Scan for RecallGrid {
    fn feed(&mut self, mut steps: &[Step]) {
        while !steps.is_empty() {
            // A float product overshoots 0.3, 0.6 and 0.7, exactly as the reference evaluators do.
            let next = if self.reached + 1 < self.highest.len() {
                (self.reached + 1) as f64 * self.spacing
            } else {
                f64::INFINITY
            };
            let (within, rest) = steps.split_at(steps.partition_point(|step| step.tp / self.positives < next));
            let highest = &mut self.highest[self.reached];
            for step in within {
                if step.tp > *highest * step.called() {
                    *highest = highest.max(step.precision());
                }
            }
            self.reached += usize::from(!rest.is_empty());
            steps = rest;
        }
    }

    fn finish(&self) -> f64 {
        let envelope = self.highest.iter().rev().scan(0.0, |highest: &mut f64, &precision| {
            *highest = highest.max(precision);
            Some(*highest)
        });
        Sum::of(envelope) / self.highest.len() as f64
    }
}
