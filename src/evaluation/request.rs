//! What the user wants to know.

use std::str::FromStr;

use super::Gate;
use crate::inference::{Method, Settings};
use crate::input::{Need, Shape, Task};
use crate::metrics::{Average, Base, Metric, Point, Policy};
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Request {
    /// `None` asks for the task's usual ones.
    pub metrics: Option<Vec<Metric>>,
    pub points: Vec<NamedPoint>,
    pub gates: Vec<Gate>,
    /// Gates test the unfavourable end of the interval.
    pub confident: bool,
    pub policy: Policy,
    pub min_support: u64,
    pub intervals: Option<Settings>,
    /// Compare each model with the first.
    pub pairing: Option<Pairing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pairing {
    Paired,
    Unpaired,
}

/// A point, with the user's spelling of it.
#[derive(Clone, Debug)]
pub struct NamedPoint {
    pub name: String,
    pub point: Point,
}

impl NamedPoint {
    /// Only `top:K` can put its threshold inside a run of negatives.
    pub(super) fn needs_every_score(&self) -> bool {
        matches!(self.point, Point::Top(_))
    }
}

impl FromStr for NamedPoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { name: text.trim().to_owned(), point: text.parse()? })
    }
}

impl Request {
    /// The metrics to show, then those that only a gate needs, and how many are shown.
    pub(super) fn metrics_for(&self, task: Task, retrieval: bool) -> (Vec<Metric>, usize) {
        let usual: &[&str] = match task {
            _ if retrieval => &["map"],
            Task::Binary => &["auc", "ap"],
            Task::Multiclass | Task::Multilabel => &["auc", "map", "micro-ap"],
        };
        let usual = || usual.iter().map(|name| name.parse().expect("a known metric")).collect();
        let mut metrics: Vec<Metric> = Vec::new();
        let mut add = |metric: &Metric| {
            if !metrics.iter().any(|known| known.name == metric.name) {
                metrics.push(metric.clone());
            }
            metrics.len()
        };
        let shown = self.metrics.clone().unwrap_or_else(usual).iter().map(&mut add).max().unwrap_or(0);
        for gate in &self.gates {
            add(&gate.metric);
        }
        (metrics, shown)
    }

    /// How the interval of one binary problem is found without resampling, if it can be.
    pub(super) fn closed_form(&self, base: &Base) -> Option<Method> {
        self.intervals.filter(|settings| !settings.always_resample)?;
        [("auc", Method::Delong), ("ap", Method::Jackknife)]
            .into_iter()
            .find(|(name, _)| base.is(name))
            .map(|(_, method)| method)
    }

    /// Whether one binary problem must be resampled for this base: for its interval or, if it is `tested`, for that.
    pub(super) fn resamples(&self, base: &Base, tested: bool) -> bool {
        self.closed_form(base).map_or(self.intervals.is_some(), |method| tested && method != Method::Delong)
    }

    /// Why rows of this shape, in one of `files` inputs, must all be in memory, if they must.
    pub(super) fn need(&self, shape: Shape, files: usize, retrieval: bool) -> Option<Need> {
        let task = shape.task;
        let pairing = self.pairing.filter(|_| files > 1 || (task == Task::Binary && shape.width > 1));
        let (metrics, _) = self.metrics_for(task, retrieval);
        let by_rows = |metric: &Metric| matches!(metric.average, Some(Average::Samples | Average::OneVsOne));
        let resampled = |metric: &Metric| match task {
            Task::Binary => self.resamples(&metric.base, pairing.is_some()),
            Task::Multiclass | Task::Multilabel => self.intervals.is_some(),
        };
        if task != Task::Binary && metrics.iter().any(by_rows) {
            Some(Need { what: "a samples- or ovo- average", instead: "use a macro- or micro- average" })
        } else if pairing == Some(Pairing::Paired) {
            Some(Need::PAIRING)
        } else if metrics.iter().any(resampled) {
            let instead =
                "ask only for the intervals of auc and ap on an unweighted binary task, which need no resampling";
            Some(Need { what: "the bootstrap", instead })
        } else {
            None
        }
    }
}
