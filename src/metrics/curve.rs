//! The points of the ROC, precision-recall and DET curves.

use crate::ranking::{Step, Totals};
use crate::score::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CurveKind {
    Roc,
    Pr,
    Det,
}

/// The calls made down to one score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// `None` at the start, where nothing is called positive.
    pub key: Option<Key>,
    pub tp: f64,
    pub fp: f64,
}

impl From<&Step> for Vertex {
    fn from(step: &Step) -> Self {
        Self { key: Some(step.key), tp: step.tp, fp: step.fp }
    }
}

impl CurveKind {
    pub fn axes(self) -> [&'static str; 2] {
        match self {
            Self::Roc => ["fpr", "tpr"],
            Self::Pr => ["recall", "precision"],
            Self::Det => ["fpr", "fnr"],
        }
    }

    /// The metric that sums the curve up.
    pub fn metric(self) -> &'static str {
        match self {
            Self::Roc => "auc",
            Self::Pr => "ap",
            Self::Det => "eer",
        }
    }

    /// Precision has no value before anything is called, so that curve starts at its first score.
    pub fn start(self) -> Option<Vertex> {
        (self != Self::Pr).then(Vertex::default)
    }

    pub fn position(self, vertex: &Vertex, totals: &Totals) -> [f64; 2] {
        let (recall, fpr) = (vertex.tp / totals.positives, vertex.fp / totals.negatives);
        match self {
            Self::Roc => [fpr, recall],
            Self::Pr => [recall, vertex.tp / (vertex.tp + vertex.fp)],
            Self::Det => [fpr, (totals.positives - vertex.tp) / totals.positives],
        }
    }
}

/// Drops the points that lie on a level or upright line between their neighbours.
pub struct Corners {
    kind: CurveKind,
    held: Option<Step>,
    first: bool,
}

impl Corners {
    pub fn new(kind: CurveKind) -> Self {
        Self { kind, held: None, first: true }
    }

    pub fn feed(&mut self, steps: &[Step], kept: &mut Vec<Vertex>) {
        for step in steps {
            if let Some(held) = self.held.replace(*step) {
                let only_negatives = held.positives == 0.0 && step.positives == 0.0;
                let only_positives = held.negatives == 0.0 && step.negatives == 0.0;
                let straight = match self.kind {
                    CurveKind::Roc | CurveKind::Det => only_negatives || only_positives,
                    CurveKind::Pr => only_negatives || (step.fp == 0.0 && !self.first),
                };
                self.first = false;
                if !straight {
                    kept.push(Vertex::from(&held));
                }
            }
        }
    }

    pub fn finish(self) -> Option<Vertex> {
        self.held.as_ref().map(Vertex::from)
    }
}
